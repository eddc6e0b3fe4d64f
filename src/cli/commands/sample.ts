import type { Command } from 'commander';
import { InputError } from '../../base/errors.js';
import { readInput } from '../inputs.js';
import { type CommonFlags, type ReadFlags, setting, withCommonOptions, withReadOptions } from '../options.js';
import { TableOutput } from '../outputs.js';
import { runTask } from '../run.js';
import { type SampleFlags, sampleOptions, withSampleOptions } from '../sample-options.js';

interface Flags extends SampleFlags, ReadFlags, CommonFlags {
  readonly audit?: string;
  readonly real?: string;
  readonly set?: Record<string, unknown>;
}

export function register(program: Command): void {
  const command = program
    .command('sample')
    .description('draw synthetic rows from a model')
    .argument('<model>', 'a file from fit');
  withSampleOptions(command)
    .option('--audit <table>', 'replace rows that fail an audit against this real table')
    .option('--real <table>', 'the real table, for models that start from it (adsgan)')
    .option('--set <key=value>', "one of the model's settings for sampling; may be repeated", setting);
  withCommonOptions(withReadOptions(command)).action((path: string, flags: Flags) =>
    runTask(flags, async (task) => {
      const output = await TableOutput.open(flags, [], [path, flags.audit, flags.real], task);
      const model = await (await import('../../api/load-model.js')).loadEitherModel(path);
      const options = { ...task, seed: flags.seed, ...sampleOptions(flags), settings: flags.set };
      if ('structure' in model) {
        await output.expectTables(model.names);
        // The library says that these are for one table, without their being read.
        const unread = { audit: flags.audit, real: flags.real };
        return output.writeTables(model.sampleBlocks({ ...options, ...unread }));
      }
      await output.expectTable(Math.ceil((flags.rows ?? model.contents.rows) / (flags.shard?.count ?? 1)));
      const read = (table?: string) => (table === undefined ? undefined : readInput(table, flags, task));
      const { scale, ...ofOne } = options;
      if (scale !== undefined)
        throw new InputError('option', '`scale` applies to related tables. Give the number of `rows` instead.');
      await output.writeTable(
        model.sampleBlocks({ ...ofOne, audit: await read(flags.audit), real: await read(flags.real) }),
      );
    }),
  );
}
