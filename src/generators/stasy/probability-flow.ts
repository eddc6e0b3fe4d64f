import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { Random } from '../../math/random.js';
import { solveOde } from '../../math/runge-kutta.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { input, type Tensor } from '../../nn/tensor.js';

const SIGMA_MIN = 0.01;
const SIGMA_MAX = 10;
const GROWTH = Math.log(SIGMA_MAX / SIGMA_MIN);
const LAST_TIME = 1e-5;

/** The noise of the variance-exploding process, which grows geometrically from t = 0 to 1. */
export function sigmaAt(t: Tensor): Tensor {
  return t.mul(GROWTH).exp().mul(SIGMA_MIN);
}

export interface Flow {
  /** Of a row. */
  readonly width: number;
  /** ε, given [rows, width] and σ as [1, 1]. */
  noiseEstimate(x: Tensor, sigma: Tensor): Tensor;
  /** Whether to start around the rows' mean. The flow forgets nothing, so a start around 0 shifts every column. */
  readonly centred: boolean;
  readonly tolerance: number;
}

/** Draws rows by the probability-flow equation of Song et al. (2021): dx/dt = −σ·σ′·score, from t = 1 down. */
export async function probabilityFlow({ width, noiseEstimate, centred, tolerance }: Flow, task: TaskOptions) {
  const inputs = { x: input([ANY, width]), t: input([1, 1]) };
  const sigma = sigmaAt(inputs.t);
  const outputs = { slope: noiseEstimate(inputs.x, sigma).mul(sigma.mul(GROWTH)) };
  const program = await compile({ inputs, outputs, frozen: true }, task);
  const derivative = async (x: Float32Array, t: number) => {
    await reportProgress(task);
    return (await program.run({ x, t: Float32Array.of(t) })).slope;
  };
  return {
    async draw(rows: number, random: Random): Promise<Float32Array> {
      const start = random.normals(rows * width, SIGMA_MAX);
      if (centred) {
        // The slope is `GROWTH` times x less its denoised value, which under this much noise is about the mean.
        const slope = await derivative(new Float32Array(width), 1);
        for (let i = 0; i < start.length; i++) start[i] -= slope[i % width] / GROWTH;
      }
      return solveOde(derivative, start, [1, LAST_TIME], tolerance);
    },
    release: program.release,
  };
}
