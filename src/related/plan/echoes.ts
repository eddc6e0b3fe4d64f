import { indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { Field } from '../../rules/fields.js';
import type { CellValue } from '../../rules/values.js';
import { Crowd, kindsOf } from '../../schema/people/people.js';
import { type Echo, OWNER } from '../contents.js';
import { cousinCount, cousinsWithSame } from '../cousins.js';
import { rowsByOwner } from '../echoes.js';
import type { Frame } from '../frame.js';
import { isInformative } from '../links.js';
import { DUE } from '../schedule.js';
import { sampleOf } from './histories.js';
import type { RealTable } from './read.js';
import { realDue } from './schedule.js';

/** This share of the rows, and so many, must find their cell in the other table, and `times` as often as by chance. */
const FOUND = { share: 0.03, rows: 10, times: 4 };
/** Of the rows that have cousins, this share more than by chance must repeat one, and so many. */
const COUSINS = { share: 0.1, rows: 30 };
/** Another column comes along if it agrees in this share of those rows. */
const ALONG = 0.9;
/** Pairs of columns are tried on so many rows, against so many of each owner's. The chosen pair meets more. */
const TRIED = { rows: 1000, each: 128, atLast: 4096 };
/** An owner's dates may all be close together, so chance is also judged by the same weekday a week on. */
const WEEK = 7;

interface Side {
  readonly field: Field;
  readonly cells: readonly CellValue[];
}

interface Pair {
  readonly ours: Side;
  readonly other: Side;
}

/** Finds the cells that rows take from other rows, though no key ties the two. */
export function planEchoes(real: RealTable): void {
  const { plan, structure } = real.frame;
  const keys = [structure.key ?? [], ...structure.unique].flatMap((group) => (group.length === 1 ? group : []));
  const taken = new Set([...keys, ...[...plan.slow, ...plan.balances, ...plan.totals].map(({ column }) => column)]);
  planSiblings(real, taken);
  planCousins(real.frame, taken);
}

/** From the owner's rows in earlier tables. */
function planSiblings({ frame, people }: RealTable, taken: Set<string>): void {
  const { plan } = frame;
  const owner = frame.beyond(OWNER);
  const frames = [...frame.world.frames.values()];
  const siblings = frames
    .slice(0, frames.indexOf(frame))
    .filter((other) => owner && other.beyond(OWNER) === owner && isInformative(other))
    // A row that names the other one reaches its cells by that key.
    .filter((other) => !frame.structure.links.some(({ parent }) => parent === other.name));
  if (siblings.length === 0) return;
  const rows = sampleOf(indices(frame.rowCount)).subarray(0, TRIED.rows);
  const own = sidesOf(frame);
  // A row that is due repeats the one before it, which took the cells.
  const due = plan.time && plan.schedule ? realDue(frame, plan.schedule, plan.time.column) : [];

  for (const sibling of siblings) {
    const ofOwner = rowsByOwner(sibling);
    const find = (row: number, { cells }: Side, cell: CellValue, most = TRIED.each) => {
      const { start, count } = ofOwner(frame.owners[row]);
      for (let other = start; cell !== null && other < start + Math.min(count, most); other++)
        if (cells[other] === cell) return other;
      return -1;
    };
    const theirs = sidesOf(sibling);
    const pairs = own
      .filter(({ field }) => !taken.has(field.name))
      .flatMap((ours) => theirs.flatMap((other) => (areAlike(ours.field, other.field) ? { ours, other } : [])));
    const [lead] = pairs
      .flatMap(({ ours, other }) => {
        const found = rows.filter((row) => find(row, other, ours.cells[row]) >= 0);
        if (found.length < Math.max(FOUND.share * rows.length, FOUND.rows)) return [];
        const strangers = rows.filter((row, i) => find(row, other, ours.cells[rows[(i + 1) % rows.length]]) >= 0);
        const later = (row: number) => Number(ours.cells[row] ?? Number.NaN) + WEEK / ours.field.unit;
        const weekOn = ours.field.isDate ? rows.filter((row) => find(row, other, later(row)) >= 0) : [];
        const chance = Math.max(strangers.length, weekOn.length);
        const isReal = found.length >= FOUND.times * chance && new Crowd(kindsOf(people)).reaches([...found]);
        return isReal ? { ours, other, excess: found.length - FOUND.times * chance } : [];
      })
      .sort((a, b) => b.excess - a.excess);
    if (!lead) continue;

    const echoed = Int32Array.from(lead.ours.cells, (cell, row) =>
      due[row] === DUE.now ? -1 : find(row, lead.other, cell, TRIED.atLast),
    );
    addEcho(frame, sibling, [lead, ...pairs], echoed, taken);
  }
}

/** One link or label that comes back from one of the owner's rows to the next, as a patient's drugs do over her visits. */
function planCousins(frame: Frame, taken: Set<string>): void {
  const having = indices(frame.rowCount).filter((row) => cousinCount(frame, row) > 0).length;
  if (having === 0) return;
  const shuffled = new Random('cousins').choose(frame.rowCount);
  const excessOf = (cells: readonly unknown[]) => {
    const [found, chance] = [cells, Array.from(shuffled, (row) => cells[row])].map(
      (some) => cousinsWithSame(frame, some).filter((cousin) => cousin >= 0).length,
    );
    return found - chance;
  };
  const sides = sidesOf(frame).filter(({ field }) => !taken.has(field.name));
  const links = frame.plan.references.filter(({ isLate, paths }) => !isLate && paths.length === 0);
  const [best] = [
    ...links.map((reference) => ({
      reference,
      excess: excessOf(Array.from(frame.links[reference.link], (parent) => (parent < 0 ? null : parent))),
    })),
    ...sides.filter(({ field }) => !field.isNumber).map((side) => ({ side, excess: excessOf(side.cells) })),
  ].sort((a, b) => b.excess - a.excess);
  if (!best || best.excess < Math.max(COUSINS.share * having, COUSINS.rows)) return;
  if ('reference' in best) best.reference.followsCousins = true;
  else {
    const pairs = [best.side, ...sides].map((side) => ({ ours: side, other: side }));
    addEcho(frame, frame, pairs, cousinsWithSame(frame, best.side.cells), taken);
  }
}

/** Adds an echo of the first pair, and of those others that agree in the same rows. */
function addEcho(frame: Frame, source: Frame, pairs: readonly Pair[], echoed: Int32Array, taken: Set<string>): void {
  const rows = sampleOf(indices(frame.rowCount).filter((row) => echoed[row] >= 0));
  const echo: Echo = { table: source.name, pairs: [] };
  for (const [place, { ours, other }] of pairs.entries()) {
    const agreeing = (shift: number) =>
      rows.filter(
        (row, i) =>
          ours.cells[row] !== null && ours.cells[row] === other.cells[echoed[rows[(i + shift) % rows.length]]],
      ).length / rows.length;
    if (taken.has(ours.field.name) || (place > 0 && !(agreeing(0) >= ALONG && agreeing(1) < ALONG))) continue;
    echo.pairs.push({ own: ours.field.name, theirs: other.field.name });
    taken.add(ours.field.name);
  }
  frame.plan.echoes.push(echo);
  frame.echoed.push(echoed);
}

/** A total is worked out last, and is not yet right when another table would read it. */
function sidesOf(frame: Frame): Side[] {
  return frame.fields
    .filter(({ name, codec }) => frame.columns.has(name) && (frame.values.has(name) || codec.replaced))
    .filter(({ name }) => !frame.plan.totals.some(({ column }) => column === name))
    .map((field) => ({ field, cells: frame.comparable(field.name) }));
}

function areAlike(a: Field, b: Field): boolean {
  return a.isNumber === b.isNumber && a.clock === b.clock && Boolean(a.codec.replaced) === Boolean(b.codec.replaced);
}
