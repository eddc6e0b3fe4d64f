import type { AllowedRegion } from '../../encode/allowed-region.js';
import type { Positions } from '../../encode/domain.js';
import { argmax, countCodes, sum } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import { STEPS, type TokenColumn, tokenOf } from './columns.js';
import type { Contexts } from './contexts.js';
import type { Prediction } from './predictor.js';

/**
 * Places each cell inside its token. With `even`, the cells of each stretch of numbers keep their order but are spread
 * evenly over it. Exact values and labels end a stretch, so no cell becomes one or ceases to be one.
 */
export function positionsOf(
  column: TokenColumn,
  block: Contexts,
  index: number,
  even: boolean,
  random: Random,
  allowance?: AllowedRegion,
): Positions {
  const codes = new Int32Array(block.rows);
  for (let row = 0; row < block.rows; row++) codes[row] = block.get(row, index);
  const positions = new Float64Array(block.rows);
  if (!even) {
    for (let row = 0; row < block.rows; row++) {
      const token = tokenOf(codes[row]);
      const fraction = column.hasSteps(token) ? ((codes[row] % STEPS) + random.uniform()) / STEPS : random.uniform();
      positions[row] = column.bins.positionIn(token, fraction, allowance);
    }
    return positions;
  }
  const rows = sortByKey(random.choose(block.rows), codes, column.size * STEPS);
  const counts = countCodes(codes.map(tokenOf), column.size);
  const { bins } = column;
  for (let first = 0, end = 1, next = 0; first < column.size; first = end++) {
    while (column.hasSteps(first) && column.hasSteps(end)) end++;
    const count = sum(counts.subarray(first, end));
    const [start, stride] = [bins.massBefore(first), (bins.massBefore(end) - bins.massBefore(first)) / count];
    for (let rank = 0; rank < count; rank++) {
      const mass = start + (rank + random.uniform()) * stride;
      positions[rows[next++]] = bins.domain.positionAt(mass, bins.edges[first], bins.edges[end]);
    }
  }
  return positions;
}

/** The likeliest label or, where a number is likelier than any label, the expected number. */
export function bestGuesses(
  column: TokenColumn,
  { probabilities, groupOf }: Prediction,
  asked: Uint32Array,
  rows: number,
  allowance?: AllowedRegion,
): Positions {
  const { bins, size } = column;
  const values = Array.from({ length: bins.numberCount }, (_, token) => column.meanOf(column.values, token));
  const { weights } = bins.domain.data;
  const positions = new Float64Array(rows);
  for (const [i, row] of asked.entries()) {
    const odds = probabilities.subarray(groupOf[i] * size, (groupOf[i] + 1) * size);
    const ofNumbers = sum(odds.subarray(0, bins.numberCount));
    const label = bins.numberCount + argmax(odds.subarray(bins.numberCount));
    if (odds[label] > ofNumbers) {
      const [first, end] = [bins.edges[label], bins.edges[label + 1]];
      positions[row] =
        allowance && end - first > 1
          ? bins.positionIn(label, 0.5, allowance)
          : first + argmax(weights, first, end - first);
    } else {
      positions[row] = bins.domain.positionOf(sum(values.map((value, token) => value * odds[token])) / ofNumbers, 0.5);
    }
  }
  return positions;
}
