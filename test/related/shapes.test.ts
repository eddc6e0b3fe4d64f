import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { fit, writeTables } from '../../src/index.js';
import { packContainer, unpackContainer } from '../../src/io/model-container.js';
import { Random } from '../../src/math/random.js';
import { openRelated } from '../../src/related/open.js';
import { inferStructure } from '../../src/schema/related/infer-structure.js';
import { Database, toDatabase } from '../../src/table/database.js';
import { by, dayOf, range } from './helpers.js';

const random = new Random(1);
const pick = (items) => items[random.integer(items.length)];
const link = (columns, parent, references?) => ({ columns, parent, references });

/** Only structure is tested here, which must hold however little the networks have learned. */
const learn = (tables, schema) => fit(tables, { schema, seed: 1, threads: 1, effort: 'quick', settings: { steps: 2 } });

async function draw(model, options = {}) {
  const { tables } = await model.sample({ seed: 2, threads: 1, ...options });
  return Object.fromEntries([...tables].map(([name, table]) => [name, table.toRows()]));
}

describe('people who refer to each other', () => {
  const people = range(61).map((i) => ({
    id: i + 1,
    joined: dayOf(5 * i),
    spouse_id: i < 30 ? (i ^ 1) + 1 : null,
    sponsor_id: i < 10 ? null : i - random.integer(10),
    branch_id: null,
  }));
  const pairs = range(150).map(() => [...random.choose(people.length, 2)]);
  const transfers = pairs.map(([from, to]) => ({
    sender_id: from + 1,
    recipient_id: to + 1,
    made: dayOf(5 * Math.max(from, to) + random.integer(60)),
  }));
  const friends = [...new Set(pairs.map((pair) => `${Math.min(...pair) + 1} ${Math.max(...pair) + 1}`))]
    .map((pair) => pair.split(' ').map(Number))
    .map(([a, b]) => ({ a, b }));

  let [made] = [];
  beforeAll(async () => {
    const branches = toDatabase({ branches: [{ id: 1, name: '' }] }).table('branches');
    const real = new Database([...toDatabase({ people, transfers, friends }).tables, ['branches', branches.take([])]]);
    const own = [link('spouse_id', 'people'), link('sponsor_id', 'people'), link('branch_id', 'branches')];
    const tables = {
      branches: { key: 'id' },
      people: { links: own, unique: [['spouse_id']] },
      transfers: { links: [link('sender_id', 'people'), link('recipient_id', 'people')] },
      friends: { key: ['a', 'b'], links: [link('a', 'people'), link('b', 'people')] },
    };
    made = await draw(await learn(real, { subject: 'people', tables }), { scale: 5 });
  });

  test('a link to an empty table stays empty', () => {
    expect(made.branches).toEqual([]);
    expect(new Set(made.people.map(({ branch_id }) => branch_id))).toEqual(new Set([null]));
  });

  test('spouses have each other, and a sponsor joined first', () => {
    const person = by(made.people, 'id');
    const having = (key) =>
      made.people.filter((one) => one[key] !== null).map((one) => [one, person.get(String(one[key]))]);
    expect(Math.min(having('spouse_id').length, having('sponsor_id').length)).toBeGreaterThan(100);
    for (const [one, spouse] of having('spouse_id')) expect(spouse.spouse_id).toBe(one.id);
    for (const [one, sponsor] of having('sponsor_id')) expect(sponsor.joined <= one.joined).toBe(true);
  });

  test('a transfer goes to someone else, who has joined by then', () => {
    const person = by(made.people, 'id');
    expect(made.transfers.length).toBeGreaterThan(600);
    for (const { sender_id, recipient_id, made: day } of made.transfers) {
      expect(recipient_id).not.toBe(sender_id);
      expect(day >= person.get(String(recipient_id)).joined).toBe(true);
    }
  });

  test('a pair has its lesser key first, and comes once', () => {
    expect(made.friends.filter(({ a, b }) => a < b).length).toBeGreaterThan(600);
    expect(new Set(made.friends.filter(({ a, b }) => a < b).map(({ a, b }) => `${a} ${b}`)).size).toBe(
      made.friends.length,
    );
  });
});

describe('keys that hold a tenant', () => {
  const tenants = range(6).map((i) => ({ tenant_id: i + 1, seats: 10 * i }));
  const within = (count, row) =>
    tenants.flatMap(({ tenant_id }) => range(count).map((i) => ({ tenant_id, ...row(i) })));
  const real = {
    tenants,
    users: within(10, (i) => ({ user_id: i + 1, manager_id: i === 0 ? null : 1 + random.integer(i) })),
    projects: within(2, (i) => ({ project_id: i + 1, lead_id: 1 + random.integer(10) })),
    tasks: within(20, (i) => ({
      task_id: i + 1,
      slot: (7 * i) % 20,
      author_id: 1 + random.integer(10),
      project_id: 1 + random.integer(2),
    })),
  };
  const scoped = (column, parent) => link(['tenant_id', column], parent);
  const tables = {
    users: { key: ['tenant_id', 'user_id'], links: [link('tenant_id', 'tenants'), scoped('manager_id', 'users')] },
    projects: { key: ['tenant_id', 'project_id'], links: [scoped('lead_id', 'users')] },
    tasks: {
      key: ['tenant_id', 'task_id'],
      unique: [['tenant_id', 'slot']],
      links: [scoped('author_id', 'users'), scoped('project_id', 'projects')],
    },
  };

  test('are found in files, under the name of a role', async () => {
    const found = (await inferStructure(toDatabase(real))).tables.flatMap(({ name, links }) =>
      links.map(({ columns, parent }) => `${name}: ${columns} → ${parent}`),
    );
    expect(found).toEqual(
      expect.arrayContaining(['users: tenant_id,manager_id → users', 'tasks: tenant_id,author_id → users']),
    );
  });

  test('stay within it', async () => {
    const made = await draw(await learn(real, { subject: 'users', tables }));
    const keys = (table, column) =>
      made[table].filter((row) => row[column] !== null).map((row) => `${row.tenant_id} ${Number(row[column])}`);
    expect(new Set(keys('tasks', 'task_id')).size).toBe(made.tasks.length);
    expect(made.tasks.length).toBeGreaterThan(60);
    expect(keys('users', 'user_id')).toEqual(expect.arrayContaining(keys('users', 'manager_id')));
    expect(keys('projects', 'project_id')).toEqual(expect.arrayContaining(keys('tasks', 'project_id')));
    expect(new Set(keys('tasks', 'slot')).size).toBe(made.tasks.length);
  });
});

describe('tables that refer to each other', () => {
  const reviews = range(60).flatMap((i) =>
    range(1 + (i % 3)).map(() => ({ employee_id: i + 1, mark: pick(['a', 'b']) })),
  );
  const real = {
    departments: range(6).map((i) => ({ id: i + 1, head_id: i + 1 })),
    employees: range(60).map((i) => ({
      id: i + 1,
      department_id: (i % 6) + 1,
      last_review_id: 1 + reviews.findLastIndex(({ employee_id }) => employee_id === i + 1),
    })),
    reviews: reviews.map((review, i) => ({ id: i + 1, ...review })),
  };
  let [model] = [];
  beforeAll(async () => {
    const tables = {
      departments: { links: [link('head_id', 'employees')] },
      employees: { links: [link('department_id', 'departments'), link('last_review_id', 'reviews')] },
      reviews: { links: [link('employee_id', 'employees')] },
    };
    model = await learn(real, { subject: 'employees', tables });
  });

  test.each([1, 200])('of %i employees, a head is in her department, and each has her last review', async (rows) => {
    const made = await draw(model, { rows });
    const employee = by(made.employees, 'id');
    expect(made.departments).not.toEqual([]);
    for (const { id, head_id } of made.departments) expect(employee.get(String(head_id)).department_id).toBe(id);
    for (const { id, last_review_id } of made.employees)
      expect(last_review_id).toBe(made.reviews.findLast(({ employee_id }) => employee_id === id).id);
  });
});

describe('a shop', () => {
  const regions = ['north', 'south', 'SECRET region'].map((label, i) => ({ id: String(i + 1), label }));
  // The first customer has many orders, so her values are common among rows and rare among people.
  const orders = range(80).flatMap((i) =>
    range(i === 0 ? 60 : i % 4).map(() => ({
      customer_id: i + 1,
      placed: dayOf(random.integer(300)),
      channel: i === 0 ? 'SECRET channel' : pick(['web', 'phone']),
    })),
  );
  const lastOf = (rows, id) =>
    rows
      .flatMap((one) => (one.customer_id === id ? one.placed : []))
      .sort()
      .at(-1) ?? null;
  const customers = range(80).map((i) => ({
    id: i + 1,
    region_id: String(i === 0 ? 3 : 1 + (i % 2)),
    order_count: orders.filter(({ customer_id }) => customer_id === i + 1).length,
    last_order: lastOf(orders, i + 1),
    last_channel:
      orders.findLast((one) => one.customer_id === i + 1 && one.placed === lastOf(orders, i + 1))?.channel ?? null,
  }));
  let [model] = [];
  beforeAll(async () => {
    model = await learn({ regions, customers, orders }, { subject: 'customers' });
  });

  test('what one person has in many rows is in neither the model nor the output', async () => {
    expect(packContainer(model.contents).includes('SECRET')).toBe(false);
    expect(JSON.stringify(await draw(model))).not.toContain('SECRET');
  });

  test('a customer has the date and the channel of her last order, or none', async () => {
    const made = await draw(model);
    for (const { id, last_order, last_channel } of made.customers) {
      expect(last_order).toBe(lastOf(made.orders, id));
      expect(last_channel).toBe(made.orders.findLast(({ customer_id }) => customer_id === id)?.channel ?? null);
    }
  });

  test('a condition may name a count or a code, and is refused where it cannot be met', async () => {
    const made = await draw(model, { where: ['order_count>=2', 'region_id=2'] });
    expect(made.customers.filter((one) => one.order_count >= 2 && Number(one.region_id) === 2)).toHaveLength(80);
    await expect(draw(model, { where: 'order_count>=50' })).rejects.toThrow('No value of "order_count"');
    await expect(draw(model, { where: 'region_id=3' })).rejects.toThrow('five subjects');
    await expect(draw(model, { where: 'last_order>2022-06-01' })).rejects.toThrow('follows from the rows of "orders"');
  });

  test.each([
    ['a table is gone', ({ tables }) => tables.pop()],
    ['a link leads nowhere', ({ drawn }) => Object.assign(drawn.tables[2].links[0], { parent: 'x' })],
    ['a code list is cut short', ({ tables }) => tables[0].cells[0].pop()],
    ['a feature is gone', ({ tables }) => tables[2].domains.shift()],
    ['a total names no link', ({ tables }) => Object.assign(tables[1].totals[0], { link: 7 })],
  ])('a model is refused where %s', async (_, damage) => {
    const saved = unpackContainer(packContainer(model.contents), 'shop.loom');
    await openRelated(saved, 'shop.loom');
    damage(saved);
    await expect(openRelated(saved, 'shop.loom')).rejects.toThrow('shop.loom is damaged');
  });
});

describe('a row with one of two parents', () => {
  const patients = range(60).map((i) => ({ id: i + 1 }));
  const visits = range(90).map((i) => ({ id: i + 1, patient_id: (i % 60) + 1 }));
  const notes = range(200).map((i) => ({
    visit_id: i < 120 ? (i % 90) + 1 : null,
    patient_id: i < 120 ? null : Math.max(i - 150, 1),
    topic: i >= 120 && i < 150 ? 'SECRET' : pick(['diet', 'sleep']),
  }));
  let [model] = [];
  beforeAll(async () => {
    model = await learn({ patients, visits, notes }, { subject: 'patients', tables: { notes: { owner: 'visits' } } });
  });

  test('is counted as the person whom either leads to', () => {
    expect(packContainer(model.contents).includes('SECRET')).toBe(false);
  });

  test('never has both, or neither', async () => {
    const made = await draw(model);
    expect(made.notes.length).toBeGreaterThan(160);
    expect(made.notes.filter((one) => (one.visit_id === null) === (one.patient_id === null))).toEqual([]);
  });
});

test('a row repeats the stand-in of a parent that is one of a few', async () => {
  const doctors = range(6).map((i) => ({ id: i + 1, email: `doctor${i}@clinic.org` }));
  const patients = range(60).map((i) => ({ id: i + 1, doctor_id: (i % 6) + 1, signed: doctors[i % 6].email }));
  const made = await draw(await learn({ doctors, patients }, { subject: 'patients' }));
  const doctor = by(made.doctors, 'id');
  for (const { doctor_id, signed } of made.patients) expect(signed).toBe(doctor.get(String(doctor_id)).email);
});

test('a folder of many tables is written without a warning from Node.js', async () => {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'synthloom-'));
  using warn = vi.spyOn(process, 'emitWarning');
  await writeTables(join(folder.path, 'out'), Object.fromEntries(range(20).map((i) => [`t${i}`, [{ id: i }]])));
  expect(warn).not.toHaveBeenCalled();
});
