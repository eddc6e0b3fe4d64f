import { clamp, countCodes, indices, mean, variance } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { argsort, sortedNumbers } from '../../math/sorting.js';
import type { Feature, NumberFeature } from '../../schema/feature.js';
import { type FeatureTable, rowCount, statesOf } from '../compared-tables.js';
import type { Points } from './points.js';

/** Places any side's rows in the space that was fitted to the real rows. */
export type Space = (side: FeatureTable) => Points;

/**
 * - `standard`: a number counts 1 for three standard deviations, and a differing category counts 1.
 * - `paper`: numbers run from 0 to 1 over their range and categories are plain one-hot codes, as in the benchmarks.
 * - `centred` and `unchanged`: numbers keep their own unit, for vectors whose coordinates share one.
 */
export type Scaling = 'standard' | 'paper' | 'centred' | 'unchanged';

/** Some of a point's axes. `bind` gives the function that writes the coordinates of `rows`, from `out[start]` on and `stride` apart. */
interface Axes {
  readonly width: number;
  bind(feature: Feature): (rows: Uint32Array, out: Float32Array, start: number, stride: number) => void;
}

const MAX_AXES_PER_COLUMN = 24;
const CATEGORY_AXES_IN_ALL = 2048;
const PAPER_AXES_PER_COLUMN = 1024;
const DEVIATIONS_PER_UNIT = 3;
// Beyond this many units a number's coordinate grows as a logarithm, so that one wild value cannot swamp a mean.
const LINEAR_UNITS = 4;
// Rows are written a column at a time, and so many of them stay in the processor's cache meanwhile.
const CACHE_ROWS = 512;

export function fitSpace(real: FeatureTable, scaling: Scaling = 'standard'): Space {
  const categories = real.filter((feature) => feature.kind === 'category').length;
  const maxAxes =
    scaling === 'paper'
      ? PAPER_AXES_PER_COLUMN
      : clamp(Math.floor(CATEGORY_AXES_IN_ALL / categories), 6, MAX_AXES_PER_COLUMN);
  const parts = real.flatMap((feature, column) => {
    const hasStates = feature.kind === 'category' || feature.values.some(Number.isNaN);
    const all = [
      ...(feature.kind === 'number' ? [numberAxis(feature, scaling, hasStates)] : []),
      ...(hasStates ? [stateAxes(feature, scaling, maxAxes)] : []),
    ];
    return all.map((axes) => ({ axes, column }));
  });
  const width = parts.reduce((total, { axes }) => total + axes.width, 0);

  return (side) => {
    const writers = parts.map(({ axes, column }) => ({ write: axes.bind(side[column]), width: axes.width }));
    return {
      count: rowCount(side),
      width,
      read(rows) {
        const out = new Float32Array(rows.length * width);
        for (let first = 0; first < rows.length; first += CACHE_ROWS) {
          const some = rows.subarray(first, first + CACHE_ROWS);
          let start = first * width;
          for (const writer of writers) {
            writer.write(some, out, start, width);
            start += writer.width;
          }
        }
        return out;
      },
    };
  };
}

function numberAxis(real: NumberFeature, scaling: Scaling, hasStates: boolean): Axes {
  const { centre, unit } = scaleOf(sortedNumbers(real.values), scaling);
  // Where no real cell is missing there is no axis for it, so a missing cell is placed far from every real number.
  const absent = hasStates ? 0 : LINEAR_UNITS;
  const linearUnits = scaling === 'standard' ? LINEAR_UNITS : 1e15;
  return {
    width: 1,
    bind(feature) {
      const { values } = feature as NumberFeature;
      return (rows, out, start, stride) => {
        for (let i = 0, at = start; i < rows.length; i++, at += stride) {
          const units = (values[rows[i]] - centre) / unit;
          const excess = Math.abs(units) - linearUnits;
          if (excess <= 0) out[at] = units;
          else out[at] = excess > 0 ? Math.sign(units) * (linearUnits + Math.log1p(Math.min(excess, 1e300))) : absent;
        }
      };
    },
  };
}

function scaleOf(sorted: Float64Array, scaling: Scaling): { centre: number; unit: number } {
  if (sorted.length === 0 || scaling === 'unchanged') return { centre: 0, unit: 1 };
  if (scaling === 'centred') return { centre: mean(sorted), unit: 1 };
  const range = sorted[sorted.length - 1] - sorted[0];
  if (scaling === 'paper') return { centre: sorted[0], unit: range || 1 };
  const trimmed = sorted.length < 20 ? 0 : Math.ceil(sorted.length / 1000);
  const winsorised = sorted
    .slice()
    .fill(sorted[trimmed], 0, trimmed)
    .fill(sorted[sorted.length - 1 - trimmed], sorted.length - trimmed);
  const varies = winsorised[0] < winsorised[winsorised.length - 1];
  const unit = varies ? DEVIATIONS_PER_UNIT * Math.sqrt(variance(winsorised)) : range || Math.abs(sorted[0]);
  return { centre: mean(winsorised), unit: unit || 1 };
}

/**
 * The commonest states get an axis each. Where there are too many, the others share the last third of the axes as
 * random directions, which are about as far apart. States that the real rows lack are random directions too.
 */
function stateAxes(real: Feature, scaling: Scaling, maxAxes: number): Axes {
  const { codes, count } = statesOf(real);
  const counts = countCodes(codes, count);
  const seen = argsort(counts.map((held) => -held)).filter((state) => counts[state] > 0);
  const ranks = new Int32Array(count).fill(-1);
  for (const [rank, state] of seen.entries()) ranks[state] = rank;

  if (seen.length <= 2 && scaling !== 'paper') {
    return {
      width: 1,
      bind(feature) {
        const states = statesOf(feature).codes;
        return (rows, out, start, stride) => {
          for (let i = 0, at = start; i < rows.length; i++, at += stride) {
            out[at] = ranks[states[rows[i]]] ?? -1;
          }
        };
      },
    };
  }

  const width = Math.min(seen.length, maxAxes);
  const own = seen.length <= maxAxes ? width : Math.floor((2 * width) / 3);
  const shared = own < width ? width - own : width;
  const length = scaling === 'paper' ? 1 : Math.SQRT1_2;
  const directions = randomDirections(Math.min(count + 64, 2 ** 16), shared, length);
  return {
    width,
    bind(feature) {
      const states = statesOf(feature).codes;
      return (rows, out, start, stride) => {
        for (let i = 0, at = start; i < rows.length; i++, at += stride) {
          const rank = ranks[states[rows[i]]] ?? -1;
          if (rank >= 0 && rank < own) out[at + rank] = length;
          else {
            const start = (states[rows[i]] * shared) % directions.length;
            for (let axis = 0; axis < shared; axis++) out[at + width - shared + axis] = directions[start + axis];
          }
        }
      };
    },
  };
}

function randomDirections(count: number, width: number, length: number): Float32Array {
  const directions = new Random('directions').normals(count * width);
  for (const index of indices(count)) {
    const direction = directions.subarray(index * width, (index + 1) * width);
    const scale = length / Math.hypot(...direction);
    for (let axis = 0; axis < width; axis++) direction[axis] *= scale;
  }
  return directions;
}
