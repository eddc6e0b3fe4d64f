import { Random } from '../../src/math/random.js';
import type { Structure } from '../../src/schema/related/structure.js';

export type Row = Record<string, string | number>;
export type Shop = Record<'kinds' | 'customers' | 'orders' | 'lines', Row[]>;

const link = (column: string, parent: string) => ({ columns: [column], parent, references: [column] });

export const SHOP: Structure = {
  subject: 'customers',
  tables: [
    { name: 'kinds', role: 'kept', key: ['kind_id'], unique: [], links: [] },
    {
      name: 'customers',
      role: 'subject',
      key: ['customer_id'],
      unique: [],
      links: [{ columns: ['referrer'], parent: 'customers', references: ['customer_id'] }],
    },
    {
      name: 'orders',
      role: 'owned',
      key: ['order_id'],
      unique: [],
      links: [link('customer_id', 'customers')],
      owner: { table: 'orders', link: 0 },
      order: 'placed',
    },
    {
      name: 'lines',
      role: 'owned',
      unique: [['order_id', 'kind_id']],
      links: [link('order_id', 'orders'), link('kind_id', 'kinds')],
      owner: { table: 'lines', link: 0 },
    },
  ],
};

export const dateOf = (day: number) => new Date(Date.UTC(2022, 0, 1 + day)).toISOString().slice(0, 10);
export const laterBy = (days: number, date: string | number) =>
  dateOf((Date.parse(String(date)) - Date.parse(dateOf(0))) / 864e5 + days);

/** Tables from one known distribution, so that two seeds give real ones and perfect synthetic ones. */
export function shop(seed: number, customers = 200): Shop {
  const random = new Random(seed, 'shop');
  const newKey = (prefix: string) => prefix + random.bits().toString(36).padStart(7, '0');
  const kinds = Array.from({ length: 12 }, (_, kind) => ({ kind_id: kind + 1, price: 3 + 7 * kind }));
  const tables: Shop = { kinds, customers: [], orders: [], lines: [] };
  for (let customer = 0; customer < customers; customer++) {
    const [customer_id, isTrade] = [newKey('c'), random.uniform() < 0.3];
    const referrer =
      customer > 0 && random.uniform() < 0.3 ? tables.customers[random.integer(customer)].customer_id : '';
    let [day, miles] = [random.integer(600), 5000 + random.integer(90_000)];
    tables.customers.push({ customer_id, referrer, segment: isTrade ? 'trade' : 'home', joined: dateOf(day) });
    for (let left = (isTrade ? 5 : 1) + random.integer(3); left > 0; left--) {
      const order_id = newKey('o');
      const lines = Array.from(random.choose(kinds.length, 1 + random.integer(2)), (kind) => {
        const quantity = 1 + random.integer(isTrade ? 40 : 15);
        return { order_id, kind_id: kind + 1, quantity, amount: quantity * kinds[kind].price };
      });
      [day, miles] = [day + 1 + random.integer(60), miles + random.integer(900)];
      const total = lines.reduce((sum, { amount }) => sum + amount, 0);
      tables.orders.push({ order_id, customer_id, placed: dateOf(day), miles, total });
      tables.lines.push(...lines);
    }
  }
  return tables;
}

/** One file with several visits for each patient. */
export function visits(seed: number, patients = 150): Row[] {
  const random = new Random(seed, 'visits');
  return Array.from({ length: patients }, () => {
    const steady = {
      patient_id: `P${10 ** 7 + random.integer(9 * 10 ** 7)}`,
      sex: random.uniform() < 0.5 ? 'F' : 'M',
      height: (170 + 9 * random.normal()).toFixed(1),
    };
    let [day, weight] = [random.integer(300), 80 + 14 * random.normal()];
    return Array.from({ length: 3 + random.integer(6) }, (_, visit) => {
      [day, weight] = [day + 20 + random.integer(100), weight + random.normal()];
      return {
        ...steady,
        visit: visit + 1,
        day: dateOf(day),
        weight: weight.toFixed(1),
        pulse: 55 + random.integer(40),
      };
    });
  }).flat();
}

/** The rows with one column's cells dealt out anew. */
export function shuffled(rows: readonly Row[], column: string): Row[] {
  const order = new Random(column).choose(rows.length);
  return rows.map((row, index) => ({ ...row, [column]: rows[order[index]][column] }));
}
