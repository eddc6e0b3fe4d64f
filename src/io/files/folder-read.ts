import { InputError } from '../../base/errors.js';
import { reportProgress } from '../../base/task.js';
import { TableBuilder } from '../../table/builder.js';
import { alignFractions, hasSeconds } from '../../table/cell-times.js';
import { inferMeaning } from '../../table/cell-types.js';
import type { Provenance } from '../../table/column.js';
import { changeColumn, entriesOf, withProvenance } from '../../table/entries.js';
import { distinctNames } from '../../table/row-values.js';
import type { Storage } from '../../table/storage.js';
import { type Cell, type Column, joinProvenance, Table } from '../../table/table.js';
import type { ReadOptions } from '../source-and-sink.js';
import { NoRowsError, noRows } from './bytes.js';
import type { Reader } from './formats.js';
import { findParts, type Part } from './partitions.js';

/** Reads a folder of partitions as one table. Columns are matched by name, and the partitions' keys come last. */
export async function readFolder(folder: string, options: ReadOptions, readFile: Reader): Promise<Table> {
  const parts = await findParts(folder);
  if (parts.length === 0) {
    throw new InputError(
      'file',
      `Cannot read ${folder}: it is a folder, but not one table in partitions such as year=2024. Give the path of a file, or name one with \`table\`.`,
    );
  }
  const joined = new JoinedTable(folder, options);
  // A part is never sampled by itself, which would give its rows a smaller chance than the others have.
  let partOptions: ReadOptions = { ...options, sampleSeed: undefined, onProgress: undefined };
  for (const [done, part] of parts.entries()) {
    await reportProgress(options, { id: 'reading', stage: 'Reading', done, total: parts.length });
    try {
      const table = await readFile(part.path, partOptions);
      joined.add(table, part);
      // A small part has too few rows to show whether it has a header.
      partOptions = { ...partOptions, header: !table.layout.headerless };
    } catch (error) {
      if (!(error instanceof NoRowsError)) throw error;
    }
  }
  return joined.finish();
}

interface JoinedColumn {
  readonly name: string;
  readonly index: number;
  readonly isKey: boolean;
  storage: Storage;
  /** A part without a filled cell may have any type. */
  isFilled: boolean;
  provenance?: Provenance;
}

class JoinedTable {
  private readonly builder: TableBuilder;
  private readonly columns = new Map<string, JoinedColumn>();
  private first: { readonly outline: string; readonly layout: Table['layout'] } | undefined;
  private guess: string | undefined;

  constructor(
    private readonly folder: string,
    options: ReadOptions,
  ) {
    this.builder = new TableBuilder(folder, [], options);
  }

  add(table: Table, { path, partition }: Part): void {
    const names = distinctNames(table.names);
    const sources = table.columns.map((column, place) => ({
      index: this.join(names[place], column, false),
      entries: entriesOf(column),
      codes: column.codes,
    }));
    const cells: Cell[] = [];
    // Some writers keep the keys in the files too, where they have their types.
    for (const [name, cell] of partition) {
      const key = { name, storage: { type: 'string' }, entries: [cell], codes: Uint32Array.of(0) } as const;
      if (!names.includes(name)) cells[this.join(name, key, true)] = cell;
    }
    const { delimiter, headerless } = table.layout;
    const outline = JSON.stringify([names, [...partition.keys()], delimiter, headerless]);
    this.first ??= { outline, layout: table.layout };
    if (outline !== this.first.outline)
      this.guess ??= `${path} differs from the other parts in its columns, which could reveal a row. Give all the same.`;
    for (let row = 0; row < table.rowCount; row++) {
      for (const { index, entries, codes } of sources) cells[index] = entries.at(codes[row]) ?? null;
      this.builder.add(cells);
    }
  }

  finish(): Table {
    if (!this.first) throw noRows(this.folder, 'has no rows');
    const built = this.builder.finish();
    const columns = [...this.columns.values()]
      .sort((a, b) => Number(a.isKey) - Number(b.isKey))
      .map(({ index, isKey, storage, provenance }) =>
        alignFractions(
          changeColumn(built[index], {
            storage: isKey ? keyStorage(built[index]) : storage,
            provenance: joinProvenance([built[index].provenance, provenance]),
          }),
        ),
      );
    return new Table(withProvenance(columns, { guess: this.guess }), this.first.layout);
  }

  /** Returns the column's index in the builder. */
  private join(key: string, column: Column, isKey: boolean): number {
    const { name, storage, provenance } = column;
    const known = this.columns.get(key) ?? {
      name,
      index: this.builder.addColumn(name),
      isKey,
      storage,
      isFilled: false,
    };
    this.columns.set(key, known);
    known.provenance = joinProvenance([known.provenance, provenance]);
    if (entriesOf(column).every((cell) => cell === null)) return known.index;
    const common = known.isFilled ? commonStorage(known.storage, storage) : storage;
    if (known.isFilled && !hasSeconds(common) && [known.storage, storage].some(hasSeconds))
      this.guess ??= `In ${this.folder}, column "${name}" holds times in only some parts. Give it one type in all.`;
    known.storage = common;
    known.isFilled = true;
    return known.index;
  }
}

/** A folder's name has no type, so a key gets the one that all its values fit. `01` stays text. */
function keyStorage({ entries }: Column): Storage {
  const meaning = entries.includes('') ? undefined : inferMeaning(entries);
  return meaning && ['integer', 'float', 'boolean', 'date'].includes(meaning.type)
    ? { type: meaning.type }
    : { type: 'string' };
}

/** A type that holds the cells of both. pandas, for one, writes integers as floats in a part where some are missing. */
function commonStorage(a: Storage, b: Storage): Storage {
  if (JSON.stringify(a) === JSON.stringify(b)) return a;
  const isNumber = ({ type }: Storage) => type === 'integer' || type === 'float' || type === 'decimal';
  if (isNumber(a) && isNumber(b)) return { type: a.type === 'integer' && b.type === 'integer' ? 'integer' : 'float' };
  if (a.type === b.type && a.type !== 'text' && !a.zone === !b.zone)
    return { type: a.type, zone: a.zone, unit: a.unit === 'ns' || b.unit === 'ns' ? 'ns' : undefined };
  const mixed = [a, b].map(({ type, mixed }) => mixed ?? type).find((type) => type !== 'string' && type !== 'text');
  // `mixed` keeps text from a typed format apart from a CSV file's, which is written as it came.
  return mixed ? { type: 'text', mixed: mixed === 'decimal' ? 'float' : mixed } : { type: 'string' };
}
