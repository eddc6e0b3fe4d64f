import type { Random } from '../../math/random.js';
import type { RepairColumn } from '../repair-column.js';
import type { RepairStep } from '../solver.js';
import type { CellValue } from '../values.js';

/** How one column follows from another, its key. */
export interface Dependence {
  /** Nothing where the rule says nothing about the key. */
  valueFor(key: CellValue): CellValue | undefined;
  /** Keys that give a value, used if no other row of the block has one. */
  keysFor(value: CellValue): readonly CellValue[];
}

/** Enforces a dependence on the rows where both cells are present. */
export function dependenceStep(
  column: RepairColumn,
  key: RepairColumn,
  { valueFor, keysFor }: Dependence,
  random: Random,
): RepairStep {
  column.isDependent = true;
  key.guards.push((candidate, row) => {
    const value = column.isBlank(row) ? undefined : valueFor(candidate);
    return value === undefined || (column.fixed[row] ? value === column.values[row] : column.allows(value));
  });

  const moveKey = (row: number) => {
    const wanted = column.values[row];
    if (key.borrow(row, (candidate) => valueFor(candidate) === wanted, random)) return true;
    return random.shuffle([...keysFor(wanted)]).some((candidate) => key.move(row, candidate));
  };

  return {
    holds(row) {
      const value = column.isBlank(row) ? undefined : valueFor(key.values[row]);
      return value === undefined || value === column.values[row];
    },
    repair(row) {
      // If another rule keeps changing the column back, the key must change instead.
      if (column.moves > key.moves + 1 && moveKey(row)) return;
      if (column.move(row, valueFor(key.values[row])) || moveKey(row) || column.fixed[row]) return;
      key.borrow(row, (candidate) => valueFor(candidate) !== undefined, random);
    },
  };
}
