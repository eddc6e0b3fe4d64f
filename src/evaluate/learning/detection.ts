import { reportProgress } from '../../base/task.js';
import { clamp, mean, sum } from '../../math/arrays.js';
import { type Auc, auc, placements } from '../../math/auc.js';
import { Random } from '../../math/random.js';
import { logistic } from '../../trees/objectives.js';
import { beside, type Estimate, NO_HOLDOUT, unmeasured } from '../metric.js';
import type { Detection } from '../result.js';
import { type FeatureTable, rowCount, type Sides } from '../sides.js';
import { fitBoosted } from './boosted.js';
import { foldsOf } from './folds.js';
import {
  holdBack,
  inputsOf,
  type LabelledData,
  type Learned,
  type LearningOptions,
  type Model,
  rowLimit,
  rowsWhere,
  stackInputs,
  takeLesson,
} from './labelled-data.js';
import { fitLinear } from './linear.js';

const FOLDS = 3;
/** Each fold has this many slices, of which the first stops the boosting. Near-copies are kept in one slice too. */
const SLICES = 10;
const MOST_REPEATS = 4;
const ROUNDS = 200;
const FEWEST_ROWS = 15;

/** Real rows, with their people where rows share them. */
interface Source {
  readonly table: FeatureTable;
  readonly people?: Uint32Array;
}

/** Two tables' rows, labelled 0 and 1, and each row's fold plus `FOLDS` times its slice. */
interface TwoSamples extends LabelledData {
  readonly folds: readonly number[];
}

/** The classifier two-sample test: the cross-validated AUC of telling synthetic rows from real ones. */
export async function measureDetection(
  sides: Sides,
  options: LearningOptions,
): Promise<Learned<'detectionAuc' | 'logisticDetectionAuc', Detection>> {
  const real = { table: sides.real, people: sides.people };
  const synthetic = { table: sides.synthetic };
  const holdout =
    sides.holdout && rowCount(sides.holdout) >= FEWEST_ROWS
      ? { table: sides.holdout, people: sides.holdoutPeople }
      : undefined;
  const available = Math.min(rowCount((holdout ?? real).table), rowCount(sides.synthetic));
  const limit = rowLimit(500_000, sides.real.length, 10_000, options);
  const rows = Math.min(available, limit);
  if (rows < FEWEST_ROWS) {
    const metric = unmeasured(`A classifier needs at least ${FEWEST_ROWS} rows of each table.`);
    return { metrics: { detectionAuc: metric, logisticDetectionAuc: metric }, details: null, notes: [] };
  }

  const random = new Random(options.seed, 'detection');
  // A small table's score swings with the draw and the folds, and is cheap to repeat.
  const repeats = { length: Math.min(MOST_REPEATS, Math.floor(limit / rows)) };
  const samples = Array.from(repeats, () => draw(holdout ?? real, synthetic, rows, !holdout, random));
  const control = holdout && Array.from(repeats, () => draw(holdout, real, rows, false, random));
  const noControl = sides.holdout ? `It needs at least ${FEWEST_ROWS} held-out rows.` : NO_HOLDOUT;
  const gains = new Float64Array(sides.real.length);
  const trees = (tally: boolean) => async (data: TwoSamples) => {
    const [held, kept] = divide(data, (fold) => fold < FOLDS);
    const parts =
      held.targets.length > 0 && kept.targets.length > 0 ? ([kept, held] as const) : holdBack(data, 1 / SLICES, random);
    const fitted = await fitBoosted(logistic, parts, ROUNDS, options);
    if (tally) for (const [input, gain] of fitted.gains.entries()) gains[data.inputs[input].feature] += gain;
    return fitted.model;
  };
  const linear = (data: LabelledData) => fitLinear(logistic, data, options);
  let done = 0;
  const run = async (draws: readonly TwoSamples[], train: (data: TwoSamples) => Promise<Model>) => {
    await reportProgress(options, {
      id: 'evaluating',
      stage: 'Telling the tables apart',
      done: done++,
      total: control ? 4 : 2,
    });
    const results: Auc[] = [];
    for (const each of draws) results.push(await crossValidate(each, train));
    return summarise(results);
  };

  // Published scores set every training row against every synthetic row, in plain folds.
  const linearSamples =
    options.protocol === 'paper' ? [draw(real, synthetic, Number.POSITIVE_INFINITY, false, random)] : samples;
  const detectionAuc = beside(await run(samples, trees(true)), control ? await run(control, trees(false)) : noControl);
  const logisticDetectionAuc = beside(
    await run(linearSamples, linear),
    control ? await run(control, linear) : noControl,
  );
  const detected = (detectionAuc.interval?.[0] ?? 0) > 0.5;
  return {
    metrics: { detectionAuc, logisticDetectionAuc },
    details: {
      against: holdout ? 'holdout' : 'real',
      rows,
      giveaways: detected ? giveaways(sides.real, gains) : [],
      groups: [],
    },
    notes: rows < available ? [`Detection used ${rows.toLocaleString('en')} random rows of each table.`] : [],
  };
}

function draw(first: Source, second: Source, size: number, mayHoldCopies: boolean, random: Random): TwoSamples {
  const [top, bottom] = [first, second].map(({ table, people }) => {
    const rows = random.choose(rowCount(table), size);
    return { rows, people, inputs: inputsOf(table, rows) };
  });
  return {
    inputs: stackInputs(top.inputs, bottom.inputs),
    targets: new Float64Array(top.rows.length + bottom.rows.length).fill(1, top.rows.length),
    folds: foldsOf(top, bottom, FOLDS * SLICES, mayHoldCopies, random),
  };
}

async function crossValidate(samples: TwoSamples, train: (data: TwoSamples) => Promise<Model>): Promise<Auc> {
  const ranks: number[][] = [[], []];
  for (let fold = 0; fold < FOLDS; fold++) {
    const [test, training] = divide(samples, (each) => each % FOLDS === fold);
    if (training.targets.length < 2) continue;
    const [scores] = (await train(training))(test);
    // Each fold's model has a scale of its own, so ranks are pooled, not scores.
    for (const [row, rank] of placements(scores, scores).entries()) ranks[test.targets[row]].push(rank);
  }
  return auc(ranks[1], ranks[0]);
}

function summarise(results: readonly Auc[]): Estimate {
  const value = mean(results.map((result) => result.value));
  const interval = [0, 1].map((end) => mean(results.map((result) => result.interval[end])));
  // Each row is both learned and tested, which up to doubles the variance. Less than 0.5 is still only guessing.
  const [low, high] = interval.map((end) => clamp(value + Math.SQRT2 * (end - value), 0, 1));
  const lift = Math.max(0, 0.5 - value);
  return { value: value + lift, interval: [low + lift, Math.min(1, high + lift)] };
}

/** The rows whose fold passes the test, and the others. */
function divide(samples: TwoSamples, test: (fold: number) => boolean): TwoSamples[] {
  return [true, false].map((passes) => {
    const rows = rowsWhere(samples.folds.length, (row) => test(samples.folds[row]) === passes);
    return { ...takeLesson(samples, rows), folds: Array.from(rows, (row) => samples.folds[row]) };
  });
}

function giveaways(table: FeatureTable, gains: Float64Array): Detection['giveaways'] {
  const total = sum(gains);
  return table
    .map(({ name }, feature) => ({ name, share: gains[feature] / total }))
    .filter(({ share }) => share >= 0.02)
    .sort((a, b) => b.share - a.share)
    .slice(0, 10);
}
