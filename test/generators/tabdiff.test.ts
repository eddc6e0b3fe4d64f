import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import type { Model } from '../../src/api/model.js';
import { mean, variance } from '../../src/math/arrays.js';
import { normalCdf } from '../../src/math/normal.js';
import { Random } from '../../src/math/random.js';
import { scratchFolder, simulatedRows } from '../support/generators.js';

const task = { seed: 1, threads: 1 };
const share = (rows, holds) => mean(rows.map((row) => Number(holds(row))));
const sizes = (rows) => rows.map((row) => row.size);
const copies = (row, count = 600) => Array.from({ length: count }, () => row);

describe('with known cells and conditions', () => {
  let model: Model;
  beforeAll(async () => {
    const random = new Random('holes');
    const real = simulatedRows(3000).map((row) => ({
      ...row,
      size: random.uniform() < 0.1 ? null : row.size,
      group: random.uniform() < 0.1 ? null : row.group,
    }));
    const settings = { width: 32, layers: 1, epochs: 50, batch: 192, steps: 12 };
    model = await fit(real, { ...task, model: 'tabdiff', effort: 'quick', settings });
  });
  const impute = async (rows, options = {}) => (await model.impute(rows, { ...task, ...options })).toRows();
  const sample = async (where) => (await model.sample({ ...task, rows: 900, where })).toRows();

  test('a missing number is drawn from its conditional distribution', async () => {
    const filled = await impute(copies({ group: 'b', size: null, flag: 'yes', noise: 0 }), { settings: { steps: 25 } });
    expect(sizes(filled)).not.toContain(null);
    expect(Math.abs(mean(sizes(filled)) - 70)).toBeLessThan(2);
    expect(Math.abs(Math.sqrt(variance(sizes(filled))) - 5)).toBeLessThan(2);
  });

  test('missing categories are calibrated, and guidance sharpens them', async () => {
    const holes = copies({ group: null, size: 72, flag: null, noise: 0 });
    const [plain, guided] = [await impute(holes), await impute(holes, { guidance: 2 })];
    const isFlagged = (row) => row.flag === 'yes';
    expect(share(plain, (row) => row.group === 'b')).toBeGreaterThan(0.93);
    expect(Math.abs(share(plain, isFlagged) - 0.9)).toBeLessThan(0.06);
    expect(share(guided, isFlagged)).toBeGreaterThan(0.97);
  });

  test('best guesses are the likeliest category and the mean', async () => {
    const holes = copies({ group: 'a', size: null, flag: null, noise: 0 }, 20);
    const guesses = await impute(holes, { bestGuess: true });
    expect(new Set(guesses.map((row) => row.flag))).toEqual(new Set(['no']));
    expect(Math.abs(mean(sizes(guesses)) - 50)).toBeLessThan(2);
    expect(Math.sqrt(variance(sizes(guesses)))).toBeLessThan(2.5);
  });

  test('a range changes the other columns', async () => {
    const rows = await sample('size>=68');
    expect(Math.min(...sizes(rows))).toBeGreaterThanOrEqual(68);
    expect(Math.abs(share(rows, (row) => row.flag === 'yes') - 0.9)).toBeLessThan(0.07);
  });

  test('two conditions give their joint conditional', async () => {
    const rows = await sample(['size>=55', 'flag=no']);
    expect(rows.every((row) => row.size >= 55 && row.flag === 'no')).toBe(true);
    const [inA, inB] = [0.6 * 0.9 * normalCdf(-1), 0.4 * 0.1 * normalCdf(3)];
    const truth = (0.6 * 0.9 * normalCdf(-2.6) + 0.4 * 0.1 * normalCdf(1.4)) / (inA + inB);
    // Meeting each condition on its own would give 0.75.
    expect(Math.abs(share(rows, (row) => row.size >= 63) - truth)).toBeLessThan(0.12);
  });
});

describe('the paper preset', () => {
  const real = simulatedRows(400);
  const settings = { width: 16, feedForward: 8, layers: 1, batch: 100, epochs: 4, steps: 12 };
  const options = { ...task, model: 'tabdiff', preset: 'paper', effort: 'quick', settings };

  test('says how long it will take, and resumes to the same weights', async () => {
    const notes = [];
    const unbroken = await fit(real, { ...options, onNote: (note) => notes.push(note) });
    expect(notes.join('\n')).toMatch(/remaining 13 updates will take about \d+ seconds/);

    const checkpoint = join(scratchFolder(), 'run.checkpoint');
    const stop = new AbortController();
    const onProgress = ({ stage, done }) => stage === 'Training' && done === 7 && stop.abort();
    await expect(fit(real, { ...options, checkpoint, onProgress, signal: stop.signal })).rejects.toThrow(/abort/i);
    const resumed = await fit(real, { ...options, checkpoint, onNote: (note) => notes.push(note) });
    expect(notes.join('\n')).toMatch(/Resuming from step 4/);
    expect(isDeepStrictEqual(resumed.contents.generator, unbroken.contents.generator)).toBe(true);
  });

  test('imputes by corrupting the known cells afresh', async () => {
    const model = await fit(real, { ...options, settings: { ...settings, width: 32, epochs: 90, rateScale: 5 } });
    const sizeOf = async (group, flag, guidance) => {
      const filled = await model.impute(copies({ group, size: null, flag, noise: 0 }, 200), { ...task, guidance });
      return mean(sizes(filled.toRows()));
    };
    const gapAt = async (guidance) => (await sizeOf('b', 'yes', guidance)) - (await sizeOf('a', 'no', guidance));
    const gap = await gapAt(0);
    expect(gap).toBeGreaterThan(8);
    expect(await gapAt(0.6)).toBeGreaterThan(gap);
  });

  test('refuses a batch that would not fit in memory', async () => {
    const huge = { ...options, settings: { recipe: 'cpu', batch: 65_536, feedForward: 1024 } };
    await expect(fit(real, huge)).rejects.toThrow(/would not fit in memory/);
  });
});
