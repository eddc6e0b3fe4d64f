import { indices } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { type People, takePeople } from '../schema/people/people.js';
import type { ColumnSchema } from '../schema/schema.js';
import { isMissingSpelling } from '../table/missing.js';
import type { Table } from '../table/table.js';

/** Real rows, with all the columns that their texts may depend on. */
export interface Source {
  readonly table: Table;
  readonly columns: readonly ColumnSchema[];
  readonly people: People;
}

/** The rows whose texts are learned. */
export interface Corpus extends Source {
  readonly texts: readonly string[];
}

/** More than the longest training reads even once. */
const MOST_CHARACTERS = 10_000_000;
/** More than the longest text that is learned has. */
const MOST_CELL_CHARACTERS = 4000;

/** The rows that have a text, or a random part of them if they are very many. What one person repeats is taken once. */
export function corpusOf({ table, columns, people }: Source, name: string, random: Random): Corpus {
  const cells = table.cells(name);
  const textAt = (row: number) => (cells[row] ?? '').slice(0, MOST_CELL_CHARACTERS).toWellFormed().trim();
  const seen = new Set<string>();
  const rows: number[] = [];
  let characters = 0;
  for (const row of random.shuffle(indices(cells.length))) {
    if (isMissingSpelling(cells[row]) || seen.size === seen.add(`${people.ids[row]} ${textAt(row)}`).size) continue;
    rows.push(row);
    characters += textAt(row).length;
    if (characters > MOST_CHARACTERS) break;
  }
  // A name that two columns have says nothing about which is meant.
  const isSingle = (column: ColumnSchema) => table.names.filter((one) => one === column.name).length === 1;
  return {
    texts: rows.map(textAt),
    table: table.take(rows),
    columns: columns.filter((column) => column.name !== name && isSingle(column)),
    people: takePeople(people, rows),
  };
}
