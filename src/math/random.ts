import { randomInt } from 'node:crypto';

/** A seed for runs where the user gave none. */
export function freshSeed(): number {
  return randomInt(2 ** 48 - 1);
}

/** The murmur3 finaliser: every input bit affects every output bit. */
export function mix32(value: number): number {
  let h = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return (h ^ (h >>> 16)) >>> 0;
}

/** Seeded random numbers (sfc32). Not for privacy noise. */
export class Random {
  private readonly state = new Int32Array(4);
  private spareNormal = Number.NaN;

  /** Each list of keys, such as `(seed, 'block', 3)`, gives its own stream. */
  constructor(...keys: (number | string)[]) {
    const text = keys.join('/');
    for (let lane = 0; lane < 4; lane++) {
      let hash = mix32(lane + 1);
      for (let i = 0; i < text.length; i++) hash = mix32(hash ^ text.charCodeAt(i)) + lane;
      this.state[lane] = hash;
    }
    for (let i = 0; i < 12; i++) this.bits();
  }

  /** 32 random bits, as a signed integer. */
  bits(): number {
    const s = this.state;
    const result = (((s[0] + s[1]) | 0) + s[3]) | 0;
    s[3]++;
    s[0] = s[1] ^ (s[1] >>> 9);
    s[1] = s[2] + (s[2] << 3);
    s[2] = ((s[2] << 21) | (s[2] >>> 11)) + result;
    return result;
  }

  /** Uniform on the open interval (0, 1), so its logarithm is finite. */
  uniform(): number {
    return (this.bits() + 2147483648.5) / 4294967296;
  }

  /** Uniform on 0, 1, …, `count` − 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Standard normal, by Marsaglia's polar method. */
  normal(): number {
    const spare = this.spareNormal;
    this.spareNormal = Number.NaN;
    if (!Number.isNaN(spare)) return spare;
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const radius = x * x + y * y;
      if (radius >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(radius)) / radius);
      this.spareNormal = y * scale;
      return x * scale;
    }
  }

  normals(count: number, deviation = 1): Float32Array {
    const values = new Float32Array(count);
    for (let i = 0; i < count; i++) values[i] = deviation * this.normal();
    return values;
  }

  uniforms(count: number, low = 0, high = 1): Float32Array {
    const values = new Float32Array(count);
    for (let i = 0; i < count; i++) values[i] = low + (high - low) * this.uniform();
    return values;
  }

  /** An index below `count`, with probability proportional to `weights[offset + index]`. */
  weighted(weights: ArrayLike<number>, offset = 0, count = weights.length): number {
    let total = 0;
    for (let i = 0; i < count; i++) total += weights[offset + i];
    let rest = this.uniform() * total;
    let last = 0;
    for (let i = 0; i < count && rest > 0; i++) {
      if (weights[offset + i] > 0) last = i;
      rest -= weights[offset + i];
    }
    return last;
  }

  /** Shuffles in place. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      const item = items[i];
      items[i] = items[j];
      items[j] = item;
    }
    return items;
  }

  /** `count` different numbers below `size` (all of them if there are fewer), in random order. */
  choose(size: number, count = size): Uint32Array {
    const all = new Uint32Array(size);
    for (let i = 0; i < size; i++) all[i] = i;
    return this.shuffle(all).slice(0, count);
  }

  /** An independent stream, which leaves this one two draws further on however much the child is used. */
  fork(): Random {
    return new Random(this.bits(), this.bits());
  }
}
