import { type Command, Option } from 'commander';
import { InputError } from '../../base/errors.js';
import { MEASURES } from '../../evaluate/aspects.js';
import type { MeasureName } from '../../evaluate/measures.js';
import { parseRequirement, unmetRequirements } from '../../evaluate/requirements.js';
import type { Protocol } from '../../evaluate/result.js';
import {
  type ComparisonFlags,
  readComparison,
  withComparisonOptions,
  withTableArguments,
} from '../comparison-options.js';
import { isSeveral } from '../inputs.js';
import { commaList, repeated, wholeNumber } from '../options.js';
import { checkOutputs } from '../outputs.js';
import { printable, runTask } from '../run.js';

interface Flags extends ComparisonFlags {
  readonly measures?: MeasureName[];
  readonly groupBy?: string;
  readonly json?: boolean;
  readonly report?: string;
  readonly scores?: string;
  readonly require?: string[];
  readonly protocol?: Protocol;
  readonly sampleLimit?: number;
}

const REQUIREMENT_FAILED = 1;

export function register(program: Command): void {
  const command = withTableArguments(program.command('evaluate'))
    .description('measure how faithful, useful and private a synthetic table is')
    .option(
      '--measures <a,b>',
      `run only these, of ${MEASURES.join(', ')}; or name aspects or metrics`,
      (text, earlier: string[] = []) => [...earlier, ...commaList(text)],
    )
    .option('--target <column>', 'column to predict, which measures utility')
    .option('--group-by <column>', 'also measure utility within each group of this column')
    .option('--json', 'print every figure as JSON')
    .option('--report <file>', 'write an HTML report')
    .option('--scores <table>', 'write a score for every synthetic row')
    .option(
      '--require <bound>',
      "exit with 1 unless a figure meets it, like 'detectionAuc<=0.55'; may be repeated",
      repeated,
    )
    .addOption(
      new Option('--protocol <name>', "paper: the TabSyn and TabDiff papers' procedure").choices(['default', 'paper']),
    )
    .option('--sample-limit <rows>', 'most rows of a table that the costly measures sample', wholeNumber(100));
  withComparisonOptions(command).action((realPath: string, syntheticPath: string, flags: Flags) =>
    runTask(flags, async (task, print) => {
      const requirements = (flags.require ?? []).map(parseRequirement);
      // A misspelt name is refused before the tables are read.
      (await import('../../evaluate/measures.js')).checkMeasureNames(flags.measures);
      const outputs = [flags.report, flags.scores];
      if (outputs.includes('-'))
        throw new InputError('option', 'Standard output takes the verdict. Give --report and --scores a file.');
      await checkOutputs(outputs, [realPath, syntheticPath, flags.holdout, flags.schema, flags.network]);
      const { checkTableFormat, writeTable } = await import('../../io/write.js');
      const { real, synthetic, options } = await readComparison(realPath, syntheticPath, flags, task);
      if (flags.scores !== undefined) {
        if (isSeveral(synthetic))
          throw new InputError(
            'option',
            '--scores applies to one table. For related tables, "synthloom audit --scores" judges each subject.',
          );
        checkTableFormat(flags.scores, synthetic.rowCount);
      }

      const { evaluate } = await import('../../api/evaluate.js');
      const { groupBy, protocol, sampleLimit } = flags;
      const measures = flags.measures && [...flags.measures, ...requirements.map(({ key }) => key)];
      const wanted = { measures, groupBy, protocol, sampleLimit, rowScores: flags.scores !== undefined };
      const { rowScores, ...evaluation } = await evaluate(real, synthetic, { ...options, ...wanted });

      if (flags.scores !== undefined && rowScores) {
        const { scoreTable } = await import('../../evaluate/score-table.js');
        await writeTable(flags.scores, scoreTable(rowScores), task);
      }
      if (flags.report !== undefined) {
        const { renderReport } = await import('../../report/html.js');
        const { writeAtomically } = await import('../../io/atomic.js');
        const { describeRun } = await import('../../report/options.js');
        const run = describeRun({ real: realPath, synthetic: syntheticPath, holdout: flags.holdout }, flags);
        await writeAtomically(flags.report, await renderReport(evaluation, run));
      }
      if (flags.json) print(JSON.stringify(evaluation, null, 2));
      else print((await import('../../report/terminal.js')).formatEvaluation(evaluation));
      for (const failure of unmetRequirements(evaluation, requirements)) {
        console.error(`failed: ${printable(failure)}`);
        process.exitCode = REQUIREMENT_FAILED;
      }
    }),
  );
}
