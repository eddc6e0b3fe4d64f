import { reportProgress } from '../../base/task.js';
import { clamp, mean, rowsWhere, sum, take } from '../../math/arrays.js';
import { type Auc, auc, placements } from '../../math/auc.js';
import { Random } from '../../math/random.js';
import { importance, predict } from '../../trees/boosting.js';
import { logistic } from '../../trees/objectives.js';
import { designEffect } from '../chance.js';
import { type ComparedTables, type FeatureTable, rowCount } from '../compared-tables.js';
import { beside, type Estimate, NO_HOLDOUT, unmeasured } from '../metric.js';
import type { Detection } from '../result.js';
import { boostBinned, QUICK_PACE } from './boosted.js';
import { foldsOf } from './folds.js';
import {
  binnerFor,
  inputsOf,
  type LabelledData,
  type Learned,
  type LearningOptions,
  rowLimit,
  stackInputs,
  takeLabelled,
} from './labelled-data.js';
import { fitLinear } from './linear.js';
import { combinationCounts, relatedColumns } from './related-columns.js';

export const FOLDS = 3;
/** Each fold has this many slices, of which the first stops the boosting. Near-copies are kept in one slice too. */
const SLICES = 10;
const MOST_REPEATS = 4;
const ROUNDS = 200;
const FEWEST_ROWS = 15;
/** The holdout stands for the real rows if it has this share of the rows that they could supply. */
export const AMPLE_HOLDOUT = 0.8;
/** The reference only has to show a holdout that differs from the real rows. */
const CONTROL_ROWS = 2500;
const GROUPS = { most: 4, rows: 3000, fewestRows: 100 };

/** A table, with its people where rows share them. */
interface Source {
  readonly table: FeatureTable;
  readonly people?: Uint32Array;
}

/** Two tables' rows, labelled 0 and 1, and each row's fold plus `FOLDS` times its slice. */
interface TwoSamples extends LabelledData {
  readonly folds: readonly number[];
  /** Numbers the people of both tables apart. */
  readonly people: readonly number[];
}

/** Prepares a draw once, and gives what learns from some of its rows and scores others. */
type Trainer = (samples: TwoSamples) => Scorer;
type Scorer = (training: Uint32Array, test: Uint32Array) => Promise<Float64Array>;

/** The classifier two-sample test: the cross-validated AUC of telling synthetic rows from real ones. */
export async function measureDetection(
  sides: ComparedTables,
  options: LearningOptions & { readonly treesOnly?: boolean },
): Promise<Learned<'detectionAuc' | 'logisticDetectionAuc', Detection>> {
  const real = { table: sides.real, people: sides.people };
  const synthetic = { table: sides.synthetic, people: sides.syntheticPeople };
  const heldOutRows = sides.holdout ? rowCount(sides.holdout) : 0;
  const holdout =
    sides.holdout && heldOutRows >= FEWEST_ROWS ? { table: sides.holdout, people: sides.holdoutPeople } : undefined;
  const available = Math.min(rowCount(sides.real), rowCount(sides.synthetic));
  const limit = rowLimit(500_000, sides.real.length, 10_000, options);
  // A generator's closeness to its training rows lowers the AUC a little, but a small holdout would hide far more.
  const against = holdout && heldOutRows >= AMPLE_HOLDOUT * Math.min(available, limit) ? holdout : real;
  const rows = Math.min(rowCount(against.table), rowCount(sides.synthetic), limit);
  if (rows < FEWEST_ROWS) {
    const metric = unmeasured(`A classifier needs at least ${FEWEST_ROWS} rows of each table.`);
    return { metrics: { detectionAuc: metric, logisticDetectionAuc: metric }, details: null, notes: [] };
  }

  const random = new Random(options.seed, 'detection');
  // A small table's score swings with the draw and the folds, and is cheap to repeat.
  const repeated = (size: number, most: number, one: () => TwoSamples) =>
    Array.from({ length: clamp(Math.floor(most / size), 1, MOST_REPEATS) }, one);
  const samples = repeated(rows, Math.min(limit, 2 * CONTROL_ROWS), () =>
    draw(against, synthetic, rows, against === real, random),
  );
  const controlRows = Math.min(heldOutRows, rows, CONTROL_ROWS);
  const control =
    holdout &&
    repeated(controlRows, Math.min(limit, CONTROL_ROWS), () => draw(holdout, real, controlRows, false, random));
  const noControl = sides.holdout ? `It needs at least ${FEWEST_ROWS} held-out rows.` : NO_HOLDOUT;
  let done = 0;
  const run = async (draws: readonly TwoSamples[], train: Trainer) => {
    await reportProgress(options, {
      id: 'evaluating',
      stage: 'Telling the tables apart',
      done: done++,
      total: (control ? 2 : 1) * (options.treesOnly ? 1 : 2),
    });
    const results: Auc[] = [];
    for (const each of draws) results.push(await crossValidate(each, train(each)));
    return summarise(results);
  };

  const gains = new Float64Array(sides.real.length);
  const whole = await run(samples, trees(options, { gains, pace: 1 }));
  const reference = control ? await run(control, trees(options, { pace: QUICK_PACE })) : noControl;
  // Published scores set every training row against every synthetic row, in plain folds.
  const linearSamples =
    options.protocol === 'paper' ? [draw(real, synthetic, Number.POSITIVE_INFINITY, false, random)] : samples;
  const linear: Trainer = (data) => async (training, test) =>
    (await fitLinear(logistic, takeLabelled(data, training), options))(takeLabelled(data, test))[0];
  const logisticDetectionAuc = options.treesOnly
    ? unmeasured('It applies to one table at a time.')
    : beside(await run(linearSamples, linear), control ? await run(control, linear) : noControl);

  // The best of several groups is lucky too, so it takes over only where it is surely better.
  const groupRows = Math.min(available, limit, GROUPS.rows);
  const groups = options.treesOnly ? [] : await detectInGroups(real, synthetic, groupRows, random, options);
  const best = groups.find(({ estimate }) => 2 * estimate.interval[0] - estimate.value > whole.value);
  const giveaways = best?.giveaways ?? (whole.interval[0] > 0.5 ? byGain(sides.real, gains) : []);
  return {
    metrics: { detectionAuc: beside(best?.estimate ?? whole, reference), logisticDetectionAuc },
    details: {
      against: against === real || best ? 'real' : 'holdout',
      rows: best?.rows ?? rows,
      giveaways,
      groups: groups.map(({ columns, estimate }) => ({ columns, auc: beside(estimate, { value: 0.5 }) })),
    },
    notes: rows < available ? [`Detection used ${rows.toLocaleString('en')} random rows of each table.`] : [],
  };
}

/** Among many columns, trees do not find a fault that shows only in three at once. Highest AUC first. */
async function detectInGroups(real: Source, synthetic: Source, rows: number, random: Random, options: LearningOptions) {
  if (rows < GROUPS.fewestRows || real.table.length <= 3) return [];
  const samples = draw(real, synthetic, rows, true, random);
  const results = [];
  for (const features of relatedColumns(samples.inputs, GROUPS.most)) {
    const own = samples.inputs.filter(({ feature }) => features.includes(feature));
    const inputs = [...own, combinationCounts(own, samples.people)];
    const score = trees(options, { pace: QUICK_PACE })({ ...samples, inputs });
    const estimate = summarise([await crossValidate(samples, score)]);
    const columns = features.map((feature) => real.table[feature].name);
    results.push({ columns, rows, estimate, giveaways: columns.map((name) => ({ name, share: 1 / columns.length })) });
  }
  return results.sort((a, b) => b.estimate.value - a.estimate.value);
}

/** Adds each feature's gain to `gains`, if given. */
function trees(options: LearningOptions, { gains, pace }: { gains?: Float64Array; pace: number }): Trainer {
  return ({ inputs, targets, folds }) => {
    // Bins do not depend on the labels, so all folds can share them.
    const columns = binnerFor(inputs)(inputs);
    const examples = (rows: Uint32Array) => ({
      columns: columns.map((column) => ({ ...column, bins: take(column.bins, rows) })),
      targets: take(targets, rows),
    });
    return async (training, test) => {
      const slices = [training.filter((row) => folds[row] >= FOLDS), training.filter((row) => folds[row] < FOLDS)];
      const parts = slices.every(({ length }) => length > 0) ? slices : [training.subarray(1), training.subarray(0, 1)];
      const ensemble = await boostBinned(logistic, parts.map(examples), { rounds: ROUNDS, pace }, options);
      if (gains)
        for (const [input, gain] of importance(ensemble, inputs.length).entries()) gains[inputs[input].feature] += gain;
      return predict(ensemble, examples(test).columns, test.length)[0];
    };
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
    people: [top, bottom].flatMap(({ rows, people }, table) =>
      Array.from(people ? take(people, rows) : rows, (person) => 2 * person + table),
    ),
  };
}

export async function crossValidate(
  { folds, targets, people }: Omit<TwoSamples, 'inputs'>,
  score: Scorer,
): Promise<Auc> {
  const ranks: number[][] = [[], []];
  const owners: number[][] = [[], []];
  for (let fold = 0; fold < FOLDS; fold++) {
    const [test, training] = [true, false].map((isIn) =>
      rowsWhere(folds.length, (row) => (folds[row] % FOLDS === fold) === isIn),
    );
    if (training.length < 2) continue;
    const scores = await score(training, test);
    // Each fold's model has a scale of its own, so ranks are pooled, not scores.
    for (const [i, rank] of placements(scores, scores).entries()) {
      ranks[targets[test[i]]].push(rank);
      owners[targets[test[i]]].push(people[test[i]]);
    }
  }
  const { value, interval } = auc(ranks[1], ranks[0]);
  const widening = Math.sqrt(mean(ranks.map((own, table) => designEffect((i) => own[i], own.length, owners[table]))));
  return { value, interval: [value + widening * (interval[0] - value), value + widening * (interval[1] - value)] };
}

export function summarise(results: readonly Auc[]): Required<Estimate> {
  const value = mean(results.map((result) => result.value));
  const interval = [0, 1].map((end) => mean(results.map((result) => result.interval[end])));
  // Each row is both learned and tested, which up to doubles the variance. Less than 0.5 is still only guessing.
  const [low, high] = interval.map((end) => clamp(value + Math.SQRT2 * (end - value), 0, 1));
  const lift = Math.max(0, 0.5 - value);
  return { value: value + lift, interval: [low + lift, Math.min(1, high + lift)] };
}

function byGain(table: FeatureTable, gains: Float64Array): Detection['giveaways'] {
  const total = sum(gains);
  // The columns that summarise one column of a child table may share a name.
  const byName = Map.groupBy(table.keys(), (feature) => table[feature].name);
  return Array.from(byName, ([name, features]) => ({ name, share: sum(take(gains, features)) / total }))
    .filter(({ share }) => share >= 0.02)
    .sort((a, b) => b.share - a.share)
    .slice(0, 10);
}
