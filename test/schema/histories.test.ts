import { describe, expect, test } from 'vitest';
import { Random } from '../../src/math/random.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { findHistories } from '../../src/schema/related/histories.js';
import { joinHistories, splitHistories } from '../../src/schema/related/histories-split.js';
import { describeHistories } from '../../src/schema/related/histories-words.js';
import { subjectsOf } from '../../src/schema/related/joins.js';
import { toTable } from '../../src/table/rows.js';
import { orderLines, shuffled, visits } from '../support/histories.js';

async function understood(rows, options = {}) {
  const table = toTable(rows);
  const schema = await inferSchema(table, options);
  return { table, schema, histories: await findHistories(table, schema) };
}
const found = async (rows, options = {}) => (await understood(rows, options)).histories;
const byDay = (rows) => rows.toSorted((a, b) => a.day.localeCompare(b.day));
const without = (rows, ...names) =>
  rows.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => !names.includes(name))));

describe('finding histories', () => {
  test('gives the key, the steady columns and the order', async () => {
    const histories = await found(visits());
    expect(histories).toEqual({
      key: ['patient_id'],
      steady: ['born', 'sex'],
      order: 'day',
      direction: 'oldestFirst',
      groups: [],
      others: [],
      contacts: [],
      rising: [],
      sorted: { together: 0, column: 'patient_id', descending: false },
    });
    expect(describeHistories(histories)).toContain('in order of "day", with the same "born" and "sex".');
  });

  test.each([
    ['by time', byDay, 'oldestFirst', { together: 1, column: 'day', descending: false }],
    ['newest first', (rows) => byDay(rows).reverse(), 'newestFirst', { together: 1, column: 'day', descending: true }],
    ['not at all', shuffled, 'shuffled', { together: 1 }],
  ])('sees that a file is sorted %s', async (_, arrange, direction, sorted) => {
    expect(await found(arrange(visits()))).toMatchObject({ order: 'day', steady: ['born', 'sex'], direction, sorted });
  });

  test('orders by a counter where there is no date, and by nothing where there is neither', async () => {
    expect((await found(shuffled(without(visits(), 'day')))).order).toBe('visit');
    expect((await found(without(visits(), 'day', 'visit'))).order).toBeUndefined();
  });

  test('needs no id', async () => {
    const { key, steady } = await found(without(visits(), 'patient_id'));
    expect([...key, ...steady].sort()).toEqual(['born', 'sex']);
  });

  test('tells typing errors and empty cells from changes and rare events', async () => {
    const random = new Random(2);
    const rows = visits(300).map((row) => ({
      ...row,
      sex: random.integer(100) ? row.sex : 'X',
      born: random.integer(10) ? row.born : '',
      plan: Number(row.patient_id.at(-1)) % 2 || (row.visit > 3 && row.patient_id.endsWith('0')) ? 'gold' : 'basic',
      fall: random.integer(50) ? 'no' : 'yes',
    }));
    expect((await found(rows)).steady).toEqual(['born', 'sex']);
  });

  test('finds orders within customers, and clerks among the orders', async () => {
    expect(await found(orderLines())).toMatchObject({
      key: ['customer_id'],
      steady: ['segment'],
      groups: [{ key: ['order_id'], steady: ['placed'], order: 'placed', isId: true }],
      order: 'line',
      others: [{ key: ['employee_id'], steady: ['desk'], level: 1 }],
    });
    const { groups } = await found(without(orderLines(), 'order_id'));
    expect(groups).toMatchObject([{ key: ['placed'], order: 'placed', isId: false }]);
  });

  test("leaves the amounts that go to a person's own payees with the rows", async () => {
    const rows = visits().map(({ patient_id, visit, day }, row) => {
      const [payee, isPaid] = [2 * Number(patient_id.slice(1)) + (visit % 2), visit % 5 !== 0];
      return {
        patient_id,
        day,
        account_no: isPaid ? `GB${7_000_003 + 977 * payee}` : '',
        amount: isPaid ? 500 + payee : row,
      };
    });
    expect(await found(rows)).toMatchObject({
      groups: [],
      others: [],
      contacts: [{ key: ['account_no'], steady: ['amount'] }],
    });
  });

  test('finds none in a few accidents, in duplicates, or where the schema says so', async () => {
    const rows = visits(400).filter(({ visit }, row) => visit === 1 || (visit === 2 && row < 40));
    expect(await found(rows)).toBeUndefined();
    const firsts = rows.filter(({ visit }) => visit === 1);
    expect(await found([...firsts, ...firsts])).toBeUndefined();
    expect(await found(visits(), { schema: { histories: false } })).toBeUndefined();
  });

  test("takes a schema's corrections", async () => {
    const histories = { order: 'visit', steady: ['result'], varying: ['sex'] };
    expect(await found(visits(), { schema: { histories } })).toMatchObject({
      order: 'visit',
      steady: ['born', 'result'],
    });
    await expect(found(visits(), { schema: { histories: { order: 'sex' } } })).rejects.toThrow('no dates or numbers');
  });
});

describe('splitting histories', () => {
  test.each([
    ['visits', visits()],
    ['orders', orderLines()],
    ['orders, some without a customer or a clerk', withGuests(orderLines())],
  ])('joins %s back as they were', async (_, rows) => {
    const { table, schema, histories } = await understood(rows);
    const { database } = splitHistories(table, histories);
    expect(joinHistories(database, histories, schema.columns).toRows()).toEqual(table.toRows());
  });

  test('gives each order without a customer a person of its own', async () => {
    const rows = withGuests(orderLines());
    const { table, histories } = await understood(rows);
    const { database, structure } = splitHistories(table, histories);
    const people = new Set(rows.map((row) => row.customer_id || row.order_id));
    expect(database.table('people').rowCount).toBe(people.size);
    expect(database.table('others').rowCount).toBe(25);
    expect(new Set(subjectsOf(database, structure, 'rows').ids).size).toBe(people.size);
  });

  test('takes an id of zeros with a crowd of rows for nobody', async () => {
    const rows = visits().map((row) => (row.patient_id < 'P00020' ? { ...row, patient_id: 'P00000' } : row));
    const { table, histories } = await understood(rows);
    expect(histories).toMatchObject({ nobody: 'P00000', steady: ['born', 'sex'] });
    const guests = rows.filter(({ patient_id }) => patient_id === 'P00000').length;
    expect(splitHistories(table, histories).database.table('people').rowCount).toBe(100 + guests);
  });

  test('takes such an id for a person where its rows share a birth date', async () => {
    const rows = visits().map((row) =>
      row.patient_id < 'P00020' ? { ...row, patient_id: 'P00000', born: '1950-01-01' } : row,
    );
    expect(await found(rows)).not.toHaveProperty('nobody');
  });

  test('mends a steady cell from the other rows, and turns a file round that has the newest first', async () => {
    const rows = visits().reverse();
    const { table, histories } = await understood(rows.map((row, i) => (i === 0 ? { ...row, born: '' } : row)));
    const { database } = splitHistories(table, histories);
    expect(database.table('people').cells('born')[0]).toBe(rows[0].born);
    expect(database.table('rows').cells('visit').slice(0, 2)).toEqual(['1', '2']);
  });
});

function withGuests(rows) {
  return rows.map((row) => ({
    ...row,
    ...(row.customer_id.endsWith('7') && { customer_id: null }),
    ...(row.order_id.endsWith('3') && { employee_id: null, desk: null }),
  }));
}
