import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { generatorNamed } from '../../src/generators/registry.js';
import { packContainer, unpackContainer } from '../../src/io/model-container.js';
import { openPretrained } from '../../src/language/pretrained.js';
import { indices } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { openCheckpoints } from '../../src/model/checkpoint.js';
import { batchesOf } from '../../src/nn/batches.js';
import { checkpointShape } from '../../src/nn/train.js';
import { encodedRows, scratchFolder, simulatedRows } from '../support/generators.js';
import { tinyGpt2 } from '../support/language-model.js';

const task = { threads: 1 };
const real = simulatedRows(100);
const languageModel = await openPretrained(tinyGpt2());
const brief = { width: 4, epochs: 12 };
const bytesOf = (value) => Buffer.from(packContainer(value));

async function run(model, settings, resume?) {
  const generator = await generatorNamed(model);
  const saved = [];
  const onCheckpoint = async (checkpoint) => {
    saved.push(checkpointShape.parse(unpackContainer(packContainer(checkpoint), 'checkpoint')));
  };
  const context = {
    random: new Random(1),
    effort: 'quick' as const,
    checkpoints: { resume, onCheckpoint },
    languageModel,
    task,
  };
  return { saved, fitted: await generator.fit(await encodedRows(real), generator.settings.parse(settings), context) };
}

test.each([
  ['tabdiff-binned', { width: 8, steps: 40 }],
  ['tabdiff-binned', { width: 8, steps: 40, teacher: false }],
  ['tabdiff', { ...brief, layers: 0 }],
  ['tabddpm', brief],
  ['tabsyn', { ...brief, layers: 0 }],
  ['stasy', brief],
  ['codi', brief],
  ['goggle', brief],
  ['tvae', brief],
  ['ctgan', brief],
  ['gan', brief],
  ['wgan-gp', brief],
  ['adsgan', brief],
  ['great', { layers: 1, rank: 2, epochs: 3 }],
])('%s, resumed half-way, ends with the same bytes', async (model, settings) => {
  const whole = await run(model, settings);
  const half = whole.saved.length >> 1;
  const resumed = await run(model, settings, whole.saved[half - 1]);
  expect(resumed.saved).toHaveLength(whole.saved.length - half);
  // The last checkpoint also holds the optimiser's state, the average and the latest weights.
  expect(bytesOf(resumed.saved.at(-1)).equals(bytesOf(whole.saved.at(-1)))).toBe(true);
  expect(bytesOf(resumed.fitted).equals(bytesOf(whole.fitted))).toBe(true);
});

test('a run that stops early does so alike, resumed before the stall, after it or at the end', async () => {
  const whole = await run('tabdiff-binned', { width: 8, teacher: false });
  // The budget is over 1,000 steps.
  expect(whole.fitted.curve.at(-1).step).toBeLessThan(500);
  for (const at of [0, -2, -1]) {
    const { fitted } = await run('tabdiff-binned', { width: 8, teacher: false }, whole.saved.at(at));
    expect(bytesOf(fitted).equals(bytesOf(whole.fitted))).toBe(true);
  }
});

test('a fit that resumes from a file gives the same model', async () => {
  const options = { ...task, seed: 1, settings: { width: 8, steps: 40 } };
  const checkpoint = join(scratchFolder(), 'saved');
  const notes = [];
  await fit(real, { ...options, checkpoint });
  const resumed = await fit(real, { ...options, checkpoint, onNote: (note) => notes.push(note) });
  expect(notes.join()).toContain('Resuming from step 10 ');
  expect(bytesOf(resumed.contents).equals(bytesOf((await fit(real, options)).contents))).toBe(true);
});

test('a checkpoint file keeps the number of recoveries', async () => {
  const open = () => openCheckpoints(path, {}, 1, task);
  const path = join(scratchFolder(), 'saved');
  const checkpoint = { step: 5, recoveries: 3, state: [Float32Array.of(1)], curve: [] };
  await (await open()).checkpoints.onCheckpoint(checkpoint);
  expect((await open()).checkpoints.resume).toEqual(checkpoint);
});

test('batches cover every row once in each pass, whatever order they are asked for in', () => {
  const rowsAt = (updates) => {
    const batchAt = batchesOf(indices(10), 4, new Random(1));
    return updates.map((update) => [...batchAt({ update }).rows]);
  };
  const batches = rowsAt([0, 1, 2, 3, 4]);
  const [first, second] = [batches.flat().slice(0, 10), batches.flat().slice(10)];
  for (const pass of [first, second]) expect(pass.toSorted()).toEqual([...indices(10)]);
  expect(first).not.toEqual(second);
  expect(rowsAt([4, 3, 2, 1, 0]).reverse()).toEqual(batches);
});
