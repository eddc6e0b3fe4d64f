import { gzipSync } from 'node:zlib';
import { afterEach, expect, test } from 'vitest';
import { checkTableFormat } from '../../src/io/write.js';
import { mean } from '../../src/math/arrays.js';
import { LIMITS } from '../../src/table/limits.js';
import { read, refusal, written } from './support.js';

const stated = { ...LIMITS };
const lower = (limits: Partial<Record<keyof typeof LIMITS, number>>) => Object.assign(LIMITS, limits);
afterEach(() => lower(stated));

const ROWS = 20_000;
const LONG = `row,twice\n${Array.from({ length: ROWS }, (_, row) => `${row},${2 * row}\n`).join('')}`;

test('too many columns, a long cell and a runaway quote are refused by name', async () => {
  const names = Array.from({ length: 5001 }, (_, index) => `c${index}`).join();
  expect(await refusal(read(`${names}\n${'1,'.repeat(5000)}1\n`))).toContain('more than 5,000 columns');
  expect(await refusal(read(`a,b\n1,${'x'.repeat(1_000_001)}\n`))).toMatch(/column "b" has more than 1,000,000 char/);
  expect(await refusal(read(`a,b\n1,"${'x,1\n'.repeat(1_100_000)}`))).toMatch(/line 2 has more than 4,000,000.*quote/);
});

test.each([
  [{ rows: 5000 }, '5,000 rows'],
  [{ cells: 10_000 }, '10,000 cells'],
  [{ tableBytes: 400_000 }, '400,000 bytes'],
])('past %o a table is refused, or with a seed sampled evenly', async (limits, message) => {
  lower(limits);
  expect(await refusal(read(LONG))).toContain(message);
  const { table, cells, notes } = await read(LONG, 'in.csv', { sampleSeed: 1 });
  const rows = table.cells('row').map(Number);
  expect(rows.length).toBeGreaterThan(3500);
  expect(rows.length).toBeLessThan(5600);
  // Four standard errors of a uniform sample's mean.
  expect(Math.abs(mean(rows) - ROWS / 2)).toBeLessThan((4 * ROWS) / Math.sqrt(12 * rows.length));
  expect(table.cells('twice').map(Number)).toEqual(rows.map((row) => 2 * row));
  expect(notes).toContain(`${rows.length.toLocaleString('en')} of its 20,000 rows`);
  expect((await read(LONG, 'in.csv', { sampleSeed: 1 })).cells).toEqual(cells);
});

test('a table within the limits is never sampled', async () => {
  expect(await read(LONG, 'in.csv', { sampleSeed: 1 })).toMatchObject({ notes: '', table: { rowCount: ROWS } });
});

test('sizes count after unpacking', async () => {
  const rows = Array.from({ length: 2000 }, () => ({ a: 'x' }));
  const [excel, parquet] = [await written(rows, 'a.xlsx'), await written(rows, 'a.parquet')];
  lower({ streamedBytes: 100_000, binaryBytes: 100_000, rows: 1000 });
  expect(await refusal(read(gzipSync('\n'.repeat(200_000)), 'in.csv.gz'))).toContain('100,000 bytes unpacked');
  expect(await refusal(read(excel, 'in.xlsx'))).toContain('100,000 bytes unpacked');
  expect(await refusal(read(parquet, 'in.parquet'))).toContain('1,000 rows');
});

test("Excel's own limits and unknown formats are refused", async () => {
  expect(() => checkTableFormat('a.xlsx', 1_048_575)).not.toThrow();
  expect(() => checkTableFormat('a.xlsx', 1_048_576)).toThrow('1,048,575 rows');
  expect(() => checkTableFormat('a.xls')).toThrow('.parquet');
  expect(await refusal(written([{ a: 'x'.repeat(32_768) }], 'a.xlsx'))).toContain('32,767');
});
