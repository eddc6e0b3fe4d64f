import { take } from '../../math/arrays.js';
import type { People } from '../../schema/people/people.js';
import { type Points, takePoints } from './points.js';

/** What the sample-level measures see of a table, a set of series or a set of images. */
export interface Cloud {
  readonly points: Points;
  /** Equal for exact copies. */
  readonly hashes: Float64Array;
  readonly people: People;
}

export interface Clouds {
  readonly real: Cloud;
  readonly synthetic: Cloud;
  readonly holdout?: Cloud;
}

export function takeCloud({ points, hashes, people }: Cloud, rows: Uint32Array): Cloud {
  return {
    points: takePoints(points, rows),
    hashes: take(hashes, rows),
    people: { ids: take(people.ids, rows), count: people.count },
  };
}
