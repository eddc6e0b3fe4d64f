import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, expectTypeOf, onTestFinished, test, vi } from 'vitest';
import { register } from '../../src/cli/commands/synth.js';
import {
  audit,
  compare,
  type Database,
  DatabaseModel,
  evaluate,
  fit,
  formatInspection,
  inspect,
  inspectModel,
  loadModel,
  type Model,
  synth,
  toDatabase,
  writeTables,
} from '../../src/index.js';
import { Random } from '../../src/math/random.js';
import { describeRun } from '../../src/report/options.js';
import { scratchFolder } from '../support/generators.js';
import { BARELY } from './support.js';

/** Records every fit. With `replays`, a model gives back the tables that it was fitted on. */
const spy = vi.hoisted(() => ({ fitted: [] as Database[], replays: false }));
vi.mock('../../src/related/fit.js', async (original) => {
  const { fitRelated } = await original<typeof import('../../src/related/fit.js')>();
  return {
    fitRelated(...args: Parameters<typeof fitRelated>) {
      spy.fitted.push(args[0]);
      return fitRelated(...args);
    },
  };
});
vi.mock('../../src/related/sample.js', async (original) => {
  const { sampleRelated } = await original<typeof import('../../src/related/sample.js')>();
  return {
    async *sampleRelated(...args: Parameters<typeof sampleRelated>) {
      yield* spy.replays ? spy.fitted.slice(-1) : sampleRelated(...args);
    },
  };
});

const random = new Random('related');
const customers = Array.from({ length: 60 }, (_, row) => ({
  customer_id: `C${5000 + 13 * row}`,
  segment: row % 3 ? 'home' : 'trade',
  income: Math.round(3000 + 900 * random.normal()),
}));
const orders = customers
  .flatMap(({ customer_id }, row) => Array.from({ length: 1 + (row % 4) }, () => customer_id))
  .map((customer_id, row) => ({
    order_id: row + 1,
    customer_id: row % 50 === 0 ? null : customer_id,
    amount: random.integer(90_000) / 100,
  }));
const shop = { customers, orders };

test('tables are evaluated under a schema whose rule names a column of a parent', async () => {
  const rules = [{ kind: 'order', low: 'amount', high: 'customers.income' }];
  const { columns } = await evaluate(shop, shop, { threads: 1, schema: { tables: { orders: { rules } } } });
  expect(columns.map(({ name }) => name)).toContain('orders.amount');
});

test('one file holds the model, whose samples join and take a size and conditions', async () => {
  const path = join(scratchFolder(), 'shop.loom');
  await (await fit(shop, { ...BARELY, drop: ['income'] })).save(path);
  const model = await loadModel<Database>(path);
  expectTypeOf(model).toEqualTypeOf<DatabaseModel>();
  expectTypeOf(await loadModel(path)).toEqualTypeOf<Model>();
  expect(model).toBeInstanceOf(DatabaseModel);
  expect(inspectModel(model).tables.map(({ name, role }) => [name, role])).toEqual([
    ['customers', 'subject'],
    ['orders', 'owned'],
  ]);

  expect((await model.sample({ scale: 2 })).table('customers').rowCount).toBe(120);
  const sample = await model.sample({ rows: 25, where: 'customers.segment=trade', seed: 1 });
  expect(sample.table('customers').names).toEqual(['customer_id', 'segment']);
  expect(sample.table('customers').cells('segment')).toEqual(Array(25).fill('trade'));
  const keys = [...sample.table('customers').cells('customer_id'), null];
  expect(keys).toEqual(expect.arrayContaining(sample.table('orders').cells('customer_id')));
  await expect(model.sample({ where: 'amount>3' })).rejects.toThrow('by a column of "customers"');
  await expect(model.sample({ rows: 5, scale: 2 })).rejects.toThrow('Give one of them');
});

test('an inspection gives the rates of empty keys, and a schema that gives it again', async () => {
  const inspection = await inspect(shop, { public: ['segment'] });
  expect(inspection.tables[1].links).toMatchObject([{ parent: 'customers', empty: 3 / 150, orphaned: 0 }]);
  expect(formatInspection(inspection)).toMatch(/orders\.customer_id +customers\.customer_id +2% +its name/);
  expect(await inspect(shop, { schema: JSON.parse(JSON.stringify(inspection.schema)) })).toEqual(inspection);
});

test('people without a table are one subject in every table, and keep their steady columns', async () => {
  const joined = orders.flatMap(({ customer_id, amount }) =>
    customers.filter((one) => one.customer_id === customer_id).map(({ segment }) => ({ customer_id, segment, amount })),
  );
  const calls = joined.slice(0, 90).map(({ customer_id }) => ({ customer_id, minutes: random.integer(30) }));
  const { schema, subject } = await inspect({ joined, calls });
  expect([subject, Object.keys(schema.tables ?? {}).sort()]).toEqual(['customer_id', ['calls', 'joined']]);
  const sample = await (await fit({ joined, calls }, { ...BARELY, schema })).sample({ seed: 1 });
  expect(sample.names).toEqual(['joined', 'calls']);
  const people = Map.groupBy(sample.table('joined').toRows(), ({ customer_id }) => customer_id);
  expect(people.values().every((rows) => new Set(rows.map(({ segment }) => segment)).size === 1)).toBe(true);
  const callers = sample.table('calls').cells('customer_id');
  expect(callers.filter((key) => people.has(key)).length).toBeGreaterThan(0.8 * callers.length);
  const { kept, findings } = await audit({ joined, calls }, { joined, calls });
  expect([kept.names, kept.table('joined').rowCount, findings.length]).toEqual([['joined', 'calls'], 0, 57]);
});

test('synth learns from all of few subjects, attacks a fit on half, and writes nothing that leaks', async () => {
  const folder = scratchFolder();
  const [real, out, report, model] = ['shop', 'out', 'report.html', 'shop.loom'].map((name) => join(folder, name));
  await writeTables(real, shop);
  vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  vi.spyOn(console, 'error').mockImplementation(() => {});
  Object.assign(spy, { fitted: [], replays: true });
  onTestFinished(() => {
    spy.replays = false;
    vi.restoreAllMocks();
    process.exitCode = undefined;
  });
  const program = new Command();
  register(program);
  const flags = '--set steps=2 --set width=16 --threads 1 -q'.split(' ');
  await program.parseAsync(['synth', real, '-o', out, '--report', report, '--save', model, ...flags], { from: 'user' });
  expect(spy.fitted.map((tables) => tables.table('customers').rowCount)).toEqual([60, 30]);
  expect([process.exitCode, existsSync(out), readdirSync(folder).sort()]).toEqual([1, false, ['report.html', 'shop']]);
  expect(readFileSync(report, 'utf8')).not.toContain(customers[7].customer_id);
});

test.each<[() => Promise<unknown>, string]>([
  [() => synth(shop, { epsilon: 1 } as object), '`epsilon` applies to one table'],
  [() => fit(shop, { subjekt: 'orders' } as object), 'Did you mean `subject`?'],
  [() => fit(customers, { keep: ['orders'] }), '`keep` applies to related tables'],
  [() => fit(customers, { schema: { tables: {} } }), 'describes related tables'],
  [() => synth(shop, { target: 'orders.amonut' }), 'orders.amount'],
  [() => evaluate(shop, orders), 'the synthetic data is one table'],
  [() => compare(toDatabase(shop) as never, {}), 'A comparison takes one table'],
])('what cannot apply is refused, %#', async (call, message) => {
  await expect(call()).rejects.toThrow(message);
});

test('a report is told no password and no query', () => {
  const url = 'postgres://ann:secret@localhost/shop?password=secret';
  const run = describeRun({ real: url, synthetic: undefined }, { audit: url, query: "SELECT 'secret'", seed: 1 });
  expect(JSON.stringify(run)).not.toContain('secret');
  expect(run.files?.real).toBe('postgres://ann@localhost/shop');
});
