import type { TaskOptions } from '../../base/task.js';
import { argmax, countCodes, indices, take } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE, type Feature } from '../../schema/feature.js';
import { logistic, type Objective, probabilities, softmax } from '../../trees/objectives.js';
import { criticalZ } from '../chance.js';
import { type FeatureTable, statesOf } from '../compared-tables.js';
import { shareByPerson } from '../intervals.js';
import { AMPLE_HOLDOUT, crossValidate, FOLDS, summarise } from '../learning/detection.js';
import { fitTerms } from '../learning/linear.js';
import { macroAuc, percentChange, toEstimate } from '../learning/scoring.js';
import { TRAINING_LUCK } from '../learning/utility.js';
import { beside, type Estimate } from '../metric.js';
import { type Bag, bagsOf, learnWeights } from './bags.js';
import type { Corpus, Texts } from './corpus.js';
import type { TextPrediction, TextQuality } from './result.js';
import type { TextSplit } from './split.js';

/** Some texts as a classifier sees them, with each one's row and person. */
interface Sample {
  readonly bags: readonly Bag[];
  readonly rows: Uint32Array;
  readonly people: Int32Array;
  readonly side: FeatureTable;
}

/** Turns a column into two or more classes. */
interface Classes {
  readonly count: number;
  of(sample: Sample): Float64Array;
}

/** A word or pair must be in this many texts to be a feature. Detection is not to rest on rare words, which are withheld. */
const FEWEST_TEXTS = { detection: COMMON_PEOPLE, prediction: 3 };
const DETECTION_TEXTS = 3000;
/** The figures have settled to within a tenth of their intervals by then. */
const TOLERANCE = 1e-3;
const MOST_TARGETS = 3;
/** Each class costs as much as one more fit, so rarer ones are predicted as one. */
const MOST_CLASSES = 6;
/** A real text that predicts a column with a lower AUC than this says too little about it to lose. */
const LEAST_AUC = 0.55;
/** Columns are screened by their ties to the words that this share of the texts have. */
const SCREEN_SHARE = 0.01;

/** Logistic regressions on words and pairs of words: to tell the tables apart, and to predict the other columns. */
export async function measureTextLearning(
  split: TextSplit,
  sideOf: (corpus: Corpus) => FeatureTable,
  options: TaskOptions & { readonly target?: string },
): Promise<Pick<TextQuality, 'detectionAuc' | 'predictions'>> {
  const parts: Texts[] = [split.training, split.test, split.synthetic];
  const { bags, size } = bagsOf(parts);
  const [training, test, synthetic] = parts.map(
    ({ corpus, chosen }, part): Sample => ({
      bags: bags[part],
      rows: take(corpus.rows, chosen),
      people: take(corpus.people.ids, chosen),
      side: sideOf(corpus),
    }),
  );
  const count = Math.min(training.bags.length, synthetic.bags.length);
  // As for rows, a small holdout would hide more than the generator's closeness to its training texts does.
  const against = test.bags.length >= AMPLE_HOLDOUT * Math.min(count, DETECTION_TEXTS) ? test : training;
  const detectionAuc = beside(
    await detect([against, synthetic], size, options),
    await detect([test, training], size, options),
  );

  const learners = [synthetic, training].map((whole) => {
    const sample = first(whole, count);
    const weigh = learnWeights(sample.bags, size, FEWEST_TEXTS.prediction);
    return { sample, terms: [weigh(sample.bags)], testTerms: [weigh(test.bags)] };
  });
  const predictions: TextPrediction[] = [];
  for (const { name, classes } of chooseTargets(training, size, options.target)) {
    const objective: Objective = classes.count === 2 ? logistic : softmax(classes.count);
    const truth = classes.of(test);
    const results = [];
    for (const { sample, terms, testTerms } of learners) {
      const model = await fitTerms(objective, terms, classes.of(sample), options, TOLERANCE);
      const shares = probabilities(model(testTerms, truth.length));
      const isRight = (text: number) => argmax(shares.map((share) => share[text])) === truth[text];
      results.push({ auc: macroAuc(shares, truth), accuracy: shareByPerson(test.people, isRight) });
    }
    const [made, real] = results;
    const people = new Uint32Array(test.people);
    const aucs = results.map(({ auc }) => toEstimate(auc, [0, 1], people));
    if (!(real.auc.value > 0) || (name !== options.target && (aucs[1].interval?.[0] ?? 0) < LEAST_AUC)) continue;
    predictions.push({
      target: name,
      accuracy: beside(made.accuracy, real.accuracy),
      auc: beside(aucs[0], aucs[1]),
      gap: beside(toEstimate(percentChange(made.auc, real.auc, -1), [-Infinity, Infinity], people), { value: 0 }),
      luck: TRAINING_LUCK / Math.sqrt(count),
    });
  }
  return { detectionAuc, predictions };
}

function first({ bags, rows, people, side }: Sample, count: number): Sample {
  return { bags: bags.slice(0, count), rows: rows.subarray(0, count), people: people.subarray(0, count), side };
}

async function detect(wholes: readonly Sample[], size: number, task: TaskOptions): Promise<Estimate> {
  const count = Math.min(DETECTION_TEXTS, ...wholes.map(({ bags }) => bags.length));
  const samples = wholes.map((whole) => first(whole, count));
  const bags = samples.flatMap((sample) => sample.bags);
  const targets = new Float64Array(bags.length).fill(1, count);
  const people = samples.flatMap((sample, table) => Array.from(sample.people, (person) => 2 * person + table));
  const folds = people.map((person) => mix32(person) % FOLDS);
  const result = await crossValidate({ targets, folds, people }, async (training, test) => {
    const [learned, scored] = [training, test].map((texts) => Array.from(texts, (text) => bags[text]));
    const weigh = learnWeights(learned, size, FEWEST_TEXTS.detection);
    const model = await fitTerms(logistic, [weigh(learned)], take(targets, training), task, TOLERANCE);
    return model([weigh(scored)], scored.length)[0];
  });
  return summarise([result]);
}

/** `target`, and the columns that most depend on the frequent words. */
function chooseTargets(training: Sample, size: number, target: string | undefined) {
  const frequent = learnWeights(training.bags, size, Math.max(COMMON_PEOPLE, SCREEN_SHARE * training.bags.length));
  const { starts, columns, size: width } = frequent(training.bags);
  const holders = countCodes(columns, width);
  const candidates = training.side.flatMap((feature, position) => {
    const classes = classesOf(feature, position, training.rows);
    if (!classes) return [];
    const labels = classes.of(training);
    const shares = countCodes(labels, classes.count).map((count) => count / labels.length);
    const counts = new Float64Array(width * classes.count);
    for (const [text, label] of labels.entries())
      for (let i = starts[text]; i < starts[text + 1]; i++) counts[columns[i] * classes.count + label]++;
    // The part of χ² that chance does not explain, summed over the cells.
    const chance = criticalZ(1) ** 2;
    const dependence = counts.reduce((total, count, cell) => {
      const expected = holders[Math.floor(cell / classes.count)] * shares[cell % classes.count];
      return total + Math.max(0, (count - expected) ** 2 / (expected + 1) - chance);
    }, 0);
    return { name: feature.name, classes, dependence: feature.name === target ? Number.MAX_VALUE : dependence };
  });
  return candidates
    .filter(({ dependence }) => dependence > 0)
    .sort((a, b) => b.dependence - a.dependence)
    .slice(0, MOST_TARGETS);
}

/** The commonest labels, of which a blank is one. Numbers are cut in two at the median. */
function classesOf(real: Feature, position: number, rows: Uint32Array): Classes | undefined {
  const sorted = real.kind === 'number' ? sortedNumbers(take(real.values, rows)) : new Float64Array();
  const median = quantile(sorted, 0.5);
  const isHigh = (value: number) => (median === sorted.at(-1) ? value >= median : value > median);
  const codesOf = (feature: Feature, chosen: Uint32Array) => {
    const states = take(statesOf(feature).codes, chosen);
    return feature.kind === 'number'
      ? states.map((state, i) => (isHigh(feature.values[chosen[i]]) ? 0 : state + 1))
      : states;
  };
  const counts = countCodes(codesOf(real, rows), statesOf(real).count + 1);
  const ranked = indices(counts.length)
    .filter((code) => counts[code] >= COMMON_PEOPLE)
    .sort((a, b) => counts[b] - counts[a])
    .subarray(0, MOST_CLASSES);
  if (ranked.length < 2) return undefined;
  const classOf = (code: number) => (ranked.includes(code) ? ranked.indexOf(code) : ranked.length - 1);
  return { count: ranked.length, of: ({ side, rows }) => Float64Array.from(codesOf(side[position], rows), classOf) };
}
