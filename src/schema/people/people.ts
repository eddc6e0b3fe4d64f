import { once } from '../../base/once.js';
import { countCodes, indices } from '../../math/arrays.js';
import { mix32, type Random } from '../../math/random.js';
import { countAtMost, sortByKey, sortedNumbers } from '../../math/sorting.js';
import { distinctCodes, firstEqual } from '../../table/distinct.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Column, Table } from '../../table/table.js';

/** Whose row each row is. People are numbered from 0 in order of first appearance. */
export interface People {
  readonly ids: Int32Array;
  readonly count: number;
}

/** Rows that are expected to occur this often, were the columns unrelated, may well be different people's. */
const CHANCE_ROWS = 0.05;
/** Nobody is taken to own a group of identical rows that is both this large and this share of the table. */
const CROWD = { rows: 30, share: 0.01 };

/**
 * People are the distinct values of the `entity` column. Rows without one are one person where they are identical,
 * unless chance explains the repeat: a table of a few coarse columns has few distinct rows but many people.
 */
export function peopleOf(table: Table, entity?: string): People {
  const owners = entity === undefined ? identicalRows(table) : firstRowsOfEntity(table, table.column(entity));
  const ids = new Int32Array(owners.length);
  let count = 0;
  for (let row = 0; row < ids.length; row++) ids[row] = owners[row] === row ? count++ : ids[owners[row]];
  return { ids, count };
}

/** Holds out whole people, as many as fit into `heldOutRows` rows. Both lists are ascending. */
export function splitByPerson(
  people: People,
  heldOutRows: number,
  random: Random,
): { kept: Uint32Array; heldOut: Uint32Array } {
  const sizes = countCodes(people.ids, people.count);
  const isHeldOut = new Uint8Array(people.count);
  const order = random.choose(people.count).subarray(1); // One person is always kept.
  let room = heldOutRows;
  for (let i = 0; i < order.length && room >= 1; i++) {
    if (sizes[order[i]] > room) continue;
    isHeldOut[order[i]] = 1;
    room -= sizes[order[i]];
  }
  if (room === heldOutRows && room >= 1 && order.length > 0) isHeldOut[order[0]] = 1;
  const rows = indices(people.ids.length);
  return {
    kept: rows.filter((row) => isHeldOut[people.ids[row]] === 0),
    heldOut: rows.filter((row) => isHeldOut[people.ids[row]] === 1),
  };
}

/** How many different people hold each of the codes 0, …, `size` − 1. Negative codes are skipped. */
export function peoplePerCode(codes: ArrayLike<number>, size: number, people: People): Float64Array {
  if (people.count === codes.length && people.ids.length === codes.length) return countCodes(codes, size);
  const counts = new Float64Array(size);
  const lastHolder = new Int32Array(size).fill(-1);
  const rows = rowsByPerson(people);
  for (let i = 0; i < rows.length; i++) {
    const code = codes[rows[i]];
    if (code < 0 || lastHolder[code] === people.ids[rows[i]]) continue;
    lastHolder[code] = people.ids[rows[i]];
    counts[code]++;
  }
  return counts;
}

/** The distinct numbers of a feature in ascending order, with the rows and people that hold each. */
export function peoplePerValue(
  values: Float64Array,
  people: People,
): { values: Float64Array; rows: Float64Array; people: Float64Array } {
  const distinct = sortedNumbers(values).filter((value, i, sorted) => i === 0 || value !== sorted[i - 1]);
  const codes = new Int32Array(values.length);
  for (let row = 0; row < codes.length; row++) codes[row] = countAtMost(distinct, values[row]) - 1; // NaN gives −1.
  return {
    values: distinct,
    rows: countCodes(codes, distinct.length),
    people: peoplePerCode(codes, distinct.length, people),
  };
}

const orders = new WeakMap<Int32Array, Uint32Array>();

function rowsByPerson({ ids, count }: People): Uint32Array {
  const order = orders.get(ids) ?? sortByKey(indices(ids.length), ids, count);
  orders.set(ids, order);
  return order;
}

function firstRowsOfEntity(table: Table, column: Column): Uint32Array {
  const codes = distinctCodes(column);
  const entries = entriesOf(column);
  const firstRows = new Int32Array(entries.length).fill(-1);
  const isAnonymous = new Uint8Array(entries.length).map((_, entry) =>
    Number(isMissingSpelling(entries.at(entry) ?? null)),
  );
  return codes.map((code, row) => {
    if (isAnonymous[code]) return identicalRows(table)[row];
    if (firstRows[code] < 0) firstRows[code] = row;
    return firstRows[code];
  });
}

/** Typing, finding rules and fitting each ask for these. */
const identicalRows = once(firstIdenticalRows);

/** For each row, the first row that is identical and taken to be the same person's. */
function firstIdenticalRows(table: Table): Uint32Array {
  const rowCount = table.rowCount;
  const columns = table.columns.map(distinctCodes);
  const hashes = new Uint32Array(rowCount);
  for (const codes of columns) {
    for (let row = 0; row < rowCount; row++) hashes[row] = mix32(hashes[row] + codes[row] + 1);
  }
  const first = firstEqual(hashes, (a, b) => columns.every((codes) => codes[a] === codes[b]));
  const sizes = countCodes(first, rowCount);
  const repeated = indices(rowCount).filter((row) => sizes[row] > 1);
  if (repeated.length === 0) return first;

  // The rarest cell is left out of the product, since the repeat itself may be all that makes it frequent.
  const expected = new Float64Array(repeated.length).fill(rowCount);
  const rarest = new Float64Array(repeated.length).fill(1);
  columns.forEach((codes, index) => {
    const counts = countCodes(codes, entriesOf(table.columns[index]).length);
    repeated.forEach((row, group) => {
      const share = counts[codes[row]] / rowCount;
      expected[group] *= Math.max(share, rarest[group]);
      rarest[group] = Math.min(share, rarest[group]);
    });
  });
  const isChance = new Uint8Array(rowCount);
  repeated.forEach((row, group) => {
    const isCrowd = sizes[row] >= CROWD.rows && sizes[row] > CROWD.share * rowCount;
    isChance[row] = Number(isCrowd || expected[group] >= CHANCE_ROWS);
  });
  return first.map((owner, row) => (isChance[owner] ? row : owner));
}
