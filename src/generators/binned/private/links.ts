import { mean, sum, variance } from '../../../math/arrays.js';
import type { Conditional, Term } from './conditional.js';
import type { Curve } from './curves.js';
import type { Predictor, Rows } from './rows.js';

/** The first `curves` of a column's strongest predictors are multiplied. More added noise faster than they gained. */
const PRODUCTS = { columns: 3, curves: 2 };
/** The variance of a coefficient before anything is measured. It weighs as much as one measured term. */
const USUAL_SCALE = { pair: 0.02, product: 0.002 };
/** Coefficients follow Student's t with these degrees of freedom, so that one strong term is not shrunk with the rest. */
const DEGREES = 4;
const PASSES = 8;

/** A link from each column to each that comes before it in `order`, and at most `reach` columns away in the table. */
export function pairLinks(conditionals: readonly Conditional[], order: Uint32Array, reach: number): Link[] {
  const predictors = conditionals.map(({ curves }) =>
    curves.map((curve): Predictor => ({ factors: [curve], centre: 0, variance: curve.variance })),
  );
  return [...order].flatMap((index, turn) =>
    [...order.subarray(0, turn)]
      .filter((other) => Math.abs(other - index) <= reach)
      .map((other) => new Link(conditionals[index], predictors[other], USUAL_SCALE.pair)),
  );
}

/** Links from each column to products of those that have so far predicted it best. `rows` are drawn ones. */
export function productLinks(links: readonly Link[], rows: Rows): Link[] {
  const productOf = (factors: Curve[]): Predictor => {
    const values = rows.valuesOf({ factors, centre: 0, variance: 0 });
    // Drawn rows can miss two rare labels together.
    const least = (factors[0].variance * factors[1].variance) / 10;
    return { factors, centre: mean(values), variance: Math.max(variance(values), least) };
  };
  return [...Map.groupBy(links, ({ conditional }) => conditional)].flatMap(([conditional, own]) => {
    const strongest = own
      .toSorted((a, b) => b.strength - a.strength)
      .slice(0, PRODUCTS.columns)
      .map(({ predictors }) => predictors.slice(0, PRODUCTS.curves).flatMap(({ factors }) => factors));
    return strongest.flatMap((first, i) =>
      strongest.slice(0, i).map((second) => {
        const products = first.flatMap((a) => second.map((b) => productOf([a, b])));
        return new Link(conditional, products, USUAL_SCALE.product);
      }),
    );
  });
}

/** The terms that one column, or one product, can add to a conditional. They share a prior, with heavy tails. */
export class Link {
  /** The variance of a usual coefficient here, as far as the noisy sums have shown it. */
  scale: number;
  private readonly terms = new Map<number, Term>();

  constructor(
    readonly conditional: Conditional,
    readonly predictors: readonly Predictor[],
    private readonly usualScale: number,
  ) {
    this.scale = usualScale;
  }

  get strength(): number {
    return sum([...this.terms.values()].map((term) => term.coefficient ** 2 * this.conditional.informationOf(term)));
  }

  /** A term joins the conditional when it is first asked for. */
  termOf(response: Curve, predictor: Predictor): Term {
    const { conditional, predictors } = this;
    const key = conditional.curves.indexOf(response) * predictors.length + predictors.indexOf(predictor);
    return this.terms.getOrInsertComputed(key, () => {
      const term = { response, predictor, coefficient: 0, shortfall: 0, precision: 0, doubt: 0, penalty: 0 };
      conditional.terms.push(term);
      return term;
    });
  }

  /** Sets the scale, and each term's penalty, by empirical Bayes (MacKay 1992) with the terms taken one at a time. */
  weighEvidence(): void {
    const terms = [...this.terms.values()].map((term) => {
      const information = this.conditional.informationOf(term);
      const estimate = term.coefficient + term.shortfall / information;
      const noise = 1 / (term.precision * information ** 2);
      return { term, information, estimate, noise, prior: this.scale + estimate ** 2 };
    });
    for (let pass = 0; pass < PASSES; pass++) {
      let [squares, count] = [this.usualScale, 1];
      for (const each of terms) {
        const trust = each.prior / (each.prior + each.noise);
        const square = (trust * each.estimate) ** 2;
        each.prior = (DEGREES * this.scale + square) / (DEGREES + trust);
        squares += (square * this.scale) / each.prior;
        count += trust;
      }
      this.scale = squares / count;
    }
    for (const { term, information, noise, prior } of terms) term.penalty = (information * noise) / prior;
  }
}
