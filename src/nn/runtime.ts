import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { isMainThread } from 'node:worker_threads';
import type * as Ort from 'onnxruntime-common';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import type { Shape } from './shape.js';

export type Data = Float32Array | Int32Array;

export interface Value {
  readonly data: Data;
  readonly shape: Shape;
}

/** A loaded ONNX model: one of our graphs, or a feature network that the user supplies. */
export interface Session {
  /** Each input's name and shape; a string stands for a length that may vary. */
  readonly inputs: readonly { readonly name: string; readonly shape: readonly (number | string)[] }[];
  readonly outputNames: readonly string[];
  run(feeds: Readonly<Record<string, Value>>): Promise<Record<string, Value>>;
  release(): Promise<void>;
}

// The runtime reports usage to its vendor unless this is set before it loads. Only the main thread's setting reaches it.
if (isMainThread) process.env.ORT_DISABLE_TELEMETRY = '1';

export async function openSession(model: Uint8Array, { threads, device = 'cpu' }: TaskOptions): Promise<Session> {
  const ort = loadRuntime();
  const session = await ort.InferenceSession.create(model, {
    executionProviders: [device],
    intraOpNumThreads: threads ?? availableParallelism(),
    interOpNumThreads: 1,
    logSeverityLevel: 4,
  }).catch((error: Error) => {
    if (device === 'cpu' || !/webgpu_context|backend/i.test(error.message)) throw error;
    throw new InputError(
      'device',
      'No WebGPU adapter could be opened. Update the graphics driver, or use `device: cpu`.',
      {
        cause: error,
      },
    );
  });
  return {
    inputs: session.inputMetadata.map((input) => ({ name: input.name, shape: input.isTensor ? input.shape : [] })),
    outputNames: session.outputNames,
    async run(feeds) {
      const tensors: Record<string, Ort.Tensor> = {};
      for (const [name, { data, shape }] of Object.entries(feeds)) {
        tensors[name] = data instanceof Int32Array ? new ort.Tensor(data, shape) : new ort.Tensor(data, shape);
      }
      const results = Object.entries(await session.run(tensors));
      return Object.fromEntries(results.map(([name, { data, dims }]) => [name, { data: data as Data, shape: dims }]));
    },
    release: () => session.release(),
  };
}

function loadRuntime(): typeof Ort {
  if (process.env.ORT_DISABLE_TELEMETRY !== '1') {
    throw new InputError(
      'device',
      "A worker cannot turn ONNX Runtime's telemetry off. Import 'synthloom' on the main thread before starting it.",
    );
  }
  try {
    return createRequire(import.meta.url)('../../runtime/dist/index.js');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') throw error;
    throw new InputError(
      'device',
      `This copy of Synthloom has no ONNX Runtime for ${process.platform} on ${process.arch}.`,
    );
  }
}
