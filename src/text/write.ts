import type { TaskOptions } from '../base/task.js';
import { damaged } from '../io/model-container.js';
import { continuation } from '../language/continuation.js';
import type { Script } from '../language/decoder.js';
import { widened } from '../language/half-precision.js';
import { indices } from '../math/arrays.js';
import { Random } from '../math/random.js';
import type { Block } from '../schema/codec.js';
import { cutTo } from '../schema/kinds/replaced.js';
import { isMissingSpelling } from '../table/missing.js';
import { type Column, Table } from '../table/table.js';
import type { TextModel } from './contents.js';
import { contextReader } from './context.js';
import { END, type Piece, usualGap } from './pieces.js';
import { quoted } from './quotes.js';
import { tilted, tiltFactors } from './tilts.js';

const TEXTS_BETWEEN_REPORTS = 64;

/** Where a block's texts go. */
export interface Place extends Pick<Block, 'seed' | 'firstRow'> {
  /** Among related tables. */
  readonly table?: string;
  /** The same rows with all the columns that a text may depend on. */
  readonly surroundings: Table;
  /** For each row, the row whose text it gets, or −1 to keep its cell. By default each has its own. */
  readonly sources?: (column: string) => ArrayLike<number>;
}

/**
 * The table with written texts in place of its filler. Empty cells stay empty. A text depends only on the seed, its
 * row's number and that row's cells.
 */
export async function writeTexts(
  table: Table,
  models: readonly TextModel[],
  place: Place,
  task: TaskOptions,
): Promise<Table> {
  const columns = [...table.columns];
  for (const model of models) {
    const index = table.names.indexOf(model.column);
    if (index >= 0) columns[index] = await written(columns[index], model, place, task);
  }
  return new Table(columns, table.layout);
}

async function written(column: Column, model: TextModel, place: Place, task: TaskOptions): Promise<Column> {
  const { seed, firstRow, surroundings } = place;
  const { name, storage, entries, codes } = column;
  const sources = Int32Array.from(place.sources?.(name) ?? indices(codes.length), (source, row) =>
    isMissingSpelling(entries[codes[row]]) ? -1 : source,
  );
  const rows = [...new Set(sources)].filter((row) => row >= 0);
  if (rows.length === 0) return column;

  const vectorAt = (await contextReader(model.context)).vectorsOf(surroundings);
  const factorsFor = tiltFactors(model.pieces, widened(model.tilts));
  const spell = speller(surroundings);
  const jobs = rows.values().map((row, done) => {
    if (done % TEXTS_BETWEEN_REPORTS === 0)
      task.onProgress?.({ id: 'sampling', stage: `Writing ${name}`, done, total: rows.length });
    const random = new Random(seed, 'text', place.table ?? '', name, firstRow + row);
    const spellHere = (piece: Piece) => spell(piece, row, random);
    const script = compose(model, spellHere, storage.length ?? Infinity, random);
    const condition = vectorAt(row);
    return { condition, script: tilted(script, factorsFor(condition)) };
  });
  const { openDecoder } = await import('../language/decoder.js');
  const decoder = await openDecoder({ sizes: model.sizes, weights: widened(model.weights) }, 1, task).catch((error) => {
    throw error instanceof RangeError ? damaged('The model', error.message) : error;
  });
  const texts = await decoder.run(jobs).finally(decoder.release);
  const textOf = new Map(rows.map((row, index) => [row, texts[index]]));
  const cells = Array.from(sources, (source, row) => textOf.get(source) || entries[codes[row]]);
  return { name, storage, entries: cells, codes: indices(cells.length) };
}

/** Draws one text of at most `length` characters. One that does not end in time is cut after its last whole sentence. */
function* compose(
  { pieces, sizes }: TextModel,
  spell: (piece: Piece) => string | undefined,
  length: number,
  random: Random,
): Script<string> {
  const spelled: string[] = [];
  const allowed = (token: number, written: readonly number[]) => {
    if (token === END) return !isMissingSpelling(spelled.join(''));
    const part = spell(pieces[token]);
    if (part === undefined) return false;
    const areWords = written.length > 0 && !('gap' in pieces[token] || 'gap' in pieces[written[written.length - 1]]);
    spelled.push(areWords ? usualGap(spelled[spelled.length - 1], part) + part : part);
    return true;
  };
  const { ended } = yield* continuation({ prompt: [END], end: END, limit: sizes.positions, random, allowed });
  const text = spelled.join('').trim();
  if (ended && text.length <= length) return text;
  // Half a word could be any word.
  while (spelled.length > 1 && spelled.join('').length > length) spelled.pop();
  const start = cutTo(spelled.join('').trim(), length);
  return /^.*(?:[.!?؟](?=\s|$)|[。！？।])/su.exec(start)?.[0] ?? start;
}

/** Spells a piece for a row. Nothing where it has no stand-in, or quotes a cell that is empty. */
function speller(table: Table) {
  const columns = new Map(table.columns.map((column) => [column.name, column]));
  return (piece: Piece, row: number, random: Random): string | undefined => {
    if ('word' in piece) return piece.word;
    if ('gap' in piece) return piece.gap;
    if ('standIns' in piece) return piece.standIns[random.integer(piece.standIns.length)];
    const column = columns.get(piece.quote.column);
    return column && quoted(column.entries[column.codes[row]], piece.quote);
  };
}
