import type { TaskOptions } from '../../base/task.js';
import type { Random } from '../../math/random.js';
import { type AdamOptions, adamW, type Optimiser } from '../../nn/optimisers.js';
import { compute } from '../../nn/program.js';
import type { Tensor } from '../../nn/tensor.js';
import { Weights } from '../../nn/weights.js';
import { blurTokens } from './blur.js';
import type { TokenColumn } from './columns.js';
import { type Architecture, Network } from './network.js';

/** Blurring shrinks random weights, and this brings the first layer's back to about their size. */
const INPUT_GAIN = 1.8;

/** A network to train, in which neighbouring bins of a number start out alike. */
export async function untrainedNetwork(
  columns: readonly TokenColumn[],
  { width, blocks }: Omit<Architecture, 'innerWidth'>,
  random: Random,
  task: TaskOptions,
): Promise<Network> {
  // The three matrices of a block then cost as much as two square ones.
  const innerWidth = 16 * Math.max(Math.round(width / 24), 1);
  const network = new Network(new Weights(random), columns, { width, innerWidth, blocks });
  const { blurred } = await compute({ blurred: blurTokens(network.embedding, 0, columns, INPUT_GAIN) }, task);
  network.embedding.value = blurred as Float32Array;
  return network;
}

/**
 * AdamW under which neighbouring bins of a number learn together, in the first layer and the last, so that it takes
 * evidence to part them. Left to themselves, the bins learn the noise of their own rows. `forBlocks` takes over the
 * hidden matrices.
 */
export function optimiserFor(
  { columns, embedding, tokenHead }: Network,
  { rate, decay }: Pick<AdamOptions, 'rate' | 'decay'>,
  forBlocks?: Optimiser,
): Optimiser {
  const adam = (basis?: (x: Tensor) => Tensor) => adamW({ rate, betas: [0.9, 0.99], decay, basis });
  const forInput = adam((x) => blurTokens(x, 0, columns, INPUT_GAIN));
  const forOutput = adam((x) => blurTokens(x, 1, columns, 1));
  return (parameter, ...rest) => {
    if (parameter === embedding) return forInput(parameter, ...rest);
    if (parameter === tokenHead.weight) return forOutput(parameter, ...rest);
    return (forBlocks && /^blocks.*weight$/.test(parameter.name) ? forBlocks : adam())(parameter, ...rest);
  };
}
