import { InputError } from '../base/errors.js';
import { unitAt } from '../math/spacing.js';
import type { Codec } from '../schema/codec.js';
import { type Allowed, type Feature, type FeatureConstraint, type Precision, roundTo } from '../schema/feature.js';
import { codecFor, kindOf } from '../schema/kinds/index.js';
import { FLOAT32_ROUNDERS } from '../schema/kinds/number-text.js';
import type { RuleOf } from '../schema/rule.js';
import type { ColumnSchema, Schema } from '../schema/schema.js';
import type { Cell, Column, Table } from '../table/table.js';
import { type CellValue, featureOf, tester, valuesOf } from './values.js';

export const DAY = 86_400;
const WHOLE_NUMBER = /^-?(?:0|[1-9]\d{0,8})(?:\.0+)?$/;

type Grid = RuleOf<'step'>;

/** A column of the schema, with its codec. */
export class Field {
  /** The column's feature without rows, or nothing if nothing is learned of it. */
  readonly model: Feature | undefined;
  /** How many features generators see of it. */
  readonly width: number;
  readonly isNumber: boolean;
  readonly clock: 'days' | 'seconds' | 'secondsOfDay' | undefined;
  /** What 1 counts for in a formula, where dates and times are in days. */
  readonly unit: number;
  /** Categories take part in formulas where their labels are whole numbers. */
  readonly precision: Precision;
  /** The cells that are not missing in any spelling. */
  readonly present: Allowed;
  private readonly resolution: number;
  /** Set where numbers are written as 32-bit floats. Drawn ones are rounded at once, so that a copy stays equal. */
  private readonly toFloat32?: (value: number) => number;
  /** What each label that was met counts as. */
  private readonly numbers = new Map<string, number>();
  readonly isBlank: (value: CellValue) => boolean;

  constructor(
    readonly schema: ColumnSchema,
    readonly codec: Codec,
    /** Set where a rule keeps the column's numbers on a step. */
    private readonly grid?: Grid,
  ) {
    this.model = this.parse([]);
    this.width = this.split(this.model).length;
    this.isNumber = this.model?.kind === 'number';
    this.clock = kindOf(schema).clock;
    this.unit = this.clock === undefined || this.clock === 'days' ? 1 : 1 / DAY;
    this.precision = this.model?.kind === 'number' ? this.model.precision : { decimals: 0 };
    this.toFloat32 = 'float32' in schema && schema.float32 ? FLOAT32_ROUNDERS[schema.float32] : undefined;
    this.resolution = this.toFloat32 ? 2 ** -22 : 1e-15;
    this.present = codec.allow([{ column: schema.name, test: 'present' }]);
    const isPresent = tester(this.present);
    this.isBlank = (value) => typeof value !== 'number' && !isPresent(value);
  }

  get isDate(): boolean {
    return this.clock === 'days' || this.clock === 'seconds';
  }

  get name(): string {
    return this.schema.name;
  }

  read(cells: readonly Cell[]): CellValue[] {
    const feature = this.parse(cells);
    return feature ? valuesOf(feature) : [];
  }

  spell(values: readonly CellValue[]): string[] {
    const feature = this.model && featureOf(this.model, values);
    const { entries, codes } = this.codec.format(feature, { seed: 0, firstRow: 0, rows: values.length });
    return Array.from(codes, (code) => entries[code] ?? '');
  }

  /** NaN for a cell that is no number. */
  toNumber(value: CellValue): number {
    if (typeof value === 'number') return value;
    if (value === null || this.isNumber) return Number.NaN;
    return (
      this.numbers.get(value) ?? this.numbers.getOrInsert(value, WHOLE_NUMBER.test(value) ? Number(value) : Number.NaN)
    );
  }

  /** The nearest number that the column can hold. */
  round(value: number): number {
    return this.grid ? this.onGrid(value, 0) : this.spellable(value);
  }

  /** The nearest number that the column can spell, whatever step its values keep to. */
  spellable(value: number): number {
    const { grain } = this.codec;
    return roundTo(grain ? Math.round(value / grain) * grain : value, this.precision);
  }

  /** How far apart the numbers that the column can spell are, near a value. */
  step(value: number): number {
    return Math.max(this.codec.grain ?? 0, unitAt(value, this.precision), Math.abs(value) * this.resolution, 1e-300);
  }

  /** The next number that the column can hold, on one side of a value. */
  beside(value: number, side: 1 | -1): number {
    if (!Number.isFinite(value)) return value;
    return this.grid ? this.onGrid(value, side) : this.round(value + side * this.step(value));
  }

  /** The first number that the column can hold on one side of a bound, which counts itself unless `isStrict`. */
  inward(bound: number, side: 1 | -1, isStrict = false): number {
    const nearest = this.round(bound);
    return (nearest === bound ? !isStrict : (nearest - bound) * side > 0) ? nearest : this.beside(nearest, side);
  }

  split(whole: Feature | undefined): Feature[] {
    return whole ? (this.codec.parts?.split(whole) ?? [whole]) : [];
  }

  join(parts: readonly Feature[], allowed?: Allowed): Feature | undefined {
    const whole = this.codec.parts?.join(parts, allowed) ?? parts[0];
    if (whole?.kind !== 'number') return whole;
    if (!this.grid) return this.toFloat32 && !allowed ? { ...whole, values: whole.values.map(this.toFloat32) } : whole;
    const allows = allowed ? tester(allowed) : () => true;
    const snap = (value: number) => {
      const nearest = this.round(value);
      return allows(nearest) ? nearest : ([this.beside(value, 1), this.beside(value, -1)].find(allows) ?? value);
    };
    return { ...whole, values: whole.values.map((value) => (Number.isNaN(value) ? value : snap(value))) };
  }

  /** A constraint on the whole column as one for each of its parts. */
  constrain({ known, allowed }: FeatureConstraint): FeatureConstraint[] {
    const cells = known && this.split(known.cells);
    const sets = allowed && (this.codec.parts?.allow(allowed) ?? [allowed]);
    return Array.from({ length: this.width }, (_, part) => ({
      ...(cells && { known: { cells: cells[part], rows: known.rows } }),
      ...(sets?.[part] && { allowed: sets[part] }),
    }));
  }

  /** The nearest value on the grid: on either side for a `side` of 0, and otherwise strictly on that side. */
  private onGrid(value: number, side: number): number {
    const { step = 1, endings = [0], except = [] } = this.grid ?? {};
    if (side === 0 && except.includes(value)) return value;
    let nearest = Number.POSITIVE_INFINITY;
    for (const ending of endings) {
      const multiple = Math.round((value - ending) / step);
      let candidate = this.spellable(multiple * step + ending);
      if (side !== 0 && (candidate - value) * side <= 0) candidate = this.spellable((multiple + side) * step + ending);
      if (Math.abs(candidate - value) < Math.abs(nearest - value)) nearest = candidate;
    }
    // Multiplying by a step such as 0.01 leaves stray digits, which a column without fixed decimals would show.
    return Number.isFinite(nearest) ? Number(nearest.toPrecision(15)) : value;
  }

  private parse(cells: readonly Cell[]): Feature | undefined {
    const { name, storage } = this.schema;
    return this.codec.parse({ name, storage, entries: cells, codes: Uint32Array.from(cells.keys()) });
  }
}

export function fieldsOf(schema: Schema): Promise<Field[]> {
  const grids = new Map(schema.rules.flatMap((rule) => (rule.kind === 'step' ? [[rule.column, rule] as const] : [])));
  return Promise.all(
    schema.columns.map(async (column) => new Field(column, await codecFor(column), grids.get(column.name))),
  );
}

export class UnknownColumnError extends InputError {
  constructor(
    readonly column: string,
    message: string,
  ) {
    super('table', message);
  }
}

/** The one field with this name. `user` says who asks, for messages: `A condition`. */
export function findField(fields: readonly Field[], name: string, user: string): Field {
  const index = fields.findIndex((field) => field.name === name);
  if (index < 0) {
    const names = fields.map((field) => field.name).join(', ');
    throw new UnknownColumnError(name, `${user} names "${name}", which is not a column. The columns are: ${names}.`);
  }
  if (index !== fields.findLastIndex((field) => field.name === name)) {
    throw new InputError('table', `${user} names "${name}", but several columns have that name. Rename one of them.`);
  }
  return fields[index];
}

/** Where each field is in the table, or −1. Columns that share a name are paired off in order. */
export function placesIn(table: Table, fields: readonly Field[]): number[] {
  const places = new Map<string, number[]>();
  table.columns.forEach(({ name }, place) => {
    places.set(name, [...(places.get(name) ?? []), place]);
  });
  return fields.map(({ name }) => places.get(name)?.shift() ?? -1);
}

/** The table's column for each field. */
export function columnsFor(table: Table, fields: readonly Field[]): Column[] {
  return placesIn(table, fields).map((place, index) => {
    if (place < 0)
      throw new InputError('table', `The table lacks the column "${fields[index].name}", which the schema has.`);
    return table.columns[place];
  });
}
