import { matmul, type ProductOptions } from './products.js';
import type { Update } from './program.js';
import { constant, type Tensor } from './tensor.js';
import { Variable } from './weights.js';

/** What changes from step to step, as scalars. */
export interface Clock {
  /** Multiplies the learning rate. */
  readonly rate: Tensor;
  /** Counts from 1. */
  readonly step: Tensor;
}

/** The next values of a parameter and of the optimiser's own memory of it. */
export type Optimiser = (parameter: Variable, gradient: Tensor, clock: Clock) => Update[];

export interface AdamOptions {
  readonly rate: number;
  readonly betas?: readonly [number, number];
  /** Decoupled weight decay (Loshchilov and Hutter 2019). */
  readonly decay?: number;
  /** Decay added to the gradient instead, as in the original Adam. */
  readonly l2?: number;
  /** A symmetric linear map B. The parameter then moves as B·w would if the optimiser were learning w. */
  readonly basis?: (x: Tensor) => Tensor;
}

export function adamW(options: AdamOptions): Optimiser {
  const { rate, betas: [beta1, beta2] = [0.9, 0.999], decay = 0, l2 = 0, basis = (x) => x } = options;
  return (parameter, lossGradient, clock) => {
    const gradient = basis(l2 ? lossGradient.add(parameter.mul(l2)) : lossGradient);
    // The moments are kept as plain decaying sums; their scale goes into the two scalars below, saving passes.
    const [first, second] = [new Variable(parameter.shape), new Variable(parameter.shape)];
    const m = first.mul(beta1).add(gradient);
    const v = second.mul(beta2).add(gradient.square());
    const total = (beta: number) =>
      clock.step
        .mul(Math.log(beta))
        .exp()
        .complement()
        .div(1 - beta);
    const spread = total(beta2).sqrt();
    const stride = clock.rate.mul(rate).mul(spread).div(total(beta1));
    const change = m.div(v.sqrt().add(spread.mul(1e-8))).mul(stride);
    return [
      [parameter, decayed(parameter, clock, rate * decay).sub(basis(change))],
      [first, m],
      [second, v],
    ];
  };
}

export interface MuonOptions extends Pick<AdamOptions, 'rate' | 'decay' | 'basis'> {
  readonly momentum?: number;
}

/** Muon (Jordan et al. 2024): Nesterov momentum, with the update made nearly orthogonal. For matrices. */
export function muon({ rate, momentum = 0.9, decay = 0, basis = (x) => x }: MuonOptions): Optimiser {
  return (parameter, lossGradient, clock) => {
    const gradient = basis(lossGradient);
    const velocity = new Variable(parameter.shape);
    const next = velocity.mul(momentum).add(gradient);
    const direction = basis(orthogonalise(next.mul(momentum).add(gradient)));
    return [
      [parameter, decayed(parameter, clock, rate * decay).sub(direction.mul(clock.rate.mul(rate)))],
      [velocity, next],
    ];
  };
}

const NEWTON_SCHULZ = [
  [4.0848, -6.8946, 2.927],
  [3.9505, -6.3029, 2.6377],
  [3.7418, -5.5913, 2.3037],
  [2.8769, -3.1427, 1.2046],
];

/** Where one side is over this many times the other, it is cheaper to take all rounds on the Gram matrix. */
const LONG = 1.5;

/** Pushes a matrix's singular values towards 1, working on the smaller of its two Gram matrices. */
export function orthogonalise(matrix: Tensor): Tensor {
  const tall = matrix.shape[0] >= matrix.shape[1];
  let x = matrix.div(matrix.square().sum().sqrt().add(1e-12));
  const gramOf = (of: Tensor) => matmul(of, of, { transposeA: tall, transposeB: !tall });
  const times = (factor: Tensor, options?: ProductOptions) =>
    tall ? matmul(x, factor, options) : matmul(factor, x, options);
  if (Math.max(...x.shape) > LONG * Math.min(...x.shape)) return times(factorFor(gramOf(x), NEWTON_SCHULZ));
  for (const [a, b, c] of NEWTON_SCHULZ) x = times(polynomialOf(gramOf(x), b, c), { plus: x, plusScale: a });
  return x;
}

/** What these rounds multiply a matrix by in all, from its Gram matrix alone. */
function factorFor(gram: Tensor, [[a, b, c], ...later]: typeof NEWTON_SCHULZ): Tensor {
  const diagonal = new Float32Array(gram.width ** 2);
  for (let at = 0; at < diagonal.length; at += gram.width + 1) diagonal[at] = a;
  const factor = polynomialOf(gram, b, c).add(constant(diagonal, gram.shape));
  return later.length > 0 ? matmul(factor, factorFor(matmul(factor, matmul(gram, factor)), later)) : factor;
}

/** b·G + c·G² */
function polynomialOf(gram: Tensor, b: number, c: number): Tensor {
  return matmul(gram, gram, { scale: c, plus: gram, plusScale: b });
}

/** Scales gradients so that their joint norm is at most `bound`. */
export function clipNorm(gradients: readonly Tensor[], bound: number): Tensor[] {
  const norm = gradients
    .map((gradient) => gradient.square().sum())
    .reduce((total, part) => total.add(part))
    .sqrt();
  const excess = norm.div(bound).maximum(1);
  return gradients.map((gradient) => gradient.div(excess));
}

function decayed(parameter: Variable, clock: Clock, decay: number): Tensor {
  return decay ? parameter.mul(clock.rate.mul(decay).complement()) : parameter;
}
