import { Random } from '../../math/random.js';
import type { Constraint, TableDefinition } from '../../table/catalogue.js';
import { columnsIn } from '../../table/expression.js';
import type { Table } from '../../table/table.js';
import { candidates, variant } from './declared-candidates.js';
import { DeclaredColumn, randomFor } from './declared-column.js';
import { KeyHashes } from './declared-key-hashes.js';
import { Rows } from './declared-rows.js';
import { termsOf } from './declared-rules.js';

/** How often a row is given other values before it is left for the database to refuse. */
const MOST_TRIES = 60;

/**
 * Makes the last step for each drawn block, which makes its cells valid under the table's definition, and changes
 * no cell that is. Cells that link tables are never changed. Blocks must come in order, for the sake of unique keys.
 */
export async function conformer(definition: TableDefinition): Promise<(block: Table, firstRow: number) => Table> {
  const { columns = [] } = definition;
  if (columns.length === 0) return (block) => block;
  const declared = columns.map((column) => new DeclaredColumn(column));
  const [linked, checks] = [linkedColumns(definition), checksOf(definition)];
  const keys = uniqueKeysOf(definition).map((constraint) => ({ constraint, used: new KeyHashes() }));

  return (block, firstRow) => {
    const present = declared.filter(({ name }) => block.names.includes(name));
    const has = (names: readonly string[]) => names.every((name) => block.names.includes(name));
    const rows = new Rows(
      block,
      present,
      linked,
      firstRow,
      checks.filter((check) => has(columnsIn(check))),
    );
    for (let row = 0; row < block.rowCount; row++) {
      meetChecks(rows, row);
      for (const { constraint, used } of keys) if (has(constraint.columns)) makeUnique(rows, row, constraint, used);
    }
    return rows.table();
  };
}

/** The keys that the conformer keeps unique. The primary key is drawn so, and stays so unless a CHECK changes it. */
export function uniqueKeysOf(definition: TableDefinition): Constraint[] {
  const [linked, checked] = [linkedColumns(definition), checksOf(definition).flatMap(columnsIn)];
  return bindingOf(definition)
    .filter(
      ({ kind, terms, columns }) =>
        terms && (kind === 'unique' || (kind === 'primary' && columns.some((name) => checked.includes(name)))),
    )
    .filter(({ columns }) => columns.some((name) => !linked.has(name)));
}

function linkedColumns({ columns = [], foreignKeys = [] }: TableDefinition): Set<string> {
  return new Set([
    ...foreignKeys.flatMap((key) => key.columns),
    ...columns.filter(({ referenced }) => referenced).map(({ name }) => name),
  ]);
}

function bindingOf({ constraints = [] }: TableDefinition): Constraint[] {
  return constraints.filter(({ unchecked }) => !unchecked);
}

function checksOf(definition: TableDefinition) {
  return bindingOf(definition).flatMap(({ kind, condition }) =>
    /check|bound/.test(kind) && condition ? termsOf(condition, 'and') : [],
  );
}

/** Changes one cell at a time, to the first value that breaks fewer CHECKs. If none does, changes them at random. */
function meetChecks(rows: Rows, row: number): void {
  rows.compute(row);
  let broken = rows.broken(row);
  if (broken.length === 0) return;
  const original = rows.cells
    .values()
    .map((cells) => cells[row])
    .toArray();
  const random = new Random('checks', rows.firstRow + row);
  for (let tries = 0; tries < MOST_TRIES && broken.length > 0; tries++) {
    const [check] = broken;
    const choices = rows
      .freeAmong(columnsIn(check))
      .map((column) => [column, candidates(rows, column, check, row, random)] as const);
    if (choices.length === 0) broken = broken.slice(1);
    else {
      const before = rows.broken(row).length;
      const helps = () => rows.broken(row).length < before;
      const isMended = choices.some(([column, cells]) => cells.some((cell) => rows.keepIf(column, row, cell, helps)));
      for (const [column, cells] of isMended ? [] : choices)
        rows.keepIf(column, row, cells[random.integer(cells.length)] ?? rows.cellAt(column.name, row), () => true);
      broken = rows.broken(row).filter((one) => rows.freeAmong(columnsIn(one)).length > 0);
    }
  }
  if (broken.length > 0) for (const [index, cells] of [...rows.cells.values()].entries()) cells[row] = original[index];
}

function makeUnique(rows: Rows, row: number, { terms = [], condition, columns }: Constraint, used: KeyHashes): void {
  const isNew = () => {
    if (condition && !rows.value(condition, row)) return true;
    // A double would merge long integers.
    const key = terms.map(({ value }) =>
      'column' in value && !/^time/.test(rows.columns.get(value.column)?.definition.storage.type ?? '')
        ? rows.cellAt(value.column, row)
        : rows.value(value, row),
    );
    return key.includes(null) || used.add(key.join('\0'));
  };
  if (isNew()) return;
  const allowed = rows.broken(row).length;
  const passes = () => rows.broken(row).length <= allowed && isNew();
  const free = rows.freeAmong(columns);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    for (const column of free) {
      const random = randomFor(column, `${rows.firstRow + row} ${tries}`);
      const own = rows.checks.filter((check) => columnsIn(check).includes(column.name));
      const others = [
        variant(rows, column, row, tries, random),
        ...own.flatMap((check) => candidates(rows, column, check, row, random)),
      ];
      if (others.some((cell) => cell != null && rows.keepIf(column, row, cell, passes))) return;
    }
  }
  // An empty cell equals no other.
  free.some((column) => !column.definition.notNull && rows.keepIf(column, row, null, passes));
}
