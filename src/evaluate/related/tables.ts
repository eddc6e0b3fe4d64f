import { reportProgress } from '../../base/task.js';
import { measureDistributions } from '../distributions/measure.js';
import { measureImpossibleRows } from '../impossible-rows.js';
import { type MeasureOptions, type Metric, wants } from '../metric.js';
import type { ColumnResult, MissingGroup, PairResult, RuleResult } from '../result.js';
import { compareOwn, isPersonal } from './linked-tables.js';
import { type Part, pooled, worstOf } from './pooled.js';
import type { ReadTables } from './read.js';

const ERRORS = ['shapeError', 'trendError', 'trendErrorOwnBins'] as const;

/** Each table's columns, pairs and rules, measured as for a flat table and laid end to end. */
export async function measureTables(tables: ReadTables, options: MeasureOptions) {
  const all = {
    columns: [] as ColumnResult[],
    pairs: [] as PairResult[],
    missingGroups: [] as MissingGroup[],
    impossibleRows: [] as RuleResult[],
    notes: [] as string[],
  };
  const positions = new Map<string, number[]>();
  const errors: Record<(typeof ERRORS)[number], Part[]> = { shapeError: [], trendError: [], trendErrorOwnBins: [] };
  const impossible: Metric[] = [];
  const quietly = { ...options, onProgress: undefined };
  for (const [done, table] of tables.structure.tables.entries()) {
    const { name } = table;
    const total = tables.structure.tables.length;
    await reportProgress(options, { id: 'evaluating', stage: 'Comparing columns', done, total });
    const [sides, read] = [compareOwn(tables, name), tables.readers.get(name)];
    if (!sides || !read || tables.copied.has(name)) continue;
    const { reader, readings } = read;
    const note = (notes: readonly string[]) =>
      all.notes.push(...notes.map((text) => `"${name}": ${text.replace('each table', 'each side')}`));
    if (wants(options, 'shape')) {
      const { columns, pairs, missingGroups, metrics, notes } = await measureDistributions(
        sides,
        (feature, values) => reader.spell(feature, values),
        quietly,
        total,
      );
      const first = all.columns.length;
      positions.set(
        name,
        columns.map((_, column) => first + column),
      );
      all.columns.push(...columns);
      all.pairs = all.pairs.concat(
        pairs.map((pair) => ({ ...pair, first: first + pair.first, second: first + pair.second })),
      );
      all.missingGroups.push(...missingGroups);
      for (const key of ERRORS)
        errors[key].push({ metric: metrics[key], weight: (key === 'shapeError' ? columns : pairs).length });
      note(notes);
    }
    if (!wants(options, 'rules')) continue;
    const [real, synthetic, holdout] = readings;
    const isHeldOut = isPersonal(table) && holdout?.table.rowCount;
    const rules = await measureImpossibleRows(
      { real, synthetic, holdout: isHeldOut ? holdout : undefined },
      reader.schema,
      { ...quietly, isApart: true },
    );
    impossible.push(rules.metrics.impossibleRows);
    for (const rule of rules.rules) {
      const qualified = rule.columns.map((column) => `${name}.${column}`);
      all.impossibleRows.push({ ...rule, rule: `${rule.rule}, in "${name}"`, columns: qualified });
    }
    note(rules.notes);
  }
  all.impossibleRows.sort((a, b) => b.difference.size - a.difference.size);
  all.missingGroups.sort((a, b) => b.real - b.synthetic - (a.real - a.synthetic));
  return {
    ...all,
    positions,
    metrics: {
      ...Object.fromEntries(
        ERRORS.map((key) => [key, pooled(errors[key], 'No table has enough learned columns and rows.')]),
      ),
      impossibleRows: worstOf(impossible, 'No rule between the columns of a real table was found.'),
    },
  };
}
