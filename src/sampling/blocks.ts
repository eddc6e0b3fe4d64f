import { reportProgress } from '../base/task.js';
import { indices } from '../math/arrays.js';
import { Random } from '../math/random.js';
import type { ModelContents } from '../model/contents.js';
import { parseCondition } from '../rules/condition.js';
import type { Plan } from '../rules/feature-map.js';
import { UsedKeys } from '../rules/kinds/unique.js';
import type { Block, Condition } from '../schema/codec.js';
import { takeApart } from '../schema/compound/compound.js';
import { Table } from '../table/table.js';
import { writeTexts } from '../text/write.js';
import { type Balance, classesOf, interleave, rowsOfClasses } from './balance.js';
import { checkListedValues, feasiblePlan } from './feasible.js';
import { type DrawOptions, FeatureSampler } from './feature-sampler.js';

/** The options that decide which rows are drawn. */
export interface RowOptions extends DrawOptions {
  /** Conditions that every row meets, such as `'age>=65'`. */
  readonly where?: string | readonly (string | Condition)[];
  /** A column whose classes get equal shares, or stated ones. */
  readonly balance?: string | Balance;
  /** Draws each row on its own. By default a block's counts are evened out, which makes rows slightly dependent. */
  readonly independent?: boolean;
}

export type BlockOptions = RowOptions & { readonly rows: number; readonly seed: number };

/** An endless synthetic table. A block depends only on the seed and its index. */
export interface BlockSource {
  /** The rows of every block but the one in which the requested rows end. */
  readonly blockRows: number;
  /**
   * True while a unique key makes each block depend on those before it. Blocks must then be asked for in ascending
   * order, and any that are skipped are drawn too. Otherwise they can be drawn in any order.
   */
  isSequential(): boolean;
  /** `most` cuts the block short, so that it takes no keys for rows that nobody wants. */
  block(index: number, most?: number): Promise<Table>;
  /** Lets later blocks have the unique keys of the rows that were `drawn` and not `kept`. */
  giveBack(drawn: Table, kept: Table): void;
  release(): Promise<void>;
}

/** A model's contents, with the source of its blocks where that is not its own generator. */
export type Sampled = ModelContents & { readonly source?: BlockSource };

/** The size of the pilot sample that shows which classes a column has: the fitted rows, within these bounds. */
const MIN_PILOT_ROWS = 1000;
const MAX_PILOT_ROWS = 100_000;

/**
 * Workers pay for their start from this much `work`, in rows × columns², since each column is drawn and balanced against
 * all the others. That is 90,000 rows of 15 columns. A narrow table counts as `leastColumns` wide.
 */
const FOR_WORKERS = { work: 2e7, leastColumns: 12, rowsWithText: 10_000 };
/** Smaller blocks are balanced less well, so none is cut below this for the sake of workers. */
const LEAST_SPLIT_ROWS = 8192;

/** `areKeysExhausted` is for a worker, which only draws blocks that no longer depend on earlier ones. */
export async function blockSource(
  contents: Sampled,
  options: BlockOptions,
  areKeysExhausted = false,
): Promise<BlockSource> {
  if (contents.source) return contents.source;
  const { seed, balance } = options;
  const names = contents.schema.columns.map(({ name }) => name);
  const where = conditionsOf(options.where, names);
  const purpose = where.length > 0 || balance !== undefined ? 'sample under `where` or `balance`' : undefined;
  const sampler = await FeatureSampler.open(contents, options, purpose);
  const blockRows = blockRowsFor(contents, options.rows, sampler.blockRows);

  const planFor = (conditions: readonly Condition[]) => {
    const independent = options.independent === true || conditions.length > 0;
    return { plan: feasiblePlan(sampler, conditions, independent), independent };
  };
  const draw = async (
    { plan, independent }: { plan: Plan; independent: boolean },
    block: Block,
    usedKeys?: UsedKeys,
  ) => {
    const random = new Random(block.seed, 'block', block.firstRow);
    const features = await sampler.draw(block.rows, plan.constraints, { independent }, random);
    return new Table(plan.decode(features, block, usedKeys).columns, contents.layout);
  };

  try {
    checkListedValues(sampler, where);
    const unbalanced = planFor(where);
    const pilotSample = async function* () {
      const rows = Math.min(Math.max(contents.rows, MIN_PILOT_ROWS), MAX_PILOT_ROWS);
      for (let firstRow = 0; firstRow < rows; firstRow += sampler.blockRows) {
        const table = await draw(unbalanced, { seed: 0, firstRow, rows: Math.min(sampler.blockRows, rows) });
        yield takeApart(table, contents.schema.compounds);
      }
    };
    const classes =
      balance !== undefined && (await classesOf(balance, pilotSample(), (condition) => planFor([...where, condition])));

    const usedKeys = new UsedKeys((columns, count) => {
      const key = new Intl.ListFormat('en-GB').format(columns.map((name) => `"${name}"`));
      options.onNote?.(
        `The key ${key} is unique for up to ${count.toLocaleString('en')} rows. More were asked for, so it repeats.`,
      );
    }, areKeysExhausted);
    const isSequential = () => usedKeys.areInUse && contents.schema.rules.some(({ kind }) => kind === 'unique');
    const drawBlock = async (index: number, most = blockRows) => {
      let firstRow = index * blockRows;
      const rows = Math.min(most, firstRow < options.rows ? options.rows - firstRow : most, blockRows);
      if (!classes) return draw(unbalanced, { seed, firstRow, rows }, usedKeys);
      const parts: Table[] = [];
      for (const [classIndex, count] of rowsOfClasses(classes, firstRow, rows).entries()) {
        if (count > 0) parts.push(await draw(classes[classIndex].plan, { seed, firstRow, rows: count }, usedKeys));
        firstRow += count;
      }
      return interleave(Table.concat(parts), contents, new Random(seed, 'order', index).shuffle(indices(rows)));
    };
    let next = 0;
    const block = async (index: number, most?: number) => {
      for (; isSequential() && next < index; next++) {
        await reportProgress(options);
        await drawBlock(next);
      }
      next = index + 1;
      const table = await drawBlock(index, most);
      if (!contents.texts) return table;
      const surroundings = takeApart(table, contents.schema.compounds);
      return writeTexts(table, contents.texts, { seed, firstRow: index * blockRows, surroundings }, options);
    };
    const keysIn = (table: Table) => sampler.map.keysIn(takeApart(table, contents.schema.compounds));
    const giveBack = (drawn: Table, kept: Table) => usedKeys.giveBack(keysIn(drawn), keysIn(kept));
    return { blockRows, isSequential, block, giveBack, release: () => sampler.release() };
  } catch (error) {
    await sampler.release();
    throw error;
  }
}

export function conditionsOf(where: RowOptions['where'], names: readonly string[]): Condition[] {
  return [where ?? []].flat().flatMap((item) => (typeof item === 'string' ? parseCondition(item, names) : item));
}

export function isWorthWorkers({ domains, texts }: ModelContents, rows: number): boolean {
  const { work, leastColumns, rowsWithText } = FOR_WORKERS;
  return rows * Math.max(domains.length, leastColumns) ** 2 >= work || (Boolean(texts?.length) && rows >= rowsWithText);
}

/** A long sample has an even number of blocks, which keeps two workers busy to its end. Threads have no say in it. */
function blockRowsFor(contents: ModelContents, rows: number, most: number): number {
  const even = Math.ceil(rows / (2 * Math.ceil(rows / most / 2)));
  return isWorthWorkers(contents, rows) && even >= LEAST_SPLIT_ROWS ? even : equalBlockRows(rows, most);
}

/** Equal blocks, so that the last is not a handful of rows. */
export function equalBlockRows(rows: number, most: number): number {
  return Math.ceil(rows / Math.ceil(rows / most));
}
