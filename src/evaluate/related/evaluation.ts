import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import { sum } from '../../math/arrays.js';
import { ownerOf, type Structure } from '../../schema/related/structure.js';
import { columnIn, type TableColumn } from '../../schema/related/table-schemas.js';
import type { Database } from '../../table/database.js';
import { isWorthWorker, runBeside } from '../beside.js';
import { METRIC_KEYS } from '../catalogue.js';
import type { Provenance } from '../evaluation.js';
import { measureFindings } from '../findings/measure.js';
import { measureInference } from '../learning/inference.js';
import { checkUtilityColumns, measureUtility } from '../learning/utility.js';
import { leftOutBy, type MeasureName, markLeftOut } from '../measures.js';
import { unmeasured, unmeasuredAll, wants } from '../metric.js';
import { type Attacked, type Attacks, attack, averageAttacks } from '../privacy/fold-attacks.js';
import { copiedIdentifiers } from '../privacy/identifiers.js';
import { rareValues } from '../privacy/rare-values.js';
import { percent, quoted } from '../problems/wording.js';
import type { Evaluation, Measurements } from '../result.js';
import { holdoutNotes, measureRowwise } from '../rowwise.js';
import { hasText } from '../text/columns.js';
import { measureTexts } from '../text/measure.js';
import { judge } from '../verdict.js';
import { guardedColumns, textSources } from './identifiers.js';
import { keyChecks } from './keys.js';
import { compare, compareOwn, isList, isPersonal, lookUp } from './linked-tables.js';
import { cloudsOf, measureBetweenRows } from './measure.js';
import { worstOf } from './pooled.js';
import { type ReadSettings, type ReadTables, readRelated } from './read.js';
import type { Searched } from './searches.js';
import { compareSubjects } from './summary.js';
import { measureTables } from './tables.js';

/** Columns are named `TABLE.COLUMN`. */
export interface RelatedSettings extends ReadSettings {
  readonly measures?: readonly MeasureName[];
  /** The column that utility models predict, from its own row and its owner's. */
  readonly target?: string;
  /** Utility is also measured within each group of this column, of the same table or its owner. */
  readonly groupBy?: string;
}

/** Measures related tables. Subjects take the place that rows have in the evaluation of one table. */
export async function evaluateRelated(
  real: Database,
  synthetic: Database,
  holdout: Database | undefined,
  structure: Structure,
  given: RelatedSettings,
  provenance: Provenance = {},
): Promise<Evaluation> {
  const [target, groupBy] = [given.target, given.groupBy].map((name) =>
    name === undefined ? name : columnIn(real, name),
  );
  const tables = await readRelated([real, synthetic, holdout], structure, given);
  const contents = { hasHoldout: holdout !== undefined, hasText: textSources(tables).some(hasText) };
  const settings = { ...given, leftOut: leftOutBy(given.measures, contents) };
  const { analysis, own, clouds, rowwise, inference, identifiers, text, related, between } = await besideSearches(
    tables,
    settings,
    async (limits, searched) => {
      const task = { ...settings, ...limits };
      const analysis = await measureAnalysis(tables, target, groupBy, task);
      const own = await measureTables(tables, task);
      const brief = wants(task, 'rows', 'copies') ? compareSubjects(tables, 'brief') : undefined;
      const clouds = brief && cloudsOf(brief);
      const rowwise = clouds && (await measureRowwise(clouds, brief, task));
      const inference = brief && wants(task, 'attacks') ? await measureInference(brief, task) : undefined;
      const identifiers = (wants(task, 'copies') ? guardedColumns(tables) : []).flatMap(
        (one) => copiedIdentifiers(one.real, one.synthetic, one.holdout).columns,
      );
      const text = await measureTexts(textSources(tables), task);
      const { related, ...between } = await measureBetweenRows(tables, keyChecks(tables), task, searched);
      return { analysis, own, clouds, rowwise, inference, identifiers, text, related, between };
    },
  );

  const metrics = {
    ...unmeasuredAll(METRIC_KEYS, 'It needs more subjects, with learned columns or rows of their own.'),
    logisticDetectionAuc: unmeasured('It applies to one table at a time.'),
    ...own.metrics,
    ...between.metrics,
    ...analysis?.findings.metrics,
    ...analysis?.utility?.metrics,
    ...rowwise?.metrics,
    ...inference?.metrics,
    ...text.metrics,
    detectionAuc: between.metrics.historyDetectionAuc,
    historyDetectionAuc: unmeasured('For related tables it is detectionAuc.'),
    ...(wants(settings, 'attacks') && { rareValues: rareValuesIn(tables) }),
    copiedIdentifiers: worstOf(
      identifiers.map(({ copied }) => copied),
      'The tables have no keys, identifiers, names or free text but for row numbers.',
    ),
    ...provenance.attacks?.metrics,
  };
  const measurements: Measurements = {
    rows: related.subjects,
    protocol: 'default',
    guarantee: provenance.guarantee ?? null,
    metrics,
    missingGroups: own.missingGroups,
    impossibleRows: own.impossibleRows,
    findings: analysis?.findings.details ?? null,
    copies: related.copies[0] ?? null,
    predictions: analysis?.utility?.predictions ?? [],
    columns: own.columns,
    replacedColumns: identifiers,
    ...text.details,
    pairs: own.pairs,
    curves: rowwise?.curves ?? null,
    detection: related.detection,
    utility: analysis?.utility?.details ?? null,
    inference: provenance.attacks?.inference ?? inference?.details ?? null,
    related: {
      subject: structure.subject,
      ...related,
      tables: related.tables.map((table) => ({
        ...table,
        columns: own.positions.get(table.name) ?? [],
        realRows: tables.realRows.get(table.name) ?? null,
      })),
    },
    notes: [
      ...tables.notes,
      ...copiedTableNotes(tables),
      ...(clouds ? holdoutNotes(clouds, metrics, settings) : []),
      ...(provenance.attacks?.notes ?? []),
      ...(clouds
        ? [
            `Measures of whole rows, and the attacks, see each row of "${structure.subject}" with a summary of all that it owns.`,
          ]
        : []),
      ...[own, between, analysis, inference, rowwise, text].flatMap((part) => part?.notes ?? []),
    ],
  };
  const all = markLeftOut(measurements, settings.leftOut);
  return { verdict: judge(all), ...all };
}

/** Runs the attacks that need held-out subjects on each model's training tables, sample and holdout, and averages them. */
export async function attackRelatedFolds(
  folds: readonly Readonly<Record<'training' | 'synthetic' | 'holdout', Database>>[],
  structure: Structure,
  settings: RelatedSettings,
): Promise<Attacks | undefined> {
  const results: Attacked[] = [];
  for (const { training, synthetic, holdout } of folds) {
    const tables = await readRelated([training, synthetic, holdout], structure, settings);
    const brief = compareSubjects(tables, 'brief');
    if (brief) results.push({ ...(await attack(brief, cloudsOf(brief), settings)), rareValues: rareValuesIn(tables) });
  }
  return results.length > 0 ? averageAttacks(results) : undefined;
}

/** A second core takes the searches of large tables, which are nearly half of the work. */
async function besideSearches<Others>(
  { databases, readers, realRows, notes, ...linked }: ReadTables,
  settings: RelatedSettings,
  others: (task?: TaskOptions, searched?: Promise<Searched>) => Promise<Others>,
): Promise<Others> {
  const cells = sum(Object.values(linked.real).map(({ rows, features }) => rows * features.length));
  if (!wants(settings, 'detection', 'copies') || !isWorthWorker(cells, settings)) return others();
  return (await runBeside('related', linked, settings, others))[1];
}

/** Regressions and models of one table beside its owner: the target's, or else the one with the most learned columns. */
async function measureAnalysis(
  tables: ReadTables,
  target: TableColumn | undefined,
  groupBy: TableColumn | undefined,
  settings: RelatedSettings,
) {
  const { structure, real } = tables;
  const widths = (name: string) => real[name].features.length;
  const [widest] = structure.tables.filter(isPersonal).sort((a, b) => widths(b.name) - widths(a.name));
  const name = target?.table ?? widest.name;
  const owner = ownerOf(structure, name)?.table;
  const sides = compare(tables, name, (side) => ({
    features: [
      ...side[name].features,
      ...(owner === undefined ? [] : side[owner].features).map((feature) => lookUp(feature, side[name].owners)),
    ],
    people: side[name].subjects,
  }));
  if (!sides && target)
    throw new InputError('option', `"${name}" has too few learned columns or rows for a \`target\`.`);
  if (!sides) return undefined;
  const qualified = (one?: TableColumn) => one && `${one.table}.${one.column}`;
  const options = { ...settings, target: qualified(target), groupBy: qualified(groupBy) };
  checkUtilityColumns(sides.real, options);
  if (!wants(settings, 'findings')) return undefined;
  const findings = await measureFindings(sides, options);
  const utility = wants(settings, 'prediction')
    ? await measureUtility(sides, options, findings.predictability)
    : undefined;
  const scope = `Findings and utility were measured on "${name}"${owner === undefined ? '' : ` beside "${owner}"`}.`;
  return { findings, utility, notes: [scope, ...findings.notes, ...(utility?.notes ?? [])] };
}

function rareValuesIn(tables: ReadTables) {
  return rareValues(tables.structure.tables.filter(isPersonal).flatMap(({ name }) => compareOwn(tables, name) ?? []));
}

function copiedTableNotes(tables: ReadTables): string[] {
  const lists = [...tables.copied].filter((name) => isList(tables, name));
  const others = [...tables.realRows].filter(([name, share]) => share > 0 && !lists.includes(name));
  const madeUp = [...tables.realRows.keys()].filter(
    (name) => !tables.copied.has(name) && tables.real[name].features.length > 0,
  );
  const unseen = `Detection does not see the columns of ${quoted(madeUp)}: real subjects all share the same rows there, so any made-up row would stand out.`;
  return [
    ...(madeUp.length > 0 ? [unseen] : []),
    ...(lists.length > 0 ? [`Code lists and kept tables are copies by design, and no leak: ${quoted(lists)}.`] : []),
    ...others.map(
      ([name, share]) =>
        `${percent(share)} of the rows of "${name}" are real ones. They belong to no subject, so only names and contact ` +
        'details in them count as a leak. If they are people, name that table with `subject`.',
    ),
  ];
}
