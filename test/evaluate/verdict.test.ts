import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { attackFolds } from '../../src/evaluate/privacy/fold-attacks.js';
import type { Measurements } from '../../src/evaluate/result.js';
import { judge } from '../../src/evaluate/verdict.js';
import { toTable } from '../../src/table/rows.js';
import { type Admission, admissions, patients, QUICK } from './tables.js';

const [real, honest, holdout] = [admissions(1000, 1), admissions(1000, 2), admissions(200, 3)];
const FEW_ROWS = { ...QUICK, sampleLimit: 300 };

test.each<[string, Admission[], string[], RegExp]>([
  ['a reversed effect', admissions(1000, 2, 1.2), ['drug', 'died'], /"drug" = \w+ on "died" = yes is reversed/],
  [
    'a missing group',
    honest.filter(({ ward }) => ward !== 'renal'),
    ['ward'],
    /"ward" is renal are 1\d% of the real table, but 0%/,
  ],
  [
    'wrong totals',
    honest.map((row, i) => (i % 10 ? row : { ...row, total: Number((row.total + 7).toFixed(2)) })),
    ['total', 'fee', 'extras'],
    /^10% of the rows are impossible/,
  ],
  [
    'a lost link',
    honest.map((row, i) => ({ ...row, pressure: honest.at(i - 1)?.pressure ?? 0 })),
    ['age', 'pressure'],
    /link between "age" and "pressure"/,
  ],
])('%s is poor and named, and is no leak', async (_, synthetic, columns, summary) => {
  const { verdict } = await evaluate(real, synthetic, { ...FEW_ROWS, holdout });
  expect([verdict.grade, verdict.sharing.answer]).toEqual(['poor', 'no-leak-found']);
  expect(verdict.problems).toContainEqual(
    expect.objectContaining({
      grade: 'poor',
      columns: expect.arrayContaining(columns),
      summary: expect.stringMatching(summary),
    }),
  );
  for (const name of columns) expect(verdict.use.summary).toContain(`"${name}"`);
});

test('twenty copied people are a leak, with no holdout', async () => {
  const { verdict } = await evaluate(real, [...real.slice(0, 20), ...honest.slice(20)], FEW_ROWS);
  expect([verdict.sharing.answer, verdict.aspects.privacy.grade, verdict.aspects.fidelity.grade]).toEqual([
    'leaks',
    'poor',
    'good',
  ]);
  expect(verdict.sharing.summary).toContain('20 real people');
});

test('a holdout from another population does not make honest rows a leak', async () => {
  const later = holdout.map((row) => ({ ...row, bmi: row.bmi + 15, pressure: row.pressure + 50 }));
  const { verdict, metrics } = await evaluate(real, honest, { ...FEW_ROWS, holdout: later });
  expect(metrics.membershipAuc.value).toBeGreaterThan(0.8);
  expect([verdict.sharing.answer, verdict.aspects.fidelity.grade]).toEqual(['unknown', 'good']);
});

describe('300 honest rows', async () => {
  const evaluation = await evaluate(real.slice(0, 300), honest.slice(0, 300), {
    ...QUICK,
    holdout: holdout.slice(0, 60),
  });
  const withMetrics = (metrics: Partial<Measurements['metrics']>, rest: Partial<Measurements> = {}) =>
    judge({ ...evaluation, ...rest, metrics: { ...evaluation.metrics, ...metrics } });
  const notRun = { membershipAuc: { value: null, reference: null, reason: 'Give `holdout`.' } };

  test.each([
    ['copiedShare', 'authenticity', 0.21, [0.06, 0.32], '21%'],
    ['membershipAuc', 'privacy', 0.62, [0.52, 0.72], 'AUC 0.62'],
    ['dcrShare', 'privacy', 0.72, [0.56, 0.88], '0.72'],
    ['rareValues', 'privacy', 12, [3.5, 20], '12 points'],
    ['attributeInference', 'privacy', 0.13, [0.02, 0.24], 'Hidden cells'],
  ])(
    'are not cleared where %s points to a leak but is too vague to prove one',
    (key, aspect, value, interval, said) => {
      const metrics = { [key]: { value, interval, reference: 0 } };
      const { aspects, sharing, problems } = withMetrics(metrics);
      expect([problems, aspects[aspect].grade, sharing.answer]).toEqual([[], 'inconclusive', 'unknown']);
      expect(sharing.summary).toContain(said);
      expect(withMetrics(metrics, { guarantee: { epsilon: 1, delta: 1e-6 } }).sharing.answer).toBe('no-leak-found');
    },
  );

  test('are good, within stated bounds, and utility needs no target', () => {
    const { verdict, predictions } = evaluation;
    expect([verdict.grade, verdict.sharing.answer, verdict.problems]).toEqual(['good', 'no-leak-found', []]);
    expect(verdict.aspects.fidelity.summary).toMatch(/under about \d+% of the rows/);
    expect(verdict.sharing.summary).not.toContain('anonymous');
    expect(predictions.map(({ target }) => target)).toEqual(expect.arrayContaining(['age', 'pressure']));
  });

  test('privacy that was not measured is not good, and hides nothing else', () => {
    const { sharing, aspects } = withMetrics(notRun);
    expect([sharing.answer, aspects.privacy.grade, aspects.fidelity.grade]).toEqual(['unknown', 'unmeasured', 'good']);
    const vague = withMetrics({ membershipAuc: { value: 0.5, reference: 0.5, interval: [0.25, 0.75] } });
    expect([vague.sharing.answer, vague.aspects.privacy.grade, vague.grade]).toEqual([
      'unknown',
      'inconclusive',
      'good',
    ]);
  });

  test('a guarantee is stated, and answers for sharing only while it is strong and nothing leaks', () => {
    const under = (epsilon: number, rest = {}) =>
      withMetrics(notRun, { guarantee: { epsilon, delta: 1e-6, entity: 'patient' }, ...rest }).sharing;
    expect(under(1)).toEqual({
      answer: 'no-leak-found',
      summary: expect.stringContaining('each "patient", with ε = 1'),
    });
    expect(under(100).answer).toBe('unknown');
    expect(under(1, { copies: { established: true, people: 9, exact: 9, chance: 0, columns: [] } }).answer).toBe(
      'leaks',
    );
  });

  test.each([
    [0.58, 0.07, 'no-leak-found'],
    [0.62, 0.13, 'no-leak-found'],
    [0.55, 0.01, 'unknown'],
    [0.62, 0.02, 'leaks'],
  ])('a membership attack of %d ± %d gives %s', (value, margin, answer) => {
    const membershipAuc = { value, reference: 0.5, interval: [value - margin, value + margin] as const };
    expect(withMetrics({ membershipAuc }).sharing.answer).toBe(answer);
  });
});

test('a cross-fit draws again only where the luck of one draw could decide the closest-record share', async () => {
  const [first, second] = [patients(300, 1), patients(300, 2)];
  const attacked = async (copiesIn: (draw: number) => number) => {
    const draws = new Set<number>();
    const folds = [
      [first, second],
      [second, first],
    ].map(([training, holdout]) => ({
      training: toTable(training),
      holdout: toTable(holdout),
      async sample(draw: number) {
        draws.add(draw);
        return toTable([...training.slice(0, copiesIn(draw)), ...patients(300 - copiesIn(draw), 3 + draw)]);
      },
    }));
    return [(await attackFolds(folds, { ...QUICK, seed: 0 })).metrics.dcrShare?.value, draws.size];
  };
  // A copy always counts, and a fresh row half the time.
  expect(await attacked((draw) => (draw === 0 ? 36 : 0))).toEqual([expect.closeTo(0.515, 1.7), 4]);
  expect(await attacked(() => 150)).toEqual([expect.closeTo(0.75, 1), 1]);
});
