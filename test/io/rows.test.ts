import { describe, expect, expectTypeOf, test } from 'vitest';
import { entriesOf, PackedEntries } from '../../src/table/entries.js';
import { toTable } from '../../src/table/rows.js';
import { Table } from '../../src/table/table.js';
import { read, throughFile } from './support.js';

test('objects keep their types and values', () => {
  const rows = [
    { n: 1, x: 0.5, big: 2n ** 70n, ok: true, at: new Date('2024-03-05T13:05:00.250Z'), code: '007', dose: 1 },
    { n: null, x: 2, big: 1n, ok: false, at: new Date(0), code: '', dose: 'refused' },
  ];
  const table = toTable(rows);
  const types = ['integer', 'float', 'integer', 'boolean', 'timestamp', 'string', 'text'];
  expect(table.columns.map(({ storage }) => storage.type)).toEqual(types);
  expect(table.toRows()).toEqual(rows);
  expect(toTable(table)).toBe(table);
});

describe('arrays and objects', () => {
  interface Order {
    tags: string[];
    box: { sizes: number[]; id: bigint } | null;
    note: string | string[];
  }
  const orders: Order[] = [
    { tags: ['a', '1234567890123456789'], box: { sizes: [1, 0.5], id: 2n ** 62n }, note: '[not JSON' },
    { tags: [], box: null, note: ['x'] },
    { tags: [], box: null, note: 'plain' },
  ];

  test("come back so, with the caller's type", () => {
    const table: Table = toTable(orders);
    const rows = toTable(orders).take([0, 1, 2]).toRows();
    expectTypeOf(rows[0].tags).toEqualTypeOf<string[]>();
    expect(rows).toEqual(orders);
    expect(rows[1].tags).not.toBe(rows[2].tags);
    expect(table.columns.map(({ storage }) => storage)).toEqual([
      { type: 'json', item: { type: 'string' } },
      { type: 'json' },
      { type: 'text', mixed: 'json' },
    ]);
  });

  test.each(['.parquet', '.arrow'])('survive %s', async (extension) => {
    const rows = orders.map(({ tags, box }) => ({ tags, box }));
    expect((await throughFile(rows, extension)).toRows()).toEqual(rows);
  });

  test('other containers become plain ones, and text that looks like JSON stays text', async () => {
    const row = { a: new Set([1]), b: new Map([['k', Int8Array.of(2)]]), c: new URL('https://example.com'), d: '[1]' };
    expect(toTable([row]).toRows()).toEqual([{ a: [1], b: { k: [2] }, c: 'https://example.com/', d: '[1]' }]);
    expect((await read('a,b\n[1],2\n')).table.toRows()).toEqual([{ a: '[1]', b: 2 }]);
    const loop: unknown[] = [];
    loop.push(loop);
    expect(() => toTable([{ loop }])).toThrow('"loop"');
  });
});

test('undefined, NaN, an invalid date and an absent key are missing', () => {
  const rows = [{ a: undefined }, { a: Number.NaN }, { a: new Date(Number.NaN) }, {}, { a: 1 }];
  expect(toTable(rows).cells('a')).toEqual([null, null, null, null, '1']);
});

test('__proto__ and constructor are ordinary names', () => {
  const json = '[{"__proto__":1,"constructor":2},{"__proto__":3}]';
  expect(JSON.stringify(toTable(JSON.parse(json)).toRows())).toBe(json.replace('3', '3,"constructor":null'));
});

test('what is not a list of objects is refused', () => {
  expect(() => toTable('a.csv' as never)).toThrow('Expected a Table');
  expect(() => toTable([[1, 2]])).toThrow('Row 1');
  expect(() => toTable([{ a: () => 1 }])).toThrow('"a" holds a function');
});

test('CSV cells become numbers only where nothing is lost', async () => {
  const { table } = await read(
    'n,x,zip,id,long,day,n\n1,12.50,02116,9007199254740993,0.12345678901234567891,2024-03-05,a\nNA,,10001,2,1,,\n',
  );
  expect(table.toRows()).toEqual([
    { n: 1, x: 12.5, zip: '02116', id: 9007199254740993n, long: '0.12345678901234567891', day: '2024-03-05', n_2: 'a' },
    { n: null, x: null, zip: '10001', id: 2n, long: '1', day: null, n_2: null },
  ]);
});

describe('a near-unique column', () => {
  const cells = Array.from({ length: 70_000 }, (_, row) =>
    row % 1000 === 0 ? null : row % 999 === 0 ? '' : `é${row}`,
  );
  const table = toTable(cells.map((a) => ({ a })));

  test('is packed, stays so when rows are taken, and keeps every cell', () => {
    expect(entriesOf(table.take([1]).columns[0])).toBeInstanceOf(PackedEntries);
    expect(table.cells('a')).toEqual(cells);
  });

  test('stays packed in a clone or a spread', () => {
    for (const copy of [structuredClone(table.columns[0]), { ...table.columns[0] }]) {
      expect(Object.keys(copy)).not.toContain('entries');
      expect(entriesOf(copy)).toBeInstanceOf(PackedEntries);
      const { entries, codes } = new Table([copy]).columns[0];
      expect(Array.from(codes, (code) => entries[code])).toEqual(cells);
    }
  });

  test('keeps none of its cells once its entries are replaced', () => {
    const replaced = new Table([{ ...table.columns[0], entries: ['x'], codes: Uint32Array.of(0) }]);
    expect(replaced.cells('a')).toEqual(['x']);
    expect(replaced.columns[0].packed).toBeUndefined();
  });
});
