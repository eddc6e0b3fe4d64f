import { InputError } from '../../base/errors.js';
import { indices } from '../../math/arrays.js';
import type { SchemaOptions } from '../../model/options.js';
import { describeRows, LEAST_ROWS } from '../../model/understand.js';
import { fieldsOf } from '../../rules/fields.js';
import { valuesOf } from '../../rules/values.js';
import { withoutColumns } from '../../schema/drop.js';
import { inferSchema } from '../../schema/infer/infer-schema.js';
import { kindOf } from '../../schema/kinds/index.js';
import { nameSays } from '../../schema/name-hints.js';
import { type People, peopleOf } from '../../schema/people/people.js';
import { declaredSchema } from '../../schema/related/declared.js';
import { ownerRows, parentRows, subjectsOf } from '../../schema/related/joins.js';
import { scopedIds } from '../../schema/related/keys.js';
import type { Structure, TableStructure } from '../../schema/related/structure.js';
import { type ColumnInput, SCHEMA_VERSION, type Schema, type SchemaInput } from '../../schema/schema.js';
import { Database } from '../../table/database.js';
import { changeColumn } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import { type Column, Table } from '../../table/table.js';
import type { TablePlan } from '../contents.js';
import { Frame } from '../frame.js';
import { drawingOrder, isCopied } from '../links.js';

export interface RelatedOptions extends Omit<SchemaOptions, 'schema' | 'entity' | 'public' | 'drop'> {
  /** For each table, what overrides inference. `public` and `drop` go here too. */
  readonly schemas?: Readonly<Record<string, SchemaInput>>;
  /** Looks for rules with other rows even where a schema's own are complete, as a flat file's schema cannot list them. */
  readonly findsAcross?: boolean;
}

/** A real table, ready to be searched. */
export interface RealTable {
  readonly frame: Frame;
  /** Its own columns with their parts and stand-ins, in the frame's order. */
  readonly table: Table;
  readonly people: People;
}

/** A column that is added to say whose each row is, and then left out. */
export const SUBJECT = '(subject)';

/** Works out each table's own columns, and puts each owner's rows together and in order. */
export async function readFrames(database: Database, structure: Structure, options: RelatedOptions) {
  const sorted = new Map<string, Table>();
  const described = [];
  for (const about of drawingOrder(structure)) {
    const { table, schema } = await inTable(about.name, options, (named) =>
      describe(database, structure, about, named),
    );
    // Owners are in their new order, so that cousins stand together too.
    const soFar = new Database(new Map([...database.tables, ...sorted]), database.catalogue);
    const rows = await historyOrder(ownerRows(soFar, structure, about.name), table, schema, about.order);
    sorted.set(about.name, database.table(about.name).take(rows));
    described.push({ about, table: table.take(rows), schema });
  }
  const ordered = new Database(sorted, database.catalogue);
  const world = { structure, frames: new Map<string, Frame>() };
  const tables: RealTable[] = [];
  for (const { about, table, schema } of described) {
    const plan = emptyPlan(withoutColumns(ordered.table(about.name), schema.drop), about.name, schema);
    tables.push({ frame: await frameOf(ordered, plan, table, world), table, people: peopleOf(table, schema) });
  }
  return { tables, database: ordered };
}

/** Adds a frame of whole rows to the world. `table` has the columns of the plan's schema. */
export async function frameOf(
  database: Database,
  plan: TablePlan,
  table: Table,
  world: { structure: Structure; frames: Map<string, Frame> },
): Promise<Frame> {
  const owners = ownerRows(database, world.structure, plan.name);
  const frame = new Frame(plan, await fieldsOf(plan.schema), [], owners, world);
  for (const [index, link] of frame.structure.links.entries())
    frame.links[index] = parentRows(database, plan.name, link);
  for (const column of database.table(plan.name).columns) frame.columns.set(column.name, column);
  for (const { name, codec } of frame.fields) {
    const feature = codec.parse(table.column(name));
    if (feature) frame.values.set(name, valuesOf(feature));
  }
  world.frames.set(plan.name, frame);
  return frame;
}

/** Runs a step whose messages speak of "the table", so that they say which. */
export async function inTable<Options extends RelatedOptions, Result>(
  name: string,
  options: Options,
  step: (options: Options) => Promise<Result>,
): Promise<Result> {
  const onNote = (note: string) => note.includes(SUBJECT) || options.onNote?.(`In "${name}": ${note}`);
  try {
    return await step({ ...options, onNote });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.code, `In the table "${name}": ${error.message}`, { cause: error });
  }
}

async function describe(database: Database, structure: Structure, about: TableStructure, options: RelatedOptions) {
  const real = database.table(about.name);
  const repeated = real.names.find((name, index) => real.names.indexOf(name) < index);
  if (repeated !== undefined) throw new InputError('table', `Two columns are named "${repeated}". Rename one of them.`);
  const linked = about.links.flatMap(({ columns }) => columns);
  const own = real.columns.filter(({ name }) => !linked.includes(name));
  const input = await schemaFor(database, structure, about, new Table(own), options.schemas?.[about.name]);
  if (own.length === 0 || real.rowCount === 0) {
    const schema: Schema = { version: SCHEMA_VERSION, columns: [], rules: [], entity: SUBJECT };
    return { table: new Table([subjectColumn(database, structure, about)]), schema };
  }
  if (isCopied(about)) {
    const table = new Table(own);
    return { table, schema: await inferSchema(table, { schema: { ...input, entity: null }, findPeople: false }) };
  }
  const table = new Table(about.owner ? [...own, subjectColumn(database, structure, about)] : own);
  const schema = about.owner ? { ...input, entity: SUBJECT, drop: [...(input.drop ?? []), SUBJECT] } : input;
  const scoped = scopedIds(structure, about, about.key ?? []);
  const described = await describeRows(table, { ...options, schema, scoped, keepsIds: true });
  return real.rowCount >= LEAST_ROWS ? described : { ...described, schema: { ...described.schema, findRules: false } };
}

/** The user's schema, laid over what the database declares and what the keys imply. */
async function schemaFor(
  database: Database,
  structure: Structure,
  about: TableStructure,
  own: Table,
  given: SchemaInput = {},
): Promise<SchemaInput> {
  const definition = database.catalogue?.tables.find(({ name }) => name === about.name);
  const declared = definition ? declaredSchema(definition, own) : {};
  const referenced = structure.tables.flatMap(({ links }) =>
    links.flatMap(({ parent, references }) => (parent === about.name ? [references] : [])),
  );
  const keys = [...(about.key ? [about.key] : []), ...referenced];
  const linked = [...about.links.flatMap(({ columns }) => columns), ...referenced.flat()];
  const needed = given.drop?.find((name) => linked.includes(name));
  if (needed !== undefined)
    throw new InputError('option', `"${needed}" is part of a link, so \`drop\` cannot take it.`);

  const ofKeys: ColumnInput[] = [];
  const replaced = keys.flatMap((key) => (key.length === 1 ? key : scopedIds(structure, about, key)));
  for (const name of new Set(replaced)) {
    if (!own.names.includes(name) || own.rowCount === 0) continue;
    const { columns } = await inferSchema(new Table([own.column(name)]), { findPeople: false });
    if (isCopied(about)) ofKeys.push({ name, kind: 'category' });
    else ofKeys.push({ name, kind: keyKind(columns[0]) });
  }
  const layers = [await titlesIn(about, own), declared.columns, ofKeys, given.columns].flatMap(
    (columns) => columns ?? [],
  );
  const isOwn = (name: string) => !about.links.some(({ columns }) => columns.includes(name));
  const columns = Map.groupBy(layers, ({ name }) => name)
    .values()
    .map((settings): ColumnInput => Object.assign({}, ...settings))
    .filter(({ name }) => isOwn(name));
  return {
    ...declared,
    ...given,
    columns: [...columns],
    public: given.public?.filter(isOwn),
    rules: given.findRules === false ? given.rules : [...(declared.rules ?? []), ...(given.rules ?? [])],
  };
}

/** A bare `Name` is taken for a person's. In a table of things it is a title, unless its cells say otherwise. */
async function titlesIn({ name: table, role }: TableStructure, own: Table): Promise<ColumnInput[]> {
  const titles: ColumnInput[] = [];
  const bare =
    role === 'shared' && own.rowCount > 0 ? own.columns.filter(({ name }) => nameSays(name, 'bareName')) : [];
  for (const column of bare) {
    const both = new Table([column, changeColumn(column, { name: table })]);
    const [alone, named] = (await inferSchema(both, { findPeople: false })).columns;
    if (alone.kind === 'personal' && named.kind !== 'personal') titles.push({ name: column.name, kind: 'text' });
  }
  return titles;
}

/** A key is replaced, unless it is a date, as in a calendar table. */
function keyKind(column: Schema['columns'][number]): ColumnInput['kind'] {
  return kindOf(column).clock || column.kind === 'personal' ? column.kind : 'identifier';
}

function subjectColumn(database: Database, structure: Structure, { name }: TableStructure): Column {
  const { ids, count } = subjectsOf(database, structure, name);
  const entries = Array.from(indices(count), (id) => `s${id}`);
  return { name: SUBJECT, storage: { type: 'text' }, entries, codes: Uint32Array.from(ids) };
}

/** The rows by owner and then by time. Those without an owner come last. */
async function historyOrder(owners: Int32Array, table: Table, schema: Schema, order?: string): Promise<Uint32Array> {
  const field = (await fieldsOf(schema)).find(({ name }) => name === order);
  const feature = field?.codec.parse(table.column(field.name));
  const times = feature?.kind === 'number' ? feature.values.map((time) => (Number.isNaN(time) ? 1e300 : time)) : [];
  const rank = (row: number) => (owners[row] < 0 ? 2 ** 31 - owners[row] : owners[row]);
  return indices(owners.length).sort((a, b) => rank(a) - rank(b) || (owners[a] >= 0 && times[a] - times[b]) || a - b);
}

function emptyPlan(real: Table, name: string, schema: Schema): TablePlan {
  return {
    name,
    rows: real.rowCount,
    header: real.columns.map((column) => ({ name: column.name, storage: column.storage, empty: emptyCell(column) })),
    layout: real.layout,
    schema,
    given: [],
    inherited: [],
    ownerless: [0, 0],
    hasHistories: false,
    slow: [],
    balances: [],
    recurring: [],
    echoes: [],
    usual: [],
    nearKeys: [],
    idle: [],
    references: [],
    totals: [],
    domains: [],
    leading: 0,
    own: 0,
    generator: { name: '', version: 1 },
    curve: [],
  };
}

function emptyCell({ storage, entries }: Column): string | null {
  const plain = storage.type === 'text' && storage.mixed === undefined ? '' : null;
  return entries.includes(plain) ? plain : (entries.find(isMissingSpelling) ?? plain);
}
