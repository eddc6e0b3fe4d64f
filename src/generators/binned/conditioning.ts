import { InputError } from '../../base/errors.js';
import { cumulative, indices, sum } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import { STEPS, type TokenColumn } from './columns.js';
import type { Predictor } from './predictor.js';

/** Fewer candidates than this would bias the joint distribution. */
const LEAST_CANDIDATES = 4096;

/**
 * Tokens for the constrained columns, from their joint distribution given that all lie within their sets.
 * Drawing them in turn is not enough, since a later condition changes the odds of an earlier token: so each
 * candidate is weighted by its chance of meeting the next condition, and the candidates are resampled.
 */
export async function drawConstrained(
  predictor: Predictor,
  columns: readonly TokenColumn[],
  shares: ReadonlyMap<number, Float64Array>,
  rows: number,
  random: Random,
): Promise<Map<number, Int32Array>> {
  const count = Math.max(rows, LEAST_CANDIDATES);
  const chanceAlone = (index: number) =>
    sum(columns[index].frequencies.map((p, token) => p * (shares.get(index)?.[token] ?? 1)));
  const drawn = new Map<number, Int32Array>();
  const candidates = predictor.emptyBlock(count);
  let [chance, chanceIfUnrelated] = [1, 1];

  for (const [index, allowed] of [...shares].sort(([a], [b]) => chanceAlone(a) - chanceAlone(b))) {
    const { size } = columns[index];
    const { probabilities, groupOf, groups } = await predictor.predict(candidates, index, indices(count));
    const odds = Float64Array.from(probabilities, (p, i) => p * allowed[i % size]);
    const chances = Float64Array.from({ length: groups }, (_, group) =>
      sum(odds.subarray(group * size, (group + 1) * size)),
    );
    const running = cumulative(Float64Array.from(groupOf, (group) => chances[group]));
    chance *= running[count] / count;
    chanceIfUnrelated *= chanceAlone(index);

    const start = random.uniform();
    const parents = random.shuffle(
      indices(count).map((i) => countAtMost(running, ((i + start) / count) * running[count]) - 1),
    );
    for (const [earlier, codes] of drawn)
      drawn.set(
        earlier,
        Int32Array.from(parents, (parent) => codes[parent]),
      );
    const codeAfter = (parent: number) => {
      const token = random.weighted(odds, groupOf[parent] * size, size);
      return token * STEPS + (columns[index].hasSteps(token) ? random.integer(STEPS) : 0);
    };
    drawn.set(index, Int32Array.from(parents, codeAfter));
    for (const [column, codes] of drawn) for (let row = 0; row < count; row++) candidates.set(row, column, codes[row]);
  }

  const expectedRows = chance * columns[0].bins.domain.totalMass;
  if (expectedRows < 2 && chance < 0.03 * chanceIfUnrelated) {
    const names = [...shares.keys()].map((index) => `"${columns[index].bins.domain.data.name}"`).join(', ');
    throw new InputError(`The conditions on ${names} hardly ever hold together in the real table. Loosen one of them.`);
  }
  return drawn;
}
