import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { audit } from '../../src/api/audit.js';
import { evaluate } from '../../src/api/evaluate.js';
import { Random } from '../../src/math/random.js';
import { toOnnx } from '../../src/nn/onnx.js';
import { ANY } from '../../src/nn/shape.js';
import { input } from '../../src/nn/tensor.js';
import { QUICK } from './tables.js';

function normals(count: number, width: number, seed: number, change = (value: number, _axis: number) => value) {
  const random = new Random('normals', seed);
  const vector = () =>
    Array.from(random.normals(width), (value, axis) => [`v${axis}`, Number(change(value, axis).toFixed(4))]);
  return Array.from({ length: count }, () => Object.fromEntries(vector()));
}

describe('standard normal vectors in eight dimensions', () => {
  const [real, fresh] = [normals(1500, 8, 1), normals(1500, 8, 2)];

  test('score what simulations of the definitions give', async () => {
    const { metrics } = await evaluate(real, fresh, { ...QUICK, vectors: true });
    expect(metrics.authenticity.value).toBeCloseTo(0.6, 1);
    expect(metrics.alphaPrecision.value).toBeGreaterThan(0.94);
    expect(metrics.betaRecall.value).toBeGreaterThan(0.92);
    expect(metrics.density.value).toBeCloseTo(1, 0.7);
    // A kernel estimate falls a little short of the true mean log-density, −4·ln(2πe).
    expect(-4 * Math.log(2 * Math.PI * Math.E) - (metrics.parzenLogLikelihood.value ?? 0)).toBeCloseTo(0.6, 0);
    expect(metrics.shapeError.reason).toContain('not to vectors');
  });

  test('have the Fréchet distance of the closed form when shifted and stretched', async () => {
    const { metrics } = await evaluate(
      real,
      normals(1500, 8, 2, (value) => 2 * value + 3),
      { ...QUICK, vectors: true },
    );
    expect(metrics.frechetDistance.interval?.[0]).toBeLessThan(8 * (3 ** 2 + 1));
    expect(metrics.frechetDistance.interval?.[1]).toBeGreaterThan(8 * (3 ** 2 + 1));
    expect(metrics.wassersteinDistance.value).toBeGreaterThan(Math.sqrt(8 * 3 ** 2) - 0.3);
  });

  test('have a β-Recall of one half under the papers’ protocol, and of one when copied', async () => {
    const [some, others] = [real.slice(0, 700), fresh.slice(0, 700)];
    const options = { ...QUICK, protocol: 'paper', holdout: real.slice(800), sampleLimit: 100 } as const;
    expect((await evaluate(some, others, options)).metrics.betaRecall.value).toBeCloseTo(0.49, 0.8);
    const { metrics } = await evaluate(some, some, options);
    expect(metrics.betaRecall.value).toBeGreaterThan(0.99);
    expect(metrics.dcrShare.value).toBe(1);
  });

  test('show their faults in the one-class embedding', async () => {
    const faulty = [...real.slice(0, 300), ...normals(300, 8, 3, (value) => 4 * value)];
    const { metrics, notes } = await evaluate(real, faulty, { ...QUICK, vectors: true, embedding: 'one-class' });
    expect(notes.join()).not.toContain('one point');
    expect(metrics.alphaPrecision.reference).toBeGreaterThan(0.9);
    expect(metrics.alphaPrecision.value).toBeLessThan(0.7);
    expect(metrics.copiedShare.value).toBeCloseTo(0.5, 1);
  });
});

test('vectors must be complete', async () => {
  const holed = normals(30, 2, 2).with(4, { v0: 1, v1: null });
  await expect(evaluate(normals(30, 2, 1), holed, { vectors: true })).rejects.toThrow(
    'synthetic table, row 5 of column "v1"',
  );
});

test('images are compared by what a feature network sees', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'synthloom-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const network = join(folder, 'magnitudes.onnx');
  await writeFile(network, toOnnx([input([ANY, 1, 2, 2]).abs()], true).bytes);
  const real = normals(200, 4, 1).map((pixels, row) => ({ label: row % 3, ...pixels }));
  const negatives = normals(200, 4, 1, (value) => -value).map((pixels) => ({ label: 7, ...pixels }));
  expect((await evaluate(real, negatives, { ...QUICK, network })).metrics).toMatchObject({
    copiedShare: { value: 1 },
    exactCopies: { value: 0 },
  });
  await expect(evaluate(normals(30, 3, 1), normals(30, 3, 2), { network })).rejects.toThrow('takes 4 numbers a row');
  await writeFile(network, 'not a model');
  await expect(evaluate(real, negatives, { network })).rejects.toThrow('cannot be loaded as an ONNX model');
});

test('series are audited whole, in any order of rows', async () => {
  const waves = (count: number, seed: number, prefix: string) => {
    const random = new Random('waves', seed);
    return Array.from({ length: count }, (_, id) => {
      const [phase, size, level] = [6 * random.uniform(), 1 + random.uniform(), random.normal()];
      const step = (time: number) => ({
        id: prefix + id,
        time,
        x: Number((level + size * Math.sin(phase + time)).toFixed(3)),
      });
      return Array.from({ length: 3 + random.integer(2) }, (_, time) => step(time));
    }).flat();
  };
  const copies = waves(10, 1, 'copy');
  const nudged = waves(20, 1, 'near')
    .map((row) => ({ ...row, x: row.x + 0.002 }))
    .slice(copies.length);
  const rows = new Random(1).shuffle([...copies, ...nudged, ...waves(30, 2, 'new')]);
  const { findings } = await audit(waves(60, 1, 'real'), rows, { ...QUICK, series: { id: 'id', time: 'time' } });
  const reasons = (prefix: string) =>
    findings.filter((_, row) => rows[row].id.startsWith(prefix)).map((finding) => finding?.reason);
  expect(new Set(reasons('copy'))).toEqual(new Set(['copy']));
  expect(new Set(reasons('near'))).toEqual(new Set(['near-copy']));
  expect(reasons('new').filter(Boolean).length).toBeLessThan(0.25 * reasons('new').length);
});
