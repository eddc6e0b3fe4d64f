// Checks the real DistilGPT-2, in the folder that is named: its tokens, its logits and a short fine-tuning.
import assert from 'node:assert/strict';
import { fit } from '../dist/index.js';
import { PackedBatch } from '../dist/language/packing.js';
import { openPretrained } from '../dist/language/pretrained.js';
import { nextTokenLogits } from '../dist/language/transformer.js';
import { compile } from '../dist/nn/program.js';
import { Weights } from '../dist/nn/weights.js';

const TEXT = 'age is 39, workclass is State-gov, education is Bachelors, city is Zürich 北京, income is <=50K';
// By PyTorch 2.13 and transformers 5.27: the text's tokens, and the logit of each after those before it.
const IDS = [
  496, 318, 5014, 11, 670, 4871, 318, 1812, 12, 9567, 11, 3707, 318, 347, 9636, 669, 11, 1748, 318, 1168, 9116, 7527,
  10263, 234, 245, 12859, 105, 11, 3739, 318, 19841, 1120, 42,
];
const LOGITS = [
  -29.8892, -58.3497, -38.1982, -39.1831, -61.1832, -52.9451, -80.7681, -51.5687, -55.8401, -54.9418, -48.4275,
  -43.6373, -54.9939, -45.5525, -33.0916, -38.4851, -53.7831, -40.5733, -63.1096, -65.0654, -33.0089, -27.8153,
  -35.8545, -32.7756, -43.5757, -28.7812, -42.326, -54.0207, -48.1061, -66.0597, -68.849, -39.7272,
];

const languageModel = process.argv[2];
const pretrained = await openPretrained(languageModel);
assert.deepEqual(pretrained.encode(TEXT), IDS);
const { sizes, weights } = await pretrained.read({ vocabulary: IDS.map((id) => [id]), positions: LOGITS.length });
const batch = new PackedBatch(sizes, 1, sizes.positions);
const outputs = { logits: nextTokenLogits(new Weights(weights), sizes, batch.inputs, batch) };
const program = await compile({ inputs: batch.inputs, outputs }, {});
const { logits } = await program.run(batch.fill([[{ tokens: [...IDS.keys()] }]])).finally(program.release);
const difference = Math.max(...LOGITS.map((logit, place) => Math.abs(logits[place * IDS.length + place + 1] - logit)));
console.log(`Largest difference from PyTorch's logits: ${difference.toPrecision(2)} (at most 0.001)`);
assert.ok(difference <= 1e-3);

const CAPITALS = { France: 'Paris', Japan: 'Tokyo', Kenya: 'Nairobi', Peru: 'Lima' };
const real = Array(60)
  .fill(Object.entries(CAPITALS).map(([country, city]) => ({ country, city })))
  .flat();
const model = await fit(real, {
  model: 'great',
  languageModel,
  effort: 'quick',
  schema: { findRules: false },
  seed: 1,
});
const drawn = (await model.sample({ rows: 100, seed: 1 })).toRows();
const right = drawn.filter(({ country, city }) => CAPITALS[country] === city).length;
console.log(`Rows with their own country's capital: ${right} of 100 (at least 85; 25 by chance)`);
assert.ok(right >= 85);
