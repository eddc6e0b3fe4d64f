import type { ColumnDefinition, Dialect } from '../../table/catalogue.js';
import type { Storage } from '../../table/storage.js';
import { quoteText } from './syntax/quote.js';
import { splitAtCommas, textOf, tokenise } from './syntax/tokens.js';

export type TypeFacts = Pick<ColumnDefinition, 'storage' | 'form' | 'labels'>;

const MOST_DIGITS = 76;
const INTEGER_BITS: Record<string, Storage['bits']> = { tiny: 8, small: 16, medium: 32, '': 32, big: 64 };
/** MySQL's limits are in bytes, of which a character takes up to four. */
const TINY_TEXT_LENGTH = 63;
/** Stand-ins never come near a number with more digits. */
const LONGEST_COUNT = 15;
const MYSQL_SHAPES = /^(?:geometry|geomcollection|(?:multi)?(?:point|linestring|polygon))/;

/** What a declared type says of its cells. SQLite takes any name for a type, so its cells have the last word. */
export function describeType(type: string, dialect: Dialect): TypeFacts {
  const tokens = tokenise(type, dialect);
  const name = tokens
    .filter(({ kind }) => kind !== 'group')
    .map(({ value }) => value.toLowerCase())
    .join(' ');
  const inner = tokens.find(({ kind }) => kind === 'group')?.inner ?? [];
  const [size, scale = 0] = splitAtCommas(inner).map((item) =>
    item.at(-1)?.kind === 'number' ? Number(textOf(item)) : undefined,
  );
  const [isSqlite, isMysql] = [dialect === 'sqlite', dialect === 'mysql'];
  const string = (length?: number, form?: string): TypeFacts => ({ storage: { type: 'string', length }, form });
  const unsigned = (isMysql && name.includes('unsigned')) || undefined;

  if (isMysql && (name === 'enum' || name === 'set')) {
    const labels = inner.filter(({ kind }) => kind === 'string').map(({ value }) => value);
    return { ...string(undefined, name === 'set' ? name : undefined), labels };
  }
  if (/^bool(?:ean)?$/.test(name) || (isMysql && /^(?:tinyint|bit)$/.test(name) && size === 1))
    return { storage: { type: 'boolean' } };
  if (isMysql && name === 'bit')
    return { storage: { type: 'integer', unsigned: true, most: size && size < 53 ? 2 ** size - 1 : undefined } };
  if (isMysql && name === 'year') return { storage: { type: 'integer', bits: 16 } };
  const integer = /^(?:unsigned )?(tiny|small|medium|big|) ?int(?:eger|\d)?\b/.exec(name);
  if (integer) {
    const bits = isSqlite ? 64 : (INTEGER_BITS[integer[1]] ?? 64);
    const most = bits < 64 ? 2 ** ((integer[1] === 'medium' ? 24 : bits) - (unsigned ? 0 : 1)) - 1 : undefined;
    return { storage: { type: 'integer', bits, unsigned, most } };
  }
  if (name === 'oid') return { storage: { type: 'integer', bits: 32, unsigned: true } };
  if (name === 'money') return { storage: { type: 'decimal', precision: 19, scale: 2 } };
  const isDecimal = /^(?:numeric|decimal|number)\b/.test(name);
  if (isDecimal && size && size <= MOST_DIGITS) {
    const most = size > scale && size - scale <= LONGEST_COUNT ? 10 ** (size - scale) - 1 : undefined;
    return { storage: { type: 'decimal', precision: size, scale, unsigned, most } };
  }
  if (isDecimal || /^(?:real|float|double)/.test(name)) {
    return { storage: { type: 'float', bits: !isSqlite && /^(?:real|float)/.test(name) ? 32 : 64, unsigned } };
  }
  if (name === 'date') return { storage: { type: 'date' } };
  if (/^(?:timestamp|datetime)/.test(name)) {
    return { storage: { type: 'timestamp', zone: name.includes('with time zone') ? 'UTC' : undefined } };
  }
  if (/^time(?: without time zone)?$/.test(name)) return { storage: { type: 'time' } };
  if (/^interval\b/.test(name)) return { storage: { type: 'duration' } };
  if (/^jsonb?$/.test(name)) return { storage: { type: 'json' } };
  if (/blob|binary|bytea/.test(name)) return string(isSqlite || size === undefined ? undefined : 2 * size, 'binary');
  if (isMysql && MYSQL_SHAPES.test(name)) return string(undefined, `mysql ${name}`);
  if (/char|text|clob|^name$|^string$/.test(name))
    return string(name === 'tinytext' && isMysql ? TINY_TEXT_LENGTH : size);
  if (isSqlite) return { storage: { type: 'text' } };
  return string(/^(?:bit|vector)/.test(name) ? size : undefined, name);
}

/** MySQL's keys hold 3,072 bytes, at four bytes a character. */
export const MYSQL_KEY_LENGTH = 768;
const USUAL_VARCHAR = 255;

/** A dialect's nearest type. `keyWidth` is how many columns the widest key that holds this one has. */
export function typeFor({ storage, form, labels }: TypeFacts, dialect: Dialect, keyWidth = 0): string {
  const choose = (sqlite: string, postgres: string, mysql: string) => ({ sqlite, postgres, mysql })[dialect];
  const { bits = 64, unsigned, precision = 38, scale = 0, zone, item } = storage;
  const keyLength = keyWidth > 0 ? Math.floor(MYSQL_KEY_LENGTH / keyWidth) : undefined;
  switch (storage.type) {
    case 'boolean':
      return choose('BOOLEAN', 'boolean', 'tinyint(1)');
    case 'integer': {
      const signedBits = unsigned ? 2 * bits : bits;
      const postgres = signedBits <= 16 ? 'smallint' : signedBits === 32 ? 'integer' : 'bigint';
      const prefix = Object.keys(INTEGER_BITS).findLast((one) => INTEGER_BITS[one] === bits);
      return choose('INTEGER', postgres, `${prefix}int${unsigned ? ' unsigned' : ''}`);
    }
    case 'float':
      return bits === 64 ? choose('REAL', 'double precision', 'double') : choose('REAL', 'real', 'float');
    case 'decimal': {
      const digits = `(${precision},${Math.max(scale, 0)})`;
      return choose(
        `NUMERIC${digits}`,
        `numeric${digits}`,
        precision > 65 || scale > 30 ? 'double' : `decimal${digits}`,
      );
    }
    case 'date':
      return choose('DATE', 'date', 'date');
    case 'time':
      return choose('TIME', 'time', storage.unit === 's' ? 'time' : 'time(6)');
    case 'timestamp':
      return choose('DATETIME', zone ? 'timestamptz' : 'timestamp', storage.unit === 's' ? 'datetime' : 'datetime(6)');
    case 'duration':
      // MySQL's `time` ends at 838 hours.
      return choose('TEXT', 'interval', 'varchar(32)');
    case 'json':
      // SQLite would take a type named JSON as numeric.
      return choose(
        'TEXT',
        item && item.type !== 'json' ? `${typeFor({ storage: item }, dialect)}[]` : 'jsonb',
        'json',
      );
  }
  const { length } = storage;
  if (form === 'binary') {
    const bytes = length === undefined ? keyLength : length / 2;
    return choose('BLOB', 'bytea', bytes ? `varbinary(${bytes})` : 'longblob');
  }
  if (form === 'uuid') return choose('TEXT', 'uuid', 'char(36)');
  if (labels && !form && dialect === 'mysql')
    return `enum(${labels.map((label) => quoteText(label, dialect)).join(',')})`;
  if (dialect !== 'mysql')
    return length ? choose(`VARCHAR(${length})`, `varchar(${length})`, '') : choose('TEXT', 'text', '');
  if (keyLength) return `varchar(${Math.min(length ?? USUAL_VARCHAR, keyLength)})`;
  return length ? `varchar(${length})` : 'longtext';
}
