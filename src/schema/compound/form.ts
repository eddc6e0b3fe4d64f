import { z } from 'zod';
import { storageShape } from '../../table/storage.js';
import { findContacts } from '../details/find-details.js';
import { findNames } from '../details/find-names.js';
import { Lexicon } from '../details/lexicon.js';
import { mayHoldNames, sortOfLabels } from '../details/name-columns.js';
import type { Profile } from '../profile.js';

/** One way in which a cell can hold several values, and how to take it apart and put it together again. */
export interface Form<Settings> {
  /** A column is looked at only if some of its cells match this. */
  readonly probe: RegExp;
  /** Settings for a column that has this form. They hold nothing rare, and nobody's details. */
  find(profile: Profile): Settings | undefined | Promise<Settings | undefined>;
  /** What is added to the column's name to name each part. */
  suffixes(settings: Settings): string[];
  /** Gives what stays in the column itself and then each part, or nothing for a cell of another form. */
  splitter(settings: Settings): (cell: string) => string[] | undefined;
  /** Gives the whole cell, or nothing where what stayed in the column is the whole cell. */
  joiner(settings: Settings): (own: string, parts: DrawnParts) => string | undefined;
}

/** The parts of one synthetic row. A part that is empty is `''`. */
export interface DrawnParts {
  at(part: number): string;
  /** For a part that must not be empty: its cell, or else that of another row. */
  filled(part: number): string;
  /** Whether all rows of the block have the same cell, as they do under a condition on the part. */
  isFixed(part: number): boolean;
  /** The parts of the row before, going round at the start of the block. */
  before(): DrawnParts;
  /** Random bits that depend on the row alone. */
  readonly bits: number;
}

export const compoundFields = {
  name: z.string(),
  storage: storageShape.default({ type: 'text' }).describe('How the file typed the column.'),
};

/** Real columns have stray cells, so a form needs only this share of the rows. */
export const FITTING_SHARE = 0.9;

/** The labels that name someone. They must stay in cells, where they get stand-ins, and out of the names of parts. */
export async function personalLabels(column: string, labels: readonly string[]): Promise<string[]> {
  const lexicon = mayHoldNames(column, labels) ? await Lexicon.load() : undefined;
  const sort = lexicon && sortOfLabels(column, labels, lexicon);
  return labels.filter(
    (label) => findContacts(label).length > 0 || (sort && findNames(label, sort, lexicon).length > 0),
  );
}
