import { once } from '../../base/once.js';
import { countCodes } from '../../math/arrays.js';
import { normalCdf } from '../../math/normal.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { peoplePerCode } from '../../schema/people/people.js';
import type { RuleOf } from '../../schema/rule.js';
import { DAY } from '../fields.js';
import { areComparable, keepRhythm, Ordering, unitsAgainst } from '../kinds/order.js';
import { countBelow } from '../values.js';
import type { AdoptedRules } from './adopted.js';
import { Reachability } from './adopted.js';
import {
  diversity,
  type Evidence,
  evidenceNats,
  hasTooManyBreaches,
  isSignificant,
  toleratedBreaches,
} from './evidence.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

type Order = RuleOf<'order'>;

const SCREENED_ROWS = 250;
/**
 * An ordering that unrelated columns would break less often than this may only say that their ranges hardly overlap.
 * It is adopted if rows pile up at its edge, as houses sold in the year that they were built do, or if it is between dates.
 */
const LEAST_CHANCE = 0.05;
/** Below this many rows, correlated numbers can keep their order by luck. */
const FEW_ROWS = 300;
/** An order between two others says nothing where its column is empty, so the outer pair may need a rule of its own. */
const CHAIN_SHARE = 0.75;
/** A gap between dates is given a limit if it never exceeds this many days. */
const SHORT_GAP_DAYS = 31;

/** The share of rows in which two ordered numbers must be equal for that to be their usual way of meeting. */
const TIED_SHARE = 0.05;
/** A least gap of 1 is a strict order. */
const LEAST_MIN_GAP = 2;
/** A least gap needs so many rows missing below it, and more for each row within a few steps, which is no typing error. */
const EDGE = { rows: 15, perRow: 10, steps: 3 };

/** One end of an order: a column's numbers, with NaN for any `placeholder` that means "never". */
interface End {
  readonly column: SampleColumn;
  readonly numbers: Float64Array;
  readonly sorted: Float64Array;
  readonly placeholder?: string;
  /** What was added to the numbers of a low end. */
  readonly minGap?: number;
}

/** Adopts `low <= high`, between the closest pairs first and leaving out what follows from them or from a sum. */
export function findOrders(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const ends = sample.columns
    .filter(({ field, values, name }) => field.isNumber && values.length > 2 && !adopted.derived.has(name))
    .map(endOf);
  const candidates: { low: End; high: End; chance: number; distance: number }[] = [];
  for (const plain of ends) {
    for (const high of ends) {
      if (plain === high || !areComparable(plain.column.field, high.column.field)) continue;
      const low = withMinGap(plain, high, sample);
      const screen = mayCross(low, high) && compare(low, high, SCREENED_ROWS);
      if (!screen || (screen.chance < LEAST_CHANCE / 2 && screen.ties === 0 && !low.column.field.clock)) continue;
      candidates.push({ low, high, chance: screen.chance, distance: middle(high) - middle(low) });
    }
  }

  const below = new Reachability();
  const link = (low: string, high: string) => below.add(`${low} <`, `< ${high}`);
  for (const { column, sorted } of ends) {
    if (sorted.length >= CHAIN_SHARE * sample.rows) below.add(`< ${column.name}`, `${column.name} <`);
  }
  for (const rule of adopted.rules) if (rule.kind === 'order') link(rule.low, rule.high);
  const gapped = new Set(adopted.rules.flatMap((rule) => (rule.kind === 'order' && rule.gap ? [rule.high] : [])));
  for (const candidate of candidates.sort((a, b) => a.distance - b.distance || b.chance - a.chance)) {
    const [low, high] = [candidate.low.column, candidate.high.column];
    const { minGap } = candidate.low;
    if (below.has(`${low.name} <`, `< ${high.name}`) || adopted.ordered.has(high.name, low.name)) continue;
    const evidence = compare(candidate.low, candidate.high, sample.rows);
    if (!evidence || !isSignificant(sample, [low, high], evidence)) continue;
    if (evidence.chance < LEAST_CHANCE && !low.field.clock && evidence.edgeTies < COMMON_PEOPLE) continue;
    if (evidence.rows < FEW_ROWS && !low.field.clock && mayBeTail(candidate.low, candidate.high, evidence)) continue;
    link(low.name, high.name);
    // A part stays below its total by the formula's own limits.
    if (adopted.computes(low.name, high.name) || adopted.determines.joins(low.name, high.name)) continue;
    const [exceptLow, exceptHigh] = [exemption(candidate.low, low, high), exemption(candidate.high, low, high)];
    const rule: Order = {
      kind: 'order',
      low: low.name,
      high: high.name,
      ...(minGap !== undefined && { minGap }),
      ...(evidence.ties === 0 &&
        (exceptLow !== undefined ||
          exceptHigh !== undefined ||
          !low.numbers.some((value, row) => value === high.numbers[row])) && { strict: true }),
      ...(exceptLow !== undefined && { exceptLow }),
      ...(exceptHigh !== undefined && { exceptHigh }),
    };
    const hasGap = !gapped.has(high.name) && !adopted.shareFormula(low.name, high.name);
    const complete = withMaxGap(hasGap ? completeOrder(rule, sample) : rule, sample);
    if (complete.gap) gapped.add(high.name);
    adopted.add(!complete.gap && areOftenTied(low, high) ? { ...complete, ties: true } : complete);
  }
}

/** As the games that a player started often are all that she played. Two zeros say nothing. */
function areOftenTied(low: SampleColumn, high: SampleColumn): boolean {
  const ties = low.numbers.filter((value, row) => value !== 0 && value === high.numbers[row]).length;
  return ties >= Math.max(TIED_SHARE * Math.min(low.sorted.length, high.sorted.length), 2 * COMMON_PEOPLE);
}

export function completeOrder(rule: Order, sample: RuleSearchSample): Order {
  const gap = rule.gap ?? gapSettings(rule, sample.column(rule.low), sample.column(rule.high));
  return gap ? { ...rule, gap } : rule;
}

/** A common value at either end that lies far from all others, such as 0 among years, is taken to mean "never". */
function endOf(column: SampleColumn): End {
  const { numbers, sorted, values, isCommon, field } = column;
  for (const value of [sorted[0], sorted[sorted.length - 1]]) {
    if (!isCommon[values.indexOf(value)]) continue;
    const rest = sorted.filter((other) => other !== value);
    const distance = Math.min(Math.abs(rest[0] - value), Math.abs(rest[rest.length - 1] - value));
    // A zero or a negative code among positive numbers need not be far off, as long as it is apart and frequent.
    const isCode =
      value <= 0 &&
      rest[0] > 0 &&
      !field.clock &&
      distance > 5 * field.step(rest[0]) &&
      rest.length < 0.9 * sorted.length;
    if (!isCode && !(distance > (quantile(rest, 0.9) - quantile(rest, 0.1)) / 2 && distance > 5 * field.step(value)))
      continue;
    const without = numbers.map((other) => (other === value ? Number.NaN : other));
    return { column, numbers: without, sorted: rest, placeholder: field.spell([value])[0] };
  }
  return { column, numbers, sorted };
}

/**
 * The low end raised by the least gap between two whole numbers, if many rows have just that gap and next to none a
 * shorter one, as with an age and the years worked since 18.
 */
function withMinGap(low: End, high: End, sample: RuleSearchSample): End {
  if ([low, high].some(({ column: { field } }) => field.clock || field.precision.decimals !== 0)) return low;
  const screened: number[] = [];
  for (let [row, short] = [0, 0]; row < sample.rows && screened.length < SCREENED_ROWS; row++) {
    const gap = high.numbers[row] - low.numbers[row];
    if (gap < LEAST_MIN_GAP && hasTooManyBreaches(screened.length, ++short)) return low;
    if (!Number.isNaN(gap)) screened.push(gap);
  }
  // Numbers of another size, such as an income and an age, have no gap that several rows share.
  const shortest = sortedNumbers(screened).subarray(0, 2 * COMMON_PEOPLE);
  if (!shortest.some((gap, rank) => gap === shortest[rank + COMMON_PEOPLE - 1])) return low;
  const gaps = high.numbers.map((top, row) => top - low.numbers[row]);
  const sorted = sortedNumbers(gaps);
  const minGap = sorted[toleratedBreaches(sorted.length)];
  const rowsAt = (gap: number) => countAtMost(sorted, gap) - countAtMost(sorted, gap - 1);
  const [holders] = peoplePerCode(
    gaps.map((gap) => (gap === minGap ? 0 : -1)),
    1,
    sample.people,
  );
  // Were the edge the tail of a bell curve, the gaps would go on falling by the same ratio.
  const beyond = holders * Math.min(1, rowsAt(minGap) / rowsAt(minGap + 1)) ** 2;
  const justBelow = countAtMost(sorted, minGap - 1) - countBelow(sorted, minGap - EDGE.steps);
  if (!(minGap >= LEAST_MIN_GAP && beyond >= EDGE.rows + EDGE.perRow * justBelow)) return low;
  const raised = (numbers: Float64Array) => numbers.map((value) => value + minGap);
  return { ...low, numbers: raised(low.numbers), sorted: raised(low.sorted), minGap };
}

/** An end's placeholder, if the rows that hold it are out of order. */
function exemption({ column, numbers, placeholder }: End, low: SampleColumn, high: SampleColumn): string | undefined {
  const isCrossed = (row: number) => low.numbers[row] * low.field.unit > high.numbers[row] * high.field.unit;
  const crossed =
    placeholder === undefined ? [] : column.numbers.filter((_, row) => Number.isNaN(numbers[row]) && isCrossed(row));
  return crossed.length >= COMMON_PEOPLE ? placeholder : undefined;
}

function mayCross(low: End, high: End): boolean {
  return low.sorted[low.sorted.length - 1] * low.column.field.unit > high.sorted[0] * high.column.field.unit;
}

/** Chance is measured against the row before. Rows where both are 0 are left out, as they would hide how far apart the rest is. */
function compare(low: End, high: End, most: number): (Evidence & { ties: number; edgeTies: number }) | undefined {
  const [lows, highs] = [levels(low, high), levels(high, low)];
  let [rows, breaches, ties, byChance, others, previous] = [0, 0, 0, 0, 0, Number.NaN];
  for (let row = 0; row < lows.length && rows < most; row++) {
    const [bottom, top] = [lows[row], highs[row]];
    if (Number.isNaN(bottom + top)) continue;
    if (bottom > top && hasTooManyBreaches(rows, ++breaches)) return undefined;
    rows++;
    if (bottom === top) ties++;
    if (bottom === 0 && top === 0) continue;
    if (bottom > previous) byChance++;
    others++;
    previous = top;
  }
  const chance = ((byChance / (others - 1)) * others) / rows;
  return others < 2 ? undefined : { rows, breaches, ties, edgeTies: ties - (rows - others), chance };
}

const daysOf = once(({ numbers }: End) => numbers.map((value) => Math.floor(value / DAY)));

function levels(end: End, other: End): Float64Array {
  return unitsAgainst(end.column.field, other.column.field) === 1 ? end.numbers : daysOf(end);
}

/** Adds the longest gap between two dates, where it is a few whole days and many people reach it. */
function withMaxGap(rule: Order, sample: RuleSearchSample): Order {
  const [low, high] = [sample.column(rule.low), sample.column(rule.high)];
  if (!rule.gap || rule.gap.except || (low.field.clock !== 'days' && high.field.clock !== 'days')) return rule;
  const ordering = new Ordering(rule, low.field, high.field);
  const gaps = low.numbers.map((bottom, row) => ordering.gap(bottom, high.numbers[row]));
  const sorted = sortedNumbers(gaps);
  const maxGap = sorted[sorted.length - 1 - toleratedBreaches(sorted.length)];
  const justBeyond = countAtMost(sorted, maxGap + 1) - countAtMost(sorted, maxGap);
  const [holders] = peoplePerCode(
    gaps.map((gap) => (gap === maxGap ? 0 : -1)),
    1,
    sample.people,
  );
  // The end of a thin tail is no limit: further rows would pass it.
  const isEdge = holders >= Math.max(2 * COMMON_PEOPLE, sorted.length / (maxGap + 1) / 4);
  return maxGap <= SHORT_GAP_DAYS && isEdge && justBeyond <= holders / 100 ? { ...rule, maxGap } : rule;
}

function middle({ sorted, column: { field } }: End): number {
  return field.unit * (quantile(sorted, 0.25) + quantile(sorted, 0.5) + quantile(sorted, 0.75) + quantile(sorted, 0.9));
}

/** Whether a bell curve fitted to the lower half of the gaps would explain so few breaches, yet break the rule in a larger table. */
function mayBeTail(low: End, high: End, evidence: Evidence): boolean {
  const gaps = sortedNumbers(high.numbers.map((top, row) => top - low.numbers[row]));
  const centre = quantile(gaps, 0.5);
  const chance = normalCdf(-centre / (centre - quantile(gaps, 0.16)));
  return chance > 0.001 && evidenceNats({ ...evidence, chance }) < 3;
}

type Gap = NonNullable<RuleOf<'order'>['gap']>;

/** Generators learn a column with so few values exactly, and so its gap to any other. */
const FEW_VALUES = 32;
/** How finely generators are taken to resolve a number. */
const BINS = 32;
/** A value of the high column in this share of the rows is a placeholder, such as 9999-12-31. */
const PLACEHOLDER_SHARE = 0.01;

/**
 * Decides whether `high − low` is worth a feature. It must be much narrower than `high`, and `low` plus the gap of a
 * similar row must still look like `high`: that fails where `high` sits on round numbers or month ends.
 */
function gapSettings(rule: Order, low: SampleColumn, high: SampleColumn): Gap | undefined {
  const { field } = high;
  if (high.values.length <= FEW_VALUES) return undefined;
  const ordering = new Ordering(rule, low.field, field);
  const gapIn = (row: number) => ordering.gap(low.numbers[row], high.numbers[row]);
  const typical = Math.max(PLACEHOLDER_SHARE * high.present, 10 * quantile(sortedNumbers(high.counts), 0.9));
  const except = high.values.filter(
    (value, code) => typeof value === 'number' && high.isCommon[code] && high.counts[code] >= typical,
  );
  const rows = [...low.numbers.keys()]
    .filter((row) => gapIn(row) >= 0 && !except.includes(high.numbers[row]))
    .sort((a, b) => low.numbers[a] - low.numbers[b]);
  const tops = rows.map((row) => high.numbers[row]);
  const gaps = rows.map((row) => gapIn(row) * ordering.highUnits);
  if (!(spread(gaps) < spread(tops) / (field.clock ? 1 : 6))) return undefined;

  // Between a date and a timestamp, the gap is in whole days and the time of day stays as drawn.
  const rhythm = low.field.clock === field.clock ? rhythmOf(high, tops, gaps) : undefined;
  const reach = Math.ceil(rows.length / BINS / 2);
  const made = rows.map((row, i) => {
    const other = Math.min(Math.floor(i / reach) % 2 === 0 ? i + reach : i - reach, rows.length - 1);
    const later = ordering.above(low.numbers[row], gaps[other] / ordering.highUnits, tops[other]);
    return field.round(keepRhythm(field, rhythm, later, gaps[other], tops[other]));
  });
  const isAlike =
    new Set(made).size <= 1.5 * new Set(tops).size && distance(made, tops) <= 0.01 + 1 / Math.sqrt(rows.length);
  if (!isAlike) return undefined;
  return { ...(except.length > 0 && { except: field.spell(except).sort() }), ...(rhythm && { rhythm }) };
}

function spread(values: readonly number[]): number {
  const sorted = sortedNumbers(values);
  return quantile(sorted, 0.9) - quantile(sorted, 0.1);
}

/** The Kolmogorov-Smirnov distance between samples of one size. */
function distance(a: readonly number[], b: readonly number[]): number {
  const [first, second] = [sortedNumbers(a), sortedNumbers(b)];
  const gapAt = (value: number) => Math.abs(countAtMost(first, value) - countAtMost(second, value));
  return [...first, ...second].reduce((most, value) => Math.max(most, gapAt(value)), 0) / a.length;
}

/** The longest period over which the dates are more uneven than their gaps. */
function rhythmOf({ field }: SampleColumn, tops: readonly number[], gaps: readonly number[]): Gap['rhythm'] {
  const unevenness = (values: readonly number[], slots: number, slotsADay: number) => {
    const codes = values.map((value) => ((Math.floor(value * field.unit * slotsADay + 1e-9) % slots) + slots) % slots);
    return (1 - diversity(countCodes(codes, slots))) * slots - 1 - (3 * slots) / values.length;
  };
  const hasRhythm = (slots: number, slotsADay: number) =>
    unevenness(tops, slots, slotsADay) > Math.max(0.02, unevenness(gaps, slots, slotsADay) / 2);
  if (!field.isDate) return undefined;
  if (hasRhythm(7, 1)) return 'week';
  return field.clock === 'seconds' && hasRhythm(24, 24) ? 'day' : undefined;
}
