import { EMPTY_KEY } from '../schema/related/joins.js';
import type { Bound } from './contents.js';
import type { Frame, Rows } from './frame.js';

/** Whether a row's date suits a parent's. A timestamp meets a date as its day, and a missing one suits any. */
export function boundTest(frame: Frame, parent: Frame, { own, theirs, side }: Bound) {
  const [ownUnit, theirUnit] = [frame.field(own).unit, parent.field(theirs).unit];
  const level = (time: number, unit: number) => (ownUnit === theirUnit ? time : Math.floor(time * unit + 1e-9));
  const dates = parent.values.get(theirs) ?? [];
  return (time: number, row: number): boolean => {
    const date = dates[row];
    return typeof date !== 'number' || !(side * (level(time, ownUnit) - level(date, theirUnit)) < 0);
  };
}

/** Whether each row's first key of two is the lesser, as numbers if both are. */
export function isKeyBelow(frame: Frame, pair: readonly [number, number], rows: Rows): boolean[] {
  const [firsts, seconds] = pair.map((link) =>
    frame.cellsAt({ path: [link], column: frame.structure.links[link].references[0] }, rows),
  );
  return firsts.map((first, i) => {
    const difference = Number(first) - Number(seconds[i]);
    return Number.isNaN(difference) ? String(first) < String(seconds[i]) : difference < 0;
  });
}

/** Lists the empty ones among a row's links that are settled before the given one. */
export function emptyLinksBefore({ ownerLink, plan, links }: Frame, link: number): (row: number) => number[] {
  const chosen = plan.references.map((reference) => reference.link);
  const before = [...(ownerLink === undefined ? [] : [ownerLink]), ...chosen.slice(0, chosen.indexOf(link))];
  return (row) => before.filter((other) => links[other][row] === EMPTY_KEY);
}
