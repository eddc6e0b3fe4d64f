import { reportProgress } from '../../../base/task.js';
import { TableBuilder } from '../../../table/builder.js';
import { entriesOf, withProvenance } from '../../../table/entries.js';
import { checkLimit, LIMITS } from '../../../table/limits.js';
import { KeyedRows } from '../../../table/rows.js';
import { Table } from '../../../table/table.js';
import { isJsonLines } from '../../paths.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { noRows } from '../bytes.js';
import { countLines, readText } from '../text.js';
import { type FoundRows, findRows } from './find-rows.js';
import { type Json, JsonCursor, spellJson } from './json-cursor.js';

const YIELD_EVERY_ROWS = 10_000;

export async function readJson(path: string, options: ReadOptions): Promise<Table> {
  const rows = new JsonRows(new KeyedRows(new TableBuilder(path, [], options)));
  await (isJsonLines(path) ? readLines : readDocument)(path, options, rows);
  const table = rows.finish();
  if (table.rowCount === 0) throw noRows(path, 'has no rows');
  return table;
}

async function readLines(path: string, options: ReadOptions, rows: JsonRows): Promise<void> {
  let line = 1;
  let rest = '';
  const add = (lines: string) => {
    const cursor = new JsonCursor(lines, path, line);
    while (!cursor.done) rows.add(cursor.value(), cursor);
    line += countLines(lines, 0, lines.length);
  };
  for await (const chunk of readText(path, LIMITS.streamedBytes, options)) {
    const end = chunk.lastIndexOf('\n') + 1 || chunk.lastIndexOf('\r') + 1;
    if (end > 0) add(rest + chunk.slice(0, end));
    rest = (end > 0 ? '' : rest) + chunk.slice(end);
    checkLimit(rest.length, LIMITS.rowLength, `Line ${line} of ${path}`, 'characters', 'Put one row on each line');
  }
  add(rest);
}

async function readDocument(path: string, options: ReadOptions, rows: JsonRows): Promise<void> {
  let text = '';
  for await (const chunk of readText(path, LIMITS.documentBytes, options)) text += chunk;
  const cursor = new JsonCursor(text, path);
  let count = 0;
  const addAll = async (items: Iterable<Json>) => {
    for (const item of items) {
      rows.add(item, cursor);
      if (++count % YIELD_EVERY_ROWS === 0) await reportProgress(options);
    }
  };
  if (!cursor.done && !cursor.atList) {
    checkLimit(
      text.length,
      LIMITS.treeBytes,
      path,
      'bytes of JSON that is not a list',
      'Save it as JSON Lines (.jsonl)',
    );
    const first = cursor.value();
    const found: FoundRows = cursor.done && first instanceof Map ? findRows(first) : { rows: [first] };
    if (found.key) options.onNote?.(`In ${path}, the rows under "${found.key}" were read.`);
    if (found.hasOtherCandidate)
      rows.guess = `In ${path}, the list under "${found.key}" was chosen by its length. Save it as a file of its own.`;
    await addAll(found.rows);
  }
  // JSON Lines is often saved as .json.
  while (!cursor.done) await addAll(cursor.atList ? cursor.items() : [cursor.value()]);
}

class JsonRows {
  guess: string | undefined;
  /** Set where rows are lists. */
  private names: string[] | undefined;
  private readonly parents = new Set<string>();

  constructor(private readonly rows: KeyedRows) {}

  add(row: Json, cursor: JsonCursor): void {
    if (row instanceof Map) {
      for (const [name, value] of row) this.set(name, value, cursor);
    } else if (Array.isArray(row) && this.names) {
      const { length } = this.names;
      if (row.length !== length)
        throw cursor.error(`a row has ${row.length} cells, not ${length}. Complete or remove it`);
      for (const [index, name] of this.names.entries()) this.set(name, row[index], cursor);
    } else {
      const names = Array.isArray(row)
        ? row.map((item) => ('type' in item && item.type === 'string' ? item.cell : null))
        : [null];
      if (!names.every((name) => name !== null))
        throw cursor.error('a row is not an object. Write rows as {"name": value, ...}');
      this.names = names;
      return;
    }
    this.rows.endRow();
  }

  /** A `null` in place of an object only says that the object's columns are missing. */
  finish(): Table {
    const columns = withProvenance(this.rows.finish(), { guess: this.guess }).filter(
      (column) => !this.parents.has(column.name) || !entriesOf(column).every((cell) => cell === null),
    );
    const names = new Set(columns.map(({ name }) => name));
    const filled = new Set(
      [...names].flatMap((name) => Array.from(name.matchAll(/\./g), (dot) => name.slice(0, dot.index))),
    );
    // A name that also holds other values cannot be written as an object again.
    const objects = [...this.parents].filter((parent) => filled.has(parent) && !names.has(parent));
    return new Table(columns, objects.length > 0 ? { objects } : {});
  }

  /** Nested objects become columns such as `address.city`, so that each part is understood by itself. */
  private set(name: string, value: Json, cursor: JsonCursor): void {
    if (value instanceof Map) {
      this.parents.add(name);
      for (const [key, member] of value) this.set(`${name}.${key}`, member, cursor);
      return;
    }
    const added = Array.isArray(value)
      ? this.rows.set(name, spellJson(value), 'json')
      : this.rows.set(name, value.cell, value.type);
    if (!added) throw cursor.error(`a row has two cells called "${name}". Rename one`);
  }
}
