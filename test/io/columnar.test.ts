import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readTable } from '../../src/io/read.js';
import { Table } from '../../src/table/table.js';
import { column, fixture, grid, read, refusal, summary, throughFile, written } from './support.js';

/** The first moment of each period, as pandas gives it. */
const STARTS: Record<string, (string | null)[]> = JSON.parse(readFileSync(fixture('period-starts.json'), 'utf8'));
const instant = (cell: string | null) => cell && Date.parse(cell.includes('T') ? `${cell}Z` : cell);

test.each(['pandas.parquet', 'pandas.feather'])("pandas' types in %s are exact, in and out", async (name) => {
  const table = await readTable(fixture(name));
  expect(table.names).toEqual([...Object.keys(STARTS), 'wait', 'exact', 'empty']);
  for (const [frequency, starts] of Object.entries(STARTS)) {
    expect([frequency, ...table.cells(frequency).map(instant)]).toEqual([frequency, ...starts.map(instant)]);
  }
  expect(summary(table).slice(-3)).toEqual([
    ['wait', { type: 'duration', unit: 's' }, '38:15:00', null, '-0:00:01'],
    ['exact', { type: 'duration', unit: 'ns' }, '0:00:00.000000001', null, '-1281023:53:38.427387904'],
    ['empty', { type: 'string' }, null, null, null],
  ]);
  for (const extension of ['.parquet', '.arrow']) {
    expect(summary(await throughFile(table, extension))).toEqual(summary(table));
  }
});

test('any day is written as the period that it lies in', async () => {
  const days = ['2024-03-10', '1969-12-31'];
  const table = new Table(['Q', 'W', 'B'].map((period) => column(period, days, { type: 'date', period })));
  expect(grid(await throughFile(table, '.parquet')).slice(1)).toEqual([
    ['2024-01-01', '2024-03-04', '2024-03-11'],
    ['1969-10-01', '1969-12-29', '1969-12-31'],
  ]);
});

test('an index with a name is a column, and is written as an index again', async () => {
  const table = await readTable(fixture('indexed.parquet'));
  expect(table.cells('id')).toEqual(['a', 'b']);
  for (const extension of ['.parquet', '.arrow'])
    expect((await throughFile(table, extension)).layout.index).toEqual(['id']);
});

test('a CSV column is a duration only if it cannot be times of day', async () => {
  const { table } = await read('run,start\n38:15:00,9:05:00\n0:05:00,10:00:00\n');
  expect((await throughFile(table, '.parquet')).columns.map(({ storage }) => storage.type)).toEqual([
    'duration',
    'string',
  ]);
});

describe.each(['nested.parquet', 'nested.feather'])('%s', (name) => {
  const rows = [
    {
      visits: [{ day: '2024-03-05', fee: 12.5, waits: ['0:01:30', null] }, null],
      owner: { id: 2n ** 62n + 1n, name: 'é' },
      counts: { a: 1 },
      extra: { a: [1, 'b c'] },
    },
    { visits: null, owner: null, counts: null, extra: null },
    { visits: [], owner: { id: null, name: null }, counts: {}, extra: 2 },
  ];

  test('keeps its nested values and their types', async () => {
    const table = await readTable(fixture(name));
    expect(table.toRows()).toEqual(rows);
    for (const extension of ['.parquet', '.arrow']) {
      expect(summary(await throughFile(table, extension))).toEqual(summary(table));
    }
    expect(String(await written(table, 'out.jsonl')).split('\n')[0]).toBe(
      '{"visits":[{"day":"2024-03-05","fee":12.50,"waits":["0:01:30",null]},null],' +
        '"owner":{"id":4611686018427387905,"name":"é"},"counts":{"a":1},"extra":{"a":[1,"b c"]}}',
    );
  });

  test.each(['{"id":1,"other":2}', '{"id":"x"}', '[1]'])('refuses to write %s as its struct', async (cell) => {
    const { storage } = (await readTable(fixture(name))).column('owner');
    expect(await refusal(written(new Table([column('owner', [cell], storage)]), `out${name}`))).toContain('"owner"');
  });
});
