import type { Command } from 'commander';
import { type FitFlags, fitOptions, maySample, withFitOptions } from '../fit-options.js';
import { checkOutputs, readInput } from '../inputs.js';
import { type CommonFlags, type ReadFlags, withCommonOptions, withReadOptions } from '../options.js';
import { runTask } from '../run.js';

type Flags = FitFlags & ReadFlags & CommonFlags & { readonly output: string };

export function register(program: Command): void {
  const command = program
    .command('fit')
    .description('learn a model of a table')
    .argument('<table>', 'the real table')
    .requiredOption('-o, --output <file>', 'where the model goes, such as model.loom');
  withCommonOptions(withReadOptions(withFitOptions(command))).action((path: string, flags: Flags) =>
    runTask(flags, async (task) => {
      await checkOutputs([flags.output, flags.checkpoint], [path, flags.schema, flags.publicSchema]);
      const options = { ...task, ...(await fitOptions(flags)) };
      const { fit } = await import('../../api/fit.js');
      const model = await fit(await readInput(path, flags, task, maySample(flags)), options);
      await model.save(flags.output);
    }),
  );
}
