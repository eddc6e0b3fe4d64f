import { take } from '../../math/arrays.js';
import { holdsPersonIds } from '../details/person-ids.js';
import { COMMON_PEOPLE } from '../feature.js';
import type { Candidate } from './candidate.js';
import { codedColumn, findRepeats, isFine, isSteadyUnder, LEAST_KEY_VALUES, type Repeat } from './repeats.js';
import { natureOf, Units, unitsOf } from './things.js';

/** One kind of people that a table names. */
export interface PersonKey {
  readonly columns: readonly Candidate[];
  readonly count: number;
  /** The columns that hold their ids, which are replaced. */
  readonly ids: readonly Candidate[];
  /** Where the table cannot tell them from things: the column whose values would be released if they are. */
  readonly doubt?: Candidate;
}

export interface KeySearch {
  /** The column that the user says names people. */
  readonly entity?: string;
  readonly public: readonly string[];
  /** Columns that the user gave a kind whose values are learned. Their names are not held against them. */
  readonly learned: readonly Candidate[];
}

/** With more rows than this to each value, a column needs a name or steady values to be taken for people. */
const MOST_ROWS_EACH = 50;
/** A customer stands for his accounts, unless he has more of them than this on average. */
const MOST_NESTED = 5;
/** Typing errors and clashes let this share of one key's values go with two of another's. */
const STRAY_SHARE = 0.1;
/** Rows with one name are one person's if strangers would be so many in under this share of tables. */
const NAMESAKE_CHANCE = 0.1;
/** This many people or fewer are staff, such as a ward's doctors, unless the table holds values of their own. */
const MOST_STAFF = 20;

/** The kinds of people that have several rows in a table, the one that it is mainly about first. */
export async function findPeople(all: readonly Candidate[], search: KeySearch): Promise<PersonKey[]> {
  const entity = all.find(({ name }) => name === search.entity);
  const free = all.filter((column) => !search.public.includes(column.name) && !search.learned.includes(column));
  const named = [...new Set([...(entity ? [entity] : []), ...free.filter(isNamedKey)])].map(keyOn);
  const keys = await withRepeatedKeys(named, all, ({ name }) => search.public.includes(name));
  if (keys.some(hasRepeats)) return mainFirst(keys, entity);
  const family = familyKey(free);
  return family ? mainFirst([...keys, family], entity) : entity ? [keyOn(entity)] : [];
}

/** Adds the keys under which other columns hold still, unless they name things. */
async function withRepeatedKeys(
  named: readonly PersonKey[],
  all: readonly Candidate[],
  isPublic: (column: Candidate) => boolean,
): Promise<PersonKey[]> {
  const keys = [...named];
  // Columns that name what is already accounted for. A key that some rows lack, such as a date of death, accounts for none.
  const settled = new Set(keys.flatMap(({ columns }) => columns).filter(isFull));
  const repeats = findRepeats(all).sort((a, b) => a.key.length - b.key.length || b.key[0].distinct - a.key[0].distinct);
  for (const repeat of repeats) {
    if (repeat.key.some((column) => settled.has(column) || isPublic(column))) continue;
    const units = new Units(repeat);
    if (!units.matters) continue;
    const grouped = keys.filter(({ columns }) => hasAsManyRows(columns, repeat.key) && liesWithin(columns, repeat.key));
    if (!grouped.every((key) => holdsAmong(key, repeat))) continue;

    const isSharedByPeople = keys.some((key) => hasRepeats(key) && !grouped.includes(key));
    const nature = await natureOf(units, isSharedByPeople);
    const labels = units.labels.filter((label) => !isPublic(label));
    const isKnown = nature !== 'things' || labels.some((label) => label.says('thing'));
    if (isKnown && isFull(repeat.key[0])) for (const label of labels) settled.add(label);
    const isReleased = nature === 'unknown' && units.labels.some(isPublic);
    if (nature === 'things' || isReleased || isStaff(units, isSharedByPeople)) continue;

    const ids = labels.filter((label) => holdsIds(label, units));
    // What holds still within known people is already counted by them, and needs no key of its own.
    const host = keys.findIndex((key) => liesWithin(repeat.key, key.columns));
    if (host >= 0) keys[host] = { ...keys[host], ids: [...keys[host].ids, ...ids] };
    else {
      const doubt = nature === 'unknown' ? (labels.find(({ isOrdered }) => !isOrdered) ?? repeat.key[0]) : undefined;
      const id = ids.find((label) => hasAsManyRows([label], repeat.key));
      keys.push({ columns: id ? [id] : repeat.key, count: id?.distinct ?? units.rows.length, ids, doubt });
    }
  }
  return keys;
}

function keyOn(column: Candidate): PersonKey {
  return { columns: [column], count: column.distinct, ids: [column] };
}

function hasRepeats({ columns: [first], count }: PersonKey): boolean {
  return count < first.present;
}

/** A column that is named for people and holds ids, or that holds details which only one person has. */
function isNamedKey(column: Candidate): boolean {
  const { distinct, present, detail } = column;
  if (distinct < COMMON_PEOPLE) return false;
  const hasFewRowsEach = present <= MOST_ROWS_EACH * distinct;
  if (['email', 'userName', 'fullName', 'phone'].includes(detail ?? '')) {
    return isFine(column) && (hasFewRowsEach || distinct > MOST_STAFF) && !column.says('thing', 'other');
  }
  if (!column.couldBeIds || column.isDate) return false;
  // `child_number` with six values in a large table is a position in the family.
  const isOrdinal = distinct < 30 && !hasFewRowsEach && !column.says('code');
  if (column.says('subjectId')) return !column.says('count') && !isOrdinal;
  if (column.says('document')) return column.mostly(/(?:\d\D*){5}/);
  return isFine(column) && column.says('subject', 'bareId') && column.looksLikeIds;
}

/**
 * Doctors with no more than a speciality each stay a category, under stand-ins. So do their ids, unless the table gives
 * their traits, as a study of them would, or they serve people whom it follows, who keep theirs from row to row.
 */
function isStaff({ labels, columns, rows }: Units, isSharedByPeople: boolean): boolean {
  if (rows.length > MOST_ROWS_EACH) return false;
  const mayHaveIds = !isSharedByPeople && !columns.some((column) => column.says('sex', 'sexFlag', 'birth', 'trait'));
  const getsStandIns = ({ name, schema, profile }: Candidate) =>
    schema.kind === 'category' &&
    holdsPersonIds(
      name,
      profile.values.map(({ text }) => text),
    );
  const names = labels.filter((label) => label.says('other') && (label.isWords || (mayHaveIds && getsStandIns(label))));
  const hasOwnValues = columns.some((column) => isFine(column) && !column.isWords && !names.includes(column));
  return names.length > 0 && !hasOwnValues;
}

/** Labels are replaced, and so are numbers that were handed out. A salary is learned, and smoothed. */
function holdsIds(label: Candidate, { rows, sizes }: Units): boolean {
  // A typing error in the key makes a unit of one row, which shares its id with the true one.
  const repeated = rows.filter((_, unit) => sizes[unit] > 1);
  if (new Set(repeated.map((row) => label.codes[row])).size < 0.99 * repeated.length) return false;
  if (!label.isOrdered) return true;
  return !label.says('trait', 'measure') && (label.looksLikeIds || (label.couldBeIds && label.says('id', 'reference')));
}

/** A surname or an address stands for a family or more, so it is used only once someone has rows enough to look common. */
function familyKey(columns: readonly Candidate[]): PersonKey | undefined {
  const [first, last, address] = ['firstName', 'lastName', 'address'].map((detail) =>
    columns.find((column) => column.detail === detail && isFine(column) && !column.says('thing', 'other')),
  );
  const key = [last, address].find((column) => {
    if (!column || column.present > MOST_ROWS_EACH * column.distinct) return false;
    const parts = [column, first ?? address ?? column];
    const { rows, sizes } = unitsOf(parts);
    return sizes.some((size, unit) => {
      const expected = parts.reduce(
        (count, { codes, counts }) => (count * (counts[codes[rows[unit]]] ?? codes.length)) / codes.length,
        column.codes.length,
      );
      // Any long list has five of its commonest name. This is Chernoff's bound on a Poisson count.
      const surprise = size * Math.log(size / expected) - size + expected;
      return size >= COMMON_PEOPLE && size > expected && surprise > Math.log(sizes.length / NAMESAKE_CHANCE);
    });
  });
  return key && keyOn(key);
}

function isFull({ present, codes }: Candidate): boolean {
  return present === codes.length;
}

function hasAsManyRows([first]: readonly Candidate[], [other]: readonly Candidate[]): boolean {
  return first.present >= other.present;
}

/** Whether rows that agree on `fine` nearly always agree on `coarse` too. */
function liesWithin(fine: readonly Candidate[], coarse: readonly Candidate[]): boolean {
  if (!hasAsManyRows(coarse, fine)) return false;
  const count = fine.length > 1 ? unitsOf(fine).rows.length : fine[0].distinct;
  const splits = unitsOf([...fine, ...coarse]).rows.length - count;
  return splits <= STRAY_SHARE * Math.min(count, fine[0].present - count);
}

/**
 * Whether a repeat that groups known people, as a household does, still shows with one row for each. Their own rows
 * agree on everything, so that any trait of a few people seems to give the others.
 */
function holdsAmong(people: PersonKey, { key, steady }: Repeat<Candidate>): boolean {
  const { rows } = unitsOf(people.columns);
  const oneEach = ({ codes, counts }: Candidate) => codedColumn(take(codes, rows), counts.length);
  return isSteadyUnder(key.map(oneEach), steady.map(oneEach));
}

/** The table is about the most numerous kind. A kind of under ten is too few to count five of, but is still replaced. */
function mainFirst(keys: readonly PersonKey[], entity: Candidate | undefined): PersonKey[] {
  const kept: PersonKey[] = [];
  for (const key of keys.toSorted((a, b) => b.columns[0].present - a.columns[0].present || a.count - b.count)) {
    const isDeclared = key.columns[0] === entity;
    const host = isDeclared
      ? -1
      : kept.findIndex((other) => key.count <= MOST_NESTED * other.count && liesWithin(key.columns, other.columns));
    if (host < 0) kept.push(key);
    else kept[host] = { ...kept[host], ids: [...kept[host].ids, ...key.ids] };
  }
  kept.sort((a, b) => b.count - a.count);
  const covering = kept.filter(({ columns: [one] }) => one.present > 0.9 * one.codes.length);
  const main = kept.find(({ columns }) => columns[0] === entity) ?? covering[0] ?? kept[0];
  const [others, few] = [true, false].map((isEnough) =>
    kept.filter((key) => key !== main && key.count >= LEAST_KEY_VALUES === isEnough),
  );
  return [{ ...main, ids: [main, ...few].flatMap(({ ids }) => ids) }, ...others];
}
