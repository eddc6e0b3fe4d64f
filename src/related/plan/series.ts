import { indices } from '../../math/arrays.js';
import { keyTexts } from '../../schema/related/joins.js';
import type { Structure, TableStructure } from '../../schema/related/structure.js';
import type { SchemaInput } from '../../schema/schema.js';
import { Database } from '../../table/database.js';
import { Table } from '../../table/table.js';

/** With fewer rows in each, series say little that one history for the owner does not. */
const LEAST_LENGTH = 3;

export const seriesName = (table: string) => `${table} (series)`;

/**
 * Where a key is an owner, a time and more, as a store, a week and a department are, the rows form one series for each
 * department. Each series becomes a row of a table of its own, which is learned but not written.
 */
export function withSeries(
  database: Database,
  structure: Structure,
  schemas: Readonly<Record<string, SchemaInput>> = {},
) {
  const tables = new Map(database.tables);
  const inputs = { ...schemas };
  const structures = structure.tables.flatMap((about): TableStructure[] => {
    const { name, owner, order, links, key, unique } = about;
    const ownerLink = owner?.table === name ? links[owner.link] : undefined;
    const group = [...(key ? [key] : []), ...unique].find(
      (columns) => ownerLink && [order ?? '', ...ownerLink.columns].every((column) => columns.includes(column)),
    );
    const columns = group?.filter((column) => column !== order) ?? [];
    const isWithin = (link: TableStructure['links'][number]) =>
      link.columns.every((column) => columns.includes(column));
    const ownsOthers = structure.tables.some((other) => other !== about && other.owner?.table === name);
    if (!ownerLink || !group || columns.length === ownerLink.columns.length || ownsOthers) return [about];

    const table = database.table(name);
    const keys = keyTexts(table, columns);
    const firsts = [...new Map(Array.from(indices(keys.length).reverse(), (row) => [keys[row], row])).values()].sort(
      (a, b) => a - b,
    );
    if (keys.includes(undefined) || table.rowCount < LEAST_LENGTH * firsts.length) return [about];
    const series = seriesName(name);
    const [above, below] = [links.filter(isWithin), links.filter((link) => !isWithin(link))];
    tables.set(series, new Table(columns.map((column) => table.column(column))).take(firsts));
    const { columns: settings, public: released, findRules } = schemas[name] ?? {};
    inputs[series] = {
      columns: settings?.filter((column) => columns.includes(column.name)),
      public: released?.filter((column) => columns.includes(column)),
      findRules,
    };
    return [
      {
        name: series,
        role: about.role,
        key: columns,
        unique: [],
        links: above,
        owner: { table: series, link: above.indexOf(ownerLink) },
      },
      {
        ...about,
        links: [{ columns, parent: series, references: columns }, ...below],
        owner: { table: name, link: 0 },
      },
    ];
  });
  return {
    database: new Database(tables, database.catalogue),
    structure: { ...structure, tables: structures },
    schemas: inputs,
  };
}
