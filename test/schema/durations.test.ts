import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { times, understand } from './support.js';

const random = new Random(1);
const SECONDS = times(400, () => 1 + Math.floor(300_000 * random.uniform() ** 2));
const two = (count: number) => String(count).padStart(2, '0');
const termsOf = (s: number) => [Math.floor(s / 86_400), Math.floor(s / 3600) % 24, Math.floor(s / 60) % 60, s % 60];
const hours = (s: number) => Math.floor(s / 3600);
const rest = (s: number) => `${two(Math.floor(s / 60) % 60)}:${two(s % 60)}`;
const plural = (count: number, word: string) => `${count} ${word}${count === 1 ? '' : 's'}`;
const worded = (s: number, words: string[]) => termsOf(s).map((count, i) => (count ? count + words[i] : ''));

describe('durations', () => {
  it.each<[string, (seconds: number) => string, ((seconds: number) => number)?]>([
    ['38:15:00', (s) => `${hours(s)}:${rest(s)}`],
    ['08:15:00', (s) => `${two(hours(s))}:${rest(s)}`],
    ['38:15', (s) => `${hours(s)}:${two(termsOf(s)[2])}`, (s) => s - (s % 60)],
    ['59:10 beside 1:02:03', (s) => (s < 3600 ? rest(s).replace(/^0/, '') : `${hours(s)}:${rest(s)}`)],
    ['3:25.50', (s) => `${Math.floor(s / 6000)}:${two(Math.floor(s / 100) % 60)}.${two(s % 100)}`, (s) => s / 100],
    ['-1:15:00', (s) => `${s % 2 ? '-' : ''}${hours(s)}:${rest(s)}`, (s) => (s % 2 ? -s : s)],
    ['9h 5m', (s) => `${hours(s)}h ${termsOf(s)[2]}m`, (s) => s - (s % 60)],
    ['1d2h5s', (s) => worded(s, [...'dhms']).join('')],
    ['2 days 01:00:00', (s) => `${termsOf(s)[0]} days ${two(termsOf(s)[1])}:${rest(s)}`],
    [
      '-1 days +23:00:00',
      (s) => `${termsOf(s)[0] - 2} days ${s < 172_800 ? '+' : ''}${two(termsOf(s)[1])}:${rest(s)}`,
      (s) => s - 172_800,
    ],
    ['1 day, 2:03:04', (s) => `${s < 86_400 ? '' : `${plural(termsOf(s)[0], 'day')}, `}${termsOf(s)[1]}:${rest(s)}`],
    ['1.02:03:04', (s) => `${s < 86_400 ? '' : `${termsOf(s)[0]}.`}${two(termsOf(s)[1])}:${rest(s)}`],
    ['1 hour 5 minutes', (s) => `${plural(hours(s), 'hour')} ${plural(termsOf(s)[2], 'minute')}`, (s) => s - (s % 60)],
    ['2 Std. 5 Min.', (s) => `${hours(s)} Std. ${termsOf(s)[2]} Min.`, (s) => s - (s % 60)],
    ['2小时5分', (s) => `${hours(s)}小时${termsOf(s)[2]}分`, (s) => s - (s % 60)],
    [
      'P1DT2H5S',
      (s) =>
        `P${worded(s, [...'DHMS'])
          .toSpliced(1, 0, s % 86_400 ? 'T' : '')
          .join('')}`,
    ],
    ['P0DT2H0M5S', (s) => `P${termsOf(s)[0]}DT${termsOf(s)[1]}H${termsOf(s)[2]}M${s % 60}S`],
  ])('such as %s are read as seconds, and written as they came', async (_, spell, secondsOf = (s) => s) => {
    const cells = SECONDS.map(spell);
    const { column, numbers, again } = await understand('x', cells);
    expect(column.kind).toBe('duration');
    expect(numbers()).toEqual(SECONDS.map(secondsOf));
    expect(again).toEqual(cells);
  });

  it('stay on their step, and meet conditions in any spelling', async () => {
    const { spell, allow } = await understand(
      'x',
      times(300, (i) => `${i >> 2}:${two(15 * (i % 4))}:00`),
    );
    expect(spell(1000, 86_399)).toEqual(['0:15:00', '24:00:00']);
    expect(allow({ test: '>', value: '90m' }, { test: '<=', value: 'P1D' }).ranges).toEqual([[6300, 86_400]]);
  });

  it.each<[string, (row: number) => string]>([
    ['time', (i) => `${two(i % 24)}:${two(i % 60)}`],
    ['category', (i) => `${36 + 24 * (i % 2)} months`],
    ['integer', (i) => `${i % 90} min`],
    ['category', (i) => `P${i % 9}`],
  ])('are not seen in a %s column (%#)', async (kind, make) => {
    expect((await understand('x', times(300, make))).column.kind).toBe(kind);
  });
});
