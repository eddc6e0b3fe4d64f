import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { quantile, sortedNumbers } from '../src/math/sorting.js';
import { type BenchOptions, type Figures, judge, meanFigures, printTable } from './support.js';
import { fitAndSample } from './tools/contestants.js';

const FIGURES = ['effectSize', 'effectError', 'findingsKept', 'findingsInvented', 'mleGap', 'detection', 'membership'];

/**
 * Whether regressions find in synthetic rows what they find in real ones, on each table in the data's folder `small`.
 * `--models argn` runs TabularARGN.
 */
export async function run(options: BenchOptions) {
  const data = join(options.data, 'small');
  const scoring = { ...options, judge: join(dirname(options.judge), 'effects.py') };
  for (const model of options.models ?? ['tabdiff-binned']) {
    const names = options.tables ?? readdirSync(data);
    const runs = names.map((): Figures[] => []);
    // Seed by seed, so that the log of a run that is stopped early covers every table.
    for (let seed = 1; seed <= options.seeds; seed++) {
      for (const [index, name] of names.entries()) {
        const { folder, synthetic, cost } = fitAndSample({ ...options, data }, { model, table: name, seed });
        const figures = await judge(scoring, folder, synthetic);
        runs[index].push({
          rows: figures.rows,
          ...cost,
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
