import { MessageChannel } from 'node:worker_threads';
import type { TaskOptions } from '../base/task.js';
import { type Data, openSession, type TensorData } from './runtime.js';
import { ANY, sizeOf } from './shape.js';
import { openSteadySession } from './shared-cores.js';
import type { Tensor } from './tensor.js';
import { Variable } from './weights.js';

export type Tensors = Readonly<Record<string, Tensor>>;
export type DataFor<Named extends Tensors> = {
  [Name in keyof Named]: Named[Name] extends Tensor<'int32'> ? Int32Array : Float32Array;
};

/** A variable, and the value that it takes after a run. */
export type Update = readonly [variable: Variable, next: Tensor];

export interface Graph<Inputs extends Tensors, Outputs extends Tensors> {
  readonly inputs: Inputs;
  readonly outputs: Outputs;
  readonly updates?: readonly Update[];
  /** Fixes the variables at their present values, which lets the runtime pack and fold them. For sampling. */
  readonly frozen?: boolean;
}

export interface Program<Inputs extends Tensors, Outputs extends Tensors> {
  /** Data are flat, row by row. The length of an `ANY` axis follows from the data. */
  run(feeds: DataFor<Inputs>): Promise<DataFor<Outputs>>;
  /** Frees the native memory. */
  release(): Promise<void>;
}

/** Turns a graph into a program that runs natively in one call. */
export async function compile<Inputs extends Tensors, Outputs extends Tensors>(
  { inputs, outputs, updates = [], frozen = false }: Graph<Inputs, Outputs>,
  task: TaskOptions,
): Promise<Program<Inputs, Outputs>> {
  const { toOnnx } = await import('./onnx.js');
  const outputKeys = Object.keys(outputs);
  const { bytes, feeds, outputNames } = toOnnx([...Object.values(outputs), ...updates.map(([, next]) => next)], frozen);
  const inputKeys = new Map(Object.entries(inputs).map(([key, tensor]) => [tensor, key]));
  const session = await (updates.length > 0 ? openSteadySession : openSession)(bytes, task);
  return {
    async run(given: Record<string, Data>) {
      const values: Record<string, TensorData> = {};
      for (const [name, tensor] of feeds) {
        const data = tensor instanceof Variable ? tensor.borrow() : given[inputKeys.get(tensor) ?? ''];
        if (!data) throw new Error(`The graph has an input of shape [${tensor.shape}] that was not fed`);
        const shape = tensor.shape.map((length) => (length === ANY ? data.length / -sizeOf(tensor.shape) : length));
        values[name] = { data, shape };
      }
      const results = await session.run(values);
      const nextValue = (index: number) => results[outputNames[outputKeys.length + index]].data as Float32Array;
      free(updates.flatMap(([variable], index) => variable.advance(nextValue(index))));
      const entries = outputKeys.map((key, index) => [key, results[outputNames[index]].data]);
      return Object.fromEntries(entries) as DataFor<Outputs>;
    },
    release: session.release,
  };
}

/** Computes tensors that need no input. */
export async function compute<Outputs extends Tensors>(outputs: Outputs, task: TaskOptions): Promise<DataFor<Outputs>> {
  const program = await compile({ inputs: {}, outputs }, task);
  return program.run({}).finally(program.release);
}

const closedPort = new MessageChannel().port1;
closedPort.close();

/**
 * Buffers that are sent to a closed port are freed at once. Left to the garbage collector, each step's old weights
 * would pile up and set off full collections, which cost a tenth of training or more.
 */
function free(buffers: ArrayBuffer[]): void {
  if (buffers.length > 0) closedPort.postMessage(null, buffers);
}
