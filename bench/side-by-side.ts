import { type BenchOptions, dataSet, type Figures, judge, meanFigures, printTable } from './support.js';
import { fitAndSample, RIVALS } from './tools/contestants.js';

const FIGURES = ['shape', 'trend', 'detection', 'mleGap', 'membership', 'rareValues'];

/** Enough that starting up hardly counts in the rate of sampling. */
const TIMED_CELLS = 3_000_000;

/** The default generator beside its rivals. They use one thread, so run this with `--threads 1`. */
export async function run(options: BenchOptions) {
  const rows = [];
  for (const table of options.tables ?? ['adult', 'news']) {
    const { numerical, categorical } = dataSet(options.data, table).info;
    const timedRows = Math.round(TIMED_CELLS / (numerical.length + categorical.length));
    for (const model of options.models ?? ['tabdiff-binned', ...RIVALS]) {
      const runs: Figures[] = [];
      for (let seed = 1; seed <= options.seeds; seed++) {
        const { folder, synthetic, cost } = fitAndSample(options, { model, table, seed, timedRows });
        const figures = await judge(options, folder, synthetic);
        runs.push({ ...cost, ...Object.fromEntries(FIGURES.map((key) => [key, figures[key]])) });
        console.error(table, model, `seed ${seed}`, JSON.stringify(runs.at(-1)));
      }
      rows.push({ table, model, ...meanFigures(runs) });
    }
  }
  printTable(rows);
}
