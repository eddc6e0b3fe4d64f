import { z } from 'zod';
import { clamp, sum } from '../../math/arrays.js';
import { type TrainingPlan, trapezoid } from '../../nn/train.js';
import type { Weights } from '../../nn/weights.js';
import type { FitContext } from '../generator.js';

export const layerWidth = z.int().min(2).max(4096);

/** The settings that GANs and autoencoders share. Left out, each follows from the table and the effort. */
export const epochSettings = {
  /** Of each hidden layer. */
  width: layerWidth.optional(),
  /** How many random numbers a row is made from. */
  latent: layerWidth.optional(),
  /** Rows in each update. */
  batch: z.int().min(10).max(10_000).optional(),
  epochs: z.number().positive().optional(),
  /** Adam's learning rate. */
  rate: z.number().positive().max(1).optional(),
};

export interface Budget {
  readonly rows: number;
  readonly batch: number;
  /** What the user asked for. */
  readonly epochs?: number;
  /** Otherwise so many epochs, unless that exceeds `work`. */
  readonly usualEpochs: number;
  /** Steps × rows in a batch × weights. */
  readonly work: number;
}

const EFFORT = { quick: { epochs: 0.5, work: 0.25 }, standard: { epochs: 1, work: 1 }, best: { epochs: 1, work: 5 } };
/** However wide the table, fewer steps than this learn next to nothing. */
const LEAST_STEPS = 300;

/** How long to train, at what rates, and how to average the weights. */
export function epochPlan(weights: Weights, budget: Budget, context: FitContext): Omit<TrainingPlan, 'learners'> {
  const { rows, batch, epochs, usualEpochs, work } = budget;
  const effort = EFFORT[context.effort];
  const size = sum(weights.parameters.map(({ value }) => value.length));
  const affordable = Math.max((work * effort.work) / (batch * size), LEAST_STEPS * Math.min(effort.work, 1));
  const wanted = ((epochs ?? usualEpochs * effort.epochs) * rows) / batch;
  return {
    weights,
    steps: Math.ceil(epochs === undefined ? Math.min(wanted, affordable) : wanted),
    maxSeconds: context.maxSeconds,
    schedule: trapezoid(20, 0.5),
    averaging: { every: 5, rate: (step) => clamp(80 / (step + 10), 0.005, 1) },
    ...context.checkpoints,
  };
}

/** Passes over the batches that a resumed run has had, so that it ends as an unbroken one would. */
export function catchUp(nextBatch: () => unknown, batchesPerStep: number, { checkpoints }: FitContext): void {
  for (let done = 0; done < batchesPerStep * (checkpoints?.resume?.step ?? 0); done++) nextBatch();
}
