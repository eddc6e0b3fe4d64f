import { InputError } from '../base/errors.js';
import { indices } from '../math/arrays.js';
import { Random } from '../math/random.js';
import type { ModelContents } from '../model/contents.js';
import { parseCondition } from '../rules/condition.js';
import type { Plan } from '../rules/feature-map.js';
import type { Block, Condition } from '../schema/codec.js';
import { sliceTable } from '../table/slice.js';
import { Table } from '../table/table.js';
import { classesOf, interleave, rowsOfClasses } from './balance.js';
import { pooledBlocks, workersFor } from './block-pool.js';
import { FeatureSampler } from './feature-sampler.js';
import type { SampleOptions } from './sample.js';

export type BlockOptions = SampleOptions & { readonly rows: number; readonly seed: number };

/** An endless synthetic table. Each block depends on the seed and its place alone, so any stretch can be had directly. */
export interface BlockSource {
  block(index: number): Promise<Table>;
  between(start: number, end: number): AsyncGenerator<Table>;
  release(): Promise<void>;
}

/** The most rows drawn to see which classes a column has. */
const SURVEY_ROWS = 100_000;

export async function blockSource(contents: ModelContents, options: BlockOptions): Promise<BlockSource> {
  const { seed, balance } = options;
  const names = contents.schema.columns.map(({ name }) => name);
  const where = conditionsOf(options.where, names);
  const purpose = where.length > 0 || balance !== undefined ? 'sample under `where` or `balance`' : undefined;
  const drawing = await FeatureSampler.open(contents, options, purpose);
  // Equal blocks, so that the last is not a handful of rows.
  const blockRows = Math.ceil(options.rows / Math.ceil(options.rows / drawing.blockRows));

  const planFor = (conditions: readonly Condition[], wanted = 'the condition') => {
    const independent = options.independent === true || conditions.length > 0;
    const plan = drawing.map.sampling(conditions, { independent });
    const [unmet] = drawing.unmet(plan.constraints);
    if (unmet === undefined) return { plan, independent };
    throw new InputError(
      'option',
      `No value of "${drawing.domains[unmet].data.name}" that the model holds meets ${wanted}. ` +
        'Check the spelling; rare categories and extreme numbers are withheld unless it was fitted with `keepRare`.',
    );
  };
  const draw = async ({ plan, independent }: { plan: Plan; independent: boolean }, block: Block) => {
    const random = new Random(block.seed, 'block', block.firstRow);
    const features = await drawing.draw(block.rows, plan.constraints, { independent }, random);
    return new Table(plan.decode(features, block).columns, contents.layout);
  };

  try {
    for (const condition of where) {
      // One misspelt value in a list would otherwise go unnoticed.
      if (condition.test === 'in')
        for (const value of condition.values) planFor([{ ...condition, values: [value] }], `"${value}"`);
    }
    const plain = planFor(where);
    const survey = async function* () {
      const rows = Math.min(Math.max(contents.rows, 1000), SURVEY_ROWS);
      for (let firstRow = 0; firstRow < rows; firstRow += drawing.blockRows) {
        yield await draw(plain, { seed: 0, firstRow, rows: Math.min(drawing.blockRows, rows) });
      }
    };
    const classes =
      balance !== undefined && (await classesOf(balance, survey(), (condition) => planFor([...where, condition])));

    const block = async (index: number) => {
      let firstRow = index * blockRows;
      const rows = firstRow < options.rows ? Math.min(blockRows, options.rows - firstRow) : blockRows;
      if (!classes) return draw(plain, { seed, firstRow, rows });
      const parts: Table[] = [];
      for (const [place, count] of rowsOfClasses(classes, firstRow, rows).entries()) {
        if (count > 0) parts.push(await draw(classes[place].plan, { seed, firstRow, rows: count }));
        firstRow += count;
      }
      return interleave(Table.concat(parts), contents, new Random(seed, 'order', index).shuffle(indices(rows)));
    };
    return {
      block,
      async *between(start, end) {
        const [first, last] = [Math.floor(start / blockRows), Math.ceil(end / blockRows)];
        const workers = workersFor(end - start, options);
        const inTurn = async function* () {
          for (let index = first; index < last; index++) yield await block(index);
        };
        let firstRow = first * blockRows;
        for await (const table of workers > 0 ? pooledBlocks(contents, options, workers, first, last) : inTurn()) {
          yield sliceTable(table, start - firstRow, end - firstRow);
          firstRow += blockRows;
        }
      },
      release: () => drawing.release(),
    };
  } catch (error) {
    await drawing.release();
    throw error;
  }
}

export function conditionsOf(where: SampleOptions['where'], names: readonly string[]): Condition[] {
  return [where ?? []].flat().flatMap((item) => (typeof item === 'string' ? parseCondition(item, names) : item));
}
