import { reportProgress } from '../../base/task.js';
import { countCodes, indices, mean, rowsWhere, take, variance } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { probabilities, type Scores } from '../../trees/objectives.js';
import { type ComparedTables, type FeatureTable, realPeople } from '../compared-tables.js';
import { beside, type Estimate, type Metric, unmeasured } from '../metric.js';
import type { Prediction, Utility, UtilityGroup, UtilityScore } from '../result.js';
import { fitBoosted, fitBoostedGrid, fitSmallBoosted } from './boosted.js';
import { groupingOf } from './groups.js';
import {
  holdBack,
  type LabelledData,
  type Learned,
  type LearningOptions,
  type Model,
  plainValues,
  takeLabelled,
} from './labelled-data.js';
import { fitLinear } from './linear.js';
import { macroAuc, macroF1, percentChange, rmse, type Score, toEstimate } from './scoring.js';
import { featureIndex, MOST_CLASSES, type Target, targetOf } from './target.js';
import { FEWEST_ROWS, splitForUtility, type UtilitySplit } from './utility-split.js';

/** Class probabilities or numbers for the test rows, by the table that the model learned from. */
interface Predictions {
  readonly synthetic: Scores;
  readonly real: Scores;
  /** As many real rows as there are synthetic ones: what a perfect generator would have given. */
  readonly matched: Scores;
}

type Result = Learned<'mleGap' | 'linearMleGap', Utility> & { readonly predictions: readonly Prediction[] };

const ROUNDS = 500;
/** From this many rows on, boosting steps of twice the length lose next to nothing. */
const MANY_ROWS = 10_000;
/** Without a target, the most predictable columns are taken, but for those that others all but repeat. */
const CHOSEN = { count: 3, least: 0.03, most: 0.9, classes: 8, rows: 3000 };
/** Models of two honest tables were seen to differ in skill by up to about this, over the root of their rows. */
export const TRAINING_LUCK = 3;
const NO_TARGET = 'It needs a column to predict: give `target`.';
const MEASURES = { auc: macroAuc, f1: macroF1, rmse };

/**
 * Train on synthetic rows, test on real ones, and compare with training on real rows. Without a target, `predictability`
 * has each column's R², by which a few are chosen.
 */
export async function measureUtility(
  sides: ComparedTables,
  options: LearningOptions,
  predictability: readonly number[] = [],
): Promise<Result> {
  const { targetIndex, groupIndex } = checkUtilityColumns(sides.real, options);
  if (options.target === undefined || targetIndex === undefined) return predictSeveral(sides, predictability, options);
  if (sides.real.length < 2) return failure('There is no other column to predict the target from.');
  const target = targetOf(sides.real[targetIndex], options.protocol === 'paper');
  if (!target) return failure(`The real column "${options.target}" does not vary, so there is nothing to predict.`);
  const split = splitForUtility(sides, targetIndex, target, options);
  if (typeof split === 'string') return failure(split);

  const boosted = await trainAndPredict(split, target, 'boosted', options);
  const linear = await trainAndPredict(split, target, 'linear', options);
  const measures = target.task === 'regression' ? (['rmse'] as const) : (['auc', 'f1'] as const);
  const all = indices(split.test.targets.length);
  const [boostedResults, linearResults] = [boosted, linear].map((predictions) =>
    measures.map((measure) => ({ measure, ...compare(predictions, split, all, measure) })),
  );
  return {
    metrics: { mleGap: boostedResults[0].gap, linearMleGap: linearResults[0].gap },
    details: {
      target: options.target,
      task: target.task,
      testedOn: sides.holdout ? 'holdout' : 'real',
      testRows: all.length,
      scores: [
        ...boostedResults.map(({ measure, score }) => ({ model: 'boosted' as const, measure, score })),
        ...linearResults.map(({ measure, score }) => ({ model: 'linear' as const, measure, score })),
      ],
      byGroup: groupIndex === undefined ? null : byGroup(sides, groupIndex, split, boosted, measures[0]),
    },
    predictions: predictionOf(options.target, target, split, boostedResults[0]),
    notes: split.notes,
  };
}

/** Refuses an unknown column, and gives the positions of the two. */
export function checkUtilityColumns(real: FeatureTable, { target, groupBy }: LearningOptions) {
  return {
    groupIndex: groupBy === undefined ? undefined : featureIndex(real, groupBy, '`groupBy`'),
    targetIndex: target === undefined ? undefined : featureIndex(real, target, '`target`'),
  };
}

/** `mleGap` is then the mean over the columns. */
async function predictSeveral(
  sides: ComparedTables,
  predictability: readonly number[],
  options: LearningOptions,
): Promise<Result> {
  const isPredictable = (skill: number) => skill > CHOSEN.least && skill < CHOSEN.most;
  const candidates = [...predictability.keys()]
    .filter((index) => isPredictable(predictability[index]))
    .sort((a, b) => predictability[b] - predictability[a]);
  const predictions: Prediction[] = [];
  for (const index of candidates.slice(0, 2 * CHOSEN.count)) {
    if (predictions.length === CHOSEN.count) break;
    const target = targetOf(sides.real[index], false);
    if (!target || target.outputs > CHOSEN.classes) continue;
    const sampleLimit = Math.min(options.sampleLimit ?? Infinity, Math.round(CHOSEN.rows / Math.sqrt(target.outputs)));
    const split = splitForUtility(sides, index, target, { ...options, protocol: 'default', sampleLimit });
    if (typeof split === 'string') continue;
    const boosted = await trainAndPredict(split, target, 'small', options);
    const result = compare(
      boosted,
      split,
      indices(split.test.targets.length),
      target.task === 'regression' ? 'rmse' : 'auc',
    );
    predictions.push(
      ...predictionOf(sides.real[index].name, target, split, result).filter(({ skill }) =>
        isPredictable(skill.reference ?? 0),
      ),
    );
  }
  if (predictions.length === 0) return failure(NO_TARGET);
  const names = predictions.map(({ target }) => `"${target}"`).join(', ');
  return {
    ...failure(NO_TARGET),
    metrics: {
      mleGap: meanGap(predictions),
      linearMleGap: unmeasured(NO_TARGET),
    },
    predictions,
    notes: [
      `With no \`target\`, utility was measured on ${names}, with at most ${CHOSEN.rows.toLocaleString('en')} rows of each table.`,
    ],
  };
}

export function meanGap(predictions: readonly { readonly gap: Metric }[]): Metric {
  return beside(
    meanEstimate(predictions.map(({ gap }) => ({ value: gap.value ?? 0, interval: gap.interval }))),
    meanEstimate(predictions.map(({ gap }) => ({ value: gap.reference ?? 0, interval: gap.referenceInterval }))),
  );
}

/** The columns share their test rows and may err together, so the ends of their intervals are averaged too. */
function meanEstimate(estimates: readonly Estimate[]): Estimate {
  const end = (which: number) => mean(estimates.map(({ value, interval }) => interval?.[which] ?? value));
  return { value: mean(estimates.map(({ value }) => value)), interval: [end(0), end(1)] };
}

function predictionOf(
  name: string,
  { task }: Target,
  { test, real, synthetic }: UtilitySplit,
  { score, gap }: Record<'score' | 'gap', Metric>,
): Prediction[] {
  if (score.value === null || score.reference === null || gap.value === null) return [];
  const skill = (value: number) => ({
    value: task === 'regression' ? 1 - value ** 2 / variance(test.targets) : 2 * value - 1,
  });
  const rows = Math.min(real.targets.length, synthetic.targets.length);
  const classes = task === 'regression' ? [] : countCodes(test.targets, MOST_CLASSES).filter(Boolean);
  const luck = TRAINING_LUCK / Math.sqrt(rows) + (mean(classes.map((count) => 1 / count)) || 0);
  return [{ target: name, task, gap, luck, skill: beside(skill(score.value), skill(score.reference)) }];
}

function failure(reason: string): Result {
  return {
    metrics: { mleGap: unmeasured(reason), linearMleGap: unmeasured(reason) },
    details: null,
    predictions: [],
    notes: [],
  };
}

async function trainAndPredict(
  split: UtilitySplit,
  target: Target,
  learner: UtilityScore['model'] | 'small',
  options: LearningOptions,
): Promise<Predictions> {
  const { objective, task } = target;
  const isPaper = options.protocol === 'paper' && learner !== 'small';
  const train = async (data: LabelledData): Promise<Model> => {
    const random = new Random(options.seed, 'utility', 'validation');
    if (learner === 'linear') return fitLinear(objective, data, options);
    if (learner === 'small') return fitSmallBoosted(objective, data, options);
    if (!isPaper)
      return (
        await fitBoosted(
          objective,
          holdBack(data, 1 / 10, random),
          ROUNDS,
          options,
          split.real.targets.length >= MANY_ROWS ? 2 : 1,
        )
      ).model;
    const merit = (scores: Scores, targets: Float64Array) =>
      task === 'regression' ? -rmse(scores, targets).value : macroAuc(probabilities(scores), targets).value;
    return fitBoostedGrid(objective, holdBack(data, 1 / 9, random), merit, options);
  };
  const learnFrom = async (data: LabelledData, done: number): Promise<Scores> => {
    await reportProgress(options, {
      id: 'evaluating',
      stage: `Training ${learner === 'linear' ? 'linear' : 'boosted'} models`,
      done,
      total: 3,
    });
    if (task !== 'regression') return probabilities((await train(data))(split.test));
    // Standardised, so that the target's unit does not decide which gains count.
    const centre = mean(data.targets);
    const unit = (!isPaper && Math.sqrt(variance(data.targets))) || 1;
    const model = await train({ ...data, targets: data.targets.map((y) => (y - centre) / unit) });
    return model(split.test).map((scores) => scores.map((score) => centre + unit * score));
  };
  const synthetic = await learnFrom(split.synthetic, 0);
  const real = await learnFrom(split.real, 1);
  const size = split.synthetic.targets.length;
  const matched =
    size < 0.8 * split.real.targets.length ? await learnFrom(takeLabelled(split.real, indices(size)), 2) : real;
  return { synthetic, real, matched };
}

function compare(predictions: Predictions, split: UtilitySplit, rows: Uint32Array, measure: UtilityScore['measure']) {
  const scoreOf = (scores: Scores) =>
    MEASURES[measure](
      scores.map((output) => take(output, rows)),
      take(split.test.targets, rows),
    );
  const [synthetic, real] = [predictions.synthetic, predictions.real].map(scoreOf);
  const matched = predictions.matched === predictions.real ? real : scoreOf(predictions.matched);
  if (Number.isNaN(real.value)) {
    const metric = unmeasured('The test rows hold only one class of the target.');
    return { score: metric, gap: metric };
  }
  const people = split.testPeople && take(split.testPeople, rows);
  const estimate = (score: Score) => toEstimate(score, [0, measure === 'rmse' ? Infinity : 1], people);
  const gap = (score: Score) =>
    toEstimate(percentChange(score, real, measure === 'rmse' ? 1 : -1), [-Infinity, Infinity], people);
  return {
    score: beside(estimate(synthetic), estimate(real)),
    gap:
      real.value > 0
        ? beside(gap(synthetic), gap(matched))
        : unmeasured('The model of the real rows scores 0, so a change has no percentage.'),
  };
}

function byGroup(
  sides: ComparedTables,
  index: number,
  split: UtilitySplit,
  predictions: Predictions,
  measure: UtilityScore['measure'],
) {
  const { labels, groupOf } = groupingOf(sides.real[index], realPeople(sides));
  const members = take(plainValues((sides.holdout ?? sides.real)[index]), split.testRows).map(groupOf);
  const groups = labels.flatMap((label, group): UtilityGroup[] => {
    const rows = rowsWhere(members.length, (row) => members[row] === group);
    if (rows.length >= FEWEST_ROWS)
      return [{ label, testRows: rows.length, ...compare(predictions, split, rows, measure) }];
    const metric = unmeasured(`The group has under ${FEWEST_ROWS} test rows.`);
    return rows.length < COMMON_PEOPLE ? [] : [{ label, testRows: rows.length, score: metric, gap: metric }];
  });
  return { column: sides.real[index].name, groups };
}
