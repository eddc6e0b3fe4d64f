import { withRoom } from '../math/arrays.js';
import { Random } from '../math/random.js';
import type { Cell, Column } from './column.js';
import { makeColumn, PackedEntries, withProvenance } from './entries.js';
import { checkColumnCount, checkLimit, LIMITS } from './limits.js';
import type { Storage, ValueType } from './storage.js';

export type CellType = ValueType | 'string';

export interface BuilderOptions {
  /** With a seed, a table past the limits on size is sampled; without one it is refused. */
  readonly sampleSeed?: number;
  readonly onNote?: (note: string) => void;
}

/** The share of rows that stays each time a sampled table reaches a limit. */
const KEPT_ON_THINNING = 0.75;
/** A column with this many distinct cells is packed. */
const DICTIONARY_SIZE = 1 << 16;
/** A column is packed sooner if 99% of this many cells are distinct, which implies 800,000 values or more. */
const EARLY_PACKING_SIZE = 1 << 14;
/** A string's header and padding, and the pointer to it. Packed cells count in full, as they may be unpacked. */
const ENTRY_BYTES = 28;
const CODE_BYTES = 4;
/** V8 copies substrings shorter than this; a longer one keeps the whole text that it was cut from alive. */
const SLICED_LENGTH = 13;

/** Collects rows into dictionary-coded columns, within the stated limits. */
export class TableBuilder {
  private builders: ColumnBuilder[] = [];
  private readonly random: Random | undefined;
  private rowsKept = 0;
  private rowsSeen = 0;
  private keptShare = 1;

  constructor(
    private readonly source: string,
    names: readonly string[],
    private readonly options: BuilderOptions = {},
  ) {
    if (options.sampleSeed !== undefined) this.random = new Random(options.sampleSeed, 'rows');
    for (const name of names) this.addColumn(name);
  }

  /** Adds a column that is missing in all rows so far, and returns its index. */
  addColumn(name: string): number {
    checkColumnCount(this.builders.length + 1, this.source);
    checkLimit(name.length, LIMITS.cellLength, `A column name in ${this.source}`, 'characters', 'Shorten it');
    const builder = new ColumnBuilder(name);
    for (let row = 0; row < this.rowsKept; row++) builder.add(null);
    const index = this.builders.push(builder) - 1;
    this.keepWithinLimits(this.bytes);
    return index;
  }

  /** Cells that the row lacks are missing. `types` are for formats that type each cell, not each column. */
  add(cells: readonly (Cell | undefined)[], types?: readonly (CellType | undefined)[]): void {
    this.rowsSeen++;
    if (this.keptShare < 1 && this.random && this.random.uniform() >= this.keptShare) return;
    let bytes = 0;
    for (let index = 0; index < this.builders.length; index++) {
      const builder = this.builders[index];
      const cell = cells[index] ?? null;
      if (cell !== null && cell.length > LIMITS.cellLength) {
        const place = `In ${this.source}, row ${this.rowsSeen} of column "${builder.name}"`;
        checkLimit(cell.length, LIMITS.cellLength, place, 'characters', 'Shorten the cell or drop the column');
      }
      builder.add(cell);
      const type = types?.[index];
      if (type) builder.types.add(type);
      bytes += builder.bytes;
    }
    this.rowsKept++;
    this.keepWithinLimits(bytes);
  }

  /** Adds rows that come as columns, all of whose entries are used. */
  addColumns(columns: readonly Pick<Column, 'entries' | 'codes'>[]): void {
    const rows = columns[0]?.codes.length ?? 0;
    let [characters, longest] = [0, 0];
    for (const { entries } of columns) {
      for (const cell of entries) {
        characters += cell?.length ?? 0;
        longest = Math.max(longest, cell?.length ?? 0);
      }
    }
    if (this.admits(rows, characters, longest))
      for (const [index, builder] of this.builders.entries()) builder.addCoded(columns[index]);
    else for (let row = 0; row < rows; row++) this.add(columns.map(({ entries, codes }) => entries[codes[row]]));
  }

  /** The columns so far. */
  get columns(): Column[] {
    return this.builders.map((builder) => builder.column());
  }

  finish(): Column[] {
    if (this.keptShare === 1) return this.columns;
    const [kept, seen] = [this.rowsKept, this.rowsSeen].map((count) => count.toLocaleString('en'));
    this.options.onNote?.(`${this.source} is too large to hold, so a random ${kept} of its ${seen} rows are used.`);
    return withProvenance(this.columns, {
      guess: `${this.source} is too large to hold, and which rows are used depends on all of them. Use fewer rows or columns.`,
    });
  }

  private get bytes(): number {
    return this.builders.reduce((bytes, column) => bytes + column.bytes, 0);
  }

  /** Counts so many rows as added, unless they could reach a limit and so must be added one by one. */
  private admits(rows: number, characters: number, longestCell: number): boolean {
    const mostBytes = this.bytes + characters + rows * this.builders.length * (ENTRY_BYTES + CODE_BYTES);
    if (this.keptShare < 1 || longestCell > LIMITS.cellLength || !this.fits(this.rowsKept + rows, mostBytes))
      return false;
    this.rowsSeen += rows;
    this.rowsKept += rows;
    return true;
  }

  private fits(rows: number, bytes: number): boolean {
    return rows <= LIMITS.rows && rows * this.builders.length <= LIMITS.cells && bytes <= LIMITS.tableBytes;
  }

  /** Thinning old and new rows at one rate gives every row the same chance, in one pass and in the file's order. */
  private keepWithinLimits(bytes: number): void {
    const { random, rowsKept, source } = this;
    if (this.fits(rowsKept, bytes)) return;
    if (!random) {
      checkTableSize(rowsKept, this.builders.length, source);
      checkLimit(bytes, LIMITS.tableBytes, source, 'bytes of cells', SPLIT);
      return;
    }
    const keep = Uint8Array.from({ length: rowsKept }, () => Number(random.uniform() < KEPT_ON_THINNING));
    for (let index = 0; index < this.builders.length; index++) this.builders[index] = this.builders[index].thin(keep);
    this.rowsKept = keep.reduce((count, kept) => count + kept, 0);
    this.keptShare *= KEPT_ON_THINNING;
  }
}

const SPLIT = 'Split it into smaller tables';

export function checkTableSize(rows: number, columns: number, source: string): void {
  checkLimit(rows, LIMITS.rows, source, 'rows', SPLIT);
  checkLimit(rows * columns, LIMITS.cells, source, 'cells', SPLIT);
}

class ColumnBuilder {
  bytes = 0;
  private entries: Cell[] | PackedEntries = [];
  private codes = new Uint32Array(64);
  private length = 0;
  private dictionary: Map<Cell, number> | undefined = new Map();

  constructor(
    readonly name: string,
    readonly types = new Set<CellType>(),
  ) {}

  add(cell: Cell): void {
    this.reserve(1);
    this.codes[this.length++] = this.dictionary?.get(cell) ?? this.addEntry(cell);
  }

  addCoded({ entries, codes: given }: Pick<Column, 'entries' | 'codes'>): void {
    this.reserve(given.length);
    const { codes } = this;
    const known = new Int32Array(entries.length).fill(-1);
    for (let row = 0; row < given.length; row++) {
      const entry = given[row];
      const place = this.length++;
      if (known[entry] < 0) known[entry] = this.dictionary?.get(entries[entry]) ?? this.addEntry(entries[entry]);
      codes[place] = known[entry];
    }
  }

  thin(keep: Uint8Array): ColumnBuilder {
    const thinned = new ColumnBuilder(this.name, this.types);
    for (let row = 0; row < this.length; row++) if (keep[row]) thinned.add(this.entries.at(this.codes[row]) ?? null);
    return thinned;
  }

  column(): Column {
    return makeColumn(
      { name: this.name, storage: storageOf(this.types), codes: this.codes.subarray(0, this.length) },
      this.entries,
    );
  }

  private reserve(rows: number): void {
    this.bytes += CODE_BYTES * rows;
    this.codes = withRoom(this.codes, this.length + rows);
  }

  private addEntry(cell: Cell): number {
    this.bytes += ENTRY_BYTES + (cell?.length ?? 0);
    const { entries } = this;
    if (entries instanceof PackedEntries) return entries.push(cell) - 1;
    // Joining copies the characters, which frees the chunk of the file that they came from.
    const entry = cell === null || cell.length < SLICED_LENGTH ? cell : [cell[0], cell.slice(1)].join('');
    const code = entries.push(entry) - 1;
    this.dictionary?.set(entry, code);
    // Where nearly every cell is new, looking cells up costs time and saves no memory.
    const isNearlyAllNew = entries.length === EARLY_PACKING_SIZE && code > 0.99 * this.length;
    if (entries.length === DICTIONARY_SIZE || isNearlyAllNew) {
      this.entries = new PackedEntries();
      for (const known of entries) this.entries.push(known);
      if (code > 0.75 * this.length) this.dictionary = undefined;
    }
    return code;
  }
}

function storageOf(seen: ReadonlySet<CellType>): Storage {
  const types = [...seen].filter((type): type is ValueType => type !== 'string');
  const type = types.includes('float') ? 'float' : types[0];
  if (!type) return { type: seen.size > 0 ? 'string' : 'text' };
  const numeric = types.every((other) => other === 'integer' || other === 'float');
  return seen.has('string') || (types.length > 1 && !numeric) ? { type: 'text', mixed: type } : { type };
}
