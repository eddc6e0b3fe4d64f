import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import { type CellValue, compareValues } from '../values.js';

/** Up to this many keys, generators tell each from the others. */
const DISTINCT_KEYS = 32;
/** With fewer keys than this to a value, the value says little that its key does not. */
const KEYS_PER_VALUE = 4;
/** How far a key may move: about as far as generators pool neighbouring keys. */
const REACH = { share: 1 / 64, least: 8 };
/** Keeps a key possible when no row has it to spare, as in a small block. */
const LEAST_WEIGHT = 0.05;

/**
 * Generators pool the keys of a large look-up, such as cities, with their neighbours in order, and so learn how other
 * columns depend on the state and not on the city. A drawn state should then stay, and a neighbouring city replace the
 * one that does not lie in it. This picks that neighbour, by preference one that another row has to give up.
 */
export function nearKeys(
  pairs: ReadonlyMap<CellValue, CellValue>,
  drawn: { readonly keys: readonly CellValue[]; readonly values: readonly CellValue[] },
  random: Random,
): ((key: CellValue, value: CellValue) => CellValue | undefined) | undefined {
  if (pairs.size <= Math.max(DISTINCT_KEYS, KEYS_PER_VALUE * new Set(pairs.values()).size)) return undefined;
  const keys = [...pairs.keys()].sort(compareValues);
  const placeOf = new Map(keys.map((key, place) => [key, place]));
  const byValue = new Map<CellValue | undefined, number[]>([...pairs.values()].map((value) => [value, []]));
  for (const [place, key] of keys.entries()) byValue.get(pairs.get(key))?.push(place);
  const spare = new Float64Array(keys.length);
  for (const [row, key] of drawn.keys.entries()) {
    const place = placeOf.get(key);
    if (place !== undefined && drawn.values[row] !== null && drawn.values[row] !== pairs.get(key)) spare[place]++;
  }
  const reach = Math.max(REACH.share * keys.length, REACH.least);

  return (key, value) => {
    const [place, all] = [placeOf.get(key), byValue.get(value)];
    if (place === undefined || !all) return undefined;
    const near = all.slice(countAtMost(all, place - reach - 1), countAtMost(all, place + reach));
    if (near.length === 0) return undefined;
    const chosen = near[random.weighted(near.map((at) => Math.max(spare[at], LEAST_WEIGHT)))];
    spare[chosen]--;
    return keys[chosen];
  };
}
