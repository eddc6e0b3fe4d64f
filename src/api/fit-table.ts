import { DEFAULT_MODEL, generatorNamed } from '../generators/registry.js';
import { countdown, fitContents, prepareFit } from '../model/fit.js';
import type { FitOptions } from '../model/options.js';
import { fitTexts } from '../model/texts.js';
import type { Understood } from '../model/understand.js';
import { isLearnedText } from '../schema/kinds/text.js';
import { findHistories } from '../schema/related/histories.js';
import { describeHistories } from '../schema/related/histories-words.js';
import type { Table } from '../table/table.js';
import { Model } from './model.js';

/** Of a time limit, this share goes to the generator of single rows, which only imputes and meets rare conditions. */
const SINGLE_ROWS_SHARE = 1 / 3;

/**
 * Learns one table, with its histories if it has any. A model of histories also holds a generator of single rows.
 * Where it may never be saved or asked to impute, `isDeferred` leaves that to be trained on first use.
 */
export async function fitTable<Row = unknown>(
  table: Table,
  options: FitOptions,
  isDeferred = false,
): Promise<Model<Row>> {
  if (options.epsilon !== undefined) return new Model(await fitContents(table, options));
  const secondsLeft = countdown(options.maxSeconds);
  const { understood, contents, seed, train } = await prepareFit(table, options);
  const texts = await textsOf(understood, { ...options, seed, maxSeconds: secondsLeft() });
  const found = await findHistories(understood.table, understood.schema);
  const { name } = contents.generator;
  const { takesContext } = await generatorNamed(name);
  if (found && !takesContext) {
    options.onNote?.(
      `${name} draws each row on its own, so a person's rows do not stay together. \`model: '${DEFAULT_MODEL}'\` keeps them.`,
    );
  }
  const seconds = secondsLeft();
  if (!found || !takesContext) return new Model({ ...(await train(seconds)), ...texts });

  options.onNote?.(describeHistories(found));
  const { fitHistories } = await import('../related/flat/fit.js');
  const maxSeconds = seconds && (1 - SINGLE_ROWS_SHARE) * seconds;
  const histories = await fitHistories(understood, found, { ...options, maxSeconds });
  const complete = async () => ({ ...(await train(seconds && SINGLE_ROWS_SHARE * seconds)), ...texts, histories });
  return isDeferred ? new Model({ ...contents, ...texts, histories }, complete) : new Model(await complete());
}

async function textsOf({ table, schema, people }: Understood, options: FitOptions & { readonly seed: number }) {
  if (!schema.columns.some(isLearnedText)) return {};
  const own = [{ table, schema, columns: schema.columns, people }];
  const [texts] = await fitTexts(own, own, options);
  return { texts };
}
