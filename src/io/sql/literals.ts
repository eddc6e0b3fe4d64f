// Definitions go into model files and into the copy, and people do write real values into them: a view that leaves out
// one customer by e-mail address, a comment that names a patient.
import type { TaskOptions } from '../../base/task.js';
import { contextOf } from '../../schema/infer/conventions.js';
import { decideKind } from '../../schema/infer/infer-kind.js';
import { wordCount } from '../../schema/kinds/text.js';
import { peopleOf } from '../../schema/people/people.js';
import { Profile } from '../../schema/profile.js';
import type { Dialect } from '../../table/catalogue.js';
import type { Database } from '../../table/database.js';
import { entriesOf } from '../../table/entries.js';
import { partsOf } from '../../table/expression.js';
import type { Column, Table } from '../../table/table.js';
import type { Definitions, SqlTable } from './driver.js';
import { plainColumn, withoutConstraints, withoutUsers } from './narrow.js';
import { bareName } from './syntax/quote.js';
import { mentioned, tokenise } from './syntax/tokens.js';
import { describeConstraint } from './translate.js';
import { typeFor } from './types.js';

const SAMPLED_VALUES = 300;
/** A shorter code, or a round number, is in a definition by chance. */
const SHORTEST_IDENTIFIER = 5;
const ROUND_NUMBER = /^(?:\d{1,2}0+|9+)$/;
/** Shorter texts that hardly repeat are a code list's labels, which views and triggers rightly name. */
const FEWEST_WORDS = 4;

/** The definitions without those that spell out a name, an identifier or a text from the tables. */
export async function withoutRealValues(
  definitions: Definitions,
  database: Database,
  dialect: Dialect,
  { onNote }: TaskOptions,
): Promise<Definitions> {
  const written = literalsIn(textsOf(definitions));
  const real = new Set<string>();
  for (const [name, table] of database.tables) {
    const labels = definitions.tables
      .find((one) => one.name === name)
      ?.columns.flatMap((column) => column.labels ?? []);
    for (const column of table.columns) {
      for (const cell of await personalCells(column, table, written)) if (!labels?.includes(cell)) real.add(cell);
    }
  }
  if (real.size === 0) return definitions;

  const reveals = (what: string, ...texts: (string | undefined)[]) => {
    const isRevealing = !literalsIn(texts).isDisjointFrom(real);
    if (isRevealing)
      onNote?.(`${what.replace(/^t/, 'T')} is left out, because it spells out a personal value from the tables.`);
    return isRevealing;
  };
  const revealing = definitions.objects.filter(({ kind, name, statement }) =>
    reveals(`The ${kind} "${name}"`, statement),
  );
  const lostTypes = revealing.filter(({ kind }) => kind === 'type' || kind === 'domain').map(bareName);
  const tables = definitions.tables.map((whole): SqlTable => {
    const { name } = whole;
    const isSplitByValue = reveals(
      `The partitioning of "${name}"`,
      ...(whole.partitions ?? []).map(({ options }) => options),
    );
    const table = withoutConstraints(whole, (constraint) => {
      const { kind, partition, sql, statement, condition } = constraint;
      if (isSplitByValue && (kind === 'bound' || partition !== undefined)) return true;
      return reveals(
        describeConstraint(whole, constraint),
        sql,
        statement,
        ...(condition ? partsOf(condition) : []).map((part) => ('text' in part ? `'${part.text}'` : '')),
      );
    });
    const retyped = table.columns.map((column) =>
      mentioned(tokenise(column.type, dialect), lostTypes).length > 0
        ? plainColumn({ ...column, labels: undefined, type: typeFor(column, dialect) })
        : column,
    );
    const columns = retyped.map((column) =>
      reveals(`The default or comment of "${name}"."${column.name}"`, column.sql, column.comment)
        ? { ...plainColumn(column), comment: undefined }
        : column,
    );
    const isCommented = reveals(`The comment on "${name}"`, table.comment, table.options);
    return {
      ...table,
      columns,
      ...(isSplitByValue && { partitions: undefined }),
      ...((isSplitByValue || isCommented) && { options: undefined, comment: undefined }),
      ...(columns.some((column, index) => column !== table.columns[index]) && { statement: undefined }),
    };
  });
  const objects = definitions.objects.filter((object) => !revealing.includes(object));
  return {
    tables,
    objects: withoutUsers(objects, revealing.filter(({ kind }) => kind !== 'trigger').map(bareName), dialect),
  };
}

function textsOf({ tables, objects }: Definitions): (string | undefined)[] {
  return [
    ...objects.map(({ statement }) => statement),
    ...tables.flatMap(({ columns, constraints, partitions = [], options, comment }) => [
      ...[options, comment, ...partitions.map((partition) => partition.options)],
      ...columns.flatMap((column) => [column.sql, column.comment]),
      ...constraints.flatMap(({ sql, statement }) => [sql, statement]),
    ]),
  ];
}

/** What could be a cell. The text is not parsed, since the bodies of functions have strings and comments of their own. */
function literalsIn(texts: readonly (string | undefined)[]): Set<string> {
  const literals = new Set<string>();
  for (const text of texts) {
    if (!text) continue;
    const unescaped = text.replace(/(?<=\p{L})(?:''|\\')(?=\p{L})/gu, '\0');
    for (const piece of unescaped.split(/['%]/).slice(1, -1)) literals.add(piece.replaceAll('\0', "'"));
    const words = unescaped.replaceAll('\0', '’').match(/[\p{L}\p{N}+](?:[\p{L}\p{N}@.+_’-]*[\p{L}\p{N}])?/gu) ?? [];
    for (const [index, word] of words.entries()) {
      if (/[\d@]/.test(word)) literals.add(word);
      for (const count of /^\p{Lu}\p{Ll}/u.test(word) ? [2, 3] : [])
        literals.add(
          words
            .slice(index, index + count)
            .join(' ')
            .replaceAll('’', "'"),
        );
    }
  }
  return literals;
}

/** Those of `written` that the column holds, if it is one whose cells are replaced. */
async function personalCells(column: Column, table: Table, written: ReadonlySet<string>): Promise<string[]> {
  const found = new Set<string>();
  entriesOf(column).every(
    (cell) => !cell || cell.length < 3 || !written.has(cell) || ROUND_NUMBER.test(cell) || found.add(cell),
  );
  if (found.size === 0) return [];
  const profile = new Profile(column, peopleOf(table), SAMPLED_VALUES, 1);
  const { kind, reason } = await decideKind(profile, contextOf(table, [profile], [{}]));
  if (kind === 'personal' || reason.endsWith('stand-in')) return [...found];
  // The limits of counts and types, such as 32767, are no keys.
  const isIdentifier = (cell: string) =>
    cell.length >= SHORTEST_IDENTIFIER && /\d/.test(cell) && reason !== 'counts the rows';
  return [...found].filter((cell) =>
    kind === 'identifier' ? isIdentifier(cell) : kind === 'text' && wordCount(cell) >= FEWEST_WORDS,
  );
}
