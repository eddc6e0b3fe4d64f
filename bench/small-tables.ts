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
  for (const model of options.models ?? ['tabdiff-binned']) {
    const names = options.tables ?? readdirSync(data);
    const runs = names.map((): Figures[] => []);
    // Seed by seed, so that the log of a run that is stopped early covers every table.
    for (let seed = 1; seed <= options.seeds; seed++) {
      for (const [index, name] of names.entries()) {
        const { folder, train } = dataSet(data, name);
        const flags = ['--seed', seed, ...commonFlags(options)];
        const recipe = ['--model', model, '--effort', options.effort ?? 'standard'];
        const [saved, synthetic] = ['loom', 'csv'].map((extension) => resultPath(`small-${name}.${extension}`));
        const { cpuSeconds } = timeCommand('fit', train, '-o', saved, ...recipe, ...flags);
        timeCommand('sample', saved, '-o', synthetic, ...flags);
        const figures = await judge(scoring, folder, synthetic);
        runs[index].push({
          rows: figures.rows,
          'fit CPU s': cpuSeconds,
          ...Object.fromEntries(FIGURES.map((key) => [key, figures[key]])),
        });
        console.error(name, `seed ${seed}`, JSON.stringify(runs[index].at(-1)));
      }
    }
    const results = runs.map(meanFigures);
    // `mleGap` has no bound, so one table could decide its mean.
    const mleGap = quantile(sortedNumbers(results.map((figures) => figures.mleGap)), 0.5);
    printTable([
      ...results.map((figures, index) => ({ [model]: names[index], ...figures })),
      { [model]: 'Mean (median `mleGap`)', ...meanFigures(results), mleGap },
    ]);
  }
}
