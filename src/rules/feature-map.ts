import { InputError } from '../base/errors.js';
import type { Block, Condition } from '../schema/codec.js';
import { type Compound, holdersOf, putTogether, takeApart } from '../schema/compound/compound.js';
import type { Allowed, Feature, FeatureConstraint } from '../schema/feature.js';
import type { Schema } from '../schema/schema.js';
import { isMissingSpelling } from '../table/missing.js';
import { type Column, Table } from '../table/table.js';
import { columnsFor, type Field, fieldsOf, findField, placesIn } from './fields.js';
import type { UsedKeys } from './kinds/unique.js';
import { type ColumnConstraints, type ColumnFeatures, type RepairLimits, RuleSet } from './rule-set.js';
import { valuesOf } from './values.js';

export interface SamplingOptions {
  /** Leaves out the steps that even out a block's columns at the price of making its rows slightly dependent. */
  readonly independent?: boolean;
}

export interface Plan {
  /** One for each feature. */
  readonly constraints: FeatureConstraint[];
  /** Blocks that share `usedKeys` repeat no key, and must be decoded in order. */
  decode(features: Feature[], block: Block, usedKeys?: UsedKeys): Table;
}

/** The `given` columns are not learned. Whoever draws rows has their cells, and rules may name them. */
export async function featureMap(schema: Schema, given: readonly string[] = []): Promise<FeatureMap> {
  const fields = await fieldsOf(schema);
  return new FeatureMap(fields, new RuleSet(schema.rules, fields), schema.compounds, given);
}

/** The bridge between tables and the features that generators learn: the columns' own, then those that rules add. */
export class FeatureMap {
  private readonly learned: Field[];

  constructor(
    readonly fields: readonly Field[],
    readonly rules: RuleSet,
    private readonly compounds: readonly Compound[] = [],
    given: readonly string[] = [],
  ) {
    this.learned = fields.filter((field) => !rules.derived.has(field) && !given.includes(field.name));
  }

  /** The list of features depends on the schema alone, and may be empty. */
  encode(table: Table): Feature[] {
    const columns = columnsFor(takeApart(table, this.compounds), this.fields);
    return this.split(new Map(this.fields.map((field, i) => [field, field.codec.parse(columns[i])])));
  }

  /** The same from columns that are read already. */
  split(columnFeatures: ColumnFeatures): Feature[] {
    return [
      ...this.learned.flatMap((field) => field.split(columnFeatures.get(field))),
      ...this.rules.extraFeatures(columnFeatures),
    ];
  }

  /** The inverse, before any rule is enforced. `extras` are the features that rules added. */
  join(features: readonly Feature[], constraints: ColumnConstraints): { drawn: ColumnFeatures; extras: Feature[] } {
    const extras = [...features];
    const drawn: ColumnFeatures = new Map(
      this.learned.map((field) => [field, field.join(extras.splice(0, field.width), constraints.get(field)?.allowed)]),
    );
    return { drawn, extras };
  }

  /** What is asked of each column, as what is asked of each feature. */
  constrain(constraints: ColumnConstraints): FeatureConstraint[] {
    return [
      ...this.learned.flatMap((field) => field.constrain(constraints.get(field) ?? {})),
      ...this.rules.extraConstraints(constraints),
    ];
  }

  /** The cells of each column that meet the conditions, with what the rules make of them. */
  allowedBy(conditions: readonly Condition[]): Map<Field, Allowed> {
    const asked = new Map<Field, Allowed>();
    for (const { column } of conditions) {
      const field = findField(this.fields, column, 'A condition');
      asked.set(field, field.codec.allow(conditions.filter((condition) => condition.column === column)));
    }
    return this.rules.narrow(asked);
  }

  /** Spells finished columns as the real table did, and makes up the stand-ins. */
  spell(columnFeatures: ColumnFeatures, block: Block, fields = this.fields): Table {
    const beside = withFeatures(block, columnFeatures);
    const columns = fields.map((field) => field.codec.format(columnFeatures.get(field), beside));
    return putTogether(new Table(columns), this.compounds, beside);
  }

  /** Plain sampling is `sampling([])`. The plan serves any number of blocks. */
  sampling(conditions: readonly Condition[], { independent }: SamplingOptions = {}): Plan {
    const allowed = this.allowedBy(conditions);
    const constraints: ColumnConstraints = new Map([...allowed].map(([field, set]) => [field, { allowed: set }]));
    return this.plan(constraints, { allowed, evenOut: !independent }, (...drawn) => this.spell(...drawn));
  }

  /** For one block of a table with missing cells. `names` limits the columns filled; every other cell comes back as it was. */
  imputing(given: Table, names?: readonly string[]): Plan {
    const table = takeApart(given, this.compounds);
    const places = placesIn(table, this.fields);
    this.checkColumns(given, places, names);
    const byColumn = this.fields.flatMap((field, i) => {
      return places[i] < 0
        ? []
        : [{ field, place: places[i], ...findMissingCells(field, table.columns[places[i]], names) }];
    });
    // A part is filled where its whole cell is missing. In any other cell, an empty part is known to be empty.
    const found = byColumn.map((part): (typeof byColumn)[number] => {
      const [holder] = holdersOf(part.field.name, this.compounds);
      const whole = byColumn.find(({ field }) => field.name === holder);
      if (!whole?.known) return part;
      const known = part.known && { cells: part.known.cells, rows: whole.known.rows };
      return { field: part.field, place: part.place, known, open: whole.open };
    });
    const constraints = this.rules.deduce(new Map(found.map((missing) => [missing.field, missing])), table.rowCount);
    const kept = new Map(
      found.flatMap(({ field, known, open }) => {
        if (!known || !this.rules.has(field)) return [];
        return [[field, { cells: known.cells, rows: open ? known.rows : known.rows.map(() => 1) }] as const];
      }),
    );
    return this.plan(constraints, { kept }, (columnFeatures, rows) => {
      const block = withFeatures(rows, columnFeatures);
      const columns = [...table.columns];
      for (const { field, place, open } of found) {
        if (open)
          columns[place] = fillMissingCells(columns[place], open, field.codec.format(columnFeatures.get(field), block));
      }
      const joined = putTogether(new Table(columns), this.compounds, block).columns;
      const filled = given.columns.map((column, place) => {
        if (joined[place] === columns[place]) return columns[place];
        const open = found.find((one) => one.place === place)?.open;
        return open ? fillMissingCells(column, open, joined[place]) : column;
      });
      return new Table(filled, table.layout);
    });
  }

  /** The unique keys that are complete in a table to impute, which filled cells must not repeat. */
  keysIn(table: Table): UsedKeys {
    const places = placesIn(table, this.fields);
    return this.rules.keysIn((field) => {
      const place = places[this.fields.indexOf(field)];
      return place < 0 ? undefined : field.codec.parse(table.columns[place]);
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
    constraints: ColumnConstraints,
    limits: RepairLimits,
    write: (columnFeatures: ColumnFeatures, block: Block) => Table,
  ): Plan {
    return {
      constraints: this.constrain(constraints),
      decode: (features, block, usedKeys) => {
        const { drawn, extras } = this.join(features, constraints);
        return write(this.rules.enforce(drawn, extras, block, { ...limits, usedKeys }), block);
      },
    };
  }
}

function withFeatures(block: Block, columnFeatures: ColumnFeatures): Block {
  return { ...block, featureNamed: (name) => [...columnFeatures].find(([field]) => field.name === name)?.[1] };
}

/** What is known of one column of a table to impute. */
interface MissingCells extends FeatureConstraint {
  /** 1 for each cell to fill. Absent where there is none. */
  readonly open?: Uint8Array;
}

/** A made-up name or identifier among real ones would mislead, so such columns are filled only if `names` has them. */
function findMissingCells(field: Field, column: Column, names: readonly string[] | undefined): MissingCells {
  const { codec, name, present: allowed } = field;
  const cells = codec.parse(column);
  const rows = cells
    ? Uint8Array.from(valuesOf(cells), (value) => Number(!field.isBlank(value)))
    : Uint8Array.from(column.codes, (code) => Number(!isMissingSpelling(column.entries[code])));
  const known = cells && { cells, rows };
  const isWanted = names ? names.includes(name) : !codec.replaced;
  return isWanted && rows.includes(0) ? { known, allowed, open: rows.map((row) => 1 - row) } : { known };
}

/** The column with its open cells taken from `drawn`. */
function fillMissingCells(column: Column, open: Uint8Array, drawn: Column): Column {
  const offset = column.entries.length;
  const codes = column.codes.map((code, row) => (open[row] ? offset + drawn.codes[row] : code));
  return { ...column, entries: column.entries.concat(drawn.entries), codes };
}
