import type { TaskOptions } from '../../base/task.js';
import { indices, sum } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { Settings } from '../../model/settings.js';
import type { Condition } from '../../schema/codec.js';
import { EMPTY_KEY, ORPHANED } from '../../schema/related/joins.js';
import { ownerOf, tableIn } from '../../schema/related/structure.js';
import { withMeaning } from '../../table/cell-types.js';
import { Database } from '../../table/database.js';
import { type Column, Table } from '../../table/table.js';
import type { RelatedContents, TablePlan } from '../contents.js';
import type { Frame } from '../frame.js';
import { isOwnership, isPersonal, ownedCountName } from '../links.js';
import { type Parts, subjectOf } from '../parts.js';
import { frameOf } from '../plan/read.js';
import { writeFrameTexts } from '../texts.js';
import { assemble } from './assemble.js';
import { drawnCounts } from './parents.js';
import { TableDrawer, type World } from './table.js';

export interface PartOptions extends TaskOptions {
  readonly subjects: number;
  readonly parts: Parts;
  readonly seed: number;
  readonly where: readonly Condition[];
  readonly independent?: boolean;
  readonly settings?: Settings;
}

/** One part's rows of each table that it has, with the number of the first among all parts. */
export type Part = { readonly name: string; readonly columns: readonly Column[]; readonly firstRow: number }[];

export interface PartSource {
  /** Parts must be asked for in rising order. One after the planned ones needs its number of subjects. */
  part(index: number, subjects?: number): Promise<Part>;
  release(): Promise<void>;
}

/** A large output is several copies, each with its own shared tables, which come in the copy's first part. */
export async function partSource(contents: RelatedContents, options: PartOptions): Promise<PartSource> {
  const { drawn: structure, tables } = contents;
  const { subjects, seed, where } = options;
  const subject = subjectOf(contents);
  const { copies, partsEach, count: parts, counted } = options.parts;
  const drawers = await Promise.all(
    tables
      .filter(({ cells }) => !cells)
      .map((plan) => TableDrawer.open(plan, tableIn(structure, plan.name), plan === subject ? where : [], options)),
  );
  const [personal, shared] = [true, false].map((wanted) =>
    drawers.filter(({ plan }) => isPersonal(tableIn(structure, plan.name)) === wanted),
  );
  const copied = await copiedFrames(contents);
  let common = copied.frames;
  let next = 0;

  /** Keys count on from earlier parts, so one that is passed over is drawn as far as its numbers of rows need. */
  async function draw(index: number, isPassed: boolean, asked?: number): Promise<Part> {
    const rows = asked ?? Math.floor((subjects * (index + 1)) / parts) - Math.floor((subjects * index) / parts);
    const isFirstOfCopy = index < parts && index % partsEach === 0;
    const world: World = { structure, frames: new Map(isFirstOfCopy ? copied.frames : common) };
    const drawTable = async (drawer: TableDrawer, scale: number) => {
      const random = new Random(seed, 'part', index, drawer.plan.name);
      const owners = ownersFor(drawer.plan, world, scale, random);
      if (isPassed && counted.includes(drawer.plan.name)) drawer.pass(owners.length);
      else tieToHolder(await drawer.draw(world, owners, random));
    };
    // A small sample still chooses among all the things that the real subjects did.
    for (const drawer of isFirstOfCopy ? shared : [])
      await drawTable(drawer, Math.max(subjects / subject.rows / copies, 1));
    common = new Map(world.frames);
    for (const drawer of personal) await drawTable(drawer, rows / subject.rows);
    if (isPassed && counted.length > 0) return [];

    const fresh = (isFirstOfCopy ? drawers : personal).map((drawer) => {
      const frame = world.frames.get(drawer.plan.name) as Frame;
      return { drawer, frame, firstRow: drawer.firstRowOf(frame) };
    });
    const random = new Random(seed, 'part', index);
    for (const { drawer, frame } of fresh) drawer.chooseLate(frame, random);
    for (const { drawer, frame } of fresh.toReversed()) drawer.addUp(frame);
    for (const { drawer, frame, firstRow } of fresh)
      if (!isPassed || shared.includes(drawer)) await writeFrameTexts(frame, { seed, firstRow }, options);
    if (isPassed) return [];
    return [
      ...Array.from(index === 0 ? copied.tables : [], ([name, { columns }]) => ({ name, columns, firstRow: 0 })),
      ...fresh.map(({ frame, firstRow }) => ({ name: frame.name, columns: assemble(frame).columns, firstRow })),
    ];
  }

  return {
    async part(index, asked) {
      // Parts beyond the planned ones use the last copy's shared tables, which must be finished.
      for (; next < index; next++) await draw(next, !(index >= parts && next === parts - 1 && shared.length > 0));
      return draw(next++, false, asked);
    },
    async release() {
      for (const drawer of drawers) await drawer.release();
    },
  };
}

/** The owner of each of a table's rows: as many as the owners drew, and those without one at their real rate. */
function ownersFor(plan: TablePlan, { structure, frames }: World, scale: number, random: Random): Int32Array {
  const about = tableIn(structure, plan.name);
  const tie = ownerOf(structure, plan.name);
  const owner = tie && frames.get(tie.table);
  const scaled = (rows: number, key: number) =>
    new Array<number>(Math.floor(rows * scale + 1e-6 + (owner ? random.uniform() : 0))).fill(key);
  if (!owner) return Int32Array.from(scaled(plan.rows, EMPTY_KEY));
  const [empty, orphaned] = plan.ownerless;
  const mean = (plan.rows - empty - orphaned) / owner.plan.rows;
  const counts = drawnCounts(owner, ownedCountName(structure, about) ?? '', mean || 0, random);
  // A column that counts the rows is what rules and conditions have acted on.
  const counter = owner.plan.totals.find(
    ({ table, link, how }) => table === plan.name && link === about.owner?.link && how === 'count',
  );
  for (const [row, count] of counter ? owner.numbersAt(counter.column, indices(owner.rowCount)).entries() : [])
    if (count >= 0) counts[row] = count;
  // However small the sample, other rows need something to refer to.
  const isNeeded = structure.tables.some(({ name, links }) =>
    links.some(({ parent }, link) => parent === plan.name && name !== parent && !isOwnership(structure, name, link)),
  );
  if (isNeeded && mean > 0 && counts.length > 0 && sum(counts) === 0) counts[random.integer(counts.length)] = 1;
  const owners: number[] = [];
  for (const [row, count] of counts.entries()) for (let turn = 0; turn < count; turn++) owners.push(row);
  return Int32Array.from([owners, scaled(empty, EMPTY_KEY), scaled(orphaned, ORPHANED)].flat());
}

/** Fills the link of an owner that refers to its own row, as a customer does to her address. */
function tieToHolder(frame: Frame): void {
  const { owner } = frame.structure;
  const holder = owner && owner.table !== frame.name ? frame.world.frames.get(owner.table) : undefined;
  if (!owner || !holder) return;
  for (const [row, its] of frame.owners.entries()) if (its >= 0) holder.links[owner.link][its] = row;
}

async function copiedFrames({ tables, drawn: structure }: RelatedContents) {
  const plans = tables.filter(({ cells }) => cells);
  const database = new Database(
    plans.map(({ name, header, cells = [], layout }) => {
      const columns = header.map(({ name, storage }, place) =>
        withMeaning({ name, storage, entries: cells[place], codes: indices(cells[place].length) }),
      );
      return [name, new Table(columns, layout)] as const;
    }),
  );
  const world: World = { structure, frames: new Map() };
  for (const plan of plans) await frameOf(database, plan, database.table(plan.name), world);
  return { frames: world.frames, tables: database.tables };
}
