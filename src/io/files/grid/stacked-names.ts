// Headers of several rows, such as "Blood pressure" over "systolic" and "diastolic".
import { cellsBelow, filledCount, type GridRow, isMissing, isMostlyNumeric, isNumeric } from './grid-row.js';
import { isUnfamiliar, isUnits, isYear, roleOf } from './row-role.js';

const MAX_HEADER_ROWS = 4;
/** Fewer rows do not show what is usual in a column. */
const LEAST_ROWS_BELOW = 5;

/** Joins the row at `place` with those around it that also name the columns. They are the rows `start` to `end`. */
export function stackNames(rows: readonly GridRow[], place: number): { names: GridRow; start: number; end: number } {
  let [names, start, end] = [rows[place], place, place + 1];
  const hasRoom = () => end - start < MAX_HEADER_ROWS;
  while (hasRoom() && start > 0 && areAdjacent(rows[start - 1], names) && namesGroups(rows[start - 1], names))
    names = join(rows[--start], names);
  while (hasRoom() && end + 1 < rows.length && namesParts(names, rows[end], rows.slice(end + 1)))
    names = join(names, rows[end++]);
  return { names, start, end };
}

/** A second name for every column, such as a survey's questions below their codes. */
export function isLabels(row: GridRow, below: readonly GridRow[]): boolean {
  if (below.length < LEAST_ROWS_BELOW || !isForeign(row, below) || row.cells.some(isNumeric)) return false;
  const aboveNumbers = row.cells.filter((_, index) => isMostlyNumeric(cellsBelow(below, index)));
  if (aboveNumbers.length === 0 || aboveNumbers.some(isMissing)) return false;
  // One word, also in several columns, could be an answer such as `refused`.
  const aboveWords = row.cells.filter((cell, index) => {
    const column = cellsBelow(below, index);
    return !isMissing(cell) && !isMostlyNumeric(column) && isUnfamiliar(cell, column);
  });
  return new Set([...aboveNumbers, ...aboveWords]).size > 1;
}

/** Whether the names below need this row. If they are complete and distinct without it, it stays a title. */
function namesGroups(upper: GridRow, names: GridRow): boolean {
  if (isMergedUpward(names, upper)) return true;
  if (filledCount(upper) < 2 || upper.cells.length !== names.cells.length) return false;
  if (upper.cells.some((cell) => isNumeric(cell) && !isYear(cell))) return false;
  const groups = groupsOver(upper, names);
  const isGroup = (index: number) => !!names.cells[index + 1] && groups[index + 1] === groups[index];
  const repeats = (cells: readonly string[]) => cells.filter(Boolean).length - new Set(cells.filter(Boolean)).size;
  if (repeats(join(upper, names).cells) < repeats(names.cells)) return true;
  const filled = [...upper.cells.keys()].filter((index) => upper.cells[index]);
  const grouping = filled.filter((index) => names.cells[index]);
  return grouping.length > 0 && grouping.length < filled.length && grouping.every(isGroup);
}

/** Names are copied into every output, so a row of data must not pass for the lower part of them. */
function namesParts(names: GridRow, lower: GridRow, below: readonly GridRow[]): boolean {
  if (!areAdjacent(names, lower)) return false;
  const groups = groupsOver(names, lower);
  const filled = [...lower.cells.keys()].filter((index) => lower.cells[index]);
  const isInGroup = (index: number) => !groups[index] || [groups[index - 1], groups[index + 1]].includes(groups[index]);
  if (!filled.some(isInGroup) && isUnits(lower, below)) return false;
  if (isMergedUpward(lower, names)) return roleOf(lower, below) !== 'data';
  if (below.length < LEAST_ROWS_BELOW || !isForeign(lower, below) || roleOf(lower, below) !== 'names') return false;
  const aboveNumbers = filled.filter((index) => isInGroup(index) && isMostlyNumeric(cellsBelow(below, index)));
  if (new Set(aboveNumbers.map((index) => lower.cells[index])).size > 1) return true;
  const hasGap = names.cells.some(
    (name, index) => name && !lower.cells[index] && below.every(({ cells }) => cells[index]),
  );
  return hasGap && filled.every(isInGroup);
}

/** No cell is like those below it: each is a new word, or a year above other numbers. */
function isForeign({ cells }: GridRow, below: readonly GridRow[]): boolean {
  return cells.every((cell, index) => {
    if (cell === '') return true;
    const column = cellsBelow(below, index);
    if (column.includes(cell)) return false;
    return !isNumeric(cell) || (isYear(cell) && column.filter(isYear).length < column.length / 2);
  });
}

/** Whether a merged cell joins the two rows, and ends soon enough to be a name. */
function isMergedUpward({ merged, line }: GridRow, upper: GridRow): boolean {
  return [...(merged?.values() ?? [])].some(
    ({ firstLine, lastLine }) => firstLine < line && lastLine < upper.line + MAX_HEADER_ROWS,
  );
}

/** The name above each column. Without merged cells, a name reaches right as far as names below it follow on. */
function groupsOver(upper: GridRow, lower: GridRow): string[] {
  const groups: string[] = [];
  for (let index = 0; index < Math.max(upper.cells.length, lower.cells.length); index++) {
    const follows = !upper.merged && lower.cells[index] && lower.cells[index - 1];
    groups.push(upper.cells[index] || (follows ? groups[index - 1] : (upper.merged?.get(index)?.cell ?? '')));
  }
  return groups;
}

function join(upper: GridRow, lower: GridRow): GridRow {
  const cells = groupsOver(upper, lower).map((group, index) => {
    const part = lower.cells[index] ?? '';
    const merged = lower.merged?.get(index);
    // A middle row's merged cell names a group too, unless it only continues the row above.
    const middle = merged?.firstLine === lower.line ? merged.cell : '';
    if (!part && !middle) return upper.cells[index] ?? '';
    return group && group !== part ? `${group} ${part || middle}` : part || middle;
  });
  return { line: upper.line, lineCount: lower.line + lower.lineCount - upper.line, cells, merged: upper.merged };
}

function areAdjacent(upper: GridRow, lower: GridRow): boolean {
  return upper.line + upper.lineCount === lower.line;
}
