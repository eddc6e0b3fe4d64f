import {
  type BenchOptions,
  commonFlags,
  dataSet,
  type Figures,
  judge,
  meanFigures,
  printTable,
  resultPath,
  SEVEN_TABLES,
  timeCommand,
} from './support.js';

const SHOWN = [
  'shape',
  'trend',
  'trendOwnBins',
  'detection',
  'mleGap',
  'membership',
  'rareValues',
  'copies',
  'copiesHoldout',
];

/** The default generator on the seven tables, through the command, with inferred schemas. */
export async function run(options: BenchOptions, extraFlags: string[] = []) {
  const { tables = SEVEN_TABLES, effort = 'standard' } = options;
  const rows: Figures[] = [];
  for (const name of tables) {
    const { folder, train } = dataSet(options.data, name);
    const runs: Figures[] = [];
    for (let seed = 1; seed <= options.seeds; seed++) {
      const [model, synthetic] = ['loom', 'csv'].map((extension) =>
        resultPath(`${name}-${effort}${extraFlags.join('')}.${extension}`),
      );
      const flags = ['--seed', seed, ...commonFlags(options)];
      const fit = timeCommand('fit', train, '-o', model, '--effort', effort, ...extraFlags, ...flags);
      const sample = timeCommand('sample', model, '-o', synthetic, ...flags);
      const figures = await judge(options, folder, synthetic);
      const megabytes = Math.max(fit.megabytes, sample.megabytes);
      runs.push({
        'fit s': fit.seconds,
        'sample s': sample.seconds,
        'peak MB': megabytes,
        ...Object.fromEntries(SHOWN.map((key) => [key, figures[key]])),
      });
      console.error(name, `seed ${seed}`, JSON.stringify(runs.at(-1)));
    }
    rows.push(meanFigures(runs));
  }
  printTable([
    ...rows.map((row, index) => ({ table: tables[index], ...row })),
    { table: 'mean', ...meanFigures(rows) },
  ]);
}
