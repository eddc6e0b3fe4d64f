import { strFromU8, unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readTable } from '../../src/io/read.js';
import type { Storage } from '../../src/table/storage.js';
import { type Cell, Table } from '../../src/table/table.js';
import { column, fixture, grid, read, refusal, stream, summary, throughFile, written } from './support.js';

/** What fixtures/make.py wrote; every middle row is missing. */
const COLUMNS: [string, Storage, Cell, Cell][] = [
  ['small', { type: 'integer', bits: 8 }, '-5', '7'],
  ['big', { type: 'integer' }, '9007199254740993', '-9223372036854775808'],
  ['unsigned', { type: 'integer', unsigned: true }, '18446744073709551615', '1'],
  ['single', { type: 'float', bits: 32 }, '0.1', null],
  ['double', { type: 'float' }, '0.30000000000000004', '-Infinity'],
  ['flag', { type: 'boolean' }, 'true', 'false'],
  ['code', { type: 'string' }, '007', ''],
  ['money', { type: 'decimal', precision: 30, scale: 4 }, '12345678901234567890.1250', '-0.0500'],
  ['day', { type: 'date' }, '2024-03-05', '1899-01-01'],
  ['clock', { type: 'time', unit: 'us' }, '13:05:00.000250', '00:00:00.000000'],
  [
    'instant',
    { type: 'timestamp', unit: 'ns', zone: 'Europe/Berlin' },
    '2024-03-05T13:05:00.123456789Z',
    '1969-12-31T23:59:59.999999999Z',
  ],
  ['wall', { type: 'timestamp', unit: 'us' }, '2024-03-05T13:05:00', '1960-01-01T00:00:00'],
  ['category', { type: 'string' }, 'é', 'é'],
  ['list', { type: 'json', item: { type: 'integer' } }, '[1,2]', '[]'],
];

const types = (table: Table) => table.columns.map(({ storage }) => storage.type);

test.each(['snappy.parquet', 'zstd.parquet', 'lz4.feather', 'zstd.feather'])(
  "pyarrow's %s is exact, in and out",
  async (name) => {
    const expected = COLUMNS.map(([label, storage, first, last]) => [label, storage, first, null, last]);
    const table = await readTable(fixture(name));
    expect(summary(table)).toEqual(expected);
    for (const extension of ['.parquet', '.parquet.gz', '.arrow', '.arrows']) {
      expect(summary(await throughFile(table, extension))).toEqual(expected);
    }
  },
);

describe.each(['.parquet', '.arrow', '.xlsx', '.json', '.jsonl'])('%s', (extension) => {
  test('plain CSV columns come out typed, and codes stay text', async () => {
    const { table } = await read('n,x,ok,day,code,land\n1,2.5,TRUE,2024-03-05,007,NA\nNA,3,false,,12,DE\n');
    const back = await throughFile(table, extension);
    expect(types(back)).toEqual([
      'integer',
      'float',
      'boolean',
      extension.includes('json') ? 'string' : 'date',
      'string',
      'string',
    ]);
    expect(grid(back).slice(1)).toEqual([
      ['1', '2.5', 'true', '2024-03-05', '007', 'NA'],
      [null, '3', 'false', null, '12', 'DE'],
    ]);
  });

  test("a stream's types come from its marks, never from its first block", async () => {
    const marked: Storage = { type: 'text', meaning: { type: 'float', missing: ['?'], decimalComma: true } };
    const block = (code: string, amount: string) => [column('code', [code]), column('amount', [amount], marked)];
    const back = await throughFile(stream(block('12', '?'), block('007', '3'), block('x', '1,5')), extension);
    expect(summary(back)).toEqual([
      ['code', { type: 'string' }, '12', '007', 'x'],
      ['amount', { type: 'float' }, null, '3', '1.5'],
    ]);
    expect(await refusal(written(stream(block('1', 'many')), `bad${extension}`))).toMatch(/"many".*"amount"/);
  });

  test('odd names and words come out as they went in', async () => {
    const names = ['__proto__', '', 'a.b', '2020', '年龄', '=SUM(A1)'];
    const table = new Table(names.map((name) => column(name, ['constructor', '<script>&_x0041_'], { type: 'string' })));
    expect(grid(await throughFile(table, extension))).toEqual(grid(table));
  });

  test('repeated names are kept where the format allows', async () => {
    const back = await throughFile(new Table([column('a', ['x']), column('a', ['y'])]), extension);
    expect(grid(back)).toEqual([
      ['a', ['.arrow', '.xlsx'].includes(extension) ? 'a' : 'a_2'],
      ['x', 'y'],
    ]);
  });

  test('an empty file or table asks for rows', async () => {
    expect(await refusal(read('', `empty${extension}`))).toContain('20 rows');
    expect(await refusal(throughFile(new Table([column('a', [])]), extension))).toContain('20 rows');
  });
});

test('offsets become instants, and what overflows its type is refused', async () => {
  const { table } = await read('at\n2024-03-05 14:05+01:00\n2024-03-05T07:35:00-0530\n');
  expect((await throughFile(table, '.parquet')).cells('at')).toEqual(['2024-03-05T13:05:00Z', '2024-03-05T13:05:00Z']);
  const narrow = new Table([column('n', ['128'], { type: 'integer', bits: 8 })]);
  expect(await refusal(written(narrow, 'out.arrow'))).toContain('8 bits');
});

describe('Excel', () => {
  test('the table is found past a cover, a hidden sheet, a title and a margin', async () => {
    const notes: string[] = [];
    const table = await readTable(fixture('report.xlsx'), { onNote: (note) => notes.push(note) });
    const expected = [
      ['code', { type: 'string' }, '007', '012', '013', '014'],
      ['day', { type: 'date' }, '2024-03-05', '2024-03-06', null, '2024-03-08'],
      ['seen', { type: 'timestamp' }, '2024-03-05T13:05:00', '2024-03-06T00:00:00', '2024-03-07T23:59:59', null],
      ['clock', { type: 'time' }, '08:20:00', '00:00:00', '17:01:07', null],
      ['dose', { type: 'text', mixed: 'float' }, '1.5', 'refused', '2', '4'],
      ['paid', { type: 'boolean' }, 'true', 'false', 'true', null],
    ];
    expect(summary(table)).toEqual(expected);
    expect(notes.join()).toMatch(/"Visits" was read.*title row \(row 1\), a total row \(row 8\)/);
    expect(summary(await throughFile(table, '.xlsx'))).toEqual(expected);
  });

  test('a sheet is chosen by name or number', async () => {
    expect((await readTable(fixture('report.xlsx'), { sheet: 'visits' })).rowCount).toBe(4);
    expect((await readTable(fixture('report.xlsx'), { sheet: '3' })).rowCount).toBe(4);
    expect(await refusal(readTable(fixture('report.xlsx'), { sheet: 'x' }))).toContain('"Cover", "Lists", "Visits"');
  });

  test('a formula without a result is not taken for a missing cell', async () => {
    expect(await refusal(readTable(fixture('uncomputed.xlsx')))).toContain('cell B2');
  });

  test('numbers that are shown with leading zeros are codes', async () => {
    expect(grid(await readTable(fixture('codes.xlsx')))).toEqual([
      ['zip', 'ssn', 'fee'],
      ['02116', '001-02-0003', '5'],
      ['123456', '123-45-6789', '7.5'],
    ]);
  });

  test('formulas and long numbers are written as text', async () => {
    const bytes = await written([{ '=A1': '=SUM(A1)', account: 1234567890123456n }], 'out.xlsx');
    const sheet = strFromU8(unzipSync(bytes)['xl/worksheets/sheet1.xml']);
    expect(sheet.match(/(?<=t="inlineStr"><is><t>)[^<]*/g)).toEqual(['=A1', 'account', '=SUM(A1)', '1234567890123456']);
    expect(sheet).not.toContain('<f>');
  });
});

describe('JSON', () => {
  test.each([
    ['a list', '[{"b":1,"2":"x"},{"2":"y","b":2}]'],
    ['JSON Lines', '{"b":1,"2":"x"}\r\n\r\n{"b":2,"2":"y"}'],
    ['a wrapper', '{"count":2,"result":{"items":[{"b":1,"2":"x"},{"b":2,"2":"y"}]}}'],
    ['columns', '{"b":[1,2],"2":["x","y"]}'],
    ["pandas' default", '{"b":{"0":1,"1":2},"2":{"0":"x","1":"y"}}'],
    ["pandas' index", '{"0":{"b":1,"2":"x"},"1":{"b":2,"2":"y"}}'],
    ["pandas' split", '{"columns":["b","2"],"index":[0,1],"data":[[1,"x"],[2,"y"]]}'],
    ['lists', '\ufeff// export\n[["b","2"],[1,"x"],[2,"y"],]'],
  ])('%s', async (_, content) => {
    expect((await read(content, 'in.json')).cells).toEqual([
      ['b', '2'],
      ['1', 'x'],
      ['2', 'y'],
    ]);
  });

  test('digits and types are kept', async () => {
    const content = '{"id":9007199254740993,"fee":12.50,"dose":1}\n{"id":1,"fee":null,"dose":"refused"}\n';
    expect(String(await written((await read(content, 'in.jsonl')).table, 'out.jsonl'))).toBe(content);
  });

  test('lists and objects are written nested again', async () => {
    const content = '{"id":1,"at":{"city":"Oslo","geo":{"x":1.50},"a.b":2},"tags":[1.0,{"a":null}],"at2.x":3}\n';
    expect(String(await written((await read(content, 'in.jsonl')).table, 'out.jsonl'))).toBe(content);
  });

  test('nested objects become columns, and absent keys are missing', async () => {
    const content = '[{"id":1,"at":null,"z":NaN},{"id":2,"at":{"city":"Oslo"},"tags":[1.0,"a"],"z":-Infinity}]';
    expect((await read(content, 'in.json')).cells).toEqual([
      ['id', 'at.city', 'tags', 'z'],
      ['1', null, null, null],
      ['2', 'Oslo', '[1.0,"a"]', '-Infinity'],
    ]);
  });

  test.each([
    ['[{"a":1},\n{"a":2}', 'in.json', /line 2: this is not valid JSON/],
    ['{"a":1}\n{"a":01}\n', 'in.jsonl', /line 2/],
    ['{"a":1}\n{"a":"x\n', 'in.jsonl', /line 2/],
    ['[{"a":1,"a":2}]', 'in.json', /"a" occurs twice/],
    ['[1,2]', 'in.json', /not an object/],
    ['[["a"],[1,2]]', 'in.json', /2 cells, not 1/],
    ['['.repeat(5000), 'in.json', /nested/],
  ])('refuses case %#', async (content, name, message) => {
    expect(await refusal(read(content, name))).toMatch(message);
  });
});
