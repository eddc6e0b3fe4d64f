import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { inspect, inspectModel } from '../../src/api/inspect.js';
import { loadModel } from '../../src/api/load-model.js';
import { Model } from '../../src/api/model.js';
import { synth } from '../../src/api/synth.js';
import { contributorsOf } from '../../src/encode/private/people.js';
import { sum } from '../../src/math/arrays.js';
import { normalCdf } from '../../src/math/normal.js';
import { Random } from '../../src/math/random.js';
import { fitContents } from '../../src/model/fit.js';
import type { FitOptions } from '../../src/model/options.js';
import { formatInspection } from '../../src/report/inspection.js';
import { toTable } from '../../src/table/rows.js';
import { Table } from '../../src/table/table.js';
import { patients, SeededAccountant, shareOf } from './support.js';

const threads = 1;
const brief = { threads, settings: { steps: 2, batch: 50 } };
const real = patients(4000);
const few = real.slice(0, 600).map(({ age, smoker, state }) => ({ age, smoker, state }));

async function fitSeeded(table: Table, epsilon: number, options: FitOptions): Promise<Model> {
  return new Model(await fitContents(table, { ...options, epsilon }, new SeededAccountant(epsilon, 1e-6)));
}

describe('a private fit with nothing public', () => {
  const odd = { ...real[0], state: 'Zebrafever', age: '987654321', charge: '€1.234,567', weight: 'Unweighable' };
  let model: Model;
  let synthetic: Table;
  beforeAll(async () => {
    const table = new Table(toTable([odd, ...real]).columns, { delimiter: ';', encoding: 'windows-1252' });
    model = await fitSeeded(table, 8, {
      threads,
      effort: 'quick',
      settings: { steps: 150, batch: 100, blocks: 0, width: 16 },
    });
    synthetic = await model.sample({ threads, seed: 1, rows: 2000 });
  });

  it('finds kinds and formats', () => {
    const kinds = ['identifier', 'integer', 'boolean', 'category', 'decimal', 'decimal', 'date', 'personal'];
    expect(model.schema.columns.map(({ kind }) => kind)).toEqual(kinds);
    const spellings = {
      code: /^P-\d{6}$/,
      age: /^[2-7]\d$/,
      charge: /^\$\d+\.\d\d$/,
      weight: /^(?:NA|\d+\.\d{2,3})$/,
      seen: /^\d\d\/(?:0\d|1[0-2])\/202[0-3]$/,
    };
    for (const [name, spelling] of Object.entries(spellings)) {
      expect(synthetic.cells(name).filter((cell) => !spelling.test(cell ?? ''))).toEqual([]);
    }
  });

  it('keeps point masses, missing cells and dependence', () => {
    expect(shareOf(synthetic.cells('charge'), (cell) => cell === '$0.00')).toBeCloseTo(0.92, 1.5);
    expect(shareOf(synthetic.cells('weight'), (cell) => cell === 'NA')).toBeCloseTo(0.2, 1.3);
    const smokers = synthetic.cells('smoker');
    const states = synthetic.cells('state').filter((_, row) => smokers[row] === 'yes');
    expect(shareOf(states, (state) => state === 'ill')).toBeGreaterThan(0.8);
  });

  it('imputes and meets conditions by the same dependence', async () => {
    const holes = real.slice(0, 200).map((row) => ({ ...row, smoker: 'yes', state: null }));
    const filled = await model.impute(holes, { threads, seed: 1, columns: ['state'] });
    expect(shareOf(filled.cells('state'), (state) => state === 'ill')).toBeGreaterThan(0.8);
    const ill = await model.sample({ threads, seed: 1, rows: 200, where: 'state=ill' });
    expect(shareOf(ill.cells('smoker'), (smoker) => smoker === 'yes')).toBeGreaterThan(0.75);
  });

  it('spends what the closed form for Gaussian noise allows', () => {
    const { entries = [], thresholdDelta = 0 } = model.contents.ledger ?? {};
    expect(entries.every(({ rate }) => rate === 1)).toBe(true);
    // Together the releases are one that shifts a standard normal by this much (Dong, Roth and Su 2022).
    const shift = Math.sqrt(sum(entries.map(({ times, deviation }) => times / deviation ** 2)));
    const deltaAt = (epsilon: number) =>
      normalCdf(shift / 2 - epsilon / shift) - Math.exp(epsilon) * normalCdf(-shift / 2 - epsilon / shift);
    expect(deltaAt(8) + thresholdDelta).toBeLessThan(1e-6);
    expect(deltaAt(7)).toBeGreaterThan(1e-6);
  });

  it('holds no trace of a category, a format or an extreme that one row has', () => {
    const { domains, schema, layout, curve } = model.contents;
    expect(JSON.stringify({ domains, schema })).not.toMatch(/Zebra|Unweigh|€|groupMark|decimalMark|clinic/);
    expect(Math.max(...domains.flatMap(({ highs }) => [...highs]))).toBeLessThan(3000);
    expect(layout).toEqual({ delimiter: ';' });
    expect(curve).toEqual([]);
  });

  it('saves its ledger, which accounts for the whole budget', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'private-'));
    await model.save(join(folder, 'model.loom'));
    const inspection = inspectModel(await loadModel(join(folder, 'model.loom')));
    rmSync(folder, { recursive: true });
    expect(inspection).toMatchObject({ epsilon: 8, delta: 1e-6 });
    expect(inspection.ledger?.entries.reduce((total, { share }) => total + share, 0)).toBeCloseTo(1, 12);
    expect(formatInspection(inspection)).toMatch(
      /Taken as public: the names and order of the columns; the delimiter\./,
    );
  });

  it('refuses to have its samples audited', async () => {
    await expect(model.sample({ threads, audit: real })).rejects.toThrow(/voids the guarantee/);
  });
});

describe('a public schema', () => {
  it('spares the search for kinds and categories, and bounds the numbers', async () => {
    const columns = [
      { name: 'age', kind: 'integer', range: [30, 50] },
      { name: 'smoker', kind: 'boolean', labels: ['no', 'yes'] },
      { name: 'state', kind: 'category', categories: ['ill', 'well', 'unknown'] },
    ];
    const model = await fitSeeded(toTable(few), 5, { ...brief, publicSchema: { columns } as FitOptions['schema'] });
    expect(model.contents.ledger?.entries.map(({ mechanism }) => mechanism)).toEqual([
      'counts',
      'counts',
      ...Array(5).fill('sums'),
    ]);
    const sample = await model.sample({ threads, rows: 200, where: 'state=unknown' });
    expect(sample.cells('age').every((age) => Number(age) >= 30 && Number(age) <= 50)).toBe(true);
  });

  it('is refused if it came from the same rows, in any order, or out of a plain model', async () => {
    const { schema } = await inspect(few, { threads });
    await expect(fit(few.toReversed(), { epsilon: 1, publicSchema: schema })).rejects.toThrow(/this very table/);
    const plain = inspectModel(await fit(few, { threads, model: 'cart' }));
    await expect(fit(few, { epsilon: 1, publicSchema: plain.schema })).rejects.toThrow(/without `epsilon`/);
    expect(plain).not.toHaveProperty('epsilon');
  });
});

describe('options', () => {
  it.each<[FitOptions, RegExp]>([
    [{ epsilon: 1, schema: {} }, /`publicSchema`/],
    [{ epsilon: 1, keepRare: true }, /`keepRare`/],
    [{ epsilon: 1, maxSeconds: 5 }, /`maxSeconds`/],
    [{ epsilon: 1, checkpoint: 'state' }, /`checkpoint`/],
    [{ epsilon: 1, model: 'ctgan' }, /ctgan cannot/],
    [{ epsilon: 0 }, /`epsilon`/],
    [{ epsilon: 1, delta: 0.5 }, /`delta`/],
    [{ epsilon: 0.01, delta: 1e-15 }, /too few people/],
    [{ delta: 1e-6 }, /needs `epsilon`/],
    [{ publicSchema: {} }, /needs `epsilon`/],
    [{ epsilon: 5, publicSchema: { rules: [{ kind: 'lookup', column: 'state', from: 'smoker' }] } }, /"pairs"/],
  ])('%j is refused', async (options, message) => {
    await expect(fit(few.slice(0, 200), options)).rejects.toThrow(message);
  });

  it('never take noise from the seed', async () => {
    const twice = async () => (await fit(few, { ...brief, epsilon: 5, seed: 1 })).contents;
    const [first, second] = [await twice(), await twice()];
    expect(first.generator.state).not.toEqual(second.generator.state);
    expect(first.domains).not.toEqual(second.domains);
  });

  it('make synth fit all rows, give a noisy number of them, and label its evaluation', async () => {
    await expect(synth(few, { epsilon: 1, audit: true })).rejects.toThrow(/voids the guarantee/);
    const { model, synthetic, evaluation } = await synth(few, { ...brief, epsilon: 10 });
    expect(Math.abs(model.contents.rows - few.length)).toBeLessThan(40);
    expect(synthetic.rowCount).toBe(model.contents.rows);
    expect(evaluation.notes[0]).toMatch(/outside the privacy guarantee/);
  });
});

describe('people', () => {
  it('count once, however many rows they have', async () => {
    const others = few.map((row, i) => ({ who: `p${i}`, ...row }));
    const frequent = Array.from({ length: 3000 }, () => ({
      who: 'same',
      age: '555',
      smoker: 'no',
      state: 'Zebrafever',
    }));
    const { contents } = await fitSeeded(toTable([...others, ...frequent]), 10, { ...brief, entity: 'who' });
    expect(Math.abs(contents.rows - 601)).toBeLessThan(30);
    expect(JSON.stringify([contents.schema, contents.domains])).not.toMatch(/Zebra|same/);
    expect(Math.max(...contents.domains.flatMap(({ highs }) => [...highs]))).toBeLessThan(200);
  });

  it('are told apart by the entity alone, and lend each of their rows', () => {
    const table = toTable(['a', '', 'a', '', 'b'].map((who) => ({ who, x: 1 })));
    expect(contributorsOf(table, undefined, new Random(0)).count).toBe(5);
    const { count, rowOf } = contributorsOf(table, 'who', new Random(0));
    expect(count).toBe(4);
    expect(new Set(Array.from({ length: 30 }, () => rowOf(0)))).toEqual(new Set([0, 2]));
  });
});
