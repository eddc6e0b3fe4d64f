import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fit, InputError, inspect, synth, writeTable } from '../../src/index.js';
import { PATIENTS } from '../support/cli.js';
import { scratchFolder, simulatedRows } from '../support/generators.js';
import { BARELY, bytesOf, csvOf, tableOf } from './support.js';

const lines = readFileSync(PATIENTS, 'utf8').split('\n').slice(0, 401);
const names = lines[0].split(',');

/** The first patients, with one cell changed in the row where `column` is largest. */
function patientsWith(column: string, change: (cell: string) => string) {
  const index = names.indexOf(column);
  const rows = lines.slice(1).map((line) => line.split(','));
  const top = rows.reduce((a, b) => (Number(b[index]) > Number(a[index]) ? b : a));
  top[index] = change(top[index]);
  return tableOf([names, ...rows].map((row) => `${row}\n`).join(''));
}

describe('the model file does not depend on', () => {
  const fileWith = async (column, change) => bytesOf(await fit(await patientsWith(column, change), BARELY));

  test.each([
    ['systolic_bp', 0],
    ['bmi', 1],
  ])('the largest %s', async (column, decimals) => {
    const inflated = await fileWith(column, (cell) => (1000 * Number(cell)).toFixed(decimals));
    expect(inflated.equals(await fileWith(column, (cell) => cell))).toBe(true);
  });

  test('how far an outlier lies beyond a long tail, whose mean it would give away', async () => {
    const fileAt = (factor) => fileWith('cost', (cell) => (factor * Number(cell)).toFixed(2));
    expect((await fileAt(20)).equals(await fileAt(1000))).toBe(true);
  });

  test('the name of a category that one row holds', async () => {
    const file = await fileWith('diagnosis', () => 'achalasia');
    expect(file.equals(await fileWith('diagnosis', () => 'Zellweger syndrome 2'))).toBe(true);
    expect(file.includes('achalasia')).toBe(false);
    expect(file.includes('P-010002')).toBe(false);
  });
});

test('keepRare stores the rare category', async () => {
  const model = await fit(await patientsWith('diagnosis', () => 'achalasia'), { ...BARELY, keepRare: true });
  expect((await bytesOf(model)).includes('achalasia')).toBe(true);
});

test('one or two threads give the same bytes, and another seed does not', async () => {
  const run = async (threads: number, seed: number) => {
    // Wide enough that the runtime shares its products between threads.
    const model = await fit(simulatedRows(), { seed, threads, settings: { steps: 10, width: 128, batch: 512 } });
    return [(await bytesOf(model)).toString('hex'), await csvOf(await model.sample({ seed, threads }))];
  };
  const [file, rows] = await run(1, 7);
  const same = ([otherFile, otherRows]: string[]) => [otherFile === file, otherRows === rows];
  expect(same(await run(2, 7))).toEqual([true, true]);
  expect(same(await run(1, 8))).toEqual([false, false]);
});

test.each([
  ['only numbers', simulatedRows(200).map(({ size, noise }) => ({ size, noise }))],
  ['only categories', simulatedRows(200).map(({ group, flag }) => ({ group, flag }))],
  ['one column of numbers', simulatedRows(200).map(({ size }) => ({ size }))],
  ['one column of categories', simulatedRows(200).map(({ group }) => ({ group }))],
  ['30 rows', simulatedRows(30)],
  ['constant columns', simulatedRows(30).map(() => ({ site: 'A', wave: 3 }))],
])('a table of %s gives rows within its values', async (_, real) => {
  const { synthetic, evaluation } = await synth(real, BARELY);
  expect(synthetic.names).toEqual(Object.keys(real[0]));
  expect(synthetic.rowCount).toBe(real.length);
  expect(evaluation.metrics.shapeError.value).toBeLessThan(40);
  for (const name of synthetic.names) {
    const values = real.map((row) => row[name]);
    const isWithin = (value) =>
      typeof values[0] === 'number'
        ? value >= Math.min(...values) && value <= Math.max(...values)
        : values.includes(value);
    expect(synthetic.toRows().filter((row) => !isWithin(row[name]))).toEqual([]);
  }
});

test.each([
  [{ model: 'gpt' }, /no model "gpt".*tabdiff-binned/],
  [{ settings: { depth: 3 } }, /no setting "depth".*width/],
  [{ settings: { steps: -1 } }, /"steps"/],
  [{ preset: 'constructor' }, /no preset/],
  [{ effort: 'most' }, /`effort`/],
  [{ seed: 0.5 }, /`seed`/],
  [{ threads: 0 }, /`threads`/],
  [{ entity: 'person' }, /"person"/],
])('the options %j are refused', async (options, message) => {
  const error = await fit(simulatedRows(50), options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('too few rows are refused', async () => {
  await expect(inspect(simulatedRows(19))).rejects.toThrow(/19 rows.*at least 20/);
});

/** Options that abort the call once `stage` has made some progress. */
function abortedDuring(stage: string, after: number) {
  const controller = new AbortController();
  return {
    signal: controller.signal,
    onProgress: (progress) => progress.stage === stage && progress.done > after && controller.abort(),
  };
}

test('an abort while sampling keeps the existing file and leaves nothing else', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'out.csv');
  writeFileSync(path, 'before');
  const model = await fit(simulatedRows(100), BARELY);
  const blocks = model.sampleBlocks({ rows: 1e7, threads: 1, ...abortedDuring('Sampling', 40_000) });
  await expect(writeTable(path, blocks)).rejects.toMatchObject({ name: 'AbortError' });
  expect(readdirSync(folder)).toEqual(['out.csv']);
  expect(readFileSync(path, 'utf8')).toBe('before');
});

test('an aborted fit resumes from its checkpoint, and only for the same table', async () => {
  const checkpoint = join(scratchFolder(), 'run.checkpoint');
  const options = { ...BARELY, settings: { ...BARELY.settings, steps: 100 }, checkpoint };
  const real = simulatedRows(200);
  await expect(fit(real, { ...options, ...abortedDuring('Training', 60) })).rejects.toMatchObject({
    name: 'AbortError',
  });
  expect(existsSync(checkpoint)).toBe(true);
  await expect(fit(simulatedRows(200, 2), options)).rejects.toThrow(/another table or other options/);

  const [notes, steps] = [[], []];
  const model = await fit(real, {
    ...options,
    onNote: (note) => notes.push(note),
    onProgress: ({ stage, done }) => stage === 'Training' && steps.push(done),
  });
  const savedStep = Number(/Resuming from step (\d+)/.exec(notes.join())?.[1]);
  expect(savedStep).toBeGreaterThan(0);
  expect(steps[0]).toBe(savedStep + 1);
  expect(model.contents.curve[0].step).toBeLessThanOrEqual(savedStep);
  expect((await model.sample({ threads: 1 })).rowCount).toBe(200);
});

test('too few people to release any number are refused', async () => {
  const rows = simulatedRows(60).map((row, index) => ({ ...row, person: `p${index % 6}` }));
  await expect(fit(rows, { entity: 'person', threads: 1 })).rejects.toThrow(/only 6 people/);
});
