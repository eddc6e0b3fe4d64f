import { InputError } from '../base/errors.js';
import { type CellType, TableBuilder } from './builder.js';
import { trimFractions } from './cell-times.js';
import { changeColumn, withProvenance } from './entries.js';
import { spellNested, withItemType } from './nested.js';
import { type Cell, type Column, Table } from './table.js';

/** What the library's calls take: a `Table`, or one plain object per row. */
export type TableInput<Row = unknown> = Table<Row> | readonly (Row & object)[];

export function toTable<Row = unknown>(input: TableInput<Row>): Table<Row> {
  if (input instanceof Table) return input;
  if (!Array.isArray(input)) throw new InputError('table', 'Expected a Table, or an array with one object per row.');
  const rows = new KeyedRows(new TableBuilder('the table', []));
  for (const [index, row] of input.entries()) {
    if (typeof row !== 'object' || row === null || Symbol.iterator in row) {
      throw new InputError(
        'table',
        `Row ${index + 1} is not a plain object. Give one object per row, keyed by column name.`,
      );
    }
    for (const [name, value] of Object.entries(row)) {
      const plain = hasOwnJson(value) ? value.toJSON() : value;
      const type = typeOf(plain, name);
      rows.set(name, type ? spell(plain, name) : null, type);
    }
    rows.endRow();
  }
  return new Table(withProvenance(rows.finish().map(inUtc), { times: 'objects' }));
}

/** Collects rows whose cells come by name, in any order. A new column goes after the one before it in its row. */
export class KeyedRows {
  private readonly indices = new Map<string, number>();
  private readonly order: number[] = [];
  private previous = -1;
  /** The number of keys in the first row and so far in this one, and whether any row's differ from the first's. */
  private firstKeyCount: number | undefined;
  private keyCount = 0;
  private keysVary = false;
  private cells: Cell[] = [];
  private types: (CellType | undefined)[] = [];

  constructor(private readonly builder: TableBuilder) {}

  /** Returns false if the row already has a cell of that name. */
  set(name: string, cell: Cell, type: CellType | undefined): boolean {
    let index = this.indices.get(name);
    if (index === undefined) {
      index = this.builder.addColumn(name);
      this.indices.set(name, index);
      this.order.splice(this.order.indexOf(this.previous) + 1 || this.order.length, 0, index);
    }
    this.previous = index;
    if (index !== this.keyCount++) this.keysVary = true;
    if (this.cells[index] !== undefined) return false;
    this.cells[index] = cell;
    this.types[index] = type;
    return true;
  }

  endRow(): void {
    this.builder.add(this.cells, this.types);
    this.firstKeyCount ??= this.keyCount;
    if (this.keyCount !== this.firstKeyCount) this.keysVary = true;
    this.keyCount = 0;
    this.previous = -1;
    this.cells = [];
    this.types = [];
  }

  finish(): Column[] {
    const columns = withProvenance(this.builder.finish(), { keys: this.keysVary ? 'varying' : 'uniform' });
    return this.order.map((index) => withItemType(columns[index]));
  }
}

/** Classes for exact decimals, dates and ids say with `toJSON` which plain value they stand for. */
function hasOwnJson(value: unknown): value is { toJSON(): unknown } {
  return typeof value === 'object' && !(value instanceof Date) && typeof Object(value).toJSON === 'function';
}

function typeOf(value: unknown, name: string): CellType | undefined {
  if (value === null || value === undefined || Number.isNaN(value)) return undefined;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : 'timestamp';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'float';
  if (typeof value === 'bigint') return 'integer';
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'object') return 'json';
  throw new InputError(
    'table',
    `Column "${name}" holds a ${typeof value}. Use numbers, strings, booleans, dates, arrays, objects or null.`,
  );
}

function spell(value: unknown, name: string): string {
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object') return String(value);
  try {
    return spellNested(value);
  } catch (cause) {
    throw new InputError('table', `Column "${name}" holds an object that is not JSON, as one that holds itself.`, {
      cause,
    });
  }
}

function inUtc(column: Column): Column {
  if (column.storage.type !== 'timestamp') return column;
  return trimFractions(changeColumn(column, { storage: { type: 'timestamp', unit: 'ms', zone: 'UTC' } }));
}
