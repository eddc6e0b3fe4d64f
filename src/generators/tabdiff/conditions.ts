import type { TaskOptions } from '../../base/task.js';
import type { Domain, Positions } from '../../encode/domain.js';
import type { TrainingData } from '../../encode/training.js';
import { binned } from '../binned/index.js';
import type { State } from '../binned/network.js';
import type { DrawRequest, FitContext, Sampler } from '../generator.js';

/**
 * Gaussian diffusion can continue from a known number, but cannot say how likely a range is. So the cells under
 * `--where` are drawn first, jointly, by a small binned model, and the diffusion takes them as known.
 */
export async function fitConditioner(data: TrainingData, context: FitContext): Promise<State> {
  const { task } = context;
  const onProgress: TaskOptions['onProgress'] = (progress) =>
    task.onProgress?.({ ...progress, stage: 'Training the model for conditions' });
  const settings = binned.settings.parse({ width: 64, blocks: 1, sweeps: 0 });
  return (await binned.fit(data, settings, { ...context, effort: 'quick', task: { ...task, onProgress } })).state;
}

export interface Conditioner {
  /** Each feature's cells that are fixed before the diffusion starts, with NaN for the rest. */
  fixedCells(request: DrawRequest): Promise<Positions[]>;
  release(): Promise<void>;
}

export function conditioner(state: State, domains: readonly Domain[], task: TaskOptions): Conditioner {
  let sampler: Sampler | undefined;
  const drawJointly = async (request: DrawRequest) => {
    sampler ??= await binned.load(state, domains, binned.settings.parse({}), task);
    return sampler.draw({ ...request, guidance: 0 });
  };
  return {
    async fixedCells(request) {
      const { rows, random, constraints = [] } = request;
      const conditions = constraints.filter(({ known, allowedRegion: region }) => region && !known).length;
      const isAlone = conditions === 1 && constraints.every(({ known }) => !known);
      const joint = conditions > 0 && !isAlone ? await drawJointly(request) : undefined;
      return domains.map((domain, feature) => {
        const { known, allowedRegion: region } = constraints[feature] ?? {};
        if (known || !region) return known ?? new Float64Array(rows).fill(Number.NaN);
        // A condition on one column alone follows that column's own frequencies exactly.
        const alone = () => region.positionIn(0, domain.pieces, random.uniform());
        return joint?.[feature] ?? Float64Array.from({ length: rows }, alone);
      });
    },
    release: async () => sampler?.release(),
  };
}
