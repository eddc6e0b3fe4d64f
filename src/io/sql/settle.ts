import type { ColumnDefinition, Dialect } from '../../table/catalogue.js';
import { alignFractions, trimFractions } from '../../table/cell-times.js';
import { holds, inferMeaning } from '../../table/cell-types.js';
import { changeColumn, entriesOf } from '../../table/entries.js';
import { compactJson } from '../../table/nested.js';
import type { Storage } from '../../table/storage.js';
import type { Column } from '../../table/table.js';

/** Gives a column that was read, and its definition, the declared storage, or a looser one if the cells need it. */
export function settleColumn(read: Column, definition: ColumnDefinition, dialect: Dialect): Column {
  const column = dialect === 'sqlite' ? settleLoose(read, definition) : settleStrict(read, definition.storage);
  const { storage } = column;
  // Whole seconds need no fraction in another dialect either.
  const isWhole = ['time', 'timestamp'].includes(storage.type) && all(column, (cell) => !cell.includes('.'));
  definition.storage = isWhole ? { ...storage, unit: 's' } : storage;
  return column;
}

/** MySQL's `tinyint(1)` may hold more than 0 and 1, and its `time` more than a day. */
function settleStrict(column: Column, declared: Storage): Column {
  const { type } = declared;
  if (type === 'boolean') return asBooleans(column) ?? changeColumn(column, { storage: { type: 'integer', bits: 8 } });
  const isDuration = type === 'time' && !all(column, (cell) => holds(type, cell));
  return trimFractions(changeColumn(column, { storage: isDuration ? { type: 'duration' } : declared }));
}

/** SQLite stores any value in any column. The column comes with the storage of the values that it holds. */
function settleLoose(column: Column, definition: ColumnDefinition): Column {
  const { storage: declared } = definition;
  const { type, length = Infinity, precision = 0, scale = 0 } = declared;
  const stored = column.storage.type;
  const asDeclared = changeColumn(column, { storage: declared });
  if (definition.form === 'binary') {
    if (stored === 'string' && all(column, (cell) => /^(?:[\da-f]{2})*$/.test(cell)))
      return changeColumn(column, { storage: { type: 'string' } });
    if (!all(column, () => false)) definition.form = undefined;
  }
  if (all(column, () => false))
    return type === 'text' ? changeColumn(column, { storage: { type: 'string' } }) : asDeclared;
  if (type === 'boolean' && stored === 'integer') return asBooleans(column) ?? column;
  if (stored === 'integer' || stored === 'float') {
    const fits = (cell: string) =>
      Number(Number(cell).toFixed(scale)) === Number(cell) && Math.abs(Number(cell)) < 10 ** (precision - scale);
    const padded = (cell: string) =>
      /^-?\d+$/.test(cell) ? cell + (0).toFixed(scale).slice(1) : Number(cell).toFixed(scale);
    return type === 'decimal' && scale >= 0 && all(column, fits) ? respelled(column, declared, padded) : column;
  }
  if (stored !== 'string') return column;
  if (type === 'string') return all(column, (cell) => cell.length <= length) ? asDeclared : column;
  if (type === 'json' && all(column, (cell) => holds(type, cell))) return respelled(column, declared, compactJson);
  // Times are text, and compare as text, so only those are respelled that can be spelled back.
  const spelling = /^(?:\d{4}-\d\d-\d\d|(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:\.(?:\d{3}){1,2})?Z?)$/;
  const meaning =
    ['date', 'time', 'timestamp'].includes(type) &&
    all(column, (cell) => spelling.test(cell)) &&
    inferMeaning(column.entries);
  if (!meaning) return column;
  if (all(column, (cell) => cell.includes('T'))) definition.spelling = 'T';
  return alignFractions(respelled(column, meaning, (cell) => cell.replace(' ', 'T')));
}

function asBooleans(column: Column): Column | undefined {
  if (!all(column, (cell) => /^(?:[01]|true|false)$/.test(cell))) return undefined;
  return respelled(column, { type: 'boolean' }, (cell) => String(cell === '1' || cell === 'true'));
}

/** Whether every filled cell passes. */
function all(column: Column, test: (cell: string) => boolean): boolean {
  return entriesOf(column).every((cell) => cell === null || test(cell));
}

function respelled(column: Column, storage: Storage, respell: (cell: string) => string): Column {
  const { name, codes, provenance } = column;
  const entries = column.entries.map((cell) => (cell === null ? null : respell(cell)));
  return { name, storage, codes, entries, ...(provenance && { provenance }) };
}
