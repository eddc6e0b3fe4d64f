import { isDeepStrictEqual } from 'node:util';
import { take } from '../../math/arrays.js';
import type { FitOptions } from '../../model/options.js';
import type { Understood } from '../../model/understand.js';
import { withoutColumns } from '../../schema/drop.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { keysOf, ownersBy, presentCodes } from '../../schema/people/people.js';
import { inTimeOrder, readColumns } from '../../schema/related/histories-order.js';
import { type Histories, sequencesOf } from '../../schema/related/histories-shape.js';
import {
  joinedRows,
  linkTo,
  numberColumn,
  type SplitTable,
  splitHistories,
} from '../../schema/related/histories-split.js';
import type { Schema, SchemaInput } from '../../schema/schema.js';
import { Database } from '../../table/database.js';
import { type Column, Table } from '../../table/table.js';
import { fitRelated } from '../fit.js';
import { distinctColumns, GAP, HISTORIES_VERSION, type HistoryContents, homesOf, renamed } from './contents.js';
import { placeRules } from './rules.js';

/** Gaps in fewer rows than this are not worth a column. */
const LEAST_GAP_SHARE = 0.002;
/** A person has one household, though typing errors or a move put this share of the rows in another. */
const MOST_STRAYS = 0.1;

/** Learns a table's histories as related tables. */
export async function fitHistories(
  { table: given, schema }: Understood,
  found: Histories,
  options: FitOptions,
): Promise<HistoryContents> {
  const columns = distinctColumns(schema);
  // A dropped column may still say whose row it is.
  const dropped = given.columns.filter(({ name }) => schema.drop?.includes(name));
  const named = new Table([...renamed(withoutColumns(given, schema.drop), columns).columns, ...dropped]);
  const table = await withTiesSettled(named, schema, found);
  const split = splitHistories(table, found);
  const joined = joinedRows(split.database, found);
  const gaps = gapsIn(table, split, joined, found);
  const { structure, rules } = await placeRules(given, schema, split, found, options);

  const otherKinds = keysOf(schema).filter(
    (key) => key.every((name) => table.names.includes(name)) && !isDeepStrictEqual(key, found.key),
  );

  const tables: [string, Table][] = [];
  const schemas: Record<string, SchemaInput> = {};
  for (const { name } of structure.tables) {
    const own = withoutColumns(split.database.table(name), schema.drop);
    const flags = name === 'rows' ? gaps.map(({ flags }) => flags) : [];
    const kinds = kindsIn(table, otherKinds, split, joined, name);
    tables.push([name, new Table([...own.columns, ...flags, ...kinds])]);
    schemas[name] = {
      columns: [
        // Texts are written once the rows are joined again.
        ...columns
          .filter((column) => own.names.includes(column.name))
          .map((column) => ({ ...column, learned: undefined })),
        ...flags.map(({ name }) => ({ name, kind: 'category' as const })),
      ],
      people: kinds.map(({ name }) => [name]),
      drop: kinds.map(({ name }) => name),
      public: schema.public?.filter((column) => own.names.includes(column)),
      rules: rules.get(name),
      findRules: options.schema?.findRules,
    };
  }
  const { schema: _, entity, public: released, drop, learnText, ...settings } = options;
  const related = await fitRelated(new Database(tables), structure, {
    ...settings,
    checkpoint: options.checkpoint && `${options.checkpoint}.histories`,
    // The notes on the whole table say the same, without speaking of tables that the user never made.
    onNote: (note) => note.startsWith('In "') || options.onNote?.(note),
    schemas,
    findsAcross: true,
  });
  const people = split.database.table('people').rowCount;
  return { version: HISTORIES_VERSION, found, people, gaps: gaps.map(({ name }) => name), related };
}

/** Related tables settle ties by the order of their rows, which says nothing in a shuffled file. */
async function withTiesSettled(table: Table, schema: Schema, found: Histories): Promise<Table> {
  let sorted = table;
  for (const sequence of sequencesOf(found).reverse()) {
    if (sequence.thenBy === undefined) continue;
    sorted = sorted.take(inTimeOrder(sorted.rowCount, sequence, await readColumns(sorted, schema)));
  }
  return sorted;
}

/** The steady columns that five people leave empty now and then, each with a column that says in which rows. */
function gapsIn(table: Table, { database, origins }: SplitTable, joined: Map<string, Int32Array>, found: Histories) {
  const homeOf = homesOf(found);
  const rows = origins.get('rows') ?? [];
  const people = joined.get('people') ?? new Int32Array();
  return [found, ...found.groups, ...found.others]
    .flatMap(({ steady }) => steady)
    .flatMap((name) => {
      const cells = take(presentCodes(table.column(name)), rows);
      const usual = presentCodes(database.table(homeOf(name)).column(name));
      const codes = Uint32Array.from(joined.get(homeOf(name)) ?? [], (unit, row) =>
        Number(cells[row] < 0 && usual[unit] >= 0),
      );
      const holders = people.filter((_, row) => codes[row] === 1);
      if (holders.length < LEAST_GAP_SHARE * rows.length || new Set(holders).size < COMMON_PEOPLE) return [];
      const flags: Column = { name: GAP.columnFor(name), storage: { type: 'text' }, entries: [GAP.no, GAP.yes], codes };
      return [{ name, flags }];
    });
}

/**
 * A value is common only if five people of every kind hold it. This gives a column that numbers each kind of which a
 * table's rows have one: the clerk of an order, or the household of a person.
 */
function kindsIn(
  table: Table,
  keys: readonly (readonly string[])[],
  { origins }: SplitTable,
  joined: Map<string, Int32Array>,
  name: string,
) {
  const [firstRows, rows] = [origins.get(name) ?? [], origins.get('rows') ?? []];
  const units = joined.get(name) ?? new Int32Array();
  return keys.flatMap((key) => {
    const { ids } = ownersBy(table, key);
    const own = take(ids, firstRows);
    const strays = units.filter((unit, row) => unit >= 0 && ids[rows[row]] !== own[unit]).length;
    return strays > MOST_STRAYS * rows.length ? [] : [numberColumn(linkTo(key.join(' and ')), own)];
  });
}
