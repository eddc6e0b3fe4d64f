import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE, type Feature } from '../../schema/feature.js';
import { type People, peoplePerValue } from '../../schema/people/people.js';
import { plainValues } from './labelled-data.js';

export interface Grouping {
  /** None is a value that few people hold. */
  readonly labels: readonly string[];
  groupOf(value: number): number;
}

const MOST_GROUPS = 24;
const MOST_NUMBERS = 12;

/** The common values of a real column, or the quarters of one with many numbers; then the rest, and missing cells. */
export function groupingOf(real: Feature, people: People): Grouping {
  const values = plainValues(real);
  const held = peoplePerValue(values, people);
  const named =
    real.kind === 'number' && held.values.length > MOST_NUMBERS
      ? quarters(sortedNumbers(values))
      : commonValues(real, held);
  return {
    labels: [...named.labels, '(other)', '(missing)'],
    groupOf: (value) => (Number.isNaN(value) ? named.labels.length + 1 : named.groupOf(value)),
  };
}

function commonValues(real: Feature, { values, people }: ReturnType<typeof peoplePerValue>): Grouping {
  const common = [...values.keys()]
    .filter((i) => people[i] >= COMMON_PEOPLE)
    .sort((a, b) => people[b] - people[a])
    .slice(0, MOST_GROUPS)
    .map((i) => values[i]);
  const groups = new Map(common.map((value, group) => [value, group]));
  return {
    labels: common.map((value) => (real.kind === 'category' ? real.labels[value] : String(value))),
    groupOf: (value) => groups.get(value) ?? common.length,
  };
}

/** Named by rank, since a boundary is some person's value. Ties make the parts uneven. */
function quarters(sorted: Float64Array): Grouping {
  const tops = [...new Set([0.25, 0.5, 0.75, 1].map((level) => quantile(sorted, level)))];
  const percents = [0, ...tops.map((top) => Math.round((100 * countAtMost(sorted, top)) / sorted.length))];
  return {
    labels: tops.map((_, group) => `percentiles ${percents[group]}–${percents[group + 1]}`),
    groupOf: (value) => tops.slice(0, -1).filter((top) => value > top).length,
  };
}
