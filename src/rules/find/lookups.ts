import { countCodes, mean, sum } from '../../math/arrays.js';
import { quantile } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { type People, peoplePerCode } from '../../schema/people/people.js';
import type { SingleLookup } from '../../schema/rule.js';
import { datePart, isWorded, LookupTable } from '../kinds/lookup.js';
import { type CellValue, compareValues } from '../values.js';
import type { AdoptedRules } from './adopted.js';
import { diversity, hasTooManyBreaches, isSignificant, MIN_CHANCE_RATIO, toleratedBreaches } from './evidence.js';
import { BLANK, type RuleSearchSample, SampleColumn } from './search-sample.js';

/** A column, or a part of a date, that may determine others. */
interface Key {
  readonly column: SampleColumn;
  readonly part?: SingleLookup['part'];
  /** Pairs of rows with the same key, one after the other. */
  readonly twins: number[];
}

const SCREENED_TWINS = 300;
/** Rare values in under this share of the rows are never drawn. */
const NEGLIGIBLE_SHARE = 0.01;
/** Rare numbers borrow the value of a listed one, and may be wrong in this share of the rows. */
const MISSED_SHARE = 0.05;

/** Adopts columns that another determines, leaving out what follows from a chain of such rules. */
export function findLookups(sample: RuleSearchSample, adopted: AdoptedRules, keepRare: boolean): void {
  const columns = sample.columns.filter((column) => !column.field.codec.replaced && commonValues(column) > 1);
  const results = new Set(adopted.formulas.map(([result]) => result));
  const keys = columns.filter(({ name }) => !results.has(name)).map((column) => keyOf(column));
  keys.push(...sample.columns.flatMap((column) => partsOf(column, sample)));
  const sizes = new Map(
    [...columns, ...keys.map(({ column }) => column)].map((column) => [column, commonValues(column)]),
  );
  const sizeOf = (column: SampleColumn) => sizes.get(column) ?? 0;
  const screened = keys.flatMap((key) =>
    columns.filter((column) => mayDetermine(key, column)).map((column) => ({ key, column })),
  );
  const twins = new Set(adopted.derived);

  const adopt = (key: Key, column: SampleColumn, oneToOne: boolean) => {
    const from = key.column;
    if (twins.has(from.name) || twins.has(column.name) || adopted.areTied(from.name, column.name)) return;
    // Every number that is zero along with a column would otherwise count as one more key of it.
    if (from.field.isNumber && !oneToOne && adopted.decided.has(column.name)) return;
    if (!determines(sample, from, column) || (oneToOne && !determines(sample, column, from))) return;
    const draft: SingleLookup = {
      kind: 'lookup',
      column: column.name,
      from: from.name,
      ...(key.part && { part: key.part }),
    };
    const listed = completeLookup(draft, sample, keepRare);
    const rule =
      listed.pairs?.length && (oneToOne ? asOneToOne(listed, from, column) : withRareNumbers(listed, key, column));
    if (!rule) return;
    adopted.add(rule);
    if (oneToOne) twins.add(column.name);
  };

  const mutual = screened.filter(
    ({ key, column }) => !key.part && Math.abs(sizeOf(key.column) - sizeOf(column)) <= 1 + sizeOf(column) / 20,
  );
  for (const { key, column } of mutual.sort((a, b) => keyRank(a.key.column) - keyRank(b.key.column)))
    adopt(key, column, true);
  screened.sort((a, b) => sizeOf(a.key.column) - sizeOf(b.key.column) || sizeOf(b.column) - sizeOf(a.column));
  for (const { key, column } of screened) adopt(key, column, false);
}

/** Lists the pairs that enough people hold in the whole table. */
export function completeLookup(rule: SingleLookup, sample: RuleSearchSample, keepRare: boolean): SingleLookup {
  if (rule.pairs) return rule;
  const people = sample.allPeople;
  const [from, to] = [rule.from, rule.column].map((name) => sample.column(name).field);
  const [whole, column] = [sample.whole(from), sample.whole(to)];
  const key = rule.part ? new SampleColumn(from, partOf(whole.cells, rule.part, from.unit), people) : whole;
  const { usual, listed } = commonPairs(key, column, people, keepRare);
  listed.sort((a, b) => compareValues(key.values[a], key.values[b]));
  const keyValues = listed.map((code) => key.values[code]);
  const keyTexts = rule.part ? keyValues.map(String) : from.spell(keyValues);
  const valueTexts = to.spell(listed.map((code) => column.values[usual[code]]));
  const paired = new Set(listed.map((code) => usual[code]));
  const others = from.isNumber ? [] : column.values.filter((_, code) => column.isCommon[code] && !paired.has(code));
  return {
    ...rule,
    pairs: keyTexts.map((text, i) => [text, valueTexts[i]]),
    ...(others.length > 0 && { others: to.spell(others.sort(compareValues)) }),
  };
}

/** The usual code of `column` for each key, and the keys that enough people hold together with it. */
export function commonPairs(key: SampleColumn, column: SampleColumn, people: People, keepRare: boolean) {
  const usual = majorities(key, column);
  const agreeing = key.codes.map((code, row) =>
    column.codes[row] !== BLANK && usual[code] === column.codes[row] ? code : BLANK,
  );
  const holders = peoplePerCode(agreeing, usual.length, people);
  return { usual, listed: [...usual.keys()].filter((code) => holders[code] >= (keepRare ? 1 : COMMON_PEOPLE)) };
}

/**
 * A schema that was inferred without knowing the people may list their values: keys with five rows, but not five
 * people. Those pairs are taken out, and nothing is returned if no others are left.
 */
export function withoutPrivatePairs(rule: SingleLookup, sample: RuleSearchSample): SingleLookup | undefined {
  const { field } = sample.column(rule.from);
  if (rule.part || !sample.hasPersonKeys) return rule;
  const own = sample.ownValues(field);
  const keys = field.read(rule.pairs?.map(([text]) => text) ?? []);
  const pairs = rule.pairs?.filter((_, i) => !own.has(keys[i]));
  if (pairs?.length === keys.length) return rule;
  return pairs?.length ? { ...rule, pairs, others: undefined } : undefined;
}

function keyOf(column: SampleColumn, part?: SingleLookup['part']): Key {
  const lastRows = new Int32Array(column.values.length).fill(-1);
  const used = new Int32Array(column.values.length);
  // One value that fills most rows, such as 0, must not fill the screen.
  const most = Math.max(SCREENED_TWINS / 10, SCREENED_TWINS / column.values.length);
  const twins: number[] = [];
  for (let row = 0; row < column.codes.length && twins.length < 2 * SCREENED_TWINS; row++) {
    const code = column.codes[row];
    if (code === BLANK || used[code] >= most) continue;
    if (lastRows[code] >= 0) {
      twins.push(lastRows[code], row);
      used[code]++;
    }
    lastRows[code] = lastRows[code] < 0 ? row : -1;
  }
  return { column, part, twins };
}

function partsOf({ field, numbers }: SampleColumn, { people }: RuleSearchSample): Key[] {
  if (!field.isDate) return [];
  const dates = Array.from(numbers, (value) => (Number.isNaN(value) ? null : value));
  return (['year', 'month', 'day', 'weekday', 'hour'] as const)
    .map((part) => keyOf(new SampleColumn(field, partOf(dates, part, field.unit), people), part))
    .filter(({ column }) => column.values.length > 1);
}

function partOf(cells: CellValue[], part: NonNullable<SingleLookup['part']>, unit: number): CellValue[] {
  return cells.map((cell) => (typeof cell === 'number' ? datePart(part, cell * unit) : null));
}

function mayDetermine({ column: key, twins }: Key, { codes, field }: SampleColumn): boolean {
  let [differing, varying] = [0, 0];
  for (let i = 0; i < twins.length; i += 2) {
    const [a, b] = [codes[twins[i]], codes[twins[i + 1]]];
    if (a === BLANK || b === BLANK) continue;
    if (a !== b && hasTooManyBreaches(i, ++differing)) return false;
    if (a === b && a !== codes[twins[0]]) varying++;
  }
  return field !== key.field && varying > differing;
}

export function determines(sample: RuleSearchSample, key: SampleColumn, column: SampleColumn): boolean {
  const usual = majorities(key, column);
  const both = key.codes.map((code, row) => (column.codes[row] === BLANK ? BLANK : code));
  const sizes = countCodes(both, usual.length);
  const exceptions = countCodes(
    both.map((code, row) => (usual[code] === column.codes[row] ? BLANK : code)),
    usual.length,
  );
  // A key that often goes with a second value is a fact about the table, not a typing error.
  if (exceptions.some((count, code) => count >= COMMON_PEOPLE && count > 0.1 * sizes[code])) return false;
  // The first row with each key could have any value, so only the further ones are evidence.
  const repeats = new Float64Array(column.values.length);
  sizes.forEach((size, code) => {
    if (size > 0) repeats[usual[code]] += size - 1;
  });
  const [rows, breaches] = [sum(repeats), sum(exceptions)];
  if (breaches * MIN_CHANCE_RATIO > rows - repeats.reduce((a, b) => Math.max(a, b))) return false;
  return isSignificant(sample, [key, column], { rows, breaches, chance: diversity(repeats) });
}

/** For each key, the code that over half of its rows have, if there is one (Boyer and Moore's vote). */
function majorities(key: SampleColumn, column: SampleColumn): Int32Array {
  const leaders = new Int32Array(key.values.length).fill(BLANK);
  const leads = new Int32Array(key.values.length);
  for (let row = 0; row < key.codes.length; row++) {
    const [own, vote] = [key.codes[row], column.codes[row]];
    if (own === BLANK || vote === BLANK) continue;
    if (leads[own] === 0) leaders[own] = vote;
    leads[own] += leaders[own] === vote ? 1 : -1;
  }
  return leaders;
}

/** Twin columns need only one feature, provided that they are empty together and rare values can be made up. */
function asOneToOne(
  { others: _, ...rule }: SingleLookup,
  key: SampleColumn,
  column: SampleColumn,
): SingleLookup | undefined {
  const listed = new Set(key.field.read(rule.pairs?.map(([text]) => text) ?? []));
  const unlisted = sum(key.counts.filter((_, code) => !listed.has(key.values[code])));
  if (unlisted >= NEGLIGIBLE_SHARE * key.present && (column.field.isNumber || !isWorded(column.values)))
    return undefined;
  const apart = key.codes.filter((code, row) => (code === BLANK) !== (column.codes[row] === BLANK)).length;
  return { ...rule, oneToOne: true, ...(apart < COMMON_PEOPLE && { derived: true }) };
}

/** A rule on a number is kept only if its pairs also predict the rows with rare numbers. */
function withRareNumbers(
  rule: SingleLookup,
  { column: key, part }: Key,
  column: SampleColumn,
): SingleLookup | undefined {
  if (part || !key.field.isNumber) return rule;
  const slack = column.field.isNumber ? 1e-4 * (quantile(column.sorted, 0.9) - quantile(column.sorted, 0.1)) : 0;
  const missesOf = (variant: SingleLookup) => {
    const table = new LookupTable(variant, column.field, key.field);
    return key.codes.filter((code, row) => {
      if (code === BLANK || column.codes[row] === BLANK) return false;
      const value = table.valueFor(key.values[code]) ?? null;
      return (
        value !== column.cell(row) && !(typeof value === 'number' && Math.abs(value - column.numbers[row]) <= slack)
      );
    }).length;
  };
  const line = { ...rule, interpolate: true };
  const [plainMisses, lineMisses] = [missesOf(rule), missesOf(line)];
  const unusual = column.present - column.counts.reduce((a, b) => Math.max(a, b));
  if (Math.min(plainMisses, lineMisses) > Math.max(toleratedBreaches(column.present), MISSED_SHARE * unusual))
    return undefined;
  return lineMisses < plainMisses / 2 ? line : rule;
}

function commonValues({ isCommon }: SampleColumn): number {
  return isCommon.filter(Boolean).length;
}

/** Of twin columns, labels are learned rather than numbers, and short labels (codes) rather than long ones (names). */
function keyRank({ field, values, isCommon }: SampleColumn): number {
  return field.isNumber
    ? Number.MAX_SAFE_INTEGER
    : mean(values.filter((_, code) => isCommon[code]).map((value) => String(value).length));
}
