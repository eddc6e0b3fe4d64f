import { clamp } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { KNOWN, type RepairColumn } from '../repair-column.js';
import type { RepairStep, Resolver, RuleSolver } from '../solver.js';
import type { CellValue } from '../values.js';
import { Arithmetic, type Formula, termsOf } from './arithmetic.js';

/** Tries that stay within the values that the block spans, and tries in all. */
const CAREFUL_TRIES = 30;
const TRIES = 80;
/** Costs, in ranks from 0 to 1: of moving the start of a period, with its weekday and hour, and of leaving that span. */
const START_COST = 0.2;
const OUTSIDE_COST = 0.3;
/** In a sparse formula the cheapest repair is always a zero, which would wipe out the rare amounts. So inputs stay. */
const SPARSE_COST = 10;

export function formulaSolver(rule: Formula, { field, refuse }: Resolver): RuleSolver {
  const terms = termsOf(rule);
  if (terms.size === 0 || [...terms.values()].includes(0)) throw refuse('it has no inputs, or one that cancels out');
  const members = [rule.column, ...terms.keys()].map(field);
  const unfit = members.find(({ codec, clock }) => codec.replaced || (clock && rule.kind === 'product'));
  if (unfit) throw refuse(`"${unfit.name}" is not a number`);
  const arithmetic = new Arithmetic(rule, members);
  return { rule, members, bind: (cells, { random }) => new FormulaStep(arithmetic, cells, random) };
}

/**
 * Generators draw every member, so conditions and known cells work on all of them, but the drawn values fit only
 * roughly. Each row then has the member recomputed whose change disturbs its column least.
 */
export class FormulaStep implements RepairStep {
  private readonly x: Float64Array;
  /** For each member, the number with which it would meet the formula, and the cost of that. */
  private readonly offers: Float64Array;
  private readonly costs: Float64Array;
  private readonly limits: (readonly [number, number])[];
  private readonly biases: number[];

  constructor(
    private readonly arithmetic: Arithmetic,
    readonly members: readonly RepairColumn[],
    private readonly random: Random,
  ) {
    this.x = new Float64Array(members.length);
    this.offers = this.x.slice();
    this.costs = this.x.slice();
    this.limits = members.map(({ field }) => {
      const [, low, high] = arithmetic.rule.limits?.find(([name]) => name === field.name) ?? [];
      return [low ?? -Infinity, high ?? Infinity];
    });
    this.biases = members.map(({ field }, i) => {
      const isStart = field.clock && i > 0 && (members[0].field.clock || arithmetic.weights[i] < 0);
      return (isStart ? START_COST : 0) + (arithmetic.rule.sparse && i > 0 ? SPARSE_COST : 0);
    });
    for (const cells of members) cells.isInFormula = true;
    if (arithmetic.rule.sparse) members[0].isDependent = true;
  }

  holds(row: number): boolean {
    const { arithmetic, members, x } = this;
    this.load(row);
    if (arithmetic.rule.blanks === 'spread' && members[0].isBlank(row) !== this.isUndefined(row)) return false;
    return !arithmetic.applies(x) || arithmetic.matches(x);
  }

  repair(row: number): void {
    const { arithmetic, members, x } = this;
    this.load(row);
    if (!arithmetic.applies(x) && !this.repairBlanks(row)) return;
    const free: number[] = [];
    for (let i = 0; i < members.length; i++) if (!members[i].fixed[row] && !members[i].isBlank(row)) free.push(i);
    if (free.length === 0) return;
    const isAlone = free.length === 1;
    // Known cells leave the one unknown member no choice, however odd its value.
    const isForced = isAlone && members.every((cells, i) => i === free[0] || cells.fixed[row] === KNOWN);
    for (let attempt = isAlone ? TRIES - 2 : 0; !arithmetic.matches(x); attempt++) {
      if (attempt === TRIES) return;
      if (this.recomputeOne(row, free, attempt, isForced)) break;
      if (!isAlone) this.nudge(row, free[this.random.integer(free.length)], attempt);
    }
    for (const i of free) if (x[i] !== members[i].number(row)) members[i].move(row, members[i].nearest(x[i]));
  }

  /** The formula as a linear equation for changes to the `loose` cells, whose numbers `at` it keeps to its limits. */
  tangent(row: number, loose: readonly RepairColumn[], at: Float64Array): { slopes: Float64Array; error: number } {
    const { arithmetic, members, x } = this;
    const places = members.map((cells) => loose.indexOf(cells));
    const slopes = new Float64Array(loose.length);
    this.load(row);
    places.forEach((place, i) => {
      if (place < 0) return;
      at[place] = clamp(at[place], ...this.limits[i]);
      x[i] = at[place];
    });
    if (!arithmetic.applies(x)) return { slopes, error: 0 };
    places.forEach((place, i) => {
      if (place >= 0) slopes[place] = arithmetic.slope(x, i);
    });
    return { slopes, error: arithmetic.evaluate(x) - x[0] };
  }

  private load(row: number): void {
    const blanksAreZero = this.arithmetic.rule.blanks === 'zero';
    for (let i = 0; i < this.x.length; i++) {
      const cells = this.members[i];
      this.x[i] = i > 0 && blanksAreZero && cells.isBlank(row) ? 0 : cells.number(row);
    }
  }

  private isUndefined(row: number): boolean {
    const { weights, rule } = this.arithmetic;
    return this.members.some(
      (cells, i) => i > 0 && (cells.isBlank(row) || (rule.kind === 'product' && weights[i] < 0 && this.x[i] === 0)),
    );
  }

  /** Makes the result empty exactly when it is undefined. Tells whether there is then something to compute. */
  private repairBlanks(row: number): boolean {
    const { members, random, arithmetic } = this;
    const [result, ...inputs] = members;
    const isUsable = (cells: RepairColumn, value: CellValue) => Math.abs(cells.field.toNumber(value)) > 0;
    if (result.isBlank(row)) {
      if (
        !result.move(row, result.nearest(arithmetic.evaluate(this.x))) &&
        !result.borrow(row, (value) => typeof value === 'number', random)
      ) {
        inputs.some((cells) => cells.borrow(row, (value) => value === null, random));
      }
    } else if (!result.move(row, null)) {
      for (const cells of inputs) {
        if (!isUsable(cells, cells.values[row])) cells.borrow(row, (value) => isUsable(cells, value), random);
      }
    }
    this.load(row);
    return arithmetic.applies(this.x);
  }

  private recomputeOne(row: number, free: readonly number[], attempt: number, isForced: boolean): boolean {
    const { arithmetic, members, x, offers, costs } = this;
    // Any unrounded result that rounds to the drawn one will do; always taking the middle would show in the inputs.
    const result = x[0] + (attempt % 2 === 0 ? (this.random.uniform() - 0.5) * 0.9 * members[0].field.step(x[0]) : 0);
    const drawn = x[0];
    for (const i of free) {
      offers[i] = this.usable(row, i, arithmetic.solve(x, i, result), isForced);
      costs[i] = this.costOf(i, offers[i], attempt);
    }
    // Checking an offer takes longer than pricing it, so they are checked from the cheapest until none can be better.
    let best = { i: -1, result: drawn, cost: Infinity };
    for (;;) {
      let i = free[0];
      for (const other of free) if (costs[other] < costs[i]) i = other;
      let cost = costs[i];
      if (!(cost < best.cost)) break;
      costs[i] = Infinity;
      const own = x[i];
      x[i] = offers[i];
      let isMet = arithmetic.matches(x);
      // A coarse input cannot give every result, so the result then takes what is left.
      if (!isMet && i > 0 && free[0] === 0) {
        const snapped = this.usable(row, 0, arithmetic.evaluate(x), false);
        cost += this.costOf(0, snapped, attempt);
        x[0] = snapped;
        isMet = cost < best.cost && arithmetic.matches(x);
      }
      if (isMet) best = { i, result: x[0], cost };
      x[i] = own;
      x[0] = drawn;
    }
    if (best.i < 0) return false;
    x[best.i] = offers[best.i];
    x[0] = best.result;
    return true;
  }

  private costOf(i: number, value: number, attempt: number): number {
    const cells = this.members[i];
    const isWithin = cells.spans(value);
    if (Number.isNaN(value) || (!isWithin && attempt < CAREFUL_TRIES && !(i === 0 && this.arithmetic.rule.sparse)))
      return Infinity;
    return cells.cost(this.x[i], value) + cells.changePenalty + this.biases[i] + (isWithin ? 0 : OUTSIDE_COST);
  }

  /** Moves a member part of the way, so that another can take the rest; or aside, so that a division comes out even. */
  private nudge(row: number, i: number, attempt: number): void {
    const { arithmetic, random, x } = this;
    const { field, sorted, moves, isDependent } = this.members[i];
    if (attempt < CAREFUL_TRIES / 2 && (isDependent || moves > 0)) return;
    const [low, high] = attempt < CAREFUL_TRIES ? [sorted[0], sorted[sorted.length - 1]] : this.limits[i];
    const goal = clamp(arithmetic.solve(x, i, x[0]), low, high);
    let value = field.round(x[i] + (goal - x[i]) * Math.min(1, 1.5 * random.uniform()));
    if (Number.isNaN(value) || value === x[i]) {
      const isJump = Number.isNaN(value) || (attempt > 10 && random.uniform() < 0.3);
      const side =
        goal === x[i] || arithmetic.rule.kind === 'product' ? (random.bits() < 0 ? -1 : 1) : goal > x[i] ? 1 : -1;
      value = isJump ? sorted[random.integer(sorted.length)] : clamp(field.beside(x[i], side), low, high);
    }
    value = this.usable(row, i, value, false);
    if (!Number.isNaN(value)) x[i] = value;
  }

  /** A number as member `i` would hold it, or NaN if it may not. */
  private usable(row: number, i: number, number: number, ignoresLimits: boolean): number {
    const cells = this.members[i];
    const value = cells.nearest(number);
    if (value === undefined || !cells.accepts(row, value)) return Number.NaN;
    const rounded = cells.field.toNumber(value);
    return ignoresLimits || (this.limits[i][0] <= rounded && rounded <= this.limits[i][1]) ? rounded : Number.NaN;
  }
}
