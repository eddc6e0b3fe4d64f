import { lenientReader, readDates } from '../kinds/date-format.js';
import type { LinkedTable, SurveyedColumn } from './columns.js';

/** A column orders rows only if this share of them have it. */
const LEAST_FILLED = 0.9;
/** Of the steps from one of an owner's rows to the next, this share go one way in a column that they are sorted by. */
const SORTED_SHARE = 0.95;

/** The date or number by which one owner's rows follow each other. `owners` has each row's. */
export function inferOrder(table: LinkedTable, owners: Int32Array): string | undefined {
  const linked = table.links.flatMap(({ columns }) => columns);
  const isOwnKey = (name: string) => table.key?.length === 1 && table.key[0] === name;
  const ranked = table.columns
    .filter((column) => (column.isDate || column.integers) && column.present >= LEAST_FILLED * column.rows)
    .filter((column) => !linked.includes(column.name) && !isOwnKey(column.name) && !column.says('birth', 'bookkeeping'))
    .flatMap((column) => {
      const numbers = numbersOf(column);
      const { changes, rises, counts } = stepsOf(numbers, owners);
      if (changes === 0) return [];
      const isSorted = Math.max(rises, changes - rises) >= SORTED_SHARE * changes;
      const sort = column.isDate ? 3 : isPeriod(column, isSorted) ? 2 : counts ? 1 : 0;
      const present = numbers.filter(Number.isFinite);
      // A thing is ordered before it is shipped.
      const mean = column.isDate ? present.reduce((total, value) => total + value / present.length, 0) : 0;
      return sort === 0 ? [] : { name: column.name, sort, isSorted, filled: column.present, mean };
    });
  ranked.sort((a, b) => b.sort - a.sort || +b.isSorted - +a.isSorted || b.filled - a.filled || a.mean - b.mean);
  return ranked[0]?.name;
}

function numbersOf({ isDate, profile, values, codes }: SurveyedColumn): Float64Array {
  const spelling = isDate ? readDates(profile)?.spellings[0] : undefined;
  const read = spelling && lenientReader(spelling);
  const numbers = values.map((value) => (read ? read(value)?.seconds : Number(value)));
  return Float64Array.from(codes, (code) => numbers[code] ?? Number.NaN);
}

/** Years, or numbers that are named for a time and are either sorted or as large as clocks give. `days` may be a length. */
function isPeriod(column: SurveyedColumn, isSorted: boolean): boolean {
  const { integers = [], values } = column;
  const [low, high] = [integers[0], integers[values.length - 1]];
  const isYears = low >= 1800 && high <= 2100;
  if (column.says('period', 'date')) return isYears || isSorted || low >= 1e8;
  return isYears && !column.isAmount && !column.says('id') && values.length > (high - low) / 2;
}

/** How the numbers move from each of an owner's rows to the next, and whether they count those rows. */
function stepsOf(numbers: Float64Array, owners: Int32Array) {
  const seen = new Map<number, { last: number; least: number; most: number; total: number; rows: number }>();
  let [changes, rises] = [0, 0];
  for (const [row, value] of numbers.entries()) {
    if (owners[row] < 0 || Number.isNaN(value)) continue;
    const own = seen.getOrInsert(owners[row], { last: value, least: value, most: value, total: 0, rows: 0 });
    if (value !== own.last) changes++;
    if (value > own.last) rises++;
    own.last = value;
    own.least = Math.min(own.least, value);
    own.most = Math.max(own.most, value);
    own.total += value;
    own.rows++;
  }
  const several = [...seen.values()].filter(({ rows }) => rows > 1);
  const counted = several.filter(
    ({ least, most, total, rows }) => least <= 1 && most - least === rows - 1 && 2 * total === rows * (least + most),
  );
  return { changes, rises, counts: counted.length >= SORTED_SHARE * several.length };
}
