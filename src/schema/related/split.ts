import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { Database } from '../../table/database.js';
import { subjectsOf } from './joins.js';
import { ownerOf, type Structure } from './structure.js';

/** Each row's subject, and whether each subject is held out. */
interface Sides {
  readonly ids: Int32Array;
  readonly isHeldOut: Uint8Array;
}

/**
 * Holds out a share of the subjects, each with all its rows. Rows without a subject are divided at the same rate, and
 * tables that are nobody's are whole on both sides. A link from one subject's row to another's may cross the split.
 */
export function splitBySubject(
  database: Database,
  structure: Structure,
  share: number,
  random: Random,
): { kept: Database; heldOut: Database } {
  const sides = new Map<string, Sides>();
  const sidesOf = (name: string): Sides =>
    sides.getOrInsertComputed(name, () => {
      const above = ownerOf(structure, name)?.table;
      const { ids, count } = subjectsOf(database, structure, name);
      // A table's subjects are numbered as its owner's are, and its rows without one come after them.
      const known = above === undefined ? new Uint8Array() : sidesOf(above).isHeldOut;
      const isHeldOut = new Uint8Array(count);
      isHeldOut.set(known);
      const added = count - known.length;
      for (const subject of random.choose(added, Math.round(share * added))) isHeldOut[known.length + subject] = 1;
      return { ids, isHeldOut };
    });
  const part = (side: number) =>
    new Database(
      structure.tables.map(({ name, role }) => {
        const table = database.table(name);
        if (role !== 'subject' && role !== 'owned') return [name, table];
        const { ids, isHeldOut } = sidesOf(name);
        return [name, table.take(indices(table.rowCount).filter((row) => isHeldOut[ids[row]] === side))];
      }),
      database.catalogue,
    );
  return { kept: part(0), heldOut: part(1) };
}
