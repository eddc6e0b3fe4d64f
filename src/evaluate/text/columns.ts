import { type Feature, NO_LABEL } from '../../schema/feature.js';
import { codecFor } from '../../schema/kinds/index.js';
import { isLearnedText } from '../../schema/kinds/text.js';
import { presentCodes } from '../../schema/people/people.js';
import { isUnspaced } from '../../schema/prose/words.js';
import type { ColumnSchema, Schema } from '../../schema/schema.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Column } from '../../table/table.js';
import type { Reader, Reading } from '../reader.js';

/** A table that may have free text. */
export interface TextTable {
  readonly reader: Reader;
  /** Goes before the names of its columns. */
  readonly prefix?: string;
}

/** A column of the real table that holds free text. */
export interface TextColumn {
  readonly name: string;
  /** Among a reading's `replaced` columns. */
  readonly position: number;
  /** The schema says that a language model wrote it. */
  readonly isLearned: boolean;
  /** Says that a synthetic column has no cell but this project's filler, or none at all, without reading any real text. */
  unwritten(column: Column): 'filler' | 'empty' | undefined;
}

/** A sample of filler with this many words has every word of its vocabulary. */
const FILLER_WORDS = 30_000;

export async function textColumns({ reader: { schema, real }, prefix = '' }: TextTable): Promise<TextColumn[]> {
  const columns: TextColumn[] = [];
  for (const [index, column] of schema.columns.entries()) {
    if (!isProse(column)) continue;
    const filler = await fillerVocabulary(column, Math.ceil(FILLER_WORDS / column.words));
    columns.push({
      name: prefix + column.name,
      position: real.replaced.indexOf(real.table.columns[index]),
      isLearned: isLearnedText(column),
      unwritten: (cells) => unwritten(cells, filler),
    });
  }
  return columns;
}

export function hasText({ reader }: TextTable): boolean {
  return reader.schema.columns.some(isProse);
}

/** A table of nothing but free text and identifiers is seen, as rows, by which of its texts are there. */
export function withTextPresence(reading: Reading, { columns }: Schema): Reading {
  if (reading.side.length > 0) return reading;
  const side = reading.table.columns
    .filter((_, index) => isProse(columns[index]))
    .map((column): Feature => {
      const codes = presentCodes(column).map((code) => (code < 0 ? NO_LABEL : 0));
      return { kind: 'category', name: column.name, labels: ['(any text)'], codes };
    });
  return { ...reading, side };
}

/** Cells of one word, such as codes that were not understood, are checked as identifiers alone. */
function isProse(column: ColumnSchema): column is Extract<ColumnSchema, { kind: 'text' }> {
  return column.kind === 'text' && (column.words > 1 || isLearnedText(column));
}

async function fillerVocabulary(column: ColumnSchema, rows: number): Promise<Set<string>> {
  const { entries } = (await codecFor(column)).format(undefined, { seed: 0, firstRow: 0, rows });
  return new Set(entries.flatMap((cell) => piecesOf(cell ?? '')));
}

function unwritten(column: Column, filler: ReadonlySet<string>): 'filler' | 'empty' | undefined {
  const entries = entriesOf(column);
  let found: 'filler' | 'empty' = 'empty';
  for (const code of column.codes) {
    const cell = entries.at(code) ?? null;
    if (cell === null || isMissingSpelling(cell)) continue;
    if (!piecesOf(cell).every((piece) => filler.has(piece))) return undefined;
    found = 'filler';
  }
  return found;
}

/** Filler has no punctuation, and no dictionary splits it back into its words. */
function piecesOf(cell: string): string[] {
  return isUnspaced(cell) ? [...cell] : cell.toLowerCase().split(' ');
}
