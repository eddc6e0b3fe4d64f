import type { Domain, Positions } from '../../encode/domain.js';
import { cellReader } from '../../encode/positions.js';
import { REMEMBERED_ROWS } from '../../encode/training.js';
import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { type CellValue, valuesOf } from '../../rules/values.js';
import { EMPTY_KEY, keyTexts, ORPHANED } from '../../schema/related/joins.js';
import { Table } from '../../table/table.js';
import type { FarColumn, Reference } from '../contents.js';
import type { Frame, Rows } from '../frame.js';
import { countName, depthName, isCopied, labelName, pathSource, SOURCES, sourceName, traitName } from '../links.js';
import { Urn } from './urn.js';

/** A feature's cells in a drawn frame. */
export function cellsOf(frame: Frame, name: string, positions = frame.positions[frame.feature(name)]): CellValue[] {
  return valuesOf(cellReader(frame.domains[frame.feature(name)])(positions));
}

/** How many children each row drew. Where the counts are withheld, as among a few parents, each gets about the mean. */
export function drawnCounts(parent: Frame, name: string, mean: number, random: Random): Int32Array {
  const counts = parent.feature(name) < 0 ? new Array(parent.rowCount).fill(null) : cellsOf(parent, name);
  return Int32Array.from(counts, (count) => (typeof count === 'number' ? count : mean + random.uniform()));
}

/** Gives the rows of one table their parents in one frame of another. */
export class ParentChooser {
  private readonly urns = new Map<string, Urn>();
  private readonly groups: Map<string, number[]>;
  private readonly groupOf: string[];
  private readonly counts: Int32Array;
  /** For a copied table: the row of each label, and the rows that have none of their own. */
  private readonly rowOfLabel = new Map<CellValue, number>();
  private readonly unlabelled: number[] = [];

  constructor(
    frame: Frame,
    private readonly reference: Reference,
    private readonly parent: Frame,
    random: Random,
  ) {
    const { link, agreements } = reference;
    const all = indices(parent.rowCount);
    this.groupOf = groupKeys(
      parent,
      agreements.map(({ theirs }) => theirs),
      all,
    );
    this.groups = Map.groupBy(all, (row) => this.groupOf[row]);
    this.counts = drawnCounts(parent, countName(frame.structure, link), frame.plan.rows / parent.plan.rows, random);
    if (!isCopied(parent.structure)) return;
    const labels = new Set(frame.domains[frame.feature(labelName(frame.structure, link))].data.labels);
    const keys = keyTexts(new Table([...parent.columns.values()]), frame.structure.links[link].references);
    for (const [row, key] of keys.entries()) {
      if (key !== undefined && labels.has(key)) this.rowOfLabel.set(key, row);
      else this.unlabelled.push(row);
    }
  }

  /** Chooses for rows whose leading features are drawn, and gives the features that then describe the chosen parents. */
  choose(frame: Frame, rows: Rows, drawn: readonly Positions[], random: Random): [feature: number, Positions][] {
    const { parent, reference } = this;
    const { link, paths, traits, agreements } = reference;
    const { structure } = frame;
    const parents = frame.links[link];
    const read = (name: string) => labelsAt(frame.domains[frame.feature(name)], drawn[frame.feature(name)]);
    const sources = read(sourceName(structure, link));
    const labels = isCopied(parent.structure) ? read(labelName(structure, link)) : undefined;
    const reached = new Map(paths.map((path, index) => [pathSource(index), frame.reach(path, rows).rows]));
    const groups = groupKeys(
      frame,
      agreements.map(({ own }) => own),
      rows,
    );
    const wanted = traits.map((trait) => ({
      own: frame.feature(traitName(structure, link, trait)),
      theirs: parent.feature(trait),
    }));
    const isOnceEach = isUniqueWithOwner(frame, link);

    for (const [i, row] of rows.entries()) {
      const source = sources[i];
      const earlier = parents.subarray(
        row - (isOnceEach ? frame.places[row] : Math.min(frame.places[row], REMEMBERED_ROWS)),
        row,
      );
      let its: number | undefined = reached.get(source ?? '')?.[i];
      if (source === SOURCES.previous) its = earlier.at(-1);
      if (source === SOURCES.earlier) its = earlier[random.integer(earlier.length)];
      if (labels && !(its !== undefined && its >= 0))
        its = this.rowOfLabel.get(labels[i] ?? null) ?? this.unlabelled[random.integer(this.unlabelled.length)];
      if (source === null || source === SOURCES.orphaned) its = source === null ? EMPTY_KEY : ORPHANED;
      else if (its === undefined || its < 0 || this.groupOf[its] !== groups[i]) {
        const cost = (other: number) => {
          if (isOnceEach && earlier.includes(other)) return Number.POSITIVE_INFINITY;
          let total = 0;
          for (const { own, theirs } of wanted)
            total += distance(frame.domains[own], drawn[own][i], parent.positions[theirs][other]);
          return total;
        };
        its = this.take(groups[i], random, cost);
      }
      parents[row] = its;
    }
    const chosen = frame.reach([link], rows).rows;
    return wanted.map(({ own, theirs }) => [
      own,
      drawn[own].map((position, i) => parent.positions[theirs][chosen[i]] ?? position),
    ]);
  }

  /** Fills a link whose parents were drawn after its rows. */
  chooseLate(frame: Frame, random: Random): void {
    const { link, paths, agreements } = this.reference;
    const all = indices(frame.rowCount);
    const parents = frame.links[link];
    const source = frame.feature(sourceName(frame.structure, link));
    const sources = labelsAt(frame.domains[source], frame.positions[source]);
    const groups = groupKeys(
      frame,
      agreements.map(({ own }) => own),
      all,
    );
    const theirs = indices(this.parent.rowCount);
    const back = paths[0] && this.parent.reach(paths[0], theirs).rows;
    const owned = Map.groupBy(back ? theirs : [], (row) => back[row]);
    const open: number[] = [];
    let single: number | undefined;
    for (const row of all) {
      // A source that too few rows have is withheld, and the way back is then the likeliest.
      const own = sources[row] === SOURCES.matched ? undefined : owned.get(row);
      if (sources[row] === null) parents[row] = EMPTY_KEY;
      else if (sources[row] === SOURCES.orphaned) parents[row] = ORPHANED;
      else if (sources[row] === SOURCES.itself) parents[row] = row;
      else if (sources[row] === SOURCES.rowBefore && frame.places[row] > 0) parents[row] = row - 1;
      else if (own) parents[row] = own[random.integer(own.length)];
      else if (sources[row] !== SOURCES.mutual) open.push(row);
      else if (single === undefined) single = row;
      else [parents[row], parents[single], single] = [single, row, undefined];
    }
    if (single !== undefined) open.push(single);
    if (this.parent === frame) this.chooseAbove(frame, open, groups, random);
    else for (const row of open) parents[row] = this.take(groups[row], random);
  }

  /** Each row gets its parent from the level above its own, so that depth and fan-out are kept and no loop arises. */
  private chooseAbove(frame: Frame, rows: readonly number[], groups: readonly string[], random: Random): void {
    const { link } = this.reference;
    const parents = frame.links[link];
    const mayBeEmpty = frame.domains[frame.feature(sourceName(frame.structure, link))].data.labels.includes(null);
    const depths = cellsOf(frame, depthName(frame.structure, link));
    const isOpen = new Set(rows);
    const tops = Map.groupBy(
      indices(frame.rowCount).filter((row) => !isOpen.has(row)),
      (row) => groups[row],
    );
    for (const [group, members] of Map.groupBy(rows, (row) => groups[row])) {
      const levels = Map.groupBy(members, (row, place) => Number(depths[row] ?? Math.floor(Math.log2(place + 2))));
      let above = tops.get(group);
      for (const [, level] of [...levels].sort(([a], [b]) => a - b)) {
        if (!above) {
          above = level.splice(0, 1);
          parents[above[0]] = mayBeEmpty ? EMPTY_KEY : above[0];
        }
        const urn = new Urn(above, this.counts);
        for (const row of level) parents[row] = urn.take(random);
        if (level.length > 0) above = level;
      }
    }
  }

  private take(group: string, random: Random, cost?: (parent: number) => number): number {
    if (this.parent.rowCount === 0) return EMPTY_KEY;
    const key = this.groups.has(group) ? group : this.groupOf[0];
    return this.urns
      .getOrInsertComputed(key, () => new Urn(this.groups.get(key) ?? [], this.counts))
      .take(random, cost);
  }

  /** Whether each row has what it must have in common with its parent. None can where no parent has it. */
  agrees(frame: Frame, rows: Rows): boolean[] {
    const { link, agreements } = this.reference;
    const groups = groupKeys(
      frame,
      agreements.map(({ own }) => own),
      rows,
    );
    return Array.from(
      rows,
      (row, i) => frame.links[link][row] < 0 || this.groupOf[frame.links[link][row]] === groups[i],
    );
  }
}

/** A label that is withheld, and so stands for any, is undefined. */
function labelsAt({ data }: Domain, positions: Positions): (string | null | undefined)[] {
  return Array.from(positions, (position) => data.labels[Math.floor(position)]);
}

function groupKeys(frame: Frame, columns: readonly FarColumn[], rows: Rows): string[] {
  const cells = columns.map((column) => frame.cellsAt(column, rows));
  return Array.from(rows, (_, i) => cells.map((column) => column[i]).join('\0'));
}

function isUniqueWithOwner({ structure: { key, unique, links }, ownerLink }: Frame, link: number): boolean {
  const pair = [...links[link].columns, ...(ownerLink === undefined ? [] : links[ownerLink].columns)];
  return [...(key ? [key] : []), ...unique].some((group) => group.every((column) => pair.includes(column)));
}

/** The squared difference in rank between two numbers. Labels are equal or far apart. */
function distance(domain: Domain, a: number, b: number): number {
  if (Math.floor(a) === Math.floor(b) || Number.isNaN(b)) return 0;
  if (a >= domain.numberPieces || b >= domain.numberPieces) return 0.25;
  return ((domain.massAt(a) - domain.massAt(b)) / domain.numberMass) ** 2;
}
