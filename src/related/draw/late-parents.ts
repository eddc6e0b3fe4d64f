import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { EMPTY_KEY, ORPHANED } from '../../schema/related/joins.js';
import type { Frame } from '../frame.js';
import { depthName, isUniqueWithin, SOURCES, sourceName } from '../links.js';
import { cellsOf, labelsAt, type ParentChooser } from './parents.js';
import { anyFree, Urn } from './urn.js';

/** Fills a link whose parents were drawn after its rows, or are its table's own. */
export function chooseLate(frame: Frame, chooser: ParentChooser, random: Random): void {
  const { parent, reference } = chooser;
  const { link, paths } = reference;
  const all = indices(frame.rowCount);
  const parents = frame.links[link];
  const source = frame.feature(sourceName(frame.structure, link));
  const sources = labelsAt(frame.domains[source], frame.positions[source]);
  const mayBeEmpty = frame.domains[source].data.labels.includes(null);
  const groups = chooser.groupsOf(frame, all);
  const theirs = indices(parent.rowCount);
  const back = paths[0] && parent.reach(paths[0], theirs).rows;
  const owned = Map.groupBy(back ? theirs : [], (row) => back[row]);

  const open: number[] = [];
  const singles = new Map<string | undefined, number>();
  for (const row of all) {
    // A source that too few rows have is withheld, and the way back is then the likeliest.
    const own = sources[row] === SOURCES.matched ? undefined : owned.get(row);
    const single = singles.get(groups[row]);
    if (sources[row] === null) parents[row] = EMPTY_KEY;
    else if (sources[row] === SOURCES.orphaned) parents[row] = ORPHANED;
    else if (sources[row] === SOURCES.itself) parents[row] = row;
    else if (sources[row] === SOURCES.rowBefore && frame.places[row] > 0) parents[row] = row - 1;
    else if (own && sources[row] === SOURCES.first) parents[row] = own[0];
    else if (own && sources[row] === SOURCES.last) parents[row] = own[own.length - 1];
    else if (own) parents[row] = own[random.integer(own.length)];
    else if (sources[row] === SOURCES.matched || sources[row] === undefined) open.push(row);
    else if (sources[row] !== SOURCES.mutual) {
      // A row without the rows that it was to choose among has none, rather than someone else's.
      if (!mayBeEmpty) open.push(row);
    } else if (single === undefined) singles.set(groups[row], row);
    else {
      [parents[row], parents[single]] = [single, row];
      singles.delete(groups[row]);
    }
  }
  if (!mayBeEmpty) open.push(...singles.values());

  const taken = isUniqueWithin(frame.structure, [link]) ? new Set(parents) : undefined;
  const suits = chooser.suitability(frame, all);
  const choice: Choice = {
    mayBeEmpty,
    cost: (row) => (other) => (suits(row, other) && !taken?.has(other) ? 0 : Number.POSITIVE_INFINITY),
    settle(row, its) {
      parents[row] = mayBeEmpty && this.cost(row)(its) > 0 ? EMPTY_KEY : its;
      taken?.add(parents[row]);
    },
  };
  if (parent === frame) chooseAbove(frame, chooser, open, groups, choice, random);
  else {
    for (const row of open)
      if (!mayBeEmpty || chooser.hasGroup(groups[row]))
        choice.settle(row, chooser.take(groups[row], random, choice.cost(row)));
  }
}

interface Choice {
  readonly mayBeEmpty: boolean;
  /** Infinite for a parent that the row must not have. */
  cost(row: number): (parent: number) => number;
  /** Gives a row the parent, or none if it must not have that one and may do without. */
  settle(row: number, parent: number): void;
}

/** Each row gets its parent from the level above its own, so that depth and fan-out are kept and no loop arises. */
function chooseAbove(
  frame: Frame,
  { reference: { link }, counts }: ParentChooser,
  rows: readonly number[],
  groups: readonly (string | undefined)[],
  choice: Choice,
  random: Random,
): void {
  const depths = cellsOf(frame, depthName(frame.structure, link));
  const isOpen = new Set(rows);
  const tops = Map.groupBy(
    indices(frame.rowCount).filter((row) => !isOpen.has(row)),
    (row) => groups[row],
  );
  for (const [group, members] of Map.groupBy(rows, (row) => groups[row])) {
    const levels = Map.groupBy(members, (row, place) => Number(depths[row] ?? Math.floor(Math.log2(place + 2))));
    let above = tops.get(group);
    const placed = [...(above ?? [])];
    for (const [, level] of [...levels].sort(([a], [b]) => a - b)) {
      if (!above) {
        above = level.splice(0, 1);
        placed.push(above[0]);
        frame.links[link][above[0]] = choice.mayBeEmpty ? EMPTY_KEY : above[0];
      }
      const urn = new Urn(above, counts);
      for (const row of level) {
        const cost = choice.cost(row);
        const its = urn.take(random, cost);
        choice.settle(row, cost(its) > 0 ? (anyFree(placed, cost, random) ?? its) : its);
        placed.push(row);
      }
      if (level.length > 0) above = level;
    }
  }
}
