import { describe, expect, test } from 'vitest';
import { Random } from '../../src/math/random.js';
import { inferStructure, type StructureOptions } from '../../src/schema/related/infer-structure.js';
import { EMPTY_KEY, keyTexts, ORPHANED, parentRows } from '../../src/schema/related/joins.js';
import { relate } from '../../src/schema/related/relate.js';
import { parseRelatedSchema } from '../../src/schema/related/schema.js';
import { splitBySubject } from '../../src/schema/related/split.js';
import { ownerOf, tableIn } from '../../src/schema/related/structure.js';
import { tableSchemas } from '../../src/schema/related/table-schemas.js';
import type { Catalogue } from '../../src/table/catalogue.js';
import { Database } from '../../src/table/database.js';
import { tableOf, times } from './support.js';

const random = new Random('structure');
const own = (row: number) => row + 1;
const upTo = (most: number) => () => 1 + random.integer(most);
const oneOf =
  (...labels: string[]) =>
  () =>
    labels[random.integer(labels.length)];
const listed =
  (...labels: string[]) =>
  (row: number) =>
    labels[row];
const day = (days: number) => new Date(Date.UTC(2020, 0, 1 + days)).toISOString().slice(0, 10);
const amount = () => (100 * random.uniform()).toFixed(2);
const code = (row: number) => `K${(7919 * (row + 13)).toString(36).toUpperCase()}7`;

type Tables = Record<string, [rows: number, columns: Record<string, (row: number) => string | number>]>;

/** Tables as CSV files would hold them. */
function databaseOf(tables: Tables, catalogue?: Catalogue): Database {
  const built = Object.entries(tables).map(([name, [rows, columns]]) => {
    const cells = Object.entries(columns).map(([column, cell]) => [column, times(rows, (row) => `${cell(row)}`)]);
    return [name, tableOf(Object.fromEntries(cells))] as const;
  });
  return new Database(built, catalogue);
}

async function infer(tables: Tables, options?: StructureOptions, catalogue?: Catalogue) {
  const database = databaseOf(tables, catalogue);
  const structure = await inferStructure(database, options);
  const byTable = (fact: (name: string) => unknown) =>
    Object.fromEntries(database.names.map((name) => [name, fact(name)]));
  return {
    ...{ database, structure, subject: structure.subject },
    links: structure.tables.flatMap(({ name, links }) => links.map((link) => `${name}.${link.columns} ${link.parent}`)),
    roles: byTable((name) => tableIn(structure, name).role),
    owners: byTable((name) => ownerOf(structure, name)?.table),
    of: (name: string) => tableIn(structure, name),
  };
}

const SHOP: Tables = {
  kinds: [3, { id: own, name: listed('Toys', 'Tools', 'Food') }],
  products: [60, { id: own, kind_id: upTo(3), price: upTo(60) }],
  customers: [100, { id: own, age: upTo(100), orders: upTo(300) }],
  orders: [300, { id: own, customer_id: upTo(100), shipped: (row) => day(row + 3), placed: day, rating: upTo(3) }],
  lines: [
    900,
    { order_id: (row) => 1 + Math.floor(row / 3), product_id: (row) => 1 + ((7 * row) % 60), qty: upTo(60) },
  ],
};

describe('links', () => {
  test('join counted ids by name, and no amounts in the same range', async () => {
    const { links, subject, roles, of } = await infer(SHOP);
    expect(links).toEqual([
      'products.kind_id kinds',
      'orders.customer_id customers',
      'lines.order_id orders',
      'lines.product_id products',
    ]);
    expect(subject).toBe('customers');
    expect(roles).toEqual({
      kinds: 'codes',
      products: 'shared',
      customers: 'subject',
      orders: 'owned',
      lines: 'owned',
    });
    expect([of('lines').key, of('orders').order]).toEqual([['order_id', 'product_id'], 'placed']);
  });

  test.each([
    ['Kunden', 'Nr', 'KundenNr'],
    ['kunden', 'Kundennummer', 'kunde'],
    ['clientes', 'id', 'id_cliente'],
    ['clienti', 'codice', 'cliente_id'],
    ['клиенты', 'id', 'код клиента'],
    ['顧客', 'ID', '顧客ID'],
    ['müşteriler', 'no', 'müşteri_no'],
    ['asiakkaat', 'asiakasnumero', 'asiakasnumero'],
    ['people', 'id', 'personId'],
    ['tbl_companies', 'pk', 'company_fk'],
    ['customer', 'c_custkey', 'o_custkey'],
    ['departments', 'id', 'dept_id'],
    ['users', 'id', 'created_by'],
    ['customers', 'id', 'buyer'],
    ['users', 'id', 'assignee_id'],
    ['users', 'id', 'assigned_to'],
    ['staff', 'id', 'adjuster_id'],
  ])('%s.%s is found from %s', async (parent, key, column) => {
    const { links } = await infer({
      decoys: [column === 'adjuster_id' ? 60 : 40, { id: own, x: amount }],
      [parent]: [40, { [key]: own, x: amount }],
      t: [200, { id: own, [column]: upTo(40), y: upTo(40) }],
    });
    expect(links).toEqual([`t.${column} ${parent}`]);
  });

  test('need no name where the values are telling', async () => {
    const { links } = await infer({
      a: [50, { p: code, x: amount }],
      b: [50, { q: (row) => 100_003 + 977 * row + (row % 7), x: amount }],
      c: [400, { r: own, x: amount }],
      d: [
        2000,
        { s: () => code(random.integer(50)), t: (row) => 100_003 + 977 * (row % 50) + ((row % 50) % 7), u: upTo(400) },
      ],
    });
    expect(links).toEqual(['d.s a', 'd.t b', 'd.u c']);
  });

  test('pass over ids of absent tables, counters, row numbers and round amounts', async () => {
    const { links } = await infer({
      customers: [200, { '': (row) => row, customer_id: own }],
      countries: [10, { id: own, area: amount }],
      visits: [500, { '': (row) => row, id: own, customer_id: upTo(200), store_id: upTo(200), count: upTo(10) }],
      bands: [30, { band_no: (row) => 10 * own(row), x: amount }],
      tests: [900, { id: own, visit_number: upTo(6), customer_type_id: upTo(4), fee: () => 10 * upTo(30)() }],
    });
    expect(links).toEqual(['visits.customer_id customers']);
  });

  test('go from a one-to-one table to the one that the key is named for', async () => {
    const { links, roles, of } = await infer({
      details: [80, { patient_id: own, x: amount }],
      deaths: [30, { patient_id: (row) => 2 * own(row), on: day }],
      patients: [80, { patient_id: own }],
      visits: [200, { patient_id: upTo(80), x: amount }],
    });
    expect(links).toEqual(['details', 'deaths', 'visits'].map((name) => `${name}.patient_id patients`));
    expect([roles.details, of('details').key, of('deaths').order]).toEqual(['owned', ['patient_id'], undefined]);
  });

  test('may be two to one parent, refer to their own table, and form a cycle', async () => {
    const { links, owners } = await infer({
      teams: [20, { id: own, captain_player_id: (row) => 5 * own(row), x: amount }],
      players: [
        100,
        {
          id: own,
          team_id: upTo(20),
          mentor: (row) => (row < 3 ? '' : upTo(3)()),
          z: (row) => (row ? upTo(row)() : ''),
        },
      ],
      games: [300, { home_team_id: upTo(20), away_team_id: upTo(20), goals: upTo(9) }],
    });
    expect(links).toEqual([
      'teams.captain_player_id players',
      'players.team_id teams',
      'players.mentor players',
      'players.z players',
      'games.home_team_id teams',
      'games.away_team_id teams',
    ]);
    expect(owners).toEqual({ teams: 'players', games: 'teams' });
  });

  test('reach a key of two columns, but none with a date', async () => {
    const order = (row: number) => 1 + Math.floor(row / 4);
    const { links, of } = await infer({
      orders: [50, { order_id: own, x: amount }],
      lines: [200, { order_id: order, line_no: (row) => 1 + (row % 4), x: amount }],
      returns: [40, { order_id: upTo(50), line_no: upTo(4), x: amount }],
      tracking: [200, { order_id: order, date: (row) => day(row % 4), x: amount }],
      scans: [90, { order_id: upTo(50), date: () => day(random.integer(4)), x: amount }],
    });
    expect(links).toEqual([
      'lines.order_id orders',
      'returns.order_id,line_no lines',
      'tracking.order_id orders',
      'scans.order_id orders',
    ]);
    expect([of('lines').order, of('tracking').key]).toEqual(['line_no', ['order_id', 'date']]);
  });

  test.each([
    ['user_id', 'assignee_id'],
    ['user_id', 'written_by'],
    ['user_id', 'xyz'],
    ['id', 'user_id'],
    ['id', 'triager_id'],
  ])('reach the %s of a tenant from its %s, and not from small numbers', async (key, column) => {
    const sizes = times(20, (tenant) => 5 + tenant);
    const counted = (each: number) => sizes.flatMap((size, tenant) => times(each * size, (id) => [tenant + 1, id + 1]));
    const [users, tasks] = [counted(1), counted(3)];
    const { links } = await infer({
      tenants: [20, { tenant_id: own, x: amount }],
      users: [users.length, { [key]: (row) => users[row][1], tenant_id: (row) => users[row][0], x: amount }],
      tasks: [
        tasks.length,
        {
          ...{ tenant: (row) => tasks[row][0], id: (row) => tasks[row][1], priority: upTo(5), colour_id: upTo(3) },
          [column]: (row) => upTo(sizes[tasks[row][0] - 1])(),
        },
      ],
    });
    expect(links).toEqual(['users.tenant_id tenants', 'tasks.tenant tenants', `tasks.${column},tenant users`]);
  });

  test('hold through other spellings, and empty and orphaned keys', async () => {
    const { database, of } = await infer({
      users: [30, { user_id: (row) => `${own(row)}`.padStart(4, '0'), x: amount }],
      regions: [4, { region_code: listed('EU', 'NA', 'AS', 'AF'), x: amount }],
      posts: [
        6,
        {
          user_id: listed('12.0', '12', '0012', '', 'NA', '99'),
          region_code: listed('NA', 'eu', '', 'null', 'XX', 'AF'),
        },
      ],
    });
    expect(of('posts').links.map((link) => [...parentRows(database, 'posts', link)])).toEqual([
      [11, 11, 11, EMPTY_KEY, EMPTY_KEY, ORPHANED],
      [1, 0, EMPTY_KEY, EMPTY_KEY, ORPHANED, 3],
    ]);
  });

  test('keep 01 and 1 apart where the parent has both', () => {
    const database = databaseOf({
      a: [3, { k: listed('01', '1', '1200') }],
      b: [4, { k: listed('1', '01', '1.0', '1,200') }],
    });
    expect([...parentRows(database, 'b', { columns: ['k'], parent: 'a', references: ['k'] })]).toEqual([1, 0, 1, 2]);
  });

  test('survive a parent that is listed twice, with a note', async () => {
    const notes: string[] = [];
    const users: Tables[string] = [60, { user_id: (row) => Math.max(row, 1), x: amount }];
    const { links } = await infer(
      { users, posts: [99, { user_id: upTo(59) }] },
      { onNote: (note) => notes.push(note) },
    );
    expect([links, notes]).toEqual([
      ['posts.user_id users'],
      [expect.stringContaining('"user_id" repeats in 1 of 60')],
    ]);
  });

  test('that a catalogue leaves out beside others must hold in every row', async () => {
    const foreignKeys = [{ columns: ['order_id'], parent: 'orders', references: ['id'] }];
    const linksWith = async (products: number) => {
      const tables: Tables = { ...SHOP, products: [products, SHOP.products[1]] };
      return (await infer(tables, {}, { dialect: 'sqlite', tables: [{ name: 'lines', foreignKeys }] })).links;
    };
    expect(await linksWith(60)).toContain('lines.product_id products');
    expect(await linksWith(59)).not.toContain('lines.product_id products');
  });

  test("are the catalogue's, and a table that declares none gets those that are named", async () => {
    const foreignKeys = [
      { columns: ['rating'], parent: 'kinds', references: ['id'] },
      { columns: ['customer_id'], parent: 'unread', references: ['id'] },
    ];
    const catalogue: Catalogue = { dialect: 'sqlite', tables: [{ name: 'orders', primaryKey: ['id'], foreignKeys }] };
    const { links } = await infer(SHOP, {}, catalogue);
    expect(links.filter((link) => /^(?:orders|lines)/.test(link))).toEqual([
      'orders.rating kinds',
      'lines.order_id orders',
      'lines.product_id products',
    ]);
  });
});

const NAMES = ['Ann Lee', 'John Smith', 'Maria Garcia', 'David Brown', 'Sarah Jones', 'Peter Miller'];

describe('roles', () => {
  test('the subjects are the customers, not the staff that more rows hang from', async () => {
    const { subject, roles, owners } = await infer({
      employees: [25, { id: own, sex: oneOf('F', 'M') }],
      addresses: [200, { id: own, x: amount }],
      customers: [200, { id: own, rep_id: upTo(25), address_id: (row) => 200 - row }],
      shifts: [900, { employee_id: upTo(25), x: amount }],
      rentals: [400, { id: own, customer_id: (row) => 1 + (row % 200) }],
      payments: [400, { customer_id: (row) => 1 + (row % 200), rental_id: own, x: amount }],
    });
    expect(subject).toBe('customers');
    expect(roles).toMatchObject({ employees: 'shared', shifts: 'shared', addresses: 'owned' });
    expect(owners).toEqual({ addresses: 'customers', shifts: 'employees', rentals: 'customers', payments: 'rentals' });
  });

  test.each([
    [101, {}],
    [1, { shop_id: upTo(2) }],
  ])('addresses that shops have too belong to no customer, %#', async (first, more) => {
    const { roles } = await infer({
      addresses: [102, { id: own, x: amount }],
      customers: [100, { id: own, address_id: own, ...more }],
      shops: [2, { id: own, address_id: (row) => first + row }],
    });
    expect(roles).toEqual({ addresses: 'shared', customers: 'subject', shops: 'shared' });
  });

  test("a comment is its writer's, and an order's line is not its seller's", async () => {
    const { owners } = await infer({
      users: [50, { id: own }],
      posts: [100, { id: own, user_id: upTo(50) }],
      comments: [300, { post_id: upTo(100), user_id: upTo(50) }],
      orders: [100, { id: own, user_id: upTo(50) }],
      lines: [300, { seller_id: upTo(50), order_id: upTo(100) }],
    });
    expect(owners).toMatchObject({ comments: 'users', lines: 'orders' });
  });

  test('tables without rows, or with one, are no obstacle', async () => {
    const { subject, roles } = await infer({
      ...SHOP,
      none: [0, { id: own, customer_id: own }],
      one: [1, { id: own, x: day }],
    });
    expect([subject, roles.one]).toEqual(['customers', 'shared']);
  });

  test.each<[string, Tables[string][1], string]>([
    ['things', { label: listed('Open', 'Closed', 'On hold', 'Lost', 'Found', 'Sold'), loaded: () => day(0) }, 'codes'],
    ['things', { name: listed('Rock', 'Jazz', 'Metal', 'Blues', 'Pop', 'Folk') }, 'codes'],
    ['things', { name: listed(...NAMES) }, 'shared'],
    ['things', { label: listed(...NAMES) }, 'shared'],
    ['things', { label: listed('Rock', 'Jazz', 'Metal', 'Blues', 'Pop', NAMES[1]) }, 'shared'],
    ['things', { label: (row) => `box${row}@mail.example.org` }, 'shared'],
    ['things', { label: listed('Open', 'Closed', 'On hold', 'Lost', 'Found', 'Sold'), fee: amount }, 'shared'],
    ['things', { label: listed('Open', 'Closed', 'On hold', 'Lost', 'Found', 'Sold'), since: day }, 'shared'],
    ['things', { group: oneOf('a', 'b') }, 'shared'],
    ['things', {}, 'shared'],
    ['doctors', { field: listed('Heart', 'Skin', 'Eyes', 'Bones', 'Lungs', 'Teeth') }, 'shared'],
  ])('a list of %s, case %#', async (name, columns, role) => {
    const { roles } = await infer({
      [name]: [6, { id: own, ...columns }],
      patients: [200, { id: own, [`${name}_id`]: upTo(6) }],
      unlinked: [3, { id: own, label: listed('Red', 'Green', 'Blue') }],
    });
    expect(roles).toEqual({ [name]: role, patients: 'subject', unlinked: 'shared' });
  });

  test('labels that few subjects share are synthesised', async () => {
    const { roles } = await infer({
      towns: [100, { id: own, town: (row) => `Town ${row}` }],
      patients: [200, { id: own, town_id: upTo(100) }],
    });
    expect(roles.towns).toBe('shared');
  });

  test('a table is kept only with all that it refers to', async () => {
    await expect(infer(SHOP, { keep: ['products'] })).rejects.toThrow('Leave "products" out of `keep`, or add "kinds"');
    await expect(infer(SHOP, { keep: ['orders'] })).rejects.toThrow(/"customer_id" refers to "customers".*`keep`\.$/);
    await expect(infer(SHOP, { keep: ['customers'], subject: 'customers' })).rejects.toThrow('always synthesised');
    expect((await infer(SHOP, { keep: ['products', 'kinds'] })).roles).toMatchObject({ products: 'kept' });
  });
});

test.each<[string, (row: number) => string | number, boolean]>([
  ['seen', () => day(random.integer(900)), true],
  ['vuosi', () => 1990 + random.integer(20), true],
  ['x', (row) => 1 + (row % 5), true],
  ['week', (row) => 4 * (row % 5) + random.integer(4), true],
  ['birth_date', () => day(random.integer(900)), false],
  ['updated_at', day, false],
  ['balance', (row) => 100 * (row % 5) + random.integer(50), false],
  ['days', upTo(30), false],
  ['joined', (row) => day(Math.floor(row / 5)), false],
])('whether %s orders rows', async (name, cell, orders) => {
  const { of } = await infer({
    users: [40, { id: own }],
    events: [200, { user_id: (row) => 1 + Math.floor(row / 5), [name]: cell }],
  });
  expect(of('events').order).toBe(orders ? name : undefined);
});

test('links are unique only beyond chance', async () => {
  const tables = (cards: number): Tables => ({
    users: [300, { id: own }],
    cards: [cards, { id: own, user_id: (row) => 3 * own(row) }],
  });
  expect((await infer(tables(100))).of('cards').unique).toEqual([['user_id']]);
  expect((await infer(tables(10))).of('cards').unique).toEqual([]);
});

describe('a schema', () => {
  test('overrides what it names, and leaves the rest', async () => {
    const tables = {
      orders: { links: [{ columns: 'rating', parent: 'kinds' }], order: 'shipped' },
      lines: { key: null, unique: [] },
      kinds: { role: 'shared' },
    };
    const { links, roles, of } = await infer(SHOP, { schema: parseRelatedSchema({ subject: 'orders', tables }) });
    expect(links).toContain('orders.rating kinds');
    expect(links).toContain('lines.product_id products');
    expect(roles).toMatchObject({ kinds: 'shared', customers: 'shared', orders: 'subject', lines: 'owned' });
    expect([of('lines').key, of('lines').unique]).toEqual([undefined, []]);
  });

  test.each([
    [{ subject: 'costumers' }, 'Did you mean "customers"?'],
    [{ columns: [] }, '"columns" is about one table'],
    [{ tables: { order: {} } }, 'has a table "order", but the data has none'],
    [{ tables: { orders: { keys: 'id' } } }, 'table "orders": Unrecognized key: "keys"'],
    [{ tables: { orders: { columns: [{ name: 'id', kind: 'x' }] } } }, 'table "orders", column "id", kind'],
    [{ tables: { orders: { key: 'rating' } } }, 'In table "orders", the key "rating" repeats in 297 of 300 rows'],
    [{ tables: { orders: { order: 'plased' } } }, 'Did you mean "placed"?'],
    [{ tables: { orders: { order: 'id', owner: 'kinds' } } }, 'Give "customers", or leave it out'],
    [{ tables: { kinds: { order: 'name' } } }, 'neither dates nor numbers'],
    [{ tables: { lines: { unique: [['order_id']] } } }, 'some rows have the same "order_id"'],
    [{ tables: { orders: { role: 'codes' } } }, 'cannot have the role "codes"'],
    [
      { tables: { orders: { links: [{ columns: 'id', parent: 'lines' }] } } },
      'the key there is "order_id", "product_id"',
    ],
  ])('%j is refused', async (schema, message) => {
    await expect(async () => infer(SHOP, { schema: parseRelatedSchema(schema) })).rejects.toThrow(message);
  });

  test('gets the columns that options name', async () => {
    const { database, structure } = await infer({ ...SHOP, 'a.b': [5, { age: own }] });
    const schemasFor = (options: object) => tableSchemas(database, structure, options);
    expect(schemasFor({ drop: ['age', 'orders.rating'], public: ['price'] })).toMatchObject({
      customers: { drop: ['age'] },
      'a.b': { drop: ['age'] },
      orders: { drop: ['rating'] },
      products: { public: ['price'] },
    });
    expect(() => schemasFor({ public: ['age'] })).toThrow('customers.age or a.b.age');
    expect(() => schemasFor({ drop: ['orders.customer_id'] })).toThrow('joins tables');
    expect(() => schemasFor({ drop: ['orders.nothing'] })).toThrow('orders.placed');
  });
});

test('ids that lead to no table get stand-ins, unless they name things or are public', async () => {
  const ids = { broker_id: upTo(14), doctor_id: upTo(3), signed_by: oneOf('K17', 'K25', 'K31', '') };
  const labels = { store_id: upTo(14), priority_id: upTo(4), visit_concept_id: upTo(30), doctor: upTo(2) };
  const real = databaseOf({
    customers: [100, { id: own, broker_id: upTo(14) }],
    orders: [300, { id: own, customer_id: upTo(100), ...ids, ...labels, van_id: upTo(20) }],
    lines: [3600, { order_id: (row) => 1 + Math.floor(row / 12), line_id: (row) => 1 + (row % 12) }],
  });
  const { database, complete } = await relate(real, { public: ['van_id'] });
  const cells = (tables: Database, column: string) =>
    tables.tables
      .values()
      .flatMap((table) => (table.names.includes(column) ? table.cells(column) : []))
      .toArray();
  for (const column of Object.keys(ids)) {
    const [before, after] = [cells(real, column), cells(database, column)];
    expect(after.filter((cell) => cell !== '' && before.includes(cell))).toEqual([]);
    const pairs = new Set(before.map((cell, row) => `${cell} ${after[row]}`));
    expect([pairs.size, new Set(after).size]).toEqual(times(2, () => new Set(before).size));
    expect([cells(complete(real), column), cells(complete(database), column)]).toEqual([after, after]);
  }
  for (const column of [...Object.keys(labels), 'van_id', 'line_id'])
    expect(cells(database, column)).toEqual(cells(real, column));
});

test('a split parts whole subjects, and shares the rest', async () => {
  const orders = { ...SHOP.orders[1], customer_id: (row: number) => (row % 10 === 0 ? '' : upTo(110)()) };
  const { database, structure } = await infer({ ...SHOP, orders: [300, orders] });
  const { kept, heldOut } = splitBySubject(database, structure, 0.2, new Random(1));
  const keys = (side: Database, table: string, column: string) => new Set(keyTexts(side.table(table), [column]));
  expect(heldOut.table('customers').rowCount).toBe(20);
  expect([kept, heldOut].map((side) => side.table('products').rowCount)).toEqual([60, 60]);
  for (const name of ['orders', 'lines'])
    expect(kept.table(name).rowCount + heldOut.table(name).rowCount).toBe(database.table(name).rowCount);
  for (const side of [kept, heldOut]) expect(keys(side, 'lines', 'order_id')).toEqual(keys(side, 'orders', 'id'));
  const onBoth = keys(kept, 'orders', 'customer_id').intersection(keys(heldOut, 'orders', 'customer_id'));
  expect([...onBoth]).toEqual([undefined]);
  expect(keys(heldOut, 'orders', 'customer_id').isDisjointFrom(keys(kept, 'customers', 'id'))).toBe(true);
});
