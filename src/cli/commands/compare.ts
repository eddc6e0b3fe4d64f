import type { Command } from 'commander';
import type { ModelChoice } from '../../api/compare.js';
import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import type { RankKey } from '../../evaluate/ranking.js';
import { withoutPassword } from '../../io/sql/location.js';
import type { Table } from '../../table/table.js';
import { budgetOptions, type FitFlags, withBudgetOptions } from '../fit-options.js';
import { readBeside, readInput, schemaOptions } from '../inputs.js';
import { failForLeak } from '../leak.js';
import {
  type CommonFlags,
  type ReadFlags,
  setting,
  wholeNumber,
  withCommonOptions,
  withReadOptions,
  withSchemaOptions,
} from '../options.js';
import { checkOutputs } from '../outputs.js';
import { type Print, runTask } from '../run.js';

interface Flags extends FitFlags, ReadFlags, CommonFlags {
  readonly models?: ModelChoice[];
  readonly holdout?: string;
  readonly target?: string;
  readonly groupBy?: string;
  readonly repeats?: number;
  readonly rankBy?: RankKey;
  readonly save?: string;
  readonly json?: boolean;
  readonly report?: string;
}

export function register(program: Command): void {
  const command = program
    .command('compare')
    .description('rank several models, or several synthetic tables, on the same real rows')
    .argument('<table>', 'the real table')
    .argument('[synthetic...]', 'finished synthetic tables')
    .option(
      '--models <list>',
      "models to fit, with any settings, such as 'cart,adsgan:lambda=0.1,adsgan:lambda=1'",
      modelChoices,
    )
    .option('--holdout <file>', 'real rows that no candidate saw (default for models: a fifth of the table)')
    .option('--target <column>', 'column to predict when measuring utility')
    .option('--group-by <column>', 'also measure utility within each group of this column')
    .option('--repeats <count>', 'runs of each candidate (default: 1)', wholeNumber(1))
    .option(
      '--rank-by <key>',
      'overall (default), fidelity, diversity, authenticity, utility, privacy, time or any metric',
    )
    .option('--save <file>', 'save the best model there, unless it leaks')
    .option('--json', 'print the comparison as JSON')
    .option('--report <file>', 'write an HTML report');
  withCommonOptions(withReadOptions(withBudgetOptions(withSchemaOptions(command)))).action(
    (path: string, others: string[], flags: Flags) =>
      runTask(flags, (task, print) => run(path, others, flags, task, print)),
  );
}

async function run(
  path: string,
  others: readonly string[],
  flags: Flags,
  task: TaskOptions,
  print: Print,
): Promise<void> {
  const { models, target, groupBy, repeats, rankBy, save, report } = flags;
  if (save !== undefined && !models)
    throw new InputError('option', '--save keeps the best fitted model, so it needs --models.');
  if ([save, report].includes('-'))
    throw new InputError('option', 'The comparison goes to standard output. Give --save and --report a file.');
  await checkOutputs([save, report], [path, ...others, flags.holdout, flags.schema]);
  const real = await readInput(path, flags, task);
  const holdout = flags.holdout === undefined ? undefined : await readBeside(flags.holdout, flags, task);
  const tables = new Map<string, Table>();
  for (const other of others) tables.set(withoutPassword(other), await readBeside(other, flags, task));

  const { compare } = await import('../../api/compare.js');
  const options = {
    ...task,
    ...(await schemaOptions(flags)),
    ...budgetOptions(flags),
    models,
    holdout,
    target,
    groupBy,
    repeats,
    rankBy,
  };
  const { comparison, models: fitted } = await compare(real, { ...options, tables: Object.fromEntries(tables) });
  const { formatComparison } = await import('../../report/comparison.js');
  print(flags.json ? JSON.stringify(comparison, null, 2) : formatComparison(comparison));
  if (comparison.candidates.length === 0)
    throw new InputError('option', `Every candidate failed. The first: ${comparison.failures[0].error}`);
  if (report !== undefined) {
    const { renderComparison } = await import('../../report/html.js');
    const { writeAtomically } = await import('../../io/atomic.js');
    const { describeRun } = await import('../../report/options.js');
    // The candidates' names already give each model and its settings.
    const details = describeRun({ real: path, holdout: flags.holdout }, { ...flags, models: undefined });
    await writeAtomically(report, await renderComparison(comparison, details));
  }
  if (save === undefined) return;
  const [best] = fitted;
  if (!best && comparison.candidates.some(({ leaks, seconds }) => leaks && seconds !== null)) {
    return failForLeak(`${save} was not written, since every model gives real people away.`);
  }
  if (!best || comparison.winner === null)
    throw new InputError('option', `No model could be ranked, so ${save} was not written.`);
  await best[1].save(save);
  task.onNote?.(`Saved ${best[0]} as ${save}.`);
}

/** Commas part models and colons their settings, except within brackets such as `widths=[64,64]`. */
function modelChoices(text: string, earlier: readonly ModelChoice[] = []): ModelChoice[] {
  const choices = text.split(/,(?![^[]*\])/).map((item) => {
    const [model, ...pairs] = item.split(':').map((part) => part.trim());
    const { preset, effort, ...settings } = pairs.reduce<Record<string, unknown>>(
      (all, pair) => setting(pair, all),
      {},
    );
    return { model, preset, effort, settings } as ModelChoice;
  });
  return [...earlier, ...choices];
}
