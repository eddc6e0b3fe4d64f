import { once } from '../../base/once.js';
import { countAtMost } from '../../math/sorting.js';
import type { SurveyedColumn, SurveyedTable } from './columns.js';
import { ORPHANED, rowFinder } from './joins.js';
import { areUnlike, headSays, isSameName, matchName, type NameMatch, namesOwnTable, saysKey } from './names.js';
import type { Link } from './structure.js';

/** The share of a column's values that must be the parent's keys. The plainer the name, the more orphans are believed. */
const LEAST_FOUND: Record<NameMatch, number> = { same: 0.2, close: 0.8, akin: 0.95, none: 0.9 };
export const MATCHES: readonly NameMatch[] = ['none', 'akin', 'close', 'same'];
/** A column is compared with a key by about this many of its values. */
const SAMPLED_VALUES = 500;
/** Minus the logarithm of the chance that unrelated numbers would hit as many keys. */
export const LEAST_SURPRISE = 15;
/** Counted ids are linked by their range alone only if there are this many. Many amounts run from 1 to 100. */
const LEAST_COUNTED = 101;
/** Fewer will do for an id that may name people by their role, such as `broker_id`, if it spans nearly all of them. */
const ROLE = { leastValues: 10, leastSpread: 0.9 };
/** With fewer values, the rarest pattern could be chance. */
const LEAST_VALUES = 5;

/** This is the weakest reason, and is none where it holds for two tables. */
export const BY_RANGE = 'its values cover just the range of that key';

/** A table's columns that could each be its key, the likeliest first. */
export type Candidates = ReadonlyMap<string, readonly SurveyedColumn[]>;

interface Proposal {
  readonly column: SurveyedColumn;
  readonly key: SurveyedColumn;
  readonly match: NameMatch;
  readonly found: number;
  readonly reason: string;
}

/** The links of one column each, from names and values together. Counted ids all hold each other's values. */
export function inferLinks(
  table: SurveyedTable,
  candidates: Candidates,
  { byNameOnly, onNote }: { byNameOnly: boolean; onNote?: (note: string) => void },
): Link[] {
  const isMain = (key: SurveyedColumn) => candidates.get(key.tableName)?.[0] === key;
  // Where several tables have one row for each of the same things, this says whose key it is.
  const claim = (key: SurveyedColumn) => [
    Number(isNamesake(key)),
    Number(isMain(key)),
    key.rows,
    Number(headSays(key.tableName, 'subject')),
    -[...candidates.keys()].indexOf(key.tableName),
  ];
  const rank = ({ column, match, key, found }: Proposal) => [
    MATCHES.indexOf(match),
    ...(match === 'same' ? [] : [Math.round(20 * found), Math.round(10 * spreadOf(column, key))]),
    ...claim(key),
  ];

  const keys = [...candidates.values()].flat();
  const best: Proposal[] = [];
  for (const column of table.columns.filter(({ couldBeKey }) => couldBeKey)) {
    const proposals: Proposal[] = [];
    let missed: SurveyedColumn | undefined;
    // Two tables that were numbered in step have much the same keys.
    const needsName = byNameOnly || (isMain(column) && isNamesake(column));
    for (const key of keys.filter((one) => one !== column)) {
      const isSelf = key.tableName === table.name;
      const named = matchName(column.name, key.tableName, key.name);
      const match = isSelf && named !== 'close' && column.says('superior') ? 'akin' : named;
      if ((needsName || !isMain(key)) && match !== 'same' && match !== 'close') continue;
      const isRival = column.namesRows && (isMain(column) || isSameName(column.name, key.name));
      if (isRival && (isSelf || (!namesParent(column, key) && compare(claim(column), claim(key)) > 0))) continue;
      // Looking values up is the slow part, and is in vain where even a full match would not do.
      if (!reasonFor(column, key, match, 1, isMain(column))) continue;
      const found = shareFound(column, key, LEAST_FOUND[match]);
      const reason = found > 0 ? reasonFor(column, key, match, found, isMain(column)) : undefined;
      if (reason) proposals.push({ column, key, match, found, reason });
      else if (match === 'same' && isMain(key)) missed = key;
    }
    const [first, second] = proposals.toSorted((a, b) => compare(rank(b), rank(a)));
    if (first && !(first.reason === BY_RANGE && second?.reason === BY_RANGE)) best.push(first);
    else if (missed) {
      onNote?.(
        `Column "${column.name}" of "${table.name}" is named like the key of "${missed.tableName}", but few of its values are there, so the two are not linked. A schema's "links" can join them.`,
      );
    }
  }
  // An order that names its customer may hold the customer's e-mail address too.
  const isCopy = ({ key }: Proposal) =>
    !isMain(key) && best.some((other) => other.key.tableName === key.tableName && isMain(other.key));
  return best
    .filter((proposal) => !isCopy(proposal))
    .map(({ column, key, reason }) => ({
      columns: [column.name],
      parent: key.tableName,
      references: [key.name],
      reason,
    }));
}

/** As `user_id` is in `users`. */
function isNamesake(key: SurveyedColumn): boolean {
  return namesOwnTable(key.name, key.tableName) && !key.says('bareId');
}

/** As `user_id` does in `profiles`, though it is the key there too. */
function namesParent(column: SurveyedColumn, key: SurveyedColumn): boolean {
  return !namesOwnTable(column.name, column.tableName) && namesOwnTable(column.name, key.tableName);
}

export function compare(a: readonly number[], b: readonly number[]): number {
  return a.map((value, place) => value - b[place]).find((difference) => difference !== 0) ?? 0;
}

const finderOf = once(({ values }: SurveyedColumn) => rowFinder(values));

/** The share of a column's values that are keys, or 0 as soon as it cannot reach `least`. */
export function shareFound({ values }: SurveyedColumn, key: SurveyedColumn, least: number): number {
  const step = Math.ceil(values.length / SAMPLED_VALUES);
  let [found, orphaned] = [0, 0];
  for (let place = 0; place < values.length; place += step) {
    const row = finderOf(key)(values[place]);
    if (row >= 0) found++;
    // Programs write 0 or −1 for no parent.
    else if (row === ORPHANED && !/^(?:0|-1)$/.test(values[place])) orphaned++;
    if (orphaned > (1 - least) * Math.ceil(values.length / step)) return 0;
  }
  return found > 0 && found >= least * (found + orphaned) ? found / (found + orphaned) : 0;
}

/** Why a column whose values are among a table's keys refers to it, if it does. */
function reasonFor(
  column: SurveyedColumn,
  key: SurveyedColumn,
  match: NameMatch,
  found: number,
  isOwnKey: boolean,
): string | undefined {
  const byName = 'its name and its values match';
  if (match === 'same') return byName;
  if (isBeyondChance(column, key, found)) return match === 'none' ? 'its values match beyond chance' : byName;
  if (isOwnKey) return match === 'close' && namesParent(column, key) ? byName : undefined;
  if (column.isAmount) return undefined;
  const isSelf = column.tableName === key.tableName;
  const isSpread = !column.integers || spreadOf(column, key) >= 0.5;
  if (match === 'close') return saysKey(column.name) || isSpread ? byName : undefined;
  // A few managers, or the staff of one department, are a small part of their table.
  if (match === 'akin' && (isSpread || isSelf || headSays(key.tableName, 'staff') || isAccountOf(column, key)))
    return 'its name suits that table, and its values match';
  if (isSelf) return found === 1 && namesEarlierRows(column, key) ? 'each value names an earlier row' : undefined;
  return fillsRange(column, key) ? BY_RANGE : undefined;
}

/** As an `assignee_id` is, where staff and customers are all `users`. */
function isAccountOf(column: SurveyedColumn, key: SurveyedColumn): boolean {
  return headSays(key.tableName, 'anyone') && (saysKey(column.name) || column.says('doneBy'));
}

/** Codes match only if they are the same things. Numbers do so by chance, as far as the keys fill their range. */
function isBeyondChance(column: SurveyedColumn, key: SurveyedColumn, found: number): boolean {
  const { integers, values } = column;
  if (!integers) return values.length >= (values.every(({ length }) => length > 2) ? 2 : LEAST_VALUES);
  if (!key.integers) return false;
  const [low, high] = [integers[0], integers[integers.length - 1]];
  const keysWithin = countAtMost(key.integers, high) - countAtMost(key.integers, low - 1);
  // Departments are numbered 10, 20, 30, and so are round amounts.
  const density = keysWithin / ((high - low) / stepOf(integers) + 1);
  return density <= found / 2 && found * values.length * -Math.log(density) >= LEAST_SURPRISE;
}

const stepOf = once(
  (integers: Float64Array) =>
    integers.reduce((divisor, value) => greatestDivisor(divisor, value - integers[0]), 0) || 1,
);

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

/** The share of a table's keys that lie between a column's least value and its greatest. */
function spreadOf({ integers }: SurveyedColumn, key: SurveyedColumn): number {
  if (!integers || !key.integers) return 1;
  const within = countAtMost(key.integers, integers[integers.length - 1]) - countAtMost(key.integers, integers[0] - 1);
  return within / key.integers.length;
}

/** Whether the values reach both ends of the keys as a random choice of them would, and none lies beyond. */
function fillsRange(column: SurveyedColumn, key: SurveyedColumn): boolean {
  const { integers, values } = column;
  if (!integers || !key.integers || column.isDistinct || areUnlike(column.name, key.tableName)) return false;
  const couldBeRole =
    saysKey(column.name) && headSays(key.tableName, 'someone', 'staff') && spreadOf(column, key) >= ROLE.leastSpread;
  if (values.length < (couldBeRole ? ROLE.leastValues : LEAST_COUNTED)) return false;
  const isInside =
    integers[integers.length - 1] <= key.integers[key.integers.length - 1] && integers[0] >= key.integers[0];
  const middle = countAtMost(key.integers, integers[integers.length >> 1]) / key.integers.length;
  return isInside && (1 - spreadOf(column, key)) * values.length <= 6 && Math.abs(middle - 0.5) <= 0.1;
}

function namesEarlierRows(column: SurveyedColumn, key: SurveyedColumn): boolean {
  const numberAt = ({ values, codes }: SurveyedColumn, row: number) => Number(values[codes[row]]);
  const isEarlier = (row: number) => numberAt(column, row) > 0 && numberAt(column, row) < numberAt(key, row);
  return column.values.length >= LEAST_VALUES && column.codes.every((code, row) => code < 0 || isEarlier(row));
}
