import type { Command } from 'commander';
import { writeAtomically } from '../../io/atomic.js';
import { STANDARD_STREAM } from '../../io/files.js';
import { type FitFlags, fitOptions, maySample, withFitOptions } from '../fit-options.js';
import { checkOutputs, readInput } from '../inputs.js';
import { type CommonFlags, type ReadFlags, withCommonOptions, withReadOptions } from '../options.js';
import { runTask } from '../run.js';
import { type SampleFlags, sampleOptions, withSampleOptions } from '../sample-options.js';

interface Flags extends FitFlags, SampleFlags, ReadFlags, CommonFlags {
  readonly report?: string;
  readonly save?: string;
  readonly target?: string;
  readonly audit?: boolean | string;
}

export function register(program: Command): void {
  const command = program
    .command('synth')
    .description('fit, sample and evaluate in one go')
    .argument('<table>', 'the real table');
  withSampleOptions(command)
    .option('--audit [table]', 'replace rows that fail an audit against the real table')
    .option('--report <file>', 'write the evaluation as one HTML page')
    .option('--target <column>', 'the column that the evaluation tries to predict')
    .option('--save <file>', 'keep the model too');
  withCommonOptions(withReadOptions(withFitOptions(command))).action((path: string, flags: Flags) =>
    runTask(flags, async (task, print) => {
      await checkOutputs(
        [flags.output, flags.report, flags.save, flags.checkpoint],
        [path, flags.schema, flags.publicSchema],
      );
      const { target, audit } = flags;
      const options = { ...task, ...(await fitOptions(flags)), ...sampleOptions(flags), target, audit: Boolean(audit) };
      const { synthInto } = await import('../../api/synth.js');
      const { checkTableFormat, writeTable } = await import('../../io/write.js');
      const real = await readInput(path, flags, task, maySample(flags));
      checkTableFormat(flags.output, flags.rows ?? real.rowCount);
      const { model, evaluation } = await synthInto(real, options, (blocks) =>
        writeTable(flags.output, blocks, { onNote: task.onNote }),
      );
      if (flags.save) await model.save(flags.save);
      if (flags.report)
        await writeAtomically(flags.report, await (await import('../../report/html.js')).renderReport(evaluation));
      const verdict = (await import('../../report/terminal.js')).formatEvaluation(evaluation);
      if ([flags.output, flags.report, flags.save].includes(STANDARD_STREAM)) task.onNote?.(verdict);
      else print(verdict);
    }),
  );
}
