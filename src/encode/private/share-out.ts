import { sum } from '../../math/arrays.js';
import { normalQuantile } from '../../math/normal.js';
import type { Cell, Density } from './density.js';
import type { Span } from './number-line.js';

/** A cell, and the noisy `counts` of its parts. `shares` are in proportion to what each part was expected to hold. */
export interface Family {
  readonly parent: Cell;
  readonly parts: readonly Span[];
  readonly counts: Float64Array;
  readonly shares: readonly number[];
}

/** The chance that noise makes a false heap in a family. */
const FALSE_HEAP = 0.01;
/** In deviations of its noise: what a cell must have beside its heaps. Often nobody is there. */
const BESIDE_HEAPS = 1.75;
/** Counts are trusted only once their scatter exceeds that of noise by so many of its deviations. */
const SCATTER_MARGIN = 2.5;
/** Where a family's counts are ragged, a part with under this many deviations is taken to be empty. */
const EMPTY = 0.25;
/** From this trust in a family's counts on, its light ranges may be mere noise. */
const RAGGED = 0.8;
/** Of a part's estimate, in units of one release's: a smooth density is never quite right. */
const LEAST_VARIANCE = 0.05;

/**
 * Weighs a cell's earlier count against the new ones of its parts, and shares it among them. Their counts are trusted
 * as far as they stray from their shares by more than noise would (James and Stein 1961), and a heap's in full.
 */
export function shareOut({ parent, parts, counts, shares }: Family, density: Density): { whole: Cell; parts: Cell[] } {
  const { deviation } = density;
  const weight = parent.variance / (parent.variance + parts.length);
  const heapSize = -normalQuantile(FALSE_HEAP / parts.length) * deviation;
  const total = parent.count + weight * (sum(counts) - parent.count);
  const whole = { ...parent, count: total, variance: weight * parts.length };
  if (parts.length === 1) return { whole, parts: [whole] };

  let isHeap = parts.map(() => false);
  const others = (values: ArrayLike<number>) => sum(Array.from(values, (value, i) => (isHeap[i] ? 0 : value)));
  const spread = (people: number) => {
    const each = people / (others(shares) || 1);
    return shares.map((share) => each * share);
  };
  let [rest, heaped] = [total, 0];
  // A small heap stands out only once the large ones no longer raise what is expected.
  for (let pass = 0; pass < 2; pass++) {
    const expected = spread(rest);
    isHeap = isHeap.map((was, i) => was || counts[i] - expected[i] >= heapSize);
    const heaps = counts.filter((_, i) => isHeap[i]);
    if (heaps.length === 0) break;
    // The rest is known both from the parent and from the other parts.
    const [fromParent, fromParts] = [parent.variance + heaps.length, parts.length - heaps.length];
    heaped = sum(heaps);
    rest = ((parent.count - heaped) * fromParts + others(counts) * fromParent) / (fromParent + fromParts);
    if (rest < BESIDE_HEAPS * deviation * Math.sqrt((fromParent * fromParts) / (fromParent + fromParts))) rest = 0;
  }
  const expected = spread(rest);
  const size = others(parts.map(() => 1));
  const scatter = others(counts.map((count, i) => ((count - expected[i]) / deviation) ** 2));
  const trust = Math.max(1 - (size + SCATTER_MARGIN * Math.sqrt(2 * size)) / (scatter || 1), 0);
  const estimates = expected
    .map((mean, i) => mean + trust * (counts[i] - mean))
    .map((estimate) => (estimate < EMPTY * trust * deviation ? 0 : estimate));
  // Where most people are in a few parts, the others are seldom spread evenly over the rest.
  const isLumpy = heaped > rest;
  const scale = rest / (others(estimates) || 1);
  return {
    whole: { ...whole, count: heaped + rest },
    parts: parts.map(({ low, high }, i) => ({
      low,
      high,
      count: isHeap[i] ? counts[i] : scale * estimates[i],
      variance: isHeap[i] || isLumpy ? 1 : Math.max(trust, LEAST_VARIANCE),
      isPlausible: density.isConfirmed(parent) && ((trust < RAGGED && !isLumpy) || low === high),
    })),
  };
}
