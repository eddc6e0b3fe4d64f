import { InputError } from '../../base/errors.js';
import { reportProgress } from '../../base/task.js';
import { cumulative, indices, sum } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { inferSchema } from '../../schema/infer/infer-schema.js';
import { kindOf } from '../../schema/kinds/index.js';
import type { Rule } from '../../schema/rule.js';
import type { ColumnInput, ColumnSchema, Schema, SchemaInput } from '../../schema/schema.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import { type Column, Table } from '../../table/table.js';
import { cellsLike, outliner } from './outline.js';
import type { PrivateRun } from './people.js';

/** The noise to aim for, as a share of the people, and the most that it may cost. */
const VALUES = { noise: 1 / 1000, mostShare: 0.25 };
const OUTLINES = { noise: 1 / 250, mostShare: 0.12 };
const STAND_IN_ROWS = 400;
const STAND_IN_VALUES = 60;
/** Settings that would describe the made-up cells, not the real ones. */
const ACCIDENTS = ['significantDigits', 'float32', 'firstMonth', 'lastMonth'];

/**
 * The schema of a table with one row for each person, with the `categories`, `range` and `pointMasses` that are known.
 * For columns that `given` does not settle, the common cells and the common outlines of the other cells are released.
 * The usual inference then runs on a table made up from those, and so never sees a real row.
 */
export async function privateSchema(table: Table, given: SchemaInput, privacy: PrivateRun): Promise<Schema> {
  const nextInput = byName(given.columns ?? []);
  const inputs = table.names.map((name) => nextInput(name) ?? { name });
  const columnOf = (place: number, entries: string[]): Column => {
    const { name, storage = { type: 'text' } } = inputs[place];
    return { name, storage, entries, codes: indices(entries.length) };
  };
  const infer = (columns: Column[], schema: SchemaInput) =>
    inferSchema(new Table(columns, { delimiter: table.layout.delimiter }), {
      schema,
      keepRare: true,
      findPeople: false,
    });

  const entity = given.entity ?? null;
  const blank = inputs.map((_, place) => columnOf(place, []));
  const schema = await infer(blank, { ...given, entity });
  const columns = schema.columns.map((column, place) => withFacts(column, inputs[place], []));
  const open = inputs.flatMap((input, place) => (isSettled(input) ? [] : [place]));
  if (open.length === 0) return { ...schema, columns };

  const released = await releaseCells(
    open.map((place) => table.columns[place]),
    privacy,
  );
  const found = await infer(
    open.map((place, i) => columnOf(place, madeUpCells(released[i]))),
    {
      columns: open.map((place) => inputs[place]),
      entity: open.some((place) => inputs[place].name === entity) ? entity : null,
    },
  );
  for (const [i, place] of open.entries()) {
    const kept = Object.entries(found.columns[i]).filter(([key]) => !ACCIDENTS.includes(key) || key in inputs[place]);
    columns[place] = withFacts(Object.fromEntries(kept) as ColumnSchema, inputs[place], [...released[i].values.keys()]);
  }
  return { ...schema, columns };
}

/** Makes a function that hands out the items by name. Those that share one come in order. */
export function byName<Item extends { readonly name: string }>(items: readonly Item[]) {
  const queues = new Map<string, Item[]>();
  for (const item of items) queues.set(item.name, [...(queues.get(item.name) ?? []), item]);
  return (name: string) => queues.get(name)?.shift();
}

function isSettled(input: ColumnInput): boolean {
  const { kind } = input;
  if (kind === undefined) return false;
  const { replaced, ordered } = kindOf({ kind });
  if (!ordered) return replaced || (input.categories ?? input.labels) !== undefined;
  // A column with a version was written out whole, so a precision that it leaves out is unlimited.
  const spelling = input.format ?? input.decimals ?? input.significantDigits ?? input.version;
  return input.range !== undefined && (kind === 'integer' || spelling !== undefined);
}

function withFacts(column: ColumnSchema, { categories, range, pointMasses }: ColumnInput, common: string[]) {
  return { ...column, categories: categories ?? common, range, pointMasses };
}

interface Released {
  readonly values: ReadonlyMap<string, number>;
  readonly outlines: ReadonlyMap<string, number>;
}

async function releaseCells(columns: readonly Column[], { accountant, people, task }: PrivateRun): Promise<Released[]> {
  const counterFor = (purpose: string, { noise, mostShare }: typeof VALUES) => {
    const share = Math.min(accountant.priceOf(columns.length, Math.max(noise * people, 1)), mostShare);
    return accountant.keyCounts(purpose, share, columns.length, COMMON_PEOPLE);
  };
  const valueCounter = counterFor('categories, point masses and spellings of missing cells', VALUES);
  const outlineCounter = counterFor('kinds and formats', OUTLINES);
  const outlineOf = outliner();
  const released: Released[] = [];
  for (const column of columns) {
    const entries = entriesOf(column);
    const cells = Array.from(column.codes, (code) => entries.at(code) ?? '');
    const values = valueCounter.release(cells);
    const others = cells.filter((cell) => !values.has(cell) && !isMissingSpelling(cell));
    released.push({ values, outlines: outlineCounter.release(others.map(outlineOf)) });
    await reportProgress(task, {
      id: 'understanding',
      stage: 'Understanding columns',
      done: released.length,
      total: columns.length,
    });
  }
  return released;
}

/** Cells in the released proportions. Of many values only the commonest stand in, so that they still repeat. */
function madeUpCells({ values, outlines }: Released): string[] {
  const shown = [...values].sort((a, b) => b[1] - a[1]).slice(0, STAND_IN_VALUES);
  const scale = sum([...values.values()]) / sum(shown.map(([, count]) => count));
  const random = new Random('made-up cells');
  const sources = [
    ...shown.map(([value, count]) => ({ weight: count * scale, cellAt: (_: number) => value })),
    ...[...outlines].map(([key, weight]) => ({ weight, cellAt: cellsLike(key, random) })),
  ];
  const totals = cumulative(sources.map(({ weight }) => weight));
  return Array.from({ length: STAND_IN_ROWS }, (_, row) => {
    const place = countAtMost(totals, ((row + 0.5) / STAND_IN_ROWS) * totals[sources.length]) - 1;
    return sources[place]?.cellAt(row) ?? '';
  });
}

/** Readies the rules of a public schema for a private fit, which neither looks for rules nor completes them. */
export function withPublicRules(schema: Schema): Schema {
  const columns = [...schema.columns];
  const rules = schema.rules.map((rule): Rule => {
    if (rule.kind !== 'lookup') return rule;
    if (!rule.pairs) {
      throw new InputError(
        'schema',
        `The lookup of "${rule.column}" in the public schema needs its "pairs", as \`epsilon\` takes none from the table.`,
      );
    }
    // Of a label and its place on a scale, the place is the one to learn, because its order saves much noise.
    const [place, key] = [rule.column, rule.from].map((name) => columns.findIndex((column) => column.name === name));
    const steps = rule.pairs.map(([, value]) => Number(value)).sort((a, b) => a - b);
    const isScale = columns[place]?.kind === 'integer' && steps.every((step, i) => step === steps[0] + i);
    if (!rule.derived || !isScale || columns[key]?.kind !== 'category' || rule.others?.length) return rule;
    columns[place] = { ...columns[place], range: [steps[0], steps[steps.length - 1]] };
    return { ...rule, column: rule.from, from: rule.column, pairs: rule.pairs.map(([label, step]) => [step, label]) };
  });
  return { ...schema, columns, rules, findRules: false };
}
