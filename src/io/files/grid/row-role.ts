import { type Hint, nameSays } from '../../../schema/name-hints.js';
import { cellsBelow, type GridRow, isMissing, isMostlyNumeric, isNumeric, sameCells } from './grid-row.js';

/** A row is a header if a data row has less than this chance of holding values as unfamiliar as its own. */
const HEADER_P_VALUE = 0.05;
const USUAL_NAMES: readonly Hint[] = ['name', 'fullName', 'firstName', 'lastName', 'id'];

const UNITS = [
  '[kmµμunp]?(?:g|m|l|s|mol|v|w|a|pa|hz|j)|[cd][ml]|m[23²³]|kwh|hpa|bar|psi|mm ?hg|bpm|k?cal|pp[mb]|iu|lbs?|oz|ft|in',
  'h|hrs?|mins?|secs?|yrs?|(?:second|minute|hour|day|week|month|year|degree|point|unit|count|dollar|euro)s?|percent',
  'jahre|tage|ans|años|k?(?:usd|eur|gbp|chf|jpy|cny|inr|cad|aud)|[ymd./-]{8,10}',
].join('|');
const UNIT = new RegExp(String.raw`^(?:[([].+[)\]]|[%‰°\p{Sc}]\D{0,2}|(?:${UNITS})(?:/.{1,8})?)$`, 'iu');

/** Whether `row` names the columns of `rows`. A real row that is taken for the header is copied into every output. */
export function roleOf(row: GridRow, rows: readonly GridRow[]): 'names' | 'data' | 'unclear' {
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

/** Units, or a rule of dashes. */
export function isUnits(row: GridRow, below: readonly GridRow[]): boolean {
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

/** Whether a row of data would seldom bring a new value to this column. */
export function isUnfamiliar(cell: string, column: readonly string[]): boolean {
  return chanceOfNew(cell, column) < HEADER_P_VALUE;
}

export function isYear(cell: string): boolean {
  return /^(?:19|20)\d\d$/.test(cell);
}

/** `Ann Lee` gives `Aa Aa`, `C-0042` gives `A-9`, and a year `Y`. */
function shapeOf(cell: string): string {
  if (isYear(cell)) return 'Y';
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
  if (cells.every(isYear)) return new Set(cells).size === cells.length;
  const from = cells.length > 1 && cells[0] === '1' ? 1 : 0;
  if (cells.every((cell, index) => cell === String(from + index))) return true;
  const numbers = cells.map(Number);
  if (numbers.some(Number.isNaN))
    return cells.length > 2 && cells.every((cell) => /^\d+[/.-]\d+[/.-]\d+$|^\d{4}-\d\d$/.test(cell));
  const steps = numbers.slice(1).map((value, index) => value - numbers[index]);
  const even = steps.length > 1 && steps[0] !== 0 && steps.every((step) => Math.abs(step / steps[0] - 1) < 0.1);
  return even || (steps.length > 6 && steps.every((step) => step > 0));
}
