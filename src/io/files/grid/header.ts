import { InputError } from '../../../base/errors.js';
import { type Hint, nameSays } from '../../../schema/name-hints.js';
import {
  cellsBelow,
  commonest,
  extent,
  filledCount,
  type GridRow,
  isMissing,
  isMostlyNumeric,
  isNumeric,
  sameCells,
} from './grid-row.js';

export interface Header {
  readonly titles: readonly GridRow[];
  /** Absent if the file starts with data. */
  readonly names?: GridRow;
  /** Units or a rule of dashes, just below the names. */
  readonly units?: GridRow;
  readonly data: readonly GridRow[];
}

const MAX_TITLE_ROWS = 40;
/** No model is fitted to fewer rows, so a wrong guess about their header releases nothing. */
const LEAST_ROWS_TO_ASK = 20;
/** A row is a header if a data row has less than this chance of holding values as unfamiliar as its own. */
const HEADER_P_VALUE = 0.05;
const USUAL_NAMES: readonly Hint[] = ['name', 'fullName', 'firstName', 'lastName', 'id'];

const UNITS = [
  '[kmµμunp]?(?:g|m|l|s|mol|v|w|a|pa|hz|j)|[cd][ml]|m[23²³]|kwh|hpa|bar|psi|mm ?hg|bpm|k?cal|pp[mb]|iu|lbs?|oz|ft|in',
  'h|hrs?|mins?|secs?|yrs?|(?:second|minute|hour|day|week|month|year|degree|point|unit|count|dollar|euro)s?|percent',
  'jahre|tage|ans|años|k?(?:usd|eur|gbp|chf|jpy|cny|inr|cad|aud)|[ymd./-]{8,10}',
].join('|');
const UNIT = new RegExp(String.raw`^(?:[([].+[)\]]|[%‰°\p{Sc}]\D{0,2}|(?:${UNITS})(?:/.{1,8})?)$`, 'iu');

/** Splits the first rows of a file into titles, names, units and data. `hasHeader` is the `header` option, if given. */
export function findHeader(rows: readonly GridRow[], source: string, hasHeader?: boolean): Header {
  const width = rows.reduce((most, row) => Math.max(most, filledCount(row)), 0);
  const length = commonest(rows.map((row) => row.cells.length)).value;
  let start = 0;
  while (start < Math.min(MAX_TITLE_ROWS, rows.length - 2) && isTitle(rows.slice(start), width, length)) start++;
  // If data follows the titles directly, the last of them was a header with few names or a sparse first row.
  while (start > 0 && roleOf(rows[start], rows.slice(start + 1)) === 'data' && !isProse(rows[start - 1], length))
    start--;
  const titles = rows.slice(0, start);
  const [names, ...below] = rows.slice(start);
  const role = hasHeader === undefined ? roleOf(names, below) : hasHeader ? 'names' : 'data';
  if (role === 'unclear' && rows.length >= LEAST_ROWS_TO_ASK) {
    throw new InputError(
      'file',
      `In ${source}, row ${names.line} could be the columns' names or a row of data, and names are copied into every ` +
        'output. Say which with `header` or `header: false`.',
    );
  }
  if (role === 'data') return { titles, data: rows.slice(start) };
  if (below.length > 1 && isUnits(below[0], below.slice(1)))
    return { titles, names, units: below[0], data: below.slice(1) };
  return { titles, names, data: below };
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

/** Whether `row` names the columns of `rows`. A real row that is taken for the header is copied into every output. */
function roleOf(row: GridRow, rows: readonly GridRow[]): 'names' | 'data' | 'unclear' {
  const below = rows.filter(({ cells }) => !sameCells(row.cells, cells));
  const numerics: string[] = [];
  let [words, alike, aboveNumbers, chance] = [0, 0, 0, 1];
  for (const [index, cell] of row.cells.entries()) {
    if (isMissing(cell)) continue;
    const column = cellsBelow(below, index);
    const recurs = column.includes(cell) && column.some((other) => other !== cell);
    const isNumericColumn = isMostlyNumeric(column);
    const storedAsText = row.types?.[index] === 'string' && below.every(({ types }) => types?.[index] !== 'string');
    if (isNumericColumn && (!isNumeric(cell) || storedAsText)) {
      if (!recurs) aboveNumbers++;
      continue;
    }
    const shapes = column.map(shapeOf);
    chance *= Math.min(chanceOfNew(cell, column), chanceOfNew(shapeOf(cell), shapes));
    if (isNumericColumn) {
      numerics.push(cell);
      continue;
    }
    words++;
    if (recurs || (/@|\d.*\d.*\d/.test(cell) && shapes.includes(shapeOf(cell)))) alike++;
    else if (USUAL_NAMES.some((hint) => nameSays(cell.replace(/.*\d.*/s, ''), hint))) chance = 0;
  }
  const amounts = isSeries(numerics) ? 0 : numerics.length;
  // A word above numbers is a name, unless it is a `refused` in a row that is otherwise like the rest.
  if (aboveNumbers > 0) return alike + amounts > aboveNumbers && chance > 0 ? 'unclear' : 'names';
  if (amounts > 0 || (alike > 0 && (numerics.length > 0 || alike >= words / 2))) return 'data';
  return chance < HEADER_P_VALUE || (words === 0 && numerics.every((cell) => /^[\d.]+$/.test(cell)))
    ? 'names'
    : 'unclear';
}

/** `Ann Lee` gives `Aa Aa`, `C-0042` gives `A-9`, and a year `Y`. */
function shapeOf(cell: string): string {
  if (/^(?:19|20)\d\d$/.test(cell)) return 'Y';
  return cell
    .slice(0, 100)
    .replace(/\p{Lu}+/gu, 'A')
    .replace(/[\p{Ll}\p{Lo}\p{M}]+/gu, 'a')
    .replace(/\d+/g, '9');
}

/** 1 for a cell that is among the others. Otherwise the Good-Turing estimate: the share of them that occur only once. */
function chanceOfNew(cell: string, others: readonly string[]): number {
  if (others.includes(cell)) return 1;
  const isAlone = new Map<string, boolean>();
  for (const other of others) isAlone.set(other, !isAlone.has(other));
  return ([...isAlone.values()].filter(Boolean).length + 1) / (others.length + 1);
}

/** Column names that are numbers: years, dates, 0, 1, 2 and so on, or evenly rising marks such as wavelengths. */
function isSeries(cells: readonly string[]): boolean {
  if (cells.every((cell) => /^(?:19|20)\d\d$/.test(cell))) return new Set(cells).size === cells.length;
  const from = cells.length > 1 && cells[0] === '1' ? 1 : 0;
  if (cells.every((cell, index) => cell === String(from + index))) return true;
  const numbers = cells.map(Number);
  if (numbers.some(Number.isNaN))
    return cells.length > 2 && cells.every((cell) => /^\d+[/.-]\d+[/.-]\d+$|^\d{4}-\d\d$/.test(cell));
  const steps = numbers.slice(1).map((value, index) => value - numbers[index]);
  const even = steps.length > 1 && steps[0] !== 0 && steps.every((step) => Math.abs(step / steps[0] - 1) < 0.1);
  return even || (steps.length > 6 && steps.every((step) => step > 0));
}

function isUnits(row: GridRow, below: readonly GridRow[]): boolean {
  if (row.cells.some((cell) => cell.startsWith('---')) && row.cells.every((cell) => /^-*$/.test(cell))) return true;
  let units = 0;
  for (const [index, cell] of row.cells.entries()) {
    if (isMissing(cell)) continue;
    const column = cellsBelow(below, index);
    if (isNumeric(cell) || column.includes(cell)) return false;
    if (isMostlyNumeric(column) && UNIT.test(cell)) units++;
  }
  return units > 0;
}
