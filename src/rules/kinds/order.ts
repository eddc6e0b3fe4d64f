import { once } from '../../base/once.js';
import { rowsWhere, take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { argsort, countAtMost } from '../../math/sorting.js';
import type { Allowed } from '../../schema/feature.js';
import type { RuleOf } from '../../schema/rule.js';
import { DAY, type Field } from '../fields.js';
import type { RepairColumn } from '../repair-column.js';
import type { RepairStep, Resolver, RuleSolver } from '../solver.js';
import { type CellValue, featureOf, hasLabels, valuesOf } from '../values.js';

type Order = RuleOf<'order'>;

/** The gap of a row whose high value is one of `gap.except`. */
const NO_GAP = 'unrelated';

export function orderSolver(rule: Order, { field, refuse }: Resolver): RuleSolver {
  const [high, low] = [field(rule.high), field(rule.low)];
  if (!areComparable(low, high)) throw refuse('its columns are not both numbers, both dates or both times');
  if ((rule.minGap ?? 0) > (rule.maxGap ?? Infinity)) throw refuse('its "minGap" exceeds its "maxGap"');
  if (rule.minGap !== undefined && rule.strict) throw refuse('it takes "strict" or "minGap", but not both');
  const ordering = new Ordering(rule, low, high);
  const except = new Set(high.read(rule.gap?.except ?? []));
  const gapField = low.clock === high.clock ? finer(low, high) : low.clock === 'days' ? low : high;
  const gapOf = (top: CellValue, bottom: CellValue) => {
    if (except.has(top)) return NO_GAP;
    const gap = typeof top === 'number' && typeof bottom === 'number' ? ordering.gap(bottom, top) : Number.NaN;
    return gap >= 0 ? gapField.spellable(gap) : null;
  };
  const name = `${high.name} − ${low.name}`;
  const model = { kind: 'number', name, values: new Float64Array(), precision: gapField.precision } as const;
  return {
    rule,
    members: [high, low],
    extra:
      rule.gap &&
      (([tops, bottoms]) =>
        featureOf(
          model,
          tops.map((top, row) => gapOf(top, bottoms[row])),
        )),
    narrow([tops, bottoms]) {
      if (low.clock !== high.clock || rule.exceptLow !== undefined || rule.exceptHigh !== undefined) return [];
      const inward = (to: Field, bound: number, side: 1 | -1) =>
        rule.strict && low.step(0) === high.step(0) ? to.beside(bound, side) : bound + side * ordering.minGap;
      return [
        isNumbersOnly(bottoms) ? within(inward(high, bottoms.ranges[0][0], 1), Infinity) : undefined,
        isNumbersOnly(tops) ? within(-Infinity, inward(low, tops.ranges[tops.ranges.length - 1][1], -1)) : undefined,
      ];
    },
    bind: ([tops, bottoms], { random, extra }) => ({
      ...orderStep(ordering, tops, bottoms, random),
      applyGap: extra && gapApplier(ordering, tops, bottoms, valuesOf(extra), except, random),
    }),
  };
}

/** Compares a row's two numbers. A timestamp meets a date as its day. */
export class Ordering {
  readonly lowUnits: number;
  readonly highUnits: number;
  /** The numbers that mean "never", or NaN. */
  readonly placeholders: readonly [low: number, high: number];
  /** In the units of `gap`. */
  readonly minGap: number;
  readonly maxGap: number;

  constructor(
    readonly rule: Order,
    low: Field,
    high: Field,
  ) {
    [this.lowUnits, this.highUnits] = [unitsAgainst(low, high), unitsAgainst(high, low)];
    const numberOf = (field: Field, text?: string) => field.toNumber(field.read([text ?? null])[0]);
    this.placeholders = [numberOf(low, rule.exceptLow), numberOf(high, rule.exceptHigh)];
    // The margins allow for rounding error in the difference.
    this.minGap = ((rule.minGap ?? 0) / (low.unit * this.lowUnits)) * (1 - 1e-9);
    this.maxGap = ((rule.maxGap ?? Infinity) / (low.unit * this.lowUnits)) * (1 + 1e-9);
  }

  /** NaN where the rule says nothing about the row. */
  gap(bottom: number, top: number): number {
    if (bottom === this.placeholders[0] || top === this.placeholders[1]) return Number.NaN;
    return level(top, this.highUnits) - level(bottom, this.lowUnits);
  }

  /** The high number at a gap from a low one. Beside a date, a timestamp keeps the time of day of `top`. */
  above(bottom: number, gap: number, top: number): number {
    return (level(bottom, this.lowUnits) + gap) * this.highUnits + (top - level(top, this.highUnits) * this.highUnits);
  }

  below(top: number, gap: number, bottom: number): number {
    return (level(top, this.highUnits) - gap) * this.lowUnits + (bottom - level(bottom, this.lowUnits) * this.lowUnits);
  }

  isCrossed = (bottom: number, top: number): boolean => this.isShort(this.gap(bottom, top));

  isBreach = (bottom: number, top: number): boolean => {
    const gap = this.gap(bottom, top);
    return this.isShort(gap) || gap > this.maxGap;
  };

  private isShort(gap: number): boolean {
    return gap < this.minGap || (gap === this.minGap && this.rule.strict === true);
  }
}

function level(value: number, units: number): number {
  return units === 1 ? value : Math.floor(value / units);
}

export function areComparable(a: Field, b: Field): boolean {
  return a.isNumber && b.isNumber && (a.clock === b.clock || (a.isDate && b.isDate));
}

/** How many of a field's units make one of those it is compared in: a timestamp meets a date as its day. */
export function unitsAgainst(field: Field, other: Field): number {
  return field.clock === 'seconds' && other.clock === 'days' ? DAY : 1;
}

/** Moves a date to the nearest one with the time of day or weekday of `drawn`, if the gap is long enough to hide it. */
export function keepRhythm(high: Field, rhythm: 'day' | 'week' | undefined, date: number, gap: number, drawn: number) {
  const day = 1 / high.unit;
  const period = rhythm === 'week' && gap >= 21 * day ? 7 * day : rhythm && gap >= day ? day : 0;
  return period === 0 ? date : drawn + period * Math.round((date - drawn) / period);
}

function finer(low: Field, high: Field): Field {
  return low.step(1) < high.step(1) ? low : high;
}

function isNumbersOnly(allowed: Allowed): boolean {
  return !allowed.missing && !hasLabels(allowed) && allowed.ranges.length > 0;
}

function within(low: number, high: number): Allowed {
  return { ranges: [[low, high]], labels: { except: [] }, missing: true };
}

/** Drawn values are nearly right, so the few that cross are swapped, mirrored or made equal. */
function orderStep(ordering: Ordering, high: RepairColumn, low: RepairColumn, random: Random): RepairStep {
  const { lowUnits, highUnits, isBreach, isCrossed } = ordering;
  const { ties } = ordering.rule;
  const excess = (bottom: number, top: number) => ordering.minGap - ordering.gap(bottom, top);

  /** Brings the ends of too long a gap together, to a gap in the upper half of what is allowed. */
  const shorten = (row: number) => {
    const [bottom, top] = [low.number(row), high.number(row)];
    const isHighFirst = high.changePenalty <= low.changePenalty;
    return [1 - random.uniform() / 2, 1].some((share) => {
      const change = ordering.gap(bottom, top) - Math.max(share * ordering.maxGap, ordering.minGap);
      const shifted = (cells: RepairColumn, units: number, side: 1 | -1) =>
        cells.field.inward(cells.number(row) + side * (units === 1 ? change : Math.ceil(change) * units), side);
      const [up, down] = [shifted(low, lowUnits, 1), shifted(high, highUnits, -1)];
      const moves = [
        () => !isBreach(bottom, down) && high.move(row, down),
        () => !isBreach(up, top) && low.move(row, up),
      ];
      return (isHighFirst ? moves : moves.toReversed()).some((move) => move());
    });
  };

  /** A new value for one side, and what it costs. */
  const crossing = (row: number, cells: RepairColumn, side: 1 | -1, units: number) => {
    const [bottom, top, own] = [low.number(row), high.number(row), cells.number(row)];
    const fits = (value: number) => !(side === 1 ? isBreach(bottom, value) : isBreach(value, top));
    let edge = cells.field.round(own + side * excess(bottom, top) * units);
    if (!fits(edge)) edge = units === 1 ? cells.field.beside(edge, side) : edge + side * units;
    // The overshoot shrinks as the row is revisited, so that a value between two fixed ones converges.
    const beyond = cells.field.round(edge + ((edge - own) * random.uniform()) / (1 + cells.moves) ** 2);
    const value = (ties ? [edge] : [beyond, edge]).find(
      (one) => fits(one) && cells.accepts(row, one) && (one === edge || cells.spans(one)),
    );
    return {
      value,
      cost: value === undefined ? Infinity : cells.cost(own, value) + cells.changePenalty + Number(!cells.spans(value)),
    };
  };

  return {
    exchange: () => (highUnits === lowUnits && !high.hasGap && !low.hasGap ? exchangeCrossed(high, low, ordering) : []),
    holds: (row) => !isBreach(low.number(row), high.number(row)),
    repair(row) {
      const [bottom, top] = [low.number(row), high.number(row)];
      if (!isCrossed(bottom, top) && shorten(row)) return;
      const [up, down] = [crossing(row, high, 1, highUnits), crossing(row, low, -1, lowUnits)];
      const suits = (cells: RepairColumn, from: number, to: number) =>
        cells.changePenalty === 0 &&
        cells.field.round(to) === to &&
        cells.accepts(row, to) &&
        cells.spans(to) &&
        cells.cost(from, to) < 0.25;
      if (
        !ties &&
        highUnits === lowUnits &&
        top < bottom &&
        !isBreach(top, bottom) &&
        suits(high, top, bottom) &&
        suits(low, bottom, top)
      ) {
        high.move(row, bottom);
        low.move(row, top);
      } else if (!(up.cost <= down.cost ? high.move(row, up.value) : low.move(row, down.value))) {
        if (!high.borrow(row, (value) => typeof value === 'number' && !isBreach(bottom, value), random)) {
          low.borrow(row, (value) => typeof value === 'number' && !isBreach(value, top), random);
        }
      }
    },
  };
}

/** Where the gap is far smaller than the spread of its ends, only a feature of its own can make it look real. */
function gapApplier(
  ordering: Ordering,
  high: RepairColumn,
  low: RepairColumn,
  gaps: CellValue[],
  except: Set<CellValue>,
  random: Random,
) {
  const { lowUnits, highUnits, rule } = ordering;
  const rhythm = lowUnits === highUnits ? rule.gap?.rhythm : undefined;
  high.hasGap = true;
  low.hasGap = true;
  const numbers = gaps.filter((gap) => typeof gap === 'number');
  return (row: number) => {
    const [top, bottom] = [high.number(row), low.number(row)];
    if (Number.isNaN(ordering.gap(bottom, top)) || except.has(top) || numbers.length === 0) return;
    const drawn = gaps[row];
    const gap = typeof drawn === 'number' ? drawn : numbers[random.integer(numbers.length)];
    gaps[row] = gap;
    const [later, earlier] = [ordering.above(bottom, gap, top), ordering.below(top, gap, bottom)];
    const up = high.field.round(keepRhythm(high.field, rhythm, later, gap, top));
    if (up === top) return;
    const down = low.field.round(keepRhythm(low.field, rhythm, earlier, gap, bottom));
    const isHighFree = high.moves <= low.moves;
    if (isHighFree && high.spans(up) && high.move(row, up)) return;
    if (low.moves === 0 && low.spans(down) && low.move(row, down)) return;
    if (!(isHighFree && high.move(row, up)) && low.moves === 0) low.move(row, down);
  };
}

/** How many rows, in order of rank, are asked for a trade. */
const PARTNERS = 400;

/**
 * Mends rows where `low` is above `high` by trading one of the two cells with a row that can take it, the nearest in
 * rank. Both columns keep their distributions exactly. Zeros stay where they are, as other rules often depend on them.
 */
function exchangeCrossed(high: RepairColumn, low: RepairColumn, ordering: Ordering): Set<RepairColumn> {
  const { isBreach, placeholders, minGap } = ordering;
  const changed = new Set<RepairColumn>();
  const sides = [high, low].filter(({ isDependent, isInFormula }) => !isDependent && !isInFormula);
  if (sides.length === 0) return changed;
  const [tops, bottoms] = [high.numbers(), low.numbers()];
  const offerOf = (cells: RepairColumn, row: number) => {
    const isHigh = cells === high;
    const numbers = isHigh ? tops : bottoms;
    if (cells.fixed[row] || numbers[row] === 0) return [];
    const [bottom, top] = [bottoms[row], tops[row]];
    const { rows, sorted } = ranking(cells);
    const start = isHigh
      ? countAtMost(sorted, low.field.beside(bottom, -1) + minGap)
      : countAtMost(sorted, high.field.spellable(top - minGap)) - 1;
    const partners = Math.min(PARTNERS, isHigh ? rows.length - start : start + 1);
    for (let step = 0; step < partners; step++) {
      const other = rows[isHigh ? start + step : start - step];
      if (isBreach(bottom, tops[other]) || isBreach(bottoms[other], top)) continue;
      const offered = numbers[other];
      if (Math.abs(offered) > 0 && !placeholders.includes(offered))
        return [{ cells, numbers, other, cost: cells.cost(numbers[row], offered) }];
    }
    return [];
  };
  for (const row of rowsWhere(tops.length, (row) => isBreach(bottoms[row], tops[row]))) {
    if (!isBreach(bottoms[row], tops[row])) continue;
    const [best] = sides.flatMap((cells) => offerOf(cells, row)).sort((a, b) => a.cost - b.cost);
    if (!best) continue;
    const { cells, numbers, other } = best;
    [cells.values[row], cells.values[other]] = [cells.values[other], cells.values[row]];
    [numbers[row], numbers[other]] = [numbers[other], numbers[row]];
    changed.add(cells);
  }
  return changed;
}

/** The rows that may trade, in the order of their numbers. Trades and repairs change that little, so it is found once. */
const ranking = once((cells: RepairColumn) => {
  const numbers = cells.numbers();
  const open = rowsWhere(numbers.length, (row) => !cells.fixed[row] && Math.abs(numbers[row]) > 0);
  const rows = take(open, argsort(take(numbers, open)));
  return { rows, sorted: take(numbers, rows) };
});
