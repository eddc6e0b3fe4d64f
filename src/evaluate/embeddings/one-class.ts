import { mean } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { topK } from '../../nn/indexing.js';
import { perceptron } from '../../nn/layers.js';
import { learner } from '../../nn/objective.js';
import { adamW } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { constant, input, type Tensor } from '../../nn/tensor.js';
import { train } from '../../nn/train.js';
import { Weights } from '../../nn/weights.js';
import { shuffleByPerson } from '../compared-tables.js';
import type { Cloud } from '../geometry/cloud.js';
import { centreOf, distancesFrom, mapPoints, type Points, readAll, takePoints } from '../geometry/points.js';
import type { MeasureOptions } from '../metric.js';
import type { Supports } from '../samples/supports.js';

export const EMBEDDINGS = ['plain', 'one-class'] as const;

export type EmbeddingName = (typeof EMBEDDINGS)[number];

/** The space in which α-Precision, β-Recall and Authenticity are measured. */
export interface Embedding extends Supports {
  readonly real: Cloud;
  /** Left out where the points stay as they are. */
  readonly apply?: (cloud: Cloud) => Promise<Cloud>;
  readonly notes: readonly string[];
}

const NU = 0.01;
const STEPS = 1000;
const BATCH = 512;
const TRAINING_ROWS = 8192;
const OUTPUTS = 32;
const WIDE_INPUT = 256;
// Below this spread, as a share of the centre's length, distances are mostly float32 rounding.
const COLLAPSED = 1e-4;

export async function fitEmbedding(
  real: Cloud,
  name: EmbeddingName | undefined,
  options: MeasureOptions,
): Promise<Embedding> {
  const random = new Random(options.seed, 'embedding');
  const order = shuffleByPerson(real.people, random);
  const plain = { real, pool: order, notes: [] };
  if (name !== 'one-class') return plain;

  // Radii come from rows that the network never saw, since it pulls its own rows closer to the centre than fresh ones.
  const trained = Math.min(TRAINING_ROWS, Math.ceil(order.length / 3));
  const embed = await trainOneClass(takePoints(real.points, order.subarray(0, trained)), random, options);
  const apply = async (cloud: Cloud) => ({ ...cloud, points: await embed(cloud.points) });
  const [embedded, pool] = [await apply(real), order.subarray(trained)];
  const centre = new Float32Array(embedded.points.width).fill(1);
  const unseen = takePoints(embedded.points, pool.subarray(0, TRAINING_ROWS));
  if (mean(distancesFrom(centreOf(unseen), unseen)) > COLLAPSED * Math.sqrt(centre.length)) {
    return { real: embedded, pool, centre, apply, notes: [] };
  }
  return { ...plain, notes: ['The one-class network mapped every row to one point, so the plain embedding was used.'] };
}

/** Alaa et al. (2022): minimise r² + mean(max(0, ‖Φ(x) − c‖² − r²))/ν, with c all ones and no bias in Φ. */
async function trainOneClass(
  points: Points,
  random: Random,
  options: MeasureOptions,
): Promise<(points: Points) => Promise<Points>> {
  const { width, count } = points;
  const { low, range } = boundsOf(points);
  const weights = new Weights(random.fork());
  const widths = [...(width > WIDE_INPUT ? [128, 128, 128] : [32, 32, 32, 32]), Math.min(width, OUTPUTS)];
  const network = (x: Tensor) =>
    perceptron(weights, x.sub(constant(low)).div(constant(range)), widths, (hidden) => hidden.relu(), { bias: false });

  const size = Math.min(BATCH, count);
  const rows = input([size, width]);
  const squared = network(rows).sub(1).square().sum(-1).reshape(size); // [size]
  // For a given Φ the best r² is the 1 − ν quantile.
  const outside = Math.ceil(NU * size);
  const radius = topK(squared.detach(), outside + 1, 'largest').values.slice(outside, outside + 1);
  const loss = radius.add(squared.sub(radius).relu().mean().div(NU)).sum();
  const objective = {
    inputs: { rows },
    loss,
    parameters: weights.parameters,
    optimiser: adamW({ rate: 2e-3, decay: 2e-3 }),
    batch: () => ({ rows: points.read(random.choose(count, size)) }),
  };
  await train(
    { weights, learners: [await learner(objective, options)], steps: STEPS, stage: 'Training the embedding' },
    options,
  );

  return async (others) => {
    const x = input([ANY, width]);
    const program = await compile({ inputs: { x }, outputs: { y: network(x) }, frozen: true }, options);
    return mapPoints(others, 4096, async (block) => (await program.run({ x: block })).y, options).finally(
      program.release,
    );
  };
}

function boundsOf(points: Points): { low: Float32Array; range: Float32Array } {
  const { width } = points;
  const [low, high] = [new Float32Array(width).fill(Infinity), new Float32Array(width).fill(-Infinity)];
  const all = readAll(points);
  for (let i = 0; i < all.length; i++) {
    low[i % width] = Math.min(low[i % width], all[i]);
    high[i % width] = Math.max(high[i % width], all[i]);
  }
  // One range for all axes keeps their weights as the space has set them.
  const widest = high.reduce((most, value, axis) => Math.max(most, value - low[axis]), 0);
  return { low, range: Float32Array.of(widest || 1) };
}
