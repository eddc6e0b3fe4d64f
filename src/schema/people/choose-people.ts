import type { Column } from '../../table/table.js';
import { codecFor, kindOf } from '../kinds/index.js';
import type { Profile } from '../profile.js';
import type { ColumnInput, ColumnSchema, Schema } from '../schema.js';
import { Candidate } from './candidate.js';
import { findPeople } from './find-people.js';
import { keysOf, type PersonKeys } from './people.js';

export interface PeopleChoice {
  readonly keys: Pick<Schema, 'entity' | 'people'>;
  /** The columns that hold people's ids. */
  readonly ids: readonly Column[];
  readonly notes: readonly string[];
}

/** The keys that the user gives, with those that the table shows. A schema made for another table thus misses nobody. */
export async function choosePeople(
  profiles: readonly Profile[],
  columns: readonly ColumnSchema[],
  given: readonly Partial<ColumnInput>[],
  input: PersonKeys & {
    readonly public: readonly string[];
    readonly scoped?: readonly string[];
    readonly isSearched: boolean;
  },
): Promise<PeopleChoice> {
  const { entity, people: declared = [], public: released, isSearched } = input;
  const all: Candidate[] = [];
  const learned: Candidate[] = [];
  for (const [index, column] of columns.entries()) {
    if ((!isSearched || input.scoped?.includes(column.name)) && column.name !== entity) continue;
    // A key names its columns, and a repeated name means the first.
    if (all.some(({ name }) => name === column.name)) continue;
    all.push(new Candidate(profiles[index], column, await codecFor(column)));
    const { kind } = given[index];
    if (kind !== undefined && !kindOf({ kind }).replaced) learned.push(all[all.length - 1]);
  }
  const found = await findPeople(all, { entity: entity ?? undefined, public: released, learned });

  const [main] = found;
  const isEntity = main?.columns.length === 1 && main.ids.includes(main.columns[0]);
  const listed = [...found.map((key) => key.columns.map(({ name }) => name)), ...declared.map((key) => [...key])];
  const people = [...new Map(listed.map((key) => [JSON.stringify(key.toSorted()), key])).values()];
  const chosen = isEntity ? people.shift()?.[0] : (entity ?? undefined);
  const keys = { entity: chosen, people: people.length > 0 ? people : undefined };
  const doubted = found.flatMap(({ doubt }) => doubt?.name ?? []);
  return {
    keys,
    ids: found.flatMap(({ ids }) => ids.map(({ profile }) => profile.column)),
    notes: keysOf(keys).length > 0 ? [peopleNote(keys), ...doubted.map(doubtNote)] : [],
  };
}

/** Such as `"customer", or the same "born" and "zip"`. */
export function describeKeys(keys: PersonKeys): string {
  const and = new Intl.ListFormat('en-GB');
  return keysOf(keys)
    .map((key) => and.format(key.map((name) => `"${name}"`)))
    .join(', or the same ');
}

function peopleNote(keys: PersonKeys): string {
  return (
    `Rows with the same ${describeKeys(keys)} are taken to be one person's: rare values are counted, and rows held ` +
    'out, by person.'
  );
}

function doubtNote(name: string): string {
  const mention = /[`']/.test(name) ? '`public`' : `\`public: '${name}'\``;
  return `"${name}" could name people or things, so it is withheld with what it determines. If it names things, give ${mention}.`;
}
