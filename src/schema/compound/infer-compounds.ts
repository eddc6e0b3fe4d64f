import { entriesOf } from '../../table/entries.js';
import { type Column, Table } from '../../table/table.js';
import { COMMON_PEOPLE } from '../feature.js';
import { type InferOptions, inferSchema } from '../infer/infer-schema.js';
import { keysOf, type People, peopleOf } from '../people/people.js';
import { Profile } from '../profile.js';
import { parseSchema, type Schema, type SchemaInput } from '../schema.js';
import { type Compound, FORMS, holdersOf, partNames, takeApart } from './compound.js';

/** How many cells are probed for a form, and how many distinct ones are then read. */
const SAMPLE = { probed: 60, read: 2000 };
/** Parts of parts are followed this deep, and a column has at most this many parts in all. */
const LIMITS = { depth: 6, parts: 200 };

/** The table with its compound columns taken apart, and the schema of that table. */
export async function inferWithParts(real: Table, options: InferOptions): Promise<{ table: Table; schema: Schema }> {
  const input = parseSchema(options.schema ?? {});
  const dropped = [...(input.drop ?? []), ...(options.drop ?? [])];
  const isDropped = (name: string) => [name, ...holdersOf(name, input.compounds)].some((one) => dropped.includes(one));
  const declared = (input.compounds ?? []).filter(({ name }) => !isDropped(name));
  const columns = (input.columns ?? []).filter(({ name }) => !isDropped(name));
  const start = takeApart(real, declared);
  const settled = new Set([
    ...declared.map(({ name }) => name),
    ...columns.flatMap(({ name, kind, format, pattern, detail }) =>
      (kind ?? format ?? pattern ?? detail) ? name : [],
    ),
    ...[input.public, options.public, input.entity, options.entity, input.people, dropped].flat(2),
  ]);
  const open = start.columns.filter((column) => !settled.has(column.name) && formsFor(column).length > 0);

  const inferFor = async (found: readonly Compound[]) => {
    const notes: string[] = [];
    const table = takeApart(start, found);
    // A list's last places have too few rows to show that their items are labels.
    const labels = found
      .flatMap((compound) => (compound.form === 'list' && compound.labels ? partNames(compound) : []))
      .filter((part) => !columns.some(({ name }) => name === part));
    const all = [...declared, ...found];
    const given: SchemaInput = {
      ...input,
      columns: [...columns, ...labels.map((name) => ({ name, kind: 'category' as const }))],
      compounds: all.length > 0 ? all : undefined,
    };
    const schema = await inferSchema(table, { ...options, schema: given, onNote: (note) => notes.push(note) });
    const explained = schema.columns.map((column) => {
      const reason = labels.includes(column.name) ? 'items of a list' : reasonFor(column.name, all);
      return reason ? { ...column, reason } : column;
    });
    return { table, schema: { ...schema, columns: explained }, notes };
  };

  const enough = options.keepRare ? 1 : COMMON_PEOPLE;
  let found = open.length > 0 ? await findCompounds(open, start.names, peopleOf(start), enough) : [];
  let result = await inferFor(found);
  // Who the people are may show only in the parts, and a key or tag of theirs needs five of them.
  if (open.length > 0 && keysOf(result.schema).length > 0) {
    const byRows = JSON.stringify(found);
    found = await findCompounds(open, start.names, peopleOf(result.table, result.schema), enough);
    if (JSON.stringify(found) !== byRows) result = await inferFor(found);
  }
  for (const note of result.notes) options.onNote?.(note);
  return { table: result.table, schema: result.schema };
}

function reasonFor(name: string, compounds: readonly Compound[]): string | undefined {
  const reasons = {
    object: 'objects, learned by their keys',
    list: 'lists, learned by their items',
    units: 'amounts, with each other unit learned by itself',
    birthNumbers: 'birth numbers, learned as a date and a sex',
    zones: 'local times, with their zone learned by itself',
  };
  const compound = compounds.find((one) => one.name === name);
  return compound && reasons[compound.form];
}

/** The forms that some of a column's cells could have. Most columns have none, and cost nothing more. */
function formsFor(column: Column) {
  const { codes, storage } = column;
  if (!['text', 'string', 'json'].includes(storage.type)) return [];
  const entries = entriesOf(column);
  // Entries find the cells of a sparse column, and rows those of one with a long tail.
  const spread = (count: number) =>
    Array.from({ length: Math.min(count, SAMPLE.probed) }, (_, i) =>
      Math.floor((i * count) / Math.min(count, SAMPLE.probed)),
    );
  const cells = [...spread(entries.length), ...spread(codes.length).map((row) => codes[row])].map(
    (code) => entries.at(code) ?? '',
  );
  return Object.values(FORMS).filter(({ probe }) => cells.some((cell) => probe.test(cell.slice(0, 200))));
}

async function findCompounds(columns: readonly Column[], names: readonly string[], people: People, enough: number) {
  const found: Compound[] = [];
  const taken = [...names];
  for (const whole of columns) {
    const room = taken.length + LIMITS.parts;
    const queue = [{ column: whole, depth: 1 }];
    for (const { column, depth } of queue) {
      const compound = await compoundOf(column, people, enough);
      const parts = compound ? partNames(compound) : [];
      const isNamedApart = taken.filter((name) => name === column.name || parts.includes(name)).length === 1;
      if (!compound || !isNamedApart || taken.length + parts.length > room) continue;
      found.push(compound);
      taken.push(...parts);
      const nested = depth < LIMITS.depth ? takeApart(new Table([column]), [compound]).columns.slice(1) : [];
      queue.push(...nested.map((part) => ({ column: part, depth: depth + 1 })));
    }
  }
  return found;
}

async function compoundOf(column: Column, people: People, enough: number): Promise<Compound | undefined> {
  let profile: Profile | undefined;
  for (const form of formsFor(column)) {
    profile ??= new Profile(column, people, SAMPLE.read, enough);
    const settings = await form.find(profile);
    if (settings) return { name: column.name, ...settings, storage: column.storage } as Compound;
  }
  return undefined;
}
