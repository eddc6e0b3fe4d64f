import { InputError } from '../base/errors.js';
import { hasSeconds, shortestExcelTime, shortestFraction } from './cell-times.js';
import type { Column } from './column.js';
import { changeColumn, entriesOf } from './entries.js';
import { Table } from './table.js';

const UNTYPED = { type: 'text' } as const;
const REFUSAL = 'With `epsilon`, no row may change how the others are read.';

/**
 * The table as differential privacy needs it: changing one row of the input changes at most that row here.
 * Times are spelled cell by cell, types and most of the layout are dropped, and a table is refused if its reader made a
 * guess that one row could have changed. `publicNames` are the columns of the public schema.
 */
export function rowIndependent(table: Table, publicNames: readonly string[] = []): Table {
  const guess = table.columns.find(({ provenance }) => provenance?.guess)?.provenance?.guess;
  if (guess) throw new InputError('table', `${REFUSAL} ${guess}`);
  const columns = publicColumns(table, publicNames).map((column) =>
    changeColumn(spelledByCell(column), { storage: UNTYPED, provenance: undefined }),
  );
  // The rest of a layout, such as its quoting, can turn on a single cell.
  const { delimiter, tsv, headerless } = table.layout;
  return new Table(columns, { delimiter, tsv, headerless });
}

/** Where rows name their own cells, the names and their order are those of the public schema or of every row. */
function publicColumns({ columns, rowCount }: Table, publicNames: readonly string[]): readonly Column[] {
  if (!columns.some(({ provenance }) => provenance?.keys)) return columns;
  const listed = new Set(publicNames);
  const unlisted = columns.filter(({ name }) => !listed.has(name));
  if (unlisted.length === 0) {
    const byName = new Map(columns.map((column) => [column.name, column]));
    const allMissing = { storage: UNTYPED, entries: [null], codes: new Uint32Array(rowCount) };
    return [...listed].map((name) => byName.get(name) ?? { name, ...allMissing });
  }
  if (columns.every(({ provenance }) => provenance?.keys !== 'varying')) return columns;
  throw new InputError(
    'table',
    `${REFUSAL} The rows differ in their keys or in the order of them, so the columns could reveal one row. Give ` +
      'every row the same keys, with null for a missing cell, or name every column in `publicSchema`, as in ' +
      `{"columns": [{"name": ${JSON.stringify(unlisted[0].name)}}, ...]}.`,
  );
}

/** Whether a column counts as times can itself turn on one cell, so all columns of such a source are respelled. */
function spelledByCell(column: Column): Column {
  const { name, storage, codes, provenance } = column;
  if (!provenance?.times && !hasSeconds(storage)) return column;
  const spell = provenance?.times === 'excel' ? shortestExcelTime : shortestFraction;
  const stored = entriesOf(column);
  if (stored.every((cell) => cell === null || spell(cell) === cell)) return column;
  const entries = Array.from({ length: stored.length }, (_, code) => {
    const cell = stored.at(code) ?? null;
    return cell && spell(cell);
  });
  return { name, storage, entries, codes };
}
