import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { times, understand } from './support.js';

const INFINITY = Number.POSITIVE_INFINITY;

describe('conditions', async () => {
  const price = await understand(
    'price',
    times(100, (i) => (i % 10 ? `$${(1.37 * i).toFixed(2)}` : 'free')),
  );
  const age = await understand(
    'age',
    times(100, (i) => String(i % 40)),
  );
  const colour = await understand(
    'colour',
    times(100, (i) => ['red', 'blue', ''][i % 3]),
  );
  const flag = await understand(
    'flag',
    times(100, (i) => String(i % 2)),
  );
  const seen = await understand(
    'seen',
    times(100, (i) => new Date(i * 123_456_000).toISOString().slice(0, 19)),
  );
  const id = await understand('id', times(100, String));

  it('end at values that the column can spell', () => {
    expect(age.allow({ test: '>', value: '65' }).ranges).toEqual([[66, INFINITY]]);
    expect(age.allow({ test: '>=', value: '17.2' }, { test: '<', value: '30' }).ranges).toEqual([[18, 29]]);
    expect(price.allow({ test: '<', value: '$10' })).toEqual({
      ranges: [[-INFINITY, 9.99]],
      labels: { only: [] },
      missing: false,
    });
  });

  it('list numbers and words together', () => {
    expect(price.allow({ test: 'in', values: ['5', 'free', '2', '2.0'] })).toEqual({
      ranges: [
        [2, 2],
        [5, 5],
      ],
      labels: { only: ['free'] },
      missing: false,
    });
    expect(age.allow({ test: 'notIn', values: ['3', '4'] }).ranges).toEqual([
      [-INFINITY, 2],
      [5, INFINITY],
    ]);
  });

  it('combine on categories', () => {
    const allowed = colour.allow({ test: 'in', values: ['red', 'blue'] }, { test: 'notIn', values: ['blue'] });
    expect(allowed).toEqual({ ranges: [], labels: { only: ['red'] }, missing: false });
    expect(colour.allow({ test: 'in', values: [''] }).missing).toBe(true);
  });

  it('take 0 and 1 as numbers or as truth values', () => {
    expect(flag.allow({ test: '>', value: '0' }).labels).toEqual({ only: ['1'] });
    expect(flag.allow({ test: 'in', values: ['false'] }).labels).toEqual({ only: ['0'] });
  });

  it('take a date among timestamps as the whole day', () => {
    expect(seen.allow({ test: 'in', values: ['1970-01-02'] }).ranges).toEqual([[86_400, 172_799]]);
    expect(seen.allow({ test: '>', value: '1970-01-02' }).ranges).toEqual([[172_800, INFINITY]]);
  });

  it.each<[() => unknown, string]>([
    [() => colour.allow({ test: '<', value: 'red' }), 'have no order'],
    [() => age.allow({ test: '<', value: 'old' }), '"old", which is not a number'],
    [() => seen.allow({ test: '<', value: '01/02/1970' }), 'not a date or time such as'],
    [() => age.allow({ test: '<', value: '5' }, { test: '>', value: '9' }), 'No value of column "age"'],
    [() => age.allow({ test: 'in', values: ['2.5'] }), 'No value of column "age"'],
    [() => id.allow({ test: 'in', values: ['7'] }), 'are made up'],
    [() => id.allow({ test: 'missing' }), 'never missing'],
  ])('are refused where they make no sense (%#)', (call, message) => {
    expect(call).toThrow(InputError);
    expect(call).toThrow(message);
  });
});
