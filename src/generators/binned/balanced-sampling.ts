import type { Positions } from '../../encode/domain.js';
import { clamp, countCodes, cumulative, sum } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { countAtMost, sortByKey } from '../../math/sorting.js';
import { MASKED } from '../shared/masking.js';
import { STEPS, type TokenColumn, tokenOf } from './columns.js';
import type { Prediction } from './predictor.js';
import type { RowBlock } from './row-block.js';

const BALANCING_ROUNDS = 6;
/** Balancing stops once this share of rows is misplaced. The draw itself makes up the rest. */
const BALANCED = 0.005;
/** Tokens are pooled into at most this many classes for the two-way counts. */
const MAX_CLASSES = 48;
/** Two-way counts are kept with at most this many other columns. */
const MAX_PARTNERS = 48;
/** A number has as many numbers among them as hold `cells` together. In a large block the rest cost much and gain little. */
const NUMBER_PARTNERS = { cells: 2 ** 17, least: 8 };
/** How hard one row of shortfall pulls: on a token's own count, and on all two-way counts together. */
const OWN_PULL = 0.5;
const PAIR_PULL = 1;

/**
 * Scales each token's probabilities, in place, so that the block's expected counts are about the stored frequencies.
 * Gives the share of rows by which each token still falls short.
 */
export function balance({ probabilities, groupOf, groups }: Prediction, frequencies: Float64Array): Float64Array {
  const size = frequencies.length;
  const members = countCodes(groupOf, groups);
  const weights = new Float64Array(size).fill(1);
  const shares = new Float64Array(size);
  for (let round = 0; ; round++) {
    shares.fill(0);
    for (let group = 0, start = 0; group < groups; group++, start += size) {
      let total = 0;
      for (let token = 0; token < size; token++) total += probabilities[start + token] *= weights[token];
      const scale = members[group] / groupOf.length / total;
      for (let token = 0; token < size; token++) shares[token] += probabilities[start + token] * scale;
    }
    const shortfalls = frequencies.map((frequency, token) => frequency - shares[token]);
    if (round === BALANCING_ROUNDS || sum(shortfalls.map(Math.abs)) < 2 * BALANCED) return shortfalls;
    for (let token = 0; token < size; token++) weights[token] = clamp(frequencies[token] / shares[token], 1 / 4, 4);
  }
}

/** Tokens pooled for two-way counts: numbers by their distance from the mean, and labels by themselves. */
export interface Classes {
  readonly ofToken: Uint8Array;
  readonly count: number;
  readonly ordered: boolean;
  /** Of the tokens. */
  readonly frequencies: Float64Array;
}

export function classesOf(column: TokenColumn): Classes {
  const { frequencies, bins, ordered } = column;
  const values = Array.from({ length: bins.numberCount }, (_, token) => column.meanOf(column.values, token));
  const share = bins.domain.numberMass / bins.domain.totalMass;
  const moment = (term: (value: number) => number) =>
    values.reduce((sum, value, token) => sum + (frequencies[token] * term(value)) / share, 0);
  const centre = moment((value) => value);
  const deviation = Math.sqrt(moment((value) => (value - centre) ** 2)) || 1;
  const pooled = bins.numberCount < bins.domain.numberPieces;
  const keys = Array.from(frequencies, (_, token) =>
    token < values.length && pooled ? `${Math.round((2 * (values[token] - centre)) / deviation)}` : token,
  );
  const distinct = [...new Set(keys)];
  const count = Math.min(distinct.length, MAX_CLASSES);
  return { ofToken: Uint8Array.from(keys, (key) => distinct.indexOf(key) % count), count, ordered, frequencies };
}

/**
 * Draws a token for every row of a block, tilting each draw towards whatever has so far come up less often than
 * expected: the token itself, and its class beside the row's class in each other column. The tilts average to nothing,
 * but one-way and two-way counts lose most of their sampling noise.
 */
export function drawBalanced(
  prediction: Prediction,
  column: number,
  block: RowBlock,
  classes: readonly Classes[],
  random: Random,
): Int32Array {
  const { probabilities, groupOf } = prediction;
  const { ofToken, count, frequencies, ordered } = classes[column];
  const shortfalls = balance(prediction, frequencies);
  const nearest = [...classes.keys()]
    .filter((index) => index !== column && block.get(0, index) !== MASKED)
    .sort((a, b) => Math.abs(a - column) - Math.abs(b - column));
  const numbers = ordered ? nearest.filter((index) => classes[index].ordered) : [];
  const spared = numbers.slice(Math.max(NUMBER_PARTNERS.cells / block.rows, NUMBER_PARTNERS.least));
  const partners = nearest.filter((index) => !spared.includes(index)).slice(0, MAX_PARTNERS);
  const pairs = new PairTilts(block, partners, classes, count);
  const own = new TokenTilts(ofToken, shortfalls);
  const tokens = new Int32Array(groupOf.length);
  for (let row = 0; row < tokens.length; row++) {
    pairs.read(row);
    tokens[row] = own.draw(probabilities, groupOf[row] * ofToken.length, pairs, random);
    pairs.update();
  }
  return tokens;
}

/** How far each token of a column has fallen short so far. */
class TokenTilts {
  private readonly tilts: Float64Array;
  private readonly running: Float64Array;

  constructor(
    private readonly ofToken: Uint8Array,
    private readonly shortfalls: Float64Array,
  ) {
    this.tilts = new Float64Array(ofToken.length);
    this.running = new Float64Array(ofToken.length);
  }

  /** Draws from the probabilities at `start`, and leaves each class's expected less its drawn count in `residuals`. */
  draw(probabilities: Float32Array, start: number, { ofRow, residuals }: PairTilts, random: Random): number {
    const { ofToken, shortfalls, tilts, running } = this;
    const size = ofToken.length;
    let total = 0;
    let odds = 0;
    for (let token = 0; token < size; token++) {
      const probability = probabilities[start + token];
      total += probability;
      odds += probability * gentleExp(tilts[token] + ofRow[ofToken[token]]);
      running[token] = odds;
    }
    const drawn = countAtMost(running, random.uniform() * odds);
    const scale = 1 / total;
    for (let token = 0; token < size; token++) {
      const expected = probabilities[start + token] * scale;
      tilts[token] += OWN_PULL * (expected + shortfalls[token]);
      residuals[ofToken[token]] += expected;
    }
    tilts[drawn] -= OWN_PULL;
    residuals[ofToken[drawn]]--;
    return drawn;
  }
}

/** How far each class of a column has fallen short beside each class of its partners. Loops take four classes at a time. */
class PairTilts {
  /** The tilt towards each class in the row that was read. */
  readonly ofRow: Float64Array;
  readonly residuals: Float64Array;
  /** [classes of all partners, classes] */
  private readonly tilts: Float64Array;
  private readonly partners: Int32Array;
  /** [partners, `tokens`]: where the tilts beside each of a partner's tokens start. */
  private readonly starts: Int32Array;
  private readonly tokens: number;
  /** The same for the row that was read. */
  private readonly places: Int32Array;
  private readonly pull: number;

  constructor(
    private readonly block: RowBlock,
    partners: readonly number[],
    classes: readonly Classes[],
    count: number,
  ) {
    const width = 4 * Math.ceil(count / 4);
    const firsts = cumulative(partners.map((index) => classes[index].count));
    this.tokens = Math.max(0, ...partners.map((index) => classes[index].ofToken.length));
    this.starts = new Int32Array(partners.length * this.tokens);
    for (const [i, index] of partners.entries()) {
      for (const [token, own] of classes[index].ofToken.entries())
        this.starts[i * this.tokens + token] = (firsts[i] + own) * width;
    }
    this.partners = Int32Array.from(partners);
    this.places = new Int32Array(partners.length);
    this.tilts = new Float64Array(firsts[partners.length] * width);
    this.ofRow = new Float64Array(width);
    this.residuals = new Float64Array(width);
    this.pull = PAIR_PULL / Math.max(partners.length, 2);
  }

  read(row: number): void {
    const { block, partners, starts, tokens, places, tilts, ofRow } = this;
    for (let i = 0; i < places.length; i++) places[i] = starts[i * tokens + tokenOf(block.get(row, partners[i]))];
    for (let first = 0; first < ofRow.length; first += 4) {
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      for (let i = 0; i < places.length; i++) {
        const at = places[i] + first;
        a += tilts[at];
        b += tilts[at + 1];
        c += tilts[at + 2];
        d += tilts[at + 3];
      }
      ofRow[first] = a;
      ofRow[first + 1] = b;
      ofRow[first + 2] = c;
      ofRow[first + 3] = d;
    }
  }

  /** Takes in the `residuals` of the row that was read, and clears them. */
  update(): void {
    const { places, tilts, residuals, pull } = this;
    for (let first = 0; first < residuals.length; first += 4) {
      const a = pull * residuals[first];
      const b = pull * residuals[first + 1];
      const c = pull * residuals[first + 2];
      const d = pull * residuals[first + 3];
      for (let i = 0; i < places.length; i++) {
        const at = places[i] + first;
        tilts[at] += a;
        tilts[at + 1] += b;
        tilts[at + 2] += c;
        tilts[at + 3] += d;
      }
    }
    for (let i = 0; i < residuals.length; i++) residuals[i] = 0;
  }
}

/**
 * Places cells inside their tokens. The cells of each stretch of numbers keep their order but are spread evenly over it.
 * Exact values and labels end a stretch, so no cell becomes one or ceases to be one.
 */
export function stratifiedPositions(column: TokenColumn, codes: Int32Array, random: Random): Positions {
  const { bins } = column;
  const positions = new Float64Array(codes.length);
  const rows = sortByKey(random.choose(codes.length), codes, column.size * STEPS);
  const counts = countCodes(codes, column.size * STEPS);
  for (let first = 0, end = 1, next = 0; first < column.size; first = end++) {
    while (column.hasSteps(first) && column.hasSteps(end)) end++;
    const count = sum(counts.subarray(first * STEPS, end * STEPS));
    const [start, stride] = [bins.massBefore(first), (bins.massBefore(end) - bins.massBefore(first)) / count];
    for (let rank = 0, token = first; rank < count; rank++) {
      const mass = start + (rank + random.uniform()) * stride;
      while (token + 1 < end && mass >= bins.massBefore(token + 1)) token++;
      positions[rows[next++]] = bins.positionAt(mass, token, token + 1);
    }
  }
  return positions;
}

/** Like `exp` near 0, but growing only linearly, so that no tilt makes an implausible token likely. */
function gentleExp(x: number): number {
  return x + Math.sqrt(1 + x * x);
}
