import type { Understanding } from '../protocol.js';
import type { Requests } from '../requests.js';
import { Actions, Fault, Heading, Icon, Radios, Setting } from './controls.js';
import type { Corrector } from './corrections.js';
import { NO_SAMPLING, SamplingSettings, samplingRequest } from './sampling.js';
import { draftOf, startJob, store } from './store.js';
import { TargetSetting, targetsOf } from './target.js';
import { counted } from './words.js';

type Choices = Pick<Requests['synth'], 'target' | 'effort' | 'epsilon'>;

const DEFAULT_EPSILON = 1;
/** The odds that anyone can put on a person's being in the table grow by e^ε at most. */
const LEVELS = [
  [DEFAULT_EPSILON, 'Strong (ε = 1)', 'For publishing'],
  [3, 'Moderate (ε = 3)', 'For known recipients'],
  [10, 'Light (ε = 10)', 'Little formal protection'],
] as const;
/** Below about this many people times ε, the noise leaves little of the patterns. */
const LEAST_SIGNAL = 10_000;

/** The failures that have a control on this screen. */
const PLACED = ['rows', 'where', 'target', 'epsilon'];

export function Options({ corrector, understanding }: { corrector: Corrector; understanding: Understanding }) {
  const [draft, edit] = draftOf('real', { ...NO_SAMPLING, ...({} as Choices) });
  const { tables, subject, size } = understanding;
  const columns = tables.find(({ name }) => name === subject)?.columns.filter(({ key }) => !key) ?? [];
  const { failure, status } = store.attempts.synth ?? {};
  const submit = (event: Event) => {
    event.preventDefault();
    startJob('synth', {
      ...samplingRequest(draft, columns),
      target: targetsOf(understanding).find((name) => name === draft.target),
      effort: draft.effort,
      epsilon: subject === undefined ? draft.epsilon : undefined,
      rulesOff: corrector.rulesOff,
    });
    location.hash = '#make/result';
  };
  return (
    <form class="stack loose" onSubmit={submit}>
      <Heading title="Choose what to make">The defaults suit most tables, so you can go straight on.</Heading>
      <Fault failure={!PLACED.includes(failure?.option ?? '') && failure} />
      <div class="panel">
        <SamplingSettings {...{ draft, edit, columns, size, subject, failure }} />
        <TargetSetting
          understanding={understanding}
          target={draft.target}
          failure={failure}
          onChange={(target) => edit({ target })}
        />
        <Setting title="Protection" help="The result is always tested to see whether it gives anyone away.">
          {subject === undefined ? (
            <Protection
              corrector={corrector}
              understanding={understanding}
              epsilon={draft.epsilon}
              onChange={(epsilon) => edit({ epsilon })}
            />
          ) : (
            <p class="help">
              Identifiers and rare values are withheld. Differential privacy, a mathematical guarantee, is only for one
              table on its own: choose one under “How the file is read”, in the step before.
            </p>
          )}
          <Fault failure={failure?.option === 'epsilon' && failure} />
        </Setting>
        <Setting title="Effort" help="More time keeps finer patterns.">
          <Radios
            compact
            label="Effort"
            value={draft.effort}
            options={[
              ['quick', 'Quick', 'For a first look'],
              [undefined, 'Standard', 'Right for most uses'],
              ['best', 'Best', 'Several times as long'],
            ]}
            onChange={(effort) => edit({ effort })}
          />
        </Setting>
      </div>
      <Actions status={status === 'cancelled' && 'The run was cancelled.'}>
        <a class="button" href="#make/columns">
          Back
        </a>
        <button type="submit" class="button primary">
          Make the {subject === undefined ? 'table' : 'tables'} <Icon name="next" />
        </button>
      </Actions>
    </form>
  );
}

interface ProtectionProps {
  readonly corrector: Corrector;
  readonly understanding: Understanding;
  readonly epsilon: number | undefined;
  readonly onChange: (epsilon: number | undefined) => void;
}

function Protection({ corrector, understanding, epsilon, onChange }: ProtectionProps) {
  return (
    <>
      <Radios
        label="Protection"
        value={epsilon !== undefined}
        options={[
          [
            false,
            'Standard',
            'Withholds identifiers and every value that under five people share. It keeps the patterns best.',
          ],
          [
            true,
            'Differential privacy',
            'Adds noise, with a mathematical guarantee: the result would be almost the same if any one person were not in your table. It blurs the patterns.',
          ],
        ]}
        onChange={(isOn) => onChange(isOn ? DEFAULT_EPSILON : undefined)}
      />
      {epsilon !== undefined && (
        <div class="stack inset">
          <Radios compact label="Level of differential privacy" value={epsilon} options={LEVELS} onChange={onChange} />
          <ul class="facts">
            {consequences(epsilon, understanding, corrector).map((text) => (
              <li key={text}>{text}</li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

function consequences(
  epsilon: number,
  { entity, size, tables, schema }: Understanding,
  { asked }: Corrector,
): string[] {
  const belief = 100 / (1 + Math.exp(-epsilon));
  const hasOtherKeys = 'people' in schema && Boolean(schema.people?.length);
  return [
    `Someone who is 50% sure that a person is in your table can become ${belief > 99 ? 'almost certain' : `at most ${Math.round(belief)}% sure`}.`,
    entity !== undefined && `The guarantee covers each “${entity}”, with all of its rows.`,
    entity === undefined &&
      hasOtherKeys &&
      'The guarantee covers single rows. If a person has several, name their column under “Who the people are”.',
    size * epsilon < LEAST_SIGNAL && `With only ${counted(size, 'row')}, expect the noise to spoil many patterns.`,
    (tables[0].rules.length > 0 || asked.columns.some(({ use }) => use === 'public' || use === 'learnText')) &&
      'The rules that were found, and the choices “Public” and “Learn text”, do not apply.',
    'Each run on the same people weakens the guarantee, so share only one, and do not pick the best of several.',
  ].filter((text) => typeof text === 'string');
}
