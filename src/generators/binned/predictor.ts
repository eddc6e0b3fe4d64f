import type { TaskOptions } from '../../base/task.js';
import type { Random } from '../../math/random.js';
import { matmul } from '../../nn/products.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { concat, input } from '../../nn/tensor.js';
import { STEPS, type TokenColumn } from './columns.js';
import { Contexts, embeddingOf } from './contexts.js';
import { bellBasis, bellFactors, bellOf, type Network, OUTPUT_GAIN, stepOdds } from './network.js';

/** One column's distribution in each group of rows. */
export interface Prediction {
  /** The group of each row that was asked about. */
  readonly groupOf: Uint32Array;
  readonly groups: number;
  /** [groups, tokens] */
  readonly probabilities: Float32Array;
  /** [groups, 2]: the centre and the step precision. */
  readonly bells: Float32Array;
}

export interface Predictor {
  /** A block with every cell masked. */
  emptyBlock(rows: number): Contexts;
  /** `shares` scales each token's probability by how much of it is allowed. */
  predict(contexts: Contexts, column: number, rows: Uint32Array, shares?: Float64Array): Promise<Prediction>;
  release(): Promise<void>;
}

/** Few enough rows for each layer's values to stay in the processor's cache. */
const CHUNK_ROWS = 384;
/** Any token stays possible, since a condition may allow no other. */
export const LEAST_PROBABILITY = 1e-20;

/** The network for one column at a time. The column's share of the output layer is an input, so one program serves all. */
export async function predictorOf(network: Network, task: TaskOptions): Promise<Predictor> {
  const { width } = network.architecture;
  const inputs = {
    embedded: input([ANY, width]),
    tokenWeight: input([width, ANY]),
    tokenBias: input([ANY]),
    bellWeight: input([width, 3]),
    bellBias: input([3]),
    basis: input([3, ANY]),
  };
  const hidden = network.trunk(inputs.embedded);
  const bell = bellOf(matmul(hidden, inputs.bellWeight, { plus: inputs.bellBias }));
  const free = matmul(hidden, inputs.tokenWeight, { scale: OUTPUT_GAIN, plus: inputs.tokenBias });
  const outputs = {
    probabilities: matmul(concat(bellFactors(bell)), inputs.basis, { plus: free })
      .softmax()
      .clip(LEAST_PROBABILITY, 1),
    bells: concat([bell.centre, bell.stepPrecision]),
  };
  const program = await compile({ inputs, outputs, frozen: true }, task);
  const heads = network.columns.map((_, index) => headOf(network, index));
  const embedding = embeddingOf(network);
  const buffer = new Float32Array(CHUNK_ROWS * width);

  return {
    emptyBlock: (rows) => new Contexts(embedding, rows),
    async predict(contexts, column, rows, shares) {
      const { leaders, groupOf } = contexts.group(rows);
      const { size } = network.columns[column];
      const probabilities = new Float32Array(leaders.length * size);
      const bells = new Float32Array(leaders.length * 2);
      for (let first = 0; first < leaders.length; first += CHUNK_ROWS) {
        const chunk = leaders.subarray(first, first + CHUNK_ROWS);
        contexts.embed(chunk, buffer);
        const result = await program.run({ embedded: buffer.subarray(0, chunk.length * width), ...heads[column] });
        probabilities.set(result.probabilities, first * size);
        bells.set(result.bells, first * 2);
      }
      if (shares) restrict(probabilities, shares);
      task.signal?.throwIfAborted();
      return { groupOf, groups: leaders.length, probabilities, bells };
    },
    release: program.release,
  };
}

export function restrict(probabilities: Float32Array, shares: Float64Array): void {
  for (let start = 0; start < probabilities.length; start += shares.length) {
    for (let token = 0; token < shares.length; token++) probabilities[start + token] *= shares[token];
  }
}

const oddsOfSteps = new Float64Array(STEPS);

/** A code for the `i`th row that was asked about: a step inside `token`, which is drawn too if it is not given. */
export function drawCode(
  column: TokenColumn,
  { probabilities, bells, groupOf }: Prediction,
  i: number,
  random: Random,
  token = random.weighted(probabilities, groupOf[i] * column.size, column.size),
): number {
  if (!column.hasSteps(token)) return token * STEPS;
  for (let step = 0; step < STEPS; step++) {
    oddsOfSteps[step] = stepOdds(bells[2 * groupOf[i]], bells[2 * groupOf[i] + 1], column.scores[token * STEPS + step]);
  }
  return token * STEPS + random.weighted(oddsOfSteps);
}

function headOf({ columns, softmaxes, ordered, tokenHead, bellHead }: Network, index: number) {
  const column = columns[index];
  const tokens = Array.from(column.frequencies, (_, token) => softmaxes.offsets[index] + token);
  const bells = [0, 1, 2].map((part) => (column.ordered ? part * ordered.length + ordered.indexOf(index) : -1));
  const pick = ({ value, shape, width }: typeof tokenHead.weight, outputs: number[]) =>
    Float32Array.from({ length: (shape.length > 1 ? shape[0] : 1) * outputs.length }, (_, i) => {
      const output = outputs[i % outputs.length];
      return output < 0 ? 0 : value[Math.floor(i / outputs.length) * width + output];
    });
  return {
    tokenWeight: pick(tokenHead.weight, tokens),
    tokenBias: pick(tokenHead.bias, tokens).map(
      (bias, token) => OUTPUT_GAIN * bias + Math.log(column.frequencies[token]),
    ),
    bellWeight: pick(bellHead.weight, bells),
    bellBias: pick(bellHead.bias, bells),
    basis: Float32Array.from(bellBasis(column).flatMap((terms) => [...terms])),
  };
}
