import { expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { codesOf, cutColumns, tokenOf } from '../../src/generators/binned/columns.js';
import { binned } from '../../src/generators/binned/index.js';
import { losesRelations } from '../../src/generators/binned/lost-relations.js';
import { networkOf } from '../../src/generators/binned/network.js';
import { studentPlanFor } from '../../src/generators/binned/plan.js';
import { teach } from '../../src/generators/binned/teacher/index.js';
import { mean, sum, variance } from '../../src/math/arrays.js';
import { Cholesky } from '../../src/math/cholesky.js';
import { addCombination, dots } from '../../src/math/long-vectors.js';
import { Random } from '../../src/math/random.js';
import { encodedRows, simulatedRows } from '../support/generators.js';

const task = { threads: 1 };
const rounded = (value: number) => Number(value.toFixed(3));
const noise = (random: Random, count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, k) => [`noise${k}`, rounded(random.normal())]));

function slope(rows, x: string, y: string) {
  const [xs, ys] = [x, y].map((name) => rows.map((row) => row[name]));
  const centre = mean(xs);
  return sum(xs.map((value, i) => (value - centre) * ys[i])) / (xs.length - 1) / variance(xs);
}

/** A teacher's rows, with each cell as its typical number or its token. */
async function taught(data, count: number, bins = 24) {
  const { columns } = cutColumns(data, bins, 128);
  const run = { random: new Random(1), task, isLate: () => false };
  const { codes, chances, order } = await teach(data, { columns, context: [] }, count, run);
  const cellOf = (row: number) => (column, index: number) => {
    const code = codes[row * columns.length + index];
    return [column.bins.domain.data.name, column.ordered ? column.values[code] : tokenOf(code)];
  };
  const rows = Array.from({ length: count }, (_, row) => Object.fromEntries(columns.map(cellOf(row))));
  return { rows, columns, codes, chances, order };
}

test('a weak effect and its interaction keep the size that they have in the real rows', async () => {
  const random = new Random(1);
  const real = Array.from({ length: 600 }, () => {
    const [x, treated] = [rounded(random.normal()), random.integer(2)];
    return { treated, x, y: rounded((0.2 + 0.4 * treated) * x + random.normal()), ...noise(random, 5) };
  });
  const { rows, chances, columns } = await taught(await encodedRows(real), 20_000);
  for (const arm of [0, 1]) {
    const [wanted, found] = [real, rows].map((all) =>
      slope(
        all.filter(({ treated }) => treated === arm),
        'x',
        'y',
      ),
    );
    // The real slope's standard error is 0.06.
    expect(Math.abs(found - wanted)).toBeLessThan(0.04);
  }
  expect(sum(chances[0])).toBeCloseTo(columns.length, 3);
});

test('a relation with no straight-line part is found', async () => {
  const random = new Random(2);
  const real = Array.from({ length: 800 }, () => {
    const [a, b] = [rounded(random.normal()), rounded(random.normal())];
    return { a, b, y: rounded(Math.sign(a * b) + 0.3 * random.normal()) };
  });
  const { rows } = await taught(await encodedRows(real), 4000);
  expect(mean(rows.map(({ a, b, y }) => Math.sign(a * b) * y))).toBeGreaterThan(0.7);
});

test('many rows for each person are not more evidence about that person', async () => {
  const random = new Random(3);
  const people = Array.from({ length: 150 }, () => noise(random, 4));
  const data = await encodedRows(people.flatMap((person) => Array(10).fill(person)));
  expect(data.people.count).toBeLessThanOrEqual(150);
  const { codes, columns } = await taught(data, 4000, 8);
  const keysOf = (cells: Int32Array) =>
    Array.from({ length: cells.length / 4 }, (_, row) =>
      cells
        .subarray(4 * row, 4 * row + 4)
        .map(tokenOf)
        .join(),
    );
  const known = new Set(keysOf(codesOf(columns, data)));
  const byChance = 150 / columns.reduce((cells, { size }) => cells * size, 1);
  expect(mean(keysOf(codes).map((key) => Number(known.has(key))))).toBeLessThan(1.6 * byChance);
});

test('labels that the numbers decide are drawn after them', async () => {
  const random = new Random(4);
  const real = Array.from({ length: 1000 }, () => {
    const [x, y] = [4 * random.uniform(), 4 * random.uniform()];
    const shop = `shop ${'abcdefghijkl'[random.integer(12)]}`;
    return { area: `area ${'abcd'[Math.floor(x)]}${'abcd'[Math.floor(y)]}`, x: rounded(x), y: rounded(y), shop };
  });
  expect([...(await taught(await encodedRows(real), 10)).order]).toEqual([3, 1, 2, 0]);
});

test('a strong pair among noise survives the whole fit', async () => {
  const random = new Random(5);
  const real = Array.from({ length: 400 }, () => {
    const x = random.normal();
    return { x: rounded(x), y: rounded(x + 0.15 * random.normal()), ...noise(random, 8) };
  });
  const model = await fit(real, { ...task, seed: 1, settings: { steps: 300 } });
  const rows = (await model.sample({ ...task, seed: 1, rows: 3000 })).toRows();
  expect(Math.abs(slope(rows, 'x', 'y') / slope(real, 'x', 'y') - 1)).toBeLessThan(0.05);
});

test('a network that has lost a rare class is told from one that has not', async () => {
  const random = new Random(6);
  const rows = Array.from({ length: 5000 }, (_, row) => {
    const isFraud = row % 110 === 0;
    return {
      fraud: isFraud ? 'yes' : 'no',
      abroad: isFraud || random.uniform() < 0.02 ? 'yes' : 'no',
      ...noise(random, 1),
    };
  });
  const data = await encodedRows(rows);
  const losesAfter = async (steps: number) => {
    const settings = { steps, width: 32, bins: 4, teacher: false };
    const { state } = await binned.fit(data, settings, { random: new Random(1), effort: 'standard', task });
    return losesRelations(networkOf(state, data.domains), data, new Random(2), task);
  };
  expect([await losesAfter(1), await losesAfter(300)]).toEqual([true, false]);
});

test('a saved order must name each column once', async () => {
  const data = await encodedRows(simulatedRows(100));
  const { state } = await binned.fit(data, { steps: 1 }, { random: new Random(1), effort: 'quick', task });
  expect(() => networkOf({ ...state, order: Int32Array.of(0, 0, 1, 2) }, data.domains)).toThrow(/order/);
});

test('long vectors are combined and multiplied as one at a time would', () => {
  for (let count = 0; count <= 6; count++) {
    const vectors = Array.from({ length: count }, (_, k) => Float64Array.of(k + 1, 2));
    expect([...dots(Float64Array.of(1, 10), vectors)]).toEqual(vectors.map((_, k) => k + 21));
    const total = Float64Array.of(0, 1);
    addCombination(
      total,
      vectors,
      vectors.map((_, k) => k),
    );
    expect([...total]).toEqual([sum(vectors.map((_, k) => k * (k + 1))), 1 + count * (count - 1)]);
  }
});

test('a Cholesky factor solves its system', () => {
  // [[4, 2], [2, 10]] · [1, 2] = [8, 22]
  const factor = new Cholesky();
  for (const row of [[2], [1, 3]]) factor.append(row);
  const x = Float64Array.of(8, 22);
  factor.solveLower(x);
  factor.solveUpper(x);
  expect([...x]).toEqual([1, 2]);
});

test('the best effort trains a taught network longer only where the table is too wide for the standard one', async () => {
  const { columns } = cutColumns(await encodedRows(simulatedRows(1000)), 24, 128);
  const plansFor = (copies: number) =>
    ['standard', 'best'].map((effort) =>
      studentPlanFor(1000, { columns: Array(copies).fill(columns).flat(), context: [] }, {}, effort),
    );
  const [narrow, wide] = [5, 24].map(plansFor);
  expect(narrow[1]).toEqual(narrow[0]);
  expect(wide[1].steps).toBeGreaterThan(wide[0].steps);
});

test('with many columns and few people, chance correlations are dropped and a clear effect is kept', async () => {
  const random = new Random(1);
  const real = Array.from({ length: 60 }, () => {
    const x = rounded(random.normal());
    return { x, y: rounded(x + random.normal()), ...noise(random, 30) };
  });
  const { rows } = await taught(await encodedRows(real), 2000, 8);
  const names = Object.keys(real[0]).slice(2);
  const pairs = names.flatMap((a, place) =>
    names.slice(0, place).map((b) => ({ real: slope(real, a, b), taught: slope(rows, a, b) })),
  );
  // This is the share of the members' noise that the rows give away. Keeping every effect makes it 1.
  expect(slope(pairs, 'real', 'taught')).toBeLessThan(0.4);
  expect(slope(rows, 'x', 'y') / slope(real, 'x', 'y')).toBeCloseTo(1, 0.5);
});
