import { argmax, clamp, mean } from '../../math/arrays.js';
import { dots } from '../../math/long-vectors.js';
import { sweep } from '../../math/sweep.js';
import { MASKED } from '../shared/masking.js';
import type { NetworkColumns } from './columns.js';

/** A number's score, regressed on a few others. The network starts from this, and learns how the slopes vary by row. */
export interface Regression {
  readonly regressors: number[];
  /** Of the Gaussian that turns the column's own distribution into about the regression's. */
  readonly slopes: number[];
  readonly precision: number;
}

/** The `earlier` regressors are drawn before their column. The rest may come after it, and serve where cells are known. */
const REGRESSORS = { earlier: 3, all: 5 };
/** Enough to rank the regressors. */
const MOST_ROWS = 4096;
/** Keeps a column that others determine from dividing by zero. */
const RIDGE = 1e-3;
/** Too flat a Gaussian has no gradient, and too sharp a one fails the rows that do not follow the line. */
const PRECISION = { least: 0.37, most: 8 };

/**
 * For each ordered column, a regression by forward selection on the given rows of `codes`. A narrow network is slow to
 * carry a number through its layers as exactly as a close relation needs.
 */
export function regressionsOf(
  { columns, context, order }: Required<Pick<NetworkColumns, 'columns' | 'context' | 'order'>>,
  codes: Int32Array,
  rows: Uint32Array,
): Regression[] {
  const ordered = [...columns.keys()].filter((index) => columns[index].ordered);
  const size = ordered.length;
  const count = Math.min(rows.length, MOST_ROWS);
  const scores = ordered.map((index) => {
    const cells = Float64Array.from({ length: count }, (_, i) => {
      const code = codes[rows[Math.floor((i * rows.length) / count)] * (columns.length + context.length) + index];
      return code === MASKED ? 0 : columns[index].scores[code];
    });
    const centre = mean(cells);
    return cells.map((score) => (score - centre) / Math.sqrt(count));
  });
  const covariances = Float64Array.from(scores.flatMap((cells) => [...dots(cells, scores)]));
  for (let place = 0; place < size; place++) covariances[place * size + place] += RIDGE;
  const turns = ordered.map((index) => order.indexOf(index));

  return ordered.map((_, response) => {
    const left = covariances.slice();
    const chosen: number[] = [];
    const choose = (most: number, beforeTurn: number) => {
      while (chosen.length < most) {
        const gains = turns.map((turn, place) =>
          turn >= beforeTurn || place === response || chosen.includes(place)
            ? -1
            : left[place * size + response] ** 2 / left[place * size + place],
        );
        const best = argmax(gains);
        if (gains[best] < 0) return;
        sweep(left, size, best);
        chosen.push(best);
      }
    };
    choose(REGRESSORS.earlier, turns[response]);
    const unexplained = left[response * size + response] / covariances[response * size + response];
    const precision = clamp(1 / unexplained - 1, PRECISION.least, PRECISION.most);
    // The column's own distribution pulls towards 0 with a precision of 1, so the centre must lie further out.
    const slopes = chosen.map((place) => left[place * size + response] * (1 + 1 / precision));
    choose(REGRESSORS.all, order.length);
    return { regressors: chosen.map((place) => ordered[place]), slopes, precision };
  });
}
