import { peopleToSplit } from '../evaluate/privacy/repeats.js';
import { take } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { type Described, LEAST_ROWS } from '../model/understand.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { splitByPerson } from '../schema/people/people.js';
import type { Table } from '../table/table.js';

export interface Split {
  readonly training: Table;
  readonly holdout: Table;
}

/** The rows that `synth` fits its model on, and those that its privacy attacks use as people whom a model never saw. */
export interface HoldoutPlan extends Partial<Split> {
  readonly training: Table;
  /** For cross-fitting: every row is in the holdout of exactly one. */
  readonly folds: readonly Split[];
}

/** Up to here, a holdout is too small for sharp attacks, the model would miss its rows, and further fits are cheap. */
export const MOST_CROSS_FITTED_ROWS = 5000;
/** A model of fewer people withholds nearly every value. */
const FEWEST_PEOPLE = 2 * COMMON_PEOPLE;
const HELD_OUT = { share: 0.15, mostRows: 3000 };

/** A small table is cross-fitted in two folds, a large one has one holdout, and a tiny one has neither. */
export function planHoldouts({ table, schema }: Described, random: Random): HoldoutPlan {
  const people = peopleToSplit(table, schema);
  const canFit = (rows: Uint32Array) =>
    rows.length >= LEAST_ROWS && new Set(take(people.ids, rows)).size >= FEWEST_PEOPLE;
  if (table.rowCount <= MOST_CROSS_FITTED_ROWS) {
    // Two folds cost least and give the attacks groups of equal size. Half the rows are memorised sooner than all, so
    // the folds err towards finding a leak.
    const { kept, heldOut } = splitByPerson(people, Math.floor(table.rowCount / 2), random);
    if (!canFit(kept) || !canFit(heldOut)) return { training: table, folds: [] };
    const [a, b] = [table.take(kept), table.take(heldOut)];
    return {
      training: table,
      folds: [
        { training: a, holdout: b },
        { training: b, holdout: a },
      ],
    };
  }
  const rows = Math.min(Math.floor(HELD_OUT.share * table.rowCount), HELD_OUT.mostRows);
  const { kept, heldOut } = splitByPerson(people, rows, random);
  if (!canFit(kept) || heldOut.length === 0) return { training: table, folds: [] };
  return { training: table.take(kept), holdout: table.take(heldOut), folds: [] };
}
