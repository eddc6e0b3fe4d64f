import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { MixedRows } from '../../encode/mixed.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { input, type Tensor } from '../../nn/tensor.js';
import { filled, type Weights } from '../../nn/weights.js';
import type { Columns } from '../diffusion/tokens.js';
import { Softmaxes } from '../shared/softmaxes.js';
import type { Autoencoder } from './autoencoder.js';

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
