import { scalar, type Tensor } from '../../nn/tensor.js';

export const SIGMA_MIN = 0.002;
export const SIGMA_MAX = 80;
/** The power that Karras et al. (2022) recommend. */
export const FIXED_RHO = 7;

/** The power-mean schedule σ(t), from `SIGMA_MIN` at t = 0 to `SIGMA_MAX` at t = 1. */
export function sigmaAt(t: Tensor, rho = scalar(FIXED_RHO)): Tensor {
  const [low, high] = ends(rho);
  return low.add(t.mul(high.sub(low))).pow(rho);
}

/** The inverse of `sigmaAt`. */
export function timeAt(sigma: Tensor, rho: Tensor): Tensor {
  const [low, high] = ends(rho);
  return sigma.log().div(rho).exp().sub(low).div(high.sub(low));
}

/** The network's time input. */
export function noiseCode(sigma: Tensor): Tensor {
  return sigma.log().div(4);
}

/** The preconditioning of Karras et al. (2022), which gives the network's input and target unit variance at any σ. */
export function preconditioning(sigma: Tensor, sigmaData = 1) {
  const variance = sigma.square().add(sigmaData ** 2);
  const deviation = variance.sqrt();
  return {
    input: (x: Tensor) => x.div(deviation),
    /** The output that would denoise x₀ + σ·ε exactly. Its squared error is the weighted loss on the denoised value. */
    target: (x0: Tensor, epsilon: Tensor) => x0.mul(sigma.div(sigmaData)).sub(epsilon.mul(sigmaData)).div(deviation),
    denoised: (x: Tensor, output: Tensor) =>
      x.mul(scalar(sigmaData ** 2).div(variance)).add(output.mul(sigma.mul(sigmaData).div(deviation))),
  };
}

function ends(rho: Tensor): Tensor[] {
  return [SIGMA_MIN, SIGMA_MAX].map((sigma) => scalar(Math.log(sigma)).div(rho).exp());
}
