import { reportProgress } from '../../base/task.js';
import { asPeople, type ComparedTables, type FeatureTable, rowCount } from '../compared-tables.js';
import type { Clouds } from '../geometry/cloud.js';
import { hashRows } from '../geometry/hashes.js';
import { fitSpace } from '../geometry/space.js';
import { type MeasureOptions, unmeasured, wants } from '../metric.js';
import { type Check, countBreaches } from './breaches.js';
import { measureChildren } from './children.js';
import type { Linked } from './linked-tables.js';
import { pooled, worstOf } from './pooled.js';
import { measureRelations } from './relations.js';
import type { Sizes, TableResult } from './result.js';
import { ruleChecks } from './rules.js';
import { sampleSubjects } from './samples.js';
import { type Searched, searchBetweenRows } from './searches.js';
import { timeChecks } from './time-order.js';

const TOO_FEW = 'It needs more subjects, with learned columns or rows of their own.';

/** All that lies between rows, which related tables and the histories of one table have in common. */
export async function measureBetweenRows(
  linked: Linked,
  keys: readonly Check[],
  options: MeasureOptions,
  /** Where another core makes the searches. */
  searched?: Promise<Searched>,
) {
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

  const { subjects, rows, copies } = await (searched ?? searchBetweenRows(linked, options));
  const counts = links.flatMap(({ children }) => (children ? { metric: children.shapeError, weight: 1 } : []));
  return {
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
