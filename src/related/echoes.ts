import { once } from '../base/once.js';
import { countCodes } from '../math/arrays.js';
import type { Echo } from './contents.js';
import type { Frame, Rows } from './frame.js';

export const echoName = ({ table }: Echo) => `(repeats a row of ${table})`;

/** Where each owner's rows start in a frame, and how many there are. */
export const rowsByOwner = once(({ owners }: Frame) => {
  const size = owners.reduce((most, owner) => Math.max(most, owner + 1), 0);
  const starts = new Int32Array(size);
  for (let row = owners.length - 1; row >= 0; row--) if (owners[row] >= 0) starts[owners[row]] = row;
  const counts = countCodes(owners, size);
  return (owner: number) => ({ start: starts[owner] ?? 0, count: counts[owner] ?? 0 });
});

/** How many of its owner's rows in the other table are left, if each earlier echo took one. */
export function notYetEchoed(frame: Frame, echo: number, rows: Rows): Float64Array {
  return turnsOf(frame, echo, rows, ({ count }, turn) => Math.max(count - turn, 0));
}

/** The owner's rows in the other table are repeated in their order, as payments follow invoices. */
export function nextEchoes(frame: Frame, echo: number, rows: Rows): Int32Array {
  return new Int32Array(turnsOf(frame, echo, rows, ({ start, count }, turn) => (count ? start + (turn % count) : -1)));
}

/** The owner's row whose date is nearest to each of the `times`, among those allowed. Any serves for a time that is NaN. */
export function nearestEchoes(
  frame: Frame,
  echo: number,
  rows: Rows,
  column: string,
  times: Float64Array,
  allows: (i: number, time: number) => boolean,
): Int32Array {
  const sibling = siblingOf(frame, echo);
  const dates = sibling.values.get(column) ?? [];
  return new Int32Array(rows).map((row, i) => {
    const { start, count } = rowsByOwner(sibling)(frame.owners[row]);
    let [nearest, least] = [-1, Number.POSITIVE_INFINITY];
    for (let other = start; other < start + count; other++) {
      const date = dates[other];
      if (typeof date !== 'number' || !allows(i, date)) continue;
      const distance = Math.abs(date - times[i]) || 0;
      if (distance < least) [nearest, least] = [other, distance];
    }
    return nearest;
  });
}

export function siblingOf(frame: Frame, echo: number): Frame {
  return frame.world.frames.get(frame.plan.echoes[echo].table) as Frame;
}

/** For each echo, how many earlier rows of its history had one. Rows must be asked about in their order. */
const turnCounts = once((frame: Frame) => frame.plan.echoes.map(() => new Int32Array(frame.rowCount)));

function turnsOf(
  frame: Frame,
  echo: number,
  rows: Rows,
  read: (theirs: { start: number; count: number }, turn: number) => number,
): Float64Array {
  const turns = turnCounts(frame)[echo];
  const ofOwner = rowsByOwner(siblingOf(frame, echo));
  return Float64Array.from(rows, (row) => {
    if (frame.places[row] > 0) turns[row] = turns[row - 1] + Number(frame.echoed[echo][row - 1] >= 0);
    return read(ofOwner(frame.owners[row]), turns[row]);
  });
}
