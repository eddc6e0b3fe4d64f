import { mapCells } from '../../table/cell-types.js';
import { entriesOf } from '../../table/entries.js';
import type { Column } from '../../table/table.js';
import { extent, type GridRow, isAbsent, isFigure } from './looks.js';

const TOTAL =
  /^(?:(?:grand|overall|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|suma|somme|gesamt\p{L}*|insgesamt|итого|всего|合计|合計|总计|總計|합계)(?!\p{L})/iu;
const STATISTIC = /^(?:average|mean|median|min(?:imum)?|max(?:imum)?|count):?$/i;
const REMARK =
  /^(?:[#*©`]|\(?\d+ (?:rows?|records?)\b|(?:sources?|notes?|quelle)\s*:|(?:generated|exported|printed|created|end of|page|confidential)\b)/i;

/** A remark below the table. A lone cell that could be a row cut short is none, so it gets a message. */
export function isFootnote(row: GridRow, afterGap: boolean, width: number): boolean {
  const [text] = row.cells;
  if (width === 1) return afterGap && REMARK.test(text) && text.includes(' ');
  if (extent(row) > 1 && row.cells.length >= width) return false;
  if (REMARK.test(text) && (text.includes(' ') || row.cells.length < width)) return true;
  return afterGap && extent(row) === 1 && /\p{L}\S* \S/u.test(text);
}

/** Whether the row is worth the pass over the table that `isTotal` takes. */
export function mayBeTotal({ cells }: GridRow): boolean {
  const words = cells.filter((cell) => !isAbsent(cell) && !isFigure(cell));
  return words.length === 0
    ? cells[0] === ''
    : words.length === 1 && (TOTAL.test(words[0]) || STATISTIC.test(words[0]));
}

/** A label is not enough, since a company may be called Total: the sums must agree, or the row be unlike the others. */
export function isTotal({ cells }: GridRow, columns: readonly Column[]): boolean {
  const label = cells.findIndex((cell) => !isAbsent(cell) && !isFigure(cell));
  const figures = [...columns.keys()].filter((index) => isFigure(cells[index] ?? ''));
  const sums = figures.filter((index) => isSum(cells[index], columns[index])).length;
  if (label < 0) return sums > 0 && sums >= figures.length / 2 && entriesOf(columns[0]).every((cell) => cell);
  if (!columns[label] || !entriesOf(columns[label]).every((cell) => cell !== cells[label])) return false;
  if (sums > 0) return true;
  const amongFigures = entriesOf(columns[label]).every((cell) => !cell || isFigure(cell));
  const gaps = columns.filter((column, index) => !cells[index] && entriesOf(column).every((cell) => cell)).length;
  return columns.length > 1 && (amongFigures || gaps > 0);
}

function isSum(total: string, column: Column): boolean {
  return [/[^\d.-]/g, /[^\d,-]/g].some((decoration) => {
    const value = (cell: string) =>
      Number(
        cell
          .replace(decoration, '')
          .replace(',', '.')
          .replace(/^/, cell[0] === '(' ? '-' : ''),
      ) || 0;
    let sum = 0;
    let terms = 0;
    for (const term of mapCells(column, (cell) => (cell ? value(cell) : 0))) {
      sum += term;
      if (term !== 0) terms++;
    }
    return terms > 2 && sum !== 0 && Math.abs(sum - value(total)) <= 1e-4 * Math.abs(sum);
  });
}
