import { isBroken } from '../../schema/related/declared-column.js';
import { ORPHANED, parentRows } from '../../schema/related/joins.js';
import type { Dialect } from '../../table/catalogue.js';
import { Database } from '../../table/database.js';
import { changeColumn, entriesOf } from '../../table/entries.js';
import type { Storage } from '../../table/storage.js';
import { type Column, Table } from '../../table/table.js';
import type { Definitions, SqlTable } from './driver.js';
import { plainColumns } from './syntax/parse-constraints.js';

/** Joins the tables and their definitions, with what the generator needs to know of their keys. */
export function withKeys({ tables, objects }: Definitions, database: Database, dialect: Dialect): Database {
  const referrers = (parent: string, column: string) =>
    tables.flatMap(({ name, constraints }) =>
      constraints.flatMap(({ columns, parent: named, references = [] }) =>
        named === parent && references.includes(column)
          ? [database.table(name).column(columns[references.indexOf(column)])]
          : [],
      ),
    );
  const narrowed = tables.map((definition) => {
    const columns = database
      .table(definition.name)
      .columns.map((column) => withRoom(column, referrers(definition.name, column.name), definition));
    return [definition.name, new Table(columns)] as const;
  });
  const definitions = tables.map((definition) => {
    const table = database.table(definition.name);
    const columns = definition.columns.map((column) => ({
      ...column,
      referenced: referrers(definition.name, column.name).length > 0 || undefined,
      filled:
        (!column.notNull &&
          table.rowCount > 0 &&
          entriesOf(table.column(column.name)).every((cell) => cell !== null)) ||
        undefined,
    }));
    return listKeys({ ...definition, columns }, database, dialect);
  });
  return new Database(narrowed, { dialect, tables: definitions, objects });
}

/** A key's stand-ins are copied into the columns that refer to it, so they must fit those too, and any CHECK's length. */
function withRoom(column: Column, referrers: readonly Column[], { constraints }: SqlTable): Column {
  const least = (key: 'length' | 'most', ...more: number[]): Partial<Storage> => {
    const limit = Math.min(...[column, ...referrers].map(({ storage }) => storage[key] ?? Infinity), ...more);
    return Number.isFinite(limit) ? { [key]: limit } : {};
  };
  const isChecked =
    column.storage.type === 'string' &&
    constraints.some(({ kind, columns }) => kind === 'check' && columns.length === 1 && columns[0] === column.name);
  const width = isChecked ? column.entries.find(Boolean)?.length : undefined;
  const isEven = width !== undefined && column.entries.every((cell) => cell === null || cell.length === width);
  const own = isEven ? [width] : [];
  const {
    type,
    length = Infinity,
    most = Infinity,
  } = { ...column.storage, ...least('length', ...own), ...least('most') };
  // A parent may have keys that are too large for a child to refer to.
  const fits = entriesOf(column).every(
    (cell) => cell === null || (type === 'string' ? cell.length <= length : !(Number(cell) > most)),
  );
  return fits
    ? changeColumn(column, {
        storage: { ...column.storage, ...(type === 'string' ? least('length', ...own) : least('most')) },
      })
    : column;
}

/** Lists the keys plainly. SQLite and MySQL may hold rows that break a foreign key, and the synthetic rows then will. */
function listKeys(table: SqlTable, database: Database, dialect: Dialect): SqlTable {
  const keys = (kind: string) =>
    table.constraints
      .filter((one) => one.kind === kind)
      .map(plainColumns)
      .filter((columns) => columns !== undefined);
  const foreignKeys = new Map<string, { columns: string[]; parent: string; references: string[] }>();
  const constraints = table.constraints.map((constraint) => {
    const { kind, columns, parent, references, condition } = constraint;
    // A collation can make the database pass cells that a plain reading of the CHECK would not.
    if (kind === 'check' && condition && isBroken(condition, table, database.table(table.name)))
      return { ...constraint, unchecked: true };
    if (parent === undefined || !references) return constraint;
    const key = { columns, parent, references };
    foreignKeys.set(JSON.stringify(key), key);
    const hasOrphans = dialect !== 'postgres' && parentRows(database, table.name, key).includes(ORPHANED);
    return hasOrphans ? { ...constraint, unchecked: true } : constraint;
  });
  const [primaryKey] = keys('primary');
  const unique = new Map(keys('unique').map((columns) => [JSON.stringify(columns), columns]));
  unique.delete(JSON.stringify(primaryKey));
  return { ...table, constraints, primaryKey, unique: [...unique.values()], foreignKeys: [...foreignKeys.values()] };
}
