import { createHash } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import type { FitContext } from '../generators/generator.js';
import { statIfAny, writeAtomically } from '../io/atomic.js';
import { packContainer, unpackContainer } from '../io/model-container.js';
import { readBytes } from '../io/paths.js';
import { checkpointShape } from '../nn/train.js';
import { checked } from './contents.js';

const SECONDS_BETWEEN_SAVES = 30;
/** The file holds the recoveries as the factor that they put on the learning rate, under the key `caution`. */
const savedCheckpointShape = checkpointShape
  .omit({ recoveries: true })
  .extend({ caution: z.number().positive().max(1) })
  .transform(({ caution: rateFactor, ...rest }) => ({ ...rest, recoveries: Math.log2(1 / rateFactor) }));
const savedShape = z.object({ run: z.string(), seed: z.number(), checkpoint: savedCheckpointShape });

/** Opens a checkpoint file for the run that `recipe` identifies. A resumed run keeps its first seed. */
export async function openCheckpoints(
  path: string,
  recipe: unknown,
  seed: number,
  task: TaskOptions,
): Promise<{ seed: number; checkpoints: FitContext['checkpoints'] }> {
  const run = createHash('sha256').update(packContainer(recipe)).digest('hex');
  const saved = (await statIfAny(path)) && checked(savedShape, unpackContainer(await readBytes(path), path), path);
  if (saved && saved.run !== run) {
    throw new InputError(
      'option',
      `The checkpoint ${path} belongs to another table or other options. Name another file.`,
    );
  }
  if (saved) task.onNote?.(`Resuming from step ${saved.checkpoint.step} of ${path}.`);
  const kept = { run, seed: saved?.seed ?? seed };
  let lastSave = Number.NEGATIVE_INFINITY;
  return {
    seed: kept.seed,
    checkpoints: {
      resume: saved?.checkpoint,
      async onCheckpoint({ recoveries, ...rest }) {
        if (performance.now() - lastSave < 1000 * SECONDS_BETWEEN_SAVES) return;
        await writeAtomically(path, packContainer({ ...kept, checkpoint: { ...rest, caution: 2 ** -recoveries } }));
        lastSave = performance.now();
      },
    },
  };
}
