import { InputError } from '../../../base/errors.js';
import {
  cellsBelow,
  commonest,
  extent,
  filledCount,
  type GridRow,
  isMissing,
  isMostlyNumeric,
  isNumeric,
} from './grid-row.js';
import { isUnits, roleOf } from './row-role.js';
import { isLabels, stackNames } from './stacked-names.js';

export interface Header {
  readonly titles: readonly GridRow[];
  /** Absent if the file starts with data. Names that take several rows are joined into one. */
  readonly names?: GridRow;
  readonly isStacked?: boolean;
  /** Just below the names: units or a rule of dashes, and second names. */
  readonly subheads: readonly { readonly kind: 'units' | 'label'; readonly row: GridRow }[];
  readonly data: readonly GridRow[];
}

const MAX_TITLE_ROWS = 40;
const MAX_SUBHEADS = 3;
/** No model is fitted to fewer rows, so a wrong guess about their header releases nothing. */
const LEAST_ROWS_TO_ASK = 20;

/** Splits the first rows of a file into titles, names, units and data. `hasHeader` is the `header` option, if given. */
export function findHeader(rows: readonly GridRow[], source: string, hasHeader?: boolean): Header {
  const width = rows.reduce((most, row) => Math.max(most, filledCount(row)), 0);
  const length = commonest(rows.map((row) => row.cells.length)).value;
  let start = 0;
  while (start < Math.min(MAX_TITLE_ROWS, rows.length - 2) && isTitle(rows.slice(start), width, length)) start++;
  // If data follows the titles directly, the last of them was a header with few names or a sparse first row.
  while (start > 0 && roleOf(rows[start], rows.slice(start + 1)) === 'data' && !isProse(rows[start - 1], length))
    start--;
  const stack = stackNames(rows, start);
  const isStacked = stack.end - stack.start > 1;
  const role = hasHeader === undefined ? roleOf(rows[start], rows.slice(stack.end)) : hasHeader ? 'names' : 'data';
  if (role === 'unclear' && rows.length >= LEAST_ROWS_TO_ASK) {
    throw new InputError(
      'file',
      `In ${source}, row ${rows[start].line} could be the columns' names or a row of data, and names are copied into every ` +
        'output. Say which with `header` or `header: false`.',
    );
  }
  if (role === 'data') return { titles: rows.slice(0, start), subheads: [], data: rows.slice(start) };
  const data = rows.slice(stack.end);
  const subheads: Header['subheads'][number][] = [];
  while (data.length > 1 && subheads.length < MAX_SUBHEADS) {
    const [row, ...below] = data;
    const kind = isUnits(row, below) ? 'units' : isLabels(row, below) && 'label';
    if (!kind) break;
    subheads.push({ kind, row });
    data.shift();
  }
  return { titles: rows.slice(0, stack.start), names: stack.names, isStacked, subheads, data };
}

function isTitle([row, next, ...below]: readonly GridRow[], width: number, length: number): boolean {
  const filled = filledCount(row);
  const apart = next.line > row.line + row.lineCount;
  if (width === 1) return isNames(next, below) && !isNumeric(row.cells[0]) && (apart || isProse(row, 2));
  if (filled === 1 ? extent(row) === 1 || width > 2 : filled <= width / 2 && !isNames(row, [next, ...below]))
    return true;
  if (row.cells.length <= length / 2) return true;
  const isComment = ({ cells }: GridRow) => cells[0].startsWith('# ');
  if (isComment(row) && (row.cells.length !== length || isComment(next) || isNames(next, below))) return true;
  // A line such as "Exported,2024-03-05", or names of column groups, right above the real names.
  const weaker = filled < filledCount(next) || (apart && row.cells.some(isNumeric));
  return weaker && isNames(next, below) && !isUnits(next, below);
}

/** A few words alone on their line. */
function isProse(row: GridRow, length: number): boolean {
  return length > 1 && extent(row) === 1 && /\p{L}\S* \S/u.test(row.cells[0]) && !/^[^ ]+ [([]/.test(row.cells[0]);
}

/** Words above every column of numbers. */
function isNames(row: GridRow, below: readonly GridRow[]): boolean {
  const aboveNumbers = row.cells.filter((_, index) => isMostlyNumeric(cellsBelow(below, index)));
  const words = aboveNumbers.filter((cell) => !isMissing(cell) && !isNumeric(cell));
  return words.length > 0 && words.length >= aboveNumbers.length - 1 && !row.cells.some(isNumeric);
}
