import { z } from 'zod';
import { sum } from '../../math/arrays.js';
import { recentAverage, type TrainingPlan, trapezoid } from '../../nn/train.js';
import type { Weights } from '../../nn/weights.js';
import type { FitContext } from '../generator.js';

/** What sets the length of a training run. It holds no clock, so that a seed gives one result on any machine. */
export interface StepBudget {
  /** The steps that the user's settings ask for. They overrule the rest. */
  readonly asked?: number;
  /** The work that the run may do, and that one step costs, in any one unit. */
  readonly work: number;
  readonly stepWork: number;
  /** However costly a step, fewer than this learn next to nothing. */
  readonly least: number;
  /** However cheap a step, more than this gain nothing. It overrules `least`. */
  readonly most: number;
}

/** How many steps a network trains for. */
export function stepsFor({ asked, work, stepWork, least, most }: StepBudget): number {
  return Math.ceil(asked ?? Math.min(Math.max(work / stepWork, least), most));
}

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

interface EpochBudget {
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
const LEAST_STEPS = 300;

/** For GANs and autoencoders: how long to train, at what rates, and how to average the weights. */
export function epochPlan(weights: Weights, budget: EpochBudget, context: FitContext): Omit<TrainingPlan, 'learners'> {
  const { rows, batch, epochs, usualEpochs, work } = budget;
  const effort = EFFORT[context.effort];
  const size = sum(weights.parameters.map(({ value }) => value.length));
  return {
    weights,
    steps: stepsFor({
      asked: epochs && (epochs * rows) / batch,
      work: work * effort.work,
      stepWork: batch * size,
      least: LEAST_STEPS * Math.min(effort.work, 1),
      most: (usualEpochs * effort.epochs * rows) / batch,
    }),
    maxSeconds: context.maxSeconds,
    schedule: trapezoid(20, 0.5),
    averaging: recentAverage(5, 16, 0.005),
    ...context.checkpoints,
  };
}
