import { indices } from '../../math/arrays.js';
import { ORPHANED } from '../../schema/related/joins.js';
import { type Column, Table } from '../../table/table.js';
import type { Frame } from '../frame.js';

/** A drawn frame as a table with the real one's columns, keys included. */
export function assemble(frame: Frame): Table {
  const rows = indices(frame.rowCount);
  const columns = frame.plan.header.map(({ name, storage, empty }): Column => {
    const own = frame.columns.get(name);
    if (own) return own;
    const [source] = frame.sourcesOf(name);
    if (!source || rows.length === 0) return { name, storage, entries: [], codes: new Uint32Array() };
    const link = source.path[0];
    const parent = frame.reach(source.path, rows).frame;
    const isKey = !frame.plan.inherited.some((one) => one.name === name);
    const keys =
      isKey && frame.links[link].includes(ORPHANED)
        ? parent.cellsAt({ path: [], column: source.column }, indices(parent.rowCount))
        : [];
    const entries = frame.cellsAt({ path: [], column: name }, rows).map((cell, row) => {
      if (cell !== undefined) return cell;
      // Two more digits make a key that looks like the others and is no parent's.
      return keys.length > 0 && frame.links[link][row] === ORPHANED ? `${keys[row % keys.length]}99` : empty;
    });
    // An untyped key gets the type that its parent's stand-ins have.
    const theirs = originOf(parent, source.column)?.storage;
    return {
      name,
      storage: storage.type === 'text' && theirs?.type === 'text' ? theirs : storage,
      entries,
      codes: rows,
    };
  });
  return new Table(columns, frame.plan.layout);
}

/** The column whose cells a key repeats, however many tables up it is. */
function originOf(frame: Frame, name: string): Column | undefined {
  const [source] = frame.columns.has(name) ? [] : frame.sourcesOf(name);
  return source ? originOf(frame.reach(source.path, new Int32Array()).frame, source.column) : frame.columns.get(name);
}
