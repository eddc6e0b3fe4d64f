import type { EncodedFeatures } from '../../../encode/training.js';
import { take } from '../../../math/arrays.js';
import { tokenOf } from '../columns.js';
import type { Allotted } from './allotment.js';
import { type Conditional, meansOf, type Term } from './conditional.js';
import { Rows } from './rows.js';

/** The last number of every vector. Its sum tells how much clipping has taken from the others. */
export const TALLY = 0.1;
const CHUNK_ROWS = 512;

/**
 * For each of some real rows, every term's predictor times what the conditional misses of its response, and then `TALLY`.
 * A vector depends on its own row and on earlier releases alone. All come in the same array.
 */
export function* residualVectors(
  { positions, madeUp }: EncodedFeatures,
  chosen: Uint32Array,
  conditionals: readonly Conditional[],
  allotted: readonly Allotted<Pick<Term, 'response' | 'predictor'>>[],
): Generator<Float64Array> {
  const responses = distinct(allotted.map(({ term }) => term.response));
  const predictors = distinct(allotted.map(({ term }) => term.predictor));
  const weights = Float64Array.from(allotted, ({ weight }) => weight);
  const withheld = madeUp.map((rows) => new Set(rows));
  const vector = new Float64Array(allotted.length + 1).fill(TALLY);

  for (let first = 0; first < chosen.length; first += CHUNK_ROWS) {
    const chunk = chosen.subarray(first, first + CHUNK_ROWS);
    const codes = conditionals.map(({ column }, index) =>
      Int32Array.from(take(positions[index], chunk), (position) => column.codeAt(position)),
    );
    const rows = new Rows(chunk.length, codes);
    const probabilities = conditionals.map((conditional) => conditional.probabilities(rows));
    const errors = responses.items.map(({ column, perToken }) =>
      meansOf(perToken, probabilities[column]).map((mean, row) =>
        withheld[column].has(chunk[row]) ? 0 : perToken[tokenOf(codes[column][row])] - mean,
      ),
    );
    const values = predictors.items.map((predictor) => rows.valuesOf(predictor));
    for (let row = 0; row < rows.count; row++) {
      writeProducts(
        vector,
        weights,
        responses.read(errors, row),
        responses.places,
        predictors.read(values, row),
        predictors.places,
      );
      yield vector;
    }
  }
}

/** The different items of a list, each entry's place among them, and a way to read one row of their arrays. */
function distinct<Item>(list: readonly Item[]) {
  const known = new Map<Item, number>();
  const places = Int32Array.from(list, (item) => known.getOrInsert(item, known.size));
  const cells = new Float64Array(known.size);
  const read = (arrays: readonly Float64Array[], row: number) => {
    for (let i = 0; i < cells.length; i++) cells[i] = arrays[i][row];
    return cells;
  };
  return { items: [...known.keys()], places, read };
}

function writeProducts(
  into: Float64Array,
  weights: Float64Array,
  a: Float64Array,
  inA: Int32Array,
  b: Float64Array,
  inB: Int32Array,
): void {
  for (let i = 0; i < weights.length; i++) into[i] = weights[i] * a[inA[i]] * b[inB[i]];
}
