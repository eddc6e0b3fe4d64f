import { once } from '../../base/once.js';
import { argmax, sum } from '../../math/arrays.js';
import { peoplePerCode } from '../../schema/people/people.js';
import type { CellSet, RuleOf } from '../../schema/rule.js';
import { breachOf } from '../breaches.js';
import { solverFor } from '../kinds/index.js';
import { allowedIn } from '../kinds/never.js';
import { tester } from '../values.js';
import type { AdoptedRules } from './adopted.js';
import { emptyCells } from './empty-cells.js';
import { emptyCorners, emptyEnds, emptyGaps } from './empty-ranges.js';
import { independentShare, MARGIN_NATS } from './evidence.js';
import { PairRules } from './pair-rules.js';
import { EXCEPTION_SHARE, type Proposal } from './proposals.js';
import { ROUND_DIGITS, type RowSet, Tokens, tailsOf } from './row-sets.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

type Never = RuleOf<'never'>;

/** In a wide table, the pairs of columns that stand closest together are searched. */
const MOST_PAIRS = 2000;
/** About how many regions of one pair could turn out empty by chance. */
const TRIALS_PER_PAIR = 30;
/** How many rows of another real table all sharp regions may be expected to hold, and all soft ones: a few, and a share. */
const RISK_BUDGETS = [
  { rows: 2, share: 0.002 },
  { rows: 0.5, share: 0.001 },
];
/** A region must add this many expected rows, and this share of its own, to what other rules forbid. */
const LEAST_NEW_ROWS = 8;
const LEAST_NEW_SHARE = 0.03;
/** Each rule costs time in every sampled row, and each look at a proposal costs a pass over the sample. */
const MOST_RULES = 48;
const MOST_EXAMINED = 400;
/** A column is a category, also for ranges that it skips, if its tokens cover this share of the rows. */
const DISCRETE_SHARE = 0.9;
/** Rules are confirmed on this many rows, and so many columns of labels are searched in them if one has so many labels. */
const CONFIRMING_ROWS = 100_000;
const MOST_WIDENED = 12;
const MANY_LABELS = 24;
/** The most columns of a formula whose members still get empty ranges. */
const MOST_TERMS = 4;

/** What is prepared once for each column. */
interface Subject {
  readonly column: SampleColumn;
  readonly tokens: Tokens;
  /** Tokens that an `empty` rule already ties to another column. */
  readonly skipped: ReadonlySet<number>;
  readonly byToken: ReadonlyMap<number, RowSet>;
  /** The sets of rows that are held against other columns' ranges. */
  readonly anchors: readonly RowSet[];
  readonly tails: readonly RowSet[];
  readonly isOrdered: boolean;
}

/** Adopts regions of two columns that are empty although chance would have filled them, the clearest first. */
export function findRegions(sample: RuleSearchSample, adopted: AdoptedRules): void {
  // The cells of columns with many labels expect few rows each, so those columns are searched in more rows.
  const labelled = sample.columns.filter(({ field, name }) => !field.isNumber && !adopted.derived.has(name));
  const fine = labelled.filter(({ isCommon }) => isCommon.filter(Boolean).length > MANY_LABELS);
  if (fine.length > 0 && !sample.isWhole) {
    const chosen = [...new Set([...fine, ...labelled])].slice(0, MOST_WIDENED);
    const isFine = ({ field }: SampleColumn) => fine.some((column) => column.field === field);
    searchPairs(sample.widened(chosen, CONFIRMING_ROWS), adopted, isFine);
  }
  searchPairs(sample, adopted, () => true);
}

/** Searches the pairs of which at least one column `isWanted`. */
function searchPairs(
  sample: RuleSearchSample,
  adopted: AdoptedRules,
  isWanted: (column: SampleColumn) => boolean,
): void {
  const columns = sample.columns.filter(
    ({ name, values, blanks }) => !adopted.derived.has(name) && values.length + Math.min(blanks, 1) > 1,
  );
  const pairs: [SampleColumn, SampleColumn][] = [];
  for (let span = 1; span < columns.length && pairs.length < MOST_PAIRS; span++) {
    for (let i = 0; i + span < columns.length; i++) {
      const [x, y] = [columns[i], columns[i + span]];
      if ((isWanted(x) || isWanted(y)) && !adopted.areTied(x.name, y.name)) pairs.push([x, y]);
    }
  }
  const leastNats = Math.log(pairs.length * TRIALS_PER_PAIR) + MARGIN_NATS;
  const subjectOf = once((column: SampleColumn) => prepare(column, adopted, leastNats));
  const skipped = (tokens: Tokens) => subjectOf(tokens.column).skipped;
  const proposals = pairs.flatMap((pair) => {
    const [x, y] = pair.map(subjectOf);
    const found = [
      ...emptyCells(sample, x.tokens, y.tokens, leastNats, skipped),
      // Where a chain of formulas links two columns, their ranges only show what it implies.
      ...(adopted.areChained(x.column.name, y.column.name)
        ? []
        : [...rangesFor(x, y, leastNats), ...rangesFor(y, x, leastNats)]),
    ];
    return found.map((proposal) => ({ pair, proposal }));
  });
  proposals.sort(
    (a, b) =>
      Number(a.proposal.isSoft) - Number(b.proposal.isSoft) ||
      b.proposal.nats / (1 + b.proposal.risk) - a.proposal.nats / (1 + a.proposal.risk),
  );

  const known = new PairRules(sample, adopted.rules);
  const rules = new Map<readonly SampleColumn[], Never>();
  const budgets = RISK_BUDGETS.map(({ rows, share }) => rows + share * sample.rows);
  const examined = [0, 0];
  for (const { pair, proposal } of proposals) {
    const tier = Number(proposal.isSoft);
    if (proposal.risk > budgets[tier] || (rules.size >= MOST_RULES && !rules.has(pair))) continue;
    if (examined[tier]++ >= MOST_EXAMINED || proposal.nats * peopleShare(sample, proposal) < leastNats) continue;
    const newShare = known.shareAllowed(proposal);
    if (newShare * proposal.expected < LEAST_NEW_ROWS || newShare < LEAST_NEW_SHARE) continue;
    known.add(proposal);
    const isFlipped = proposal.regions[0][0].column !== pair[0];
    budgets[tier] -= proposal.risk;
    const rule = rules.get(pair) ?? { kind: 'never', columns: pair.map(({ name }) => name), regions: [] };
    rule.regions.push(
      ...proposal.regions.map((sets) => (isFlipped ? sets.toReversed() : sets).map((set) => set.written())),
    );
    rules.set(pair, rule);
  }
  const cellsOf = sample.rows < CONFIRMING_ROWS ? sample.moreRows(CONFIRMING_ROWS) : undefined;
  for (const rule of rules.values()) {
    const regions = cellsOf ? confirmedRegions(rule, sample, cellsOf) : rule.regions;
    if (regions.length > 0) adopted.add({ ...rule, regions });
  }
}

/** As with look-ups, a schema that was inferred without knowing the people may name their values. Those regions go. */
export function withoutPrivateRegions(rule: Never, sample: RuleSearchSample): Never | undefined {
  const fields = rule.columns.map((name) => sample.column(name).field);
  const owns = fields.map((field) => sample.ownValues(field));
  const isPrivate = ({ is = [], isNot = [], ...bounds }: CellSet, i: number) =>
    [...is, ...isNot, ...Object.values(bounds)].some((cell) => {
      if (typeof cell === 'number') return owns[i].has(cell) && Number(cell.toPrecision(ROUND_DIGITS)) !== cell;
      return owns[i].has(fields[i].read([cell ?? null])[0]);
    });
  const regions = rule.regions.filter((sets) => !sets.some(isPrivate));
  return regions.length > 0 ? { ...rule, regions } : undefined;
}

function prepare(column: SampleColumn, adopted: AdoptedRules, leastNats: number): Subject {
  const tokens = new Tokens(column);
  const { counts, blank, other } = tokens;
  const states = adopted.rules.flatMap((rule) =>
    rule.kind === 'empty' && rule.column === column.name ? [rule.value ?? null] : [],
  );
  const skipped = new Set(states.map((text) => tokens.find(text)));
  const usable = [...counts.keys()].filter(
    (token) => token !== other && !skipped.has(token) && counts[token] >= leastNats / 2,
  );
  const byToken = new Map(usable.map((token) => [token, tokens.setOf([token])]));
  // Besides each token: the filled cells, and all but the most frequent value, which is often a zero or a "none".
  const top = blank > 1 || counts[other] > 0 ? argmax(counts, 0, blank) : -1;
  const rests = [[blank], [top, blank]].filter(
    ([first]) => byToken.has(first) && counts[first] >= 0.05 * column.codes.length,
  );
  // A term of a long formula cannot leave a range without shifting all the other terms.
  const isTerm = adopted.formulas.some((names) => names.length > MOST_TERMS && names.includes(column.name));
  const isOrdered = !isTerm && column.field.isNumber && column.values.length > 2 && column.sorted.length > 0;
  const anchors = [...byToken.values(), ...rests.map((rest) => tokens.allBut(rest))];
  return { column, tokens, skipped, byToken, anchors, tails: isOrdered ? tailsOf(column) : [], isOrdered };
}

function rangesFor(x: Subject, y: Subject, leastNats: number): Proposal[] {
  if (!y.isOrdered) return [];
  const isDiscrete = x.tokens.counts[x.tokens.other] <= (1 - DISCRETE_SHARE) * x.column.codes.length;
  return [
    ...x.anchors.flatMap((anchor) => emptyEnds(anchor, y.column, leastNats)),
    ...x.tails.flatMap((tail) => emptyCorners(tail, y.column, leastNats)),
    ...(isDiscrete || x.byToken.has(x.tokens.blank) ? emptyGaps(x.tokens, x.byToken, y.column, leastNats) : []),
  ];
}

/** People for each row, on the side of a region that has fewest. A person's further rows are no further evidence. */
function peopleShare(sample: RuleSearchSample, { regions }: Proposal): number {
  const { ids, count } = sample.people;
  if (count > 0.95 * sample.rows) return count / sample.rows;
  if (regions.length > 1)
    return independentShare(
      sample,
      regions[0].map(({ column }) => column),
    );
  const shareOf = (set: RowSet) =>
    peoplePerCode(
      ids.map((_, row) => (set.has(row) ? 0 : -1)),
      1,
      { ids, count },
    )[0] / set.size;
  return Math.min(...regions[0].map(shareOf));
}

/** Drops the regions in which rows beyond the sample show more than typing errors. */
function confirmedRegions(
  rule: Never,
  sample: RuleSearchSample,
  cellsOf: NonNullable<ReturnType<RuleSearchSample['moreRows']>>,
) {
  const { rows } = breachOf(rule, sample.fields, cellsOf);
  if (sum(rows) <= 1) return rule.regions;
  const { members } = solverFor(rule, sample.fields);
  const breaking = [...rows.keys()].filter((row) => rows[row]);
  return rule.regions.filter((sets) => {
    const tests = sets.map((set, i) => tester(allowedIn(members[i], set)));
    const observed = breaking.filter((row) => members.every((field, i) => tests[i](cellsOf(field)[row]))).length;
    if (observed <= 1) return true;
    const expected = members.reduce(
      (product, field, i) => (product * cellsOf(field).filter(tests[i]).length) / rows.length,
      rows.length,
    );
    return observed <= (EXCEPTION_SHARE / 2) * expected;
  });
}
