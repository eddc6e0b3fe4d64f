import { InputError } from '../../base/errors.js';
import { mix32, type Random } from '../../math/random.js';

const PIECE = /(?:\[((?:[^\]\\]|\\.)+)\]|\\(.)|([^[\]{}\\]))(?:\{([1-9]\d{0,2})\})?/gsu;
/** Each half of the shuffled counter stays exact in 32-bit arithmetic. */
const HALF_CAPACITY = 2 ** 31;

/**
 * The pattern's labels in a shuffled order, by their number: different numbers give different labels, with no memory
 * of those given. Once the pattern is used up, labels get longer. With `rejects`, the last place is a check digit,
 * and is chosen so that the label is not rejected.
 */
export function patternSequence(
  pattern: string,
  random: Random,
  rejects?: (label: string) => boolean,
): (index: number) => string {
  if (!isPattern(pattern)) throw new InputError('schema', `"${pattern}" is not a pattern such as "C-[0-9]{6}".`);
  const keys = Array.from({ length: 5 }, () => random.bits());
  const alphabets = alphabetsOf(pattern);
  const endings = rejects && alphabets.pop();
  const tiers = [tierOf(alphabets, keys)];
  const labelAt = (index: number) => {
    let rest = index;
    for (let tier = 0; ; tier++) {
      tiers[tier] ??= tierOf(lengthen(tiers[tier - 1].alphabets), keys);
      if (rest < tiers[tier].capacity) return tiers[tier].labelAt(rest);
      rest -= tiers[tier].capacity;
    }
  };
  if (!endings) return labelAt;
  return (index) => {
    const body = labelAt(index);
    const first = mix32(index ^ keys[0]) % endings.length;
    const label = body + endings[first];
    return rejects(label) ? body + endings[(first + 1) % endings.length] : label;
  };
}

export function isPattern(pattern: string): boolean {
  return pattern !== '' && pattern.replace(PIECE, '') === '';
}

/** How many labels the pattern holds before they get longer. */
export function capacityOf(pattern: string): number {
  return alphabetsOf(pattern).reduce((count, alphabet) => count * alphabet.length, 1);
}

export function widthOf(pattern: string): number {
  return alphabetsOf(pattern).length;
}

/** The characters that may stand at each place. */
export function alphabetsOf(pattern: string): string[][] {
  return [...pattern.matchAll(PIECE)].flatMap(([, set, escaped, plain, count = '1']) => {
    const listed = (set ?? '').replace(/([0-9])-([0-9])|([A-Z])-([A-Z])|([a-z])-([a-z])/g, (range) => {
      const [from, to] = [range.charCodeAt(0), range.charCodeAt(2)].sort((a, b) => a - b);
      return String.fromCharCode(...Array.from({ length: to - from + 1 }, (_, i) => from + i));
    });
    const alphabet = escaped === 'd' ? '0123456789' : (escaped ?? plain ?? listed.replace(/\\(.)/gu, '$1'));
    return Array.from({ length: Number(count) }, () => [...new Set(alphabet)]);
  });
}

function lengthen(alphabets: readonly string[][]): string[][] {
  const last = alphabets.findLastIndex((alphabet) => alphabet.length >= 9);
  if (last < 0) return [...alphabets, [...'0123456789']];
  return alphabets.toSpliced(last + 1, 0, alphabets[last].length === 9 ? [...'0123456789'] : alphabets[last]);
}

/** The labels of one length. Their last places spell a shuffled counter, and any places before those are random. */
function tierOf(alphabets: string[][], keys: readonly number[]) {
  const sizes = [1, 1];
  const halves = new Int8Array(alphabets.length).fill(-1);
  for (let place = alphabets.length - 1; place >= 0; place--) {
    const half = sizes[0] <= sizes[1] ? 0 : 1;
    if (sizes[half] * alphabets[place].length > HALF_CAPACITY) break;
    sizes[half] *= alphabets[place].length;
    halves[place] = half;
  }
  const state = new Float64Array(2);

  function labelAt(index: number): string {
    state[0] = index % sizes[0];
    state[1] = Math.floor(index / sizes[0]);
    // A Feistel network: each round adds a hash of one half to the other, so it can be undone and no two collide.
    for (let round = 0; round < 4; round++) {
      const half = round % 2;
      state[half] = (state[half] + mix32(state[1 - half] ^ keys[round])) % sizes[half];
    }
    let hash = mix32(state[0] ^ keys[4]) ^ state[1];
    let label = '';
    for (let place = 0; place < alphabets.length; place++) {
      const alphabet = alphabets[place];
      const half = halves[place];
      if (alphabet.length === 1) label += alphabet[0];
      else if (half < 0) {
        hash = mix32(hash + place + keys[0]);
        label += alphabet[hash % alphabet.length];
      } else {
        label += alphabet[state[half] % alphabet.length];
        state[half] = Math.floor(state[half] / alphabet.length);
      }
    }
    return label;
  }
  return { alphabets, capacity: sizes[0] * sizes[1], labelAt };
}
