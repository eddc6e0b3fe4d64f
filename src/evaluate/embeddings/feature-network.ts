import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import { readBytes } from '../../io/paths.js';
import { openSession, type Session } from '../../nn/runtime.js';
import { sizeOf } from '../../nn/shape.js';
import type { Points } from '../geometry/points.js';
import { mapPoints } from '../geometry/points.js';

const BLOCK_ROWS = 64;

/** A user's ONNX model that turns images, or any rows of numbers, into features. */
export interface FeatureNetwork {
  /** How many numbers it takes for one row. */
  readonly inputWidth: number;
  embed(points: Points): Promise<Points>;
}

export async function loadFeatureNetwork(path: string, task: TaskOptions): Promise<FeatureNetwork> {
  const bytes = await readBytes(path);
  const refuse = (what: string) => (error: Error) => {
    if (error instanceof InputError) throw error;
    throw new InputError('file', `${path} ${what}: ${error.message.trim()}`);
  };
  const using = async <Result>(use: (session: Session) => Promise<Result>) => {
    const session = await openSession(bytes, task).catch(refuse('cannot be loaded as an ONNX model'));
    return use(session).finally(session.release);
  };

  const inputs = await using(async (session) => session.inputs);
  const [batch, ...shape] = inputs[0]?.shape ?? [];
  if (inputs.length !== 1 || shape.length === 0 || !shape.every(isFixed) || (isFixed(batch) && batch !== 1)) {
    const found = inputs.map(
      (input) => `[${input.shape.map((length) => (isFixed(length) ? length : 'any')).join(', ')}]`,
    );
    throw new InputError(
      'file',
      `${path} takes ${found.join(' and ') || 'no input'}. A feature network needs one float input whose first axis ` +
        'is the rows and whose other axes are fixed, such as [any, 1, 28, 28]. Export it with a fixed image size.',
    );
  }
  const run = (session: Session) => async (data: Float32Array, rows: number) => {
    const results = await session
      .run({ [inputs[0].name]: { data, shape: [rows, ...shape] } })
      .catch(refuse('failed on the rows'));
    const features = results[session.outputNames[0]];
    if (
      !(features.data instanceof Float32Array) ||
      features.shape[0] !== rows ||
      !features.data.every(Number.isFinite)
    ) {
      throw new InputError('file', `The first output of ${path} must hold finite float features for each row.`);
    }
    return features.data;
  };
  return {
    inputWidth: sizeOf(shape),
    embed: (points) => using((session) => mapPoints(points, batch === 1 ? 1 : BLOCK_ROWS, run(session), task)),
  };
}

function isFixed(length: number | string): length is number {
  return typeof length === 'number' && length > 0;
}
