import { Cholesky } from '../../../math/cholesky.js';
import { dot } from '../../../math/lbfgs.js';
import { addCombination, dots, multiply } from '../../../math/long-vectors.js';
import { normalQuantile } from '../../../math/normal.js';
import type { Owners } from '../../../schema/people/people.js';
import { type Basis, type Design, groupVariance } from './basis.js';
import type { PerToken, Response, Term, TermBlock } from './regression.js';

/** The real rows that one column is fitted to. */
export interface Evidence {
  readonly design: Design;
  readonly tokens: Int32Array;
  /** Rows of one group are not independent evidence. */
  readonly groups: Owners;
  /** The functions of the earlier columns. */
  readonly predictors: readonly Basis[];
  /** The people in the table for each of its columns, which sets how many terms may enter by chance. */
  readonly peoplePerColumn: number;
  /** No term with a lower |z| may enter. */
  readonly leastZ: number;
}

/**
 * Each kind of term must pass the |z| at which so many would enter by chance: `perPerson` for each person in the whole
 * table, and at most `most` in a column. Chance terms fit the noise of these very people, which is what tells who they
 * are, while a true one that is left out is a lost finding.
 */
const TIERS = {
  main: { perPerson: Number.POSITIVE_INFINITY, most: 60, leastZ: 0.3, shortlist: 48 },
  interaction: { perPerson: 0.08, most: 6, leastZ: 1, shortlist: 14 },
  shape: { perPerson: 0.01, most: 0.5, leastZ: 2.5, shortlist: 14 },
};
/** Interactions are tried with the `count` strongest terms that have passed this |z|. */
const STRONG = { z: 3, count: 4 };
/** Allowing for the other terms seldom lifts a z² to its threshold from under this share of it, except among main effects. */
const PROMISING = 0.3;
/** Bounds the work on one block, which grows with the square of its terms. */
const MOST_TERMS = 110;
/** Added to each term's information, so that one which is redundant or separates the rows gets a finite step. */
const RIDGE = 0.05;

type Tier = keyof typeof TIERS;

interface Candidate {
  readonly term: Term;
  readonly feature: Float64Array;
  /** The z² to pass, and how far the groups and outliers inflate it. */
  readonly threshold: number;
  readonly inflation: number;
  /** Its row of the Cholesky factor so far, and what the chosen terms leave of its score and information. */
  readonly row: number[];
  score: number;
  information: number;
}

/** Forward selection by score tests, among the terms of responses whose Hessian is taken together. */
export class Selection {
  private readonly terms: Term[];
  private readonly spare: Float64Array;
  private readonly strengths = new Map<Term, number>();

  constructor(
    private readonly responses: readonly Response[],
    private readonly evidence: Evidence,
    /** This block's part of the column's chance terms. */
    private readonly share: number,
  ) {
    this.spare = new Float64Array(evidence.design.rows);
    this.terms = responses.map((response) => ({ response, factors: [], coefficient: 0 }));
  }

  /** Adds the terms that the rows support, beyond a model with these probabilities. */
  extend(probabilities: PerToken): { added: Term[]; block: TermBlock } {
    const moments = new Moments(this.responses, probabilities, this.evidence.tokens);
    const held = this.terms.map((term) => this.candidateOf(term, moments, 0));
    const offered = this.terms.length < MOST_TERMS ? this.shortlist(moments) : [];
    const open = new Set([...held, ...offered]);
    const factor = new Cholesky();
    const { spare } = this;
    const choose = (chosen: Candidate) => {
      open.delete(chosen);
      const pivot = Math.sqrt(Math.max(chosen.information, RIDGE));
      factor.append([...chosen.row, pivot]);
      for (const response of this.responses) {
        const others = [...open].filter(({ term }) => term.response === response);
        if (others.length === 0) continue;
        multiply(moments.covariance(chosen.term.response, response), chosen.feature, spare);
        const products = dots(
          spare,
          others.map(({ feature }) => feature),
        );
        for (const [index, other] of others.entries()) {
          const shared = other.row.reduce((total, entry, i) => total + entry * chosen.row[i], 0);
          const entry = (products[index] - shared) / pivot;
          other.row.push(entry);
          other.information -= entry ** 2;
          other.score -= (entry * chosen.score) / pivot;
        }
      }
    };
    for (const candidate of held) choose(candidate);

    const added: Term[] = [];
    const zSquared = ({ score, information, inflation }: Candidate) =>
      score ** 2 / Math.max(information, RIDGE) / inflation;
    const margin = (candidate: Candidate) => zSquared(candidate) - candidate.threshold;
    while (open.size > 0 && this.terms.length < MOST_TERMS) {
      const best = [...open].reduce((a, b) => (margin(b) > margin(a) ? b : a));
      if (!(margin(best) > 0)) break;
      this.strengths.set(best.term, Math.sqrt(zSquared(best)));
      this.terms.push(best.term);
      added.push(best.term);
      choose(best);
    }
    return { added, block: { terms: [...this.terms], factor } };
  }

  private shortlist(moments: Moments): Candidate[] {
    const { design, predictors, peoplePerColumn } = this.evidence;
    const offers: Record<Tier, { term: Term; alone: number }[]> = { main: [], interaction: [], shape: [] };
    const offer = (
      response: Response,
      given: readonly Basis[],
      among: readonly Basis[],
      tierOf: (of: Basis) => Tier,
    ) => {
      for (const [index, alone] of moments.zSquared(design, response, given, among).entries()) {
        const term = { response, factors: [...given, among[index]], coefficient: 0 };
        offers[tierOf(among[index])].push({ term, alone });
      }
    };
    const mains = predictors.filter(({ role }) => role === 'main');
    const strong = [...this.strengths]
      .filter(([{ factors }, z]) => factors.length === 1 && z > STRONG.z)
      .sort((a, b) => b[1] - a[1])
      .slice(0, STRONG.count);
    for (const [{ response, factors }] of strong) {
      offer(
        response,
        factors,
        mains.filter(({ column }) => column !== factors[0].column),
        () => 'interaction',
      );
    }
    for (const response of this.responses) {
      const { role } = response.basis;
      // A spread that differs between groups is how an interaction looks from the other variable's side.
      const withMains = role === 'main' ? 'main' : role === 'square' ? 'interaction' : 'shape';
      offer(response, [], predictors, (predictor) => (predictor.role === 'main' ? withMains : 'shape'));
    }

    const taken = [...this.terms];
    const isNew = ({ response, factors }: Term) =>
      !taken.some(
        (term) =>
          term.response === response &&
          term.factors.length === factors.length &&
          factors.every((factor) => term.factors.includes(factor)),
      );
    return (Object.keys(TIERS) as Tier[]).flatMap((tier) => {
      const { perPerson, most, leastZ, shortlist } = TIERS[tier];
      const byChance = this.share * Math.min(perPerson * peoplePerColumn, most);
      const z = Math.max(
        -normalQuantile(Math.min(byChance / offers[tier].length / 2, 0.5)),
        leastZ,
        this.evidence.leastZ,
      );
      const listed: Candidate[] = [];
      for (const { term, alone } of offers[tier].sort((a, b) => b.alone - a.alone)) {
        if (listed.length === shortlist || (tier !== 'main' && alone < PROMISING * z ** 2)) break;
        if (!isNew(term)) continue;
        taken.push(term);
        listed.push(this.candidateOf(term, moments, z ** 2));
      }
      return listed;
    });
  }

  private candidateOf(term: Term, moments: Moments, threshold: number): Candidate {
    const { design, groups } = this.evidence;
    const feature = design.valuesOf(term.factors);
    const residuals = moments.residuals(term.response);
    const information =
      dot(multiply(moments.covariance(term.response, term.response), feature, this.spare), feature) + RIDGE;
    const inflation = Math.max(groupVariance(residuals, feature, groups) / information, 1);
    return { term, feature, threshold, inflation, row: [], score: dot(residuals, feature), information };
  }
}

/** The residuals and covariances of responses in each row, under a model. */
class Moments {
  private readonly means: Float64Array[];
  private readonly errors: Float64Array[];
  private readonly covariances: Float64Array[] = [];

  constructor(
    private readonly responses: readonly Response[],
    private readonly probabilities: PerToken,
    tokens: Int32Array,
  ) {
    this.means = responses.map(({ perToken }) => expectation(probabilities, perToken));
    this.errors = this.means.map((means, index) => {
      const [errors, { perToken }] = [means.slice(), responses[index]];
      for (let row = 0; row < errors.length; row++) errors[row] = perToken[tokens[row]] - means[row];
      return errors;
    });
  }

  residuals(response: Response): Float64Array {
    return this.errors[this.responses.indexOf(response)];
  }

  covariance(first: Response, second: Response): Float64Array {
    const [a, b] = [first, second].map((response) => this.responses.indexOf(response));
    const key = Math.min(a, b) * this.responses.length + Math.max(a, b);
    if (!this.covariances[key]) {
      const products = expectation(this.probabilities, multiply(first.perToken, second.perToken));
      const [meansA, meansB] = [this.means[a], this.means[b]];
      for (let row = 0; row < products.length; row++) products[row] -= meansA[row] * meansB[row];
      this.covariances[key] = products;
    }
    return this.covariances[key];
  }

  /** The score test of `given` times each of `among`, which allows for the constant but for no other term. */
  zSquared(design: Design, response: Response, given: readonly Basis[], among: readonly Basis[]): Float64Array {
    const factor = design.valuesOf(given);
    const variances = this.covariance(response, response);
    const weighted = multiply(variances, factor);
    const features = among.map((basis) => design.valuesOf([basis]));
    const weight = dot(variances, design.ones) + RIDGE;
    const firsts = dots(weighted, features);
    const seconds = dots(
      multiply(weighted, factor),
      among.map((basis) => design.squaresOf(basis)),
    );
    return dots(multiply(this.residuals(response), factor), features).map(
      (score, index) => score ** 2 / (seconds[index] - firsts[index] ** 2 / weight + RIDGE),
    );
  }
}

/** For each row, the sum over tokens of `perToken` times that token's probability. */
function expectation(probabilities: PerToken, perToken: Float64Array): Float64Array {
  const totals = new Float64Array(probabilities[0].length);
  addCombination(totals, probabilities, perToken);
  return totals;
}
