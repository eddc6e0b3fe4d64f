import { countCodes, cumulative, indices } from '../../../math/arrays.js';
import { addScaled, dot } from '../../../math/lbfgs.js';
import { multiply } from '../../../math/long-vectors.js';
import type { Random } from '../../../math/random.js';
import { sortByKey } from '../../../math/sorting.js';
import { COMMON_PEOPLE } from '../../../schema/feature.js';
import type { Owners } from '../../../schema/people/people.js';
import { type BinnedColumn, MAX_BINS } from '../../../trees/bins.js';
import { Grower } from '../../../trees/grower.js';
import { leafCount, leavesOf, type Tree } from '../../../trees/tree.js';
import { type TokenColumn, tokenOf } from '../columns.js';
import type { PerToken } from './regression.js';

/** Each pair of trees splits the people in halves between them, so every row has this many trees that never saw it. */
const PAIRS = 12;
const QUICK_PAIRS = 2;
/** A leaf holds at least five people, and more in a large table, where so many leaves would only cost time. */
const MOST_LEAVES = 300;
const MOST_DEPTH = 20;
/** A token's odds are its votes over its frequency. This is added to them before the logarithm. */
const FLOOR = 0.2;
/** The share of a row's typical odds that counts as half a presence: in the token's own bin, and in those around it. */
const HALF_PRESENT = { own: 0.15, near: 0.08 };
/** Gives the two saturating logits about the range of the logarithm. */
const SATURATION = 3;

interface Member {
  readonly tree: Tree;
  /** The tokens and shares of the rows that it was grown on, leaf by leaf, and where each leaf starts. */
  readonly tokens: Int32Array;
  readonly shares: Float64Array;
  readonly starts: Float64Array;
}

/**
 * A random forest for the whole distribution of a column (Meinshausen 2006), which finds what a regression has no term
 * for. A person weighs 1 however many rows they have.
 */
export class Forest {
  /** For the real rows, each from the trees that never saw its person. */
  readonly votes: PerToken;
  private readonly members: Member[] = [];

  constructor(
    private readonly column: TokenColumn,
    tokens: Int32Array,
    predictors: readonly BinnedColumn[],
    { ids, count }: Owners,
    random: Random,
    private readonly pairs = PAIRS,
  ) {
    const minWeight = Math.max(COMMON_PEOPLE, count / 2 / MOST_LEAVES);
    const grower = new Grower(predictors, ids.length, { maxDepth: MOST_DEPTH, minWeight, minGain: 1e-6, penalty: 0 });
    const sizes = countCodes(ids, count);
    this.votes = this.noVotes(ids.length);
    const all = indices(ids.length);
    for (let pair = 0; pair < this.pairs; pair++) {
      const places = random.choose(count);
      const halves = [0, 1].map((half) => all.filter((row) => places[ids[row]] % 2 === half));
      for (const [half, seen] of halves.entries()) {
        const target = randomTarget(column, pair, random);
        const [weights, values] = [new Float64Array(ids.length), new Float64Array(ids.length)];
        for (const row of seen) {
          weights[row] = 1 / sizes[ids[row]];
          values[row] = weights[row] * target[tokens[row]];
        }
        const { tree, leaves } = grower.grow({ weights, values });
        const member = memberOf(tree, leaves, seen, tokens, weights, column.size);
        this.members.push(member);
        vote(this.votes, member, leaves, halves[1 - half]);
      }
    }
  }

  outOfBag(): PerToken[] {
    return this.logitsOf(this.votes);
  }

  /** Logits for new rows. Each asks one tree of every pair, so that they are as noisy as those of the real rows. */
  predict(predictors: readonly BinnedColumn[], rows: number, random: Random): PerToken[] {
    const votes = this.noVotes(rows);
    const all = indices(rows);
    for (let pair = 0; pair < this.pairs; pair++) {
      const member = this.members[2 * pair + random.integer(2)];
      vote(votes, member, leavesOf(member.tree, predictors, rows), all);
    }
    return this.logitsOf(votes);
  }

  private noVotes(rows: number): PerToken {
    return Array.from({ length: this.column.size }, () => new Float64Array(rows));
  }

  /**
   * Three readings of the votes for a regression to weigh: their logarithm, and whether they are present in the token and
   * in the bins around it. The last two can rule tokens out without sharpening the noise among the others.
   */
  private logitsOf(votes: PerToken): PerToken[] {
    const { column } = this;
    const typical = new Float64Array(votes[0].length);
    for (const [token, own] of votes.entries())
      addScaled(typical, multiply(own, own), 1 / (this.pairs ** 2 * column.frequencies[token]));
    const readings = votes.map((own, token) => {
      const near = [token - 1, token + 1].map((other) =>
        column.hasSteps(token) && other >= 0 && column.hasSteps(other) ? other : token,
      );
      const [below, above] = near.map((index) => votes[index]);
      const [a, b, c] = [token, ...near].map((index) => 1 / (this.pairs * column.frequencies[index]));
      const [logarithm, inOwn, inNear] = [0, 1, 2].map(() => new Float64Array(own.length));
      for (let row = 0; row < own.length; row++) {
        const odds = a * own[row];
        const blurred = (odds + b * below[row] + c * above[row]) / 3;
        if (blurred === 0) continue;
        logarithm[row] = Math.log(1 + blurred / FLOOR);
        inOwn[row] = presence(odds / (HALF_PRESENT.own * typical[row]));
        inNear[row] = presence(blurred / (HALF_PRESENT.near * typical[row]));
      }
      return [logarithm, inOwn, inNear];
    });
    return readings[0].map((_, reading) => readings.map((ofToken) => ofToken[reading]));
  }
}

/** The share of the errors of guessing a token by its frequency that a few trees avoid, on people whom they never saw. */
export function skillOf(
  column: TokenColumn,
  tokens: Int32Array,
  predictors: readonly BinnedColumn[],
  groups: Owners,
  random: Random,
): number {
  const { votes } = new Forest(column, tokens, predictors, groups, random, QUICK_PAIRS);
  const right = tokens.reduce((total, token, row) => total + votes[token][row], 0) / (QUICK_PAIRS * tokens.length);
  const byChance = dot(column.frequencies, column.frequencies);
  return (right - byChance) / (1 - byChance);
}

/** A column's cells as trees split them. Beyond the bins that a tree has, neighbouring tokens share one. */
export function predictorOf({ ordered, size, bins }: TokenColumn, codes: Int32Array): BinnedColumn {
  const used = ordered ? bins.numberCount : size;
  const count = Math.min(used, MAX_BINS - 1);
  const cells = new Uint8Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    const token = tokenOf(codes[row]);
    if (token < used) cells[row] = 1 + Math.floor((token * count) / used);
  }
  return { ordered, size: count + 1, bins: cells };
}

/**
 * Each tree predicts one random function of the token (Joly et al. 2014), which is far cheaper than predicting all
 * tokens. For numbers it is the score or a wave over it, while labels and heaps get random levels.
 */
function randomTarget(column: TokenColumn, pair: number, random: Random): Float64Array {
  const { ordered, frequencies, scores, bins } = column;
  const phase = 2 * Math.PI * random.uniform();
  return frequencies.map((frequency, token) => {
    if (!ordered || token >= bins.numberCount) return random.normal();
    const score = column.meanOf(scores, token);
    if (pair % 2 === 0) return score;
    return Math.cos(1.5 * score + phase) + (column.hasSteps(token) ? 0 : Math.sqrt(frequency) * 2 * random.normal());
  });
}

function presence(ratio: number): number {
  return (SATURATION * ratio * ratio) / (1 + ratio * ratio);
}

function memberOf(
  tree: Tree,
  leaves: Int32Array,
  seen: Uint32Array,
  cells: Int32Array,
  weights: Float64Array,
  size: number,
): Member {
  const count = leafCount(tree);
  const [totals, lengths] = [new Float64Array(count), new Int32Array(count)];
  for (const row of seen) totals[leaves[row]] += weights[row];
  const [tokens, shares] = [new Int32Array(seen.length), new Float64Array(seen.length)];
  let [at, lastLeaf] = [-1, -1];
  for (const row of sortByKey(sortByKey(seen, cells, size), leaves, count)) {
    if (leaves[row] !== lastLeaf || cells[row] !== tokens[at]) {
      lastLeaf = leaves[row];
      lengths[lastLeaf]++;
      tokens[++at] = cells[row];
    }
    shares[at] += weights[row] / totals[lastLeaf];
  }
  return { tree, tokens, shares, starts: cumulative(lengths) };
}

function vote(votes: PerToken, { tokens, shares, starts }: Member, leaves: Int32Array, rows: Uint32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    for (let at = starts[leaves[row]] | 0, end = starts[leaves[row] + 1]; at < end; at++)
      votes[tokens[at]][row] += shares[at];
  }
}
