import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import type { TaskOptions } from '../../base/task.js';
import { indices, sum } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { matmul } from '../../nn/products.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { constant, input } from '../../nn/tensor.js';
import { type Points, squaredEuclidean } from '../geometry/points.js';
import { BATCHES, batched, inBatch } from '../intervals.js';
import type { Estimate } from '../metric.js';

// Eigenvalues take cubic time, so wider points are first projected at random, which keeps distances on average.
export const FRECHET_AXES = 128;

interface Gaussian {
  readonly mean: Float32Array;
  readonly covariance: Matrix;
}

/** ‖μx − μy‖² + tr(Σx + Σy − 2(Σx^½ Σy Σx^½)^½), for the synthetic sample with its interval and for the fresh one. */
export async function frechetDistances(
  real: Points,
  synthetic: Points,
  fresh: Points,
  task: TaskOptions,
): Promise<[Estimate, Estimate]> {
  const axes = Math.min(real.width, FRECHET_AXES);
  const rows = input([ANY, real.width]);
  const projection = () =>
    constant(new Random('projection').normals(real.width * axes, axes ** -0.5), [real.width, axes]);
  const projected = axes < real.width ? matmul(rows, projection()) : rows;
  const mean = projected.mean(0);
  const centred = projected.sub(mean);
  const program = await compile(
    { inputs: { rows }, outputs: { mean, scatter: matmul(centred, centred, { transposeA: true }) } },
    task,
  );
  const gaussianOf = async (points: Points, batch?: number): Promise<Gaussian> => {
    const chosen = inBatch(indices(points.count), batch);
    const { mean, scatter } = await program.run({ rows: points.read(chosen) });
    return { mean, covariance: Matrix.from1DArray(axes, axes, scatter).div(Math.max(1, chosen.length - 1)) };
  };
  try {
    const fromReal = distanceFrom(await gaussianOf(real));
    const parts: number[] = [];
    for (let batch = 0; batch < BATCHES; batch++)
      parts.push(distanceFrom(await gaussianOf(real, batch))(await gaussianOf(synthetic, batch)));
    return [
      batched(fromReal(await gaussianOf(synthetic)), (batch) => parts[batch], [0, Infinity]),
      { value: fromReal(await gaussianOf(fresh)) },
    ];
  } finally {
    await program.release();
  }
}

function distanceFrom(x: Gaussian): (y: Gaussian) => number {
  // Raw vectors can overflow a float32 product.
  if (!Number.isFinite(x.covariance.sum())) return () => Number.NaN;
  const { eigenvectorMatrix, realEigenvalues } = eigen(x.covariance);
  // With Σx = L·Lᵀ, the matrix Lᵀ Σy L has the same eigenvalues as Σx^½ Σy Σx^½.
  const factor = eigenvectorMatrix.mulRowVector(realEigenvalues.map(root));
  return (y) => {
    if (!Number.isFinite(y.covariance.sum())) return Number.NaN;
    const shared = sum(eigen(factor.transpose().mmul(y.covariance).mmul(factor)).realEigenvalues.map(root));
    const shift = squaredEuclidean(x.mean, 0, y.mean, 0, x.mean.length);
    return Math.max(0, shift + x.covariance.trace() + y.covariance.trace() - 2 * shared);
  };
}

function eigen(matrix: Matrix): EigenvalueDecomposition {
  return new EigenvalueDecomposition(matrix, { assumeSymmetric: true });
}

function root(eigenvalue: number): number {
  return Math.sqrt(Math.max(0, eigenvalue));
}
