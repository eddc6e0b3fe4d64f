import { once } from '../base/once.js';
import type { Random } from '../math/random.js';
import { OWNER, type TablePlan } from './contents.js';
import type { Frame } from './frame.js';

/** A cousin is looked for so many times. */
const TRIES = 12;

/**
 * For each row, where its cousins start: the rows of its owner's own earlier history, such as the drugs of a patient's
 * earlier visits. They end where the row's history starts.
 */
export const firstCousins = once((frame: Frame) => {
  const { owners, places } = frame;
  const above = frame.beyond(OWNER)?.owners ?? [];
  const firsts = new Int32Array(frame.rowCount);
  for (let row = 0; row < firsts.length; row++) {
    const continues = above[owners[row]] >= 0 && above[owners[row]] === above[owners[row - 1]];
    firsts[row] = continues ? firsts[row - 1] : row - places[row];
  }
  return firsts;
});

export function repeatsCousins({ name, echoes, references }: TablePlan): boolean {
  return echoes.some(({ table }) => table === name) || references.some(({ followsCousins }) => followsCousins);
}

export function cousinCount(frame: Frame, row: number): number {
  return row - frame.places[row] - firstCousins(frame)[row];
}

/** For each row, its latest cousin with the same cell, or −1. An empty cell is null. */
export function cousinsWithSame(frame: Frame, cells: readonly unknown[]): Int32Array {
  const firsts = firstCousins(frame);
  const latest = new Map<unknown, number>();
  return firsts.map((first, row) => {
    if (row > 0 && frame.places[row] === 0)
      for (let earlier = row - 1 - frame.places[row - 1]; earlier < row; earlier++) latest.set(cells[earlier], earlier);
    const cousin = cells[row] === null ? -1 : (latest.get(cells[row]) ?? -1);
    return cousin >= first ? cousin : -1;
  });
}

/** A finished cousin whose cell is filled, and is new to the row's own history if one is found. −1 if there is none. */
export function anyCousin<Cell>(
  frame: Frame,
  row: number,
  cells: ArrayLike<Cell>,
  isEmpty: (cell: Cell) => boolean,
  random: Random,
): number {
  const count = cousinCount(frame, row);
  let found = -1;
  for (let turn = 0; count > 0 && turn < TRIES; turn++) {
    let cousin = firstCousins(frame)[row] + random.integer(count);
    while (!frame.isDrawn[cousin] && frame.places[cousin] > 0) cousin--;
    if (!frame.isDrawn[cousin] || isEmpty(cells[cousin])) continue;
    found = cousin;
    let earlier = row - frame.places[row];
    while (earlier < row && cells[earlier] !== cells[cousin]) earlier++;
    if (earlier === row) break;
  }
  return found;
}
