import { Bins } from '../../encode/bins.js';
import type { TrainingData } from '../../encode/training.js';
import { trainTransformer } from '../../language/training.js';
import { clamp, indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { SavedWeights } from '../../nn/weights.js';
import type { FitContext } from '../generator.js';
import { stepsFor } from '../shared/budget.js';
import { holdOut } from '../shared/hold-out.js';
import { longestSentence, sentenceOf, spellClauses } from './sentences.js';
import type { Settings } from './settings.js';

/** `work` is tokens read × weights of the blocks. */
const EFFORT = {
  quick: { work: 5e11, epochs: 2, least: 50 },
  standard: { work: 2e12, epochs: 5, least: 200 },
  best: { work: 2e13, epochs: 10, least: 400 },
};
/** A wide table gets fewer rows in a batch, which bounds a step's time and memory. */
const BATCH_CELLS = 512;
/** They are read at every point of the curve, and each then costs half as much as a row of training. */
const HELD_OUT_ROWS = 200;
const CURVE_POINTS = 8;
/** Over all columns. Beyond their share of these, a column's infrequent categories share a value. */
const LABELS = 4096;

/** Multiples of `rate`. New embeddings and corrections have far to go in a few hundred steps; pretrained parts do not. */
const NEW_TOKEN_RATE = 40;
const CORRECTION_RATE = 80;
/** The final norm's pretrained gains reach 17, and would give new tokens wild logits. */
const NEW_TOKEN_GAIN = 0.2;

/** Fine-tunes the pretrained model on the table's rows, each in a new column order every time that it is used. */
export async function fineTune(data: TrainingData, settings: Settings, context: FitContext) {
  const { random, languageModel } = context;
  const { layers, rank, batch = clamp(Math.floor(BATCH_CELLS / data.domains.length), 1, 16), epochs, rate } = settings;
  if (!languageModel) throw new Error('great was given no language model');
  const labelBins = clamp(Math.floor(LABELS / data.domains.length), 16, 1000);
  const columns = data.domains.map((domain) => Bins.cut(domain, settings.bins, labelBins));
  const { clauses, vocabulary } = spellClauses(columns, settings.tokens, languageModel);
  const { sizes, weights: start } = await languageModel.read({
    vocabulary,
    positions: longestSentence(clauses),
    layers,
  });

  const sentenceAt = (row: number, order: ArrayLike<number>) => {
    const cells = columns.map((bins, index) => bins.tokenAt(data.positions[index][row]));
    return sentenceOf(clauses, cells, order);
  };
  const { kept, heldOut } = holdOut(data, random, HELD_OUT_ROWS);
  const sequences = Array.from(kept, (row) => sentenceAt(row, indices(columns.length)));
  const batchTokens = batch * sizes.positions;
  const effort = EFFORT[context.effort];
  const steps = stepsFor({
    asked: epochs && (epochs * kept.length) / batch,
    work: effort.work,
    stepWork: batchTokens * 12 * sizes.layers * sizes.width ** 2,
    least: effort.least,
    most: Math.max(effort.least, (effort.epochs * kept.length) / batch),
  });
  const plan = {
    sizes,
    sequences,
    vary: (index: number, stream: Random) => sentenceAt(kept[index], stream.choose(columns.length)),
    heldOut: Array.from(heldOut, (row) => sentenceAt(row, random.choose(columns.length))),
    batchTokens,
    steps,
    interval: Math.ceil(steps / CURVE_POINTS),
    maxSeconds: context.maxSeconds,
    rate,
    rank,
    muonRate: rank > 0 ? CORRECTION_RATE * rate : undefined,
    random,
    ...(settings.tokens === 'clauses' ? forClauseTokens(start, columns, rate) : { start }),
    ...context.checkpoints,
  };
  return { clauses, sizes, ...(await trainTransformer(plan, context.task)) };
}

/**
 * Training starts near independent columns with the right frequencies. Which column comes next is random, so a clause
 * competes only with the others of its column. The vocabulary is the start, and then each column's bins in turn.
 */
function forClauseTokens(pretrained: SavedWeights, columns: readonly Bins[], rate: number) {
  const start = {
    ...pretrained,
    'norm.gain': pretrained['norm.gain'].map(() => NEW_TOKEN_GAIN),
    'norm.bias': pretrained['norm.bias'].map(() => 0),
    bias: Float32Array.from([1, ...columns.flatMap((bins) => [...bins.frequencies()])], Math.log),
  };
  const groups = [-1, ...columns.flatMap((bins, index) => Array<number>(bins.count).fill(index))];
  return { start, groups, embeddingRate: NEW_TOKEN_RATE * rate };
}
