import { fitDomain } from '../../encode/fit-domain.js';
import { REMEMBERED_ROWS } from '../../encode/training.js';
import { indices, mean } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import type { Field } from '../../rules/fields.js';
import { areComparable } from '../../rules/kinds/order.js';
import { type CellValue, featureOf } from '../../rules/values.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { Crowd, kindsOf } from '../../schema/people/people.js';
import type { Balance, Move } from '../contents.js';
import type { Frame } from '../frame.js';
import { datesAs, endsBefore, stepsOf } from '../moves.js';
import type { RealTable } from './read.js';

/** Searches look at so many rows, and believe nothing that rests on fewer than `least`. */
const ROWS = { most: 4000, least: 20 };
/** A number is slow if it moves by under this share of what lies between two unrelated rows. */
const SLOW = 0.25;
/** Whole numbers with no more values than this have a token each, and need no help to stay where they are. */
const FEW_VALUES = 32;
/** The share of rows that a balance, a counter or a bound must hold in. The rest are slips and corrections. */
const HOLDS = { balance: 0.9, counter: 0.95, bound: 0.99 };
/** An anchor must lie nearer to the first times than this share of their own spread. */
const NEAR = 0.6;
/** Values recur if this share of the rows more than by chance repeats one that under `rare` of all rows have. */
const RECURRING = { share: 0.04, rare: 0.03 };
/** With so many rows and so few labels, the generator's own recall brings them back, and the row's other cells agree. */
const RECALLED = { rows: 12_000, labels: 200 };
/** The least time for some rows is this quantile of the real spans, which so many people must have. */
const PACE = { level: 0.01, people: 10 };
/** The share of histories that must last to the window's end for that to be learned by itself. */
const LEAST_CENSORED = 0.02;
/** Pairs of terms are looked for among so many columns. */
const MOST_TERMS = 12;

/** Finds how a table's rows follow each other, and writes it into the plan. */
export function planHistories(real: RealTable, keepRare: boolean): void {
  const { frame } = real;
  const { plan } = frame;
  const own = frame.fields.filter(({ name, codec }) => frame.values.has(name) && !codec.replaced);
  const numbers = own.filter(({ isNumber }) => isNumber);
  const timeField = numbers.find(({ name }) => name === frame.structure.order);
  plan.time = timeField && timeMove(real, timeField, keepRare);
  const later = sampleOf(indices(frame.rowCount).filter((row) => frame.places[row] > 0));
  plan.hasHistories = later.length >= ROWS.least;
  if (!plan.hasHistories) return;

  const amounts = numbers.filter((field) => !field.clock && field !== timeField);
  const isBalance = (name: string) => plan.balances.some(({ column }) => column === name);
  for (const field of amounts) {
    if (plan.balances.some(({ terms }) => terms.some(({ column }) => column === field.name))) continue;
    const others = amounts.filter((other) => other !== field && !isBalance(other.name));
    const balance = findBalance(real, field, others, own, later);
    if (balance) plan.balances.push({ ...balance, domain: domainOf(real, field, keepRare).data });
  }
  const free = own.filter((field) => field !== timeField && !isBalance(field.name));
  plan.slow = free
    .filter(({ name }) => !plan.time || !endsBefore(plan, plan.time).some(({ column }) => column === name))
    .filter((field) => field.isNumber && isSlow(frame, field, later))
    .flatMap((field) => plainMove(real, field, keepRare) ?? []);
  const replaced = frame.fields.filter(({ name, codec }) => codec.replaced && frame.columns.has(name));
  plan.recurring = [...free, ...replaced]
    .filter(({ name }) => !plan.slow.some(({ column }) => column === name) && recurs(frame, name, later))
    .map(({ name }) => name);
}

/** Whether each row's value is among its history's earlier ones. */
export function isRepeat(frame: Frame, values: readonly CellValue[], row: number, value = values[row]): boolean {
  for (let back = Math.min(frame.places[row], REMEMBERED_ROWS); back > 0; back--) {
    if (values[row - back] === value) return value !== null;
  }
  return false;
}

/** Whether a row's history goes on until the window closes. */
export function lastsToEnd(frame: Frame, { column, window }: Move, row: number): boolean {
  return Number(frame.values.get(column)?.[row + frame.left[row]] ?? Number.NaN) >= window[1];
}

export function sampleOf(rows: Uint32Array): Uint32Array {
  return new Random('related').choose(rows.length, ROWS.most).map((place) => rows[place]);
}

export function spreadOf(sorted: Float64Array): number {
  return quantile(sorted, 0.9) - quantile(sorted, 0.1);
}

function domainOf({ frame, people }: RealTable, field: Field, keepRare: boolean) {
  const model = { kind: 'number', name: field.name, values: new Float64Array(), precision: field.precision } as const;
  const feature = featureOf(model, frame.values.get(field.name) ?? []);
  return fitDomain(feature, people, keepRare, new Random('window', field.name));
}

function plainMove(real: RealTable, field: Field, keepRare: boolean): Move | undefined {
  const { lows, highs } = domainOf(real, field, keepRare).data;
  if (lows.length === 0) return undefined;
  return { column: field.name, window: [lows[0], Math.max(...highs)], pace: [], after: [], before: [] };
}

/** The time, with the dates of other tables that bound it and the one that its first values lie nearest to. */
function timeMove(real: RealTable, field: Field, keepRare: boolean): Move | undefined {
  const { frame } = real;
  const move = plainMove(real, field, keepRare);
  if (!move) return undefined;
  move.pace = paceOf(real, field);
  const isYear = !field.clock && move.window[0] >= 1000 && move.window[1] <= 3000;
  const rows = sampleOf(indices(frame.rowCount));
  const firsts = sampleOf(indices(frame.rowCount).filter((row) => frame.places[row] === 0));
  const lasting = firsts.filter((row) => lastsToEnd(frame, move, row));
  const share = lasting.length / firsts.length;
  // A line number starts anew in each history, so its largest value is no end of time.
  const isNumbering = !field.clock && !isYear;
  move.isCensored = (!isNumbering && lasting.length >= ROWS.least && share >= LEAST_CENSORED) || undefined;
  const offsets = (given: string, from: Uint32Array) => {
    const bases = datesAs(field, frame, given, from);
    return sortedNumbers(frame.numbersAt(field.name, from).map((time, i) => time - bases[i]));
  };
  let nearest = Number.POSITIVE_INFINITY;
  for (const { name, path, column } of frame.plan.given) {
    const other = frame.field(name);
    const isLike = field.clock ? areComparable(field, other) : isYear && (other.isDate || other.isNumber);
    if (!path && field.isDate && other.clock === field.clock) {
      const gaps = offsets(name, rows);
      const own = frame.numbersAt(column, rows);
      const ends = frame.numbersAt(field.name, rows).filter((time, i) => own[i] > time).length;
      if (gaps.length >= ROWS.least && quantile(gaps, 1 - HOLDS.bound) >= 0 && ends > rows.length / 4)
        move.after.push(name);
    }
    // A row's other parents are chosen along with its time.
    if (!isLike || !path?.every((step) => step < 0)) continue;
    const all = offsets(name, rows);
    if (all.length < ROWS.least || (isYear && Math.abs(quantile(all, 0.5)) > 150)) continue;
    const isAfter = quantile(all, 1 - HOLDS.bound) >= 0;
    if (isAfter) move.after.push(name);
    if (quantile(all, HOLDS.bound) <= 0) move.before.push(name);
    const starts = offsets(name, firsts);
    const ownSpread = spreadOf(sortedNumbers(frame.numbersAt(field.name, firsts)));
    const isNear = spreadOf(starts) < (isAfter ? 1 : NEAR) * ownSpread;
    if (starts.length < 0.5 * firsts.length || !isNear || spreadOf(starts) >= nearest) continue;
    [move.anchor, nearest] = [name, spreadOf(starts)];
  }
  return move;
}

/** A long history cannot be squeezed into the last days of the window. This says how much time so many rows need. */
function paceOf({ frame, people }: RealTable, { name }: Field): Move['pace'] {
  const pace: Move['pace'] = [];
  for (let left = 1; ; left = Math.ceil(1.5 * left)) {
    const rows = sampleOf(indices(frame.rowCount).filter((row) => frame.left[row] >= left));
    if (!new Crowd(kindsOf(people), PACE.people).reaches([...rows])) return pace;
    const ends = frame.numbersAt(
      name,
      rows.map((row) => row + left),
    );
    const spans = sortedNumbers(frame.numbersAt(name, rows).map((time, i) => ends[i] - time));
    const least = spans[Math.floor(PACE.level * spans.length)] || 0;
    // Rounded down, it is nobody's own span.
    const unit = Math.max(10 ** (Math.floor(Math.log10(least)) - 1), frame.field(name).step(1));
    pace.push([left, Math.max(unit * Math.floor(least / unit), pace.at(-1)?.[1] ?? 0)]);
  }
}

function changesOf(frame: Frame, name: string, rows: Uint32Array): Float64Array {
  const before = frame.numbersAt(name, frame.before(rows));
  return frame.numbersAt(name, rows).map((value, i) => value - before[i]);
}

function isSlow(frame: Frame, { name }: Field, rows: Uint32Array): boolean {
  const changes = sortedNumbers(changesOf(frame, name, rows));
  if (changes.length < ROWS.least) return false;
  const usual = quantile(changes, 0.5);
  if (usual !== 0 && changes.filter((change) => change === usual).length >= HOLDS.counter * changes.length) return true;
  const values = frame.numbersAt(name, rows);
  // In ranks, a few huge values cannot make the rest look still.
  const sorted = sortedNumbers(values);
  const apart = (others: Float64Array) =>
    mean(
      values
        .map((value, i) =>
          Number.isNaN(value - others[i])
            ? Number.NaN
            : Math.abs(countAtMost(sorted, value) - countAtMost(sorted, others[i])),
        )
        .filter((distance) => !Number.isNaN(distance)),
    );
  const unrelated = values.map((_, i) => values[(i + 1) % values.length]);
  return (
    new Set(sorted).size > FEW_VALUES && apart(frame.numbersAt(name, frame.before(rows))) < SLOW * apart(unrelated)
  );
}

function recurs(frame: Frame, name: string, rows: Uint32Array): boolean {
  const values = frame.comparable(name);
  const holders = Map.groupBy(rows, (row) => values[row]);
  const { isNumber, codec } = frame.field(name);
  if (!isNumber && !codec.replaced && frame.rowCount > RECALLED.rows && holders.size <= RECALLED.labels) return false;
  let excess = 0;
  for (const [i, row] of rows.entries()) {
    const isRare = (of: number) => (holders.get(values[of])?.length ?? 0) < RECURRING.rare * rows.length;
    const other = rows[(i + 1) % rows.length];
    excess += Number(isRare(row) && isRepeat(frame, values, row));
    excess -= Number(isRare(other) && isRepeat(frame, values, row, values[other]));
  }
  return excess > RECURRING.share * rows.length;
}

/** A column that changes by one other column or by two, whose sign a label may turn, as a withdrawal's does. */
function findBalance(
  { frame, people }: RealTable,
  field: Field,
  amounts: readonly Field[],
  own: readonly Field[],
  later: Uint32Array,
): Omit<Balance, 'domain'> | undefined {
  const rows = untied(frame, later);
  const changes = changesOf(frame, field.name, rows);
  // Balances and amounts are rounded apart.
  const tolerance = 1.01 * field.step(1) * Number(field.step(1) < 1);
  const moved = indices(rows.length).filter((i) => Math.abs(changes[i]) > 0);
  if (moved.length < ROWS.least || new Set(changes).size < COMMON_PEOPLE) return undefined;
  const isClose = (a: number, b: number) =>
    Math.abs(a - b) <= Math.max(tolerance, 1e-3 * Math.abs(b) * Number(tolerance > 0));
  const holds = (test: (i: number) => boolean) => moved.filter(test).length >= HOLDS.balance * moved.length;

  const singles = amounts.map(({ name }) => [{ column: name, sign: 1 as const }]);
  const pairs = singles
    .slice(0, MOST_TERMS)
    .flatMap(([a], place, all) =>
      all.slice(place + 1).flatMap(([b]) => ([1, -1] as const).map((sign) => [a, { ...b, sign }])),
    );
  for (const terms of [...singles, ...pairs]) {
    const steps = stepsOf(frame, { terms }, rows);
    if (!holds((i) => isClose(Math.abs(changes[i]), Math.abs(steps[i])))) continue;
    const opposite = terms.map(({ column, sign }) => ({ column, sign: sign > 0 ? (-1 as const) : (1 as const) }));
    const turns = own.map(({ name }) => {
      const labels = frame.valuesAt(name, rows);
      const turned = [...Map.groupBy(moved, (i) => labels[i])].filter(
        ([, members]) =>
          members.filter((i) => changes[i] * steps[i] < 0).length > members.length / 2 &&
          new Crowd(kindsOf(people)).reaches(members.map((i) => rows[i])),
      );
      return {
        terms,
        turn: { column: name, labels: turned.map(([label]) => (label === null ? null : String(label))) },
      };
    });
    for (const found of [{ terms }, { terms: opposite }, ...turns]) {
      const signed = stepsOf(frame, found, rows);
      if (!holds((i) => isClose(changes[i], signed[i]))) continue;
      const firsts = sampleOf(indices(frame.rowCount).filter((row) => frame.places[row] === 0));
      const first = stepsOf(frame, found, firsts);
      const fromZero = frame.numbersAt(field.name, firsts).filter((value, i) => isClose(value, first[i]));
      return { column: field.name, ...found, opensAtZero: fromZero.length >= HOLDS.balance * firsts.length };
    }
  }
  return undefined;
}

/** Files list the rows of one day in any order, so rows beside such a tie are left out where enough others remain. */
function untied(frame: Frame, rows: Uint32Array): Uint32Array {
  const times = frame.plan.time && frame.values.get(frame.plan.time.column);
  const isTied = (row: number) => frame.places[row] > 0 && times?.[row] === times?.[row - 1];
  const clear = rows.filter((row) => !isTied(row - 1) && !isTied(row) && !isTied(row + 1));
  return times && clear.length >= 5 * ROWS.least ? clear : rows;
}
