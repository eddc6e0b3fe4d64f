import { sum } from '../../../math/arrays.js';
import { entriesOf } from '../../../table/entries.js';
import type { Column } from '../../../table/table.js';
import { extent, type GridRow, isMissing, isNumeric } from './grid-row.js';

const TOTAL_WORD = String.raw`(?:(?:grand|overall|sub|sous|zwischen|teil)[ -]?)?(?:totals?|totale|totaal|sum|summe|suma|somme|ergebnis|gesamt\p{L}*|insgesamt|итого?|всего|合计|合計|总计|總計|小计|小計|합계|소계)`;
/** `Total`, `Total for North`, or `North Total` as Excel writes it. */
const TOTAL = new RegExp(String.raw`^${TOTAL_WORD}(?!\p{L})| ${TOTAL_WORD}:?$`, 'iu');
const ENDS_IN_TOTAL = new RegExp(`(?:^| )${TOTAL_WORD}:?$`, 'iu');
const STATISTIC = /^(?:average|mean|median|min(?:imum)?|max(?:imum)?|count):?$/i;
const REMARK =
  /^(?:[#*©`]|\(?\d+ (?:rows?|records?)\b|(?:sources?|notes?|quelle)\s*:|(?:generated|exported|printed|created|end of|page|confidential)\b)/i;

/** A remark below the table. A lone cell that could be a truncated row does not count, so that it is refused. */
export function isFootnote(row: GridRow, afterGap: boolean, width: number): boolean {
  const [text] = row.cells;
  if (width === 1) return afterGap && REMARK.test(text) && text.includes(' ');
  if (extent(row) > 1 && row.cells.length >= width) return false;
  if (REMARK.test(text) && (text.includes(' ') || row.cells.length < width)) return true;
  return afterGap && extent(row) === 1 && /\p{L}\S* \S/u.test(text);
}

/** Whether the row is worth the pass over the table that `isTotal` takes. */
export function mayBeTotal({ cells }: GridRow): boolean {
  const words = cells.filter((cell) => !isMissing(cell) && !isNumeric(cell));
  return words.length === 0
    ? cells[0] === ''
    : words.length === 1 && (TOTAL.test(words[0]) || STATISTIC.test(words[0]));
}

/** A label is not enough, since a company may be called Total: the sums must agree, or the row be unlike the others. */
export function isTotal({ cells }: GridRow, columns: readonly Column[]): boolean {
  const label = cells.findIndex((cell) => !isMissing(cell) && !isNumeric(cell));
  const numerics = [...columns.keys()].filter((index) => isNumeric(cells[index] ?? ''));
  const sums = numerics.filter((index) => isSum(cells[index], cellsFrom(columns[index], 0), 3)).length;
  if (label < 0) return sums > 0 && sums >= numerics.length / 2 && entriesOf(columns[0]).every((cell) => cell);
  if (!columns[label] || !entriesOf(columns[label]).every((cell) => cell !== cells[label])) return false;
  if (sums > 0) return true;
  const amongNumbers = entriesOf(columns[label]).every((cell) => !cell || isNumeric(cell));
  const gaps = columns.filter((column, index) => !cells[index] && entriesOf(column).every((cell) => cell)).length;
  return columns.length > 1 && (amongNumbers || gaps > 0);
}

/** A quick test for every row: one of its first two filled cells has a word such as `Total`. */
export function mayBeSubtotal({ cells }: GridRow): boolean {
  for (let index = 0, filled = 0; index < cells.length && filled < 2; index++) {
    if (cells[index] === '') continue;
    if (TOTAL.test(cells[index])) return true;
    filled++;
  }
  return false;
}

/** Whether the row adds up those from `start` on. `Total hip replacement` is data, and may match one sum by chance. */
export function isSubtotal({ cells }: GridRow, columns: readonly Column[], start: number): boolean {
  const hasGap = columns.some((column, index) => !cells[index] && cellsFrom(column, start).every((cell) => cell));
  const numerics = [...columns.keys()].filter((index) => isNumeric(cells[index]));
  if (hasGap) return numerics.some((index) => isSum(cells[index], cellsFrom(columns[index], start), 1));
  const isLabelled = numerics.length > 0 && cells.some((cell) => ENDS_IN_TOTAL.test(cell));
  return isLabelled && numerics.every((index) => isSum(cells[index], cellsFrom(columns[index], start), 3));
}

function cellsFrom(column: Column, start: number): string[] {
  const entries = entriesOf(column);
  return Array.from(column.codes.subarray(start), (code) => entries.at(code) ?? '');
}

function isSum(total: string, cells: readonly string[], leastTerms: number): boolean {
  return [/[^\d.-]/g, /[^\d,-]/g].some((decoration) => {
    const value = (cell: string) =>
      (cell[0] === '(' ? -1 : 1) * Number(cell.replace(decoration, '').replace(',', '.')) || 0;
    const terms = cells.map(value).filter((term) => term !== 0);
    const added = sum(terms);
    return terms.length >= leastTerms && added !== 0 && Math.abs(added - value(total)) <= 1e-4 * Math.abs(added);
  });
}
