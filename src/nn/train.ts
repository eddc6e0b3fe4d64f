import { z } from 'zod';
import { float32Shape } from '../base/array-shapes.js';
import { InputError } from '../base/errors.js';
import { reportProgress, type TaskOptions } from '../base/task.js';
import { clamp } from '../math/arrays.js';
import type { Learner, Moment } from './objective.js';
import type { Variable, Weights } from './weights.js';

export const lossCurveShape = z.array(z.object({ step: z.number(), loss: z.number(), heldOut: z.number().optional() }));
export type LossCurve = z.infer<typeof lossCurveShape>;

/** All that is needed to go on from an interrupted run. */
export const checkpointShape = z.object({
  step: z.number(),
  /** From a non-finite loss. Each halves the learning rate. */
  recoveries: z.number(),
  state: z.array(float32Shape),
  average: z.array(float32Shape).optional(),
  best: z.object({ step: z.number(), score: z.number(), values: z.array(float32Shape) }).optional(),
  curve: lossCurveShape,
});
export type Checkpoint = z.infer<typeof checkpointShape>;

export interface TrainingPlan {
  /** Left holding the result: the best or the last weights, averaged if asked. */
  readonly weights: Weights;
  /** Each takes its turn in every step, as a critic and a generator do. They are released at the end. */
  readonly learners: readonly Learner[];
  readonly steps: number;
  /** Squeezes the schedule into this time if the steps would take longer. */
  readonly maxSeconds?: number;
  readonly stage?: string;
  /** Multiplies the learning rate. */
  readonly schedule?: (moment: Moment) => number;
  /** Every so many steps, the average moves this share of the way to the weights. */
  readonly averaging?: { readonly every: number; rate(step: number): number };
  /** Steps between points of the loss curve, and between validations. */
  readonly interval?: number;
  readonly validation?: {
    /** Lower is better. The weights hold their average while it runs. Infinity rules a point out. */
    score(moment: Moment): Promise<number>;
    /** Added to the score in choosing the weights to keep, and left out of the curve. */
    penalty?(score: number, moment: Moment): Promise<number>;
    /** May bring the end forward, in the light of the losses so far. The schedule is squeezed to match. */
    lastStep?(curve: LossCurve): number;
  };
  /** Called at each point of the curve, which is the checkpoint's last. */
  readonly onCheckpoint?: (checkpoint: Checkpoint) => void | Promise<void>;
  readonly resume?: Checkpoint;
}

const MAX_RECOVERIES = 6;

/** The one training loop. After a non-finite loss it goes back to the last finite state and halves the rate. */
export async function train(plan: TrainingPlan, task: TaskOptions): Promise<LossCurve> {
  try {
    return await runSteps(plan, task);
  } finally {
    for (const learner of plan.learners) await learner.release();
  }
}

/** Warms up over some steps, holds until a share of the budget, then falls linearly to zero. */
export function trapezoid(warmUpSteps: number, holdUntil: number): (moment: Moment) => number {
  return ({ step, fraction }) => Math.min(1, (step + 1) / (warmUpSteps + 1), (1 - fraction) / (1 - holdUntil));
}

/** An average over about the last `1/parts` of the steps so far, that moves by at least `leastRate` each time. */
export function recentAverage(every: number, parts: number, leastRate: number): TrainingPlan['averaging'] {
  return { every, rate: (step) => clamp((every * parts) / (step + 10), leastRate, 1) };
}

/** The step with the lowest held-out loss, or the last if none has one. */
export function bestStep(curve: LossCurve): number {
  const heldOut = (point: LossCurve[number]) => point.heldOut ?? Number.POSITIVE_INFINITY;
  return (
    curve.reduceRight((best, point) => (heldOut(point) < heldOut(best) ? point : best), curve[curve.length - 1])
      ?.step ?? 0
  );
}

async function runSteps(plan: TrainingPlan, task: TaskOptions): Promise<LossCurve> {
  const { learners, averaging, validation, stage = 'Training', interval = Math.ceil(plan.steps / 40) } = plan;
  const stepsAfter = (curve: LossCurve) => Math.min(plan.steps, validation?.lastStep?.(curve) ?? plan.steps);
  let steps = stepsAfter(plan.resume?.curve ?? []);
  const state = learners.flatMap((learner) => learner.state);
  const variables = plan.weights.variables;
  const started = performance.now();
  const fractionAt = (step: number) =>
    Math.max(step / steps, (performance.now() - started) / 1000 / (plan.maxSeconds ?? Number.POSITIVE_INFINITY));

  let stable: Checkpoint = plan.resume ?? { step: 0, recoveries: 0, state: valuesOf(state), curve: [] };
  assign(state, stable.state);
  for (let finished = stable.step >= steps; !finished;) {
    let { step, average, best } = stable;
    let total = 0;
    do {
      const moment = { step, fraction: Math.min(fractionAt(step), 1), recoveries: stable.recoveries };
      const rate = 2 ** -stable.recoveries * (plan.schedule?.(moment) ?? 1);
      for (const learner of learners) total += await learner.learn(moment, rate);
      finished = fractionAt(++step) >= 1;
      if (averaging && (step % averaging.every === 0 || finished)) {
        average = blend(average, valuesOf(variables), averaging.rate(step));
      }
      await reportProgress(task, {
        id: 'training',
        stage,
        done: Math.min(steps, Math.round(fractionAt(step) * steps)),
        total: steps,
      });
    } while (step % interval !== 0 && !finished && Number.isFinite(total));

    if (!Number.isFinite(total) || !variables.every(({ value }) => allFinite(value))) {
      if (stable.recoveries >= MAX_RECOVERIES) {
        throw new InputError(
          'option',
          'Training diverged again and again. Try a lower learning rate, or another model.',
        );
      }
      stable = { ...stable, recoveries: stable.recoveries + 1 };
      assign(state, stable.state);
      finished = false;
      continue;
    }

    const point: LossCurve[number] = { step, loss: total / (step - stable.step) };
    if (validation) {
      const current = valuesOf(variables);
      assign(variables, average ?? current);
      const moment = { step, fraction: Math.min(fractionAt(step), 1) };
      const heldOut = await validation.score(moment);
      const score = heldOut + ((await validation.penalty?.(heldOut, moment)) ?? 0);
      assign(variables, current);
      if (Number.isFinite(heldOut)) point.heldOut = heldOut;
      if (score < (best?.score ?? Number.POSITIVE_INFINITY)) best = { step, score, values: average ?? current };
    }
    stable = { ...stable, step, state: valuesOf(state), average, best, curve: [...stable.curve, point] };
    steps = stepsAfter(stable.curve);
    finished ||= step >= steps;
    await plan.onCheckpoint?.(stable);
  }
  assign(variables, stable.best?.values ?? stable.average ?? valuesOf(variables));
  task.onProgress?.({ id: 'training', stage, done: steps, total: steps });
  return stable.curve;
}

function valuesOf(variables: readonly Variable[]): Float32Array[] {
  return variables.map(({ value }) => value);
}

function assign(variables: readonly Variable[], values: readonly Float32Array[]): void {
  for (const [index, variable] of variables.entries()) variable.value = values[index];
}

function blend(average: Checkpoint['average'], latest: Checkpoint['state'], rate: number): Checkpoint['state'] {
  if (!average) return latest;
  return average.map((old, index) => {
    const target = latest[index];
    const next = new Float32Array(old.length);
    for (let i = 0; i < old.length; i++) next[i] = old[i] + rate * (target[i] - old[i]);
    return next;
  });
}

function allFinite(values: Float32Array): boolean {
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) return false;
  return true;
}
