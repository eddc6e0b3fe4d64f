import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { sum } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { findBreaches } from '../../src/rules/breaches.js';
import type { Rule } from '../../src/schema/rule.js';
import type { SchemaInput } from '../../src/schema/schema.js';
import { CASES } from './cases.js';
import { REGION_CASES } from './region-cases.js';
import { isoDay, learn, type Maker, type Row, simulate, tableOf } from './support.js';

const correlated: Maker = (random) => {
  const level = random.normal();
  const numbers = Array.from({ length: 6 }, (_, i) => [
    `x${i}`,
    (50 + 3 * i + 6 * level + 5 * random.normal()).toFixed(1),
  ]);
  const labels = Array.from({ length: 8 }, (_, i) => [
    `c${i}`,
    `v${level + random.normal() > 1 ? 0 : random.integer(2 + i)}`,
  ]);
  return { ...Object.fromEntries([...numbers, ...labels]), gappy: random.uniform() < 0.3 ? '' : random.integer(9) };
};

test('small tables hardly ever give a rule by coincidence', async () => {
  const rules: string[] = [];
  for (let seed = 0; seed < 30; seed++) rules.push(...(await learn(simulate(25 + 3 * seed, correlated, seed))).rules);
  expect(rules).toEqual([]);
});

test('nearly constant columns and ranges that hardly overlap give no rule', async () => {
  const rows = simulate(3000, (random) => ({
    city: `c${random.integer(30)}`,
    flag: random.uniform() < 0.003 ? 'yes' : 'no',
    fee: random.uniform() < 0.002 ? 1 + random.integer(9) : 0,
    refund: random.uniform() < 0.002 ? 1 + random.integer(9) : 0,
    children: random.integer(20),
    age: 18 + random.integer(60),
    note: random.uniform() < 0.002 ? '' : 'ok',
  }));
  expect((await learn(rows)).rules).toEqual([]);
});

test('a common exception is not taken for typing errors', async () => {
  const rows = simulate(4000, (random, row) => {
    const city = row < 30 ? 'Springfield' : `c${random.integer(12)}`;
    return { city, state: row < 30 ? `s${row % 2}` : `s${Number(city.slice(1)) % 4}` };
  });
  const { schema, sample } = await learn(rows);
  expect(schema.rules.map(({ kind }) => kind)).toEqual(['never']);
  const pairs = (some: Row[]) => [...new Set(some.map(({ city, state }) => `${city} ${state}`))].sort();
  expect(pairs(sample(3000))).toEqual(pairs(rows));
});

test("a few people's repeated rows are no evidence", async () => {
  const rows = simulate(600, (random, row) => {
    const person = row % 12;
    return { id: `P${person}`, town: `t${person % 2}`, plan: `p${person % 2}`, x: random.normal().toFixed(3) };
  });
  expect((await learn(rows, { entity: 'id' })).rules).toEqual([]);
});

test('finds a sum whose columns lie far apart in a wide table', async () => {
  const rows = simulate(300, (random) => {
    const values = Array.from({ length: 150 }, () => random.integer(1000));
    values[149] = values[70] + values[71] + values[75];
    return Object.fromEntries(values.map((value, i) => [`x${i}`, value]));
  });
  expect((await learn(rows)).rules).toEqual(['x149 = x70 + x71 + x75']);
});

test('finds conversions, rounded shares, and placeholders that go together', async () => {
  const rows = simulate(1500, (random) => {
    const [celsius, kg] = [(15 + 9 * random.normal()).toFixed(1), (75 + 12 * random.normal()).toFixed(1)];
    const parts = [0, 0, 0].map(() => random.uniform());
    const [a, b, c] = parts.map((part) => ((100 * part) / (parts[0] + parts[1] + parts[2])).toFixed(1));
    const line = ['none', 'dsl', 'fibre'][random.integer(3)];
    const tv = line === 'none' ? 'no line' : ['yes', 'no'][random.integer(2)];
    return { celsius, fahrenheit: (1.8 * +celsius + 32).toFixed(2), kg, a, b, c, line, tv };
  });
  const { rules } = await learn(rows);
  expect(rules).toContain('fahrenheit = 1.8 * celsius + 32');
  expect(rules).toContain('a + b + c = 100');
  expect(rules.filter((rule) => /tv.*line|line.*tv/.test(rule))).toHaveLength(1);
});

const NUMERIC_CASES = CASES.filter(({ name }) => !name.includes('dates'));

test.each(NUMERIC_CASES)('the rules of $name do not change with the largest numbers', async ({ make }) => {
  const rows = simulate(600, make);
  const variety = (key: string) => new Set(rows.map((row) => +row[key] || 0)).size;
  const [name] = Object.keys(rows[0]).sort((a, b) => variety(b) - variety(a));
  const top = rows.reduce((best, row) => (+row[name] > +best[name] ? row : best));
  const planted = rows.map((row) => (row === top ? { ...row, [name]: (1000 * +row[name]).toFixed(0) } : row));
  expect((await learn(planted)).schema.rules).toEqual((await learn(rows)).schema.rules);
});

test('a look-up lists only the pairs that five people hold', async () => {
  const rows = simulate(900, (random, row) => {
    const [person, shop] = row < 10 ? ['P0', 77] : [`P${1 + random.integer(300)}`, random.integer(6)];
    return { person, shop: `shop ${shop}`, chain: row < 10 ? 'Secret' : `chain ${shop % 3}` };
  });
  const { schema } = await learn(rows, { entity: 'person' });
  const pairs = [0, 1, 2, 3, 4, 5].map((shop) => [`shop ${shop}`, `chain ${shop % 3}`]);
  expect(schema.rules).toEqual([{ kind: 'lookup', column: 'chain', from: 'shop', pairs }]);
});

test.each([...CASES, ...REGION_CASES])(
  '$name gives no rule between columns once they are shuffled apart',
  async ({ make }) => {
    const rows = simulate(800, make);
    const orders = Object.keys(rows[0]).map((name) => [name, new Random('shuffle', name).choose(rows.length)] as const);
    const shuffled = rows.map((_, i) =>
      Object.fromEntries(orders.map(([name, order]) => [name, rows[order[i]][name]])),
    );
    expect((await learn(shuffled)).schema.rules.filter(({ kind }) => kind !== 'step')).toEqual([]);
  },
);

test('flags that exclude each other give no formula that only holds through rounding', async () => {
  const rows = simulate(2000, (random) => {
    const level = random.integer(5);
    return { a: Number(level === 0), noise: random.normal().toFixed(3), b: Number(level > 1) };
  });
  expect((await learn(rows)).rules).toEqual(['never a = 1 with b = 1']);
});

test('prices that change from week to week keep to their weeks, in any ranges', async () => {
  const priceIn = (week: number) => [1.69, 1.86, 1.69, 2.09, 1.86, 1.99, 2.09, 1.99][Math.floor(week / 8)];
  const make: Maker = (random) => {
    const week = random.integer(64);
    return { week, price: random.uniform() < 0.3 ? 1.49 : priceIn(week), loyalty: random.uniform().toFixed(4) };
  };
  const { schema, sample } = await learn(simulate(1500, make));
  const isWrong = ({ week, price }: Row) => +price !== 1.49 && +price !== priceIn(+week);
  expect(schema.rules.map(({ kind }) => kind)).toEqual(['never']);
  expect(sample(2000).filter(isWrong)).toEqual([]);
});

test('the corners of a smooth trend are ruled out only as far as new rows stay out of them', async () => {
  const make: Maker = (random) => {
    const size = random.normal();
    const girth = (i: number) => [`x${i}`, (40 * (i + 1) + 5 * size + 2.5 * random.normal()).toFixed(2)];
    return Object.fromEntries([0, 1, 2, 3, 4, 5].map(girth));
  };
  const { schema } = await learn(simulate(4000, make));
  const fresh = await findBreaches(tableOf(simulate(4000, make, 2)), schema);
  // Each pair has dozens of empty boxes, and new rows do fall into those.
  expect(sum(fresh.map(({ rows }) => sum(rows)))).toBeLessThan(0.005 * 4000);
});

test('a least gap is not seen in the tail of a bell curve', async () => {
  const rows = simulate(3000, (random) => {
    const years = random.integer(40);
    return { years, age: years + Math.round(22 + 2 * random.normal()) };
  });
  expect((await learn(rows)).schema.rules.filter((rule) => 'minGap' in rule)).toEqual([]);
});

test('a payment that often equals the bill is not negative when the bill is', async () => {
  const rows = simulate(2000, (random) => {
    const bill = random.integer(9000) - 1000;
    return { bill, paid: bill > 0 && random.uniform() < 0.4 ? bill : 1 + random.integer(9000) };
  });
  const { rules, sample } = await learn(rows);
  expect(rules).toContain('paid often equals bill');
  for (const count of [100, 3000]) expect(sample(count).filter(({ paid }) => +paid < 0)).toEqual([]);
});

test('a region does not show which combination a few people hold', async () => {
  const rows = simulate(1500, REGION_CASES[0].make);
  const planted = rows.map((row, i) => (i < 3 ? { ...row, school: 'type 0', track: 'track 7' } : row));
  const { rules } = (await learn(planted)).schema;
  expect(rules).toEqual((await learn(rows)).schema.rules);
  expect(rules).toHaveLength(1);
});

test("a saved region that names one person's value is dropped once the people are known", async () => {
  const rows = simulate(900, (random, row) => ({
    person: row < 60 ? 'P0' : `P${1 + random.integer(300)}`,
    shop: row < 60 ? 'Secret' : `shop ${random.integer(6)}`,
    paid: row < 60 ? 'cash' : ['cash', 'card'][random.integer(2)],
  }));
  const saved: Rule = { kind: 'never', columns: ['shop', 'paid'], regions: [[{ is: ['Secret'] }, { is: ['card'] }]] };
  const { rules, notes } = await learn(rows, { entity: 'person', rules: [saved] });
  expect(rules).toEqual([]);
  expect(notes.join()).toMatch(/left out/);
});

test('an age on a fixed day is found, and a placeholder stays off a step', async () => {
  const rows = simulate(1000, (random) => {
    const born = isoDay(random.integer(20_000) - 10_000);
    const age = 2024 - +born.slice(0, 4) - Number(born.slice(5) > '06-30');
    return { born, age, fee: random.uniform() < 0.1 ? -1 : 250 * (1 + random.integer(300)) };
  });
  const { rules, sample } = await learn(rows);
  expect(rules).toEqual(['age = whole years from born to 2024-06-30', 'fee is a multiple of 250, or is -1']);
  expect(sample(500).some(({ fee }) => fee === '-1')).toBe(true);
});

test('repairs keep the columns of a region, and the rare amounts of a sum, as they were drawn', async () => {
  for (const { name, column } of [
    { name: 'pairs that', column: 'track' },
    { name: 'a sum of', column: 'repair' },
  ]) {
    const rows = simulate(1500, REGION_CASES.find((one) => one.name.startsWith(name))?.make ?? correlated);
    const drawn = async (input?: SchemaInput) => (await learn(rows, input)).sample(2000).map((row) => row[column]);
    const [repaired, raw] = [await drawn(), await drawn({ findRules: false })];
    const surplus = (value: string) =>
      repaired.filter((cell) => cell === value).length - raw.filter((cell) => cell === value).length;
    expect(Math.max(...[...new Set(raw)].map((value) => Math.abs(surplus(value))))).toBeLessThanOrEqual(4);
  }
});

const plain = simulate(200, (random) => ({
  a: random.integer(100),
  b: random.integer(100),
  k: `k${random.integer(3)}`,
}));

test('a declared rule is kept, with a note where the real rows break it', async () => {
  const { rules, notes, sample } = await learn(plain, { rules: [{ kind: 'order', low: 'a', high: 'b' }] });
  expect(rules).toEqual(['a <= b']);
  expect(notes.join()).toMatch(/% of the real rows break the rule "a <= b"/);
  expect(sample(300).filter((row) => +row.a > +row.b)).toEqual([]);
});

test('a look-up from two columns and a region of three can be declared', async () => {
  const rows = simulate(1200, (random) => {
    const [row, seat] = [random.integer(3), random.integer(4)];
    return { row: `r${row}`, seat: `s${seat}`, fare: 10 * row * seat, day: isoDay(19_000 + random.integer(400)) };
  });
  const { schema, sample } = await learn(rows, {
    findRules: false,
    rules: [
      { kind: 'lookup', column: 'fare', from: ['row', 'seat'] },
      {
        kind: 'never',
        columns: ['row', 'seat', 'day'],
        regions: [[{ is: ['r0'] }, { isNot: ['s1'] }, { below: '2022-06-01' }]],
      },
    ],
  });
  expect(schema.rules[0]).toMatchObject({ pairs: expect.arrayContaining([['r2', 's3', '60']]) });
  const breaks = ({ row, seat, fare, day }: Row) =>
    +fare !== 10 * +row[1] * +seat[1] || (row === 'r0' && seat !== 's1' && day < '2022-06-01');
  expect(sample(1000).filter(breaks)).toEqual([]);
});

test('an airport with only rare routes gets no made-up distance, unless it is asked for', async () => {
  const milesOf = (from: number, to: number) => 100 + 37 * Math.abs(from - to) + ((from * to) % 3) * 11;
  const rows = simulate(1500, (random, row) => {
    const [from, to] = row < 60 ? [7 + (row % 5), row % 7] : [random.integer(7), random.integer(7)];
    return { origin: `port ${from}`, goal: `site ${to}`, miles: milesOf(from, to), delay: random.normal().toFixed(3) };
  });
  const { sample } = await learn(rows);
  const isWrong = ({ origin, goal, miles }: Row) => +miles !== milesOf(+origin.slice(5), +goal.slice(5));
  expect(sample(2000).filter(isWrong)).toEqual([]);
  expect(new Set(sample(50, ['origin=port 9']).map(({ origin }) => origin))).toEqual(new Set(['port 9']));
});

test('a rule deleted from a saved schema stays deleted, and a declared one is not found twice', async () => {
  const rows = simulate(400, CASES[0].make);
  const { schema } = await learn(rows);
  expect((await learn(rows, { ...schema, rules: [] })).rules).toEqual([]);
  expect((await learn(rows, schema)).schema.rules).toEqual(schema.rules);
  const { rules } = await learn(rows, { rules: [{ kind: 'sum', column: 'a', add: ['total'], subtract: ['b', 'c'] }] });
  expect(rules.filter((rule) => rule.includes(' = '))).toEqual(['a = total - b - c']);
});

test.each<[Rule, RegExp]>([
  [{ kind: 'order', low: 'a', high: 'z' }, /"z", which is not a column/],
  [{ kind: 'order', low: 'a', high: 'k' }, /not both numbers/],
  [{ kind: 'sum', column: 'a', add: ['a', 'b'] }, /ties a column to itself/],
  [{ kind: 'sum', column: 'a', add: ['b', 'k'] }, /"k" is not a number/],
  [{ kind: 'empty', column: 'a', when: 'k' }, /exactly one of/],
  [{ kind: 'bands', column: 'k', from: 'a', cuts: [5], values: ['k0'] }, /one more value/],
  [{ kind: 'never', columns: ['a', 'k'], regions: [[{ below: 3 }, { below: 3 }]] }, /"k" is not a number/],
  [{ kind: 'never', columns: ['a', 'k'], regions: [[{ below: 3 }]] }, /one set of cells for each/],
  [{ kind: 'never', columns: ['a', 'k'], regions: [[{}, { is: ['k0'] }]] }, /needs "is", "isNot" or/],
  [{ kind: 'elapsed', column: 'a', start: 'b', until: '2020-01-01', unit: 'years' }, /"b" is not a date/],
  [{ kind: 'step', column: 'a', step: 5, endings: [7] }, /below its "step"/],
])('refuses the declared rule %j', async (rule, message) => {
  const learning = learn(plain, { rules: [rule] });
  await expect(learning).rejects.toThrow(InputError);
  await expect(learning).rejects.toThrow(message);
});

test.each([0, 2])('a twelfth of a round salary is a ratio and no rounding down, with %i decimals', async (decimals) => {
  const rows = simulate(200, (random) => {
    const [salary, age] = [1000 * (30 + random.integer(50)), 18 + random.integer(80)];
    return { salary, monthly: (salary / 12).toFixed(decimals), age, decade: 10 * Math.floor(age / 10) };
  });
  const { rules } = (await learn(rows)).schema;
  expect(rules.filter(({ kind }) => kind === 'sum' || kind === 'function')).toMatchObject([
    { column: 'decade', apply: 'floor' },
    { column: 'monthly', add: ['salary'], scale: 1 / 12 },
  ]);
});
