import type { Cell } from './column.js';

const MISSING_SPELLING =
  /^\s*(?:|n\/?a|n\.a\.?|nan|nat|null|\(null\)|none|nil|missing|<na>|#n\/a|\\n|k\.a\.|n\.?d\.?|[-–—]{1,3}|\?+|\.{1,3})\s*$/i;

/** Whether a cell among numbers, dates or identifiers stands for no value. Among categories only a blank one does. */
export function isMissingSpelling(cell: Cell): boolean {
  return cell === null || MISSING_SPELLING.test(cell);
}

export function isBlank(cell: Cell): cell is '' | null {
  return cell === null || cell === '';
}
