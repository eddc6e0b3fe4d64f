import { expect, test } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { readRelated } from '../../src/evaluate/related/read.js';
import { findCopiedRuns } from '../../src/evaluate/related/runs.js';
import { Random } from '../../src/math/random.js';
import { relate } from '../../src/schema/related/relate.js';
import { toDatabase } from '../../src/table/database.js';
import { dateOf } from './related-tables.js';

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

test('a few short histories are found under shifted dates, though single rows and pairs often match by chance', async () => {
  const random = new Random(2);
  const histories = (count: number) =>
    Array.from({ length: count }, () => {
      let day = random.integer(300);
      return Array.from({ length: 5 }, () => {
        day += 1 + random.integer(40);
        return { day, dose: 1 + random.integer(30), ward: 'abcd'[random.integer(4)] };
      });
    });
  const tables = (all) =>
    toDatabase({
      patients: all.map((_, patient_id) => ({ patient_id })),
      visits: all.flatMap((rows, patient_id) => rows.map((row) => ({ patient_id, ...row, day: dateOf(row.day) }))),
    });
  const [real, honest] = [histories(500), histories(500)];
  const { database, structure } = await relate(tables(real), {});
  const search = async (synthetic) => {
    const settings = { seed: 0, threads: 1 };
    return findCopiedRuns(await readRelated([database, tables(synthetic)], structure, settings), 'visits', settings);
  };
  const copies = real.slice(0, 8).map((rows) => rows.map((row) => ({ ...row, day: row.day + 37 })));
  expect((await search(honest))?.copies.established).toBe(false);
  expect((await search([...honest, ...copies]))?.copies).toMatchObject({ established: true, people: 8 });
});
