import { mix32 } from '../../math/random.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

/** Real tables have typing errors, so a rule may be broken by this share of its rows. */
const BREACH_SHARE = 0.005;
/** A rule must be broken this many times less often than it would be by chance. */
export const MIN_CHANCE_RATIO = 10;
/** Chance must explain any of the rules tried less than once in e⁷ ≈ 1,000 tables. */
export const MARGIN_NATS = 7;

export interface Evidence {
  /** The rows that the rule says something about, and how many of them break it. */
  readonly rows: number;
  readonly breaches: number;
  /** The share that would break it if the columns were unrelated. */
  readonly chance: number;
}

/** How many of so many rows may break a rule: the tolerated share, two standard errors more, and at least one row. */
export function toleratedBreaches(rows: number): number {
  const expected = BREACH_SHARE * rows;
  return Math.max(1, Math.floor(expected + 2 * Math.sqrt(expected)));
}

/** Whether a scan can stop early. The limit is looser than `toleratedBreaches`, as few rows have been seen. */
export function hasTooManyBreaches(rows: number, breaches: number): boolean {
  return breaches > 3 + 3 * BREACH_SHARE * rows;
}

/** `choices` is how many ways there were to form the rule, besides picking its columns. */
export function isSignificant(
  sample: RuleSearchSample,
  members: readonly SampleColumn[],
  evidence: Evidence,
  choices = 1,
): boolean {
  const { rows, breaches, chance } = evidence;
  if (rows === 0 || breaches > toleratedBreaches(rows) || breaches * MIN_CHANCE_RATIO > chance * rows) return false;
  const tried = Math.min(members.length, 3) * Math.log(sample.columns.length) + Math.log(choices);
  const nats = evidenceNats({ ...evidence, chance: Math.min(chance, 1 - 1 / rows) });
  return nats >= tried + MARGIN_NATS && nats * independentShare(sample, members) >= tried + MARGIN_NATS;
}

/** Minus the logarithm of a bound on the probability of so few breaches (Chernoff). */
export function evidenceNats({ rows, breaches, chance }: Evidence): number {
  const share = breaches / rows;
  if (share >= chance) return 0;
  const kept = (rows - breaches) * Math.log((1 - share) / (1 - chance));
  return breaches === 0 ? kept : kept + breaches * Math.log(share / chance);
}

/** How often two cells drawn from a column differ. */
export function diversity(counts: Iterable<number>): number {
  let [total, squares] = [0, 0];
  for (const count of counts) {
    total += count;
    squares += count * count;
  }
  return total === 0 ? 0 : 1 - squares / total ** 2;
}

/** A person's rows count once where they repeat the same values. */
export function independentShare({ people, rows }: RuleSearchSample, members: readonly SampleColumn[]): number {
  if (people.count === rows) return 1;
  const seen = new Set<number>();
  for (let row = 0; row < rows; row++) {
    seen.add(members.reduce((hash, { codes }) => mix32(hash + codes[row]), mix32(people.ids[row])));
  }
  return seen.size / rows;
}
