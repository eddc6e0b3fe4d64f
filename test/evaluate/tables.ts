import { Random } from '../../src/math/random.js';

export type Patient = Record<'age' | 'weight' | 'pressure', number> & Record<'ward' | 'smoker' | 'outcome', string>;

export const QUICK = { threads: 1 };

/** Independent draws from one population, in which every column depends on another. */
export function patients(count: number, seed: number): Patient[] {
  const random = new Random('patients', seed);
  return Array.from({ length: count }, () => {
    const [frailty, ward] = [random.normal(), random.weighted([5, 3, 2])];
    return {
      age: Math.round(55 + 12 * frailty + 6 * ward),
      weight: Number((60 + 15 * ward + 4 * random.normal()).toFixed(2)),
      pressure: Number((120 + 14 * frailty + 4 * random.normal()).toFixed(2)),
      ward: ['general', 'cardiac', 'renal'][ward],
      smoker: random.uniform() < 0.15 + 0.25 * ward ? 'yes' : 'no',
      outcome: frailty + 0.5 * random.normal() > 0.5 ? 'readmitted' : 'recovered',
    };
  });
}

/** Five columns of three levels: most of the 243 possible rows occur, and many of them only once or twice. */
export function survey(count: number, seed: number): Record<string, string>[] {
  const random = new Random('survey', seed);
  const answer = () => ['never', 'sometimes', 'often'][random.weighted([4, 3, 2])];
  return Array.from({ length: count }, () => ({ a: answer(), b: answer(), c: answer(), d: answer(), e: answer() }));
}

export function nudged(rows: readonly Patient[]): Patient[] {
  const random = new Random('nudge');
  return rows.map((row) => ({ ...row, weight: Number((row.weight + 0.01 + 0.05 * random.uniform()).toFixed(2)) }));
}

/** The paths of any NaN or infinite number. */
export function nonFinite(value: unknown, path = ''): string[] {
  if (typeof value === 'number') return Number.isFinite(value) ? [] : [path];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => nonFinite(inner, `${path}.${key}`));
}
