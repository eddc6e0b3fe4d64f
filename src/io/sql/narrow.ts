// Definitions without the tables and columns that are left out, and without whatever rests on them.
import type { TaskOptions } from '../../base/task.js';
import type { ColumnDefinition, Constraint, Dialect, SchemaObject } from '../../table/catalogue.js';
import type { Definitions, SqlTable } from './driver.js';
import { bareName } from './syntax/quote.js';
import { mentioned, tokenise } from './syntax/tokens.js';

export function withOnlyTables(
  all: Definitions,
  chosen: ReadonlySet<SqlTable>,
  dialect: Dialect,
  { onNote }: TaskOptions,
): Definitions {
  const names = new Set([...chosen].map(({ name }) => name));
  const tables = all.tables
    .filter((table) => chosen.has(table))
    .map((table) => ({
      ...table,
      columns: table.columns.map((column) => {
        const { parent } = table.constraints.find((one) => one.parent && one.columns.at(-1) === column.name) ?? {};
        return parent === undefined || names.has(parent) ? column : { ...column, unreadParent: parent };
      }),
    }))
    .map((table) =>
      withoutConstraints(table, ({ parent, columns }) => {
        if (parent === undefined || names.has(parent)) return false;
        onNote?.(
          `"${table.name}" refers to "${parent}", which is not read, so ${columns.map((name) => `"${name}"`).join(', ')} is not kept as a key.`,
        );
        return true;
      }),
    );
  const gone = all.tables.filter((table) => !chosen.has(table));
  const objects = all.objects.filter(({ table }) => !gone.some(({ name }) => name === table));
  const kept = new Set([...chosen].map(bareName));
  return {
    tables,
    objects: withoutUsers(
      objects,
      gone.map(bareName).filter((name) => !kept.has(name)),
      dialect,
    ),
  };
}

/** Without the objects that mention one of `names`, or another such object. */
export function withoutUsers(
  objects: readonly SchemaObject[],
  names: readonly string[],
  dialect: Dialect,
): SchemaObject[] {
  if (names.length === 0) return [...objects];
  const users = objects.filter(
    ({ kind, statement }) =>
      /view|trigger|index/.test(kind) && mentioned(tokenise(statement, dialect), names).length > 0,
  );
  return withoutUsers(
    objects.filter((object) => !users.includes(object)),
    users.map(bareName),
    dialect,
  );
}

export function withOnlyColumns(table: SqlTable, names: readonly string[], dialect: Dialect): SqlTable {
  const gone = table.columns.map(({ name }) => name).filter((name) => !names.includes(name));
  if (gone.length === 0) return table;
  const columns = table.columns
    .filter(({ name }) => names.includes(name))
    .map((column) =>
      column.generated && mentioned(tokenise(column.sql, dialect), gone).length > 0 ? plainColumn(column) : column,
    );
  const narrow = { ...table, columns, statement: undefined };
  return withoutConstraints(narrow, (constraint) => constraint.columns.some((name) => gone.includes(name)));
}

export function withoutConstraints(table: SqlTable, isLeftOut: (constraint: Constraint) => boolean): SqlTable {
  const constraints = table.constraints.filter((constraint) => !isLeftOut(constraint));
  const inline = (all: readonly Constraint[]) => all.filter(({ statement }) => !statement).length;
  return {
    ...table,
    constraints,
    statement: inline(constraints) === inline(table.constraints) ? table.statement : undefined,
  };
}

/** The column without its default or its formula. */
export function plainColumn(column: ColumnDefinition): ColumnDefinition {
  return {
    ...column,
    sql: column.type + (column.notNull ? ' NOT NULL' : ''),
    default: undefined,
    generated: undefined,
  };
}
