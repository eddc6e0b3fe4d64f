import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { type FeatureTable, takeRows } from '../../src/evaluate/compared-tables.js';
import { measureDetection } from '../../src/evaluate/learning/detection.js';
import { measureInference } from '../../src/evaluate/learning/inference.js';
import { fitLinear } from '../../src/evaluate/learning/linear.js';
import { macroAuc, macroF1, toEstimate } from '../../src/evaluate/learning/scoring.js';
import { measureUtility } from '../../src/evaluate/learning/utility.js';
import { indices, mean, variance } from '../../src/math/arrays.js';
import { normalCdf } from '../../src/math/normal.js';
import { Random } from '../../src/math/random.js';
import { takeFeature } from '../../src/schema/feature.js';
import { squared } from '../../src/trees/objectives.js';
import { categories, numbers } from './tables.js';

/** `x` is normal around ±1 by `sick`; in the "north" the sign is `northSign`. `cost` is 3x plus noise of deviation 2. */
function patients(seed: number, rows: number, { shift = 0, northSign = 1 } = {}): FeatureTable {
  const random = new Random(seed);
  const sick = indices(rows).map(() => random.integer(2));
  const region = indices(rows).map((row) => (row < 3 ? 2 : Number(random.uniform() < 0.2)));
  const x = Array.from(sick, (is, row) => (2 * is - 1) * (region[row] === 1 ? northSign : 1) + random.normal());
  return [
    numbers('x', x),
    numbers(
      'noise',
      random.normals(rows).map((z) => z + shift),
    ),
    categories('region', ['south', 'north', 'Atlantis'], region),
    categories('sick', ['no', 'yes'], sick),
    numbers(
      'cost',
      x.map((value) => 3 * value + 2 * random.normal()),
    ),
    categories(
      'band',
      ['low', 'middle', 'high'],
      x.map((value) => Number(value > -1) + Number(value > 1)),
    ),
  ];
}

const real = patients(1, 2000);
const holdout = patients(2, 2000);
const fresh = patients(3, 2000);
const seed = 1;

describe('detection', () => {
  test('finds a shift at the AUC of the best classifier, and names its column', async () => {
    const { metrics, details } = await measureDetection(
      { real, holdout, synthetic: patients(3, 2000, { shift: 1 }) },
      { seed },
    );
    for (const metric of Object.values(metrics)) {
      expect(Math.abs(Number(metric.value) - normalCdf(Math.SQRT1_2))).toBeLessThan(0.035);
      expect(metric.reference).toBeLessThan(0.53);
    }
    expect(details?.giveaways[0].name).toBe('noise');
  });

  test('only trees see that the columns were shuffled', async () => {
    const synthetic = fresh.map((feature, i) => takeFeature(feature, new Random(i).choose(2000)));
    const { metrics } = await measureDetection({ real, synthetic }, { seed });
    expect(metrics.detectionAuc.value).toBeGreaterThan(0.85);
    expect(metrics.logisticDetectionAuc.value).toBeLessThan(0.53);
  });

  test('copies of training rows neither pass for a difference nor hide one', async () => {
    const copied = await measureDetection({ real, synthetic: real }, { seed });
    expect(copied.metrics.detectionAuc.value).toBeCloseTo(0.5, 2);
    expect(copied.details?.giveaways).toEqual([]);
    // A fifth of the rows can be told apart for certain, so the best AUC is 0.6.
    const noise = real[1].kind === 'number' ? real[1].values.map((z, row) => (row < 400 ? z + 20 : z)) : [];
    const mixed = await measureDetection({ real, synthetic: real.with(1, numbers('noise', noise)) }, { seed });
    expect(Math.abs(Number(mixed.metrics.detectionAuc.value) - 0.6)).toBeLessThan(0.03);
  });

  test('sees other shares in a table of one coarse column', async () => {
    const coin = (share: number) => [
      categories(
        'side',
        ['a', 'b'],
        indices(1000).map((row) => Number(row < 1000 * share)),
      ),
    ];
    const { metrics } = await measureDetection({ real: coin(0.2), synthetic: coin(0.6) }, { seed });
    expect(Math.abs(Number(metrics.detectionAuc.value) - 0.7)).toBeLessThan(0.03);
  });
});

describe('utility', () => {
  test('scores a binary target at the best AUC and loses nothing on fresh rows', async () => {
    const { metrics, details } = await measureUtility({ real, holdout, synthetic: fresh }, { seed, target: 'sick' });
    expect(details?.task).toBe('binary');
    for (const { measure, score } of details?.scores ?? []) {
      expect(Math.abs(Number(score.value) - normalCdf(measure === 'auc' ? Math.SQRT2 : 1))).toBeLessThan(0.025);
    }
    expect(Math.abs(Number(metrics.mleGap.value))).toBeLessThan(1.5);
  });

  test('gives RMSE on the scale of the target, and on the log scale by the papers’ protocol', async () => {
    const { details } = await measureUtility({ real, holdout, synthetic: fresh }, { seed, target: 'cost' });
    for (const { score } of details?.scores ?? []) expect(Math.abs(Number(score.value) - 2)).toBeLessThan(0.15);
    const [a, b, c] = [real, holdout, fresh].map((side) => {
      const [x, , , , cost] = takeRows(side, indices(200));
      return [x, numbers('cost', cost.kind === 'number' ? cost.values.map((y) => Math.exp(5 + y / 4)) : [])];
    });
    const paper = await measureUtility(
      { real: a, holdout: b, synthetic: c },
      { seed, target: 'cost', protocol: 'paper' },
    );
    for (const { score } of paper.details?.scores ?? []) expect(Math.abs(Number(score.value) - 0.5)).toBeLessThan(0.15);
  });

  test('handles three classes, without a holdout', async () => {
    const { details, notes } = await measureUtility({ real, synthetic: fresh }, { seed, target: 'band' });
    expect(details).toMatchObject({ task: 'multiclass', testedOn: 'real' });
    for (const { score } of details?.scores ?? []) expect(score.value).toBeGreaterThan(0.97);
    expect(notes.join()).toContain('no holdout');
  });

  test('a copy cannot score on a target of pure noise by remembering the test rows', async () => {
    const side = [
      ...real.slice(0, 2),
      categories(
        'coin',
        ['a', 'b'],
        indices(2000).map((row) => row % 2),
      ),
    ];
    const { details } = await measureUtility({ real: side, synthetic: side }, { seed, target: 'coin' });
    expect(details?.scores[0].score.value).toBeLessThan(0.57);
  });

  test('shows a minority that is served badly, and names no rare group', async () => {
    const sides = { real, holdout, synthetic: patients(3, 2000, { northSign: -1 }) };
    const { details } = await measureUtility(sides, { seed, target: 'sick', groupBy: 'region' });
    const [south, north, ...others] = details?.byGroup?.groups ?? [];
    expect([south.label, north.label, others]).toEqual(['south', 'north', []]);
    expect(south.gap.value).toBeLessThan(3);
    expect(north.gap.value).toBeGreaterThan(60);
  });

  test('a synthetic table with one class is as good as guessing', async () => {
    const synthetic = fresh.with(3, categories('sick', ['no', 'yes'], new Int32Array(2000)));
    const { details } = await measureUtility({ real, holdout, synthetic }, { seed, target: 'sick' });
    expect(details?.scores[0].score.value).toBe(0.5);
  });

  test('refuses an unknown target by name', async () => {
    await expect(measureUtility({ real, synthetic: fresh }, { seed, target: 'sik' })).rejects.toThrow(InputError);
  });

  test('ridge regression matches its closed form', async () => {
    const data = {
      inputs: [{ feature: 0, ordered: true, values: Float64Array.of(-1, 0, 1) }],
      targets: Float64Array.of(1, 2, 6),
    };
    const [scores] = (await fitLinear(squared, data, {}))(data);
    // The slope is Σxy / (Σx² + 1).
    for (const [row, x] of [-1, 0, 1].entries()) expect(scores[row]).toBeCloseTo(3 + (5 / 3) * x, 2);
  });

  test.each([macroAuc, macroF1])('the interval of %o matches the spread over new test rows', (measure) => {
    const random = new Random(1);
    const estimates = Array.from({ length: 300 }, () => {
      const targets = new Float64Array(200).map(() => random.integer(3));
      return toEstimate(
        measure(
          [0, 1, 2].map((label) => targets.map((y) => Number(y === label) + random.normal())),
          targets,
        ),
        [0, 1],
      );
    });
    const claimed = mean(estimates.map(({ value, interval }) => (Number(interval?.[1]) - value) / 1.96));
    expect(claimed / Math.sqrt(variance(estimates.map(({ value }) => value)))).toBeCloseTo(1, 0.6);
  });
});

test('the attribute attack succeeds on a copy and not on fresh rows', async () => {
  const copied = await measureInference({ real, holdout, synthetic: real }, { seed });
  expect(copied.metrics.attributeInference.interval?.[0]).toBeGreaterThan(0.25);
  expect(copied.details?.secrets[0].name).toBe('noise');
  const [low, high] =
    (await measureInference({ real, holdout, synthetic: fresh }, { seed })).metrics.attributeInference.interval ?? [];
  expect(low).toBeLessThan(0);
  expect(high).toBeGreaterThan(0);
});

test.each([1, 12, 16, 30])(
  '%i rows with constant and empty columns give figures or reasons, never NaN',
  async (rows) => {
    const [a, b, c] = [1, 2, 3].map((each) => [
      ...patients(each, rows),
      numbers('constant', new Float64Array(rows).fill(0.1)),
      numbers('empty', new Float64Array(rows).fill(Number.NaN)),
    ]);
    for (const sides of [
      { real: a, synthetic: b },
      { real: a, synthetic: b, holdout: c },
    ]) {
      for (const target of ['sick', 'cost', 'band', 'constant', 'empty']) {
        for (const measure of target === 'sick'
          ? [measureDetection, measureUtility, measureInference]
          : [measureUtility]) {
          const result = await measure(sides, { seed, target, groupBy: 'x' });
          JSON.stringify(result, (_, value) => {
            if (typeof value === 'number') expect(Number.isFinite(value)).toBe(true);
            return value;
          });
          for (const metric of Object.values(result.metrics)) expect(metric.value ?? metric.reason).toBeDefined();
        }
      }
    }
  },
);
