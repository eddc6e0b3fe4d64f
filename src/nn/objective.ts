import type { TaskOptions } from '../base/task.js';
import { gradients } from './gradients.js';
import { clipNorm, type Optimiser } from './optimisers.js';
import { compile, type DataFor, type Tensors, type Update } from './program.js';
import { input, type Tensor } from './tensor.js';
import type { Variable } from './weights.js';

/** Where training stands. */
export interface Moment {
  /** Steps done so far. */
  readonly step: number;
  /** The share of the budget used, in steps or in seconds. */
  readonly fraction: number;
  /** How often training has gone back after a non-finite loss. */
  readonly recoveries?: number;
}

/** Which batch is wanted. Data that follow from this alone make a resumed run end as an unbroken one does. */
export interface BatchKey extends Pick<Moment, 'recoveries'> {
  /** The updates that this objective has made so far. */
  readonly update: number;
}

export interface Objective<Inputs extends Tensors> {
  readonly inputs: Inputs;
  /** A scalar. */
  readonly loss: Tensor;
  readonly parameters: readonly Variable[];
  readonly optimiser: Optimiser;
  /** The data for one update. The arrays may be reused from call to call. */
  batch(moment: Moment & BatchKey): DataFor<Inputs> | Promise<DataFor<Inputs>>;
  /** One for each parameter, in place of the loss's own. */
  readonly gradients?: readonly Tensor[];
  readonly clipNorm?: number;
  /** Further changes that each update makes, such as running statistics. */
  readonly updates?: readonly Update[];
  /** Updates in each step of the loop. */
  readonly repeats?: number;
}

/** An objective compiled, with its backward pass and optimiser, into one program. */
export interface Learner {
  /** Everything that an update changes. */
  readonly state: readonly Variable[];
  /** Makes one step's updates, and gives the last loss. */
  learn(moment: Moment, rate: number): Promise<number>;
  release(): Promise<void>;
}

export async function learner<Inputs extends Tensors>(
  objective: Objective<Inputs>,
  task: TaskOptions,
): Promise<Learner> {
  const { loss, parameters, optimiser, repeats = 1 } = objective;
  const raw = objective.gradients ?? gradients(loss, parameters);
  const clipped = objective.clipNorm ? clipNorm(raw, objective.clipNorm) : raw;
  const clock = { rate: input([]), step: input([]) };
  const updates = parameters
    .flatMap((parameter, index) => optimiser(parameter, clipped[index], clock))
    .concat(objective.updates ?? []);
  const inputs: Tensors = { ...objective.inputs, clockRate: clock.rate, clockStep: clock.step };
  const program = await compile({ inputs, outputs: { loss }, updates }, task);
  return {
    state: updates.map(([variable]) => variable),
    async learn(moment, rate) {
      let last = 0;
      for (let update = moment.step * repeats; update < (moment.step + 1) * repeats; update++) {
        const time = { clockRate: Float32Array.of(rate), clockStep: Float32Array.of(update + 1) };
        const data = await objective.batch({ ...moment, update });
        last = (await program.run({ ...data, ...time } as DataFor<Tensors>)).loss[0];
      }
      return last;
    },
    release: program.release,
  };
}
