import { once } from '../base/once.js';
import type { Random } from '../math/random.js';
import type { Feature } from '../schema/feature.js';
import { FREE, LOCKED, type RepairColumn } from './repair-column.js';
import { RowDistance } from './row-distance.js';
import type { RowMender } from './row-mender.js';
import type { BoundStep, RuleSolver } from './solver.js';
import type { CellValue } from './values.js';

/** A rule bound to the columns of one block. */
export interface BoundRule extends BoundStep {
  readonly solver: RuleSolver;
}

/** Columns that formulas, look-ups and orders tie together, with what repairs them. */
export interface RuleGroup {
  readonly rules: readonly BoundRule[];
  readonly mender: RowMender;
}

/** Changes rows whose groups of rules already hold, and keeps them holding. */
export class RowEditor {
  private readonly groupOf = new Map<RepairColumn, RuleGroup>();
  private readonly rulesOn = new Map<RepairColumn, BoundRule[]>();
  private readonly reachOfOne = once((column: RepairColumn) => this.reachOf([column]));
  private distances?: RowDistance;

  constructor(
    groups: readonly RuleGroup[],
    readonly exclusions: readonly BoundRule[],
    private readonly features: readonly (Feature | undefined)[],
    readonly random: Random,
  ) {
    for (const group of groups) for (const column of group.mender.columns) this.groupOf.set(column, group);
    for (const rule of [...groups.flatMap(({ rules }) => rules), ...exclusions]) {
      // A copy gives way to any other rule.
      if (rule.solver.rule.kind === 'copy') continue;
      for (const column of rule.members) this.rulesOn.set(column, [...(this.rulesOn.get(column) ?? []), rule]);
    }
  }

  /** A column with all that its group ties to it. */
  tiedTo(column: RepairColumn): readonly RepairColumn[] {
    return this.groupOf.get(column)?.mender.columns ?? [column];
  }

  rulesAbout(columns: readonly RepairColumn[]): BoundRule[] {
    return [...new Set(columns.flatMap((column) => this.rulesOn.get(column) ?? []))];
  }

  /** How unlike two rows were as they were drawn, from 0 to 1. */
  distance(a: number, b: number): number {
    this.distances ??= new RowDistance(this.features.flatMap((feature) => feature ?? []));
    return this.distances.between(a, b);
  }

  /**
   * Sets some cells of a row and repairs the columns tied to them. The change is undone unless the row then breaks
   * fewer rules. A new key need only break no more of the rules among those columns: the others can still be repaired.
   */
  trySetting(row: number, columns: readonly RepairColumn[], values: readonly CellValue[], isKey = false): boolean {
    const change = this.change(row, columns, values, isKey);
    if (change && change.gained < Number(isKey)) return true;
    change?.undo();
    return false;
  }

  /** The same for trading a cell with another row, which must break no more rules than before. */
  tryTrading(row: number, other: number, column: RepairColumn): boolean {
    const [own, offered] = [column.values[row], column.values[other]];
    const first = this.change(row, [column], [offered]);
    const second = first && first.gained < 0 ? this.change(other, [column], [own]) : undefined;
    if (second && second.gained <= 0) return true;
    for (const change of [first, second]) change?.undo();
    return false;
  }

  /** Gives how many more rules the row breaks afterwards, or nothing if a cell may not take its value. */
  private change(row: number, columns: readonly RepairColumn[], values: readonly CellValue[], isKey = false) {
    const isAllowed = (column: RepairColumn, i: number) =>
      column.values[row] === values[i] || (!column.fixed[row] && column.allows(values[i]));
    if (!columns.every(isAllowed)) return undefined;
    const { tied, repairs, about } = columns.length === 1 ? this.reachOfOne(columns[0]) : this.reachOf(columns);
    const before = tied.map((column) => column.values[row]);
    const locked = columns.filter((column) => column.fixed[row] === FREE);
    put(columns, row, values);
    for (const column of locked) column.fixed[row] = LOCKED;
    for (const { mender, doubted } of repairs) mender.mend(row, doubted);
    for (const column of locked) column.fixed[row] = FREE;

    const changed = tied.filter((column, i) => column.values[row] !== before[i]);
    const after = changed.map((column) => column.values[row]);
    const rules = about.filter(
      ({ members }) =>
        members.some((one) => changed.includes(one)) && (!isKey || members.every((one) => tied.includes(one))),
    );
    const undo = () => put(tied, row, before);
    const breaches = countBreaches(rules, row);
    undo();
    const gained = breaches - countBreaches(rules, row);
    put(changed, row, after);
    return { gained, undo };
  }

  /** What a change to some columns can affect. */
  private reachOf(columns: readonly RepairColumn[]) {
    const tied = [...new Set(columns.flatMap((column) => this.tiedTo(column)))];
    const groups = new Set(columns.flatMap((column) => this.groupOf.get(column) ?? []));
    const repairs = [...groups].map(({ mender }) => ({ mender, doubted: mender.checksAbout(columns) }));
    return { tied, repairs, about: this.rulesAbout(tied) };
  }
}

export function put(columns: readonly RepairColumn[], row: number, cells: readonly CellValue[]): void {
  for (let i = 0; i < columns.length; i++) columns[i].values[row] = cells[i];
}

/** Formulas, look-ups and orders count for more than any number of regions, so that leaving those never breaks one. */
export function countBreaches(rules: readonly BoundRule[], row: number): number {
  let count = 0;
  for (const { step } of rules) if (step.holds?.(row) === false) count += step.repair ? rules.length : 1;
  return count;
}
