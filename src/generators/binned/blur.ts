import type { Bins } from '../../encode/bins.js';
import { indices, sum } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { concat, constant, type Tensor } from '../../nn/tensor.js';
import type { TokenColumn } from './columns.js';

/** The kernel's deviation, as a share of the column's bins. */
const REACH = 1 / 16;
/** How much a bin learns by itself. An exact value, such as a zero, is often quite unlike its neighbours. */
const OWN_SHARE = { range: 0.1, exact: 0.6 };

/**
 * Blurs a matrix along its axis of tokens, within each ordered column. Whatever follows the tokens on that axis is left
 * alone. `gain` scales what a bin takes from its neighbourhood.
 */
export function blurTokens(matrix: Tensor, axis: 0 | 1, columns: readonly TokenColumn[], gain: number): Tensor {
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
  const deviation = Math.max(REACH * size, 0.5);
  // Cut off, since far entries would be denormal and slow.
  const bell = (distance: number) =>
    Math.abs(distance) > 4 * deviation ? 0 : Math.exp(-((distance / deviation) ** 2) / 2);
  const tokens = [...indices(size)];
  const totals = tokens.map((token) => sum(tokens.map((other) => bell(token - other))));
  const kernel = tokens.flatMap((token) => {
    const own = OWN_SHARE.range + (OWN_SHARE.exact - OWN_SHARE.range) * heapShare(bins, token);
    return tokens.map(
      (other) => (gain * bell(token - other)) / Math.sqrt(totals[token] * totals[other]) + (other === token ? own : 0),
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
