import { InputError } from '../../base/errors.js';
import { reportProgress } from '../../base/task.js';
import { countCodes, indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { People } from '../../schema/people/people.js';
import type { Table } from '../../table/table.js';
import { sharedPeople } from '../compared-tables.js';
import { fitEmbedding } from '../embeddings/one-class.js';
import { type Cloud, IndexedCloud, type Proximity, takeCloud } from '../geometry/cloud.js';
import type { MeasureOptions } from '../metric.js';
import { copiedSubjects } from '../related/copied-subjects.js';
import { historiesOf, linkHistories, ROWS } from '../related/histories.js';
import type { RowScores } from '../result.js';
import { rowScorer } from '../samples/scores.js';
import { checkSizes, type TableOptions } from '../table-options.js';
import { learnView } from '../view.js';
import { CalibratedRule, COARSE, type Evidence } from './calibrated-rule.js';
import { type CellCheck, identifierCheck, numberCheck } from './cell-checks.js';
import { findingOf, linkedCopies } from './linked-copies.js';
import { textCheck } from './text-check.js';

export const AUDIT_RULES = ['calibrated', 'paper'] as const;
export const REASONS = ['copy', 'near-copy', 'identifier', 'text', 'outlier'] as const;

export type Reason = (typeof REASONS)[number];

/** Why a row was dropped. */
export interface Finding {
  readonly reason: Reason;
  /** Where a single cell is at fault. */
  readonly column?: string;
}

export interface AuditSettings extends TableOptions, MeasureOptions {
  /** `paper` keeps the authentic rows within the real α-support, and so also drops many honest rows. */
  readonly rule?: (typeof AUDIT_RULES)[number];
  /** For the `paper` rule. Defaults to 0.95. */
  readonly alpha?: number;
}

export interface Audit {
  /** The rows that passed, in their order and spelling. */
  readonly kept: Table;
  /** For each row, `null` if it was kept. All the rows of a series share its finding and its scores. */
  readonly findings: readonly (Finding | null)[];
  readonly scores: RowScores;
  /** Rows by reason. */
  readonly dropped: Readonly<Record<Reason, number>>;
}

const CALIBRATION_ROWS = 4000;
const FEWEST_HELD_OUT = 200;
const BLOCK_ROWS = 16_384;

/** Learns the real table once, and gives the function that judges one table after another. */
export async function prepareAudit(
  real: Table,
  holdout: Table | undefined,
  settings: AuditSettings,
): Promise<(table: Table) => Promise<Audit>> {
  checkSizes(real, holdout);
  const { rule = 'calibrated', alpha = 0.95 } = settings;
  if (settings.alpha !== undefined && rule !== 'paper')
    throw new InputError('option', '`alpha` applies only with `rule: paper`.');
  const view = await learnView(real, settings);
  const embedding = await fitEmbedding(view.real.cloud, settings.embedding, settings);
  const embed = async (cloud: Cloud) => (await embedding.apply?.(cloud)) ?? cloud;
  const index = new IndexedCloud(embedding.real, settings);
  const score = rowScorer(embedding.real.points, embedding);
  const [checkIdentifiers, checkTexts] = [identifierCheck(view.real), await textCheck(view, settings)];
  const checkNumbers = view.isTabular ? numberCheck(view.real) : undefined;

  const seenHoldout = holdout && (await view.see(holdout, 'holdout'));
  const heldOut = seenHoldout && (await embed(seenHoldout.cloud));
  const random = new Random(settings.seed, 'audit');
  const calibrated =
    rule === 'calibrated' ? new CalibratedRule(await honestEvidence(index, heldOut, random), random) : undefined;
  const { schema } = view.reader;
  const histories = view.isTabular && (await historiesOf(view.real, schema));
  const owned = {
    people: sharedPeople(view.real.people),
    holdoutPeople: seenHoldout && sharedPeople(seenHoldout.people),
  };
  const rowsEach = histories ? real.rowCount / view.real.people.count : undefined;
  const sides = { real: view.real.side, holdout: seenHoldout?.side, ...owned };
  const findLinked = calibrated && view.isTabular && (await linkedCopies(sides, settings, rowsEach));
  for (const note of [...view.notes, ...embedding.notes]) settings.onNote?.(note);
  if (calibrated && calibrated.chanceOfMatch >= COARSE) {
    settings.onNote?.(
      `About ${Math.round(100 * calibrated.chanceOfMatch)}% of honest rows equal a rare real row by chance, so only matches ` +
        'beyond that rate are dropped. Dropping them all would leave holes that point at the real rows.',
    );
  }

  return async (table) => {
    const seen = await view.see(table, 'synthetic');
    const cloud = await embed(seen.cloud);
    const near = await searchAll(index, cloud, settings);
    const scores = score(cloud.points, near);
    const reasons = calibrated?.judge(evidenceOf(index, near)) ?? paperRule(scores, alpha);

    const cellFaults = [checkIdentifiers(seen), await checkTexts(seen), ...(checkNumbers ? [checkNumbers(seen)] : [])];
    const pointOfRow = indices(table.rowCount);
    const found = reasons.map((reason, point): Finding | null => {
      const rows = seen.series?.[point] ?? [point];
      let inCell: Finding | undefined;
      for (const row of rows) {
        pointOfRow[row] = point;
        for (const faultIn of cellFaults) inCell ??= faultIn(row);
      }
      return reason && (reason !== 'outlier' || !inCell) ? { reason } : (inCell ?? null);
    });
    const linked =
      histories && sharedPeople(seen.people) && linkHistories(histories, schema, view.real, seen, seenHoldout);
    const people = linked ? linked.synthetic[ROWS].subjects : undefined;
    const findings = people ? byMajority(found, people, cellFaults) : found;
    const isKept = findings.map((finding) => finding === null);
    for (const link of findLinked ? await findLinked(seen.side, isKept) : []) findings[link.row] = findingOf(link);
    if (linked && people) {
      const copied = new Map<number, Finding>();
      for (const [person, { reason }] of calibrated ? await copiedSubjects(linked, settings) : [])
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
  cellFaults: readonly ReturnType<CellCheck>[],
) {
  const faulty = countCodes(
    ids.filter((_, row) => findings[row]),
    count,
  );
  const sizes = countCodes(ids, count);
  const inCell = (row: number) =>
    cellFaults
      .values()
      .map((faultIn) => faultIn(row))
      .find(Boolean) ?? null;
  return findings.map((finding, row) => (2 * faulty[ids[row]] > sizes[ids[row]] ? finding : finding && inCell(row)));
}

/** From the holdout if it is large enough, else from real rows, each held out in turn. */
async function honestEvidence(index: IndexedCloud, holdout: Cloud | undefined, random: Random): Promise<Evidence> {
  if (holdout && holdout.points.count >= FEWEST_HELD_OUT) {
    return evidenceOf(
      index,
      await index.proximity(takeCloud(holdout, random.choose(holdout.points.count, CALIBRATION_ROWS))),
    );
  }
  const evidence = evidenceOf(
    index,
    await index.leaveOneOut(random.choose(index.cloud.points.count, CALIBRATION_ROWS)),
  );
  // A row that is held out is no longer one of its own holders.
  return {
    ...evidence,
    holders: evidence.holders.map((holders, row) => Math.max(1, holders - Number(evidence.distances[row] === 0))),
  };
}

function evidenceOf({ distinct }: IndexedCloud, near: Proximity): Evidence {
  return { ...near, holders: take(distinct.peopleCounts, near.rows) };
}

/** In blocks, for the sake of progress reports. */
async function searchAll(index: IndexedCloud, cloud: Cloud, settings: AuditSettings): Promise<Proximity> {
  const { count } = cloud.points;
  const all = {
    rows: new Uint32Array(count),
    distances: new Float64Array(count),
    ties: new Float64Array(count),
    ratios: new Float64Array(count),
    wideRatios: new Float64Array(count),
  };
  const rows = indices(count);
  for (let first = 0; first < count; first += BLOCK_ROWS) {
    const block = await index.proximity(takeCloud(cloud, rows.subarray(first, first + BLOCK_ROWS)));
    for (const key of Object.keys(all) as (keyof Proximity)[]) all[key].set(block[key], first);
    await reportProgress(settings, {
      id: 'auditing',
      stage: 'Auditing',
      done: first + block.rows.length,
      total: count,
    });
  }
  return all;
}

function paperRule({ alpha, authentic, distance }: RowScores, limit: number): (Reason | null)[] {
  return authentic.map((isAuthentic, row) => {
    if (!isAuthentic) return distance[row] === 0 ? 'copy' : 'near-copy';
    return alpha[row] > limit ? 'outlier' : null;
  });
}
