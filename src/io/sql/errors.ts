import { InputError } from '../../base/errors.js';
import { errorCode } from '../paths.js';
import { withoutPassword } from './location.js';

const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|UNREACH|connect ENOENT|timeout expired/,
    'Check the host and the port, and that the server is running',
  ],
  [
    /password|access denied for user.*using/i,
    'Check the user, and give the password in PGPASSWORD or ~/.pgpass, or in MYSQL_PWD or ~/.my.cnf',
  ],
  [/database ".*" does not exist|unknown database/i, 'Check its name, or create it first'],
  [/denied/i, 'Ask for that right, or connect as another user'],
  [/certificate/i, "Name the server's certificate in the URL, with sslrootcert or ssl-ca"],
  [/is not a database/, 'Check that it is a SQLite file, and not encrypted'],
  [/is locked/, 'Try again when the other program has finished writing'],
];

/** What a server or the connection to it reported. It keeps only the text, as a driver's error may hold the password. */
export class ServerError extends Error {
  constructor(
    error: Error,
    /** The server turned the statement down, and can take another. */
    readonly isRefusal = false,
    place?: string,
  ) {
    super((error instanceof AggregateError ? error.errors[0] : error).message + (place ? ` (${place})` : ''));
  }

  /** Why a statement was turned down. Any other error is thrown on. */
  static refusalOf(error: unknown): string {
    if (error instanceof ServerError && error.isRefusal)
      return error.message.replace(/; check the manual.* to use|\.$/g, '');
    throw error;
  }
}

export function isDatabaseError(error: unknown): error is Error {
  return error instanceof ServerError || errorCode(error) === 'ERR_SQLITE_ERROR';
}

export function databaseError(error: Error, action: 'read' | 'write', location: string): InputError {
  const cause = error.message.replace(/\.$/, '');
  const remedy = REMEDIES.find(([pattern]) => pattern.test(cause))?.[1];
  return new InputError(
    'file',
    `Cannot ${action} ${withoutPassword(location)}: ${cause}.${remedy ? ` ${remedy}.` : ''}`,
  );
}

export function notEmpty(location: string, names: readonly string[]): InputError {
  const some =
    names
      .slice(0, 3)
      .map((name) => `"${name}"`)
      .join(', ') + (names.length > 3 ? ' and more' : '');
  return new InputError(
    'file',
    `Cannot write ${withoutPassword(location)}: it is not empty, but holds ${some}. Name a new or an empty database.`,
  );
}

export function notAUrl(location: string): InputError {
  return new InputError(
    'file',
    `${withoutPassword(location)} does not name a database. Write it as ${location.split(':')[0]}://user@host:port/database.`,
  );
}

/** For SQL in a catalogue that no database would have given. */
export function alteredDefinition(sql: string): InputError {
  return new InputError(
    'model',
    `A definition is not what it claims to be, so nothing was written: ${JSON.stringify(sql.slice(0, 120))}. If it comes from a model file, fit the model again.`,
  );
}
