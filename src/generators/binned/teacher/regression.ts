import { countCodes, sum } from '../../../math/arrays.js';
import type { Cholesky } from '../../../math/cholesky.js';
import { addScaled, dot, minimise } from '../../../math/lbfgs.js';
import { addCombination, dots, multiply } from '../../../math/long-vectors.js';
import type { Basis, Design } from './basis.js';

/** One array for each token, with a number for each row. */
export type PerToken = readonly Float64Array[];

/** A function of the predicted column: its value at each token. */
export interface Response {
  readonly basis: Basis;
  readonly perToken: Float64Array;
}

/** Adds coefficient · response(token) · ∏ factors(row) to each token's logit. With no factor it is a constant. */
export interface Term {
  readonly response: Response;
  readonly factors: readonly Basis[];
  coefficient: number;
}

/** Terms whose Hessian is taken together, with its factor. */
export interface TermBlock {
  readonly terms: readonly Term[];
  readonly factor: Cholesky;
}

/** A fit ends after so many iterations, or once one of them gains fewer nats than this over all rows together. */
export interface Convergence {
  readonly iterations: number;
  readonly nats: number;
}

/** A penalty of this many nats on each unit of a large coefficient. It keeps them finite, and shrinks next to nothing. */
const PENALTY = 0.1;
/** No token's odds fall further below the best one's than this logit, so that the loss stays finite. */
const NEGLIGIBLE = 30;
const LEAST_ODDS = Math.exp(-NEGLIGIBLE);
/** exp(−x) at so many points in each unit of x. */
const POINTS = 64;
const DECAYS = Float64Array.from({ length: POINTS * NEGLIGIBLE + 1 }, (_, point) => Math.exp(-point / POINTS));

/**
 * A log-linear model of one column's token. For a number, each row's distribution is an exponential tilt of a common one.
 * At the maximum of the likelihood each term has the same mean under the model as in the rows, so no effect is shrunk.
 */
export class Regression {
  readonly terms: Term[] = [];
  /** The coefficient of each offset, which is a logit for every row and token. */
  offsetWeights: number[] = [];

  constructor(readonly intercepts: Float64Array) {}

  /** A copy that later fitting leaves alone. */
  copy(): Regression {
    const copy = new Regression(this.intercepts.slice());
    copy.terms.push(...this.terms.map((term) => ({ ...term })));
    copy.offsetWeights = this.offsetWeights;
    return copy;
  }

  probabilities(design: Design, offsets: readonly PerToken[]): PerToken {
    return this.predictorFor(design, offsets).predict();
  }

  /**
   * Raises the likelihood of `tokens` by L-BFGS, in coordinates in which the Hessian of each block is the identity.
   * The blocks hold all of the model's terms, and constants, which move the intercepts along their response.
   */
  fit(
    design: Design,
    tokens: Int32Array,
    offsets: readonly PerToken[],
    blocks: readonly TermBlock[],
    until: Convergence,
  ) {
    const { intercepts } = this;
    const { predict, groups } = this.predictorFor(design, offsets);
    const terms = blocks.flatMap((block) => block.terms);
    const coefficients = terms.map(({ coefficient }) => coefficient);
    const start = Float64Array.from([...intercepts, ...this.offsetWeights, ...coefficients]);
    const firstTerm = intercepts.length + offsets.length;
    const eachBlock = (vector: Float64Array, solve: 'solveLower' | 'solveUpper') => {
      let at = firstTerm;
      for (const block of blocks) {
        block.factor[solve](vector.subarray(at));
        at += block.terms.length;
      }
    };
    const moveTo = (point: Float64Array) => {
      const values = point.slice();
      eachBlock(values, 'solveUpper');
      addScaled(values, start, 1);
      intercepts.set(values.subarray(0, intercepts.length));
      this.offsetWeights = [...values.subarray(intercepts.length, firstTerm)];
      for (const [index, term] of terms.entries()) {
        if (term.factors.length > 0) term.coefficient = values[firstTerm + index];
        else addScaled(intercepts, term.response.perToken, values[firstTerm + index]);
      }
    };
    const residuals = new Float64Array(design.rows);
    const evaluate = (point: Float64Array, gradient: Float64Array) => {
      moveTo(point);
      const errors = predict();
      let loss = logLoss(errors, tokens);
      for (let row = 0; row < tokens.length; row++) errors[tokens[row]][row]--;
      const totals = errors.map((error, token) =>
        dots(error, [design.ones, ...offsets.map((offset) => offset[token])]),
      );
      gradient.set(totals.map(([total]) => total));
      for (const index of offsets.keys()) gradient[intercepts.length + index] = sum(totals.map((of) => of[1 + index]));
      const slopes = new Map<Term, number>();
      for (const group of groups) {
        addCombination(residuals.fill(0), errors, group.response.perToken);
        for (const [index, slope] of dots(residuals, group.features).entries()) slopes.set(group.terms[index], slope);
      }
      for (const [index, term] of terms.entries()) {
        const size = Math.sqrt(1 + term.coefficient ** 2);
        loss += PENALTY * size;
        const slope = slopes.get(term) ?? dot(term.response.perToken, gradient);
        gradient[firstTerm + index] = slope + (PENALTY * term.coefficient) / size;
      }
      eachBlock(gradient, 'solveLower');
      return loss;
    };

    const scales = new Float64Array(start.length).fill(1);
    scales.set(countCodes(tokens, intercepts.length).map((count) => 1 / (count + 1)));
    scales.fill(4 / design.rows, intercepts.length, firstTerm);
    const point = new Float64Array(start.length);
    // The tolerance is a share of the loss, which is a few nats a row.
    const steps = minimise(evaluate, point, scales, until.nats / (design.rows * Math.log(intercepts.length + 1)));
    for (let iteration = 0; iteration < until.iterations && !steps.next().done;) iteration++;
    moveTo(point);
  }

  /** `predict` gives the probabilities under the coefficients of the moment, always in the same arrays. */
  private predictorFor(design: Design, offsets: readonly PerToken[]) {
    const vector = () => new Float64Array(design.rows);
    const groups = [...new Set(this.terms.map(({ response }) => response))].map((response) => {
      const terms = this.terms.filter((term) => term.response === response);
      return { response, terms, features: terms.map(({ factors }) => design.valuesOf(factors)), total: vector() };
    });
    const logits = Array.from(this.intercepts, vector);
    const [largest, sums] = [vector(), vector()];
    const predict = (): PerToken => {
      for (const { terms, features, total } of groups) {
        addCombination(
          total.fill(0),
          features,
          terms.map(({ coefficient }) => coefficient),
        );
      }
      for (const [token, logit] of logits.entries()) {
        addCombination(
          logit.fill(this.intercepts[token]),
          [...groups.map(({ total }) => total), ...offsets.map((offset) => offset[token])],
          [...groups.map(({ response }) => response.perToken[token]), ...this.offsetWeights],
        );
        if (token === 0) largest.set(logit);
        else raiseTo(largest, logit);
      }
      sums.fill(0);
      for (const logit of logits) exponentiate(logit, largest, sums);
      for (let row = 0; row < sums.length; row++) sums[row] = 1 / sums[row];
      for (const odds of logits) multiply(odds, sums, odds);
      return logits;
    };
    return { predict, groups };
  }
}

export function logLoss(probabilities: PerToken, tokens: Int32Array): number {
  let loss = 0;
  for (let row = 0; row < tokens.length; row++) loss -= Math.log(probabilities[tokens[row]][row]);
  return loss;
}

function raiseTo(largest: Float64Array, values: Float64Array): void {
  // Arithmetic in place of a comparison, which the processor could not predict.
  for (let row = 0; row < values.length; row++) {
    largest[row] = (largest[row] + values[row] + Math.abs(largest[row] - values[row])) / 2;
  }
}

function exponentiate(logits: Float64Array, largest: Float64Array, sums: Float64Array): void {
  for (let row = 0; row < logits.length; row++) {
    const gap = largest[row] - logits[row];
    const odds = gap < NEGLIGIBLE ? decayOf(gap) : LEAST_ODDS / (1 + gap - NEGLIGIBLE);
    logits[row] = odds;
    sums[row] += odds;
  }
}

/** exp(−x) from 0 to `NEGLIGIBLE`, to twelve digits, by a series round the nearest point. `Math.exp` takes far longer. */
function decayOf(x: number): number {
  const point = (x * POINTS + 0.5) | 0;
  const r = point / POINTS - x;
  return DECAYS[point] * (1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24)))));
}
