import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import type { Parts } from '../../src/schema/codec.js';
import type { NumberFeature } from '../../src/schema/feature.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { cellsOf, labelsOf, tableOf, times, understand } from './support.js';

const DAY = 86_400_000;
const random = new Random(2);
const moments = times(300, () => new Date(Date.UTC(2023, 0, 1) + Math.floor(random.uniform() * 730 * DAY)));
const sample = new Date('2024-03-05T13:05:09.250Z');
const iso = (end: number) => (date: Date) => date.toISOString().slice(0, end);
const intl = (locale: string, options: Intl.DateTimeFormatOptions = {}) => {
  const { format } = new Intl.DateTimeFormat(locale, { timeZone: 'UTC', ...options });
  return (date: Date) => format(date).replace('\u202f', ' ');
};
const medium = intl('en-US', { dateStyle: 'medium' });
const utc = (template: string) => (date: Date) =>
  date.toUTCString().replace(/(\w+), (\d+) (\w+) (\d\d)(\d\d) (\S+) GMT/, template);
const [days, minutes, seconds] = [19_787, 1_709_643_900, 1_709_643_909];

/** A spelling, the format that describes it, and the number for `sample`. */
const SPELLINGS: [string, (date: Date) => string, number][] = [
  ['YYYY-MM-DD', iso(10), days],
  ['DD/MM/YYYY', intl('en-GB'), days],
  ['M/D/YYYY', intl('en-US'), days],
  ['M/D/YY', intl('en-US', { dateStyle: 'short' }), days],
  ['DD.MM.YYYY', intl('de', { dateStyle: 'medium' }), days],
  ['YYYY/M/D', intl('ja'), days],
  ['YYYY年M月D日', intl('ja', { dateStyle: 'long' }), days],
  ['MMM D YYYY', (date) => medium(date).replace(',', ''), days],
  ['MMM D, YYYY', medium, days],
  ['dddd, MMMM D, YYYY', intl('en-US', { dateStyle: 'full' }), days],
  ['D. MMMM YYYY', intl('de', { dateStyle: 'long' }), days],
  ['D [de] MMMM [de] YYYY', intl('es', { dateStyle: 'long' }), days],
  ['DD-MMM-YY', utc('$2-$3-$5'), days],
  ['DDMMMYYYY', (date) => utc('$2$3$4$5')(date).toUpperCase(), days],
  ['YYYYMMDD', (date) => iso(10)(date).replaceAll('-', ''), days],
  ['YYYY-MM', iso(7), days - 4],
  ['YYYY[Q]Q', (date) => `${date.getUTCFullYear()}Q${Math.floor(date.getUTCMonth() / 3) + 1}`, days - 64],
  ['MMM-DD-YYYY', utc('$3-$2-$4$5'), days],
  ['MMM YYYY', utc('$3 $4$5'), days - 4],
  ['HH:mm:ss', utc('$6'), 47_109],
  ['h:mm A', intl('en-US', { timeStyle: 'short' }), 47_100],
  ['YYYY-MM-DD HH:mm', (date) => iso(16)(date).replace('T', ' '), minutes],
  ['YYYY-MM-DDTHH:mm:ss.SSSZ', iso(24), seconds + 0.25],
  ['YYYY-MM-DDTHH:mm:ss.FFF', (date) => iso(23)(date).replace(/\.?0+$/, ''), seconds + 0.25],
  ['YYYY-MM-DDTHH:mm:ssZ', (date) => `${iso(19)(date)}-05:00`, seconds],
  ['YYYYMMDDHHmmss', (date) => iso(19)(date).replace(/\D/g, ''), seconds],
  [
    'M/D/YYYY, h:mm:ss A',
    intl('en-US', {
      year: 'numeric',
      month: 'numeric',
      day: 'numeric',
      hour: 'numeric',
      minute: 'numeric',
      second: 'numeric',
    }),
    seconds,
  ],
  ['ddd, DD MMM YYYY HH:mm:ss Z', (date) => date.toUTCString(), seconds],
  ['ddd MMM DD HH:mm:ss YYYY', utc('$1 $3 $2 $6 $4$5'), seconds],
];

describe('dates', () => {
  it.each(SPELLINGS)('reads and writes %s', async (format, spell, value) => {
    const cells = moments.map(spell);
    const found = await understand('when', cells);
    expect(found.column).toMatchObject({ format });
    expect(found.again).toEqual(cells);
    expect(found.numbers([spell(sample)])).toEqual([value]);
  });

  it('round-trips any date, also through its parts', async () => {
    const { codec, parse, format } = await understand('when', moments.map(iso(24)), {
      given: { firstMonth: '0001-01', lastMonth: '9999-12' },
    });
    const parts = codec.parts as Parts;
    const dates = fc.date({ min: new Date('0002-01-01'), max: new Date('9998-12-31'), noInvalidDate: true });
    const property = fc.property(fc.array(fc.option(dates)), (some) => {
      const cells = some.map((date) => date?.toISOString() ?? '');
      expect(cellsOf(format(parts.join(parts.split(parse(cells) as NumberFeature))))).toEqual(cells);
    });
    fc.assert(property, { seed: 1 });
  });

  describe('with day and month both under 13', () => {
    const doubtful = times(9000, (i) => `${(i % 12) + 1}/${((i >> 4) % 12) + 1}/${1950 + (i % 71)}`);

    it('asks which comes first, naming the setting', async () => {
      await expect(understand('seen', doubtful)).rejects.toThrow('{"name": "seen", "dayFirst": true}');
    });

    it('follows the setting', async () => {
      expect((await understand('seen', doubtful, { given: { dayFirst: true } })).numbers(['5/3/2024'])).toEqual([days]);
      expect((await understand('seen', doubtful, { given: { dayFirst: false } })).numbers(['3/5/2024'])).toEqual([
        days,
      ]);
    });

    it('decides from one cell anywhere in the column, or from another column', async () => {
      expect((await understand('seen', [...doubtful, '3/25/2001'])).column).toMatchObject({ format: 'M/D/YYYY' });
      const schema = await inferSchema(tableOf({ seen: doubtful.slice(0, 300), other: moments.map(intl('en-GB')) }));
      expect(schema.columns[0]).toMatchObject({ format: 'D/M/YYYY' });
    });
  });

  it('gives summer and winter time their own offsets', async () => {
    const berlin = intl('sv', { timeZone: 'Europe/Berlin', dateStyle: 'short', timeStyle: 'medium' });
    const cells = moments.map(
      (date) => `${berlin(date)}+0${Math.round((Date.parse(`${berlin(date)}Z`) - +date) / 3_600_000)}:00`,
    );
    const found = await understand('when', cells);
    expect(found.again).toEqual(cells);
    expect(found.numbers(['2024-03-05T12:05:09Z'])).toEqual([seconds]);
  });

  it('keeps local times and the shares of unrelated offsets', async () => {
    const cells = moments.map((date, i) => iso(19)(date) + ['+09:00', '-05:00', 'Z', 'Z'][i % 4]);
    const { again } = await understand('when', cells);
    expect(again.map((cell) => cell?.slice(0, 19))).toEqual(moments.map(iso(19)));
    expect(again.filter((cell) => cell?.endsWith('Z')).length / 300).toBeCloseTo(0.5, 1);
  });

  it('reads other formats in another table, and makes words of impossible dates', async () => {
    const found = await understand('when', moments.map(intl('en-GB')));
    expect(found.numbers(['2024-03-05', '5/3/2024', '2024-03-05 00:00:00', 'Mar 5 2024'])).toEqual([
      days,
      days,
      days,
      days,
    ]);
    expect(labelsOf(found.parse(['30/02/2024', 'soon', 'NULL']))).toEqual(['30/02/2024', 'soon', undefined]);
  });

  it.each([
    ['version numbers', times(200, (i) => `${1 + (i % 3)}.${i % 7}.${i % 14}`)],
    ['seasons', times(200, (i) => `${2000 + (i % 20)}-${String(1 + (i % 20)).padStart(2, '0')}`)],
    ['age bands', times(200, (i) => `${10 * (i % 8)}-${10 * (i % 8) + 9}`)],
    ['names of months', moments.map(utc('$3'))],
  ])('does not take %s for dates', async (_, cells) => {
    expect((await understand('x', cells)).column.kind).toBe('category');
  });

  it('stays on the quarter hours or month ends that the real values are on', async () => {
    const quarters = await understand(
      'when',
      moments.map((date) => iso(19)(new Date(+date - (+date % 900_000)))),
    );
    expect(quarters.spell(seconds)).toEqual(['2024-03-05T13:00:00']);
    const ends = await understand(
      'when',
      times(200, (i) => iso(10)(new Date(Date.UTC(2010, i, 0)))),
    );
    expect(ends.spell(days)).toEqual(['2024-02-29']);
    const closings = await understand(
      'when',
      times(100, (i) => iso(10)(new Date(Date.UTC(2000, 3 * i, 0)))),
    );
    expect(closings.spell(days)).toEqual(['2024-03-31']);
  });
});

describe('the parts of a date', async () => {
  const cells = [
    ...moments.map(iso(16)),
    ...times(30, () => '9999-12-31T00:00'),
    ...times(10, () => ''),
    ...times(10, () => 'open'),
  ];
  const found = await understand('when', cells);
  const parts = found.codec.parts as Parts;
  const split = parts.split(found.feature as NumberFeature);

  it('are the week, the weekday and the time of day', () => {
    const [week, weekday, time] = parts.split(found.parse([iso(16)(sample)]) as NumberFeature);
    expect([(week as NumberFeature).values[0], labelsOf(weekday)[0], (time as NumberFeature).values[0]]).toEqual([
      2827,
      'Tuesday',
      785,
    ]);
    expect(cellsOf(found.format(parts.join(split)))).toEqual(cells);
  });

  it('keep a sentinel whole, so that no date is made up around it', () => {
    expect(labelsOf(split[0])[300]).toBe('9999-12-31T00:00');
  });

  it('join to dates within the period, and within a condition with their weekday and time kept', () => {
    const last = parts.split(found.parse(['2025-01-03T10:00']) as NumberFeature);
    expect(cellsOf(found.format(parts.join(last)))).toEqual(['2024-12-27T10:00']);

    const allowed = found.allow({ test: '>=', value: '2024-03-06' }, { test: '<=', value: '2024-03-31' });
    const joined = cellsOf(found.format(parts.join(split, allowed))).slice(0, 300) as string[];
    expect(joined.every((cell) => cell >= '2024-03-06' && cell < '2024-04')).toBe(true);
    const weekdayAndTime = (cell: string) => new Date(`${cell}Z`).getUTCDay() + cell.slice(10);
    expect(joined.map(weekdayAndTime)).toEqual(cells.slice(0, 300).map(weekdayAndTime));
  });

  it('are each narrowed by a condition', () => {
    const allowed = found.allow({ test: '>=', value: '2024-03-05T09:00' }, { test: '<', value: '2024-03-05T17:00' });
    expect(parts.allow(allowed)).toMatchObject([
      { ranges: [[2827, 2827]], labels: { only: [] }, missing: false },
      { labels: { only: ['Tuesday'] }, missing: false },
      { ranges: [[540, 1019]] },
    ]);
  });
});
