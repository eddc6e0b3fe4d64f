import { reportProgress, type TaskOptions } from '../base/task.js';
import { findContacts, withoutOverlaps } from '../schema/details/find-details.js';
import { Lexicon } from '../schema/details/lexicon.js';
import { sortOfLabels } from '../schema/details/name-columns.js';
import { nameWords } from '../schema/details/name-words.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { unassignedLayoutLike } from '../schema/kinds/personal-phone.js';
import { Crowd, kindsOf } from '../schema/people/people.js';
import { foldWord } from '../schema/prose/words.js';
import type { Schema } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import type { Corpus } from './corpus.js';
import { NameFinder } from './names.js';
import { findNumbers, numberSlots } from './numbers.js';
import { findQuotes } from './quotes.js';
import type { Detail, Slot } from './slots.js';

/** A handle that so many people write to is a firm's, and is kept as a word. */
const PUBLIC_HANDLE_PEOPLE = 4 * COMMON_PEOPLE;
const STREET_ADDRESS =
  /\b\d{1,5}[A-Za-z]?,? (?:\p{Lu}[\p{L}'’]+ ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Way|Court|Place|Close|Terrace)\b/gu;
const TEXTS_BETWEEN_REPORTS = 1000;

/** The private details in each text, in order. `known` is what `knownNames` gives. */
export async function findDetails(corpus: Corpus, known: ReadonlySet<string>, task: TaskOptions): Promise<Detail[][]> {
  const { texts, table, columns, people } = corpus;
  const lexicon = await Lexicon.load();
  const names = new NameFinder(texts, known, lexicon);
  const quotes = findQuotes(texts, table, columns);
  const contacts = texts.map((text) =>
    findContacts(text).map((span) => ({ ...span, text: text.slice(span.start, span.end) })),
  );

  const writers = new Map<string, Crowd>();
  for (const [row, spans] of contacts.entries()) {
    for (const { type, start, text } of spans) {
      if (type !== 'login' || texts[row][start - 1] !== '@' || known.has(foldWord(text))) continue;
      writers.getOrInsertComputed(foldWord(text), () => new Crowd(kindsOf(people), PUBLIC_HANDLE_PEOPLE)).add(row);
    }
  }

  const details: Detail[][] = [];
  for (const [row, text] of texts.entries()) {
    if (row % TEXTS_BETWEEN_REPORTS === 0) await reportProgress(task);
    const ways = contacts[row]
      .filter(({ text }) => !writers.get(foldWord(text))?.isEnough)
      .map(({ type, text, start, end }) => ({ start, end, slots: contactSlots(type, text) }));
    const addresses = [...text.matchAll(STREET_ADDRESS)].map(({ 0: { length }, index }): Detail => {
      return { start: index, end: index + length, slots: [{ personal: { detail: 'address' } }] };
    });
    const found = [...ways, ...addresses, ...findNumbers(text), ...names.find(text)];
    // A number inside a longer detail is no quote. A quote that too few people make falls back on what else it is.
    const isInside = (quote: Detail) => (other: Detail) => other.start <= quote.start && other.end >= quote.end;
    const whole = quotes[row].flatMap((quote) => {
      const around = found.filter(isInside(quote));
      if (around.some(({ start, end }) => end - start > quote.end - quote.start)) return [];
      return { ...quote, slots: [...quote.slots, ...around.flatMap(({ slots }) => slots)] };
    });
    details.push(withoutOverlaps([...whole, ...found]));
  }
  return details;
}

/** The folded words of the names, user names and lettered ids in the tables' columns, dropped ones included. */
export async function knownNames(tables: readonly { table: Table; schema: Schema }[]): Promise<Set<string>> {
  const lexicon = await Lexicon.load();
  const known = new Set<string>();
  const all = tables.flatMap(({ table, schema }) => table.names.map((name) => ({ table, schema, name })));
  for (const { table, schema, name } of all) {
    const column = schema.columns.find((one) => one.name === name);
    const isPersonal = column?.kind === 'personal' && column.detail.endsWith('Name');
    if (column && !isPersonal && column.kind !== 'identifier') continue;
    const cells = [...new Set(table.cells(name))].filter((cell) => cell !== null);
    if (!column && sortOfLabels(name, cells, lexicon) !== 'names') continue;
    for (const cell of cells) {
      const words = /\d/.test(cell) ? [cell] : nameWords(cell).map(({ text }) => text);
      for (const word of words) if (word.length > 1 && /\p{L}/u.test(word)) known.add(foldWord(word));
    }
  }
  return known;
}

function contactSlots(type: ReturnType<typeof findContacts>[number]['type'], text: string): Slot[] {
  if (type === 'account') return numberSlots(text);
  if (type === 'email' || type === 'url') return [{ personal: { detail: type } }];
  if (type !== 'phone') return [{ personal: { detail: 'userName' } }];
  return [{ personal: { detail: type, layout: unassignedLayoutLike(text) } }, { personal: { detail: type } }];
}
