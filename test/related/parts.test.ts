import { expect, test } from 'vitest';
import { fit } from '../../src/index.js';
import { range } from './helpers.js';

test('workers and shards give the rows of one run, though each only counts the children in the parts of the others', async () => {
  // Constant columns make a part of few rows.
  const constants = Object.fromEntries(range(80).map((column) => [`note${column}`, 'none']));
  const people = range(60).map((i) => ({ person_id: i + 1, age: 20 + (i % 5) }));
  const visits = range(180).map((i) => ({
    visit_id: i + 1,
    person_id: 1 + (i ** 2 % 59),
    ward: `w${i % 3}`,
    ...constants,
  }));
  const model = await fit({ people, visits }, { seed: 1, threads: 1, effort: 'quick', settings: { steps: 2 } });
  const draw = async (options) => {
    const made = (await model.sample({ seed: 1, rows: 4000, ...options })).table('visits');
    const [ids, owners, wards] = ['visit_id', 'person_id', 'ward'].map((name) => made.cells(name));
    return ids.map((id, row) => [id, owners[row], wards[row]].join());
  };
  const whole = await draw({ threads: 2 });
  const shards = [];
  for (const index of [1, 2]) shards.push(await draw({ threads: 1, shard: { index, count: 2 } }));
  expect(shards.map(({ length }) => length > 0)).toEqual([true, true]);
  expect(shards.flat()).toEqual(whole);
  expect(new Set(whole.map((row) => row.split(',')[0])).size).toBe(whole.length);
});
