// Ids whose table is missing or was not recognised, such as the `broker_id` of a policy.
import { hash } from 'node:crypto';
import { indices } from '../../math/arrays.js';
import { Database } from '../../table/database.js';
import { type Column, Table } from '../../table/table.js';
import { holdsPersonIds, MOST_CHOICES, mayHoldPersonIds } from '../details/person-ids.js';
import { secretOf } from '../details/stand-in-register.js';
import { NEAR_UNIQUE } from '../infer/infer-kind.js';
import { inferSchema } from '../infer/infer-schema.js';
import { codecFor } from '../kinds/index.js';
import type { SchemaInput } from '../schema.js';
import { STRAY_KEYS } from './columns.js';
import { keyTexts } from './joins.js';
import { headSays, says, saysId, saysPeople } from './names.js';
import type { Structure } from './structure.js';
import type { TableColumn } from './table-schemas.js';

export interface UnlinkedKeys {
  readonly columns: readonly TableColumn[];
  /** Gives each real id its stand-in, in any tables of this form. Other cells stay as they are. */
  replace(tables: Database): Database;
}

/**
 * Finds the ids that would be learned as labels, and gives each one stand-in. So fourteen brokers stay fourteen, and
 * keep their ties to other columns. Columns of one name share their stand-ins, and so still join.
 */
export async function findUnlinkedKeys(
  real: Database,
  { tables }: Structure,
  schemas: Readonly<Record<string, SchemaInput>>,
): Promise<UnlinkedKeys> {
  const columns = tables.flatMap(({ name: table, role, key = [], links, order }) => {
    if (role === 'codes' || role === 'kept') return [];
    const { public: released = [], drop = [] } = schemas[table] ?? {};
    const referenced = tables.flatMap((other) => other.links.filter(({ parent }) => parent === table));
    const passed = [
      ...[...released, ...drop, order, ...key.filter((column) => isOwnId(real.table(table), key, column))],
      ...[...links.flatMap((link) => link.columns), ...referenced.flatMap((link) => link.references)],
    ];
    return [...new Set(real.table(table).names)]
      .filter((column) => !passed.includes(column) && holdsIds(real, { table, column }))
      .map((column) => ({ table, column }));
  });
  const standIns = new Map<string, ReadonlyMap<string, string>>();
  for (const [name, holders] of Map.groupBy(columns, ({ column }) => column)) {
    const sources = holders.map(({ table }) => real.table(table));
    standIns.set(name, await standInsFor(name, sources));
  }
  const replaceIn = (name: string, table: Table) => {
    const own = columns.flatMap((one) => (one.table === name ? one.column : []));
    const changed = table.columns.map((column) =>
      own.includes(column.name) ? rewritten(column, standIns.get(column.name)) : column,
    );
    return own.length > 0 ? new Table(changed, table.layout) : table;
  };
  return {
    columns,
    replace: ({ tables: others, catalogue }) =>
      new Database(
        others.entries().map(([name, table]) => [name, replaceIn(name, table)] as const),
        catalogue,
      ),
  };
}

/** A key alone is made up anew. Beside others it may count, as an order's lines do, and then every order has the first. */
function isOwnId(table: Table, key: readonly string[], column: string): boolean {
  const others = key.filter((name) => name !== column);
  if (others.length === 0) return true;
  const firsts = keyTexts(table, [column]).filter((id) => id === '1').length;
  return firsts >= (1 - STRAY_KEYS) * new Set(keyTexts(table, others)).size;
}

/** Ids of things, such as shops and diagnoses, are labels like any other. Those of anything else may be people's. */
function holdsIds({ tables, catalogue }: Database, { table, column }: TableColumn): boolean {
  const definition = catalogue?.tables.find(({ name }) => name === table);
  const declared = definition?.columns?.find(({ name }) => name === column)?.unreadParent;
  const names = [column, ...(declared ? [declared] : [])];
  const namesPeople = names.some(saysPeople);
  const isNamedId = declared !== undefined || saysId(column) || says(column, 'doneBy');
  const isNamed = isNamedId || says(column, 'bareRole');
  if (!isNamed && !mayHoldPersonIds(column)) return false;
  if (!namesPeople && names.some(namesThings)) return false;

  const keys = keyTexts(tables.get(table) as Table, [column]).filter((key) => key !== undefined);
  const ids = [...new Set(keys)].filter((key) => !NOBODY.test(key));
  if (ids.length === 0 || ids.filter((id) => ID.test(id)).length <= ids.length / 2) return false;
  if (!isNamed && !holdsPersonIds(column, ids)) return false;
  // Under an unfamiliar name, as in `priority_id`.
  const areChoices = ids.length <= MOST_CHOICES && ids.every((id) => /^\d\d?$/.test(id));
  // Ids that hardly repeat are made up anew for each row in any case.
  return (!areChoices || (namesPeople && isNamedId)) && ids.length < NEAR_UNIQUE * keys.length;
}

/** One word with a digit, and no amount or date. */
const ID = /^(?!-?\d*\.\d+$|\d{4}-\d\d-\d\d)\S*\d\S*$/;
/** Programs write these for no parent. */
const NOBODY = /^(?:0|-1)$/;

function namesThings(name: string): boolean {
  return says(name, 'codeList') || (headSays(name, 'thing', 'code', 'choice') && !headSays(name, 'personalThing'));
}

/** Fresh ids that fit the column. They go by number of rows, which the output shows anyway, and then by a keyed hash. */
async function standInsFor(name: string, tables: readonly Table[]): Promise<Map<string, string>> {
  const rows = new Map<string, number>();
  for (const key of tables.flatMap((table) => keyTexts(table, [name])))
    if (key !== undefined && !NOBODY.test(key)) rows.set(key, (rows.get(key) ?? 0) + 1);
  const secret = secretOf(tables[0]);
  const ids = Array.from(rows, ([id, count]) => ({ id, count, tie: hash('sha256', secret + id) }))
    .sort((a, b) => b.count - a.count || (a.tie < b.tie ? -1 : 1))
    .map(({ id }) => id);
  const entries = ids.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  // Ids that repeat are taken for people's, and no fresh one may then equal a real one.
  const codes = indices(2 * ids.length).map((row) => row >> 1);
  const listed = new Table([{ name, storage: tables[0].column(name).storage, entries, codes }]);
  const schema = { columns: [{ name, kind: 'identifier' as const }] };
  const { columns } = await inferSchema(listed, { schema, findPeople: false });
  const fresh = (await codecFor(columns[0])).format(undefined, { seed: 0, firstRow: 0, rows: ids.length });
  return new Map(ids.map((id, place) => [id, fresh.entries[place] as string]));
}

function rewritten(column: Column, standIns?: ReadonlyMap<string, string>): Column {
  const { name, storage, codes } = column;
  const keys = keyTexts(new Table([column]), [name]);
  const entries = Array.from(column.entries, (): string | null => null);
  for (const [row, code] of codes.entries()) entries[code] = standIns?.get(keys[row] ?? '') ?? column.entries[code];
  return { name, storage, codes, entries };
}
