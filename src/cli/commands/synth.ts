import { realpath } from 'node:fs/promises';
import type { Command } from 'commander';
import { InputError } from '../../base/errors.js';
import { writeAtomically } from '../../io/atomic.js';
import { STANDARD_STREAM } from '../../io/paths.js';
import { type FitFlags, fitOptions, maySample, withFitOptions } from '../fit-options.js';
import { checkOutputs, readInput } from '../inputs.js';
import { failForLeak } from '../leak.js';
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
      if (typeof audit === 'string') await checkAuditTable(audit, path);
      const options = { ...task, ...(await fitOptions(flags)), ...sampleOptions(flags), target, audit: Boolean(audit) };
      const { synthInto } = await import('../../api/synth.js');
      const { checkTableFormat, writeTable } = await import('../../io/write.js');
      const real = await readInput(path, flags, task, maySample(flags));
      checkTableFormat(flags.output, flags.rows ?? real.rowCount);
      const { model, evaluation, leaks } = await synthInto(real, options, async (blocks, finding) => {
        if (!finding.leaks) await writeTable(flags.output, blocks, { onNote: task.onNote });
      });
      if (flags.save && !leaks) await model.save(flags.save);
      if (flags.report) {
        const { renderReport } = await import('../../report/html.js');
        const { describeRun } = await import('../../report/options.js');
        const files = { real: path, synthetic: leaks ? undefined : flags.output };
        const details = describeRun(files, flags, model.contents.generator.name);
        await writeAtomically(flags.report, await renderReport(evaluation, details));
      }
      const verdict = (await import('../../report/terminal.js')).formatEvaluation(evaluation);
      if ([flags.output, flags.report, flags.save].includes(STANDARD_STREAM)) task.onNote?.(verdict);
      else print(verdict);
      if (leaks)
        failForLeak(`The table leaks, so ${flags.save ? 'neither it nor the model was' : 'it was not'} written.`);
    }),
  );
}

/** `--audit` may name a table as it does for `sample`, but only an audit against the rows that were learned finds copies. */
async function checkAuditTable(audited: string, path: string): Promise<void> {
  const [named, real] = await Promise.all([audited, path].map((each) => realpath(each).catch(() => each)));
  if (named === real) return;
  throw new InputError(
    'option',
    `synth audits against the table that it learns from, not ${audited}. Give --audit no file, or run \`synthloom audit\` on the output.`,
  );
}
