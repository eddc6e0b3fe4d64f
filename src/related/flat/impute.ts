import { indices, take } from '../../math/arrays.js';
import { freshSeed, Random } from '../../math/random.js';
import type { ModelContents } from '../../model/contents.js';
import { breachOf } from '../../rules/breaches.js';
import { type Field, fieldsOf } from '../../rules/fields.js';
import { type CellValue, valuesOf } from '../../rules/values.js';
import { checkImputing, type ImputeOptions, imputations } from '../../sampling/impute.js';
import { holdersOf } from '../../schema/compound/compound.js';
import { type Owners, presentCodes } from '../../schema/people/people.js';
import { columnsOf, type Histories } from '../../schema/related/histories-shape.js';
import {
  eachRow,
  keyCodes,
  membersOf,
  usualRows,
  within,
  withoutNobody,
} from '../../schema/related/histories-units.js';
import type { Rule } from '../../schema/rule.js';
import { distinctCodes } from '../../table/distinct.js';
import type { TableInput } from '../../table/rows.js';
import { Table } from '../../table/table.js';
import { mentions } from '../columns.js';
import { filledFromNeighbours } from './neighbours.js';

/** The rows that share some steady columns, and those of the columns that are to be filled. */
interface Sharing {
  readonly members: readonly Uint32Array[];
  readonly units: Owners;
  readonly fields: readonly Field[];
}

/**
 * Fills a steady cell from the other rows of its person, order or clerk. Where none of them has it, it is drawn once
 * for all of them. A column that changes slowly is filled from the rows before and after. Every other cell is drawn
 * from its own row.
 */
export async function* historyImputations(
  contents: ModelContents,
  found: Histories,
  input: TableInput,
  draws: number,
  options: ImputeOptions,
): AsyncGenerator<Table> {
  const given = checkImputing(input, draws, options);
  const { compounds = [] } = contents.schema;
  const isWanted = (name: string) =>
    given.names.includes(name) &&
    (options.columns?.includes(name) ?? true) &&
    !compounds.some((compound) => compound.name === name) &&
    holdersOf(name, compounds).length === 0;
  const all = await fieldsOf(contents.schema);
  const wanted = all.filter(({ name }) => isWanted(name));
  const { sharings, owners } = sharingsIn(withoutNobody(given, found), found, wanted);
  const histories = inOrder(given, owners, found, all);
  const steady = [found, ...found.groups, ...found.others].flatMap(columnsOf);
  const varying = wanted.filter(({ name, codec }) => !codec.replaced && !steady.includes(name));
  const known = sharings.reduce((table, sharing) => spread(table, table, sharing), given);
  const seeds = new Random(options.seed ?? freshSeed(), 'impute');
  const filled = async (table: Table, columns?: readonly string[]) => {
    const [result] = await Array.fromAsync(
      imputations(contents, table, 1, { ...options, columns, seed: seeds.bits() }),
    );
    return result;
  };
  for (let draw = 0; draw < draws; draw++) {
    let table = known;
    for (const sharing of sharings) {
      const fields = sharing.fields.filter(
        (field) => (options.columns || !field.codec.replaced) && knownCodes(table, field).includes(-1),
      );
      if (fields.length === 0) continue;
      const firsts = await filled(
        table.take(sharing.members.map(([first]) => first)),
        fields.map(({ name }) => name),
      );
      table = spread(table, firsts.take(sharing.units.ids), { ...sharing, fields });
    }
    const random = options.bestGuess ? undefined : new Random(seeds.bits(), 'neighbours');
    for (const field of varying) {
      const cells = cellsIn(table, field);
      if (!cells.some(field.isBlank)) continue;
      const guesses = filledFromNeighbours(field, cells, histories, random);
      table = withGuesses(table, field, guesses, contents.schema.rules, all);
    }
    yield await filled(table, options.columns);
  }
}

/** A row that lacks the key shares nothing, and nor do the rows of a table that lacks its column. */
function sharingsIn(table: Table, found: Histories, fields: readonly Field[]) {
  const everyone = { ids: new Int32Array(table.rowCount), count: 1 };
  const by = (owners: Owners, key: readonly string[]) =>
    key.every((name) => table.names.includes(name)) ? within(owners, keyCodes(table, key)) : eachRow(table.rowCount);
  const levels = [by(everyone, found.key)];
  for (const { key, isId } of found.groups) levels.push(by(isId ? everyone : levels[levels.length - 1], key));
  const all = [...levels, ...found.others.map(({ key }) => by(everyone, key))];
  const sharings = [found, ...found.groups, ...found.others].flatMap(({ steady }, place): Sharing[] => {
    const own = steady.flatMap((name) => fields.find((field) => field.name === name) ?? []);
    return all[place].count < table.rowCount
      ? [{ units: all[place], members: membersOf(all[place]), fields: own }]
      : [];
  });
  return { sharings, owners: levels[levels.length - 1] };
}

/** Each owner's rows in order. A row without a time has a place only where the file lists the others in order. */
function inOrder(table: Table, owners: Owners, { order, direction }: Histories, fields: readonly Field[]) {
  const field = fields.find(({ name }) => name === order);
  const times = field ? cellsIn(table, field).map((cell) => field.toNumber(cell)) : [];
  return membersOf(owners).map((members) => {
    const rows = direction === 'newestFirst' ? members.toReversed() : members;
    const timed = rows.filter((row) => Number.isFinite(times[row]));
    const sorted = timed.toSorted((a, b) => times[a] - times[b]);
    return direction !== 'shuffled' && sorted.every((row, place) => row === timed[place]) ? rows : sorted;
  });
}

/** A column with the guesses for its missing cells, but for those that would break a rule within their row. */
function withGuesses(
  table: Table,
  field: Field,
  guesses: CellValue[],
  rules: readonly Rule[],
  fields: readonly Field[],
) {
  const breaches = rules
    .filter((rule) => mentions(rule, field.name))
    .map((rule) => breachOf(rule, fields, (one) => (one === field ? [...guesses] : cellsIn(table, one))).rows);
  const cells = cellsIn(table, field);
  const rows = indices(table.rowCount).filter(
    (row) => guesses[row] !== cells[row] && !breaches.some((broken) => broken[row]),
  );
  const own = table.column(field.name);
  const codes = own.codes.slice();
  for (const [place, row] of rows.entries()) codes[row] = own.entries.length + place;
  const entries = own.entries.concat(field.spell(Array.from(rows, (row) => guesses[row])));
  const column = { name: own.name, storage: own.storage, entries, codes };
  return new Table(table.columns.with(table.columns.indexOf(own), column), table.layout);
}

/** All are missing in a column that the table lacks, or that is not learned. */
function cellsIn(table: Table, { name, codec }: Field): CellValue[] {
  const feature = table.names.includes(name) ? codec.parse(table.column(name)) : undefined;
  return feature ? valuesOf(feature) : new Array<CellValue>(table.rowCount).fill(null);
}

/** Gives each missing cell the usual one of its unit in `source`, where there is one. */
function spread(table: Table, source: Table, { units, members, fields }: Sharing): Table {
  const columns = [...table.columns];
  for (const field of fields) {
    const [own, theirs] = [table, source].map((one) => one.column(field.name));
    const [ownCodes, theirCodes] = [table, source].map((one) => knownCodes(one, field));
    if (!ownCodes.includes(-1)) continue;
    const usual = take(usualRows(members, theirCodes), units.ids);
    const offset = own === theirs ? 0 : own.entries.length;
    const codes = own.codes.map((code, row) =>
      ownCodes[row] < 0 && theirCodes[usual[row]] >= 0 ? offset + theirs.codes[usual[row]] : code,
    );
    const { name, storage } = own;
    const entries = own === theirs ? own.entries : own.entries.concat(theirs.entries);
    columns[table.columns.indexOf(own)] = { name, storage, entries, codes };
  }
  return new Table(columns, table.layout);
}

/** Equal for equal cells, and −1 where imputing takes a cell to be missing. */
function knownCodes(table: Table, field: Field): Int32Array {
  const column = table.column(field.name);
  const feature = field.codec.replaced ? undefined : field.codec.parse(column);
  if (!feature) return presentCodes(column);
  const values = valuesOf(feature);
  return Int32Array.from(distinctCodes(column), (code, row) => (field.isBlank(values[row]) ? -1 : code));
}
