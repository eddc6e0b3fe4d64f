import { Random } from '../../src/math/random.js';
import type { Feature } from '../../src/schema/feature.js';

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

export type Admission = Record<'age' | 'bmi' | 'pressure' | 'fee' | 'extras' | 'total', number> &
  Record<'sex' | 'region' | 'ward' | 'drug' | 'died', string>;

/** Hospital stays with one rule (`total` = `fee` + `extras`), and a drug whose log odds ratio for death is `drugEffect`. */
export function admissions(count: number, seed: number, drugEffect = -0.9): Admission[] {
  const random = new Random('admissions', seed);
  return Array.from({ length: count }, () => {
    const [age, bmi, drug] = [18 + random.integer(72), 26 + 4 * random.normal(), random.integer(2)];
    const risk = -1 + 0.035 * (age - 54) + 0.08 * (bmi - 26) + drugEffect * (drug - 0.5);
    const [fee, extras] = [
      Number(Math.exp(7 + 0.8 * random.normal()).toFixed(2)),
      [0, 25, 60][random.weighted([3, 1, 1])],
    ];
    return {
      age,
      sex: random.uniform() < 0.5 ? 'F' : 'M',
      region: ['North', 'East', 'South', 'West'][random.integer(4)],
      ward: ['general', 'cardiac', 'renal', 'stroke'][random.weighted([60, 22, 12, 6])],
      drug: drug ? 'yes' : 'no',
      bmi: Number(bmi.toFixed(1)),
      pressure: Math.round(100 + 0.4 * age + 0.6 * bmi + 12 * random.normal()),
      fee,
      extras,
      total: Number((fee + extras).toFixed(2)),
      died: random.uniform() < 1 / (1 + Math.exp(-risk)) ? 'yes' : 'no',
    };
  });
}

export const numbers = (name: string, values: ArrayLike<number>): Feature => ({
  kind: 'number',
  name,
  values: Float64Array.from(values),
  precision: {},
});
export const categories = (name: string, labels: string[], codes: ArrayLike<number>): Feature => ({
  kind: 'category',
  name,
  labels,
  codes: Int32Array.from(codes),
});
