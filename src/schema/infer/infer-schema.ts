import { InputError } from '../../base/errors.js';
import { reportProgress, type TaskOptions } from '../../base/task.js';
import { clamp, indices } from '../../math/arrays.js';
import type { Cell, Column, Table } from '../../table/table.js';
import { droppedColumns } from '../drop.js';
import { COMMON_PEOPLE } from '../feature.js';
import { codecFor, columnShape, KINDS } from '../kinds/index.js';
import type { Context } from '../kinds/kind.js';
import { detailOf } from '../kinds/personal-detect.js';
import { choosePeople } from '../people/choose-people.js';
import { keysOf, type PersonKeys, peopleOf } from '../people/people.js';
import { Profile } from '../profile.js';
import {
  type ColumnInput,
  type ColumnSchema,
  parseSchema,
  SCHEMA_VERSION,
  type Schema,
  type SchemaInput,
} from '../schema.js';
import { contextOf } from './conventions.js';
import { type Decision, decideKind } from './infer-kind.js';
import { relateColumns } from './relate-columns.js';

export interface InferOptions extends TaskOptions {
  /** Overrides any decision; what it leaves out is inferred. */
  readonly schema?: SchemaInput;
  /** The column that says whose row it is. */
  readonly entity?: string;
  /** Columns whose values name things, not people, and may be released. */
  readonly public?: readonly string[];
  /** Columns to leave out. They still help to tell people apart. */
  readonly drop?: readonly string[];
  /** Lets the schema hold formats and spellings that under five people use. */
  readonly keepRare?: boolean;
  /** False keeps to the keys that are given and compares no columns, as for made-up cells. */
  readonly findPeople?: boolean;
  /** Ids that are counted within something that the table lacks, such as a tenant. Rows that share one are strangers. */
  readonly scoped?: readonly string[];
}

/** How many distinct values are looked at in a column, at least and at most, and in the whole table. */
const SAMPLE = { least: 300, most: 4000, table: 100_000 };
/** These settings are never taken over from the user's schema. */
const NOT_INHERITED = ['version', 'storage', 'categories', 'range', 'pointMasses'];

/** Decides each column's kind and format, and which column says whose row it is. */
export async function inferSchema(table: Table, options: InferOptions = {}): Promise<Schema> {
  const input = parseSchema(options.schema ?? {});
  const { entity, people, released, dropped } = rolesOf(table, input, options);
  const given = matchColumns(
    table,
    (input.columns ?? []).filter(({ name }) => !dropped.includes(name)),
  );
  const sampleSize = clamp(SAMPLE.table / table.columns.length, SAMPLE.least, SAMPLE.most);

  const profilesFor = async (keys: PersonKeys) => {
    const everyone = peopleOf(table, keys);
    const profiles: Profile[] = [];
    for (const column of table.columns) {
      const holders = released.includes(column.name) ? peopleOf(table) : everyone;
      profiles.push(new Profile(column, holders, sampleSize, options.keepRare ? 1 : COMMON_PEOPLE));
      await reportProgress(options);
    }
    return profiles;
  };

  const describeAll = async (profiles: readonly Profile[], ids: readonly Column[]) => {
    const context = contextOf(table, profiles, given);
    const columns: ColumnSchema[] = [];
    for (const [index, profile] of profiles.entries()) {
      const role = ids.includes(profile.column) ? 'id' : released.includes(profile.column.name) ? 'public' : undefined;
      const own = role === 'public' ? withoutReplacement(given[index]) : given[index];
      // Nobody need be asked whether the day or the month comes first in a column that is left out.
      const reading = dropped.includes(profile.column.name)
        ? { ...context, dayFirst: context.dayFirst ?? true }
        : context;
      columns.push(describeColumn(profile, await decide(profile, own, role, context), own, reading));
      if (own.name !== undefined) await checkReadable(profile, columns[index]);
      const progress = { stage: 'Understanding columns', done: index + 1, total: profiles.length };
      await reportProgress(options, { id: 'understanding', ...progress });
    }
    return columns;
  };

  // The columns are first read as if each row were a person, since their kinds are evidence of who the people are.
  const profiles = await profilesFor({});
  const firstReading = await describeAll(profiles, []);
  const { keys, ids, notes } = await choosePeople(profiles, firstReading, given, {
    entity,
    people,
    public: released,
    scoped: options.scoped,
    isSearched: entity !== null && options.findPeople !== false,
  });
  for (const note of notes) options.onNote?.(note);
  const byPeople = keysOf(keys).length > 0 ? await profilesFor(keys) : profiles;
  const described = byPeople === profiles ? firstReading : await describeAll(byPeople, ids);
  const columns = described.filter(({ name }) => !dropped.includes(name));
  const kept = byPeople.filter(({ column }) => !dropped.includes(column.name));
  return withoutUndefined({
    version: SCHEMA_VERSION,
    columns: options.findPeople === false ? columns : await relateColumns(kept, columns),
    ...keys,
    public: released.length > 0 ? released : undefined,
    histories: input.histories,
    drop: dropped.length > 0 ? dropped : undefined,
    compounds: input.compounds,
    rules: input.rules ?? [],
    findRules: input.findRules,
  });
}

/** What the schema and the options say of whole columns. A dropped column may be gone from the table already. */
function rolesOf(table: Table, input: SchemaInput, options: InferOptions) {
  const dropped = droppedColumns(table, input, options.drop);
  const isGone = (name: string) => dropped.includes(name) && !table.names.includes(name);
  const released = [...new Set([...(input.public ?? []), ...(options.public ?? [])])];
  if (options.entity !== undefined && released.includes(options.entity)) {
    throw new InputError('option', `Column "${options.entity}" cannot be both the \`entity\` and \`public\`.`);
  }
  const isVoid = (name: string) => released.includes(name) || isGone(name);
  const entity = options.entity ?? (input.entity && isVoid(input.entity) ? undefined : input.entity);
  const people = input.people?.filter((key) => !key.some(isVoid));
  for (const name of [...keysOf({ entity, people }).flat(), ...released.filter((one) => !isGone(one))])
    table.column(name);
  return { entity, people, released, dropped };
}

/** `public` overrides the kind that an earlier inference gave the column to withhold it. */
function withoutReplacement(given: Partial<ColumnInput>): Partial<ColumnInput> {
  const kind = given.kind ?? kindImpliedBy(given);
  return kind && KINDS[kind].replaced ? { name: given.name } : given;
}

/** The user's settings for each column. Columns that share a name are paired off in order. */
function matchColumns(table: Table, inputs: readonly ColumnInput[]): Partial<ColumnInput>[] {
  const given: Partial<ColumnInput>[] = table.columns.map(() => ({}));
  const { names } = table;
  for (const input of inputs) {
    const index = names.findIndex((name, place) => name === input.name && given[place].name === undefined);
    if (index < 0 && names.includes(input.name))
      throw new InputError('schema', `The schema lists column "${input.name}" twice.`);
    if (index < 0) {
      throw new InputError(
        'schema',
        `The schema has a column "${input.name}", but the table's columns are: ${names.join(', ')}.`,
      );
    }
    given[index] = withoutUndefined(input);
  }
  return given;
}

async function decide(
  profile: Profile,
  given: Partial<ColumnInput>,
  role: 'id' | 'public' | undefined,
  context: Context,
): Promise<Decision> {
  const reason = 'set in the schema';
  const kind = given.kind ?? kindImpliedBy(given);
  const isEntity = role === 'id';
  if (kind === undefined && !isEntity) {
    const decision = await decideKind(profile, context);
    return role === 'public' && KINDS[decision.kind].replaced
      ? { kind: 'category', reason: 'said to be public' }
      : decision;
  }
  const detail = kind === undefined || kind === 'personal' ? await detailOf(profile) : undefined;
  if (kind === undefined) return { kind: detail ? 'personal' : 'identifier', detail, reason: 'says whose row it is' };
  // A reason that came with an edited schema may explain a kind that the column no longer has.
  const inferred = given.reason === undefined || isEntity ? undefined : await decideKind(profile, context);
  const isKept = isEntity ? KINDS[kind].replaced : inferred?.kind === kind;
  return { kind, detail, reason: (isKept && given.reason) || reason };
}

function kindImpliedBy({ format, pattern, detail }: Partial<ColumnInput>): Decision['kind'] | undefined {
  if (format !== undefined) return !format.includes('Y') ? 'time' : /h/i.test(format) ? 'timestamp' : 'date';
  return pattern !== undefined ? 'identifier' : detail !== undefined ? 'personal' : undefined;
}

function describeColumn(
  profile: Profile,
  decision: Decision,
  given: Partial<ColumnInput>,
  context: Context,
): ColumnSchema {
  const { name, storage } = profile.column;
  const { kind, reason, detail } = decision;
  const { shape } = columnShape.options.find((option) => option.shape.kind.value === kind) ?? columnShape.options[0];
  const ownOnly = (settings: object) => Object.fromEntries(Object.entries(settings).filter(([key]) => key in shape));
  const inherited = Object.fromEntries(Object.entries(given).filter(([key]) => !NOT_INHERITED.includes(key)));
  const settings = ownOnly(withoutUndefined({ detail, ...inherited }));
  const learned = KINDS[kind].learn(profile, settings, context);
  const missing = missingSpellings(profile, kind, given.missing);
  const column = { ...ownOnly({ ...missing, ...learned }), ...settings, name, kind, reason, storage };
  return columnShape.parse(withoutUndefined({ ...column, version: KINDS[kind].version }));
}

/** A kind or format that fits no cell would quietly turn the whole column into words. */
async function checkReadable(profile: Profile, column: ColumnSchema): Promise<void> {
  if (!KINDS[column.kind].ordered || !profile.isCommon(profile.values)) return;
  const entries = profile.values.map(({ text }) => text);
  const feature = (await codecFor(column)).parse({
    name: column.name,
    storage: column.storage,
    entries,
    codes: indices(entries.length),
  });
  if (feature?.kind === 'number' && !feature.values.every(Number.isNaN)) return;
  throw new InputError(
    'schema',
    `The schema gives column "${column.name}" the kind "${column.kind}", but none of its cells can be read that way. ` +
      `Change its ${KINDS[column.kind].clock ? '"kind" or "format"' : '"kind", "positive" or "decimalMark"'}.`,
  );
}

/** The empty cell if it is common at all, because it means missing in every other table too; else the commonest. */
function missingSpellings(
  profile: Profile,
  kind: Decision['kind'],
  given?: Cell,
): { missing: Cell; otherMissing?: string[] } {
  const { type, mixed } = profile.column.storage;
  const common = profile.groups(profile.absent, ({ text }) => text).map(({ key }) => key);
  const hasNulls = profile.isCommon(profile.nulls);
  const blank = !hasNulls && (common.includes('') || (type === 'text' && mixed === undefined)) ? '' : null;
  const isBlank =
    (kind === 'category' && common[0]?.trim() !== '') || hasNulls || common.length === 0 || common.includes('');
  const missing = given !== undefined ? given : isBlank ? blank : common[0];
  const others = common.filter((text) => text !== missing && text !== '');
  return { missing, otherMissing: others.length > 0 ? others : undefined };
}

function withoutUndefined<Settings extends object>(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as Settings;
}
