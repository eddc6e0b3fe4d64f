import { clamp, countCodes, mean } from '../math/arrays.js';

/** One array for each output of a model, with a number for each row. */
export type Scores = readonly Float64Array[];

/** A loss on raw scores. Targets are numbers or class codes. */
export interface Objective {
  /** The best constant score for each output. */
  start(targets: Float64Array): number[];
  /** Writes the negative gradients and the Hessians. */
  differentiate(scores: Scores, targets: Float64Array, slopes: Scores, curvatures: Scores): void;
  /** The mean over the rows. */
  loss(scores: Scores, targets: Float64Array): number;
}

/** Keeps a row that is already predicted with certainty from counting as no row at all. */
const LEAST_CURVATURE = 1e-7;

export const squared: Objective = {
  start: (targets) => [mean(targets)],
  differentiate([scores], targets, [slopes], [curvatures]) {
    for (let row = 0; row < targets.length; row++) slopes[row] = targets[row] - scores[row];
    curvatures.fill(1);
  },
  loss([scores], targets) {
    let total = 0;
    for (let row = 0; row < targets.length; row++) total += (targets[row] - scores[row]) ** 2;
    return total / targets.length / 2;
  },
};

/** One output: the log odds of class 1. */
export const logistic: Objective = {
  start(targets) {
    const share = clamp(mean(targets), 1e-6, 1 - 1e-6);
    return [Math.log(share / (1 - share))];
  },
  differentiate([scores], targets, [slopes], [curvatures]) {
    for (let row = 0; row < targets.length; row++) {
      const probability = 1 / (1 + Math.exp(-scores[row]));
      slopes[row] = targets[row] - probability;
      curvatures[row] = probability * (1 - probability) + LEAST_CURVATURE;
    }
  },
  loss([scores], targets) {
    let total = 0;
    for (let row = 0; row < targets.length; row++) {
      const against = (1 - 2 * targets[row]) * scores[row];
      total += against > 30 ? against : Math.log(1 + Math.exp(against));
    }
    return total / targets.length;
  },
};

/** One output for each class. */
export function softmax(classCount: number): Objective {
  return {
    start: (targets) => Array.from(countCodes(targets, classCount), (count) => Math.log(count / targets.length + 1e-6)),
    differentiate(scores, targets, slopes, curvatures) {
      probabilities(scores).forEach((shares, k) => {
        for (let row = 0; row < targets.length; row++) {
          slopes[k][row] = Number(targets[row] === k) - shares[row];
          // Twice the diagonal of the Hessian bounds the whole of it, so that all classes can step at once.
          curvatures[k][row] = 2 * shares[row] * (1 - shares[row]) + LEAST_CURVATURE;
        }
      });
    },
    loss(scores, targets) {
      const shares = probabilities(scores);
      return -mean(targets.map((target, row) => Math.log(shares[target][row] + Number.MIN_VALUE)));
    },
  };
}

/** The probability of each class, from the scores of `logistic` or `softmax`. */
export function probabilities(scores: Scores): Float64Array[] {
  const logits = scores.length === 1 ? [new Float64Array(scores[0].length), scores[0]] : scores;
  const shares = logits.map(({ length }) => new Float64Array(length));
  for (let row = 0; row < logits[0].length; row++) {
    let top = logits[0][row];
    for (let k = 1; k < logits.length; k++) top = Math.max(top, logits[k][row]);
    let total = 0;
    for (let k = 0; k < logits.length; k++) {
      shares[k][row] = Math.exp(logits[k][row] - top);
      total += shares[k][row];
    }
    for (let k = 0; k < logits.length; k++) shares[k][row] /= total;
  }
  return shares;
}
