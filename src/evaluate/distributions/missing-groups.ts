import { COMMON_PEOPLE } from '../../schema/feature.js';
import { type People, peoplePerCode } from '../../schema/people/people.js';
import { criticalZ, proportionZ } from '../chance.js';
import type { MissingGroup } from '../result.js';
import { type PooledLevels, sizesOf } from './levels.js';
import type { CrossTable } from './links.js';

/** A group is missing if at most this part of its share is left. A weakened link alone thins the cells of a pair. */
const MOST_LEFT = { level: 0.25, cell: 0.1 };
/** A cell is not listed where one of its two levels has itself lost more than this part. */
const EXPLAINED = 0.5;

/** One level of each of some columns, and how many rows of each table have them all. */
interface Group {
  readonly members: readonly (readonly [column: PooledLevels, level: number])[];
  readonly counts: readonly number[];
}

/** The labels and ranges of one of `columns` columns that have all but vanished. */
export function missingLevels(
  levels: PooledLevels,
  designEffect: number,
  columns: number,
  people: People,
): MissingGroup[] {
  const z = criticalZ(columns * levels.labels.length);
  return levels.labels.flatMap((_, level) => {
    if (!(leftOf(levels, level) <= MOST_LEFT.level)) return [];
    const counts = levels.counts.map((table) => table[level]);
    return ifEstablished({ members: [[levels, level]], counts }, designEffect, z, people);
  });
}

/** The same for the combinations of one of `pairs` pairs of columns, such as the women of one ward. */
export function missingCells(table: CrossTable, pairs: number, people: People): MissingGroup[] {
  const {
    first,
    second,
    width,
    counts: [real, synthetic],
  } = table;
  const [n, m] = sizesOf(first);
  const z = criticalZ(pairs * real.length);
  const groups: MissingGroup[] = [];
  for (let cell = 0; cell < real.length; cell++) {
    if (real[cell] < COMMON_PEOPLE || synthetic[cell] / m > (MOST_LEFT.cell * real[cell]) / n) continue;
    const members = [
      [first, Math.floor(cell / width)],
      [second, cell % width],
    ] as const;
    // Two ranges of numbers are no group that a reader would recognise, and the test of the link covers them.
    if (members.every(([column, level]) => level < column.ranges)) continue;
    if (members.some(([column, level]) => leftOf(column, level) < EXPLAINED)) continue;
    groups.push(...ifEstablished({ members, counts: [real[cell], synthetic[cell]] }, table.designEffect, z, people));
  }
  return groups;
}

function leftOf(levels: PooledLevels, level: number): number {
  const [n, m] = sizesOf(levels);
  return levels.counts[1][level] / m / (levels.counts[0][level] / n);
}

function ifEstablished({ members, counts }: Group, designEffect: number, z: number, people: People): MissingGroup[] {
  const [n, m] = sizesOf(members[0][0]);
  // The pool of rare labels has no name, and is withheld on purpose.
  const labels = members.flatMap(([column, level]) => column.labels[level] ?? []);
  if (labels.length < members.length) return [];
  if (proportionZ([counts[0], n], [counts[1], m]) <= z * Math.sqrt(designEffect)) return [];
  // The people may be of more rows than were compared.
  const inGroup = people.ids.map((_, row) => (members.every(([{ codes }, level]) => codes[0][row] === level) ? 0 : -1));
  if (peoplePerCode(inGroup, 1, people)[0] < COMMON_PEOPLE) return [];
  return [{ columns: members.map(([{ name }]) => name), labels, real: counts[0] / n, synthetic: counts[1] / m }];
}
