import { reportProgress } from '../../base/task.js';
import { clamp, countCodes } from '../../math/arrays.js';
import { argsort, countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import { type Feature, NO_LABEL } from '../../schema/feature.js';
import { type TableStructure, tableIn } from '../../schema/related/structure.js';
import { type ComparedTables, type FeatureTable, statesOf } from '../compared-tables.js';
import { findDifferences, findLinkDifferences } from '../distributions/differences.js';
import { average, type Contrast, type Errors, matchedPercent, percent } from '../distributions/errors.js';
import { drawContrasts } from '../distributions/measure.js';
import { type Pair, pairErrors } from '../distributions/pairs.js';
import { shapeErrors } from '../distributions/shapes.js';
import { thinned } from '../learning/labelled-data.js';
import { beside, type MeasureOptions } from '../metric.js';
import type { Difference } from '../result.js';
import { childCounts } from './children.js';
import { cellsBefore, changes, hasSiblings } from './context.js';
import { compare, isList, isPersonal, type Linked, lookUp, rowsCalled, rowsWith } from './linked-tables.js';
import { type Part, pooled } from './pooled.js';
import type { RelationResult } from './result.js';

/** The most cells, and rows × pairs, of one comparison. */
const BUDGET = { cells: 1e6, pairCells: 1e7, fewestRows: 2000, testedRows: 25_000 };
/** The mean errors see a number in tenths, and the commonest labels of a category. */
const LEVELS = { ranges: 10, labels: 30 };

interface Options extends MeasureOptions {
  /** How many links there are, so that false alarms are as rare as for one. */
  readonly families: number;
}

interface Found {
  readonly relations: RelationResult[];
  readonly errors: Part[];
}

/** Sets each relation of a column to the row's parent, to its previous row and to its number of children against chance. */
export async function measureRelations(linked: Linked, task: MeasureOptions) {
  const options = { ...task, families: linked.structure.tables.flatMap(({ links }) => links).length };
  const [across, along]: Found[][] = [[], []];
  for (const table of linked.structure.tables) {
    await reportProgress(options);
    for (const link of table.links.keys()) across.push(acrossLink(linked, table, link, options));
    if (hasSiblings(linked, table.name)) along.push(alongHistory(linked, table.name, options));
  }
  const relations = [...across, ...along].flatMap((found) => found.relations);
  const errorOf = (found: Found[], reason: string) =>
    pooled(
      found.flatMap(({ errors }) => errors),
      reason,
    );
  const excess = ({ kind, difference }: RelationResult) => difference.beyondChance / (kind === 'change' ? 100 : 1);
  return {
    metrics: {
      parentTrendError: errorOf(across, 'It needs a table and a parent that both have learned columns.'),
      lagTrendError: errorOf(along, 'It needs rows that follow each other by a date or number.'),
    },
    relations: relations.filter((relation) => excess(relation) > 0).sort((a, b) => excess(b) - excess(a)),
    relationsTested: relations.length,
  };
}

function acrossLink(linked: Linked, table: TableStructure, link: number, options: Options): Found {
  const { name } = table;
  const { parent } = table.links[link];
  const [own, theirs] = [name, parent].map((one) => linked.real[one].features.map((feature) => feature.name));
  if (theirs.length === 0 || isList(linked, parent)) return { relations: [], errors: [] };

  const counted = compare(linked, parent, (side) => ({
    features: [childCounts(linked, side, table, link), ...side[parent].features],
    people: side[parent].subjects,
  }));
  const relations = testPairs(counted, crossed(1, theirs.length), options).flatMap((difference, column) =>
    relation(
      'count',
      `the number of ${rowsCalled(linked, name)} and "${theirs[column]}"`,
      [theirs[column]],
      difference,
    ),
  );

  // The pairs of a flat table already set each column beside the steady ones.
  if (linked.kind === 'histories') return { relations, errors: [] };

  // Many subjects share a parent that belongs to nobody, whose columns then vary only from parent to parent.
  const joined = compare(linked, name, (side) => {
    const { features, parents, subjects } = side[name];
    return {
      features: [...features, ...side[parent].features.map((feature) => lookUp(feature, parents[link]))],
      people: { ...subjects, others: [{ ids: parents[link], count: side[parent].rows }] },
      rows: rowsWith(parents[link]),
    };
  });
  const pairs = crossed(own.length, theirs.length);
  const isShared = !isPersonal(tableIn(linked.structure, parent));
  const differences = testPairs(joined, pairs, options, true);
  for (const [pair, difference] of differences.entries()) {
    const columns = [own[pairs[pair][0]], theirs[pairs[pair][1] - own.length]];
    const whose = parent === name ? ' of the row that it refers to' : '';
    relations.push(...relation('parent', `"${columns[0]}" and "${columns[1]}"${whose}`, columns, difference));
  }
  // With made-up parents, held-out subjects are no fair reference: they have the real ones.
  const isFair = !isShared || linked.copied.has(parent);
  return { relations, errors: isFair && pairs.length > 0 ? jointErrors(joined, pairs, options) : [] };
}

function alongHistory(linked: Linked, name: string, options: Options): Found {
  const own = linked.real[name].features.map((feature) => feature.name);
  const order = linked.orders.get(name);
  const stepsOf = (featuresOf: typeof changes, having: 'neighbours' | 'owners') =>
    compare(linked, name, ({ [name]: table }) => ({
      features: featuresOf(table),
      people: table.subjects,
      rows: rowsWith(table[having]),
    }));
  const withCellsBefore: typeof changes = (table) => [...table.features, ...cellsBefore(table)];
  const lags = own.map((_, column): Pair => [column, own.length + column]);
  const pairs = testPairs(stepsOf(withCellsBefore, 'neighbours'), lags, options);
  const moves = stepsOf(changes, 'neighbours');
  const drawn = moves && draw(moves, 0, options);
  const columns = drawn ? findDifferences(drawn, drawn, [], options.families).columns : [];
  const other = order === undefined ? 'a sibling row' : 'the row before';
  const relations = own.flatMap((column, index) => [
    ...relation('previous', `"${column}" and its value in ${other}`, [column], pairs[index]),
    ...relation(
      'change',
      column === order ? `the gap in "${column}" between rows` : `the change in "${column}" from ${other}`,
      [column],
      columns[index],
    ),
  ]);
  if (order === undefined || !drawn) return { relations, errors: [] };
  const [gaps, honestGaps] = [drawn.contrast, drawn.control].map(([real, other]) =>
    shapeErrors([[real[own.indexOf(order)]], [other[own.indexOf(order)]]]),
  );
  // A first row counts too, as one whose previous cells are missing.
  return {
    relations,
    errors: [...jointErrors(stepsOf(withCellsBefore, 'owners'), lags, options), partOf(gaps, honestGaps, drawn.growth)],
  };
}

function relation(kind: RelationResult['kind'], relation: string, columns: string[], difference?: Difference | null) {
  return difference ? [{ kind, relation, columns, difference }] : [];
}

/** Each of the first columns with each of the others. */
function crossed(first: number, others: number): Pair[] {
  return Array.from({ length: first * others }, (_, pair) => [Math.floor(pair / others), first + (pair % others)]);
}

function draw(sides: ComparedTables, pairs: number, { seed }: Options, most = BUDGET.testedRows) {
  const affordable = Math.floor(Math.min(BUDGET.cells / sides.real.length, BUDGET.pairCells / pairs));
  return drawContrasts(sides, clamp(affordable, BUDGET.fewestRows, most), seed);
}

/** The flat test of each pair. With `byParent`, rows vary together by their second kind of people too. */
function testPairs(sides: ComparedTables | undefined, pairs: readonly Pair[], options: Options, byParent = false) {
  if (!sides) return [];
  const drawn = draw(sides, pairs.length, options);
  return findLinkDifferences(
    { ...drawn, clusters: byParent ? drawn.people.others : undefined },
    pairs,
    options.families,
  );
}

/** The mean total variation of the pairs' joint tables. */
function jointErrors(sides: ComparedTables | undefined, pairs: readonly Pair[], options: Options): Part[] {
  if (!sides) return [];
  const { contrast, control, growth } = draw(sides, pairs.length, options, Infinity);
  const [errors, honest] = [contrast, control].map((tables) => pairErrors(coarsened(tables), pairs));
  return [partOf(errors, honest, growth)];
}

function partOf(errors: Errors, honest: Errors, growth: number): Part {
  return {
    metric: beside(percent(errors, average), matchedPercent(honest, average, growth)),
    weight: errors.whole.length,
  };
}

/** Every column as a category, so that a pair's error is the total variation of its joint table. */
function coarsened([real, other]: Contrast): Contrast {
  const cutters = real.map(cutterFor);
  const cut = (table: FeatureTable) => table.map((feature, column) => cutters[column](feature));
  return [cut(real), cut(other)];
}

function cutterFor(real: Feature): (feature: Feature) => Feature {
  const labels = Array.from({ length: LEVELS.labels + 1 }, (_, level) => String(level));
  if (real.kind === 'number') {
    // Counted from the top, so that a value which many rows hold, such as 0, ends its range.
    const sorted = sortedNumbers(thinned(real.values).map((value) => -value));
    const cuts = Float64Array.from({ length: LEVELS.ranges - 1 }, (_, cut) =>
      quantile(sorted, (cut + 1) / LEVELS.ranges),
    );
    return (feature) => {
      const { values } = feature as typeof real;
      const codes = new Int32Array(values.length);
      for (let row = 0; row < codes.length; row++)
        codes[row] = Number.isNaN(values[row]) ? NO_LABEL : countAtMost(cuts, -values[row]);
      return { kind: 'category', name: real.name, labels, codes };
    };
  }
  const { codes, count } = statesOf(real);
  const levels = new Int32Array(count).fill(LEVELS.labels);
  const commonest = argsort(countCodes(codes, count).map((rows) => -rows)).subarray(0, LEVELS.labels);
  for (const [level, state] of commonest.entries()) levels[state] = level;
  return (feature) => ({ ...real, labels, codes: statesOf(feature).codes.map((state) => levels[state]) });
}
