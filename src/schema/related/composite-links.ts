import { countCodes, indices, mean } from '../../math/arrays.js';
import type { Database } from '../../table/database.js';
import { firstEqualRows } from '../people/people.js';
import { columnsNamed, type LinkedTable, type SurveyedColumn } from './columns.js';
import { EMPTY_KEY, parentRows } from './joins.js';
import { isUnique } from './keys.js';
import { BY_RANGE, compare, LEAST_SURPRISE, MATCHES, shareFound } from './links.js';
import { areUnlike, isSameName, matchName, type NameMatch, says, saysKey } from './names.js';
import type { Link } from './structure.js';

/** Nearly all rows must find their parent: tables that merely share two columns overlap in part. */
const LEAST_FOUND = 0.95;
/** Without a telling name, the ids must reach about as far as the parent's. A priority of 1 to 4 is every tenant's user too. */
const LEAST_SPREAD = 0.8;

interface Proposal {
  readonly column: string;
  readonly link: Link;
  readonly rank: readonly number[];
}

/**
 * A table's links, with those to keys of several columns. Such a key is a scope, such as a tenant, and an id within it.
 * The table has the same scope, and the id under any name: a task has its tenant's id and an `assignee_id`.
 */
export function withCompositeLinks(database: Database, table: LinkedTable, tables: readonly LinkedTable[]): Link[] {
  const proposals = tables.flatMap((parent) => proposalsFor(database, table, parent));
  const best = Map.groupBy(proposals, ({ column, link }) => (link.reason === BY_NAMESAKE ? link : column))
    .values()
    .map((rivals) => rivals.toSorted((a, b) => compare(b.rank, a.rank))[0])
    .filter(({ column, link }) => link.reason === BY_NAMESAKE || !proposals.some(isNamesakeOf(column)))
    .toArray();
  // A return names its order line, and through that its order.
  const isImplied = ({ columns, parent: above, reason }: Link) =>
    best.some(({ column, link }) => {
      if (columns.length > 1) return false;
      if (reason === BY_RANGE && columns[0] === column) return true;
      // A role may be vacant, and then leads nowhere.
      if (link.reason !== BY_NAMESAKE || columnsNamed(table, [column]).some((id) => id.present < id.rows)) return false;
      const reference = link.references[link.columns.indexOf(columns[0])];
      const parent = tables.find(({ name }) => name === link.parent && name !== table.name);
      return parent?.links.some((one) => one.parent === above && one.columns[0] === reference);
    });
  return [...table.links.filter((link) => !isImplied(link)), ...best.map(({ link }) => link)];
}

const BY_NAMESAKE = 'its names and its values match';

function isNamesakeOf(name: string) {
  return ({ column, link }: Proposal) => column === name && link.reason === BY_NAMESAKE;
}

function proposalsFor(database: Database, table: LinkedTable, parent: LinkedTable): Proposal[] {
  const key = columnsNamed(parent, parent.key ?? []);
  // Tables on one calendar share their dates without either being the other's parent.
  if (key.length < 2 || key.some(({ isDate }) => isDate)) return [];
  const id = idOf(parent, key);
  const scope = key.map((part) => (part === id ? undefined : counterpart(table, parent, part)));
  if (scope.filter((name) => name !== undefined).length < key.length - 1) return [];
  const isSelf = parent === table;
  const isChild = parent.links.some((link) => link.parent === table.name && link.columns.includes(id.name));
  const linked = table.links.flatMap(({ columns, reason }) => (reason === BY_RANGE ? [] : columns));

  return table.columns.flatMap((column): Proposal | [] => {
    if (scope.includes(column.name) || !column.couldBeKey) return [];
    // Every table may have an `id` of its own.
    const isNamesake = isSameName(column.name, id.name);
    if (isNamesake ? isSelf || isChild || id.says('bareId', 'rowPosition') : linked.includes(column.name)) return [];
    if (!isNamesake && (column.isAmount || column.says('bareId') || !shareFound(column, id, LEAST_FOUND / 2)))
      return [];
    const columns = scope.map((name) => name ?? column.name);
    const link = { columns, parent: parent.name, references: key.map(({ name }) => name) };
    const rows = parentRows(database, table.name, link).filter((row) => row !== EMPTY_KEY);
    const found = rows.filter((row) => row >= 0);
    if (found.length === 0 || found.length < LEAST_FOUND * rows.length) return [];
    if (isNamesake) return { column: column.name, link: { ...link, reason: BY_NAMESAKE }, rank: [] };

    const match = isSelf && column.says('superior') ? 'akin' : matchName(column.name, parent.name, id.name);
    const evidence = evidenceOf(key, id, [...new Set(found)]);
    const isOwnKey = isUnique(columnsNamed(table, columns));
    const reason = reasonFor(column, parent.name, match, evidence, isOwnKey);
    const rank = [MATCHES.indexOf(match), evidence.spread];
    return reason ? { column: column.name, link: { ...link, reason }, rank } : [];
  });
}

/** The part of a key that is counted within the others: the one that is named for its table, or else the last that is no link. */
function idOf({ name: table, links }: LinkedTable, key: readonly SurveyedColumn[]): SurveyedColumn {
  const own = key.filter(({ name }) => !links.some(({ columns }) => columns.length === 1 && columns[0] === name));
  const named = own.find(({ name }) => says(name, 'bareId') || matchName(name, table, 'id') === 'same');
  return named ?? own.at(-1) ?? key[key.length - 1];
}

/** The table's column for a part of the parent's scope: of the same name, or linked to the same table. */
function counterpart(table: LinkedTable, parent: LinkedTable, { name }: SurveyedColumn): string | undefined {
  const above = parent.links.find(({ columns }) => columns.length === 1 && columns[0] === name)?.parent;
  return (
    table.columns.find((column) => isSameName(column.name, name))?.name ??
    table.links.find((link) => link.parent === above && link.columns.length === 1)?.columns[0]
  );
}

/** What the parent's rows that are referred to say of a link. */
function evidenceOf(key: readonly SurveyedColumn[], id: SurveyedColumn, referred: readonly number[]) {
  const scopes = firstEqualRows(key.flatMap((part) => (part === id ? [] : [part.codes])));
  const sizes = countCodes(scopes, scopes.length);
  const scopeCount = sizes.filter((size) => size > 0).length;
  const numberAt = (row: number) => Number(id.values[id.codes[row]]);
  const [seen, places] = [new Int32Array(scopes.length), new Float64Array(scopes.length).fill(0.5)];
  for (const row of id.integers ? indices(scopes.length).sort((a, b) => numberAt(a) - numberAt(b)) : [])
    places[row] = (seen[scopes[row]]++ + 0.5) / sizes[scopes[row]];
  return {
    count: referred.length,
    /** 1 where they lie anywhere among their scope's ids, and near 0 where they are its first few. */
    spread: 2 * mean(referred.map((row) => places[row])),
    /** Minus the logarithm of the chance that each id would be there if it had nothing to do with its scope. */
    surprise: referred.reduce((total, row) => total - Math.log(id.counts[id.codes[row]] / scopeCount), 0),
  };
}

function reasonFor(
  column: SurveyedColumn,
  parent: string,
  match: NameMatch,
  { count, spread, surprise }: ReturnType<typeof evidenceOf>,
  isOwnKey: boolean,
): string | undefined {
  const isSpread = spread >= LEAST_SPREAD;
  if (match !== 'none')
    return saysKey(column.name) || isSpread ? 'its name suits that table, and its values match' : undefined;
  if (isOwnKey || !isSpread || areUnlike(column.name, parent)) return undefined;
  // Where every scope has the same ids, they cannot surprise.
  const isTelling = surprise >= LEAST_SURPRISE || (saysKey(column.name) && count >= LEAST_SURPRISE);
  return isTelling ? 'its values cover just the ids of each group there' : undefined;
}
