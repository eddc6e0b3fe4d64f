import { describe, expect, test } from 'vitest';
import { asNumbers, asPeople } from '../../src/evaluate/compared-tables.js';
import { auditRelated } from '../../src/evaluate/related/audit.js';
import { countBreaches } from '../../src/evaluate/related/breaches.js';
import { measureChildren } from '../../src/evaluate/related/children.js';
import { evaluateRelated } from '../../src/evaluate/related/evaluation.js';
import { keyChecks } from '../../src/evaluate/related/keys.js';
import { derivedNumbers, inSequence, lookUp } from '../../src/evaluate/related/linked-tables.js';
import { readRelated } from '../../src/evaluate/related/read.js';
import { ruleChecks } from '../../src/evaluate/related/rules.js';
import { findCopiedRuns } from '../../src/evaluate/related/runs.js';
import { sampleSubjects } from '../../src/evaluate/related/samples.js';
import { timeChecks } from '../../src/evaluate/related/time-order.js';
import { parseRequirement, unmetRequirements } from '../../src/evaluate/requirements.js';
import { indices } from '../../src/math/arrays.js';
import { renderReport } from '../../src/report/html.js';
import { formatEvaluation } from '../../src/report/terminal.js';
import { toDatabase } from '../../src/table/database.js';
import { laterBy, type Row, SHOP, type Shop, shop, shuffled } from './related-tables.js';

const SETTINGS = { seed: 0, threads: 1, sampleLimit: 400 };
const [real, fresh, holdout] = [shop(1), shop(2), shop(3, 100)];

const evaluate = (synthetic: Record<string, Row[]>, settings = {}) =>
  evaluateRelated(toDatabase(real), toDatabase(synthetic), toDatabase(holdout), SHOP, { ...SETTINGS, ...settings });
const read = (synthetic: Shop) => readRelated([toDatabase(real), toDatabase(synthetic)], SHOP, SETTINGS);

/** The fresh tables and, under new keys, the real customers at the given rows with all that they own. */
function withCopies(rows: readonly number[], change = (order: Row) => order): Shop {
  const renamed = (row: Row, ...keys: string[]) => ({
    ...row,
    ...Object.fromEntries(keys.map((key) => [key, `${row[key]}x`])),
  });
  const customers = rows.map((row) => real.customers[row]);
  const orders = real.orders.filter((order) => customers.some(({ customer_id }) => customer_id === order.customer_id));
  const lines = real.lines.filter((line) => orders.some(({ order_id }) => order_id === line.order_id));
  return {
    kinds: fresh.kinds,
    customers: [...fresh.customers, ...customers.map((row) => ({ ...renamed(row, 'customer_id'), referrer: '' }))],
    orders: [...fresh.orders, ...orders.map((row) => change(renamed(row, 'customer_id', 'order_id')))],
    lines: [...fresh.lines, ...lines.map((row) => renamed(row, 'order_id'))],
  };
}

const traders = [...real.customers.keys()].filter((row) => real.customers[row].segment === 'trade').slice(0, 10);

describe('the verdict on related tables', () => {
  test('passes fresh subjects, and says that a kept table is a copy by design', async () => {
    const evaluation = await evaluate(fresh, { target: 'orders.total' });
    expect(evaluation.verdict.problems).toEqual([]);
    expect(evaluation.verdict).toMatchObject({ grade: 'good', sharing: { answer: 'no-leak-found' } });
    expect(evaluation.rows).toEqual({ real: 200, synthetic: 200, holdout: 100 });
    expect(evaluation.utility?.target).toBe('orders.total');
    expect(evaluation.notes.join()).toMatch(/copies by design.*"kinds"/);
    const requirements = ['brokenKeys<=0', 'brokenRules<=0', 'backwardsTime<=0', 'rowDetectionAuc<0.6'];
    expect(unmetRequirements(evaluation, requirements.map(parseRequirement))).toEqual([]);
  });

  test('condemns orders dealt to the wrong customers, on the terminal and the page', async () => {
    const evaluation = await evaluate({ ...fresh, orders: shuffled(fresh.orders, 'customer_id') });
    const { grade, sharing, problems } = evaluation.verdict;
    expect([grade, sharing.answer]).toEqual(['poor', 'no-leak-found']);
    expect(problems[0].remedy).toMatch(/all the tables together/);
    expect(evaluation.related?.relations.map(({ kind, columns }) => [kind, ...columns].join())).toEqual(
      expect.arrayContaining([
        'parent,orders.total,customers.segment',
        'parent,orders.placed,customers.joined',
        'previous,orders.miles',
      ]),
    );
    expect(evaluation.metrics.detectionAuc.value).toBeGreaterThan(0.9);
    expect(formatEvaluation(evaluation)).toContain('"orders.placed" is not before "customers.joined"');
    const page = await renderReport(evaluation);
    expect(page.match(/<circle/g)).toHaveLength(SHOP.tables.flatMap(({ links }) => links).length);
    for (const { customer_id } of real.customers) expect(page).not.toContain(customer_id);
  });

  test('calls a few copied subjects a leak, and names the real keys that come out', async () => {
    const synthetic = withCopies(traders);
    synthetic.lines = synthetic.lines.map((line) => ({ ...line, order_id: String(line.order_id).slice(0, 8) }));
    synthetic.orders = synthetic.orders.map((order) => ({ ...order, order_id: String(order.order_id).slice(0, 8) }));
    const { verdict, copies } = await evaluate(synthetic);
    expect(verdict.sharing.answer).toBe('leaks');
    expect(copies).toMatchObject({ established: true, people: 10 });
    expect(verdict.problems[0].remedy).toMatch(/audit command/);
    expect(verdict.problems.map(({ summary }) => summary).join()).toMatch(/real value of "orders.order_id"/);
  });

  test('names a table or column that is missing', async () => {
    const { lines, ...others } = fresh;
    await expect(evaluate(others)).rejects.toThrow(/synthetic tables lack "lines"/);
    const without = (column: string) => ({ ...fresh, lines: lines.map(({ [column]: _, ...row }) => row) });
    await expect(evaluate(without('order_id'))).rejects.toThrow(/"lines" lacks the key column "order_id"/);
    await expect(evaluate(without('amount'))).rejects.toThrow(/synthetic table "lines" lacks the column "amount"/);
  });
});

test('each broken key and rule is counted exactly, and no other', async () => {
  const synthetic = structuredClone(fresh);
  const { customers, orders, lines } = synthetic;
  [customers[0].referrer, customers[1].referrer] = [customers[1].customer_id, customers[0].customer_id];
  const wrong = lines.filter((_, row) => row % 20 === 0);
  for (const line of wrong) line.amount = Number(line.amount) + 1;
  const spoilt = new Set(wrong.map(({ order_id }) => order_id));
  lines.push(...[1, 2, 3].map((kind_id) => ({ order_id: 'nobody', kind_id, quantity: 0, amount: 0 })));
  const turned = customers
    .slice(-30)
    .map(({ customer_id }) => orders.filter((order) => order.customer_id === customer_id));
  synthetic.orders = [...orders.slice(0, -turned.flat().length), ...turned.flatMap((own) => own.toReversed())];

  const tables = await read(synthetic);
  const { rules } = countBreaches(tables, [...keyChecks(tables), ...timeChecks(tables), ...ruleChecks(tables)]);
  const broken = rules.filter(({ kind, synthetic }) => kind !== 'empty' && synthetic > 0);
  expect(Object.fromEntries(broken.map(({ rule, synthetic }) => [rule, synthetic]))).toEqual({
    '"customers.referrer" leads round no loop': 2 / 200,
    '"lines.order_id" names a row of "orders"': 3 / lines.length,
    '"lines.amount" = "lines.quantity" × "kinds.price"': wrong.length / lines.length,
    '"orders.total" = the sum of "lines.amount"': spoilt.size / orders.length,
    '"orders.placed" runs one way within each history': (turned.flat().length - 30) / (orders.length - 200),
  });
  expect(broken.every(({ difference }) => difference.beyondChance > 0)).toBe(true);
});

test('the error in children per parent is the largest gap between their distributions', async () => {
  const seen = new Set();
  const firstOrders = fresh.orders.filter(({ customer_id }) => seen.size < seen.add(customer_id).size);
  const [, { mean, children }] = await measureChildren(await read({ ...fresh, orders: firstOrders }), SETTINGS);
  const several = Map.groupBy(real.orders, ({ customer_id }) => customer_id)
    .values()
    .filter(({ length }) => length > 1);
  expect(mean).toEqual({ real: real.orders.length / 200, synthetic: 1 });
  expect(children?.shapeError.value).toBeCloseTo((100 * several.toArray().length) / 200);
});

test('a sample of large tables keeps each row with its owner and the row before it', () => {
  const [subjects, rows] = [4000, 40_000];
  const numbers = (values: ArrayLike<number>) => derivedNumbers('number', Float64Array.from(values));
  const owners = Int32Array.from({ length: rows }, (_, row) => (row * 7) % subjects);
  const side = {
    customers: {
      rows: subjects,
      features: [numbers(indices(subjects))],
      subjects: asPeople(subjects),
      parents: [],
      ...inSequence(new Int32Array(subjects).fill(-1), []),
    },
    orders: {
      rows,
      features: Array(100).fill(numbers(owners)),
      subjects: { ids: owners, count: subjects },
      parents: [owners],
      ...inSequence(owners, []),
    },
  };
  const structure = { ...SHOP, tables: [{ ...SHOP.tables[1], links: [] }, SHOP.tables[2]] };
  const none = { dayLengths: new Map(), orders: new Map(), copied: new Set<string>() };
  const { customers, orders } = sampleSubjects({
    kind: 'tables',
    structure,
    real: side,
    synthetic: side,
    ...none,
  }).real;
  expect(customers.rows / subjects).toBeCloseTo(0.5, 1);
  expect(orders.rows).toBe(10 * customers.rows);
  expect(String(asNumbers(lookUp(customers.features[0], orders.owners)).values)).toBe(
    String(asNumbers(orders.features[0]).values),
  );
  expect(orders.previous.filter((other, row) => orders.owners[other] === orders.owners[row])).toHaveLength(
    0.9 * orders.rows,
  );
});

test('a run of a history is found with its dates shifted and a column replaced', async () => {
  const synthetic = withCopies(traders, (order) => ({ ...order, placed: laterBy(45, order.placed), total: 7 }));
  const copied = Map.groupBy(synthetic.orders.slice(fresh.orders.length), ({ customer_id }) => customer_id);
  synthetic.orders = [...fresh.orders, ...copied.values().flatMap((own) => own.slice(1, 4))];
  const runs = await findCopiedRuns(await read(synthetic), 'orders', SETTINGS);
  expect(runs?.copies).toMatchObject({ established: true, people: 10, exact: 0, columns: [{ name: 'orders.total' }] });
  expect([...(runs?.synthetic ?? [])].filter((subject) => subject >= 200)).toHaveLength(10);
});

test('the audit drops copied subjects with all that they own, and leaves every key valid', async () => {
  const synthetic = structuredClone(withCopies(traders));
  synthetic.customers[5].referrer = synthetic.customers[200].customer_id;
  const { kept, findings } = await auditRelated(toDatabase(real), toDatabase(synthetic), undefined, SHOP, SETTINGS);
  expect(findings.slice(200).map((finding) => finding?.reason)).toEqual(Array(10).fill('copy'));
  expect(findings.slice(0, 200).filter(Boolean).length).toBeLessThan(15);

  const cells = (table: string, column: string) => kept.table(table).cells(column).filter(Boolean);
  const customers = synthetic.customers.filter((_, row) => !findings[row]).map(({ customer_id }) => customer_id);
  const orders = synthetic.orders.filter(({ customer_id }) => customers.includes(customer_id));
  expect(cells('customers', 'customer_id')).toEqual(customers);
  expect(customers).toEqual(
    expect.arrayContaining([synthetic.customers[5].customer_id, ...cells('customers', 'referrer')]),
  );
  expect(cells('orders', 'order_id')).toEqual(orders.map(({ order_id }) => order_id));
  expect(new Set(cells('lines', 'order_id'))).toEqual(new Set(cells('orders', 'order_id')));
});
