import { once } from '../../base/once.js';
import { argmax, rowsWhere, sum } from '../../math/arrays.js';
import type { CellSet, RuleOf } from '../../schema/rule.js';
import { breachOf } from '../breaches.js';
import { solverFor } from '../kinds/index.js';
import { allowedIn } from '../kinds/never.js';
import { tester } from '../values.js';
import type { AdoptedRules } from './adopted.js';
import { emptyBoxes, type Pair } from './empty-boxes.js';
import { emptyCells } from './empty-cells.js';
import { emptyCorners, emptyEnds, emptyGaps } from './empty-ranges.js';
import { independentShare, MARGIN_NATS } from './evidence.js';
import { PairRules } from './pair-rules.js';
import { EXCEPTION_SHARE, type Proposal, type Regions } from './proposals.js';
import { ROUND_DIGITS, type RowSet, Tokens, tailsOf } from './row-sets.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

type Never = RuleOf<'never'>;

/** In a wide table, the pairs of columns that stand closest together are searched. */
const MOST_PAIRS = 2000;
/** About how many regions of one pair could turn out empty by chance. */
const TRIALS_PER_PAIR = 30;
/** How many rows of another real table all fitted regions may be expected to hold: a few, and a share. */
const RISK_BUDGET = { rows: 2, share: 0.002 };
/** A region must add this many expected rows, and this share of its own, to what other rules forbid. */
const LEAST_NEW_ROWS = 8;
const LEAST_NEW_SHARE = 0.03;
/** Each rule costs time in every sampled row, and each look at a proposal costs a pass over the sample. */
const MOST_RULES = 48;
const MOST_EXAMINED = 400;
const MOST_BOXED_PAIRS = 96;
const MOST_BOXES = 1000;
/** A column is a category, also for ranges that it skips, if its tokens cover this share of the rows. */
const DISCRETE_SHARE = 0.9;
/** Rules are confirmed on this many rows. Boxes, and columns with many labels, are searched in as many, or in so many cells. */
const CONFIRMING_ROWS = 100_000;
const WIDENED_CELLS = 2_500_000;
const MANY_LABELS = 24;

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
  const learned = sample.columns.filter(({ name }) => !adopted.derived.has(name));
  const rows = Math.min(CONFIRMING_ROWS, Math.floor(WIDENED_CELLS / learned.length));
  const wide = sample.isWhole || rows <= sample.rows ? sample : sample.widened(learned, rows);
  const found: Never[] = [];
  const known = (within: RuleSearchSample) => new PairRules(within, [...adopted.rules, ...found]);

  // The cells of columns with many labels expect few rows each, so those columns are searched in more rows.
  const isFine = ({ isCommon }: SampleColumn) => isCommon.filter(Boolean).length > MANY_LABELS;
  const widePairs = pairsOf(wide, adopted);
  const labelled = widePairs.filter((pair) => pair.every(({ field }) => !field.isNumber) && pair.some(isFine));
  if (wide !== sample) found.push(...fittedRegions(wide, labelled, adopted, known(wide)));
  found.push(...fittedRegions(sample, pairsOf(sample, adopted), adopted, known(sample)));

  const boxes = emptyBoxes(wide, widePairs, adopted);
  const collector = new Collector(known(wide), MOST_BOXED_PAIRS);
  for (const box of boxes.sort((a, b) => b.expected - a.expected).slice(0, MOST_BOXES)) collector.offer(box.pair, box);
  found.push(...confirmed(collector.rules, wide));

  for (const same of Map.groupBy(found, ({ columns }) => JSON.stringify(columns)).values())
    adopted.add({ ...same[0], regions: same.flatMap(({ regions }) => regions) });
}

function pairsOf(sample: RuleSearchSample, adopted: AdoptedRules): Pair[] {
  const columns = sample.columns.filter(
    ({ name, values, blanks }) => !adopted.derived.has(name) && values.length + Math.min(blanks, 1) > 1,
  );
  const pairs: Pair[] = [];
  for (let span = 1; span < columns.length && pairs.length < MOST_PAIRS; span++) {
    for (let i = 0; i + span < columns.length; i++) {
      const [x, y] = [columns[i], columns[i + span]];
      if (!adopted.areTied(x.name, y.name)) pairs.push([x, y]);
    }
  }
  return pairs;
}

/** Gathers regions into one rule for each pair of columns. */
class Collector {
  private readonly byPair = new Map<Pair, Never>();

  constructor(
    private readonly known: PairRules,
    private readonly mostPairs: number,
  ) {}

  get rules(): Never[] {
    return [...this.byPair.values()];
  }

  hasRoomFor(pair: Pair): boolean {
    return this.byPair.size < this.mostPairs || this.byPair.has(pair);
  }

  /** Takes regions that add enough to the rules so far, and tells whether it did. */
  offer(pair: Pair, offered: Regions): boolean {
    if (!this.hasRoomFor(pair)) return false;
    const newShare = this.known.shareAllowed(offered);
    if (newShare * offered.expected < LEAST_NEW_ROWS || newShare < LEAST_NEW_SHARE) return false;
    this.known.add(offered);
    const isFlipped = offered.regions[0][0].column !== pair[0];
    const { regions } = this.byPair.getOrInsert(pair, {
      kind: 'never',
      columns: pair.map(({ name }) => name),
      regions: [],
    });
    regions.push(...offered.regions.map((sets) => (isFlipped ? sets.toReversed() : sets).map((set) => set.written())));
    return true;
  }
}

/** The regions whose edges lie at the last real value, and the combinations that only typing errors have. */
function fittedRegions(
  sample: RuleSearchSample,
  pairs: readonly Pair[],
  adopted: AdoptedRules,
  known: PairRules,
): Never[] {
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
  const worth = ({ nats, risk }: Proposal) => nats / (1 + risk);
  proposals.sort((a, b) => worth(b.proposal) - worth(a.proposal));

  const collector = new Collector(known, MOST_RULES);
  let budget = RISK_BUDGET.rows + RISK_BUDGET.share * sample.rows;
  let examined = 0;
  for (const { pair, proposal } of proposals) {
    if (proposal.risk > budget || !collector.hasRoomFor(pair)) continue;
    if (examined++ >= MOST_EXAMINED || proposal.nats * peopleShare(sample, proposal) < leastNats) continue;
    if (collector.offer(pair, proposal)) budget -= proposal.risk;
  }
  return confirmed(collector.rules, sample);
}

function confirmed(rules: readonly Never[], sample: RuleSearchSample): Never[] {
  const cellsOf = sample.rows < CONFIRMING_ROWS ? sample.moreRows(CONFIRMING_ROWS) : undefined;
  return rules
    .map((rule) => ({ ...rule, regions: cellsOf ? confirmedRegions(rule, sample, cellsOf) : rule.regions }))
    .filter(({ regions }) => regions.length > 0);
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
  const isOrdered = column.field.isNumber && column.values.length > 2 && column.sorted.length > 0;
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
  const shareOf = ({ has, size }: RowSet) => {
    const isMet = new Uint8Array(count);
    let people = 0;
    for (let row = 0; row < ids.length; row++) {
      if (isMet[ids[row]] || !has(row)) continue;
      isMet[ids[row]] = 1;
      people++;
    }
    return people / size;
  };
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
  const breaking = rowsWhere(rows.length, (row) => rows[row] === 1);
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
