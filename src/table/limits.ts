import { InputError } from '../base/errors.js';

/** The largest inputs that are read. They are fixed, not taken from free memory, so every machine reads the same rows. */
export const LIMITS = {
  columns: 5000,
  rows: 10_000_000,
  cells: 100_000_000,
  /** Estimated bytes that a table's cells take in memory. */
  tableBytes: 1_200_000_000,
  cellLength: 1_000_000,
  rowLength: 4_000_000,
  /** Of files that are streamed: CSV, JSON Lines and Parquet. */
  streamedBytes: 100_000_000_000,
  /** Of what is unpacked in one piece: an Arrow file, a Parquet row group or an Excel sheet. */
  binaryBytes: 2_000_000_000,
  /** Of what is held whole: a JSON file, a zipped workbook, or the text that its sheets share. */
  documentBytes: 500_000_000,
  /** Of JSON that is not a list of rows, and so is parsed into a tree. */
  treeBytes: 100_000_000,
  /** Processor time for a binary decoder, beyond what its input's size explains, before the file counts as damaged. */
  stallMilliseconds: 1000,
  /** Excel's own limits; the rows include the header. */
  excelRows: 1_048_576,
  excelCellLength: 32_767,
} as const;

/** Refuses `amount` if it is over `limit`: "`subject` has more than 5,000 `unit`, which is the limit. `remedy`." */
export function checkLimit(amount: number, limit: number, subject: string, unit: string, remedy: string): void {
  if (amount <= limit) return;
  throw new InputError(
    'limit',
    `${subject} has more than ${limit.toLocaleString('en')} ${unit}, which is the limit. ${remedy}.`,
  );
}

export function checkColumnCount(count: number, subject: string): void {
  checkLimit(count, LIMITS.columns, subject, 'columns', 'Keep only the columns that you need');
}

export function checkExcelRows(rows: number, path: string): void {
  checkLimit(rows, LIMITS.excelRows - 1, path, 'rows of data in one Excel sheet', 'Write CSV or Parquet instead');
}
