import { reportProgress, type TaskOptions } from '../../base/task.js';
import { countAtMost } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { type Formula, termsOf } from '../kinds/arithmetic.js';
import type { AdoptedRules } from './adopted.js';
import { toleratedBreaches } from './evidence.js';
import { type Checked, type Draft, fitFormula, isMostlyZero } from './formula-fit.js';
import { type Relation, relationsIn } from './relations.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

/** The largest weight in a sum or power in a product. */
const MOST_WEIGHT = 4;
/** How many of a relation's columns are tried as its result. */
const RESULTS = 4;

interface Candidate {
  readonly names: string[];
  readonly drafts: Draft[];
  /** Terms are just added or subtracted. Such sums are exact, so they go before rounded forms of the same fact. */
  readonly isPlain: boolean;
  readonly last: number;
}

/** Adopts sums, differences, means, conversions, products and ratios: the shortest set that implies the rest. */
export async function findFormulas(sample: RuleSearchSample, adopted: AdoptedRules, task: TaskOptions): Promise<void> {
  const places = new Map(sample.columns.map((column, place) => [column, place]));
  const placeOf = (column: SampleColumn) => places.get(column) ?? 0;
  const candidates = new Map<string, Candidate>();
  for (const relations of relationsIn(sample)) {
    for (const relation of relations) {
      const drafts = draftsOf(relation, placeOf);
      if (drafts.length === 0) continue;
      const { kind, result, terms } = drafts[0];
      const key = `${kind} ${placeOf(result)} ${terms.map(([column, weight]) => `${placeOf(column)}:${weight}`)}`;
      const sizes = relation.coefficients.map(Math.abs);
      const isPlain = kind === 'sum' && sizes.length > 2 && Math.max(...sizes) < 1.001 * Math.min(...sizes);
      const names = relation.members.map(({ name }) => name);
      if (!candidates.get(key)?.isPlain)
        candidates.set(key, { names, drafts, isPlain, last: Math.max(...relation.members.map(placeOf)) });
    }
    await reportProgress(task);
  }

  const flags = new Set(adopted.rules.flatMap((rule) => (rule.kind === 'oneHot' ? rule.columns : [])));
  const ages = new Set(adopted.rules.flatMap((rule) => (rule.kind === 'elapsed' ? rule.column : [])));
  const ranked = [...candidates.values()].sort(
    (a, b) => Number(b.isPlain) - Number(a.isPlain) || a.names.length - b.names.length || a.last - b.last,
  );
  for (const { names, drafts, isPlain } of ranked) {
    // Years and months of the same period only seem to convert into each other.
    if (!isPlain && names.every((name) => ages.has(name))) continue;
    const isRecombined =
      (!isPlain || names.some((name) => flags.has(name))) &&
      drafts[0].kind === 'sum' &&
      names.length > 2 &&
      names.every((name) => adopted.isInFormula(name));
    const isExtension = adopted.formulas.some(
      (formula) => formula.length > 2 && formula.every((name) => names.includes(name)),
    );
    const checked = isRecombined || isExtension || adopted.implies(names) ? undefined : fitFormula(sample, drafts);
    if (!checked) continue;
    const rule = completeFormula(withRareTerms(sample, checked, names, ranked), sample);
    if (adopted.implies([rule.column, ...termsOf(rule).keys()])) continue;
    adopted.add(isMostlyZero(sample.column(rule.column)) ? { ...rule, sparse: true } : rule);
  }
}

/** Adds the limits within which computed values must stay: zero, or an end of a scale that many people share. */
export function completeFormula(rule: Formula, sample: RuleSearchSample): Formula {
  const limits = [rule.column, ...termsOf(rule).keys()].flatMap((name): [string, number | null, number | null][] => {
    const { field, values, isCommon, sorted } = sample.column(name);
    const exceptions = Math.max(COMMON_PEOPLE - 1, toleratedBreaches(sorted.length));
    const common = values
      .filter((_, code) => isCommon[code])
      .map((value) => field.toNumber(value))
      .filter(Number.isFinite);
    const low = [Math.min(...common), 0].find((bound) => countAtMost(sorted, field.beside(bound, -1)) <= exceptions);
    const high = [Math.max(...common), 0].find((bound) => sorted.length - countAtMost(sorted, bound) <= exceptions);
    return field.clock || (low === undefined && high === undefined) ? [] : [[name, low ?? null, high ?? null]];
  });
  return { ...rule, limits: rule.limits ?? limits };
}

/** A term that is nearly always zero can go unnoticed, with its rows passing for breaches. */
function withRareTerms(
  sample: RuleSearchSample,
  checked: Checked,
  names: readonly string[],
  ranked: readonly Candidate[],
): Formula {
  let best = checked;
  for (const other of ranked) {
    if (best.breaches < 2) break;
    if (other.names.length <= names.length || !names.every((name) => other.names.includes(name))) continue;
    const longer = fitFormula(sample, other.drafts);
    if (longer && !longer.rule.rounded && longer.breaches < best.breaches - 1) best = longer;
  }
  return best.rule;
}

/**
 * The relation solved for each column that could be its result. The finest result makes the strictest rule, so it comes
 * first; among equals, the one with the fewest minus signs, then the one furthest right.
 */
function draftsOf(
  { kind, members, coefficients, roundings }: Relation,
  placeOf: (column: SampleColumn) => number,
): Draft[] {
  const finest = Math.min(...roundings);
  const ranked = members.flatMap((result, i) => {
    const slopes = coefficients.map((coefficient) => -coefficient / coefficients[i]);
    const unit = kind === 'sum' ? Math.min(...slopes.filter((_, j) => j !== i).map(Math.abs)) : 1;
    const weights = slopes.map((slope) => Math.round(slope / unit));
    const isWhole = (weight: number, j: number) =>
      j === i || (weight !== 0 && Math.abs(weight) <= MOST_WEIGHT && Math.abs(slopes[j] / unit - weight) < 0.2);
    if (!weights.every(isWhole)) return [];
    const terms = members.map((column, j) => [column, weights[j]] as const).filter((_, j) => j !== i);
    terms.sort((a, b) => Math.sign(b[1]) - Math.sign(a[1]) || placeOf(a[0]) - placeOf(b[0]));
    const coarseness = Math.round(Math.log(roundings[i] / finest));
    return [{ kind, result, terms, coarseness, minuses: terms.filter(([, weight]) => weight < 0).length }];
  });
  ranked.sort((a, b) => a.coarseness - b.coarseness || a.minuses - b.minuses || placeOf(b.result) - placeOf(a.result));
  return ranked.slice(0, RESULTS);
}
