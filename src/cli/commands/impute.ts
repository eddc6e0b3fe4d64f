import type { Command } from 'commander';
import { InputError } from '../../base/errors.js';
import { isUrl } from '../../io/paths.js';
import { readInput } from '../inputs.js';
import {
  type CommonFlags,
  commaList,
  nonNegativeNumber,
  type ReadFlags,
  setting,
  wholeNumber,
  withCommonOptions,
  withReadOptions,
} from '../options.js';
import { TableOutput } from '../outputs.js';
import { runTask } from '../run.js';

interface Flags extends ReadFlags, CommonFlags {
  readonly output: string;
  readonly columns?: string[];
  readonly draws: number;
  readonly guidance?: number;
  readonly bestGuess?: boolean;
  readonly set?: Record<string, unknown>;
}

export function register(program: Command): void {
  const command = program
    .command('impute')
    .description('fill in the missing cells of a table')
    .argument('<model>', 'a file from fit')
    .argument('<table>', 'the table with missing cells')
    .option('-o, --output <file>', 'where the filled table goes', '-')
    .option('--columns <a,b>', 'fill only these columns', commaList)
    .option(
      '--draws <count>',
      'several completions, written as filled-1.csv, filled-2.csv and so on',
      wholeNumber(1),
      1,
    )
    .option('--best-guess', "give each cell's likeliest category or expected number, not a draw")
    .option(
      '--guidance <weight>',
      'follow the known cells more sharply than real rows do (default: 0)',
      nonNegativeNumber,
    )
    .option('--set <key=value>', "one of the model's settings for sampling; may be repeated", setting);
  withCommonOptions(withReadOptions(command)).action((modelPath: string, path: string, flags: Flags) =>
    runTask(flags, async (task) => {
      const { columns, draws, guidance, bestGuess, set: settings } = flags;
      const paths = outputPaths(flags.output, draws);
      const outputs: TableOutput[] = [];
      for (const output of paths)
        outputs.push(await TableOutput.open({ ...flags, output }, [], [modelPath, path], task));
      for (const output of outputs) await output.expectTable(0);
      const { loadEitherModel } = await import('../../api/load-model.js');
      const model = await loadEitherModel(modelPath);
      if (!('imputations' in model)) {
        throw new InputError(
          'model',
          `${modelPath} is a model of related tables, which fills no cells. Fit one table, with \`table\` or \`query\`, and impute with that.`,
        );
      }
      const table = await readInput(path, flags, task);
      const options = { ...task, seed: flags.seed, columns, guidance, bestGuess, settings };
      let draw = 0;
      for await (const filled of model.imputations(table, draws, options)) {
        await outputs[draw++].writeTable(filled);
      }
      if (draws > 1) task.onNote?.(`Wrote ${paths[0]} to ${paths[draws - 1]}.`);
    }),
  );
}

function outputPaths(path: string, draws: number): string[] {
  if (draws === 1) return [path];
  if (path === '-' || isUrl(path))
    throw new InputError('option', '--draws writes one file for each draw. Name them with -o, such as -o filled.csv.');
  if (draws > 1000) throw new InputError('option', '--draws may be 1,000 at most.');
  return Array.from({ length: draws }, (_, draw) => path.replace(/(\.\w+(\.gz)?)?$/i, `-${draw + 1}$&`));
}
