import { fit } from '../src/api/fit.js';
import type { ModelName } from '../src/generators/registry.js';
import { readTable } from '../src/io/read.js';
import {
  type BenchOptions,
  dataSet,
  type Figures,
  judge,
  meanFigures,
  printTable,
  SEVEN_TABLES,
  timed,
} from './support.js';

/** Shi et al. (2025), for `SEVEN_TABLES` in order: errors in %, then the AUC or RMSE of a model trained on the output. */
const PUBLISHED: Record<string, { shape: number[]; trend: number[]; mle: number[] }> = {
  ctgan: {
    shape: [16.84, 16.83, 21.15, 9.81, 21.39, 16.09, 9.82],
    trend: [20.23, 26.95, 13.08, 7.0, 22.95, 5.37, 18.95],
    mle: [0.886, 0.696, 0.875, 0.855, 0.902, 0.88, 0.569],
  },
  tvae: {
    shape: [14.22, 10.17, 24.51, 8.25, 19.16, 16.62, 18.86],
    trend: [14.15, 19.5, 18.67, 5.82, 18.01, 6.17, 32.74],
    mle: [0.878, 0.724, 0.871, 0.887, 0.77, 1.01, 0.594],
  },
  // It ran out of memory on the last two tables.
  great: {
    shape: [12.12, 19.94, 14.51, 16.16, 8.25],
    trend: [17.59, 70.02, 45.16, 10.23, 59.6],
    mle: [0.913, 0.755, 0.902, 0.888, 0.653],
  },
  tabddpm: {
    shape: [1.75, 1.57, 2.72, 1.01, 1.3, 78.75, 31.44],
    trend: [3.01, 4.89, 6.61, 1.7, 2.71, 13.16, 51.54],
    mle: [0.907, 0.758, 0.918, 0.935, 0.592, 4.86, 0.521],
  },
  tabsyn: {
    shape: [0.81, 1.01, 1.44, 1.03, 1.26, 2.06, 1.85],
    trend: [1.93, 2.81, 2.13, 0.88, 3.13, 1.52, 3.9],
    mle: [0.909, 0.763, 0.914, 0.937, 0.58, 0.862, 0.684],
  },
  tabdiff: {
    shape: [0.63, 1.24, 1.28, 0.78, 1.03, 2.35, 0.89],
    trend: [1.49, 2.55, 1.74, 0.76, 2.59, 1.28, 2.2],
    mle: [0.912, 0.763, 0.921, 0.936, 0.555, 0.866, 0.689],
  },
  // It ran out of memory on the last table.
  stasy: {
    shape: [11.29, 5.77, 9.37, 6.29, 6.71, 6.89],
    trend: [14.51, 5.96, 8.49, 6.61, 8.0, 3.07],
    mle: [0.906, 0.752, 0.914, 0.934, 0.656, 0.871],
  },
  codi: {
    shape: [21.38, 15.77, 31.84, 11.56, 16.94, 32.27, 21.13],
    trend: [22.49, 68.41, 17.78, 6.53, 7.07, 11.1, 29.21],
    mle: [0.871, 0.525, 0.865, 0.932, 0.818, 1.21, 0.505],
  },
  goggle: {
    shape: [16.97, 17.02, 22.33, 1.9, 16.93, 25.32, 24.92],
    trend: [45.29, 21.94, 23.9, 9.47, 45.94, 23.19, 27.56],
    mle: [0.778, 0.584, 0.658, 0.654, 1.09, 0.877, 0.475],
  },
};
/** The same paper's scores for real rows. Its gaps are worked out from them, as our boosting settings differ. */
const PUBLISHED_REAL = [0.927, 0.77, 0.926, 0.946, 0.423, 0.842, 0.704];

const USUAL_MODELS = [
  'cart',
  'tvae',
  'ctgan',
  'goggle',
  'stasy',
  'codi',
  'tabddpm',
  'tabsyn',
  'tabdiff',
  'tabdiff-binned',
];

/** The TabDiff paper's comparison of generators, at our defaults, beside its figures. */
export async function run(options: BenchOptions) {
  const { tables = SEVEN_TABLES, models = options.languageModel ? [...USUAL_MODELS, 'great'] : USUAL_MODELS } = options;
  const results = new Map(models.map((model) => [model, [] as Figures[]]));
  for (const table of tables) {
    const rows = [];
    for (const model of models) {
      const runs: Figures[] = [];
      for (let seed = 1; seed <= options.seeds; seed++) {
        runs.push(await runModel(options, table, model, seed));
      }
      const figures = besidePublished(meanFigures(runs), options, table, model);
      results.get(model)?.push(figures);
      rows.push({ table, model, ...figures });
    }
    printTable(rows);
  }
  if (tables.length > 1)
    printTable([...results].map(([model, runs]) => ({ table: 'mean', model, ...meanFigures(runs) })));
}

async function runModel(options: BenchOptions, table: string, model: string, seed: number): Promise<Figures> {
  const { effort, threads, languageModel } = options;
  const { folder, train } = dataSet(options.data, table);
  const real = await readTable(train);
  const fitted = await timed(() => fit(real, { model: model as ModelName, effort, languageModel, seed, threads }));
  const sampled = await timed(() => fitted.result.sample({ seed, threads, real }));
  const speed = { fitSeconds: fitted.seconds, rowsPerSecond: real.rowCount / sampled.seconds };
  return { ...(await judge(options, folder, sampled.result)), ...speed };
}

function besidePublished(ours: Figures, { data }: BenchOptions, table: string, model: string): Figures {
  const { shape, trend, trendOwnBins, mleGap, detection, membership, copies, copiesHoldout } = ours;
  const shown = { shape, trend, trendOwnBins, mleGap, detection, membership, copies, copiesHoldout };
  const speed = { fitSeconds: ours.fitSeconds, rowsPerSecond: ours.rowsPerSecond };
  const paper = PUBLISHED[model];
  const at = SEVEN_TABLES.indexOf(table);
  if (paper?.shape[at] === undefined) return { ...shown, ...speed };
  const change = 100 * (paper.mle[at] / PUBLISHED_REAL[at] - 1);
  const paperMleGap = dataSet(data, table).info.task === 'binary' ? -change : change;
  return { ...shown, ...speed, paperShape: paper.shape[at], paperTrend: paper.trend[at], paperMleGap };
}
