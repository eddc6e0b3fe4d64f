import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { MixedView } from '../../encode/mixed.js';
import { clamp } from '../../math/arrays.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { constant, input } from '../../nn/tensor.js';
import type { Sampler } from '../generator.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { type Estimate, posterior, type Rates, type Rows, ratesIn, type Schedule } from './discrete.js';
import { blockRowsFor } from './recipe.js';

export interface ReverseProcess {
  readonly schedule: Schedule;
  denoise(noisy: Rows, rates: Rates): Estimate;
  /** Whether the numbers' noise has the variance of q(x_(t−1) | x_t, x_0), which is less than the usual β. */
  readonly posteriorVariance?: boolean;
  /** Numbers are clipped to this size after every step. */
  readonly bound?: number;
}

/** Algorithm 2 of Ho et al. (2020) for numbers, in step with multinomial diffusion (Hoogeboom et al. 2021). */
export async function ancestralSampler(view: MixedView, reverse: ReverseProcess, task: TaskOptions): Promise<Sampler> {
  const { schedule, posteriorVariance = false, bound = Number.POSITIVE_INFINITY } = reverse;
  const softmaxes = new Softmaxes(view.categorySizes);
  const { sizes, width } = softmaxes;
  const inputs = { x: input([ANY, view.numberCount]), hot: input([ANY, width]), rates: input([1, 4]) };
  const rates = ratesIn(inputs.rates);
  const { epsilon, logits } = reverse.denoise({ numbers: inputs.x, categories: inputs.hot }, rates);
  const drift = epsilon.mul(rates.beta.div(rates.kept.complement().sqrt()));
  const outputs = {
    mean: view.numberCount > 0 ? inputs.x.sub(drift).div(rates.beta.complement().sqrt()) : constant([]),
    chances: width > 0 ? posterior(softmaxes, inputs.hot, softmaxes.probabilities(logits), rates) : constant([]),
  };
  const program = await compile({ inputs, outputs, frozen: true }, task);

  return {
    blockRows: blockRowsFor(view),
    async draw({ rows, random }) {
      const x = random.normals(rows * view.numberCount);
      let categories: Int32Array = new Int32Array(rows * sizes.length).map((_, i) =>
        random.integer(sizes[i % sizes.length]),
      );
      const hot = new Float32Array(rows * width);
      for (const step of schedule.toReversed()) {
        const [t, beta, kept, keptBefore] = step;
        const deviation = Math.sqrt(posteriorVariance ? (beta * (1 - keptBefore)) / (1 - kept) : beta);
        softmaxes.oneHot(categories, hot);
        const { mean, chances } = await program.run({ x, hot, rates: Float32Array.from(step) });
        for (let i = 0; i < x.length; i++)
          x[i] = clamp(mean[i] + (t > 1 ? deviation * random.normal() : 0), -bound, bound);
        categories = softmaxes.draw(chances, random);
        await reportProgress(task);
      }
      return view.decode({ rows, numbers: x, categories }, random);
    },
    release: program.release,
  };
}
