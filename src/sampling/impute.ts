import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkOptions, type OptionRules } from '../base/options.js';
import { reportProgress } from '../base/task.js';
import { freshSeed, Random } from '../math/random.js';
import type { ModelContents } from '../model/contents.js';
import { takeApart } from '../schema/compound/compound.js';
import { isMissingSpelling } from '../table/missing.js';
import { type TableInput, toTable } from '../table/rows.js';
import { sliceTable } from '../table/slice.js';
import { Table } from '../table/table.js';
import { writeTexts } from '../text/write.js';
import { DRAW_RULES, type DrawOptions, FeatureSampler } from './feature-sampler.js';

export interface ImputeOptions extends DrawOptions {
  /** Fills only these columns. */
  readonly columns?: readonly string[];
  /** Gives each cell its likeliest category or expected number, in place of a calibrated draw. */
  readonly bestGuess?: boolean;
}

const IMPUTE_RULES: OptionRules<ImputeOptions> = {
  ...DRAW_RULES,
  columns: z.array(z.string()),
  bestGuess: z.boolean(),
};

export async function* imputations(
  contents: ModelContents,
  input: TableInput,
  draws: number,
  options: ImputeOptions,
): AsyncGenerator<Table> {
  const table = checkImputing(input, draws, options);
  const { bestGuess = false, seed = freshSeed() } = options;
  const sampler = await FeatureSampler.open(contents, options, 'impute');
  try {
    for (let draw = 0; draw < draws; draw++) {
      const blocks: Table[] = [];
      const usedKeys = sampler.map.keysIn(table);
      for (let firstRow = 0; firstRow < table.rowCount; firstRow += sampler.blockRows) {
        const done = draw * table.rowCount + firstRow;
        await reportProgress(options, { id: 'imputing', stage: 'Imputing', done, total: draws * table.rowCount });
        const rows = Math.min(sampler.blockRows, table.rowCount - firstRow);
        const plan = sampler.map.imputing(sliceTable(table, firstRow, firstRow + rows), options.columns);
        const random = new Random(seed, 'impute', draw, firstRow);
        const features = await sampler.draw(rows, plan.constraints, { independent: true, bestGuess }, random);
        blocks.push(plan.decode(features, { seed: seed + draw, firstRow, rows }, usedKeys));
      }
      const filled = Table.concat(blocks);
      if (!contents.texts) {
        yield filled;
        continue;
      }
      const surroundings = takeApart(filled, contents.schema.compounds);
      const sources = (name: string) => table.cells(name).map((cell, row) => (isMissingSpelling(cell) ? row : -1));
      const place = { seed: seed + draw, firstRow: 0, surroundings, sources };
      yield await writeTexts(filled, contents.texts, place, options);
    }
  } finally {
    await sampler.release();
  }
}

/** Checks the options, and gives the table to fill. */
export function checkImputing(input: TableInput, draws: number, options: ImputeOptions): Table {
  checkOptions(options, IMPUTE_RULES);
  checkOptions({ draws }, { draws: z.int().min(1).max(1000) });
  if (options.bestGuess && draws > 1)
    throw new InputError('option', 'There is only one best guess. Leave out `bestGuess` or `draws`.');
  const table = toTable(input);
  if (table.rowCount === 0) throw new InputError('option', 'The table to fill has no rows.');
  return table;
}
