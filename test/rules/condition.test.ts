import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { parseCondition } from '../../src/rules/condition.js';

const NAMES = ['age', 'age>65', 'sex', 'state', 'income', 'days in ward', 'days', 'größe (cm)'];

test.each([
  ['age>=65', [{ column: 'age', test: '>=', value: '65' }]],
  [' age < -1.5 ', [{ column: 'age', test: '<', value: '-1.5' }]],
  ['sex=F', [{ column: 'sex', test: 'in', values: ['F'] }]],
  ['sex <> F', [{ column: 'sex', test: 'notIn', values: ['F'] }]],
  ['income=<=50K', [{ column: 'income', test: 'in', values: ['<=50K'] }]],
  ['income==>50K', [{ column: 'income', test: 'in', values: ['>50K'] }]],
  ['state in CA,NY', [{ column: 'state', test: 'in', values: ['CA', 'NY'] }]],
  [`state NOT IN ('a, b', "it's", O'Hare)`, [{ column: 'state', test: 'notIn', values: ['a, b', "it's", "O'Hare"] }]],
  ['state=Washington, DC', [{ column: 'state', test: 'in', values: ['Washington, DC'] }]],
  ['age=30..', [{ column: 'age', test: '>=', value: '30' }]],
  [
    'age=0.5..40',
    [
      { column: 'age', test: '>=', value: '0.5' },
      { column: 'age', test: '<=', value: '40' },
    ],
  ],
  ['age="30..40"', [{ column: 'age', test: 'in', values: ['30..40'] }]],
  ['age>65=yes', [{ column: 'age>65', test: 'in', values: ['yes'] }]],
  ['age>65', [{ column: 'age', test: '>', value: '65' }]],
  ['days in ward is missing', [{ column: 'days in ward', test: 'missing' }]],
  ['"größe (cm)" is not missing', [{ column: 'größe (cm)', test: 'present' }]],
])('reads %s', (text, conditions) => {
  expect(parseCondition(text, NAMES)).toEqual(conditions);
});

test.each([
  ['agee>1', /The columns are: age/],
  ['age', /Write it like/],
  ['age is old', /Write it like/],
  ['age=', /is missing/],
  ['age!=1..2', /excludes a range/],
  ['state in ()', /lists no value/],
])('refuses %s', (text, message) => {
  expect(() => parseCondition(text, NAMES)).toThrow(InputError);
  expect(() => parseCondition(text, NAMES)).toThrow(message);
});

test('any quoted name and values come back as they were', () => {
  const quote = (text: string) => `"${text.replaceAll('"', '""')}"`;
  const property = fc.property(fc.string(), fc.array(fc.string(), { minLength: 1 }), (column, values) => {
    expect(parseCondition(`${quote(column)} in ${values.map(quote).join(', ')}`, [column])).toEqual([
      { column, test: 'in', values },
    ]);
  });
  fc.assert(property, { seed: 1 });
});
