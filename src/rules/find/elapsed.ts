import { sortedNumbers } from '../../math/sorting.js';
import { DAY } from '../fields.js';
import { counterOf, dayOf, daysIn, type Elapsed } from '../kinds/elapsed.js';
import type { AdoptedRules } from './adopted.js';
import { type Evidence, hasTooManyBreaches, isSignificant } from './evidence.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

/** Ways of counting that give nearly the same number, the most usual first. Numbers are periods in days. */
const UNITS: readonly (readonly Elapsed['unit'][])[] = [
  ['years', 'calendarYears', 365.25, 365, 365.2425],
  ['months', 'calendarMonths', 30, 30.44, 30.4375, 365.2425 / 12],
  [7],
  ['calendarDays', 1],
  [1 / 24],
  [1 / 1440],
];
const SCREENED_ROWS = 40;
/** Rows on which the ways of counting are compared, before the best is checked on all. */
const FITTED_ROWS = 1000;
/** How many days are tried as the fixed date of an age. */
const FIXED_DAYS = 24;

/** Adopts ages and tenures: whole periods between two dates, or between a date and a fixed day. */
export function findElapsed(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const dates = sample.columns.filter(({ field, values }) => field.isDate && values.length > 1);
  if (dates.length === 0) return;
  const counts = sample.columns.filter(
    ({ field, values }) => field.isNumber && !field.clock && values.length > 2 && field.step(1) >= 1,
  );
  const years = counts.filter(({ sorted }) => sorted[0] >= 1800 && sorted[sorted.length - 1] <= 2200);
  const ends = [...dates, ...years];
  const spans = [
    ...ends.flatMap((start) =>
      ends.filter((end) => end !== start && (start.field.clock || end.field.clock)).map((end) => [start, end]),
    ),
    ...dates.map((start) => [start]),
  ];
  for (const column of counts) {
    for (const span of spans) {
      if (adopted.decided.has(column.name) || span.includes(column)) continue;
      const members = [column, ...span];
      const drafts = UNITS.flatMap((units) => draftsOf(members, units));
      const fits = drafts.flatMap((rule) => check(rule, members, FITTED_ROWS) ?? []);
      // Ways of counting that differ in a few rows only are told apart on all of them.
      const fewest = Math.min(...fits.map(({ breaches }) => breaches));
      const checked = fits
        .filter(({ breaches }) => breaches <= fewest + 1)
        .flatMap(({ rule }) => check(rule, members, sample.rows) ?? []);
      const [best] = checked.sort((a, b) => a.breaches - b.breaches);
      if (best && isSignificant(sample, members, best, drafts.length)) adopted.add(best.rule);
    }
  }
}

function draftsOf(members: readonly SampleColumn[], units: readonly Elapsed['unit'][]): Elapsed[] {
  const [column, start, end] = members;
  const period = daysIn(units[0]);
  // Between two dates, a count of days is a plain difference.
  if (period <= 1 && !members.some(({ field }) => field.clock === 'seconds') && end) return [];
  const isByYear = members.slice(1).some(({ field }) => !field.clock);
  const rule = { kind: 'elapsed', column: column.name, start: start.name } as const;
  const usable = units.filter((unit) => !isByYear || unit === 'calendarYears');

  // The day on which the count reached its value lies within a period before the end.
  const reached = (rows: number) =>
    sortedNumbers(
      column.numbers.subarray(0, rows).map((count, row) => {
        const last = end ? dayOf(end.field, end.numbers[row]) : 0;
        return dayOf(start.field, start.numbers[row]) + count * period - last;
      }),
    );
  const screened = reached(
    (SCREENED_ROWS * column.numbers.length) / Math.max(1, Math.min(...members.map(({ present }) => present))),
  );
  const [low, high] = [screened[2], screened[screened.length - 3]];
  const slack = (2 + 0.02 * Math.abs(column.sorted[column.sorted.length >> 1])) * period;
  if (end) {
    if (!(low >= -slack && high <= slack + period)) return [];
    return [0, 1].flatMap((constant) =>
      usable.map((unit) => ({ ...rule, end: end.name, unit, ...(constant && { constant }) })),
    );
  }
  if (period <= 1 || !(high - low <= 1.1 * period + (period < 100 ? slack : 0))) return [];
  const all = reached(column.numbers.length);
  const latest = Math.floor(all[Math.floor(0.99 * (all.length - 1))]);
  if (!(Math.abs(latest) < 200_000)) return [];
  const days = Array.from({ length: FIXED_DAYS }, (_, i) =>
    new Date((latest + i - 3) * DAY * 1000).toISOString().slice(0, 10),
  );
  // Where several days fit, the turn of a month is the likeliest. A count that gives back the year is a look-up.
  const isTurn = (day: string) => Number(/-(01|30|31)$/.test(day));
  if (column.sorted[0] >= 1800) return [];
  return days
    .sort((a, b) => isTurn(b) - isTurn(a))
    .flatMap((until) => usable.map((unit) => ({ ...rule, until, unit })));
}

/** Chance is measured by giving each row the count of the one before. */
function check(
  rule: Elapsed,
  [column, start, end]: readonly SampleColumn[],
  most: number,
): (Evidence & { rule: Elapsed }) | undefined {
  const count = counterOf(rule, start.field, end?.field);
  let [rows, breaches, byChance, previous] = [0, 0, 0, Number.NaN];
  for (let row = 0; row < column.numbers.length && rows < most; row++) {
    const [own, first, last] = [column.numbers[row], start.numbers[row], end?.numbers[row] ?? 0];
    if (Number.isNaN(own + first + last)) continue;
    const computed = count(first, last);
    if (computed !== own && hasTooManyBreaches(rows, ++breaches)) return undefined;
    if (computed !== previous) byChance++;
    previous = own;
    rows++;
  }
  return { rule, rows, breaches, chance: byChance / Math.max(1, rows) };
}
