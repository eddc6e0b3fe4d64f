import { beforeAll, describe, expect, test } from 'vitest';
import { packContainer, unpackContainer } from '../../src/io/model-container.js';
import { mean, sum } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { fitRelated } from '../../src/related/fit.js';
import { openRelated } from '../../src/related/open.js';
import { sampleRelated } from '../../src/related/sample.js';
import { inferStructure } from '../../src/schema/related/infer-structure.js';
import { Database, toDatabase } from '../../src/table/database.js';
import { by, dayOf, range } from './helpers.js';

const task = { threads: 1 };
const groups = (rows, key) => [...Map.groupBy(rows, (row) => row[key]).values()];
const share = (rows, test) => mean(rows.map((row, index) => Number(test(row, index))));

async function learn(tables, options = {}) {
  const database = toDatabase(tables);
  const structure = await inferStructure(database, options);
  const fitted = await fitRelated(database, structure, { ...task, seed: 1, effort: 'quick' });
  const bytes = packContainer(fitted);
  return { bytes, contents: await openRelated(unpackContainer(bytes, 'model'), 'model') };
}

async function draw(contents, options = {}) {
  const parts = await Array.fromAsync(sampleRelated(contents, { ...task, seed: 2, ...options }));
  return Object.fromEntries([...Database.concat(parts).tables].map(([name, table]) => [name, table.toRows()]));
}

describe('a shop', () => {
  const random = new Random(1);
  const products = range(40).map((i) => ({
    product_id: 101 + i,
    kind: ['toy', 'tool'][i % 2],
    price: 3 + random.integer(80),
  }));
  const channels = ['web', 'phone', 'counter', 'pigeon'].map((label, i) => ({ channel_id: i + 1, label }));
  const customers = range(240).map((i) => ({
    customer_id: 7001 + i,
    city: ['Leeds', 'York', 'Hull'][random.integer(3)],
    segment: i % 4 === 0 ? 'trade' : 'home',
    joined: random.integer(300),
    referrer_customer_id: i < 60 ? null : 7001 + random.integer(Math.floor(i / 2)),
  }));
  const orders = customers.flatMap(({ customer_id, city, segment, joined }) => {
    let day = joined;
    return range(segment === 'trade' ? 4 + random.integer(4) : random.integer(3)).map(() => {
      day += 1 + random.integer(40);
      // The shop is shut at weekends.
      while (day % 7 > 4) day++;
      return { customer_id, ships_to: city, placed: dayOf(day), channel_id: 1 + random.integer(3) };
    });
  });
  orders[0].channel_id = 4;
  for (const [i, order] of orders.entries()) order.order_id = 50_001 + i;
  const lines = orders.flatMap(({ order_id, customer_id }) =>
    Array.from(random.choose(40, 1 + random.integer(3)), (product, line) => {
      const quantity = 1 + random.integer(4);
      return {
        order_id,
        line_no: line + 1,
        customer_id,
        product_id: 101 + product,
        quantity,
        amount: quantity * products[product].price,
      };
    }),
  );
  for (const order of orders)
    order.total = sum(lines.filter((line) => line.order_id === order.order_id).map(({ amount }) => amount));
  const real = {
    products,
    channels,
    customers: customers.map((one) => ({ ...one, joined: dayOf(one.joined) })),
    orders,
    lines,
  };

  let [bytes, contents, made] = [];
  beforeAll(async () => {
    ({ bytes, contents } = await learn(real));
    made = await draw(contents);
  });

  test('every key is new and unique, and every link finds its row', () => {
    expect(made.customers).toHaveLength(240);
    for (const [table, key] of [
      ['customers', 'customer_id'],
      ['orders', 'order_id'],
      ['products', 'product_id'],
    ]) {
      const [known, own] = [by(real[table], key), by(made[table], key)];
      expect(own.size).toBe(made[table].length);
      expect(own.keys().some((id) => known.has(id))).toBe(false);
      for (const rows of Object.values(made))
        expect(rows.every((row) => !(key in row) || own.has(String(row[key])))).toBe(true);
    }
  });

  test('rules hold across tables', () => {
    const [customer, order, product] = [
      by(made.customers, 'customer_id'),
      by(made.orders, 'order_id'),
      by(made.products, 'product_id'),
    ];
    for (const one of made.orders) {
      expect(one.placed >= customer.get(String(one.customer_id)).joined).toBe(true);
      expect(one.ships_to).toBe(customer.get(String(one.customer_id)).city);
    }
    for (const own of groups(made.lines, 'order_id')) {
      const { total, customer_id } = order.get(String(own[0].order_id));
      expect(sum(own.map(({ amount }) => amount))).toBe(total);
      expect(own.map(({ line_no }) => line_no)).toEqual(range(own.length).map((i) => i + 1));
      expect(by(own, 'product_id').size).toBe(own.length);
      for (const line of own) {
        expect(line.customer_id).toBe(customer_id);
        expect(line.amount).toBe(line.quantity * product.get(String(line.product_id)).price);
      }
    }
  });

  test('children follow their parents in number, and time runs forward on the real calendar', () => {
    const counts = Map.groupBy(made.orders, ({ customer_id }) => customer_id);
    const each = (wanted) =>
      mean(
        made.customers
          .filter(({ segment }) => segment === wanted)
          .map(({ customer_id }) => counts.get(customer_id)?.length ?? 0),
      );
    expect(Math.abs(each('trade') - 5.5)).toBeLessThan(0.7);
    expect(Math.abs(each('home') - 1)).toBeLessThan(0.3);
    for (const own of counts.values())
      expect(own.every((one, i) => i === 0 || one.placed > own[i - 1].placed)).toBe(true);
    expect(share(made.orders, ({ placed }) => new Date(placed).getUTCDay() % 6 === 0)).toBeLessThan(0.02);
  });

  test('a table that refers to itself keeps its share of tops and has no loop', () => {
    const customer = by(made.customers, 'customer_id');
    expect(Math.abs(share(made.customers, (one) => one.referrer_customer_id === null) - 0.25)).toBeLessThan(0.08);
    for (let one of made.customers) {
      for (let depth = 0; one.referrer_customer_id !== null; depth++) {
        expect(depth).toBeLessThan(12);
        one = customer.get(String(one.referrer_customer_id));
      }
    }
  });

  test('a code that under five subjects use is in neither the output nor the model', () => {
    expect(made.channels.map(({ label }) => label)).toEqual([
      'web',
      'phone',
      'counter',
      expect.not.stringMatching('pigeon'),
    ]);
    expect(bytes.includes('pigeon')).toBe(false);
  });

  test('a scale multiplies all but the code lists, and a condition picks the subjects', async () => {
    const large = await draw(contents, { scale: 3, where: 'segment=trade' });
    expect([large.customers.length, large.products.length, large.channels.length]).toEqual([720, 120, 4]);
    expect(large.customers.every(({ segment }) => segment === 'trade')).toBe(true);
    expect(large.orders.length / 720).toBeGreaterThan(4.5);
  });

  test('a seed gives the same rows, and shards give each of them once', async () => {
    const shards = [
      await draw(contents, { shard: { index: 1, count: 2 } }),
      await draw(contents, { shard: { index: 2, count: 2 } }),
    ];
    for (const [name, rows] of Object.entries(made)) expect(shards.flatMap((shard) => shard[name])).toEqual(rows);
  });
});

describe('a bank', () => {
  const random = new Random(2);
  const accounts = range(120).map((i) => ({
    account_id: `AC${4000 + 7 * i}`,
    plan: ['basic', 'gold'][random.integer(2)],
  }));
  const entries = accounts.flatMap(({ account_id }, i) => {
    const wage = 2000 + random.integer(1500);
    let [day, balance] = [random.integer(100), 0];
    return range(3 * (2 + random.integer(4))).map((step) => {
      const [kind, amount] =
        step % 3 === 0 ? ['wage', wage] : [step % 3 === 1 ? 'rent' : 'card', 20 + random.integer(700)];
      day += 5 + random.integer(10);
      balance += kind === 'wage' ? amount : -amount;
      return {
        account_id: i < 6 ? null : i < 12 ? `AC${9000 + i}` : account_id,
        day: dayOf(day),
        kind,
        amount,
        balance,
      };
    });
  });

  let [made] = [];
  beforeAll(async () => {
    const links = [{ columns: ['account_id'], parent: 'accounts', references: ['account_id'] }];
    made = await draw((await learn({ accounts, entries }, { schema: { tables: { entries: { links } } } })).contents);
  });
  const histories = () =>
    groups(
      made.entries.filter(({ account_id }) => by(made.accounts, 'account_id').has(account_id)),
      'account_id',
    );

  test('a balance adds up with the sign that a label gives', () => {
    for (const own of histories()) {
      for (const [i, { kind, amount, balance }] of own.entries())
        if (i > 0) expect(balance - own[i - 1].balance).toBe(kind === 'wage' ? amount : -amount);
    }
  });

  test('labels take their turns, and an amount that recurs does so exactly', () => {
    const all = histories();
    expect(
      mean(all.map((own) => share(own, ({ kind }, i) => kind === ['wage', 'rent', 'card'][i % 3]))),
    ).toBeGreaterThan(0.95);
    expect(
      share(
        all,
        (own) =>
          by(
            own.filter(({ kind }) => kind === 'wage'),
            'amount',
          ).size === 1,
      ),
    ).toBeGreaterThan(0.85);
  });

  test('empty and orphaned keys come at their real rates', () => {
    const counts = (tables) => {
      const known = by(tables.accounts, 'account_id');
      const ids = tables.entries.map(({ account_id }) => account_id);
      return [ids.filter((id) => id === null).length, ids.filter((id) => id !== null && !known.has(id)).length];
    };
    expect(counts(made)).toEqual(counts({ accounts, entries }));
  });
});
