import { randomFillSync } from 'node:crypto';
import { Random } from '../math/random.js';

/** Variances are rounded up to a whole number of these parts of 1. */
const PARTS = 1024n;

/**
 * An integer with odds exp(−x²/2σ²), by algorithms 1 to 3 of Canonne, Kamath and Steinke (2020). All arithmetic is
 * on whole numbers, so there is no rounding error for a count to show through.
 */
export function discreteGaussian(deviation: number, random: Random): number {
  const variance = BigInt(Math.ceil(deviation ** 2 * Number(PARTS)));
  const scale = BigInt(Math.floor(deviation) + 1);
  for (;;) {
    const draw = discreteLaplace(scale, random);
    const distance = (draw < 0n ? -draw : draw) * scale * PARTS - variance;
    if (chanceOfExp(distance * distance, 2n * variance * PARTS * scale * scale, random)) return Number(draw);
  }
}

function discreteLaplace(scale: bigint, random: Random): bigint {
  for (;;) {
    let size = below(scale, random);
    if (!chanceOfExp(size, scale, random)) continue;
    while (chanceOfExp(1n, 1n, random)) size += scale;
    const isNegative = random.bits() < 0;
    if (!isNegative || size > 0n) return isNegative ? -size : size;
  }
}

/** True with probability exp(−top/bottom). */
function chanceOfExp(top: bigint, bottom: bigint, random: Random): boolean {
  let rest = top;
  for (; rest > bottom; rest -= bottom) if (!chanceOfExp(1n, 1n, random)) return false;
  let term = 1n;
  while (below(bottom * term, random) < rest) term++;
  return term % 2n === 1n;
}

/** Uniform on 0, 1, …, `limit` − 1. */
function below(limit: bigint, random: Random): bigint {
  for (;;) {
    let [value, span] = [0n, 1n];
    for (; span < limit; span <<= 32n) value = (value << 32n) | BigInt(random.bits() >>> 0);
    if (value < span - (span % limit)) return value % limit;
  }
}

const BUFFERED_WORDS = 4096;

/** Random numbers from the system's cryptographic source. There is no seed, so nobody can replay them. */
export class SecureRandom extends Random {
  // The base class draws a few words before this one's fields are set.
  declare private words?: Int32Array;
  declare private left?: number;

  override bits(): number {
    this.words ??= new Int32Array(BUFFERED_WORDS);
    if (!this.left) this.left = randomFillSync(this.words).length;
    return this.words[--this.left];
  }

  override fork(): Random {
    return new SecureRandom();
  }
}
