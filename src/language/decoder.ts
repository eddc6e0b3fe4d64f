import { reportProgress, type TaskOptions } from '../base/task.js';
import { indices } from '../math/arrays.js';
import { matmul } from '../nn/products.js';
import { compile } from '../nn/program.js';
import { ANY } from '../nn/shape.js';
import { cast, concat, constant, indexInput, input, type Tensor } from '../nn/tensor.js';
import { type SavedWeights, Weights } from '../nn/weights.js';
import { HIDDEN, nextTokenLogits, type Sizes } from './transformer.js';

/**
 * Writes one sequence. It yields one or more tokens for the network to read, `positions` at most in all, and gets
 * back the probability of each next token, in an array that it may change.
 */
export type Script<Result> = Generator<ArrayLike<number>, Result, Float32Array>;

export interface Job<Result> {
  readonly script: Script<Result>;
  readonly condition?: ArrayLike<number>;
}

export interface Decoder {
  /** Gives the jobs' results in order. No job's result depends on another job, or on the threads. */
  run<Result>(jobs: Iterable<Job<Result>>): Promise<Result[]>;
  release(): Promise<void>;
}

/** A sequence that is being written. */
interface Slot<Result> extends Job<Result> {
  readonly index: number;
  unread: number[];
  position: number;
}

/** More sequences at a time multiply no faster, and their keys and values fall out of the processor's cache. */
const SLOTS = 64;
/** Long sequences get fewer slots. */
const CACHE_BYTES = 2 ** 29;

/** Runs many scripts side by side, one token of each at a time. A finished one hands its slot to the next. */
export async function openDecoder(
  { sizes, weights }: { readonly sizes: Sizes; readonly weights: SavedWeights },
  temperature: number,
  task: TaskOptions,
): Promise<Decoder> {
  const { vocabulary, conditions = 0 } = sizes;
  const graph = stepGraph(sizes, new Weights(weights), temperature);
  const program = await compile({ ...graph, frozen: true }, task);
  const slotCount = Math.min(SLOTS, Math.ceil(CACHE_BYTES / (8 * sizes.layers * sizes.positions * sizes.width)));

  async function step(slots: readonly Slot<unknown>[], cache: Cache): Promise<Float32Array> {
    const feeds = {
      ids: Int32Array.from(slots, ({ unread }) => unread[0]),
      positions: Int32Array.from(slots, ({ position }) => position),
      conditions: new Float32Array(slots.length * conditions),
    };
    for (const [place, { condition }] of slots.entries()) {
      if (condition) feeds.conditions.set(condition, place * conditions);
    }
    const results = await program.run({ ...cache.first(slots.length), ...feeds });
    cache.write(results, feeds.positions);
    return results.probabilities;
  }

  async function run<Result>(jobs: Iterable<Job<Result>>): Promise<Result[]> {
    const results: Result[] = [];
    const waiting = Iterator.from(jobs).map((job, index): Slot<Result> => ({ ...job, index, unread: [], position: 0 }));
    const goesOn = (slot: Slot<Result>, next: IteratorResult<ArrayLike<number>, Result>) => {
      if (next.done) results[slot.index] = next.value;
      else slot.unread = Array.from(next.value);
      return !next.done;
    };
    const started = waiting.filter((slot) => goesOn(slot, slot.script.next()));
    const slots = Array.from({ length: slotCount }, () => started.next().value).filter((slot) => slot !== undefined);
    const cache = new Cache(sizes, slots.length);

    while (slots.length > 0) {
      const probabilities = await step(slots, cache);
      for (let place = slots.length - 1; place >= 0; place--) {
        const slot = slots[place];
        slot.position++;
        slot.unread.shift();
        if (slot.unread.length > 0) continue;
        if (goesOn(slot, slot.script.next(probabilities.subarray(place * vocabulary, (place + 1) * vocabulary))))
          continue;
        const next = started.next().value;
        slots[place] = next ?? slots[slots.length - 1];
        if (!next) {
          slots.pop();
          cache.move(slots.length, place);
        }
      }
      await reportProgress(task);
    }
    return results;
  }

  return { run, release: program.release };
}

/** Reads one new token of each sequence, beside the keys and values of its earlier ones, and gives out its own. */
function stepGraph(sizes: Sizes, weights: Weights, temperature: number) {
  const { positions: length, heads, width } = sizes;
  const headWidth = width / heads;
  const tokens = {
    ids: indexInput([ANY]),
    positions: indexInput([ANY]),
    conditions: input([ANY, sizes.conditions ?? 0]),
  };
  const earlier = constant(indices(length)).less(cast(tokens.positions, 'float32').reshape(ANY, 1, 1, 1));
  const mask = earlier.complement().mul(HIDDEN);
  const cached: Tensor<'float32'>[] = [];
  const fresh: Tensor[] = [];
  const attend = (query: Tensor, key: Tensor, value: Tensor) => {
    const [keys, values] = [input([ANY, heads, length, headWidth]), input([ANY, heads, length, headWidth])];
    cached.push(keys, values);
    fresh.push(key, value);
    const [q, k, v] = [query.div(Math.sqrt(headWidth)), key, value].map((x) => x.reshape(ANY, heads, 1, headWidth));
    const scores = concat([matmul(q, keys, { transposeB: true }).add(mask), q.mul(k).sum(-1)]);
    const [ofEarlier, ofOwn] = scores.softmax().split([length, 1]);
    return matmul(ofEarlier, values).add(ofOwn.mul(v)).reshape(ANY, width);
  };
  const probabilities = nextTokenLogits(weights, sizes, tokens, { attend }).div(temperature).softmax();
  return {
    inputs: { ...tokens, ...Object.fromEntries(cached.entries()) },
    outputs: { probabilities, ...Object.fromEntries(fresh.entries()) },
  };
}

/** The keys and the values of each layer, as [slots, heads, positions, head's width]. */
class Cache {
  private readonly parts: Float32Array[];
  private readonly slotSize: number;

  constructor(
    private readonly sizes: Sizes,
    slots: number,
  ) {
    this.slotSize = sizes.positions * sizes.width;
    this.parts = Array.from({ length: 2 * sizes.layers }, () => new Float32Array(slots * this.slotSize));
  }

  first(slots: number): Record<number, Float32Array> {
    return { ...this.parts.map((part) => part.subarray(0, slots * this.slotSize)) };
  }

  write(fresh: Readonly<Record<string, Float32Array>>, positions: Int32Array): void {
    const { heads, width, positions: length } = this.sizes;
    const headWidth = width / heads;
    for (const [index, part] of this.parts.entries()) {
      const source = fresh[index];
      for (let head = 0, from = 0; head < positions.length * heads; head++) {
        const start = (head * length + positions[Math.floor(head / heads)]) * headWidth;
        for (let to = start; to < start + headWidth;) part[to++] = source[from++];
      }
    }
  }

  move(from: number, to: number): void {
    for (const part of this.parts)
      part.copyWithin(to * this.slotSize, from * this.slotSize, (from + 1) * this.slotSize);
  }
}
