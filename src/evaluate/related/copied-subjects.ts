import { findingOf, linkedCopies } from '../audit/linked-copies.js';
import { rowCount } from '../compared-tables.js';
import type { MeasureOptions } from '../metric.js';
import { linkToReal } from '../privacy/copies.js';
import { compareOwn, isPersonal, type Linked } from './linked-tables.js';
import { findCopiedRuns } from './runs.js';
import { compareSubjects } from './summary.js';

export interface CopiedSubject {
  readonly reason: 'copy' | 'near-copy';
  /** Where it showed. */
  readonly table: string;
}

/** The synthetic subjects that the evaluation's searches for copies would find. Those of one table are linked by its audit. */
export async function copiedSubjects(linked: Linked, options: MeasureOptions): Promise<Map<number, CopiedSubject>> {
  const { structure, real, synthetic } = linked;
  const found = new Map<number, CopiedSubject>();
  const personal = structure.tables.filter(isPersonal).map(({ name }) => name);
  const searches = [
    { table: structure.subject, sides: compareSubjects(linked, 'brief'), isWhole: true },
    ...(linked.kind === 'tables' ? personal : []).map((table) => ({
      table,
      sides: compareOwn(linked, table),
      isWhole: false,
    })),
  ];
  for (const { table, sides, isWhole } of searches) {
    if (!sides) continue;
    const { ids } = synthetic[table].subjects;
    const links = linkedCopies(
      sides,
      await linkToReal(sides, options),
      Array.from(ids, (subject) => !found.has(subject)),
      Math.max(1, rowCount(sides.real) / real[structure.subject].rows),
    );
    for (const link of links)
      found.getOrInsert(ids[link.row], { table, reason: isWhole ? findingOf(link).reason : 'near-copy' });
  }
  for (const table of personal) {
    for (const subject of (await findCopiedRuns(linked, table, options))?.synthetic ?? [])
      found.getOrInsert(subject, { table, reason: 'near-copy' });
  }
  return found;
}
