import { type Command, Option } from 'commander';
import type { Audit, AuditSettings } from '../../evaluate/audit/auditor.js';
import {
  type ComparisonFlags,
  readComparison,
  withComparisonOptions,
  withTableArguments,
} from '../comparison-options.js';
import { checkOutputs } from '../inputs.js';
import { positiveNumber } from '../options.js';
import { runTask } from '../run.js';

interface Flags extends ComparisonFlags, Pick<AuditSettings, 'rule' | 'alpha'> {
  readonly output: string;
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
  withComparisonOptions(command).action((realPath: string, syntheticPath: string, flags: Flags) =>
    runTask(flags, async (task) => {
      await checkOutputs(
        [flags.output, flags.scores],
        [realPath, syntheticPath, flags.holdout, flags.schema, flags.network],
      );
      const { checkTableFormat, writeTable } = await import('../../io/write.js');
      const { real, synthetic, options } = await readComparison(realPath, syntheticPath, flags, task);
      for (const path of [flags.output, flags.scores])
        if (path !== undefined) checkTableFormat(path, synthetic.rowCount);

      const { audit } = await import('../../api/audit.js');
      const result = await audit(real, synthetic, { ...options, rule: flags.rule, alpha: flags.alpha });
      await writeTable(flags.output, result.kept, task);
      if (flags.scores !== undefined) {
        const { scoreTable } = await import('../../evaluate/score-table.js');
        await writeTable(flags.scores, scoreTable(result.scores, result.findings), task);
      }
      task.onNote?.(summary(result));
    }),
  );
}

function summary({ kept, findings, dropped }: Audit): string {
  const count = (rows: number) => rows.toLocaleString('en');
  const reasons = Object.entries(dropped).flatMap(([reason, rows]) => (rows > 0 ? [`${reason} ${count(rows)}`] : []));
  return `Kept ${count(kept.rowCount)} of ${count(findings.length)} rows.${reasons.length > 0 ? ` Dropped: ${reasons.join(', ')}.` : ''}`;
}
