import { cumulative } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import type { Feature } from '../../schema/feature.js';
import { type People, peoplePerCode, peoplePerValue } from '../../schema/people/people.js';
import { type FeatureTable, NUMBER, rowCount, statesOf } from '../sides.js';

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
  rank(side: FeatureTable): RankedCells;
}

export function fitRankScale(real: FeatureTable, people: People): RankScale {
  const columns = real.map((feature) => columnScale(feature, people));
  return {
    totals: Int32Array.from(columns, ({ total }) => total),
    numbers: Int32Array.from(columns, ({ numbers }) => numbers),
    rank(side) {
      const cells = new Int32Array(2 * rowCount(side) * columns.length);
      for (const [column, { write }] of columns.entries()) write(side[column], cells, 2 * column, 2 * columns.length);
      return cells;
    },
  };
}

function columnScale(real: Feature, people: People) {
  const { values, people: holders } = peoplePerValue(real.kind === 'number' ? real.values : new Float64Array(), people);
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
