import type { FitOptions } from '../../model/options.js';
import { findBreaches } from '../../rules/breaches.js';
import { withRules } from '../../rules/discover.js';
import { kindOf } from '../../schema/kinds/index.js';
import { surveyTables } from '../../schema/related/columns.js';
import type { Histories } from '../../schema/related/histories-shape.js';
import { linkTo, type SplitTable } from '../../schema/related/histories-split.js';
import { compositeKey, uniqueGroups } from '../../schema/related/keys.js';
import { type Structure, type TableStructure, tableIn } from '../../schema/related/structure.js';
import type { Rule } from '../../schema/rule.js';
import { parseSchema, type Schema } from '../../schema/schema.js';
import { Database } from '../../table/database.js';
import { sliceTable } from '../../table/slice.js';
import { Table } from '../../table/table.js';
import { homesOf } from './contents.js';

/** The declared rules by the table that keeps them, and the structure with all that is unique within an owner. */
export async function placeRules(
  table: Table,
  schema: Schema,
  split: SplitTable,
  found: Histories,
  options: FitOptions,
): Promise<{ structure: Structure; rules: Map<string, Rule[]> }> {
  const tables: TableStructure[] = [];
  for (const about of split.structure.tables) {
    tables.push({ ...about, unique: about.owner ? await findUnique(split.database, about, schema, options) : [] });
  }
  const structure = { ...split.structure, tables };

  const { rules: given = [] } = parseSchema(options.schema ?? {});
  const declared = await withRules(
    table,
    { ...schema, rules: given, findRules: false },
    { keepRare: options.keepRare },
  );
  const homeOf = homesOf(found);
  const reach = (name: string): string[] => [
    name,
    ...tableIn(structure, name).links.flatMap(({ parent }) => reach(parent)),
  ];
  const outermostFirst = tables.toSorted((a, b) => reach(a.name).length - reach(b.name).length);
  const rules = new Map<string, Rule[]>();
  for (const { rule, columns } of await findBreaches(sliceTable(table, 0, 1), declared)) {
    const reaches = ({ name }: TableStructure) => columns.every((column) => reach(name).includes(homeOf(column)));
    const home = outermostFirst.find(reaches) ?? tableIn(structure, 'rows');
    // In a key, a person's own column stands for the person.
    const members = columns.map((column) => {
      const link = home.links.find(({ parent }) => reach(parent).includes(homeOf(column)));
      return link ? linkTo(link.parent) : column;
    });
    if (rule.kind === 'unique' && members.some((name) => !columns.includes(name)))
      home.unique.push([...new Set(members)]);
    else rules.getOrInsert(home.name, []).push(rule);
  }
  return { structure, rules };
}

/** What no owner has twice, such as a day, or a product in an order. */
async function findUnique(
  database: Database,
  { name, links, order }: TableStructure,
  schema: Schema,
  options: FitOptions,
) {
  const linked = links.flatMap(({ columns }) => columns);
  const learned = schema.columns.flatMap((column) => (kindOf(column).replaced ? [] : [column.name]));
  const columns = database.table(name).columns.filter((column) => [...linked, ...learned].includes(column.name));
  const task = { signal: options.signal };
  const [surveyed] = await surveyTables(new Database([[name, new Table(columns)]]), task);
  const pairs = uniqueGroups(surveyed, links, order, (parent) => database.table(parent).rowCount);
  const key = compositeKey(surveyed, links);
  const isNew = key?.includes(linked[0]) && !pairs.some((pair) => pair.every((column) => key.includes(column)));
  return key && isNew ? [...pairs, key] : pairs;
}
