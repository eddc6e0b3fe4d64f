import type { Database } from '../../table/database.js';
import { findContacts } from '../details/find-details.js';
import { Lexicon } from '../details/lexicon.js';
import { sortOfLabels } from '../details/name-columns.js';
import { nameWords } from '../details/name-words.js';
import { COMMON_PEOPLE } from '../feature.js';
import { peoplePerCode } from '../people/people.js';
import type { LinkedTable, SurveyedColumn } from './columns.js';
import { parentRows, subjectsOf } from './joins.js';
import { headSays } from './names.js';
import type { Structure } from './structure.js';
import { isOfPeople } from './subject.js';

/** A column labels the rows if it has this many values for each. Fewer describe them, as a country does a customer. */
const LABEL_SHARE = 0.5;
/** A list in which this share of the labels read as someone's name is of people, at least in part. */
const NAME_SHARE = 0.1;

/** Whether a table holds only a key and labels, and none of them is personal. Its links are not looked at. */
export async function holdsOnlyLabels(table: LinkedTable): Promise<boolean> {
  const { key, links, columns } = table;
  if (key?.length !== 1 || isOfPeople(table)) return false;
  const linked = links.flatMap((link) => link.columns);
  if (linked.includes(key[0])) return false;
  // A column with one value, such as the time at which the list was loaded, says nothing of any row.
  const own = columns.filter(({ name, values, rows }) => !linked.includes(name) && (values.length > 1 || rows === 1));
  const worded = own.filter(({ integers }) => !integers);
  const isLabel = ({ name, values, rows }: SurveyedColumn) =>
    values.length >= LABEL_SHARE * rows && (name !== key[0] || values.every((value) => !/\d/.test(value)));
  if (!worded.some(isLabel) || own.some((column) => column.says('document', 'subjectId', 'trait'))) return false;
  if (own.some(({ name, integers }) => integers && name !== key[0])) return false;
  for (const column of worded) if (!(await isImpersonalText(column, column.name === key[0]))) return false;
  return true;
}

async function isImpersonalText(column: SurveyedColumn, isKey: boolean): Promise<boolean> {
  const { decision, tableName, values } = column;
  // Under the heading `name`, any labels that do not repeat were taken for people's. The table says whose they are.
  const isBare = column.says('bareName');
  const kinds = ['category', 'boolean', 'text', ...(isKey || column.says('code') ? ['identifier'] : [])];
  if (!kinds.includes(decision.kind) && !(isBare && decision.kind === 'personal')) return false;
  if (values.some((value) => findContacts(value).length > 0)) return false;
  const lexicon = await Lexicon.load();
  const isOfThings = headSays(tableName, 'thing') && !headSays(tableName, 'personalThing');
  const sort = sortOfLabels(isBare ? `${tableName} label` : column.name, values, lexicon);
  if (sort === 'names') return isOfThings && isBare;
  const isName = (label: string) =>
    !lexicon.isThing(label) && lexicon.isFullName(nameWords(label).map(({ text }) => text));
  return isOfThings || column.profile.roughShare(isName) < NAME_SHARE;
}

/**
 * Whether most rows that refer to a table name a row that five subjects refer to. Only those rows of a code list are
 * released, so a list of towns with a customer each is better synthesised.
 */
export function isWidelyUsed(database: Database, structure: Structure, name: string): boolean {
  const { rowCount } = database.table(name);
  const references = structure.tables.flatMap((table) =>
    table.links
      .filter(({ parent }) => parent === name)
      .map((link) => {
        const rows = parentRows(database, table.name, link);
        return { rows, subjects: peoplePerCode(rows, rowCount, subjectsOf(database, structure, table.name)) };
      }),
  );
  let [common, all] = [0, 0];
  for (const { rows } of references) {
    for (const row of rows.filter((one) => one >= 0)) {
      all++;
      if (references.some(({ subjects }) => subjects[row] >= COMMON_PEOPLE)) common++;
    }
  }
  return common > all / 2;
}
