import type { TaskOptions } from '../../base/task.js';
import type { ColumnDefinition, Constraint, Dialect, SchemaObject, TableDefinition } from '../../table/catalogue.js';

export const DIALECT_NAMES: Record<Dialect, string> = { sqlite: 'SQLite', postgres: 'PostgreSQL', mysql: 'MySQL' };

/** How many rows are read at a time. */
export const BATCH_ROWS = 2000;
/** How long a server may take to answer a new connection. */
export const CONNECT_MILLISECONDS = 20_000;

/** A table of a database, whose columns and constraints are therefore known. */
export type SqlTable = TableDefinition & { columns: ColumnDefinition[]; constraints: Constraint[] };

export interface Definitions {
  readonly tables: SqlTable[];
  readonly objects: SchemaObject[];
}

/** A value as a driver gives or takes it. */
export type SqlValue = string | number | bigint | Uint8Array | null;

export interface Selection {
  readonly columns: readonly ColumnDefinition[];
  readonly rows: AsyncIterable<readonly SqlValue[][]> | Iterable<readonly SqlValue[][]>;
}

/** One read-only snapshot of a database. */
export interface Snapshot extends AsyncDisposable {
  definitions(): Promise<Definitions>;
  /** The rows come in batches. */
  select(query: string): Promise<Selection>;
}

/** Why the database refused a statement, or nothing if it ran. */
export type Refusal = string | undefined;

/** An empty database that is being filled. Unless `commit` has ended, disposing of it leaves it as it was. */
export interface Destination extends AsyncDisposable {
  createTable(table: SqlTable): Promise<Refusal>;
  insert(table: SqlTable, columns: readonly ColumnDefinition[], values: readonly SqlValue[][]): Promise<void>;
  /** Called after the last row, for each constraint. The rows are checked against it. */
  constrain(table: SqlTable, constraint: Constraint): Promise<Refusal>;
  create(object: SchemaObject): Promise<Refusal>;
  commit(definitions: Definitions): Promise<void>;
}

export interface Driver {
  openSnapshot(location: string, task: TaskOptions): Promise<Snapshot>;
  /** Refuses a database that holds anything, or that cannot be written. */
  openDestination(location: string, task: TaskOptions): Promise<Destination>;
}
