import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import type { TaskOptions } from '../../../base/task.js';
import type { ColumnDefinition, Constraint, SchemaObject } from '../../../table/catalogue.js';
import { CONNECT_MILLISECONDS, type Destination, type Refusal, type SqlTable, type SqlValue } from '../driver.js';
import { alteredDefinition, notEmpty, ServerError } from '../errors.js';
import { withoutPassword } from '../location.js';
import { checkedTokens, clauseOf, createIndex, createObject, createTable } from '../statements.js';
import { quoteName, quoteNames } from '../syntax/quote.js';
import { flatten, is } from '../syntax/tokens.js';
import { listContents } from './contents.js';
import { Session, SQL_MODE } from './session.js';

/** One INSERT stays well within the smallest usual `max_allowed_packet`, which is 4 MB. */
const MOST_PER_INSERT = { values: 10_000, characters: 500_000 };
const OBJECT_KINDS = ['view', 'sequence', 'function', 'procedure', 'trigger'];

/** Ctrl-C leaves no time for a promise, so another process drops what was made while this one waits. */
const UNDO = `
  const { driver, options, id, statements } = JSON.parse(require('node:fs').readFileSync(0));
  require(driver).createConnection(options).then(async (connection) => {
    await connection.query('KILL ?', [id]).catch(() => {});
    for (const statement of statements) await connection.query(statement);
    await connection.end();
  });`;

const name = (text: string) => quoteName(text, 'mysql');

/** MySQL cannot roll a CREATE back, so everything that was created is listed, and dropped after a failure. */
export async function openDestination(location: string, task: TaskOptions): Promise<Destination> {
  const session = await Session.open(location, task, 'SET SESSION foreign_key_checks = 1, autocommit = 1');
  const destination = new MysqlDestination(session, location, task);
  try {
    const contents = await listContents(session);
    if (contents.length > 0)
      throw notEmpty(
        location,
        contents.map((entry) => entry.name),
      );
    // The server checks the right before it looks for the table, so this is refused now if the work would be.
    await session.rows(`DROP TABLE IF EXISTS synthloom_${randomBytes(8).toString('hex')}`);
    return destination;
  } catch (error) {
    await destination[Symbol.asyncDispose]();
    throw error;
  }
}

class MysqlDestination implements Destination {
  private readonly made = new Set<{ kind: string; name: string }>();

  constructor(
    private readonly session: Session,
    private readonly location: string,
    private readonly task: TaskOptions,
  ) {
    process.on('exit', this.undo);
  }

  createTable(table: SqlTable): Promise<Refusal> {
    const keys = table.constraints.filter((one) => isInline(table, one));
    return this.make({ kind: 'table', name: table.name }, createTable(table, keys, 'mysql'));
  }

  async insert(table: SqlTable, columns: readonly ColumnDefinition[], values: readonly SqlValue[][]): Promise<void> {
    const head = `INSERT INTO ${name(table.name)} (${quoteNames(
      columns.map((column) => column.name),
      'mysql',
    )}) VALUES `;
    // A key may be 0. Routines keep the mode that they are created under, so this one is only for the rows.
    await this.session.rows(`SET SESSION sql_mode = '${SQL_MODE},STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'`);
    const marks = `(${columns.map(() => '?')})`;
    for (let row = 0; row < values[0].length;) {
      const bound: Exclude<SqlValue, bigint>[] = [];
      const first = row;
      for (
        let size = 0;
        row < values[0].length && bound.length < MOST_PER_INSERT.values && size < MOST_PER_INSERT.characters;
        row++
      ) {
        for (const { [row]: value } of values) {
          // A BIT column would take the digits of a string as bytes.
          bound.push(
            typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value),
          );
          size += typeof value === 'string' || value instanceof Uint8Array ? value.length : 0;
        }
      }
      await this.session.rows(
        head +
          Array(row - first)
            .fill(marks)
            .join(),
        bound,
      );
    }
    await this.session.rows(`SET SESSION sql_mode = '${SQL_MODE}'`);
  }

  async constrain(table: SqlTable, constraint: Constraint): Promise<Refusal> {
    if (isInline(table, constraint)) return undefined;
    const sql = constraint.statement
      ? createIndex(constraint, 'mysql')
      : `ALTER TABLE ${name(table.name)} ADD ${clauseOf(constraint, 'mysql')}`;
    return (await this.refuseOtherDatabases(constraint.statement)) ?? this.attempt(sql);
  }

  async create(object: SchemaObject): Promise<Refusal> {
    const sql = createObject(object, 'mysql');
    // CREATE FUNCTION … SONAME loads a library into the server.
    if (!OBJECT_KINDS.includes(object.kind) || checkedTokens(sql, 'mysql').some((token) => is(token, 'soname')))
      throw alteredDefinition(sql);
    return (await this.refuseOtherDatabases(sql)) ?? this.make(object, sql);
  }

  async commit(): Promise<void> {
    this.made.clear();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.session[Symbol.asyncDispose]();
    this.undo();
  }

  /** It is listed first, as the server may finish a statement whose answer never comes. */
  private async make(entry: { kind: string; name: string }, sql: string): Promise<Refusal> {
    this.made.add(entry);
    const refusal = await this.attempt(sql);
    if (refusal !== undefined) this.made.delete(entry);
    return refusal;
  }

  private attempt(sql: string): Promise<Refusal> {
    return this.session.rows(sql).then(() => undefined, ServerError.refusalOf);
  }

  /** A view or a trigger that names another database would show or change real rows. */
  private async refuseOtherDatabases(sql = ''): Promise<Refusal> {
    const own = new Set([...this.made].map((entry) => entry.name));
    const tokens = flatten(checkedTokens(sql, 'mysql'));
    const qualifiers = tokens.filter(
      (token, index) =>
        is(tokens[index + 1], '.') &&
        (is(tokens[index - 1], 'from', 'join', 'into', 'update', 'on') ||
          is(tokens[index + 3], '.') ||
          !own.has(token.value)),
    );
    if (qualifiers.length === 0) return undefined;
    const others = await this.session.rows(
      'SELECT schema_name AS name FROM information_schema.schemata WHERE schema_name <> database()',
    );
    const other = others.find((row) => qualifiers.some(({ value }) => value.toLowerCase() === row.name.toLowerCase()));
    return other && `it uses the database "${other.name}"`;
  }

  private readonly undo = (): void => {
    process.off('exit', this.undo);
    if (this.made.size === 0) return;
    const { options, id } = this.session;
    const drops = [...this.made].reverse().map((entry) => `DROP ${entry.kind} IF EXISTS ${name(entry.name)}`);
    const driver = createRequire(import.meta.url).resolve('mysql2/promise');
    const input = JSON.stringify({ driver, options, id, statements: ['SET foreign_key_checks = 0', ...drops] });
    const { status } = spawnSync(process.execPath, ['--input-type=commonjs', '-e', UNDO], {
      input,
      timeout: 3 * CONNECT_MILLISECONDS,
    });
    if (status !== 0)
      this.task.onNote?.(
        `Unfinished tables may be left in ${withoutPassword(this.location)}. Drop them before the next try.`,
      );
    this.made.clear();
  };
}

/** Rows are stored by their primary key, and an AUTO_INCREMENT column needs a key from the start. */
function isInline({ columns }: SqlTable, { kind, sql, columns: [first] }: Constraint): boolean {
  if (kind === 'primary') return true;
  return (
    (kind === 'unique' || kind === 'index') &&
    sql !== undefined &&
    columns.some((column) => column.name === first && column.counter)
  );
}
