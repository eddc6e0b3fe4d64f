import { expect, test } from 'vitest';
import { fitDomain } from '../../src/encode/fit-domain.js';
import { ModeView } from '../../src/encode/modes.js';
import { cellReader } from '../../src/encode/positions.js';
import { trainingData } from '../../src/encode/training.js';
import { indices } from '../../src/math/arrays.js';
import { fitMixture } from '../../src/math/mixture.js';
import { normalQuantile } from '../../src/math/normal.js';
import { Random } from '../../src/math/random.js';

async function viewOf(values) {
  const feature = { kind: 'number', name: 'x', values: Float64Array.from(values), precision: { decimals: 2 } };
  const people = { ids: Int32Array.from(indices(values.length)), count: values.length };
  const domain = fitDomain(feature, people, false, new Random(1));
  const { positions } = trainingData([feature], [domain], people, new Random(2));
  return { domain, positions, view: await ModeView.of([domain], { modes: 10, labels: 10 }, {}) };
}

const bell = (count, mean, deviation) =>
  Array.from({ length: count }, (_, i) => mean + deviation * normalQuantile((i + 0.5) / count));

test('the mixture finds two components and leaves the others empty', () => {
  const points = Float64Array.from([...bell(350, 0, 1), ...bell(150, 12, 2)]).sort();
  const found = fitMixture(points, 500, 10).filter(({ weight }) => weight > 0.005);
  expect(found.map(({ weight }) => weight)).toEqual([expect.closeTo(0.7, 2), expect.closeTo(0.3, 2)]);
  expect(found.map(({ mean }) => mean)).toEqual([expect.closeTo(0, 1), expect.closeTo(11.94, 1)]);
  // The prior adds the variance of all points and the squared shift of the mean, as one more observation.
  expect(found.map(({ deviation }) => deviation)).toEqual([expect.closeTo(1.06, 1), expect.closeTo(2.15, 1)]);
});

test('numbers, heaps and gaps come back as they were', async () => {
  const amounts = [...bell(500, 20, 3), ...bell(300, 900, 40)].map((value) => Math.round(100 * value) / 100);
  const values = [...amounts, ...Array(400).fill(0), ...Array(100).fill(Number.NaN)];
  const { domain, positions, view } = await viewOf(values);
  const encoded = view.encode(positions, new Random(3));
  expect(encoded.numbers.every((scalar) => Math.abs(scalar) < 1)).toBe(true);
  const back = cellReader(domain)(view.decode(encoded, new Random(4))[0]).values;
  expect([...back.subarray(800)]).toEqual(values.slice(800));
  // All but the withheld extremes.
  expect(amounts.filter((value, row) => Math.abs(back[row] - value) > 0.011).length).toBeLessThan(25);
});

test('the modes do not depend on an extreme value', async () => {
  const values = bell(400, 50, 10);
  const [plain, stretched] = [await viewOf(values), await viewOf(values.with(-1, 1000 * values[399]))];
  expect(stretched.view.saved).toEqual(plain.view.saved);
});

test('a saved heap outside the column is refused', async () => {
  const { domain, view } = await viewOf(bell(100, 0, 1));
  const modes = [{ gaussians: [], heaps: [domain.numberPieces] }];
  expect(() => new ModeView([domain], { ...view.saved, modes })).toThrow(RangeError);
});
