import { z } from 'zod';
import { countCodes, indices } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import { isJson } from '../../table/nested.js';
import { type Cell, type Column, Table } from '../../table/table.js';
import type { Block } from '../codec.js';
import { birthNumbers, birthNumbersShape } from './birth-numbers.js';
import type { DrawnParts, Form } from './form.js';
import { list, listShape } from './list.js';
import { object, objectShape } from './object.js';
import { units, unitsShape } from './units.js';
import { zones, zonesShape } from './zones.js';

const compoundShape = z.discriminatedUnion('form', [objectShape, listShape, unitsShape, zonesShape, birthNumbersShape]);

export const compoundsField = z
  .array(compoundShape)
  .optional()
  .describe('Columns whose cells are taken apart. Each part is then a column, and may be listed here in turn.');

/** A column whose cells hold several values. */
export type Compound = z.infer<typeof compoundShape>;

/** They are tried in this order. Each is only ever handed settings of its own. */
export const FORMS = { object, zones, units, list, birthNumbers } as Record<Compound['form'], Form<object>>;

/**
 * Adds the parts of compound columns to the end of a table, as columns. From there on they are columns like any other,
 * with kinds, rules, stand-ins and people. A table that has them already stays as it is.
 */
export function takeApart(table: Table, compounds: readonly Compound[] = []): Table {
  const columns = [...table.columns];
  for (const compound of compounds) {
    const names = partNames(compound);
    const place = columns.findIndex(({ name }) => name === compound.name);
    if (place < 0 || columns.some(({ name }) => names.includes(name))) continue;
    const [own, ...parts] = splitColumn(columns[place], compound, names);
    columns[place] = own;
    columns.push(...parts);
  }
  return columns.every((column, place) => column === table.columns[place]) ? table : new Table(columns, table.layout);
}

/** The inverse, for synthetic rows. A part that the table lacks is left out of its cells. */
export function putTogether(table: Table, compounds: readonly Compound[] = [], block: Block): Table {
  let columns = [...table.columns];
  for (const compound of compounds.toReversed()) {
    const names = partNames(compound);
    const place = columns.findIndex(({ name }) => name === compound.name);
    if (place < 0) continue;
    const parts = names.map((part) => columns.find(({ name }) => name === part));
    columns[place] = joinColumns(columns[place], parts, compound, block);
    columns = columns.filter((column) => !parts.includes(column));
  }
  return compounds.length === 0 ? table : new Table(columns, table.layout);
}

export function partNames(compound: Compound): string[] {
  return FORMS[compound.form].suffixes(compound).map((suffix) => compound.name + suffix);
}

/** The columns that a column is a part of, starting with the one in the user's table. */
export function holdersOf(name: string, compounds: readonly Compound[] = []): string[] {
  const place = compounds.findLastIndex((compound) => partNames(compound).includes(name));
  return place < 0 ? [] : [...holdersOf(compounds[place].name, compounds.slice(0, place)), compounds[place].name];
}

function splitColumn(column: Column, compound: Compound, names: readonly string[]): Column[] {
  const split = FORMS[compound.form].splitter(compound);
  const entries = entriesOf(column);
  const parts = [column.name, ...names].map(() => ({
    places: new Map<string, number>(),
    ofEntry: new Uint32Array(entries.length),
  }));
  countCodes(column.codes, entries.length).forEach((rows, entry) => {
    if (rows === 0) return;
    const cell = entries.at(entry) ?? '';
    const texts = (isMissingSpelling(cell) ? undefined : split(cell)) ?? [cell];
    parts.forEach(({ places, ofEntry }, part) => {
      const text = texts[part] ?? '';
      ofEntry[entry] = places.get(text) ?? places.set(text, places.size).size - 1;
    });
  });
  return parts.map(({ places, ofEntry }, part) => ({
    name: names[part - 1] ?? column.name,
    storage: { type: 'text' },
    entries: [...places.keys()],
    codes: column.codes.map((code) => ofEntry[code]),
  }));
}

function joinColumns(own: Column, parts: readonly (Column | undefined)[], compound: Compound, block: Block): Column {
  const { name, storage } = compound;
  const rows = own.codes.length;
  const [cells, ...partCells] = [own, ...parts].map((column) => {
    const entries = column?.entries ?? [];
    return (row: number) => (column && entries[column.codes[row]]) ?? '';
  });
  const filledRows: Uint32Array[] = [];
  const fixed: boolean[] = [];
  const partsAt = (row: number): DrawnParts => {
    const bits = mix32(mix32(block.seed) + block.firstRow + row);
    return {
      bits,
      at: (part) => partCells[part](row),
      filled(part) {
        if (partCells[part](row) !== '') return partCells[part](row);
        filledRows[part] ??= indices(rows).filter((other) => partCells[part](other) !== '');
        return partCells[part](filledRows[part][bits % filledRows[part].length] ?? row);
      },
      isFixed(part) {
        fixed[part] ??= own.codes.every((_, other) => partCells[part](other) === partCells[part](0));
        return fixed[part];
      },
      before: () => partsAt((row + rows - 1) % rows),
    };
  };
  const join = FORMS[compound.form].joiner(compound);
  const isTyped = storage.type !== 'text' || storage.mixed !== undefined;
  const entries = Array.from({ length: rows }, (_, row): Cell => {
    const joined = join(cells(row), partsAt(row));
    const cell = joined ?? cells(row);
    const isVoid = cell === '' || (storage.type === 'json' && joined === undefined && !isJson(cell));
    return isTyped && isVoid ? null : cell;
  });
  return { name, storage, entries, codes: indices(rows) };
}
