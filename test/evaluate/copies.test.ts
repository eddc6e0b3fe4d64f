import { expect, test } from 'vitest';
import { audit } from '../../src/api/audit.js';
import { evaluate } from '../../src/api/evaluate.js';
import { synth } from '../../src/api/synth.js';
import { findCopies } from '../../src/evaluate/privacy/copies.js';
import { Reader } from '../../src/evaluate/reader.js';
import { negativeBinomialTail } from '../../src/math/binomial.js';
import { Random } from '../../src/math/random.js';
import { type TableInput, toTable } from '../../src/table/rows.js';
import { QUICK, survey } from './tables.js';

const REGIONS = ['north', 'east', 'south', 'west'];

/** Independent people, with a rule (`total`) and clusters (`ward` sets the scale of `fee`). */
function stays(count: number, seed: number) {
  const random = new Random('stays', seed);
  return Array.from({ length: count }, () => {
    const [age, ward, extras] = [18 + random.integer(72), random.integer(12), [0, 0, 25, 60][random.integer(4)]];
    const fee = Number(Math.exp(6 + ward / 6 + 0.6 * random.normal()).toFixed(2));
    return {
      age,
      sex: random.uniform() < 0.5 ? 'F' : 'M',
      region: REGIONS[random.integer(4)],
      ward: `ward ${'ABCDEFGHIJKL'[ward]}`,
      blood: ['O', 'A', 'B', 'AB'][random.weighted([45, 40, 11, 4])],
      bmi: Number((26 + 4 * random.normal()).toFixed(1)),
      pressure: Math.round(110 + 0.4 * age + 12 * random.normal()),
      fee,
      extras,
      total: Number((fee + extras).toFixed(2)),
    };
  });
}

type Stay = ReturnType<typeof stays>[number];

async function copiesIn(realRows: TableInput, synthetic: TableInput, holdout?: TableInput, entity?: string) {
  const reader = await Reader.learn(toTable(realRows), { entity });
  const heldOut = holdout && reader.read(toTable(holdout), 'holdout');
  const sides = {
    real: reader.real.side,
    people: new Uint32Array(reader.real.people.ids),
    synthetic: reader.read(toTable(synthetic), 'synthetic').side,
    holdout: heldOut?.side,
    holdoutPeople: heldOut && new Uint32Array(heldOut.people.ids),
  };
  return findCopies(sides, { seed: 0 });
}

const [real, fresh, holdout] = [stays(2000, 1), stays(2000, 2), stays(500, 3)];
const planted = (copies: readonly Stay[]) => [...copies, ...fresh.slice(copies.length)];
const relabelled = (row: Stay) => ({ ...row, region: REGIONS[(REGIONS.indexOf(row.region) + 1) % 4] });

function blurred(rows: readonly Stay[]): Stay[] {
  const random = new Random('blur');
  return rows.map((row) => {
    const fee = Number((row.fee * (1 + 0.01 * random.normal())).toFixed(2));
    return { ...row, fee, total: Number((fee + row.extras).toFixed(2)), bmi: Number((row.bmi + 0.1).toFixed(1)) };
  });
}

test.each([
  ['with', holdout],
  ['without', undefined],
])('counts a few real rows, and noisy ones, %s a holdout', async (_, heldOut) => {
  expect(await copiesIn(real, planted(real.slice(0, 10)), heldOut)).toEqual({
    established: true,
    people: 10,
    exact: 10,
    chance: 0,
    columns: [],
  });
  const noisy = await copiesIn(real, planted(blurred(real.slice(0, 60))), heldOut);
  expect(noisy).toMatchObject({ established: true, exact: 0 });
  expect(Math.abs(noisy.people - noisy.chance - 60)).toBeLessThan(8);
  expect(noisy.columns.map(({ name }) => name).sort()).toEqual(['bmi', 'fee', 'total']);
});

test('names the column that was relabelled', async () => {
  const copies = await copiesIn(real, real.map(relabelled));
  expect(copies).toMatchObject({ established: true, exact: 0, columns: [{ name: 'region', share: 1 }] });
  expect(copies.people).toBeGreaterThan(1980);
});

test('counts a person once, however often they are copied or repeated', async () => {
  const repeated = planted(Array.from({ length: 200 }, (_, i) => real[i % 20]));
  expect(await copiesIn(real, repeated)).toMatchObject({ established: true, people: 20 });
  expect(await copiesIn([...real, ...real], repeated)).toMatchObject({ established: true, people: 20 });
});

/** Ten visits for each person, which differ only in their fee. */
function visits(people: number, seed: number) {
  const others = stays(10 * people, seed + 1000);
  return stays(people, seed).flatMap((person, i) =>
    others
      .slice(10 * i, 10 * i + 10)
      .map(({ fee, extras, total }) => ({ patient: `P-${seed}-${i}`, ...person, fee, extras, total })),
  );
}

test('with several rows for each person, tells copied people from new ones', async () => {
  const table = visits(100, 1);
  for (const seed of [2, 3, 4])
    expect((await copiesIn(table, visits(100, seed), undefined, 'patient')).established).toBe(false);
  const copies = await copiesIn(table, [...table.slice(0, 100), ...visits(90, 2)], undefined, 'patient');
  expect(copies).toMatchObject({ established: true, people: 10 });
});

test('repeated records excuse as many matches, unless the holdout shows that they do not recur', async () => {
  const withRepeats = [...real, ...real.slice(1900)];
  const synthetic = planted(real.slice(0, 30));
  expect((await copiesIn(withRepeats, synthetic)).established).toBe(false);
  expect(await copiesIn(withRepeats, synthetic, holdout)).toMatchObject({ established: true, people: 30 });
});

test('finds nothing in honest rows, fine or coarse, or in real values that are dealt out anew', async () => {
  for (let seed = 0; seed < 10; seed++) {
    for (const draw of [stays, survey]) {
      const copies = await copiesIn(draw(300, 10 + seed), draw(seed % 2 ? 300 : 3000, 30 + seed));
      expect(copies.established).toBe(false);
    }
  }
  expect((await copiesIn([...real, ...real], fresh)).established).toBe(false);
  const reused = fresh.map((row, i) => ({ ...row, bmi: real[i].bmi, pressure: real[1999 - i].pressure }));
  expect((await copiesIn(real, reused)).established).toBe(false);
});

/** Eight answers that nearly always follow one of eight profiles, so that strangers often give the same ones. */
function profiles(count: number, seed: number) {
  const random = new Random('profiles', seed);
  return Array.from({ length: count }, () => {
    const profile = random.integer(8);
    const answer = (i: number) => profile * (2 * i + 1) + (random.uniform() < 0.08 ? 1 + random.integer(2) : 0);
    return Object.fromEntries(Array.from({ length: 8 }, (_, i) => [`q${i}`, 'abcdefgh'[answer(i) % 8]]));
  });
}

test('strangers with identical rows are no leak, but a copy of a table with every row twice is', async () => {
  const table = profiles(600, 1);
  const { metrics, verdict } = await evaluate(table, profiles(600, 2), QUICK);
  expect(metrics.exactCopies.reference).toBeCloseTo(metrics.exactCopies.value ?? 0, 1);
  expect(verdict.sharing.answer).not.toBe('leaks');
  expect((await synth(table, { ...QUICK, model: 'cart', seed: 1 })).leaks).toBe(false);

  const few = real.slice(0, 150);
  expect((await evaluate([...few, ...few], few, QUICK)).metrics.exactCopies).toMatchObject({ value: 1, reference: 0 });
});

test('an audit leaves no copy that the evaluation would find, and keeps most honest rows', async () => {
  const synthetic = planted([...real.slice(0, 500).map(relabelled), ...blurred(real.slice(500, 560))]);
  const { kept, findings } = await audit(real, synthetic, QUICK);
  expect(findings.slice(0, 560).filter((finding) => finding === null).length).toBeLessThan(5);
  expect(kept.rowCount).toBeGreaterThan(0.88 * 1440);
  expect((await copiesIn(real, kept, holdout)).established).toBe(false);
});

test('the negative binomial tail is that of a run of coin tosses', () => {
  expect(negativeBinomialTail(10, 1, 0.5)).toBeCloseTo(1 / 1024, 12);
  // Three heads before two tails: at least three heads in four tosses.
  expect(negativeBinomialTail(3, 2, 0.5)).toBeCloseTo(5 / 16, 12);
});

test('columns that are functions of each other are no evidence of copying', async () => {
  const daily = (seed: number, dayOf: (row: number, random: Random) => number) => {
    const random = new Random(seed);
    return Array.from({ length: 300 }, (_, row) => {
      const day = dayOf(row, random);
      return { a: 1.5 * day, b: day ** 2 + 0.5, c: 1000.5 - day, x: random.integer(90), y: random.integer(50) };
    });
  };
  const real = daily(1, (row) => row);
  expect(
    (
      await copiesIn(
        real,
        daily(2, (_, random) => random.integer(300)),
      )
    ).established,
  ).toBe(false);
  expect((await copiesIn(real, real)).established).toBe(true);
});

test('rows that match because few are possible are no leak, even where no two real rows agree', async () => {
  const random = new Random('orders');
  const order = (cell: number) => {
    const [units, price] = [1 + (cell % 7), 10.25 + Math.floor(cell / 7)];
    return { units, price, fee: 3 * units + 7 * price, x: random.normal().toFixed(3), y: random.normal().toFixed(3) };
  };
  const real = Array.from(random.choose(420, 240), order);
  const honest = Array.from({ length: 240 }, () => order(random.integer(420)));
  expect((await copiesIn(real, honest)).established).toBe(false);
  const copies = real.slice(0, 40).map((row) => ({ ...row, x: (Number(row.x) + 0.001).toFixed(3) }));
  expect((await copiesIn(real, [...honest, ...copies])).established).toBe(true);
});

test.each([50, 300])('%i noisy copies are not excused by a generator that repeats itself', async (count) => {
  const rows = [...blurred(real.slice(0, count)), ...fresh.slice(count, 500)];
  expect((await copiesIn(real.slice(0, 500), [...rows, ...blurred(rows)])).established).toBe(true);
});
