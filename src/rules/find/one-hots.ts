import { indices, sum } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { AdoptedRules } from './adopted.js';
import { isSignificant, toleratedBreaches } from './evidence.js';
import { BLANK, type RuleSearchSample, type SampleColumn } from './search-sample.js';

/** A column with two states, and the rows in which it is on. */
interface Flag {
  readonly column: SampleColumn;
  readonly on: string;
  readonly off: string | null;
  readonly rows: Uint32Array;
}

/** Overlaps that chance would give a flag with the rest of its group: for a neighbouring column, and for any other. */
const LEAST_OVERLAP = { adjacent: 3, apart: 14 };
/** A flag may overlap its group in this share of the rows that chance would give. */
const OVERLAP_SHARE = 0.03;

/** Adopts groups of flags of which exactly one, or at most one, is on. */
export function findOneHots(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const taken = new Set(adopted.rules.flatMap((rule) => (rule.kind === 'oneHot' ? rule.columns : [])));
  const bySpelling = new Map<string, Flag[]>();
  for (const flag of sample.columns.flatMap(flagsOf)) {
    const spelling = JSON.stringify([flag.on, flag.off]);
    bySpelling.get(spelling)?.push(flag) ?? bySpelling.set(spelling, [flag]);
  }
  // Complete groups go first, so that a stray flag beside one does not take some of its columns.
  for (const mustBeComplete of [true, false]) {
    for (const flags of bySpelling.values()) {
      for (const [first, flag] of flags.entries()) {
        if (taken.has(flag.column.name)) continue;
        const grown = growGroup(
          flags.slice(first).filter(({ column }) => !taken.has(column.name)),
          sample.rows,
        );
        const group = mustBeComplete ? grown : withoutStrays(grown, sample.rows);
        const counts = group.length > 1 && countsOf(group, sample.rows);
        if (!counts || (mustBeComplete && !counts.isComplete)) continue;
        // Two flags that are each other's opposite are a look-up.
        if (group.length === 2 && counts.isComplete) continue;
        const columns = group.map(({ column }) => column);
        const evidence = { rows: sample.rows, breaches: counts.several, chance: chanceOfSeveral(group, sample.rows) };
        if (!isSignificant(sample, columns, evidence)) continue;
        // Two flags that exclude each other are more often an empty region than the levels of one category.
        const isApart = sample.columns.indexOf(columns[1]) !== sample.columns.indexOf(columns[0]) + 1;
        if (group.length === 2 && (isApart || counts.several > 0.01 * evidence.chance * sample.rows)) continue;
        adopted.add({
          kind: 'oneHot',
          columns: columns.map(({ name }) => name),
          on: flag.on,
          off: flag.off,
          ...(!counts.isComplete && { orNone: true }),
          ...(counts.partlyEmpty < COMMON_PEOPLE && { derived: true }),
        });
        for (const { name } of columns) taken.add(name);
      }
    }
  }
}

/** A column that is 1 or 0 gives one flag; one with other labels gives a flag for each, and one with a single mark is off where empty. */
function flagsOf(column: SampleColumn): Flag[] {
  const { field, values, codes, blanks } = column;
  if (field.codec.replaced || field.clock || values.length > 2 || values.length + Math.min(blanks, 1) < 2) return [];
  const texts = field.spell(values);
  const labels = 'labels' in field.schema && field.schema.kind === 'boolean' ? field.schema.labels : undefined;
  const isNumeric = values.every((value) => field.toNumber(value) === 0 || field.toNumber(value) === 1);
  return values.flatMap((value, code) => {
    const isOn = isNumeric
      ? field.toNumber(value) === 1
      : labels
        ? value === labels[1]
        : column.isCommon.every(Boolean);
    if (!isOn) return [];
    return {
      column,
      on: texts[code],
      off: texts[1 - code] ?? null,
      rows: indices(codes.length).filter((row) => codes[row] === code),
    };
  });
}

/** The first flag, and each later one that is hardly ever on together with those before it. */
function growGroup(flags: readonly Flag[], size: number): Flag[] {
  const isCovered = new Uint8Array(size);
  const group: Flag[] = [];
  let covered = 0;
  for (const [place, flag] of flags.entries()) {
    const { rows } = flag;
    const expected = (rows.length * covered) / size;
    if (place > 0 && flags[place - 1] !== group.at(-1) && expected < LEAST_OVERLAP.apart) continue;
    let overlap = 0;
    const most = Math.min(OVERLAP_SHARE * expected + Number(rows.length >= 30), toleratedBreaches(size));
    for (let i = 0; i < rows.length && overlap <= most; i++) overlap += isCovered[rows[i]];
    if (overlap > most) continue;
    group.push(flag);
    for (const row of rows) isCovered[row] = 1;
    covered += rows.length - overlap;
  }
  return group;
}

/** Drops rare flags from the ends of a group: they may keep clear of it by chance. */
function withoutStrays(group: readonly Flag[], size: number): Flag[] {
  const total = sum(group.map(({ rows }) => rows.length));
  const isMember = ({ rows }: Flag) => (rows.length * (total - rows.length)) / size >= LEAST_OVERLAP.adjacent;
  return group.slice(Math.max(0, group.findIndex(isMember)), group.findLastIndex(isMember) + 1);
}

function countsOf(group: readonly Flag[], size: number) {
  const [lit, empty] = [new Uint16Array(size), new Uint16Array(size)];
  for (const { rows, column, off } of group) {
    for (const row of rows) lit[row]++;
    if (off !== null && column.blanks > 0)
      for (let row = 0; row < size; row++) empty[row] += Number(column.codes[row] === BLANK);
  }
  const none = lit.filter((count, row) => count === 0 && empty[row] === 0).length;
  const filled = empty.filter((count) => count === 0).length;
  return {
    several: lit.filter((count) => count > 1).length,
    // Rows without a flag are typing errors if they are few, and otherwise a level without a column.
    isComplete: filled >= size / 20 && none < Math.max(COMMON_PEOPLE, toleratedBreaches(filled) / 2),
    partlyEmpty: empty.filter((count) => count > 0 && count < group.length).length,
  };
}

/** The share of rows in which two or more unrelated flags would be on. */
function chanceOfSeveral(group: readonly Flag[], size: number): number {
  let [none, one] = [1, 0];
  for (const { rows } of group) {
    const share = rows.length / size;
    [none, one] = [none * (1 - share), one * (1 - share) + none * share];
  }
  return 1 - none - one;
}
