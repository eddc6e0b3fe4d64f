import { indices } from '../../src/math/arrays.js';
import type { Condition } from '../../src/schema/codec.js';
import type { Feature, NumberFeature } from '../../src/schema/feature.js';
import { type InferOptions, inferSchema } from '../../src/schema/infer/infer-schema.js';
import { codecFor } from '../../src/schema/kinds/index.js';
import type { ColumnInput } from '../../src/schema/schema.js';
import type { Storage } from '../../src/table/storage.js';
import { type Cell, type Column, Table } from '../../src/table/table.js';

export function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function columnOf(name: string, cells: readonly Cell[], storage: Storage = { type: 'text' }): Column {
  return { name, storage, entries: cells, codes: indices(cells.length) };
}

export function tableOf(columns: Record<string, readonly Cell[]>): Table {
  return new Table(Object.entries(columns).map(([name, cells]) => columnOf(name, cells)));
}

export function cellsOf({ entries, codes }: Column): Cell[] {
  return Array.from(codes, (code) => entries[code]);
}

export function labelsOf(feature: Feature | undefined): (string | undefined)[] {
  const labelled = feature?.kind === 'number' ? feature.words : feature;
  return Array.from(labelled?.codes ?? [], (code) => labelled?.labels[code]);
}

/** Infers one column, beside another that makes every row a different person's. */
export async function understand(
  name: string,
  cells: readonly Cell[],
  { given, storage, ...options }: InferOptions & { given?: Partial<ColumnInput>; storage?: Storage } = {},
) {
  const other = columnOf(
    'weight',
    times(cells.length, (row) => `${row}.5`),
  );
  const table = new Table([columnOf(name, cells, storage), other]);
  const schema = await inferSchema(table, { ...options, schema: given && { columns: [{ name, ...given }] } });
  const codec = await codecFor(schema.columns[0]);
  const parse = (some: readonly Cell[] = cells) => codec.parse(columnOf(name, some));
  const feature = parse();
  const format = (some: Feature | undefined, rows = cells.length, firstRow = 0) =>
    codec.format(some, { seed: 1, firstRow, rows });
  return {
    schema,
    column: schema.columns[0],
    codec,
    feature,
    parse,
    format,
    /** The cells after parsing and formatting. */
    again: cellsOf(format(feature)),
    numbers: (some: readonly Cell[] = cells) => [...(parse(some) as NumberFeature).values],
    spell: (...values: number[]) =>
      cellsOf(
        format({ ...(feature as NumberFeature), values: Float64Array.from(values), words: undefined }, values.length),
      ),
    allow: (...tests: Test[]) => codec.allow(tests.map((test) => ({ column: name, ...test }))),
  };
}

type WithoutColumn<Each> = Each extends unknown ? Omit<Each, 'column'> : never;
type Test = WithoutColumn<Condition>;
