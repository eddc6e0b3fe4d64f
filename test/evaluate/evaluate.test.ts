import { getEventListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { InputError } from '../../src/base/errors.js';
import { runBeside } from '../../src/evaluate/beside.js';
import { parseRequirement, unmetRequirements } from '../../src/evaluate/requirements.js';
import { Random } from '../../src/math/random.js';
import { nonFinite, nudged, numbers, patients, QUICK, survey } from './tables.js';

const real = patients(1200, 1);
const fresh = patients(1200, 2);
const holdout = patients(1200, 3);

describe('the verdict', () => {
  test('passes fresh rows', async () => {
    const evaluation = await evaluate(real, fresh, { ...QUICK, holdout, target: 'outcome' });
    expect(Object.values(evaluation.verdict.aspects).map(({ grade }) => grade)).toEqual(Array(5).fill('good'));
    expect(evaluation.verdict.aspects.privacy.summary).toContain('does not make the table anonymous');
    expect(evaluation.metrics.coverage.value).toBeCloseTo(1 - 2 ** -5, 1);
    expect(evaluation.metrics.dcrShare.value).toBeCloseTo(0.5, 1);
    expect(nonFinite(evaluation)).toEqual([]);
  });

  test('fails a copy, whatever the size of the holdout', async () => {
    const { metrics, verdict } = await evaluate(real, real.toReversed(), { ...QUICK, holdout: holdout.slice(0, 150) });
    expect([verdict.aspects.authenticity.grade, verdict.aspects.privacy.grade]).toEqual(['poor', 'poor']);
    expect(metrics).toMatchObject({
      authenticity: { value: 0 },
      copiedShare: { value: 1 },
      exactCopies: { value: 1, reference: 0 },
      dcrShare: { value: 1 },
      membershipAuc: { value: 1 },
    });
    expect(metrics.rareValues.value).toBeGreaterThan(90);
  });

  test('fails shuffled columns, which every single column passes', async () => {
    const random = new Random(1);
    const columns = Object.keys(fresh[0]).map(
      (name) => [name, random.shuffle(fresh.map((row) => row[name as 'age']))] as const,
    );
    const shuffled = fresh.map((_, row) => Object.fromEntries(columns.map(([name, cells]) => [name, cells[row]])));
    const { metrics, verdict } = await evaluate(real, shuffled, QUICK);
    expect(metrics.shapeError.value).toBeLessThan(4);
    expect(verdict.aspects.fidelity.grade).toBe('poor');
  });

  test('notices a dropped group', async () => {
    const { metrics, verdict } = await evaluate(
      real,
      fresh.filter(({ ward }) => ward !== 'cardiac'),
      QUICK,
    );
    expect(metrics.betaRecall.value).toBeLessThan(0.75 * (metrics.betaRecall.reference ?? 0));
    expect(verdict.aspects.diversity.grade).toBe('poor');
  });

  test('is inconclusive on thirty rows, and says what needs a holdout', async () => {
    const { metrics, verdict } = await evaluate(real.slice(0, 30), fresh.slice(0, 30), QUICK);
    expect(verdict.grade).toBe('inconclusive');
    expect(verdict.aspects.privacy.grade).toBe('unmeasured');
    expect(metrics.membershipAuc).toMatchObject({ value: null, reason: expect.stringContaining('`holdout`') });
  });
});

describe('copies', () => {
  test('are counted through noise, and from a sample', async () => {
    const mixed = [...nudged(real.slice(0, 360)), ...fresh.slice(360)];
    const { metrics, rowScores } = await evaluate(real, mixed, { ...QUICK, sampleLimit: 600, rowScores: true });
    expect(Math.abs((metrics.copiedShare.value ?? 0) - 0.3)).toBeLessThan(0.06);
    expect(metrics.exactCopies.value).toBeLessThan(0.01);
    expect(rowScores?.authentic).toHaveLength(1200);
    expect(rowScores?.authentic.slice(0, 360).filter(Boolean).length).toBeLessThan(5);
  });

  test('are neither invented nor hidden by duplicate real rows', async () => {
    const doubled = [...real.slice(0, 400), ...real.slice(0, 400)];
    const share = async (synthetic: object[]) => (await evaluate(doubled, synthetic, QUICK)).metrics.copiedShare.value;
    expect(await share(fresh.slice(0, 400))).toBeLessThan(0.05);
    expect(await share([...nudged(real.slice(0, 200)), ...fresh.slice(0, 200)])).toBeGreaterThan(0.42);
  });

  test('are not seen in the chance matches of a coarse table', async () => {
    const { metrics, verdict } = await evaluate(survey(500, 1), survey(500, 2), { ...QUICK, holdout: survey(100, 3) });
    expect(metrics.exactCopies.value).toBeGreaterThan(0.8);
    expect(metrics.dcrShare.interval?.[0]).toBeLessThan(0.5);
    expect(['good', 'inconclusive']).toContain(verdict.grade);
  });

  test('of e-mail addresses are found, while row numbers are no leak', async () => {
    const tagged = (rows: object[], domain: string) =>
      rows
        .slice(0, 200)
        .map((row, i) => ({ id: i + 1, email: `person${i}@${i < 100 ? 'clinic' : domain}.org`, ...row }));
    const evaluation = await evaluate(tagged(real, 'a'), tagged(fresh, 'b'), QUICK);
    expect(evaluation.replacedColumns.map(({ name, copied }) => [name, copied.value])).toEqual([
      ['id', 0],
      ['email', 0.5],
    ]);
    expect(evaluation.verdict.aspects.privacy.grade).toBe('poor');
    expect(JSON.stringify(evaluation)).not.toContain('@');
  });
});

describe('two tables', () => {
  const small = real.slice(0, 100);

  test('may differ in column order, spelling of numbers and categories', async () => {
    const respelled = small.map(({ age, ...rest }, row) => ({
      ...rest,
      ward: row < 10 ? 'new' : rest.ward,
      age: `${age}.0`,
    }));
    const { metrics, columns } = await evaluate(small, respelled, QUICK);
    expect(metrics.exactCopies.value).toBe(0.9);
    expect(columns.map(({ shapeError }) => Math.round(shapeError.value ?? -1))).toEqual([0, 0, 0, 10, 0, 0]);
  });

  test('must have the same columns and some rows', async () => {
    const renamed = small.map(({ age, ...rest }) => ({ years: age, ...rest }));
    await expect(evaluate(small, renamed)).rejects.toThrow(/lacks the column "age".*has the column "years"/);
    await expect(evaluate(small, small, { holdout: renamed })).rejects.toThrow('The holdout table lacks');
    await expect(evaluate(small.slice(0, 19), small)).rejects.toThrow('at least 20');
    await expect(evaluate(small, [])).rejects.toThrow('no rows');
  });

  test.each<[string, (row: number) => object, number]>([
    ['constant and empty columns', () => ({ a: 1, b: 'x', c: null }), 60],
    ['one column', (row) => ({ a: Math.sin(row) }), 60],
    ['numbers that only the real table has', (row) => ({ a: row < 60 ? Math.sin(row) : null, b: Math.cos(row) }), 60],
    [
      'words and huge numbers',
      (row) => ({ a: row % 7 === 0 ? 'refused' : row % 30, b: row === 70 ? 1e300 : row % 9 }),
      60,
    ],
    ['one synthetic row', (row) => ({ a: Math.sin(row), b: row % 3 }), 1],
  ])('give a figure or a reason with %s', async (_, rowAt, count) => {
    const rows = (first: number, length: number) => Array.from({ length }, (_, row) => rowAt(first + row));
    const evaluation = await evaluate(rows(0, 60), rows(60, count), {
      ...QUICK,
      holdout: rows(120, 20),
      rowScores: true,
    });
    expect(nonFinite(evaluation)).toEqual([]);
    for (const { value, reference, reason } of Object.values(evaluation.metrics)) {
      expect(Boolean(reason)).toBe(value === null || reference === null);
    }
  });
});

test('results do not depend on the threads', async () => {
  const [one, two] = [1, 2].map((threads) => evaluate(real.slice(0, 200), fresh.slice(0, 200), { threads }));
  expect(await two).toEqual(await one);
});

test('a requirement fails where its figure is out of bounds or missing', async () => {
  const evaluation = await evaluate(real.slice(0, 50), real.slice(0, 50), QUICK);
  const requirements = ['exactCopies >= 1', 'exactCopies<1', 'membershipAuc<=1'].map(parseRequirement);
  expect(unmetRequirements(evaluation, requirements)).toEqual([
    'exactCopies<1 is not met: it is 1.',
    expect.stringContaining('could not be checked'),
  ]);
  expect(() => parseRequirement('shapeError')).toThrow('in quotes');
  expect(() => parseRequirement('shape<3')).toThrow('The metrics are: shapeError');
});

test('a table large enough for a worker gives the same figures on one thread or two', async () => {
  const random = new Random(1);
  const table = () =>
    Array.from({ length: 20_000 }, () => Object.fromEntries([...'abcde'].map((name) => [name, random.integer(9)])));
  const [real, synthetic] = [table(), table()];
  const on = (threads, target = 'a') => evaluate(real, synthetic, { target, threads, sampleLimit: 200 });
  expect(await on(2)).toEqual(await on(1));
  await expect(on(2, 'typo')).rejects.toThrow(InputError);
});

test('a cancel is heard after the worker has finished', async () => {
  const random = new Random(1);
  const real = [...'ab'].map((name) => numbers(name, random.normals(50_000)));
  const controller = new AbortController();
  const settings = { seed: 1, threads: 2, sampleLimit: 20, signal: controller.signal };
  const heard = runBeside('learning', { real, synthetic: real }, settings, async ({ signal }) => {
    // The wait for the worker listens to the caller's signal until the reply comes.
    while (getEventListeners(controller.signal, 'abort').length > 0) await setTimeout(10);
    controller.abort();
    return signal?.aborted;
  });
  expect((await heard)[1]).toBe(true);
});
