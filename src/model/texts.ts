import { Random } from '../math/random.js';
import { isLearnedText } from '../schema/kinds/text.js';
import type { Schema } from '../schema/schema.js';
import type { TextModel } from '../text/contents.js';
import type { Source } from '../text/corpus.js';
import { openCheckpoints } from './checkpoint.js';
import type { FitOptions } from './options.js';

/** Of a time limit, this share goes to the texts, which take far longer to learn than the other columns. */
const TEXT_SHARE = 0.75;

/** One table with learned text. */
export interface TextTable extends Source {
  readonly schema: Schema;
  /** Among related tables. */
  readonly name?: string;
}

/**
 * Learns the texts of some tables, and gives the models of each. The names in any of `everyone`'s tables are replaced
 * wherever a text has them.
 */
export async function fitTexts(
  tables: readonly TextTable[],
  everyone: readonly Pick<TextTable, 'table' | 'schema'>[],
  options: FitOptions & { readonly seed: number },
): Promise<TextModel[][]> {
  const { seed, effort = 'standard', checkpoint, languageModel } = options;
  const started = performance.now();
  const { fitText } = await import('../text/fit.js');
  const { knownNames } = await import('../text/details.js');
  const { openPretrained } = await import('../language/pretrained.js');
  const pretrained = languageModel === undefined ? undefined : await openPretrained(languageModel);
  const known = await knownNames(everyone);

  const columns = tables.flatMap((table) =>
    table.schema.columns.filter(isLearnedText).map(({ name }) => ({ table, name })),
  );
  const models = new Map(tables.map((table): [TextTable, TextModel[]] => [table, []]));
  for (const [index, { table, name }] of columns.entries()) {
    const share = options.maxSeconds && (TEXT_SHARE * options.maxSeconds) / columns.length;
    const onNote = (note: string) => options.onNote?.(table.name === undefined ? note : `In "${table.name}": ${note}`);
    const model = await fitText(table, name, known, {
      random: new Random(seed, 'text', table.name ?? '', name),
      effort,
      pretrained,
      secondsLeft: () => share && Math.max((index + 1) * share - (performance.now() - started) / 1000, share / 4),
      checkpointsFor: async (recipe) =>
        checkpoint
          ? (await openCheckpoints(`${checkpoint}.text${index + 1}`, recipe, seed, options)).checkpoints
          : undefined,
      task: { ...options, onNote },
    });
    if (model) models.get(table)?.push(model);
  }
  return [...models.values()];
}
