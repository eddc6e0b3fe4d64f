import { clamp, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { sweep } from '../../math/sweep.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

/** A guess at a formula: a weighted sum of its columns, or of their logarithms, is nearly constant. */
export interface Relation {
  readonly kind: 'sum' | 'product';
  readonly members: readonly SampleColumn[];
  readonly coefficients: readonly number[];
  /** How far the rounding of each member alone can move that sum. */
  readonly roundings: readonly number[];
}

/** A wide table is searched two blocks of neighbouring columns at a time. */
const BLOCK = 32;
/** Regressions in all, and for one set of columns. A single row in breach spoils one, so they use few rows each. */
const WINDOWS = 600;
const TRIALS = 32;
const SPARE_ROWS = 30;
/** Enough rows to tell a term's weight from coincidence. */
const NONZERO_ROWS = 6;
/** Some windows are this narrow, so that their few rows escape even frequent exceptions. */
const NARROW = 14;
/** How many rows are searched for those in which all of a window's columns are present. */
const SEARCHED_ROWS = 1500;

interface Transformed {
  readonly column: SampleColumn;
  readonly values: Float64Array;
}

/** Finds sums and products of any number of columns, as linear dependencies within small random sets of rows. */
export function* relationsIn(sample: RuleSearchSample): Generator<Relation[]> {
  const numeric = sample.columns.filter(({ field, values, sorted, present }) => {
    return values.length > 1 && (field.isNumber ? sorted.length > 0 : sorted.length === present);
  });
  const transform = (columns: SampleColumn[], change: (value: number, column: SampleColumn) => number) =>
    columns.map((column) => ({ column, values: column.numbers.map((value) => change(value, column)) }));

  yield* search(
    'sum',
    transform(numeric, (value, { field }) => value * field.unit),
    sample.rows,
  );
  if (numeric.some(({ blanks, field }) => blanks > 0 && !field.clock)) {
    yield* search(
      'sum',
      transform(
        numeric.filter(({ field }) => !field.clock),
        (value) => value || 0,
      ),
      sample.rows,
    );
  }
  const factors = numeric.filter(({ field }) => field.isNumber && !field.clock);
  yield* search(
    'product',
    transform(factors, (value) => (value === 0 ? Number.NaN : Math.log(Math.abs(value)))),
    sample.rows,
  );
}

function* search(kind: Relation['kind'], columns: readonly Transformed[], rowCount: number): Generator<Relation[]> {
  if (columns.length < 2) return;
  const random = new Random('relations');
  const groups = groupsOf(columns);
  for (const group of groups) {
    const relations: Relation[] = [];
    for (let trial = 0; trial < clamp(Math.floor(WINDOWS / groups.length), 1, TRIALS); trial++) {
      // Neighbours belong together most often, but other orders give other, often shorter, forms of the same rules.
      const start = Math.floor((trial / TRIALS) * group.length);
      const order = trial % 2 === 0 ? [...group.slice(start), ...group.slice(0, start)] : random.shuffle([...group]);
      const { window, rows: usual } = completeWindow(
        trial % 4 === 2 ? order.slice(0, NARROW) : order,
        rowCount,
        random,
      );
      const rows = trial % 4 >= 2 ? withUnusualRows(window, usual, random) : usual;
      if (window.length > 1) relations.push(...relationsWithin(kind, window, rows));
    }
    yield relations;
  }
}

/** Every pair of blocks, nearest first. The last block counts as next to the first, since totals often stand there. */
function groupsOf(columns: readonly Transformed[]): Transformed[][] {
  const count = Math.ceil(columns.length / BLOCK);
  if (count <= 2) return [[...columns]];
  const block = (index: number) => columns.slice(index * BLOCK, (index + 1) * BLOCK);
  const groups: Transformed[][] = [];
  for (let distance = 1; distance <= count / 2 && groups.length < WINDOWS; distance++) {
    for (let first = 0; first < count; first++) groups.push([...block(first), ...block((first + distance) % count)]);
  }
  return groups;
}

/** Takes the columns in turn, leaving out each one that too few of the remaining rows have. */
function completeWindow(order: readonly Transformed[], rowCount: number, random: Random) {
  const start = random.integer(rowCount);
  const spare = rowCount < 100 ? 8 : 20;
  let rows = new Uint32Array(Math.min(rowCount, SEARCHED_ROWS)).map((_, i) => (start + i) % rowCount);
  let kept = rows.slice();
  let count = rows.length;
  const window: Transformed[] = [];
  for (const column of order) {
    let left = 0;
    for (let i = 0; i < count; i++) if (Number.isFinite(column.values[rows[i]])) kept[left++] = rows[i];
    if (left <= window.length + spare) continue;
    window.push(column);
    [rows, kept, count] = [kept, rows, left];
  }
  return { window, rows: rows.subarray(0, Math.min(count, window.length + SPARE_ROWS)) };
}

/** Adds rows in which the columns that are nearly always zero are not, or nothing would be learned of those. */
function withUnusualRows(window: readonly Transformed[], rows: Uint32Array, random: Random): Uint32Array {
  const chosen = new Set(rows);
  for (const { values } of window) {
    let found = 0;
    for (const row of chosen) if (values[row] !== 0) found++;
    const start = random.integer(values.length);
    for (let i = 0; i < values.length && found < NONZERO_ROWS; i++) {
      const row = (start + i) % values.length;
      if (values[row] === 0 || chosen.has(row) || !window.every((other) => Number.isFinite(other.values[row])))
        continue;
      chosen.add(row);
      found++;
    }
  }
  return Uint32Array.from(chosen);
}

function relationsWithin(kind: Relation['kind'], window: readonly Transformed[], rows: Uint32Array): Relation[] {
  const steps = new Map<number, number>();
  const stepOf = (index: number) => {
    const { field, numbers } = window[index].column;
    const at = (row: number) =>
      field.step(numbers[row] || 0) * (kind === 'sum' ? field.unit : 1 / Math.abs(numbers[row]));
    if (!steps.has(index)) steps.set(index, Math.hypot(...Array.from(rows, at)) / Math.sqrt(rows.length));
    return steps.get(index) ?? 0;
  };
  return dependenciesAmong(window.map(({ values }) => take(values, rows))).flatMap(({ coefficients, noise }) => {
    const terms = [...coefficients];
    const members = terms.map(([index]) => window[index].column);
    // Columns that are zero in all but a few rows fit any formula there.
    const informative = rows.filter((row) => members.some(({ numbers }) => numbers[row] !== 0)).length;
    if (informative < members.length + 6) return [];
    const roundings = terms.map(([index, coefficient]) => Math.abs(coefficient) * stepOf(index));
    // Rounding to a step leaves a deviation of 0.29 steps; anything far above that is mere correlation.
    if (noise > 0.6 * Math.hypot(...roundings)) return [];
    return [
      {
        kind,
        members,
        coefficients: [...coefficients.values()],
        roundings,
      },
    ];
  });
}

/** A column that a few others explain almost fully: `Σ coefficient · column` is constant but for `noise`. */
interface Dependency {
  readonly coefficients: Map<number, number>;
  /** The deviation of what is left over. */
  readonly noise: number;
}

/** Shares of a column's variance: left unexplained by a dependency at most, and by an exact one. */
const NEARLY = 0.05;
const EXACTLY = 1e-12;
/** Coefficients within this many standard errors of zero are dropped. */
const LEAST_T = 4;

/**
 * The linear dependencies among columns of equal length without NaN. Sweeping the correlation matrix (Goodnight, 1979)
 * regresses each column on those before it and, at the end, on all the others.
 */
function dependenciesAmong(columns: readonly Float64Array[]): Dependency[] {
  const size = columns.length;
  const rows = columns[0].length;
  const { matrix, deviations } = correlations(columns);
  const swept: number[] = [];
  const found: Dependency[] = [];

  const report = (target: number, left: number, slope: (j: number) => number, inflation: (j: number) => number) => {
    if (!(left < NEARLY)) return;
    const error = Math.max(left, EXACTLY) / Math.max(1, rows - swept.length - 1);
    const coefficients = new Map([[target, -1]]);
    for (const j of swept) {
      if (j === target || slope(j) ** 2 < LEAST_T ** 2 * error * inflation(j)) continue;
      coefficients.set(j, (slope(j) * deviations[target]) / deviations[j]);
    }
    if (coefficients.size < 2) return;
    found.push({ coefficients, noise: left < EXACTLY ? 0 : Math.sqrt(error * rows) * deviations[target] });
  };

  for (let k = 0; k < size; k++) {
    if (!(deviations[k] > 0)) continue;
    const left = matrix[k * size + k];
    report(
      k,
      left,
      (j) => matrix[j * size + k],
      (j) => -matrix[j * size + j],
    );
    if (left < EXACTLY) continue;
    sweep(matrix, size, k);
    swept.push(k);
  }
  for (const k of swept) {
    const own = matrix[k * size + k];
    const slope = (j: number) => -matrix[j * size + k] / own;
    report(k, -1 / own, slope, (j) => slope(j) ** 2 * own - matrix[j * size + j]);
  }
  return found;
}

function correlations(columns: readonly Float64Array[]) {
  const size = columns.length;
  const rows = columns[0].length;
  const deviations = new Float64Array(size);
  const standard = new Float64Array(size * rows);
  columns.forEach((values, j) => {
    // Taking off the first value makes a constant column exactly zero.
    let [total, squares] = [0, 0];
    for (let row = 0; row < rows; row++) total += values[row] - values[0];
    for (let row = 0; row < rows; row++) squares += (values[row] - values[0] - total / rows) ** 2;
    deviations[j] = Math.sqrt(squares / rows);
    const norm = Math.sqrt(squares) || 1;
    for (let row = 0; row < rows; row++) standard[j * rows + row] = (values[row] - values[0] - total / rows) / norm;
  });
  const matrix = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let total = 0;
      for (let row = 0; row < rows; row++) total += standard[i * rows + row] * standard[j * rows + row];
      matrix[i * size + j] = total;
      matrix[j * size + i] = total;
    }
  }
  return { matrix, deviations };
}
