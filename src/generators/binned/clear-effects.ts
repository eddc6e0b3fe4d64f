import { reportProgress } from '../../base/task.js';
import type { TrainingData } from '../../encode/training.js';
import { argmax, countCodes, take } from '../../math/arrays.js';
import { Cholesky } from '../../math/cholesky.js';
import { addScaled, dot } from '../../math/lbfgs.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { type Owners, takePeople } from '../../schema/people/people.js';
import { STEPS, type TokenColumn, tokenOf } from './columns.js';
import type { Network } from './network.js';
import { type Basis, basesOf, designOf, groupsOf, groupVariance } from './teacher/basis.js';
import { leastZOf } from './teacher/chance-effects.js';
import type { Run } from './teacher/conditional.js';

/** A number or a flag, with its regression in the real rows on those of earlier columns. */
export interface Effects {
  readonly basis: Basis;
  /** Places in the same list. */
  readonly predictors: Int32Array;
  readonly slopes: Float64Array;
}

/** With a variance that counts people, a z² above this takes at least as many of them as make a value common. */
const CLEAR_Z_SQUARED = COMMON_PEOPLE;
/** Each predictor needs so many people, and there are at most `most`, since sampling pays for each. */
const PREDICTORS = { peopleEach: 12, most: 32 };
/** A function is passed over once the chosen predictors leave less than this share of its variance. */
const COLLINEAR = 1e-3;
/** These bound the work. A sample of so many real rows fixes effects more finely than a network can follow. */
const MOST = { rows: 100_000, cells: 5e6, functions: 1000 };

/** The least-squares effects that the real rows clearly show, by forward selection. The list follows the drawing order. */
export async function clearEffects(
  data: TrainingData,
  { columns, order }: Pick<Network, 'columns' | 'order'>,
  { random, task }: Run,
): Promise<Effects[]> {
  const rows = random.choose(data.rows, Math.min(MOST.rows, Math.floor(MOST.cells / columns.length))).sort();
  const people = takePeople(data.people, rows);
  const { codes } = designOf(
    columns,
    data.positions.map((cells) => take(cells, rows)),
  );
  const groups = groupsOf({ people, rows: rows.length });
  const bases = [...order].flatMap((index) =>
    regressors(columns[index], basesOf(columns[index], index, codes[index], people)).slice(
      0,
      Math.ceil(MOST.functions / columns.length),
    ),
  );
  const leastZSquared = Math.max(CLEAR_Z_SQUARED, leastZOf(bases, data.people.count) ** 2);
  const counts = columns.map(({ size }, index) => countCodes(codes[index], size * STEPS));
  const cellsOf = ({ column, perCode }: Basis, into: Float64Array) => {
    const [own, centre] = [codes[column], dot(counts[column], perCode) / rows.length];
    for (let row = 0; row < into.length; row++) into[row] = perCode[own[row]] - centre;
    return into;
  };
  const [cells, spare] = [new Float64Array(rows.length), new Float64Array(rows.length)];
  const products = bases.map(() => new Float64Array(bases.length));

  const effects: Effects[] = [];
  for (const [place, basis] of bases.entries()) {
    cellsOf(basis, cells);
    // One pass over the rows serves all the functions of another column.
    const totals: Float64Array[] = [];
    for (const [other, { column, perCode }] of bases.slice(0, place + 1).entries()) {
      totals[column] ??= totalsByCode(cells, codes[column], perCode.length);
      products[place][other] = products[other][place] = dot(totals[column], perCode);
    }
    const earlier = bases.findIndex(({ column }) => column === basis.column);
    const inflationOf = (other: number) =>
      (rows.length * groupVariance(cells, cellsOf(bases[other], spare), groups)) /
      (products[place][place] * products[other][other]);
    effects.push({ basis, ...select(products, place, earlier, groups, inflationOf, leastZSquared) });
    await reportProgress(task);
  }
  return effects;
}

/** What an analyst would put in a regression, as functions of the token. Numbers that may be codes keep all their flags. */
function regressors(column: TokenColumn, bases: readonly Basis[]): Basis[] {
  return bases
    .filter(({ role, token }) => role === 'main' || (token !== undefined && column.bins.domain.mayBeCodes))
    .map((basis) => ({
      ...basis,
      perCode: basis.perCode.map((_, code) => column.meanOf(basis.perCode, tokenOf(code))),
    }));
}

/**
 * Regresses the function at `response` on some of the first `count`, given all their sums of `products`.
 * `inflationOf` tells how far people's repeated rows, or a few rows alone, inflate a predictor's z².
 */
function select(
  products: readonly Float64Array[],
  response: number,
  count: number,
  groups: Owners,
  inflationOf: (predictor: number) => number,
  leastZSquared: number,
) {
  const most = Math.min(groups.count / PREDICTORS.peopleEach, PREDICTORS.most);
  // What the chosen predictors leave of each candidate's variance, and of its product with the response.
  const variances = Float64Array.from({ length: count }, (_, place) => products[place][place]);
  const scores = products[response].slice(0, count);
  let unexplained = products[response][response];
  const inflations = new Map<number, number>();
  const factor = new Cholesky();
  const [chosen, loadings, projections]: [number[], Float64Array[], number[]] = [[], [], []];
  while (count > 0 && chosen.length < most && unexplained > COLLINEAR * products[response][response]) {
    const residualVariance = unexplained / (groups.ids.length - chosen.length - 1);
    const zSquared = scores.map((score, place) =>
      variances[place] > COLLINEAR * products[place][place]
        ? score ** 2 / variances[place] / residualVariance / (inflations.get(place) ?? 1)
        : 0,
    );
    const best = argmax(zSquared);
    if (!(zSquared[best] > leastZSquared)) break;
    if (!inflations.has(best)) {
      // It takes a pass over the rows, so it is worked out only for a candidate that leads without it.
      inflations.set(best, Math.max(inflationOf(best), 1));
      continue;
    }
    const pivot = Math.sqrt(variances[best]);
    factor.append([...loadings.map((loading) => loading[best]), pivot]);
    const left = products[best].slice(0, count);
    for (const loading of loadings) addScaled(left, loading, -loading[best]);
    const loading = left.map((product) => product / pivot);
    const projection = scores[best] / pivot;
    addScaled(scores, loading, -projection);
    for (const [place, value] of loading.entries()) variances[place] -= value ** 2;
    unexplained -= projection ** 2;
    chosen.push(best);
    loadings.push(loading);
    projections.push(projection);
  }
  const slopes = Float64Array.from(projections);
  factor.solveUpper(slopes);
  return { predictors: Int32Array.from(chosen), slopes };
}

function totalsByCode(cells: Float64Array, codes: Int32Array, size: number): Float64Array {
  const totals = new Float64Array(size);
  for (let row = 0; row < cells.length; row++) totals[codes[row]] += cells[row];
  return totals;
}
