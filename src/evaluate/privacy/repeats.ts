import { countCodes } from '../../math/arrays.js';
import { firstEqualRows, keysOf, type People, type PersonKeys, peopleOf } from '../../schema/people/people.js';
import { distinctCodes } from '../../table/distinct.js';
import type { Table } from '../../table/table.js';
import { asPeople } from '../compared-tables.js';

/** With fewer records that occur three times, nothing shows that repeats are more than the odd duplicate. */
const FEWEST_TRIPLES = 3;
/** Allows for sampling noise in the counts of counts. */
const TOLERANCE = { factor: 2, records: 3 };

/**
 * Whether identical rows that were taken for one person's are rather strangers who coincide, as where columns are few
 * or strongly related. Fresh rows would then equal real ones as often, so tests for copies must expect it. `sizes`
 * holds how often each distinct row occurs.
 *
 * Independent draws make the number of records that occur k times, times k!, log-convex in k (Good 1953). A table whose
 * rows were duplicated has a peak instead.
 */
export function repeatsAreChance(sizes: Float64Array): boolean {
  const records = countCodes(sizes, sizes.reduce((most, size) => Math.max(most, size), 3) + 2);
  const padded = (size: number) => records[size] + TOLERANCE.records;
  const isPeak = (size: number) =>
    records[size] ** 2 > TOLERANCE.factor * (1 + 1 / size) * padded(size - 1) * padded(size + 1);
  return records[3] >= FEWEST_TRIPLES && !records.some((_, size) => size >= 2 && isPeak(size));
}

/** The people to split a table by. Keeping chance repeats together would leave the holdout with too few matches. */
export function peopleToSplit(table: Table, keys: PersonKeys): People {
  const people = peopleOf(table, keys);
  if (keysOf(keys).length > 0 || people.count === table.rowCount) return people;
  const firstRows = firstEqualRows(table.columns.map(distinctCodes));
  return repeatsAreChance(countCodes(firstRows, table.rowCount)) ? asPeople(table.rowCount) : people;
}
