import type { TaskOptions } from '../../base/task.js';
import { cumulative, indices } from '../../math/arrays.js';
import { mix32, type Random } from '../../math/random.js';
import { takeRows } from '../../nn/batches.js';
import { matmul } from '../../nn/products.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { concat, input } from '../../nn/tensor.js';
import { MASKED } from '../shared/masking.js';
import { STEPS, type TokenColumn, tokenOf } from './columns.js';
import { gaussianBasis, gaussianFactors, gaussianOf, type Network, OUTPUT_GAIN, stepOdds } from './network.js';
import { GATES } from './recall.js';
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
  /** `shares` scales each token's probability by how much of it is allowed. */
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
  const gateCount = network.gateHead ? GATES : 0;
  const inputs = {
    embedded: input([ANY, width]),
    tokenWeight: input([width, ANY]),
    tokenBias: input([ANY]),
    gaussianWeight: input([width, 3]),
    gaussianBias: input([3]),
    basis: input([3, ANY]),
    gateWeight: input([width, gateCount]),
    gateBias: input([gateCount]),
  };
  const hidden = network.trunk(inputs.embedded);
  const gaussian = gaussianOf(matmul(hidden, inputs.gaussianWeight, { plus: inputs.gaussianBias }));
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
  const embedding = embeddingOf(network);
  const buffer = new Float32Array(CHUNK_ROWS * width);

  return {
    emptyBlock: (rows) => new RowBlock(embedding, rows),
    async predict(block, column, rows, shares) {
      const { representatives, groupOf } = block.group(rows);
      const { size } = network.columns[column];
      const probabilities = new Float32Array(representatives.length * size);
      const gaussians = new Float32Array(representatives.length * 2);
      const gates = network.gateHead && new Float32Array(representatives.length * GATES);
      for (let first = 0; first < representatives.length; first += CHUNK_ROWS) {
        const chunk = representatives.subarray(first, first + CHUNK_ROWS);
        block.embed(chunk, buffer);
        const result = await program.run({ embedded: buffer.subarray(0, chunk.length * width), ...heads[column] });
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

function headOf({ columns, softmaxes, ordered, tokenHead, gaussianHead, gateHead }: Network, index: number) {
  const column = columns[index];
  const tokens = Array.from(column.frequencies, (_, token) => softmaxes.offsets[index] + token);
  const gaussians = [0, 1, 2].map((part) => (column.ordered ? part * ordered.length + ordered.indexOf(index) : -1));
  const pick = ({ value, shape, width }: typeof tokenHead.weight, outputs: number[]) =>
    Float32Array.from({ length: (shape.length > 1 ? shape[0] : 1) * outputs.length }, (_, i) => {
      const output = outputs[i % outputs.length];
      return output < 0 ? 0 : value[Math.floor(i / outputs.length) * width + output];
    });
  const gates = Array.from({ length: GATES }, (_, gate) => gate * columns.length + index);
  return {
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

/** Rows that look the same to the network, so that it need run only once for them. */
interface Groups {
  /** One row of each group. */
  readonly representatives: Uint32Array;
  /** The group of each row that was asked about, in the order asked. */
  readonly groupOf: Uint32Array;
}

/** A block of partly revealed rows, with the first layer's sum for each kept up to date as cells change. */
export class RowBlock {
  /** [rows, columns]. Change it through `set`. */
  readonly codes: Int32Array;
  private readonly columnCount: number;
  private readonly width: number;
  /** Two 32-bit hashes of each row's cells. At 64 bits, equal hashes mean equal rows. */
  private readonly hashes: Int32Array;
  private readonly sums: Float32Array;
  /** The codes that `sums` reflect. Only rows that represent a group are brought up to date. */
  private readonly summed: Int32Array;
  private readonly started: Uint8Array;
  private readonly slots: Int32Array;

  constructor(
    private readonly embedding: Embedding,
    readonly rows: number,
  ) {
    this.columnCount = embedding.starts.length - 1;
    this.width = embedding.allMasked.length;
    this.codes = new Int32Array(rows * this.columnCount).fill(MASKED);
    this.summed = this.codes.slice();
    this.hashes = new Int32Array(2 * rows);
    this.sums = new Float32Array(rows * this.width);
    this.started = new Uint8Array(rows);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * rows)));
  }

  get(row: number, column: number): number {
    return this.codes[row * this.columnCount + column];
  }

  set(row: number, column: number, code: number): void {
    const cell = row * this.columnCount + column;
    const salt = Math.imul(column + 1, 0x9e3779b1);
    const before = mix32(salt + this.codes[cell]);
    const after = mix32(salt + code);
    this.hashes[2 * row] ^= before ^ after;
    this.hashes[2 * row + 1] += mix32(after + column) - mix32(before + column);
    this.codes[cell] = code;
  }

  group(rows: Uint32Array): Groups {
    const { hashes, slots } = this;
    const representatives = new Uint32Array(rows.length);
    const groupOf = new Uint32Array(rows.length);
    const mask = slots.length - 1;
    let count = 0;
    slots.fill(-1);
    for (let i = 0; i < rows.length; i++) {
      const first = hashes[2 * rows[i]];
      const second = hashes[2 * rows[i] + 1];
      let slot = first & mask;
      for (; slots[slot] >= 0; slot = (slot + 1) & mask) {
        const representative = representatives[slots[slot]];
        if (hashes[2 * representative] === first && hashes[2 * representative + 1] === second) break;
      }
      if (slots[slot] < 0) {
        slots[slot] = count;
        representatives[count++] = rows[i];
      }
      groupOf[i] = slots[slot];
    }
    return { representatives: representatives.subarray(0, count), groupOf };
  }

  /** Writes the first layer's sum for each of the rows. */
  embed(rows: Uint32Array, into: Float32Array): void {
    const { codes, summed, sums, width, columnCount } = this;
    const { changes, starts } = this.embedding;
    const added = new Int32Array(columnCount);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (!this.started[row]) sums.set(this.embedding.allMasked, row * width);
      this.started[row] = 1;
      let count = 0;
      for (let column = 0, cell = row * columnCount; column < columnCount; column++, cell++) {
        if (codes[cell] === summed[cell]) continue;
        if (summed[cell] !== MASKED)
          addRow(sums, row * width, changes, starts[column] + summed[cell] * width, width, -1);
        if (codes[cell] !== MASKED) added[count++] = starts[column] + codes[cell] * width;
        summed[cell] = codes[cell];
      }
      addRows(sums, row * width, changes, added, count, width);
      into.set(sums.subarray(row * width, (row + 1) * width), i * width);
    }
  }
}

/** The first layer as look-up tables. */
interface Embedding {
  readonly allMasked: Float32Array;
  /** [codes, width] for one column after another: what revealing that code adds. */
  readonly changes: Float32Array;
  readonly starts: Int32Array;
}

function embeddingOf({ layout, embedding, embeddingBias }: Network): Embedding {
  const width = embeddingBias.value.length;
  const allMasked = embeddingBias.value.slice();
  const addInput = (target: Float32Array, row: number, place: number, value: number) =>
    addRow(target, row * width, embedding.value, place * width, width, value);
  const starts = Int32Array.from(cumulative(layout.columns.map(({ scores }) => scores.length * width)));
  const changes = new Float32Array(starts[layout.columns.length]);
  for (const [index, column] of layout.columns.entries()) {
    addInput(allMasked, 0, layout.flags[index], 1);
    const table = changes.subarray(starts[index]);
    for (let code = 0; code < column.scores.length; code++) {
      addInput(table, code, layout.tokens[index] + tokenOf(code), 1);
      addInput(table, code, layout.flags[index], -1);
      if (column.ordered) addInput(table, code, layout.scores[index], layout.scoreInput(index, code));
    }
  }
  return { allMasked, changes, starts };
}

/** Adds the rows of `source` that start at the first `count` of `starts`. Four at a time is twice as fast, as for a context. */
function addRows(
  target: Float32Array,
  to: number,
  source: Float32Array,
  starts: Int32Array,
  count: number,
  width: number,
): void {
  let next = 0;
  for (; next + 4 <= count; next += 4) {
    const [a, b, c, d] = [starts[next], starts[next + 1], starts[next + 2], starts[next + 3]];
    for (let i = 0; i < width; i++) target[to + i] += source[a + i] + source[b + i] + source[c + i] + source[d + i];
  }
  for (; next < count; next++) addRow(target, to, source, starts[next], width, 1);
}

function addRow(
  target: Float32Array,
  to: number,
  source: Float32Array,
  from: number,
  width: number,
  factor: number,
): void {
  for (let i = 0; i < width; i++) target[to + i] += factor * source[from + i];
}
