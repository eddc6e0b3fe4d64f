import { InputError } from '../../base/errors.js';
import { cumulative, indices, sum, take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import { drawingOrder, type TokenColumn } from './columns.js';
import { drawCode, type Predictor } from './predictor.js';

/** For each constrained column, how much of each token is allowed. */
export type Shares = ReadonlyMap<number, Float64Array>;

/** Fewer candidates than this would bias the joint distribution. */
const LEAST_CANDIDATES = 16_384;
/** Weights that leave fewer of the candidates effective would make rows too alike. */
const LEAST_EFFECTIVE = 0.03;

/**
 * Codes for the constrained columns, from their joint distribution given that all lie within their sets.
 *
 * With `withPlainColumns`, the first columns of the drawing order are drawn along with them, and before them, since the
 * network knows that direction far better. They are coarse enough for rows to share them anyway.
 */
export async function drawConstrained(
  predictor: Predictor,
  columns: readonly TokenColumn[],
  shares: Shares,
  { rows, random, withPlainColumns }: { rows: number; random: Random; withPlainColumns: boolean },
): Promise<Map<number, Int32Array>> {
  const count = Math.max(rows, LEAST_CANDIDATES);
  const chanceAlone = (index: number) =>
    sum(columns[index].frequencies.map((p, token) => p * (shares.get(index)?.[token] ?? 1)));
  const constrained = [...shares.keys()].sort((a, b) => chanceAlone(a) - chanceAlone(b));
  const order = [...drawingOrder(columns)];
  const entropies = cumulative(order.map((index) => columns[index].entropy));
  let lead = withPlainColumns ? countAtMost(entropies, Math.log(LEAST_CANDIDATES)) - 1 : 0;

  for (; ; lead = Math.floor(lead / 2)) {
    const turns = [...new Set([...order.slice(0, lead), ...constrained])];
    const { drawn, chance, effective } = await drawWeighted(predictor, columns, shares, turns, count, random);
    if (lead > 0 && effective < LEAST_EFFECTIVE) continue;
    const chanceIfUnrelated = constrained.reduce((product, index) => product * chanceAlone(index), 1);
    if (chance * columns[0].bins.domain.totalMass >= 2 || chance >= 0.03 * chanceIfUnrelated) return drawn;
    if (lead > 0) continue;
    const names = constrained.map((index) => `"${columns[index].bins.domain.data.name}"`).join(', ');
    throw new InputError(
      'option',
      `The conditions on ${names} hardly ever hold together in the real table. Loosen one of them.`,
    );
  }
}

/**
 * Draws columns in turn. A condition changes the odds of what was drawn before it, so the candidates are first
 * resampled by their chance of meeting it. Also gives the chance of meeting all, and the effective share of candidates.
 */
async function drawWeighted(
  predictor: Predictor,
  columns: readonly TokenColumn[],
  shares: Shares,
  turns: readonly number[],
  count: number,
  random: Random,
) {
  const drawn = new Map<number, Int32Array>();
  const candidates = predictor.emptyBlock(count);
  const place = (index: number, codes: Int32Array) => {
    drawn.set(index, codes);
    for (let row = 0; row < count; row++) candidates.set(row, index, codes[row]);
  };
  let [chance, effective] = [1, 1];
  for (const index of turns) {
    const { size } = columns[index];
    const prediction = await predictor.predict(candidates, index, indices(count), shares.get(index));
    const { probabilities, groupOf } = prediction;
    let parents = indices(count);
    if (shares.has(index)) {
      const chances = Float64Array.from(groupOf, (group) =>
        sum(probabilities.subarray(group * size, (group + 1) * size)),
      );
      const running = cumulative(chances);
      chance *= running[count] / count;
      effective *= running[count] ** 2 / sum(chances.map((weight) => weight ** 2)) / count;
      const start = random.uniform();
      parents = random.shuffle(parents.map((i) => countAtMost(running, ((i + start) / count) * running[count]) - 1));
      for (const [earlier, codes] of drawn) place(earlier, take(codes, parents));
    }
    place(
      index,
      new Int32Array(parents).map((parent) => drawCode(columns[index], prediction, parent, random)),
    );
  }
  return { drawn, chance, effective };
}
