import type { Browser, Locator, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { type Comparison, rank } from '../../src/evaluate/ranking.js';
import type { Evaluation } from '../../src/evaluate/result.js';
import { renderComparison, renderReport } from '../../src/report/html.js';
import { executablePath } from '../support/chromium.js';
import { inventEvaluation, metric } from '../support/evaluation.js';
import { CHINESE_LABELS, damaged, evaluatePatients, LONG_LABELS, patients, QUICK } from './tables.js';

const DESKTOP = { width: 1280, height: 720 };
const PHONE = { width: 390, height: 800 };
/** A4 within the page's margins, in pixels. */
const PAPER = { width: 688, height: 1016 };

let browser: Browser;
let tab: Page;
let results: Record<'good' | 'damaged' | 'leaking' | 'noHoldout', Evaluation>;

/** Every page replaces the last in one tab, since a new tab costs more than most of these tests. */
async function open(source: string | Promise<string>, medium = DESKTOP, colorScheme?: 'light' | 'dark') {
  await tab.setViewportSize(medium);
  await tab.emulateMedia({ media: medium === PAPER ? 'print' : 'screen', colorScheme: colorScheme ?? 'light' });
  await tab.setContent(await source);
  return tab;
}

function comparisonOf(evaluations: Record<string, Evaluation>): Comparison {
  const entrants = Object.entries(evaluations).map(([name, evaluation]) => ({
    name,
    runs: [{ evaluation, seconds: 1 }],
  }));
  return { ...rank(entrants, 'overall'), rankBy: 'overall', repeats: 1, failures: [], notes: [] };
}

const seen = async (locator: Locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
const listing = (page: Page, title: string) =>
  page.locator('.listing', { has: page.getByRole('heading', { name: title }) });
const plot = (page: Page, name: string) =>
  page.locator('figure', { has: page.locator(`figcaption > bdi:text-is("${name}")`) });

async function isGreen(locator: Locator): Promise<boolean> {
  const colour = await locator.evaluate((element) => getComputedStyle(element).color);
  const [red, green, blue] = colour.match(/\d+/g)?.map(Number) ?? [];
  return green > red + 30 && green > blue + 30;
}

/** The texts that spill out of their own box, or off the side of the page. */
function cutOff(page: Page): Promise<(string | null)[]> {
  return page.evaluate(() =>
    [...document.querySelectorAll('th, td, bdi, p, dd')]
      .filter((element) => {
        const scrolls = [...document.querySelectorAll('.scroll')].some(
          (box) => box.contains(element) && getComputedStyle(box).overflowX === 'auto',
        );
        const isOffPage = !scrolls && element.getBoundingClientRect().right > innerWidth + 1;
        return isOffPage || element.scrollWidth > element.clientWidth + 1;
      })
      .map((element) => element.textContent),
  );
}

describe.skipIf(executablePath === undefined)('in Chromium', () => {
  beforeAll(async () => {
    const { chromium } = await import('playwright-core');
    const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
    browser = await chromium.launch({ executablePath, args });
    tab = await browser.newPage({ offline: true, hasTouch: true });
    results = {
      good: await evaluatePatients(patients(3)),
      damaged: await evaluatePatients(damaged(patients(3))),
      leaking: await evaluatePatients([...patients(3, 540), ...patients(1, 60)]),
      noHoldout: await evaluate(patients(1), patients(3), QUICK),
    };
  });
  afterAll(() => browser?.close());

  test('pages run nothing, fetch nothing, keep text as text and fit a phone', async () => {
    const script = '<script>document.title="run"</script>';
    const text = `${script}</title></svg>"'><img src=x.png>${'W'.repeat(80)}`;
    const evaluation = inventEvaluation({ metrics: { mleGap: metric(-10.5, 0, 12) }, text, columnCount: 30 });
    const comparison = {
      ...comparisonOf({ [text]: evaluation, b: evaluation }),
      failures: [{ name: text, error: text }],
    };
    const options = { label: text, model: text, files: { real: text }, settings: { target: text } };
    for (const source of [await renderReport(evaluation, options), await renderComparison(comparison, options)]) {
      const page = await open('', PHONE);
      const events: string[] = [];
      page.on('request', (request) => events.push(request.url()));
      page.on('console', (message) => events.push(message.text()));
      await page.setContent(source);
      expect(events).toEqual([]);
      expect(await page.locator('script, img').count()).toBe(0);
      expect(await page.locator('body').innerText()).toContain(script);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    }
  });

  test.each(['light', 'dark'] as const)(
    'sharing is green only where privacy was measured, in %s',
    async (colorScheme) => {
      const answers = [];
      for (const evaluation of [results.good, results.noHoldout, results.leaking]) {
        const answer = (await open(renderReport(evaluation), DESKTOP, colorScheme)).locator('#sharing .grade');
        answers.push([await answer.innerText(), await isGreen(answer)]);
      }
      expect(answers).toEqual([
        ['No leak found', true],
        ['Privacy not established', false],
        ['Leaks: do not share', false],
      ]);
    },
  );

  test('the worst columns are the damaged ones, in the order of the figure shown, or else none', async () => {
    const page = await open(renderReport(results.damaged));
    const worst = listing(page, 'Worst columns');
    expect(await seen(worst.locator('tbody th'))).toEqual(['ward', 'sex']);
    const [ward, sex] = (await seen(worst.locator('td:last-child'))).map(Number.parseFloat);
    expect(ward).toBeGreaterThan(sex);
    expect(await seen(listing(page, 'Worst pairs').locator('tbody th'))).toContain('age × pressure');
    expect(await seen(listing(page, 'Impossible rows').locator('tbody tr'))).toContainEqual(
      expect.stringMatching(/total.* 10\.00%/),
    );
    expect(await seen(listing(await open(renderReport(results.good)), 'Worst columns'))).toEqual([
      'Worst columns None is worse than chance.',
    ]);
  });

  test('collapsed categories and a misspelt label are drawn', async () => {
    const page = await open(renderReport(results.damaged));
    const wards = await seen(plot(page, 'ward').getByRole('row'));
    expect(wards[1]).toMatch(/^Ward 39 \d\.\d% 6\d\.\d%$/);
    expect(wards.filter((row) => row.endsWith(' 0.0%')).length).toBeGreaterThan(20);
    expect((await seen(plot(page, 'sex').getByRole('row'))).join()).toMatch(/Femle 0\.0% 4\d\.\d%/);
    expect((await seen(plot(page, 'sex').getByRole('row'))).join()).toMatch(/Female 4\d\.\d% 0\.0%/);
  });

  test.each([
    ['a phone', PHONE],
    ['paper', PAPER],
  ])('long and Chinese labels are whole, and leave room for the bars, on %s', async (_, medium) => {
    const page = await open(renderReport(results.damaged), medium);
    for (const [name, labels] of Object.entries({ injury: LONG_LABELS, unit: CHINESE_LABELS })) {
      expect((await seen(plot(page, name).getByRole('rowheader'))).sort()).toEqual(labels.toSorted());
      expect((await plot(page, name).locator('i[style]').first().boundingBox())?.width).toBeGreaterThan(100);
    }
    expect(await cutOff(page)).toEqual([]);
  });

  test('figures open by keyboard and by touch, are open on paper, and are never only a tooltip', async () => {
    const source = await renderReport(results.good);
    const page = await open(source, PHONE);
    expect(await page.locator('body [title], body title').count()).toBe(0);
    await plot(page, 'age').locator('summary').press('Enter');
    await plot(page, 'fee').locator('summary').tap();
    const isOpen = (name: string) => plot(page, name).locator('table').isVisible();
    expect(await Promise.all(['age', 'fee', 'total'].map(isOpen))).toEqual([true, true, false]);
    const paper = await open(source, PAPER);
    expect(await paper.locator('table:visible').count()).toBe(await paper.locator('table').count());
  });

  test('a table says that it scrolls exactly where it does, and takes the keyboard', async () => {
    const source = await renderComparison(comparisonOf({ a: results.good, b: results.damaged }));
    for (const [medium, scrolls] of [
      [PHONE, true],
      [DESKTOP, false],
    ] as const) {
      const page = await open(source, medium);
      const ranks = page.getByRole('region', { name: 'Ranks' });
      expect(await ranks.evaluate((box) => box.scrollWidth > box.clientWidth)).toBe(scrolls);
      expect(await page.locator('.hint').first().isVisible()).toBe(scrolls);
      if (!scrolls) continue;
      await ranks.press('ArrowRight');
      await expect.poll(() => ranks.evaluate((box) => box.scrollLeft)).toBeGreaterThan(0);
    }
  });

  test('any of 130 columns can be found and seen', async () => {
    const page = await open(renderReport(inventEvaluation({ columnCount: 130 })));
    expect(await page.locator('#columns figure:visible').count()).toBe(130);
    await page.getByText('Find a column').click();
    await page.locator('#columns table').getByRole('link', { name: 'age0', exact: true }).click();
    expect(await seen(page.locator(':target figcaption > bdi'))).toEqual(['age0']);
    expect((await page.locator(':target').boundingBox())?.y).toBeLessThan(720);
  });

  test('a comparison gives its reason, and never honours a table that leaks', async () => {
    const comparison = comparisonOf({ copier: results.leaking, honest: results.good, broken: results.damaged });
    const page = await open(renderComparison(comparison));
    expect(await page.locator('#outcome .grade').innerText()).toBe('honest ranks first');
    expect(await page.locator('#outcome').innerText()).toContain(comparison.reason);
    const row = page.locator('.ranks tr', { hasText: 'copier' });
    expect(await seen(row.locator('th, td:nth-of-type(5)'))).toEqual(['3. copier Leaks: do not share', '3 Poor']);
    expect(await page.locator('#candidate-3 .card').last().innerText()).toMatch(/^Privacy\s+Poor/);

    const unmeasured = await open(renderComparison(comparisonOf({ a: results.noHoldout })));
    expect(await seen(unmeasured.locator('.ranks td:nth-of-type(5)'))).toEqual(['– Not measured']);
    expect(await isGreen(unmeasured.locator('#outcome .grade'))).toBe(false);

    const headline = async (evaluations: Record<string, Evaluation>) =>
      (await open(renderComparison(comparisonOf(evaluations)))).locator('#outcome .grade').innerText();
    expect(await headline({ a: results.good, b: results.good })).toBe('a ranks first, in a tie of 2');
    expect(await headline({ copier: results.leaking })).toBe('There is no winner');
  });

  test('nine candidates print whole on A4', async () => {
    const names = [...'abcdefghi'].map((letter) => `exports/a-second-attempt-with-other-settings-${letter}.csv`);
    const comparison = comparisonOf(Object.fromEntries(names.map((name) => [name, results.good])));
    const page = await open(renderComparison(comparison), PAPER);
    expect(await cutOff(page)).toEqual([]);
    const heads = (await seen(page.locator('#figures thead th'))).join();
    expect(names.filter((name) => !heads.includes(name))).toEqual([]);
  });

  test('a page names its run, its guarantee, and no holdout that it lacks', async () => {
    const page = await open(
      renderReport(
        { ...results.noHoldout, guarantee: { epsilon: 2, delta: 1e-6 } },
        {
          files: { real: '/home/analyst/stays.csv', synthetic: 'C:\\study\\out.csv' },
          model: 'cart',
          settings: { seed: 7, keepRare: true },
          date: new Date('2030-05-06T12:00Z'),
        },
      ),
    );
    const details = ['stays.csv', 'out.csv', 'cart', '--seed 7 --keep-rare', '2030-05-06'];
    expect((await seen(page.locator('.run dd'))).slice(0, 5)).toEqual(details);
    expect(await page.locator('header > :first-child').innerText()).toMatch(
      /^This page is outside .*ε = 2 and δ = 1e-6/,
    );
    expect(await page.content()).not.toMatch(/held-out real|analyst|[`\uFDD0]/i);
  });
});
