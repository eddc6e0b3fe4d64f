import { indices, mean } from '../../math/arrays.js';
import { keyTexts, parentRows } from '../../schema/related/joins.js';
import type { Structure } from '../../schema/related/structure.js';
import type { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import { isPersonal } from './linked-tables.js';

/** A code list has stand-ins for its rare rows, so a table counts as copied once this share of its use is of real rows. */
const COPIED_SHARE = 0.5;

/** Of the tables that belong to no subject: the share of synthetic rows that are real ones, and which were copied. */
export function findCopiedTables(real: Database, synthetic: Database, structure: Structure) {
  const [realRows, copied] = [new Map<string, number>(), new Set<string>()];
  for (const { name } of structure.tables.filter((table) => !isPersonal(table))) {
    const isReal = markRealRows(real.table(name), synthetic.table(name));
    const uses = structure.tables.flatMap((table) =>
      table.links.flatMap((link) => (link.parent === name ? [parentRows(synthetic, table.name, link)] : [])),
    );
    const used = uses.flatMap((rows) => Array.from(rows).flatMap((row) => isReal[row] ?? []));
    realRows.set(name, mean(isReal) || 0);
    if (mean(used.length > 0 ? used : isReal) > COPIED_SHARE) copied.add(name);
  }
  return { realRows, copied };
}

function markRealRows(real: Table, synthetic: Table): number[] {
  const names = real.names.filter((name) => synthetic.names.includes(name));
  const [known, rows] = [real, synthetic].map((table) => {
    const cells = names.map((name) => keyTexts(table, [name]));
    return Array.from(indices(table.rowCount), (row) => cells.map((column) => column[row]).join('\0'));
  });
  const isReal = new Set(known);
  return rows.map((row) => Number(isReal.has(row)));
}
