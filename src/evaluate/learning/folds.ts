import { indices, take } from '../../math/arrays.js';
import { mix32, type Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import type { BinnedColumn } from '../../trees/bins.js';
import { binnerFor, type Input, stackInputs } from './labelled-data.js';

/** Rows stay together in cells of about this many. */
const CELL = 16;

/** Some rows of a table, and where rows share people, the person of every row of that table. */
export interface Drawn {
  readonly rows: Uint32Array;
  readonly inputs: readonly Input[];
  readonly people?: Uint32Array;
}

/** A random fold for each row of `first`, then of `second`. A person's rows share one, or else near-copies do. */
export function foldsOf(first: Drawn, second: Drawn, count: number, mayHoldCopies: boolean, random: Random): number[] {
  if (mayHoldCopies && !repeatsPeople(first)) {
    return nearCopyFolds(
      stackInputs(first.inputs, second.inputs),
      first.rows.length + second.rows.length,
      count,
      random,
    );
  }
  return [first, second].flatMap(({ rows, people }) => {
    const salt = random.bits();
    return Array.from(rows, (row) => mix32((people ? people[row] : row) ^ salt) % count);
  });
}

/** A few repeated records do not count: the folds for near-copies keep them together. */
function repeatsPeople({ rows, people }: Drawn): boolean {
  return people !== undefined && new Set(take(people, rows)).size < 0.9 * rows.length;
}

/**
 * Random folds that keep a real row together with its copies and near-copies. Apart, one would be learned and the other
 * tested, which measures memory. The cells of a k-d tree are dealt out whole; it never sees which table a row is from.
 */
function nearCopyFolds(inputs: readonly Input[], rowCount: number, count: number, random: Random): number[] {
  const columns = binnerFor(inputs)(inputs);
  const kinds = [false, true].map((ordered) => columns.filter((column) => column.ordered === ordered));
  const folds = new Array<number>(rowCount);
  const cellSize = Math.max(2, Math.min(CELL, rowCount / 50));
  const pending = [indices(rowCount)];
  for (let rows = pending.pop(); rows; rows = pending.pop()) {
    const halves = rows.length > cellSize ? halve(rows, kinds, random) : undefined;
    if (halves) pending.push(...halves);
    else {
      // Many equal rows are a common kind of row, not copies of one person, so every fold must hold some.
      const fold = random.integer(count);
      for (const row of rows) folds[row] = rows.length > cellSize ? random.integer(count) : fold;
    }
  }
  return folds;
}

/** Cuts a random column that varies, as near its median as ties allow. Categories go first: noise does not move them. */
function halve(rows: Uint32Array, kinds: readonly BinnedColumn[][], random: Random) {
  const column = varyingColumn(rows, kinds[0], random) ?? varyingColumn(rows, kinds[1], random);
  if (!column) return undefined;
  const sorted = sortByKey(rows, column.bins, column.size);
  const middle = rows.length / 2;
  let cut = 0;
  for (let i = 1; i < rows.length; i++) {
    if (column.bins[sorted[i]] !== column.bins[sorted[i - 1]] && Math.abs(i - middle) < Math.abs(cut - middle)) cut = i;
  }
  return [sorted.subarray(0, cut), sorted.subarray(cut)];
}

function varyingColumn(rows: Uint32Array, columns: BinnedColumn[], random: Random): BinnedColumn | undefined {
  return random.shuffle(columns).find(({ bins }) => {
    for (let i = 1; i < rows.length; i++) if (bins[rows[i]] !== bins[rows[0]]) return true;
    return false;
  });
}
