import type { TaskOptions } from '../../base/task.js';
import { countCodes, cumulative, indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import type { Accountant } from '../../privacy/accountant.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Table } from '../../table/table.js';

/** What a private fit knows before it looks at any column. */
export interface PrivateRun {
  readonly accountant: Accountant;
  /** The noisy number of people. */
  readonly people: number;
  readonly task: TaskOptions;
}

/** The people whom a guarantee protects. Every release sees at most one row of each, however many they have. */
export interface Contributors {
  /** Exact, and so never to be released or to size anything by. */
  readonly count: number;
  /** One of a person's rows, drawn afresh at each call. */
  rowOf(person: number): number;
}

/**
 * A person is a value of the `entity` column, or else a row. Unlike `peopleOf`, this never merges identical rows:
 * who is who may not depend on anyone else's row.
 */
export function contributorsOf(table: Table, entity: string | undefined, random: Random): Contributors {
  if (entity === undefined) return { count: table.rowCount, rowOf: (person) => person };
  const column = table.column(entity);
  const entries = entriesOf(column);
  const known = new Map<string | number, number>();
  const people = column.codes.map((code, row) => {
    const cell = entries.at(code) ?? '';
    const key = isMissingSpelling(cell) ? row : cell.trim();
    return known.get(key) ?? known.set(key, known.size).size - 1;
  });
  const rows = sortByKey(indices(people.length), people, known.size);
  const starts = cumulative(countCodes(people, known.size));
  return {
    count: known.size,
    rowOf: (person) => rows[starts[person] + random.integer(starts[person + 1] - starts[person])],
  };
}
