import { expect, test } from 'vitest';
import { fit } from '../../src/index.js';
import { Random } from '../../src/math/random.js';
import { dayOf, range } from './helpers.js';

test('each interval starts the day after the one before ends', async () => {
  const random = new Random(1);
  const jobs = range(60).flatMap((i) => {
    let day = random.integer(300);
    return range(1 + (i % 4)).map(() => {
      const from = day;
      day += 20 + random.integer(100);
      return { employee_id: i + 1, from: dayOf(from), to: dayOf(day - 1) };
    });
  });
  const employees = range(60).map((i) => ({ employee_id: i + 1 }));
  const model = await fit({ employees, jobs }, { seed: 1, threads: 1, effort: 'quick', settings: { steps: 2 } });
  const made = (await model.sample({ seed: 1, threads: 1 })).table('jobs').toRows();
  const gaps = made.flatMap((job, i) =>
    job.employee_id === made[i - 1]?.employee_id
      ? (Date.parse(job.from) - Date.parse(made[i - 1].to)) / 86_400_000
      : [],
  );
  expect(new Set(gaps)).toEqual(new Set([1]));
});

test('a history that starts late does not run past the last real day', async () => {
  const timeOf = (i) => new Date(Date.UTC(2023, 0, 1, 8 + 31 * i)).toISOString().slice(0, 19);
  const visits = range(240).map((i) => ({ patient_id: 1 + ((i * i + (i >> 2)) % 60), seen: timeOf(i) }));
  const patients = range(60).map((i) => ({ patient_id: i + 1 }));
  const model = await fit({ patients, visits }, { seed: 1, threads: 1, effort: 'quick', settings: { steps: 2 } });
  const made = (await model.sample({ seed: 1, threads: 1, scale: 20 })).table('visits').cells('seen');
  expect(made.filter((time) => time > timeOf(239))).toEqual([]);
});
