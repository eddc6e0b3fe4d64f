import { Random } from '../../src/math/random.js';

export const dayText = (day) => new Date(day * 86_400_000).toISOString().slice(0, 10);
export const shuffled = (rows, seed = 1) => Array.from(new Random(seed).choose(rows.length), (row) => rows[row]);

/** Patients with 2 to 9 numbered visits, 20 to 119 days apart. */
export function visits(people = 120, seed = 1) {
  const random = new Random(seed, 'visits');
  return Array.from({ length: people }, (_, person) => {
    const own = {
      patient_id: `P${String(person).padStart(5, '0')}`,
      born: dayText(random.integer(20_000) - 10_000),
      sex: random.integer(2) ? 'F' : 'M',
    };
    let [day, weight] = [18_600 + random.integer(300), 80 + 14 * random.normal()];
    return Array.from({ length: 2 + random.integer(8) }, (_, visit) => {
      day += 20 + random.integer(100);
      weight += random.normal();
      const result = random.integer(4) ? 'neg' : 'pos';
      return { ...own, visit: visit + 1, day: dayText(day), weight: Number(weight.toFixed(1)), result };
    });
  }).flat();
}

/** The lines of customers' orders. Each order has a date and is taken by one of 25 clerks, who has a desk. */
export function orderLines(customers = 100, seed = 1) {
  const random = new Random(seed, 'orders');
  let orders = 0;
  return Array.from({ length: customers }, (_, customer) => {
    const own = { customer_id: `C${1000 + customer}`, segment: random.integer(3) ? 'home' : 'trade' };
    let day = 19_000 + random.integer(200);
    return Array.from({ length: 1 + random.integer(5) }, () => {
      day += 1 + random.integer(60);
      const clerk = random.integer(25);
      const order = {
        order_id: `SO-${50_000 + orders++}`,
        placed: dayText(day),
        employee_id: `E${100 + clerk}`,
        desk: clerk % 2 ? 'north' : 'south',
      };
      return Array.from({ length: 1 + random.integer(4) }, (_, line) => ({
        ...own,
        ...order,
        line: line + 1,
        item: ['toy', 'tool', 'food', 'book'][random.integer(4)],
        quantity: 1 + random.integer(5),
      }));
    }).flat();
  }).flat();
}
