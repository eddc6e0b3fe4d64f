import { argmax, recoded, rowsWhere, sum } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { RuleOf } from '../../schema/rule.js';
import { termsOf } from '../kinds/arithmetic.js';
import type { AdoptedRules } from './adopted.js';
import { Reachability } from './adopted.js';
import { bandsOf, canBeCut } from './bands.js';
import { diversity, hasTooManyBreaches, isSignificant, MIN_CHANCE_RATIO } from './evidence.js';
import { BLANK, type RuleSearchSample, type SampleColumn } from './search-sample.js';

type Empty = RuleOf<'empty'>;
type Test = Pick<Empty, 'is' | 'isNot' | 'below' | 'atLeast'>;

/** The rows in which a column is empty, or holds a value that may stand for that, such as 0. */
interface State {
  readonly column: SampleColumn;
  /** Absent for the empty cell. */
  readonly value?: string;
  /** 1 in those rows, else 0; `BLANK` for an empty cell in a column that has such a value. */
  readonly flags: Int32Array;
  readonly on: Uint32Array;
  readonly off: Uint32Array;
}

const SCREENED_ROWS = 100;
const MOST_LISTED = 20;
/** A value may stand for an empty cell if it is 0, a number in this share of the rows, or one of so few labels. */
const HEAP_SHARE = 0.02;
const FEW_LABELS = 8;
/** Zeros often go together without any rule behind it, so they must do so more strictly than empty cells. */
const VALUE_CHANCE_RATIO = 40;

/** Adopts cells that are empty, or hold one value, exactly when another column has certain values. */
export function findEmpties(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const columns = sample.columns.filter(({ name }) => !adopted.derived.has(name));
  const states = columns.flatMap(statesOf);
  const found = columns.flatMap((when) => {
    const groups = groupsOf(when);
    const tallies = new Int32Array(2 * (when.values.length + 1));
    return states.flatMap((state) => {
      const mayBeCut = state.value === undefined && canBeCut(when) && isSeparated(state, when);
      const mayBeListed = mayDecide(state, groups, tallies);
      return state.column !== when && (mayBeCut || mayBeListed) ? [{ state, when, groups, mayBeCut }] : [];
    });
  });

  // Columns that are all empty together follow the simplest among them, so that all their rules name one column.
  const rank = (when: SampleColumn) => (when.blanks > 0 ? sample.rows : 0) + when.values.length;
  found.sort((a, b) => rank(a.when) - rank(b.when));
  const follows = new Reachability();
  const settled = new Set<string>();
  const note = ({ column, value, when }: Pick<Empty, 'column' | 'value' | 'when'>) => {
    settled.add(JSON.stringify([column, value]));
    follows.add(when, column);
  };
  for (const rule of adopted.rules) {
    if (rule.kind === 'empty') note(rule);
    if ((rule.kind !== 'sum' && rule.kind !== 'product') || rule.blanks !== 'spread') continue;
    for (const when of termsOf(rule).keys()) note({ column: rule.column, when });
  }
  // A single value of a column without empty cells is the likeliest cause, so those go first.
  for (const isFirstPass of [true, false]) {
    for (const { state, when, groups, mayBeCut } of found) {
      const { column, value } = state;
      if (isFirstPass && when.blanks > 0) break;
      if (settled.has(JSON.stringify([column.name, value])) || follows.has(column.name, when.name)) continue;
      if (value !== undefined && adopted.areTied(column.name, when.name)) continue;
      let test = listedTest(sample, state, when, groups);
      if ((test?.is ?? test?.isNot)?.length !== 1) {
        if (isFirstPass || value !== undefined) continue;
        test = (mayBeCut && cutTest(sample, state, when)) || test;
      }
      if (!test) continue;
      const rule: Empty = {
        kind: 'empty',
        column: column.name,
        ...(value !== undefined && { value }),
        when: when.name,
        ...test,
      };
      note(rule);
      adopted.add(rule);
    }
  }
}

function statesOf(column: SampleColumn): State[] {
  const { field, values, counts, isCommon, codes } = column;
  const top = argmax(counts);
  const labels = values.length <= FEW_LABELS ? [...values.keys()] : [];
  const isHeap = (code: number) => values[code] === 0 || (code === top && counts[top] >= HEAP_SHARE * codes.length);
  const heaps = field.isNumber ? [...values.keys()].filter(isHeap) : labels;
  return [BLANK, ...(values.length > 2 ? heaps.filter((code) => isCommon[code]) : [])].flatMap((code) => {
    if ((code === BLANK ? column.blanks : counts[code]) < COMMON_PEOPLE) return [];
    const ofValues = new Int32Array(values.length);
    if (code !== BLANK) ofValues[code] = 1;
    const flags = recoded(codes, ofValues, code === BLANK ? 1 : BLANK);
    const [on, off] = [1, 0].map((flag) => rowsWhere(flags.length, (row) => flags[row] === flag));
    const value = code === BLANK ? undefined : field.spell([values[code]])[0];
    return off.length >= COMMON_PEOPLE ? [{ column, value, flags, on, off }] : [];
  });
}

/** A column's codes, with all rare values in one group after the others. */
function groupsOf({ codes, isCommon, values }: SampleColumn): Int32Array {
  return recoded(codes, new Int32Array(isCommon.map((common, code) => (common ? code : values.length))), BLANK);
}

/** Whether the groups met in the first rows of the two sides hardly overlap. Leaves `tallies` at zero again. */
function mayDecide({ on, off }: State, groups: Int32Array, tallies: Int32Array): boolean {
  const count = Math.min(SCREENED_ROWS, on.length, off.length);
  let [i, overlap] = [0, 0];
  for (; i < count && !hasTooManyBreaches(2 * i, overlap); i++) {
    const [a, b] = [2 * groups[on[i]], 2 * groups[off[i]]];
    if (a >= 0 && tallies[a]++ < tallies[a + 1]) overlap++;
    if (b >= 0 && tallies[b + 1]++ < tallies[b]) overlap++;
  }
  const passes = i === count && overlap * 4 <= count;
  while (i-- > 0) {
    if (groups[on[i]] >= 0) tallies[2 * groups[on[i]]] = 0;
    if (groups[off[i]] >= 0) tallies[2 * groups[off[i]] + 1] = 0;
  }
  return passes;
}

/** Whether one side's numbers are nearly always above the other's. */
function isSeparated({ on, off }: State, { numbers }: SampleColumn): boolean {
  let [above, below] = [0, 0];
  for (let i = 0; i < Math.min(SCREENED_ROWS, on.length, off.length); i++) {
    const difference = numbers[on[i]] - numbers[off[i]];
    if (difference >= 0) above++;
    if (difference <= 0) below++;
    if (hasTooManyBreaches(2 * i, Math.min(above, below))) return false;
  }
  return true;
}

function listedTest(
  sample: RuleSearchSample,
  { column, value, on, off }: State,
  when: SampleColumn,
  groups: Int32Array,
): Test | undefined {
  const rare = when.values.length;
  const blank = rare + 1;
  const [ons, offs] = [on, off].map((rows) => {
    const counts = new Float64Array(rare + 2);
    for (const row of rows) counts[groups[row] === BLANK ? blank : groups[row]]++;
    return counts;
  });
  // Empty cells in `when` are ignored unless they all fall on one side.
  if (
    Math.max(ons[blank], offs[blank]) < Math.max(COMMON_PEOPLE, MIN_CHANCE_RATIO * Math.min(ons[blank], offs[blank]))
  ) {
    ons[blank] = 0;
    offs[blank] = 0;
  }
  const exceptions = ons.map((count, group) => Math.min(count, offs[group]));
  if (exceptions.some((count, group) => count >= COMMON_PEOPLE && count > 0.1 * (ons[group] + offs[group])))
    return undefined;
  const side = (mine: Float64Array, theirs: Float64Array) =>
    [...mine.keys()].filter((group) => mine[group] > theirs[group]);
  const [onGroups, offGroups] = [side(ons, offs), side(offs, ons)];
  const isPositive =
    !onGroups.includes(rare) && (offGroups.includes(rare) || onGroups.length <= Math.max(1, offGroups.length));
  const listed = isPositive ? onGroups : offGroups;
  const chanceRatio = value === undefined ? MIN_CHANCE_RATIO : VALUE_CHANCE_RATIO;
  const [breaches, sizes] = [sum(exceptions), [sum(ons), sum(offs)]];
  if (listed.length === 0 || listed.length > MOST_LISTED || breaches * chanceRatio > Math.min(...sizes))
    return undefined;
  const evidence = { rows: sum(sizes), breaches, chance: diversity(sizes) };
  if (!isSignificant(sample, [column, when], evidence, (onGroups.length + offGroups.length) ** listed.length))
    return undefined;
  const texts = when.field.spell(listed.filter((group) => group !== blank).map((group) => when.values[group])).sort();
  const cells = listed.includes(blank) ? [...texts, null] : texts;
  return isPositive ? { is: cells } : { isNot: cells };
}

function cutTest(sample: RuleSearchSample, { column, flags }: State, when: SampleColumn): Test | undefined {
  const bands = bandsOf(sample, when, column, flags, 2);
  return bands && (bands.codes[0] === 1 ? { below: bands.cuts[0] } : { atLeast: bands.cuts[0] });
}
