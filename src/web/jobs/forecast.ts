import type { Progress } from '../../base/task.js';
import { sum } from '../../math/arrays.js';
import type { JobProgress, Step } from '../protocol.js';

/** Measured on the examples: the work of each step, where learning is 1. */
const WORK: Readonly<Record<Step, number>> = { read: 0, learn: 1, attack: 1, measure: 0.2, write: 0 };
/** The shares of one fit that have passed when its network starts training, and when it ends. */
const TRAINING = { from: 0.2, to: 0.95 };
/** An estimate from fewer seconds than this would only jump about. */
const LEAST_SECONDS = 2;
const SECONDS_BETWEEN_REPORTS = 0.2;

type Estimate = Pick<JobProgress, 'share' | 'secondsLeft'>;

/** Turns the library's progress, which starts again with each of dozens of stages, into that of a whole job. */
export class Forecast {
  private steps: readonly Step[] = ['read'];
  /** How many networks each step trains. */
  private fits: Partial<Record<Step, number>> = {};
  /** `worked` is the share of its work that is done, and `begun` names the fits that it has started. */
  private current = { step: 'read' as Step, started: 0, worked: 0, begun: new Set<string>() };
  private stage = { name: '', started: 0, doneAtStart: 0 };
  private learningStarted?: number;
  private shownShare = 0;
  private reported = -Infinity;

  constructor(
    private readonly report: (progress: JobProgress) => void,
    private readonly clock = () => performance.now() / 1000,
  ) {}

  /** Says which steps the job has, and how many networks they train. */
  plan(steps: readonly Step[], fits: Partial<Record<Step, number>> = {}): void {
    [this.steps, this.fits] = [steps, fits];
    this.withdraw();
  }

  /** Takes back the share and the time left, which would otherwise stand through work that reports none. */
  withdraw(): void {
    this.report({ steps: this.steps, step: this.current.step });
  }

  /** Steps only go forward, although a privacy check learns and measures too. */
  enter(step: Step): void {
    const { steps } = this;
    if (steps.indexOf(step) <= steps.indexOf(this.current.step)) return;
    this.current = { step, started: this.clock(), worked: 0, begun: new Set() };
    if (step === 'learn') this.learningStarted = this.current.started;
    this.report({ steps, step, ...this.ofWholeRun(this.current.started, 0) });
  }

  update({ id, stage, done, total }: Progress): void {
    if (stage.startsWith('Privacy check')) this.enter('attack');
    else if (id === 'training' || id === 'evaluating') this.enter(id === 'training' ? 'learn' : 'measure');
    const [now, part, { steps, current }] = [this.clock(), done / Math.max(total, 1), this];
    if (stage !== this.stage.name) this.stage = { name: stage, started: now, doneAtStart: done };
    if (id === 'training') current.worked = Math.max(current.worked, this.trained(stage, part));
    if (now - this.reported < SECONDS_BETWEEN_REPORTS) return;
    this.reported = now;

    const seconds = now - this.stage.started;
    const hasPace = seconds >= LEAST_SECONDS && done > this.stage.doneAtStart;
    const secondsLeft = hasPace ? (seconds * (total - done)) / (done - this.stage.doneAtStart) : undefined;
    // Of understanding's and measuring's many short stages, none says how far the whole has come.
    const ofStage = id === 'understanding' || id === 'evaluating' ? { secondsLeft } : { share: part, secondsLeft };
    this.report({ steps, step: current.step, ...(this.ofWholeRun(now, secondsLeft ?? 0) ?? ofStage) });
  }

  /** Takes the work that remains to go as fast as the training so far, and to last at least as long as this stage. */
  private ofWholeRun(now: number, stageSecondsLeft: number): Estimate | undefined {
    if (this.learningStarted === undefined) return undefined;
    const { step, started, worked } = this.current;
    const work = this.steps.map((each) => WORK[each]);
    const behind = sum(work.slice(0, this.steps.indexOf(step))) + worked * WORK[step];
    const elapsed = now - this.learningStarted;
    if (elapsed < LEAST_SECONDS || behind === 0) return {};
    // Only training says how far it has come, so the time of another step is counted down.
    const uncounted = this.fits[step] ? 0 : now - started;
    const secondsLeft = Math.max(((elapsed - uncounted) * (sum(work) - behind)) / behind - uncounted, stageSecondsLeft);
    this.shownShare = Math.max(this.shownShare, Math.min(elapsed / (elapsed + secondsLeft), 0.98));
    return { share: this.shownShare, secondsLeft: secondsLeft || undefined };
  }

  /** The share of a step that is done. Stages are named like "Privacy check 1 of 2: Training: orders". */
  private trained(stage: string, part: number): number {
    const { step, begun } = this.current;
    const [, check, activity, table] = /^(Privacy check[^:]*: )?([^:]*)(.*)$/s.exec(stage) ?? [];
    // A language model is a fit of its own.
    begun.add(activity.startsWith('Learning the text') ? stage : `${check}${table}`);
    const [from, to] = activity.startsWith('Finding')
      ? [0, TRAINING.from]
      : activity.startsWith('Calibrating')
        ? [TRAINING.to, 1]
        : [TRAINING.from, TRAINING.to];
    return (begun.size - 1 + from + part * (to - from)) / Math.max(this.fits[step] ?? 1, begun.size);
  }
}
