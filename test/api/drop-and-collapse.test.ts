import { describe, expect, test } from 'vitest';
import { audit, evaluate, fit, inspect, Model, synth, toTable } from '../../src/index.js';
import { Random } from '../../src/math/random.js';
import { collapseNote } from '../../src/model/collapse.js';

const random = new Random(1);
const BRIEF = { settings: { steps: 20 }, seed: 1, threads: 1 };
const rows = Array.from({ length: 600 }, (_, row) => ({
  patient_id: `P${1000 + (row % 100)}`,
  ward: row % 100 === 0 ? 'isolation' : 'abc'[random.integer(3)],
  seen: `0${1 + random.integer(9)}/0${1 + random.integer(9)}/2024`,
  cost: Math.round(1e4 * random.uniform()) / 100,
}));
const drop = ['patient_id', 'seen'];

describe('a dropped column', () => {
  test('is left out, raises no question, and still tells the people apart', async () => {
    const { synthetic, model, evaluation } = await synth(rows, { ...BRIEF, drop });
    expect(synthetic.names).toEqual(['ward', 'cost']);
    expect(evaluation.columns.map(({ name }) => name)).toEqual(['ward', 'cost']);
    expect(JSON.stringify(model.contents)).not.toContain('isolation');
  });

  test('can be named in a schema, and may be in either table or in neither', async () => {
    const { schema } = await inspect(rows, { schema: { drop } });
    expect([schema.drop, schema.columns.map(({ name }) => name)]).toEqual([drop, ['ward', 'cost']]);
    const synthetic = await (await fit(rows, { ...BRIEF, schema })).sample({ seed: 1 });
    const trimmed = rows.map(({ ward, cost }) => ({ ward, cost }));
    expect((await evaluate(rows, synthetic, { drop })).columns).toHaveLength(2);
    expect((await evaluate(trimmed, rows, { schema })).columns).toHaveLength(2);
    expect((await audit(rows, synthetic, { schema })).kept.names).toEqual(['ward', 'cost']);
  });

  test('takes the rules that name it along', async () => {
    const schema = { rules: [{ kind: 'order', low: 'cost', high: 'seen' }], findRules: false };
    expect((await inspect(rows, { schema, drop })).schema.rules).toEqual([]);
    await expect(
      inspect(
        rows.map(({ cost }) => ({ cost })),
        { schema },
      ),
    ).rejects.toThrow('names "seen"');
  });

  test('can be the entity of a private fit', async () => {
    const model = await fit(rows, { ...BRIEF, drop, entity: 'patient_id', epsilon: 100 });
    expect((await model.sample()).names).toEqual(['ward', 'cost']);
    expect([model.schema.entity, Math.round(model.contents.rows / 20)]).toEqual(['patient_id', 5]);
  });

  test.each([
    [['wart'], /no column "wart"/],
    [Object.keys(rows[0]), /every column/],
  ])('%j is refused', async (names, message) => {
    await expect(fit(rows, { drop: names })).rejects.toThrow(message);
    await expect(fit(rows, { drop: names, epsilon: 100 })).rejects.toThrow(message);
  });
});

describe('a collapse', async () => {
  const plain = rows.map(({ ward, cost }) => ({ ward, cost }));
  const { contents } = await fit(plain, BRIEF);

  test.each([
    ['ward', 'a'],
    ['cost', 12.5],
  ])('of %s is named', async (name, value) => {
    const constant = toTable(plain.slice(0, 25).map((row) => ({ ...row, [name]: value })));
    expect(await collapseNote(contents, constant)).toContain(`alike in "${name}",`);
  });

  test('is not claimed of a sound sample, or of one under conditions', async () => {
    const notes = [];
    for (const where of [undefined, 'ward=a']) {
      await new Model(contents).sample({ seed: 1, where, onNote: (note) => notes.push(note) });
    }
    expect(notes.filter((note) => note.includes('collapsed'))).toEqual([]);
  });
});
