// pandas stores a period as its number since 1970. In a table it is spelled as its first day or moment.
import { DAY_MILLISECONDS } from '../../../table/cell-times.js';
import type { Storage, TimeUnit } from '../../../table/storage.js';

/** How periods are numbered. A start is in days for a date, and in its unit for a timestamp. */
export interface Periods {
  readonly storage: Storage;
  start(ordinal: bigint): bigint;
  /** The period in which a day or moment lies. */
  ordinal(moment: bigint): bigint;
}

const MONTHS = 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' ');
const WEEKDAYS = 'SUN MON TUE WED THU FRI SAT'.split(' ');
/** Periods shorter than a day, under the names of pandas 2.2 and the older ones. */
const SHORT_PERIODS: [names: string[], length: bigint, unit: TimeUnit][] = [
  [['h', 'H'], 3600n, 's'],
  [['min', 'T'], 60n, 's'],
  [['s', 'S'], 1n, 's'],
  [['ms', 'L'], 1n, 'ms'],
  [['us', 'U'], 1n, 'us'],
  [['ns', 'N'], 1n, 'ns'],
];
/** 1970 began on a Thursday, this many days after a Monday. */
const SINCE_MONDAY = 3n;

/** For a frequency such as `M`, `Q-MAR` or `15min`, if it is known. Multiples are numbered as single periods are. */
export function periodsOf(frequency: string): Periods | undefined {
  const [name, anchor] = frequency.replace(/^\d+/, '').split('-');
  const storage: Storage = { type: 'date', period: frequency };
  const lastMonth = BigInt(MONTHS.indexOf(anchor ?? 'DEC') - 11);
  if (name === 'Y' || name === 'A') return inMonths(evenPeriods(storage, 12n, lastMonth));
  if (name === 'Q') return inMonths(evenPeriods(storage, 3n, lastMonth));
  if (name === 'M') return inMonths(evenPeriods(storage, 1n, 0n));
  if (name === 'W') return evenPeriods(storage, 7n, BigInt(WEEKDAYS.indexOf(anchor ?? 'SUN')) - 7n - SINCE_MONDAY);
  if (name === 'D') return evenPeriods(storage, 1n, 0n);
  if (name === 'B') return businessDays(storage);
  const short = SHORT_PERIODS.find(([names]) => names.includes(name));
  return short && evenPeriods({ type: 'timestamp', unit: short[2], period: frequency }, short[1], 0n);
}

function evenPeriods(storage: Storage, length: bigint, first: bigint): Periods {
  return {
    storage,
    start: (ordinal) => first + length * ordinal,
    ordinal: (moment) => floorDivide(moment - first, length),
  };
}

/** Turns periods that count months into ones that count days. */
function inMonths({ storage, start, ordinal }: Periods): Periods {
  return {
    storage,
    start: (number) => BigInt(new Date(0).setUTCMonth(Number(start(number))) / DAY_MILLISECONDS),
    ordinal(day) {
      const date = new Date(Number(day) * DAY_MILLISECONDS);
      return ordinal(BigInt(12 * (date.getUTCFullYear() - 1970) + date.getUTCMonth()));
    },
  };
}

/** A day of a weekend counts as the Monday after it, as in pandas. */
function businessDays(storage: Storage): Periods {
  return {
    storage,
    start: (ordinal) => ordinal + 2n * floorDivide(ordinal + SINCE_MONDAY, 5n),
    ordinal(day) {
      const weeks = floorDivide(day + SINCE_MONDAY, 7n);
      const isSunday = day + SINCE_MONDAY - 7n * weeks === 6n;
      return day - 2n * weeks - (isSunday ? 1n : 0n);
    },
  };
}

function floorDivide(value: bigint, divisor: bigint): bigint {
  return value / divisor - (value % divisor < 0n ? 1n : 0n);
}
