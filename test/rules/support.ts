import { InputError } from '../../src/base/errors.js';
import { Random } from '../../src/math/random.js';
import { argsort } from '../../src/math/sorting.js';
import { parseCondition } from '../../src/rules/condition.js';
import { describeRule } from '../../src/rules/describe.js';
import { withRules } from '../../src/rules/discover.js';
import { featureMap, type Plan } from '../../src/rules/feature-map.js';
import { type CellValue, featureOf, tester, valuesOf } from '../../src/rules/values.js';
import { type Feature, roundTo } from '../../src/schema/feature.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { type SchemaInput, schemaShape } from '../../src/schema/schema.js';
import { Table } from '../../src/table/table.js';

export type Row = Record<string, string>;
export type Maker = (random: Random, row: number) => Record<string, string | number>;

export function simulate(count: number, make: Maker, seed = 1): Row[] {
  const random = new Random('simulate', seed);
  return Array.from({ length: count }, (_, row) =>
    Object.fromEntries(Object.entries(make(random, row)).map(([name, value]) => [name, String(value)])),
  );
}

export function tableOf(rows: readonly Row[]): Table {
  const codes = Uint32Array.from(rows.keys());
  const storage = { type: 'text' } as const;
  return new Table(
    Object.keys(rows[0]).map((name) => ({ name, storage, codes, entries: rows.map((row) => row[name]) })),
  );
}

export function rowsOf(table: Table): Row[] {
  return Array.from({ length: table.rowCount }, (_, row) =>
    Object.fromEntries(table.columns.map(({ name, entries, codes }) => [name, entries[codes[row]] ?? ''])),
  );
}

export function isoDay(day: number): string {
  return new Date(day * 86_400_000).toISOString().slice(0, 10);
}

export function dayOf(text: string): number {
  return Date.parse(text) / 86_400_000;
}

/** Gives a column another row's value in 0.5% of the rows. */
export function withBreaches(rows: readonly Row[], column: string): Row[] {
  return rows.map((row, i) => (i % 200 === 7 ? { ...row, [column]: rows[i - 1][column] } : row));
}

/** Finds a table's rules, and stands in for a poor generator, so that only the rules can make rows right. */
export async function learn(real: readonly Row[], input?: SchemaInput) {
  const table = tableOf(real);
  const notes: string[] = [];
  const found = await withRules(table, await inferSchema(table, { schema: input }), {
    onNote: (note) => notes.push(note),
  });
  const schema = schemaShape.parse(JSON.parse(JSON.stringify(found)));
  const map = await featureMap(schema);
  const features = map.encode(table);
  const run = (plan: Plan, rows: number, firstRow = 0) =>
    rowsOf(plan.decode(drawSloppily(features, plan, rows, new Random('draw', firstRow)), { seed: 1, firstRow, rows }));
  return {
    schema,
    map,
    features,
    notes,
    rules: schema.rules.map(describeRule),
    sample: (rows: number, where: readonly string[] = [], firstRow = 0) =>
      run(map.sampling(where.flatMap((text) => parseCondition(text, table.names))), rows, firstRow),
    impute: (holes: readonly Row[], columns?: readonly string[]) =>
      run(map.imputing(tableOf(holes), columns), holes.length),
  };
}

/** Real rows, with each number moved by a few ranks and one cell in twenty taken from any other row. */
function drawSloppily(features: readonly Feature[], { constraints }: Plan, rows: number, random: Random): Feature[] {
  const columns = features.map(valuesOf);
  const tests = constraints.map(({ allowed }) => (allowed ? tester(allowed) : () => true));
  const size = columns[0].length;
  const fitting = [...columns[0].keys()].filter((row) => columns.every((values, i) => tests[i](values[row])));
  const bases = Array.from({ length: rows }, () => fitting[random.integer(fitting.length)] ?? random.integer(size));
  return features.map((feature, i) => {
    const values = columns[i];
    const allowed = values.filter(tests[i]);
    if (allowed.length === 0) throw new InputError('option', `No real value of "${feature.name}" is allowed.`);
    const order = argsort(values.map((value) => (typeof value === 'number' ? value : Number.MAX_VALUE)));
    const ranks = argsort(order);
    const { known } = constraints[i];
    const cells = known && valuesOf(known.cells);
    const blur = (base: number): CellValue => {
      if (feature.kind !== 'number' || typeof values[base] !== 'number') return values[base];
      const near = values[order[ranks[base] + Math.round(((random.uniform() - 0.5) * size) / 32)]];
      return typeof near === 'number' ? roundTo(near, feature.precision) : values[base];
    };
    const drawn = bases.map((base, row) => {
      if (cells && known.rows[row]) return cells[row];
      const value = blur(base);
      return random.uniform() < 0.95 && tests[i](value) ? value : allowed[random.integer(allowed.length)];
    });
    return featureOf(feature, drawn);
  });
}

export function punchHoles(rows: readonly Row[], share: number): Row[] {
  const random = new Random('holes');
  return rows.map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, random.uniform() < share ? '' : cell])),
  );
}
