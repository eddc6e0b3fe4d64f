import { indices } from '../../math/arrays.js';
import { HEAP_SHARE } from '../kinds/copy.js';
import type { AdoptedRules } from './adopted.js';
import { Reachability } from './adopted.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

const SCREENED_ROWS = 400;
/** Each source must explain this share of the rows, and at least so many, beyond those before it. */
const LEAST_SHARE = 0.02;
const LEAST_ROWS = 15;
/** Equal values must be this many times as frequent as values a step or two apart. */
const CONTRAST = 5;
const MOST_SOURCES = 3;
/** Each rule adds a feature, which costs time. */
const MOST_RULES = 16;

/** Adopts numbers that equal another column's far more often than closeness explains, such as a bill paid in full. */
export function findCopies(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const columns = sample.columns.filter(({ field, name }) => field.isNumber && !adopted.derived.has(name));
  const loose = new Map(columns.map((column) => [column, looseNumbers(column)]));
  const least = Math.max(LEAST_ROWS, LEAST_SHARE * sample.rows);
  const feeds = new Reachability();
  const computed = new Set(adopted.decided);
  for (const rule of adopted.rules) {
    if (rule.kind === 'copy') for (const source of rule.of) feeds.add(source, rule.column);
    if (rule.kind === 'copy') computed.add(rule.column);
    if (rule.kind === 'order' && rule.gap) computed.add(rule.high);
  }

  const found = [];
  // Later columns copy earlier ones, unless other rules already decide them.
  for (const column of columns.toReversed()) {
    const values = loose.get(column);
    if (!values || computed.has(column.name) || adopted.isInFormula(column.name)) continue;
    const screened = indices(Math.min(SCREENED_ROWS, sample.rows)).filter((row) => !Number.isNaN(values[row]));
    let offers = columns
      .filter(
        (source) => source !== column && source.field.clock === column.field.clock && mayCopy(values, screened, source),
      )
      .filter((source) => !feeds.has(column.name, source.name) && !adopted.areTied(column.name, source.name))
      .map((source) => ({ name: source.name, rows: copiedRows(values, column, source) }));
    const of: string[] = [];
    let covered = 0;
    while (of.length < MOST_SOURCES) {
      const [best] = offers.sort((a, b) => b.rows.length - a.rows.length);
      if (!best || best.rows.length < least) break;
      const taken = new Set(best.rows);
      offers = offers.map(({ name, rows }) => ({ name, rows: rows.filter((row) => !taken.has(row)) }));
      of.push(best.name);
      feeds.add(best.name, column.name);
      covered += taken.size;
    }
    if (of.length > 0) found.unshift({ column: column.name, of, covered });
  }
  const kept = new Set(found.toSorted((a, b) => b.covered - a.covered).slice(0, MOST_RULES));
  for (const { column, of } of found.filter((one) => kept.has(one))) adopted.add({ kind: 'copy', column, of });
}

/** The column's numbers, without zeros and heaps. Nothing if few are left. */
function looseNumbers({ numbers, codes, counts }: SampleColumn): Float64Array | undefined {
  const heap = Math.max(10, HEAP_SHARE * numbers.length);
  const loose = numbers.map((value, row) => (value === 0 || counts[codes[row]] >= heap ? Number.NaN : value));
  return loose.filter((value) => !Number.isNaN(value)).length >= LEAST_ROWS ? loose : undefined;
}

function mayCopy(values: Float64Array, rows: Uint32Array, { numbers }: SampleColumn): boolean {
  let equal = 0;
  for (let i = 0; i < rows.length; i++) if (values[rows[i]] === numbers[rows[i]]) equal++;
  return equal > (LEAST_SHARE * Math.min(SCREENED_ROWS, values.length)) / 2;
}

function copiedRows(values: Float64Array, { field }: SampleColumn, { numbers }: SampleColumn): number[] {
  const rows: number[] = [];
  let [near, byChance] = [0, 0];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    if (value === numbers[row]) rows.push(row);
    else if (Math.abs(value - numbers[row]) < 2.5 * field.step(value)) near++;
    if (value === numbers[(row + 1) % values.length]) byChance++;
  }
  return rows.length >= CONTRAST * Math.max(near / 4, byChance) ? rows : [];
}
