import { expect, test } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { Random } from '../../src/math/random.js';

/** Each of 300 patients takes one of 400 courses, which fixes the first dose and the days between visits. */
function trial(courses, firstId) {
  const patients = courses.map((_, i) => ({ patient_id: firstId + i, site: 'ab'[i % 2] }));
  const visits = courses.flatMap((course, i) =>
    [0, 1, 2].map((visit) => ({
      patient_id: firstId + i,
      day: new Date(Date.UTC(2024, 0, 1 + (i % 50) + visit * (5 + (course % 10)))).toISOString().slice(0, 10),
      dose: 10 + Math.floor(course / 10) + visit / 4,
    })),
  );
  return { patients, visits };
}

test('runs that match because few are possible are no leak, even where no two real subjects share one', async () => {
  const random = new Random(1);
  const real = trial([...random.choose(400, 300)], 1001);
  const honest = trial(
    Array.from({ length: 300 }, () => random.integer(400)),
    10_001,
  );
  const { verdict } = await evaluate(real, honest, { threads: 1, sampleLimit: 200 });
  expect(verdict.sharing.summary).not.toMatch(/Runs of/);
});
