import { indices } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import type { Cells } from '../cells.js';

/** How many rows, in order of rank, are asked for a trade. */
const PARTNERS = 400;

/**
 * Mends rows where `low` is above `high` by trading one of the two cells with a row that can take it, the nearest in
 * rank. Both columns keep their distributions exactly. Zeros stay where they are, as other rules often hang on them.
 */
export function exchangeCrossed(high: Cells, low: Cells, isBreach: (bottom: number, top: number) => boolean): void {
  const crossed = indices(high.values.length).filter((row) => isBreach(low.number(row), high.number(row)));
  if (crossed.length === 0) return;
  const sides = [high, low].map((cells) => {
    const rows = indices(cells.values.length).filter((row) => Math.abs(cells.number(row)) > 0);
    rows.sort((a, b) => cells.number(a) - cells.number(b) || a - b);
    return { cells, rows, sorted: Float64Array.from(rows, (row) => cells.number(row)) };
  });

  for (const row of crossed) {
    const [bottom, top] = [low.number(row), high.number(row)];
    if (!isBreach(bottom, top)) continue;
    const offers = sides.flatMap(({ cells, rows, sorted }) => {
      if (cells.isDependent || cells.isInFormula || cells.number(row) === 0) return [];
      const isHigh = cells === high;
      const start = isHigh ? countAtMost(sorted, low.field.beside(bottom, -1)) : countAtMost(sorted, top) - 1;
      for (let step = 0; step < PARTNERS; step++) {
        const other = rows[isHigh ? start + step : start - step];
        if (other === undefined) break;

        const isFair = !isBreach(bottom, high.number(other)) && !isBreach(low.number(other), top);
        if (isFair) return [{ cells, other, cost: cells.cost(cells.number(row), cells.number(other)) }];
      }
      return [];
    });
    const [best] = offers.sort((a, b) => a.cost - b.cost);
    if (!best) continue;
    const { values } = best.cells;
    [values[row], values[best.other]] = [values[best.other], values[row]];
  }
}
