import { reportProgress } from '../../base/task.js';
import { rowsWhere, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { People } from '../../schema/people/people.js';
import {
  asPeople,
  type ComparedTables,
  drawRows,
  realPeople,
  rowCount,
  shuffleByPerson,
  takeRows,
} from '../compared-tables.js';
import { around } from '../intervals.js';
import { beside, type Estimate, type Measured, type MeasureOptions, unmeasured, wants } from '../metric.js';
import type { ColumnResult, Evaluation } from '../result.js';
import { findDifferences } from './differences.js';
import { average, type Contrast, matchedPercent, percent, sizeFactor } from './errors.js';
import { allPairs, pairErrors } from './pairs.js';
import { plotColumn } from './plots.js';
import { columnDistances, finiteOrNull, shapeErrors } from './shapes.js';

const SHAPE_CELLS = 4e6;
const PAIR_CELLS = 5e7;
const FEWEST_SAMPLED_ROWS = 400;
const FEWEST_HELD_OUT = 16;

/** How closely the synthetic table follows the real one, column by column and pair by pair. */
export async function measureDistributions(
  sides: ComparedTables,
  spell: (feature: number, values: readonly number[]) => string[],
  options: MeasureOptions,
  /** How many tables are compared in all, so that false alarms are as rare as for one. */
  families = 1,
): Promise<
  Measured<'shapeError' | 'trendError' | 'trendErrorOwnBins'> & Pick<Evaluation, 'columns' | 'pairs' | 'missingGroups'>
> {
  const width = sides.real.length;
  const pairs = wants(options, 'trend') ? allPairs(width) : [];
  const [shapeRows, pairRows] = [SHAPE_CELLS / width, Math.min(SHAPE_CELLS / width, PAIR_CELLS / pairs.length)].map(
    (rows) => Math.max(FEWEST_SAMPLED_ROWS, Math.floor(rows)),
  );
  const largest = Math.max(rowCount(sides.real), rowCount(sides.synthetic));
  const sampled = (what: string, rows: number) =>
    rows < largest ? [`${what} were compared on ${rows.toLocaleString('en')} random rows of each table.`] : [];

  await reportProgress(options, { id: 'evaluating', stage: 'Comparing columns', done: 0, total: 2 });
  const forShapes = drawContrasts(sides, shapeRows, options.seed);
  const forPairs = pairRows >= Math.min(shapeRows, largest) ? forShapes : drawContrasts(sides, pairRows, options.seed);
  const differences = findDifferences(forShapes, forPairs, pairs, families);
  const [shapes, shapeControl] = [forShapes.contrast, forShapes.control].map(shapeErrors);
  const columns = forShapes.contrast[0].map((real, column): ColumnResult => {
    const synthetic = forShapes.contrast[1][column];
    const figure = (errors: Float64Array) => errors[column];
    return {
      name: real.name,
      kind: real.kind,
      shapeError: Number.isNaN(shapes.whole[column])
        ? unmeasured(`Column "${real.name}" holds no number in one of the tables.`)
        : beside(percent(shapes, figure), matchedPercent(shapeControl, figure, forShapes.growth)),
      difference: differences.columns[column] ?? null,
      ...columnDistances(real, synthetic),
      plot: plotColumn(
        real,
        synthetic,
        forShapes.people,
        (values) => spell(column, values),
        [sides.real, sides.holdout].flatMap((table) => table?.[column] ?? []),
      ),
    };
  });

  await reportProgress(options, { id: 'evaluating', stage: 'Comparing columns', done: 1, total: 2 });
  const { contrast, control, growth } = forPairs;
  const [trends, trendControl] = [contrast, control].map((tables) => pairErrors(tables, pairs));
  const [trend, trendReference] = [percent(trends, average), matchedPercent(trendControl, average, growth)];
  const factor = sizeFactor(trendControl, average, growth);
  const mixed = rowsWhere(pairs.length, (pair) => sides.real[pairs[pair][0]].kind !== sides.real[pairs[pair][1]].kind);
  const ownBins = (tables: Contrast, shared: Float64Array) => {
    const { whole } = pairErrors(
      tables,
      Array.from(mixed, (pair) => pairs[pair]),
      true,
    );
    const errors = shared.slice();
    for (const [i, pair] of mixed.entries()) errors[pair] = whole[i];
    return 100 * average(errors);
  };
  const noPairs = Number.isNaN(trend.value) && unmeasured('It needs two columns that vary.');
  await reportProgress(options, { id: 'evaluating', stage: 'Comparing columns', done: 2, total: 2 });

  return {
    metrics: {
      shapeError: beside(percent(shapes, average), matchedPercent(shapeControl, average, forShapes.growth)),
      trendError: noPairs || beside(trend, trendReference),
      trendErrorOwnBins:
        noPairs ||
        beside(withMarginOf(trend, ownBins(contrast, trends.whole)), {
          value: Math.min(100, factor * ownBins(control, trendControl.whole)),
        }),
    },
    columns,
    pairs: pairs.flatMap(([first, second], pair) => {
      const reference = finiteOrNull(Math.min(100, 100 * factor * trendControl.whole[pair]));
      return Number.isNaN(trends.whole[pair])
        ? []
        : [{ first, second, error: 100 * trends.whole[pair], reference, difference: differences.pairs[pair] ?? null }];
    }),
    missingGroups: differences.missingGroups,
    notes: [
      ...sampled('Columns', shapeRows),
      ...(pairs.length > 0 ? sampled('Pairs of columns', pairRows) : []),
      ...columns.flatMap(({ shapeError }) =>
        shapeError.value === null ? [`${shapeError.reason} It has no shape error.`] : [],
      ),
    ],
  };
}

/** The real rows against the synthetic ones and, as a control, against held-out rows or else half against half. */
export function drawContrasts(sides: ComparedTables, limit: number, seed: number) {
  const random = new Random(seed, 'contrasts');
  const people = realPeople(sides);
  const order = shuffleByPerson(people, random);
  const realRows = order.subarray(0, limit);
  const real = takeRows(sides.real, realRows);
  const syntheticRows = drawRows(rowCount(sides.synthetic), sides.syntheticPeople, limit, random);
  const synthetic = takeRows(sides.synthetic, syntheticRows);
  const half = Math.min(limit, Math.ceil(order.length / 2));
  const { holdout } = sides;
  const control: Contrast =
    holdout && rowCount(holdout) >= FEWEST_HELD_OUT
      ? [
          real,
          takeRows(
            holdout,
            shuffleByPerson(asPeople(rowCount(holdout), sides.holdoutPeople), random).subarray(0, rowCount(synthetic)),
          ),
        ]
      : [
          takeRows(sides.real, order.subarray(0, half)),
          takeRows(sides.real, order.subarray(half, half + rowCount(synthetic))),
        ];
  const contrast: Contrast = [real, synthetic];
  const noise = ([a, b]: Contrast) => 1 / rowCount(a) + 1 / rowCount(b);
  const inSample = ({ ids, count }: People) => ({ ids: take(ids, realRows), count });
  return {
    contrast,
    control,
    growth: noise(contrast) / noise(control),
    people: { ...inSample(people), others: people.others?.map(inSample) },
  };
}

function withMarginOf({ interval }: Estimate, value: number): Estimate {
  return interval ? around(value, (interval[1] - interval[0]) / 2, [0, 100]) : { value };
}
