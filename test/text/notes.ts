import { Random } from '../../src/math/random.js';

export const DRUGS = { asthma: 'salbutamol', diabetes: 'metformin', migraine: 'sumatriptan' };
const FIRST = 'Olivia Noah Amelia Ethan Priya Mateo Ingrid Kwame Sofia Tariq Hannah Lucas'.split(' ');
const LAST = 'Okafor Lindqvist Marchetti Nakamura Fitzgerald Kowalski Haddad Oyelaran Zimmerman Vasquez'.split(' ');
export const REAL_NAMES = [...FIRST, ...LAST];

/** Made-up patients with their visits. A note follows from its row, in one of a few wordings. */
export function clinic(people: number, visitsEach = 1) {
  const random = new Random('clinic');
  const pick = <Item>(items: readonly Item[]) => items[random.integer(items.length)];
  const patients = Array.from({ length: people }, (_, index) => ({
    patient_id: `P${10_000 + index}`,
    name: `${pick(FIRST)} ${pick(LAST)}`,
    diagnosis: pick(Object.keys(DRUGS) as (keyof typeof DRUGS)[]),
  }));
  const visits = patients.flatMap(({ patient_id, name, diagnosis }) =>
    Array.from({ length: visitsEach }, () => {
      const outcome = pick(['home', 'ward']);
      const end =
        outcome === 'home' ? pick(['Feels better now', 'Sleeps well']) : pick(['Needs a bed', 'Pain is worse']);
      const more = pick(['', '', ` Call 617-555-${2000 + random.integer(8000)}.`, ' Her son will drive.']);
      const note = `${name.split(' ')[0]} ${pick(['takes', 'has', 'wants'])} ${DRUGS[diagnosis]}. ${end}.${more}`;
      return { patient_id, outcome, note };
    }),
  );
  const flat = visits.map((visit, row) => ({ ...patients[Math.floor(row / visitsEach)], ...visit }));
  return { patients, visits, flat };
}
