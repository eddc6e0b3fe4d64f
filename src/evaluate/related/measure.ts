import { reportProgress } from '../../base/task.js';
import { clamp } from '../../math/arrays.js';
import { ownerOf } from '../../schema/related/structure.js';
import { asPeople, type ComparedTables, type FeatureTable, rowCount } from '../compared-tables.js';
import type { Clouds } from '../geometry/cloud.js';
import { hashRows } from '../geometry/hashes.js';
import { fitSpace } from '../geometry/space.js';
import { share } from '../intervals.js';
import { measureDetection } from '../learning/detection.js';
import { beside, type MeasureOptions, unmeasured, wants } from '../metric.js';
import { findCopies } from '../privacy/copies.js';
import { type Check, countBreaches } from './breaches.js';
import { measureChildren } from './children.js';
import { inContext } from './context.js';
import { compare, isPersonal, type Linked, rowsWith } from './linked-tables.js';
import { pooled, worstOf } from './pooled.js';
import { measureRelations } from './relations.js';
import type { CopySearch, Sizes, TableResult } from './result.js';
import { ruleChecks } from './rules.js';
import { findCopiedRuns } from './runs.js';
import { sampleSubjects } from './samples.js';
import { compareSubjects } from './summary.js';
import { timeChecks } from './time-order.js';

/** Detection of rows shares these among all the tables. */
const DETECTION_ROWS = { inAll: 16_000, fewest: 1500, most: 8000 };
const FEWEST_DETECTED = 20;
const TOO_FEW = 'It needs more subjects, with learned columns or rows of their own.';

/** All that lies between rows, which related tables and the histories of one table have in common. */
export async function measureBetweenRows(linked: Linked, keys: readonly Check[], options: MeasureOptions) {
  const { structure } = linked;
  const step = (done: number) =>
    reportProgress(options, { id: 'evaluating', stage: 'Comparing related rows', done, total: 3 });
  await step(0);
  const links = await measureChildren(linked, options);
  await step(1);
  const sampled = sampleSubjects(linked);
  const { metrics: errors, ...relations } = wants(options, 'trend')
    ? await measureRelations(sampled, options)
    : { metrics: {}, relations: [], relationsTested: 0 };
  await step(2);
  const breaches = countBreaches(
    linked,
    wants(options, 'rules') ? [...keys, ...timeChecks(linked), ...ruleChecks(linked)] : [],
  );
  await step(3);

  const summaries = wants(options, 'detection') ? compareSubjects(sampled, 'full') : undefined;
  const subjects = summaries && (await measureDetection(summaries, { ...options, treesOnly: true }));
  const rows = await detectRows(sampled, options);
  const brief = wants(options, 'rows', 'copies') ? compareSubjects(linked, 'brief') : undefined;
  const copies = wants(options, 'copies') ? await findCopiedSubjects(linked, brief, options) : undefined;
  const counts = links.flatMap(({ children }) => (children ? { metric: children.shapeError, weight: 1 } : []));
  return {
    brief,
    notes:
      sampled === linked || !wants(options, 'trend', 'detection')
        ? []
        : [
            `Relations and detection were measured on ${sizesOf(sampled, structure.subject).real.toLocaleString('en')} random real subjects, and as large a share of the others.`,
          ],
    metrics: {
      ...errors,
      ...breaches.metrics,
      cardinalityError: pooled(counts, 'It needs a parent with ten rows or more.'),
      historyDetectionAuc: subjects?.metrics.detectionAuc ?? unmeasured(TOO_FEW),
      rowDetectionAuc: worstOf(
        Array.from(rows.values(), ({ auc }) => auc),
        TOO_FEW,
        0.5,
      ),
      ...(copies && { copiedHistories: copies.metric }),
    },
    related: {
      kind: linked.kind,
      subjects: sizesOf(linked, structure.subject),
      tables: structure.tables.map(
        ({ name, role }): TableResult => ({
          ...{ name, role, rows: sizesOf(linked, name), columns: [], realRows: null },
          detection: rows.get(name) ?? null,
        }),
      ),
      links,
      ...relations,
      rules: breaches.rules,
      copies: copies?.searches ?? [],
      detection: subjects?.details ?? null,
    },
  };
}

/** Established copies first, and of those the most people. */
export function worstFirst(searches: readonly CopySearch[]): CopySearch[] {
  const people = (search: CopySearch) => (search.established ? search.people - search.chance : -1);
  return searches.toSorted((a, b) => people(b) - people(a));
}

/** Each subject as one point. */
export function cloudsOf({ real, synthetic, holdout }: ComparedTables): Clouds {
  const space = fitSpace(real);
  const cloud = (side: FeatureTable) => ({
    points: space(side),
    hashes: hashRows(side),
    people: asPeople(rowCount(side)),
  });
  return { real: cloud(real), synthetic: cloud(synthetic), holdout: holdout && cloud(holdout) };
}

function sizesOf({ real, synthetic, holdout }: Linked, name: string): Sizes {
  return { real: real[name].rows, synthetic: synthetic[name].rows, holdout: holdout?.[name].rows ?? null };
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

async function findCopiedSubjects(linked: Linked, summaries: ComparedTables | undefined, options: MeasureOptions) {
  const { subject, tables } = linked.structure;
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
  // Subjects beyond the subject table's rows are rows without an owner.
  const shareOf = (subjects: Set<number>, { rows }: { rows: number }) =>
    share([...subjects].filter((one) => one < rows).length, rows);
  const metric = searches.some(({ by }) => by === 'runs')
    ? beside(shareOf(flagged, linked.synthetic[subject]), shareOf(honest, (linked.holdout ?? linked.real)[subject]))
    : unmeasured('It needs subjects that own rows with learned columns.');
  return { searches: worstFirst(searches), metric };
}
