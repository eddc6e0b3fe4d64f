import { InputError } from '../base/errors.js';
import type { Codec } from '../table/codec.js';
import type { Allowed, Feature, FeatureConstraint } from '../table/feature.js';
import { codecFor } from '../table/kinds/index.js';
import type { ColumnSchema, Schema } from '../table/schema.js';
import type { Cell, Column, Table } from '../table/table.js';

/** A column of the schema, with its codec. */
export class Field {
  /** The column's feature without rows, or nothing if nothing is learned of it. */
  readonly blank: Feature | undefined;
  /** How many features generators see of it. */
  readonly width: number;

  constructor(
    readonly schema: ColumnSchema,
    readonly codec: Codec,
  ) {
    this.blank = this.parse([]);
    this.width = this.split(this.blank).length;
  }

  get name(): string {
    return this.schema.name;
  }

  parse(cells: readonly Cell[]): Feature | undefined {
    const { name, storage } = this.schema;
    return this.codec.parse({ name, storage, entries: cells, codes: Uint32Array.from(cells.keys()) });
  }

  split(whole: Feature | undefined): Feature[] {
    return whole ? (this.codec.parts?.split(whole) ?? [whole]) : [];
  }

  join(parts: readonly Feature[], allowed?: Allowed): Feature | undefined {
    return this.codec.parts?.join(parts, allowed) ?? parts[0];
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
}

export function fieldsOf(schema: Schema): Promise<Field[]> {
  return Promise.all(schema.columns.map(async (column) => new Field(column, await codecFor(column))));
}

/** The position of the one field with this name. `user` says who asks, for messages: `A condition`. */
export function findField(fields: readonly Field[], name: string, user: string): number {
  const index = fields.findIndex((field) => field.name === name);
  if (index < 0) {
    const names = fields.map((field) => field.name).join(', ');
    throw new InputError(`${user} names "${name}", which is not a column. The columns are: ${names}.`);
  }
  if (index !== fields.findLastIndex((field) => field.name === name)) {
    throw new InputError(`${user} names "${name}", but several columns have that name. Rename one of them.`);
  }
  return index;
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
    if (place < 0) throw new InputError(`The table lacks the column "${fields[index].name}", which the schema has.`);
    return table.columns[place];
  });
}
