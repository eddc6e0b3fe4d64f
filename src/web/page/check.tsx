import { useState } from 'preact/hooks';
import type { Slot } from '../protocol.js';
import { Actions, Fault, Heading, Icon, Name, Setting } from './controls.js';
import { correctorOf, FirstReading } from './corrections.js';
import { Drop } from './drop.js';
import { OutcomeView } from './outcome.js';
import { Running } from './progress.js';
import { draftOf, startJob, store } from './store.js';
import { TargetSetting, targetsOf } from './target.js';
import { UnderstandingView } from './understanding.js';
import { isCopying } from './upload.js';

/** Evaluates a synthetic table that was made elsewhere. */
export function Check({ wanted }: { wanted: string | undefined }) {
  const [attempt, result] = [store.attempts.evaluate, store.results.evaluate];
  const { synthetic, original } = store.sources;
  if (attempt?.status === 'running') {
    return <Running kind="evaluate" title="Checking the table" />;
  }
  if (!result || attempt?.status !== 'done' || wanted === 'files') return <Files />;
  return (
    <div class="stack loose">
      <Heading title="What the check found" back={['#check/files', 'Change the files']}>
        {synthetic?.files.length === 1 && original?.files.length === 1 && (
          <>
            <Name>{synthetic.name}</Name>, compared with <Name>{original.name}</Name>.
          </>
        )}
      </Heading>
      <OutcomeView key={result.id} kind="evaluate" result={result} />
    </div>
  );
}

function Files() {
  const corrector = correctorOf('inspectOriginal');
  const understanding = corrector.result?.output;
  const [draft, edit] = draftOf('original', {} as { target?: string });
  const [isUnfolded, setUnfolded] = useState(false);
  const { failure } = store.attempts.evaluate ?? {};
  const faultAt = (slot: Slot) => <Fault failure={failure?.slot === slot && failure} />;
  const isReady = corrector.attempt?.status === 'done' && store.sources.synthetic !== undefined && !isCopying();
  const start = () => {
    const target = understanding && targetsOf(understanding).find((name) => name === draft.target);
    startJob('evaluate', { target, rulesOff: corrector.rulesOff });
    location.hash = '#check/result';
  };
  return (
    <div class="stack loose">
      <Heading title="Check a synthetic table">
        Made with any tool. See whether it gives people away, and what it is good for.
      </Heading>
      <div class="panel">
        <Setting title="Real table" help="The one that the synthetic table was made from.">
          <Drop slot="original" title="Drop the real table" hint="A file, related files or a database" />
          <FirstReading corrector={corrector} />
          {faultAt('original')}
        </Setting>
        <Setting title="Synthetic table" help="It needs the same columns, in any order.">
          <Drop slot="synthetic" title="Drop the synthetic table" hint="A file, related files or a database" />
          {faultAt('synthetic')}
        </Setting>
        <Setting
          title="Held-out real rows"
          help="Real people whom the tool never saw. Without them, copies can be found, but privacy cannot be established."
        >
          <Drop slot="holdout" title="Drop the held-out rows" hint="Optional" />
          {faultAt('holdout')}
        </Setting>
        {understanding && (
          <TargetSetting
            understanding={understanding}
            target={draft.target}
            failure={failure}
            onChange={(target) => edit({ target })}
          />
        )}
      </div>
      <Fault failure={failure?.slot === undefined && failure?.option !== 'target' && failure} />
      {understanding && (
        <details
          class="folded"
          open={isUnfolded || (failure?.option !== undefined && failure.option !== 'target')}
          onToggle={({ currentTarget }) => setUnfolded(currentTarget.open)}
        >
          <summary>How the real table was understood</summary>
          <UnderstandingView corrector={corrector} />
        </details>
      )}
      <Actions status={understanding && corrector.attempt?.status === 'running' && 'Updating…'}>
        <button type="button" class="button primary" disabled={!isReady} onClick={start}>
          Check the table <Icon name="next" />
        </button>
      </Actions>
    </div>
  );
}
