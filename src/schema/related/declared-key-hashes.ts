import { mix32 } from '../../math/random.js';

/** The values that a unique key has had, as hashes of 52 bits. A `Set` takes five times the memory, and ends at 2²⁴. */
export class KeyHashes {
  /** Zero is a free slot. */
  private slots = new Float64Array(1024);
  private size = 0;

  /** Tells whether the key is new. Case, accents and trailing spaces do not count, as in MySQL. */
  add(key: string): boolean {
    const folded = key
      .toLowerCase()
      .normalize('NFD')
      .replace(/\p{M}| +(?=\0|$)/gu, '');
    let [low, high] = [1, 2];
    for (let index = 0; index < folded.length; index++) {
      low = mix32(low ^ folded.charCodeAt(index));
      high = mix32(high + low);
    }
    if (!this.put(1 + (high >>> 12) * 2 ** 32 + low)) return false;
    if (++this.size > 0.75 * this.slots.length) {
      const full = this.slots;
      this.slots = new Float64Array(2 * full.length);
      for (const hash of full) if (hash !== 0) this.put(hash);
    }
    return true;
  }

  private put(hash: number): boolean {
    const { slots } = this;
    let place = hash % slots.length;
    while (slots[place] !== 0 && slots[place] !== hash) place = (place + 1) % slots.length;
    const isNew = slots[place] === 0;
    slots[place] = hash;
    return isNew;
  }
}
