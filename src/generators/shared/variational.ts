import type { Tensor } from '../../nn/tensor.js';

/**
 * Reads an encoder's output as the means and then the log-variances of q(z | x). Gives a draw that gradients pass
 * through, and the KL divergence from N(0, I), summed over all rows (Kingma and Welling 2014).
 */
export function latentDraw(encoded: Tensor, epsilon: Tensor): { z: Tensor; divergence: Tensor } {
  const [mean, logVariance] = encoded.split([epsilon.width, epsilon.width]);
  const deviation = logVariance.guard(-30, 30).mul(0.5).exp();
  const divergence = mean.square().add(deviation.square()).sub(logVariance).sub(1).sum().mul(0.5);
  return { z: mean.add(deviation.mul(epsilon)), divergence };
}

/** −log N(x; mean, deviation²) without its constant, summed over all values. */
export function gaussianMisfit(x: Tensor, mean: Tensor, logDeviation: Tensor): Tensor {
  return x.sub(mean).div(logDeviation.exp()).square().mul(0.5).add(logDeviation).sum();
}
