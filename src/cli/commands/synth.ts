import { realpath } from 'node:fs/promises';
import type { Command } from 'commander';
import { InputError } from '../../base/errors.js';
import { DEFAULT_MODEL } from '../../generators/registry.js';
import { writeAtomically } from '../../io/atomic.js';
import { STANDARD_STREAM } from '../../io/paths.js';
import type { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import { type FitFlags, fitOptions, maySample, withFitOptions } from '../fit-options.js';
import { isSeveral, readTableOrTables } from '../inputs.js';
import { failForLeak } from '../leak.js';
import { type CommonFlags, type ReadFlags, withCommonOptions, withReadOptions } from '../options.js';
import { TableOutput } from '../outputs.js';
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
    .argument('<table>', 'the real table, or a folder, workbook or database of them');
  withSampleOptions(command)
    .option('--audit [table]', 'replace rows that fail an audit against the real table')
    .option('--report <file>', 'write the evaluation as one HTML page')
    .option('--target <column>', 'the column that the evaluation tries to predict')
    .option('--save <file>', 'keep the model too');
  withCommonOptions(withReadOptions(withFitOptions(command))).action((path: string, flags: Flags) =>
    runTask(flags, async (task, print) => {
      const others = [flags.report, flags.save, flags.checkpoint];
      const output = await TableOutput.open(flags, others, [path, flags.schema, flags.publicSchema], task);
      const { target, audit } = flags;
      if (typeof audit === 'string') await checkAuditTable(audit, path);
      const options = { ...task, ...(await fitOptions(flags)), ...sampleOptions(flags), target, audit: Boolean(audit) };
      const { synthInto } = await import('../../api/synth.js');
      const wantsOne = !output.takesSeveral || flags.epsilon !== undefined;
      const reading = { maySample: maySample(flags), wantsOne, schema: options.schema };
      const real = await readTableOrTables(path, flags, task, reading);
      await (isSeveral(real) ? output.expectTables(real.names) : output.expectTable(flags.rows ?? real.rowCount));
      const { model, evaluation, leaks } = await synthInto(real, options, async (rows, finding) => {
        if (finding.leaks) return;
        await (isSeveral(real)
          ? output.writeTables(rows as AsyncIterable<Database>)
          : output.writeTable(rows as AsyncIterable<Table>));
      });
      if (flags.save && !leaks) await model.save(flags.save);
      if (flags.report) {
        const { renderReport } = await import('../../report/html.js');
        const { describeRun } = await import('../../report/options.js');
        const files = { real: path, synthetic: leaks ? undefined : flags.output };
        const details = describeRun(
          files,
          flags,
          'structure' in model ? (flags.model ?? DEFAULT_MODEL) : model.contents.generator.name,
        );
        await writeAtomically(flags.report, await renderReport(evaluation, details));
      }
      const verdict = (await import('../../report/terminal.js')).formatEvaluation(evaluation);
      if ([flags.output, flags.report, flags.save].includes(STANDARD_STREAM)) task.onNote?.(verdict);
      else print(verdict);
      if (leaks && isSeveral(real))
        failForLeak(`The tables leak, so ${flags.save ? 'neither they nor the model were' : 'they were not'} written.`);
      else if (leaks)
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
