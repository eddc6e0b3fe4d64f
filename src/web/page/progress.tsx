import type { JobProgress, Step } from '../protocol.js';
import type { JobKind } from '../requests.js';
import { Heading, Icon } from './controls.js';
import { cancelJob, store } from './store.js';
import { timeLeft } from './words.js';

const STEPS: Readonly<Record<Step, string>> = {
  read: 'Reading the files',
  learn: 'Learning the patterns',
  attack: 'Testing whether anyone can be recognised',
  measure: 'Comparing synthetic rows with real ones',
  write: 'Writing the rows',
};

/** The screen of a job that is running, with its steps and the time left. */
export function Running({ kind, title }: { kind: JobKind; title: string }) {
  const { steps = [], step = 'read', share, secondsLeft } = store.attempts[kind]?.progress ?? {};
  const now = steps.indexOf(step);
  return (
    <div class="stack loose narrow">
      <Heading title={title}>You can reload this page or come back to it later. The work goes on.</Heading>
      <div class="panel running">
        <div class="beside">
          <b>{secondsLeft === undefined ? 'Working…' : timeLeft(secondsLeft)}</b>
          <button type="button" class="button" onClick={() => cancelJob(kind)}>
            Cancel
          </button>
        </div>
        <Bar share={share} />
        <ol>
          {steps.map((each, place) => (
            <li key={each} class={place < now ? 'done' : undefined} aria-current={place === now ? 'step' : undefined}>
              <i>{place < now && <Icon name="check" />}</i>
              {STEPS[each]}
            </li>
          ))}
        </ol>
        <p class="unseen" role="status">
          {STEPS[step]}
        </p>
      </div>
    </div>
  );
}

/** A short wait. */
export function Working({ text, progress }: { text: string; progress?: JobProgress }) {
  return (
    <div class="stack">
      <p class="beside help">
        <span role="status">{text}</span>
        {progress?.secondsLeft !== undefined && <span>{timeLeft(progress.secondsLeft)}</span>}
      </p>
      <Bar share={progress?.share} />
    </div>
  );
}

/** Without a share it only shows that work goes on. */
export function Bar({ share }: { share?: number }) {
  const percent = share === undefined ? undefined : Math.round(100 * share);
  return (
    <div class="bar" role="progressbar" aria-label="Progress" aria-valuenow={percent}>
      <i style={percent === undefined ? undefined : { width: `${percent}%` }} />
    </div>
  );
}
