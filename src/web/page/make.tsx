// The main journey: from a real table to a synthetic one.
import { useEffect, useRef } from 'preact/hooks';
import type { Result, Understanding } from '../protocol.js';
import { Actions, Heading, Icon, Name } from './controls.js';
import { type Corrector, correctorOf, FirstReading } from './corrections.js';
import { Drop } from './drop.js';
import { Options } from './options.js';
import { OutcomeView } from './outcome.js';
import { Running } from './progress.js';
import { call, change, store } from './store.js';
import { UnderstandingView } from './understanding.js';
import { counted } from './words.js';

const STEPS = { data: 'Data', columns: 'Columns', options: 'Options', result: 'Result' };
type Step = keyof typeof STEPS;

export function Make({ wanted }: { wanted: string | undefined }) {
  const corrector = correctorOf('inspect');
  const understanding = corrector.result?.output;
  const [attempt, result] = [store.attempts.synth, store.results.synth];
  const isRunning = attempt?.status === 'running';
  const isOpen: Record<Step, boolean> = {
    data: true,
    columns: understanding !== undefined,
    options: corrector.attempt?.status === 'done',
    result: isRunning || result !== undefined,
  };
  const steps = Object.keys(STEPS) as Step[];
  const furthest = isOpen.result ? 'result' : isOpen.columns ? 'columns' : 'data';
  const step = steps.slice(0, steps.indexOf(wanted as Step) + 1).findLast((each) => isOpen[each]) ?? furthest;

  useTransition(isOpen.columns, (is) => is && step === 'data' && location.replace('#make/columns'));
  // A run that gave nothing leads back to its options, even where an earlier one has left a result.
  useTransition(
    isRunning,
    (is) => !is && attempt?.status !== 'done' && wanted === 'result' && location.replace('#make/options'),
  );

  return (
    <>
      <nav class="steps" aria-label="Steps">
        {steps.map((each, place) => (
          <a
            key={each}
            href={isOpen[each] ? `#make/${each}` : undefined}
            aria-current={each === step ? 'step' : undefined}
          >
            <i>{place < steps.indexOf(step) ? <Icon name="check" /> : place + 1}</i>
            <span>{STEPS[each]}</span>
          </a>
        ))}
      </nav>
      {step === 'data' && <Data corrector={corrector} />}
      {step === 'columns' && understanding && <Columns corrector={corrector} understanding={understanding} />}
      {step === 'options' && understanding && <Options corrector={corrector} understanding={understanding} />}
      {step === 'result' &&
        (isRunning ? <Running kind="synth" title="Making your synthetic data" /> : result && <Made result={result} />)}
    </>
  );
}

/** Calls `onChange` when `value` changes, and not at first. */
function useTransition(value: boolean, onChange: (value: boolean) => void): void {
  const last = useRef(value);
  useEffect(() => {
    if (last.current !== value) onChange(value);
    last.current = value;
  });
}

function Data({ corrector }: { corrector: Corrector }) {
  const example = (name: string, text: string) => (
    <button type="button" class="link" onClick={() => change(() => call('POST', `examples/${name}`))}>
      {text}
    </button>
  );
  return (
    <div class="stack loose narrow">
      <Heading title="Make a synthetic copy of your table">
        Made-up rows with the patterns of the real ones, and a plain answer on whether they may be shared.
      </Heading>
      <Drop
        isLarge
        slot="real"
        title="Drop your table here"
        hint="Excel, CSV, Parquet, JSON, a SQLite database, or several related files together. Up to 2 GB."
      />
      <FirstReading corrector={corrector} />
      {corrector.result ? (
        <div class="beside">
          <p class="help">
            {store.results.synth && 'Replacing the file erases its result here, so download that first.'}
          </p>
          <a class="button primary" href="#make/columns">
            Continue <Icon name="next" />
          </a>
        </div>
      ) : (
        !corrector.source && (
          <>
            <p class="centred">
              Or try an example: {example('patients', 'hospital patients')} or{' '}
              {example('shop', 'a shop with five tables')}.
            </p>
            <ul class="promises">
              <li>
                <Icon name="lock" /> <b>Stays on this computer</b> Nothing is sent anywhere, and working copies go when
                you quit.
              </li>
              <li>
                <Icon name="shield" /> <b>Withholds what is rare</b> No names, identifiers or values that under five
                people share.
              </li>
              <li>
                <Icon name="chart" /> <b>Checks its own work</b> The result is compared with your table, and tested for
                leaks.
              </li>
            </ul>
          </>
        )
      )}
    </div>
  );
}

function Columns({ corrector, understanding: { tables } }: { corrector: Corrector; understanding: Understanding }) {
  const { source, attempt } = corrector;
  const size =
    tables.length > 1
      ? counted(tables.length, 'related table')
      : `${counted(tables[0].rows, 'row')} and ${counted(tables[0].columns.length, 'column')}`;
  const rules = tables.flatMap((table) => table.rules).length;
  const isReady = attempt?.status === 'done';
  return (
    <div class="stack loose">
      <Heading title="Check how your data was understood">
        {source?.files.length === 1 ? (
          <>
            <Name>{source.name}</Name> has
          </>
        ) : (
          'Your files hold'
        )}{' '}
        {size}
        {rules > 0 && `, with ${counted(rules, 'rule')} between ${tables.length > 1 ? 'their columns' : 'them'}`}.
        Correct anything that looks wrong.
      </Heading>
      <UnderstandingView corrector={corrector} />
      <Actions
        status={
          attempt?.status === 'running'
            ? 'Updating…'
            : !isReady && (
                <>
                  The last change did not work.{' '}
                  <button type="button" class="link" onClick={corrector.undo}>
                    Undo it
                  </button>
                </>
              )
        }
      >
        <a class="button" href="#make/data">
          Back
        </a>
        <button
          type="button"
          class="button primary"
          disabled={!isReady}
          onClick={() => location.assign('#make/options')}
        >
          Continue <Icon name="next" />
        </button>
      </Actions>
    </div>
  );
}

function Made({ result }: { result: Result<'synth'> }) {
  const { downloads, previews, verdict } = result.output;
  const isWithheld = !downloads.some(({ role }) => role === 'table');
  const ready = previews.length > 1 ? 'Your synthetic tables are ready' : 'Your synthetic table is ready';
  return (
    <div class="stack loose">
      <Heading
        title={verdict?.leaks ? 'This result gives people away' : ready}
        back={['#make/options', 'Change the options']}
      >
        {isWithheld
          ? 'So neither the rows nor the model were kept. The report says what was found.'
          : result.request.epsilon !== undefined
            ? 'The table and the model have the guarantee. The checks below read your real rows, so keep them to yourself.'
            : result.request.conditions.length > 0 &&
              'Every row meets your conditions. The checks are of rows made without them.'}
      </Heading>
      <OutcomeView key={result.id} kind="synth" result={result} />
    </div>
  );
}
