import { z } from 'zod';
import { int32Shape } from '../../base/array-shapes.js';
import { reportProgress } from '../../base/task.js';
import { Bins, edgesShape } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp, indices, take } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { takePeople } from '../../schema/people/people.js';
import { type BinnedColumn, MAX_BINS } from '../../trees/bins.js';
import { growCart } from '../../trees/cart.js';
import { leavesOf } from '../../trees/tree.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { binDrawer, type CountedTree, countBins, countedTreeShape } from './counts.js';
import { bestPredictors, cutBins, variablesOf } from './variables.js';

const settingsShape = z.strictObject({
  /** The fewest people in a leaf. */
  minLeaf: z.int().min(COMMON_PEOPLE).optional(),
  /** About how many bins a numeric column is cut into. */
  bins: z.int().min(2).max(128).optional(),
  /** The most earlier columns that one tree may look at. */
  predictors: z.int().positive().optional(),
});
type Settings = z.infer<typeof settingsShape>;

const stateShape = z.object({
  edges: z.array(edgesShape),
  /** One for each variable. A tree's columns are the earlier variables that `predictors` lists. */
  trees: z.array(countedTreeShape.extend({ predictors: int32Shape })),
});
interface State {
  readonly edges: readonly Int32Array[];
  readonly trees: readonly (CountedTree & { readonly predictors: Int32Array })[];
}

const PREDICTORS = { quick: 16, standard: 48, best: 200 };
const SCREENING_ROWS = 2000;

/** Sequential synthesis (Reiter 2005): each column is drawn from a tree that predicts it from the columns before. */
export const cart: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  state: stateShape,
  takesConstraints: false,
  fit,
  load,
};

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { people } = data;
  // A bin is only counted where five people share it, so finer bins need more people.
  const { bins = Math.round(clamp(Math.sqrt(people.count) / 4, 4, 64)), minLeaf = 20 } = settings;
  const features = data.domains.map((domain) => cutBins(domain, bins));
  const columns = variablesOf(features).map(({ feature, ordered, size, binOfToken }) => {
    return { ordered, size, bins: take(binOfToken, features[feature].tokensAt(data.positions[feature])) };
  });
  const limits = { minLeaf: Math.ceil((minLeaf * data.rows) / people.count) };
  const screened = context.random.choose(data.rows, SCREENING_ROWS).sort();

  const trees: State['trees'][number][] = [];
  const started = performance.now();
  for (const [index, column] of columns.entries()) {
    // Trees that fall behind the time limit look at fewer columns.
    const timeLeft = 1 - (performance.now() - started) / 1000 / (context.maxSeconds ?? Number.POSITIVE_INFINITY);
    const pace = Math.min(1, timeLeft / (1 - index / columns.length));
    const count = Math.max(1, Math.ceil((settings.predictors ?? PREDICTORS[context.effort]) * Math.max(pace, 0) ** 4));
    const predictors = bestPredictors(columns.slice(0, index), column, screened, count);

    const rows = indices(data.rows).filter((row) => column.bins[row] > 0);
    const inRows = (of: BinnedColumn) => (rows.length === data.rows ? of : { ...of, bins: take(of.bins, rows) });
    const earlier = Array.from(predictors, (predictor) => inRows(columns[predictor]));
    const values = inRows(column).bins;
    const grown = growCart(earlier, { values, classCount: column.ordered ? undefined : column.size }, limits);
    trees.push({ ...countBins(grown, earlier, values, takePeople(people, rows)), predictors });
    await reportProgress(context.task, {
      id: 'training',
      stage: 'Growing trees',
      done: index + 1,
      total: columns.length,
    });
  }
  return { state: { edges: features.map(({ edges }) => edges), trees }, curve: [] };
}

async function load({ edges, trees }: State, domains: readonly Domain[]): Promise<Sampler> {
  const features = domains.map((domain, feature) => new Bins(domain, edges[feature]));
  const variables = variablesOf(features);
  const looksBack = trees.every(({ predictors }, index) => predictors.every((other) => other >= 0 && other < index));
  if (trees.length !== variables.length || !looksBack || features.some(({ count }) => count >= MAX_BINS)) {
    throw new RangeError('The trees do not match the columns');
  }
  const among = <Item>(items: readonly Item[], index: number) => Array.from(trees[index].predictors, (at) => items[at]);
  const drawers = trees.map((tree, index) => binDrawer(tree, among(variables, index), variables[index]));

  return {
    blockRows: Math.ceil(clamp(2 ** 21 / domains.length, 1024, 2 ** 16)),
    async draw({ rows, random }) {
      const tokens = features.map(() => new Int32Array(rows));
      const columns: BinnedColumn[] = [];
      for (const [index, { feature, ordered, size, binOfToken, tokenOfBin }] of variables.entries()) {
        const leaves = leavesOf(trees[index], among(columns, index), rows);
        const cells = tokens[feature];
        for (let row = 0; row < rows; row++) {
          if (binOfToken[cells[row]] > 0) cells[row] = tokenOfBin[drawers[index](leaves[row], random)];
        }
        columns.push({ ordered, size, bins: take(binOfToken, cells) });
      }
      return features.map((bins, feature) =>
        new Float64Array(tokens[feature]).map((token) => bins.positionIn(token, random.uniform())),
      );
    },
    async release() {},
  };
}
