import { expect, test } from 'vitest';
import { rank } from '../../src/evaluate/ranking.js';
import { formatComparison } from '../../src/report/comparison.js';
import { asFlags, withFlags } from '../../src/report/flags.js';
import { renderComparison, renderReport } from '../../src/report/html.js';
import { displayWidth } from '../../src/report/layout.js';
import { formatEvaluation } from '../../src/report/terminal.js';
import { figure } from '../../src/report/wording.js';
import { inventEvaluation, metric } from '../support/evaluation.js';

const flat = (text: string) => text.replace(/\s+/g, ' ');
const widest = (text: string) => Math.max(...text.split('\n').map(displayWidth));

test('gives the two answers, then each problem with its remedy, then figures and what is missing', () => {
  const text = formatEvaluation(inventEvaluation({ metrics: { shapeError: metric(2.345, 0.9, 0.1) } }));
  expect(text.split('\n').slice(0, 5).map(flat)).toEqual([
    'May it be shared? No leak was found.',
    'What is it good for? It is good for all but "age".',
    '',
    'Fair: "age" is off.',
    'Next: Try --effort best.',
  ]);
  expect(text).toMatch(/Column shape error +2\.35% +2\.25% to 2\.45% +0\.90% +shapeError/);
  expect(flat(text)).toMatch(/Not measured: Column pair error;.* It needs more rows\./);
  expect(widest(text)).toBeLessThanOrEqual(100);
});

test.each([
  'Worst columns Off by Chance Beyond chance age3 4.00% 1.50% 2.50% age2 3.00% 1.50% 1.50% age1 2.00% 1.50% 0.50% Worst',
  'age is age 12.00% 0.00%',
  'age = a + b 0.00% 10.00%',
  'drug = age on age flipped 0.300 -0.200',
  'With a copy, exact or near 60',
  'age, zip 0.810',
  'Loss age 0.810 0.900 10.00%',
])('lists %s', (line) => {
  expect(flat(formatEvaluation(inventEvaluation()))).toContain(line);
});

test.each(['x'.repeat(80), '北'.repeat(40)])('long names are wrapped, not cut: %s', (text) => {
  const output = formatEvaluation(inventEvaluation({ text }));
  const rows = output.split('\n\n').find((block) => block.startsWith('Worst columns'));
  expect(rows?.replace(/\S+%|\s/g, '')).toContain(`${text}3${text}2${text}1`);
  expect(widest(output)).toBeLessThanOrEqual(100);
});

test('a comparison says why the winner won, and fits the terminal with nine candidates', () => {
  const entrants = [...'abcdefghi'].map((letter, place) => ({
    name: `a-folder-with-a-rather-long-name/synthetic-table-${letter}.csv`,
    runs: [{ evaluation: inventEvaluation({ metrics: { shapeError: metric(1 + place, 0.5) } }), seconds: 1 }],
  }));
  const ranking = rank(entrants, 'overall');
  const text = formatComparison({ ...ranking, rankBy: 'overall', repeats: 1, failures: [], notes: [] });
  expect(flat(text).startsWith(ranking.reason)).toBe(true);
  expect(text).toContain('9.00%');
  expect(widest(text)).toBeLessThanOrEqual(100);
});

test('options become flags, but a name that looks like an option stays', async () => {
  const evaluation = inventEvaluation({ text: '`keepRare`' });
  for (const output of [formatEvaluation(evaluation), await renderReport(evaluation)]) {
    expect(output).toContain('--effort');
    expect(output).toContain('A note on `keepRare`.');
    expect(output).not.toContain('--keep-rare');
  }
});

test('a flag’s value is safe to paste into a shell', () => {
  expect(withFlags('Give `public: blood type`.')).toBe("Give --public 'blood type'.");
  expect(asFlags({ where: ["name=O'Neil"], header: false, set: { width: 32 }, seed: undefined })).toEqual([
    "--where 'name=O'\\''Neil'",
    '--no-header',
    '--set width=32',
  ]);
});

test.each([formatEvaluation, formatComparison, renderReport, renderComparison])(
  '%o refuses a misspelt option',
  async (call) => {
    const attempt = async () => call({} as never, { lable: 'Draft' } as never);
    await expect(attempt()).rejects.toThrow('Did you mean `label`?');
  },
);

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
