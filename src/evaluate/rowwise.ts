import type { ComparedTables } from './compared-tables.js';
import { type EmbeddingName, fitEmbedding } from './embeddings/one-class.js';
import { type Clouds, indexForScores } from './geometry/cloud.js';
import { type MeasureOptions, wants } from './metric.js';
import { closerToTraining, exactCopies, membershipAttack } from './privacy/distances.js';
import { isHoldoutShifted } from './problems/figures.js';
import type { Evaluation } from './result.js';
import { measureAuthenticity } from './samples/authenticity.js';
import { copiedShareOfDesign } from './samples/designed-copies.js';
import { probe, probeSize } from './samples/probe.js';
import { rowScorer } from './samples/scores.js';
import { measureSupports } from './samples/supports.js';

interface Settings extends MeasureOptions {
  readonly embedding?: EmbeddingName;
  readonly rowScores?: boolean;
}

// In a table of records, the tests of columns, links and groups see the small faults, and cost far less than more rows here.
const TABULAR_SUPPORT_ROWS = 2000;

interface Rowwise extends Pick<Evaluation, 'curves' | 'notes' | 'rowScores'> {
  readonly metrics: Partial<Evaluation['metrics']>;
}

/**
 * Privacy is always measured on the plain points: a trained embedding could hide what an attacker would see. `records`
 * has the columns behind the points, unless they are vectors or series.
 */
export async function measureRowwise(
  plain: Clouds,
  records: ComparedTables | undefined,
  settings: Settings,
): Promise<Rowwise> {
  if (!settings.rowScores && !wants(settings, 'rows', 'copies')) return { metrics: {}, curves: null, notes: [] };
  const embedding = await fitEmbedding(plain.real, settings.embedding, settings);
  const { apply } = embedding;
  const clouds = apply
    ? {
        real: embedding.real,
        synthetic: await apply(plain.synthetic),
        holdout: plain.holdout && (await apply(plain.holdout)),
      }
    : plain;
  const sampleLimit = records ? (settings.sampleLimit ?? TABULAR_SUPPORT_ROWS) : settings.sampleLimit;
  const supports = wants(settings, 'rows')
    ? await measureSupports(clouds, embedding, { ...settings, sampleLimit })
    : { metrics: {}, curves: null, notes: [] };
  const notes = [...embedding.notes, ...supports.notes];
  const rowScores = settings.rowScores
    ? rowScorer(clouds.real.points, embedding)(
        clouds.synthetic.points,
        await indexForScores(clouds.real, settings).proximity(clouds.synthetic),
      )
    : undefined;
  if (!wants(settings, 'copies')) return { ...supports, notes, rowScores };

  const plainProbe = await probe(plain, settings);
  const embeddedProbe = apply ? await probe(clouds, settings) : plainProbe;
  const { authenticity, copiedShare } = measureAuthenticity(embeddedProbe);
  const isSuspect = records && (copiedShare.interval?.[0] ?? 0) > 0;
  const design = isSuspect ? await copiedShareOfDesign(records, plain, plainProbe, settings) : undefined;
  if (design) notes.push(design.note);
  const searched = probeSize(plain, settings);
  const sampling = `Near-copies were sought for ${searched.toLocaleString('en')} random rows among all the real ones; exact copies, for every row.`;
  return {
    metrics: {
      ...supports.metrics,
      authenticity,
      copiedShare: design?.metric ?? copiedShare,
      exactCopies: exactCopies(plain, plainProbe.index),
      ...(wants(settings, 'attacks') && {
        dcrShare: await closerToTraining(plain, plainProbe, settings),
        membershipAuc: await membershipAttack(plain, plainProbe, settings),
      }),
    },
    curves: supports.curves,
    notes: [...notes, ...(searched < plain.synthetic.points.count ? [sampling] : [])],
    rowScores,
  };
}

export function holdoutNotes({ holdout }: Clouds, metrics: Evaluation['metrics'], options: MeasureOptions): string[] {
  if (!holdout) {
    const references = 'References come from setting real rows against each other';
    if (metrics.membershipAuc.value !== null || !wants(options, 'attacks')) return [`${references}.`];
    return [
      `There is no holdout. ${references}, and the privacy attacks, which need people whom the generator never saw, were not run.`,
    ];
  }
  if (!isHoldoutShifted(metrics)) return [];
  return [
    'The held-out rows differ from the real ones, as after a split by date. References then flatter the synthetic table, and the attacks overstate leaks. Use a random split.',
  ];
}
