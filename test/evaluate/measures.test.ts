import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { MEASURES } from '../../src/evaluate/aspects.js';
import { METRIC_KEYS, METRICS } from '../../src/evaluate/catalogue.js';
import { renderReport } from '../../src/report/html.js';
import { formatEvaluation } from '../../src/report/terminal.js';
import { admissions, QUICK } from './tables.js';

const [real, honest, holdout] = [admissions(150, 1), admissions(150, 2), admissions(100, 3)];
const options = { ...QUICK, holdout, target: 'died' };
const measured = ({ metrics }) => METRIC_KEYS.filter((key) => metrics[key].value !== null);

describe('an honest table', async () => {
  const whole = await evaluate(real, honest, options);

  test.each(MEASURES)('gets from %s the figures of a whole evaluation, and no praise for the rest', async (measure) => {
    const part = await evaluate(real, honest, { ...options, measures: [measure] });
    const ran = measured(whole).filter((key) => !part.leftOut?.includes(METRICS[key].measure));
    expect(part.leftOut).not.toContain(measure);
    expect(measured(part)).toEqual(ran);
    for (const key of ran) expect(part.metrics[key]).toEqual(whole.metrics[key]);
    expect([whole.verdict.grade, part.verdict.grade]).toEqual(['good', 'unmeasured']);
    expect(part.verdict.aspects.fidelity.grade).toBe('unmeasured');
    expect(part.verdict.use.summary).toContain('not known');
    expect(part.verdict.sharing.answer).toBe(measure === 'attacks' ? 'no-leak-found' : 'unknown');
  });

  test('is graded in the aspects that are named, and its reports vouch for no other', async () => {
    const part = await evaluate(real, honest, { ...options, measures: ['utility', 'trendError'] });
    expect(part.leftOut).toEqual(['rules', 'detection', 'rows', 'copies', 'attacks']);
    expect(part.verdict.aspects.utility).toEqual(whole.verdict.aspects.utility);
    expect(formatEvaluation(part)).toMatch(/Privacy +not measured +--measures left out copies and attacks/);
    expect(await renderReport(part)).not.toMatch(/Good for analysis|No leak found|No copies/);
  });
});

test('a copy of the real table is not called safe by its shapes, and is caught by the search for copies', async () => {
  const answer = async (measure) =>
    (await evaluate(real, real, { ...QUICK, measures: [measure] })).verdict.sharing.answer;
  expect([await answer('shape'), await answer('copies')]).toEqual(['unknown', 'leaks']);
});

test('a fault that is found is reported, beside what was left out', async () => {
  const older = honest.map((row) => ({ ...row, age: row.age + 40 }));
  const { verdict } = await evaluate(real, older, { ...QUICK, measures: ['shape'] });
  expect(verdict.grade).toBe('poor');
  expect(verdict.use.summary).toMatch(/"age" will mislead, and there may be other faults/);
});

test('related tables take measures too', async () => {
  const tables = (rows) => ({
    patients: rows.map(({ age, sex }, id) => ({ patient_id: id + 1, age, sex })),
    stays: [...rows, ...rows].map(({ ward, bmi }, id) => ({ stay_id: id + 1, patient_id: (id >> 1) + 1, ward, bmi })),
  });
  const part = await evaluate(tables(real), tables(real), { ...QUICK, measures: ['shape'] });
  expect(measured(part)).toEqual(['shapeError', 'cardinalityError']);
  expect([part.verdict.sharing.answer, part.pairs, part.related?.copies]).toEqual(['unknown', [], []]);
  expect(await renderReport(part)).toContain('Privacy not established');
});

test.each([
  [['shap'], 'Did you mean "shape"?'],
  [['constructor'], 'takes shape, trend'],
  [[], 'at least one'],
  ['shape', '`measures` is wrong'],
])('refuses the measures %j', async (measures, message) => {
  await expect(evaluate(real, honest, { measures })).rejects.toThrow(message);
});
