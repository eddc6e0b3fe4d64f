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

test('a rule that is switched off in one table, or a link, needs the schema, and a workbook then names its sheets', () => {
  const rules = [{ kind: 'order', low: 'start', high: 'end', strict: true }];
  const output = {
    subject: 'people',
    tables: [{ name: 'people' }, { name: 'stays' }],
    schema: { tables: { people: { rules }, stays: { rules } } },
  };
  const seen = { request: { reading: {}, columns: [], keep: [], linksOff: [] }, output };
  const file = { name: 'ward.xlsx' };
  expect(agreedOn(seen, file, [])).toMatchObject({ needsSchema: false, reading: { tables: undefined } });
  const unlinked = { ...seen.request, linksOff: [{ table: 'stays', columns: ['bed'], parent: 'people' }] };
  expect(agreedOn({ request: unlinked, output }, file, []).needsSchema).toBe(true);
  expect(agreedOn(seen, file, [{ table: 'stays', name: 'start < end' }])).toMatchObject({
    needsSchema: true,
    schema: { tables: { people: { rules }, stays: { rules: [] } } },
    reading: { tables: ['people', 'stays'] },
  });
});
