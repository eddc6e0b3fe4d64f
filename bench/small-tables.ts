import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quantile, sortedNumbers } from '../src/math/sorting.js';
import {
  type BenchOptions,
  commonFlags,
  dataSet,
  type Figures,
  judge,
  meanFigures,
  printTable,
  resultPath,
  timeCommand,
} from './support.js';

const FIGURES = ['effectSize', 'effectError', 'findingsKept', 'findingsInvented', 'mleGap', 'detection', 'membership'];

/** Whether regressions find in synthetic rows what they find in real ones, on each table in the data's folder `small`. */
export async function run(options: BenchOptions) {
  const data = join(options.data, 'small');
  const scoring = { ...options, judge: join(dirname(options.judge), 'effects.py') };
  const [saved, synthetic] = [resultPath('small.loom'), resultPath('small.csv')];
  for (const model of options.models ?? ['tabdiff-binned']) {
    const names = options.tables ?? readdirSync(data);
    const results: Figures[] = [];
    for (const name of names) {
      const { folder, train } = dataSet(data, name);
      const runs: Figures[] = [];
      for (let seed = 1; seed <= options.seeds; seed++) {
        const flags = ['--seed', seed, ...commonFlags(options)];
        const recipe = ['--model', model, '--effort', options.effort ?? 'standard'];
        const { seconds } = timeCommand('fit', train, '-o', saved, ...recipe, ...flags);
        timeCommand('sample', saved, '-o', synthetic, ...flags);
        const figures = await judge(scoring, folder, synthetic);
        runs.push({
          rows: figures.rows,
          'fit s': seconds,
          ...Object.fromEntries(FIGURES.map((key) => [key, figures[key]])),
        });
      }
      results.push(meanFigures(runs));
    }
    // `mleGap` has no bound, so one table could decide its mean.
    const mleGap = quantile(sortedNumbers(results.map((figures) => figures.mleGap)), 0.5);
    printTable([
      ...results.map((figures, index) => ({ [model]: names[index], ...figures })),
      { [model]: 'Mean (median `mleGap`)', ...meanFigures(results), mleGap },
    ]);
  }
}
