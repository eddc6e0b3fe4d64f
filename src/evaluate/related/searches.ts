import { clamp } from '../../math/arrays.js';
import { ownerOf } from '../../schema/related/structure.js';
import { asPeople, type ComparedTables, rowCount } from '../compared-tables.js';
import { share } from '../intervals.js';
import { measureDetection } from '../learning/detection.js';
import { beside, type MeasureOptions, unmeasured, wants } from '../metric.js';
import { findCopies } from '../privacy/copies.js';
import { inContext } from './context.js';
import { compare, isPersonal, type Linked, rowsWith } from './linked-tables.js';
import type { CopySearch, TableResult } from './result.js';
import { findCopiedRuns } from './runs.js';
import { compareFirstRows, sampleSubjects } from './samples.js';
import { compareSubjects } from './summary.js';

/** Detection of rows shares these among all the tables. */
const DETECTION_ROWS = { inAll: 16_000, fewest: 1500, most: 8000 };
const FEWEST_DETECTED = 20;

export type Searched = Awaited<ReturnType<typeof searchBetweenRows>>;

/** The classifiers of subjects and of rows in context, and the searches for copied subjects. */
export async function searchBetweenRows(linked: Linked, options: MeasureOptions) {
  const sampled = sampleSubjects(linked);
  const summaries = wants(options, 'detection') ? compareSubjects(sampled, 'full') : undefined;
  return {
    subjects: summaries && (await measureDetection(summaries, { ...options, treesOnly: true })),
    rows: await detectRows(sampled, options),
    copies: wants(options, 'copies') ? await findCopiedSubjects(linked, options) : undefined,
  };
}

async function detectRows(linked: Linked, options: MeasureOptions) {
  const { structure, real } = linked;
  const tables = structure.tables.filter(({ name }) => ownerOf(structure, name) && real[name].features.length > 0);
  const { inAll, fewest, most } = DETECTION_ROWS;
  const sampleLimit = Math.min(options.sampleLimit ?? most, clamp(Math.floor(inAll / tables.length), fewest, most));
  const results = new Map<string, NonNullable<TableResult['detection']>>();
  for (const { name } of wants(options, 'detection') ? tables : []) {
    const sides = compare(linked, name, (side) => ({
      features: inContext(linked, side, name),
      people: side[name].subjects,
      rows: rowsWith(side[name].owners),
    }));
    if (!sides || !hasSubjects(sides)) continue;
    const found = await measureDetection(sides, { ...options, sampleLimit, treesOnly: true });
    if (found.details) results.set(name, { ...found.details, auc: found.metrics.detectionAuc });
  }
  return results;
}

/** A classifier that learns from a handful of subjects can be right about the others by luck, row after row. */
function hasSubjects({ real, people, synthetic, syntheticPeople }: ComparedTables): boolean {
  const counts = [asPeople(rowCount(real), people), asPeople(rowCount(synthetic), syntheticPeople)];
  return counts.every(({ count }) => count >= FEWEST_DETECTED);
}

async function findCopiedSubjects(linked: Linked, options: MeasureOptions) {
  const { subject, tables } = linked.structure;
  const summaries = compareSubjects(linked, 'brief');
  const searches: CopySearch[] = [];
  if (summaries) searches.push({ table: subject, by: 'subjects', ...(await findCopies(summaries, options)) });
  const [flagged, honest] = [new Set<number>(), new Set<number>()];
  for (const { name } of tables.filter(isPersonal)) {
    const runs = await findCopiedRuns(linked, name, options);
    if (!runs) continue;
    searches.push({ table: name, by: 'runs', ...runs.copies });
    for (const one of runs.synthetic) flagged.add(one);
    for (const one of runs.honest) honest.add(one);
  }
  // The rows of one table's histories are linked with those of any flat table.
  for (const { name } of linked.kind === 'tables' ? tables.filter(isPersonal) : []) {
    const sides = compareFirstRows(linked, name);
    if (sides) searches.push({ table: name, by: 'rows', ...(await findCopies(sides, options)) });
  }
  // Subjects beyond the subject table's rows are rows without an owner.
  const shareOf = (subjects: Set<number>, { rows }: { rows: number }) =>
    share([...subjects].filter((one) => one < rows).length, rows);
  const metric = searches.some(({ by }) => by === 'runs')
    ? beside(shareOf(flagged, linked.synthetic[subject]), shareOf(honest, (linked.holdout ?? linked.real)[subject]))
    : unmeasured('It needs subjects that own rows with learned columns.');
  return { searches: worstFirst(searches), metric };
}

/** Established copies first, and of those the most people. */
function worstFirst(searches: readonly CopySearch[]): CopySearch[] {
  const people = (search: CopySearch) => (search.established ? search.people - search.chance : -1);
  return searches.toSorted((a, b) => people(b) - people(a));
}
