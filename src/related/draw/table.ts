import type { TaskOptions } from '../../base/task.js';
import { Domain } from '../../encode/domain.js';
import { cellReader } from '../../encode/positions.js';
import { indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { Settings } from '../../model/settings.js';
import type { FeatureMap } from '../../rules/feature-map.js';
import { UsedKeys } from '../../rules/kinds/unique.js';
import type { ColumnFeatures } from '../../rules/rule-set.js';
import { featureOf } from '../../rules/values.js';
import { checkListedValues, feasiblePlan } from '../../sampling/feasible.js';
import type { Condition } from '../../schema/codec.js';
import type { Structure, TableStructure } from '../../schema/related/structure.js';
import { isKeyBelow } from '../bounds.js';
import { columnFeaturesAt, mapOf } from '../columns.js';
import type { Reference, TablePlan } from '../contents.js';
import { contextOf } from '../context.js';
import { Frame } from '../frame.js';
import { isCopied } from '../links.js';
import { movesOf } from '../moves.js';
import { lastCells, totalsOf } from '../totals.js';
import { type Calendar, calendarOf } from './calendar.js';
import type { Drawing } from './drawing.js';
import { FeatureDrawer } from './feature-drawer.js';
import { drawHistories } from './histories.js';
import { chooseLate } from './late-parents.js';
import { ParentChooser } from './parents.js';
import { enforceRules } from './rules.js';
import { repeatStandIns } from './stand-ins.js';
import { UniqueRows } from './unique-rows.js';

export interface World {
  readonly structure: Structure;
  readonly frames: Map<string, Frame>;
}

export interface TableOptions extends TaskOptions {
  readonly seed: number;
  readonly settings?: Settings;
  readonly independent?: boolean;
}

/** Leaving out more of a table's rows than this gets a note. */
const NOTED_SHARE = 0.02;

/** Draws one table's rows, frame after frame. It keeps what must hold across them: keys, and parents with room left. */
export class TableDrawer {
  /** The number of the next frame's first row, from which stand-ins count. */
  private nextRow = 0;
  private readonly domains: Domain[];
  private readonly readers: Drawing['readers'];
  private readonly allowed: Drawing['allowed'];
  private readonly usedKeys = new UsedKeys();
  private readonly unique = new UniqueRows();
  private readonly models: ColumnFeatures = new Map();
  private readonly choosers = new WeakMap<Frame, Map<Reference, ParentChooser>>();
  private readonly firstRows = new WeakMap<Frame, number>();
  private calendars?: Calendar[];
  private drawer?: FeatureDrawer;
  private drawing?: Drawing;

  private constructor(
    readonly plan: TablePlan,
    private readonly map: FeatureMap,
    private readonly where: readonly Condition[],
    linked: readonly string[],
    private readonly options: TableOptions,
  ) {
    this.domains = plan.domains.map((data) => new Domain(data));
    this.readers = this.domains.map(cellReader);
    const own = where.filter(({ column }) => !linked.includes(column));
    const features = { map, domains: this.domains.slice(plan.leading) };
    checkListedValues(features, own);
    feasiblePlan(features, own);
    this.allowed = map.allowedBy(own);
  }

  static async open(
    plan: TablePlan,
    { links }: TableStructure,
    where: readonly Condition[],
    options: TableOptions,
  ): Promise<TableDrawer> {
    return new TableDrawer(
      plan,
      await mapOf(plan),
      where,
      links.flatMap(({ columns }) => columns),
      options,
    );
  }

  /** Adds a frame to the world, with a row for each of `owners`. */
  async draw(world: World, owners: Int32Array, random: Random): Promise<Frame> {
    const { plan, map, options, readers, allowed, usedKeys, models } = this;
    let frame = this.emptyFrame(world, owners);
    if (plan.rows === 0) return frame;
    const context = contextOf(frame);
    this.drawer ??= await FeatureDrawer.open(frame, context, options);
    this.calendars ??= movesOf(plan).map((move) => calendarOf(frame, move));
    const choosers = plan.references.flatMap((reference) =>
      reference.isLate ? [] : this.chooser(frame, reference, random),
    );
    const independent = options.independent === true || this.where.length > 0;
    const { drawer, calendars } = this;
    const drawing = {
      frame,
      map,
      drawer,
      context,
      readers,
      calendars,
      choosers,
      allowed,
      usedKeys,
      models,
      independent,
      random,
    };

    const repeated = await drawHistories(drawing, this.unique, options);
    if (repeated.size > NOTED_SHARE * frame.rowCount) {
      const share = `${repeated.size} of ${frame.rowCount} rows of "${plan.name}"`;
      options.onNote?.(`${share} are left out, since no free key, fitting parent or time was found for them.`);
    }
    if (repeated.size > 0) frame = this.without(world, frame, repeated);
    for (const { pair } of plan.references) if (pair) sortPairs(frame, pair);
    this.drawing = { ...drawing, frame };
    this.firstRows.set(frame, this.nextRow);
    this.pass(owners.length);
    this.spell(frame);
    return frame;
  }

  /** Uses up the numbers of so many rows. Those of rows that are left out are used up too, so that counting is enough. */
  pass(rows: number): void {
    this.nextRow += rows;
  }

  /** Fills the links whose parents were drawn later. */
  chooseLate(frame: Frame, random: Random): void {
    for (const reference of this.plan.references)
      if (reference.isLate) chooseLate(frame, this.chooser(frame, reference, random), random);
  }

  /** Sets the columns that sum up children in the frame that was drawn last, and mends the rules that name them. */
  addUp(frame: Frame): void {
    // A label that a condition names stays as it was asked for.
    const totals = this.plan.totals.filter(
      ({ column, how }) => how !== 'label' || !this.allowed.has(frame.field(column)),
    );
    if (totals.length === 0 || !this.drawing) return;
    for (const total of totals) {
      const field = frame.field(total.column);
      const values = frame.values.get(total.column) ?? [];
      const child = frame.world.frames.get(total.table) as Frame;
      const cells =
        total.how === 'label'
          ? lastCells(frame, child, total.factors[0])
          : Array.from(totalsOf(frame, child, total), (sum) => (Number.isNaN(sum) ? undefined : field.spellable(sum)));
      for (const [row, cell] of cells.entries()) {
        if (cell !== undefined) values[row] = cell;
        else if (total.ifNone !== undefined) values[row] = total.ifNone;
      }
    }
    const columns = totals.map(({ column }) => column);
    if (columns.some((name) => this.map.rules.has(frame.field(name)))) {
      const rows = indices(frame.rowCount);
      const all = columnFeaturesAt(frame, rows);
      const drawn = new Map([...all].filter(([field]) => this.models.has(field)));
      const again = { ...this.drawing, usedKeys: new UsedKeys(), independent: true };
      enforceRules(again, rows, { drawn, extras: this.map.rules.extraFeatures(all) }, [
        this.plan.time?.column,
        ...columns,
      ]);
    }
    this.spell(frame);
  }

  firstRowOf(frame: Frame): number {
    return this.firstRows.get(frame) ?? 0;
  }

  async release(): Promise<void> {
    await this.drawer?.release();
  }

  private emptyFrame(world: World, owners: Int32Array): Frame {
    const frame = new Frame(this.plan, this.map.fields, this.domains, owners, world);
    frame.positions = this.domains.map(() => new Float64Array(owners.length));
    for (const { name, model } of this.ownFields)
      if (model) frame.values.set(name, new Array(owners.length).fill(null));
    world.frames.set(this.plan.name, frame);
    return frame;
  }

  private get ownFields() {
    return this.map.fields.filter(({ name }) => !this.plan.given.some((given) => given.name === name));
  }

  private without(world: World, frame: Frame, dropped: ReadonlySet<number>): Frame {
    const rows = indices(frame.rowCount).filter((row) => !dropped.has(row));
    const kept = this.emptyFrame(world, take(frame.owners, rows));
    kept.positions = frame.positions.map((positions) => take(positions, rows));
    for (const [link, parents] of frame.links.entries()) kept.links[link].set(take(parents, rows));
    const placeOf = new Map(Array.from(rows, (row, place) => [row, place]));
    for (const [echo, others] of frame.echoed.entries()) {
      const isOwn = this.plan.echoes[echo].table === frame.name;
      kept.echoed[echo].set(take(others, rows).map((other) => (isOwn ? (placeOf.get(other) ?? -1) : other)));
    }
    for (const name of frame.values.keys()) kept.values.set(name, frame.valuesAt(name, rows));
    return kept;
  }

  private chooser(frame: Frame, reference: Reference, random: Random): ParentChooser {
    const parent = frame.beyond(reference.link) as Frame;
    // A copied table serves every part, and no part may depend on what an earlier one took from it.
    return this.choosers
      .getOrInsert(isCopied(parent.structure) ? frame : parent, new Map())
      .getOrInsertComputed(reference, () => new ParentChooser(frame, reference, parent, this.where, random));
  }

  private spell(frame: Frame): void {
    const features: ColumnFeatures = new Map(
      this.ownFields.map((field) => {
        const model = this.models.get(field) ?? field.model;
        return [field, model && featureOf(model, frame.values.get(field.name) ?? [])];
      }),
    );
    // Two tables with a column of the same name must not get the same stand-ins.
    const seed = new Random(this.options.seed, this.plan.name).bits() >>> 0;
    const block = { seed, firstRow: this.firstRowOf(frame), rows: frame.rowCount };
    for (const column of this.map.spell(features, block, this.ownFields).columns)
      frame.columns.set(column.name, column);
    repeatStandIns(frame, new Random(seed, block.firstRow));
  }
}

/** Pairs are drawn in either order, since no row knows how its parents' keys compare. */
function sortPairs(frame: Frame, pair: readonly [number, number]): void {
  const [firsts, seconds] = pair.map((link) => frame.links[link]);
  const rows = indices(frame.rowCount).filter((row) => firsts[row] >= 0 && seconds[row] >= 0);
  const isSorted = isKeyBelow(frame, pair, rows);
  for (const [i, row] of rows.entries()) if (!isSorted[i]) [firsts[row], seconds[row]] = [seconds[row], firsts[row]];
}
