import { indices } from '../math/arrays.js';
import { attention } from '../nn/layers.js';
import type { DataFor } from '../nn/program.js';
import { cast, constant, indexInput, input, type Tensor } from '../nn/tensor.js';
import { HIDDEN, type Sizes } from './transformer.js';

export interface Sequence {
  /** From 2 to `positions` + 1 of them. The last is predicted but never read. */
  readonly tokens: ArrayLike<number>;
  /** For each token, the weight of predicting it: 0 for a prompt. 1 if absent. The first is never predicted. */
  readonly weights?: ArrayLike<number>;
  /** For each token, a loss below which it is unlearned. Held-out losses ignore it. */
  readonly floors?: ArrayLike<number>;
  /** `conditions` numbers, such as a one-hot row. Their embedding is added at every position. */
  readonly condition?: ArrayLike<number>;
}

/** Shares sequences out among lanes of `length` tokens, by best fit. Gives the indices in each lane. */
export function pack(sequences: readonly Sequence[], length: number): number[][] {
  const lanes: number[][] = [];
  const lanesWithRoom = Array.from({ length: length + 1 }, (): number[][] => []);
  const sizeOf = (index: number) => sequences[index].tokens.length - 1;
  for (const index of indices(sequences.length).sort((a, b) => sizeOf(b) - sizeOf(a))) {
    let room = sizeOf(index);
    if (room < 1 || room > length) throw new RangeError(`A sequence of ${room + 1} tokens does not fit`);
    while (room < length && lanesWithRoom[room].length === 0) room++;
    const lane = lanesWithRoom[room].pop() ?? [];
    if (lane.length === 0) lanes.push(lane);
    lane.push(index);
    lanesWithRoom[room - sizeOf(index)].push(lane);
  }
  return lanes;
}

/** A batch of lanes, in each of which sequences stand end to end and do not see each other. */
export class PackedBatch {
  readonly inputs;
  private readonly mask: Tensor;

  constructor(
    private readonly sizes: Sizes,
    readonly lanes: number,
    readonly length: number,
  ) {
    const tokens = lanes * length;
    this.inputs = {
      ids: indexInput([tokens]),
      positions: indexInput([tokens]),
      conditions: input([tokens, sizes.conditions ?? 0]),
      targets: indexInput([tokens]),
      weights: input([tokens, 1]),
      floors: input([tokens, 1]),
    };
    // A token may look back by as many places as its position, which is to the start of its own sequence.
    const back = constant(indices(length), [length, 1]).sub(constant(indices(length)));
    const reach = cast(this.inputs.positions, 'float32').reshape(lanes, 1, length, 1);
    this.mask = back.greater(reach).add(back.less(0)).mul(HIDDEN);
  }

  readonly attend = (query: Tensor, key: Tensor, value: Tensor): Tensor => {
    const { heads, width } = this.sizes;
    const byHead = (x: Tensor) => x.reshape(this.lanes, this.length, heads, width / heads).transpose([0, 2, 1, 3]);
    return attention(byHead(query), byHead(key), byHead(value), this.mask)
      .transpose([0, 2, 1, 3])
      .reshape(...query.shape);
  };

  /** The data for `inputs`. What is left of a lane has no weight. */
  fill(lanes: readonly (readonly Sequence[])[]): DataFor<PackedBatch['inputs']> {
    const { conditions = 0 } = this.sizes;
    const size = this.lanes * this.length;
    const data = {
      ids: new Int32Array(size),
      positions: new Int32Array(size),
      conditions: new Float32Array(size * conditions),
      targets: new Int32Array(size),
      weights: new Float32Array(size),
      floors: new Float32Array(size),
    };
    for (const [lane, sequences] of lanes.entries()) {
      let at = lane * this.length;
      for (const { tokens, weights, floors, condition } of sequences) {
        for (let position = 0; position < tokens.length - 1; position++, at++) {
          data.ids[at] = tokens[position];
          data.positions[at] = position;
          data.targets[at] = tokens[position + 1];
          data.weights[at] = weights?.[position + 1] ?? 1;
          data.floors[at] = floors?.[position + 1] ?? 0;
          if (condition) data.conditions.set(condition, at * conditions);
        }
      }
    }
    return data;
  }
}
