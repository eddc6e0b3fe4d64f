import { reportProgress } from '../../base/task.js';
import type { MixedRows } from '../../encode/mixed.js';
import { Random } from '../../math/random.js';
import { batchesOf, Noise, takeRows } from '../../nn/batches.js';
import { gradients } from '../../nn/gradients.js';
import { type BatchKey, learner, type Moment } from '../../nn/objective.js';
import type { Optimiser } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { input, type Tensor } from '../../nn/tensor.js';
import { type LossCurve, type TrainingPlan, train } from '../../nn/train.js';
import type { Weights } from '../../nn/weights.js';
import type { FitContext } from '../generator.js';
import { Softmaxes } from '../shared/softmaxes.js';
import type { Columns } from './tokens.js';

/** Clean rows, as a loss sees them. */
export interface Batch {
  readonly rows: number;
  /** [rows, numberCount] */
  readonly numbers: Tensor;
  /** One-hot codes side by side. */
  readonly categories: Tensor;
  readonly softmaxes: Softmaxes;
  readonly noise: Noise;
  /** The share of the budget used, as a scalar. */
  readonly fraction: Tensor;
}

export interface Loss {
  /** Goes into the loss curve, and picks the weights to keep. */
  readonly loss: Tensor;
  /** What the updates minimise, if it has further terms or weights them differently. */
  readonly minimised?: Tensor;
}

/** How a network is trained, whatever its loss. */
export interface Recipe extends Pick<TrainingPlan, 'steps' | 'interval' | 'averaging'> {
  readonly batch: number;
  readonly trainingRows: Uint32Array;
  readonly optimiser: Optimiser;
  readonly clipNorm?: number;
  schedule(moment: Moment, curve: LossCurve): number;
  /** Keeps the weights with the lowest loss on these rows, among those after the share `from` of the budget. */
  readonly scoring?: { readonly rows: Uint32Array; readonly batches: number; readonly from: number };
  lastStep?(curve: LossCurve): number;
}

export interface TrainingJob {
  readonly stage: string;
  /** Those that `loss` makes in this scope are trained. */
  readonly weights: Weights;
  readonly columns: Columns;
  readonly data: MixedRows;
  readonly recipe: Recipe;
  loss(batch: Batch): Loss;
}

/** Trains one network. */
export async function trainNetwork(job: TrainingJob, context: FitContext): Promise<LossCurve> {
  const { weights, columns, data, recipe, stage } = job;
  const { task, checkpoints } = context;
  const seed = context.random.bits();
  const rows = recipe.batch;
  const softmaxes = new Softmaxes(columns.categorySizes);
  const noise = new Noise(new Random(seed, 'pool'));
  const clean = {
    numbers: input([rows, columns.numberCount]),
    categories: input([rows, softmaxes.width]),
    fraction: input([]),
  };
  const { loss, minimised = loss } = job.loss({ ...clean, rows, softmaxes, noise });
  const inputs = { ...clean, ...noise.inputs };
  const hot = new Float32Array(rows * softmaxes.width);
  const feed = ({ rows: chosen, random }: { rows: Uint32Array; random: Random }, fraction: number) => ({
    numbers: takeRows(data.numbers, columns.numberCount, chosen),
    categories: softmaxes.oneHot(takeRows(data.categories, softmaxes.sizes.length, chosen), hot),
    fraction: Float32Array.of(fraction),
    ...noise.draw(random),
  });

  const batchAt = batchesOf(recipe.trainingRows, rows, new Random(seed, 'rows'));
  const { parameters } = weights;
  const { optimiser, clipNorm, scoring, lastStep } = recipe;
  const batch = (moment: Moment & BatchKey) => feed(batchAt(moment), moment.fraction);
  const objective = {
    inputs,
    loss,
    parameters,
    gradients: gradients(minimised, parameters),
    optimiser,
    clipNorm,
    batch,
  };

  const scorer = scoring && (await compile({ inputs, outputs: { loss } }, task));
  const score = async ({ fraction }: Moment) => {
    if (!scorer || fraction <= scoring.from) return Number.POSITIVE_INFINITY;
    // The same rows and noise for every score, so that scores differ only because the weights do.
    const scoredAt = batchesOf(scoring.rows, rows, new Random(seed, 'scoring'));
    let total = 0;
    for (let update = 0; update < scoring.batches; update++) {
      total += (await scorer.run(feed(scoredAt({ update }), fraction))).loss[0];
      await reportProgress(task);
    }
    return total / scoring.batches;
  };

  let curve = checkpoints?.resume?.curve ?? [];
  const plan: TrainingPlan = {
    ...recipe,
    stage,
    weights,
    learners: [await learner(objective, task)],
    maxSeconds: context.maxSeconds,
    schedule: (moment) => recipe.schedule(moment, curve),
    validation: { score, lastStep },
    resume: checkpoints?.resume,
    onCheckpoint(checkpoint) {
      curve = checkpoint.curve;
      return checkpoints?.onCheckpoint(checkpoint);
    },
  };
  return train(plan, task).finally(scorer?.release);
}

/** The context of one stage of a fit, which gets a share of the time. Only the main stage keeps checkpoints. */
export function stageOf(context: FitContext, share: number, role: 'main' | 'side'): FitContext {
  return {
    ...context,
    random: context.random.fork(),
    maxSeconds: context.maxSeconds && context.maxSeconds * share,
    checkpoints: role === 'main' ? context.checkpoints : undefined,
  };
}
