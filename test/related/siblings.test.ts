import { beforeAll, describe, expect, test } from 'vitest';
import { fit } from '../../src/index.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { by, dayOf, range } from './helpers.js';

const share = (rows, test) => mean(rows.map((row) => Number(test(row))));
const days = (from, to) => (Date.parse(to) - Date.parse(from)) / 86_400_000;

async function synthesise(tables) {
  const model = await fit(tables, { seed: 1, threads: 1, effort: 'quick', settings: { steps: 30, teacher: false } });
  const made = await model.sample({ seed: 1, threads: 1 });
  return Object.fromEntries(made.names.map((name) => [name, made.table(name).toRows()]));
}

describe('a clinic whose tables are tied by more than their keys', () => {
  const random = new Random(1);
  const account = () => String(10_000_000 + random.integer(89_999_999));
  const real = { patients: [], visits: [], xrays: [], payments: [], courses: [], sessions: [] };
  real.courses = range(80).map((i) => ({ course_id: 501 + i, announced: dayOf(random.integer(900)) }));
  for (const patient_id of range(150).map((i) => 1001 + i)) {
    let day = random.integer(600);
    real.patients.push({ patient_id, joined: patient_id % 10 === 0 ? null : dayOf(day) });
    const accounts = [account(), account()];
    for (const turn of range(2 + random.integer(4))) {
      day += turn === 0 ? random.integer(5) : 10 + random.integer(60);
      real.visits.push({ patient_id, seen: dayOf(day), fee: (20 + 200 * random.uniform()).toFixed(2) });
      if (random.uniform() < 0.5) real.xrays.push({ patient_id, taken: dayOf(day), dose: 1 + random.integer(9) });
      real.payments.push({ patient_id, account_no: accounts[random.integer(2)], way: ['card', 'cash'][turn % 2] });
    }
    for (const course of Array.from(random.choose(80, 1 + random.integer(3)), (row) => real.courses[row])) {
      const booked = dayOf(days(dayOf(0), course.announced) + 1 + random.integer(6));
      real.sessions.push({ patient_id, course_id: course.course_id, booked });
    }
  }
  let made: typeof real;
  beforeAll(async () => {
    made = await synthesise(real);
  });

  test('an X-ray is taken on the day of a visit', () => {
    const visits = new Set(made.visits.map(({ patient_id, seen }) => `${patient_id} ${seen}`));
    expect(share(made.xrays, ({ patient_id, taken }) => visits.has(`${patient_id} ${taken}`))).toBeGreaterThan(0.8);
  });

  test('a course is booked within days of being announced', () => {
    const courses = by(made.courses, 'course_id');
    const waits = made.sessions.map(({ course_id, booked }) => days(courses.get(String(course_id)).announced, booked));
    expect(share(waits, (wait) => wait >= 0 && wait <= 7)).toBeGreaterThan(0.9);
  });

  test('a patient pays from the same few accounts, which are hers alone and no real ones', () => {
    const accountsEach = ({ payments }) => new Set(payments.map((row) => row.account_no)).size / payments.length;
    expect(Math.abs(accountsEach(made) - accountsEach(real))).toBeLessThan(0.12);
    for (const rows of Map.groupBy(made.payments, (row) => row.account_no).values())
      expect(new Set(rows.map((row) => row.patient_id)).size).toBe(1);
    const known = new Set(real.payments.map((row) => row.account_no));
    expect(made.payments.filter((row) => known.has(String(row.account_no)))).toEqual([]);
  });

  test('a patient without a joining date has visits like the others', () => {
    const undated = new Set(made.patients.filter(({ joined }) => !joined).map((row) => row.patient_id));
    const seen = (rows) => mean(rows.map((row) => days(dayOf(0), row.seen)));
    const own = made.visits.filter((row) => undated.has(row.patient_id));
    expect(Math.abs(seen(own) - seen(real.visits))).toBeLessThan(120);
  });
});

test('what seldom comes twice in a history seldom does, and numbers that are often equal stay so', async () => {
  const random = new Random(2);
  const seasons = range(200).flatMap((i) =>
    Array.from(random.choose(12, 2 + random.integer(5)), (pick, turn) => {
      const played = 1 + random.integer(80);
      const started = random.uniform() < 0.4 ? played : random.integer(played);
      return { player_id: i + 1, event: `event ${turn === 1 && i % 40 === 0 ? 0 : pick}`, played, started };
    }),
  );
  const made = await synthesise({ players: range(200).map((i) => ({ player_id: i + 1 })), seasons });
  const repeats = (rows) => rows.length - new Set(rows.map((row) => `${row.player_id} ${row.event}`)).size;
  expect(repeats(made.seasons)).toBeLessThan(repeats(seasons) + 6);
  expect(share(made.seasons, ({ played, started }) => played === started)).toBeGreaterThan(0.25);
});

test('a patient keeps her drugs from visit to visit, and each has its list price', async () => {
  const random = new Random(3);
  const prices = range(120).map(() => (1 + 80 * random.uniform()).toFixed(2));
  const real = { patients: range(200).map((i) => ({ patient_id: i + 1 })), visits: [], prescriptions: [] };
  for (const { patient_id } of real.patients) {
    const chronic = [random.integer(120), random.integer(120)];
    for (const turn of range(4)) {
      const visit_id = 5001 + real.visits.length;
      real.visits.push({ visit_id, patient_id, seen: dayOf(100 * turn + random.integer(90)) });
      for (const drug of new Set([...chronic, random.integer(120)])) {
        const price = random.uniform() < 0.85 ? prices[drug] : (80 * random.uniform()).toFixed(2);
        real.prescriptions.push({ visit_id, drug: `drug ${drug}`, price });
      }
    }
  }
  real.visits.sort((a, b) => a.seen.localeCompare(b.seen));
  const made = await synthesise(real);
  const drugsEach = ({ visits, prescriptions }) => {
    const visitOf = by(visits, 'visit_id');
    const pairs = prescriptions.map(({ visit_id, drug }) => `${visitOf.get(String(visit_id)).patient_id} ${drug}`);
    return new Set(pairs).size / pairs.length;
  };
  // Drugs drawn anew at each visit would give 0.96.
  expect(Math.abs(drugsEach(made) - drugsEach(real))).toBeLessThan(0.15);
  const hasListPrice = ({ drug, price }) => Number(price) === Number(prices[Number(String(drug).slice(5))]);
  expect(share(made.prescriptions, hasListPrice)).toBeGreaterThan(0.6);
});
