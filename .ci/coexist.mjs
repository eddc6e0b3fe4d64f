// Samples a model in a process that also runs onnxruntime-node: node coexist.mjs ORDER MODEL OUTPUT
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const [order, modelPath, output] = process.argv.slice(2);
/** An ONNX model of y = Neg(x), for two floats. */
const NEGATE = Buffer.from(
  'CAg6MgoLCgF4EgF5IgNOZWcSAWdaDwoBeBIKCggIARIECgIIAmIPCgF5EgoKCAgBEgQKAggCQgIQDQ==',
  'base64',
);

async function ours() {
  const { loadModel, writeTable } = await import('synthloom');
  await writeTable(output, await (await loadModel(modelPath)).sample({ rows: 200, seed: 1, threads: 1 }));
  assert.match(readFileSync('/proc/self/maps', 'utf8'), /libsynthloomrt/);
}

async function theirs() {
  // The application turns off the telemetry of its own copy. Ours must not depend on that.
  const wasSet = process.env.ORT_DISABLE_TELEMETRY !== undefined;
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const { InferenceSession, Tensor } = (await import('onnxruntime-node')).default;
  const session = await InferenceSession.create(NEGATE);
  if (!wasSet) delete process.env.ORT_DISABLE_TELEMETRY;
  const { y } = await session.run({ x: new Tensor(Float32Array.of(1, -2), [2]) });
  assert.deepEqual([...y.data], [-1, 2]);
  assert.match(readFileSync('/proc/self/maps', 'utf8'), /libonnxruntime/);
}

const ORDERS = { alone: [ours], 'ours-first': [ours, theirs, ours], 'theirs-first': [theirs, ours, theirs] };
for (const run of ORDERS[order]) await run();
