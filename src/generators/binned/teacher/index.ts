import { reportProgress } from '../../../base/task.js';
import type { TrainingData } from '../../../encode/training.js';
import { cumulative, indices } from '../../../math/arrays.js';
import type { Random } from '../../../math/random.js';
import { argsort } from '../../../math/sorting.js';
import type { Owners } from '../../../schema/people/people.js';
import type { BinnedColumn } from '../../../trees/bins.js';
import { MASKED } from '../../shared/masking.js';
import { leadingFirst, type NetworkColumns, type TokenColumn, tokenOf } from '../columns.js';
import { type Basis, basesOf, Design, designOf, groupsOf } from './basis.js';
import { leastZOf } from './chance-effects.js';
import { type Conditional, drawCodes, fitConditional, type Run } from './conditional.js';
import { predictorOf, skillOf } from './forest.js';

/** Rows are drawn so many at a time, which keeps their probabilities in the processor's cache. */
const CHUNK_ROWS = 2048;
/** Numbers with more entropy than this, in nats, keep the table's order, in which outcomes tend to follow their causes. */
const FINE_ENTROPY = 2;
/** Numbers decide a label if trees on them avoid this share of the errors of guessing. */
const DECIDED = 0.5;

export interface TaughtRows {
  /** Laid out as `codesOf` does. The context is that of the real rows, in turn. */
  readonly codes: Int32Array;
  /** For each row, the probability that each token of each column had, given the columns before it in `order`. */
  readonly chances: readonly Float32Array[];
  readonly order: Uint32Array;
}

/** Fits a statistical model of each column given the earlier ones, draws `rows` rows from it, and drops it. */
export async function teach(
  data: TrainingData,
  { columns, context }: NetworkColumns,
  rows: number,
  run: Run,
): Promise<TaughtRows> {
  const { random, task } = run;
  const all = [...columns, ...context];
  const real = designOf(all, [...data.positions, ...(data.context?.positions ?? [])]);
  const groups = groupsOf(data);
  const order = leadingFirst(teachingOrder(columns, real, groups, random), data);
  const turns = [...indices(all.length).subarray(columns.length), ...order];

  const allBases = all.map((column, index) => basesOf(column, index, real.codes[index], data.people));
  const leastZ = leastZOf(allBases.flat(), data.people.count, columns.length);
  const peoplePerColumn = groups.count / columns.length;
  const conditionals: Conditional[] = [];
  const predictors: Basis[] = [];
  const splits: BinnedColumn[] = [];
  for (const index of turns) {
    const bases = allBases[index];
    if (index < columns.length) {
      const tokens = real.codes[index].map(tokenOf);
      const evidence = { design: real, tokens, groups, predictors, peoplePerColumn, leastZ };
      conditionals[index] = await fitConditional(all[index], bases, evidence, splits, run);
    }
    predictors.push(...bases);
    splits.push(predictorOf(all[index], real.codes[index]));
    await reportProgress(task, { id: 'training', stage: 'Finding relations', done: splits.length, total: all.length });
  }

  const offsets = cumulative(columns.map(({ size }) => size));
  const width = offsets[columns.length];
  const codes = new Int32Array(rows * all.length);
  const chances = new Float32Array(rows * width);
  for (let first = 0; first < rows; first += CHUNK_ROWS) {
    const design = new Design(Math.min(CHUNK_ROWS, rows - first), []);
    const earlier: BinnedColumn[] = [];
    for (const index of turns) {
      const probabilities = conditionals[index]?.(design, earlier, random);
      for (const [token, ofToken] of probabilities?.entries() ?? [])
        scatter(ofToken, chances, first * width + offsets[index] + token, width);
      design.codes[index] = probabilities
        ? drawCodes(all[index], probabilities, random)
        : new Int32Array(design.rows).map((_, row) => real.codes[index][(first + row) % data.rows]);
      scatter(design.codes[index], codes, first * all.length + index, all.length);
      earlier.push(predictorOf(all[index], design.codes[index]));
    }
    await reportProgress(task);
  }
  // A withheld context cell is masked when rows are drawn, so the network must meet some.
  for (const [index, withheld] of data.context?.madeUp.entries() ?? []) {
    for (const realRow of withheld) {
      for (let row = realRow; row < rows; row += data.rows) codes[row * all.length + columns.length + index] = MASKED;
    }
  }
  return {
    codes,
    chances: Array.from(indices(rows), (row) => chances.subarray(row * width, (row + 1) * width)),
    order,
  };
}

/**
 * Labels come before numbers, since a number given a label is simpler to fit than the reverse, and coarse before fine.
 * But many labels that the numbers largely decide, as coordinates do a postcode, come last: a border is then learned
 * from the rows on both of its sides.
 */
function teachingOrder(columns: readonly TokenColumn[], real: Design, groups: Owners, random: Random): Uint32Array {
  const numbers = columns.flatMap((column, index) => (column.ordered ? [predictorOf(column, real.codes[index])] : []));
  const places = columns.map((column, index) => {
    if (column.ordered) return Math.min(column.entropy, FINE_ENTROPY);
    const hasMany = column.entropy > FINE_ENTROPY && numbers.length > 0;
    const isDecided = hasMany && skillOf(column, real.codes[index].map(tokenOf), numbers, groups, random) > DECIDED;
    return isDecided ? FINE_ENTROPY + column.entropy : -1 / column.entropy;
  });
  return argsort(places);
}

function scatter(values: ArrayLike<number>, into: Float32Array | Int32Array, start: number, stride: number): void {
  for (let i = 0; i < values.length; i++) into[start + i * stride] = values[i];
}
