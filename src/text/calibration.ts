import type { TaskOptions } from '../base/task.js';
import { continuation } from '../language/continuation.js';
import { openDecoder } from '../language/decoder.js';
import type { Sizes } from '../language/transformer.js';
import { clamp, countCodes, indices, sum } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import type { SavedWeights } from '../nn/weights.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { peoplePerCode, takePeople } from '../schema/people/people.js';
import { END, WITHHELD } from './pieces.js';
import { EVERY_TEXT, type Tilts, tilted, tiltFactors, tiltKeys } from './tilts.js';
import type { TextData } from './training.js';

const ROUNDS = 3;
/** A round writes this share of the tokens that training read, so that its cost follows the effort. */
const ROUND = { share: 0.02, leastTokens: 2000, mostTokens: 50_000 };
/** Fewer written texts say too little about a bin. */
const LEAST_TEXTS = 20;
/** Added to both counts of a ratio, so that small ones move little. */
const PRIOR_COUNT = 3;
/** A word that only ever follows another cannot be made commoner by itself, and must not be pushed out of its place. */
const MOST_TILT = 1;

interface Network {
  readonly sizes: Sizes;
  readonly weights: SavedWeights;
  /** How many tokens it was trained on. */
  readonly read: number;
}

/**
 * Finds the tilts with which the network writes each token as often as the real texts have it, overall and in each bin
 * of the context. By itself it is off by a fifth even for common words, and blurs what tells the bins apart. No count
 * of under five people is used.
 */
export async function calibrate(data: TextData, network: Network, random: Random, task: TaskOptions): Promise<Tilts> {
  const { pieces, column } = data;
  const { positions } = network.sizes;
  const texts = data.sequences.map(({ tokens }) => Array.from(tokens).slice(1, positions + 1));
  const keys = texts.map((_, row) => tiltKeys(data.vectorAt(row)));
  const wanted = clamp(ROUND.share * network.read, ROUND.leastTokens, ROUND.mostTokens);
  const count = Math.ceil((wanted * texts.length) / sum(texts.map(({ length }) => length)));
  const rows = Array.from(indices(count), (index) => index % texts.length);

  // The overall counts come last, so that they are met best.
  const bins = [...new Set(keys.flat()).difference(new Set([EVERY_TEXT])), EVERY_TEXT].flatMap((key) => {
    const written = [...rows.keys()].filter((index) => keys[rows[index]].includes(key));
    if (written.length < LEAST_TEXTS) return [];
    const real = [...texts.keys()].filter((row) => keys[row].includes(key));
    return { key, written, scale: real.length / written.length, targets: commonCounts(data, texts, real) };
  });
  const tilts: Tilts = Object.fromEntries(bins.map(({ key }) => [key, new Float32Array(pieces.length)]));

  const decoder = await openDecoder(network, 1, task);
  try {
    for (let round = 0; round < ROUNDS; round++) {
      task.onProgress?.({ id: 'training', stage: `Calibrating the text of ${column}`, done: round, total: ROUNDS });
      const factorsFor = tiltFactors(pieces, tilts);
      // Adding up probabilities gives far steadier counts than the drawn tokens would.
      const expected = rows.map(() => new Float32Array(pieces.length));
      const jobs = rows.values().map((row, index) => {
        const condition = data.vectorAt(row);
        const script = continuation({ prompt: [END], end: END, limit: positions, random: random.fork() });
        const onStep = (weights: Float32Array) => addScaled(expected[index], weights, 1 / sum(weights));
        return { condition, script: tilted(script, factorsFor(condition), onStep) };
      });
      await decoder.run(jobs);
      for (const { key, written, scale, targets } of bins) {
        const own = written.map((index) => expected[index]);
        fitBin(tilts[key], own, scale, targets);
      }
    }
  } finally {
    await decoder.release();
  }
  return tilts;
}

/** One step of iterative proportional fitting. It changes the tilts, and the texts' expected counts to match. */
function fitBin(tilts: Float32Array, expected: readonly Float32Array[], scale: number, targets: Float64Array): void {
  const counts = new Float32Array(tilts.length);
  for (const own of expected) addScaled(counts, own, scale);
  const factors = counts.map((count, token) => {
    if (token === END || token === WITHHELD) return 1;
    // Of a rare token it is known only that it is rare.
    const target = Number.isNaN(targets[token]) ? Math.min(count, COMMON_PEOPLE - 1) : targets[token];
    const before = tilts[token];
    tilts[token] = clamp(before + Math.log((target + PRIOR_COUNT) / (count + PRIOR_COUNT)), -MOST_TILT, MOST_TILT);
    return Math.exp(tilts[token] - before);
  });
  for (const own of expected) for (let token = 0; token < own.length; token++) own[token] *= factors[token];
}

/** How often some texts have each token, or NaN if under five people do. */
function commonCounts({ pieces, people }: TextData, texts: readonly number[][], rows: readonly number[]): Float64Array {
  const tokens = rows.flatMap((row) => texts[row]);
  const writers = takePeople(
    people,
    rows.flatMap((row) => texts[row].map(() => row)),
  );
  const holders = peoplePerCode(tokens, pieces.length, writers);
  return countCodes(tokens, pieces.length).map((count, token) => (holders[token] < COMMON_PEOPLE ? Number.NaN : count));
}

function addScaled(totals: Float32Array, values: Float32Array, scale: number): void {
  for (let token = 0; token < totals.length; token++) totals[token] += scale * values[token];
}
