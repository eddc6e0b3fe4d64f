import { sum } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { peoplePerCode } from '../../schema/people/people.js';
import { evidenceNats, toleratedBreaches } from './evidence.js';
import { EXCEPTION_SHARE, MOST_NATS_PER_ROW, type Proposal, proposalOf, SORTS } from './proposals.js';
import type { RowSet, Tokens } from './row-sets.js';
import type { RuleSearchSample } from './search-sample.js';

/** With this many thin cells and next to no row in any, a table of two columns is taken to list all that can occur. */
const LEAST_THIN_CELLS = 6;
/** A cell with fewer expected rows may well be empty by chance. */
const WEAK_CELL = 5;

/** The table of two columns' tokens, seen from one of them. */
interface CrossTable {
  readonly own: Tokens;
  readonly partner: Tokens;
  rows(a: number, b: number): number;
  /** Whether under five people are in a cell. A rule treats those cells alike, or it would show who is there. */
  isThin(a: number, b: number): boolean;
}

/** Proposes combinations of two columns' frequent values that hardly any row has. `skipped` tokens take no part. */
export function emptyCells(
  sample: RuleSearchSample,
  x: Tokens,
  y: Tokens,
  leastNats: number,
  skipped: (tokens: Tokens) => ReadonlySet<number>,
): Proposal[] {
  const width = y.counts.length;
  const counts = new Float64Array(x.counts.length * width);
  const [xs, ys] = [x.codes, y.codes];
  for (let row = 0; row < xs.length; row++) counts[xs[row] * width + ys[row]]++;
  let inThinCells = 0;
  for (let a = 0; a < x.counts.length; a++) {
    for (let b = 0; b < width; b++) if (counts[a * width + b] < COMMON_PEOPLE) inThinCells += x.counts[a] * y.counts[b];
  }
  if (inThinCells / xs.length < leastNats / MOST_NATS_PER_ROW) return [];

  const holders = sample.hasPersonKeys
    ? peoplePerCode(
        xs.map((a, row) => a * width + ys[row]),
        counts.length,
        sample.people,
      )
    : counts;
  const tables: CrossTable[] = [
    {
      own: x,
      partner: y,
      rows: (a, b) => counts[a * width + b],
      isThin: (a, b) => holders[a * width + b] < COMMON_PEOPLE,
    },
    {
      own: y,
      partner: x,
      rows: (b, a) => counts[a * width + b],
      isThin: (b, a) => holders[a * width + b] < COMMON_PEOPLE,
    },
  ];
  const usable = (tokens: Tokens) =>
    [...tokens.counts.keys()].filter(
      (token) => token !== tokens.other && tokens.counts[token] > 0 && !skipped(tokens).has(token),
    );
  const [first] = x.blank <= y.blank ? tables : tables.toReversed();
  const whole = wholeTable(first, usable(first.own), usable(first.partner));
  const byValue = tables.flatMap((table) => {
    const partners = usable(table.partner);
    return usable(table.own).flatMap((token) => forToken(table, token, partners, leastNats));
  });
  return [...whole, ...byValue].filter(({ nats }) => nats >= leastNats);
}

/** All thin cells at once. Only here can cells with few expected rows be known to be impossible. */
function wholeTable(table: CrossTable, tokens: readonly number[], partners: readonly number[]): Proposal[] {
  const { own, partner } = table;
  let [cells, observed, expected] = [0, 0, 0];
  const lines = tokens.flatMap((a) => {
    const thin =
      a === own.blank || observed > toleratedBreaches(own.codes.length)
        ? []
        : partners.filter((b) => b !== partner.blank && table.isThin(a, b));
    for (const b of thin) {
      observed += table.rows(a, b);
      expected += (own.counts[a] * partner.counts[b]) / own.codes.length;
    }
    cells += thin.length;
    return thin.length > 0 ? { a, thin } : [];
  });
  // A few rows in the thin cells of numbers are the tails of a trend, not errors.
  const tolerated =
    own.column.field.isNumber || partner.column.field.isNumber
      ? 0
      : Math.min(EXCEPTION_SHARE * expected, toleratedBreaches(own.codes.length));
  if (cells < LEAST_THIN_CELLS || observed > tolerated) return [];
  const regions = lines.map(({ a, thin }): [RowSet, RowSet] => [own.setOf([a]), shorterForm(partner, thin)]);
  const rows = own.codes.length;
  const byToken = new Map(lines.map(({ a }, i) => [a, regions[i][1]]));
  const contains = (row: number, other: number) => byToken.get(own.codes[row])?.has(other) ?? false;
  return [
    {
      regions,
      contains,
      expected,
      nats: evidenceNats({ rows, breaches: observed, chance: expected / rows }) / SORTS.table.doubt,
      risk: observed / 2 + SORTS.table.risk,
    },
  ];
}

/** For one value: all of its thin cells if no row is in any, and otherwise those that are each beyond chance. */
function forToken(table: CrossTable, a: number, partners: readonly number[], leastNats: number): Proposal[] {
  const { own, partner } = table;
  const size = own.codes.length;
  const expected = (b: number) => (own.counts[a] * partner.counts[b]) / size;
  if (own.counts[a] < leastNats / MOST_NATS_PER_ROW) return [];
  const thin = partners.filter((b) => table.isThin(a, b));
  if (sum(thin.map(expected)) + expected(partner.other) < leastNats / MOST_NATS_PER_ROW) return [];
  const anchor = own.setOf([a]);
  const proposals: Proposal[] = [];
  const sort = [own, partner].some(({ column }) => column.field.isNumber && column.values.length > 2)
    ? SORTS.numberCell
    : SORTS.labelCell;

  // Among numbers, the thin cells are mostly just the tails. They count as a whole where a value goes with one or two numbers only.
  const open = partners.filter((b) => !table.isThin(a, b));
  const isNumber = partner.column.field.isNumber;
  const filled = thin.filter((b) => b !== partner.blank);
  const inFilled = sum(filled.map((b) => table.rows(a, b)));
  if (isNumber ? open.length > 0 && open.length <= 2 : filled.length > 0) {
    const closed = isNumber ? partner.setOf([...filled, partner.other]) : shorterForm(partner, filled);
    const weak = isNumber ? 0 : Math.min(1, sum(filled.map(expected).filter((rows) => rows < WEAK_CELL)));
    proposals.push(
      ...proposalOf(anchor, closed, inFilled + (isNumber ? table.rows(a, partner.other) : 0), {
        ...sort,
        risk: sort.risk + weak / 2,
      }),
    );
  }

  const nats = (b: number) => expected(b) / Math.sqrt(1 - Math.max(own.counts[a], partner.counts[b]) / (size + 1));
  const strong = thin.filter(
    (b) => nats(b) >= sort.doubt * leastNats && table.rows(a, b) <= EXCEPTION_SHARE * expected(b),
  );
  if (strong.length > 0)
    proposals.push(
      ...proposalOf(anchor, partner.setOf(strong), sum(strong.map((b) => table.rows(a, b))), {
        ...sort,
        risk: sort.risk * Math.sqrt(strong.length),
      }),
    );
  return proposals;
}

/** The closed labels, or all but the open ones if that is a shorter list and the column has no rare label. */
function shorterForm(partner: Tokens, closed: readonly number[]): RowSet {
  const mayNegate =
    !partner.column.field.isNumber && partner.counts[partner.other] === 0 && closed.length < partner.blank;
  return partner.setOf(mayNegate && 2 * closed.length > partner.blank + 2 ? [...closed, partner.other] : closed);
}
