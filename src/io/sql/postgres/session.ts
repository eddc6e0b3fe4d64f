import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import copyStreams from 'pg-copy-streams';
import pgpass from 'pgpass';
import type { TaskOptions } from '../../../base/task.js';
import { CONNECT_MILLISECONDS } from '../driver.js';
import { notAUrl, ServerError } from '../errors.js';
import { serverUrl } from '../location.js';

/** Whatever the server's defaults, values and definitions are spelled and read in one way. */
const SETTINGS = {
  search_path: 'public',
  timezone: 'UTC',
  datestyle: 'ISO, YMD',
  intervalstyle: 'postgres',
  bytea_output: 'hex',
  lc_monetary: 'C',
  extra_float_digits: '1',
  standard_conforming_strings: 'on',
  check_function_bodies: 'off',
  idle_in_transaction_session_timeout: '0',
};
/** Classes of SQLSTATE for a lost connection, a full disk, a shutdown and the like. */
const FATAL = /^(?:08|53|57|58|XX)/;

/** One transaction on one connection. Closing it before a COMMIT undoes everything, even if the process is killed. */
export class Session implements AsyncDisposable {
  private constructor(
    private readonly client: pg.Client,
    private readonly signal?: AbortSignal,
  ) {
    // The query that is under way reports a lost connection.
    client.on('error', () => {});
    signal?.addEventListener('abort', this.cut);
  }

  static async begin(location: string, mode: string, { signal }: TaskOptions): Promise<Session> {
    const url = serverUrl(location);
    if (!url) throw notAUrl(location);
    // `sslmode` then means what it does to psql.
    url.searchParams.set('uselibpqcompat', 'true');
    const client = await reported(
      async () =>
        new pg.Client({
          connectionString: url.href,
          connectionTimeoutMillis: CONNECT_MILLISECONDS,
          application_name: 'synthloom',
        }),
    );
    const { host, port, database, user } = client;
    const saved = () => new Promise((resolve) => pgpass({ host, port, database, user }, resolve));
    Object.assign(client, { password: client.password ?? saved });
    const session = new Session(client, signal);
    try {
      await reported(() => client.connect());
      await session.rows(`BEGIN ${mode}`);
      const pairs = [Object.keys(SETTINGS), Object.values(SETTINGS)];
      await session.rows(
        'SELECT set_config(name, value, true) FROM unnest($1::text[], $2::text[]) AS s(name, value)',
        pairs,
      );
      return session;
    } catch (error) {
      await session[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** The extended protocol takes one statement only. */
  async rows<Row = unknown>(text: string, values: readonly unknown[] = []): Promise<Row[]> {
    const query = { text, values: [...values], queryMode: 'extended' };
    return (await reported(() => this.client.query(query))).rows;
  }

  /** Each value as the text that the server sent. */
  texts(text: string): Promise<pg.QueryArrayResult<(string | null)[]>> {
    const types = { getTypeParser: () => String } as unknown as pg.CustomTypesConfig;
    return reported(() => this.client.query({ text, rowMode: 'array', types }));
  }

  copy(statement: string, lines: string): Promise<void> {
    return reported(() => pipeline([lines], this.client.query(copyStreams.from(statement))));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.signal?.removeEventListener('abort', this.cut);
    await this.client.end();
  }

  private readonly cut = (): void => void this.client.connection.stream.destroy();
}

async function reported<Result>(action: () => Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    if (!(error instanceof pg.DatabaseError)) throw new ServerError(error as Error);
    const place = /^COPY (.*?), line \d+(, column [^:]*)?/.exec(error.where ?? '');
    throw new ServerError(
      error,
      !FATAL.test(error.code ?? ''),
      place ? `in table ${place[1]}${place[2] ?? ''}` : undefined,
    );
  }
}
