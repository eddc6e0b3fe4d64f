import { describe, expect, it } from 'vitest';
import { indices } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import type { Parts } from '../../src/schema/codec.js';
import { type Feature, type NumberFeature, takeFeature } from '../../src/schema/feature.js';
import { findCycles } from '../../src/schema/infer/find-cycles.js';
import { cellsOf, labelsOf, times, understand } from './support.js';

const START = Date.UTC(2000, 0, 1) / 86_400_000;
const dateOf = (day: number) => new Date(86_400_000 * day);
const spelled = (day: number) => dateOf(day).toISOString().slice(0, 10);
const MONTHS = times(12, (month) => `${String(month + 1).padStart(2, '0')}-01`);

function cyclesFor(years: number, effect: (date: Date) => number, seed = 1, keeps = (_: Date) => true) {
  const random = new Random(seed);
  const days = times(3000, () => START + random.integer(365 * years)).filter((day) => keeps(dateOf(day)));
  const outcome = Float64Array.from(days, (day) => effect(dateOf(day)) + random.normal());
  return findCycles(Float64Array.from(days), indices(days.length), [outcome], true);
}

describe('cycles in dates', () => {
  it.each([1, 5, 25])('are found for a strong December in %i years', (years) => {
    expect(cyclesFor(years, (date) => 2 * Number(date.getUTCMonth() === 11)).seasons).toEqual(
      expect.arrayContaining(MONTHS),
    );
  });

  it('are found for a gentle wave, a holiday, a payday and the end of the month', () => {
    expect(cyclesFor(10, (date) => 0.3 * Math.sin(date.getUTCMonth() / 1.91))).toEqual({ seasons: MONTHS });
    const isHoliday = (date: Date) => /-12-2[0-4]T/.test(date.toISOString());
    expect(cyclesFor(10, (date) => 4 * Number(isHoliday(date))).seasons).toEqual(
      expect.arrayContaining(['12-20', '12-25']),
    );
    expect(cyclesFor(5, (date) => 2 * Number(date.getUTCDate() === 25))).toEqual({ monthParts: [25, 26] });
    const isLast = (date: Date) => new Date(+date + 86_400_000).getUTCDate() === 1;
    expect(cyclesFor(5, (date) => 2 * Number(isLast(date)))).toEqual({ monthParts: [1, 31] });
  });

  it('are found in how many rows the days have', () => {
    const keeps = (date: Date) => date.getUTCDate() <= 10 && date.getUTCDay() % 6 !== 0;
    expect(cyclesFor(5, () => 0, 1, keeps)).toEqual({ monthParts: [1, 11], keepsWeekday: true });
  });

  it('are not seen in noise, a trend or a slow swing', () => {
    const effects = [() => 0, (date: Date) => +date / 1e10, (date: Date) => 3 * Math.sin(+date / 4e10)];
    const found = times(30, (seed) => cyclesFor([1, 5, 25][seed % 3], effects[Math.floor(seed / 10)], seed));
    expect(found.filter((cycles) => Object.keys(cycles).length > 0).length).toBeLessThanOrEqual(1);
  });
});

describe('the parts of the year and the month', async () => {
  const random = new Random(2);
  const cells = times(2000, () => spelled(START + random.integer(3653)));
  const found = await understand('seen', cells, { given: { seasons: MONTHS, monthParts: [1, 16] } });
  const parts = found.codec.parts as Parts;
  const split = parts.split(found.feature as NumberFeature);
  const order = random.choose(cells.length);
  /** As a generator would draw them if it had learned nothing of how they go with the week. */
  const drawn = split.map((part, index): Feature => (index < 2 ? part : takeFeature(part, order)));

  it('give the same dates back', () => {
    expect([cells[0], labelsOf(split[2])[0]]).toEqual([cells[0], `from ${cells[0].slice(5, 7)}-01`]);
    expect(cellsOf(found.format(parts.join(split)))).toEqual(cells);
  });

  it('move a date into its drawn parts, within its year and on its weekday', () => {
    const joined = cellsOf(found.format(parts.join(drawn))) as string[];
    const partOf = (cell: string) => [cell.slice(5, 7), Number(cell.slice(8)) >= 16];
    const restOf = (cell: string) => [cell.slice(0, 4), new Date(cell).getUTCDay()];
    expect(joined.map(partOf)).toEqual(Array.from(order, (row) => partOf(cells[row])));
    expect(joined.map(restOf)).toEqual(cells.map(restOf));
    expect(new Set(joined.map((cell) => cell.slice(5))).size).toBeGreaterThan(350);
  });

  it('keep to conditions', () => {
    const allowed = found.allow({ test: '>=', value: '2004-11-20' }, { test: '<', value: '2005-01-10' });
    const except = MONTHS.slice(1, 10).map((start) => `from ${start}`);
    const { labels, shares } = parts.allow(allowed)[2] ?? {};
    expect(labels).toEqual({ except });
    // Eleven of November's days are asked for, all of December's and nine of January's.
    for (const [start, share] of Object.entries({ '11-01': 11 / 30, '12-01': 1, '01-01': 9 / 31 })) {
      expect(shares?.get(`from ${start}`)).toBeCloseTo(share);
    }
    const joined = cellsOf(found.format(parts.join(drawn, allowed))) as string[];
    expect(joined.filter((cell) => cell < '2004-11-20' || cell >= '2005-01-10')).toEqual([]);
  });

  it('serve dates that are months too', async () => {
    const months = cells.map((cell) => cell.slice(0, 7));
    const { codec, feature, format } = await understand('seen', months, { given: { seasons: MONTHS } });
    const [whole, season] = (codec.parts as Parts).split(feature as NumberFeature);
    const joined = cellsOf(format(codec.parts?.join([whole, takeFeature(season, order)])));
    expect(joined).toEqual(months.map((month, row) => month.slice(0, 5) + months[order[row]].slice(5)));
  });
});
