import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseHTML } from 'linkedom';
import { expect, onTestFinished, test } from 'vitest';
import { rank } from '../../src/evaluate/ranking.js';
import { renderComparison, renderReport } from '../../src/report/html.js';
import { inventEvaluation, metric } from '../support/evaluation.js';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

const metrics = {
  shapeError: metric(12.3, 0.9),
  mleGap: metric(-10.5, 0, 12),
  frechetDistance: metric(123456, 1234, 999),
};

test('holds the label, the verdict, a plot for each column, the heat map and both curves', async () => {
  const { document } = parseHTML(
    await renderReport(inventEvaluation({ metrics }), { label: 'Outside the guarantee.' }),
  );
  expect(document.querySelector('header > :first-child')?.textContent).toBe('Outside the guarantee.');
  expect(document.querySelector('h1')?.textContent).toContain('fair');
  expect(['columns', 'pairs', 'rows'].map((id) => document.querySelectorAll(`#${id} svg`).length)).toEqual([4, 2, 2]);
  expect(document.querySelector('#differences tbody th')?.textContent).toBe('age3');
});

test('what was not measured says why', async () => {
  const full = inventEvaluation({ columnCount: 1 });
  const columns = [{ ...full.columns[0], plot: null }];
  const page = await renderReport({ ...full, columns, curves: null, detection: null, utility: null, inference: null });
  expect(page).toContain('Not measured. It needs more rows.');
  expect(page).not.toMatch(/NaN|undefined|null/);
});

test('vectors and series, which have no columns to plot, get no empty sections', async () => {
  const { document } = parseHTML(await renderReport(inventEvaluation({ columnCount: 0 })));
  expect([...document.querySelectorAll('section')].map(({ id }) => id)).toEqual([
    'rows',
    'utility',
    'privacy',
    'figures',
  ]);
});

test('in Chromium, pages run nothing, fetch nothing, keep text as text and fit a phone', async ({ skip }) => {
  skip(executablePath === undefined, 'Skipped: there is no chromium on the PATH.');
  const script = '<script>document.title="run"</script>';
  const text = `${script}</title></svg>"'><img src=x.png>${'W'.repeat(80)}`;
  const evaluation = inventEvaluation({ metrics, text, columnCount: 100 });
  const ranking = rank(
    ['a', 'b', 'c', 'd'].map((name) => ({ name: text + name, runs: [{ evaluation, seconds: 1 }] })),
    'overall',
  );
  const comparison = {
    ...ranking,
    rankBy: 'overall' as const,
    repeats: 1,
    failures: [{ name: text, error: text }],
    notes: [],
  };
  const folder = await mkdtemp(join(tmpdir(), 'synthloom-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const { chromium } = await import('playwright-core');
  const browser = await chromium.launch({
    executablePath,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--no-first-run',
      '--disable-quic',
    ],
  });
  onTestFinished(() => browser.close());

  for (const source of [await renderReport(evaluation, { label: text }), await renderComparison(comparison)]) {
    const path = join(folder, 'report.html');
    await writeFile(path, source);
    const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
    const requests: string[] = [];
    const complaints: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => complaints.push(message.text()));
    await page.goto(pathToFileURL(path).href);
    expect(requests).toEqual([pathToFileURL(path).href]);
    expect(complaints).toEqual([]);
    expect(await page.locator('script, img').count()).toBe(0);
    expect(await page.locator('body').innerText()).toContain(script);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  }
}, 60_000);
