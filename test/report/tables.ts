import { evaluate } from '../../src/api/evaluate.js';
import { Random } from '../../src/math/random.js';

export type Row = Record<string, string | number>;

export const LONG_LABELS = ['left', 'right', 'both'].map((side) =>
  `Displaced fracture of the neck of the femur, first encounter, closed, on ${side}`.padEnd(80, '.'),
);
export const CHINESE_LABELS = [...'甲乙丙'].map((last) => `北京市朝阳区人民医院心血管内科重症监护病区${last}`);

/** Rows from one known distribution, so that two seeds give a real table and a perfect synthetic one. */
export function patients(seed: number, rows = 600): Row[] {
  const random = new Random(seed);
  return Array.from({ length: rows }, () => {
    const age = Math.round(55 + 12 * random.normal());
    const [fee, extras] = [100 + random.integer(900), random.integer(200)];
    return {
      age,
      pressure: Math.round(80 + age + 5 * random.normal()),
      sex: random.uniform() < 0.42 ? 'Female' : 'Male',
      ward: `Ward ${random.integer(40)}`,
      injury: LONG_LABELS[random.integer(3)],
      unit: CHINESE_LABELS[random.integer(3)],
      fee,
      extras,
      total: fee + extras,
    };
  });
}

/** 26 of the 40 wards become one, a label is misspelt, ages lose their links, and a tenth of the totals are wrong. */
export function damaged(rows: readonly Row[]): Row[] {
  return rows.map((row, index) => ({
    ...row,
    age: rows[(index + 1) % rows.length].age,
    sex: row.sex === 'Female' ? 'Femle' : row.sex,
    ward: Number(String(row.ward).slice(5)) >= 14 ? 'Ward 39' : row.ward,
    total: Number(row.total) + (index % 10 === 0 ? 50 : 0),
  }));
}

export function wide(seed: number, columns: number, rows = 120): Row[] {
  const random = new Random(seed);
  const row = () => Array.from({ length: columns }, (_, i) => [`measure ${i + 1}`, random.normal().toFixed(2)]);
  return Array.from({ length: rows }, () => Object.fromEntries(row()));
}

export const QUICK = { threads: 1, sampleLimit: 300 };

export function evaluatePatients(synthetic: readonly Row[]) {
  return evaluate(patients(1), synthetic, { ...QUICK, holdout: patients(2, 300) });
}
