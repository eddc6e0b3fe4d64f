import { sum } from '../../math/arrays.js';
import type { Span } from './number-line.js';
import type { Family } from './share-out.js';

/** A grade is told from the one before it once they differ by so many deviations of the noise. */
const CLEAR_GRADE = 2.5;
/** A grade is taken to be as good as empty under this many deviations. */
const HELD = 1.5;
const LEAST_FAVOUR = 1e-3;

/**
 * Gives the factor by which a number is commoner than an even density would make it, judging by how round it is. Prices
 * and answers from memory heap on many round numbers, each too lightly to be seen alone, so those of a grade are pooled.
 */
export function roundnessIn(families: readonly Family[], deviation: number): (part: Span) => number {
  const counted = families.flatMap(({ parent, parts, counts, shares }) =>
    parts.map((part, i) => ({ grade: gradeOf(part), count: counts[i], even: parent.count * shares[i] })),
  );
  const favours = new Map<number, number>();
  let favour = 1;
  for (const [grade, members] of [...Map.groupBy(counted, ({ grade }) => grade)].sort(([a], [b]) => a - b)) {
    const squares = sum(members.map(({ even }) => even ** 2));
    const estimate = sum(members.map(({ count, even }) => count * even)) / squares;
    const error = deviation / Math.sqrt(squares);
    const change = estimate - favour;
    if (Math.abs(change) > CLEAR_GRADE * error)
      favour = estimate > HELD * error ? estimate - error ** 2 / change : LEAST_FAVOUR;
    favours.set(grade, favour);
  }
  return (part) => favours.get(gradeOf(part)) ?? 1;
}

/** Rises from a range through 0.5, 1, 5, 10, 50 and so on, by the last digit that is not 0. */
function gradeOf({ low, high }: Span): number {
  if (low < high) return Number.NEGATIVE_INFINITY;
  const [digits, exponent] = low.toExponential().replace(/^-|\./g, '').split('e');
  return 2 * (Number(exponent) - digits.length) + Number(digits.endsWith('5'));
}
