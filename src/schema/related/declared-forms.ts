// Values of the types that have a syntax of their own. A stand-in or a filler word is not one of them.
import type { Random } from '../../math/random.js';
import type { ColumnDefinition } from '../../table/catalogue.js';

interface Form {
  readonly names: RegExp;
  /** The cells that are surely valid. Without it, every cell is made up. */
  readonly valid?: RegExp;
  /** Values differ from row to row, and ranges do not overlap, which meets a UNIQUE or an EXCLUDE. */
  make(random: Random, row: number, column: ColumnDefinition): string;
}

const NUMBER = String.raw`-?\d+(?:\.\d+)?(?:e[-+]?\d+)?`;
const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const WORDS = ['lorem', 'ipsum', 'dolor', 'amet', 'elit', 'tempor', 'labore', 'magna', 'aliqua', 'veniam'];
const USUAL_BYTES = 16;
/** The numbers of the shapes in well-known binary. */
const SHAPES = [
  'point',
  'linestring',
  'polygon',
  'multipoint',
  'multilinestring',
  'multipolygon',
  'geometrycollection',
];

const FORMS: readonly Form[] = [
  {
    names: /^uuid$/,
    valid: /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
    make: (random) => `${hex(random, 8)}-${hex(random, 4)}-4${hex(random, 3)}-a${hex(random, 3)}-${hex(random, 12)}`,
  },
  {
    names: /^binary$/,
    valid: /^(?:[\da-f]{2})*$/i,
    make: (random, _, { storage }) => hex(random, Math.min(storage.length ?? Infinity, 2 * USUAL_BYTES)),
  },
  {
    names: /^bit/,
    valid: /^[01]+$/,
    make: (random, _, { storage }) => Array.from({ length: storage.length ?? 1 }, () => random.integer(2)).join(''),
  },
  { names: /^inet4?$/, valid: new RegExp(`^${OCTET}(?:\\.${OCTET}){3}$`), make: (_, row) => privateAddress(row) },
  { names: /^inet6$/, make: (random) => `2001:db8::${hex(random, 4)}:${hex(random, 4)}` },
  { names: /^cidr$/, make: (_, row) => `${privateAddress(row)}/32` },
  {
    names: /^macaddr/,
    valid: /^[\da-f]{2}(?::[\da-f]{2}){5}$/i,
    make: (random) => `02${hex(random, 10).replace(/../g, ':$&')}`,
  },
  { names: /^point$/, valid: new RegExp(`^\\(${NUMBER},${NUMBER}\\)$`), make: (random) => corners(random, 1) },
  { names: /^(?:lseg|box|line)$/, make: (random) => `(${corners(random, 2)})` },
  { names: /^(?:path|polygon)$/, make: (random) => `(${corners(random, 3)})` },
  { names: /^circle$/, make: (random) => `<${corners(random, 1)},1>` },
  { names: /^tsvector$/, make: (random) => `${word(random)}:1 ${word(random)}:2 ${word(random)}:3` },
  { names: /^(?:tsquery|ltree)$/, valid: /^\w+(?:\.\w+)*$/, make: word },
  { names: /^hstore$/, make: (random) => `"${word(random)}"=>"${word(random)}"` },
  { names: /^xml$/, make: (random) => `<text>${word(random)}</text>` },
  {
    names: /^time with time zone$/,
    valid: /^(?:[01]\d|2[0-3])(?::[0-5]\d){2}[+-]0\d$/,
    make: (random) => `${10 + random.integer(8)}:00:00+00`,
  },
  { names: /^(?:int\d|num)(?:multi)?range$/, make: (_, row, { form }) => range(form, 10 * row, 10 * row + 10) },
  {
    names: /^date(?:multi)?range$/,
    make: (_, row, { form }) => range(form, hoursOn(24 * row).slice(0, -9), hoursOn(24 * row + 24).slice(0, -9)),
  },
  {
    names: /^ts(?:tz)?(?:multi)?range$/,
    make: (_, row, { form }) => range(form, `"${hoursOn(row)}"`, `"${hoursOn(row + 1)}"`),
  },
  {
    names: /^vector$/,
    make: (random, _, { storage }) =>
      `[${Array.from({ length: storage.length ?? 3 }, () => random.normal().toFixed(3))}]`,
  },
  {
    names: /^mysql /,
    make: (random, _, { form = '', sql }) =>
      words32(Number(/\bSRID (\d+)/i.exec(sql)?.[1] ?? 0)) + shape(random, form.slice('mysql '.length)),
  },
  // PostGIS gives a shape without a reference system the column's.
  {
    names: /^geo(?:metry|graphy)$/,
    make: (random, _, { type }) => shape(random, /\((\w+)/.exec(type)?.[1].toLowerCase() ?? ''),
  },
];

export function formOf(name: string | undefined): Form | undefined {
  return name === undefined ? undefined : FORMS.find(({ names }) => names.test(name));
}

/** Whether nothing but a cell's presence is worth learning. */
export function isRedrawn(name: string | undefined): boolean {
  return formOf(name) !== undefined && formOf(name)?.valid === undefined;
}

export function word(random: Random): string {
  return WORDS[random.integer(WORDS.length)];
}

function hex(random: Random, digits: number): string {
  return Array.from({ length: digits }, () => random.integer(16).toString(16)).join('');
}

function privateAddress(row: number): string {
  return `10.${[16, 8, 0].map((shift) => ((row + 1) >>> shift) & 255).join('.')}`;
}

/** Coordinates that are valid as degrees too. */
function coordinates(random: Random): [number, number] {
  return [random.integer(8000) / 100, random.integer(8000) / 100];
}

function corners(random: Random, count: number): string {
  const [x, y] = coordinates(random).map(Math.round);
  return [`(${x},${y})`, `(${x + 1},${y + 1})`, `(${x},${y + 1})`].slice(0, count).join(',');
}

function range(form: string | undefined, low: string | number, high: string | number): string {
  return form?.includes('multi') ? `{[${low},${high})}` : `[${low},${high})`;
}

function hoursOn(hours: number): string {
  return new Date(Date.UTC(2020, 0, 1, hours)).toISOString().replace(/^\+0*/, '').replace('T', ' ').slice(0, -5);
}

/** In well-known binary, as hex. */
function shape(random: Random, name: string): string {
  const number = Math.max(SHAPES.indexOf(name.replace('geomc', 'geometryc')), 0) + 1;
  const [x, y] = coordinates(random);
  const points = (...values: number[]) => Buffer.from(Float64Array.from(values).buffer).toString('hex');
  const bodies = [
    points(x, y),
    words32(2) + points(x, y, x + 1, y),
    words32(1, 4) + points(x, y, x + 1, y, x, y + 1, x, y),
  ];
  return `01${words32(number)}${bodies[number - 1] ?? words32(1) + shape(random, SHAPES[(number - 1) % 3])}`;
}

function words32(...values: number[]): string {
  return Buffer.from(Uint32Array.from(values).buffer).toString('hex');
}
