import { Random } from '../math/random.js';
import type { BatchKey } from './objective.js';
import { type Shape, sizeOf } from './shape.js';
import { input, type Tensor } from './tensor.js';

/** Gives each batch its own random numbers. A recovery changes them, in case they caused the non-finite loss. */
export function streamsOf(random: Random): (key: BatchKey) => Random {
  const seed = [random.bits(), random.bits()];
  return ({ update, recoveries = 0 }) => new Random(...seed, update, recoveries);
}

/**
 * Gives any batch's rows and random numbers from its key alone. Batches take `size` of `rows` in turn, and each pass
 * over them has its own order. The array is reused.
 */
export function batchesOf(
  rows: Uint32Array,
  size: number,
  random: Random,
): (key: BatchKey) => { rows: Uint32Array; random: Random } {
  const streamAt = streamsOf(random);
  const seed = random.bits();
  const order = new Uint32Array(rows.length);
  const batch = new Uint32Array(size);
  let shuffledPass = -1;
  return (key) => {
    for (let i = 0, place = key.update * size; i < size; i++, place++) {
      const pass = Math.floor(place / rows.length);
      if (pass !== shuffledPass) {
        order.set(rows);
        new Random(seed, pass).shuffle(order);
        shuffledPass = pass;
      }
      batch[i] = order[place - pass * rows.length];
    }
    return { rows: batch, random: streamAt(key) };
  };
}

/** The given rows of a flat matrix with `width` values in each. */
export function takeRows<Matrix extends Float32Array | Int32Array>(
  matrix: Matrix,
  width: number,
  rows: ArrayLike<number>,
): Matrix {
  const taken = new (matrix.constructor as new (length: number) => Matrix)(rows.length * width);
  for (let row = 0, to = 0; row < rows.length; row++) {
    for (let from = rows[row] * width, end = from + width; from < end;) taken[to++] = matrix[from++];
  }
  return taken;
}

/** The least number of values that are drawn ahead for one kind of noise. */
const POOL = 2 ** 18;

/**
 * The random inputs of a training graph. Drawing them afresh would cost as much as the step itself, so each is fed
 * a window at a random place in a pool that is drawn once. Sampling draws its own noise.
 */
export class Noise {
  readonly inputs: Record<string, Tensor<'float32'>> = {};
  private readonly pools = new Map<string, Float32Array>();
  private readonly feeds: { name: string; size: number; pool: Float32Array }[] = [];

  /** `random` fills the pools. */
  constructor(private readonly random: Random) {}

  normal(shape: Shape): Tensor {
    return this.tensor('normal', shape, () => this.random.normal());
  }

  /** On (0, 1). */
  uniform(shape: Shape): Tensor {
    return this.tensor('uniform', shape, () => this.random.uniform());
  }

  gumbel(shape: Shape): Tensor {
    return this.tensor('gumbel', shape, () => -Math.log(-Math.log(this.random.uniform())));
  }

  /** Zeroes each value with probability `rate`, and scales the rest to keep the mean. */
  dropout(x: Tensor, rate: number): Tensor {
    return x.mul(this.tensor(`dropout ${rate}`, x.shape, () => Number(this.random.uniform() >= rate) / (1 - rate)));
  }

  /** The data for `inputs`. */
  draw(random: Random): Record<string, Float32Array> {
    const windows: Record<string, Float32Array> = {};
    for (const { name, size, pool } of this.feeds) {
      const start = random.integer(pool.length - size + 1);
      windows[name] = pool.subarray(start, start + size);
    }
    return windows;
  }

  private tensor(kind: string, shape: Shape, next: () => number): Tensor {
    const size = sizeOf(shape);
    let pool = this.pools.get(kind);
    if (!pool || pool.length < 4 * size) {
      pool = new Float32Array(Math.max(POOL, 8 * size)).map(next);
      this.pools.set(kind, pool);
    }
    const name = `noise${this.feeds.length}`;
    this.feeds.push({ name, size, pool });
    this.inputs[name] = input(shape);
    return this.inputs[name];
  }
}
