import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import { countCodes, indices } from '../../math/arrays.js';
import type { People } from '../../schema/people/people.js';
import type { Table } from '../../table/table.js';
import { sharedPeople } from '../compared-tables.js';
import { copiedSubjects } from '../related/copied-subjects.js';
import { historiesOf, linkHistories, ROWS } from '../related/histories.js';
import type { RowScores } from '../result.js';
import { checkSizes, type TableOptions } from '../table-options.js';
import { learnView, type Viewed } from '../view.js';
import { type CellFinding, identifierCheck, numberCheck } from './cell-checks.js';
import { type DistanceSettings, distanceCheck } from './distance-check.js';
import { findingOf, linkedCopies } from './linked-copies.js';
import { tableLinker } from './table-linker.js';
import { textCheck } from './text-check.js';

export const REASONS = ['copy', 'near-copy', 'identifier', 'text', 'outlier'] as const;

export type Reason = (typeof REASONS)[number];

/** Why a row was dropped. */
export interface Finding {
  readonly reason: Reason;
  /** Where a single cell is at fault. */
  readonly column?: string;
}

export interface AuditSettings extends TableOptions, DistanceSettings {}

export interface Audit {
  /** The rows that passed, in their order and spelling. */
  readonly kept: Table;
  /** For each row, `null` if it was kept. All the rows of a series share its finding and its scores. */
  readonly findings: readonly (Finding | null)[];
  readonly scores: RowScores;
  /** Rows by reason. */
  readonly dropped: Readonly<Record<Reason, number>>;
}

/** Learns the real table once, and gives the function that judges one table after another. */
export async function prepareAudit(
  real: Table,
  holdout: Table | undefined,
  settings: AuditSettings,
): Promise<(table: Table) => Promise<Audit>> {
  checkSizes(real, holdout);
  const isCalibrated = settings.rule !== 'paper';
  if (settings.alpha !== undefined && isCalibrated)
    throw new InputError('option', '`alpha` applies only with `rule: paper`.');
  const view = await learnView(real, settings);
  const seenHoldout = holdout && (await view.see(holdout, 'holdout'));
  const { schema } = view.reader;
  const histories = view.isTabular && (await historiesOf(view.real, schema));
  const owned = {
    people: sharedPeople(view.real.people),
    holdoutPeople: seenHoldout && sharedPeople(seenHoldout.people),
  };
  const rowsEach = histories ? real.rowCount / view.real.people.count : undefined;
  const sides = { real: view.real.side, holdout: seenHoldout?.side, ...owned };
  const linkBeside = isCalibrated && view.isTabular ? tableLinker(sides, settings) : undefined;
  for (const note of view.notes) settings.onNote?.(note);

  // The checks are learned on first use, so that linkage can run beside that too.
  const learnChecks = async (threads: number | undefined) => ({
    distances: await distanceCheck(view.real.cloud, seenHoldout?.cloud, { ...settings, threads }),
    cells: [
      identifierCheck(view.real),
      await textCheck(view, settings),
      ...(view.isTabular ? [numberCheck(view.real)] : []),
    ],
  });
  let checks: ReturnType<typeof learnChecks> | undefined;
  const check = async (seen: Viewed, { signal, threads }: TaskOptions = settings) => {
    checks ??= learnChecks(threads);
    const { distances, cells } = await checks;
    const { scores, reasons } = await distances(seen.cloud, signal);
    const faults = await Array.fromAsync(cells, (checkCells) => checkCells(seen));
    const inCells = Array.from({ length: seen.table.rowCount }, (_, row) =>
      faults.reduce<CellFinding | undefined>((found, faultIn) => found ?? faultIn(row), undefined),
    );
    return { scores, reasons, inCells };
  };

  return async (table) => {
    const seen = await view.see(table, 'synthetic');
    const [links, { scores, reasons, inCells }] = linkBeside
      ? await linkBeside(seen.side, (task) => check(seen, task))
      : [undefined, await check(seen)];
    const pointOfRow = indices(table.rowCount);
    const found = reasons.map((reason, point): Finding | null => {
      const rows = seen.series?.[point] ?? [point];
      let inCell: Finding | undefined;
      for (const row of rows) {
        pointOfRow[row] = point;
        inCell ??= inCells[row];
      }
      return reason && (reason !== 'outlier' || !inCell) ? { reason } : (inCell ?? null);
    });
    const linked =
      histories && sharedPeople(seen.people) && linkHistories(histories, schema, view.real, seen, seenHoldout);
    const people = linked ? linked.synthetic[ROWS].subjects : undefined;
    const findings = people ? byMajority(found, people, inCells) : found;
    const isKept = findings.map((finding) => finding === null);
    for (const link of links ? linkedCopies(sides, links, isKept, rowsEach) : []) findings[link.row] = findingOf(link);
    if (linked && people) {
      const copied = new Map<number, Finding>();
      for (const [person, { reason }] of isCalibrated ? await copiedSubjects(linked, settings) : [])
        copied.set(person, { reason });
      for (const [row, finding] of findings.entries()) if (finding) copied.getOrInsert(people.ids[row], finding);
      for (const [row, person] of people.ids.entries()) findings[row] = copied.get(person) ?? null;
    }
    const byRow = <Value>(values: readonly Value[]) => Array.from(pointOfRow, (point) => values[point]);
    const rowFindings = byRow(findings);
    const count = (reason: Reason) => rowFindings.filter((finding) => finding?.reason === reason).length;
    return {
      kept: table.take(indices(table.rowCount).filter((row) => rowFindings[row] === null)),
      findings: rowFindings,
      scores: {
        alpha: byRow(scores.alpha),
        authentic: byRow(scores.authentic),
        distance: byRow(scores.distance),
        distanceRatio: byRow(scores.distanceRatio),
      },
      dropped: Object.fromEntries(REASONS.map((reason) => [reason, count(reason)])) as Audit['dropped'],
    };
  };
}

/**
 * A history is kept or dropped whole. Some honest rows look too near or too far, so a long history is sure to have one:
 * that counts only where most of a person's rows do. A fault in a single cell always counts.
 */
function byMajority(
  findings: readonly (Finding | null)[],
  { ids, count }: People,
  inCells: readonly (CellFinding | undefined)[],
) {
  const faulty = countCodes(
    ids.filter((_, row) => findings[row]),
    count,
  );
  const sizes = countCodes(ids, count);
  return findings.map((finding, row) =>
    2 * faulty[ids[row]] > sizes[ids[row]] ? finding : finding && (inCells[row] ?? null),
  );
}
