import { expect, test } from 'vitest';
import { asPeople } from '../../src/evaluate/compared-tables.js';
import { plotColumn } from '../../src/evaluate/distributions/plots.js';
import type { Feature } from '../../src/schema/feature.js';

type Counts = Record<string, number>;

/** Each bar's real and synthetic rows, by label. */
function bars(real: Counts, synthetic: Counts, { holdout = {} as Counts, onePerson = '' } = {}) {
  const labels = Object.keys({ ...real, ...synthetic, ...holdout });
  const features = [real, synthetic, holdout].map((counts) => {
    const codes = Object.entries(counts).flatMap(([label, rows]) => Array<number>(rows).fill(labels.indexOf(label)));
    return { kind: 'category', name: 'column', labels, codes: Int32Array.from(codes) } satisfies Feature;
  });
  const [realRows, syntheticRows] = features.map(({ codes }) => codes.length);
  const owners = Uint32Array.from(features[0].codes, (code, row) => (labels[code] === onePerson ? realRows : row));
  const plot = plotColumn(features[0], features[1], asPeople(realRows, owners), () => [], [features[0], features[2]]);
  return Object.fromEntries(
    (plot?.labels ?? []).map((label, bar) => [
      label,
      [Math.round((plot?.real[bar] ?? 0) * realRows), Math.round((plot?.synthetic[bar] ?? 0) * syntheticRows)],
    ]),
  );
}

const numbered = (from: number, to: number, rows: number): Counts =>
  Object.fromEntries(Array.from({ length: to - from }, (_, i) => [`c${from + i}`, rows]));
const rowsOff = (plot: ReturnType<typeof bars>) =>
  Object.values(plot).reduce((sum, [a, b]) => sum + Math.abs(a - b), 0) / 2;

test('labels that agree are pooled beyond the commonest twelve', () => {
  const plot = bars(numbered(0, 40, 30), numbered(0, 40, 30));
  expect(Object.keys(plot)).toHaveLength(13);
  expect(plot['(other)']).toEqual([840, 840]);
});

test('every label that differs is drawn', () => {
  const plot = bars(numbered(0, 40, 30), { ...numbered(0, 14, 30), c39: 780 });
  expect(plot).toMatchObject({ c14: [30, 0], c38: [30, 0], c39: [30, 780], '(other)': [90, 90] });
});

test.each([
  ['too many differ to be named', numbered(0, 400, 30), { ...numbered(0, 200, 60) }, 6000],
  ['rare labels collapse into one', numbered(0, 300, 2), { c7: 600 }, 600],
  [
    'common labels give way to invented ones',
    numbered(0, 200, 6),
    { ...numbered(0, 100, 6), ...numbered(200, 800, 1) },
    600,
  ],
])('the bars still add up to the fault where %s', (_, real, synthetic, rows) => {
  expect(rowsOff(bars(real, synthetic))).toBe(rows);
});

const real = { Female: 420, Male: 570, Fibrodysplasia: 4 };

test.each(['Femle', 'FEMALE', 'Unknown'])('%s, which no real row holds, is named', (label) => {
  expect(bars(real, { [label]: 420, Male: 580 })).toMatchObject({ Female: [420, 0], [label]: [0, 420] });
});

test.each([
  ['a rare real value', 'Fibrodysplasia', {}],
  ['another spelling of one', 'fibrodysplasía ', {}],
  ['a typing error in one', 'Fibrodisplasia', {}],
  ['a text that holds one', 'Probably fibrodysplasia, to be confirmed by the clinic', {}],
  ['the value of a held-out person', 'Kuru', { holdout: { Kuru: 1 } }],
  ['a value in many rows of one person', 'Male', { onePerson: 'Male' }],
])('%s is drawn, but neither named nor counted', (_, label, options) => {
  const plot = bars({ ...real, Male: 20 }, { Female: 100, [label]: 900 }, options);
  expect(Object.keys(plot)).not.toContain(label);
  expect(plot['(surplus of rare or new values)']).toEqual([0, 900]);
});
