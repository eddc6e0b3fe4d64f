import { z } from 'zod';
import type { Kind } from './kind.js';
import { learnPresence, REPLACED, replacedCodec, replacedFields, rowChoices } from './replaced.js';

export const textShape = z.strictObject({
  kind: z.literal('text'),
  ...replacedFields,
  words: z.int().min(1).max(1000).default(8).describe('About how many words a cell has.'),
});

/** Free text can hold anything about anyone, so it becomes filler of a similar length. */
export const text: Kind<z.infer<typeof textShape>> = {
  ...REPLACED,
  learn(profile) {
    const size = (cell: string) => 2 ** Math.min(8, Math.round(Math.log2(wordCount(cell))));
    return { ...learnPresence(profile), words: profile.usual(profile.values, (value) => size(value.text)) };
  },
  async codec(column) {
    const { faker } = await import('@faker-js/faker/locale/en');
    const vocabulary = faker.definitions.lorem.word;
    return replacedCodec(column, (random) => {
      const choose = rowChoices(random);
      return (row) => {
        const count = Math.ceil(column.words / 2) + choose(row, 0, column.words + 1);
        const filler = Array.from({ length: count }, (_, word) => vocabulary[choose(row, word + 1, vocabulary.length)]);
        return filler.join(' ').replace(/^./, (letter) => letter.toUpperCase());
      };
    });
  },
};

/** In scripts that are written without spaces, two characters count as a word. */
export function wordCount(cell: string): number {
  return cell.slice(0, 4000).match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|\S+/gu)?.length ?? 1;
}
