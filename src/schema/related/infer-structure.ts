import { InputError } from '../../base/errors.js';
import { nearestName } from '../../base/options.js';
import type { TaskOptions } from '../../base/task.js';
import type { Database } from '../../table/database.js';
import { kindOf } from '../kinds/index.js';
import { holdsOnlyLabels, isWidelyUsed } from './code-lists.js';
import { columnsNamed, type LinkedTable, surveyTables } from './columns.js';
import { findKeys, quoted } from './find-keys.js';
import { ownerRows } from './joins.js';
import { isUnique, uniqueGroups } from './keys.js';
import { inferOrder } from './order.js';
import { assignOwned, assignSharedOwners } from './owners.js';
import type { RelatedSchemaInput, TableSchemaInput } from './schema.js';
import { type Structure, type TableStructure, tableIn } from './structure.js';
import { chooseSubject, descendants } from './subject.js';

export interface StructureOptions extends TaskOptions {
  /** Overrides any decision; what it leaves out is inferred. */
  readonly schema?: RelatedSchemaInput;
  /** The table whose rows are the people, or their id column if they have none. By default it is found. */
  readonly subject?: string;
  /** Tables to copy whole, such as a public catalogue. */
  readonly keep?: readonly string[];
}

type Given = NonNullable<RelatedSchemaInput['tables']>;

/** Works out how related tables hang together: their keys and links, whose rows they hold, and what may be copied. */
export async function inferStructure(database: Database, options: StructureOptions = {}): Promise<Structure> {
  const given: Given = Object.assign(Object.create(null), options.schema?.tables);
  const named = options.subject ?? options.schema?.subject;
  const keep = [...new Set([...(options.schema?.keep ?? []), ...(options.keep ?? [])])];
  checkNames(database, given, named, keep);
  const tables = findKeys(database, await surveyTables(database, options), given, options);

  const lists: LinkedTable[] = [];
  for (const table of tables) {
    const role = given[table.name]?.role;
    if (role ? role === 'codes' : await holdsOnlyLabels(table)) lists.push(table);
  }
  const open = tables.filter(({ name }) => !keep.includes(name));
  const unlisted = open.filter((table) => !lists.includes(table) && !given[table.name]?.role);
  const subject = named ?? chooseSubject(tables, unlisted.length > 0 ? unlisted : open).name;
  const roleOf = (name: string) => (name === subject ? 'subject' : keep.includes(name) ? 'kept' : 'shared');
  const structure: Structure = {
    subject,
    tables: tables.map(({ name, key, links }) => ({
      name,
      role: roleOf(name),
      ...(key && { key }),
      unique: [],
      links,
    })),
  };
  assignOwned(database, structure, given);
  assignCodes(database, structure, lists, given);
  assignSharedOwners(database, structure, given);
  checkRoles(structure, given);
  const unlinked = tables.filter(({ name, links }) => links.length === 0 && descendants(tables, name).size === 1);
  if (tables.length > 1 && unlinked.length > 0) {
    options.onNote?.(
      `No link was found to or from ${quoted(unlinked.map(({ name }) => name))}. A schema's "links" can add one.`,
    );
  }

  for (const table of tables) {
    const own = tableIn(structure, table.name);
    const { unique, order = own.owner && inferOrder(table, ownerRows(database, structure, table.name)) } =
      given[table.name] ?? {};
    if (!own.owner) delete own.owner;
    if (order) own.order = order;
    const declared = database.catalogue?.tables.find(({ name }) => name === table.name)?.unique ?? [];
    checkGiven(table, given[table.name] ?? {}, declared);
    const found = unique ?? uniqueGroups(table, own.links, own.order, (name) => database.table(name).rowCount);
    for (const group of [...declared, ...found]) {
      const isImplied = [own.key, ...own.unique].some((known) => known?.every((name) => group.includes(name)));
      if (!isImplied) own.unique.push(group);
    }
  }
  return structure;
}

function checkNames(database: Database, given: Given, subject: string | undefined, keep: readonly string[]): void {
  const check = (name: string, known: readonly string[], fault: string, code: 'option' | 'schema' = 'schema') => {
    if (known.includes(name)) return;
    const nearest = nearestName(name, known);
    throw new InputError(
      code,
      `${fault} ${nearest ? `Did you mean "${nearest}"?` : `There are: ${known.join(', ')}.`}`,
    );
  };
  const { names } = database;
  if (subject !== undefined) check(subject, names, `There is no table "${subject}" to be the \`subject\`.`, 'option');
  for (const name of keep) check(name, names, `There is no table "${name}" to \`keep\`.`, 'option');
  if (subject === undefined ? names.every((name) => keep.includes(name)) : keep.includes(subject))
    throw new InputError('option', "The subjects' table is always synthesised. Leave it out of `keep`.");
  for (const [name, { key, links = [], unique = [], order }] of Object.entries(given)) {
    check(name, names, `The schema has a table "${name}", but the data has none.`);
    const checkColumns = (table: string, field: string, columns: string | readonly string[] | null | undefined) => {
      for (const column of [columns ?? []].flat()) {
        const fault = `The schema names "${column}" in "${field}" of table "${name}", but "${table}" has no such column.`;
        check(column, database.table(table).names, fault);
      }
    };
    checkColumns(name, 'key', key);
    checkColumns(name, 'unique', unique.flat());
    checkColumns(name, 'order', order);
    for (const { columns, parent, references } of links) {
      check(parent, names, `The schema links table "${name}" to "${parent}", but there is no such table.`);
      checkColumns(name, 'links', columns);
      checkColumns(parent, 'links', references);
    }
  }
}

/** Refuses an order or a unique group that the rows contradict. A database compares its own in ways of its own. */
function checkGiven(table: LinkedTable, { order, unique = [], columns }: TableSchemaInput, declared: string[][]): void {
  const [ordering] = columns?.some(({ name }) => name === order) ? [] : columnsNamed(table, order ? [order] : []);
  if (ordering?.present && !ordering.integers && !kindOf(ordering.decision).ordered) {
    throw new InputError(
      'schema',
      `The "order" of table "${table.name}" is "${order}", which holds neither dates nor numbers. Name another column, or give null.`,
    );
  }
  const isDeclared = (group: string[]) => declared.some((one) => quoted(one) === quoted(group));
  const repeated = unique.find((group) => !isDeclared(group) && !isUnique(columnsNamed(table, group)));
  if (repeated) {
    throw new InputError(
      'schema',
      `In table "${table.name}", some rows have the same ${quoted(repeated)}. Take that out of "unique" in the schema.`,
    );
  }
}

/** A list that refers to a synthesised table cannot be copied, and so neither can those that refer to it. */
function assignCodes(database: Database, structure: Structure, lists: readonly LinkedTable[], given: Given): void {
  const isCopied = (name: string) => ['codes', 'kept'].includes(tableIn(structure, name).role);
  let open = lists
    .map(({ name }) => tableIn(structure, name))
    .filter(({ name, role }) => role === 'shared' && (given[name]?.role || isWidelyUsed(database, structure, name)));
  const isReady = ({ links }: TableStructure) => links.every(({ parent }) => isCopied(parent));
  while (open.some(isReady)) {
    for (const table of open.filter(isReady)) table.role = 'codes';
    open = open.filter(({ role }) => role === 'shared');
  }
}

function checkRoles(structure: Structure, given: Given): void {
  for (const { name, role, links } of structure.tables) {
    const unkept = links.filter(({ parent }) => tableIn(structure, parent).role !== 'kept');
    if (role === 'kept' && unkept.length > 0) {
      const [{ columns, parent }] = unkept;
      const isPrivate = ['subject', 'owned'].includes(tableIn(structure, parent).role);
      throw new InputError(
        'option',
        `Table "${name}" cannot be copied, since its ${quoted(columns)} refers to "${parent}", which is not copied whole. Leave "${name}" out of \`keep\`${isPrivate ? '' : `, or add "${parent}"`}.`,
      );
    }
    const wanted = given[name]?.role;
    if (wanted && wanted !== role && role !== 'kept') {
      const cause =
        role === 'subject'
          ? 'is the subject'
          : `refers to a table that is ${role === 'owned' ? "the subjects'" : 'synthesised'}`;
      throw new InputError(
        'schema',
        `Table "${name}" cannot have the role "${wanted}", since it ${cause}. Leave its "role" out of the schema.`,
      );
    }
  }
}
