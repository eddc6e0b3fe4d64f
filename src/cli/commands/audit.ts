import { type Command, Option } from 'commander';
import type { Audit, AuditSettings } from '../../evaluate/audit/auditor.js';
import type { RelatedAudit } from '../../evaluate/related/audit.js';
import {
  type ComparisonFlags,
  readComparison,
  withComparisonOptions,
  withTableArguments,
} from '../comparison-options.js';
import { isSeveral } from '../inputs.js';
import { positiveNumber, withFormatOption } from '../options.js';
import { TableOutput } from '../outputs.js';
import { runTask } from '../run.js';

interface Flags extends ComparisonFlags, Pick<AuditSettings, 'rule' | 'alpha'> {
  readonly output: string;
  readonly format?: string;
  readonly scores?: string;
}

export function register(program: Command): void {
  const command = withTableArguments(program.command('audit'))
    .description('drop copies, near-copies and outliers from a synthetic table')
    .requiredOption('-o, --output <table>', 'where the rows that pass go')
    .option('--scores <table>', 'write the verdict, its reason and the scores of every row')
    .addOption(
      new Option(
        '--rule <name>',
        'paper: keep only authentic rows in the real α-support (default: calibrated)',
      ).choices(['calibrated', 'paper']),
    )
    .option('--alpha <share>', 'α for the paper rule (default: 0.95)', positiveNumber)
    .option('--target <column>', 'label column to leave out of --vectors');
  withComparisonOptions(withFormatOption(command)).action((realPath: string, syntheticPath: string, flags: Flags) =>
    runTask(flags, async (task) => {
      const inputs = [realPath, syntheticPath, flags.holdout, flags.schema, flags.network];
      const output = await TableOutput.open(flags, [flags.scores], inputs, task);
      const { checkTableFormat, writeTable } = await import('../../io/write.js');
      const { real, synthetic, options } = await readComparison(
        realPath,
        syntheticPath,
        flags,
        task,
        !output.takesSeveral,
      );
      await (isSeveral(synthetic) ? output.expectTables(synthetic.names) : output.expectTable(synthetic.rowCount));
      if (flags.scores !== undefined) checkTableFormat(flags.scores, isSeveral(synthetic) ? 0 : synthetic.rowCount);

      const { audit } = await import('../../api/audit.js');
      const result = await audit(real, synthetic, { ...options, rule: flags.rule, alpha: flags.alpha });
      await ('subject' in result ? output.writeTables(result.kept) : output.writeTable(result.kept));
      if (flags.scores !== undefined) {
        const { scoreTable } = await import('../../evaluate/score-table.js');
        const scores = 'subject' in result ? subjectVerdicts(result) : scoreTable(result.scores, result.findings);
        await writeTable(flags.scores, scores, task);
      }
      task.onNote?.(summary(result));
    }),
  );
}

/** One line for each row of the subjects' table, counted from 1. */
function subjectVerdicts({ findings }: RelatedAudit): object[] {
  return findings.map((finding, row) => {
    const { reason, table, column } = finding ?? {};
    return { row: row + 1, kept: finding === null, reason, table, column };
  });
}

function summary(result: Audit | RelatedAudit): string {
  const { findings, dropped } = result;
  const count = (rows: number) => rows.toLocaleString('en');
  const reasons = Object.entries(dropped).flatMap(([reason, rows]) => (rows > 0 ? [`${reason} ${count(rows)}`] : []));
  const kept = findings.filter((finding) => finding === null).length;
  const rows = 'subject' in result ? `rows of "${result.subject}", with all that they own` : 'rows';
  return `Kept ${count(kept)} of ${count(findings.length)} ${rows}.${reasons.length > 0 ? ` Dropped: ${reasons.join(', ')}.` : ''}`;
}
