import { clamp, indices } from '../../math/arrays.js';
import { takeFeature } from '../../schema/feature.js';
import type { Owners, People } from '../../schema/people/people.js';
import { againstChance, criticalExcess, criticalZ, strongest } from '../chance.js';
import { rowCount } from '../compared-tables.js';
import type { Difference, MissingGroup } from '../result.js';
import type { Contrast } from './errors.js';
import { clustering, homogeneity, type PooledLevels, pooledLevels, sizesOf } from './levels.js';
import { crossTabulate, linkDifference } from './links.js';
import { missingCells, missingLevels } from './missing-groups.js';
import type { Pair } from './pairs.js';

/** Both tables' rows in random order, and whose each real row is. */
export interface Sampled {
  readonly contrast: Contrast;
  readonly people: People;
  /** Further groups of real rows that vary together, such as those of one shop. */
  readonly clusters?: readonly Owners[];
}

const FEWEST_ROWS = 20;
/** The larger table is cut to this many times the smaller. More adds little, and skews the tests of small cells. */
const LARGEST_RATIO = 3;
/** A column by itself is cut finely enough to show its tails. A pair's table must keep some rows in each cell. */
const FINE = { ranges: 50, rowsPerRange: 30, labels: 250 };
const COARSE = { ranges: 8, labels: 24 };
const MOST_GROUPS = 50;

/** Sets each column, each pair's link and each group of rows against chance, as one of so many `families` of tests. */
export function findDifferences(forColumns: Sampled, forPairs: Sampled, pairs: readonly Pair[], families = 1) {
  const rows = Math.min(...forColumns.contrast.map(rowCount));
  if (rows < FEWEST_ROWS) return { columns: [], pairs: [], missingGroups: [] };
  const fine = cut(forColumns, clamp(Math.floor(rows / FINE.rowsPerRange), COARSE.ranges, FINE.ranges), FINE.labels);
  const coarse = cut(forPairs, COARSE.ranges, COARSE.labels);
  const effects = designEffects(coarse, forPairs);

  const [columnTests, pairTests] = [families * fine.length, families * pairs.length];
  const groups = fine.flatMap((levels, column) =>
    levels.ranges > 0
      ? missingLevels(coarse[column], effects[column], columnTests, forPairs.people)
      : missingLevels(levels, effects[column], columnTests, forColumns.people),
  );
  const links = pairs.map((pair) => {
    const table = tabulatePair(coarse, effects, pair);
    groups.push(...missingCells(table, pairTests, forPairs.people));
    return linkDifference(table, pairTests);
  });
  const loss = ({ real, synthetic }: MissingGroup) => real - synthetic;
  return {
    columns: fine.map((levels, column) => columnDifference(levels, effects[column], columnTests)),
    pairs: links,
    missingGroups: groups.sort((a, b) => loss(b) - loss(a)).slice(0, MOST_GROUPS),
  };
}

/** The same for the links alone. */
export function findLinkDifferences(sampled: Sampled, pairs: readonly Pair[], families: number): (Difference | null)[] {
  if (Math.min(...sampled.contrast.map(rowCount)) < FEWEST_ROWS) return [];
  const coarse = cut(sampled, COARSE.ranges, COARSE.labels);
  const effects = designEffects(coarse, sampled);
  return pairs.map((pair) => linkDifference(tabulatePair(coarse, effects, pair), families * pairs.length));
}

function designEffects(columns: readonly PooledLevels[], { people, clusters = [] }: Sampled): number[] {
  return [people, ...clusters]
    .map((groups) => clustering(columns, groups))
    .reduce((largest, own) => largest.map((effect, column) => Math.max(effect, own[column])));
}

function tabulatePair(columns: readonly PooledLevels[], effects: readonly number[], [first, second]: Pair) {
  return crossTabulate(columns[first], columns[second], Math.sqrt(effects[first] * effects[second]));
}

function cut({ contrast }: Sampled, mostRanges: number, mostLabels: number): PooledLevels[] {
  const most = LARGEST_RATIO * Math.min(...contrast.map(rowCount));
  const [real, synthetic] = contrast.map((table) =>
    rowCount(table) > most ? table.map((feature) => takeFeature(feature, indices(most))) : table,
  );
  return real.map((feature, column) => pooledLevels([feature, synthetic[column]], mostRanges, mostLabels));
}

/** Three tests, in % of rows: of all the levels at once, of each level, and of the rows below each cut. */
function columnDifference(levels: PooledLevels, designEffect: number, columns: number): Difference {
  const [real, synthetic] = levels.counts;
  const [n, m] = sizesOf(levels);
  const noise = designEffect * (1 / n + 1 / m);
  const tests = 3 * columns;

  // The total variation, less the part that is noise. Chance is where the same pattern would just be established.
  const { chiSquare, cells } = homogeneity(real, synthetic, [n, m]);
  const variation = real.reduce((total, count, level) => total + Math.abs(count / n - synthetic[level] / m), 0) / 2;
  const scale = 100 * (chiSquare > 0 ? variation / Math.sqrt(chiSquare / designEffect) : Math.sqrt(noise) / 2);
  const degrees = Math.max(1, cells - 1);
  const found = [
    againstChance(
      scale * Math.sqrt(Math.max(0, chiSquare / designEffect - degrees)),
      scale * Math.sqrt(criticalExcess(degrees, tests)),
    ),
  ];

  const z = criticalZ(tests * cells);
  const compare = (a: number, b: number) => {
    const pooled = (a + b) / (n + m);
    return againstChance(100 * Math.abs(a / n - b / m), 100 * z * Math.sqrt(pooled * (1 - pooled) * noise));
  };
  let [realBelow, syntheticBelow] = [0, 0];
  for (let level = 0; level < real.length; level++) {
    found.push(compare(real[level], synthetic[level]));
    realBelow += real[level];
    syntheticBelow += synthetic[level];
    if (level < levels.ranges) found.push(compare(realBelow, syntheticBelow));
  }
  return strongest(found);
}
