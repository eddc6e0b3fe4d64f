import type { Command } from 'commander';
import { checkOutputs, readInput } from '../inputs.js';
import { type CommonFlags, type ReadFlags, setting, withCommonOptions, withReadOptions } from '../options.js';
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
      await checkOutputs([flags.output], [path, flags.audit, flags.real]);
      const { loadModel } = await import('../../api/load-model.js');
      const { checkTableFormat, writeTable } = await import('../../io/write.js');
      const model = await loadModel(path);
      checkTableFormat(flags.output, Math.ceil((flags.rows ?? model.contents.rows) / (flags.shard?.count ?? 1)));
      const read = (table?: string) => (table === undefined ? undefined : readInput(table, flags, task));
      const options = {
        ...task,
        seed: flags.seed,
        ...sampleOptions(flags),
        settings: flags.set,
        audit: await read(flags.audit),
        real: await read(flags.real),
      };
      await writeTable(flags.output, model.sampleBlocks(options), { onNote: task.onNote });
    }),
  );
}
