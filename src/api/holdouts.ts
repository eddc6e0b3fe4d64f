import { peopleToSplit } from '../evaluate/privacy/repeats.js';
import { take } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { type Described, LEAST_ROWS } from '../model/understand.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { splitByPerson } from '../schema/people/people.js';
import { splitBySubject } from '../schema/related/split.js';
import type { Structure } from '../schema/related/structure.js';
import type { Database } from '../table/database.js';
import type { Table } from '../table/table.js';

export interface Split<Data = Table> {
  readonly training: Data;
  readonly holdout: Data;
}

/** What `synth` fits its model on, and what its privacy attacks use as people whom a model never saw. */
export interface HoldoutPlan<Data = Table> extends Partial<Split<Data>> {
  readonly training: Data;
  /** For cross-fitting: the model learns from everyone, and a further one from each fold's half. */
  readonly folds: readonly Split<Data>[];
}

/** Up to here, a holdout is too small for sharp attacks, the model would miss it, and further fits are cheap. */
export const MOST_CROSS_FITTED = { rows: 5000, subjects: 2000 };
/** A model of fewer people withholds nearly every value. */
const FEWEST_PEOPLE = 2 * COMMON_PEOPLE;
/** Of a table's rows, or of the subjects of related tables. */
const HELD_OUT = { share: 0.15, most: 3000 };

/** A small table is cross-fitted in two folds, a large one has one holdout, and a tiny one has neither. */
export function planHoldouts({ table, schema }: Described, random: Random): HoldoutPlan {
  const people = peopleToSplit(table, schema);
  const canFit = (rows: Uint32Array) =>
    rows.length >= LEAST_ROWS && new Set(take(people.ids, rows)).size >= FEWEST_PEOPLE;
  const isSmall = table.rowCount <= MOST_CROSS_FITTED.rows;
  const { kept, heldOut } = splitByPerson(people, heldOutOf(table.rowCount, isSmall), random);
  if (!canFit(kept) || (isSmall ? !canFit(heldOut) : heldOut.length === 0)) return { training: table, folds: [] };
  const split = { training: table.take(kept), holdout: table.take(heldOut) };
  if (!isSmall) return { ...split, folds: [] };
  return { training: table, folds: [split, { training: split.holdout, holdout: split.training }] };
}

/** The same for related tables, with one fold, since a fit takes a generator for each table. */
export function planRelatedHoldouts(database: Database, structure: Structure, random: Random): HoldoutPlan<Database> {
  const subjects = database.table(structure.subject).rowCount;
  if (subjects < 2 * LEAST_ROWS) return { training: database, folds: [] };
  const isSmall = subjects <= MOST_CROSS_FITTED.subjects;
  const { kept, heldOut } = splitBySubject(database, structure, heldOutOf(subjects, isSmall) / subjects, random);
  const split = { training: kept, holdout: heldOut };
  return isSmall ? { training: database, folds: [split] } : { ...split, folds: [] };
}

/** Halves give the attacks groups of equal size. They are memorised sooner than the whole, so they err towards a leak. */
function heldOutOf(count: number, isCrossFitted: boolean): number {
  return Math.floor(isCrossFitted ? count / 2 : Math.min(HELD_OUT.share * count, HELD_OUT.most));
}
