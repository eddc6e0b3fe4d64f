import { countCodes, sum, take } from '../../math/arrays.js';
import type { Table } from '../../table/table.js';
import { kindOf } from '../kinds/index.js';
import { nameSays } from '../name-hints.js';
import { type Owners, ownersBy } from '../people/people.js';
import { namesOf, type Reading, standTogether } from './histories-order.js';
import type { Unit } from './histories-shape.js';
import { firstRowsOf, holdsStill, keyCodes, membersOf, usualRows, within } from './histories-units.js';

/** A group is worth a table where these shares of rows have one and repeat one, and of groups are not an owner's first. */
const LEAST_GROUPED = { present: 0.9, rows: 0.2, groups: 0.05 };
/** This share of an id's values may turn up under a second owner, by typing errors. */
const MOST_STRAYS = 0.02;
/** Ids are each person's own where this share of them have one person. The rest are the few that everybody pays. */
const OWN_SHARE = 0.8;
const NAMING_DETAILS = ['email', 'userName', 'fullName', 'phone'];

/**
 * The coarsest grouping of an owner's rows: by an id that no two owners share, or by a date or a counter under which
 * other columns hold still.
 */
export function findGroup(owners: Owners, columns: readonly Reading[], inTime: Uint32Array) {
  const rowCount = owners.ids.length;
  const found = columns.flatMap((column) => {
    const { name, schema, codes } = column;
    const isTime = kindOf(schema).clock !== undefined || (schema.kind === 'integer' && nameSays(name, 'sequence'));
    if (!isTime && !kindOf(schema).replaced && !nameSays(name, 'id') && !nameSays(name, 'personalThing')) return [];
    if (codes.filter((code) => code >= 0).length < LEAST_GROUPED.present * rowCount) return [];
    const units = within(owners, [codes]);
    const isWorthwhile =
      rowCount - units.count >= LEAST_GROUPED.rows * rowCount &&
      units.count - owners.count >= LEAST_GROUPED.groups * units.count;
    if (!isWorthwhile) return [];
    const alone = within({ ids: new Int32Array(rowCount), count: 1 }, [codes]);
    const named = firstRowsOf(units).filter((row) => codes[row] >= 0);
    const isId = !isTime && isNested(take(alone.ids, named), take(owners.ids, named), owners);
    if (!isId && !isTime && schema.kind !== 'integer') return [];

    const members = membersOf(units, inTime);
    const [anyway, everywhere] = [membersOf(owners), membersOf(alone)];
    const still = columns.filter((other) => {
      if (other === column || !holdsStill(members, other.codes)) return false;
      return holdsStill(members, other.codes, take(take(other.codes, usualRows(anyway, other.codes)), owners.ids));
    });
    // What the key gives by itself, as a date gives its weekday, is no sign of a group.
    if (!isId && still.every((other) => holdsStill(everywhere, other.codes))) return [];
    return [{ key: [name], steady: namesOf(still), isId, units }];
  });
  const [best] = found.sort((a, b) => Number(b.isId) - Number(a.isId) || a.units.count - b.units.count);
  return best && { key: best.key, steady: best.steady, isId: best.isId, isTogether: standTogether(best.units) };
}

/** Whether each value has one owner. Owners of a single row, as guests are, do not count against that. */
function isNested(values: Int32Array, ownerOfEach: Int32Array, { ids, count }: Owners): boolean {
  const sizes = countCodes(ids, count);
  const counted = values.filter((_, place) => sizes[ownerOfEach[place]] > 1);
  return new Set(counted).size >= (1 - MOST_STRAYS) * counted.length;
}

/**
 * The other kinds of people, and any other ids, that recur among `rows`, each with what holds still under it. `others`
 * recur from person to person, and `contacts` within one person's rows.
 */
export function findOthers(
  table: Table,
  rows: Uint32Array,
  people: Owners,
  columns: readonly Reading[],
  keys: readonly (readonly string[])[],
): { others: Unit[]; contacts: Unit[] } {
  const ids = namesOf(
    columns.filter(
      ({ schema }) =>
        schema.kind === 'identifier' || (schema.kind === 'personal' && NAMING_DETAILS.includes(schema.detail)),
    ),
  );
  const candidates = [...keys, ...ids.map((name) => [name])].map((key) => {
    const codes = keyCodes(table, key);
    const isNamed = (row: number) => codes.some((column) => column[row] >= 0);
    const members = membersOf(ownersBy(table, key), rows.filter(isNamed)).filter(({ length }) => length > 0);
    return { key: [...key], members, unnamed: rows.filter((row) => !isNamed(row)) };
  });
  const found = { others: [] as Unit[], contacts: [] as Unit[] };
  let free = columns;
  for (const { key, members, unnamed } of candidates.sort((a, b) => b.members.length - a.members.length)) {
    const repeated = members.filter(({ length }) => length > 1);
    const repeats = sum(repeated.map(({ length }) => length - 1));
    if (repeats <= LEAST_GROUPED.rows * (rows.length - unnamed.length)) continue;
    if (!key.every((name) => namesOf(free).includes(name))) continue;
    const own = repeated.filter((unit) => unit.every((row) => people.ids[row] === people.ids[unit[0]]));
    const isContact = own.length >= OWN_SHARE * repeated.length;
    if (isContact && !key.every((name) => ids.includes(name))) continue;
    const still = free.filter(({ name, codes }) => {
      if (key.includes(name) || !holdsStill(isContact ? own : members, codes)) return false;
      // A column that is filled where nobody is named is the row's own.
      return isContact || unnamed.filter((row) => codes[row] >= 0).length <= MOST_STRAYS * rows.length;
    });
    free = free.filter((column) => !key.includes(column.name) && (isContact || !still.includes(column)));
    found[isContact ? 'contacts' : 'others'].push({ key, steady: namesOf(still) });
  }
  return found;
}
