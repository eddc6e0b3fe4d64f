import { InputError } from '../base/errors.js';
import type { Block, Condition } from '../schema/codec.js';
import type { Allowed, Feature, FeatureConstraint } from '../schema/feature.js';
import type { Schema } from '../schema/schema.js';
import { Table } from '../table/table.js';
import { columnsFor, type Field, fieldsOf, findField, placesIn } from './fields.js';
import { fillMissingCells, findMissingCells } from './missing-cells.js';
import { type ColumnConstraints, type ColumnFeatures, type RepairLimits, RuleSet } from './rule-set.js';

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
  return new FeatureMap(fields, new RuleSet(schema.rules, fields));
}

/** The bridge between tables and the features that generators learn: the columns' own, then those that rules add. */
export class FeatureMap {
  private readonly learned: Field[];

  constructor(
    private readonly fields: readonly Field[],
    private readonly rules: RuleSet,
  ) {
    this.learned = fields.filter((field) => !rules.derived.has(field));
  }

  /** The list of features depends on the schema alone, and may be empty. */
  encode(table: Table): Feature[] {
    const columns = columnsFor(table, this.fields);
    const wholes: ColumnFeatures = new Map(this.fields.map((field, i) => [field, field.codec.parse(columns[i])]));
    return [...this.learned.flatMap((field) => field.split(wholes.get(field))), ...this.rules.extraFeatures(wholes)];
  }

  /** Plain sampling is `sampling([])`. The plan serves any number of blocks. */
  sampling(conditions: readonly Condition[], { independent }: SamplingOptions = {}): Plan {
    const asked = new Map<Field, Allowed>();
    for (const { column } of conditions) {
      const field = findField(this.fields, column, 'A condition');
      asked.set(field, field.codec.allow(conditions.filter((condition) => condition.column === column)));
    }
    const allowed = this.rules.narrow(asked);
    const wishes: ColumnConstraints = new Map([...allowed].map(([field, set]) => [field, { allowed: set }]));
    return this.plan(wishes, { allowed, evenOut: !independent }, (wholes, block) => {
      return new Table(this.fields.map((field) => field.codec.format(wholes.get(field), block)));
    });
  }

  /** For one block of a table with holes. `names` limits the columns filled; every other cell comes back as it was. */
  imputing(table: Table, names?: readonly string[]): Plan {
    const places = placesIn(table, this.fields);
    this.checkColumns(table, places, names);
    const found = this.fields.flatMap((field, i) => {
      return places[i] < 0
        ? []
        : [{ field, place: places[i], ...findMissingCells(field, table.columns[places[i]], names) }];
    });
    const wishes = this.rules.deduce(new Map(found.map((holes) => [holes.field, holes])), table.rowCount);
    const kept = new Map(
      found.flatMap(({ field, known, open }) => {
        if (!known || !this.rules.has(field)) return [];
        return [[field, { cells: known.cells, rows: open ? known.rows : known.rows.map(() => 1) }] as const];
      }),
    );
    return this.plan(wishes, { kept }, (wholes, block) => {
      const columns = [...table.columns];
      for (const { field, place, open } of found) {
        if (open) columns[place] = fillMissingCells(columns[place], open, field.codec.format(wholes.get(field), block));
      }
      return new Table(columns, table.layout);
    });
  }

  private checkColumns(table: Table, places: readonly number[], names: readonly string[] = []): void {
    const known = this.fields.map(({ name }) => name);
    if (places.every((place) => place < 0)) {
      throw new InputError('table', `The table has none of the model's columns, which are: ${known.join(', ')}.`);
    }
    for (const name of names) {
      table.column(name);
      if (!known.includes(name))
        throw new InputError('table', `The model cannot fill "${name}". It knows: ${known.join(', ')}.`);
    }
  }

  private plan(
    wishes: ColumnConstraints,
    leeway: RepairLimits,
    write: (wholes: ColumnFeatures, block: Block) => Table,
  ): Plan {
    const { learned, rules } = this;
    return {
      constraints: [
        ...learned.flatMap((field) => field.constrain(wishes.get(field) ?? {})),
        ...rules.knownExtras(wishes),
      ],
      decode(features, block) {
        const rest = [...features];
        const drawn: ColumnFeatures = new Map(
          learned.map((field) => [field, field.join(rest.splice(0, field.width), wishes.get(field)?.allowed)]),
        );
        return write(rules.enforce(drawn, rest, block, leeway), block);
      },
    };
  }
}
