import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import { calendarDate } from '../../schema/kinds/calendar.js';
import type { RuleOf } from '../../schema/rule.js';
import { DAY, type Field } from '../fields.js';
import type { RepairColumn } from '../repair-column.js';
import type { Resolver, RuleSolver } from '../solver.js';

export type Elapsed = RuleOf<'elapsed'>;

const YEAR_DAYS = 365.2425;
const UNIT_DAYS = {
  years: YEAR_DAYS,
  calendarYears: YEAR_DAYS,
  months: YEAR_DAYS / 12,
  calendarMonths: YEAR_DAYS / 12,
  calendarDays: 1,
};
/** Costs, in ranks from 0 to 1. The count is what analyses use, and the later date often has a season, so the start moves first. */
const COSTS = { count: 0.3, start: 0, end: 0.1, outside: 1 };
/** How many of a column's drawn dates are tried, and how many made-up ones. */
const TRIES = 12;

/** An age or a tenure: the whole years, months or other periods between two dates. */
export function elapsedSolver(rule: Elapsed, { field, refuse }: Resolver): RuleSolver {
  if ((rule.end === undefined) === (rule.until === undefined)) throw refuse('it needs one of "end" and "until"');
  const members = [rule.column, rule.start, ...(rule.end === undefined ? [] : [rule.end])].map(field);
  const [column, ...ends] = members;
  if (!column.isNumber || column.clock) throw refuse(`"${column.name}" is not a number`);
  const unfit = ends.find((end) => !end.isDate && !(rule.unit === 'calendarYears' && end.isNumber && !end.clock));
  if (unfit) throw refuse(`"${unfit.name}" is not a date`);
  const count = counterOf(rule, ends[0], ends[1]);
  return {
    rule,
    members,
    bind(columns, { random }) {
      for (const cells of columns) cells.isInFormula = true;
      const [counts, starts, stops] = columns;
      const computed = (row: number) => count(starts.number(row), stops?.number(row) ?? 0);
      const offers = (row: number) => {
        const [wanted, start, stop] = [counts.number(row), starts.number(row), stops?.number(row) ?? 0];
        const span = (computed(row) - wanted) * daysIn(rule.unit);
        const newStart = dateNear(starts, row, span, rule, (date) => count(date, stop) === wanted, random);
        const newStop = stops && dateNear(stops, row, -span, rule, (date) => count(start, date) === wanted, random);
        return [
          { cells: counts, bias: COSTS.count, value: computed(row) },
          { cells: starts, bias: COSTS.start, value: newStart },
          { cells: stops, bias: COSTS.end, value: newStop },
        ];
      };
      return {
        deduce: (row) =>
          columns.slice(1).every(({ fixed }) => fixed[row]) && counts.settle(row, counts.nearest(computed(row))),
        holds: (row) => !(Math.abs(computed(row) - counts.number(row)) > 0),
        repair(row) {
          const priced = offers(row).flatMap(({ cells, bias, value }) => {
            if (value === undefined || !cells.accepts(row, value)) return [];
            const cost = cells.cost(cells.number(row), value) + bias + cells.changePenalty;
            return [{ cells, value, cost: cells.spans(value) ? cost : cost + COSTS.outside }];
          });
          const [best] = priced.sort((a, b) => a.cost - b.cost);
          if (best?.cells.move(row, best.value)) return;
          // Where conditions leave no single change, the next sweep starts from other dates.
          const isNumber = (value: unknown) => typeof value === 'number';
          random.shuffle([...columns]).some((cells) => cells.borrow(row, isNumber, random));
        },
      };
    },
  };
}

export function daysIn(unit: Elapsed['unit']): number {
  return typeof unit === 'number' ? unit : UNIT_DAYS[unit];
}

/** A cell in days since 1970. A plain number is a year, and stands for its middle. */
export function dayOf(field: Field, value: number): number {
  if (field.clock) return field.clock === 'days' ? value : value / DAY;
  return (value - 1969.5) * YEAR_DAYS;
}

/** Counts the units between two cells. Without an `end` column, the second cell is ignored. */
export function counterOf({ unit, until, constant = 0 }: Elapsed, start: Field, end?: Field) {
  const fixedDay = Date.parse(until ?? '') / (1000 * DAY);
  return (first: number, last: number): number => {
    const [from, to] = [dayOf(start, first), end ? dayOf(end, last) : fixedDay];
    // The margin allows for rounding error in a difference of timestamps.
    if (typeof unit === 'number') return Math.floor((to - from) / unit + 1e-9) + constant;
    if (unit === 'calendarDays') return Math.floor(to) - Math.floor(from) + constant;
    const [a, b] = [calendarDate(Math.floor(from)), calendarDate(Math.floor(to))];
    if (unit === 'calendarYears') return b.year - a.year + constant;
    const months = 12 * (b.year - a.year) + b.month - a.month - Number(unit !== 'calendarMonths' && b.day < a.day);
    return (unit === 'years' ? Math.floor(months / 12) : months) + constant;
  };
}

/**
 * A date about `days` from the row's own that fits. Another row's date is preferred, as it has a usual weekday and day
 * of the month; a move by whole weeks comes next.
 */
function dateNear(
  cells: RepairColumn,
  row: number,
  days: number,
  { unit }: Elapsed,
  fits: (date: number) => boolean,
  random: Random,
) {
  if (cells.fixed[row]) return undefined;
  const { field, sorted } = cells;
  const own = cells.number(row);
  const perDay = field.clock ? 1 / field.unit : 1 / YEAR_DAYS;
  const [target, reach] = [own + days * perDay, daysIn(unit) * perDay];
  const [first, end] = [countAtMost(sorted, target - reach), countAtMost(sorted, target + reach)];
  const works = (date: number) => fits(date) && cells.accepts(row, date);
  // With few dates to choose from, the same ones would come up again and again. Known dates are people's own.
  for (let i = 0; i < TRIES && end - first >= TRIES && !cells.hasKnownCells; i++) {
    const date = sorted[first + random.integer(end - first)];
    if (works(date)) return date;
  }
  const made = Array.from({ length: TRIES }, (_, i) => {
    const exact = days + (i === 0 ? 0 : 2 * random.uniform() - 1) * daysIn(unit);
    const period = i < TRIES / 2 && daysIn(unit) >= 7 ? 7 : Math.min(1, daysIn(unit));
    return field.round(own + Math.round(exact / period) * period * perDay);
  });
  return [...made, field.round(target)].find(works);
}
