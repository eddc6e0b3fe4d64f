import { once } from '../../base/once.js';
import { countCodes, cumulative, indices, mean, sum, variance } from '../../math/arrays.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import { type Feature, NO_LABEL } from '../feature.js';
import { weekdayOf } from '../kinds/calendar.js';
import { type Cycles, MONTH_PLACES, placeInMonth, placeInYear, remembered, YEAR_PLACES } from '../kinds/date-cycles.js';

/** Something measured on some days. Days are the units, since rows of one day or one birth date are not independent. */
interface Series {
  /** Ascending. */
  readonly days: Float64Array;
  readonly values: Float64Array;
}

/** A series without its trend, and the variance that it had with it. */
interface Residuals extends Series {
  readonly spread: number;
}

/** Some places of a cycle, from `start` up to `end`, which may lie in the next turn. */
type Stretch = readonly [start: number, end: number];

/** A stretch is compared with the rest only if both have this many days. */
const LEAST_DAYS = 8;
/** With under ten people's dates to a month, as for forty birth dates on many rows, most months would be rare. */
const LEAST_PERSON_DAYS = 120;
/** Squared z beyond what the best of all comparisons reaches by chance. About one table in a hundred passes falsely. */
const MARGIN = 6;
/** A stretch matters if it explains this share of a series' variance. */
const LEAST_EXPLAINED = 0.004;
/** What changes more slowly than over half a cycle on either side, in days, is the trend. */
const REACH = { year: 183, month: 15 };
/** A holiday is at most this many days long. */
const LONGEST_HOLIDAY = 14;
const MOST_HOLIDAYS = 3;
const MOST_MONTH_STRETCHES = 4;
/** Labels with this share of the rows are compared, the commonest few of each column. */
const LABELS = { leastShare: 0.05, most: 4 };
/** Dates are counted over the span between these quantiles, which leaves out stray ones. */
const SPAN = [0.01, 0.99];
const LONGEST_SPAN_DAYS = 40_000;
/** With this many rows in each month of the span, the weeks alone show how many rows each season has. */
const DENSE_MONTH_ROWS = 60;

/**
 * The parts of the year and of the month in which there are more rows, or other columns differ, beyond the trend.
 * `days` has each row's day, or NaN, and `owners` its person. `isDaily` is false for dates on one day of the month.
 */
export function findCycles(
  days: Float64Array,
  owners: ArrayLike<number>,
  outcomes: readonly Float64Array[],
  isDaily: boolean,
): Cycles {
  const sorted = sortedNumbers(days);
  const distinct = sorted.filter((day, i) => day !== sorted[i - 1]);
  if (distinct.length < 2 * LEAST_DAYS) return {};
  const codes = Int32Array.from(days, (day) => (Number.isNaN(day) ? NO_LABEL : countAtMost(distinct, day) - 1));
  const personDays = new Set(Array.from(codes, (code, row) => (code < 0 ? -1 : owners[row] * distinct.length + code)));
  if (personDays.size < LEAST_PERSON_DAYS) return {};
  const means = outcomes.map((outcome) => dailyMeans(distinct, codes, outcome));
  const counts = isDaily ? dailyCounts(days, owners, sorted) : [];
  const isDense = counts.some((series) => (30 * sorted.length) / series.days.length >= DENSE_MONTH_ROWS);
  const [slowMeans, slowCounts] = [means, isDense ? [] : counts].map((all) => detrended(all, REACH.year));
  const quick = isDaily ? detrended([...means, ...counts], REACH.month) : [];
  const weekly = new Scan(quick, 7, weekdayOf);
  const keepsWeekday = weekly.take(stretchesOf(7, 6)) !== undefined;

  const [inYear, inMonth] = [placeInYear, placeInMonth].map(remembered);
  const monthOf = (day: number) => Math.floor(inYear(day) / MONTH_PLACES);
  const months = indices(12).map((month) => month * MONTH_PLACES);
  const yearly = new Scan([...slowMeans, ...slowCounts], YEAR_PLACES, inYear);
  const isSeasonal = yearly.take(stretchesOf(YEAR_PLACES, 6 * MONTH_PLACES, MONTH_PLACES)) !== undefined;
  // Within months, so that the edge of a season is not taken for a holiday.
  const holidays = isDaily ? new Scan(slowMeans, YEAR_PLACES, inYear) : undefined;
  holidays?.removeMeans(monthOf, 12);
  const monthly = new Scan(quick, MONTH_PLACES, inMonth);
  if (keepsWeekday) monthly.removeMeans(weekdayOf, 7);
  if (isSeasonal) monthly.removeMeans(monthOf, 12);
  const monthCuts = monthly.cuts(stretchesOf(MONTH_PLACES, 15), MOST_MONTH_STRETCHES);
  if (monthCuts.length > 0) holidays?.removeMeans(inMonth, MONTH_PLACES);
  const holidayCuts = holidays?.cuts(stretchesOf(YEAR_PLACES, LONGEST_HOLIDAY), MOST_HOLIDAYS) ?? [];

  const seasonCuts = [...new Set([...(isSeasonal ? months : []), ...holidayCuts])].sort((a, b) => a - b);
  const twoDigits = (count: number) => String(Math.floor(count) + 1).padStart(2, '0');
  const seasons = seasonCuts.map((place) => `${twoDigits(place / MONTH_PLACES)}-${twoDigits(place % MONTH_PLACES)}`);
  return {
    ...(seasons.length > 0 && { seasons }),
    ...(monthCuts.length > 0 && { monthParts: monthCuts.map((place) => place + 1) }),
    ...(keepsWeekday && seasons.length + monthCuts.length > 0 && { keepsWeekday }),
  };
}

/** A column as numbers that can be averaged: the ranks of its numbers, and flags for its common labels and gaps. */
export function outcomesOf(feature: Feature): Float64Array[] {
  if (feature.kind === 'number') {
    const sorted = sortedNumbers(feature.values);
    const ranks = feature.values.map((value) => (Number.isNaN(value) ? value : countAtMost(sorted, value)));
    const gaps = feature.values.map((value) => Number(Number.isNaN(value)));
    return mean(gaps) >= LABELS.leastShare ? [ranks, gaps] : [ranks];
  }
  const codes = feature.codes.map((code) => code - NO_LABEL);
  const counts = countCodes(codes, feature.labels.length + 1);
  const common = [...counts.keys()].filter((code) => counts[code] >= LABELS.leastShare * codes.length);
  const isPair = common.length === 2 && counts[common[0]] + counts[common[1]] === codes.length;
  return common
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, isPair ? 1 : LABELS.most)
    .map((label) => Float64Array.from(codes, (code) => Number(code === label)));
}

function dailyMeans(distinct: Float64Array, codes: Int32Array, outcome: Float64Array): Series {
  const [totals, counts] = [new Float64Array(distinct.length), new Float64Array(distinct.length)];
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] === NO_LABEL || Number.isNaN(outcome[row])) continue;
    totals[codes[row]] += outcome[row];
    counts[codes[row]]++;
  }
  const isSeen = (_: number, code: number) => counts[code] > 0;
  const values = totals.map((total, code) => total / counts[code]);
  return counts.includes(0)
    ? { days: distinct.filter(isSeen), values: values.filter(isSeen) }
    : { days: distinct, values };
}

/** The root of the number of people on each day of the span, which evens out its variance. */
function dailyCounts(days: Float64Array, owners: ArrayLike<number>, sorted: Float64Array): Series[] {
  const [first, last] = SPAN.map((level) => Math.round(quantile(sorted, level)));
  if (last - first > LONGEST_SPAN_DAYS) return [];
  const counts = new Float64Array(last - first + 1);
  const seen = new Set<number>();
  days.forEach((day, row) => {
    const key = owners[row] * counts.length + day - first;
    if (day >= first && day <= last && seen.size < seen.add(key).size) counts[day - first]++;
  });
  return [{ days: counts.map((_, i) => first + i), values: counts.map(Math.sqrt) }];
}

function stretchesOf(places: number, longest: number, unit = 1): Stretch[] {
  const stretches: Stretch[] = [];
  for (let start = 0; start < places; start += unit) {
    for (let length = unit; length <= longest; length += unit) stretches.push([start, start + length]);
  }
  return stretches;
}

/** Looks for stretches of a cycle in which some series is higher or lower than in the rest: a scan statistic. */
class Scan {
  private readonly series: (Residuals & { readonly places: Int32Array })[];

  constructor(
    series: readonly Residuals[],
    private readonly size: number,
    placeOf: (day: number) => number,
  ) {
    const placesOf = byDays(placeOf);
    this.series = series.map((one) => ({ ...one, values: one.values.slice(), places: placesOf(one.days) }));
  }

  removeMeans(groupOf: (day: number) => number, groups: number): void {
    const groupsOf = byDays(groupOf);
    for (const { days, values } of this.series) centre(values, groupsOf(days), groups);
  }

  /** The places at which the clearest few stretches start and end. */
  cuts(stretches: readonly Stretch[], most: number): number[] {
    const cuts = new Set<number>();
    for (let found = 0; found < most; found++) {
      const stretch = this.take(stretches);
      if (!stretch) break;
      for (const place of stretch) cuts.add(place % this.size);
    }
    return [...cuts].sort((a, b) => a - b);
  }

  /** The clearest stretch, if chance does not explain it. Its effect is then taken out of every series. */
  take(stretches: readonly Stretch[]): Stretch | undefined {
    const least = 2 * Math.log(stretches.length * this.series.length) + MARGIN;
    const found = this.series
      .map((series) => ({ series, ...this.clearest(series, stretches) }))
      .filter(({ score }) => score > least)
      .sort((a, b) => b.score - a.score)
      .find(({ series, score, stretch }) => {
        const rest = centre(series.values.slice(), this.sides(series.places, stretch), 2);
        return score / serialInflation(rest) > least;
      });
    if (found) for (const { values, places } of this.series) centre(values, this.sides(places, found.stretch), 2);
    return found?.stretch;
  }

  private sides(places: Int32Array, [start, end]: Stretch): Int32Array {
    return places.map((place) => Number((place - start + this.size) % this.size < end - start));
  }

  private clearest({ values, places, spread }: Scan['series'][number], stretches: readonly Stretch[]) {
    const { size } = this;
    const moments = [0, 1, 2].map(() => new Float64Array(2 * size));
    values.forEach((value, i) => {
      moments[0][places[i]]++;
      moments[1][places[i]] += value;
      moments[2][places[i]] += value * value;
    });
    const [counts, totals, squares] = moments.map((moment) => cumulative(moment.copyWithin(size, 0, size)));
    let best = { score: 0, stretch: stretches[0] };
    for (const stretch of stretches) {
      const [start, end] = stretch;
      const inside = counts[end] - counts[start];
      const outside = values.length - inside;
      if (Math.min(inside, outside) < LEAST_DAYS) continue;
      const total = totals[end] - totals[start];
      const gap = total / inside - (totals[size] - total) / outside;
      const explained = (gap * gap * inside * outside) / values.length;
      if (!(explained > LEAST_EXPLAINED * spread * values.length)) continue;
      // A few outlying days raise the variance inside the stretch, and so cannot pass for a pattern.
      const within = (squares[end] - squares[start]) / inside - (total / inside) ** 2;
      const pooled = Math.max(squares[size] - explained, 1e-9 * explained) / values.length;
      const score = (gap * gap) / (Math.max(within, pooled) / inside + pooled / outside);
      if (score > best.score) best = { score, stretch };
    }
    return best;
  }
}

/** Most series share their days. */
function byDays(numberOf: (day: number) => number): (days: Float64Array) => Int32Array {
  return once((days) => new Int32Array(days).map(numberOf));
}

function detrended(series: readonly Series[], reach: number): Residuals[] {
  return series
    .filter(({ days }) => days.length >= 2 * LEAST_DAYS)
    .map(({ days, values }) => ({ days, values: withoutTrend(days, values, reach), spread: variance(values) }));
}

/** Takes each group's mean out of the values, in place. */
function centre(values: Float64Array, groups: Int32Array, groupCount: number): Float64Array {
  const counts = countCodes(groups, groupCount);
  const totals = new Float64Array(groupCount);
  for (let i = 0; i < values.length; i++) totals[groups[i]] += values[i];
  for (let i = 0; i < values.length; i++) values[i] -= totals[groups[i]] / counts[groups[i]];
  return values;
}

/** A local line needs about this many days on either side, or it would follow each of them. */
const TREND_NEIGHBOURS = 10;

/** Residuals from a line through the days within `reach`. At the ends the window keeps its width. */
function withoutTrend(days: Float64Array, values: Float64Array, leastReach: number): Float64Array {
  const times = days.map((day) => day - days[0]);
  const span = times[times.length - 1];
  const reach = Math.max(leastReach, (TREND_NEIGHBOURS * span) / times.length);
  const [xs, ys] = [cumulative(times), cumulative(values)];
  const [xxs, xys] = [times, values].map((factors) => cumulative(times.map((time, i) => time * factors[i])));
  let [first, end] = [0, 0];
  return values.map((value, i) => {
    const from = Math.max(0, Math.min(times[i] - reach, span - 2 * reach));
    while (times[first] < from) first++;
    while (end < times.length && times[end] <= from + 2 * reach) end++;
    const count = end - first;
    const [x, y] = [(xs[end] - xs[first]) / count, (ys[end] - ys[first]) / count];
    const spread = (xxs[end] - xxs[first]) / count - x * x;
    const slope = count > 2 ? ((xys[end] - xys[first]) / count - x * y) / spread : 0;
    return value - y - slope * (times[i] - x);
  });
}

/** How much the likeness of neighbouring days raises the variance of a mean, as in an AR(1) process. */
function serialInflation(residuals: Float64Array): number {
  const lagged = sum(residuals.subarray(1).map((value, i) => value * residuals[i]));
  const correlation = Math.max(0, lagged / sum(residuals.map((value) => value * value)) || 0);
  return (1 + correlation) / (1 - correlation);
}
