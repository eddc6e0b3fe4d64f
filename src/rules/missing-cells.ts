import type { FeatureConstraint } from '../schema/feature.js';
import { isMissingSpelling } from '../table/missing.js';
import type { Column } from '../table/table.js';
import type { Field } from './fields.js';
import { valuesOf } from './values.js';

/** What is known of one column of a table with holes. */
export interface MissingCells extends FeatureConstraint {
  /** 1 for each cell to fill. Absent where there is none. */
  readonly open?: Uint8Array;
}

/** A made-up name or identifier among real ones would mislead, so such columns are filled only if `names` has them. */
export function findMissingCells(field: Field, column: Column, names: readonly string[] | undefined): MissingCells {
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
export function fillMissingCells(column: Column, open: Uint8Array, drawn: Column): Column {
  const offset = column.entries.length;
  const codes = column.codes.map((code, row) => (open[row] ? offset + drawn.codes[row] : code));
  return { ...column, entries: column.entries.concat(drawn.entries), codes };
}
