import { nameWords } from '../schema/details/name-words.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { isUnspaced } from '../schema/prose/words.js';
import type { ColumnSchema } from '../schema/schema.js';
import { isMissingSpelling } from '../table/missing.js';
import type { Cell, Table } from '../table/table.js';
import type { Detail, Quote } from './slots.js';

/** A column is quoted if texts hold their own row's cell this many times as often as another row's. */
const LEAST_LIFT = 3;
/** A label that fewer texts quote is a plain word, and would not fit their sentences once it is another label. */
const LEAST_LABEL_SHARE = 0.3;

/** For each text, where it repeats a cell of its own row. A written text then gives the synthetic row's name, date or age. */
export function findQuotes(texts: readonly string[], table: Table, columns: readonly ColumnSchema[]): Detail[][] {
  const small = texts.map(inSmallLetters);
  const found = texts.map((): Detail[] => []);
  for (const column of columns) {
    if (column.kind === 'text' || column.kind === 'boolean') continue;
    const cells = table.cells(column.name);
    const hasParts = column.kind === 'personal' && column.detail === 'fullName';
    for (const word of hasParts ? ([undefined, 'first', 'last'] as const) : [undefined]) {
      const quote = { column: column.name, word };
      const placesIn = (row: number, source: number) => placesOf(quoted(cells[source], quote), small[row]);
      const own = small.map((_, row) => placesIn(row, row));
      const count = own.filter(({ length }) => length > 0).length;
      const halfWay = Math.floor(texts.length / 2);
      const byChance = () => small.filter((_, row) => placesIn(row, (row + halfWay) % texts.length).length > 0).length;
      const least = column.kind === 'category' ? LEAST_LABEL_SHARE * texts.length : COMMON_PEOPLE;
      if (column.kind !== 'personal' && (count < least || count < LEAST_LIFT * byChance())) continue;
      for (const [row, places] of own.entries())
        found[row].push(...places.map((place) => ({ ...place, slots: [{ quote }] })));
    }
  }
  // The longest wins where two overlap, as a date does over the age that is its day.
  return found.map((details) => details.sort((a, b) => b.end - b.start - (a.end - a.start)));
}

/** What a quote takes of a cell. Nothing if the cell has no such part. */
export function quoted(cell: Cell, { word }: Quote): string | undefined {
  if (cell === null || isMissingSpelling(cell)) return undefined;
  if (word === undefined) return cell.trim();
  const words = nameWords(cell).filter(({ text }) => text.length > 1);
  return words.length > 1 ? words.at(word === 'first' ? 0 : -1)?.text : undefined;
}

/** Where a cell stands in a text, and is no part of a longer word or number. */
function placesOf(cell: string | undefined, text: string): Pick<Detail, 'start' | 'end'>[] {
  if (cell === undefined) return [];
  const wanted = inSmallLetters(cell);
  const places = [];
  for (let start = text.indexOf(wanted); start >= 0; start = text.indexOf(wanted, start + wanted.length)) {
    const end = start + wanted.length;
    const [before, after] = [text.slice(Math.max(start - 2, 0), start), text.slice(end, end + 2)];
    const goesOn = /(?:[\p{Ll}\p{N}@#]|\d[-/.,:])$/u.test(before) || /^(?:[\p{Ll}\p{N}]|[-/.,:]\d)/u.test(after);
    if (isUnspaced(wanted) || !goesOn) places.push({ start, end });
  }
  return places;
}

/** Keeps every letter's place, which `İ` would not. */
function inSmallLetters(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase();
}
