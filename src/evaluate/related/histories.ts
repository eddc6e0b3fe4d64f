import { indices } from '../../math/arrays.js';
import { type Owners, ownersBy, presentCodes } from '../../schema/people/people.js';
import { findHistories, type Histories } from '../../schema/related/histories.js';
import { columnsOf, sequencesOf, type Unit } from '../../schema/related/histories-shape.js';
import { firstRowsOf, keyCodes, levelsOf, within } from '../../schema/related/histories-units.js';
import type { Structure } from '../../schema/related/structure.js';
import type { Schema } from '../../schema/schema.js';
import type { Table } from '../../table/table.js';
import { asPeople } from '../compared-tables.js';
import { difference } from '../intervals.js';
import { type MeasureOptions, type Metric, wants } from '../metric.js';
import { membershipAttack } from '../privacy/distances.js';
import { quoted } from '../problems/wording.js';
import { type Reading, shareWords } from '../reader.js';
import type { Measurements } from '../result.js';
import { probe } from '../samples/probe.js';
import type { Check } from './breaches.js';
import {
  byOwner,
  dayLengthsOf,
  inSequence,
  type Linked,
  lookUp,
  NO_ROW,
  previousIn,
  type Side,
} from './linked-tables.js';
import { cloudsOf, measureBetweenRows } from './measure.js';
import { compareSubjects } from './summary.js';

/** One table's histories as two related tables: the people with their steady columns, and their rows. */
export interface LinkedHistories extends Linked {
  readonly histories: Histories;
  /** The table behind each side. */
  readonly sources: ReadonlyMap<Side, Table>;
}

export const ROWS = 'rows';
const PEOPLE = 'people';

const STRUCTURE: Structure = {
  subject: PEOPLE,
  tables: [
    { name: PEOPLE, role: 'subject', unique: [], links: [] },
    {
      ...{ name: ROWS, role: 'owned', unique: [], owner: { table: ROWS, link: 0 } },
      links: [{ columns: [], parent: PEOPLE, references: [] }],
    },
  ],
};

/** The real table's histories, unless their key is among the columns left out. */
export function historiesOf({ table }: Reading, schema: Schema): Promise<Histories | undefined> {
  // A reading's compound cells are already taken apart.
  return findHistories(table, { ...schema, compounds: undefined });
}

export function linkHistories(
  histories: Histories,
  schema: Schema,
  ...[real, synthetic, holdout]: [real: Reading, synthetic: Reading, holdout?: Reading]
): LinkedHistories {
  const readings = holdout ? [real, synthetic, holdout] : [real, synthetic];
  const sequences = sequencesOf(histories);
  const names = sequences.flatMap(({ order, thenBy }) => [order, thenBy]);
  const steady = columnsOf(histories);
  const sides = shareWords(readings.map(({ side }) => side)).map((features, side): Side => {
    const { table, people } = readings[side];
    const [subjects] = levelsOf(table, histories);
    const own = features.filter(({ name }) => !steady.includes(name));
    const orders = names.flatMap((name) => own.find((feature) => feature.name === name) ?? []);
    const rows = indices(table.rowCount);
    if (histories.direction === 'newestFirst') rows.reverse();
    const firstRows = firstRowsOf(subjects);
    return {
      [PEOPLE]: {
        ...{ rows: subjects.count, subjects: asPeople(subjects.count), parents: [] },
        features: features.filter(({ name }) => steady.includes(name)).map((feature) => lookUp(feature, firstRows)),
        ...inSequence(new Int32Array(subjects.count).fill(NO_ROW), []),
      },
      [ROWS]: {
        ...{ rows: table.rowCount, features: own, subjects: { ...subjects, others: people.others } },
        parents: [subjects.ids],
        ...inSequence(subjects.ids, orders, rows),
      },
    };
  });
  const order = names.find((name) => sides[0][ROWS].features.some((feature) => feature.name === name));
  return {
    ...{ kind: 'histories', structure: STRUCTURE, real: sides[0], synthetic: sides[1], holdout: sides[2], histories },
    sources: new Map(sides.map((side, index) => [side, readings[index].table])),
    dayLengths: new Map(dayLengthsOf(schema)),
    orders: new Map(order === undefined ? [] : [[ROWS, order]]),
    copied: new Set(),
  };
}

/** A flat table's measurements, with those of its histories. */
export async function withHistories(
  flat: Measurements,
  linked: LinkedHistories,
  options: MeasureOptions,
): Promise<Measurements> {
  const { metrics, related, notes } = await measureBetweenRows(linked, steadyChecks(linked), options);
  const brief = linked.holdout && wants(options, 'attacks') ? compareSubjects(linked, 'brief') : undefined;
  const clouds = brief?.holdout && cloudsOf(brief);
  const byHistory = clouds && (await membershipAttack(clouds, await probe(clouds, options), options));
  const [copies] = related.copies;
  return {
    ...flat,
    metrics: {
      ...flat.metrics,
      ...metrics,
      membershipAuc: isSurelyAbove(byHistory, flat.metrics.membershipAuc) ? byHistory : flat.metrics.membershipAuc,
    },
    notes: [...flat.notes, ...notes],
    copies: copies?.established && !flat.copies?.established ? copies : flat.copies,
    related: { ...related, subject: linked.histories.key.join(', ') },
  };
}

/** The better of two attacks is lucky too, so the second takes over only beyond chance. */
function isSurelyAbove(second: Metric | undefined, first: Metric): second is Metric {
  if (second?.value == null || first.value === null) return false;
  return difference({ ...second, value: second.value }, { ...first, value: first.value }).interval[0] > 0;
}

/** That the rows of one person, order or clerk agree on what describes them. */
function steadyChecks({ histories, sources }: LinkedHistories): Check[] {
  const checksOf = ({ key, steady }: Unit, unitsOf: (table: Table) => Owners) =>
    steady.map(
      (name): Check => ({
        ...{ kind: 'rule', table: ROWS, columns: [name] },
        rule: `"${name}" is the same in all rows of one ${quoted(key)}`,
        on(side) {
          const table = sources.get(side) as Table;
          const [{ ids }, cells] = [unitsOf(table), presentCodes(table.column(name))];
          const above = previousIn(byOwner(indices(ids.length), ids), ids);
          return (row) => (cells[row] >= 0 && cells[above[row]] >= 0 ? cells[row] === cells[above[row]] : undefined);
        },
      }),
    );
  const peopleOf = (table: Table) => levelsOf(table, histories)[0];
  const outerKeys = (level: number) => histories.groups.slice(0, level + 1).flatMap(({ key }) => key);
  return [
    ...checksOf(histories, peopleOf),
    ...histories.groups.flatMap((group, level) =>
      checksOf(group, (table) => within(peopleOf(table), keyCodes(table, outerKeys(level)))),
    ),
    ...histories.others.flatMap((other) => checksOf(other, (table) => ownersBy(table, other.key))),
  ];
}
