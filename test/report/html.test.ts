import { parseHTML } from 'linkedom';
import { afterEach, expect, test, vi } from 'vitest';
import { renderReport } from '../../src/report/html.js';
import { describeRun } from '../../src/report/options.js';
import { inventEvaluation } from '../support/evaluation.js';

afterEach(() => vi.unstubAllEnvs());

test('begins with the label, then the two answers, then each problem with its columns and remedy', async () => {
  const { document } = parseHTML(await renderReport(inventEvaluation(), { label: 'Draft.' }));
  const texts = (selector: string) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
  expect(texts('header > :first-child')).toEqual(['Draft.']);
  expect(texts('.answers p')).toEqual(['No leak was found.', 'It is good for all but "age".']);
  expect(texts('#problems :is(.tag, code)')).toEqual(['age', '--effort best']);
});

test('what was not measured says why', async () => {
  const full = inventEvaluation({ columnCount: 1 });
  const columns = [{ ...full.columns[0], plot: null, difference: null }];
  const nothing = { curves: null, detection: null, utility: null, inference: null, findings: null, copies: null };
  const page = await renderReport({ ...full, ...nothing, columns });
  expect(page).toContain('Not measured. It needs more rows.');
  expect(page).toContain('There are too few rows to tell.');
  expect(page).not.toMatch(/NaN|undefined|null/);
});

test('vectors and series, which have no columns to plot, get no empty sections', async () => {
  const { document } = parseHTML(await renderReport(inventEvaluation({ columnCount: 0 })));
  const ids = [...document.querySelectorAll('section')].map(({ id }) => id);
  expect(ids).toEqual(['rows', 'utility', 'privacy', 'figures']);
});

test('a command’s page is the same on any number of threads, and on any day with SOURCE_DATE_EPOCH', async () => {
  vi.stubEnv('SOURCE_DATE_EPOCH', '86400');
  const [one, two] = await Promise.all(
    [1, 2].map((threads) => {
      const run = describeRun({ real: 'real.csv' }, { seed: 1, threads, report: `${threads}.html` });
      return renderReport(inventEvaluation(), run);
    }),
  );
  expect(one).toBe(two);
  expect(one).toContain('1970-01-02');
});
