import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fit } from '../src/api/fit.js';
import { readTable } from '../src/io/read.js';
import { countCodes } from '../src/math/arrays.js';
import { findBreaches } from '../src/rules/breaches.js';
import type { Table } from '../src/table/table.js';
import { type BenchOptions, dataSet, printTable, SEVEN_TABLES } from './support.js';

/** A relation counts if unrelated columns would break it in this many real rows. */
const LEAST_EXPECTED = 20;
/** A number with more values than this is cut into fifths, besides its most frequent value if a tenth of the rows hold it. */
const FEW_VALUES = 20;

/**
 * How many synthetic rows break a relation that every real row keeps, held-out rows included. The relations are found
 * by brute force on the text of the cells, and owe nothing to the product's search.
 */
export async function run(options: BenchOptions) {
  const small = existsSync(join(options.data, 'small')) ? readdirSync(join(options.data, 'small')) : [];
  const results = [];
  for (const name of options.tables ?? [...small, ...SEVEN_TABLES]) {
    const { train, test } = dataSet(small.includes(name) ? join(options.data, 'small') : options.data, name);
    const [real, heldOut] = [await readTable(train), await readTable(test)];
    const { threads, effort = small.includes(name) ? 'standard' : 'quick' } = options;
    const model = await fit(real, { seed: 1, effort, threads });
    const synthetic = await model.sample({ seed: 1, threads });
    const breaches = await findBreaches(heldOut, model.schema);
    const breaksRule = (_: unknown, row: number) => breaches.some(({ rows }) => rows[row]);
    const { percent, realPercent } = brokenRelations([real, heldOut], synthetic);
    results.push({
      table: name,
      rules: breaches.length,
      'held-out rows that break a rule, %':
        (100 * Array.from({ length: heldOut.rowCount }).filter(breaksRule).length) / heldOut.rowCount,
      'synthetic rows that break a relation, %': percent,
      'real rows that break a relation of all the others, %': realPercent,
    });
    console.error(JSON.stringify(results.at(-1)));
  }
  printTable(results);
}

interface Column {
  readonly name: string;
  /** NaN where a cell is empty; absent for a column of words. */
  readonly numbers?: number[];
  /** The labels or ranges, each row's index into them, and how many real rows each has. */
  readonly groups: string[];
  readonly codes: Int32Array;
  readonly counts: Float64Array;
}

/**
 * The share of the rows of `checked` that break some relation of the `real` tables, and the count for each relation.
 * `realPercent` is what a perfect generator would score: the share of real rows that alone break a relation.
 */
export function brokenRelations(real: readonly Table[], checked: Table) {
  const size = real.reduce((rows, table) => rows + table.rowCount, 0);
  const columns = checked.names.map((name) =>
    columnOf(
      name,
      [...real, checked].flatMap((table) => table.cells(name).map((cell) => cell ?? '')),
      size,
    ),
  );
  const broken = new Set<number>();
  const lonely = new Set<number>();
  const counts = new Map<string, number>();
  const count = (relation: string, row: number) => {
    broken.add(row);
    counts.set(relation, (counts.get(relation) ?? 0) + 1);
  };
  const rows = Array.from({ length: checked.rowCount }, (_, row) => size + row);
  /** `breaks` takes the first column's cell from one row and the others from another, which measures chance. */
  const check = (relation: string, breaks: (row: number, other: number) => boolean) => {
    const breaking: number[] = [];
    for (let row = 0; row < size; row++) if (breaks(row, row) && breaking.push(row) > 1) return;
    let byChance = 0;
    for (let row = 0; row < size; row++) if (breaks(row, (row + (size >> 1)) % size)) byChance++;
    if (byChance < LEAST_EXPECTED) return;
    if (breaking.length > 0) lonely.add(breaking[0]);
    else for (const row of rows) if (breaks(row, row)) count(relation, row);
  };

  for (const [i, a] of columns.entries()) {
    for (const b of columns.slice(i + 1)) {
      const cellOf = (row: number) => a.codes[row] * b.groups.length + b.codes[row];
      const seen = new Int32Array(a.groups.length * b.groups.length);
      for (let row = 0; row < size; row++) seen[cellOf(row)]++;
      for (let row = 0; row < a.codes.length; row++) {
        const [first, second] = [a.codes[row], b.codes[row]];
        if (seen[cellOf(row)] > Number(row < size) || (a.counts[first] * b.counts[second]) / size < LEAST_EXPECTED)
          continue;
        if (row < size) lonely.add(row);
        else count(`${a.name} ${a.groups[first]} with ${b.name} ${b.groups[second]}`, row);
      }
    }
  }
  const numeric = columns.flatMap(({ name, numbers }) => (numbers ? [{ name, x: numbers }] : []));
  for (const a of numeric) {
    for (const b of numeric.filter((other) => other !== a)) {
      check(`${a.name} > ${b.name}`, (row, other) => a.x[row] > b.x[other]);
      for (const c of numeric.filter((other) => other !== a && other.name > b.name)) {
        const differs = (x: number, y: number) => Math.abs(x - y) > 1e-6 * (1 + Math.abs(x));
        check(`${a.name} != ${b.name} + ${c.name}`, (row, other) => differs(a.x[row], b.x[other] + c.x[other]));
        check(`${a.name} != ${b.name} * ${c.name}`, (row, other) => differs(a.x[row], b.x[other] * c.x[other]));
      }
    }
  }
  return { percent: (100 * broken.size) / checked.rowCount, realPercent: (100 * lonely.size) / size, counts };
}

function columnOf(name: string, cells: string[], size: number): Column {
  const numbers = cells.map((cell) => (cell === '' ? Number.NaN : Number(cell)));
  if (numbers.some((value, row) => Number.isNaN(value) && cells[row] !== '')) return { name, ...coded(cells, size) };
  const real = numbers.slice(0, size).filter((value) => !Number.isNaN(value));
  const counts = [...tally(real)].sort((a, b) => b[1] - a[1]);
  const heap = counts[0]?.[1] >= size / 10 ? counts[0][0] : undefined;
  const sorted = real.filter((value) => value !== heap).sort((a, b) => a - b);
  const cuts = [1, 2, 3, 4].map((fifth) => sorted[Math.floor((fifth * sorted.length) / 5)]);
  const groups = numbers.map((value) => {
    if (Number.isNaN(value) || counts.length <= FEW_VALUES || value === heap) return String(value);
    const band = cuts.filter((cut) => cut <= value).length;
    return `${cuts[band - 1] ?? ''}..${cuts[band] ?? ''}`;
  });
  return { name, numbers, ...coded(groups, size) };
}

function coded(cells: readonly string[], size: number) {
  const places = new Map<string, number>();
  const codes = Int32Array.from(cells, (cell) => places.getOrInsert(cell, places.size));
  return { groups: [...places.keys()], codes, counts: countCodes(codes.subarray(0, size), places.size) };
}

function tally<Value>(values: readonly Value[]): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
