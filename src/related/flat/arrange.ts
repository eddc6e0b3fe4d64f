import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { compareTexts, readColumns } from '../../schema/related/histories-order.js';
import { type Histories, type Sequence, sequencesOf } from '../../schema/related/histories-shape.js';
import { levelName } from '../../schema/related/histories-split.js';
import { membersOf } from '../../schema/related/histories-units.js';
import type { Schema } from '../../schema/schema.js';
import type { Population } from './population.js';

type Compare = (a: number, b: number) => number;

/** Puts rows in the kind of order that the real file has: by person, by time, newest first, or in none. */
export async function arrange(population: Population, schema: Schema, found: Histories, random: Random) {
  const { together, column, descending } = found.sorted;
  const atRandom = (table: string): Compare => {
    const { ids, count } = population.owners(table);
    const places = random.choose(count);
    return (a, b) => places[ids[a]] - places[ids[b]];
  };
  const inSequence = async ({ order, direction }: Sequence, table: string, isMerged: boolean): Promise<Compare[]> => {
    if (direction === 'shuffled') return [atRandom(table)];
    const numbers = population.numbersIn(table);
    const sign = direction === 'newestFirst' ? -1 : 1;
    const byTime = isMerged && order !== undefined ? [await byColumn(population, schema, order, sign)] : [];
    return [...byTime, (a, b) => sign * (numbers[a] - numbers[b])];
  };
  const comparisons = [atRandom('people')];
  for (const [place, sequence] of sequencesOf(found).entries()) {
    // The rows of a customer's accounts may be mixed, and then only time orders them.
    if (found.groups[place]?.isTogether === false) continue;
    const isMerged = found.groups[place - 1]?.isTogether === false;
    comparisons.push(...(await inSequence(sequence, levelName(found, place + 1), isMerged)));
  }
  const byPerson = population.take(
    indices(population.rowCount).sort((a, b) => comparisons.reduce((order, compare) => order || compare(a, b), 0)),
  );

  let units = membersOf(byPerson.owners(levelName(found, together)));
  if (together > 0 && !isSortedByTime(found)) units = interleaved(units, byPerson.owners('people').ids, random);
  if (column !== undefined) {
    const compare = await byColumn(byPerson, schema, column, descending ? -1 : 1);
    units.sort((a, b) => compare(a[0], b[0]));
  }
  return byPerson.take(units.flatMap((rows) => [...rows]));
}

export function isSortedByTime(found: Histories): boolean {
  return sequencesOf(found).some(({ order }) => order !== undefined && order === found.sorted.column);
}

/** Cells that are no number or date come last. */
async function byColumn({ table }: Population, { columns }: Schema, name: string, sign: number): Promise<Compare> {
  const [{ values }] = await readColumns(table, { columns: columns.filter((column) => column.name === name) });
  if (!values) {
    const cells = table.cells(name);
    return (a, b) => sign * compareTexts(cells[a] ?? '', cells[b] ?? '');
  }
  const keys = values.map((value) => (Number.isNaN(value) ? Number.MAX_VALUE : sign * value));
  return (a, b) => keys[a] - keys[b];
}

/** Mixes different people's units, and keeps each person's in their order. */
function interleaved(units: readonly Uint32Array[], people: Int32Array, random: Random): Uint32Array[] {
  const queues = Map.groupBy(units.toReversed(), ([row]) => people[row]);
  return Array.from(random.choose(units.length), (place) => queues.get(people[units[place][0]])?.pop() ?? units[place]);
}
