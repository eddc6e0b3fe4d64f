import { reportProgress, type TaskOptions } from '../base/task.js';
import type { BinnedColumn } from './bins.js';
import { Grower, type TreeLimits } from './grower.js';
import type { Objective } from './objectives.js';
import { leafCount, leavesOf, type Tree } from './tree.js';

export interface Examples {
  readonly columns: readonly BinnedColumn[];
  readonly targets: Float64Array;
}

export interface BoostSettings extends TreeLimits {
  readonly rounds: number;
  readonly rate: number;
  /** Stop after this many rounds without a better validation loss. */
  readonly patience: number;
}

export const BOOST_DEFAULTS: BoostSettings = {
  rounds: 500,
  rate: 0.1,
  patience: 20,
  maxDepth: 6,
  minWeight: 1,
  minGain: 1e-6,
  penalty: 1,
};

interface Step {
  readonly tree: Tree;
  readonly leafValues: Float64Array;
  readonly gains: Float64Array;
}

export interface Ensemble {
  readonly start: readonly number[];
  /** Each round has one tree for each output. */
  readonly rounds: readonly (readonly Step[])[];
}

/** Second-order gradient boosting (Chen and Guestrin 2016). With `validation`, it keeps the rounds that did best there. */
export async function boost(
  objective: Objective,
  training: Examples,
  validation: Examples | undefined,
  settings: BoostSettings,
  task: TaskOptions = {},
): Promise<Ensemble> {
  const rowCount = training.targets.length;
  const grower = new Grower(training.columns, rowCount, settings);
  const start = objective.start(training.targets);
  const scores = constantScores(start, rowCount);
  const slopes = constantScores(start, rowCount);
  const curvatures = constantScores(start, rowCount);
  const validationScores = constantScores(start, validation?.targets.length ?? 0);
  const rounds: Step[][] = [];
  let best = { loss: Number.POSITIVE_INFINITY, rounds: 0 };
  while (rounds.length < settings.rounds && rounds.length - best.rounds < settings.patience) {
    objective.differentiate(scores, training.targets, slopes, curvatures);
    const round = scores.map((output, k) => {
      const { tree, leaves, gains } = grower.grow({ values: slopes[k], weights: curvatures[k] });
      const leafValues = newtonSteps(leafCount(tree), leaves, slopes[k], curvatures[k], settings);
      addLeafValues(output, leaves, leafValues);
      return { tree, leafValues, gains };
    });
    rounds.push(round);
    if (validation) addRound(validationScores, round, validation.columns);
    const loss = validation ? objective.loss(validationScores, validation.targets) : -rounds.length;
    if (loss < best.loss) best = { loss, rounds: rounds.length };
    await reportProgress(task);
  }
  return { start, rounds: rounds.slice(0, best.rounds) };
}

/** Raw scores, one array for each output. */
export function predict({ start, rounds }: Ensemble, columns: readonly BinnedColumn[], rowCount: number) {
  const scores = constantScores(start, rowCount);
  for (const round of rounds) addRound(scores, round, columns);
  return scores;
}

/** The total gain of each column's splits. */
export function importance({ rounds }: Ensemble, columnCount: number): Float64Array {
  const totals = new Float64Array(columnCount);
  for (const { gains } of rounds.flat())
    for (let column = 0; column < columnCount; column++) totals[column] += gains[column];
  return totals;
}

function constantScores(start: readonly number[], rowCount: number): Float64Array[] {
  return start.map((score) => new Float64Array(rowCount).fill(score));
}

function newtonSteps(
  count: number,
  leaves: Int32Array,
  slopes: Float64Array,
  curvatures: Float64Array,
  { rate, penalty }: BoostSettings,
): Float64Array {
  const steps = new Float64Array(count);
  const weights = new Float64Array(count);
  for (let row = 0; row < leaves.length; row++) {
    steps[leaves[row]] += slopes[row];
    weights[leaves[row]] += curvatures[row];
  }
  return steps.map((slope, leaf) => (rate * slope) / (weights[leaf] + penalty));
}

function addRound(scores: readonly Float64Array[], round: readonly Step[], columns: readonly BinnedColumn[]): void {
  round.forEach(({ tree, leafValues }, k) => {
    addLeafValues(scores[k], leavesOf(tree, columns, scores[k].length), leafValues);
  });
}

function addLeafValues(scores: Float64Array, leaves: Int32Array, leafValues: Float64Array): void {
  for (let row = 0; row < scores.length; row++) scores[row] += leafValues[leaves[row]];
}
