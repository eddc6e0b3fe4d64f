import { inverse, Matrix } from 'ml-matrix';
import { combine, type Estimate, fit } from '../src/index.js';
import { mean } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import { type BenchOptions, printTable } from './support.js';

/** The coefficients of y = 0.5·x + 0.25·treated + 0.3·x·treated + N(0, 1). */
const TRUTH = { slope: 0.5, treatment: 0.25, interaction: 0.3 };
const SIZES = [500, 2000];
const TRIALS_PER_SEED = 20;
const TABLES = 5;

type Row = Record<string, unknown>;

/** How often `combine`'s 95% intervals from synthetic tables hold the true coefficients of simulated trials. */
export async function run({ seeds, threads, effort, models = ['tabdiff-binned'], tables }: BenchOptions) {
  const results = [];
  for (const model of models) {
    for (const rows of tables?.map(Number) ?? SIZES) {
      const trials = [];
      for (let seed = 1; seed <= seeds * TRIALS_PER_SEED; seed++) {
        const real = simulateTrial(rows, new Random('trial', rows, seed));
        const fitted = await fit(real, { model, seed, threads, effort });
        const analyses: Estimate[][] = [];
        for (let table = 0; table < TABLES; table++) {
          analyses.push(
            regress((await fitted.sample({ seed: seed * TABLES + table, threads, independent: true })).toRows()),
          );
        }
        trials.push({ real: regress(real), analyses });
      }
      for (const [index, [term, truth]] of Object.entries(TRUTH).entries()) {
        const combined = trials.map(({ analyses }) =>
          combine(
            analyses.map((terms) => terms[index]),
            { rule: 'synthetic' },
          ),
        );
        const real = trials.map((trial) => trial.real[index]);
        const percent = (holds: boolean[]) => 100 * mean(holds.map(Number));
        results.push({
          model,
          rows,
          term,
          trials: trials.length,
          'covered %': percent(combined.map(({ interval: [low, high] }) => low <= truth && truth <= high)),
          'by the real rows %': percent(
            real.map(({ estimate, variance }) => (estimate - truth) ** 2 <= 1.96 ** 2 * variance),
          ),
          'synthetic / real estimate':
            mean(combined.map(({ estimate }) => estimate)) / mean(real.map(({ estimate }) => estimate)),
        });
      }
    }
  }
  printTable(results);
}

/** Five of the eight columns have nothing to do with the outcome. Each trial has its own order of columns. */
function simulateTrial(rows: number, random: Random): Row[] {
  const rounded = (value: number) => Number(value.toFixed(2));
  const order = random.choose(8);
  return Array.from({ length: rows }, () => {
    const [x, treated] = [rounded(random.normal()), random.integer(2)];
    const y = rounded(TRUTH.slope * x + (TRUTH.treatment + TRUTH.interaction * x) * treated + random.normal());
    const [a, b, c] = random.normals(3);
    const others = {
      age: 18 + random.integer(70),
      region: 'NESW'[random.integer(4)],
      a: rounded(a),
      b: rounded(b),
      c: rounded(c),
    };
    const cells = Object.entries({ x, treated, y, ...others });
    return Object.fromEntries(Array.from(order, (index) => cells[index]));
  });
}

/** Least squares, with the terms in the order of `TRUTH`. */
function regress(rows: readonly Row[]): Estimate[] {
  const design = new Matrix(rows.map(({ x, treated }) => [Number(x), Number(treated), Number(x) * Number(treated), 1]));
  const outcome = Matrix.columnVector(rows.map(({ y }) => Number(y)));
  const unscaled = inverse(design.transpose().mmul(design));
  const coefficients = unscaled.mmul(design.transpose().mmul(outcome));
  const noise = design.mmul(coefficients).sub(outcome).norm() ** 2 / (rows.length - design.columns);
  return [0, 1, 2].map((term) => ({ estimate: coefficients.get(term, 0), variance: noise * unscaled.get(term, term) }));
}
