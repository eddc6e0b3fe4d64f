import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import { indices } from '../../math/arrays.js';
import { mix32, Random } from '../../math/random.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Cell } from '../../table/table.js';
import type { Block, Codec } from '../codec.js';
import { type Feature, NO_LABEL } from '../feature.js';
import type { Profile } from '../profile.js';
import { columnFields } from './kind.js';
import { allowAll, allowPresence, labelCells, type Spelled } from './labels.js';

export const replacedFields = {
  ...columnFields,
  sometimesMissing: z.boolean().optional().describe('Which cells are missing is learned; nothing else is.'),
};

export const REPLACED = { version: 1, ordered: false, replaced: true };

const PRESENT = 'present';

export function learnPresence(profile: Profile): { sometimesMissing?: boolean } {
  return { sometimesMissing: profile.isCommon([...profile.absent, ...profile.nulls]) || undefined };
}

/** The codec of a column whose cells are made up. `standIns` gives the cell for each row number of the output. */
export function replacedCodec(
  column: Spelled & { readonly sometimesMissing?: boolean },
  standIns: (random: Random, block: Block) => (row: number) => string,
): Codec {
  const { name, storage, missing, sometimesMissing } = column;
  return {
    replaced: true,
    parse(cells) {
      if (!sometimesMissing) return undefined;
      const isMissing = (cell: Cell) => cell === missing || isMissingSpelling(cell);
      return {
        kind: 'category',
        name,
        ...labelCells(cells, (cell) => (isMissing(cell) ? undefined : PRESENT)),
      };
    },
    format(feature, block) {
      const { seed, firstRow, rows } = block;
      const cellAt = standIns(new Random(seed, 'stand-ins', name), block);
      const presence = feature?.kind === 'category' ? feature.codes : undefined;
      const entries: Cell[] = [];
      for (let row = 0; row < rows; row++)
        entries.push(presence?.[row] === NO_LABEL ? missing : cellAt(firstRow + row));
      return { name, storage, entries, codes: indices(rows) };
    },
    allow: (conditions) =>
      allowAll(name, conditions, ({ test }) => {
        if (test !== 'missing' && test !== 'present') {
          throw new InputError(
            'option',
            `The cells of column "${name}" are made up, so a condition can only ask whether they are missing. ` +
              'To learn its real values, give it the kind "category" in a schema file, and list it in `public`.',
          );
        }
        if (test === 'missing' && !sometimesMissing)
          throw new InputError('option', `Column "${name}" is never missing.`);
        return { ...allowPresence(column, test), ranges: [] };
      }),
  };
}

/** Choices that depend on nothing but the row and the number of the `draw`, so that blocks can be made in any order. */
export function rowChoices(random: Random): (row: number, draw: number, count: number) => number {
  const key = random.bits();
  return (row, draw, count) =>
    mix32(mix32(row ^ key) + Math.floor(row / 2 ** 32) + Math.imul(draw, 0x9e3779b9)) % count;
}

/** The start of a text, with at most `length` characters and no space or dot left hanging. */
export function cutTo(text: string, length: number): string {
  if (text.length <= length) return text;
  return [...text]
    .slice(0, Math.max(length, 0))
    .join('')
    .replace(/[ .,]+$/, '');
}

/** A cell of a feature as text, or nothing if it is missing. */
export function labelAt(feature: Feature, row: number): string | undefined {
  if (feature.kind === 'category') return feature.labels[feature.codes[row]];
  const { values, words } = feature;
  return Number.isNaN(values[row]) ? words?.labels[words.codes[row]] : String(values[row]);
}
