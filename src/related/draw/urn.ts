import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';

/** A parent is the best of so many that still have room for a child. */
const LOOKED_AT = 48;

/** Parents to choose from, each as often as it drew children. Once all have theirs, the urn is filled again. */
export class Urn {
  private slots: number[] = [];
  private readonly unused: number[];
  private timeline?: { readonly parents: number[]; readonly dates: Float64Array };
  /** How many children each parent got by its date. */
  private readonly taken = new Map<number, number>();

  constructor(
    private readonly parents: readonly number[],
    private readonly counts: ArrayLike<number>,
    private readonly dates?: Float64Array,
  ) {
    this.unused = parents.filter((parent) => !(counts[parent] > 0));
    this.fill();
  }

  /**
   * Takes the parent with the least `cost` among a few, which lie near the `date` if there is one. One with an infinite
   * cost is taken only if all have one.
   */
  take(random: Random, cost?: (parent: number) => number, date = Number.NaN): number {
    const near = Number.isNaN(date) ? undefined : this.takeNear(date, cost);
    if (near !== undefined) return near;
    // Where each parent has one child at most, those that drew none are still free.
    if (this.slots.length === 0 && this.parents.every((parent) => !(this.counts[parent] > 1)))
      this.slots = this.unused.splice(0);
    if (this.slots.length === 0) this.fill();
    let best = this.bestSlot(random, cost);
    if (cost?.(this.slots[best]) === Number.POSITIVE_INFINITY) {
      const free = anyFree(this.parents, cost, random);
      if (free !== undefined) best = this.slots.push(free) - 1;
    }
    const parent = this.slots[best];
    this.slots[best] = this.slots[this.slots.length - 1];
    this.slots.pop();
    return parent;
  }

  /** Room for a child counts for more than nearness does. */
  private takeNear(date: number, cost?: (parent: number) => number): number | undefined {
    const { dates = [], counts, taken } = this;
    if (!this.timeline) {
      const parents = this.parents.filter((parent) => !Number.isNaN(dates[parent])).sort((a, b) => dates[a] - dates[b]);
      this.timeline = { parents, dates: Float64Array.from(parents, (parent) => dates[parent]) };
    }
    const { parents } = this.timeline;
    const centre = countAtMost(this.timeline.dates, date);
    let [best, least]: [number | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
    for (let place = Math.max(centre - LOOKED_AT, 0); place < Math.min(centre + LOOKED_AT, parents.length); place++) {
      const parent = parents[place];
      const surplus = Math.max((taken.get(parent) ?? 0) + 1 - counts[parent], 0);
      const own = (cost?.(parent) ?? 0) + ((place + 0.5 - centre) / LOOKED_AT) ** 2 / 4 + surplus;
      if (own < least) [best, least] = [parent, own];
    }
    if (best !== undefined) taken.set(best, (taken.get(best) ?? 0) + 1);
    return best;
  }

  private bestSlot(random: Random, cost?: (parent: number) => number): number {
    let best = random.integer(this.slots.length);
    let least = cost?.(this.slots[best]) ?? 0;
    for (let turn = 1; cost && least > 0 && turn < LOOKED_AT; turn++) {
      const slot = random.integer(this.slots.length);
      const own = cost(this.slots[slot]);
      if (own < least) [best, least] = [slot, own];
    }
    return best;
  }

  private fill(): void {
    for (const parent of this.parents) for (let turn = 0; turn < this.counts[parent]; turn++) this.slots.push(parent);
    if (this.slots.length === 0) this.slots = [...this.parents];
  }
}

/** A parent whose cost is finite, if there is one. */
export function anyFree(parents: readonly number[], cost: (parent: number) => number, random: Random) {
  const start = random.integer(parents.length);
  for (let turn = 0; turn < parents.length; turn++) {
    const parent = parents[(start + turn) % parents.length];
    if (cost(parent) < Number.POSITIVE_INFINITY) return parent;
  }
  return undefined;
}
