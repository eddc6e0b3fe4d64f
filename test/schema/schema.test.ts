import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { InputError } from '../../src/base/errors.js';
import { Random } from '../../src/math/random.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { codecFor, KINDS } from '../../src/schema/kinds/index.js';
import { digestOf, withPublicFacts } from '../../src/schema/public-facts.js';
import { schemaFileShape } from '../../src/schema/related/schema.js';
import { type KindName, parseSchema, schemaShape } from '../../src/schema/schema.js';
import { Table } from '../../src/table/table.js';
import { columnOf, tableOf, times, understand } from './support.js';

const ROWS = 400;
const random = new Random(5);
const clinic = {
  patient_id: times(ROWS, (i) => `P-${1000 + Math.max(i, 9)}`),
  email: times(ROWS, (i) => `someone${Math.max(i, 9)}@mail.test`),
  age: times(ROWS, () => String(18 + random.integer(70))),
  charge: times(ROWS, (i) => (i % 2 ? '$0.00' : `$${(900 * random.uniform()).toFixed(2)}`)),
  ward: times(ROWS, (i) => (i === 50 ? 'Annex' : 'ABC'[i % 3])),
  ward_id: times(ROWS, (i) => String(1 + (i % 7))),
  smoker: times(ROWS, (i) => String(i % 2)),
  seen: times(ROWS, (i) => new Date(Date.UTC(2024, 0, 1 + (i % 360))).toISOString().slice(0, 10)),
};
const table = tableOf(clinic);
const schema = await inferSchema(table);

describe('an inferred schema', () => {
  it('survives a file, and gives itself when used again', async () => {
    const text = JSON.stringify(await withPublicFacts(table, schema));
    expect(schemaShape.parse(JSON.parse(JSON.stringify(schema)))).toEqual(schema);
    expect(await inferSchema(table, { schema: parseSchema(text) })).toEqual(schema);
  });

  it.each<[keyof typeof clinic, string]>([
    ['age', '87000'],
    ['age', '41.123'],
    ['age', 'NULL'],
    ['age', 'withheld'],
    ['charge', '$899,990.00'],
    ['charge', '(€1.2e3)'],
    ['ward', 'Isolation'],
    ['ward_id', '007'],
    ['smoker', '1000'],
    ['seen', '5 March 1931'],
    ['seen', '2024-03-05 10:00'],
    ['email', 'n/a'],
    ['patient_id', 'VIP/77'],
  ])('is unchanged when one person has %s = %j in ten rows', async (name, cell) => {
    const changed = tableOf({ ...clinic, [name]: clinic[name].map((old, row) => (row < 10 ? cell : old)) });
    expect(await inferSchema(changed)).toEqual(schema);
  });

  it('holds a rare spelling only on request', async () => {
    const cells = times(50, (i) => (i === 7 ? 'NULL' : String(3 * i)));
    expect((await understand('x', cells)).column.missing).toBe('');
    expect((await understand('x', cells, { keepRare: true })).column.missing).toBe('NULL');
  });

  it('copes with any cells, as any kind', async () => {
    const cell = fc.oneof(
      fc.string({ unit: 'grapheme' }),
      fc.double().map(String),
      fc.stringMatching(/^[-\d/:.,T $%()e]{1,12}$/),
      fc.constant(null),
    );
    const kind = fc.option(fc.constantFrom(...(Object.keys(KINDS) as KindName[])), { nil: undefined, freq: 2 });
    const property = fc.asyncProperty(fc.array(cell, { maxLength: 8 }), kind, async (some, kind) => {
      const cells = times(6, () => some).flat();
      const found = await understand('x', cells, { given: { kind } }).catch((error) => {
        expect(error).toBeInstanceOf(InputError);
      });
      if (found) expect(found.again).toHaveLength(cells.length);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a user's schema", () => {
  it('overrides what it names, also where only the kind was edited', async () => {
    const columns = [
      { ...schema.columns[2], kind: 'category' as const },
      { name: 'charge', decimals: 0 },
      { name: 'patient_id', pattern: 'X[0-9]{4}' },
    ];
    const rules = [{ kind: 'order' as const, low: 'age', high: 'charge' }];
    const edited = await inferSchema(table, { schema: { columns, rules } });
    expect(edited.columns[0]).toMatchObject({ kind: 'identifier', pattern: 'X[0-9]{4}' });
    expect(edited.columns[2]).toMatchObject({ kind: 'category', reason: 'set in the schema' });
    expect(edited.columns[3]).toMatchObject({ kind: 'decimal', decimals: 0, positive: '$#' });
    expect([edited.columns[7], edited.rules]).toEqual([schema.columns[7], rules]);
  });

  it('pairs off columns that share a name', async () => {
    const twins = new Table([columnOf('', clinic.age), columnOf('', clinic.age)]);
    const { columns } = await inferSchema(twins, {
      schema: { columns: [{ name: '' }, { name: '', kind: 'category' }] },
    });
    expect(columns.map(({ kind }) => kind)).toEqual(['integer', 'category']);
  });

  it.each(Object.keys(KINDS) as KindName[])('needs no rows to describe the kind %s', async (kind) => {
    const { columns } = await inferSchema(tableOf({ x: [] }), { schema: { columns: [{ name: 'x', kind }] } });
    expect((await codecFor(columns[0])).replaced).toBe(KINDS[kind].replaced);
  });

  it.each<[unknown, RegExp]>([
    ['{"columns": [', /^s\.json is not valid JSON/],
    [{ columns: [{ name: 'age', kind: 'number' }] }, /^In s\.json, column "age", kind: .*"integer"/],
    [{ columns: [{ name: 'age', decimal: 2 }] }, /column "age": .*"decimal"/],
    [{ columns: [{ name: 'seen', format: '%d/%m/%y' }] }, /column "seen", format: expected a format such as/],
    [{ columns: [{ name: 'age', kind: 'integer', version: 2, novel: 1 }] }, /newer release/],
    [{ version: 2 }, /newer release/],
    [[], /expected object/],
  ])('is refused with its fault named (%#)', (json, message) => {
    expect(() => parseSchema(json, 's.json')).toThrow(message);
  });

  it('is refused where it does not fit the table', async () => {
    await expect(inferSchema(table, { schema: { columns: [{ name: 'agee' }] } })).rejects.toThrow('"agee"');
    await expect(inferSchema(table, { schema: { columns: [{ name: 'ward', kind: 'date' }] } })).rejects.toThrow(
      'none of its cells',
    );
  });

  it('has a published JSON Schema that is current', () => {
    const published = JSON.parse(readFileSync(new URL('../../docs/schema.json', import.meta.url), 'utf8'));
    expect(published).toEqual(z.toJSONSchema(schemaFileShape, { io: 'input' }));
  });
});

describe('public facts', () => {
  it('are common categories, point masses, and a range inside the fifth smallest and largest', async () => {
    const { columns } = await withPublicFacts(table, schema);
    expect(columns[4].categories).toEqual(['A', 'B', 'C']);
    expect(columns[1]).toEqual(schema.columns[1]);
    const charges = clinic.charge.map((cell) => Number(cell.slice(1))).sort((a, b) => b - a);
    expect(columns[3]).toMatchObject({ pointMasses: [0], range: [0, 10 * Math.floor(charges[4] / 10)] });
  });

  it('name their source whatever the order of its rows', () => {
    expect(digestOf(table.take(random.choose(ROWS)))).toBe(digestOf(table));
    expect(digestOf(table.take(random.choose(ROWS, ROWS - 1)))).not.toBe(digestOf(table));
  });
});
