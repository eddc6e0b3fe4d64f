import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCondition } from '../../src/rules/condition.js';
import { agreedOn, whereOf } from '../../src/web/jobs/inputs.js';

test('a condition on any name and value is read back as it was chosen', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a1 .,=<>"\'`(-é'), minLength: 1 });
  const property = fc.property(text, text, text, (column, other, value) => {
    const [where] = whereOf([{ column, test: '=', value }]) ?? [];
    expect(parseCondition(where, [column, `${other}!`])).toEqual([{ column, test: 'in', values: [value] }]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a rule is switched off in its own table alone, and a workbook then names its linked sheets', () => {
  const rules = [{ kind: 'order', low: 'start', high: 'end', strict: true }];
  const output = {
    subject: 'people',
    tables: [{ name: 'people' }, { name: 'stays' }],
    schema: { tables: { people: { rules }, stays: { rules } } },
  };
  const seen = { request: { reading: {}, columns: [], keep: [] }, output };
  const file = { name: 'ward.xlsx' };
  expect(agreedOn(seen, file, [])).toMatchObject({ needsSchema: false, reading: { tables: undefined } });
  expect(agreedOn(seen, file, [{ table: 'stays', name: 'start < end' }])).toMatchObject({
    needsSchema: true,
    schema: { tables: { people: { rules }, stays: { rules: [] } } },
    reading: { tables: ['people', 'stays'] },
  });
});
