import { readFile } from 'node:fs/promises';
import { describe, expect, it } from 'vitest';
import { fit, inspect, synth } from '../../src/index.js';
import { Random } from '../../src/math/random.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { peopleOf } from '../../src/schema/people/people.js';
import { scratch } from '../io/support.js';
import { tableOf, times } from '../schema/support.js';
import { BRIEF, SEEDED } from './support.js';

const pick = (random, items) => items[random.integer(items.length)];
const letters = (random, count) =>
  times(count, () => pick(random, 'bcdfghklmnprstvz') + pick(random, 'aeiou')).join('');
const day = (days) => new Date(days * 86_400_000).toISOString().slice(0, 10);

/** Values that are one person's own. Those that are text may never be stored or drawn; numbers may recur by chance. */
const OWN = {
  counted: (_, person) => `${5001 + person}`,
  drawn: (random) => `${100_000 + random.integer(900_000)}`,
  code: (random) => `K${10_000 + random.integer(90_000)}`,
  login: (random) => `${letters(random, 3)}.${letters(random, 3)}`,
  postcode: (random) => `LS${1 + random.integer(28)} ${random.integer(9)}${letters(random, 2).toUpperCase()}`,
  born: (random) => day(random.integer(20_000) - 9000),
  salary: (random) => `${Math.round(Math.exp(10.5 + random.normal() / 2))}`,
  balance: (random) => (5000 * random.uniform()).toFixed(2),
};
const SHARED = {
  result: (random) => pick(random, ['pos', 'neg', 'neg']),
  group: (random) => pick(random, ['A', 'B', 'AB', 'O']),
  size: (random) => `${150 + random.integer(45)}`,
};
const VARYING = {
  seen: (random) => day(19_700 + random.integer(365)),
  cost: (random) => (200 * random.uniform()).toFixed(2),
  ward: (random) => pick(random, ['north', 'south', 'east']),
};
const IS_TEXT = ['code', 'login', 'postcode'];

function peopleTable(seed) {
  const random = new Random(seed, 'people');
  const some = (all, count) => Array.from(random.choose(Object.keys(all).length, count), (i) => Object.entries(all)[i]);
  const own = some(OWN, 2 + random.integer(3));
  const steady = [...own, ...some(SHARED, random.integer(3))];
  const count = pick(random, [25, 60, 150, 400]);
  const most = pick(random, [8, 14, Math.floor(3000 / count)]);
  const sorted = times(count, (person) => times(1 + random.integer(most), () => person)).flat();
  const owners = seed % 2 ? sorted : Array.from(random.choose(sorted.length), (row) => sorted[row]);
  const cells = Object.fromEntries([
    ...steady.map(([kind, make]) => {
      const values = times(count, (person) => make(random, person));
      return [kind, owners.map((person) => values[person])];
    }),
    ...some(VARYING, 1 + random.integer(3)).map(([kind, make]) => [kind, owners.map(() => make(random))]),
  ]);
  const headers = Object.fromEntries(Object.keys(cells).map((kind) => [kind, letters(random, 4)]));
  const table = tableOf(Object.fromEntries(Object.entries(cells).map(([kind, texts]) => [headers[kind], texts])));
  return { table, cells, headers, count, own: own.map(([kind]) => kind) };
}

describe('under random headers', () => {
  it.each(times(150, (seed) => seed))('the people of table %i are counted', async (seed) => {
    const { table, count, own } = peopleTable(seed);
    const found = peopleOf(table, await inferSchema(table)).count;
    expect(found, own.join()).toBeLessThanOrEqual(count);
    expect(found, own.join()).toBeGreaterThan(0.9 * count);
  });

  it.each(times(12, (seed) => 1000 + seed))('nobody of table %i is drawn or stored', async (seed) => {
    const { table, cells, headers, own } = peopleTable(seed);
    const model = await fit(table, BRIEF);
    await model.save(scratch('model.loom'));
    const stored = (await readFile(scratch('model.loom'), 'latin1')) + JSON.stringify(await inspect(table));
    const synthetic = await model.sample(SEEDED);
    for (const kind of own) {
      const real = [...new Set(cells[kind])];
      const drawn = new Set(synthetic.cells(headers[kind]));
      const out = real.filter((value) => drawn.has(value));
      expect(out.length, kind).toBeLessThanOrEqual(
        kind === 'counted' || IS_TEXT.includes(kind) ? 0 : 0.15 * real.length,
      );
      if (IS_TEXT.includes(kind)) expect(real.filter((value) => stored.includes(value))).toEqual([]);
    }
    const records = (columnOf) => times(table.rowCount, (row) => own.map((kind) => columnOf(kind)[row]).join());
    const drawnCells = Object.fromEntries(own.map((kind) => [kind, synthetic.cells(headers[kind])]));
    const real = new Set(records((kind) => cells[kind]));
    expect(records((kind) => drawnCells[kind]).filter((record) => real.has(record))).toEqual([]);
    expect(model.schema.rules.filter(({ kind }) => kind === 'lookup')).toEqual([]);
  });
});

describe('people are found', () => {
  const random = new Random(5);
  const spread = (owners, make) => {
    const values = times(Math.max(...owners) + 1, (person) => make(random, person));
    return owners.map((person) => values[person]);
  };
  const countIn = async (cells) => {
    const table = tableOf(cells);
    return peopleOf(table, await inferSchema(table)).count;
  };

  it('by a group of coarse columns', async () => {
    const owners = times(2000, () => random.integer(200));
    const coarse = (size) => spread(owners, () => `${100 + random.integer(size)}`);
    const cost = owners.map(() => VARYING.cost(random));
    expect(await countIn({ a: coarse(60), b: coarse(40), c: coarse(25), d: coarse(2), cost })).toBeLessThanOrEqual(200);
  });

  it('among so many that no one column tells them apart', async () => {
    const owners = times(40_000, (row) => row % 10_000);
    const cells = { a: spread(owners, OWN.born), b: spread(owners, OWN.salary), c: spread(owners, SHARED.size) };
    expect(await countIn({ ...cells, cost: owners.map(() => VARYING.cost(random)) })).toBeLessThanOrEqual(10_000);
  });

  it('where only one of them has several rows', async () => {
    const owners = times(3009, (row) => Math.max(0, row - 9));
    const cells = { a: spread(owners, OWN.born), b: spread(owners, OWN.salary), c: spread(owners, OWN.postcode) };
    expect(await countIn({ ...cells, cost: owners.map(() => VARYING.cost(random)) })).toBeLessThanOrEqual(3000);
  });

  it('despite typing errors and empty cells', async () => {
    const owners = times(1500, () => random.integer(150));
    const blurred = (make) =>
      spread(owners, make).map((text) => (random.uniform() < 0.02 ? make(random) : random.uniform() < 0.1 ? '' : text));
    const cost = owners.map(() => VARYING.cost(random));
    const table = tableOf({ a: spread(owners, OWN.code), b: blurred(OWN.born), c: blurred(OWN.salary), cost });
    expect((await inferSchema(table)).entity).toBe('a');
  });

  it('of two kinds, and a value needs five of each', async () => {
    const [customers, clerks] = [150, 40].map((count) => times(1500, () => random.integer(count)));
    const table = tableOf({
      customer_id: spread(customers, OWN.drawn),
      employee_id: clerks.map((clerk) => `E${100 + clerk}`),
      remark: clerks.map((clerk, row) => (clerk < 2 ? 'by two' : customers[row] < 2 ? 'for two' : pick(random, 'xyz'))),
    });
    const { schema } = await inspect(table);
    expect([schema.entity, schema.people]).toEqual(['customer_id', [['employee_id']]]);
    expect(schema.columns.map(({ kind }) => kind)).toEqual(['identifier', 'identifier', 'category']);
    expect(schema.columns[2].categories).toEqual(['x', 'y', 'z']);
  });

  it('and the birth dates of a few get no seasons, which would multiply them', async () => {
    const owners = times(2400, (row) => row % 40);
    const born = spread(owners, OWN.born);
    const salary = spread(owners, OWN.salary).map((text, row) => (born[row].slice(5) < '05' ? `${text}0` : text));
    const { columns } = await inferSchema(tableOf({ born, salary, cost: owners.map(() => VARYING.cost(random)) }));
    expect(columns[0].seasons).toBeUndefined();
  });

  it('before a split, so that counted ids stay ids', async () => {
    const table = tableOf({ mrn: times(600, (row) => `${1001 + row}`), age: times(600, () => SHARED.size(random)) });
    const { synthetic } = await synth(table, BRIEF);
    const real = new Set(table.cells('mrn'));
    expect(synthetic.cells('mrn').filter((id) => real.has(id))).toEqual([]);
  });

  it('under a schema that lists their values as a rule', async () => {
    const owners = times(1500, () => random.integer(150));
    const [code, salary] = [spread(owners, OWN.postcode), spread(owners, OWN.salary)];
    const pairs = [...new Map(code.map((text, row) => [text, salary[row]]))].filter(
      ([text]) => code.filter((one) => one === text).length >= 5,
    );
    const schema = {
      columns: [{ name: 'code', kind: 'category' }],
      rules: [{ kind: 'lookup', column: 'salary', from: 'code', pairs }],
      findRules: false,
    };
    const cost = owners.map(() => VARYING.cost(random));
    expect((await inspect(tableOf({ code, salary, cost }), { schema })).schema.rules).toEqual([]);
  });
});

describe('things are not taken for people', () => {
  const random = new Random(6);
  const title = () => letters(random, 3).replace(/^./, (letter) => letter.toUpperCase());
  const tableWith = (count, describeOne) => {
    const things = times(count, describeOne);
    const rows = times(3000, () => ({ ...pick(random, things), n: `${random.integer(90)}` }));
    return tableOf(Object.fromEntries(Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])])));
  };
  const price = () => (1 + 200 * random.uniform()).toFixed(2);
  const regions = times(12, title);
  const GOODS = ['Chair', 'Table', 'Shirt', 'Towels', 'Gloves', 'Keyboard', 'Soap', 'Bike'];
  const routes = random.choose(1600, 300);

  it.each([
    ['a city and its state', 150, () => ({ city: title(), state: pick(random, regions) })],
    ['the same under other names', 150, () => ({ q: title(), r: pick(random, regions) })],
    ['a product and its price', 60, (i) => ({ product: `P${100 + i}`, price: price(), shelf: pick(random, 'abcd') })],
    ['goods by their words', 60, (i) => ({ q: `${title()} ${GOODS[i % 8]}`, r: price() })],
    ['a zip code and its place', 90, (i) => ({ zip: `${98_001 + 3 * i}`, lat: price(), lon: price(), city: title() })],
    ['a route and its distance', 300, (i) => ({ q: `A${routes[i] % 40}`, r: `A${(routes[i] / 40) | 0}`, s: price() })],
    ['a given name and its sex', 40, (i) => ({ first_name: title(), sex: 'FM'[i % 2] })],
    ['a day and its weather', 365, (i) => ({ q: day(19_000 + i), r: price(), s: pick(random, ['wet', 'dry']) })],
    ['a code and its chapter', 200, (i) => ({ q: `${'ABCDEFGHIJ'[(i / 20) | 0]}${10 + i}`, r: regions[(i / 20) | 0] })],
    ['a number and its square', 80, (i) => ({ q: `${i - 40}`, r: `${(i - 40) ** 2}` })],
    [
      'two numbers and their sum',
      900,
      (i) => ({ q: `${i % 30}`, r: `${(i / 30) | 0}`, s: `${(i % 30) + ((i / 30) | 0)}` }),
    ],
    ['dollars under a name that could mean staff', 120, (i) => ({ Personal: `${250 + 50 * i}` })],
  ])('%s', async (_, count, describeOne) => {
    const { entity, people, columns } = await inferSchema(tableWith(count, describeOne));
    expect([entity, people]).toEqual([undefined, undefined]);
    expect(columns.filter(({ kind }) => kind === 'identifier')).toEqual([]);
  });

  it('and where the table cannot tell, they are withheld until they are said to be public', async () => {
    const table = tableWith(60, () => ({ q: OWN.code(random), r: price() }));
    const real = new Set(table.cells('q'));
    const notes = [];
    const withheld = await fit(table, { ...BRIEF, onNote: (note) => notes.push(note) });
    expect((await withheld.sample(SEEDED)).cells('q').filter((code) => real.has(code))).toEqual([]);
    expect(notes.filter((note) => note.includes("`public: 'q'`"))).toHaveLength(1);

    for (const schema of [undefined, (await inspect(table)).schema]) {
      const released = await (
        await fit(table, { ...BRIEF, schema: schema && { ...schema, findRules: true }, public: ['q'] })
      ).sample(SEEDED);
      const pairsOf = (one) => one.toRows().map(({ q, r }) => `${q} ${Number(r)}`);
      expect(new Set(pairsOf(released))).toEqual(new Set(pairsOf(table)));
    }
  });
});

it('the rare labels of a public column come out, and are no leak', async () => {
  const random = new Random(7);
  const titles = times(600, (row) => (row % 2 ? letters(random, 4) : pick(random, ['one', 'two'])));
  const table = tableOf({ title: titles, cost: titles.map(() => VARYING.cost(random)) });
  const { synthetic, leaks } = await synth(table, { ...BRIEF, public: ['title'] });
  expect(synthetic.cells('title').filter((title) => !titles.includes(title))).toEqual([]);
  expect(new Set(synthetic.cells('title')).size).toBeGreaterThan(150);
  expect(leaks).toBe(false);
});
