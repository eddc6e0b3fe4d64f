import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compare } from '../../src/api/compare.js';
import { fit } from '../../src/api/fit.js';
import { loadModel } from '../../src/api/load-model.js';
import { AllowedRegion } from '../../src/encode/allowed-region.js';
import { Bins } from '../../src/encode/bins.js';
import { sentenceSampler } from '../../src/generators/great/sampler.js';
import { sentenceOf, spellClauses } from '../../src/generators/great/sentences.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { encodedRows, scratchFolder } from '../support/generators.js';
import { tinyGpt2 } from '../support/language-model.js';

const task = { seed: 1, threads: 1 };
const share = (rows, holds) => mean(rows.map((row) => Number(holds(row))));

/** 30% are cats. A cat weighs 3 to 5 and a dog 10 to 12. One in ten makes the other's sound. */
function pets(count) {
  const random = new Random('pets');
  return Array.from({ length: count }, () => {
    const isCat = random.uniform() < 0.3;
    const purrs = isCat === random.uniform() < 0.9;
    return { pet: isCat ? 'cat' : 'dog', kg: (isCat ? 3 : 10) + random.integer(3), says: purrs ? 'mew' : 'woof' };
  });
}

function spelled(domains) {
  const columns = domains.map((domain) => Bins.cut(domain, 24, 24));
  return { columns, ...spellClauses(columns, 'pieces', { end: 10, encode: (text) => [...Buffer.from(text)] }) };
}

test('a row is a sentence in any column order, and a withheld value is never spelled', async () => {
  const { domains } = await encodedRows([...pets(200), { pet: 'axolotl', kg: 977, says: null }]);
  const { clauses, vocabulary } = spelled(domains);
  const read = (tokens) => String(Buffer.from(tokens.flatMap((token) => vocabulary[token])));
  expect(read(sentenceOf(clauses, [0, 0, 0], [1, 2, 0]).tokens)).toMatch(
    /^\n kg is 3, says is \w+, pet is (cat|dog),$/,
  );
  expect(read(clauses.flatMap(({ values }) => values.flat()))).not.toMatch(/axolotl|977/);
});

describe('with a network that knows the true distribution', async () => {
  const real = pets(600);
  const { domains, positions } = await encodedRows(real);
  const { columns, clauses, vocabulary } = spelled(domains);
  const counts = new Map();
  for (const row of real.keys()) {
    const cells = columns.map((bins, index) => bins.tokenAt(positions[index][row]));
    for (const order of ['012', '021', '102', '120', '201', '210']) {
      const { tokens } = sentenceOf(clauses, cells, [...order].map(Number));
      for (const [place, token] of tokens.entries()) {
        counts.getOrInsertComputed(`${tokens.slice(0, place)}`, () => new Float32Array(vocabulary.length))[token]++;
      }
    }
  }
  const follow = ({ script }) => {
    const read = [];
    for (let next = script.next(); ; next = script.next(counts.get(`${read}`) ?? new Float32Array(vocabulary.length))) {
      if (next.done) return next.value;
      read.push(...next.value);
    }
  };
  const sampler = sentenceSampler({ run: async (jobs) => jobs.map(follow) }, clauses, columns);
  const draw = (...allowed) => {
    const constraints = allowed.map((set, index) => ({
      allowedRegion:
        set && new AllowedRegion(domains[index], { ranges: [], labels: { only: [] }, missing: false, ...set }),
    }));
    return sampler.draw({ rows: 1000, random: new Random(1), guidance: 0, constraints });
  };

  test('several conditions give their joint distribution', async () => {
    // The condition on the weight is the rarer, and so is drawn before the sound is in view.
    const [, kg] = await draw(undefined, { ranges: [[5, 10]] }, { labels: { only: ['woof'] } });
    const meeting = real.filter(({ kg, says }) => kg >= 5 && kg <= 10 && says === 'woof');
    const drawn = share([...kg], (position) => domains[1].valueAt(position) === 5);
    expect(Math.abs(drawn - share(meeting, ({ kg }) => kg === 5))).toBeLessThan(0.025);
  });

  test('conditions that never hold together are refused', async () => {
    await expect(draw({ labels: { only: ['cat'] } }, { ranges: [[11, 12]] })).rejects.toThrow(/hardly ever/);
  });
});

describe.each([
  ['clauses', { epochs: 4 }],
  ['pieces', { epochs: 5, rank: 0, rate: 0.02 }],
])('with %s for tokens', async (tokens, settings) => {
  const languageModel = tinyGpt2();
  const options = { ...task, model: 'great', languageModel, schema: { findRules: false } };
  const model = await fit(pets(600), { ...options, settings: { tokens, ...settings } });
  const sample = async (more, from = model) => (await from.sample({ ...task, rows: 250, ...more })).toRows();
  const impute = async (row, more) => (await model.impute(Array(100).fill(row), { ...task, ...more })).toRows();

  test('rows keep their shares and links, and the file samples without the pretrained model', async () => {
    const rows = await sample();
    expect(Math.abs(share(rows, ({ pet }) => pet === 'cat') - 0.3)).toBeLessThan(0.08);
    expect(share(rows, ({ pet, kg }) => (pet === 'cat') === kg < 6)).toBeGreaterThan(0.9);
    const path = join(scratchFolder(), 'model.loom');
    await model.save(path);
    rmSync(languageModel, { recursive: true });
    expect(await sample({ threads: 2 }, await loadModel(path))).toEqual(rows);
  });

  test('any cell can be the prompt for any other', async () => {
    const blank = { pet: null, kg: null, says: null };
    expect(share(await impute({ ...blank, pet: 'cat' }), ({ kg }) => kg < 6)).toBeGreaterThan(0.85);
    expect(share(await impute({ ...blank, kg: 4 }), ({ pet }) => pet === 'cat')).toBeGreaterThan(0.85);
    const [guess] = await impute({ ...blank, pet: 'dog' }, { bestGuess: true });
    expect(guess.says).toBe('woof');
    expect(guess.kg).toBeGreaterThanOrEqual(10);
  });

  test('other cells follow a condition', async () => {
    const rows = await sample({ where: ['kg<=4'] });
    expect(rows.every(({ kg }) => kg <= 4)).toBe(true);
    expect(share(rows, ({ pet }) => pet === 'cat')).toBeGreaterThan(0.85);
  });

  test('a lower temperature sharpens the links', async () => {
    const fitting = (rows) => share(rows, ({ pet, says }) => (pet === 'cat') === (says === 'mew'));
    expect(fitting(await sample({ settings: { temperature: 0.3 } }))).toBeGreaterThan(fitting(await sample()));
  });
});

test('without a pretrained model, fit and compare say how to get one before any work', async () => {
  const refusal = { option: 'languageModel', message: expect.stringContaining('distilbert/distilgpt2') };
  await expect(fit(pets(50), { model: 'great' })).rejects.toMatchObject(refusal);
  await expect(compare(pets(50), { models: ['cart', 'great'] })).rejects.toMatchObject(refusal);
});

test('a pretrained model that nothing uses gets a note', async () => {
  const notes = [];
  await fit(pets(50), { ...task, model: 'cart', languageModel: 'anywhere', onNote: (note) => notes.push(note) });
  expect(notes.join()).toContain('cart does not use `languageModel`');
});

test('a row that is too long for the pretrained model is refused', async () => {
  const options = { model: 'great', languageModel: tinyGpt2({ positions: 8 }), settings: { tokens: 'pieces' } };
  await expect(fit(pets(50), options)).rejects.toMatchObject({ code: 'limit' });
});
