import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  TensorProto_DataType,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';
import { nodesBehind } from './gradients.js';
import { ANY } from './shape.js';
import type { Attribute, DataType, Node, Tensor } from './tensor.js';
import { Variable } from './weights.js';

const ELEMENT_TYPES: Record<DataType, TensorProto_DataType> = {
  float32: TensorProto_DataType.FLOAT,
  int32: TensorProto_DataType.INT32,
  int64: TensorProto_DataType.INT64,
  bool: TensorProto_DataType.BOOL,
};

export interface OnnxModel {
  readonly bytes: Uint8Array;
  /** The inputs and variables that each run must be fed, by their names in the model. */
  readonly feeds: ReadonlyMap<string, Tensor>;
  readonly outputNames: readonly string[];
}

/** Writes the graph behind `outputs` as an ONNX model. `frozen` makes constants of the variables. */
export function toOnnx(outputs: readonly Tensor[], frozen: boolean): OnnxModel {
  const nodes = nodesBehind(outputs);
  const numbers = new Map(nodes.map((node, number) => [node, number]));
  const nameOf = (node: Node, outputIndex: number) => `t${numbers.get(node)}_${outputIndex}`;
  const tensorName = (tensor: Tensor) => nameOf(tensor.node, tensor.outputIndex);
  const leaves = new Map(
    [...outputs, ...nodes.flatMap((node) => node.inputs)]
      .filter((tensor) => tensor.node.inputs.length === 0)
      .map((tensor) => [tensorName(tensor), tensor]),
  );

  const feeds = new Map<string, Tensor>();
  const initializer: MessageInitShape<typeof TensorProtoSchema>[] = [];
  for (const [name, tensor] of leaves) {
    const data = tensor.node.data ?? (frozen ? Variable.at(tensor.node)?.value : undefined);
    if (!data) {
      feeds.set(name, tensor);
      continue;
    }
    const rawData = new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
    initializer.push({ name, dims: tensor.shape.map(BigInt), dataType: ELEMENT_TYPES[tensor.type], rawData });
  }

  // An output needs an operator of its own only if none computes it or it is listed twice. That costs a copy.
  const outputNames = outputs.map((tensor, index) =>
    tensor.node.inputs.length > 0 && outputs.indexOf(tensor) === index ? tensorName(tensor) : `output${index}`,
  );
  const operators = nodes
    .filter((node) => node.inputs.length > 0)
    .map((node) => ({
      opType: node.operator,
      input: node.inputs.map(tensorName),
      output: Array.from({ length: node.outputCount ?? 1 }, (_, index) => nameOf(node, index)),
      attribute: Object.entries(node.attributes ?? {}).map(([name, value]) => attribute(name, value)),
    }));
  const exits = outputs
    .map((tensor, index) => ({ opType: 'Identity', input: [tensorName(tensor)], output: [outputNames[index]] }))
    .filter(({ input, output }) => input[0] !== output[0]);
  const model = create(ModelProtoSchema, {
    irVersion: 9n,
    opsetImport: [{ domain: '', version: 19n }],
    graph: {
      name: 'graph',
      node: [...operators, ...exits],
      initializer,
      input: [...feeds].map(([name, tensor]) => describe(name, tensor)),
      output: outputs.map((tensor, index) => describe(outputNames[index], tensor)),
    },
  });
  return { bytes: toBinary(ModelProtoSchema, model), feeds, outputNames };
}

function describe(name: string, tensor: Tensor): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = tensor.shape.map((length) =>
    length === ANY ? {} : { value: { case: 'dimValue' as const, value: BigInt(length) } },
  );
  const value = { elemType: ELEMENT_TYPES[tensor.type], shape: { dim } };
  return { name, type: { value: { case: 'tensorType' as const, value } } };
}

function attribute(name: string, value: Attribute): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if ('float' in value) return { name, type: AttributeType.FLOAT, f: value.float };
  return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
}
