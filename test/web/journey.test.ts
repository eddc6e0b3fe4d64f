import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { executablePath } from '../support/chromium.js';
import { scratchFolder } from '../support/generators.js';
import { cleanUp, eventually, paste, type Server, startServer } from './support.js';

const FILE = `-<img src=x onerror=alert(1)> it's $HOME.csv`;
const COLUMN = '<img src=x onerror=alert(2)>';
const LABEL = `<script>alert(3)</script> style="x" 'é'`;
/** Each is one person's, and so may be on the screen and in no download. */
const SECRETS = ['ZQ-7700', 'Tristan da Cunha'];

/** No day is above 12. With under forty rows, `synth` fits only one model. */
const ROWS = Array.from({ length: 36 }, (_, row) => [
  `ZQ-${7700 + 37 * row}`,
  row === 0 ? SECRETS[1] : row % 2 ? `"${LABEL.replaceAll('"', '""')}"` : 'plain',
  row % 9 === 4 ? '' : 100 + ((row * 7919) % 900),
  `0${1 + (row % 9)}/0${1 + (row % 7)}/2024`,
  row % 3,
]);
const CSV = `${[['patient_id', COLUMN, 'cost', 'seen', 'spare'], ...ROWS].join('\n')}\n`;

const folder = scratchFolder();
let browser: Browser;
let page: Page;
let server: Server;
/** Script errors, breaches of the policy, dialogs and requests to other places. */
const incidents: string[] = [];

const control = (role: Parameters<Page['getByRole']>[0], name: string | RegExp) => page.getByRole(role, { name });
const screen = (name: string) => page.getByRole('heading', { level: 1, name }).waitFor();
const choose = (name: string, label: string) => control('combobox', name).selectOption({ label });
const alertIn = (selector: string) => page.locator(selector).getByRole('alert').innerText();
const drop = (slot: string, name: string, content: string | Buffer) =>
  page.locator(`[data-slot=${slot}] input`).setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(content) });

async function download(role: string) {
  const [file] = await Promise.all([page.waitForEvent('download'), control('link', `Download the ${role}`).click()]);
  return readFileSync(await file.path());
}

afterAll(cleanUp);

describe.skipIf(executablePath === undefined)('in Chromium', () => {
  beforeAll(async () => {
    server = await startServer();
    browser = await (await import('playwright-core')).chromium.launch({ executablePath, args: ['--disable-gpu'] });
    const permissions = ['clipboard-read', 'clipboard-write'];
    page = await browser.newPage({ viewport: { width: 390, height: 700 }, reducedMotion: 'reduce', permissions });
    page.setDefaultTimeout(100_000);
    page.on('pageerror', (error) => incidents.push(error.message));
    page.on('dialog', (dialog) => incidents.push(dialog.message()));
    page.on('console', (message) => message.type() === 'error' && incidents.push(message.text()));
    page.on('request', (request) => request.url().startsWith(server.url) || incidents.push(request.url()));
    await page.goto(server.url);
  });

  afterEach(async () => {
    expect(incidents.splice(0)).toEqual([]);
    expect(await page.locator('main :is(img, script)').count()).toBe(0);
    // Nothing is wider than a phone.
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  });

  afterAll(() => browser?.close());

  test('a bad file gives the library’s message beside the control that mends it', async () => {
    const mixed = Buffer.concat([Buffer.from(CSV), Buffer.from('ZQ-9999,plain \xe9,500,01/02/2024,1\n', 'latin1')]);
    await drop('real', 'mixed.csv', mixed);
    expect(await alertIn('main')).toMatch(/^Line 38 of mixed\.csv is not utf-8 text.*“Text encoding”/);
    expect(await control('combobox', 'Text encoding').isVisible()).toBe(true);

    await drop('real', FILE, CSV);
    await control('button', 'Day first').click();
    await screen('Check how your data was understood');
    expect(server.kept().join()).not.toContain('mixed.csv');
  });

  test('columns are shown as text, and can be corrected', async () => {
    const text = await page.locator('main').innerText();
    for (const shown of [FILE, COLUMN, LABEL, SECRETS[0], 'Each row is a different person'])
      expect(text).toContain(shown);
    await choose('Use of spare', 'Leave out');
    await page.getByText('Not in the synthetic table').waitFor();
  });

  test('a run can be cancelled, and a reload loses neither the choices nor the run', async () => {
    await control('button', 'Continue').press('Enter');
    await control('textbox', 'Number of rows').fill('50');
    await control('button', 'Add a condition').click();
    await choose('Column to predict', 'cost');
    await control('radio', /^Quick/).check();
    await control('button', 'Make the table').click();
    await control('button', 'Cancel').click();
    await page.getByText('The run was cancelled').waitFor();

    await page.reload();
    expect(await control('textbox', 'Number of rows').inputValue()).toBe('50');
    await control('textbox', 'Number of rows').press('Enter');
    await page.getByText('Learning the patterns').first().waitFor();
    await page.reload();
    await screen('Your synthetic table is ready');
  });

  test('the result has the verdict, the plots and the rows', async () => {
    expect(await page.locator('#sharing').innerText()).toMatch(/May it be shared\?\s+Privacy not established/);
    const bar = page.locator('figure', { hasText: COLUMN }).locator('i[data-style]').first();
    expect(await bar.evaluate((element) => element.style.getPropertyValue('--r'))).toMatch(/%$/);
    await control('tab', 'Side by side').press('ArrowRight');
    expect(await page.locator('th').allInnerTexts()).toEqual(['patient_id', COLUMN, 'cost', 'seen']);
    expect(new Set(await page.locator('td:nth-child(2)').allInnerTexts())).toEqual(new Set([LABEL]));
    await control('button', 'Next').click();
    await page.getByText('Rows 16 to 30 of 50').waitFor();
  });

  test('the copied command gives the same bytes, and no download holds a real value', async () => {
    const [table, report, model, schema] = await Array.fromAsync(['table', 'report', 'model', 'schema'], download);
    for (const bytes of [table, report, model, schema])
      for (const secret of [...SECRETS, server.temporary]) expect(bytes.includes(secret), secret).toBe(false);
    await control('tab', 'Command').click();
    await control('button', 'Copy').click();
    await control('button', 'Copied').waitFor();
    writeFileSync(join(folder, FILE), CSV);
    writeFileSync(join(folder, 'schema.json'), schema);
    await paste(await page.evaluate(() => navigator.clipboard.readText()), folder);
    const written = (name: string) => readFileSync(join(folder, name));
    expect(written(FILE.slice(1).replace('.csv', '-synthetic.csv')).toString()).toBe(table.toString());
    expect(written('report.html').toString()).toBe(report.toString());
    expect(written('model.loom').equals(model)).toBe(true);
  });

  test('a saved model makes more rows, and fills in cells', async () => {
    await control('link', 'Use a model').click();
    await drop('model', 'model.loom', readFileSync(join(folder, 'model.loom')));
    await control('textbox', 'Number of rows').fill('1,200');
    await control('button', 'Make the rows').click();
    expect((await download('table')).toString().trim().split('\n')).toHaveLength(1201);

    await control('link', 'Change the options').click();
    await control('tab', 'Fill in empty cells').click();
    await drop('holes', 'holes.csv', CSV);
    await control('button', 'Fill in the cells').click();
    await screen('4 cells were filled in');
    expect(await page.locator('mark').allInnerTexts()).toEqual(Array(2).fill(expect.stringMatching(/^\d{3}$/)));
  });

  test('a table made elsewhere is checked, and a copy of the real one is found out', async () => {
    const plain = CSV.replaceAll(/0(\d)\/0(\d)\/2024/g, '2024-0$2-0$1');
    await control('link', 'Check a table').click();
    await drop('original', 'real.csv', plain);
    await drop('synthetic', 'copy.csv', plain);
    await control('button', 'Check the table').click();
    expect(await page.locator('#sharing').innerText()).toContain('Leaks: do not share');
    expect(await page.locator('#problems').innerText()).not.toMatch(/command|`|--/);
  });

  test('a result that leaks gives the report, and neither the rows nor the model', async () => {
    await control('link', 'Make a table').click();
    await control('link', 'Change the options').click();
    await control('button', 'Remove this condition').click();
    // See replay.js.
    await control('textbox', 'Number of rows').fill('999');
    await control('button', 'Make the table').click();
    await screen('This result gives people away');
    expect(await control('link', /^Download/).allInnerTexts()).toEqual([
      expect.stringContaining('Report'),
      expect.stringContaining('Schema'),
    ]);
    expect(JSON.stringify(await server.get('results/synth'))).not.toContain(SECRETS[0]);
    for (const role of ['table', 'model']) expect((await server.call('GET', `results/synth/${role}`)).status).toBe(404);
    expect(server.kept().join()).not.toContain('HOME-synthetic');
  });

  test('a link that is a coincidence can be switched off, and on again', async () => {
    const file = (name: string, header: string, row: (id: number) => unknown[], length: number) => {
      const lines = [header, ...Array.from({ length }, (_, index) => row(index + 1))];
      return { name, mimeType: 'text/csv', buffer: Buffer.from(`${lines.join('\n')}\n`) };
    };
    const files = [
      file('owners.csv', 'owner_id,region', (id) => [id, id % 2 ? 'north' : 'south'], 14),
      file('sizes.csv', 'size_id,litres', (id) => [id, id * 1.5], 6),
      file('pets.csv', 'pet_id,owner_id,size_id', (id) => [id, 1 + (id % 14), 1 + (id % 3)], 19),
    ];
    await page.goto(`${server.url}#make/data`);
    await page.locator('[data-slot=real] input').setInputFiles(files);
    await control('tab', 'pets').click();
    const link = control('switch', /pets.*sizes/);
    await link.click();
    await control('combobox', 'Kind of size_id').waitFor();
    expect([await link.isChecked(), await control('switch', /pets.*owners/).isChecked()]).toEqual([false, true]);
    const { output } = await server.get('results/inspect');
    expect(output.schema.tables.pets.links).toMatchObject([{ columns: ['owner_id'], parent: 'owners' }]);
    await link.click();
    await page.getByText('Links to sizes', { exact: true }).waitFor();
  });

  test('quitting erases everything and ends the command', async () => {
    await control('button', 'Quit').click();
    await control('button', 'Quit and erase').click();
    await screen('Synthloom has quit');
    expect(await server.ended).toEqual([0, null]);
    await eventually(() => expect(server.kept()).toEqual([]));
  });
});
