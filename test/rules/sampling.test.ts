import { beforeAll, describe, expect, test } from 'vitest';
import { fit, type Model } from '../../src/index.js';
import { findBreaches } from '../../src/rules/breaches.js';
import { sampleBlocks } from '../../src/sampling/sample.js';
import { BARELY } from '../api/support.js';
import { REGION_CASES } from './region-cases.js';
import { isoDay, punchHoles, type Row, rowsOf, simulate, tableOf } from './support.js';

const common = { seed: 2, threads: 1 };

describe('an empty region', () => {
  const [{ make, holds }] = REGION_CASES;
  const real = tableOf(simulate(900, make));

  test.each(['tabdiff-binned', 'cart', 'tvae'])('stays empty with %s', async (name) => {
    const model = await fit(real, {
      ...BARELY,
      settings: name === 'cart' ? {} : undefined,
      maxSeconds: 0.5,
      model: name,
    });
    for (const independent of [false, true]) {
      expect(rowsOf(await model.sample({ ...common, independent })).filter((row) => !holds(row))).toEqual([]);
    }
  });

  test('stays empty under balance, and its breaches are counted', async () => {
    const model = await fit(real, BARELY);
    const rows = rowsOf(await model.sample({ ...common, balance: 'track' }));
    expect(rows.filter((row) => !holds(row))).toEqual([]);
    const mixed = rows.map((row, i) => ({ ...row, track: rows[(i + 1) % rows.length].track }));
    const [breach] = await findBreaches(tableOf(mixed), model.schema);
    expect([...breach.rows]).toEqual(mixed.map((row) => Number(!holds(row))));
  });
});

describe('a key of two columns', () => {
  const [stores, days] = [30, 600];
  const real = simulate(stores * days, (random, row) => ({
    store: `store ${row % stores}`,
    day: isoDay(19_000 + Math.floor(row / stores)),
    weekday: ['Thu', 'Fri', 'Sat', 'Sun', 'Mon', 'Tue', 'Wed'][(19_000 + Math.floor(row / stores)) % 7],
    sales: (1000 + 100 * random.normal()).toFixed(2),
  }));
  const weekdays = new Map(real.map(({ day, weekday }) => [day, weekday]));
  const repeats = (rows: Row[]) => rows.length - new Set(rows.map(({ store, day }) => store + day)).size;
  let model: Model;
  beforeAll(async () => {
    model = await fit(tableOf(real), BARELY);
  });

  test('is unique over several blocks and shards, and other rules still hold', async () => {
    const options = { ...common, rows: 17_000 };
    const rows = rowsOf(await model.sample(options));
    expect(repeats(rows)).toBe(0);
    expect(rows.filter(({ day, weekday }) => weekdays.has(day) && weekdays.get(day) !== weekday)).toEqual([]);
    expect(rowsOf(await model.sample({ ...options, shard: { index: 4, count: 4 } }))).toEqual(rows.slice(12_750));
  });

  test('repeats only once every combination is used, and says so', async () => {
    const notes: string[] = [];
    const onNote = (note: string) => notes.push(note);
    const rows = rowsOf(await model.sample({ ...common, rows: 900, where: 'store=store 3', onNote }));
    expect(rows.length - repeats(rows)).toBeGreaterThan(450);
    expect(notes).toEqual([expect.stringMatching(/"store" and "day" is unique for up to \d+ rows/)]);
  });

  test('is not used up by rows that an audit drops', async () => {
    const notes: string[] = [];
    const where = 'store in store 3, store 4, store 5';
    const options = { ...common, rows: 1500, where, audit: real, onNote: notes.push.bind(notes) };
    const halve = async (block) => block.take(Array.from({ length: (block.rowCount + 1) >> 1 }, (_, row) => row));
    const rows = (await Array.fromAsync(sampleBlocks(model.contents, options, async () => halve))).flatMap(rowsOf);
    expect([rows.length, repeats(rows)]).toEqual([1500, 0]);
    expect(notes).toEqual([expect.stringMatching(/^The audit dropped 14\d\d /)]);
  });

  test('is unique in imputed rows, and its breaches are counted', async () => {
    const some = real.filter((_, row) => row % 11 === 0);
    expect(repeats(rowsOf(await model.impute(tableOf(punchHoles(some, 0.2)), common)))).toBe(0);
    const breaches = await findBreaches(tableOf([...some, some[0]]), model.schema);
    expect(breaches.find(({ rule }) => rule.kind === 'unique')?.rows.indexOf(1)).toBe(some.length);
  });
});
