import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import type { Database } from '../../table/database.js';
import { columnsNamed, type LinkedTable, type SurveyedTable } from './columns.js';
import { withCompositeLinks } from './composite-links.js';
import { keyTexts, ORPHANED, parentRows } from './joins.js';
import { compositeKey, keyCandidates, standsAsKey } from './keys.js';
import { inferLinks } from './links.js';
import type { RelatedSchemaInput } from './schema.js';

const GIVEN = 'set in the schema';

/** Each table's key and links: as the schema gives them, else as the source declares them, else as the cells show. */
export function findKeys(
  database: Database,
  surveyed: readonly SurveyedTable[],
  given: NonNullable<RelatedSchemaInput['tables']>,
  { onNote }: TaskOptions,
): LinkedTable[] {
  const definitions = new Map(database.catalogue?.tables.map((definition) => [definition.name, definition]));
  const declaresLinks = definitions.values().some(({ foreignKeys }) => foreignKeys?.length);
  const tables = surveyed.map((table): LinkedTable => {
    const { key = definitions.get(table.name)?.primaryKey } = given[table.name] ?? {};
    return { ...table, key: key ? [key].flat() : undefined, links: [] };
  });
  const isKeyOpen = ({ name, key }: LinkedTable) => !key && given[name]?.key !== null;
  const candidates = new Map(
    tables.map((table) => {
      const known = table.key?.length === 1 ? columnsNamed(table, table.key) : [];
      return [table.name, isKeyOpen(table) ? keyCandidates(table) : known];
    }),
  );

  const open = tables.filter(({ name }) => !given[name]?.links && !definitions.get(name)?.foreignKeys?.length);
  for (const table of tables.filter(({ name }) => !given[name]?.links)) {
    const declared = definitions.get(table.name)?.foreignKeys ?? [];
    const undeclared = table.columns.filter(({ name }) => !declared.some(({ columns }) => columns.includes(name)));
    const found = inferLinks({ ...table, columns: undeclared }, candidates, { byNameOnly: declaresLinks, onNote });
    table.links = [
      ...declared.filter(({ parent }) => database.tables.has(parent)).map((link) => ({ ...link, reason: 'declared' })),
      // Beside declared keys, one is mostly left out to avoid a cycle, and then it holds in every row.
      ...found.filter((link) => open.includes(table) || !parentRows(database, table.name, link).includes(ORPHANED)),
    ];
  }
  const isNamedAsParent = (name: string) =>
    Object.values(given).some(({ links }) => links?.some(({ parent, references }) => parent === name && !references));
  for (const table of tables.filter(isKeyOpen)) {
    const referred = tables.flatMap(({ links }) => links.filter(({ parent }) => parent === table.name));
    const own = candidates.get(table.name) ?? [];
    const key =
      own.find(({ name }) => referred.some(({ references }) => references[0] === name)) ??
      own.find((column) => standsAsKey(column) || isNamedAsParent(table.name));
    table.key = key ? [key.name] : compositeKey(table, table.links);
  }
  for (const table of tables) {
    for (const { columns, parent, references, reason = GIVEN } of given[table.name]?.links ?? []) {
      const key = references ?? tables.find(({ name }) => name === parent)?.key;
      table.links.push(
        checkedLink(table.name, [columns].flat(), parent, key === undefined ? key : [key].flat(), reason),
      );
    }
  }
  for (const table of open) table.links = withCompositeLinks(database, table, tables);
  for (const table of tables) checkKeys(table, tables, onNote);
  return tables;
}

function checkedLink(
  name: string,
  columns: string[],
  parent: string,
  references: string[] | undefined,
  reason: string,
) {
  if (references?.length === columns.length) return { columns, parent, references, reason };
  const fault = references ? `the key there is ${quoted(references)}` : 'that table has no key';
  throw new InputError(
    'schema',
    `The schema links ${quoted(columns)} of table "${name}" to "${parent}", but ${fault}. Give the link "references", with a column of "${parent}" for each of its own.`,
  );
}

/** Rows that name a repeated key are taken for its first row's, which is harmless only while few keys repeat. */
const MOST_REPEATED = 0.1;

function checkKeys(table: LinkedTable, tables: readonly LinkedTable[], onNote: TaskOptions['onNote']): void {
  const referred = tables.flatMap(({ links }) => links.filter(({ parent }) => parent === table.name));
  const keys = [...(table.key ? [table.key] : []), ...referred.map(({ references }) => references)];
  for (const key of new Map(keys.map((columns) => [quoted(columns), columns])).values()) {
    const texts = keyTexts(table.table, key).filter((text) => text !== undefined);
    const repeats = texts.length - new Set(texts).size;
    const fact = `In table "${table.name}", the key ${quoted(key)} repeats in ${repeats} of ${texts.length} rows.`;
    if (repeats > MOST_REPEATED * texts.length)
      throw new InputError('schema', `${fact} Remove those rows, or correct "key" or "references" in the schema.`);
    if (repeats > 0) onNote?.(`${fact} Whatever refers to such a key is taken to mean its first row.`);
  }
}

export function quoted(names: readonly string[]): string {
  return names.map((name) => `"${name}"`).join(', ');
}
