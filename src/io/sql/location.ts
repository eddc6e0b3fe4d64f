import { extname } from 'node:path';
import type { Dialect } from '../../table/catalogue.js';

/** SQLAlchemy's URLs name a driver too, as in `postgresql+psycopg2://`. */
const SERVER = /^(?:(postgres(?:ql)?)|mysql|mariadb)(?:\+\w+)?:\/\//i;
const SQLITE_EXTENSIONS = ['.sqlite', '.sqlite3', '.db'];
const ANY_URL = /^([a-z][\w+.:-]+:\/\/)(.*)$/is;
/** A host, a port, a database and parameters, each of which may be absent. */
const ADDRESS = /^(?:\[[\da-f:]+\]|[\w.%-]*)(?::\d+)?(?:\/[^/@?]*)?(?:\?[\w-]+=.*)?$/is;

export function isSqlLocation(location: string): boolean {
  return dialectOf(location) !== undefined;
}

export function dialectOf(location: string): Dialect | undefined {
  const server = SERVER.exec(location);
  if (server) return server[1] ? 'postgres' : 'mysql';
  return SQLITE_EXTENSIONS.includes(extname(location).toLowerCase()) ? 'sqlite' : undefined;
}

/** A location as messages and reports may show it. Passwords are often typed unescaped, so parameters go too. */
export function withoutPassword(location: string): string {
  const [, scheme, rest] = ANY_URL.exec(location) ?? [];
  if (!scheme) return location;
  const { user, address } = splitAuthority(rest);
  return (
    scheme + (user ? `${user}@` : '') + address.replace(/[?;].*/s, '').replace(/^([\w.-]*):(?!\d+(?:\/|$)).*/s, '$1')
  );
}

/** A server's URL, with whatever was typed in its password escaped. Nothing if it is no URL even then. */
export function serverUrl(location: string): URL | undefined {
  const { user, password, address } = splitAuthority(location.replace(SERVER, ''));
  const url = URL.parse(`${dialectOf(location)}://${address}`);
  if (!url) return undefined;
  // As parameters, since a URL with no host can have no user.
  if (user) url.searchParams.set('user', unescaped(user));
  if (password) url.searchParams.set('password', unescaped(password));
  return url;
}

export function unescaped(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The user and the password end at the first `@` after which an address follows, since both may hold one too. */
function splitAuthority(rest: string): { user?: string; password?: string; address: string } {
  const at =
    [-1, ...rest.matchAll(/@/g).map(({ index }) => index)].find((place) => ADDRESS.test(rest.slice(place + 1))) ??
    rest.lastIndexOf('@');
  if (at < 0) return { address: rest };
  const [user, ...password] = rest.slice(0, at).split(':');
  return { user, password: password.join(':'), address: rest.slice(at + 1) };
}
