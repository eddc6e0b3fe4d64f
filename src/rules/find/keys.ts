import { argmax, collisionChance, sum } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { People } from '../../schema/people/people.js';
import type { JointLookup } from '../../schema/rule.js';
import { compareValues } from '../values.js';
import type { AdoptedRules } from './adopted.js';
import { isSignificant, toleratedBreaches } from './evidence.js';
import { inOrderOfChange } from './key-order.js';
import { commonPairs, determines } from './lookups.js';
import { ANY_CELLS, BLANK, type RuleSearchSample, SampleColumn } from './search-sample.js';
import { TwinTable } from './twin-table.js';

const MOST_COLUMNS = 4;
/** How many cells the screen may read for keys of each size, how many keys are scanned in full, and how many are then checked. */
const SCREENED_CELLS = 2_500_000;
const MOST_SCANS = 100;
const MOST_CHECKS = 30;
/** A key is only worth a look if chance would repeat it this often. */
const LEAST_REPEATS = 16;
/** The share of rows whose keys are common enough to list: to adopt a look-up from two columns, and to draw no other keys or adopt a longer one. */
const COVERAGE = { least: 0.5, listedOnly: 0.8 };

/** Adopts sets of columns that no two rows share, and those that determine another column together. */
export function findKeys(sample: RuleSearchSample, adopted: AdoptedRules, keepRare: boolean): void {
  const columns = sample.columns.filter(
    ({ field, name, values }) => !field.codec.replaced && !adopted.derived.has(name) && values.length > 1,
  );
  const collisions = new Map(columns.map((column) => [column, collisionChance(column.counts)]));
  const targets = columns
    .filter(({ name, isCommon }) => !adopted.decided.has(name) && isCommon.filter(Boolean).length > 1)
    .map((column) => ({ column, top: argmax(column.counts) }));
  const uniques = adopted.rules.flatMap((rule) => (rule.kind === 'unique' ? [rule.columns] : []));
  const table = new TwinTable();
  let checks = 0;

  for (let size = 2; size <= MOST_COLUMNS; size++) {
    const found: { key: SampleColumn[]; column: SampleColumn }[] = [];
    let cells = 0;
    for (const key of nearestSets(columns, size)) {
      cells += size;
      if (cells > SCREENED_CELLS) break;
      const collision = key.reduce((product, column) => product * (collisions.get(column) ?? 0), 1);
      if ((collision * sample.rows ** 2) / 2 < LEAST_REPEATS) continue;
      const { twins, rows } = table.twinsOf(key, collision);
      cells += rows * size + 8 * targets.length;
      const names = key.map(({ name }) => name);
      if (uniques.some((known) => known.every((name) => names.includes(name)))) continue;
      if (twins.length <= 4 && checks++ < MOST_CHECKS && isUnique(sample, key, collision)) {
        uniques.push(names);
        adopted.add({ kind: 'unique', columns: inOrderOfChange(key, sample, adopted).map(({ name }) => name) });
      }
      for (const { column, top } of targets) {
        if (!mayDetermine(twins, column, top) || key.includes(column)) continue;
        if (!names.some((name) => adopted.areTied(name, column.name))) found.push({ key, column });
      }
    }
    // A distance and an origin also give the destination. The finest column is the one that the others determine.
    found.sort((a, b) => b.column.values.length - a.column.values.length);
    for (const { key, column } of found.slice(0, MOST_SCANS)) {
      const from = key.map(({ name }) => name);
      if (adopted.decided.has(column.name) || from.some((name) => adopted.areTied(name, column.name))) continue;
      if (adopted.implies([column.name, ...from]) || !beatsItsParts(sample, table, key, column)) continue;
      if (checks++ >= MOST_CHECKS || !determines(sample, joined(key, sample.people), column)) continue;
      const coverage = size === 2 ? COVERAGE.least : COVERAGE.listedOnly;
      const rule = completeJointLookup({ kind: 'lookup', column: column.name, from }, sample, keepRare, coverage);
      if (rule.pairs?.length) adopted.add(rule);
    }
  }
}

/** Lists the combinations that enough people hold in the whole table; none if they cover less than `leastShare` of it. */
export function completeJointLookup(
  rule: JointLookup,
  sample: RuleSearchSample,
  keepRare: boolean,
  leastShare = 0,
): JointLookup {
  if (rule.pairs && (keepRare || !sample.hasPersonKeys)) return rule;
  const people = sample.allPeople;
  const [column, ...keys] = [rule.column, ...rule.from].map((name) => sample.whole(sample.column(name).field));
  const key = joined(keys, people);
  const firstRows = new Int32Array(key.values.length);
  for (let row = key.codes.length - 1; row >= 0; row--) if (key.codes[row] !== BLANK) firstRows[key.codes[row]] = row;
  const spelled = (codes: readonly number[]) =>
    keys.map((one) => one.field.spell(codes.map((code) => one.cell(firstRows[code]))));
  if (rule.pairs) {
    // As with a single key, combinations that five rows hold but not five people are taken out.
    const own = [...key.values.keys()].filter((code) => key.counts[code] >= COMMON_PEOPLE && !key.isCommon[code]);
    const texts = spelled(own);
    const barred = new Set(own.map((_, k) => JSON.stringify(texts.map((cells) => cells[k]))));
    return { ...rule, pairs: rule.pairs.filter((pair) => !barred.has(JSON.stringify(pair.slice(0, -1)))) };
  }
  const { usual, listed } = commonPairs(key, column, people, keepRare);
  const share = sum(listed.map((code) => key.counts[code])) / key.present;
  const texts = [...spelled(listed), column.field.spell(listed.map((code) => column.values[usual[code]]))];
  const pairs = listed
    .map((_, k) => texts.map((cells) => cells[k]))
    .sort((a, b) => compareValues(a.join('\0'), b.join('\0')));
  const { listedOnly = share >= COVERAGE.listedOnly } = rule;
  return { ...rule, pairs: share >= leastShare ? pairs : [], listedOnly };
}

/** Every set of so many columns, those that stand closest together first. */
function* nearestSets<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  function* between(chosen: Item[], first: number, last: number): Generator<Item[]> {
    if (chosen.length === size - 1) yield [...chosen, items[last]];
    else for (let next = first; next < last; next++) yield* between([...chosen, items[next]], next + 1, last);
  }
  for (let span = size - 1; span < items.length; span++) {
    for (let first = 0; first + span < items.length; first++) yield* between([items[first]], first + 1, first + span);
  }
}

/** Whether twins nearly always agree in a column, and not only on its most frequent value. */
function mayDetermine(twins: readonly number[], { codes }: SampleColumn, top: number): boolean {
  let [differing, varying] = [0, 0];
  for (let i = 0; i < twins.length; i += 2) {
    const [a, b] = [codes[twins[i]], codes[twins[i + 1]]];
    if (a === BLANK || b === BLANK) continue;
    if (a !== b && ++differing > 2) return false;
    if (a === b && a !== top) varying++;
  }
  return varying >= 4 + 6 * differing;
}

/** Several columns as one, which is empty where any of them is. */
function joined(key: readonly SampleColumn[], people: People): SampleColumn {
  const cells = new Float64Array(key[0].codes.length);
  for (const { codes, values } of key) {
    for (let row = 0; row < cells.length; row++)
      cells[row] = codes[row] === BLANK ? Number.NaN : cells[row] * values.length + codes[row];
  }
  return new SampleColumn(key[0].field, { ...ANY_CELLS, values: cells }, people);
}

function isUnique(sample: RuleSearchSample, key: readonly SampleColumn[], collision: number): boolean {
  const { present: rows, values } = joined(key, sample.people);
  // The share of rows that would repeat an earlier key, were the columns unrelated.
  const chance = 1 + Math.expm1(-rows * collision) / (rows * collision);
  const evidence = { rows, breaches: rows - values.length, chance };
  // Amounts that hardly repeat make nearly any set unique, and are no key.
  const repeats = (column: SampleColumn) =>
    column.values.length <= (column.field.isNumber && !column.field.clock ? 0.35 : 0.8) * column.present;
  return key.every(repeats) && isSignificant(sample, key, evidence);
}

/** Whether rows with the same key agree in a column far more often than those that share only a part of it. */
function beatsItsParts(sample: RuleSearchSample, table: TwinTable, key: readonly SampleColumn[], column: SampleColumn) {
  const { rows, breaches: differing } = table.disagreement(key, column, true);
  // A typing error differs from the row before it and from the one after.
  const breaches = Math.floor(differing / 2);
  if (breaches > toleratedBreaches(rows) || rows < (COVERAGE.least / 2) * column.present) return false;
  const parts = key.map((_, left) => table.disagreement(key.toSpliced(left, 1), column, false));
  const chance = Math.min(...parts.map((part) => part.breaches / part.rows));
  return isSignificant(sample, [...key, column], { rows, breaches, chance });
}
