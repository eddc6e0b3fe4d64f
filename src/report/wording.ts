import type { Aspect, MetricInfo } from '../evaluate/catalogue.js';
import type { UtilityScore } from '../evaluate/learning/utility.js';
import type { Interval } from '../evaluate/metric.js';
import type { ColumnResult, Evaluation, Grade, PairResult } from '../evaluate/result.js';

export type Unit = MetricInfo['unit'];

export const NO_FIGURE = '–';

export const NOT_ANONYMOUS =
  'These tests can find a leak but cannot prove that there is none: passing them does not make a table anonymous.';

export const GRADES: Readonly<Record<Grade, string>> = {
  good: 'Good',
  fair: 'Fair',
  poor: 'Poor',
  inconclusive: 'Inconclusive',
  unmeasured: 'Not measured',
};

export const ASPECT_TITLES: Readonly<Record<Aspect, string>> = {
  fidelity: 'Fidelity',
  diversity: 'Diversity',
  authenticity: 'Authenticity',
  utility: 'Utility',
  privacy: 'Privacy',
};

/** Makes control characters, which could move the cursor or reverse the text around them, visible and harmless. */
export function harmless(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A name from the user's table, cut to `length` characters. */
export function shortName(name: string, length = 60): string {
  const characters = [...harmless(name.trim() === '' ? '(blank)' : name)];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** In the unit that JSON and `--require` use. */
export function figure(value: number | null, unit: Unit): string {
  if (value === null) return NO_FIGURE;
  const digits = unit === 'percent' ? 2 : 3;
  const size = Math.abs(value);
  const extreme = size >= 1e7 || (unit === 'number' && size > 0 && size < 1e-3);
  const format: Intl.NumberFormatOptions =
    unit === 'number' || extreme
      ? { maximumSignificantDigits: 4, notation: extreme ? 'scientific' : 'standard' }
      : { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString('en', { ...format, signDisplay: 'negative' }) + (unit === 'percent' ? '%' : '');
}

export function range(interval: Interval | undefined, unit: Unit): string {
  if (!interval || interval[0] === interval[1]) return '';
  return `${figure(interval[0], unit)} to ${figure(interval[1], unit)}`;
}

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function describeRows({ rows, columns, replacedColumns, protocol }: Evaluation): string {
  const holdout = rows.holdout === null ? 'none held out' : `${count(rows.holdout)} held out`;
  const width = columns.length + replacedColumns.length;
  const sizes = `${count(rows.synthetic)} synthetic rows, ${count(rows.real)} real, ${holdout}`;
  const breadth = columns.length === 0 ? '' : `; ${count(width)} column${width === 1 ? '' : 's'}`;
  return `${sizes}${breadth}${protocol === 'paper' ? '; the papers’ protocol' : ''}.`;
}

export function scoreTitle({ model, measure }: UtilityScore): string {
  return `${measure.toUpperCase()}, ${model === 'boosted' ? 'boosted trees' : 'linear model'}`;
}

export function scoreUnit({ measure }: UtilityScore): Unit {
  return measure === 'rmse' ? 'number' : 'share';
}

/** How far a column is off beyond what held-out rows are: a column with many values is always somewhat off. */
export function excessError({ shapeError }: ColumnResult): number {
  return (shapeError.value ?? 0) - (shapeError.reference ?? 0);
}

export function excessPairError({ error, reference }: PairResult): number {
  return error - (reference ?? 0);
}

/** The `size` items that score highest, highest first. */
export function worst<Item>(items: readonly Item[], size: number, score: (item: Item) => number): Item[] {
  return items.toSorted((a, b) => score(b) - score(a)).slice(0, size);
}
