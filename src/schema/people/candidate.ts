import { indices } from '../../math/arrays.js';
import type { Codec } from '../codec.js';
import { kindOf } from '../kinds/index.js';
import { type Hint, nameSays } from '../name-hints.js';
import type { Profile } from '../profile.js';
import type { ColumnSchema } from '../schema.js';
import { presentCodes } from './people.js';
import { type CodedColumn, codedColumn } from './repeats.js';

/** Numbers this close together were handed out in turn; amounts leave wider gaps. */
const COUNTED_DENSITY = 0.2;
/** Amounts are often rounded to tens, and one id in ten ends in a zero. */
const ROUND_SHARE = 0.4;
/** The Kolmogorov–Smirnov distance that a uniform sample of n exceeds once in a hundred times, times √n. */
const UNIFORM_LIMIT = 1.63;

/** A column that may tell people apart, read as it would be if the table had none. */
export class Candidate implements CodedColumn {
  readonly codes: Int32Array;
  readonly counts: Float64Array;
  readonly present: number;
  readonly distinct: number;

  constructor(
    readonly profile: Profile,
    readonly schema: ColumnSchema,
    private readonly codec: Codec,
  ) {
    const coded = codedColumn(presentCodes(profile.column), profile.entries.length);
    [this.codes, this.counts, this.present, this.distinct] = [coded.codes, coded.counts, coded.present, coded.distinct];
  }

  get name(): string {
    return this.schema.name;
  }

  get isOrdered(): boolean {
    return kindOf(this.schema).ordered;
  }

  get isDate(): boolean {
    return this.schema.kind === 'date' || this.schema.kind === 'timestamp';
  }

  get detail(): string | undefined {
    return this.schema.kind === 'personal' ? this.schema.detail : undefined;
  }

  /** Labels such as `Leeds` or `Widget 12`, as against codes such as `K7012`. */
  get isWords(): boolean {
    return !this.isOrdered && this.mostly(/^\D*\p{L}\D*$|\p{Ll}{3}|\p{Lo}{2}|(?:^|\s)\p{L}{4,}(?:\s|$)/u);
  }

  says(...hints: Hint[]): boolean {
    return hints.some((hint) => nameSays(this.name, hint));
  }

  mostly(pattern: RegExp): boolean {
    return this.profile.roughShare((text) => text.length < 200 && pattern.test(text)) >= 0.8;
  }

  text(row: number): string {
    return this.profile.entries.at(this.codes[row]) ?? '';
  }

  /** The cells of some rows as numbers, with dates in days. NaN stands for any other cell. */
  numbers(rows: readonly number[]): Float64Array {
    const { name, storage } = this.profile.column;
    const entries = rows.map((row) => (this.codes[row] < 0 ? null : this.text(row)));
    const feature = this.codec.parse({ name, storage, entries, codes: indices(rows.length) });
    if (feature?.kind !== 'number') return Float64Array.from(entries, (text) => Number(text ?? Number.NaN));
    return this.schema.kind === 'timestamp' ? feature.values.map((seconds) => seconds / 86_400) : feature.values;
  }

  /** Whether the cells could be ids at all: they hold digits, and are no amounts with decimals or units. */
  get couldBeIds(): boolean {
    return this.isOrdered && !this.isDate ? this.mostly(/^\d+(?:\.0+)?$/) : this.mostly(/^\S*\d\S*$/);
  }

  /** Whether the cells are ids by their look alone: codes, or whole numbers that were counted or drawn at random. */
  get looksLikeIds(): boolean {
    if (!this.couldBeIds || this.isDate) return false;
    if (!this.mostly(/^\d+(?:\.0+)?$/)) return true;
    const values = Float64Array.from(this.profile.values, ({ text }) => Number(text))
      .filter(Number.isFinite)
      .sort();
    const { length } = values;
    if (values.filter((value) => value % 10 === 0).length > ROUND_SHARE * length) return false;
    // Ids come in blocks, one for each site or year, so the usual gap is looked at and not the whole range.
    const gaps = values.subarray(1).map((value, i) => value - values[i]);
    if ((gaps.sort()[length >> 1] * length) / this.distinct <= 0.7 / COUNTED_DENSITY) return true;
    const span = values[length - 1] - values[0];
    const isUniform = values.every(
      (value, i) => Math.abs((value - values[0]) / span - i / length) < UNIFORM_LIMIT / Math.sqrt(length),
    );
    return isUniform && values[length >> 1] >= 100_000;
  }
}
