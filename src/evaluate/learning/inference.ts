import { reportProgress } from '../../base/task.js';
import { countCodes, cumulative, indices, sum, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import { type BinnedColumn, learnBins, MAX_BINS, toBins } from '../../trees/bins.js';
import { growCart } from '../../trees/cart.js';
import { leafCount, leavesOf } from '../../trees/tree.js';
import { type ComparedTables, type FeatureTable, rowCount } from '../compared-tables.js';
import { meanOf, share } from '../intervals.js';
import { beside, NO_HOLDOUT, unmeasured } from '../metric.js';
import type { Inference } from '../result.js';
import { binnerFor, inputsOf, type Learned, type LearningOptions, rowLimit, thinned } from './labelled-data.js';

const MOST_SECRETS = 10;
const FEWEST_ROWS = 10;
/** A number counts as guessed if its tenth of the distribution is. */
const NUMBER_BINS = 11;
const CATEGORY_BINS = 32;
/** Enough for the known cells to single a row out. A deep tree pays for every bin at every node. */
const TOTAL_BINS = 800;
const LEAF_ROWS = 12;

/**
 * An attacker who holds the synthetic table and knows all of a person's cells but one guesses that one, from the nearest
 * row in the leaf of a deep tree. What is true of everyone helps as much with held-out people, so only the
 * excess for people in the training data is a leak (Giomi et al. 2023).
 */
export async function measureInference(
  { real, synthetic, holdout, people, holdoutPeople }: ComparedTables,
  options: LearningOptions,
): Promise<Learned<'attributeInference', Inference>> {
  if (!holdout) return failure(NO_HOLDOUT);
  if (real.length < 2) return failure('It needs two columns: one that is known and one to guess.');
  const random = new Random(options.seed, 'inference');
  const candidates = [onePerPerson(real, people, random), onePerPerson(holdout, holdoutPeople, random)];
  const rows = Math.min(candidates[0].length, candidates[1].length, rowLimit(1_000_000, real.length, 5000, options));
  const known = Math.min(rowCount(synthetic), rowLimit(1_000_000, real.length, 50_000, options));
  if (Math.min(rows, known) < FEWEST_ROWS) return failure(`It needs at least ${FEWEST_ROWS} people in each table.`);

  const released = inputsOf(synthetic, random.choose(rowCount(synthetic), known));
  const attacked = [real, holdout].map((table, group) => inputsOf(table, candidates[group].subarray(0, rows)));
  const bin = binnerFor(released, TOTAL_BINS);
  const [releasedColumns, ...attackedColumns] = [released, ...attacked].map(bin);
  const features = random.choose(real.length, MOST_SECRETS).sort();
  const shareRight = attacked.map(() => new Float64Array(rows));
  const secrets = [];
  for (const [done, feature] of features.entries()) {
    await reportProgress(options, { id: 'evaluating', stage: 'Guessing hidden cells', done, total: features.length });
    const index = released.findIndex((input) => input.feature === feature);
    const { ordered, values } = released[index];
    const classes = learnBins({ ordered, values: thinned(values) }, ordered ? NUMBER_BINS : CATEGORY_BINS);
    const others = (columns: BinnedColumn[]) => columns.filter((_, input) => released[input].feature !== feature);
    const guess = memorise(others(releasedColumns), toBins(classes, values));
    const [members, outsiders] = attacked.map((inputs, group) => {
      const truth = toBins(classes, inputs[index].values).bins;
      const right = guess(others(attackedColumns[group]), rows).map((label, row) => Number(label === truth[row]));
      for (let row = 0; row < rows; row++) shareRight[group][row] += right[row] / features.length;
      return share(sum(right), rows);
    });
    secrets.push({
      name: real[feature].name,
      success: beside(members, outsiders),
      excess: members.value - outsiders.value,
    });
  }

  // The two samples are independent and of one size, so pairing their rows off gives the variance of the difference.
  const excess = meanOf(shareRight[0].map((each, row) => each - shareRight[1][row]));
  const notes = [];
  if (features.length < real.length) notes.push(`The attribute attack tried ${features.length} random columns.`);
  if (known < rowCount(synthetic)) {
    notes.push(
      `The attribute attack learned from ${known.toLocaleString('en')} random synthetic rows, so it may understate a leak.`,
    );
  }
  return {
    metrics: { attributeInference: beside(excess, { value: 0 }) },
    details: {
      rows,
      secrets: secrets.sort((a, b) => b.excess - a.excess).map(({ name, success }) => ({ name, success })),
    },
    notes,
  };
}

function failure(reason: string): Learned<'attributeInference', Inference> {
  return { metrics: { attributeInference: unmeasured(reason) }, details: null, notes: [] };
}

/** Rows in random order. A second row of one person would not be a second trial. */
function onePerPerson(table: FeatureTable, people: Uint32Array | undefined, random: Random): Uint32Array {
  const rows = random.choose(rowCount(table));
  if (!people) return rows;
  const seen = new Uint32Array(rows.length);
  return rows.filter((row) => seen[people[row]]++ === 0);
}

/**
 * Returns what guesses a row's class: that of the rows in its leaf that are nearest to it. Growing the tree on to single
 * rows would memorise no better, at several times the cost.
 */
function memorise(columns: readonly BinnedColumn[], { bins, size }: BinnedColumn) {
  const { tree, leaves } = growCart(columns, { values: bins, classCount: size }, { minLeaf: LEAF_ROWS, maxDepth: 60 });
  const byLeaf = sortByKey(indices(bins.length), leaves, leafCount(tree));
  const starts = cumulative(countCodes(leaves, leafCount(tree)));
  const [known, classes] = [byRow(columns, byLeaf), take(bins, byLeaf)];
  // A differing category counts `MAX_BINS`, and a number that times the share of the bins between the two.
  const weights = Int32Array.from(columns, ({ ordered, size }) => (ordered ? MAX_BINS / size : MAX_BINS));
  return (attacked: readonly BinnedColumn[], count: number) => {
    const cells = byRow(attacked, indices(count));
    return leavesOf(tree, attacked, count).map((leaf, row) => {
      // A larger leaf could not be split, because its rows have one class or are all alike.
      const end = Math.min(starts[leaf + 1], starts[leaf] + 3 * LEAF_ROWS);
      return classes[nearest(known, starts[leaf] | 0, end | 0, cells, row, weights)];
    });
  };
}

/** Which of the rows `start` to `end` − 1 of `known` is nearest to one row of `cells`. */
function nearest(known: Uint8Array, start: number, end: number, cells: Uint8Array, row: number, weights: Int32Array) {
  const width = weights.length;
  let best = start;
  let least = MAX_BINS * width + 1;
  for (let i = start; i < end; i++) {
    let distance = 0;
    for (let c = 0; c < width; c++) {
      // The sign bit stands in for abs and min, whose branches the processor cannot predict.
      const gap = known[i * width + c] - cells[row * width + c];
      const excess = Math.imul(weights[c], (gap ^ (gap >> 31)) - (gap >> 31)) - MAX_BINS;
      distance += MAX_BINS + (excess & (excess >> 31));
    }
    if (distance >= least) continue;
    best = i;
    least = distance;
  }
  return best;
}

function byRow(columns: readonly BinnedColumn[], rows: Uint32Array): Uint8Array {
  const cells = new Uint8Array(rows.length * columns.length);
  for (const [column, { bins }] of columns.entries()) {
    for (let i = 0; i < rows.length; i++) cells[i * columns.length + column] = bins[rows[i]];
  }
  return cells;
}
