// Filling a cell from the rows before and after it, by predictive mean matching among the table's other histories.
import { clamp, mean } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import type { Field } from '../../rules/fields.js';
import { type CellValue, compareValues, countBelow } from '../../rules/values.js';

/** A cell with the nearest known ones in its history. */
interface Window {
  readonly before: CellValue;
  readonly cell: CellValue;
  readonly after: CellValue;
}

/** A cell is drawn from this many windows like its own. With fewer in the table, it is left to the generator. */
const DONORS = 10;
/** Neighbours further away than this many rows say little, and few windows reach so far. */
const FURTHEST = 8;
/** A column follows its neighbours if they leave no more than this share of its spread. */
const MOST_SPREAD = 0.5;

/**
 * The cells of a column that changes slowly or steadily, with the missing ones filled: each lies between its neighbours
 * as a known one does between neighbours like them. Without `random` it is the middle one of those guesses.
 */
export function filledFromNeighbours(
  field: Field,
  cells: readonly CellValue[],
  histories: readonly Uint32Array[],
  random?: Random,
): CellValue[] {
  const isKnown = (cell: CellValue) => (field.isNumber ? typeof cell === 'number' : !field.isBlank(cell));
  const known = cells.map((cell) => (isKnown(cell) ? cell : null));
  const donors = new Map<string, { windows: Window[]; keys: Float64Array }>();
  const donorsAt = (back: number, ahead: number) =>
    donors.getOrInsertComputed(`${back} ${ahead}`, () => {
      const windows = windowsOf(known, histories, back, ahead).sort((a, b) => keyOf(a) - keyOf(b));
      return { windows, keys: Float64Array.from(windows, keyOf) };
    });
  const steps = windowsOf(known, histories, 1, 0);
  const filled = [...cells];
  if (steps.length < DONORS || !followsNeighbours(steps)) return filled;
  const limit = limitOf(field, steps);

  for (const rows of histories) {
    for (const [place, row] of rows.entries()) {
      if (!field.isBlank(cells[row])) continue;
      const [back, ahead] = [-1, 1].map((side) =>
        reachOf((step) => isKnown(filled[rows[place + side * step]] ?? null)),
      );
      const [before, after] = [-back, ahead].map((step) => (step === 0 ? null : filled[rows[place + step]]));
      const { windows, keys } = donorsAt(back, ahead);
      if (back + ahead === 0 || windows.length < DONORS) continue;
      const own = { before, cell: null, after };
      const share = ahead === 0 ? 0 : back === 0 ? 1 : back / (back + ahead);
      const guesses = nearest(keys, keyOf(own), random).map((donor) => guess(own, windows[donor], share));
      const chosen = guesses.sort(compareValues)[guesses.length >> 1];
      if (chosen !== null) filled[row] = typeof chosen === 'number' ? limit(chosen, own) : chosen;
    }
  }
  return filled;
}

/** How many rows away the nearest known cell is, or 0. */
function reachOf(isKnownAt: (step: number) => boolean): number {
  for (let step = 1; step <= FURTHEST; step++) if (isKnownAt(step)) return step;
  return 0;
}

/** Every known cell that has known ones so many rows back and ahead. A reach of 0 leaves that side out. */
function windowsOf(known: readonly CellValue[], histories: readonly Uint32Array[], back: number, ahead: number) {
  const windows: Window[] = [];
  for (const rows of histories) {
    for (let place = back; place + ahead < rows.length; place++) {
      const [before, cell, after] = [known[rows[place - back]], known[rows[place]], known[rows[place + ahead]]];
      if (before !== null && cell !== null && after !== null)
        windows.push({ before: back > 0 ? before : null, cell, after: ahead > 0 ? after : null });
    }
  }
  return windows;
}

/** What windows are matched by: the change across them, or the level of their one neighbour. */
function keyOf({ before, after }: Window): number {
  if (typeof (before ?? after) !== 'number') return Number(before === after);
  return before === null || after === null ? Number(before ?? after) : Number(after) - Number(before);
}

function followsNeighbours(steps: readonly Window[]): boolean {
  const strangers = steps.map(({ cell }, step) => ({
    cell,
    before: steps[(step + (steps.length >> 1)) % steps.length].before,
  }));
  const [own, byChance] = [steps, strangers].map((pairs) => {
    if (typeof pairs[0].cell !== 'number') return mean(pairs.map(({ before, cell }) => Number(before !== cell)));
    const changes = pairs.map(({ before, cell }) => Number(cell) - Number(before));
    const drift = mean(changes);
    return mean(changes.map((change) => Math.abs(change - drift)));
  });
  return own < MOST_SPREAD * byChance;
}

/** The places of the keys around one, and of all that equal it: one at random, or an even choice of them. */
function nearest(keys: Float64Array, key: number, random?: Random): number[] {
  const end = countAtMost(keys, key);
  const start = countBelow(keys, key);
  const count = Math.max(end - start, DONORS);
  const first = clamp((start + end - count) >> 1, 0, keys.length - count);
  if (random) return [first + random.integer(count)];
  return Array.from({ length: DONORS }, (_, place) => first + Math.floor((place * count) / DONORS));
}

/** Nothing where the donor's label is neither of its neighbours'. `share` is how far along the window the cell lies. */
function guess(own: Window, donor: Window, share: number): CellValue {
  if (typeof donor.cell !== 'number') {
    return donor.cell === donor.before ? own.before : donor.cell === donor.after ? own.after : null;
  }
  const shift = (side: 'before' | 'after') => Number(own[side]) - Number(donor[side]);
  return donor.cell + (1 - share) * shift('before') + share * shift('after');
}

/** Keeps a number on the column's step and sign, and between its neighbours where the column only rises or only falls. */
function limitOf(field: Field, steps: readonly Window[]): (value: number, window: Window) => number {
  const isOneWay = [1, -1].some((side) =>
    steps.every(({ before, cell }) => side * (Number(cell) - Number(before)) >= 0),
  );
  const least = steps.some(({ cell }) => Number(cell) < 0) ? -Infinity : 0;
  return (value, { before, after }) => {
    if (!isOneWay || before === null || after === null) return field.round(Math.max(value, least));
    const [a, b] = [Number(before), Number(after)];
    return field.round(clamp(value, Math.min(a, b), Math.max(a, b)));
  };
}
