import type { RepairColumn } from './repair-column.js';
import type { BoundStep, RepairStep } from './solver.js';

/** A repair moves along a chain of rules by one rule in each sweep, and rules that share two columns need several. */
const SWEEPS = 24;

/** Repairs one row at a time under rules that share columns. A rule is only checked again once one of its cells has moved. */
export class RowMender {
  readonly columns: readonly RepairColumn[];
  /** The steps that apply a learned gap. */
  readonly gaps: readonly RepairStep[];
  private readonly checks: readonly RepairStep[];
  /** For each column, the places of the checks that read it. */
  private readonly checksOn: readonly number[][];
  private readonly isDoubted: Uint8Array;
  /** Each column's `moves` when its checks were last put in doubt. */
  private readonly moves: Int32Array;

  constructor(readonly steps: readonly BoundStep[]) {
    const checks = steps.filter(({ step }) => step.holds);
    this.columns = [...new Set(steps.flatMap(({ members }) => members))];
    this.gaps = steps.map(({ step }) => step).filter((step) => step.applyGap);
    this.checks = checks.map(({ step }) => step);
    this.checksOn = this.columns.map((cells) => [...checks.keys()].filter((i) => checks[i].members.includes(cells)));
    this.isDoubted = new Uint8Array(checks.length);
    this.moves = new Int32Array(this.columns.length);
  }

  /** The checks that a change to some columns puts in doubt, for `mend`. */
  checksAbout(changed: readonly RepairColumn[]): number[] {
    return [...new Set(changed.flatMap((cells) => this.checksOn[this.columns.indexOf(cells)] ?? []))];
  }

  /** Applies the `gaps` and repairs the row. Tells whether the `doubted` rules then hold, and all that repairs touched. */
  mend(row: number, doubted: readonly number[], gaps = this.gaps): boolean {
    const { checks, columns, isDoubted } = this;
    for (let i = 0; i < columns.length; i++) columns[i].moves = this.moves[i] = 0;
    for (let i = 0; i < isDoubted.length; i++) isDoubted[i] = 0;
    for (const check of doubted) isDoubted[check] = 1;
    for (const step of gaps) step.applyGap?.(row);
    let hasMoved = gaps.length > 0 && this.doubtMoved();
    for (let sweep = 0; sweep < SWEEPS; sweep++, hasMoved = false) {
      let allHeld = true;
      for (let i = 0; i < checks.length; i++) {
        if (!isDoubted[i]) continue;
        isDoubted[i] = 0;
        if (checks[i].holds?.(row)) continue;
        allHeld = false;
        isDoubted[i] = 1;
        checks[i].repair?.(row);
        if (this.doubtMoved()) hasMoved = true;
      }
      if (allHeld) return true;
      if (!hasMoved) return checks.every((step, i) => !isDoubted[i] || step.holds?.(row));
    }
    return false;
  }

  /** Tells whether any cell has moved since the last call. */
  private doubtMoved(): boolean {
    const { columns, moves, isDoubted } = this;
    let hasMoved = false;
    for (let i = 0; i < columns.length; i++) {
      if (columns[i].moves === moves[i]) continue;
      moves[i] = columns[i].moves;
      hasMoved = true;
      for (const check of this.checksOn[i]) isDoubted[check] = 1;
    }
    return hasMoved;
  }
}
