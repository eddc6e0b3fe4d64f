import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { MixedRows } from '../../encode/mixed.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { concat, input, scalar, type Tensor } from '../../nn/tensor.js';
import { filled, uniform, type Weights } from '../../nn/weights.js';
import { type Cells, type Columns, columnHeads, columnTokens, type Predictions } from '../diffusion/tokens.js';
import type { Batch, Loss } from '../diffusion/training.js';
import { type TransformerSizes, transformer } from '../diffusion/transformer.js';
import { Softmaxes } from '../shared/softmaxes.js';

const FIRST_BETA = 1e-2;
const LAST_BETA = 1e-5;

/** TabSyn's first stage: a variational autoencoder with one latent token for each column. */
export class Autoencoder {
  readonly latentWidth: number;
  private readonly layout;

  constructor(
    private readonly weights: Weights,
    { numberCount, categorySizes }: Columns,
    private readonly sizes: TransformerSizes,
  ) {
    this.layout = { numberCount, categorySizes, tokenWidth: sizes.tokenWidth, masks: false };
    this.latentWidth = sizes.tokenWidth * (numberCount + categorySizes.length);
  }

  /** The mean or the log-variance of the latent values, each from its own transformer: [rows, latentWidth]. */
  encode(cells: Cells, moment: 'mean' | 'logVariance'): Tensor {
    const tokens = columnTokens(this.weights.scope('tokens'), this.layout, cells);
    const [width, columns] = tokens.shape;
    const constantToken = this.weights.parameter('constant', [width, 1, 1], uniform(0.5));
    const all = concat([tokens.slice(0, 1, 1).mul(0).add(constantToken), tokens], 1);
    const encoded = transformer(this.weights.scope(moment), all, this.sizes).slice(1, columns + 1, 1);
    return encoded.reshape(this.latentWidth, ANY).transpose();
  }

  decode(latents: Tensor): Predictions {
    const { tokenWidth } = this.sizes;
    const tokens = latents.transpose().reshape(tokenWidth, this.latentWidth / tokenWidth, ANY);
    const decoded = transformer(this.weights.scope('decoder'), tokens, this.sizes);
    return columnHeads(this.weights.scope('heads'), this.layout, decoded);
  }

  /** Reconstruction, plus β times the divergence from the prior. β falls geometrically over the run. */
  loss(batch: Batch): Loss {
    const [mean, logVariance] = [this.encode(batch, 'mean'), this.encode(batch, 'logVariance').guard(-30, 10)];
    const deviation = logVariance.div(2).exp();
    const { numbers, logits } = this.decode(mean.add(deviation.mul(batch.noise.normal(mean.shape))));
    const numberLoss = numbers.width === 0 ? scalar(0) : numbers.sub(batch.numbers).square().mean();
    const categoryLoss =
      logits.width === 0 ? scalar(0) : batch.softmaxes.crossEntropies(logits, batch.categories).mean();
    const divergence = mean.square().add(deviation.square()).sub(logVariance).sub(1).mean().div(2);
    const beta = scalar(LAST_BETA / FIRST_BETA)
      .pow(batch.fraction)
      .mul(FIRST_BETA);
    const loss = numberLoss.add(categoryLoss);
    return { loss, minimised: loss.add(divergence.mul(beta)) };
  }
}

/** The standard deviation of the scaled latent values. */
export const SIGMA_DATA = 0.5;

/** The encoder's means for all rows, centred and scaled. The centre and the scale are kept among the weights. */
export async function latentsOf(
  weights: Weights,
  autoencoder: Autoencoder,
  columns: Columns,
  { rows, numbers, categories }: MixedRows,
  blockRows: number,
  task: TaskOptions,
): Promise<MixedRows> {
  const softmaxes = new Softmaxes(columns.categorySizes);
  const [numeric, categorical, width] = [columns.numberCount, softmaxes.sizes.length, autoencoder.latentWidth];
  const inputs = { numbers: input([ANY, numeric]), categories: input([ANY, softmaxes.width]) };
  const encoder = await compile({ inputs, outputs: { z: autoencoder.encode(inputs, 'mean') }, frozen: true }, task);
  const latents = new Float32Array(rows * width);
  try {
    for (let start = 0; start < rows; start += blockRows) {
      const end = Math.min(start + blockRows, rows);
      const hot = new Float32Array((end - start) * softmaxes.width);
      softmaxes.oneHot(categories.subarray(start * categorical, end * categorical), hot);
      const { z } = await encoder.run({ numbers: numbers.subarray(start * numeric, end * numeric), categories: hot });
      latents.set(z, start * width);
      await reportProgress(task);
    }
  } finally {
    await encoder.release();
  }

  const means = new Float64Array(width);
  for (let i = 0; i < latents.length; i++) means[i % width] += latents[i] / rows;
  let squares = 0;
  for (let i = 0; i < latents.length; i++) squares += (latents[i] - means[i % width]) ** 2;
  const factor = Math.sqrt(squares / latents.length) / SIGMA_DATA || 1;
  for (let i = 0; i < latents.length; i++) latents[i] = (latents[i] - means[i % width]) / factor;
  const { centre, scale } = statistics(weights, width);
  [centre.value, scale.value] = [Float32Array.from(means), Float32Array.of(factor)];
  return { rows, numbers: latents, categories: new Int32Array() };
}

export function unscaleLatents(weights: Weights, latents: Tensor): Tensor {
  const { centre, scale } = statistics(weights, latents.width);
  return latents.mul(scale).add(centre);
}

function statistics(weights: Weights, width: number) {
  return { centre: weights.statistic('centre', [width], filled(0)), scale: weights.statistic('scale', [1], filled(1)) };
}
