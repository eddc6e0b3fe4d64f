import type { Command } from 'commander';
import { type FitFlags, fitOptions, maySample, withFitOptions } from '../fit-options.js';
import { readTableOrTables } from '../inputs.js';
import { type CommonFlags, type ReadFlags, withCommonOptions, withReadOptions } from '../options.js';
import { checkOutputs } from '../outputs.js';
import { runTask } from '../run.js';

type Flags = FitFlags & ReadFlags & CommonFlags & { readonly output: string };

export function register(program: Command): void {
  const command = program
    .command('fit')
    .description('learn a model of a table, or of related tables')
    .argument('<table>', 'the real table, or a folder, workbook or database of them')
    .requiredOption('-o, --output <file>', 'where the model goes, such as model.loom');
  withCommonOptions(withReadOptions(withFitOptions(command))).action((path: string, flags: Flags) =>
    runTask(flags, async (task) => {
      await checkOutputs([flags.output, flags.checkpoint], [path, flags.schema, flags.publicSchema]);
      const options = { ...task, ...(await fitOptions(flags)) };
      const { fit } = await import('../../api/fit.js');
      const reading = { maySample: maySample(flags), wantsOne: flags.epsilon !== undefined, schema: options.schema };
      const model = await fit(await readTableOrTables(path, flags, task, reading), options);
      await model.save(flags.output);
    }),
  );
}
