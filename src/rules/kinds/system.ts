import { addScaled, dot } from '../../math/lbfgs.js';
import type { Random } from '../../math/random.js';
import { FREE, LOCKED, type RepairColumn } from '../repair-column.js';
import type { BoundStep, RepairStep } from '../solver.js';
import { FormulaStep } from './formula.js';

const ATTEMPTS = 12;
const NEWTON_STEPS = 8;

/** The steps with their formulas joined into one, in the place of the last. */
export function joinFormulas(rules: readonly BoundStep[], random: Random): readonly BoundStep[] {
  const formulas = rules.map(({ step }) => step).filter((step) => step instanceof FormulaStep);
  if (formulas.length < 2) return rules;
  const system = new System(formulas, random);
  return rules.flatMap((rule) => {
    if (rule.step === formulas.at(-1)) return { step: system, members: system.members };
    return rule.step instanceof FormulaStep ? [] : rule;
  });
}

/** Formulas that share columns. Each one that holds locks its members, and the next must make do with the rest. */
class System implements RepairStep {
  readonly members: RepairColumn[];
  private unsolvedRow = -1;

  constructor(
    private readonly formulas: readonly FormulaStep[],
    private readonly random: Random,
  ) {
    this.members = [...new Set(formulas.flatMap((formula) => formula.members))];
  }

  holds(row: number): boolean {
    return this.formulas.every((formula) => formula.holds(row));
  }

  repair(row: number): void {
    if (row === this.unsolvedRow) return;
    const free = this.members.filter((cells) => cells.fixed[row] === FREE);
    const snapshot = () => {
      const states = free.map((cells) => ({ cells, value: cells.values[row], moves: cells.moves }));
      return () => {
        for (const { cells, value, moves } of states) [cells.values[row], cells.moves] = [value, moves];
      };
    };
    const restoreDrawn = snapshot();
    const open = this.formulas.filter(({ members }) => members.some((cells) => cells.fixed[row] === FREE));
    let best = { failures: Infinity, restore: restoreDrawn };
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (attempt > 0) this.relax(row, open, free);
      const failures = this.solveInTurn(
        row,
        attempt < 3 ? [...open] : this.random.shuffle([...open]),
        attempt % 3 !== 2,
      );
      for (const cells of free) cells.fixed[row] = FREE;
      if (failures === 0) return;
      if (failures < best.failures) best = { failures, restore: snapshot() };
      restoreDrawn();
    }
    best.restore();
    this.unsolvedRow = row;
  }

  /**
   * Takes the formulas in order and returns how many do not hold. If `isEager`, one with a single free member goes at
   * once. That is usually right, but a rounded formula leaves its member a few values, of which another may need one.
   */
  private solveInTurn(row: number, pending: FormulaStep[], isEager: boolean): number {
    const hasNoChoice = ({ members }: FormulaStep) => members.filter((cells) => cells.fixed[row] === FREE).length < 2;
    let failures = 0;
    while (pending.length > 0) {
      const [formula] = pending.splice(isEager ? Math.max(0, pending.findIndex(hasNoChoice)) : 0, 1);
      if (!formula.holds(row)) {
        formula.repair(row);
        if (!formula.holds(row)) failures++;
      }
      for (const cells of formula.members) cells.fixed[row] ||= LOCKED;
    }
    return failures;
  }

  /** Brings the free cells close to a solution of all the formulas at once, by Newton steps of least relative size. */
  private relax(row: number, formulas: readonly FormulaStep[], free: readonly RepairColumn[]): void {
    const loose = free.filter((cells) => !cells.isRestricted && !Number.isNaN(cells.number(row)));
    const at = Float64Array.from(loose, (cells) => cells.number(row));
    for (let round = 0; round < NEWTON_STEPS; round++) {
      const sizes = at.map((value, i) => Math.abs(value) + loose[i].field.step(value));
      const equations = formulas.map((formula) => formula.tangent(row, loose, at));
      const change = leastChange(
        equations.map(({ slopes, error }) => ({ slopes: slopes.map((slope, i) => slope * sizes[i]), error })),
      );
      for (let i = 0; i < at.length; i++) at[i] += change[i] * sizes[i];
    }
    loose.forEach((cells, i) => {
      cells.move(row, cells.nearest(at[i]));
    });
  }
}

/** The shortest vector for which each `slopes · vector + error` is zero. Equations that earlier ones imply are skipped. */
function leastChange(equations: readonly { slopes: Float64Array; error: number }[]): Float64Array {
  const change = new Float64Array(equations[0].slopes.length);
  const basis: Float64Array[] = [];
  for (const { slopes, error } of equations) {
    const fresh = slopes.slice();
    for (const earlier of basis) addScaled(fresh, earlier, -dot(fresh, earlier) / dot(earlier, earlier));
    if (dot(fresh, fresh) <= 1e-12 * dot(slopes, slopes)) continue;
    addScaled(change, fresh, -(error + dot(slopes, change)) / dot(fresh, fresh));
    basis.push(fresh);
  }
  return change;
}
