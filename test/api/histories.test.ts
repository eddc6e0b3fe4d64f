import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fitTable } from '../../src/api/fit-table.js';
import { fit, inspect, inspectModel, loadModel, type Model } from '../../src/index.js';
import { packContainer, unpackContainer } from '../../src/io/model-container.js';
import { toTable } from '../../src/table/rows.js';
import { orderLines, visits } from '../support/histories.js';
import { BARELY } from './support.js';

const BRIEFLY = { ...BARELY, settings: { ...BARELY.settings, steps: 60 } };
const task = { seed: 1, threads: 1 };
const groupsOf = (rows, key) => [...Map.groupBy(rows, (row) => row[key]).values()];
const changes = (groups, ...names) =>
  groups.filter((rows) => rows.some((row) => names.some((name) => String(row[name]) !== String(rows[0][name]))));
const isAscending = (values) => values.every((value, i) => i === 0 || value >= values[i - 1]);
const isCounted = (rows, name) => rows.every((row, i) => row[name] === i + 1);

describe('a file of visits', () => {
  const real = visits(200);
  let folder: string;
  let model: Model;
  const sample = async (options = {}) => (await model.sample({ ...task, ...options })).toRows();
  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'histories-'));
    model = await fit(real, BRIEFLY);
  });
  afterAll(() => rm(folder, { recursive: true }));

  test('comes out as histories of new people, in the same shape', async () => {
    const rows = await sample();
    const people = groupsOf(rows, 'patient_id');
    expect([rows.length, Object.keys(rows[0])]).toEqual([real.length, Object.keys(real[0])]);
    expect(Math.abs(people.length - 200)).toBeLessThan(20);
    expect(changes(people, 'born', 'sex')).toEqual([]);
    expect(people.every((own) => isCounted(own, 'visit') && isAscending(own.map(({ day }) => day)))).toBe(true);
    expect(isAscending(rows.map(({ patient_id }) => patient_id))).toBe(true);
    expect(rows.filter((row) => real.some(({ patient_id }) => patient_id === row.patient_id))).toEqual([]);
  });

  test('shows its histories in an inspection, and in that of its model', async () => {
    const { histories } = await inspect(real);
    expect(histories).toMatchObject({ key: ['patient_id'], steady: ['born', 'sex'], order: 'day' });
    expect(inspectModel(model).histories).toEqual(histories);
  });

  test.each([1, 7, 2345])('has exactly %i rows when asked', async (rows) => {
    expect(await sample({ rows })).toHaveLength(rows);
  });

  test('has the same rows in shards, and from its file', async () => {
    const whole = await sample({ rows: 300 });
    const parts = [];
    for (const index of [1, 2, 3]) parts.push(...(await sample({ rows: 300, shard: { index, count: 3 } })));
    expect(parts).toEqual(whole);
    await model.save(join(folder, 'model.loom'));
    const loaded = await loadModel(join(folder, 'model.loom'));
    expect((await loaded.sample({ ...task, rows: 300 })).toRows()).toEqual(whole);
    await expect(sample({ shard: { index: 1, count: 2 }, audit: real })).rejects.toThrow('do not combine');
  });

  test.each([
    [{ version: 99 }, 'newer release'],
    [{ gaps: ['sex'] }, 'damaged'],
    [{ related: {} }, 'damaged'],
  ])('refuses a file whose histories have %j', async (change, message) => {
    const path = join(folder, 'changed.loom');
    await model.save(path);
    const header = unpackContainer(await readFile(path), path);
    await writeFile(path, packContainer({ ...header, histories: { ...header.histories, ...change } }));
    await expect(loadModel(path)).rejects.toThrow(message);
  });

  test('gives whole histories under a steady condition, and sifts rows under any other', async () => {
    const women = await sample({ rows: 400, where: 'sex=F' });
    expect(women.filter(({ sex }) => sex === 'F')).toHaveLength(400);
    expect(groupsOf(women, 'patient_id').every((own) => isCounted(own, 'visit'))).toBe(true);
    const late = await sample({ rows: 400, where: ['sex=F', 'visit>=4'] });
    expect(late.filter(({ sex, visit }) => sex === 'F' && visit >= 4)).toHaveLength(400);
    expect(groupsOf(late, 'patient_id').length).toBeLessThan(200);
    await expect(sample({ where: 'sex=Q' })).rejects.toThrow('No value of "sex"');
  });

  test('draws single rows under a condition that hardly any row meets', async () => {
    const notes = [];
    const rows = await sample({ rows: 5000, where: ['weight=80..80.1'], onNote: (note) => notes.push(note) });
    expect(rows.filter(({ weight }) => weight >= 80 && weight <= 80.1)).toHaveLength(5000);
    expect(notes.join()).toContain('each is drawn on its own');
  });

  test.each(['sex', 'result'])('balances %s', async (balance) => {
    const rows = await sample({ rows: 600, balance });
    expect(groupsOf(rows, balance).map(({ length }) => length)).toEqual([300, 300]);
    expect(changes(groupsOf(rows, 'patient_id'), 'born', 'sex')).toEqual([]);
  });

  test('ends a history where a row fails the audit', async () => {
    const planted = (await sample({ rows: 550 })).filter(({ visit }) => visit === 3).slice(0, 25);
    const rows = await sample({ rows: 500, audit: [...real, ...planted] });
    expect(rows).toHaveLength(500);
    expect(groupsOf(rows, 'patient_id').every((own) => isCounted(own, 'visit'))).toBe(true);
    expect(rows.filter((row) => planted.some((copy) => JSON.stringify(copy) === JSON.stringify(row)))).toEqual([]);
  });

  test("fills a steady cell from the person's other rows, or once for all of them", async () => {
    const holes = real.map((row) => ({
      ...row,
      ...((row.visit === 2 || row.patient_id.endsWith('0')) && { born: null, sex: null }),
      ...(row.visit === 1 && { weight: null }),
    }));
    const rows = (await model.impute(holes, task)).toRows();
    const truth = toTable(real).toRows();
    expect(rows.flatMap(Object.values)).not.toContain(null);
    expect(changes(groupsOf(rows, 'patient_id'), 'born', 'sex')).toEqual([]);
    const known = (all) => all.filter(({ patient_id }) => !patient_id.endsWith('0')).map(({ born }) => born);
    expect(known(rows)).toEqual(known(truth));
    const some = (await model.impute(holes, { ...task, columns: ['sex'] })).toRows();
    expect(some.filter(({ born }) => born === null)).toHaveLength(holes.filter(({ born }) => born === null).length);
  });

  test.each([false, true])(
    'fills counters, dates and slow numbers from their neighbours (best guess: %s)',
    async (bestGuess) => {
      const emptied = ['visit', 'day', 'weight'];
      const holes = real.map((row, place) => ({ ...row, ...(place % 11 < 3 && { [emptied[place % 11]]: null }) }));
      const rows = (await model.impute(holes, { ...task, bestGuess })).toRows();
      const histories = groupsOf(rows, 'patient_id').filter(({ length }) => length > 1);
      const faulty = histories.filter((own) => !isCounted(own, 'visit') || !isAscending(own.map(({ day }) => day)));
      // Two patients share a birth date, so one guess breaks the rule that no birth date has a visit twice.
      expect(faulty.length).toBeLessThanOrEqual(1);
      const steps = (all) => all.flatMap((own) => own.slice(1).map((row, i) => Math.abs(row.weight - own[i].weight)));
      expect(Math.max(...steps(histories))).toBeLessThan(2 * Math.max(...steps(groupsOf(real, 'patient_id'))));
    },
  );
});

test('order lines keep their orders and clerks, newest first, and train single rows only to impute', async () => {
  const real = orderLines(150)
    .map((row, i) => ({ ...row, segment: i % 9 === 0 ? null : row.segment }))
    .sort((a, b) => b.placed.localeCompare(a.placed));
  const model = await fitTable(toTable(real), BRIEFLY, true);
  const rows = (await model.sample(task)).toRows();
  expect(model.contents.generator.state).toBeUndefined();
  expect(isAscending(rows.map(({ placed }) => placed).reverse())).toBe(true);
  const orders = groupsOf(rows, 'order_id');
  expect(changes(orders, 'customer_id', 'placed', 'employee_id')).toEqual([]);
  expect(orders.every((lines) => isCounted(lines, 'line'))).toBe(true);
  const idsInTime = groupsOf(rows.toReversed(), 'customer_id').map((own) => own.map(({ order_id }) => order_id));
  expect(idsInTime.every(isAscending)).toBe(true);
  const clerks = groupsOf(rows, 'employee_id');
  expect(changes(clerks, 'desk')).toEqual([]);
  expect([23, 24, 25]).toContain(clerks.length);
  const filled = rows.filter(({ segment }) => segment !== null);
  expect(changes(groupsOf(filled, 'customer_id'), 'segment')).toEqual([]);
  expect(filled.length / rows.length).toBeCloseTo(8 / 9, 1);

  expect((await model.impute(real.slice(0, 50), task)).cells('segment')).not.toContain(null);
  expect(model.contents.generator.state).toBeDefined();
});

test.each([
  [{ schema: { histories: false }, model: 'cart' }, false],
  [{ model: 'cart' }, true],
])('%j gives independent rows', async (options, isTold) => {
  const notes = [];
  const model = await fit(visits(40), { ...task, ...options, onNote: (note) => notes.push(note) });
  expect(new Set((await model.sample({ ...task, rows: 50 })).cells('patient_id')).size).toBe(50);
  expect(notes.join().includes('do not stay together')).toBe(isTold);
});
