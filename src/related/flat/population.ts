import { indices, take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { firstEqualRows, numbered, type Owners } from '../../schema/people/people.js';
import { membersOf } from '../../schema/related/histories-units.js';
import { mapCells } from '../../table/cell-types.js';
import { Table } from '../../table/table.js';

/** Synthetic rows, with whose they are. */
export class Population {
  constructor(
    readonly table: Table,
    /** By table, each row's number there, or −1. Within an owner, the numbers of a level rise with time. */
    readonly units: ReadonlyMap<string, Int32Array>,
  ) {}

  get rowCount(): number {
    return this.table.rowCount;
  }

  numbersIn(table: string): Int32Array {
    return this.units.get(table) ?? new Int32Array();
  }

  /** The units of a table, numbered in order of first appearance. */
  owners(table: string): Owners {
    return numbered(firstEqualRows([this.numbersIn(table)]));
  }

  take(rows: ArrayLike<number>): Population {
    const units = this.units.entries().map(([name, numbers]) => [name, take(numbers, rows)] as const);
    return new Population(this.table.take(rows), new Map(units));
  }

  /** Lets go of the cells of rows that were not taken. */
  compact(): Population {
    const codes = indices(this.rowCount);
    const columns = this.table.columns.map((column) => {
      const { name, storage } = column;
      return { name, storage, entries: mapCells(column, (cell) => cell), codes };
    });
    return new Population(new Table(columns), this.units);
  }

  /** Each person's rows among `rows`, in time order. */
  histories(rows = indices(this.rowCount)): Uint32Array[] {
    const time = this.numbersIn('rows');
    const inTime = rows.toSorted((a, b) => time[a] - time[b]);
    return membersOf(this.owners('people'), inTime).filter(({ length }) => length > 0);
  }

  /** How many of a history's first `most` rows are left once no group of `table` is cut in two. */
  wholeGroups(history: Uint32Array, most: number, table: string): number {
    const groups = this.numbersIn(table);
    let length = most;
    while (length > 0 && groups[history[length - 1]] === groups[history[length]]) length--;
    return length;
  }

  /**
   * Exactly `count` of `rows`, as whole histories where their lengths allow it. Otherwise one history ends early, and
   * between two groups of `table` if any can.
   */
  choose(rows: Uint32Array, count: number, table: string, random: Random): number[] {
    const all = this.histories(rows);
    const chosen: Uint32Array[] = [];
    let excess = -count;
    for (const place of random.choose(all.length)) {
      if (excess >= 0) break;
      chosen.push(all[place]);
      excess += all[place].length;
    }
    const endsWell = (history: Uint32Array) =>
      history.length > excess && this.wholeGroups(history, history.length - excess, table) === history.length - excess;
    const places = [chosen.findIndex(({ length }) => length === excess), chosen.findIndex(endsWell)];
    const cut = places.find((place) => place >= 0) ?? chosen.length - 1;
    return chosen.flatMap((history, place) => [...history.subarray(0, history.length - (place === cut ? excess : 0))]);
  }

  static concat(parts: readonly Population[]): Population {
    const units = parts[0].units.keys().map((name) => {
      const numbers = new Int32Array(parts.reduce((rows, part) => rows + part.rowCount, 0));
      let start = 0;
      for (const part of parts) {
        numbers.set(part.numbersIn(name), start);
        start += part.rowCount;
      }
      return [name, numbers] as const;
    });
    return new Population(Table.concat(parts.map(({ table }) => table)), new Map(units));
  }
}
