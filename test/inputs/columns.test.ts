import { beforeAll, describe, expect, it } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { synth } from '../../src/api/synth.js';
import { Random } from '../../src/math/random.js';
import { renderReport } from '../../src/report/html.js';
import type { Table } from '../../src/table/table.js';
import { refusal, throughFile, written } from '../io/support.js';
import { times } from '../schema/support.js';
import { BRIEF, csvOf, SEEDED, sampledFrom, shareOf, tableFrom } from './support.js';

const ROWS = 1000;
const random = new Random(1);
const pick = <Item>(...items: Item[]) => items[random.integer(items.length)];
const between = (low: number, high: number) => low + random.integer(high - low + 1);
const money = () => (500 + 3000 * random.uniform()).toLocaleString('en', { style: 'currency', currency: 'USD' });
/** A Monday or a Thursday in 2023. */
const clinicDay = () => new Date(Date.UTC(2023, 0, 2 + 7 * between(0, 50) + pick(0, 3))).toISOString().slice(0, 10);
const sometimes = (period: number, cell: string, other: () => string | number) => (row: number) =>
  row % period === 0 ? cell : other();

/** Each column's cells, what every synthetic cell must match, and cells that must keep their share. */
const COLUMNS: Record<string, [(row: number) => string | number, RegExp, ...string[]]> = {
  zeros: [() => pick('02116', '00501', '10001'), /^(?:02116|00501|10001)$/, '02116'],
  long: [() => pick('9007199254740993', '9007199254740995'), /^900719925474099[35]$/],
  padded: [() => (between(100, 900) / 10).toFixed(2), /^\d\d\.\d0$/],
  tiny: [() => `${between(1, 9)}.${between(1, 9)}e-9`, /^\d\.\de-9$/],
  money: [money, /^\$(?:\d,)?\d{3}\.\d\d$/],
  percent: [() => `${between(1, 99)}%`, /^\d\d?%$/],
  bracketed: [() => pick(`(${between(1, 99)})`, `${between(1, 99)}`), /^(?:\(\d\d?\)|\d\d?)$/],
  nulls: [sometimes(5, 'NULL', () => between(10, 99)), /^(?:NULL|\d\d)$/, 'NULL'],
  country: [() => pick('NA', 'DE', 'FR'), /^(?:NA|DE|FR)$/, 'NA'],
  words: [(row) => ['<5', 'refused'][row % 10] ?? between(10, 99), /^(?:<5|refused|\d\d)$/, '<5', 'refused'],
  mostlyZero: [(row) => (row % 50 === 0 ? between(1000, 9999) : 0), /^(?:0|\d{4})$/, '0'],
  lowSentinel: [sometimes(10, '-1', () => between(40, 89)), /^(?:-1|[4-8]\d)$/, '-1'],
  highSentinel: [sometimes(20, '999', () => (between(400, 899) / 10).toString()), /^(?:999|[4-8]\d(?:\.\d)?)$/, '999'],
  heaps: [(row) => [20_000, 30_000][row % 8] ?? between(10_000, 50_000), /^\d{5}$/, '20000', '30000'],
  constant: [() => '7.50', /^7\.50$/],
  empty: [() => '', /^$/],
  sparse: [(row) => (row % 10 === 0 ? between(10, 99) : ''), /^(?:\d\d)?$/, ''],
  spelled: [
    () => pick('Zürich', 'Zu\u0308rich', '" Zürich "', 'St Gallen', 'St\u00a0Gallen'),
    /^(?:Zürich|St Gallen)$/,
  ],
  seen: [() => `${clinicDay()} ${pick('09', '14')}:${between(10, 59)}`, /^2023-\d\d-\d\d (?:09|14):[0-5]\d$/],
  day: [() => clinicDay().split('-').reverse().join('/'), /^\d\d\/\d\d\/2023$/],
};

describe('an export with every awkward column', () => {
  const cells = Object.fromEntries(Object.entries(COLUMNS).map(([name, [make]]) => [name, times(ROWS, make)]));
  let synthetic: Table;
  beforeAll(async () => {
    synthetic = await sampledFrom(csvOf(cells), 2 * ROWS);
  });

  it.each(Object.keys(COLUMNS))('keeps the form and the exact values of %s', (name) => {
    const [, pattern, ...exact] = COLUMNS[name];
    expect(synthetic.cells(name).filter((cell) => !pattern.test(cell ?? 'null'))).toEqual([]);
    for (const value of exact) {
      const real = shareOf(cells[name], (cell) => String(cell) === value);
      expect(Math.abs(shareOf(synthetic.cells(name), (cell) => cell === value) - real)).toBeLessThan(0.012);
    }
  });

  it('keeps the weekdays', () => {
    const days = [
      ...synthetic.cells('seen').map((cell) => cell?.slice(0, 10)),
      ...synthetic.cells('day').map((cell) => cell?.split('/').reverse().join('-')),
    ];
    expect(new Set(days.map((day) => new Date(day ?? '').getUTCDay()))).toEqual(new Set([1, 4]));
  });
});

describe('tables of an unusual shape', () => {
  const number = () => between(10, 99);
  const label = () => pick('red', 'blue');

  it.each<[string, number, Record<string, () => string | number>]>([
    ['30 rows', 30, { a: number, b: label }],
    ['one column of numbers', 100, { a: number }],
    ['one column of labels', 100, { b: label }],
    ['only labels', 100, { b: label, c: label }],
    ['nothing that varies', 100, { a: () => 12, b: () => 'red', c: () => '' }],
    ['a constant and an empty column', 100, { a: number, b: label, c: () => '', d: () => 12 }],
  ])('go through synth with %s', async (_, rows, makers) => {
    const real = await tableFrom(
      csvOf(Object.fromEntries(Object.entries(makers).map(([name, make]) => [name, times(rows, make)]))),
    );
    const { synthetic, evaluation } = await synth(real, BRIEF);
    expect([synthetic.names, synthetic.rowCount]).toEqual([real.names, rows]);
    for (const name of real.names) {
      const kinds = (table: Table) => new Set(table.cells(name).map((cell) => cell?.replace(/\d/g, '9')));
      expect(kinds(synthetic)).toEqual(kinds(real));
    }
    const numbers = JSON.stringify(evaluation, (_, value) => (Number.isNaN(value) ? 'NaN' : value));
    expect(numbers + (await renderReport(evaluation))).not.toContain('NaN');
  });

  it('are refused under 20 rows', async () => {
    const real = await tableFrom(csvOf({ a: times(19, number) }));
    expect(await refusal(fit(real, BRIEF))).toContain('at least 20');
  });
});

it('odd names and formulas come out as they went in, and stay text', async () => {
  const header = 'a,a,,年龄,__proto__,constructor,=1+1,<script>x</script>';
  const row = () => [...times(6, () => between(10, 99)), pick('=SUM(A1)', 'ok'), pick('<script>y</script>', 'ok')];
  const real = await tableFrom([header, ...times(100, row)].join('\n'));
  const { synthetic, evaluation, model } = await synth(real, BRIEF);
  expect(String(await written(synthetic)).split('\n')[0]).toBe(header);
  const sheet = await throughFile(synthetic, '.xlsx');
  expect(sheet.names).toEqual(real.names);
  expect(new Set(sheet.cells('=1+1'))).toEqual(new Set(['=SUM(A1)', 'ok']));
  const report = await renderReport(evaluation);
  expect(report).toContain('&lt;script&gt;');
  expect(report).not.toMatch(/<script>[xy]/);
  expect(await written(await model.impute(real, SEEDED))).toEqual(await written(real));
});
