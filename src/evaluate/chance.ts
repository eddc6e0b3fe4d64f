import { normalQuantile } from '../math/normal.js';
import type { Difference } from './result.js';

/** How often an honest table may show a difference in one family of tests, such as those of all its columns. */
const FALSE_ALARM_RATE = 0.005;

/** The z that the largest of `tests` two-sided tests stays below by chance (Bonferroni). */
export function criticalZ(tests: number): number {
  return -normalQuantile(FALSE_ALARM_RATE / (2 * Math.max(1, tests)));
}

/** The same for χ², less its mean, by the approximation of Wilson and Hilferty. */
export function criticalExcess(degrees: number, tests: number): number {
  const spread = 2 / (9 * degrees);
  return degrees * ((1 - spread + criticalZ(tests / 2) * Math.sqrt(spread)) ** 3 - 1);
}

export function againstChance(size: number, chance: number): Difference {
  return { size, chance, beyondChance: size - chance };
}

/** The test that is furthest beyond chance, or the first if none is beyond it. */
export function strongest(tests: readonly Difference[]): Difference {
  return tests.reduce((best, next) => (next.beyondChance > Math.max(0, best.beyondChance) ? next : best));
}

/** How many of a table's rows have some property. Neither number need be whole. */
export type Proportion = readonly [hits: number, rows: number];

/** The likelihood-ratio z of the first proportion over the second. Unlike the usual z, it holds for small counts. */
export function proportionZ([a, n]: Proportion, [b, m]: Proportion): number {
  const pooled = (a + b) / (n + m);
  const term = (seen: number, expected: number) => (seen > 0 ? seen * Math.log(seen / expected) : 0);
  const deviance = (hits: number, rows: number) => term(hits, rows * pooled) + term(rows - hits, rows * (1 - pooled));
  return Math.sign(a / n - b / m) * Math.sqrt(Math.max(0, 2 * (deviance(a, n) + deviance(b, m))));
}

/** How many times more the mean of `rows` values varies because rows share people, and at least 1 (Kish's design effect). */
export function designEffect(valueAt: (row: number) => number, rows: number, people: ArrayLike<number>): number {
  let [total, last] = [0, 0];
  for (let row = 0; row < rows; row++) {
    total += valueAt(row);
    last = Math.max(last, people[row]);
  }
  const byPerson = new Float64Array(last + 1);
  let squares = 0;
  for (let row = 0; row < rows; row++) {
    const deviation = valueAt(row) - total / rows;
    byPerson[people[row]] += deviation;
    squares += deviation ** 2;
  }
  const effect = Math.max(1, byPerson.reduce((clustered, sum) => clustered + sum ** 2, 0) / squares || 1);
  // The effect is itself estimated from the people. With few of them, it is widened as Student's t widens a z of 4.
  const degrees = Math.max(1, byPerson.filter((sum) => sum !== 0).length - 1);
  return 1 + (effect - 1) * (1 + (4 ** 2 + 1) / (4 * degrees)) ** 2;
}
