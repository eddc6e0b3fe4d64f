import { Bins } from '../../encode/bins.js';
import type { Domain, Positions } from '../../encode/domain.js';
import { REMEMBERED_ROWS } from '../../encode/training.js';
import { countCodes, indices, sum } from '../../math/arrays.js';
import { EMPTY_KEY, ORPHANED } from '../../schema/related/joins.js';
import { OWNER, type Path, type Reference } from '../contents.js';
import { varying } from '../context.js';
import { cousinsWithSame } from '../cousins.js';
import { type Frame, positionsAt, type Rows } from '../frame.js';
import { isCopied, isInformative, isOwnership, pathSource, SOURCES } from '../links.js';
import { sampleOf } from './histories.js';

const LONGEST_PATH = 3;
/** Another way to a parent counts if this share of the rows more than by chance takes it, and so many rows. */
const BEYOND_CHANCE = { share: 0.03, rows: 5 };
/** Two ways agree if they do in this share of the rows where chance would part them. */
const AGREES = 0.99;
/** Rows choose their first or last child if this share of them does. By chance half at most would. */
const AT_AN_END = 0.7;
/** A parent is matched by so many features at most, which must be tied to the row by this Cramér's V. */
const TRAITS = { most: 4, tie: 0.1, levels: 6 };

/** Lists a table's links other than those of ownership, with the other ways by which its rows reach each parent. */
export function planReferences(frame: Frame): void {
  const { structure, frames } = frame.world;
  const order = [...frames.keys()];
  const rows = sampleOf(indices(frame.rowCount));
  const { references } = frame.plan;
  const links = frame.structure.links.map(({ parent }, link) => {
    const turn = order.indexOf(parent);
    return { link, turn, isLate: turn >= order.indexOf(frame.name) };
  });
  // A parent that was drawn later knows more, and may settle the others. Late links are filled last, and agree with all.
  for (const { link, isLate } of links.toSorted((a, b) => Number(a.isLate) - Number(b.isLate) || b.turn - a.turn)) {
    if (isOwnership(structure, frame.name, link)) continue;
    const linked = rows.filter((row) => frame.links[link][row] >= 0);
    const parents = frame.reach([link], linked).rows;
    const known = pathsFrom(frame);
    const ways = (isLate ? [] : known).flatMap((path) => {
      const other = frame.reach(path, linked);
      return other.frame === frame.beyond(link) ? { path, ...agreement(parents, other.rows) } : [];
    });
    const least = Math.max(BEYOND_CHANCE.share * linked.length, BEYOND_CHANCE.rows);
    // Among many parents chance alone keeps two keys apart, so a CHECK that they differ would not show.
    const apart = ways.filter(
      ({ path, agreeing, chance }) => agreeing === 0 && (path.length === 1 || chance >= BEYOND_CHANCE.rows),
    );
    references.push({
      link,
      isLate,
      paths: ways.filter(({ agreeing, chance }) => agreeing - chance >= least).map(({ path }) => path),
      apart: apart.map(({ path }) => path),
      agreements: agreementsOf(frame, link, known, linked),
      bounds: [],
      presence: [],
      traits: [],
    });
  }
}

/** Adds the ways back from late parents, which are known only once every table has its references. */
export function planWaysBack(frame: Frame): void {
  for (const reference of frame.plan.references) {
    const parent = frame.beyond(reference.link) as Frame;
    if (!reference.isLate || parent === frame) continue;
    const rows = indices(frame.rowCount).filter((row) => frame.links[reference.link][row] >= 0);
    const parents = frame.reach([reference.link], rows).rows;
    reference.paths = pathsFrom(parent)
      .filter((path) => {
        const back = parent.reach(path, parents);
        if (back.frame !== frame) return false;
        // Few employees head a department, but those who do belong to it.
        const having = new Set(parent.reach(path, indices(parent.rowCount)).rows);
        return agreement(rows, back.rows).agreeing > rows.filter((row) => having.has(row)).length / 2;
      })
      .slice(0, 1);
  }
}

/** Where each real row's parent comes from, as `SOURCES` names it. */
export function realSources(frame: Frame, { link, isLate, paths, followsCousins }: Reference): (string | null)[] {
  const parents = frame.links[link];
  const parent = frame.beyond(link) as Frame;
  const reached = isLate ? [] : paths.map((path) => frame.reach(path, indices(parents.length)));
  const wayBack = isLate && paths[0] && sourcesBack(parents, parent.reach(paths[0], indices(parent.rowCount)).rows);
  const cousins = followsCousins ? cousinsWithSame(frame, [...parents]) : [];
  return Array.from(parents, (its, row) => {
    if (its === EMPTY_KEY) return null;
    if (its === ORPHANED) return SOURCES.orphaned;
    if (parent === frame) {
      if (its === row) return SOURCES.itself;
      if (parents[its] === row) return SOURCES.mutual;
      return its === row - 1 && frame.places[row] > 0 ? SOURCES.rowBefore : SOURCES.matched;
    }
    if (isLate) return wayBack ? wayBack[row] : SOURCES.matched;
    const path = reached.findIndex(({ rows }) => rows[row] === its);
    if (path >= 0) return pathSource(path);
    const earlier = parents.subarray(row - Math.min(frame.places[row], REMEMBERED_ROWS), row);
    if (earlier.includes(its)) return earlier.at(-1) === its ? SOURCES.previous : SOURCES.earlier;
    return cousins[row] >= 0 ? SOURCES.cousin : SOURCES.matched;
  });
}

/**
 * Whether each row's parent is one of those that lead `back` to it, and which. A row that had no choice gets the usual
 * answer, so that a habit without exceptions needs no learning.
 */
function sourcesBack(parents: Int32Array, back: Rows): string[] {
  const owned = Map.groupBy(indices(back.length), (row) => back[row]);
  const possible = Array.from(parents, (its, row): string[] => {
    const own = its < 0 ? undefined : owned.get(row);
    if (!own) return [];
    if (back[its] !== row) return [SOURCES.matched];
    return [SOURCES.owned, ...(its === own[0] ? [SOURCES.first] : []), ...(its === own.at(-1) ? [SOURCES.last] : [])];
  });
  const choosing = possible.filter(({ length }) => length === 1 || length === 2);
  const usual =
    [SOURCES.last, SOURCES.first].find(
      (end) => choosing.filter((ways) => ways.includes(end)).length > AT_AN_END * choosing.length,
    ) ?? SOURCES.owned;
  return possible.map((ways) => (ways.length === 0 || ways.includes(usual) ? usual : ways[0]));
}

/** How many links lead up from each row of a table that refers to itself. A loop ends the count. */
export function realDepths(parents: Int32Array): Float64Array {
  const depths = new Float64Array(parents.length).fill(-1);
  for (let start = 0; start < parents.length; start++) {
    const chain: number[] = [];
    let row = start;
    for (; row >= 0 && depths[row] < 0; row = parents[row]) {
      depths[row] = 0;
      chain.push(row);
    }
    let depth = row < 0 || chain.includes(row) ? -1 : depths[row];
    for (const member of chain.toReversed()) depths[member] = ++depth;
  }
  return depths;
}

/** The parent's features that are most closely tied to any of the row's. */
export function traitsFor(frame: Frame, { link, isLate }: Reference, own: readonly [Domain, Positions][]): string[] {
  const parent = frame.beyond(link) as Frame;
  if (isLate || isCopied(parent.structure) || !isInformative(parent)) return [];
  const rows = sampleOf(indices(frame.rowCount).filter((row) => frame.links[link][row] >= 0));
  const parents = frame.reach([link], rows).rows;
  const ownLevels = own.map(([domain, positions]) => levelsOf(domain, positionsAt(positions, rows)));
  return varying(parent)
    .map((index) => {
      const levels = levelsOf(parent.domains[index], positionsAt(parent.positions[index], parents));
      return {
        name: parent.domains[index].data.name,
        tie: Math.max(0, ...ownLevels.map((other) => cramersV(levels, other))),
      };
    })
    .filter(({ tie }) => tie >= TRAITS.tie)
    .sort((a, b) => b.tie - a.tie)
    .slice(0, TRAITS.most)
    .map(({ name }) => name);
}

/** Every path of settled links, the shortest first. Of the table's own links, only those planned so far are settled. */
function pathsFrom(frame: Frame): Path[] {
  const paths: Path[] = [[]];
  for (const path of paths) {
    const { frame: end } = frame.reach(path, new Int32Array());
    if (path.length === LONGEST_PATH) continue;
    if (end.beyond(OWNER)) paths.push([...path, OWNER]);
    for (const { link, isLate } of end.plan.references) if (!isLate) paths.push([...path, link]);
  }
  return paths.slice(1);
}

/** What a row and its parent must have in common: a column of two links, or a third table's row, such as a branch. */
function agreementsOf(frame: Frame, link: number, known: readonly Path[], rows: Uint32Array): Reference['agreements'] {
  const parent = frame.beyond(link) as Frame;
  const { links } = frame.structure;
  const settled = [frame.ownerLink, ...frame.plan.references.flatMap((one) => (one.isLate ? [] : [one.link]))];
  const shared = links[link].columns.flatMap((column, place) => {
    const other = settled.find((one) => one !== undefined && links[one].columns.includes(column));
    if (other === undefined) return [];
    const own = { path: [other], column: links[other].references[links[other].columns.indexOf(column)] };
    return [{ own, theirs: { path: [], column: links[link].references[place] } }];
  });
  const parents = frame.reach([link], rows).rows;
  const third = pathsFrom(parent).flatMap((theirPath) => {
    const theirs = parent.reach(theirPath, parents);
    const path = known.find((ownPath) => {
      const own = frame.reach(ownPath, rows);
      const { agreeing, chance } = agreement(own.rows, theirs.rows);
      const open = rows.length - chance;
      return own.frame === theirs.frame && open >= 2 * BEYOND_CHANCE.rows && agreeing - chance >= AGREES * open;
    });
    const key = path ? (theirs.frame.structure.key ?? []) : [];
    return key.map((column) => ({ own: { path: path ?? [], column }, theirs: { path: theirPath, column } }));
  });
  return [...shared, ...third];
}

/** In how many places two lists of rows agree, and in how many they would if they were shuffled. */
function agreement(a: ArrayLike<number>, b: ArrayLike<number>) {
  const counts = new Map<number, number>();
  for (let i = 0; i < a.length; i++) counts.set(a[i], (counts.get(a[i]) ?? 0) + 1);
  let [agreeing, chance] = [0, 0];
  for (let i = 0; i < a.length; i++) {
    if (b[i] < 0) continue;
    agreeing += Number(a[i] === b[i]);
    chance += (counts.get(b[i]) ?? 0) / a.length;
  }
  return { agreeing, chance };
}

/** A feature in a few levels, of which 0 is for withheld cells. */
export function levelsOf(domain: Domain, positions: Positions): Int32Array {
  return Bins.cut(domain, TRAITS.levels, 2 * TRAITS.levels)
    .tokensAt(positions)
    .map((token) => token + 1);
}

/** With the part that chance gives taken off. */
function cramersV(a: Int32Array, b: Int32Array): number {
  const [sizeA, sizeB] = [a, b].map((levels) => Math.max(0, ...levels) + 1);
  const [ofA, ofB] = [countCodes(a, sizeA), countCodes(b, sizeB)];
  const cells = countCodes(
    a.map((level, i) => level * sizeB + b[i]),
    sizeA * sizeB,
  );
  const phi =
    sum(cells.map((count, cell) => count && count ** 2 / (ofA[Math.floor(cell / sizeB)] * ofB[cell % sizeB]))) - 1;
  const [freeA, freeB] = [ofA, ofB].map((counts) => counts.filter(Boolean).length - 1);
  const chance = (freeA * freeB + 3 * Math.sqrt(2 * freeA * freeB)) / a.length;
  return Math.sqrt(Math.max(phi - chance, 0) / Math.max(Math.min(freeA, freeB), 1));
}
