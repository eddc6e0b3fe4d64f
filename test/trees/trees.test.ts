import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { argmax, countCodes, mean, sum } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { learnBins, MAX_BINS, toBins } from '../../src/trees/bins.js';
import { BOOST_DEFAULTS, boost, importance, predict } from '../../src/trees/boosting.js';
import { growCart } from '../../src/trees/cart.js';
import { logistic, probabilities, softmax, squared } from '../../src/trees/objectives.js';
import { isTree, leafCount, leavesOf } from '../../src/trees/tree.js';

const binned = (values: ArrayLike<number>, ordered = true) => toBins(learnBins({ ordered, values }), values);
const draw = (count: number, next: (row: number) => number) => Float64Array.from({ length: count }, (_, i) => next(i));

describe('bins', () => {
  test('keep the order of numbers, and set missing cells apart', () => {
    fc.assert(
      fc.property(fc.array(fc.double(), { maxLength: 600, size: 'max' }), (values) => {
        const sorted = Float64Array.from(values).sort();
        const { bins, size } = binned(sorted);
        expect(size).toBeLessThanOrEqual(MAX_BINS);
        expect(sorted.every((value, i) => (Number.isNaN(value) ? bins[i] === 0 : bins[i] >= (bins[i - 1] ?? 1)))).toBe(
          true,
        );
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test('a heap does not use up the bins', () => {
    const { bins } = binned(draw(50_000, (row) => (row % 50 === 0 ? row - 25_001 : 0)));
    const counts = countCodes(bins, MAX_BINS).sort();
    expect(counts[MAX_BINS - 1]).toBe(49_000);
    expect(counts[MAX_BINS - 2]).toBeLessThan(8);
  });

  test('rare and unseen categories share a bin', () => {
    const bins = learnBins({ ordered: false, values: draw(3000, (row) => (row < 1000 ? row : 500 + (row % 254))) });
    expect([...toBins(bins, [3, 9999, 500, 501, Number.NaN]).bins]).toEqual([1, 1, 2, 3, 0]);
  });
});

describe('CART', () => {
  /** Σ over groups of (Σ y)² / rows: what is explained of the sum of squares. */
  function explained(groups: ArrayLike<number>, values: Float64Array): number {
    const parts = [0, 1].map((group) => values.filter((_, row) => groups[row] === group));
    return sum(parts.map((part) => (part.length === 0 ? 0 : sum(part) ** 2 / part.length)));
  }

  test.each([true, false])('finds the split that trying every one finds (ordered: %s)', (ordered) => {
    for (let seed = 0; seed < 20; seed++) {
      const random = new Random(seed);
      const codes = draw(60, () => random.integer(6));
      const values = draw(60, () => random.normal());
      const column = binned(
        codes.map((code) => code || Number.NaN),
        ordered,
      );
      const sets = ordered ? [1, 2, 3, 6, 7, 14, 15, 30, 31] : Array.from({ length: 64 }, (_, set) => set);
      const best = Math.max(
        ...sets.map((set) =>
          explained(
            codes.map((code) => (set >> code) & 1),
            values,
          ),
        ),
      );
      expect(explained(growCart([column], { values }, { minLeaf: 1, maxDepth: 1 }).leaves, values)).toBeCloseTo(
        best,
        9,
      );
    }
  });

  test.each([2, 3, 12])('separates %i classes with one leaf each', (classCount) => {
    const random = new Random(2);
    const codes = draw(2000, () => random.integer(40));
    const values = codes.map((code) => code % classCount);
    const columns = [binned(random.normals(2000)), binned(codes, false)];
    const { tree, leaves, gains } = growCart(columns, { values, classCount }, { minLeaf: 5 });
    expect(leafCount(tree)).toBe(classCount);
    expect(new Set(Array.from(leaves, (leaf, row) => `${leaf} ${values[row]}`)).size).toBe(classCount);
    expect(gains[0]).toBe(0);
  });

  test.each([undefined, 20])(
    'a deep tree keeps its leaf size, and routes rows as it grew (classes: %s)',
    (classCount) => {
      const random = new Random(3);
      const columns = [
        binned(random.normals(3000).map((z) => (z > 1 ? Number.NaN : z))),
        binned(
          draw(3000, () => random.integer(400)),
          false,
        ),
      ];
      const { tree, leaves } = growCart(
        columns,
        { values: draw(3000, () => random.integer(20)), classCount },
        { minLeaf: 5 },
      );
      expect(leafCount(tree)).toBeGreaterThan(300);
      expect(Math.min(...countCodes(leaves, leafCount(tree)))).toBe(5);
      expect(leavesOf(tree, columns, 3000)).toEqual(leaves);
      expect(isTree(tree, columns)).toBe(true);
      expect(isTree({ ...tree, nodes: tree.nodes.subarray(1) }, columns)).toBe(false);
      expect(isTree({ ...tree, sets: tree.sets.subarray(1) }, columns)).toBe(false);
      expect(isTree(tree, columns.slice(0, 1))).toBe(false);
    },
  );

  test('a constant response, or no predictor, gives one leaf', () => {
    const steps = draw(50, (row) => row);
    expect(leafCount(growCart([binned(steps)], { values: draw(50, () => 0.1) }, { minLeaf: 1 }).tree)).toBe(1);
    expect(leafCount(growCart([], { values: steps }, { minLeaf: 1 }).tree)).toBe(1);
  });
});

describe('boosting', () => {
  test.each([
    ['squared', squared, 1],
    ['logistic', logistic, 1],
    ['softmax', softmax(3), 3],
  ])('%s slopes match finite differences', (_, objective, outputs) => {
    const arrays = () => Array.from({ length: outputs }, (_, k) => Float64Array.of(0.3 + k));
    const [scores, slopes, targets] = [arrays(), arrays(), Float64Array.of(1)];
    objective.differentiate(scores, targets, slopes, arrays());
    for (let k = 0; k < outputs; k++) {
      const moved = arrays();
      moved[k][0] += 1e-6;
      expect((objective.loss(scores, targets) - objective.loss(moved, targets)) / 1e-6).toBeCloseTo(slopes[k][0], 5);
    }
  });

  test('one round takes the regularised Newton step', async () => {
    const columns = [binned([0, 0, 0, 1])];
    const model = await boost(squared, { columns, targets: Float64Array.of(1, 1, 1, 5) }, undefined, {
      ...BOOST_DEFAULTS,
      rounds: 1,
    });
    const [scores] = predict(model, columns, 4);
    expect(scores[0]).toBeCloseTo(2 - (0.1 * 3) / 4, 12);
    expect(scores[3]).toBeCloseTo(2 + (0.1 * 3) / 2, 12);
  });

  test('learns an interaction among three classes, and credits the right columns', async () => {
    const random = new Random(4);
    const [a, b, noise] = [0, 1, 2].map(() => random.normals(1500));
    const targets = draw(1500, (row) => Number(a[row] > 0) + Number(a[row] * b[row] > 0));
    const columns = [a, b, noise].map((values) => binned(values));
    const model = await boost(softmax(3), { columns, targets }, undefined, { ...BOOST_DEFAULTS, rounds: 30 });
    const shares = probabilities(predict(model, columns, 1500));
    expect(
      mean(targets.map((target, row) => Number(argmax(shares.map((share) => share[row])) === target))),
    ).toBeGreaterThan(0.98);
    const gains = importance(model, 3);
    expect(gains[2] / sum(gains)).toBeLessThan(0.02);
  });

  test('stops early on noise', async () => {
    const random = new Random(5);
    const examples = () => ({ columns: [binned(random.normals(800))], targets: draw(800, () => random.integer(2)) });
    expect((await boost(logistic, examples(), examples(), BOOST_DEFAULTS)).rounds.length).toBeLessThan(10);
  });
});
