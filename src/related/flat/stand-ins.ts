import { take } from '../../math/arrays.js';
import type { Field } from '../../rules/fields.js';
import type { Block } from '../../schema/codec.js';
import { takeFeature } from '../../schema/feature.js';
import { firstEqualRows, numbered, type Owners, presentCodes } from '../../schema/people/people.js';
import { compareTexts } from '../../schema/related/histories-order.js';
import type { Histories } from '../../schema/related/histories-shape.js';
import { keyCodes, membersOf, usualRows } from '../../schema/related/histories-units.js';
import { type Cell, type Column, Table } from '../../table/table.js';
import { homesOf } from './contents.js';
import { Population } from './population.js';

/** Two people may draw the same name, and the later one then draws again, this many times at most. */
const MOST_REDRAWS = 8;

/**
 * Makes up the ids, names and the like of the tables that `isWanted`, for the rows as they now stand: row numbers count
 * up, and no other block has the same ids.
 */
export function withStandIns(
  population: Population,
  fields: readonly Field[],
  found: Histories,
  place: Pick<Block, 'seed' | 'firstRow'>,
  isWanted: (table: string) => boolean,
): Population {
  const { table } = population;
  const homes = homesOf(found);
  const homeOf = (index: number) => homes(fields[index].name);
  const keys = [found, ...found.others].flatMap(({ key }) => key);
  const replaced = fields.flatMap((field, index) => (field.codec.replaced && isWanted(homeOf(index)) ? [index] : []));
  const contactOf = (index: number) => found.contacts.find(({ key }) => key.includes(fields[index].name));

  const columns = [...table.columns];
  for (const [home, members] of Map.groupBy(replaced, (index) => contactOf(index) ?? homeOf(index))) {
    const units = typeof home === 'string' ? population.owners(home) : contactsIn(population, home, fields);
    const made = new StandIns(table, fields, units);
    const cells = members.map((index) => made.cells(index, place));
    const personal = members.filter((index) => fields[index].schema.kind === 'personal');
    const names = personal.filter((index) => keys.includes(fields[index].name));
    for (let redraw = 1; redraw <= MOST_REDRAWS && names.length > 0; redraw++) {
      const clashing = repeatedRows(names.map((index) => cells[members.indexOf(index)]));
      if (clashing.length === 0) break;
      for (const index of personal) {
        const others = made.cells(index, { ...place, seed: place.seed + redraw });
        for (const unit of clashing) cells[members.indexOf(index)][unit] = others[unit];
      }
    }
    for (const [member, index] of members.entries()) {
      const isId = fields[index].name === found.key[0];
      const own = found.rising.includes(fields[index].name)
        ? risingWithTime(cells[member], population, units)
        : cells[member];
      columns[index] = made.column(index, own, isId ? found.nobody : undefined);
    }
  }
  return new Population(new Table(columns), population.units);
}

class StandIns {
  private readonly members: Uint32Array[];

  constructor(
    private readonly table: Table,
    private readonly fields: readonly Field[],
    private readonly units: Owners,
  ) {
    this.members = membersOf(units);
  }

  /** One for each unit. A first name agrees with the sex in the unit's rows. */
  cells(index: number, place: Pick<Block, 'seed' | 'firstRow'>): Cell[] {
    const featureNamed = (name: string) => {
      const column = this.table.columns.find((one) => one.name === name);
      const feature = column && this.fields.find((field) => field.name === name)?.codec.parse(column);
      return column && feature && takeFeature(feature, usualRows(this.members, presentCodes(column)));
    };
    const { entries, codes } = this.fields[index].codec.format(undefined, {
      ...place,
      rows: this.units.count,
      featureNamed,
    });
    return Array.from(codes, (code) => entries[code]);
  }

  /** The cells that were drawn empty stay so. */
  column(index: number, cells: readonly Cell[], nobody?: string): Column {
    const { schema, codec } = this.fields[index];
    const { name, storage } = codec.format(undefined, { seed: 0, firstRow: 0, rows: 0 });
    const drawn = presentCodes(this.table.columns[index]);
    const codes = Uint32Array.from(this.units.ids, (unit, row) => (drawn[row] < 0 ? cells.length : unit));
    return { name, storage, entries: [...cells, nobody ?? schema.missing], codes };
  }
}

/** The same ids, ascending down the table as far as each person's can also ascend with time. */
function risingWithTime(cells: readonly Cell[], population: Population, units: Owners): Cell[] {
  const ascending = cells.toSorted((a, b) => compareTexts(a ?? '', b ?? ''));
  const rising = [...ascending];
  for (const history of population.histories()) {
    const inTime = [...new Set(take(units.ids, history))];
    for (const [turn, place] of inTime.toSorted((a, b) => a - b).entries()) rising[inTime[turn]] = ascending[place];
  }
  return rising;
}

/** A person's rows have the same payee where they agree in all that goes with one. */
function contactsIn(
  population: Population,
  { steady }: Histories['contacts'][number],
  fields: readonly Field[],
): Owners {
  const learned = steady.filter((name) => fields.some((field) => field.name === name && !field.codec.replaced));
  return numbered(firstEqualRows([population.numbersIn('people'), ...keyCodes(population.table, learned)]));
}

function repeatedRows(columns: readonly (readonly Cell[])[]): number[] {
  const seen = new Set<string>();
  return [...columns[0].keys()].filter(
    (row) => seen.size === seen.add(columns.map((cells) => cells[row]).join('\0')).size,
  );
}
