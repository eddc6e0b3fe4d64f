import type * as Ort from 'onnxruntime-common';
import { usableCores } from '../base/cores.js';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import { nativeCall } from '../base/workers.js';
import { loadRuntime } from './runtime-loader.js';
import type { Shape } from './shape.js';

export type Data = Float32Array | Int32Array;

export interface TensorData {
  readonly data: Data;
  readonly shape: Shape;
}

/** A loaded ONNX model: one of our graphs, or a feature network that the user supplies. */
export interface Session {
  /** Each input's name and shape; a string stands for a length that may vary. */
  readonly inputs: readonly { readonly name: string; readonly shape: readonly (number | string)[] }[];
  readonly outputNames: readonly string[];
  run(feeds: Readonly<Record<string, TensorData>>): Promise<Record<string, TensorData>>;
  release(): Promise<void>;
}

/**
 * How long an idle thread waits busily before it sleeps. This spans the gaps between a graph's nodes. The default also
 * spans the JavaScript between two runs, and takes a core from whatever else is running.
 */
const SPIN_MICROSECONDS = 200;

export async function openSession(
  model: Uint8Array,
  { threads, device = 'cpu' }: TaskOptions,
  spin = SPIN_MICROSECONDS,
): Promise<Session> {
  const { backend, Tensor } = await nativeCall(async () => loadRuntime());
  const session = await nativeCall(() =>
    backend.createInferenceSessionHandler(model, {
      executionProviders: [device],
      intraOpNumThreads: threads ?? usableCores(),
      interOpNumThreads: 1,
      logSeverityLevel: 4,
      extra: { session: { intra_op: { spin_duration_us: String(spin) } } },
    }),
  ).catch((error: Error) => {
    if (device === 'cpu' || !/webgpu_context|unsupported: 'webgpu'/i.test(error.message)) throw error;
    throw new InputError(
      'device',
      'No WebGPU adapter could be opened. Update the graphics driver, or use `device: cpu`.',
      {
        cause: error,
      },
    );
  });
  // `null` leaves it to the runtime to allocate an output.
  const fetches = Object.fromEntries(session.outputNames.map((name) => [name, null]));
  return {
    inputs: session.inputMetadata.map((input) => ({ name: input.name, shape: input.isTensor ? input.shape : [] })),
    outputNames: session.outputNames,
    async run(feeds) {
      const tensors: Record<string, Ort.Tensor> = {};
      for (const [name, { data, shape }] of Object.entries(feeds)) {
        tensors[name] = data instanceof Int32Array ? new Tensor(data, shape) : new Tensor(data, shape);
      }
      const results = Object.entries(await nativeCall(() => session.run(tensors, fetches, {})));
      return Object.fromEntries(results.map(([name, { data, dims }]) => [name, { data: data as Data, shape: dims }]));
    },
    release: () => nativeCall(() => session.dispose()),
  };
}
