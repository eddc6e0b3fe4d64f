import { InputError } from '../../base/errors.js';
import type { Domain, Positions } from '../../encode/domain.js';
import { cellReader } from '../../encode/positions.js';
import { REMEMBERED_ROWS } from '../../encode/training.js';
import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { type CellValue, tester, valuesOf } from '../../rules/values.js';
import type { Condition } from '../../schema/codec.js';
import { EMPTY_KEY, keyTexts, ORPHANED } from '../../schema/related/joins.js';
import { Table } from '../../table/table.js';
import { boundTest, emptyLinksBefore } from '../bounds.js';
import type { FarColumn, Reference } from '../contents.js';
import { anyCousin } from '../cousins.js';
import type { Frame, Rows } from '../frame.js';
import {
  countName,
  isCopied,
  isUniqueWithin,
  labelName,
  pathSource,
  SOURCES,
  sinceName,
  sourceName,
  traitName,
} from '../links.js';
import { basesOf, datesAs } from '../moves.js';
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
  private readonly urns = new Map<string | undefined, Urn>();
  private readonly groups: Map<string | undefined, number[]>;
  private readonly groupOf: (string | undefined)[];
  readonly counts: Int32Array;
  /** Each parent's date that its rows lie close to. */
  private readonly dates?: Float64Array;
  /** For a copied table: the row of each label, and the rows that have none of their own. */
  private readonly rowOfLabel = new Map<CellValue, number>();
  private pieceOfRow?: Map<number | undefined, number>;
  private readonly unlabelled: number[] = [];
  /** Where a condition names the link: the weight of each piece of its label's domain, 0 unless it meets that. */
  private readonly wantedLabels?: Float64Array;

  constructor(
    frame: Frame,
    readonly reference: Reference,
    readonly parent: Frame,
    where: readonly Condition[],
    random: Random,
  ) {
    const { link, agreements, since } = reference;
    const all = indices(parent.rowCount);
    this.groupOf = groupKeys(
      parent,
      agreements.map(({ theirs }) => theirs),
      all,
    );
    this.groups = Map.groupBy(all, (row) => this.groupOf[row]);
    this.counts = drawnCounts(parent, countName(frame.structure, link), frame.plan.rows / parent.plan.rows, random);
    const { time } = frame.plan;
    if (time && since !== undefined) this.dates = datesAs(frame.field(time.column), parent, since, all);
    if (!isCopied(parent.structure)) return;
    const { data } = frame.domains[frame.feature(labelName(frame.structure, link))];
    const labels = new Set(data.labels);
    const keys = keyTexts(new Table([...parent.columns.values()]), frame.structure.links[link].references);
    for (const [row, key] of keys.entries()) {
      if (key !== undefined && labels.has(key)) this.rowOfLabel.set(key, row);
      else this.unlabelled.push(row);
    }
    const { columns, references } = frame.structure.links[link];
    const conditions = where.filter(({ column }) => column === columns[0]);
    if (conditions.length === 0) return;
    const meets = tester(parent.field(references[0]).codec.allow(conditions));
    const cells = parent.valuesAt(references[0], all);
    this.wantedLabels = data.weights.map((weight, piece) => {
      const row = this.rowOfLabel.get(data.labels[piece]);
      return row !== undefined && meets(cells[row]) ? weight : 0;
    });
    if (!this.wantedLabels.some(Boolean))
      throw new InputError('option', `No "${columns[0]}" that five subjects share meets the condition. Widen it.`);
  }

  /** Chooses for rows whose leading features are drawn, and gives the features that then describe the chosen parents. */
  choose(frame: Frame, rows: Rows, drawn: readonly Positions[], random: Random): [feature: number, Positions][] {
    const { parent, reference } = this;
    const { link, paths, traits } = reference;
    const { structure } = frame;
    const parents = frame.links[link];
    const read = (name: string) => labelsAt(frame.domains[frame.feature(name)], drawn[frame.feature(name)]);
    const { wantedLabels } = this;
    const label = frame.feature(labelName(structure, link));
    const asked = wantedLabels && drawn[label].map(() => random.weighted(wantedLabels) + 0.5);
    const sources = read(sourceName(structure, link)).map((source) => (asked ? SOURCES.matched : source));
    const labels = isCopied(parent.structure) ? labelsAt(frame.domains[label], asked ?? drawn[label]) : undefined;
    const reached = new Map(paths.map((path, index) => [pathSource(index), frame.reach(path, rows).rows]));
    const groups = this.groupsOf(frame, rows);
    const times = roughTimes(frame, rows, drawn);
    const since = frame.feature(sinceName(structure, link));
    const gaps = times.map((_, i) =>
      drawn[since]?.[i] < frame.domains[since]?.numberPieces
        ? frame.domains[since].valueAt(drawn[since][i])
        : Number.NaN,
    );
    // A time that is counted from the parent's date depends on which parent it is.
    const timeWith = (i: number, other: number) => {
      const counted = (this.dates?.[other] ?? Number.NaN) + gaps[i];
      return Number.isNaN(counted) ? times[i] : counted;
    };
    const suits = this.suitability(frame, rows, timeWith);
    const wanted = traits.map((trait) => ({
      own: frame.feature(traitName(structure, link, trait)),
      theirs: parent.feature(trait),
    }));
    const presence = new Map(reference.presence.map(({ empty, isEmpty }) => [empty.join(), isEmpty]));
    const emptyBefore = emptyLinksBefore(frame, link);
    const isOnceEach = isUniqueWithin(structure, frame.ownerLink === undefined ? [link] : [link, frame.ownerLink]);

    for (const [i, row] of rows.entries()) {
      const mustBeEmpty = presence.size > 0 ? presence.get(emptyBefore(row).join()) : undefined;
      const source = mustBeEmpty ? null : mustBeEmpty === false ? (sources[i] ?? SOURCES.matched) : sources[i];
      const earlier = parents.subarray(
        row - (isOnceEach ? frame.places[row] : Math.min(frame.places[row], REMEMBERED_ROWS)),
        row,
      );
      let its: number | undefined = reached.get(source ?? '')?.[i];
      if (source === SOURCES.previous) its = earlier.at(-1);
      if (source === SOURCES.earlier) its = earlier[random.integer(earlier.length)];
      if (source === SOURCES.cousin) its = parents[anyCousin(frame, row, parents, (other) => other < 0, random)];
      if (labels && !(its !== undefined && its >= 0))
        its = this.rowOfLabel.get(labels[i] ?? null) ?? this.unlabelled[random.integer(this.unlabelled.length)];
      if (source === null || source === SOURCES.orphaned) its = source === null ? EMPTY_KEY : ORPHANED;
      else if (its === undefined || its < 0 || !this.isIn(groups[i], its) || !suits(i, its)) {
        const cost = (other: number) => {
          if (!suits(i, other) || (isOnceEach && earlier.includes(other))) return Number.POSITIVE_INFINITY;
          let total = 0;
          for (const { own, theirs } of wanted)
            total += distance(frame.domains[own], drawn[own][i], parent.positions[theirs][other]);
          return total;
        };
        its = this.take(groups[i], random, cost, times[i] - gaps[i]);
      }
      parents[row] = its;
    }
    if (asked) return [[label, asked]];
    const chosen = frame.reach([link], rows).rows;
    if (labels) {
      // A parent that came by another way has another label than the drawn one, and the row's other columns must read it.
      this.pieceOfRow ??= new Map(
        frame.domains[label].data.labels.map((text, piece) => [this.rowOfLabel.get(text), piece]),
      );
      const { pieceOfRow: pieceOf } = this;
      return [
        [label, drawn[label].map((position, i) => (pieceOf.get(chosen[i]) ?? Math.floor(position)) + (position % 1))],
      ];
    }
    return wanted.map(({ own, theirs }) => [
      own,
      drawn[own].map((position, i) => parent.positions[theirs][chosen[i]] ?? position),
    ]);
  }

  /** What each row must have in common with its parent. Nothing where its keys are empty, so that any will do. */
  groupsOf(frame: Frame, rows: Rows): (string | undefined)[] {
    return groupKeys(
      frame,
      this.reference.agreements.map(({ own }) => own),
      rows,
    );
  }

  hasGroup(group: string | undefined): boolean {
    return group === undefined || this.groups.has(group);
  }

  /** Tests a parent for the row at a place in `rows`, whose time `timeWith` gives if it is not settled yet. */
  suitability(frame: Frame, rows: Rows, timeWith?: (i: number, parent: number) => number) {
    const others = this.reference.apart.map((path) => frame.reach(path, rows).rows);
    const bounds = this.reference.bounds.map((bound) => ({
      dates: frame.numbersAt(bound.own, rows),
      holds: boundTest(frame, this.parent, bound),
    }));
    return (i: number, parent: number) =>
      others.every((other) => other[i] !== parent) &&
      bounds.every(({ dates, holds }) => holds(timeWith?.(i, parent) ?? dates[i], parent));
  }

  take(group: string | undefined, random: Random, cost?: (parent: number) => number, date = Number.NaN): number {
    if (this.parent.rowCount === 0) return EMPTY_KEY;
    const key = this.hasGroup(group) ? group : undefined;
    const members = () => (key === undefined ? [...indices(this.parent.rowCount)] : (this.groups.get(key) ?? []));
    return this.urns
      .getOrInsertComputed(key, () => new Urn(members(), this.counts, this.dates))
      .take(random, cost, date);
  }

  /** Whether each finished row has a parent that it may have. */
  agrees(frame: Frame, rows: Rows): boolean[] {
    const parents = frame.links[this.reference.link];
    const suits = this.suitability(frame, rows);
    return this.groupsOf(frame, rows).map((group, i) => {
      const its = parents[rows[i]];
      return its < 0 || (this.isIn(group, its) && suits(i, its));
    });
  }

  private isIn(group: string | undefined, parent: number): boolean {
    return group === undefined || this.groupOf[parent] === group;
  }
}

/** A label that is withheld, and so stands for any, is undefined. */
export function labelsAt({ data }: Domain, positions: Positions): (string | null | undefined)[] {
  return Array.from(positions, (position) => data.labels[Math.floor(position)]);
}

function groupKeys(frame: Frame, columns: readonly FarColumn[], rows: Rows): (string | undefined)[] {
  const cells = columns.map((column) => frame.cellsAt(column, rows));
  return Array.from(rows, (_, i) =>
    cells.some((column) => column[i] !== undefined) ? cells.map((column) => column[i]).join('\0') : undefined,
  );
}

/** About when rows lie whose leading features are drawn. NaN where the time is drawn later, as it is. */
function roughTimes(frame: Frame, rows: Rows, drawn: readonly Positions[]): Float64Array {
  const times = new Float64Array(rows.length).fill(Number.NaN);
  for (const { feature, bases } of frame.plan.time ? basesOf(frame, frame.plan.time, rows) : []) {
    const index = frame.feature(feature);
    const domain = frame.domains[index];
    for (const [i, position] of drawn[index].entries())
      if (position < domain.numberPieces && !Number.isNaN(bases[i])) times[i] = bases[i] + domain.valueAt(position);
  }
  return times;
}

/** The squared difference in rank between two numbers. Labels are equal or far apart. */
function distance(domain: Domain, a: number, b: number): number {
  if (Math.floor(a) === Math.floor(b) || Number.isNaN(b)) return 0;
  if (a >= domain.numberPieces || b >= domain.numberPieces) return 0.25;
  return ((domain.massAt(a) - domain.massAt(b)) / domain.numberMass) ** 2;
}
