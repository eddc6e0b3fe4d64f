import { indices } from '../../math/arrays.js';
import { EMPTY_KEY } from '../../schema/related/joins.js';
import { ownerOf, type Structure } from '../../schema/related/structure.js';
import { Database } from '../../table/database.js';
import { Table } from '../../table/table.js';
import { identifierCheck } from '../audit/cell-checks.js';
import { textCheck } from '../audit/text-check.js';
import { copiedSubjects } from './copied-subjects.js';
import { guardedColumns, textSources } from './identifiers.js';
import { isPersonal } from './linked-tables.js';
import { type ReadSettings, type ReadTables, readRelated } from './read.js';

export const SUBJECT_REASONS = ['copy', 'near-copy', 'identifier', 'text', 'dependent'] as const;

/** Why a subject was dropped. A `dependent` one needs a row that was dropped, by a key that cannot be empty. */
export interface SubjectFinding {
  readonly reason: (typeof SUBJECT_REASONS)[number];
  /** Where it showed. */
  readonly table: string;
  /** Where a single cell is at fault, as `TABLE.COLUMN`. */
  readonly column?: string;
}

export interface RelatedAudit {
  /** The rows that passed, in their order and spelling. */
  readonly kept: Database;
  readonly subject: string;
  /** For each row of the subject table, `null` if it was kept. */
  readonly findings: readonly (SubjectFinding | null)[];
  /** Subjects by reason. */
  readonly dropped: Readonly<Record<SubjectFinding['reason'], number>>;
}

/** Drops the subjects that copy real ones or carry a real identifier or text, with all that they own, and leaves no orphans. */
export async function auditRelated(
  real: Database,
  synthetic: Database,
  holdout: Database | undefined,
  structure: Structure,
  settings: ReadSettings,
): Promise<RelatedAudit> {
  const tables = await readRelated([real, synthetic, holdout], structure, settings);
  for (const note of tables.notes) settings.onNote?.(note);
  const { subject } = structure;
  const found: Map<number, SubjectFinding> = await copiedSubjects(tables, settings);
  const subjectCount = tables.synthetic[subject].rows;
  const isDropped = new Map(structure.tables.map(({ name }) => [name, new Uint8Array(tables.synthetic[name].rows)]));
  const dropsIn = (name: string) => isDropped.get(name) as Uint8Array;

  const checks: { table: string; faultIn: (row: number) => Omit<SubjectFinding, 'table'> | undefined }[] =
    guardedColumns(tables).map(({ table, real, synthetic }) => ({ table, faultIn: identifierCheck(real)(synthetic) }));
  for (const source of textSources(tables))
    checks.push({ table: source.table, faultIn: await (await textCheck(source, settings))(source.readings[1]) });
  for (const { table, faultIn } of checks) {
    const isOwned = structure.tables.some((one) => one.name === table && isPersonal(one));
    for (const [row, owner] of tables.synthetic[table].subjects.ids.entries()) {
      const fault = faultIn(row);
      if (!fault) continue;
      dropsIn(table)[row] = 1;
      if (isOwned && owner < subjectCount) found.getOrInsert(owner, { ...fault, table });
    }
  }
  for (const { name } of structure.tables.filter(isPersonal)) {
    for (const [row, owner] of tables.synthetic[name].subjects.ids.entries()) {
      // Each table numbers its rows without an owner by itself.
      const finding = found.get(owner);
      if (finding && (owner < subjectCount || finding.table === name)) dropsIn(name)[row] = 1;
    }
  }
  dropDependents(tables, dropsIn);

  const findings = Array.from(dropsIn(subject), (isGone, row): SubjectFinding | null =>
    isGone ? (found.get(row) ?? { reason: 'dependent', table: subject }) : null,
  );
  const count = (reason: string) => findings.filter((finding) => finding?.reason === reason).length;
  const kept = [...synthetic.tables].map(
    ([name, table]) => [name, isDropped.has(name) ? withoutDropped(tables, name, dropsIn) : table] as const,
  );
  return {
    kept: new Database(kept, synthetic.catalogue),
    subject,
    findings,
    dropped: Object.fromEntries(SUBJECT_REASONS.map((reason) => [reason, count(reason)])) as RelatedAudit['dropped'],
  };
}

type Drops = (table: string) => Uint8Array;

/** A key may be emptied where real ones are sometimes empty, unless it says whose the row is. */
function mayBeEmptied({ structure, real }: ReadTables, name: string, link: number): boolean {
  const isOwner = structure.tables.some(({ owner }) => owner?.table === name && owner.link === link);
  return !isOwner && real[name].parents[link].includes(EMPTY_KEY);
}

/** Drops the rows that need a dropped one, until there are no more. */
function dropDependents(tables: ReadTables, dropsIn: Drops): void {
  const { structure, synthetic } = tables;
  for (let isChanged = true; isChanged;) {
    isChanged = false;
    for (const { name, links } of structure.tables) {
      const owner = ownerOf(structure, name);
      const needed = [
        ...(owner ? [{ parent: owner.table, rows: synthetic[name].owners }] : []),
        ...links.flatMap(({ parent }, link) =>
          mayBeEmptied(tables, name, link) ? [] : { parent, rows: synthetic[name].parents[link] },
        ),
      ];
      for (const { parent, rows } of needed) {
        const [own, theirs] = [dropsIn(name), dropsIn(parent)];
        for (let row = 0; row < rows.length; row++) {
          if (own[row] || !theirs[rows[row]]) continue;
          own[row] = 1;
          isChanged = true;
        }
      }
    }
  }
}

function withoutDropped(tables: ReadTables, name: string, dropsIn: Drops): Table {
  const table = tables.databases[1].table(name);
  const links = tables.structure.tables.find((one) => one.name === name)?.links ?? [];
  const columns = table.columns.map((column) => {
    const isEmptied = (row: number) =>
      links.some(
        ({ columns, parent }, link) =>
          columns.at(-1) === column.name && dropsIn(parent)[tables.synthetic[name].parents[link][row]],
      );
    const emptied = indices(table.rowCount).filter((row) => !dropsIn(name)[row] && isEmptied(row));
    if (emptied.length === 0) return column;
    const { storage, entries } = column;
    const codes = column.codes.slice();
    for (const row of emptied) codes[row] = entries.length;
    return { name: column.name, storage, codes, entries: [...entries, storage.type === 'text' ? '' : null] };
  });
  return new Table(columns, table.layout).take(indices(table.rowCount).filter((row) => !dropsIn(name)[row]));
}
