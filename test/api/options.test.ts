import { expect, test } from 'vitest';
import { audit, combine, compare, evaluate, fit, inspect, synth } from '../../src/index.js';
import { withFlags } from '../../src/report/flags.js';

const rows = Array.from({ length: 99 }, (_, i) => ({ a: i % 7, b: i % 3 }));
const model = await fit(rows, { settings: { steps: 5 }, seed: 1 });

test.each([
  ['fit', () => fit(rows, { epsilom: 1 }), 'epsilon'],
  ['synth', () => synth(rows, { keep_rare: true }), 'keepRare'],
  ['inspect', () => inspect(rows, { entitiy: 'a' }), 'entity'],
  ['sample', () => model.sample({ row: 3 }), 'rows'],
  ['impute', () => model.impute(rows, { bestguess: true }), 'bestGuess'],
  ['evaluate', () => evaluate(rows, rows, { holdOut: rows }), 'holdout'],
  ['audit', () => audit(rows, rows, { rules: 'paper' }), 'rule'],
  ['compare', () => compare(rows, { model: 'cart' }), 'models'],
  ['a model in compare', () => compare(rows, { models: [{ model: 'cart', setings: {} }] }), 'settings'],
  ['combine', async () => combine([], { rule: 'imputed', levle: 0.9 }), 'level'],
])('%s refuses a misspelt option and names the right one', async (_, call, option) => {
  await expect(call()).rejects.toMatchObject({ name: 'InputError', code: 'option', option });
});

test('an option that is like no other gets the whole list', async () => {
  await expect(model.sample({ epsilon: 1 })).rejects.toThrow(/no option "epsilon". This call takes: .*rows/);
});

test('sampling refuses a setting that only training reads, and takes its own', async () => {
  await expect(model.sample({ settings: { width: 8 } })).rejects.toThrow(/`settings.width` applies when .* sweeps/);
  expect((await model.sample({ rows: 5, settings: { sweeps: 1 } })).rowCount).toBe(5);
});

test('a comparison cannot claim a guarantee', async () => {
  await expect(compare(rows, { models: ['tabdiff-binned'], epsilon: 1 })).rejects.toThrow(/picks a winner/);
});

test.each([
  ['`keepRare`', '--keep-rare'],
  ["`effort: 'quick'`", '--effort quick'],
  ['`header: false`', '--no-header'],
  ['`settings.batch: 8`', '--set batch=8'],
])('the command spells %s as %s', (mention, flag) => {
  expect(withFlags(`Give ${mention}.`)).toBe(`Give ${flag}.`);
});
