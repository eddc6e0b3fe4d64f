import { reportProgress, type TaskOptions } from '../../base/task.js';
import { countCodes, mean, sum, variance } from '../../math/arrays.js';
import { addScaled, dot, minimise } from '../../math/lbfgs.js';
import { learnBins, toBins } from '../../trees/bins.js';
import type { Objective, Scores } from '../../trees/objectives.js';
import { type Input, type LabelledData, type Model, thinned } from './labelled-data.js';

const ITERATIONS = 100;
/** Fitting ends when a step lowers the loss by less than this share, by when the AUC has settled to three decimals. */
const TOLERANCE = 2e-5;

/** A number with one weight, a category with one weight for each bin, or many numbers of which most are 0. */
type Term =
  | { readonly values: Float64Array; readonly size: 1 }
  | { readonly bins: Uint8Array; readonly size: number }
  | SparseTerm;

/** Compressed rows: a row's cells are those from its entry of `starts` to the next. */
export interface SparseTerm {
  readonly starts: Uint32Array;
  readonly columns: Uint32Array;
  readonly weights: Float64Array;
  readonly size: number;
}

/** Ridge, logistic or softmax regression: minimises ½‖w‖² + Σ loss, with a free intercept. */
export async function fitLinear(
  objective: Objective,
  { inputs, targets }: LabelledData,
  task: TaskOptions,
): Promise<Model> {
  const encoders = inputs.map(encoderFor);
  const encode = (rows: readonly Input[]) => encoders.flatMap((encoder, index) => encoder(rows[index].values));
  const model = await fitTerms(objective, encode(inputs), targets, task);
  return (data) => model(encode(data.inputs), data.targets.length);
}

/** The same for rows that are already encoded. Gives what scores `count` other rows. */
export async function fitTerms(
  objective: Objective,
  terms: readonly Term[],
  targets: Float64Array,
  task: TaskOptions,
  tolerance = TOLERANCE,
): Promise<(rows: readonly Term[], count: number) => Scores> {
  const start = objective.start(targets);
  const scales = [targets.length, ...terms.flatMap(squaredNorms)].map((norm) => 1 / (1 + norm / 4));
  const width = scales.length;
  const part = (all: Float64Array, output: number) => all.subarray(output * width, (output + 1) * width);
  const weights = new Float64Array(start.length * width);
  for (const [output, score] of start.entries()) weights[output * width] = score;
  const [slopes, curvatures] = [0, 1].map(() => start.map(() => new Float64Array(targets.length)));
  const scoresOf = (rows: readonly Term[], count: number) =>
    start.map((_, k) => multiply(rows, part(weights, k), count));

  const evaluate = (_: Float64Array, gradient: Float64Array) => {
    const scores = scoresOf(terms, targets.length);
    objective.differentiate(scores, targets, slopes, curvatures);
    gradient.set(weights);
    for (let output = 0; output < start.length; output++) gradient[output * width] = 0;
    const penalty = dot(gradient, gradient) / 2;
    for (const [output, slope] of slopes.entries()) subtractProducts(part(gradient, output), terms, slope);
    return penalty + targets.length * objective.loss(scores, targets);
  };
  const steps = minimise(evaluate, weights, Float64Array.from(start.flatMap(() => scales)), tolerance);
  for (let i = 0; i < ITERATIONS && !steps.next().done; i++) await reportProgress(task);
  return scoresOf;
}

/** Numbers are standardised, and missing ones take the mean and a flag. Categories are one-hot. */
function encoderFor(input: Input): (values: Float64Array) => Term[] {
  if (!input.ordered) {
    const bins = learnBins({ ordered: false, values: thinned(input.values) });
    return (values) => [toBins(bins, values)];
  }
  const present = input.values.filter(Number.isFinite);
  const centre = mean(present);
  const deviation = Math.sqrt(variance(present));
  // The mean of a constant such as 0.1 is off by a rounding error, which must not pass for spread.
  const varies = deviation > 1e-10 * Math.abs(centre);
  return (values) => {
    const terms: Term[] = [];
    if (varies) terms.push({ size: 1, values: values.map((value) => (value - centre) / deviation || 0) });
    if (present.length < input.values.length) {
      terms.push({ size: 1, values: values.map((value) => Number(Number.isNaN(value))) });
    }
    return terms;
  };
}

function squaredNorms(term: Term): number[] {
  if ('values' in term) return [dot(term.values, term.values)];
  if ('bins' in term) return [...countCodes(term.bins, term.size)];
  const norms = new Float64Array(term.size);
  for (let i = 0; i < term.columns.length; i++) norms[term.columns[i]] += term.weights[i] ** 2;
  return [...norms];
}

/** X·w, where the first weight is the intercept. */
function multiply(terms: readonly Term[], weights: Float64Array, rowCount: number): Float64Array {
  const scores = new Float64Array(rowCount).fill(weights[0]);
  let at = 1;
  for (const term of terms) {
    if ('values' in term) addScaled(scores, term.values, weights[at]);
    else if ('starts' in term) addSparse(scores, term, weights.subarray(at));
    else for (let row = 0, { bins } = term; row < rowCount; row++) scores[row] += weights[at + bins[row]];
    at += term.size;
  }
  return scores;
}

/** `gradient` −= Xᵀ·`slopes`. */
function subtractProducts(gradient: Float64Array, terms: readonly Term[], slopes: Float64Array): void {
  gradient[0] -= sum(slopes);
  let at = 1;
  for (const term of terms) {
    if ('values' in term) gradient[at] -= dot(term.values, slopes);
    else if ('starts' in term) subtractSparse(gradient.subarray(at), term, slopes);
    else for (let row = 0, { bins } = term; row < slopes.length; row++) gradient[at + bins[row]] -= slopes[row];
    at += term.size;
  }
}

function addSparse(scores: Float64Array, { starts, columns, weights: cells }: SparseTerm, weights: Float64Array): void {
  for (let row = 0; row < scores.length; row++) {
    let total = 0;
    for (let i = starts[row], end = starts[row + 1]; i < end; i++) total += cells[i] * weights[columns[i]];
    scores[row] += total;
  }
}

function subtractSparse(gradient: Float64Array, { starts, columns, weights }: SparseTerm, slopes: Float64Array): void {
  for (let row = 0; row < slopes.length; row++) {
    for (let i = starts[row], end = starts[row + 1]; i < end; i++) gradient[columns[i]] -= weights[i] * slopes[row];
  }
}
