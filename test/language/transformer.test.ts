import { expect, test } from 'vitest';
import { continuation } from '../../src/language/continuation.js';
import { openDecoder } from '../../src/language/decoder.js';
import { PackedBatch, pack } from '../../src/language/packing.js';
import { trainTransformer } from '../../src/language/training.js';
import { nextTokenLogits } from '../../src/language/transformer.js';
import { Random } from '../../src/math/random.js';
import { compile } from '../../src/nn/program.js';
import { Weights } from '../../src/nn/weights.js';

const task = { threads: 1 };
const [START, END] = [0, 1];
const sizes = { vocabulary: 8, positions: 12, width: 16, layers: 2, heads: 2, conditions: 2 };
const conditionOf = (kind) => [kind, 1 - kind];

/** The condition says whether 2 or 3 comes first. Then comes 4 or 5 at random, and 6 as often as that says, less 3. */
function sentence(kind, coin) {
  return { tokens: [START, 2 + kind, 4 + coin, ...Array(1 + coin).fill(6), END], condition: conditionOf(kind) };
}
const sequences = Array.from({ length: 40 }, (_, i) => sentence(i % 2, Number(i % 8 < 2)));
const plan = { sizes, sequences, batchTokens: 240, steps: 80, rate: 0.01 };

const options = { ...plan, muonRate: 0.02, dropout: 0.02, heldOut: sequences, random: new Random(1) };
const model = { sizes, ...(await trainTransformer(options, task)) };

async function sample(from, seeds, options = {}, threads = 1) {
  const decoder = await openDecoder(from, 1, { threads });
  const jobs = seeds.map((seed) => ({
    condition: conditionOf(seed % 2),
    script: continuation({ prompt: [START], end: END, limit: 12, random: new Random(seed), ...options }),
  }));
  return decoder.run(jobs).finally(decoder.release);
}
const seeds = Array.from({ length: 400 }, (_, seed) => seed);

test('the loss falls to the entropy of the language', () => {
  const entropy = -(0.25 * Math.log(0.25) + 0.75 * Math.log(0.75)) / 4.25;
  expect(model.curve.at(-1).heldOut).toBeGreaterThan(entropy - 1e-4);
  expect(model.curve.at(-1).heldOut).toBeLessThan(entropy + 0.02);
});

test('samples follow their condition, their own past and the true shares', async () => {
  const written = await sample(model, seeds);
  const right = written.filter(
    ({ tokens }, seed) => `${[START, ...tokens, END]}` === `${sentence(seed % 2, Number(tokens[1] === 5)).tokens}`,
  );
  expect(right.length).toBeGreaterThan(380);
  expect(Math.abs(written.filter(({ tokens }) => tokens[1] === 5).length - 100)).toBeLessThan(30);
});

test('a refused token is never written, and refusing all ends the sequence', async () => {
  const written = await sample(model, seeds, { allowed: (token) => token !== 4 });
  expect(written.flatMap(({ tokens }) => tokens)).not.toContain(4);
  expect(await sample(model, [0], { allowed: () => false })).toEqual([{ tokens: [], ended: false }]);
});

test('cached steps give what a packed batch gives, whatever runs beside them', async () => {
  const batch = new PackedBatch(sizes, 1, 12);
  const shares = nextTokenLogits(new Weights(model.weights), sizes, batch.inputs, batch).softmax();
  const program = await compile({ inputs: batch.inputs, outputs: { shares } }, task);
  const odd = { tokens: [START, 7, 3, 5, 2, END], condition: [0.5, 2] };
  const packed = (await program.run(batch.fill([[sentence(0, 1), odd]]))).shares.subarray(9 * 8, 10 * 8);

  function* after(tokens) {
    return (yield tokens).slice();
  }
  const stepwise = async (others, threads) => {
    const decoder = await openDecoder(model, 1, { threads });
    const jobs = seeds.slice(0, others).map((seed) => ({ script: after(Array(1 + (seed % 11)).fill(seed % 8)) }));
    jobs.push({ script: after(odd.tokens.slice(0, -1)), condition: odd.condition });
    return (await decoder.run(jobs)).at(-1);
  };
  const alone = await stepwise(0, 1);
  for (const [token, share] of alone.entries()) expect(Math.log(share)).toBeCloseTo(Math.log(packed[token]), 3);
  expect(await stepwise(150, 2)).toEqual(alone);
});

test('low-rank training learns a new language, and skips tokens without weight', async () => {
  const turned = [{ tokens: [START, 7, 5, 3, 2, END], weights: [0, 0, 1, 1, 1, 1], condition: conditionOf(0) }];
  const options = { ...plan, sequences: turned, start: model.weights, rank: 2, random: new Random(2) };
  const tuned = { sizes, ...(await trainTransformer(options, task)) };
  expect(Object.keys(tuned.weights)).toEqual(Object.keys(model.weights));
  expect((await sample(tuned, [0], { prompt: [START, 7] }))[0].tokens).toEqual([5, 3, 2]);
  expect((await sample(tuned, [0]))[0].tokens[0]).not.toBe(7);
});

test('a token is learned no further than its floor', async () => {
  const floored = [{ tokens: [START, 2, END], floors: [0, 1.5, 0] }];
  const options = { ...plan, sequences: floored, heldOut: floored, steps: 40, rate: 0.003, random: new Random(4) };
  const { curve } = await trainTransformer(options, task);
  expect(curve.at(-1).loss).toBeGreaterThanOrEqual(0.75);
  expect(curve.at(-1).heldOut).toBeLessThan(curve.at(-1).loss);
});

test('packing uses each sequence once, overfills no lane and wastes little', () => {
  const random = new Random(3);
  const many = Array.from({ length: 500 }, () => ({ tokens: Array(2 + random.integer(40)) }));
  const lanes = pack(many, 40);
  const loads = lanes.map((lane) => lane.reduce((total, index) => total + many[index].tokens.length - 1, 0));
  expect(lanes.flat().sort((a, b) => a - b)).toEqual([...many.keys()]);
  expect(Math.max(...loads)).toBeLessThanOrEqual(40);
  expect(loads.reduce((a, b) => a + b) / lanes.length).toBeGreaterThan(38);
});
