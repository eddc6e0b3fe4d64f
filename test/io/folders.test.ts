import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { checkOutput } from '../../src/io/atomic.js';
import { readTable } from '../../src/io/read.js';
import { LIMITS } from '../../src/table/limits.js';
import { rowIndependent } from '../../src/table/row-independent.js';
import { Table } from '../../src/table/table.js';
import { column, folderOf, grid, refusal, summary } from './support.js';

test('partitions are one table, with their keys as its last columns', async () => {
  const folder = await folderOf({
    'year=2024/city=S%C3%A3o Paulo/part-10.parquet': [{ n: 2.5, at: new Date(250), note: 'x' }],
    'year=2024/city=S%C3%A3o Paulo/part-2.parquet': [{ n: 2, at: new Date(0), note: null }],
    'year=2023/city=__HIVE_DEFAULT_PARTITION__/a.parquet': [{ at: null, n: 1 }],
    'year=2022/city=Oslo/empty.parquet': new Table([column('n', [])]),
    '_temporary/part-0.parquet': [{ n: 9 }],
  });
  for (const name of ['_SUCCESS', 'README.txt', 'year=2023/.a.crc']) writeFileSync(join(folder, name), 'x');
  const table = await readTable(folder);
  expect(summary(table)).toEqual([
    [
      'at',
      { type: 'timestamp', unit: 'ms', zone: 'UTC' },
      null,
      '1970-01-01T00:00:00.000Z',
      '1970-01-01T00:00:00.250Z',
    ],
    ['n', { type: 'float' }, '1', '2', '2.5'],
    ['note', { type: 'string' }, null, null, 'x'],
    ['year', { type: 'integer' }, '2023', '2024', '2024'],
    ['city', { type: 'string' }, null, 'São Paulo', 'São Paulo'],
  ]);
  expect(() => rowIndependent(table)).toThrow('differs from the other parts');
});

test('parts may be CSV, may hold their key, and need no partitions', async () => {
  const partitioned = await folderOf({ 'k=01/a.csv': [{ k: '01', n: 5 }], 'k=02/a.csv.gz': [{ k: '02', n: 6 }] });
  expect(grid(await readTable(partitioned)).join(' ')).toBe('k,n 01,5 02,6');
  const pieces = await folderOf({ 'part-0.parquet': [{ n: 1 }], 'part-1.parquet': [{ n: 2 }] });
  expect((await readTable(pieces)).cells('n')).toEqual(['1', '2']);
});

test.each([
  [['orders.csv', 'people.csv'], 'not one table'],
  [['a=1/x.csv', 'stray.csv'], 'stray.csv lies beside'],
  [['a=1/x.parquet', '_delta_log/0.json'], 'Delta table'],
])('a folder of %j is refused', async (names, message) => {
  const folder = await folderOf(Object.fromEntries(names.map((name) => [name, [{ n: 1 }]])));
  expect(await refusal(readTable(folder))).toContain(message);
});

test('a file of no known format is not passed over, and no table is written among the parts', async () => {
  const folder = await folderOf({ 'a=1/x.parquet': [{ n: 1 }] });
  expect(await refusal(checkOutput(join(folder, 'a=1/x.parquet'), [folder]))).toContain('part of the input');
  await checkOutput(`${folder}-out.parquet`, [folder]);
  writeFileSync(join(folder, 'a=1/000000_0'), 'PAR1');
  expect(await refusal(readTable(folder))).toContain('000000_0');
});

test('the limits hold for the whole table, which is sampled evenly', async () => {
  const part = Array.from({ length: 1000 }, (_, n) => ({ n }));
  const folder = await folderOf(Object.fromEntries([1, 2, 3].map((key) => [`k=${key}/x.parquet`, part])));
  const { rows } = LIMITS;
  onTestFinished(() => void Object.assign(LIMITS, { rows }));
  Object.assign(LIMITS, { rows: 1500 });
  expect(await refusal(readTable(folder))).toContain('1,500 rows');
  const keys = (await readTable(folder, { sampleSeed: 1 })).cells('k');
  expect(keys.length).toBeLessThanOrEqual(1500);
  for (const key of '123') expect(keys.filter((cell) => cell === key).length / keys.length).toBeCloseTo(1 / 3, 1);
});
