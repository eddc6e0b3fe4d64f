import { countCodes } from '../../math/arrays.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import type { RuleOf } from '../../schema/rule.js';
import { keepRhythm } from '../kinds/order.js';
import { diversity } from './evidence.js';
import type { Observed } from './search-sample.js';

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
export function gapSettings(low: Observed, high: Observed): Gap | undefined {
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
function rhythmOf({ field }: Observed, tops: readonly number[], gaps: readonly number[]): Gap['rhythm'] {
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
