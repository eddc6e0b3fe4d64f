import { countCodes } from '../../math/arrays.js';
import { normalCdf } from '../../math/normal.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import type { RuleOf } from '../../schema/rule.js';
import { areComparable, keepRhythm, unitsAgainst } from '../kinds/order.js';
import type { AdoptedRules } from './adopted.js';
import { Reachability } from './adopted.js';
import { diversity, type Evidence, evidenceNats, hasTooManyBreaches, isSignificant } from './evidence.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

type Order = RuleOf<'order'>;

const SCREENED_ROWS = 250;
/** An ordering that unrelated columns would break less often than this only says that their ranges hardly overlap. */
const LEAST_CHANCE = 0.05;
/** Below this many rows, correlated numbers can keep their order by luck. */
const FEW_ROWS = 300;

/** Adopts `low <= high`, between the closest pairs first and leaving out what follows from them or from a sum. */
export function findOrders(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const columns = sample.columns.filter(
    ({ field, values, name }) => field.isNumber && values.length > 2 && !adopted.derived.has(name),
  );
  const candidates: { low: SampleColumn; high: SampleColumn; chance: number; distance: number }[] = [];
  for (const low of columns) {
    for (const high of columns) {
      const screen = low !== high && areComparable(low.field, high.field) && compare(low, high, SCREENED_ROWS);
      if (!screen || screen.chance < LEAST_CHANCE / 2) continue;
      candidates.push({ low, high, chance: screen.chance, distance: middle(high) - middle(low) });
    }
  }

  const below = new Reachability();
  for (const rule of adopted.rules) if (rule.kind === 'order') below.add(rule.low, rule.high);
  const gapped = new Set(adopted.rules.flatMap((rule) => (rule.kind === 'order' && rule.gap ? [rule.high] : [])));
  for (const { low, high } of candidates.sort((a, b) => a.distance - b.distance || b.chance - a.chance)) {
    if (below.joins(low.name, high.name)) continue;
    const evidence = compare(low, high, sample.rows);
    if (!evidence || evidence.chance < LEAST_CHANCE || !isSignificant(sample, [low, high], evidence)) continue;
    if (evidence.rows < FEW_ROWS && !low.field.clock && mayBeTail(low, high, evidence)) continue;
    below.add(low.name, high.name);
    // A part stays below its total by the formula's own limits.
    if (adopted.computes(low.name, high.name) || adopted.determines.joins(low.name, high.name)) continue;
    const rule: Order = { kind: 'order', low: low.name, high: high.name, ...(evidence.ties === 0 && { strict: true }) };
    const complete =
      gapped.has(high.name) || adopted.shareFormula(low.name, high.name) ? rule : completeOrder(rule, sample);
    if (complete.gap) gapped.add(high.name);
    adopted.add(complete);
  }
}

export function completeOrder(rule: Order, sample: RuleSearchSample): Order {
  const gap = rule.gap ?? gapSettings(sample.column(rule.low), sample.column(rule.high));
  return gap ? { ...rule, gap } : rule;
}

/** Chance is measured against the row before. Rows where both are 0 are left out, as they would hide how far apart the rest is. */
function compare(low: SampleColumn, high: SampleColumn, most: number): (Evidence & { ties: number }) | undefined {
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
  return others < 2 ? undefined : { rows, breaches, ties, chance: ((byChance / (others - 1)) * others) / rows };
}

const days = new WeakMap<SampleColumn, Float64Array>();

function levels(column: SampleColumn, other: SampleColumn): Float64Array {
  const units = unitsAgainst(column.field, other.field);
  if (units === 1) return column.numbers;
  const values = days.get(column) ?? column.numbers.map((value) => Math.floor(value / units));
  days.set(column, values);
  return values;
}

function middle({ sorted, field }: SampleColumn): number {
  return field.unit * (quantile(sorted, 0.25) + quantile(sorted, 0.5) + quantile(sorted, 0.75) + quantile(sorted, 0.9));
}

/** Whether a bell curve fitted to the lower half of the gaps would explain so few breaches, yet break the rule in a larger table. */
function mayBeTail(low: SampleColumn, high: SampleColumn, evidence: Evidence): boolean {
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
function gapSettings(low: SampleColumn, high: SampleColumn): Gap | undefined {
  const { field } = high;
  if (low.field.clock !== field.clock || high.values.length <= FEW_VALUES) return undefined;
  const typical = Math.max(PLACEHOLDER_SHARE * high.present, 10 * quantile(sortedNumbers(high.counts), 0.9));
  const except = high.values.filter(
    (value, code) => typeof value === 'number' && high.isCommon[code] && high.counts[code] >= typical,
  );
  const rows = [...low.numbers.keys()]
    .filter((row) => low.numbers[row] <= high.numbers[row] && !except.includes(high.numbers[row]))
    .sort((a, b) => low.numbers[a] - low.numbers[b]);
  const tops = rows.map((row) => high.numbers[row]);
  const gaps = rows.map((row) => high.numbers[row] - low.numbers[row]);
  if (!(spread(gaps) < spread(tops) / (field.clock ? 1 : 6))) return undefined;

  const rhythm = rhythmOf(high, tops, gaps);
  const reach = Math.ceil(rows.length / BINS / 2);
  const made = rows.map((row, i) => {
    const other = Math.min(Math.floor(i / reach) % 2 === 0 ? i + reach : i - reach, rows.length - 1);
    return field.round(keepRhythm(field, rhythm, low.numbers[row] + gaps[other], gaps[other], tops[other]));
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
  if (field.clock !== 'days' && field.clock !== 'seconds') return undefined;
  if (hasRhythm(7, 1)) return 'week';
  return field.clock === 'seconds' && hasRhythm(24, 24) ? 'day' : undefined;
}
