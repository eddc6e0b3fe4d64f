import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { type ReadOptions, readTable } from '../../src/io/read.js';
import { LIMITS } from '../../src/table/limits.js';
import { rowIndependent } from '../../src/table/row-independent.js';
import { type TableInput, toTable } from '../../src/table/rows.js';
import type { Storage } from '../../src/table/storage.js';
import { Table } from '../../src/table/table.js';
import {
  column,
  EXCEL_DAY_ZERO,
  folderOf,
  grid,
  read,
  refusal,
  throughFile,
  type SheetValue as Value,
  workbook,
} from '../io/support.js';

/** Set FUZZ_RUNS for a longer search. */
const settings = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 80) };
const ROWS = 24;
const NAMES = ['id', 'seen', 'note'];
const DAY = 86_400_000;
const START = Date.UTC(2023, 0, 1);

/** What a column holds in each row. One row then gets a value of any of these. */
const KINDS: ((row: number) => Value)[] = [
  (row) => new Date(START + row * DAY),
  (row) => new Date(START + row * 3_601_000),
  (row) => new Date(START + row * 1000 + 250),
  (row) => new Date(EXCEL_DAY_ZERO + row * 1_800_000),
  (row) => (row % 3 === 0 ? '2023-05-06' : new Date(START + row * DAY)),
  (row) => new Date(START + row * DAY).toISOString(),
  // Durations and times of day in a workbook, and objects or lists elsewhere.
  (row) => ({ days: row / 5, elapsed: true }),
  (row) => ({ days: row / 48 + 0.25 / 86_400, elapsed: false }),
  (row) => ({ days: row / 6, elapsed: false }),
  (row) => row * 3,
  (row) => row + 0.5,
  (row) => row % 2 === 0,
  (row) => ['red', 'green', 'Total hip'][row % 3],
  (row) => `a;${row}`,
  () => null,
];
const AWKWARD = [
  'Total',
  'kg',
  'Source: a survey',
  '# note',
  'id',
  'seen',
  'note',
  'a;b|c',
  'say "hi"',
  'a\nb',
  ' ',
  'é',
];

const kind = fc.constantFrom(...KINDS);
const oddValue = fc.oneof(
  kind.map((valueAt) => valueAt(7)),
  fc.constantFrom(...AWKWARD),
);
const place = fc.oneof(fc.constantFrom(0, 1, ROWS - 1), fc.nat(ROWS - 1));

/** Two inputs that differ in the row at `changed`, which may also be shorter or longer than the rest. */
const neighbours = fc
  .tuple(
    kind,
    kind,
    place,
    fc.oneof(...[3, 3, 3, 1, 2, 4].map((size) => fc.array(oddValue, { minLength: size, maxLength: size }))),
  )
  .map(([first, second, changed, odd]) => {
    const rows: Value[][] = Array.from({ length: ROWS }, (_, row) => [row + 11, first(row), second(row)]);
    return { pair: [rows, rows.with(changed, odd)], changed };
  });

/** Half of the nested values are lists, which a JSON file keeps in one column. */
function nested(value: Value): unknown {
  return typeof value === 'object' && value && 'days' in value && !value.elapsed ? [value.days] : value;
}

/** Odd rows have their keys in another order if they start with a number. */
function objects(rows: Value[][]): object[] {
  return rows.map((values) => {
    const members = values.map((value, index) => [NAMES[index] ?? 'extra', nested(value)]);
    return Object.fromEntries(values[0] === 7.5 ? members.reverse() : members);
  });
}

function csv(rows: Value[][], delimiter = ','): string {
  const spell = (value: Value) => {
    const isObject = typeof value === 'object' && value !== null;
    const text = value instanceof Date ? value.toISOString() : isObject ? JSON.stringify(value) : String(value ?? '');
    return /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map((values) => `${values.map(spell).join(delimiter)}\n`).join('');
}

/** Columnar files declare their types, so every value is turned into a time, a duration, a period or a list. */
function typedTable(rows: Value[][]): Table {
  const stamp = (value: Value) =>
    (value instanceof Date ? value : new Date(START + Number(value === true))).toISOString();
  const storages: [Storage, (stamp: string) => string][] = [
    [{ type: 'timestamp', unit: 'ms' }, (cell) => cell.slice(0, -1)],
    [{ type: 'timestamp', unit: 'ns', zone: 'UTC' }, (cell) => cell],
    [{ type: 'time', unit: 'us' }, (cell) => cell.slice(11, -1)],
    [{ type: 'duration', unit: 'us' }, (cell) => `1${cell.slice(11, -1)}`],
    [{ type: 'timestamp', unit: 'ms', period: 'ms' }, (cell) => cell.slice(0, -1)],
    [{ type: 'json', item: { type: 'timestamp', unit: 'ms', zone: 'UTC' } }, (cell) => `["${cell}"]`],
  ];
  return new Table(
    storages.map(([storage, spell], index) =>
      column(
        `c${index}`,
        rows.map((values) => spell(stamp(values[1 + (index % 2)]))),
        storage,
      ),
    ),
  );
}

/** The first half of the rows is one partition, and the rest another. */
async function partitioned<Row>(rows: Row[], extension: string, toPart: (half: Row[]) => TableInput): Promise<Table> {
  const [first, second] = [rows.slice(0, ROWS / 2), rows.slice(ROWS / 2)].map(toPart);
  return readTable(await folderOf({ [`half=1/a${extension}`]: first, [`half=2/a${extension}`]: second }));
}

const file = async (content: string | Uint8Array, name: string, options?: ReadOptions) =>
  (await read(content, name, options)).table;
const jsonLines = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join('\n');
const TITLE = ['Visits in 2023'];

const SOURCES: [string, (rows: Value[][]) => Table | Promise<Table>, string[]?][] = [
  ['objects', (rows) => toTable(objects(rows))],
  ['objects with a public schema', (rows) => toTable(objects(rows)), ['note', 'extra', 'id', 'seen']],
  ['CSV', (rows) => file(csv([NAMES, ...rows]), 'in.csv')],
  ['CSV with semicolons and a title', (rows) => file(csv([TITLE, NAMES, ...rows], ';'), 'in.csv')],
  ['CSV without a header', (rows) => file(csv(rows), 'in.csv', { header: false })],
  ['Excel', (rows) => file(workbook([NAMES, ...rows]), 'in.xlsx')],
  ['Excel with a title', (rows) => file(workbook([TITLE, NAMES, ...rows]), 'in.xlsx')],
  ['Excel with a merged title', (rows) => file(workbook([TITLE, NAMES, ...rows], ['A1:C1']), 'in.xlsx')],
  ['JSON', (rows) => file(JSON.stringify({ visits: objects(rows) }), 'in.json')],
  ['JSON Lines with a public schema', (rows) => file(jsonLines(objects(rows)), 'in.jsonl'), [...NAMES, 'extra']],
  ['Parquet', (rows) => throughFile(typedTable(rows), '.parquet')],
  ['Arrow', (rows) => throughFile(typedTable(rows), '.arrow')],
  ['a folder of Parquet', (rows) => partitioned(rows, '.parquet', typedTable)],
];

test.each(SOURCES)('one changed row changes no other: %s', async (_, load, publicNames) => {
  let compared = 0;
  const property = fc.asyncProperty(neighbours, async ({ pair, changed }) => {
    const views: Table[] = [];
    try {
      for (const rows of pair) views.push(rowIndependent(await load(rows), publicNames));
    } catch (error) {
      if (error instanceof InputError) return;
      throw error;
    }
    compared++;
    // The changed row is left out by the reader if it is blank or repeats the header.
    const [before, after] = views.map((view) => ({
      otherRows: grid(view).toSpliced(1 + changed, view.rowCount - (ROWS - 1)),
      storages: view.columns.map(({ storage }) => storage),
      layout: view.layout,
    }));
    expect(after).toEqual(before);
    expect(before.otherRows).toHaveLength(ROWS);
  });
  await fc.assert(property, settings);
  // Refusing everything would satisfy the property too.
  expect(compared).toBeGreaterThan(settings.numRuns / 4);
});

test("a workbook's dates and times stay plain beside one timestamp", async () => {
  const rows = Array.from({ length: ROWS }, (_, row) => [row, KINDS[0](row), KINDS[3](row)]);
  const odd = new Date('2023-01-09T13:45:00Z');
  const table = await file(workbook([NAMES, ...rows.with(2, [2, odd, odd])]), 'in.xlsx');
  expect(grid(table)[1]).toEqual(['0', '2023-01-01T00:00:00', '1899-12-30T00:00:00']);
  expect(grid(rowIndependent(table)).slice(1, 4)).toEqual([
    ['0', '2023-01-01', '00:00:00'],
    ['1', '2023-01-02', '00:30:00'],
    ['2', '2023-01-09T13:45:00', '2023-01-09T13:45:00'],
  ]);
});

test('a cell that is merged over rows gives one row a say in others, and is refused', async () => {
  const rows = Array.from({ length: ROWS }, (_, row) => [row + 11, row === 3 ? null : 'a', row]);
  const table = await file(workbook([NAMES, ...rows], ['B4:B5']), 'in.xlsx');
  expect(table.cells('seen')[3]).toBe('a');
  expect(() => rowIndependent(table)).toThrow('row 5 takes a value from a merged cell');
});

describe('keys that not every row has', () => {
  const table = toTable([
    { b: 1, a: 2 },
    { a: 3, hiv: true },
  ]);

  test('are refused, also in a part of the table', () => {
    const part = new Table(table.take([0]).columns.slice(1));
    const joined = Table.concat([toTable([{ b: 1, a: 2, hiv: null }]), table]);
    for (const input of [table, part, joined]) expect(() => rowIndependent(input, ['a'])).toThrow('`publicSchema`');
  });

  test('take their names and order from a public schema that lists them all', () => {
    expect(grid(rowIndependent(table, ['a', 'other', 'hiv', 'b']))).toEqual([
      ['a', 'other', 'hiv', 'b'],
      ['2', null, null, '1'],
      ['3', null, 'true', null],
    ]);
  });
});

const lines = (spell: (row: number) => string) => Array.from({ length: ROWS }, (_, row) => `${spell(row)}\n`).join('');
const BODY = lines((row) => `x${row % 3},5`);
const LIST = Array.from({ length: ROWS }, (_, a) => ({ a }));

test.each<[string, string, string, string?]>([
  ['a total', `kind,cost\n${BODY}Total,120\n`, 'line 26 was taken for a total row'],
  ['units', `kind,cost\n,EUR\n${BODY}`, 'line 2 was taken for a units row'],
  ['a header of two rows', `kind,cost,\n,net,tax\n${lines((row) => `x,${row},5`)}`, 'lines 1 to 2 were taken'],
  ['second names', `kind,cost\nWhat?,How much?\n${BODY}`, 'line 2 was taken for a label row'],
  ['a missing header', BODY, '`header: false`'],
  [
    'a stray cell beside the table',
    `kind,cost,\n${lines((row) => `x,5,${row === 3 ? 'hi' : ''}`)}`,
    'column 3 has no name',
  ],
  ['a gap in a single column', `cost\n1\n\n${lines(String)}`, 'blank line 3'],
  ['a delimiter that the header leaves open', `kind|type,cost\n${BODY}`, '`delimiter`'],
  ['one escaped quote', `kind,cost\n"a \\"b\\" c",1\n${BODY}`, 'backslash'],
  ['two long lists', JSON.stringify({ a: LIST, b: LIST }), 'chosen by its length', 'in.json'],
])('%s is read, but refused for a private fit', async (_, content, message, name = 'in.csv') => {
  const table = await file(content, name);
  expect(await refusal((async () => rowIndependent(table))())).toContain(message);
});

test.each<[string, string, ReadOptions?]>([
  ['a title and a short footnote', `Costs by kind\n\nkind,cost\n${BODY}Source: a survey\n`],
  ['an index without a name', `,kind,cost\n${lines((row) => `${row},x,5`)}`],
  ['a label that starts with Total', `kind,cost\n${lines((row) => `${row % 2 ? 'Total hip' : 'Knee'},${row}`)}`],
  ['commas in a semicolon file', `kind;cost, net\n${lines((row) => `x;${row},5`)}`],
  ['escaped quotes in many rows', `kind,cost\n${lines((row) => `"a \\"b\\" c",${row}`)}`],
  ['a stated delimiter', `kind|type,cost\n${BODY}`, { delimiter: ',' }],
])('%s is accepted as it is', async (_, content, options) => {
  const table = await file(content, 'in.csv', options);
  expect(table.rowCount).toBe(ROWS);
  expect(grid(rowIndependent(table))).toEqual(grid(table));
});

test('a table that was sampled to fit in memory is refused', async () => {
  const { rows } = LIMITS;
  onTestFinished(() => void Object.assign(LIMITS, { rows }));
  Object.assign(LIMITS, { rows: 10 });
  const table = await file(`kind,cost\n${BODY}`, 'in.csv', { sampleSeed: 1 });
  expect(() => rowIndependent(table)).toThrow('too large');
});
