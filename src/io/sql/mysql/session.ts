import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import mysql, { type ConnectionOptions, type FieldPacket } from 'mysql2';
import type { TaskOptions } from '../../../base/task.js';
import { readBytes } from '../../paths.js';
import { BATCH_ROWS, CONNECT_MILLISECONDS } from '../driver.js';
import { notAUrl, ServerError } from '../errors.js';
import { serverUrl, unescaped } from '../location.js';

/** Whatever the server's defaults: no value is cut to fit, and a backslash is an escape. */
export const SQL_MODE = 'STRICT_TRANS_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION';
const SETTINGS = `SET SESSION sql_mode = '${SQL_MODE}',
  time_zone = '+00:00', sql_quote_show_create = 1, wait_timeout = 2147483, net_write_timeout = 3600`;
/** A full disk or table, an interrupted query and a killed connection. */
const FATAL_NUMBERS = [1021, 1114, 1317, 1927];

export class Session implements AsyncDisposable {
  private readonly connection: mysql.Connection;

  private constructor(
    readonly options: ConnectionOptions,
    private readonly signal?: AbortSignal,
  ) {
    this.connection = mysql.createConnection(options);
    // The query that is under way reports a lost connection.
    this.connection.on('error', () => {});
  }

  static async open(location: string, { signal }: TaskOptions, ...statements: string[]): Promise<Session> {
    const session = new Session(await connectionOptions(location), signal);
    try {
      for (const statement of [SETTINGS, ...statements]) await session.rows(statement);
      return session;
    } catch (error) {
      await session[Symbol.asyncDispose]();
      throw error;
    }
  }

  get id(): number {
    return this.connection.threadId;
  }

  /** With `values`, the statement is prepared and they are bound. */
  rows<Row = Record<string, string>>(sql: string, values?: mysql.ExecuteValues[]): Promise<Row[]> {
    const connection = this.connection.promise();
    return this.reported(
      (values ? connection.execute(sql, values) : connection.query(sql)).then(([rows]) => rows as Row[]),
    );
  }

  /** Each value as the bytes that the server sent. */
  async stream(sql: string): Promise<{ fields: FieldPacket[]; rows: AsyncIterable<(Buffer | null)[][]> }> {
    const stream = this.connection
      .query({ sql, rowsAsArray: true, typeCast: false })
      .stream({ highWaterMark: BATCH_ROWS });
    const [fields] = await this.reported(once(stream, 'fields'));
    const iterator = stream[Symbol.asyncIterator]();
    const nextBatch = async () => {
      const batch: (Buffer | null)[][] = [];
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) {
        if (batch.push(next.value) === BATCH_ROWS) break;
      }
      return batch;
    };
    const read = () => this.reported(nextBatch());
    async function* rows() {
      for (let batch = await read(); batch.length > 0; batch = await read()) yield batch;
    }
    return { fields, rows: rows() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.connection.destroy();
  }

  /** The driver tells only the connection if it is lost while rows stream, and knows no signal. */
  private async reported<Result>(result: Promise<Result>): Promise<Result> {
    const { connection, signal } = this;
    const { promise: failure, reject } = Promise.withResolvers<never>();
    connection.once('error', reject);
    signal?.addEventListener('abort', reject);
    try {
      return await Promise.race([result, failure]);
    } catch (error) {
      signal?.throwIfAborted();
      const { sqlState, errno = 0, fatal } = error as mysql.QueryError;
      throw new ServerError(error as Error, sqlState !== undefined && !fatal && !FATAL_NUMBERS.includes(errno));
    } finally {
      connection.off('error', reject);
      signal?.removeEventListener('abort', reject);
    }
  }
}

async function connectionOptions(location: string): Promise<ConnectionOptions> {
  const url = serverUrl(location);
  if (!url || url.pathname.length < 2) throw notAUrl(location);
  const parameter = (...names: string[]) =>
    names.map((name) => url.searchParams.get(name)).find((value) => value !== null);
  const saved = await savedLogin();
  const authority = parameter('ssl-ca', 'ssl_ca');
  const mode =
    parameter('ssl-mode', 'sslmode', 'sslMode')?.toLowerCase() ??
    (authority ? 'verify_ca' : parameter('ssl') === 'true' ? 'verify_identity' : 'disabled');
  return {
    host: url.hostname.replace(/^\[|\]$/g, '') || undefined,
    port: Number(url.port) || undefined,
    socketPath: parameter('socket', 'unix_socket'),
    database: unescaped(url.pathname.slice(1)),
    user: parameter('user') ?? saved.user ?? userInfo().username,
    password: parameter('password') ?? process.env.MYSQL_PWD ?? saved.password,
    ssl: mode.startsWith('disable')
      ? undefined
      : {
          ca: authority && String(await readBytes(authority)),
          rejectUnauthorized: mode.startsWith('verify'),
          verifyIdentity: /identity|full/.test(mode),
        },
    charset: 'utf8mb4',
    connectTimeout: CONNECT_MILLISECONDS,
    maxPreparedStatements: 16,
    // With the first, a server may ask for any of this machine's files. The second changes how SQL is read.
    flags: ['-LOCAL_FILES', '-IGNORE_SPACE'],
  };
}

/** The user and the password in the `[client]` group of `~/.my.cnf`. */
async function savedLogin(): Promise<{ user?: string; password?: string }> {
  const text = await readFile(join(homedir(), '.my.cnf'), 'utf8').catch(() => '');
  const group = text
    .split(/^\s*(?=\[)/m)
    .filter((part) => part.startsWith('[client]'))
    .join('\n');
  const settings = group.matchAll(/^\s*(user|password)\s*=[ \t]*(?:(["'])(.*)\2|([^#\r\n]*))/gm);
  return Object.fromEntries(settings.map(([, key, , quoted, bare]) => [key, quoted ?? bare.trim()]));
}
