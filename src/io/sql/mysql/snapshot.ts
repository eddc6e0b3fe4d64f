import mysql, { type FieldPacket } from 'mysql2';
import type { TaskOptions } from '../../../base/task.js';
import type { SchemaObject } from '../../../table/catalogue.js';
import { apply, type Expression } from '../../../table/expression.js';
import type { Definitions, Snapshot, SqlTable, SqlValue } from '../driver.js';
import { ServerError } from '../errors.js';
import { parseTable } from '../syntax/parse-table.js';
import { quoteName } from '../syntax/quote.js';
import { is, type Token, tokenise } from '../syntax/tokens.js';
import { describeType } from '../types.js';
import { type Entry, listContents } from './contents.js';
import { Session } from './session.js';

const BINARY_CHARACTER_SET = 63;
const UNSIGNED_FLAG = 32;
/** Types that hold less than their storage says. */
const RANGES = new Map<string, Expression[]>([
  ['year', [{ number: '1901' }, { number: '2155' }]],
  ['timestamp', [{ text: '1970-01-01 00:00:01' }, { text: '2038-01-19 03:14:07' }]],
]);
const { Types } = mysql;
const FIELD_TYPES = new Map([
  [Types.TINY, 'tinyint'],
  [Types.SHORT, 'smallint'],
  [Types.INT24, 'mediumint'],
  [Types.LONG, 'int'],
  [Types.LONGLONG, 'bigint'],
  [Types.FLOAT, 'float'],
  [Types.DOUBLE, 'double'],
  [Types.NEWDECIMAL, 'decimal'],
  [Types.BIT, 'bit'],
  [Types.YEAR, 'year'],
  [Types.DATE, 'date'],
  [Types.TIME, 'time'],
  [Types.DATETIME, 'datetime'],
  [Types.TIMESTAMP, 'datetime'],
  [Types.JSON, 'json'],
]);

export async function openSnapshot(location: string, task: TaskOptions): Promise<Snapshot> {
  const session = await Session.open(
    location,
    task,
    'SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY',
    'START TRANSACTION WITH CONSISTENT SNAPSHOT',
  );
  return {
    definitions: () => readDefinitions(session, task),
    async select(query) {
      const { fields, rows } = await session.stream(query);
      const columns = fields.map((field) => ({
        name: field.name,
        type: typeOf(field),
        sql: '',
        ...describeType(typeOf(field), 'mysql'),
      }));
      const decoders = columns.map(({ type }): ((bytes: Buffer) => SqlValue) => {
        if (type.startsWith('bit')) return (bytes) => BigInt(`0x0${bytes.toString('hex')}`);
        return type === 'blob' ? (bytes) => bytes : (bytes) => bytes.toString();
      });
      async function* decoded() {
        for await (const batch of rows)
          yield batch.map((row) => row.map((bytes, index) => bytes && decoders[index](bytes)));
      }
      return { columns, rows: decoded() };
    },
    [Symbol.asyncDispose]: () => session[Symbol.asyncDispose](),
  };
}

function typeOf({ columnType = 0, columnLength = 0, decimals, characterSet, flags }: FieldPacket): string {
  const name = FIELD_TYPES.get(columnType) ?? (characterSet === BINARY_CHARACTER_SET ? 'blob' : 'text');
  if (name === 'decimal') return `decimal(${Math.max(columnLength, decimals)},${decimals})`;
  return /int$|^bit$/.test(name) ? `${name}(${columnLength})${Number(flags) & UNSIGNED_FLAG ? ' unsigned' : ''}` : name;
}

async function readDefinitions(session: Session, { onNote }: TaskOptions): Promise<Definitions> {
  const entries = await listContents(session);
  const tables: SqlTable[] = [];
  const objects: SchemaObject[] = [];
  for (const { kind, name, owner } of entries) {
    const show = session.rows(`SHOW CREATE ${kind} ${quoteName(name, 'mysql')}`).then(([row]) => row);
    const row = kind === 'table' ? await show : await show.catch(ServerError.refusalOf);
    const sql =
      typeof row === 'string'
        ? undefined
        : Object.entries(row).find(([key]) => /^Create |^SQL Original/.test(key))?.[1];
    if (!sql) onNote?.(`The ${kind} "${name}" is left out: this user may not see its definition.`);
    else if (kind === 'table') tables.push(withBounds(withoutCount(parseTable(name, sql, 'mysql'))));
    else
      objects.push({
        kind,
        name,
        table: owner ?? undefined,
        statement: portable(sql, kind, session.options.database, entries),
      });
  }
  return { tables, objects };
}

/** The next AUTO_INCREMENT is one more than a real key. */
function withoutCount(table: SqlTable): SqlTable {
  return { ...table, options: table.options?.replace(/ ?\bAUTO_INCREMENT=\d+/, '') };
}

function withBounds(table: SqlTable): SqlTable {
  const bounds = table.columns.flatMap(({ name, type }) => {
    const [low, high] = RANGES.get(type.replace(/\(.*/, '')) ?? [];
    const condition = low && apply('and', apply('>=', { column: name }, low), apply('<=', { column: name }, high));
    return condition ? [{ kind: 'bound' as const, columns: [name], condition }] : [];
  });
  return { ...table, constraints: [...table.constraints, ...bounds] };
}

/** Without its definer, and without the name of the source, which the copy would go on to read and write. */
function portable(sql: string, kind: string, database: string | undefined, entries: readonly Entry[]): string {
  const names = entries.map(({ name }) => name);
  const spell = (tokens: readonly Token[]): string => {
    const isSource = (index: number) =>
      tokens[index]?.value === database &&
      is(tokens[index + 1], '.') &&
      names.includes(tokens[index + 2]?.value) &&
      !is(tokens[index - 1], '.');
    const parts = tokens.map((token, index) => {
      if (isSource(index) || isSource(index - 1)) return token.space;
      return (
        token.space + (token.kind === 'group' ? `${token.value}${spell(token.inner)}${token.text.at(-1)}` : token.text)
      );
    });
    return parts.join('');
  };
  const tokens = tokenise(sql, 'mysql');
  return `CREATE${spell(tokens.slice(tokens.findIndex((token) => is(token, kind))))}`;
}
