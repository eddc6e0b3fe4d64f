import type { RuleOf } from '../../schema/rule.js';
import type { Field } from '../fields.js';

export type Formula = RuleOf<'sum' | 'product'>;

/** Rounding error of a computation, relative to the size of its terms. */
const FLOAT_ERROR = 1e-14;
/** Whole numbers in a product may be rounded (a height), but small ones are counts. */
const COUNT_ERROR = 0.01;

/** A formula's inputs, each with its weight in the sum or its power in the product. */
export function termsOf(rule: Formula): Map<string, number> {
  const [plus, minus = []] = rule.kind === 'sum' ? [rule.add, rule.subtract] : [rule.multiply, rule.divide];
  const terms = new Map<string, number>();
  for (const name of plus) terms.set(name, (terms.get(name) ?? 0) + 1);
  for (const name of minus) terms.set(name, (terms.get(name) ?? 0) - 1);
  return terms;
}

/** A formula on one row's numbers `x`, of which the first is the result and the others follow `termsOf`. */
export class Arithmetic {
  readonly weights: readonly number[];
  private readonly isSum: boolean;
  private readonly scale: number;
  private readonly constant: number;

  constructor(
    readonly rule: Formula,
    private readonly members: readonly Field[],
  ) {
    this.isSum = rule.kind === 'sum';
    this.weights = [0, ...termsOf(rule).values()].map((weight, i) => (this.isSum ? weight * members[i].unit : weight));
    this.scale = (rule.scale ?? 1) / members[0].unit;
    this.constant = ((rule.kind === 'sum' && rule.constant) || 0) / members[0].unit;
  }

  /** The unrounded result. Not finite where an input is NaN or a divisor is zero. */
  evaluate(x: Float64Array): number {
    const { weights } = this;
    let total = this.isSum ? 0 : 1;
    for (let i = 1; i < weights.length; i++) {
      if (this.isSum) total += weights[i] * x[i];
      else total *= power(x[i], weights[i]);
    }
    return this.scale * total + this.constant;
  }

  /** Whether the formula says anything about the row. */
  applies(x: Float64Array): boolean {
    if (this.rule.kind === 'sum' && x[0] === 0 && this.rule.orZero && x.every((value) => value === 0)) return false;
    return Number.isFinite(this.evaluate(x) - x[0]);
  }

  matches(x: Float64Array): boolean {
    const exact = this.evaluate(x);
    const error = Math.abs(exact - x[0]);
    if (error === 0) return true;
    const ownRounding = this.members[0].step(x[0]) / 2 + Math.abs(exact) * FLOAT_ERROR;
    return error <= ownRounding || error <= ownRounding + this.inputRounding(x, exact);
  }

  /** The value of member `i` that would make the unrounded result `result`. */
  solve(x: Float64Array, i: number, result: number): number {
    if (i === 0) return this.evaluate(x);
    const own = x[i];
    x[i] = this.isSum ? own : 1;
    const rest = this.evaluate(x);
    x[i] = own;
    if (this.isSum) return own + (result - rest) / (this.scale * this.weights[i]);
    return power(result / rest, 1 / this.weights[i]);
  }

  /** The derivative of `evaluate(x) − x[0]` by member `i`. */
  slope(x: Float64Array, i: number): number {
    if (i === 0) return -1;
    return this.isSum ? this.scale * this.weights[i] : (this.weights[i] * this.evaluate(x)) / x[i] || 0;
  }

  /** How far the rounding of the inputs can move the result. */
  private inputRounding(x: Float64Array, exact: number): number {
    const { members, weights, rule } = this;
    let tolerance = 0;
    for (let i = 1; i < weights.length; i++) {
      const size = Math.abs(x[i]);
      const { precision } = members[i];
      let error = size * FLOAT_ERROR;
      // A column cut to so many digits is rounded whether or not the rule says so.
      if (rule.rounded || (precision.significantDigits ?? 0) > 5) error += members[i].step(x[i]) / 2;
      if (!this.isSum && precision.decimals === 0) error = Math.min(error, size * COUNT_ERROR);
      tolerance += Math.abs(weights[i]) * error * (this.isSum ? this.scale : Math.abs(exact) / (size || 1));
    }
    return tolerance;
  }
}

/** `**` is slow even for the powers that nearly all products have. */
function power(base: number, exponent: number): number {
  return exponent === 1 ? base : exponent === -1 ? 1 / base : base ** exponent;
}
