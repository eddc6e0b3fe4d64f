import { InputError } from '../base/errors.js';
import type { Block, Condition } from '../table/codec.js';
import type { Feature, FeatureConstraint } from '../table/feature.js';
import type { Schema } from '../table/schema.js';
import { Table } from '../table/table.js';
import { columnsFor, type Field, fieldsOf, findField, placesIn } from './fields.js';
import { fillHoles, findHoles } from './holes.js';

/** The bridge between tables and the features that generators learn. */
export interface FeatureMap {
  /** The list of features depends on the schema alone, and may be empty. */
  encode(table: Table): Feature[];
  /** Plain sampling is `sampling([])`. The plan serves any number of blocks. */
  sampling(conditions: readonly Condition[], options?: SamplingOptions): Plan;
  /** For one block of a table with holes. `columns` limits which are filled; every other cell comes back as it was. */
  imputing(table: Table, columns?: readonly string[]): Plan;
}

export interface SamplingOptions {
  /** Leaves out the steps that even out a block's columns at the price of making its rows slightly dependent. */
  readonly independent?: boolean;
}

export interface Plan {
  /** One for each feature. */
  readonly constraints: FeatureConstraint[];
  decode(features: Feature[], block: Block): Table;
}

export async function featureMap(schema: Schema): Promise<FeatureMap> {
  const fields = await fieldsOf(schema);
  return {
    encode: (table) => columnsFor(table, fields).flatMap((column, i) => fields[i].split(fields[i].codec.parse(column))),

    sampling(conditions) {
      for (const { column } of conditions) findField(fields, column, 'A condition');
      const wishes = fields.map(({ name, codec }) => {
        const own = conditions.filter(({ column }) => column === name);
        return own.length > 0 ? { allowed: codec.allow(own) } : {};
      });
      return plan(
        fields,
        wishes,
        (wholes, block) => new Table(fields.map(({ codec }, i) => codec.format(wholes[i], block))),
      );
    },

    imputing(table, names) {
      const places = placesIn(table, fields);
      if (places.every((place) => place < 0)) {
        throw new InputError(
          `The table has none of the model's columns: ${fields.map(({ name }) => name).join(', ')}.`,
        );
      }
      for (const name of names ?? []) {
        table.column(name);
        if (!fields.some((field) => field.name === name)) findField(fields, name, 'The list of columns to fill');
      }
      const holes = fields.map((field, i) =>
        places[i] < 0 ? undefined : findHoles(field, table.columns[places[i]], names),
      );
      return plan(
        fields,
        holes.map((column) => column ?? {}),
        (wholes, block) => {
          const columns = [...table.columns];
          holes.forEach((column, i) => {
            if (column?.open)
              columns[places[i]] = fillHoles(columns[places[i]], column.open, fields[i].codec.format(wholes[i], block));
          });
          return new Table(columns, table.layout);
        },
      );
    },
  };
}

function plan(
  fields: readonly Field[],
  wishes: readonly FeatureConstraint[],
  write: (wholes: (Feature | undefined)[], block: Block) => Table,
): Plan {
  return {
    constraints: fields.flatMap((field, i) => field.constrain(wishes[i])),
    decode(features, block) {
      const rest = [...features];
      return write(
        fields.map((field, i) => field.join(rest.splice(0, field.width), wishes[i].allowed)),
        block,
      );
    },
  };
}
