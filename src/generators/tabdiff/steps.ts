import type { TaskOptions } from '../../base/task.js';
import { compute } from '../../nn/program.js';
import { constant } from '../../nn/tensor.js';
import { sigmaAt, timeAt } from '../diffusion/gaussian.js';
import { churn, fallingTimes, levelsOf, type NoiseLevels } from '../diffusion/karras.js';
import type { Schedules } from './schedules.js';

/** One step of the sampler. Each array has one entry for each numeric, or each categorical, column. */
export interface Step {
  readonly sigma: NoiseLevels;
  /** t̂, and the time that the step ends at. */
  readonly time: { readonly raised: number; readonly next: number };
  /** m, m̂ and m⁻: the share of masked cells at the start, after re-masking and at the end. */
  readonly masked: NoiseLevels;
}

/** The levels that the sampler passes through, from t = 1 down to the data. */
export async function stepsOf(schedules: Schedules, count: number, stochastic: boolean, task: TaskOptions) {
  const times = fallingTimes(count);
  const t = constant(times, [count, 1]);
  const sigma = sigmaAt(t, schedules.rho);
  let [raised, raisedTime] = [sigma, t];
  if (stochastic && sigma.width > 0) {
    const wanted = timeAt(sigma.mul(1 + churn(count)), schedules.rho).min(-1);
    const possible = wanted.greater(1).complement();
    raised = sigma.mul(possible.mul(churn(count)).add(1));
    raisedTime = t.add(wanted.sub(t).mul(possible));
  }
  const [masked, remasked] = [t, raisedTime].map((time) => schedules.maskRate(time));
  const table = await compute({ sigma, raised, raisedTime, masked, remasked }, task);
  const masks = levelsOf(table.masked, table.remasked, count);
  return levelsOf(table.sigma, table.raised, count).map(
    (sigma, i): Step => ({
      sigma,
      time: { raised: table.raisedTime[i], next: times[i + 1] },
      masked: masks[i],
    }),
  );
}
