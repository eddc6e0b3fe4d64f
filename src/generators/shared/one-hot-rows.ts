import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import type { MixedRows, MixedView } from '../../encode/mixed.js';
import { ModeView } from '../../encode/modes.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp } from '../../math/arrays.js';
import type { Noise } from '../../nn/batches.js';
import { compile, type DataFor, type Tensors } from '../../nn/program.js';
import { concat, scalar, type Tensor } from '../../nn/tensor.js';
import type { DrawRequest, FitContext, Sampler } from '../generator.js';
import { LOGIT_BOUND, Softmaxes } from './softmaxes.js';

type View = Pick<MixedView, 'numberCount' | 'categorySizes' | 'decode'>;

/** About the most codes in a row. Wide tables get fewer for each column. */
const WIDTH = 4096;
/** Of the Gumbel-softmax: low enough for its output to pass for a one-hot code. */
const TEMPERATURE = 0.2;

/** How many codes one column may take. */
export function codesPerColumn(domains: readonly Domain[]): number {
  return clamp(Math.floor(WIDTH / domains.length), 4, 200);
}

/** Rows as GANs and autoencoders read and write them: the numbers, then one one-hot block for each category. */
export class OneHotRows {
  readonly width: number;
  readonly softmaxes: Softmaxes;

  constructor(readonly view: View) {
    this.softmaxes = new Softmaxes(view.categorySizes);
    this.width = view.numberCount + this.softmaxes.width;
  }

  /** The chosen rows, as [rows, width]. */
  take({ numbers, categories }: MixedRows, rows: ArrayLike<number>): Float32Array {
    const { width } = this;
    const { offsets } = this.softmaxes;
    const { numberCount } = this.view;
    const blocks = offsets.length - 1;
    const data = new Float32Array(rows.length * width);
    for (let i = 0; i < rows.length; i++) {
      for (let j = 0; j < numberCount; j++) data[i * width + j] = numbers[rows[i] * numberCount + j];
      for (let j = 0; j < blocks; j++)
        data[i * width + numberCount + offsets[j] + categories[rows[i] * blocks + j]] = 1;
    }
    return data;
  }

  /** Reads continuous [rows, width] values as rows, with each block's largest entry as its category. */
  nearest(values: Float32Array): MixedRows {
    const { width } = this;
    const { numberCount } = this.view;
    const rows = values.length / width;
    const [numbers, blocks] = [numberCount, this.softmaxes.width].map((size) => new Float32Array(rows * size));
    for (let row = 0, start = 0; row < rows; row++, start += width) {
      numbers.set(values.subarray(start, start + numberCount), row * numberCount);
      blocks.set(values.subarray(start + numberCount, start + width), row * this.softmaxes.width);
    }
    return { rows, numbers, categories: this.softmaxes.largest(blocks) };
  }

  /** The numbers and the blocks of a row. Either may be empty. */
  parts(row: Tensor): Tensor[] {
    return row.split([this.view.numberCount, this.softmaxes.width]);
  }

  /** Reads a network's output as numbers, passed through `squash`, and the logarithms of each block's probabilities. */
  read(output: Tensor, squash: (x: Tensor) => Tensor): RowDistribution & { logTotals: Tensor } {
    const [numbers, logits] = this.parts(output);
    if (logits.width === 0) return { numbers: squash(numbers), logProbabilities: logits, logTotals: logits };
    const bounded = logits.guard(-LOGIT_BOUND, LOGIT_BOUND);
    const logTotals = this.softmaxes.totals(bounded.exp()).log();
    return { numbers: squash(numbers), logProbabilities: bounded.sub(this.softmaxes.spread(logTotals)), logTotals };
  }

  /** A draw that gradients pass through, by the Gumbel-softmax of Jang et al. (2017). */
  relaxedDraw({ numbers, logProbabilities }: RowDistribution, noise: Noise): Tensor {
    if (logProbabilities.width === 0) return numbers;
    const perturbed = logProbabilities.add(noise.gumbel(logProbabilities.shape));
    return concat([numbers, this.softmaxes.probabilities(perturbed.mul(1 / TEMPERATURE))]);
  }

  /** A sampler that runs a network on what `feed` gives, then draws each block from its probabilities. */
  async sampler<Inputs extends Tensors>(
    inputs: Inputs,
    { numbers, logProbabilities }: RowDistribution,
    feed: (request: DrawRequest) => DataFor<Inputs>,
    task: TaskOptions,
  ): Promise<Sampler> {
    const { view, softmaxes } = this;
    const outputs = { numbers, probabilities: logProbabilities.exp() };
    const program = await compile({ inputs, outputs, frozen: true }, task);
    return {
      blockRows: Math.floor(clamp(2 ** 20 / this.width, 256, 4096)),
      async draw(request) {
        const { rows, random } = request;
        const { numbers, probabilities } = await program.run(feed(request));
        return view.decode({ rows, numbers, categories: softmaxes.draw(probabilities, random) }, random);
      },
      release: program.release,
    };
  }
}

/**
 * A term for a generator's loss. Softmax ignores a shift of a whole block, so under Adam logits drift until they pass
 * their bound and the block's categories can no longer be told apart. This holds each block's total near 1.
 */
export function zLoss({ logTotals }: { logTotals: Tensor }): Tensor {
  return logTotals.width > 0 ? logTotals.square().mean().mul(0.01) : scalar(0);
}

export interface RowDistribution {
  readonly numbers: Tensor;
  readonly logProbabilities: Tensor;
}

/** The most modes of a numeric column. */
export const modesSetting = z.int().min(1).max(50).optional();

/** A table as CTGAN and TVAE learn it. */
export async function modeRows(
  { domains, positions }: TrainingData,
  modes: number | undefined,
  { random, task }: FitContext,
): Promise<{ view: ModeView; layout: OneHotRows; encoded: MixedRows }> {
  const labels = codesPerColumn(domains);
  const view = await ModeView.of(domains, { modes: modes ?? Math.min(10, labels), labels }, task);
  return { view, layout: new OneHotRows(view), encoded: view.encode(positions, random) };
}
