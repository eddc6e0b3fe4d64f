import { InputError } from '../base/errors.js';
import { countCodes } from '../math/arrays.js';
import type { Codec } from '../schema/codec.js';
import { takeApart } from '../schema/compound/compound.js';
import { inferWithParts } from '../schema/compound/infer-compounds.js';
import { withoutColumns } from '../schema/drop.js';
import {
  type CategoryFeature,
  COMMON_PEOPLE,
  type Feature,
  type Labelled,
  NO_LABEL,
  type NumberFeature,
} from '../schema/feature.js';
import type { InferOptions } from '../schema/infer/infer-schema.js';
import { codecFor } from '../schema/kinds/index.js';
import { keysOf, type People, peopleOf } from '../schema/people/people.js';
import { learnPseudonyms, type Pseudonyms } from '../schema/pseudonyms.js';
import type { Schema } from '../schema/schema.js';
import { type Column, Table } from '../table/table.js';
import { asPeople, type FeatureTable } from './compared-tables.js';

/** One table, read by the real table's schema. */
export interface Reading {
  /** With its columns in the real table's order. */
  readonly table: Table;
  readonly side: FeatureTable;
  /** Identifiers, names and free text. */
  readonly replaced: readonly Column[];
  readonly people: People;
}

interface LearnedColumn {
  readonly position: number;
  readonly codec: Codec;
  /** Grows as tables bring new labels, so a code means the same in all of them. */
  readonly book: { readonly labels: string[]; readonly places: Map<string, number> };
}

const RARE_LABELS = '(rare)';
/** Made-up people may have this many times the rows of real ones. */
const LONGEST_HISTORIES = 3;

/** Reads any number of tables as the real one is read: same columns, same kinds and one code book. */
export class Reader {
  readonly real: Reading;
  private readonly learned: LearnedColumn[];
  private readonly commonPublic = new Map<string, Set<string>>();

  static async learn(whole: Table, options: InferOptions): Promise<Reader> {
    const { table: real, schema } = await inferWithParts(whole, options);
    return new Reader(
      real,
      schema,
      await learnPseudonyms(real, schema),
      await Promise.all(schema.columns.map(codecFor)),
    );
  }

  private constructor(
    table: Table,
    readonly schema: Schema,
    /** Puts a model's stand-ins in the place of real names, so that its output and real rows can be compared. */
    readonly pseudonyms: Pseudonyms,
    private readonly codecs: readonly Codec[],
  ) {
    this.learned = codecs.flatMap((codec, position) =>
      codec.replaced ? [] : [{ position, codec, book: { labels: [], places: new Map() } }],
    );
    this.real = this.parse(withoutColumns(table, schema.drop), peopleOf(table, schema));
  }

  /** `title` is what a message calls the table. */
  read(whole: Table, role: 'synthetic' | 'holdout', title = `${role} table`): Reading {
    const table = takeApart(whole, this.schema.compounds);
    const aligned = alignColumns(withoutColumns(table, this.schema.drop), this.real.table.names, title);
    return this.parse(aligned, role === 'holdout' ? peopleOf(table, this.schema) : this.madeUpPeople(table));
  }

  /** A synthetic table's own people, by the schema's keys. A key with far too few values is no more than a label. */
  private madeUpPeople(table: Table): People {
    const { ids, count } = keysOf(this.schema).length > 0 ? peopleOf(table, this.schema) : asPeople(table.rowCount);
    const isLabel = table.rowCount / count > (LONGEST_HISTORIES * this.real.table.rowCount) / this.real.people.count;
    return isLabel ? asPeople(table.rowCount) : { ids, count };
  }

  /** Numbers as the real table would spell them in the column of one feature. */
  spell(feature: number, values: readonly number[]): string[] {
    const cells = {
      ...(this.real.side[feature] as NumberFeature),
      values: Float64Array.from(values),
      words: undefined,
    };
    const { entries, codes } = this.learned[feature].codec.format(cells, { seed: 0, firstRow: 0, rows: values.length });
    return Array.from(codes, (code) => entries[code] ?? '');
  }

  /** The rare labels of a public column may be released, so they count as one: finding them again is no leak. */
  private pooledIfPublic({ name, labels, codes }: CategoryFeature): Labelled {
    if (!this.schema.public?.includes(name)) return { labels, codes };
    const counts = countCodes(codes, labels.length);
    // The real table is the first to be read.
    const common = this.commonPublic.get(name) ?? new Set(labels.filter((_, code) => counts[code] >= COMMON_PEOPLE));
    this.commonPublic.set(name, common);
    return { labels: labels.map((label) => (common.has(label) ? label : RARE_LABELS)), codes };
  }

  private parse(table: Table, people: People): Reading {
    const { columns } = this.pseudonyms.apply(table);
    const side = this.learned.map(({ position, codec, book }): Feature => {
      const column = columns[position];
      const feature = codec.parse(column) ?? { kind: 'category', name: column.name, ...unlabelled(table.rowCount) };
      if (feature.kind === 'category') return { ...feature, ...recode(this.pooledIfPublic(feature), book) };
      return { ...feature, words: feature.words && recode(feature.words, book) };
    });
    return { table, side, people, replaced: table.columns.filter((_, position) => this.codecs[position].replaced) };
  }
}

/** Gives every side `words` wherever one of them has any. */
export function shareWords(sides: readonly FeatureTable[]): FeatureTable[] {
  return sides.map((side) =>
    side.map((feature, column) => {
      if (feature.kind === 'category' || feature.words) return feature;
      const words = sides.map((other) => (other[column] as NumberFeature).words).find(Boolean);
      return words ? { ...feature, words: { ...unlabelled(feature.values.length), labels: words.labels } } : feature;
    }),
  );
}

function unlabelled(rows: number): Labelled {
  return { labels: [], codes: new Int32Array(rows).fill(NO_LABEL) };
}

function recode({ labels, codes }: Labelled, book: LearnedColumn['book']): Labelled {
  const places = labels.map((label) => {
    if (!book.places.has(label)) book.places.set(label, book.labels.push(label) - 1);
    return book.places.get(label) ?? NO_LABEL;
  });
  return { labels: book.labels, codes: codes.map((code) => (code === NO_LABEL ? code : places[code])) };
}

/** Columns with one name are paired in order. */
function alignColumns(table: Table, names: readonly string[], title: string): Table {
  const spare = [...table.columns];
  const lacking: string[] = [];
  const columns = names.flatMap((name) => {
    const position = spare.findIndex((column) => column.name === name);
    if (position < 0) lacking.push(name);
    return position < 0 ? [] : spare.splice(position, 1);
  });
  const faults = [
    lacking.length > 0 && `lacks ${listColumns(lacking)} of the real table`,
    spare.length > 0 && `has ${listColumns(spare.map(({ name }) => name))}, which the real table lacks`,
  ].filter(Boolean);
  if (faults.length > 0) {
    throw new InputError(
      'table',
      `The ${title} ${faults.join(', and ')}. Both need the same columns, in any order; \`drop\` leaves one out.`,
    );
  }
  return new Table(columns, table.layout);
}

function listColumns(names: readonly string[]): string {
  const shown = names.slice(0, 8).map((name) => `"${name}"`);
  const rest = names.length > shown.length ? ` and ${names.length - shown.length} more` : '';
  return `the column${names.length > 1 ? 's' : ''} ${shown.join(', ')}${rest}`;
}
