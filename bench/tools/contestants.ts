import { type BenchOptions, commonFlags, dataSet, type Figures, resultPath, rival, timeCommand } from '../support.js';

/** The generators of bench/rivals/flat.py. Any other name is one of Synthloom's. */
export const RIVALS = ['argn', 'copula'];

/** TabularARGN stops training after so many CPU seconds. Left alone, it takes many minutes on a large table. */
const TRAINING_CAP = 200;

export interface Trial {
  readonly model: string;
  readonly table: string;
  readonly seed: number;
  /** So many more rows are drawn, to measure the rate of sampling. */
  readonly timedRows?: number;
}

/**
 * Fits a generator on a table of `options.data`, and samples as many rows into a CSV file. Synthloom's times are for
 * whole commands, and a rival's leave out imports and files.
 */
export function fitAndSample(options: BenchOptions, { model, table, seed, timedRows = 0 }: Trial) {
  const { folder, train } = dataSet(options.data, table);
  const [saved, synthetic, timed] = ['loom', 'csv', 'timed.csv'].map((end) => resultPath(`${table}-${model}.${end}`));
  if (RIVALS.includes(model)) {
    const cost = rival(options.torchPython, 'flat.py', model, folder, synthetic, seed, TRAINING_CAP, timedRows);
    return { folder, synthetic, cost };
  }
  const flags = ['--seed', seed, ...commonFlags(options)];
  const recipe = ['--model', model, '--effort', options.effort ?? 'standard'];
  const cost: Figures = { 'fit CPU s': timeCommand('fit', train, '-o', saved, ...recipe, ...flags).cpuSeconds };
  timeCommand('sample', saved, '-o', synthetic, ...flags);
  if (timedRows > 0)
    cost['rows/CPU s'] = timedRows / timeCommand('sample', saved, '-n', timedRows, '-o', timed, ...flags).cpuSeconds;
  return { folder, synthetic, cost };
}
