import { cumulative, indices, sum, take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import { conditionsApart, holdTogether } from '../shared/joint-conditions.js';
import type { TokenColumn } from './columns.js';
import type { Network } from './network.js';
import { drawCode, type Predictor } from './predictor.js';
import type { RowBlock } from './row-block.js';

/** For each constrained column, how much of each token is allowed. */
type Shares = ReadonlyMap<number, Float64Array>;

/** Fewer candidates than this would bias the joint distribution. */
const LEAST_CANDIDATES = 16_384;
/** A row with its own context has its own candidates. Their bias falls with their number, and the cost rises. */
const OWN_CANDIDATES = 32;
/** Weights that leave fewer of the candidates effective would make rows too alike. */
const LEAST_EFFECTIVE = 0.03;

/**
 * Codes for the constrained columns in each row of `block`, from their joint distribution given that all lie within
 * their sets, and given the block's context.
 *
 * With `withPlainColumns`, the first columns of the drawing order are drawn along with them, and before them, since the
 * network knows that direction far better. They are coarse enough for rows to share them anyway.
 */
export async function drawConstrained(
  predictor: Predictor,
  network: Network,
  shares: Shares,
  { block, random, withPlainColumns }: { block: RowBlock; random: Random; withPlainColumns: boolean },
): Promise<Map<number, Int32Array>> {
  const { columns, context } = network;
  const chanceAlone = (index: number) =>
    sum(columns[index].frequencies.map((p, token) => p * (shares.get(index)?.[token] ?? 1)));
  const constrained = [...shares.keys()].sort((a, b) => chanceAlone(a) - chanceAlone(b));
  const order = [...network.order];
  const entropies = cumulative(order.map((index) => columns[index].entropy));
  const leadFor = (candidates: number) => (withPlainColumns ? countAtMost(entropies, Math.log(candidates)) - 1 : 0);
  const turnsAfter = (lead: number) => [...new Set([...order.slice(0, lead), ...constrained])];
  if (context.length > 0) {
    const turns = turnsAfter(leadFor(OWN_CANDIDATES / 2));
    // Columns after the last condition need no candidates, and nor does a condition that comes first.
    const needed = turns.slice(0, turns.findLastIndex((index) => shares.has(index)) + 1);
    return needed.length > 1 ? drawForEachRow(predictor, network, shares, needed, block, random) : new Map();
  }

  const count = Math.max(block.rows, LEAST_CANDIDATES);
  for (let lead = leadFor(LEAST_CANDIDATES); ; lead = Math.floor(lead / 2)) {
    const candidates = { block: predictor.emptyBlock(count), peers: count };
    const turns = turnsAfter(lead);
    const { drawn, chance, effective } = await drawWeighted(predictor, columns, shares, turns, candidates, random);
    if (lead > 0 && effective < LEAST_EFFECTIVE) continue;
    const chanceIfUnrelated = constrained.reduce((product, index) => product * chanceAlone(index), 1);
    const domains = constrained.map((index) => columns[index].bins.domain);
    if (holdTogether(domains, chance, chanceIfUnrelated)) return drawn;
    if (lead === 0) throw conditionsApart(domains);
  }
}

/** Gives each row its own candidates, which share its context, and keeps one of them. */
async function drawForEachRow(
  predictor: Predictor,
  { columns, layout }: Network,
  shares: Shares,
  turns: readonly number[],
  given: RowBlock,
  random: Random,
): Promise<Map<number, Int32Array>> {
  const kept = new Map(turns.map((index) => [index, new Int32Array(given.rows)]));
  const rowsAtOnce = LEAST_CANDIDATES / OWN_CANDIDATES;
  for (let first = 0; first < given.rows; first += rowsAtOnce) {
    const rows = Math.min(rowsAtOnce, given.rows - first);
    const block = predictor.emptyBlock(rows * OWN_CANDIDATES);
    for (let index = columns.length; index < layout.columns.length; index++) {
      for (let i = 0; i < block.rows; i++)
        block.set(i, index, given.get(first + Math.floor(i / OWN_CANDIDATES), index));
    }
    await drawWeighted(predictor, columns, shares, turns, { block, peers: OWN_CANDIDATES }, random);
    for (const [index, codes] of kept) {
      for (let row = 0; row < rows; row++) codes[first + row] = block.get(row * OWN_CANDIDATES, index);
    }
  }
  return kept;
}

/**
 * Draws columns in turn. A condition changes the odds of what was drawn before it, so the candidates are first
 * resampled by their chance of meeting it, within each run of `peers`. Also gives the chance of meeting all, and the
 * effective share of candidates.
 */
async function drawWeighted(
  predictor: Predictor,
  columns: readonly TokenColumn[],
  shares: Shares,
  turns: readonly number[],
  { block: candidates, peers }: { block: RowBlock; peers: number },
  random: Random,
) {
  const count = candidates.rows;
  const drawn = new Map<number, Int32Array>();
  const place = (index: number, codes: Int32Array) => {
    drawn.set(index, codes);
    for (let row = 0; row < count; row++) candidates.set(row, index, codes[row]);
  };
  let [chance, effective] = [1, 1];
  for (const index of turns) {
    const { size } = columns[index];
    const prediction = await predictor.predict(candidates, index, indices(count), shares.get(index));
    const { probabilities, groupOf } = prediction;
    const parents = indices(count);
    if (shares.has(index)) {
      const chances = Float64Array.from(groupOf, (group) =>
        sum(probabilities.subarray(group * size, (group + 1) * size)),
      );
      chance *= sum(chances) / count;
      effective *= sum(chances) ** 2 / sum(chances.map((weight) => weight ** 2)) / count;
      for (let first = 0; first < count; first += peers) {
        const running = cumulative(chances.subarray(first, first + peers));
        const start = random.uniform();
        const chosen = indices(peers).map(
          (i) => first + countAtMost(running, ((i + start) / peers) * running[peers]) - 1,
        );
        parents.set(random.shuffle(chosen), first);
      }
      for (const [earlier, codes] of drawn) place(earlier, take(codes, parents));
    }
    place(
      index,
      new Int32Array(parents).map((parent) => drawCode(columns[index], prediction, parent, random)),
    );
  }
  return { drawn, chance, effective };
}
