import { writeFileSync } from 'node:fs';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { fit } from '../src/api/fit.js';
import type { Model } from '../src/api/model.js';
import { average } from '../src/evaluate/distributions/errors.js';
import { allPairs, pairMeasure } from '../src/evaluate/distributions/pairs.js';
import { shapeErrors } from '../src/evaluate/distributions/shapes.js';
import { Reader } from '../src/evaluate/reader.js';
import { readTable } from '../src/io/read.js';
import { indices } from '../src/math/arrays.js';
import { auc } from '../src/math/auc.js';
import { Random } from '../src/math/random.js';
import type { LossCurve } from '../src/nn/train.js';
import { Table } from '../src/table/table.js';
import { type BenchOptions, dataSet, printTable, resultPath } from './support.js';

type Row = Record<string, unknown>;
type CurvePoint = LossCurve[number] & { readonly table: string; readonly schedules: string };

const STEP_COUNTS = [5, 10, 25, 50, 100];
/** The steps at which schedules and samplers are compared: the default. */
const USUAL_STEPS = 25;
const IMPUTATIONS = 50;
/** With only a category missing there is no path to follow, so few steps do. */
const IMPUTING_STEPS = 4;
/** The rows sampled, and the test rows imputed, at quick effort. */
const QUICK = { sampled: 5000, imputed: 1200 };

/** The studies of Shi et al. (2025), at the size of the default preset. */
export async function run({ data, threads, tables = ['adult', 'magic', 'shoppers'], effort }: BenchOptions) {
  const task = { seed: 1, threads };
  const curves: CurvePoint[] = [];
  for (const table of tables) {
    const { train, test, info } = dataSet(data, table);
    const real = await readTable(train);
    const score = await scorer(real);
    const rows = effort === 'quick' ? Math.min(QUICK.sampled, real.rowCount) : real.rowCount;
    const random = new Random('resampled');
    const resampled = real.take(indices(rows).map(() => random.integer(real.rowCount)));
    const samples: Row[] = [{ table, schedules: 'real rows, resampled', sampler: '', steps: '', ...score(resampled) }];
    const imputations: Row[] = [];

    for (const schedules of ['fixed', 'learned']) {
      const model = await fit(real, { ...task, model: 'tabdiff', effort, settings: { schedules } });
      curves.push(...model.contents.curve.map((point) => ({ ...point, table, schedules })));
      const study = async (sampler: string, steps: number) => {
        const synthetic = await model.sample({ ...task, rows, settings: { sampler, steps } });
        samples.push({ table, schedules, sampler, steps, ...score(synthetic) });
      };
      await study('deterministic', USUAL_STEPS);
      for (const steps of schedules === 'learned' ? STEP_COUNTS : [USUAL_STEPS]) await study('stochastic', steps);
      if (schedules === 'fixed' || info.task !== 'binary') continue;

      const all = await readTable(test);
      const held = all.take(random.choose(all.rowCount, effort === 'quick' ? QUICK.imputed : all.rowCount));
      for (const guidance of [0, 0.6]) {
        imputations.push({ table, guidance, ...(await imputeLabels(model, held, info.target, { ...task, guidance })) });
      }
    }
    printTable(samples);
    if (imputations.length > 0) printTable(imputations);
    writeFileSync(resultPath('tabdiff-loss.svg'), lossChart(curves));
  }
  console.log(`The loss curves are in ${resultPath('tabdiff-loss.svg')}.`);
}

/** Shape and Trend errors alone, as a whole evaluation would take longer than the sampling. */
async function scorer(real: Table) {
  const reader = await Reader.learn(real, {});
  return (synthetic: Table) => {
    const contrast = [reader.real.side, reader.read(synthetic, 'synthetic').side] as const;
    const errorOf = pairMeasure(contrast, false);
    const pairErrors = Float64Array.from(allPairs(contrast[0].length), (pair) => errorOf(pair));
    return { shape: 100 * average(shapeErrors(contrast).whole), trend: 100 * average(pairErrors) };
  };
}

/** Scores each row by its share of votes. The paper's AUC pools the scores of both classes, which flatters. */
async function imputeLabels(model: Model, held: Table, target: string, options: object) {
  const truth = held.cells(target);
  const blank = { entries: [null], codes: new Uint32Array(held.rowCount) };
  const holes = new Table(held.columns.map((column) => (column.name === target ? { ...column, ...blank } : column)));
  const draws = await model.imputeMany(holes, IMPUTATIONS, { ...options, settings: { steps: IMPUTING_STEPS } });
  const labels = draws.map((draw) => draw.cells(target));
  const votesFor = (label: unknown, row: number) => labels.filter((drawn) => drawn[row] === label).length;
  const [positives, negatives] = [true, false].map((side) =>
    truth.flatMap((label, row) => ((label === truth[0]) === side ? [votesFor(truth[0], row)] : [])),
  );
  const right = truth.map(votesFor);
  const wrong = right.map((votes) => IMPUTATIONS - votes);
  return { auc: auc(positives, negatives).value, pooledAuc: auc(right, wrong).value };
}

function lossChart(points: readonly CurvePoint[]): string {
  const { document } = parseHTML('<html></html>');
  const line = { x: 'step', fx: 'table', stroke: 'schedules' };
  const svg = Plot.plot({
    document,
    width: 840,
    height: 300,
    marginRight: 50,
    style: { background: 'white', color: 'black' },
    x: { label: 'Updates' },
    y: { label: 'Loss: training (solid) and held out (dashed)', grid: true },
    fx: { label: null },
    marks: [
      Plot.line(points, { ...line, y: 'loss' }),
      Plot.line(points, { ...line, y: 'heldOut', strokeDasharray: '3,3' }),
    ],
  });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return svg.outerHTML.replace(/(\.\d\d)\d+/g, '$1');
}
