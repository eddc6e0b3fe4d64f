import { countCodes } from '../../math/arrays.js';
import { countAtMost, sortedNumbers } from '../../math/sorting.js';
import { peoplePerCode, peoplePerValue } from '../../schema/people/people.js';
import { asPeople, type ComparedTables, rowCount, statesOf } from '../compared-tables.js';
import { difference, mapEstimate, share } from '../intervals.js';
import { beside, type Metric, NO_HOLDOUT, unmeasured } from '../metric.js';

const FEWEST_VALUES = 10;

/** In points, how much more often a value that one person holds reappears if that person was trained on than if not. */
export function rareValues(tables: readonly ComparedTables[]): Metric {
  if (!tables.some(({ holdout }) => holdout)) return unmeasured(NO_HOLDOUT);
  const groups = [0, 1].map(() => ({ values: 0, hits: 0 }));
  for (const sides of tables) {
    tallyValues(sides, (group, reappears) => {
      groups[group].values++;
      groups[group].hits += Number(reappears);
    });
  }
  if (groups.some(({ values }) => values < FEWEST_VALUES)) {
    return unmeasured(
      `It needs ${FEWEST_VALUES} values that one person alone holds, in the real and in the held-out rows.`,
    );
  }
  const [members, outsiders] = groups.map(({ hits, values }) => share(hits, values));
  return beside(
    mapEstimate(difference(members, outsiders), (excess) => 100 * excess),
    { value: 0 },
  );
}

/** Calls `tally` for each value that one person holds, with 0 for a real person and 1 for a held-out one. */
function tallyValues(
  { real, synthetic, holdout, people, holdoutPeople }: ComparedTables,
  tally: (group: number, reappears: boolean) => void,
): void {
  if (!holdout) return;
  const groups = [real, holdout].map((side, group) => ({
    side,
    people: asPeople(rowCount(side), [people, holdoutPeople][group]),
  }));
  for (const [column, released] of synthetic.entries()) {
    const { codes, count } = statesOf(released);
    const shown = countCodes(codes, count);
    const holders = groups.map(({ side, people }) => peoplePerCode(statesOf(side[column]).codes, count, people));
    for (let state = 0; state < count; state++) {
      if (holders[0][state] + holders[1][state] === 1) tally(holders[1][state], shown[state] > 0);
    }
    if (released.kind === 'category') continue;

    const shownNumbers = sortedNumbers(released.values);
    const held = groups.map(({ side, people }) => peoplePerValue((side[column] as typeof released).values, people));
    for (const [group, { values, people }] of held.entries()) {
      for (let i = 0; i < values.length; i++) {
        if (people[i] === 1 && !holds(held[1 - group].values, values[i])) tally(group, holds(shownNumbers, values[i]));
      }
    }
  }
}

function holds(sorted: Float64Array, value: number): boolean {
  return sorted[countAtMost(sorted, value) - 1] === value;
}
