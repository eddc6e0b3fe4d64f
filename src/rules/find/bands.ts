import { countAtMost } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { AdoptedRules } from './adopted.js';
import { diversity, isSignificant, MIN_CHANCE_RATIO, toleratedBreaches } from './evidence.js';
import { BLANK, type RuleSearchSample, type SampleColumn } from './search-sample.js';

const MOST_BANDS = 24;
/** A cut with more digits than this is somebody's value rather than a convention, unless many people hold it. */
const CUT_DIGITS = 3;

/** Adopts columns that name the band of a number, such as an age group. */
export function findBands(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const labelled = sample.columns.flatMap((column) => {
    const bands = column.isCommon.filter(Boolean).length;
    const isCoarse = bands > 1 && column.values.length <= MOST_BANDS + toleratedBreaches(sample.rows);
    const codes = isCoarse && column.codes.map((code) => (column.isCommon[code] ? code : BLANK));
    return codes && !column.field.codec.replaced ? [{ column, codes, bands }] : [];
  });

  // Coarse numbers go first, so that a chain of bands is not also adopted from its first column to its last.
  for (const key of sample.columns.filter(canBeCut).sort((a, b) => a.values.length - b.values.length)) {
    for (const { column, codes, bands } of labelled.toSorted((a, b) => b.bands - a.bands)) {
      if (key.values.length <= column.values.length + 1 || adopted.decided.has(column.name)) continue;
      const found = bandsOf(sample, key, column, codes, 2 * bands);
      if (!found || adopted.areTied(key.name, column.name)) continue;

      const values = column.field.spell(found.codes.map((code) => column.values[code]));
      adopted.add({ kind: 'bands', column: column.name, from: key.name, cuts: found.cuts, values });
    }
  }
}

export function canBeCut({ field, values }: SampleColumn): boolean {
  return field.isNumber && !field.clock && values.length > 2;
}

/** The cuts in `key` between which `codes`, which belong to `column`, stay the same, and the code in each band. */
export function bandsOf(
  sample: RuleSearchSample,
  key: SampleColumn,
  column: SampleColumn,
  codes: Int32Array,
  mostBands: number,
) {
  const runs = runsOf(key.order, codes, mostBands + 2 * toleratedBreaches(sample.rows));
  const kept: Run[] = [];
  for (const run of runs) {
    if (run.rows < COMMON_PEOPLE) continue;
    if (kept.at(-1)?.code === run.code) kept[kept.length - 1].last = run.last;
    else kept.push(run);
  }
  if (kept.length < 2 || kept.length > mostBands) return undefined;
  const cuts = kept.slice(1).map((run, i) => cutBetween(key, key.numbers[kept[i].last], key.numbers[run.first]));
  if (!cuts.every((cut, i) => (i === 0 ? Number.isFinite(cut) : cut > cuts[i - 1]))) return undefined;

  const sizes = new Float64Array(kept.length);
  let [rows, breaches] = [0, 0];
  for (const row of key.order) {
    if (codes[row] === BLANK) continue;
    const band = countAtMost(cuts, key.numbers[row]);
    rows++;
    if (codes[row] === kept[band].code) sizes[band]++;
    else breaches++;
  }
  const isClear = breaches * MIN_CHANCE_RATIO <= rows - Math.max(...sizes);
  if (
    !isClear ||
    !isSignificant(sample, [key, column], { rows, breaches, chance: diversity(sizes) }, rows ** cuts.length)
  )
    return undefined;
  return { cuts, codes: kept.map(({ code }) => code) };
}

interface Run {
  readonly code: number;
  readonly first: number;
  last: number;
  rows: number;
}

/** Stretches of equal codes; none if there are more than `most`. */
function runsOf(rows: Uint32Array, codes: Int32Array, most: number): Run[] {
  let [changes, previous] = [0, BLANK];
  for (let i = 0; i < rows.length; i++) {
    const code = codes[rows[i]];
    if (code === BLANK || code === previous) continue;
    if (++changes > most) return [];
    previous = code;
  }
  const runs: Run[] = [];
  for (const row of rows) {
    if (codes[row] === BLANK) continue;
    if (runs.at(-1)?.code !== codes[row]) runs.push({ code: codes[row], first: row, last: row, rows: 0 });
    runs[runs.length - 1].last = row;
    runs[runs.length - 1].rows++;
  }
  return runs;
}

/** The roundest number that parts two neighbouring values, or NaN. */
function cutBetween({ field, values, isCommon }: SampleColumn, below: number, above: number): number {
  if (below === above) return Number.NaN;
  if (isCommon[values.indexOf(above)] && field.beside(below, 1) === above) return above;
  const middle = (below + above) / 2;
  const forms = Array.from({ length: CUT_DIGITS }, (_, i) => Number(middle.toPrecision(i + 1)));
  const round = [0, ...forms].find((cut) => below <= cut && cut <= above);
  if (round === undefined) return isCommon[values.indexOf(above)] ? above : Number.NaN;
  if (round !== below) return round;
  // The band ends with the round number, so the next starts just after it.
  return field.step(below) > 1e-4
    ? field.beside(below, 1)
    : field.round(below + 10 ** Math.floor(Math.log10(above - below) - 1));
}
