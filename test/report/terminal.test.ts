import { expect, test } from 'vitest';
import { rank } from '../../src/evaluate/ranking.js';
import { formatComparison } from '../../src/report/comparison.js';
import { formatEvaluation } from '../../src/report/terminal.js';
import { figure } from '../../src/report/wording.js';
import { inventEvaluation, metric } from '../support/evaluation.js';

test('gives the verdict first, then figures beside their references, then what is missing', () => {
  const text = formatEvaluation(inventEvaluation({ metrics: { shapeError: metric(2.345, 0.9, 0.1) } }));
  expect(text).toMatch(/^Fair\. The column age is off\./);
  expect(text).toMatch(/Column shape error +2\.35% +2\.25% to 2\.45% +0\.90% +shapeError/);
  expect(text).toMatch(/Worst columns: +age3 4\.00% \(held-out 0\.50%\)\n +age2/);
  expect(text.replace(/\s+/g, ' ')).toMatch(/Not measured: Column pair error;.* It needs more rows\./);
  expect(Math.max(...text.split('\n').map((line) => line.length))).toBeLessThanOrEqual(100);
});

test('a label goes above the verdict', () => {
  expect(formatEvaluation(inventEvaluation(), { label: 'Outside the guarantee.' })).toMatch(/^Outside the guarantee\./);
});

test('names cannot move the cursor, start a line or reverse text', () => {
  const text = 'a\u001b[2J\r\n\u009b\u202e';
  const evaluation = inventEvaluation({ text });
  const ranking = rank([{ name: text, runs: [{ evaluation, seconds: 1 }] }], 'time');
  const comparison = {
    ...ranking,
    rankBy: 'time' as const,
    repeats: 1,
    failures: [{ name: text, error: text }],
    notes: [text],
  };
  for (const output of [formatEvaluation(evaluation), formatComparison(comparison)]) {
    expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(output).toContain('a\\u001b[2J\\u000d\\u000a');
  }
});

test.each([
  [-0.001, 'percent', '0.00%'],
  [0.5, 'auc', '0.500'],
  [12345.678, 'number', '12,350'],
  [0.00001234, 'number', '1.234E-5'],
  [null, 'share', '–'],
] as const)('%s as a %s is %s', (value, unit, text) => {
  expect(figure(value, unit)).toBe(text);
});
