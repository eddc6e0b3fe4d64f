import { z } from 'zod';
import { float32Shape, int32Shape } from '../../base/array-shapes.js';
import { type TokenColumn, tokenOf } from './columns.js';

/** A function of one column's token, such as its number or a flag, and how other such functions move its mean. */
const tiltShape = z.object({
  column: z.int().min(0),
  /** Its values from the token `first` on. At the other tokens it is 0. */
  first: z.int().min(0),
  values: float32Shape,
  /** A token's logit gains its value times `constant` + Σ `slopes` · `predictors`, which are places in the list of tilts. */
  constant: z.number(),
  predictors: int32Shape,
  slopes: float32Shape,
});
export const tiltsShape = z.array(tiltShape);
export type Tilt = z.infer<typeof tiltShape>;

/**
 * Changes one column's probabilities in place. They are [rows, tokens], for those `rows` of `codes`, which is
 * [columns, all rows]. A masked cell moves nothing.
 */
export type Tilter = (column: number, probabilities: Float32Array, codes: Int32Array, rows: Uint32Array) => void;

/** The small linear corrections to a network that `calibrate` finds. */
export function tilterOf(columns: readonly TokenColumn[], tilts: readonly Tilt[]): Tilter {
  const fits = ({ column, first, values, constant, predictors, slopes }: Tilt) =>
    first + values.length <= columns[column]?.size &&
    predictors.length === slopes.length &&
    predictors.every((place) => place in tilts) &&
    [constant, ...values, ...slopes].every(Number.isFinite);
  if (!tilts.every(fits)) throw new RangeError('its tilts do not match its features');
  // The first place is for a masked cell, whose token is −1.
  const inputs = tilts.map((tilt) => Float64Array.of(0, ...centred(tilt, columns[tilt.column])));
  const byColumn = Map.groupBy(
    tilts.filter(({ slopes }) => slopes.length > 0),
    ({ column }) => column,
  );

  return (column, probabilities, codes, rows) => {
    const own = byColumn.get(column);
    if (!own) return;
    const logits = new Float64Array(columns[column].size);
    const used = Int32Array.from(new Set(own.flatMap(({ predictors }) => [...predictors])));
    const starts = used.map((place) => tilts[place].column * (codes.length / columns.length));
    const inRow = new Float64Array(tilts.length);
    for (let i = 0; i < rows.length; i++) {
      for (let k = 0; k < used.length; k++) inRow[used[k]] = inputs[used[k]][1 + tokenOf(codes[starts[k] + rows[i]])];
      // A call of `fill` costs more than this loop.
      for (let token = 0; token < logits.length; token++) logits[token] = 0;
      for (const { first, values, constant, predictors, slopes } of own) {
        let push = constant;
        for (let k = 0; k < slopes.length; k++) push += slopes[k] * inRow[predictors[k]];
        for (let k = 0; k < values.length; k++) logits[first + k] += push * values[k];
      }
      shiftOdds(probabilities, i * logits.length, logits);
    }
  };
}

/** The function's value at each token, less its mean. */
export function centred({ first, values }: Tilt, { frequencies }: TokenColumn): Float64Array {
  const mean = values.reduce((total, value, k) => total + value * frequencies[first + k], 0);
  return frequencies.map((_, token) => (values[token - first] ?? 0) - mean);
}

/** Like adding small `logits`, but the factors stay between 0 and 2, so that what the network rules out stays so. */
function shiftOdds(probabilities: Float32Array, start: number, logits: Float64Array): void {
  let mean = 0;
  for (let token = 0; token < logits.length; token++) mean += probabilities[start + token] * logits[token];
  let total = 0;
  for (let token = 0; token < logits.length; token++) {
    const shift = logits[token] - mean;
    total += probabilities[start + token] *= 1 + shift / Math.sqrt(1 + shift * shift);
  }
  const scale = 1 / total;
  for (let token = 0; token < logits.length; token++) probabilities[start + token] *= scale;
}
