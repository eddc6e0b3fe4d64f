import { indices } from '../../math/arrays.js';
import { sortedNumbers } from '../../math/sorting.js';
import { EMPTY_KEY } from '../../schema/related/joins.js';
import { boundTest, emptyLinksBefore, isKeyBelow } from '../bounds.js';
import type { Bound, Reference } from '../contents.js';
import type { Frame } from '../frame.js';
import { isCopied, isInformative } from '../links.js';
import { datesAs } from '../moves.js';
import { sampleOf, spreadOf } from './histories.js';

/** A bound must hold in this share of the rows, and chance must break it in `broken` of them more. */
const HOLDS = { share: 0.99, broken: 5 };
/** A time is close to a parent's date if the gaps of so many rows spread over under this share of what chance gives. */
const CLOSE = { share: 0.4, rows: 20 };
/** So many pairs have the lesser key first by chance once in a thousand times. */
const LEAST_PAIRS = 10;

/** Finds what limits a row's parents: their dates, the order of two keys, and which of its other links are empty. */
export function planLimits(frame: Frame): void {
  for (const reference of frame.plan.references) {
    const linked = sampleOf(indices(frame.rowCount).filter((row) => frame.links[reference.link][row] >= 0));
    reference.bounds = boundsOf(frame, reference, linked);
    reference.since = reference.isLate ? undefined : closeDate(frame, reference, linked);
    reference.presence = reference.isLate ? [] : presenceOf(frame, reference);
    reference.pair = reference.isLate ? undefined : pairOf(frame, reference, linked);
  }
}

function boundsOf(frame: Frame, { link, isLate }: Reference, rows: Uint32Array): Bound[] {
  const parent = frame.beyond(link) as Frame;
  if (!isInformative(parent)) return [];
  // Rules mend a row's other dates once its parents are known, but its time is settled along with them.
  const own = datesOf(frame).filter((name) => isLate || name === frame.structure.order);
  const parents = frame.reach([link], rows).rows;
  return own
    .flatMap((one) =>
      datesOf(parent).flatMap((theirs) => ([1, -1] as const).map((side) => ({ own: one, theirs, side }))),
    )
    .filter((bound) => {
      const holds = boundTest(frame, parent, bound);
      const times = frame.numbersAt(bound.own, rows);
      const broken = (shift: number) =>
        times.filter((time, i) => !holds(time, parents[(i + shift) % parents.length])).length;
      const slips = (1 - HOLDS.share) * rows.length;
      return broken(0) <= slips && broken(1) >= 2 * slips + HOLDS.broken;
    });
}

function datesOf({ fields, values, plan }: Frame): string[] {
  return fields
    .filter(({ name, isDate }) => isDate && values.has(name) && !plan.totals.some(({ column }) => column === name))
    .map(({ name }) => name);
}

/** The parent's date that a row's time is nearest to, if that is far nearer than another parent's would be. */
function closeDate(frame: Frame, { link }: Reference, rows: Uint32Array): string | undefined {
  const parent = frame.beyond(link) as Frame;
  const time = datesOf(frame).find((name) => name === frame.structure.order);
  if (!time || !isInformative(parent) || isCopied(parent.structure)) return undefined;
  const times = frame.numbersAt(time, rows);
  const spreads = datesOf(parent).map((name) => {
    const dates = datesAs(frame.field(time), parent, name, frame.reach([link], rows).rows);
    const [own, others] = [0, 1].map((shift) =>
      sortedNumbers(times.map((time, i) => time - dates[(i + shift) % dates.length])),
    );
    return { name, share: own.length < CLOSE.rows ? 1 : spreadOf(own) / spreadOf(others) };
  });
  return spreads.filter(({ share }) => share < CLOSE.share).sort((a, b) => a.share - b.share)[0]?.name;
}

/** As where a note is on either a patient or a visit, and never on both. */
function presenceOf(frame: Frame, { link }: Reference): Reference['presence'] {
  const emptyBefore = emptyLinksBefore(frame, link);
  const isEmpty = (row: number) => frame.links[link][row] === EMPTY_KEY;
  const all = indices(frame.rowCount);
  const share = all.filter(isEmpty).length / all.length;
  return [...Map.groupBy(all, (row) => emptyBefore(row).join()).values()].flatMap((rows) => {
    const usual = isEmpty(rows[0]);
    const isSettled =
      rows.length * (usual ? 1 - share : share) >= HOLDS.broken && rows.every((row) => isEmpty(row) === usual);
    return isSettled ? { empty: emptyBefore(rows[0]), isEmpty: usual } : [];
  });
}

/** Another link to the same table, if the two keys are always in the same order, as those of a friendship may be. */
function pairOf(frame: Frame, { link, apart }: Reference, rows: Uint32Array): Reference['pair'] {
  const { links } = frame.structure;
  const others = apart.flatMap((path) => (path.length > 1 ? [] : path[0] < 0 ? (frame.ownerLink ?? []) : path[0]));
  for (const other of others) {
    const both = rows.filter((row) => frame.links[other][row] >= 0);
    if (both.length < LEAST_PAIRS || links[link].columns.length + links[other].columns.length > 2) continue;
    for (const pair of [
      [other, link],
      [link, other],
    ] as [number, number][])
      if (isKeyBelow(frame, pair, both).every(Boolean)) return pair;
  }
  return undefined;
}
