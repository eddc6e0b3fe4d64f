import { collisionChance, countCodes, indices, sum, take } from '../../math/arrays.js';
import { mix32, Random } from '../../math/random.js';
import { firstEqualRows } from './people.js';

/** A column as the search reads it. */
export interface CodedColumn {
  /** Equal for equal cells, and −1 for a missing one. */
  readonly codes: Int32Array;
  /** How many rows hold each code. */
  readonly counts: Float64Array;
  readonly present: number;
  readonly distinct: number;
}

/** Rows that agree on `key` agree on `steady` too, far beyond chance: they describe one person or thing again. */
export interface Repeat<Column extends CodedColumn> {
  readonly key: readonly Column[];
  readonly steady: readonly Column[];
}

/** Pairs of rows that agree on a key: `first[i]` and `second[i]`. */
interface Twins {
  readonly first: number[];
  readonly second: number[];
  /** One row of each group that has twins. */
  readonly leaders: number[];
}

/** A key with fewer values is a coarse category, whatever it determines. */
export const LEAST_KEY_VALUES = 10;
/** A steady column agrees in this share of the twins that chance would part. Typing errors and moves take the rest. */
const STEADY_AGREEMENT = 0.85;
/** Chance must explain any of the keys tried less than once in e⁹ ≈ 8,000 tables. */
const MARGIN_NATS = 9;
/** One large group, such as the guests who share the id 0, must not outvote the others. */
const TWINS_PER_GROUP = 15;
/** Two groups agree this often in a column that one in twelve differs in. */
const MOST_ALIKE = 0.85;
const SEARCHED_ROWS = 6000;
/** Keys of several columns start from the finest columns, and draw on a few more. */
const COMPOUND = { seeds: 10, columns: 60, size: 5 };

export function codedColumn(codes: Int32Array, size: number): CodedColumn {
  const counts = countCodes(codes, size);
  return { codes, counts, present: sum(counts), distinct: counts.reduce((used, count) => used + Math.sign(count), 0) };
}

/**
 * Finds the keys under which other columns hold still. Where one column is too coarse, as a birth date is among many
 * people, the column that its twins agree on most strikingly joins it, until the twins that are left are true ones.
 */
export function findRepeats<Column extends CodedColumn>(columns: readonly Column[]): Repeat<Column>[] {
  const finestFirst = columns.filter(({ distinct }) => distinct > 1).sort((a, b) => b.distinct - a.distinct);
  const seeds = finestFirst.filter(({ distinct, present }) => distinct >= LEAST_KEY_VALUES && distinct < present);
  const partners = finestFirst.slice(0, COMPOUND.columns);
  const leastNats = (size: number) => MARGIN_NATS + (size + 1) * Math.log(columns.length);
  const singles = seeds.map((seed) => {
    const rows = repeatedRows(seed);
    const others = finestFirst.filter((column) => column !== seed);
    return { key: [seed], rows, steady: steadyColumns(twinsOf(rows, [seed]), others, leastNats(1)) };
  });
  const steadyUnder = new Map(singles.map(({ key, steady }) => [key[0], steady]));

  const compounds = singles.slice(0, COMPOUND.seeds).flatMap(({ key: start, rows, steady: first }) => {
    const repeats: Repeat<Column>[] = [];
    let [key, steady] = [start, first];
    let twins = twinsOf(rows, key);
    while (key.length < COMPOUND.size && !steady.some(isFine)) {
      const next = mostStriking(
        twins,
        partners.filter((column) => !key.includes(column) && !steady.includes(column)),
      );
      if (!next) break;
      key = [...key, next];
      twins = twinsOf(rows, key);
      // What one member gives by itself, as a product gives its name, is no evidence for the group.
      const given = key.flatMap((member) => [member, ...(steadyUnder.get(member) ?? [])]);
      steady = steadyColumns(
        twins,
        partners.filter((column) => !given.includes(column)),
        leastNats(key.length),
      );
      if (steady.length > 0) repeats.push({ key, steady });
    }
    return repeats;
  });
  return [
    ...singles.filter(({ steady }) => steady.length > 0).map(({ key, steady }) => ({ key, steady })),
    ...compounds,
  ];
}

/** Whether any of the columns holds still under the key. */
export function isSteadyUnder(key: readonly CodedColumn[], columns: readonly CodedColumn[]): boolean {
  return steadyColumns(twinsOf(repeatedRows(key[0]), key), columns, MARGIN_NATS).length > 0;
}

export function isFine({ distinct }: CodedColumn): boolean {
  return distinct >= LEAST_KEY_VALUES;
}

/** The rows of some of the values that repeat. They are shuffled, since neighbours in a sorted table are alike. */
function repeatedRows({ codes, counts }: CodedColumn): Uint32Array {
  const repeated = counts.reduce((rows, count) => rows + (count > 1 ? Math.min(count, SEARCHED_ROWS / 4) : 0), 0);
  const threshold = 2 ** 32 * (SEARCHED_ROWS / repeated);
  const rows: number[] = [];
  for (let row = 0; row < codes.length; row++) {
    const count = codes[row] < 0 ? 0 : counts[codes[row]];
    if (count < 2 || mix32(codes[row] + 1) >= threshold) continue;
    if (mix32(row) * count < 2 ** 32 * (SEARCHED_ROWS / 4)) rows.push(row);
  }
  return take(Uint32Array.from(rows), new Random('repeats').choose(rows.length));
}

function twinsOf(rows: Uint32Array, key: readonly CodedColumn[]): Twins {
  const groups = firstEqualRows(key.map(({ codes }) => take(codes, rows)));
  const latest = indices(rows.length);
  const used = new Int32Array(rows.length);
  const twins: Twins = { first: [], second: [], leaders: [] };
  groups.forEach((group, place) => {
    if (group === place || used[group]++ >= TWINS_PER_GROUP) return;
    if (used[group] === 1) twins.leaders.push(rows[group]);
    twins.first.push(rows[latest[group]]);
    twins.second.push(rows[place]);
    latest[group] = place;
  });
  return twins;
}

/** The columns that the twins agree on, provided that together they are as unlikely as `leastNats` says. */
function steadyColumns<Column extends CodedColumn>(twins: Twins, columns: readonly Column[], leastNats: number) {
  const steady = columns.flatMap((column) => {
    // Most columns disagree at once, which keeps a wide table quick.
    const screen = agreement(twins, column, 60);
    if (screen.pairs - screen.agreeing > 3 + (screen.pairs - screen.expected) / 2) return [];
    const { pairs, agreeing, expected, nats } = agreement(twins, column);
    const isSteady = agreeing - expected >= STEADY_AGREEMENT * (pairs - expected) && nats >= MARGIN_NATS / 2;
    return isSteady && variesBetween(twins, column) ? [{ column, nats }] : [];
  });
  return sum(steady.map(({ nats }) => nats)) >= leastNats ? steady.map(({ column }) => column) : [];
}

/**
 * Whether the groups differ from each other in a column. Where a gain rules out a loss, all who have a gain agree on
 * the loss, which says nothing about any of them. A lone group is compared with the table.
 */
function variesBetween({ leaders }: Twins, { codes, counts, present }: CodedColumn): boolean {
  const held = Int32Array.from(leaders, (row) => codes[row]).filter((code) => code >= 0);
  if (held.length < LEAST_KEY_VALUES) return held.every((code) => counts[code] < present / 2);
  return collisionOf(held) <= MOST_ALIKE;
}

/** The chance that two of the cells are equal. */
export function collisionOf(codes: Int32Array): number {
  return collisionChance(countCodes(firstEqualRows([codes]), codes.length));
}

/** The column that the twins agree on most often for what chance gives, if there is one beyond doubt. */
function mostStriking<Column extends CodedColumn>(twins: Twins, columns: readonly Column[]): Column | undefined {
  let best: { column?: Column; lift: number } = { lift: 1 };
  for (const column of columns) {
    const { agreeing, expected } = agreement(twins, column);
    const lift = agreeing / (expected + 1);
    if (lift > best.lift && agreeing - expected >= 2 + 3 * Math.sqrt(expected)) best = { column, lift };
  }
  return best.column;
}

/** `expected` twins would agree if the column had nothing to do with the key, and `nats` is how unlikely these are. */
function agreement({ first, second }: Twins, { codes, counts, present }: CodedColumn, most = first.length) {
  let [pairs, agreeing, expected] = [0, 0, 0];
  for (let i = 0; i < first.length && pairs < most; i++) {
    const code = codes[first[i]];
    const other = codes[second[i]];
    if (code < 0 || other < 0) continue;
    const chance = (counts[code] - 1) / (present - 1);
    pairs++;
    expected += chance;
    if (code !== other) continue;
    agreeing++;
  }
  const nats = agreeing > expected ? agreeing * Math.log(agreeing / expected) : 0;
  return { pairs, agreeing, expected, nats };
}
