import { z } from 'zod';
import { storageShape } from '../../table/storage.js';
import type { Codec } from '../codec.js';
import type { Profile } from '../profile.js';

/** What can be said about a kind of column without building its codec. */
export interface KindFacts {
  /** Its feature is a number, so `<` and `>` mean something. */
  readonly ordered: boolean;
  /** Set for dates and times: days or seconds since 1970 on the column's own clock, or seconds since midnight. */
  readonly clock?: 'days' | 'seconds' | 'secondsOfDay';
  /** Real cells are never learned. */
  readonly replaced: boolean;
}

/** One kind of column: how its settings are learned from a table, and the codec that they describe. */
export interface Kind<Column> extends KindFacts {
  /** Raised whenever the same settings would give other features or other cells. */
  readonly version: number;
  /** Settings for a column known to be of this kind. They hold nothing rare. The user's are laid over them. */
  learn(profile: Profile, given: Partial<Column>, context: Context): Partial<Column>;
  codec(column: Column): Codec | Promise<Codec>;
}

/** What the rest of the table says about cells that could be read in two ways. */
export interface Context {
  readonly decimalComma: boolean;
  /** Whole numbers among decimals are written `15.0`. */
  readonly pointZero: boolean;
  readonly dayFirst?: boolean;
}

/** The fields of every column. */
export const columnFields = {
  name: z.string(),
  reason: z.string().default('set in the schema').describe('Why the column has its kind.'),
  version: z.int().min(1).default(1).describe("The version of the kind's codec."),
  storage: storageShape.default({ type: 'text' }).describe('How the file typed the column.'),
  missing: z.string().nullable().default('').describe('How a missing cell is written.'),
  categories: z.array(z.string()).optional().describe('Public: the labels, or the words among numbers and dates.'),
  range: z.tuple([z.number(), z.number()]).optional().describe('Public: the lowest and highest value.'),
  pointMasses: z.array(z.number()).optional().describe('Public: single values that many rows hold.'),
};

export const otherMissingField = z
  .array(z.string())
  .optional()
  .describe('Further spellings of a missing cell. Each is learned by itself.');
