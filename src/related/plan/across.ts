import { indices } from '../../math/arrays.js';
import { withRules } from '../../rules/discover.js';
import { Field } from '../../rules/fields.js';
import { solverFor } from '../../rules/kinds/index.js';
import type { CellValue } from '../../rules/values.js';
import type { Rule } from '../../schema/rule.js';
import { isMissingSpelling } from '../../table/missing.js';
import { type Column, Table } from '../../table/table.js';
import { mentions } from '../columns.js';
import { OWNER, type Path, type Total } from '../contents.js';
import type { Frame } from '../frame.js';
import { isCopied, isInformative, isOwnership } from '../links.js';
import { movesOf } from '../moves.js';
import { lastCells, totalsOf } from '../totals.js';
import { sampleOf } from './histories.js';
import type { RealTable, RelatedOptions } from './read.js';

/** A copy or a total must hold in this share of the rows, and in so many that chance cannot explain. */
const HOLDS = { share: 0.98, rows: 8 };
/** Rules are searched with at most so many columns of other tables, and so many of the row before. */
const MOST_GIVEN = { far: 20, before: 12 };
/** Products of two columns are tried as totals where a table has at most so many numbers. */
const MOST_FACTORS = 6;
/** These store values, which must not be those of another table's single rows. */
const LISTING: readonly Rule['kind'][] = ['lookup', 'never', 'empty', 'bands'];

/** The paths to a table's ancestors, nearest first, and to the parents that its rows choose as they are drawn. */
function nearPaths(frame: Frame): Path[] {
  const paths: Path[] = [];
  for (let above = frame.beyond(OWNER); above; above = above.beyond(OWNER))
    paths.push([...(paths.at(-1) ?? []), OWNER]);
  const chosen = frame.plan.references.flatMap(({ link, isLate }) => (isLate ? [] : [[link]]));
  return [...paths, ...chosen];
}

/** Finds the columns that repeat a parent's, as an invoice repeats its customer's address. They are not learned. */
export function planInherited({ frame }: RealTable): void {
  const { plan, structure } = frame;
  const rows = sampleOf(indices(frame.rowCount));
  const reserved = [plan.schema.rules, structure.key, structure.order, plan.schema.compounds];
  for (const { name } of plan.schema.columns) {
    if (!frame.columns.has(name) || mentions(reserved, name)) continue;
    const own = frame.cellsAt({ path: [], column: name }, rows);
    const usual = usualCount(own);
    const from = nearPaths(frame)
      .flatMap((path) => {
        const { frame: parent } = frame.reach(path, new Int32Array());
        // The values of a few parents are mostly withheld, so their rows learn them better. Names and keys must not be learned.
        const columns = isInformative(parent)
          ? parent.plan.header
          : parent.fields.filter(({ name, codec }) => codec.replaced && parent.columns.has(name));
        return columns.map(({ name }) => ({ path, column: name }));
      })
      .find((far) => {
        const theirs = frame.cellsAt(far, rows);
        const misses = own.filter((cell, i) => cell !== theirs[i] && !(isBlank(cell) && isBlank(theirs[i]))).length;
        return misses <= (1 - HOLDS.share) * (rows.length - usual) && rows.length - usual >= HOLDS.rows;
      });
    if (!from) continue;
    plan.inherited.push({ name, from });
    frame.values.delete(name);
  }
  const isKept = ({ name }: { name: string }) => !plan.inherited.some((one) => one.name === name);
  plan.schema = { ...plan.schema, columns: plan.schema.columns.filter(isKept) };
  frame.fields = frame.fields.filter(isKept);
}

/** Finds the columns that count or sum up the rows that refer to their row. */
export function planTotals({ frame }: RealTable): void {
  const { frames, structure } = frame.world;
  const rows = indices(frame.rowCount);
  const open = frame.fields.filter(({ name, isNumber }) => isNumber && frame.values.has(name));
  const drawn = [...frames.values()];
  for (const child of drawn.slice(drawn.indexOf(frame) + 1)) {
    for (const [link, { parent }] of child.structure.links.entries()) {
      if (parent !== frame.name || (child.ownerLink !== link && isOwnership(structure, child.name, link))) continue;
      // With one child each, a total is a copy, which the child inherits.
      if (new Set(child.links[link]).size === child.rowCount) continue;
      if (child.ownerLink === link) planLastLabels(frame, child, link);
      for (const candidate of candidateTotals(child, link)) {
        const totals = totalsOf(frame, child, candidate);
        const having = rows.filter((row) => !Number.isNaN(totals[row]));
        if (new Set(Array.from(having, (row) => totals[row])).size < 3 || having.length < HOLDS.rows) continue;
        for (const field of open.filter(({ name }) => !frame.plan.totals.some(({ column }) => column === name))) {
          const values = frame.values.get(field.name) ?? [];
          const isEqual = (row: number) =>
            Math.abs(Number(values[row] ?? Number.NaN) - totals[row]) <= 0.51 * field.step(totals[row]);
          if (having.filter(isEqual).length < HOLDS.share * having.length) continue;
          // The least amount paid for a product is its price, but the amounts follow from the price.
          if (child.ownerLink !== link && /min|max/.test(candidate.how) && !field.clock) continue;
          const none = values.filter((_, row) => Number.isNaN(totals[row]));
          frame.plan.totals.push({ column: field.name, ...candidate, ifNone: ifNone(field, candidate.how, none) });
        }
      }
    }
  }
}

/** Finds the labels that are those of a row's last child, as a patient's status is her last visit's. */
function planLastLabels(frame: Frame, child: Frame, link: number): void {
  const labelsOf = ({ fields, values }: Frame) =>
    fields.filter(({ name, isNumber, codec }) => !isNumber && !codec.replaced && values.has(name));
  for (const { name } of labelsOf(child)) {
    const lasts = lastCells(frame, child, name);
    const having = indices(frame.rowCount).filter((row) => lasts[row] !== undefined);
    const unusual = having.length - usualCount(Array.from(having, (row) => lasts[row]));
    for (const field of unusual < HOLDS.rows ? [] : labelsOf(frame)) {
      const values = frame.values.get(field.name) ?? [];
      if (having.filter((row) => values[row] !== lasts[row]).length > (1 - HOLDS.share) * unusual) continue;
      if (frame.plan.totals.some(({ column }) => column === field.name)) continue;
      const none = values.filter((_, row) => lasts[row] === undefined);
      const total = { column: field.name, table: child.name, link, factors: [name] };
      frame.plan.totals.push({ ...total, how: 'label', ifNone: ifNone(field, 'label', none) });
    }
  }
}

/** How often the commonest cell comes. */
function usualCount(cells: readonly unknown[]): number {
  return Map.groupBy(cells, String)
    .values()
    .reduce((most, { length }) => Math.max(most, length), 0);
}

/** `cells` are those of the real rows without children. */
function ifNone(field: Field, how: Total['how'], cells: readonly CellValue[]): Total['ifNone'] {
  if (cells.length === 0) return /count|sum/.test(how) ? 0 : undefined;
  const [usual] = [...Map.groupBy(cells, (cell) => cell)].find(([, { length }]) => length > cells.length / 2) ?? [];
  if (typeof usual === 'number') return usual === 0 && !field.clock ? 0 : undefined;
  return usual !== undefined && field.isBlank(usual) ? usual : undefined;
}

function candidateTotals(child: Frame, link: number): Omit<Total, 'column' | 'ifNone'>[] {
  const sources = child.plan.inherited.map(({ name, from }) => ({
    name,
    field: child.reach(from.path, new Int32Array()).frame.fields.find((field) => field.name === from.column),
  }));
  const numbers = [...child.fields.map((field) => ({ name: field.name, field })), ...sources].filter(
    ({ field }) => field?.isNumber,
  );
  const amounts = numbers.filter(({ field }) => !field?.clock).map(({ name }) => name);
  const pairs = amounts.length > MOST_FACTORS ? [] : amounts.flatMap((a, i) => amounts.slice(i + 1).map((b) => [a, b]));
  const of = (how: Total['how'], factors: string[]) => ({ table: child.name, link, how, factors });
  const ends = child.ownerLink === link ? (['min', 'max', 'last'] as const) : (['min', 'max'] as const);
  return [
    of('count', []),
    ...pairs.map((factors) => of('sum', factors)),
    ...amounts.flatMap((name) => [of('sum', [name]), of('mean', [name])]),
    // A child that repeats its parent's column has that as its least and its most.
    ...child.fields.flatMap(({ name, isNumber }) => (isNumber ? ends.map((how) => of(how, [name])) : [])),
  ];
}

/** Adds the columns of parents and of the row before as given ones, so that rules can reach them. */
export function planGiven({ frame }: RealTable): void {
  const usable = (of: Frame) =>
    of.fields.filter(({ name, codec }) => of.values.has(name) && !codec.replaced && of.columns.has(name));
  // A declared rule may name a parent's column without its table.
  const isNamed = (name: string) => !frame.columns.has(name) && mentions(frame.plan.schema.rules, name);
  const far = nearPaths(frame).flatMap((path) => {
    const { frame: parent } = frame.reach(path, new Int32Array());
    const via = path[0] === OWNER ? parent.name : frame.structure.links[path[0]].columns.join('+');
    return (isInformative(parent) ? usable(parent) : [])
      .filter(({ name }) => !parent.plan.totals.some(({ column, how }) => column === name && !/min|max/.test(how)))
      .map((field) => ({ field, name: isNamed(field.name) ? field.name : `${via}.${field.name}`, path }));
  });
  const need = ({ name, field }: (typeof far)[number]) => 2 * Number(isNamed(name)) + Number(field.isNumber);
  far.sort((a, b) => need(b) - need(a));
  const before = frame.places.some(Boolean)
    ? usable(frame)
        .filter(({ name }) => name !== frame.structure.order)
        .toSorted((a, b) => Number(a.isNumber) - Number(b.isNumber))
        .map((field) => ({ field, name: `previous ${field.name}`, path: undefined }))
    : [];
  const all = [...far.slice(0, MOST_GIVEN.far), ...before.slice(0, MOST_GIVEN.before)].filter(
    ({ name }, place, list) => !frame.columns.has(name) && list.findIndex((one) => one.name === name) === place,
  );
  frame.plan.given = all.map(({ name, path, field }) => ({ name, path, column: field.name }));
  frame.fields = [...frame.fields, ...all.map(({ name, field }) => new Field({ ...field.schema, name }, field.codec))];
}

/** Finds the table's rules, those that name given columns included, and drops the given columns that nothing needs. */
export async function planRules(real: RealTable, tables: readonly RealTable[], options: RelatedOptions): Promise<void> {
  const { frame } = real;
  const { plan, structure } = frame;
  const moved = [...movesOf(plan), ...plan.balances].map(({ column }) => column);
  const given = plan.given.filter(({ path, column }) => path || !moved.includes(column));
  const isGiven = (name: string) => plan.given.some((one) => one.name === name);
  const isLearned = (name: string) => frame.values.has(name) && !frame.field(name).codec.replaced;
  const keys = [...(structure.key ? [structure.key] : []), ...structure.unique]
    .filter((columns) => columns.every(isLearned))
    .map((columns): Rule => ({ kind: 'unique', columns }));
  const declared = [...new Map([...plan.schema.rules, ...keys].map((rule) => [JSON.stringify(rule), rule])).values()];
  const columns = [...plan.schema.columns, ...given.map(({ name }) => frame.field(name).schema)];
  const table = new Table([...real.table.columns, ...given.map((one) => givenColumn(real, tables, one))]);
  const isOnlyAcross = plan.schema.findRules === false && options.findsAcross === true && isInformative(frame);
  const findRules = isOnlyAcross ? given.length > 0 : plan.schema.findRules;
  const { rules } = await withRules(table, { ...plan.schema, columns, rules: declared, findRules }, options);

  const used = new Set(movesOf(plan).flatMap(({ anchor, after, before }) => [anchor, ...after, ...before]));
  const kept = withGapsInRow(frame, rules).flatMap((rule, index) => {
    const members = solverFor(rule, frame.fields).members.map(({ name }) => name);
    const far = given.filter(({ name }) => members.includes(name));
    if (index >= declared.length && isOnlyAcross && far.length === 0) return [];
    const fitted = index < declared.length ? rule : forGiven(frame, rule, members, far);
    for (const name of fitted ? members : []) used.add(name);
    return fitted ?? [];
  });
  plan.given = plan.given.filter(({ name }) => used.has(name));
  const ownColumns = plan.schema.columns.filter(({ name }) => !isGiven(name));
  plan.schema = {
    ...plan.schema,
    columns: [...ownColumns, ...plan.given.map(({ name }) => frame.field(name).schema)],
    rules: kept,
    findRules: false,
  };
}

/** An end lies at a gap from its row's start, and so cannot also lie at one from the end before. */
function withGapsInRow({ plan }: Frame, rules: readonly Rule[]): Rule[] {
  const orders = rules.filter((rule) => rule.kind === 'order');
  const changed = new Map<Rule, Rule>();
  for (const rule of orders.filter(
    ({ gap, low }) => gap && plan.given.some(({ name, path }) => !path && name === low),
  )) {
    const inRow = orders.find(({ low, high }) =>
      [plan.time?.column, rule.high].every((end) => end === low || end === high),
    );
    if (inRow) changed.set(rule, { ...rule, gap: undefined }).set(inRow, { ...inRow, gap: inRow.gap ?? {} });
  }
  return rules.map((rule) => changed.get(rule) ?? rule);
}

/** A found rule as it applies when the given columns and the time are settled first, or nothing if it does not. */
function forGiven(frame: Frame, rule: Rule, members: string[], given: Frame['plan']['given']): Rule | undefined {
  const { time, balances, hasHistories } = frame.plan;
  const settled = [...given.map(({ name }) => name), time?.column, ...balances.map(({ column }) => column)];
  if (members.every((name) => settled.includes(name))) return undefined;
  if (rule.kind === 'unique') return frame.beyond(OWNER) ? undefined : rule;
  if (rule.kind === 'lookup' && (hasHistories || given.length > 0)) rule = { ...rule, derived: undefined };
  if (given.length === 0) return rule;
  const isOthers = ({ path }: (typeof given)[number]) =>
    path !== undefined && path[0] !== OWNER && !isCopied(frame.reach(path, new Int32Array()).frame.structure);
  if (rule.kind === 'oneHot' || (LISTING.includes(rule.kind) && given.some(isOthers))) return undefined;
  // The generator's recall does more for a column that repeats itself.
  const isOwnPast = given.some(({ path, column }) => !path && members.includes(column));
  if (rule.kind === 'copy' && isOwnPast) return undefined;
  // What cannot follow another column's last value is nearly always implied by the rules within a row.
  if (rule.kind === 'never' && !isOwnPast && given.some(({ path }) => !path)) return undefined;
  if (rule.kind !== 'sum' && rule.kind !== 'product') return rule;
  return { ...rule, limits: rule.limits?.filter(([name]) => !given.some((one) => one.name === name)) };
}

function givenColumn(
  { frame }: RealTable,
  tables: readonly RealTable[],
  given: Frame['plan']['given'][number],
): Column {
  const all = indices(frame.rowCount);
  const reached = given.path ? frame.reach(given.path, all) : { frame, rows: frame.before(all) };
  const source = tables.find((one) => one.frame === reached.frame)?.table.column(given.column);
  const { storage, entries, codes } = source as Column;
  return {
    name: given.name,
    storage,
    entries: [...entries, null],
    codes: Uint32Array.from(reached.rows, (row) => (row < 0 ? entries.length : codes[row])),
  };
}

function isBlank(cell: string | null | undefined): boolean {
  return isMissingSpelling(cell ?? null);
}
