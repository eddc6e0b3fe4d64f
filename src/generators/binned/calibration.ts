import { reportProgress } from '../../base/task.js';
import type { TrainingData } from '../../encode/training.js';
import { countCodes, indices, sum, take } from '../../math/arrays.js';
import { addScaled, dot } from '../../math/lbfgs.js';
import { addCombination, dots, multiply } from '../../math/long-vectors.js';
import { sweep } from '../../math/sweep.js';
import { balance, classesOf, drawBalanced } from './balanced-sampling.js';
import { clearEffects, type Effects } from './clear-effects.js';
import { STEPS, type TokenColumn } from './columns.js';
import type { Network } from './network.js';
import { drawCode, predictorOf } from './predictor.js';
import { Design } from './teacher/basis.js';
import type { Run } from './teacher/conditional.js';
import { centred, type Tilt, tilterOf } from './tilts.js';

/** So many rows are drawn for each real one. Few are enough, since it is their chances that are fitted. */
const ROWS = { perReal: 8, least: 4096, most: 24_576, mostCells: 2 ** 20 };
/** A column's functions overlap, and each takes its own Newton step, so full steps could overshoot. */
const NEWTON = { rounds: 4, share: 0.6 };
/** A penalty on slopes. Where the others all but decide a column, it keeps the few free rows from making up for the rest. */
const RIDGE = 0.003;

/**
 * Finds the tilts under which a regression on a network's rows gives the clear effects their real size.
 * A network falls a little short of most effects, and each column's errors pass on to those that are drawn after it.
 * The columns are therefore drawn in turn, and each is tilted on the very rows that the earlier ones gave.
 */
export async function calibrate(network: Network, data: TrainingData, run: Run): Promise<Tilt[]> {
  const { random, task, isLate } = run;
  const { columns, order } = network;
  const effects = await clearEffects(data, network, run);
  const tilts = effects.map((of) => flatTilt(of, columns[of.basis.column]));
  const tilt = tilterOf(columns, tilts);
  const classes = columns.map(classesOf);
  const most = Math.min(ROWS.most, Math.floor(ROWS.mostCells / columns.length));
  const rows = indices(Math.max(Math.min(ROWS.perReal * data.rows, most), ROWS.least));
  const drawn: Int32Array[] = [];

  const predictor = await predictorOf(network, task);
  try {
    const block = predictor.emptyBlock(rows.length);
    for (const [turn, index] of order.entries()) {
      if (isLate()) break;
      const column = columns[index];
      const prediction = await predictor.predict(block, index, rows);
      // Rows that are alike so far are fitted as one, with a weight.
      const { probabilities, groupOf, groups } = prediction;
      const weights = countCodes(groupOf, groups);
      const distinct = new Uint32Array(groups);
      for (const row of rows) distinct[groupOf[row]] = row;
      const earlier = new Design(
        groups,
        drawn.map((codes) => take(codes, distinct)),
      );
      balance(prediction, column.frequencies);
      // With no slopes yet, this only brings each row's total back to 1.
      tilt(index, probabilities, block.codes, distinct);
      const plain = probabilities.slice();
      const steps = effects.flatMap(({ basis, predictors, slopes }, place) => {
        if (basis.column !== index || slopes.length === 0) return [];
        const values = Array.from(predictors, (other) => earlier.valuesOf([effects[other].basis]));
        return [newtonStep(tilts[place], column, plain, weights, values, slopes)];
      });
      for (let round = 0; round < NEWTON.rounds && steps.length > 0; round++) {
        for (const step of steps) step(probabilities);
        probabilities.set(plain);
        tilt(index, probabilities, block.codes, distinct);
      }
      const tokens = drawBalanced(prediction, index, block, classes, random);
      drawn[index] = tokens.map((token, row) => drawCode(column, prediction, row, random, token));
      for (const row of rows) block.set(row, index, drawn[index][row]);
      await reportProgress(task, { id: 'training', stage: 'Calibrating effects', done: turn + 1, total: order.length });
    }
  } finally {
    await predictor.release();
  }
  return tilts;
}

function flatTilt({ basis, predictors }: Effects, { bins }: TokenColumn): Tilt {
  const { column, token, perCode } = basis;
  const values = Float32Array.from(
    token === undefined
      ? take(
          perCode,
          indices(bins.numberCount).map((bin) => bin * STEPS),
        )
      : [1],
  );
  return { column, first: token ?? 0, values, constant: 0, predictors, slopes: new Float32Array(predictors.length) };
}

/**
 * Gives a function that moves `tilt` towards the point at which its function, regressed on the `predictors`, has the
 * `wanted` slopes. Its mean stays as it is under the `plain` probabilities. `weights` count each row.
 */
function newtonStep(
  tilt: Tilt,
  column: TokenColumn,
  plain: Float32Array,
  weights: Float64Array,
  predictors: readonly Float64Array[],
  wanted: Float64Array,
): (probabilities: Float32Array) => void {
  const square = (value: number) => value ** 2;
  const means = meansOf(tilt, plain, column.size);
  const squares = meansOf({ ...tilt, values: tilt.values.map(square) }, plain, column.size);
  const variances = squares.map((total, row) => weights[row] * Math.max(total - means[row] ** 2, 0));
  const terms = [new Float64Array(means.length).fill(1), ...predictors];
  const fitted = new Float64Array(means.length);
  addCombination(fitted, predictors, wanted);
  addScaled(fitted, terms[0], (dot(means, weights) - dot(fitted, weights)) / sum(weights));

  const spread = dot(centred(tilt, column).map(square), column.frequencies);
  const weighted = new Float64Array(means.length);
  const penalties = terms.map((term) => RIDGE * spread * dot(multiply(weights, term, weighted), term));
  const size = terms.length;
  const hessian = new Float64Array(size * size);
  for (const [i, term] of terms.entries()) {
    for (const [j, product] of dots(multiply(variances, term, weighted), terms.slice(0, i + 1)).entries())
      hessian[i * size + j] = hessian[j * size + i] = product + (i === j ? penalties[i] : 0);
  }
  // This leaves minus its inverse.
  for (let i = 0; i < size; i++) sweep(hessian, size, i);

  const point = new Float64Array(size);
  return (probabilities) => {
    const errors = meansOf(tilt, probabilities, column.size);
    addScaled(errors, fitted, -1);
    const gradient = dots(multiply(errors, weights, errors), terms).map((slope, i) => slope + penalties[i] * point[i]);
    for (let i = 0; i < size; i++) point[i] += NEWTON.share * dot(hessian.subarray(i * size, (i + 1) * size), gradient);
    tilt.constant = point[0];
    tilt.slopes.set(point.subarray(1));
  };
}

/** A function's mean in each row of `probabilities`, which is [rows, tokens]. */
function meansOf({ first, values }: Tilt, probabilities: Float32Array, tokens: number): Float64Array {
  const means = new Float64Array(probabilities.length / tokens);
  for (let row = 0, start = first; row < means.length; row++, start += tokens) {
    let total = 0;
    for (let k = 0; k < values.length; k++) total += probabilities[start + k] * values[k];
    means[row] = total;
  }
  return means;
}
