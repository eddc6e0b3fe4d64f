import { correlation, inverse, Matrix } from 'ml-matrix';
import { fit } from '../src/index.js';
import { argmax, indices } from '../src/math/arrays.js';
import { auc } from '../src/math/auc.js';
import { dot } from '../src/math/lbfgs.js';
import { Random } from '../src/math/random.js';
import { type BenchOptions, printTable } from './support.js';

const SHAPES = [
  { people: 1000, columns: 15, labels: 0 },
  { people: 300, columns: 24, labels: 0 },
  { people: 150, columns: 40, labels: 0 },
  { people: 300, columns: 24, labels: 6 },
];
const FACTORS = 3;
/** Rows of the population that the attacker has, strangers to test it on, and synthetic rows. */
const ROWS = { reference: 2000, strangers: 1000, synthetic: 3000 };
const RIDGE = 0.1;

type Row = Record<string, unknown>;

/**
 * Tells members from strangers by how much better they fit the synthetic correlations than the population's: a likelihood
 * ratio of two Gaussians (Homer et al. 2008, for pairs). With the real rows in the synthetic ones' place it is the ceiling.
 */
export async function run({ threads }: BenchOptions) {
  const results = [];
  for (const { people, columns, labels } of SHAPES) {
    const draw = population(columns, labels, new Random('population', people, columns));
    const [members, reference, strangers] = [people, ROWS.reference, ROWS.strangers].map(draw);
    const model = await fit(members, { seed: 1, threads });
    const synthetic = (await model.sample({ rows: ROWS.synthetic, seed: 1, threads })).toRows();

    const valuesOf = (rows: readonly Row[]) => new Matrix(rows.map((row) => flagsOrNumbers(row, labels)));
    const known = valuesOf(reference);
    const precisionOf = (values: Matrix) => inverse(correlation(values).add(Matrix.eye(values.columns).mul(RIDGE)));
    const attack = (released: readonly Row[]) => {
      const weights = precisionOf(known).sub(precisionOf(valuesOf(released)));
      const scoresOf = (rows: readonly Row[]) => {
        const z = valuesOf(rows).subRowVector(known.mean('column')).divRowVector(known.standardDeviation('column'));
        return z.mmul(weights).mul(z).sum('row');
      };
      return auc(scoresOf(members), scoresOf(strangers)).value;
    };
    results.push({ people, columns, labels, synthetic: attack(synthetic), 'real correlations': attack(members) });
  }
  printTable(results);
}

/** Every second column follows three hidden factors. With no labels, the columns are numbers. */
function population(columns: number, labels: number, random: Random): (rows: number) => Row[] {
  const loadings = Array.from(indices(columns), (column) =>
    Array.from({ length: labels || 1 }, () => random.normals(FACTORS).map((loading) => (column % 2) * loading * 0.5)),
  );
  const drawRow = () => {
    const factors = random.normals(FACTORS);
    const cells = loadings.map((ofLabels) => {
      const scores = ofLabels.map((loading) => dot(loading, factors) + random.normal());
      return labels ? labelOf(argmax(scores)) : Number((50 + 10 * scores[0]).toFixed(1));
    });
    return Object.fromEntries(cells.map((cell, column) => [`q${column}`, cell]));
  };
  return (rows) => Array.from({ length: rows }, drawRow);
}

function flagsOrNumbers(row: Row, labels: number): number[] {
  return Object.values(row).flatMap((cell) =>
    labels ? Array.from(indices(labels), (label) => Number(cell === labelOf(label))) : Number(cell),
  );
}

function labelOf(label: number): string {
  return String.fromCharCode(97 + label);
}
