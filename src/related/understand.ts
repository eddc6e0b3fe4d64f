import { InputError } from '../base/errors.js';
import { reportProgress } from '../base/task.js';
import { LEAST_PEOPLE } from '../model/understand.js';
import { EMPTY_KEY, ORPHANED } from '../schema/related/joins.js';
import { ownerOf, type Structure, tableIn } from '../schema/related/structure.js';
import type { Database } from '../table/database.js';
import { ownersContext } from './context.js';
import { isCopied } from './links.js';
import { planGiven, planInherited, planRules, planTotals } from './plan/across.js';
import { planCopies } from './plan/codes.js';
import { planEchoes } from './plan/echoes.js';
import { type Placed, placeFeatures } from './plan/features.js';
import { planHistories } from './plan/histories.js';
import { planLimits } from './plan/limits.js';
import { findNearKeys } from './plan/near-keys.js';
import { inTable, type RealTable, type RelatedOptions, readFrames } from './plan/read.js';
import { planReferences, planWaysBack } from './plan/references.js';
import { findSchedule } from './plan/schedule.js';
import { withSeries } from './plan/series.js';
import { idleContext } from './plan/summaries.js';

export type { RelatedOptions };

/** Works out all that a model of related tables holds but its generators. Tables come in the order of drawing. */
export async function planRelated(source: Database, given: Structure, settings: RelatedOptions, seed: number) {
  const { keepRare = false } = settings;
  const { database: real, structure, schemas } = withSeries(source, withoutCopiedOwners(given), settings.schemas);
  const options = { ...settings, schemas };
  const subjects = real.table(structure.subject).rowCount;
  if (subjects < LEAST_PEOPLE && !keepRare) {
    throw new InputError(
      'table',
      `The table "${structure.subject}" has only ${subjects} rows, so nearly every value would be withheld; at least ` +
        `${LEAST_PEOPLE} are needed. If its rows are not the people, name another table as the \`subject\`.`,
    );
  }
  const { tables, database } = await readFrames(real, structure, options);
  const learned = tables.filter(({ frame }) => !isCopied(frame.structure) && frame.rowCount > 0);
  for (const { frame } of learned) planReferences(frame);
  for (const { frame } of learned) planWaysBack(frame);
  for (const table of learned) planInherited(table);
  for (const table of learned) planTotals(table);
  for (const { frame } of learned) planLimits(frame);

  const features = new Map<RealTable, Placed[]>();
  for (const [done, table] of learned.entries()) {
    const { frame } = table;
    await reportProgress(options, { id: 'understanding', stage: 'Finding rules', done, total: learned.length });
    const without = (key: number) => (frame.structure.owner ? frame.owners.filter((row) => row === key).length : 0);
    frame.plan.ownerless = [without(EMPTY_KEY), without(ORPHANED)];
    planGiven(table);
    planHistories(table, keepRare);
    frame.plan.schedule = findSchedule(table);
    planEchoes(table);
    frame.plan.nearKeys = findNearKeys(frame);
    await inTable(frame.name, options, (named) => planRules(table, tables, named));
    features.set(table, await placeFeatures(table, database, keepRare, seed));
    frame.plan.idle = idleContext(frame, ownersContext(frame));
  }
  planCopies(
    tables.map(({ frame }) => frame),
    database,
    keepRare,
  );
  return { structure, tables, features };
}

/** A table that is copied draws no counts, so its rows own nothing: what hangs from it refers to it instead. */
function withoutCopiedOwners(structure: Structure): Structure {
  const tables = structure.tables.map((table) => {
    const owner = ownerOf(structure, table.name);
    return owner && (isCopied(table) || isCopied(tableIn(structure, owner.table)))
      ? { ...table, owner: undefined }
      : table;
  });
  return { ...structure, tables };
}
