import { InputError } from '../base/errors.js';
import { keysOf, type People, peopleOf } from '../schema/people/people.js';
import type { Schema } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import { METRIC_KEYS } from './catalogue.js';
import { asPeople, type ComparedTables } from './compared-tables.js';
import { measureDistributions } from './distributions/measure.js';
import { fitEmbedding } from './embeddings/one-class.js';
import type { Clouds } from './geometry/cloud.js';
import { measureImpossibleRows } from './impossible-rows.js';
import { measureLearningBeside } from './learning/measure.js';
import { type MeasureOptions, unmeasuredAll } from './metric.js';
import { closerToTraining, exactCopies, membershipAttack } from './privacy/distances.js';
import { copiedIdentifiers } from './privacy/identifiers.js';
import { rareValues } from './privacy/rare-values.js';
import { isHoldoutShifted } from './problems/figures.js';
import { shareWords } from './reader.js';
import type { Evaluation, Guarantee, Protocol } from './result.js';
import { measureAuthenticity } from './samples/authenticity.js';
import { measureAsPublished } from './samples/paper.js';
import { probe, probeSize } from './samples/probe.js';
import { rowScorer } from './samples/scores.js';
import { measureSupports } from './samples/supports.js';
import { checkSizes, type TableOptions } from './table-options.js';
import { judge } from './verdict.js';
import { learnView, type View, type Viewed } from './view.js';

export interface EvaluationSettings extends TableOptions, MeasureOptions {
  /** Utility is also measured within each group of this column. */
  readonly groupBy?: string;
  /** `paper` follows the procedure of the TabSyn and TabDiff papers. */
  readonly protocol?: Protocol;
  /** Adds a score for every synthetic row. */
  readonly rowScores?: boolean;
}

/** What the maker of a table knows about it that the tables cannot show. */
export interface Provenance {
  readonly guarantee?: Guarantee;
  /** Takes the place of the attacks that need people whom the generator never saw, as after cross-fitting. */
  readonly attacks?: {
    readonly metrics: Partial<Evaluation['metrics']>;
    readonly inference?: Evaluation['inference'];
    readonly notes?: readonly string[];
  };
}

// In a table of records, the tests of columns, links and groups see the small faults, and cost far less than more rows here.
const TABULAR_SUPPORT_ROWS = 2000;

export async function evaluateTables(
  real: Table,
  synthetic: Table,
  holdout: Table | undefined,
  settings: EvaluationSettings,
  provenance: Provenance = {},
): Promise<Evaluation> {
  checkSizes(real, holdout);
  if (synthetic.rowCount === 0) throw new InputError('table', 'The synthetic table has no rows.');
  const view = await learnView(real, settings);
  if (settings.protocol === 'paper' && !view.isTabular)
    throw new InputError('option', '`protocol: paper` applies to plain tables only.');
  const seen = {
    real: view.real,
    synthetic: await view.see(synthetic, 'synthetic'),
    holdout: holdout && (await view.see(holdout, 'holdout')),
  };
  const sides = sidesOf(seen, view.reader.schema);
  const clouds = { real: seen.real.cloud, synthetic: seen.synthetic.cloud, holdout: seen.holdout?.cloud };

  const [{ utility, findings, detection, inference, copies }, { columnwise, rowwise, published }] =
    await measureLearningBeside({ sides, isTabular: view.isTabular, settings }, async (signal) => {
      const task = { ...settings, signal };
      return {
        columnwise: view.isTabular ? await measureColumnwise(sides, seen, view, task) : undefined,
        rowwise: await measureRowwise(clouds, view.isTabular, task),
        published: settings.protocol === 'paper' ? await measureAsPublished(sides, clouds, task) : undefined,
      };
    });
  const identifiers = copiedIdentifiers(
    seen.real.replaced,
    seen.real.people,
    seen.synthetic.replaced,
    seen.holdout?.replaced,
  );

  const metrics = {
    ...unmeasuredAll(METRIC_KEYS, 'It applies to tables of records, not to vectors, images or series.'),
    ...utility.metrics,
    ...columnwise?.metrics,
    ...findings?.metrics,
    ...detection?.metrics,
    ...inference?.metrics,
    ...rowwise.metrics,
    ...published?.metrics,
    copiedIdentifiers: identifiers.worst,
    ...provenance.attacks?.metrics,
  };
  const measurements = {
    rows: {
      real: clouds.real.points.count,
      synthetic: clouds.synthetic.points.count,
      holdout: clouds.holdout?.points.count ?? null,
    },
    protocol: settings.protocol ?? 'default',
    guarantee: provenance.guarantee ?? null,
    metrics,
    missingGroups: columnwise?.missingGroups ?? [],
    impossibleRows: columnwise?.rules ?? [],
    findings: findings?.details ?? null,
    copies: copies ?? null,
    predictions: utility.predictions,
    columns: columnwise?.columns ?? [],
    replacedColumns: identifiers.columns,
    pairs: columnwise?.pairs ?? [],
    curves: (published ?? rowwise).curves,
    detection: detection?.details ?? null,
    utility: utility.details,
    inference: provenance.attacks?.inference ?? inference?.details ?? null,
    notes: [
      ...holdoutNotes(clouds, metrics),
      ...(provenance.attacks?.notes ?? []),
      ...[view, columnwise, findings, detection, inference, rowwise, published, utility].flatMap(
        (part) => part?.notes ?? [],
      ),
    ],
    ...(rowwise.rowScores && { rowScores: rowwise.rowScores }),
  };
  return { verdict: judge(measurements), ...measurements };
}

interface Seen {
  readonly real: Viewed;
  readonly synthetic: Viewed;
  readonly holdout?: Viewed;
}

function sidesOf({ real, synthetic, holdout }: Seen, schema: Schema): ComparedTables {
  const sides = shareWords([real, synthetic, holdout].flatMap((viewed) => (viewed ? [viewed.side] : [])));
  const sharedPeople = ({ ids, count }: People) => (count < ids.length ? new Uint32Array(ids) : undefined);
  return {
    real: sides[0],
    synthetic: sides[1],
    holdout: sides[2],
    people: sharedPeople(real.people),
    otherPeople: real.people.others,
    holdoutPeople: holdout && sharedPeople(holdout.people),
    syntheticPeople: keysOf(schema).length === 0 ? undefined : sharedPeople(peopleOf(synthetic.table, schema)),
  };
}

async function measureColumnwise(sides: ComparedTables, seen: Seen, { reader }: View, settings: EvaluationSettings) {
  const distributions = await measureDistributions(sides, (feature, values) => reader.spell(feature, values), settings);
  const synthetic = {
    table: seen.synthetic.table,
    people: asPeople(seen.synthetic.table.rowCount, sides.syntheticPeople),
  };
  const { metrics, rules, notes } = await measureImpossibleRows({ ...seen, synthetic }, reader.schema, settings);
  return {
    ...distributions,
    rules,
    metrics: { ...distributions.metrics, ...metrics, rareValues: rareValues(sides) },
    notes: [...distributions.notes, ...notes],
  };
}

/** Privacy is always measured on the plain points: a trained embedding could hide what an attacker would see. */
async function measureRowwise(plain: Clouds, isTabular: boolean, settings: EvaluationSettings) {
  const embedding = await fitEmbedding(plain.real, settings.embedding, settings);
  const { apply } = embedding;
  const clouds = apply
    ? {
        real: embedding.real,
        synthetic: await apply(plain.synthetic),
        holdout: plain.holdout && (await apply(plain.holdout)),
      }
    : plain;
  const sampleLimit = isTabular ? (settings.sampleLimit ?? TABULAR_SUPPORT_ROWS) : settings.sampleLimit;
  const supports = await measureSupports(clouds, embedding, { ...settings, sampleLimit });
  const plainProbe = await probe(plain, settings);
  const embeddedProbe = apply ? await probe(clouds, settings) : plainProbe;
  const searched = probeSize(plain, settings);
  const sampling = `Near-copies were sought for ${searched.toLocaleString('en')} random rows among all the real ones; exact copies, for every row.`;
  return {
    metrics: {
      ...supports.metrics,
      ...measureAuthenticity(embeddedProbe),
      exactCopies: exactCopies(plain, plainProbe.index),
      dcrShare: await closerToTraining(plain, plainProbe, settings),
      membershipAuc: await membershipAttack(plain, plainProbe, settings),
    },
    curves: supports.curves,
    notes: [...embedding.notes, ...supports.notes, ...(searched < plain.synthetic.points.count ? [sampling] : [])],
    rowScores:
      settings.rowScores &&
      rowScorer(clouds.real.points, embedding)(
        clouds.synthetic.points,
        await embeddedProbe.index.proximity(clouds.synthetic),
      ),
  };
}

function holdoutNotes({ holdout }: Clouds, metrics: Evaluation['metrics']): string[] {
  if (!holdout) {
    const references = 'References come from setting real rows against each other';
    if (metrics.membershipAuc.value !== null) return [`${references}.`];
    return [
      `There is no holdout. ${references}, and the privacy attacks, which need people whom the generator never saw, were not run.`,
    ];
  }
  if (!isHoldoutShifted(metrics)) return [];
  return [
    'The held-out rows differ from the real ones, as after a split by date. References then flatter the synthetic table, and the attacks overstate leaks. Use a random split.',
  ];
}
