// Checks that fitting, sampling and evaluating on WebGPU give what they give on the CPU.
import assert from 'node:assert/strict';
import { evaluate, fit, readTable } from '../dist/index.js';

const table = await readTable('examples/patients.csv');
const real = table.toRows().slice(0, 300);
const onBoth = async (job) => [await job({ seed: 1, device: 'cpu' }), await job({ seed: 1, device: 'webgpu' })];

function assertAtMost(name, value, limit) {
  console.log(`${name}: ${value.toPrecision(2)} (at most ${limit})`);
  assert.ok(value <= limit, name);
}

const models = await onBoth((task) => fit(real, { ...task, settings: { steps: 30, width: 32, blocks: 1 } }));
const [cpuLoss, gpuLoss] = models.map(({ contents }) => contents.curve.at(-1).loss);
assertAtMost('Relative difference in the last training loss', Math.abs(gpuLoss / cpuLoss - 1), 0.001);

// Evening out would spread a single rounding difference over other rows.
const samples = await onBoth((task) => models[0].sample({ ...task, rows: 300, independent: true }));
const [cpuRows, gpuRows] = samples.map((sample) => sample.toRows().map((row) => JSON.stringify(row)));
assertAtMost('Share of sampled rows that differ', cpuRows.filter((row, i) => row !== gpuRows[i]).length / 300, 0.02);

const holdout = table.toRows().slice(300, 500);
const [cpu, gpu] = await onBoth((task) => evaluate(real, samples[0], { ...task, holdout }));
const differences = Object.entries(cpu.metrics).map(
  ([key, { value }]) => Math.abs(value - gpu.metrics[key].value) / Math.max(Math.abs(value), 1),
);
assertAtMost('Largest difference in a metric', Math.max(...differences), 0.01);
