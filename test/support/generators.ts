import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { loadModel } from '../../src/api/load-model.js';
import { fitDomain } from '../../src/encode/fit-domain.js';
import { encodeFeatures, trainingData } from '../../src/encode/training.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { understand } from '../../src/model/understand.js';
import { toTable } from '../../src/table/rows.js';

export function scratchFolder() {
  return mkdtempSync(join(inject('scratch'), 'test-'));
}

/** Group b is 40% of rows, its `size` is 20 higher, and it is `flag: 'yes'` in 90% of rows against 10%. */
export function simulatedRows(count = 1000, seed = 1) {
  const random = new Random(seed, 'simulated');
  return Array.from({ length: count }, () => {
    const b = random.uniform() < 0.4;
    return {
      group: b ? 'b' : 'a',
      size: Math.round(10 * (50 + (b ? 20 : 0) + 5 * random.normal())) / 10,
      flag: random.uniform() < (b ? 0.9 : 0.1) ? 'yes' : 'no',
      noise: Math.round(100 * random.normal()) / 100,
    };
  });
}

/** Rows as a generator gets them, with the named columns as context. */
export async function encodedRows(rows, contextNames = []) {
  const { features, people } = await understand(toTable(rows), { schema: { findRules: false } });
  const random = new Random('encoding');
  const [drawn, given] = [false, true].map((is) => features.filter(({ name }) => contextNames.includes(name) === is));
  const domainsOf = (some) => some.map((feature) => fitDomain(feature, people, false, random));
  const data = trainingData(drawn, domainsOf(drawn), people, random);
  return given.length > 0 ? { ...data, context: encodeFeatures(given, domainsOf(given), random) } : data;
}

/** Fits a model to `simulatedRows`, and checks that it learns the groups' difference and survives saving. */
export async function expectLearnsAndReloads(model, options = {}) {
  const real = simulatedRows();
  const fitted = await fit(real, { model, seed: 1, threads: 1, effort: 'quick', ...options });
  const sampling = { rows: 1000, seed: 2, threads: 1, real };
  const rows = (await fitted.sample(sampling)).toRows();
  const [a, b] = ['a', 'b'].map((group) => rows.filter((row) => row.group === group));
  const gap = (value) => mean(b.map(value)) - mean(a.map(value));
  expect(Math.abs(b.length / rows.length - 0.4)).toBeLessThan(0.15);
  expect(Math.abs(gap((row) => row.size) - 20)).toBeLessThan(7);
  expect(gap((row) => Number(row.flag === 'yes'))).toBeGreaterThan(0.5);

  const path = join(scratchFolder(), 'model.loom');
  await fitted.save(path);
  expect((await (await loadModel(path)).sample(sampling)).toRows()).toEqual(rows);
  return fitted;
}
