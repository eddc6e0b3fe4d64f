import { reportProgress } from '../../base/task.js';
import { argmax, sum } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { type BinnedColumn, learnBins, toBins } from '../../trees/bins.js';
import { growCart } from '../../trees/cart.js';
import { leafCount, leavesOf } from '../../trees/tree.js';
import { meanOf, share } from '../intervals.js';
import { beside, NO_HOLDOUT, unmeasured } from '../metric.js';
import type { Inference } from '../result.js';
import { type FeatureTable, rowCount, type Sides } from '../sides.js';
import { binnerFor, inputsOf, type Learned, type LearningOptions, rowLimit } from './labelled-data.js';

const MOST_SECRETS = 10;
const FEWEST_ROWS = 10;
/** A number counts as guessed if its tenth of the distribution is. */
const NUMBER_BINS = 11;
const CATEGORY_BINS = 32;
/** Enough for the known cells to single a row out. A tree with a leaf for each row pays for every bin. */
const TOTAL_BINS = 800;

/**
 * An attacker who holds the synthetic table and knows all of a person's cells but one guesses that one, with a tree
 * grown until it has memorised the table. What is true of everyone helps as much with held-out people, so only the
 * excess for people in the training data is a leak (Giomi et al. 2023).
 */
export async function measureInference(
  { real, synthetic, holdout, people, holdoutPeople }: Sides,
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
    const classes = learnBins(released[index], released[index].ordered ? NUMBER_BINS : CATEGORY_BINS);
    const others = (columns: BinnedColumn[]) => columns.filter((_, input) => released[input].feature !== feature);
    const guess = memorise(others(releasedColumns), toBins(classes, released[index].values));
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

/** Returns what guesses the commonest class of a row's leaf. */
function memorise(columns: readonly BinnedColumn[], { bins, size }: BinnedColumn) {
  const { tree, leaves } = growCart(columns, { values: bins, classCount: size }, { minLeaf: 1, maxDepth: 60 });
  const counts = new Int32Array(leafCount(tree) * size);
  for (let row = 0; row < bins.length; row++) counts[leaves[row] * size + bins[row]]++;
  return (rows: readonly BinnedColumn[], count: number) =>
    new Float64Array(leavesOf(tree, rows, count)).map((leaf) => argmax(counts, leaf * size, size));
}
