import { mean } from '../../../math/arrays.js';
import { addScaled, dot, minimise } from '../../../math/lbfgs.js';
import { addCombination, dots, multiply } from '../../../math/long-vectors.js';
import type { TokenColumn } from '../columns.js';
import type { Curve } from './curves.js';
import type { Predictor, Rows } from './rows.js';

/** Adds coefficient · response(token) · predictor(row) to each token's logit. */
export interface Term {
  readonly response: Curve;
  readonly predictor: Predictor;
  coefficient: number;
  /** By how much the mean of response · predictor in the real rows seems to exceed the model's. */
  shortfall: number;
  /** One over the variance of the noise in `shortfall`. */
  precision: number;
  /** The square of the bias that clipping may have left in the last measurement, which the next one is to overrule. */
  doubt: number;
  /** The weight of half its squared coefficient in a fit. */
  penalty: number;
}

/** At least this share of a curve's variance is taken to be unexplained, since a model can be too sure. */
const LEAST_UNEXPLAINED = 0.02;
/**
 * Noise can ask for means that no distribution has, such as a negative count, and coefficients would then run away.
 * In one fit, a deviation of noise therefore moves each by at most so much, plus a share of its size.
 */
const STRIDE = { least: 0.3, share: 0.2 };
/** A later fit goes on from where this one ends, so it need not be exact. */
const CONVERGENCE = { iterations: 15, tolerance: 3e-5 };
/** No token's logit falls further below the best one's, which keeps probabilities from becoming denormal. */
const NEGLIGIBLE = -40;

/** A log-linear model of one column's token given the earlier columns. It is fitted to noisy means, and never to rows. */
export class Conditional {
  readonly terms: Term[] = [];
  private readonly intercepts: Float64Array;
  /** For each curve, the variance that the predictors leave. */
  private readonly unexplained = new Map<Curve, number>();

  constructor(
    readonly column: TokenColumn,
    readonly curves: readonly Curve[],
  ) {
    this.intercepts = column.frequencies.map(Math.log);
  }

  /** One array for each token, with a number for each row. */
  probabilities(rows: Rows): Float64Array[] {
    return this.modelOn(rows).predict();
  }

  /** About the variance of one row's part in a term's shortfall, which is also the curvature of the loss in it. */
  informationOf({ response, predictor }: Pick<Term, 'response' | 'predictor'>): number {
    const unexplained = this.unexplained.get(response) ?? response.variance;
    return (unexplained + LEAST_UNEXPLAINED * response.variance) * predictor.variance;
  }

  /**
   * Makes up the terms' shortfalls on drawn rows, as far as their penalties allow, and keeps the column's frequencies.
   * What is left of each shortfall stays with its term. Gives the new probabilities.
   */
  fit(rows: Rows): Float64Array[] {
    const { intercepts } = this;
    const { frequencies, size } = this.column;
    const { terms, predict, momentsOf, logTotals } = this.modelOn(rows);
    const perParameter = (ofTokens: ArrayLike<number>, ofTerm: (term: Term) => number) =>
      Float64Array.from([...Array.from(ofTokens), ...terms.map(ofTerm)]);
    const none = new Float64Array(size);
    const start = perParameter(intercepts, ({ coefficient }) => coefficient);
    const penalties = perParameter(none, ({ penalty }) => penalty);
    const brakes = perParameter(none, brakeOf);
    const wanted = perParameter(none, ({ shortfall }) => shortfall);
    addScaled(wanted, momentsOf(predict()), 1);
    wanted.set(frequencies);

    const moveTo = (point: Float64Array) => {
      intercepts.set(point.subarray(0, size));
      for (const [i, term] of terms.entries()) term.coefficient = point[size + i];
    };
    const evaluate = (point: Float64Array, gradient: Float64Array) => {
      moveTo(point);
      const moves = point.map((value, i) => value - start[i]);
      const [pulls, drags] = [multiply(penalties, point), multiply(brakes, moves)];
      gradient.set(momentsOf(predict()).map((moment, i) => moment - wanted[i] + pulls[i] + drags[i]));
      return mean(logTotals) - dot(point, wanted) + (dot(pulls, point) + dot(drags, moves)) / 2;
    };
    const curvatures = perParameter(frequencies, (term) => this.informationOf(term) + term.penalty + brakeOf(term));
    const point = start.slice();
    const steps = minimise(
      evaluate,
      point,
      curvatures.map((curvature) => 1 / curvature),
      CONVERGENCE.tolerance,
    );
    for (let iteration = 0; iteration < CONVERGENCE.iterations && !steps.next().done;) iteration++;
    moveTo(point);

    const probabilities = predict();
    const reached = momentsOf(probabilities);
    for (const [i, term] of terms.entries()) term.shortfall = wanted[size + i] - reached[size + i];
    for (const curve of this.curves) {
      const means = meansOf(curve.perToken, probabilities);
      const meanSquare = dot(multiply(curve.perToken, curve.perToken), reached);
      this.unexplained.set(curve, Math.max(meanSquare - dot(means, means) / rows.count, 0));
    }
    return probabilities;
  }

  /** `predict` gives the probabilities under the coefficients of the moment, always in the same arrays. */
  private modelOn(rows: Rows) {
    const vector = () => new Float64Array(rows.count);
    const groups = [...Map.groupBy(this.terms, ({ response }) => response)].map(([{ perToken }, terms]) => {
      return { perToken, terms, values: terms.map(({ predictor }) => rows.valuesOf(predictor)) };
    });
    const pushes = groups.map(vector);
    const logits = Array.from(this.intercepts, vector);
    const logTotals = vector();
    const predict = () => {
      for (const [i, { terms, values }] of groups.entries()) {
        const coefficients = terms.map(({ coefficient }) => coefficient);
        addCombination(pushes[i].fill(0), values, coefficients);
      }
      for (const [token, logit] of logits.entries()) {
        const responses = groups.map(({ perToken }) => perToken[token]);
        addCombination(logit.fill(this.intercepts[token]), pushes, responses);
      }
      return softmax(logits, logTotals);
    };
    /** The mean of each token, and then of each term. */
    const momentsOf = (probabilities: readonly Float64Array[]) => {
      const totals = groups.flatMap(({ perToken, values }) => [...dots(meansOf(perToken, probabilities), values)]);
      return Float64Array.from([...probabilities.map(mean), ...totals.map((total) => total / rows.count)]);
    };
    return { terms: groups.flatMap(({ terms }) => terms), predict, momentsOf, logTotals };
  }
}

/** The mean in each row of a function of the token. */
export function meansOf(perToken: Float64Array, probabilities: readonly Float64Array[]): Float64Array {
  const means = new Float64Array(probabilities[0].length);
  addCombination(means, probabilities, perToken);
  return means;
}

/** The weight of half a coefficient's squared move in one fit. */
function brakeOf({ precision, coefficient }: Term): number {
  return 1 / Math.sqrt(precision) / (STRIDE.least + STRIDE.share * Math.abs(coefficient));
}

/** Turns logits into probabilities in place, and writes each row's log-normaliser. */
function softmax(logits: Float64Array[], logTotals: Float64Array): Float64Array[] {
  const { length } = logTotals;
  const [largest, totals] = [logits[0].slice(), new Float64Array(length)];
  for (const logit of logits) for (let row = 0; row < length; row++) largest[row] = Math.max(largest[row], logit[row]);
  for (const logit of logits) {
    for (let row = 0; row < length; row++) {
      logit[row] = Math.exp(Math.max(logit[row] - largest[row], NEGLIGIBLE));
      totals[row] += logit[row];
    }
  }
  for (let row = 0; row < length; row++) {
    logTotals[row] = largest[row] + Math.log(totals[row]);
    totals[row] = 1 / totals[row];
  }
  return logits.map((odds) => multiply(odds, totals, odds));
}
