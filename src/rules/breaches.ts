import { Random } from '../math/random.js';
import type { Rule } from '../schema/rule.js';
import type { Schema } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import { columnsFor, type Field, fieldsOf } from './fields.js';
import { solverFor } from './kinds/index.js';
import { RepairColumn } from './repair-column.js';
import { type CellValue, valuesOf } from './values.js';

export interface Breach {
  readonly rule: Rule;
  /** The names of the columns that the rule ties together. */
  readonly columns: readonly string[];
  /** 1 for each row that breaks the rule. */
  readonly rows: Uint8Array;
}

/** Which rows of any table with the schema's columns break each of its rules. */
export async function findBreaches(table: Table, schema: Schema): Promise<Breach[]> {
  const fields = await fieldsOf(schema);
  const columns = columnsFor(table, fields);
  const cellsOf = (field: Field) => {
    const feature = field.codec.parse(columns[fields.indexOf(field)]);
    return feature ? valuesOf(feature) : new Array<CellValue>(table.rowCount).fill(null);
  };
  return schema.rules.map((rule) => breachOf(rule, fields, cellsOf));
}

export function breachOf(rule: Rule, fields: readonly Field[], cellsOf: (field: Field) => CellValue[]): Breach {
  const solver = solverFor(rule, fields);
  const values = solver.members.map(cellsOf);
  const known = new Uint8Array(values[0].length).fill(1);
  const members = solver.members.map((field, i) => new RepairColumn(field, values[i], known));
  const step = solver.bind(members, { random: new Random() });
  const rows = new Uint8Array(known.length);
  for (let row = 0; row < rows.length; row++) if (step.holds?.(row) === false) rows[row] = 1;
  return { rule, columns: solver.members.map(({ name }) => name), rows };
}
