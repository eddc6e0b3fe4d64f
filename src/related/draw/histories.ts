import { reportProgress, type TaskOptions } from '../../base/task.js';
import { indices } from '../../math/arrays.js';
import { cousinCount, repeatsCousins } from '../cousins.js';
import type { Frame } from '../frame.js';
import { nearKeyRation } from '../near-keys.js';
import type { Drawing } from './drawing.js';
import { drawStep } from './step.js';
import type { UniqueRows } from './unique-rows.js';

/** A step draws at most so many rows at once, which bounds the generator's memory. */
const STEP_ROWS = 16_384;
/** How often a faulty row is drawn again before it is let through, and one whose key repeats before it is given up. */
const TRIES = { faulty: 4, repeated: 24 };
/** Where rows repeat their cousins, each of so many histories waits for so many rows of the one before it. */
const LEAD = { histories: 32, rows: 4 };

/**
 * Draws every row of a frame. Each step takes the next row of every history at once, or the same row again where that
 * came out faulty. Gives the rows whose keys still repeat, or that no parent or time suits.
 */
export async function drawHistories(drawing: Drawing, unique: UniqueRows, task: TaskOptions): Promise<Set<number>> {
  const { frame } = drawing;
  const hasFitParents = (row: number) => drawing.choosers.every((one) => one.agrees(frame, Uint32Array.of(row))[0]);
  const keepsNearKeys = nearKeyRation(frame);
  const repeated = new Set<number>();
  const tries = new Uint8Array(frame.rowCount);
  const waiting = Map.groupBy(
    indices(frame.rowCount).filter((row) => frame.places[row] === 0),
    repeatsCousins(frame.plan) ? awaitedRows(frame) : () => -1,
  );
  let open = Uint32Array.from(waiting.get(-1) ?? []);
  while (open.length > 0) {
    await reportProgress(task);
    const rows = open.subarray(0, Math.ceil(open.length / Math.ceil(open.length / STEP_ROWS)));
    const faults = await drawStep(drawing, rows);
    const next: number[] = [];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const isSound = !faults[i] && keepsNearKeys(row);
      const isDone = (isSound || (tries[row] >= TRIES.faulty && hasFitParents(row))) && unique.add(frame, row);
      if (!isDone && tries[row]++ < TRIES.repeated) next.push(row);
      else {
        frame.isDrawn[row] = 1;
        if (frame.left[row] > 0) next.push(row + 1);
        for (const first of waiting.get(row) ?? []) next.push(first);
      }
      if (!isDone && tries[row] > TRIES.repeated) repeated.add(row);
    }
    open = Uint32Array.from([...open.subarray(rows.length), ...next]);
  }
  return repeated.union(new Set(pastWindow(frame)));
}

/** The last rows of histories that have run out of time. Such a date may fit no partition of its table. */
function pastWindow(frame: Frame): Uint32Array {
  const { time } = frame.plan;
  const times = time && frame.field(time.column).isDate ? frame.values.get(time.column) : undefined;
  if (!time || !times) return new Uint32Array();
  return indices(frame.rowCount).filter(
    (row) => frame.places[row] > 0 && Number(times[row] ?? Number.NaN) > time.window[1],
  );
}

/** For the first row of each history in turn, the row that must be drawn before it, or −1. */
function awaitedRows(frame: Frame): (first: number) => number {
  let [awaited, turn] = [-1, 0];
  return (first) => {
    if (cousinCount(frame, first) === 0) [awaited, turn] = [-1, 0];
    else if (++turn <= LEAD.histories) awaited = first - 1 - Math.max(frame.places[first - 1] + 1 - LEAD.rows, 0);
    return awaited;
  };
}
