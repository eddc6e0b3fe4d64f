import { EMPTY_KEY, keyTexts, ORPHANED } from '../../schema/related/joins.js';
import type { TableStructure } from '../../schema/related/structure.js';
import { quoted } from '../problems/wording.js';
import type { Check, Verdicts } from './breaches.js';
import type { Side } from './linked-tables.js';
import type { ReadTables } from './read.js';

/** That keys are unique, name a row, are empty as often as real ones, and make no loops. */
export function keyChecks(tables: ReadTables): Check[] {
  return tables.structure.tables.flatMap((table) => [...uniqueChecks(tables, table), ...linkChecks(table)]);
}

function uniqueChecks({ databases, real, synthetic }: ReadTables, { name, key, unique }: TableStructure): Check[] {
  const declared = databases[0].catalogue?.tables.find((table) => table.name === name);
  const isDeclared = (columns: readonly string[]) =>
    [declared?.primaryKey, ...(declared?.unique ?? [])].some((one) => one?.join('\0') === columns.join('\0'));
  return [...(key ? [key] : []), ...unique].map((columns) => ({
    kind: 'key',
    table: name,
    rule: `no two rows of "${name}" have the same ${quoted(columns)}`,
    columns: columns.map((column) => `${name}.${column}`),
    // A group of columns that was only seen to be unique may have been so by luck.
    isStrict: (columns === key && columns.length === 1) || isDeclared(columns),
    on(side) {
      const database = databases[side === real ? 0 : side === synthetic ? 1 : 2] ?? databases[0];
      const texts = keyTexts(database.table(name), columns);
      const firstRows = new Map<string, number>();
      for (const [row, text] of texts.entries()) if (text !== undefined) firstRows.getOrInsert(text, row);
      // A row needs its key, but may leave out other unique columns.
      return (row) => (texts[row] === undefined ? columns !== key : firstRows.get(texts[row]) === row);
    },
  }));
}

function linkChecks({ name, links }: TableStructure): Check[] {
  return links.flatMap(({ columns, parent }, link) => {
    const common = { table: name, columns: columns.map((column) => `${name}.${column}`), isStrict: true };
    const key = quoted(common.columns);
    const unless = (fault: number) => (side: Side) => (row: number) => side[name].parents[link][row] !== fault;
    const checks: Check[] = [
      { ...common, kind: 'key', rule: `${key} names a row of "${parent}"`, on: unless(ORPHANED) },
      { ...common, kind: 'empty', rule: `${key} is filled in`, on: unless(EMPTY_KEY) },
    ];
    const on = (side: Side) => outsideLoops(side[name].parents[link]);
    return parent === name ? [...checks, { ...common, kind: 'key', rule: `${key} leads round no loop`, on }] : checks;
  });
}

/** Each row has one parent, so a walk from it either ends or runs into a loop. */
function outsideLoops(parents: Int32Array): Verdicts {
  const walkOf = new Int32Array(parents.length).fill(-1);
  const isInLoop = new Uint8Array(parents.length);
  for (let start = 0; start < parents.length; start++) {
    let row = start;
    for (; row >= 0 && walkOf[row] < 0; row = parents[row]) walkOf[row] = start;
    for (; row >= 0 && walkOf[row] === start && !isInLoop[row]; row = parents[row]) isInLoop[row] = 1;
  }
  return (row) => !isInLoop[row];
}
