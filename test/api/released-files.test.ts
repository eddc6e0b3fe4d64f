import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fit, inspectModel, loadModel, readTable } from '../../src/index.js';
import { unpackContainer } from '../../src/io/model-container.js';
import { BARELY } from './support.js';

const fixture = (name: string) => join(import.meta.dirname, 'fixtures', 'v1', name);
const models = readdirSync(fixture('.')).flatMap((file) => file.match(/^(.+)\.loom$/)?.[1] ?? []);
const orders = await readTable(fixture('orders.csv'));
/** Their cells are made up, and a release may make them up differently. */
const STAND_IN_KINDS = ['personal', 'text'];

test('there is a file for each of the ten generators, and a private one', () => {
  expect(models).toHaveLength(11);
});

test.each(models)('%s.loom opens whole and gives the rows that 0.1.0 gave', async (name) => {
  const model = await loadModel(fixture(`${name}.loom`));
  const { generator, schema, ...rest } = unpackContainer(readFileSync(fixture(`${name}.loom`)), name);
  expect(model.contents).toMatchObject({ ...rest, generator: { name: generator.name } });
  const unversioned = schema.columns.map(({ version: _, ...column }) => column);
  expect(model.schema).toMatchObject({ columns: unversioned, rules: schema.rules });

  const sampled = await model.sample({ rows: 20, seed: 1, threads: 1, independent: true, real: orders });
  const released = await readTable(fixture(`${name}.csv`));
  const changed = new Set<number>();
  for (const { name: column, kind } of model.schema.columns) {
    const [now, then] = [sampled.cells(column), released.cells(column)];
    expect(now).toHaveLength(20);
    for (const [row, cell] of then.entries()) {
      if (STAND_IN_KINDS.includes(kind)) expect(now[row]).toBeTruthy();
      else if (!nearlyEqual(now[row] ?? '', cell ?? '')) changed.add(row);
    }
  }
  // Another processor rounds differently, which may tip a draw and so change the rest of its row.
  expect(changed.size).toBeLessThanOrEqual(2);
});

test('the private model keeps its budget', async () => {
  const { epsilon, delta } = inspectModel(await loadModel(fixture('private.loom')));
  expect(epsilon).toBeCloseTo(5, 1);
  expect(delta).toBe(1e-6);
});

test('a schema file from inspect keeps every column and rule', async () => {
  const schema = JSON.parse(readFileSync(fixture('schema.json'), 'utf8'));
  const model = await fit(orders, { ...BARELY, schema });
  const outline = ({ name, kind, format, pattern }) => ({ name, kind, format, pattern });
  expect(model.schema.columns.map(outline)).toEqual(schema.columns.map(outline));
  expect(model.schema.rules).toMatchObject(schema.rules);
  expect(new Set(schema.rules.map(({ kind }) => kind)).size).toBe(7);
});

/** Equal up to rounding: a cent in a price, times a quantity of up to six, or two seconds. */
function nearlyEqual(a: string, b: string) {
  if (/^\d+\.\d\d$/.test(b)) return Math.abs(Number(a) - Number(b)) < 0.07;
  if (/T\d\d:/.test(b)) return Math.abs(Date.parse(a) - Date.parse(b)) <= 2000;
  return a === b;
}
