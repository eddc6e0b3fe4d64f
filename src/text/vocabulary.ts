import { Crowd, kindsOf } from '../schema/people/people.js';
import { foldWord, splitWords } from '../schema/prose/words.js';
import type { Corpus } from './corpus.js';
import { numberSlots } from './numbers.js';
import { FIRST_PIECES, type Piece, usualGap, WITHHELD } from './pieces.js';
import type { Detail, Slot } from './slots.js';

/** The output layer is half of the work at this size, and rarer words are hardly learned. */
const MOST_PIECES = 8000;
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

type Form = Slot | { readonly word: string } | { readonly gap: string };

/** A word, gap or detail of a text, with the forms that it may be learned as, best first. */
type Part = readonly Form[];

/** The texts as tokens, each the index of a piece. */
export interface Tokenised {
  readonly pieces: Piece[];
  readonly sequences: readonly (readonly number[])[];
}

/** Splits the texts into pieces that five people use. Any other word becomes `WITHHELD`. */
export async function tokenise(
  { texts, people }: Corpus,
  details: readonly (readonly Detail[])[],
  standInsFor: (slot: Exclude<Slot, { quote: unknown }>) => Promise<string[]>,
): Promise<Tokenised> {
  const tallies = new Map<string, Tally>();
  const tallyOf = (form: Form) =>
    tallies.getOrInsertComputed(JSON.stringify(form), () => ({ form, writers: new Crowd(kindsOf(people)), uses: 0 }));
  const spellings = new Map<string, { writers: Crowd; tallies: Set<Tally> }>();
  const spellingsOf = (word: string) =>
    spellings.getOrInsertComputed(foldWord(word), () => ({ writers: new Crowd(kindsOf(people)), tallies: new Set() }));

  const tallied = texts.map((text, row) =>
    partsOf(text, details[row]).map((forms) => {
      const own = forms.map(tallyOf);
      for (const { writers } of own) writers.add(row);
      own[0].uses++;
      if ('word' in forms[0]) {
        spellingsOf(forms[0].word).writers.add(row);
        spellingsOf(forms[0].word).tallies.add(own[0]);
      }
      return own;
    }),
  );

  const isCommon = ({ writers }: Tally) => writers.isEnough;
  /** A rare spelling of a common word becomes its usual one, or else small letters. */
  const usualSpelling = (word: string) => {
    const { writers, tallies } = spellingsOf(word);
    if (!writers.isEnough) return undefined;
    return [...tallies].filter(isCommon).sort((a, b) => b.uses - a.uses)[0] ?? tallyOf({ word: foldWord(word) });
  };
  const chosen = tallied.map((parts) =>
    parts.flatMap(([first, ...others]): (Tally | undefined)[] => {
      if (isCommon(first)) return [first];
      if ('gap' in first.form) return others.filter(isCommon);
      return [('word' in first.form ? usualSpelling(first.form.word) : undefined) ?? others.find(isCommon)];
    }),
  );

  const counts = new Map<Tally, number>();
  for (const tally of chosen.flat()) if (tally) counts.set(tally, (counts.get(tally) ?? 0) + 1);
  // The order must not show which text came first.
  const byUse = [...counts].sort(
    ([a, m], [b, n]) => n - m || (JSON.stringify(a.form) < JSON.stringify(b.form) ? -1 : 1),
  );
  const pieces = [...FIRST_PIECES];
  const tokens = new Map<Tally | undefined, number>();
  for (const [tally] of byUse.slice(0, MOST_PIECES)) {
    const { form } = tally;
    tokens.set(tally, pieces.length);
    pieces.push('pattern' in form || 'personal' in form ? { standIns: await standInsFor(form) } : form);
  }
  return { pieces, sequences: chosen.map((parts) => parts.map((tally) => tokens.get(tally) ?? WITHHELD)) };
}

interface Tally {
  readonly form: Form;
  readonly writers: Crowd;
  uses: number;
}

function partsOf(text: string, details: readonly Detail[]): Part[] {
  const wordsBetween = (from: number, to?: number) =>
    splitWords(text.slice(from, to)).map(({ text: word, start, end }) => ({
      start: from + start,
      end: from + end,
      forms: [{ word }, ...(/\p{Nd}/u.test(word) ? numberSlots(word) : [])],
    }));
  const spans = [
    ...details.flatMap(({ start, end, slots }, index) => [
      ...wordsBetween(details[index - 1]?.end ?? 0, start),
      { start, end, forms: slots },
    ]),
    ...wordsBetween(details.at(-1)?.end ?? 0),
  ];
  const parts: Part[] = [];
  let before = { start: 0, end: 0 };
  for (const span of spans) {
    const gap = text.slice(before.end, span.start);
    const usual = before.end > 0 && usualGap(text.slice(before.start, before.end), text.slice(span.start, span.end));
    if (gap !== '' && gap !== usual) parts.push(gapForms(gap));
    parts.push(span.forms);
    before = span;
  }
  if (before.end < text.length) parts.push(gapForms(text.slice(before.end)));
  return parts;
}

/** A rare gap is learned as those of its signs that are common, which follow it here. */
function gapForms(gap: string): Part {
  const signs = gap.length > 1 ? Array.from(graphemes.segment(gap), ({ segment }) => segment) : [];
  return [gap, ...signs].map((sign) => ({ gap: sign }));
}
