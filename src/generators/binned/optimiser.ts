import type { TaskOptions } from '../../base/task.js';
import type { Bins } from '../../encode/bins.js';
import { clamp, indices, sum } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { type AdamOptions, adamW, muon, type Optimiser } from '../../nn/optimisers.js';
import { matmul } from '../../nn/products.js';
import { compute } from '../../nn/program.js';
import { concat, constant, type Tensor } from '../../nn/tensor.js';
import { type Variable, Weights } from '../../nn/weights.js';
import type { NetworkColumns, TokenColumn } from './columns.js';
import { type Architecture, gaussianBiases, Network } from './network.js';
import type { Regression } from './regressors.js';

/** Blurring shrinks random weights, and this brings the first layer's back to about their size. */
const INPUT_GAIN = 1.8;

/** A network to train, in which neighbouring bins of a number start out alike. With `regressions` it is queried. */
export async function untrainedNetwork(
  { columns, context, order, recalls, inOrder }: NetworkColumns,
  { width, blocks }: Omit<Architecture, 'innerWidth'>,
  random: Random,
  task: TaskOptions,
  regressions?: readonly Regression[],
): Promise<Network> {
  // The three matrices of a block then cost as much as two square ones.
  const innerWidth = 16 * Math.max(Math.round(width / 24), 1);
  const architecture = {
    width,
    innerWidth,
    blocks,
    ...(recalls && { recalls }),
    ...(inOrder && { inOrder }),
    ...(regressions && { queried: true, regressors: regressions.map(({ regressors }) => regressors) }),
  };
  const network = new Network(new Weights(random), columns, architecture, context, order);
  const { blurred } = await compute({ blurred: inputBasis(network, network.embedding) }, task);
  network.embedding.value = blurred as Float32Array;
  const biases = network.gaussianHead.bias.value.slice();
  for (const [place, { precision, slopes }] of regressions?.entries() ?? []) {
    for (const [part, bias] of gaussianBiases(precision, slopes).entries())
      biases[part * network.ordered.length + place] = bias;
  }
  network.gaussianHead.bias.value = biases;
  return network;
}

/** Muon's rates, against AdamW's: for a block's matrix, and for each weight of an outer layer, which AdamW moves about as far. */
const MUON_RATE = { block: 2, outerWeight: 0.25 };

/**
 * Muon for the blocks' matrices and AdamW for the rest. Each update of the first and last layers is blurred over the
 * neighbouring bins of a number. Without that, each bin learns the noise of its own rows.
 *
 * A network that copies a teacher for all columns at once needs 40% fewer steps if those layers learn by Muon too.
 * One that learns real rows gains nothing by it.
 */
export function optimiserFor(
  network: Network,
  { rate, decay }: Pick<AdamOptions, 'rate' | 'decay'>,
  isTaught = false,
): Optimiser {
  const { columns, embedding, tokenHead, gaussianHead } = network;
  const outerLayers = new Map<Tensor, AdamOptions['basis']>([
    [embedding, (x) => inputBasis(network, x)],
    [tokenHead.weight, (x) => blurTokens(x, 1, columns, 1)],
    [gaussianHead.weight, undefined],
  ]);
  const optimiserOf = (parameter: Variable) => {
    if (/^blocks.*weight$/.test(parameter.name)) return muon({ rate: MUON_RATE.block * rate, decay });
    const basis = outerLayers.get(parameter);
    if (!isTaught || network.takesTurns || !outerLayers.has(parameter))
      return adamW({ rate, betas: [0.9, 0.99], decay, basis });
    return muon({ rate: MUON_RATE.outerWeight * Math.sqrt(Math.max(...parameter.shape)) * rate, decay, basis });
  };
  return (parameter, ...rest) => optimiserOf(parameter)(parameter, ...rest);
}

/** A number reaches the network through its score and its neighbouring bins. A label has one row of weights, and would lag. */
const LABEL_GAIN = { most: 3, fadesAt: 144 };

/** Blurs the first layer's numbers, and scales up a queried network's labels where each has enough rows to bear it. */
function inputBasis({ layout, queries }: Network, matrix: Tensor): Tensor {
  const blurred = blurTokens(matrix, 0, layout.columns, INPUT_GAIN);
  if (!queries) return blurred;
  const gains = new Float32Array(layout.width).fill(1);
  for (const [index, { ordered, size }] of layout.columns.entries()) {
    const gain = clamp(Math.sqrt(LABEL_GAIN.fadesAt / size), 1, LABEL_GAIN.most);
    if (!ordered) gains.fill(gain, layout.tokens[index], layout.tokens[index + 1]);
  }
  return blurred.mul(constant(gains, [layout.width, 1]));
}

/** The kernel's deviation, as a share of the column's bins. */
const KERNEL_DEVIATION = 1 / 16;
/** How much a bin learns by itself. An exact value, such as a zero, is often quite unlike its neighbours. */
const OWN_SHARE = { range: 0.1, exact: 0.6 };

/**
 * Blurs a matrix along its axis of tokens, within each ordered column. Whatever follows the tokens on that axis is left
 * alone. `gain` scales what a bin takes from its neighbourhood.
 */
function blurTokens(matrix: Tensor, axis: 0 | 1, columns: readonly TokenColumn[], gain: number): Tensor {
  const parts: { size: number; kernel?: Tensor }[] = [];
  const leaveAlone = (size: number) => {
    const last = parts.at(-1);
    if (last && !last.kernel) last.size += size;
    else if (size > 0) parts.push({ size });
  };
  for (const { ordered, bins, size } of columns) {
    if (ordered) parts.push({ size: bins.numberCount, kernel: kernelOf(bins, gain) });
    leaveAlone(ordered ? size - bins.numberCount : size);
  }
  leaveAlone(matrix.shape[axis] - sum(columns.map(({ size }) => size)));
  const sizes = parts.map(({ size }) => size);
  const blurred = matrix.split(sizes, axis).map((part, index) => {
    const { kernel } = parts[index];
    if (!kernel) return part;
    return axis === 0 ? matmul(kernel, part) : matmul(part, kernel);
  });
  return concat(blurred, axis);
}

/** A symmetric Gaussian kernel over the bins of numbers, plus each bin's own share. */
function kernelOf(bins: Bins, gain: number): Tensor {
  const size = bins.numberCount;
  const deviation = Math.max(KERNEL_DEVIATION * size, 0.5);
  // Cut off, since far entries would be denormal and slow.
  const gaussian = (distance: number) =>
    Math.abs(distance) > 4 * deviation ? 0 : Math.exp(-((distance / deviation) ** 2) / 2);
  const tokens = [...indices(size)];
  const totals = tokens.map((token) => sum(tokens.map((other) => gaussian(token - other))));
  const kernel = tokens.flatMap((token) => {
    const own = OWN_SHARE.range + (OWN_SHARE.exact - OWN_SHARE.range) * heapShare(bins, token);
    return tokens.map(
      (other) =>
        (gain * gaussian(token - other)) / Math.sqrt(totals[token] * totals[other]) + (other === token ? own : 0),
    );
  });
  return constant(kernel, [size, size]);
}

/** The share of a bin that its commonest exact value holds. */
function heapShare(bins: Bins, token: number): number {
  const { lows, highs, weights } = bins.domain.data;
  let heaviest = 0;
  for (let piece = bins.edges[token]; piece < bins.edges[token + 1]; piece++) {
    if (lows[piece] === highs[piece]) heaviest = Math.max(heaviest, weights[piece]);
  }
  return heaviest / bins.weight(token);
}
