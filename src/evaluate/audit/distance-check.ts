import { reportProgress } from '../../base/task.js';
import { indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { type EmbeddingName, fitEmbedding } from '../embeddings/one-class.js';
import { type Cloud, type IndexedCloud, indexForScores, type Proximity, takeCloud } from '../geometry/cloud.js';
import type { MeasureOptions } from '../metric.js';
import type { RowScores } from '../result.js';
import { rowScorer } from '../samples/scores.js';
import { CalibratedRule, COARSE, type DistanceReason, type Evidence } from './calibrated-rule.js';

export const AUDIT_RULES = ['calibrated', 'paper'] as const;

export interface DistanceSettings extends MeasureOptions {
  readonly embedding?: EmbeddingName;
  /** `paper` keeps the authentic rows within the real α-support, and so also drops many honest rows. */
  readonly rule?: (typeof AUDIT_RULES)[number];
  /** For the `paper` rule. Defaults to 0.95. */
  readonly alpha?: number;
}

const CALIBRATION_ROWS = 4000;
const FEWEST_HELD_OUT = 200;
const BLOCK_ROWS = 65_536;

/** Gives the function that scores points by their distance to the real ones, and says which are too near or too far. */
export async function distanceCheck(real: Cloud, holdout: Cloud | undefined, settings: DistanceSettings) {
  const { rule = 'calibrated', alpha = 0.95 } = settings;
  const embedding = await fitEmbedding(real, settings.embedding, settings);
  const embed = async (cloud: Cloud) => (await embedding.apply?.(cloud)) ?? cloud;
  const index = indexForScores(embedding.real, settings);
  const score = rowScorer(embedding.real.points, embedding);
  const heldOut = holdout && (await embed(holdout));
  const random = new Random(settings.seed, 'audit');
  const calibrated =
    rule === 'calibrated' ? new CalibratedRule(await honestEvidence(index, heldOut, random), random) : undefined;
  for (const note of embedding.notes) settings.onNote?.(note);
  if (calibrated && calibrated.chanceOfMatch >= COARSE) {
    settings.onNote?.(
      `About ${Math.round(100 * calibrated.chanceOfMatch)}% of honest rows equal a rare real row by chance, so only matches ` +
        'beyond that rate are dropped. Dropping them all would leave holes that point at the real rows.',
    );
  }

  return async (plain: Cloud, signal = settings.signal) => {
    const cloud = await embed(plain);
    const near = await searchAll(index, cloud, { ...settings, signal });
    const scores = score(cloud.points, near);
    return { scores, reasons: calibrated?.judge(evidenceOf(index, near)) ?? paperRule(scores, alpha) };
  };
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
async function searchAll(index: IndexedCloud, cloud: Cloud, settings: MeasureOptions): Promise<Proximity> {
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

function paperRule({ alpha, authentic, distance }: RowScores, limit: number): DistanceReason[] {
  return authentic.map((isAuthentic, row) => {
    if (!isAuthentic) return distance[row] === 0 ? 'copy' : 'near-copy';
    return alpha[row] > limit ? 'outlier' : null;
  });
}
