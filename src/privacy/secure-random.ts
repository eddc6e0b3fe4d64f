import { randomFillSync } from 'node:crypto';
import { Random } from '../math/random.js';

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
