import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkIn } from '../base/task.js';
import { freshSeed, Random } from '../math/random.js';
import { type TableInput, toTable } from '../table/rows.js';
import { sliceTable } from '../table/slice.js';
import { Table } from '../table/table.js';
import { Drawing, type DrawOptions } from './drawing.js';
import type { ModelContents } from './model-contents.js';
import { checkOptions } from './settings.js';

export interface ImputeOptions extends DrawOptions {
  /** Fills only these columns. */
  readonly columns?: readonly string[];
  /** Gives each cell its likeliest category or expected number, in place of a calibrated draw. */
  readonly bestGuess?: boolean;
}

export async function* imputations(
  contents: ModelContents,
  input: TableInput,
  draws: number,
  options: ImputeOptions,
): AsyncGenerator<Table> {
  checkOptions({ ...options, draws }, { draws: z.int().min(1).max(1000), columns: z.array(z.string()) });
  const { bestGuess = false, seed = freshSeed() } = options;
  if (bestGuess && draws > 1) throw new InputError('There is only one best guess. Leave out --best-guess or --draws.');
  const table = toTable(input);
  if (table.rowCount === 0) throw new InputError('The table to fill has no rows.');
  const drawing = await Drawing.open(contents, options, 'impute');
  try {
    for (let draw = 0; draw < draws; draw++) {
      const blocks: Table[] = [];
      for (let firstRow = 0; firstRow < table.rowCount; firstRow += drawing.blockRows) {
        const done = draw * table.rowCount + firstRow;
        await checkIn(options, { stage: 'Imputing', done, total: draws * table.rowCount });
        const rows = Math.min(drawing.blockRows, table.rowCount - firstRow);
        const plan = drawing.map.imputing(sliceTable(table, firstRow, firstRow + rows), options.columns);
        const random = new Random(seed, 'impute', draw, firstRow);
        const features = await drawing.draw(rows, plan.constraints, { independent: true, bestGuess }, random);
        blocks.push(plan.decode(features, { seed: seed + draw, firstRow, rows }));
      }
      yield Table.concat(blocks);
    }
  } finally {
    await drawing.release();
  }
}
