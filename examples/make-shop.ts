// Makes shop/, the related tables of a made-up shop: npx tsx examples/make-shop.ts
import { mkdirSync, writeFileSync } from 'node:fs';
import { Random } from '../src/math/random.js';

const random = new Random('shop');
const date = (day: number) => new Date(Date.UTC(2024, 0, 1 + day)).toISOString().slice(0, 10);
const money = (cents: number) => (cents / 100).toFixed(2);

const categories = ['Kitchen', 'Garden', 'Tools', 'Stationery'];
const prices = Array.from(
  { length: 48 },
  (_, product) => Math.round([12, 20, 30, 4][product % 4] * Math.exp(0.5 * random.normal()) * 2) * 50 + 49,
);
const tables = {
  categories: ['category_id,category', ...categories.map((name, index) => `${index + 1},${name}`)],
  products: ['product_id,category_id,price', ...prices.map((price, i) => `${i + 1},${(i % 4) + 1},${money(price)}`)],
  customers: ['customer_id,segment,region,joined'],
  orders: ['order_id,customer_id,placed,channel,total'],
  order_lines: ['order_id,product_id,quantity,amount'],
};
for (let customer = 1; customer <= 300; customer++) {
  const isTrade = random.uniform() < 0.2;
  let day = random.integer(365);
  const region = ['North', 'South', 'East', 'West'][random.weighted([4, 3, 2, 1])];
  tables.customers.push([customer, isTrade ? 'trade' : 'home', region, date(day)].join());
  for (let orders = random.integer(isTrade ? 12 : 4); orders > 0; orders--) {
    const order = 1000 + tables.orders.length;
    day += 1 + random.integer(isTrade ? 30 : 90);
    let total = 0;
    for (const product of random.choose(prices.length, 1 + random.integer(3))) {
      const quantity = 1 + random.integer(isTrade ? 8 : 2);
      total += quantity * prices[product];
      tables.order_lines.push([order, product + 1, quantity, money(quantity * prices[product])].join());
    }
    const channel = random.uniform() < (isTrade ? 0.3 : 0.8) ? 'web' : 'counter';
    tables.orders.push([order, customer, date(day), channel, money(total)].join());
  }
}
mkdirSync(new URL('shop', import.meta.url), { recursive: true });
for (const [name, lines] of Object.entries(tables)) {
  writeFileSync(new URL(`shop/${name}.csv`, import.meta.url), `${lines.join('\n')}\n`);
}
