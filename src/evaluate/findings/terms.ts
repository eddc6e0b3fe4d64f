import { countCodes, indices } from '../../math/arrays.js';
import { quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE, type Feature } from '../../schema/feature.js';
import { type People, peoplePerCode } from '../../schema/people/people.js';
import { type FeatureTable, MISSING, NUMBER, statesOnce } from '../compared-tables.js';
import type { Term } from '../result.js';

/** One variable of the regressions. */
export interface Regressor {
  readonly term: Term;
  /** The position of its column. */
  readonly column: number;
  /** Writes its value in each of `rows` to every `stride`-th place of `into`. */
  fill(feature: Feature, rows: Uint32Array, into: Float64Array, stride: number): void;
}

/** A label needs this many rows for a coefficient of its own. */
const LEAST_ROWS = 20;
/** Besides the commonest, which is the baseline. */
const MOST_LABELS = 5;
/** Numbers are clipped at this quantile and its mirror, so that no outlier decides a slope. */
const TAIL = 0.01;

/**
 * Each column's numbers, and flags for its common labels and missing cells. If there are more than `most`, every column's
 * first is taken before any column's second, and the column `favoured` before the others.
 */
export function regressorsOf(real: FeatureTable, people: People, most: number, favoured: number) {
  const byColumn = real.map((feature, column) => regressorsOfColumn(feature, column, people));
  const all = byColumn.flatMap((own, column) =>
    own.map((regressor, place) => ({ regressor, place: column === favoured ? -1 : place })),
  );
  const kept = new Set(all.toSorted((a, b) => a.place - b.place).slice(0, most));
  return { regressors: all.filter((each) => kept.has(each)).map(({ regressor }) => regressor), available: all.length };
}

function regressorsOfColumn(real: Feature, column: number, people: People): Regressor[] {
  const { codes, count } = statesOnce(real);
  const [rows, holders] = [countCodes(codes, count), peoplePerCode(codes, count, people)];
  const names = real.kind === 'category' ? ['', ...real.labels] : ['', '', ...(real.words?.labels ?? [])];
  const baselineFirst = Array.from(indices(count)).sort((a, b) => rows[b] - rows[a]);
  const states = real.kind === 'number' ? baselineFirst.filter((state) => state !== NUMBER) : baselineFirst.slice(1);
  const flags = states
    .slice(0, MOST_LABELS)
    .filter((state) => rows[state] >= LEAST_ROWS && holders[state] >= COMMON_PEOPLE)
    .map(
      (state): Regressor => ({
        term: { column: real.name, label: state === MISSING ? '(missing)' : names[state] },
        column,
        fill(feature, rows, into, stride) {
          const own = statesOnce(feature).codes;
          for (let i = 0; i < rows.length; i++) into[i * stride] = Number(own[rows[i]] === state);
        },
      }),
    );
  if (real.kind === 'category') return flags;

  const sorted = sortedNumbers(real.values);
  const [low, middle, high] = [TAIL, 0.5, 1 - TAIL].map((level) => quantile(sorted, level));
  if (!(low < high)) return flags;
  const numbers: Regressor = {
    term: { column: real.name },
    column,
    fill(feature, rows, into, stride) {
      if (feature.kind !== 'number') return;
      // Centring on the median keeps sums of products exact for dates, and gives a missing cell the value 0.
      for (let i = 0; i < rows.length; i++) {
        into[i * stride] = (Math.min(high, Math.max(low, feature.values[rows[i]])) - middle) / (high - low) || 0;
      }
    },
  };
  return [numbers, ...flags];
}
