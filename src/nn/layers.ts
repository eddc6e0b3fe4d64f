import { matmul } from './products.js';
import type { Update } from './program.js';
import { constant, type Node, Tensor } from './tensor.js';
import { filled, type Initialiser, uniform, type Weights } from './weights.js';

export interface AffineOptions {
  /** Both default to U(±1/√inputs). */
  readonly weight?: Initialiser;
  readonly bias?: Initialiser | false;
}

/** x·W + b over the last axis. */
export function affine(weights: Weights, x: Tensor, width: number, options: AffineOptions = {}): Tensor {
  const usual = uniform(1 / Math.sqrt(x.width));
  const matrix = weights.parameter('weight', [x.width, width], options.weight ?? usual);
  const plus = options.bias === false ? undefined : weights.parameter('bias', [width], options.bias ?? usual);
  return matmul(x, matrix, { plus });
}

/** Affine layers of the given widths, with `activate` after each but the last. */
export function perceptron(
  weights: Weights,
  x: Tensor,
  widths: readonly number[],
  activate: (hidden: Tensor) => Tensor,
  options?: AffineOptions,
): Tensor {
  return widths.reduce(
    (h, width, layer) => affine(weights.scope(layer), layer === 0 ? h : activate(h), width, options),
    x,
  );
}

/** Zero mean and unit variance over the last axis. */
export function normalise(x: Tensor): Tensor {
  const node: Node = {
    operator: 'LayerNormalization',
    inputs: [x, constant(new Float32Array(x.width).fill(1))],
    attributes: { epsilon: { float: 1e-5 } },
    outputCount: 3,
    backward: ([g, , ofInverse]) => {
      const direct = g
        ?.sub(y.mul(g.mul(y).mean(-1)))
        .sub(g.mean(-1))
        .mul(inverseDeviation);
      // Only a gradient of this gradient reaches the inverse deviation.
      const indirect = ofInverse && y.mul(ofInverse.mul(inverseDeviation.square()).mul(-1 / x.width));
      return [direct && indirect ? direct.add(indirect) : (direct ?? indirect)];
    },
  };
  const y: Tensor = new Tensor(node, x.shape);
  const inverseDeviation: Tensor = new Tensor(node, x.shape.with(-1, 1), 'float32', 2);
  return y;
}

/** `normalise` with a learned gain and bias. */
export function layerNorm(weights: Weights, x: Tensor): Tensor {
  const gain = weights.parameter('gain', [x.width], filled(1));
  return normalise(x)
    .mul(gain)
    .add(weights.parameter('bias', [x.width], filled(0)));
}

/** Scaled dot-product attention over [rows, tokens, width]. `mask` is added to the scores. */
export function attention(query: Tensor, key: Tensor, value: Tensor, mask?: Tensor): Tensor {
  const scores = matmul(query, key, { transposeB: true, scale: 1 / Math.sqrt(query.width) });
  return matmul((mask ? scores.add(mask) : scores).softmax(), value);
}

/** The share of the way that the running statistics move to each batch's. */
const MOMENTUM = 0.1;

/**
 * Batch normalisation (Ioffe and Szegedy 2015) of [rows, width]. Training passes `updates`, which receives the changes
 * to the running statistics. Without it those statistics are used, so that rows do not depend on each other.
 */
export function batchNorm(weights: Weights, x: Tensor, updates?: Update[]): Tensor {
  const shape = [1, x.width];
  const runningMean = weights.statistic('mean', shape, filled(0));
  const runningVariance = weights.statistic('variance', shape, filled(1));
  const mean = updates ? x.mean(0) : runningMean;
  const centred = x.sub(mean);
  const variance = updates ? centred.square().mean(0) : runningVariance;
  updates?.push(
    [runningMean, runningMean.add(mean.sub(runningMean).mul(MOMENTUM))],
    [runningVariance, runningVariance.add(variance.sub(runningVariance).mul(MOMENTUM))],
  );
  const scale = weights.parameter('gain', shape, filled(1)).div(variance.add(1e-5).sqrt());
  return centred.mul(scale).add(weights.parameter('shift', shape, filled(0)));
}
