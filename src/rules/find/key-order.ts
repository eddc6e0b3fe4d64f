import { indices, mean } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import type { AdoptedRules } from './adopted.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

/** Rows are compared on so many columns. With fewer pairs of neighbours than this, nothing is known of a step. */
const COMPARED_COLUMNS = 32;
const LEAST_NEIGHBOURS = 30;
/** What a step changes is measured to one part in so many, so that noise decides nothing. */
const GRADES = 10;

/**
 * Sorts the columns of a key so that the one to change comes last: that along which a step changes the rest of a row
 * least, as the hour does in hourly readings. Among equals it is a date or number if there is one, and the finest.
 */
export function inOrderOfChange(
  key: readonly SampleColumn[],
  sample: RuleSearchSample,
  adopted: AdoptedRules,
): SampleColumn[] {
  const others = sample.columns
    .filter(({ name, values }) => values.length > 1 && !key.some((own) => adopted.areTied(own.name, name)))
    .filter((column) => !key.includes(column))
    .slice(0, COMPARED_COLUMNS);
  const unrelated = Array.from({ length: sample.rows - 1 }, (_, row) => [row, row + 1] as const);
  const usual = others.map((column) => meanDifference(column, unrelated));
  const graded = key.map((column) => {
    const { field, values, codes } = column;
    const pairs = neighboursAlong(column, key);
    const isKnown = pairs.length >= LEAST_NEIGHBOURS && others.length > 0;
    const change = isKnown ? mean(others.map((other, i) => meanDifference(other, pairs) / usual[i])) : 1;
    const fineness = values.length + codes.length * (Number(field.isNumber) + Number(field.clock !== undefined));
    return { column, change: Math.round(GRADES * Math.min(change, 1)), fineness };
  });
  return graded.sort((a, b) => b.change - a.change || a.fineness - b.fineness).map(({ column }) => column);
}

/** Pairs of rows that agree in the rest of the key, and follow each other in one column of it. */
function neighboursAlong(column: SampleColumn, key: readonly SampleColumn[]): (readonly [number, number])[] {
  const rest = key.filter((other) => other !== column);
  const rows = column.sorted.length > 0 ? column.order : indices(column.codes.length);
  const series = Map.groupBy(rows, (row) => rest.map(({ codes }) => codes[row]).join());
  return [...series.values()].flatMap((own) => own.slice(1).map((row, i) => [own[i], row] as const));
}

/** Numbers differ by their ranks, from 0 to 1, and other cells by 1. */
function meanDifference({ codes, numbers, sorted }: SampleColumn, pairs: readonly (readonly [number, number])[]) {
  return mean(
    pairs.map(([a, b]) =>
      Number.isNaN(numbers[a] + numbers[b])
        ? Number(codes[a] !== codes[b])
        : Math.abs(countAtMost(sorted, numbers[a]) - countAtMost(sorted, numbers[b])) / sorted.length,
    ),
  );
}
