import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { LIMITS } from '../../src/table/limits.js';
import type { Storage } from '../../src/table/storage.js';
import { type Cell, Table } from '../../src/table/table.js';
import { column, fixture, grid, read, throughFile, written } from './support.js';

/** Set FUZZ_RUNS for a longer search. */
const settings = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 60) };

const text = fc.string({ unit: fc.constantFrom(...'ab1 ,;|\t"\'\\\r\n<&_é北😀'), maxLength: 6 });
const instant = fc
  .date({ min: new Date('1900-03-01'), max: new Date('2200-01-01'), noInvalidDate: true })
  .map((date) => date.toISOString());
const TYPED: [Storage, fc.Arbitrary<string>][] = [
  [{ type: 'string' }, text.map((cell) => `x${cell}x`)],
  [{ type: 'boolean' }, fc.boolean().map(String)],
  [{ type: 'integer' }, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String)],
  [{ type: 'float' }, fc.double({ noNaN: true, noDefaultInfinity: true }).map(String)],
  [{ type: 'decimal', precision: 22, scale: 2 }, fc.bigInt(-(10n ** 19n), 10n ** 19n).map((whole) => `${whole}.25`)],
  [{ type: 'date' }, instant.map((cell) => cell.slice(0, 10))],
  [{ type: 'time', unit: 'ms' }, instant.map((cell) => cell.slice(11, 19))],
  [{ type: 'duration', unit: 's' }, fc.integer({ min: -9999, max: 9999 }).map((hours) => `${hours}:07:59`)],
  [{ type: 'json' }, fc.array(text, { maxLength: 2 }).map((list) => JSON.stringify(list))],
  [{ type: 'timestamp', unit: 's' }, instant.map((cell) => `${cell.slice(0, 17)}07`)],
  [{ type: 'timestamp', unit: 'ns', zone: 'UTC' }, instant.map((cell) => cell.replace('Z', '000001Z'))],
];

/** The first column counts the rows, so that none is blank. */
function tables(kinds: [Storage, fc.Arbitrary<Cell>][]): fc.Arbitrary<Table> {
  return fc.integer({ min: 1, max: 8 }).chain((rows) => {
    const cells = kinds.map(([storage, cell]) =>
      fc.array(cell, { minLength: rows, maxLength: rows }).map((list) => ({ storage, list })),
    );
    const numbers = column(
      'row',
      Array.from({ length: rows }, (_, row) => String(row)),
    );
    return fc
      .array(fc.oneof(...cells), { minLength: 1, maxLength: 5 })
      .map(
        (columns) =>
          new Table([numbers, ...columns.map(({ storage, list }, index) => column(`c${index}`, list, storage))]),
      );
  });
}

test('CSV round-trips in every dialect', async () => {
  const layouts = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
    encoding: fc.constantFrom('utf-8', 'utf-16le'),
    bom: fc.constant(true),
    sepLine: fc.boolean(),
    trailingDelimiter: fc.boolean(),
  });
  const property = fc.asyncProperty(tables([[{ type: 'text' }, text]]), layouts, async (table, layout) => {
    expect(grid(await throughFile(new Table(table.columns, layout), '.csv'))).toEqual(grid(table));
  });
  await fc.assert(property, { ...settings, numRuns: 5 * settings.numRuns });
});

test.each(['.parquet', '.arrow', '.json', '.jsonl', '.xlsx'])('%s round-trips', async (extension) => {
  const property = fc.asyncProperty(
    tables(TYPED.map(([storage, cell]) => [storage, fc.option(cell)])),
    async (table) => {
      expect(grid(await throughFile(table, extension))).toEqual(grid(table));
    },
  );
  await fc.assert(property, settings);
});

const ROWS = Array.from({ length: 30 }, (_, row) => ({
  id: row,
  city: `"a,${row % 3}`,
  fee: row / 4,
  at: new Date(row * 1e9),
}));

test.each([
  '.csv',
  '.csv.gz',
  '.json',
  '.jsonl',
  '.xlsx',
  '.parquet',
  '.arrow',
  'zstd.parquet',
  'snappy.parquet',
  'lz4.feather',
  'zstd.feather',
  'report.xlsx',
  'nested.parquet',
  'pandas.feather',
])('a mangled %s gives a table or a message', async (name) => {
  const original = name.startsWith('.') ? await written(ROWS, `whole${name}`) : readFileSync(fixture(name));
  // These files decode in a few milliseconds, so one that stalls need not be waited for.
  const { stallMilliseconds } = LIMITS;
  onTestFinished(() => void Object.assign(LIMITS, { stallMilliseconds }));
  Object.assign(LIMITS, { stallMilliseconds: 50 });
  const place = fc.noBias(fc.nat(original.length - 1));
  const edits = fc.array(fc.tuple(place, fc.noBias(fc.nat(255))), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(edits, fc.option(place, { freq: 2 }), async (changes, cut) => {
    const bytes = Buffer.from(original);
    for (const [offset, byte] of changes) bytes[offset] = byte;
    try {
      const { table } = await read(bytes.subarray(0, cut ?? undefined), `mangled${name}`);
      expect(table.columns.every(({ codes }) => codes.length === table.rowCount)).toBe(true);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  });
  await fc.assert(property, settings);
});
