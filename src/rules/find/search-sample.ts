import { once } from '../../base/once.js';
import { clamp, countCodes, indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { countAtMost, sortByKey, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { keysOf, type People, type PersonKeys, peopleOf, peoplePerCode } from '../../schema/people/people.js';
import { type Column, Table } from '../../table/table.js';
import { columnsFor, type Field } from '../fields.js';
import { type CellValue, valuesOf } from '../values.js';

/** Rules are looked for in a random sample: so many rows, or fewer where the table is wide. */
const SAMPLE = { most: 10_000, least: 2000, cells: 1_000_000 };

/** The code of a missing cell, however it is spelled. */
export const BLANK = -1;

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
  private ascending?: Float64Array;
  private ordered?: Uint32Array;

  constructor(
    readonly field: Field,
    cells: readonly CellValue[],
    people: People,
  ) {
    const places = new Map<CellValue, number>();
    this.codes = new Int32Array(cells.length);
    let blanks = 0;
    for (let row = 0; row < cells.length; row++) {
      const cell = cells[row];
      const code = field.isBlank(cell) ? BLANK : (places.get(cell) ?? places.set(cell, places.size).size - 1);
      this.codes[row] = code;
      if (code === BLANK) blanks++;
    }
    this.blanks = blanks;
    this.values = [...places.keys()];
    this.counts = countCodes(this.codes, places.size);
    this.isCommon = Array.from(peoplePerCode(this.codes, places.size, people), (count) => count >= COMMON_PEOPLE);
    const numbers = this.values.map((value) => field.toNumber(value));
    this.numbers = new Float64Array(cells.length);
    for (let row = 0; row < cells.length; row++) {
      this.numbers[row] = this.codes[row] === BLANK ? Number.NaN : numbers[this.codes[row]];
    }
  }

  get name(): string {
    return this.field.name;
  }

  get present(): number {
    return this.codes.length - this.blanks;
  }

  get sorted(): Float64Array {
    this.ascending ??= sortedNumbers(this.numbers);
    return this.ascending;
  }

  /** The rows that hold a number, from the lowest to the highest. */
  get order(): Uint32Array {
    const { numbers, sorted, values, field, codes } = this;
    if (!this.ordered) {
      const ranks = values.map((value) => countAtMost(sorted, field.toNumber(value)));
      const rows = indices(numbers.length).filter((row) => !Number.isNaN(numbers[row]));
      this.ordered = sortByKey(
        rows,
        codes.map((code) => ranks[code] ?? 0),
        sorted.length + 1,
      );
    }
    return this.ordered;
  }

  get cells(): CellValue[] {
    return Array.from(this.codes, (_, row) => this.cell(row));
  }

  cell(row: number): CellValue {
    return this.codes[row] === BLANK ? null : this.values[this.codes[row]];
  }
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
      return [new SampleColumn(fields[i], valuesOf(feature), this.people)];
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
    const { values, counts, isCommon } = new SampleColumn(field, this.allCells(field), this.allPeople);
    return new Set(values.filter((_, code) => counts[code] >= COMMON_PEOPLE && !isCommon[code]));
  }

  /** A column's cells in the whole table. */
  allCells(field: Field): CellValue[] {
    const column = this.sources.get(field);
    const feature = column && field.codec.parse(column);
    return feature ? valuesOf(feature) : [];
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
  const { entries, codes } = column;
  if (entries.length <= codes.length) return column;
  return { ...column, entries: Array.from(codes, (code) => entries[code]), codes: codes.map((_, row) => row) };
}
