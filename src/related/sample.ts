import { InputError } from '../base/errors.js';
import { reportProgress, type TaskOptions } from '../base/task.js';
import { indices, sum } from '../math/arrays.js';
import { freshSeed, Random } from '../math/random.js';
import type { Settings } from '../model/settings.js';
import { conditionsOf, type RowOptions } from '../sampling/blocks.js';
import { conformer } from '../schema/related/declared.js';
import { EMPTY_KEY, ORPHANED } from '../schema/related/joins.js';
import { ownerOf, tableIn } from '../schema/related/structure.js';
import { withMeaning } from '../table/cell-types.js';
import { Database } from '../table/database.js';
import { Table } from '../table/table.js';
import type { RelatedContents, TablePlan } from './contents.js';
import { assemble } from './draw/assemble.js';
import { drawnCounts } from './draw/parents.js';
import { TableDrawer, type World } from './draw/table.js';
import type { Frame } from './frame.js';
import { isOwnership, isPersonal, ownedCountName } from './links.js';
import { frameOf } from './plan/read.js';
import { writeFrameTexts } from './texts.js';

export interface RelatedSampleOptions extends TaskOptions, Pick<RowOptions, 'where' | 'independent'> {
  /** How many times as large as the real tables. Code lists and kept tables stay as they are. */
  readonly scale?: number;
  /** The same as a number of subjects. */
  readonly subjects?: number;
  /** Gives only one share, counted from 1, of the parts that the same seed gives without it. */
  readonly shard?: { readonly index: number; readonly count: number };
  /** Asked after the last part. While it gives a number of subjects, they follow, with the same shared tables. */
  readonly more?: () => number;
  readonly seed?: number;
  readonly settings?: Settings;
}

/** A part has about so many cells, which bounds memory. */
const PART_CELLS = 2_500_000;

/**
 * Draws related tables in parts that each hold whole subjects. A large output is several copies, each with its own
 * shared tables, which come in the copy's first part.
 */
export async function* sampleRelated(
  contents: RelatedContents,
  options: RelatedSampleOptions = {},
): AsyncGenerator<Database> {
  const { drawn: structure, catalogue, tables } = contents;
  const { seed = freshSeed(), shard = { index: 1, count: 1 } } = options;
  if (options.shard && options.seed === undefined)
    throw new InputError('option', '`shard` needs `seed`, the same for every part.');
  if (options.scale !== undefined && options.subjects !== undefined)
    throw new InputError('option', 'Give `scale` or `rows`, not both.');
  const subject = tables.find(({ name }) => name === structure.subject) as TablePlan;
  const subjects = options.subjects ?? Math.max(Math.round((options.scale ?? 1) * subject.rows), 1);
  const { copies, partsEach } = partsFor(contents, subjects / subject.rows);
  const parts = copies * partsEach;
  const [start, end] = [shard.index - 1, shard.index].map((index) => Math.ceil((parts * index) / shard.count));

  const where = conditionsOf(
    options.where,
    subject.header.map(({ name }) => name),
  );
  const drawers = await Promise.all(
    tables
      .filter(({ cells }) => !cells)
      .map((plan) =>
        TableDrawer.open(plan, tableIn(structure, plan.name), plan === subject ? where : [], { ...options, seed }),
      ),
  );
  const [personal, shared] = [true, false].map((wanted) =>
    drawers.filter(({ plan }) => isPersonal(tableIn(structure, plan.name)) === wanted),
  );
  const conformers = new Map(
    await Promise.all(catalogue.tables.map(async (table) => [table.name, await conformer(table)] as const)),
  );
  const copied = await copiedFrames(contents);
  try {
    let common = copied.frames;
    for (let part = 0; ; part++) {
      const planned = Math.floor((subjects * (part + 1)) / parts) - Math.floor((subjects * part) / parts);
      const rows = part < Math.max(end, 1) ? planned : Math.min(options.more?.() ?? 0, Math.ceil(subjects / parts));
      if (part >= Math.max(end, 1) && rows <= 0) return;
      await reportProgress(options, {
        id: 'sampling',
        stage: 'Sampling',
        done: Math.min(part, end),
        total: Math.max(end, 1),
      });
      const random = new Random(seed, 'part', part);
      const isFirstOfCopy = part < parts && part % partsEach === 0;
      const world: World = { structure, frames: new Map(isFirstOfCopy ? copied.frames : common) };
      // A small sample still chooses among all the things that the real subjects did.
      const sharedScale = Math.max(subjects / subject.rows / copies, 1);
      for (const drawer of isFirstOfCopy ? shared : []) await drawTable(drawer, world, sharedScale, random);
      common = new Map(world.frames);
      for (const drawer of personal) await drawTable(drawer, world, rows / subject.rows, random);

      const fresh = isFirstOfCopy ? drawers : personal;
      const frameOf = ({ plan }: TableDrawer) => world.frames.get(plan.name) as Frame;
      for (const drawer of fresh) drawer.chooseLate(frameOf(drawer), random);
      for (const drawer of fresh.toReversed()) drawer.addUp(frameOf(drawer));
      for (const drawer of part < start ? fresh.filter((one) => shared.includes(one)) : fresh)
        await writeFrameTexts(frameOf(drawer), { seed, firstRow: drawer.firstRowOf(frameOf(drawer)) }, options);
      const made = new Map<string, Table>();
      for (const [name, table] of part === 0 ? copied.tables : []) {
        // The rows of a code list that are withheld have stand-ins.
        const conform = tableIn(structure, name).role === 'codes' ? conformers.get(name) : undefined;
        made.set(name, conform?.(table, 0) ?? table);
      }
      for (const drawer of fresh) {
        const table = assemble(frameOf(drawer));
        made.set(
          drawer.plan.name,
          conformers.get(drawer.plan.name)?.(table, drawer.firstRowOf(frameOf(drawer))) ?? table,
        );
      }
      // Earlier parts are made too, since keys count on from them. A share without a part still has every header.
      if (part < start && !(start === end && part === 0)) continue;
      const named = catalogue.tables.flatMap(({ name }) => {
        const table = made.get(name);
        return table ? [[name, start === end ? table.take([]) : table] as const] : [];
      });
      yield new Database(named, catalogue);
    }
  } finally {
    for (const drawer of drawers) await drawer.release();
  }
}

/** As few copies and parts as keep each within its cells. A total over all subjects needs them in one part. */
function partsFor({ tables, drawn: structure }: RelatedContents, scale: number) {
  const isOwn = (name: string) => isPersonal(tableIn(structure, name));
  const cellsOf = (plans: readonly TablePlan[]) => sum(plans.map(({ rows, domains }) => rows * (domains.length + 2)));
  const copies = Math.min(
    Math.ceil((scale * cellsOf(tables.filter(({ cells }) => !cells))) / PART_CELLS),
    Math.ceil(scale),
  );
  const isWhole = tables.some(({ name, totals }) => !isOwn(name) && totals.some(({ table }) => isOwn(table)));
  const personalCells = (scale / copies) * cellsOf(tables.filter(({ name }) => isOwn(name)));
  return { copies, partsEach: isWhole ? 1 : Math.ceil(personalCells / PART_CELLS) };
}

/** Draws a table's rows: as many as their owners drew, and those without an owner at their real rate. */
async function drawTable(drawer: TableDrawer, world: World, scale: number, random: Random): Promise<void> {
  const { plan } = drawer;
  const { structure, frames } = world;
  const about = tableIn(structure, plan.name);
  const tie = ownerOf(structure, plan.name);
  const owner = tie && frames.get(tie.table);
  const scaled = (rows: number, key: number) =>
    new Array<number>(Math.floor(rows * scale + 1e-6 + (owner ? random.uniform() : 0))).fill(key);
  if (!tie || !owner) {
    await drawer.draw(world, Int32Array.from(scaled(plan.rows, EMPTY_KEY)), random);
    return;
  }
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
  const frame = await drawer.draw(
    world,
    Int32Array.from([owners, scaled(empty, EMPTY_KEY), scaled(orphaned, ORPHANED)].flat()),
    random,
  );
  if (!tie.isReversed || !about.owner) return;
  for (const [row, its] of frame.owners.entries()) if (its >= 0) owner.links[about.owner.link][its] = row;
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
