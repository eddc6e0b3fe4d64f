import { argmax, countCodes, mean, rowsWhere, sum, take } from '../../math/arrays.js';
import { placements } from '../../math/auc.js';
import { addScaled, dot } from '../../math/lbfgs.js';
import type { Scores } from '../../trees/objectives.js';
import { around, Z_95 } from '../intervals.js';
import type { Estimate, Interval } from '../metric.js';

/**
 * A figure on test rows, with each row's influence on it. The squared influences add up to its variance, and those of
 * two figures on the same rows give the variance of their difference. `value` is NaN where the rows cannot give one.
 */
export interface Score {
  readonly value: number;
  readonly influence: Float64Array;
}

/** One class against the rest, averaged over the classes that the rows hold. */
export function macroAuc(shares: Scores, targets: Float64Array): Score {
  const classes = presentClasses(targets, shares.length);
  return average(
    (shares.length === 2 ? classes.slice(1) : classes).map((label) => {
      const [inside, outside] = [true, false].map((is) =>
        rowsWhere(targets.length, (row) => (targets[row] === label) === is),
      );
      const [positives, negatives] = [inside, outside].map((rows) => take(shares[label], rows));
      const wins = placements(positives, negatives);
      const value = mean(wins);
      const influence = new Float64Array(targets.length);
      for (const [i, won] of wins.entries()) influence[inside[i]] = (won - value) / inside.length;
      for (const [i, lost] of placements(negatives, positives).entries())
        influence[outside[i]] = (1 - lost - value) / outside.length;
      return { value, influence };
    }),
  );
}

/** F1 of class 1 if there are two classes, else its average over the classes that the rows hold. */
export function macroF1(shares: Scores, targets: Float64Array): Score {
  const guesses = targets.map((_, row) => argmax(shares.map((share) => share[row])));
  return average(
    (shares.length === 2 ? [1] : presentClasses(targets, shares.length)).map((label) => {
      const hits = targets.map((target, row) => 2 * Number(target === label && guesses[row] === label));
      const claims = targets.map((target, row) => Number(target === label) + Number(guesses[row] === label));
      const total = sum(claims);
      const value = sum(hits) / total;
      return { value, influence: hits.map((hit, row) => (hit - value * claims[row]) / total) };
    }),
  );
}

export function rmse([predictions]: Scores, targets: Float64Array): Score {
  const squares = meanScore(targets.map((target, row) => (target - predictions[row]) ** 2));
  const value = Math.sqrt(squares.value);
  return { value, influence: squares.influence.map((term) => term / (2 * value) || 0) };
}

function meanScore(values: Float64Array): Score {
  const value = mean(values);
  return { value, influence: values.map((each) => (each - value) / values.length) };
}

/** By how many percent of `base` the score exceeds it, times `sign`. */
export function percentChange(score: Score, base: Score, sign: 1 | -1): Score {
  const ratio = score.value / base.value;
  return {
    value: sign * 100 * (ratio - 1) + 0,
    influence: score.influence.map((term, row) => (100 * (term - ratio * base.influence[row])) / base.value),
  };
}

/** With `people`, one for each row, the influences of a person's rows are added before squaring. */
export function toEstimate({ value, influence }: Score, limits: Interval, people?: Uint32Array): Estimate {
  let independent = influence;
  if (people) {
    independent = new Float64Array(people.reduce((count, person) => Math.max(count, person + 1), 0));
    for (let row = 0; row < people.length; row++) independent[people[row]] += influence[row];
  }
  return around(value, Z_95 * Math.sqrt(dot(independent, independent)), limits);
}

function presentClasses(targets: Float64Array, classCount: number): number[] {
  return [...countCodes(targets, classCount).entries()].filter(([, count]) => count > 0).map(([label]) => label);
}

function average(scores: readonly Score[]): Score {
  const influence = new Float64Array(scores[0]?.influence.length ?? 0);
  for (const score of scores) addScaled(influence, score.influence, 1 / scores.length);
  return { value: mean(scores.map(({ value }) => value)), influence };
}
