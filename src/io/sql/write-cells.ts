// From a table's cells to a driver's values.
import type { ColumnDefinition, Dialect } from '../../table/catalogue.js';
import { spellTimestamp, timestampTicks } from '../../table/cell-times.js';
import { mapCells, mixedValues, splitTimestamp, typedValues } from '../../table/cell-types.js';
import { changeColumn } from '../../table/entries.js';
import { parseNested, spellNested } from '../../table/nested.js';
import type { Storage } from '../../table/storage.js';
import type { Column } from '../../table/table.js';
import type { SqlValue } from './driver.js';
import { FIRST_DAY, LAST_DAY } from './read-cells.js';

/** One value for each row. Those for PostgreSQL are all strings. */
export function sqlValues(column: Column, definition: ColumnDefinition, dialect: Dialect): SqlValue[] {
  const { storage } = definition;
  const convert = converter(definition, storage, dialect);
  if (storage.mixed && dialect === 'sqlite') {
    return mixedValues(changeColumn(column, { storage }), (cell, own) => converter(definition, own, dialect)(cell));
  }
  if (storage.type === 'string' || storage.type === 'text') {
    // Only a typed source tells an empty string from a missing one.
    const isBlankMissing = column.storage.type === 'text' && !definition.notNull;
    return mapCells(column, (cell) => (cell === null || (cell === '' && isBlankMissing) ? null : convert(cell)));
  }
  return typedValues(column.storage.meaning ? column : changeColumn(column, { storage }), convert);
}

function converter(definition: ColumnDefinition, storage: Storage, dialect: Dialect): (cell: string) => SqlValue {
  const { form, spelling } = definition;
  const isPostgres = dialect === 'postgres';
  const endless = (cell: string) =>
    spelling !== 'infinity' || !isPostgres
      ? cell
      : cell.startsWith(LAST_DAY)
        ? 'infinity'
        : cell.startsWith(FIRST_DAY)
          ? '-infinity'
          : cell;
  switch (storage.type) {
    case 'boolean':
      return (cell) => (isPostgres ? cell : BigInt(/^(?:true|1)$/i.test(cell)));
    case 'integer':
      return isPostgres ? String : (cell) => wholeNumber(cell, dialect);
    case 'float':
      // MySQL has no infinity.
      if (dialect === 'mysql') return (cell) => (cell.endsWith('Infinity') ? null : cell);
      return isPostgres ? String : (cell) => (/^-?\d{1,15}$/.test(cell) ? BigInt(cell) : Number(cell));
    case 'date':
      return endless;
    case 'timestamp':
      return (cell) => {
        const { offset = 'Z' } = splitTimestamp(cell);
        if (isPostgres) return endless(cell);
        const utc = offset === 'Z' ? cell : `${spellTimestamp(timestampTicks(cell, 'us'), 'us')}Z`;
        if (spelling === 'T' && dialect === 'sqlite') return utc;
        return utc.replace('T', ' ').replace(dialect === 'mysql' ? 'Z' : '', '');
      };
    case 'json':
      return storage.item && isPostgres
        ? (cell) => arrayLiteral(parseNested(cell), storage.item?.type === 'json', form)
        : String;
    default:
      if (form === 'binary') return (cell) => (isPostgres ? `\\x${cell}` : Buffer.from(cell, 'hex'));
      return dialect === 'mysql' && form?.startsWith('mysql ') ? (cell) => Buffer.from(cell, 'hex') : String;
  }
}

/** What is past SQLite's 64 bits goes as text, which it stores as well as it can. */
function wholeNumber(cell: string, dialect: Dialect): SqlValue {
  if (!/^-?\d+$/.test(cell)) return cell;
  const value = BigInt(cell);
  return dialect === 'mysql' || BigInt.asIntN(64, value) === value ? value : cell;
}

function arrayLiteral(list: unknown, holdsJson: boolean, form: string | undefined): string {
  const member = (item: unknown): string => {
    if (item === null) return 'NULL';
    if (Array.isArray(item) && !holdsJson) return arrayLiteral(item, holdsJson, form);
    const text = holdsJson ? spellNested(item) : (form === 'binary' ? '\\x' : '') + String(item);
    return `"${text.replace(/["\\]/g, '\\$&')}"`;
  };
  return `{${[list].flat().map(member).join(',')}}`;
}
