import { constants, DatabaseSync } from 'node:sqlite';
import { InputError } from '../../../base/errors.js';
import type { TaskOptions } from '../../../base/task.js';
import type { ColumnDefinition, Constraint, SchemaObject } from '../../../table/catalogue.js';
import { checkOutput, StagedFile, statIfAny } from '../../atomic.js';
import { errorCode } from '../../paths.js';
import type { Definitions, Destination, Refusal, SqlTable, SqlValue } from '../driver.js';
import { alteredDefinition, notEmpty } from '../errors.js';
import { checkedTokens, createIndex, createObject, createTable } from '../statements.js';
import { quoteName, quoteNames } from '../syntax/quote.js';
import { is } from '../syntax/tokens.js';
import { openSnapshot } from './snapshot.js';

const name = (text: string) => quoteName(text, 'sqlite');

/** The database is built in a file of its own, which replaces the destination at the end. */
export async function openDestination(location: string, task: TaskOptions): Promise<Destination> {
  await checkOutput(location, []);
  await checkEmpty(location);
  const file = new StagedFile(location, task.signal);
  await file.write('');
  if (file.temporary === undefined)
    throw new InputError('file', `Cannot write ${location}: it is not an ordinary file.`);
  return new SqliteDestination(location, file, task, file.temporary);
}

async function checkEmpty(location: string): Promise<void> {
  // SQLite would apply a log that was left behind to the new file.
  for (const log of [`${location}-wal`, `${location}-journal`]) {
    if (!(await statIfAny(location)) && (await statIfAny(log))) throw notEmpty(location, [log]);
  }
  if (!(await statIfAny(location))?.size) return;
  await using snapshot = await openSnapshot(location);
  const { tables, objects } = await snapshot.definitions();
  const names = [...tables, ...objects].map((one) => one.name);
  if (names.length > 0) throw notEmpty(location, names);
}

class SqliteDestination implements Destination {
  private readonly database: DatabaseSync;
  /** The constraints that each table was created with. SQLite can add none later, and checks them on request. */
  private readonly declared = new Map<string, readonly Constraint[]>();

  constructor(
    private readonly location: string,
    private readonly file: StagedFile,
    private readonly task: TaskOptions,
    path: string,
  ) {
    this.database = new DatabaseSync(path, {
      enableForeignKeyConstraints: false,
      enableDoubleQuotedStringLiterals: true,
    });
    this.database.exec('PRAGMA journal_mode = MEMORY; PRAGMA ignore_check_constraints = ON; BEGIN');
    this.database.setAuthorizer((action) =>
      action === constants.SQLITE_ATTACH ? constants.SQLITE_DENY : constants.SQLITE_OK,
    );
  }

  async createTable(table: SqlTable): Promise<Refusal> {
    const { statement } = table;
    const constraints = inline(table);
    // CREATE TABLE … AS would run a query.
    if (statement && checkedTokens(statement, 'sqlite').some((token) => is(token, 'as')))
      throw alteredDefinition(statement);
    const sql = statement
      ? createObject({ kind: 'table', name: table.name, statement }, 'sqlite')
      : createTable(table, constraints, 'sqlite');
    this.declared.set(table.name, constraints);
    return this.attempt(() => this.run(sql));
  }

  async insert(table: SqlTable, columns: readonly ColumnDefinition[], values: readonly SqlValue[][]): Promise<void> {
    const names = quoteNames(
      columns.map((column) => column.name),
      'sqlite',
    );
    // A table's own ON CONFLICT would drop rows unseen.
    const statement = this.database.prepare(
      `INSERT OR ABORT INTO ${name(table.name)} (${names}) VALUES (${columns.map(() => '?')})`,
    );
    for (let row = 0; row < values[0].length; row++) statement.run(...values.map((column) => column[row]));
  }

  async constrain(table: SqlTable, constraint: Constraint): Promise<Refusal> {
    const { kind, columns, parent = '', references = [], sql = '' } = constraint;
    if (constraint.statement) return this.attempt(() => this.run(createIndex(constraint, 'sqlite')));
    // As in the source, which SQLite did not make keep it either.
    if (kind === 'foreign' && constraint.unchecked && table.statement) return undefined;
    if (kind === 'check')
      return this.breach(table, `NOT ${checkedTokens(sql, 'sqlite').find((token) => token.kind === 'group')?.text}`);
    if (kind !== 'foreign') return undefined;
    const filled = columns.map((column) => `${name(column)} IS NOT NULL`).join(' AND ');
    const keys = `SELECT ${quoteNames(references, 'sqlite')} FROM ${name(parent)}`;
    return this.breach(table, `${filled} AND ((${quoteNames(columns, 'sqlite')}) IN (${keys})) IS NOT TRUE`);
  }

  async create(object: SchemaObject): Promise<Refusal> {
    const statement = createObject(object, 'sqlite');
    return this.attempt(() => {
      this.run(statement);
      // SQLite looks at a view's query only when it is used.
      if (object.kind === 'view') this.database.prepare(`SELECT * FROM ${name(object.name)}`);
      const isSearchIndex = object.kind === 'virtual table' && /using\s+fts.*content\s*=\s*(?!''|"")/is.test(statement);
      if (isSearchIndex) this.run(`INSERT INTO ${name(object.name)} (${name(object.name)}) VALUES ('rebuild')`);
      else if (object.kind === 'virtual table') this.task.onNote?.(`The virtual table "${object.name}" is left empty.`);
    });
  }

  async commit({ tables }: Definitions): Promise<void> {
    const { database } = this;
    // The way that SQLite's manual gives for removing a CHECK or a foreign key.
    database.enableDefensive(false);
    database.exec('PRAGMA writable_schema = ON');
    const redefine = database.prepare("UPDATE sqlite_schema SET sql = ? WHERE type = 'table' AND name = ?");
    for (const table of tables) {
      const constraints = inline(table);
      if (constraints.length !== this.declared.get(table.name)?.length)
        redefine.run(createTable(table, constraints, 'sqlite'), table.name);
    }
    database.exec('COMMIT');
    database.close();
    await checkEmpty(this.location);
    await this.file.commit();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.database.isOpen) this.database.close();
    await this.file.abort();
  }

  private breach(table: SqlTable, test: string): Refusal {
    let count = 0;
    const refusal = this.attempt(() => {
      count = this.database.prepare(`SELECT count(*) AS count FROM ${name(table.name)} WHERE ${test}`).get()
        ?.count as number;
    });
    return (
      refusal ??
      (count > 0 ? `${count.toLocaleString('en')} of the rows ${count === 1 ? 'breaks' : 'break'} it` : undefined)
    );
  }

  /** Unlike `exec`, this runs the first statement alone. */
  private run(sql: string): void {
    this.database.prepare(sql).run();
  }

  private attempt(action: () => void): Refusal {
    this.run('SAVEPOINT attempt');
    try {
      action();
      return undefined;
    } catch (error) {
      // A full disk ends the transaction.
      if (errorCode(error) !== 'ERR_SQLITE_ERROR' || !this.database.isTransaction) throw error;
      this.run('ROLLBACK TO attempt');
      return (error as Error).message;
    } finally {
      if (this.database.isTransaction) this.run('RELEASE attempt');
    }
  }
}

function inline({ constraints }: SqlTable): Constraint[] {
  return constraints.filter(({ sql }) => sql !== undefined);
}
