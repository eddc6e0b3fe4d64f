import { once } from '../../base/once.js';
import { clamp, countCodes, indices, recoded, sum, take } from '../../math/arrays.js';
import { distinctNumbers, rankedNumbers } from '../../math/distinct-numbers.js';
import { Random } from '../../math/random.js';
import { rowsByCode } from '../../math/sorting.js';
import { COMMON_PEOPLE, type Feature, featureLength, NO_LABEL, type NumberFeature } from '../../schema/feature.js';
import { keysOf, type People, type PersonKeys, peopleOf, peoplePerCode } from '../../schema/people/people.js';
import { entriesOf } from '../../table/entries.js';
import { type Column, Table } from '../../table/table.js';
import { columnsFor, type Field } from '../fields.js';
import { type CellValue, featureOf, valueAt, valuesOf } from '../values.js';

/** Rules are looked for in a random sample: so many rows, or fewer where the table is wide. */
const SAMPLE = { most: 10_000, least: 2000, cells: 1_000_000 };

/** The code of a missing cell, however it is spelled. */
export const BLANK = -1;
const UNSEEN = -2;
/** A feature of numbers holds words too. */
export const ANY_CELLS: NumberFeature = { kind: 'number', name: '', values: new Float64Array(), precision: {} };

/** A column in the forms that the searches need. */
export class SampleColumn {
  /** Each row's index into `values`, or `BLANK`. */
  readonly codes: Int32Array;
  readonly values: CellValue[];
  /** For each of `values`: how many rows hold it, and whether enough people do for it to be stored. */
  readonly counts: Float64Array;
  readonly isCommon: boolean[];
  /** NaN where a cell is no number. */
  readonly numbers: Float64Array;
  readonly blanks: number;
  private ranking?: { sorted: Float64Array; order: Uint32Array };

  constructor(
    readonly field: Field,
    cells: Feature | readonly CellValue[],
    people: People,
  ) {
    const { codes, values } = distinctCells(field, 'kind' in cells ? cells : featureOf(ANY_CELLS, cells));
    [this.codes, this.values] = [codes, values];
    this.counts = countCodes(codes, values.length);
    this.blanks = codes.length - sum(this.counts);
    const holders = peoplePerCode(codes, values.length, people);
    this.isCommon = values.map((_, code) => holders[code] >= COMMON_PEOPLE);
    const numbers = new Float64Array(values.map((value) => field.toNumber(value)));
    this.numbers = new Float64Array(codes.length);
    for (let row = 0; row < codes.length; row++)
      this.numbers[row] = codes[row] === BLANK ? Number.NaN : numbers[codes[row]];
  }

  get name(): string {
    return this.field.name;
  }

  get present(): number {
    return this.codes.length - this.blanks;
  }

  get sorted(): Float64Array {
    return (this.ranking ?? this.rank()).sorted;
  }

  /** The rows that hold a number, from the lowest to the highest. */
  get order(): Uint32Array {
    return (this.ranking ?? this.rank()).order;
  }

  get cells(): CellValue[] {
    return Array.from(this.codes, (_, row) => this.cell(row));
  }

  cell(row: number): CellValue {
    return this.codes[row] === BLANK ? null : this.values[this.codes[row]];
  }

  private rank() {
    const { values, codes: ranks } = rankedNumbers(
      new Float64Array(this.values.map((value) => this.field.toNumber(value))),
    );
    const order = rowsByCode(recoded(this.codes, ranks, BLANK), values.length);
    this.ranking = { order, sorted: take(this.numbers, order) };
    return this.ranking;
  }
}

/** The cells that are not blank, in order of first appearance, and each row's place among them. */
function distinctCells(field: Field, feature: Feature): { codes: Int32Array; values: CellValue[] } {
  const words = feature.kind === 'number' ? feature.words : feature;
  const labels = words?.labels ?? [];
  const numbers = feature.kind === 'number' ? distinctNumbers(feature.values) : undefined;
  const places = new Int32Array(labels.length + (numbers?.values.length ?? 0)).fill(UNSEEN);
  const codes = new Int32Array(featureLength(feature)).fill(BLANK);
  const values: CellValue[] = [];
  for (let row = 0; row < codes.length; row++) {
    const label = words ? words.codes[row] : NO_LABEL;
    const number = numbers ? numbers.codes[row] : BLANK;
    if (label === NO_LABEL && number === BLANK) continue;
    const key = label === NO_LABEL ? labels.length + number : label;
    if (places[key] === UNSEEN) {
      const value = valueAt(feature, row);
      places[key] = field.isBlank(value) ? BLANK : values.push(value === 0 ? 0 : value) - 1;
    }
    codes[row] = places[key];
  }
  return { codes, values };
}

/** A table's rows in random order, so that any run of them is a fair screen. */
export class RuleSearchSample {
  readonly rows: number;
  readonly people: People;
  /** The columns that rules can name. */
  readonly columns: SampleColumn[];
  private readonly sources: Map<Field, Column>;
  private everyone?: People;

  constructor(
    private readonly table: Table,
    readonly fields: readonly Field[],
    private readonly keys: PersonKeys,
    wanted = clamp(Math.floor(SAMPLE.cells / fields.length), SAMPLE.least, SAMPLE.most),
    only?: readonly Field[],
  ) {
    const rows = new Random('rules').choose(table.rowCount, wanted);
    const sample = only && wanted >= table.rowCount ? table : new Table(table.take(rows).columns.map(withOwnEntries));
    this.rows = rows.length;
    this.people = peopleOf(sample, keys);
    this.sources = new Map(columnsFor(table, fields).map((column, i) => [fields[i], column]));
    const names = fields.map(({ name }) => name);
    this.columns = columnsFor(sample, fields).flatMap((column, i) => {
      const feature = (!only || only.includes(fields[i])) && fields[i].codec.parse(column);
      if (!feature || names.indexOf(column.name) !== names.lastIndexOf(column.name)) return [];
      return [new SampleColumn(fields[i], feature, this.people)];
    });
  }

  /** Some of the columns in more rows, which need not be in random order. */
  widened(columns: readonly SampleColumn[], rows: number): RuleSearchSample {
    return new RuleSearchSample(
      this.table,
      this.fields,
      this.keys,
      rows,
      columns.map(({ field }) => field),
    );
  }

  get isWhole(): boolean {
    return this.rows === this.table.rowCount;
  }

  get hasPersonKeys(): boolean {
    return keysOf(this.keys).length > 0;
  }

  /** The people of the whole table. */
  get allPeople(): People {
    this.everyone ??= peopleOf(this.table, this.keys);
    return this.everyone;
  }

  /** The values of a column that five rows of the whole table hold, but not five people. */
  ownValues(field: Field): Set<CellValue> {
    if (!this.hasPersonKeys) return new Set();
    const { values, counts, isCommon } = this.whole(field);
    return new Set(values.filter((_, code) => counts[code] >= COMMON_PEOPLE && !isCommon[code]));
  }

  /** A column in the whole table. */
  whole(field: Field): SampleColumn {
    const column = this.sources.get(field);
    return new SampleColumn(field, (column && field.codec.parse(column)) ?? [], this.allPeople);
  }

  /** The cells of up to `most` rows from all over the table, to confirm a rule on. Nothing if the sample has them all. */
  moreRows(most: number): ((field: Field) => CellValue[]) | undefined {
    const { rowCount } = this.table;
    if (this.isWhole) return undefined;
    const rows = rowCount <= most ? undefined : indices(most).map((i) => Math.floor((i * rowCount) / most));
    return once((field: Field) => {
      const column = this.sources.get(field);
      const feature =
        column && field.codec.parse(rows ? withOwnEntries(new Table([column]).take(rows).columns[0]) : column);
      return feature ? valuesOf(feature) : [];
    });
  }

  column(name: string): SampleColumn {
    const column = this.columns.find((candidate) => candidate.name === name);
    if (!column) throw new Error(`Column "${name}" is not in the search sample.`);
    return column;
  }
}

/** Codecs read every entry, used or not. */
function withOwnEntries(column: Column): Column {
  const [entries, { codes }] = [entriesOf(column), column];
  if (entries.length <= codes.length) return column;
  return { ...column, entries: Array.from(codes, (code) => entries.at(code) ?? null), codes: indices(codes.length) };
}
