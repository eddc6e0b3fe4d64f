// Definitions from files or from another dialect, in the destination's.
import { sum } from '../../math/arrays.js';
import type { ColumnDefinition, Constraint, Dialect, SchemaObject, TableDefinition } from '../../table/catalogue.js';
import { typedStorage } from '../../table/cell-types.js';
import { apply, type Expression, operandsOf } from '../../table/expression.js';
import { distinctNames } from '../../table/row-values.js';
import type { Table } from '../../table/table.js';
import type { SqlTable } from './driver.js';
import { plainColumns } from './syntax/parse-constraints.js';
import { quoteName, quoteNames, quoteText } from './syntax/quote.js';
import { spellExpression } from './syntax/spell-expression.js';
import { MYSQL_KEY_LENGTH, typeFor } from './types.js';

/** PostgreSQL's longest name, in bytes. MySQL's is one more. */
const LONGEST_NAME = 63;
/** The characters that a row of MySQL's surely holds outside its long texts. */
const MYSQL_ROW_LENGTH = 12_000;
/** A binary collation, so that keys that differ only in case or accents stay apart. */
const MYSQL_OPTIONS = 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin';

/** A table of a file, by its first rows. Its keys were inferred, so the rows may break them. */
export function definitionOf(
  { name, primaryKey, unique = [], foreignKeys = [] }: TableDefinition,
  block: Table,
): SqlTable {
  const key = (kind: 'primary' | 'unique', columns: string[]): Constraint => ({
    kind,
    columns,
    terms: columns.map((column) => ({ value: { column } })),
  });
  // Only PostgreSQL tells names apart by their case.
  const given = block.names.map((column, index) => column || `column_${index + 1}`);
  const lower = given.map((column) => column.toLowerCase());
  const names = distinctNames(lower).map((distinct, index) => given[index] + distinct.slice(lower[index].length));
  const constraints: Constraint[] = [
    ...(primaryKey ? [key('primary', primaryKey)] : []),
    ...unique.map((columns) => key('unique', columns)),
    ...foreignKeys.map((foreign) => ({ kind: 'foreign' as const, ...foreign })),
  ];
  return {
    name,
    columns: block.columns.map((column, index) => ({
      name: names[index],
      type: '',
      sql: '',
      storage: typedStorage(column),
    })),
    constraints: constraints
      .filter(({ columns }) => columns.every((column) => names.includes(column)))
      .map((constraint) => ({ ...constraint, unchecked: true })),
  };
}

/** Translates the tables of one database, whose indexes, constraints and types must all differ in name. */
export class Translator {
  private readonly taken: Set<string>;

  constructor(
    private readonly dialect: Dialect,
    tableNames: readonly string[],
    /** Told of each thing that the dialect cannot say. */
    private readonly onLoss: (what: string) => void,
  ) {
    this.taken = new Set(tableNames.map((name) => name.toLowerCase()));
  }

  /** With the types that have to be created first. */
  translate(table: SqlTable): { table: SqlTable; types: SchemaObject[] } {
    const { dialect } = this;
    const types: SchemaObject[] = [];
    const lists: Constraint[] = [];
    const longest = longestVarchar(table);
    const own = table.columns.map((column) => {
      const { name, labels, form, storage } = column;
      const keys = table.constraints.filter(
        ({ kind, columns }) => /primary|unique|foreign/.test(kind) && columns.includes(name),
      );
      const isLong = dialect === 'mysql' && keys.length === 0 && (storage.length ?? 0) > longest;
      const facts = isLong ? { ...column, storage: { type: storage.type } } : column;
      let type = typeFor(facts, dialect, Math.max(0, ...keys.map(({ columns }) => columns.length)));
      const isEnum = labels && !form && storage.type === 'string';
      if (isEnum && dialect === 'postgres') {
        const typeName = this.freeName(`${table.name}_${name}`);
        type = quoteName(typeName, dialect);
        const statement = `CREATE TYPE ${type} AS ENUM (${labels.map((label) => quoteText(label, dialect)).join(', ')})`;
        types.push({ kind: 'type', name: typeName, statement });
      }
      if (isEnum && dialect === 'sqlite') {
        lists.push({
          kind: 'check',
          columns: [name],
          condition: apply('in', { column: name }, ...labels.map((text) => ({ text }))),
        });
      }
      return this.column(table, column, type);
    });
    // Each partition may declare the same key.
    const said = new Set<string>();
    const constraints = [...table.constraints, ...lists].flatMap((constraint) => {
      const { kind, columns, parent, terms, condition, partition } = constraint;
      const meaning = JSON.stringify([kind, columns, parent, terms, condition]);
      const isLocal = partition !== undefined && kind !== 'foreign' && kind !== 'index';
      if (kind === 'bound' || isLocal || ((terms ?? condition ?? parent) && said.has(meaning))) return [];
      said.add(meaning);
      const translated = this.constraint({ ...table, columns: own }, constraint);
      if (!translated) this.onLoss(describeConstraint(table, constraint));
      return translated
        ? [{ ...translated, unchecked: constraint.unchecked || partition !== undefined, partition: undefined }]
        : [];
    });
    if (table.partitions) this.onLoss(`the partitions of "${table.name}"`);
    return {
      table: { name: table.name, columns: own, constraints, options: dialect === 'mysql' ? MYSQL_OPTIONS : undefined },
      types,
    };
  }

  private column(table: SqlTable, column: ColumnDefinition, type: string): ColumnDefinition {
    const { dialect } = this;
    const { name, storage } = column;
    const formula = spellExpression(column.generated?.value, dialect);
    const key = table.constraints.find(({ kind }) => kind === 'primary')?.columns;
    const counter =
      column.counter &&
      storage.type === 'integer' &&
      (dialect === 'postgres' || (key?.length === 1 && key[0] === name));
    const fallback = counter ? undefined : this.defaultOf(column);
    if (column.generated && !formula) this.onLoss(`the formula of "${table.name}"."${name}"`);
    if ((column.default || column.counter) && !counter && !fallback)
      this.onLoss(`the default of "${table.name}"."${name}"`);
    const sql = [
      type,
      formula &&
        `GENERATED ALWAYS AS (${formula}) ${column.generated?.stored || dialect === 'postgres' ? 'STORED' : 'VIRTUAL'}`,
      // MariaDB takes no NOT NULL after a formula.
      column.notNull && !(formula && dialect === 'mysql') && 'NOT NULL',
      fallback && `DEFAULT ${fallback}`,
      counter && { sqlite: '', postgres: 'GENERATED BY DEFAULT AS IDENTITY', mysql: 'AUTO_INCREMENT' }[dialect],
    ];
    const isArray = storage.item && storage.item.type !== 'json' && dialect === 'postgres';
    return {
      ...column,
      type,
      sql: sql.filter(Boolean).join(' '),
      storage: storage.type === 'json' && !isArray ? { type: 'json' } : storage,
      generated: formula ? column.generated : undefined,
    };
  }

  private defaultOf({ default: fallback, storage, form }: ColumnDefinition): string | undefined {
    const { dialect } = this;
    const value = fallback?.value;
    if (!value || storage.item || form === 'binary') return undefined;
    const literal = 'number' in value ? value.number : 'text' in value ? value.text : undefined;
    if (storage.type === 'boolean' && literal !== undefined) return /^[1ty]/i.test(literal) ? 'TRUE' : 'FALSE';
    if (storage.type === 'date' && operandsOf(value, 'now')) return '(CURRENT_DATE)';
    if (/^(?:date|time)/.test(storage.type) && literal !== undefined && !/^(?!0000)\d[\d: .-]+$/.test(literal))
      return undefined;
    if (/^(?:integer|float|decimal)$/.test(storage.type) && literal !== undefined && !/^-?[\d.]+$/.test(literal))
      return undefined;
    if (operandsOf(value, 'now', 'today') && /^(?:integer|float|decimal)$/.test(storage.type)) return undefined;
    const sql = spellExpression(value, dialect);
    // MySQL takes a literal for a long text only as an expression.
    return sql && literal !== undefined && dialect !== 'mysql' ? sql : sql && `(${sql})`;
  }

  private constraint(table: SqlTable, constraint: Constraint): Constraint | undefined {
    const { dialect } = this;
    const { kind, terms, condition } = constraint;
    const name = () => this.freeName(constraint.name ?? `${table.name}_${constraint.columns.join('_')}_${kind}`);
    const bare = { ...constraint, sql: undefined, statement: undefined };
    if (kind === 'foreign') {
      const actions =
        constraint.sql?.match(/ON (?:DELETE|UPDATE) (?:CASCADE|RESTRICT|NO ACTION|SET NULL(?! ?\())/gi) ?? [];
      return { ...bare, name: constraint.name && name(), sql: actions.join(' ') };
    }
    if (kind === 'primary')
      return { ...bare, name: undefined, sql: `PRIMARY KEY (${quoteNames(constraint.columns, dialect)})` };
    const test = spellExpression(condition && withBooleans(condition, table), dialect);
    if (kind === 'check') {
      const own = test && name();
      return own ? { ...bare, name: own, sql: `CONSTRAINT ${quoteName(own, dialect)} CHECK (${test})` } : undefined;
    }
    const plain = plainColumns(constraint);
    const list = terms?.map(({ value, descending }) => {
      const term = spellExpression(value, dialect);
      const type = 'column' in value ? table.columns.find(({ name }) => name === value.column)?.type : undefined;
      // MySQL indexes only the start of a long text.
      const room = Math.floor(MYSQL_KEY_LENGTH / terms.length);
      const isLong =
        dialect === 'mysql' && (type?.startsWith('long') || Number(/^varchar\((\d+)/.exec(type ?? '')?.[1]) > room);
      return (
        term && ('column' in value ? term : `(${term})`) + (isLong ? `(${room})` : '') + (descending ? ' DESC' : '')
      );
    });
    if (!list?.every(Boolean) || (condition && (!test || dialect === 'mysql'))) return undefined;
    const own = name();
    if (kind === 'unique' && plain && !constraint.statement && !constraint.unchecked) {
      return {
        ...bare,
        name: own,
        sql: `CONSTRAINT ${quoteName(own, dialect)} UNIQUE (${quoteNames(plain, dialect)})`,
      };
    }
    const index = `${kind === 'unique' ? 'UNIQUE ' : ''}INDEX ${quoteName(own, dialect)} ON ${quoteName(table.name, dialect)}`;
    return { ...bare, name: own, statement: `CREATE ${index} (${list.join(', ')})${test ? ` WHERE ${test}` : ''}` };
  }

  private freeName(wanted: string): string {
    const characters = [...wanted];
    for (let copy = 1; ; copy++) {
      const suffix = copy === 1 ? '' : `_${copy}`;
      while (Buffer.byteLength(characters.join('') + suffix) > LONGEST_NAME) characters.pop();
      const name = characters.join('') + suffix;
      if (this.taken.size < this.taken.add(name.toLowerCase()).size) return name;
    }
  }
}

export function describeConstraint(table: SqlTable, { kind, name, columns }: Constraint): string {
  const what =
    { primary: 'primary key', foreign: 'foreign key', unique: 'unique key', check: 'CHECK', index: 'index' }[
      kind as string
    ] ?? 'constraint';
  return `the ${what} ${name === undefined ? `on ${columns.map((column) => `"${column}"`).join(', ')}` : `"${name}"`} of "${table.name}"`;
}

/** The greatest length up to which the table's strings all fit one row of MySQL's. */
function longestVarchar({ columns }: SqlTable): number {
  const lengths = columns.map(({ storage }) => storage.length ?? 0);
  return Math.max(0, ...lengths.filter((most) => sum(lengths.filter((length) => length <= most)) <= MYSQL_ROW_LENGTH));
}

/** SQLite and MySQL compare a boolean with 0 and 1, which PostgreSQL refuses. */
function withBooleans(expression: Expression, table: SqlTable): Expression {
  if (!('apply' in expression)) return expression;
  const [first] = expression.to;
  const isBoolean =
    first && 'column' in first && table.columns.find(({ name }) => name === first.column)?.storage.type === 'boolean';
  const to = expression.to.map((operand) =>
    isBoolean && 'number' in operand && operandsOf(expression, '=', '<>', 'in')
      ? apply(Number(operand.number) ? 'true' : 'false')
      : withBooleans(operand, table),
  );
  return { ...expression, to };
}
