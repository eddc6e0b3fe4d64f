import { cumulative } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import type { Feature, NumberFeature } from '../../schema/feature.js';
import { type People, peoplePerCode, peoplePerValue } from '../../schema/people/people.js';
import { type FeatureTable, NUMBER, rowCount, statesOf } from '../compared-tables.js';

/**
 * Each cell as the ranks `[low, high)` that its value takes in the real column, where a value counts once for each
 * person who holds it. A value that no real row has takes none, so `low` equals `high`. Numbers come first, in order;
 * labels, words and missing cells follow. The two ends of a cell are at `2 * (row * columns + column)`.
 */
export type RankedCells = Int32Array;

export interface RankScale {
  /** For each column, how many ranks it has, and how many of them are numbers. */
  readonly totals: Int32Array;
  readonly numbers: Int32Array;
  /** False for a column that others determine, as a quantity and a price do a total. */
  readonly isEvidence: readonly boolean[];
  rank(side: FeatureTable): RankedCells;
}

/** How many pairs of rows must be in the same order before two columns count as one. */
const ORDERED_PAIRS = { least: 19, most: 2000 };

/** Sums and products are looked for among this many numbers, since the search is cubic. */
const FORMULA_COLUMNS = 100;

/** A column that repeats an earlier one's order is ranked as a constant, so that agreeing on both counts once. */
export function fitRankScale(real: FeatureTable, people: People): RankScale {
  const free = new Set(
    real.filter((feature, column) => !real.slice(0, column).some((earlier) => rankAlike(earlier, feature))),
  );
  const columns = real.map((feature) => (free.has(feature) ? columnScale(feature, people) : CONSTANT));
  const numbers = [...free].filter((feature) => feature.kind === 'number').slice(0, FORMULA_COLUMNS);
  for (const result of numbers) {
    const others = numbers.filter((other) => other !== result && free.has(other));
    if (others.some((a, i) => others.some((b, j) => j < i && isSumOrProduct(result, a, b)))) free.delete(result);
  }
  return {
    totals: Int32Array.from(columns, ({ total }) => total),
    numbers: Int32Array.from(columns, ({ numbers }) => numbers),
    isEvidence: real.map((feature) => free.has(feature)),
    rank(side) {
      const cells = new Int32Array(2 * rowCount(side) * columns.length);
      for (const [column, { write }] of columns.entries()) write(side[column], cells, 2 * column, 2 * columns.length);
      return cells;
    },
  };
}

const CONSTANT = {
  numbers: 0,
  total: 1,
  write(_: Feature, cells: RankedCells, offset: number, stride: number) {
    for (let at = offset; at < cells.length; at += stride) cells[at + 1] = 1;
  },
};

/** Whether one column of numbers rises or falls with the other without exception, as a day's number does with its date. */
function rankAlike(a: Feature, b: Feature): boolean {
  if (a.kind !== 'number' || b.kind !== 'number') return false;
  let [direction, pairs] = [0, 0];
  for (let row = 1; row < a.values.length && pairs < ORDERED_PAIRS.most; row++) {
    const other = mix32(row) % row;
    const [first, second] = [Math.sign(a.values[row] - a.values[other]), Math.sign(b.values[row] - b.values[other])];
    if (Number.isNaN(first + second) || (first === 0 && second === 0)) continue;
    direction ||= first * second;
    if (direction === 0 || first * second !== direction) return false;
    pairs++;
  }
  return pairs >= Math.max(ORDERED_PAIRS.least, Math.min(ORDERED_PAIRS.most, a.values.length / 2));
}

/** To the cent, and with missing cells only where a term has them. */
function isSumOrProduct({ values }: NumberFeature, a: NumberFeature, b: NumberFeature): boolean {
  const tolerance = (value: number) => Math.min(0.0051, Math.abs(value) / 1000);
  return [(x: number, y: number) => x + y, (x: number, y: number) => x * y].some(
    (combine) =>
      values.every((value, row) => {
        const exact = combine(a.values[row], b.values[row]);
        return Math.abs(exact - value) <= tolerance(value) || (Number.isNaN(exact) && Number.isNaN(value));
      }) && values.filter(Number.isFinite).length >= ORDERED_PAIRS.least,
  );
}

const NO_NUMBERS = { values: new Float64Array(), people: new Float64Array() };

function columnScale(real: Feature, people: People) {
  const { values, people: holders } = real.kind === 'number' ? peoplePerValue(real.values, people) : NO_NUMBERS;
  const numberRanks = cumulative(holders);
  const numbers = numberRanks[values.length];
  const states = statesOf(real);
  const stateHolders = peoplePerCode(states.codes, states.count, people);
  if (real.kind === 'number') stateHolders[NUMBER] = 0;
  const stateRanks = cumulative(stateHolders).map((rank) => numbers + rank);

  const write = (feature: Feature, cells: RankedCells, offset: number, stride: number) => {
    const { codes } = statesOf(feature);
    for (let row = 0, at = offset; row < codes.length; row++, at += stride) {
      if (feature.kind === 'number' && codes[row] === NUMBER) {
        const next = countAtMost(values, feature.values[row]);
        cells[at] = numberRanks[next > 0 && values[next - 1] === feature.values[row] ? next - 1 : next];
        cells[at + 1] = numberRanks[next];
      } else {
        cells[at] = stateRanks[Math.min(codes[row], states.count)];
        cells[at + 1] = stateRanks[Math.min(codes[row] + 1, states.count)];
      }
    }
  };
  return { numbers, total: stateRanks[states.count], write };
}
