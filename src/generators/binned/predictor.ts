import type { TaskOptions } from '../../base/task.js';
import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { takeRows } from '../../nn/batches.js';
import { matmul } from '../../nn/products.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { cast, concat, indexInput, input } from '../../nn/tensor.js';
import { STEPS, type TokenColumn } from './columns.js';
import { gaussianBasis, gaussianFactors, gaussianOf, type Network, OUTPUT_GAIN, stepOdds } from './network.js';
import { GATES } from './recall.js';
import { embeddingOf, RowBlock } from './row-block.js';
import { type Tilt, tilterOf } from './tilts.js';

/** One column's distribution in each group of rows. */
export interface Prediction {
  /** The group of each row that was asked about. */
  readonly groupOf: Uint32Array;
  readonly groups: number;
  /** [groups, tokens] */
  readonly probabilities: Float32Array;
  /** [groups, 2]: the centre and the step precision. */
  readonly gaussians: Float32Array;
  /** [groups, GATES], where the network recalls. */
  readonly gates?: Float32Array;
}

export interface Predictor {
  /** A block with every cell masked. */
  emptyBlock(rows: number): RowBlock;
  /** `shares` scales each token's probability by how much of it is allowed. The block's next prediction overwrites this one. */
  predict(block: RowBlock, column: number, rows: Uint32Array, shares?: Float64Array): Promise<Prediction>;
  release(): Promise<void>;
}

/** Few enough rows for each layer's values to stay in the processor's cache. */
const CHUNK_ROWS = 384;
/** Any token stays possible, since a condition may allow no other. */
export const LEAST_PROBABILITY = 1e-20;

/** The network for one column at a time. The column's share of the output layer is an input, so one program serves all. */
export async function predictorOf(
  network: Network,
  task: TaskOptions,
  tilts: readonly Tilt[] = [],
): Promise<Predictor> {
  const tilt = tilterOf(network.layout.columns, tilts);
  const { width } = network.architecture;
  const { regressorCount } = network;
  const gateCount = network.gateHead ? GATES : 0;
  const embedding = embeddingOf(network);
  const pairs = embedding.allMasked.length;
  const inputs = {
    sums: indexInput([ANY, 2 * pairs]),
    tokenWeight: input([width, ANY]),
    tokenBias: input([ANY]),
    query: input([width]),
    regressors: input([ANY, regressorCount]),
    gaussianWeight: input([width, 3 + regressorCount]),
    gaussianBias: input([3 + regressorCount]),
    basis: input([3, ANY]),
    gateWeight: input([width, gateCount]),
    gateBias: input([gateCount]),
  };
  const embedded = cast(inputs.sums, 'float32').slice(0, width).mul(embedding.unit);
  const hidden = network.trunk(network.queries ? embedded.add(inputs.query) : embedded);
  const gaussian = gaussianOf(matmul(hidden, inputs.gaussianWeight, { plus: inputs.gaussianBias }), inputs.regressors);
  const free = matmul(hidden, inputs.tokenWeight, { scale: OUTPUT_GAIN, plus: inputs.tokenBias });
  const outputs = {
    probabilities: matmul(concat(gaussianFactors(gaussian)), inputs.basis, { plus: free })
      .softmax()
      .clip(LEAST_PROBABILITY, 1),
    gaussians: concat([gaussian.centre, gaussian.stepPrecision]),
    ...(network.gateHead && { gates: matmul(hidden, inputs.gateWeight, { plus: inputs.gateBias }) }),
  };
  const program = await compile({ inputs, outputs, frozen: true }, task);
  const heads = network.columns.map((_, index) => headOf(network, index));
  const buffer = new BigInt64Array(CHUNK_ROWS * pairs);

  return {
    emptyBlock: (rows) => new RowBlock(embedding, rows),
    async predict(block, column, rows, shares) {
      const { representatives, groupOf } = block.group(rows);
      const { size } = network.columns[column];
      const probabilities = block.room(representatives.length * size);
      const gaussians = new Float32Array(representatives.length * 2);
      const gates = network.gateHead && new Float32Array(representatives.length * GATES);
      for (let first = 0; first < representatives.length; first += CHUNK_ROWS) {
        const chunk = representatives.subarray(first, first + CHUNK_ROWS);
        const regressors = regressorsIn(network, block, column, chunk);
        const result = await program.run({ sums: block.embed(chunk, buffer), regressors, ...heads[column] });
        probabilities.set(result.probabilities, first * size);
        gaussians.set(result.gaussians, first * 2);
        gates?.set(result.gates ?? [], first * GATES);
      }
      tilt(column, probabilities, block.codes, representatives);
      if (shares) restrict(probabilities, shares);
      task.signal?.throwIfAborted();
      return { groupOf, groups: representatives.length, probabilities, gaussians, gates };
    },
    release: program.release,
  };
}

export function restrict(probabilities: Float32Array, shares: Float64Array): void {
  for (let start = 0; start < probabilities.length; start += shares.length) {
    for (let token = 0; token < shares.length; token++) probabilities[start + token] *= shares[token];
  }
}

/** The same with a group for each row, so that each row's odds can be changed. */
export function ungrouped({ groupOf, groups, probabilities, gaussians, gates }: Prediction): Prediction {
  const each = (matrix: Float32Array) => takeRows(matrix, matrix.length / groups, groupOf);
  if (groups === groupOf.length) return { groupOf, groups, probabilities, gaussians, gates };
  return {
    groupOf: indices(groupOf.length),
    groups: groupOf.length,
    probabilities: each(probabilities),
    gaussians: each(gaussians),
    gates: gates && each(gates),
  };
}

const oddsOfSteps = new Float64Array(STEPS);

/** A code for the `i`th row that was asked about: a step inside `token`, which is drawn too if it is not given. */
export function drawCode(
  column: TokenColumn,
  { probabilities, gaussians, groupOf }: Prediction,
  i: number,
  random: Random,
  token = random.weighted(probabilities, groupOf[i] * column.size, column.size),
): number {
  if (!column.hasSteps(token)) return token * STEPS;
  for (let step = 0; step < STEPS; step++) {
    oddsOfSteps[step] = stepOdds(
      gaussians[2 * groupOf[i]],
      gaussians[2 * groupOf[i] + 1],
      column.scores[token * STEPS + step],
    );
  }
  return token * STEPS + random.weighted(oddsOfSteps);
}

/** [rows, regressors] */
function regressorsIn(network: Network, block: RowBlock, column: number, rows: Uint32Array): Float32Array {
  const { regressorCount } = network;
  const inputs = new Float32Array(rows.length * regressorCount);
  for (const [k, other] of network.regressorsOf(column).entries()) {
    const codes = block.column(other);
    for (let i = 0; i < rows.length; i++)
      inputs[i * regressorCount + k] = network.regressorInput(other, codes[rows[i]]);
  }
  return inputs;
}

function headOf(network: Network, index: number) {
  const { columns, softmaxes, ordered, tokenHead, gaussianHead, gateHead, queries } = network;
  const column = columns[index];
  const tokens = Array.from(column.frequencies, (_, token) => softmaxes.offsets[index] + token);
  const gaussians = Array.from(indices(3 + network.regressorCount), (part) =>
    column.ordered ? part * ordered.length + ordered.indexOf(index) : -1,
  );
  const pick = ({ value, shape, width }: typeof tokenHead.weight, outputs: number[]) =>
    Float32Array.from({ length: (shape.length > 1 ? shape[0] : 1) * outputs.length }, (_, i) => {
      const output = outputs[i % outputs.length];
      return output < 0 ? 0 : value[Math.floor(i / outputs.length) * width + output];
    });
  const gates = Array.from({ length: GATES }, (_, gate) => gate * columns.length + index);
  return {
    query: queries?.value.slice(index * queries.width, (index + 1) * queries.width) ?? new Float32Array(),
    gateWeight: gateHead ? pick(gateHead.weight, gates) : new Float32Array(),
    gateBias: gateHead ? pick(gateHead.bias, gates) : new Float32Array(),
    tokenWeight: pick(tokenHead.weight, tokens),
    tokenBias: pick(tokenHead.bias, tokens).map(
      (bias, token) => OUTPUT_GAIN * bias + Math.log(column.frequencies[token]),
    ),
    gaussianWeight: pick(gaussianHead.weight, gaussians),
    gaussianBias: pick(gaussianHead.bias, gaussians),
    basis: Float32Array.from(gaussianBasis(column).flatMap((terms) => [...terms])),
  };
}
