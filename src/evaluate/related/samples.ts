import { countCodes, cumulative, indices, sum, take } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { takePeople } from '../../schema/people/people.js';
import { ownerOf } from '../../schema/related/structure.js';
import type { ComparedTables } from '../compared-tables.js';
import { compare, isPersonal, type Linked, type LinkedTable, lookUp, NO_ROW, type Side } from './linked-tables.js';

/** A row in context has about four times its own cells, for every row at once. */
const SAMPLE = { cells: 2e6, fewestSubjects: 500 };
/** Record linkage costs several times what matching runs does, which covers every row. */
const LINKED_ROWS = 25_000;

/** Large tables cut to a random part of their subjects, with all that those own. Small ones are returned as they are. */
export function sampleSubjects(linked: Linked): Linked {
  const { structure, real, synthetic, holdout } = linked;
  const personal = structure.tables.filter(isPersonal).map(({ name }) => name);
  const cellsOf = (side: Side) => sum(personal.map((name) => side[name].rows * side[name].features.length));
  const fewest = Math.min(...[real, synthetic].map((side) => side[structure.subject].rows));
  // One share for every side, since it also thins the links between subjects.
  const share = Math.max(SAMPLE.cells / Math.max(cellsOf(real), cellsOf(synthetic)), SAMPLE.fewestSubjects / fewest);
  if (share >= 1) return linked;

  const sample = (side: Side): Side => {
    const placesIn = Object.fromEntries(
      structure.tables.map(({ name }) => {
        let kept = 0;
        const isKept = (subject: number) => !personal.includes(name) || isWithin(share, subject);
        return [name, side[name].subjects.ids.map((subject) => (isKept(subject) ? kept++ : NO_ROW))];
      }),
    );
    const moved = (rows: Int32Array, table: string) => rows.map((row) => placesIn[table][row] ?? NO_ROW);
    const tables = structure.tables.map(({ name, links }): [string, LinkedTable] => {
      const table = side[name];
      const rows = indices(table.rows).filter((row) => placesIn[name][row] >= 0);
      const sequence = new Uint32Array(take(placesIn[name], table.sequence).filter((row) => row >= 0));
      const cut = {
        ...{ rows: rows.length, sequence, subjects: takePeople(table.subjects, rows) },
        features: table.features.map((feature) => lookUp(feature, rows)),
        parents: links.map(({ parent }, link) => moved(take(table.parents[link], rows), parent)),
        owners: moved(take(table.owners, rows), ownerOf(structure, name)?.table ?? name),
        previous: moved(take(table.previous, rows), name),
        neighbours: moved(take(table.neighbours, rows), name),
      };
      return [name, cut];
    });
    return Object.fromEntries(tables);
  };
  return { ...linked, real: sample(real), synthetic: sample(synthetic), holdout: holdout && sample(holdout) };
}

/** Whether a subject is among a random share of them. */
export function isWithin(share: number, subject: number): boolean {
  return mix32(subject + 1) / 2 ** 32 < share;
}

/** A table's own columns. Of a long one, the first few rows of each subject: a copied subject's are its original's. */
export function compareFirstRows(linked: Linked, name: string): ComparedTables | undefined {
  const ranksOf = ({ subjects, sequence, owners }: LinkedTable) => {
    const [seen, ranks] = [new Int32Array(subjects.count), new Int32Array(owners.length)];
    for (const row of sequence) ranks[row] = seen[subjects.ids[row]]++;
    return ranks;
  };
  const real = linked.real[name];
  const within = cumulative(countCodes(ranksOf(real), real.rows));
  const most =
    real.rows > LINKED_ROWS
      ? Math.max(
          1,
          within.findLastIndex((rows) => rows <= LINKED_ROWS),
        )
      : Infinity;
  return compare(linked, name, ({ [name]: table }) => {
    const ranks = ranksOf(table);
    return {
      features: table.features,
      people: table.subjects,
      rows: indices(table.rows).filter((row) => ranks[row] < most),
    };
  });
}
