import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import type { Table } from '../table/table.js';
import { isWorthWorker, runBeside } from './beside.js';
import { METRIC_KEYS, METRICS } from './catalogue.js';
import { type ComparedTables, rowCount, sharedPeople } from './compared-tables.js';
import { measureDistributions } from './distributions/measure.js';
import { measureImpossibleRows } from './impossible-rows.js';
import { measureLearning } from './learning/measure.js';
import { checkUtilityColumns, measureUtility } from './learning/utility.js';
import { leftOutBy, type MeasureName, markLeftOut } from './measures.js';
import { type MeasureOptions, unmeasuredAll, wants } from './metric.js';
import { copiedIdentifiers } from './privacy/identifiers.js';
import { rareValues } from './privacy/rare-values.js';
import { shareWords } from './reader.js';
import { historiesOf, linkHistories, withHistories } from './related/histories.js';
import type { Evaluation, Guarantee, Protocol } from './result.js';
import { holdoutNotes, measureRowwise } from './rowwise.js';
import { measureAsPublished } from './samples/paper.js';
import { checkSizes, type TableOptions } from './table-options.js';
import { hasText } from './text/columns.js';
import { measureTexts } from './text/measure.js';
import { judge } from './verdict.js';
import { learnView, type View, type Viewed } from './view.js';

export interface EvaluationSettings extends TableOptions, Omit<MeasureOptions, 'leftOut'> {
  /** Runs only these, and what they need. Defaults to all. */
  readonly measures?: readonly MeasureName[];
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

type Settings = EvaluationSettings & MeasureOptions;

export async function evaluateTables(
  real: Table,
  synthetic: Table,
  holdout: Table | undefined,
  given: EvaluationSettings,
  provenance: Provenance = {},
): Promise<Evaluation> {
  checkSizes(real, holdout);
  if (synthetic.rowCount === 0) throw new InputError('table', 'The synthetic table has no rows.');
  const view = await learnView(real, given);
  const leftOut = leftOutBy(given.measures, { hasHoldout: holdout !== undefined, hasText: hasText(view) });
  const settings = { ...given, leftOut };
  if (settings.protocol === 'paper' && !view.isTabular)
    throw new InputError('option', '`protocol: paper` applies to plain tables only.');
  const seen = {
    real: view.real,
    synthetic: await view.see(synthetic, 'synthetic'),
    holdout: holdout && (await view.see(holdout, 'holdout')),
  };
  const sides = sidesOf(seen);
  const clouds = { real: seen.real.cloud, synthetic: seen.synthetic.cloud, holdout: seen.holdout?.cloud };

  checkUtilityColumns(sides.real, settings);
  const [{ utility, findings, detection, inference, copies }, { columnwise, rowwise, published, text }] =
    await besideLearning(sides, view, settings, async (limits) => {
      const task = { ...settings, ...limits };
      const isPublished = settings.protocol === 'paper' && wants(settings, 'rows', 'attacks');
      return {
        columnwise: view.isTabular ? await measureColumnwise(sides, seen, view, task) : undefined,
        rowwise: await measureRowwise(clouds, view.isTabular ? sides : undefined, task),
        published: isPublished ? await measureAsPublished(sides, clouds, task) : undefined,
        text: await measureTexts([{ reader: view.reader, readings: [seen.real, seen.synthetic, seen.holdout] }], task),
      };
    });
  const identifiers = wants(settings, 'copies')
    ? copiedIdentifiers(seen.real, seen.synthetic, seen.holdout)
    : undefined;

  const metrics = {
    ...unmeasuredAll(METRIC_KEYS, 'It applies to tables of records, not to vectors, images or series.'),
    ...unmeasuredAll(
      METRIC_KEYS.filter((key) => METRICS[key].related),
      'It applies to related tables, and to a table with several rows for each person.',
    ),
    ...utility?.metrics,
    ...columnwise?.metrics,
    ...findings?.metrics,
    ...detection?.metrics,
    ...inference?.metrics,
    ...rowwise.metrics,
    ...published?.metrics,
    ...text.metrics,
    ...(identifiers && { copiedIdentifiers: identifiers.worst }),
    ...provenance.attacks?.metrics,
  };
  const measurements = {
    rows: {
      real: countOf(seen.real),
      synthetic: countOf(seen.synthetic),
      holdout: seen.holdout ? countOf(seen.holdout) : null,
    },
    protocol: settings.protocol ?? 'default',
    guarantee: provenance.guarantee ?? null,
    metrics,
    missingGroups: columnwise?.missingGroups ?? [],
    impossibleRows: columnwise?.rules ?? [],
    findings: findings?.details ?? null,
    copies: copies ?? null,
    predictions: utility?.predictions ?? [],
    columns: columnwise?.columns ?? [],
    replacedColumns: identifiers?.columns ?? [],
    ...text.details,
    pairs: columnwise?.pairs ?? [],
    curves: wants(settings, 'rows') ? (published ?? rowwise).curves : null,
    detection: detection?.details ?? null,
    utility: utility?.details ?? null,
    inference: provenance.attacks?.inference ?? inference?.details ?? null,
    notes: [
      ...holdoutNotes(clouds, metrics, settings),
      ...(provenance.attacks?.notes ?? []),
      ...[view, columnwise, findings, detection, inference, rowwise, published, utility, text].flatMap(
        (part) => part?.notes ?? [],
      ),
    ],
    ...(rowwise.rowScores && { rowScores: rowwise.rowScores }),
  };
  // A guarantee covers each row or person by itself, so a private model is not expected to keep histories.
  const { schema } = view.reader;
  const histories = view.isTabular && !provenance.guarantee && (await historiesOf(seen.real, schema));
  const linked = histories && linkHistories(histories, schema, seen.real, seen.synthetic, seen.holdout);
  const all = markLeftOut(linked ? await withHistories(measurements, linked, settings) : measurements, leftOut);
  return { verdict: judge(all), ...all };
}

interface Seen {
  readonly real: Viewed;
  readonly synthetic: Viewed;
  readonly holdout?: Viewed;
}

function countOf({ series, table }: Viewed): number {
  return series?.length ?? table.rowCount;
}

function sidesOf({ real, synthetic, holdout }: Seen): ComparedTables {
  const sides = shareWords([real, synthetic, holdout].flatMap((viewed) => (viewed ? [viewed.side] : [])));
  return {
    real: sides[0],
    synthetic: sides[1],
    holdout: sides[2],
    people: sharedPeople(real.people),
    otherPeople: real.people.others,
    holdoutPeople: holdout && sharedPeople(holdout.people),
    syntheticPeople: sharedPeople(synthetic.people),
  };
}

/** Of vectors and series, only utility is learned. */
async function besideLearning<Others>(
  sides: ComparedTables,
  { isTabular }: View,
  settings: Settings,
  others: (task?: TaskOptions) => Promise<Others>,
): Promise<[Partial<Awaited<ReturnType<typeof measureLearning>>>, Others]> {
  if (!isTabular) {
    const utility = wants(settings, 'prediction') ? await measureUtility(sides, settings) : undefined;
    return [{ utility }, await others()];
  }
  const rows = Math.max(...[sides.real, sides.synthetic, sides.holdout ?? sides.real].map(rowCount));
  const cells = wants(settings, 'findings', 'detection', 'copies') ? sides.real.length * rows : 0;
  if (isWorthWorker(cells, settings)) return runBeside('learning', sides, settings, others);
  return [await measureLearning(sides, settings), await others()];
}

async function measureColumnwise(sides: ComparedTables, seen: Seen, { reader }: View, settings: Settings) {
  const spell = reader.spell.bind(reader);
  const distributions = wants(settings, 'shape') ? await measureDistributions(sides, spell, settings) : undefined;
  const impossible = wants(settings, 'rules') ? await measureImpossibleRows(seen, reader.schema, settings) : undefined;
  return {
    ...distributions,
    rules: impossible?.rules,
    metrics: {
      ...distributions?.metrics,
      ...impossible?.metrics,
      ...(wants(settings, 'attacks') && { rareValues: rareValues([sides]) }),
    },
    notes: [distributions, impossible].flatMap((part) => part?.notes ?? []),
  };
}
