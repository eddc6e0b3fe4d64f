import { countAtMost } from '../../math/sorting.js';
import type { Rule, RuleOf } from '../../schema/rule.js';
import type { RepairColumn } from '../repair-column.js';
import type { RowEditor } from '../row-editor.js';
import type { Resolver, RuleSolver } from '../solver.js';
import { type CellValue, compareValues } from '../values.js';

/** A row keeps its key once so many unused ones have each broken another rule. */
const MOST_REFUSALS = 40;
/** How many other rows are compared to find a similar one. */
const DONORS = 48;
/** No more keys are remembered than this, which bounds the memory of an endless run. */
const MOST_KEYS = 10_000_000;

/** A key of several columns. The last of them changes first, and `makeUnique` does that. */
export function uniqueSolver(rule: RuleOf<'unique'>, { field, refuse }: Resolver): RuleSolver {
  const members = rule.columns.map(field);
  const replaced = members.find(({ codec }) => codec.replaced);
  if (replaced) throw refuse(`"${replaced.name}" is replaced by stand-ins, which never repeat`);
  return {
    rule,
    members,
    bind(columns) {
      const isFirst = new KeySet().addRows(columns.map(({ values }) => values));
      return { holds: (row) => isFirst[row] };
    },
  };
}

/** The keys that a run of blocks has used, for each rule. */
export class UsedKeys {
  private readonly sets = new Map<Rule, KeySet>();

  /** `onExhausted` is called when a rule has no unused key left. With `areExhausted`, none has from the start. */
  constructor(
    private readonly onExhausted?: (columns: readonly string[], count: number) => void,
    private readonly areExhausted = false,
  ) {}

  /** Whether later blocks still depend on the keys of earlier ones. */
  get areInUse(): boolean {
    return !this.areExhausted && (this.sets.size === 0 || [...this.sets.values()].some((set) => !set.isExhausted));
  }

  of(rule: Rule): KeySet {
    const report = (count: number) => rule.kind === 'unique' && this.onExhausted?.(rule.columns, count);
    const set = this.sets.get(rule) ?? new KeySet(report, this.areExhausted);
    this.sets.set(rule, set);
    return set;
  }
}

/** The keys that share all but their last cell, such as one store's months. */
interface Series {
  readonly prefix: readonly CellValue[];
  readonly used: Set<CellValue>;
}

class KeySet {
  readonly series = new Map<string, Series>();
  /** The values that the last column has had so far. */
  readonly lasts = new Set<CellValue>();
  size = 0;

  constructor(
    private readonly onExhausted?: (count: number) => void,
    public isExhausted = false,
  ) {}

  seriesOf(prefix: readonly CellValue[]): Series {
    const name = prefix.join('\0');
    let series = this.series.get(name);
    if (!series) {
      series = { prefix, used: new Set() };
      this.series.set(name, series);
    }
    return series;
  }

  /** Tells whether the key is new. One with an empty cell always is. */
  add(key: readonly CellValue[]): boolean {
    if (key.includes(null)) return true;
    const [{ used }, last] = [this.seriesOf(key.slice(0, -1)), key[key.length - 1]];
    if (used.has(last)) return false;
    this.size++;
    used.add(last);
    return true;
  }

  addRows(columns: readonly (readonly CellValue[])[]): boolean[] {
    return columns[0].map((_, row) => this.add(columns.map((values) => values[row] ?? null)));
  }

  exhaust(): void {
    this.isExhausted = true;
    this.series.clear();
    this.onExhausted?.(this.size);
  }
}

/**
 * Gives each row that repeats a key the nearest unused one: first by its last cell, and when that series is full, in
 * the series of a similar row. When all are used, the remaining rows keep theirs.
 */
export function makeUnique(columns: readonly RepairColumn[], keys: KeySet, editor: RowEditor): void {
  const [leading, last] = [columns.slice(0, -1), columns[columns.length - 1]];
  const size = last.values.length;
  const keyIn = (row: number) => columns.map(({ values }) => values[row]);
  const repeated = [...last.values.keys()].filter(
    (row) => columns.some(({ fixed }) => !fixed[row]) && !keys.add(keyIn(row)),
  );
  for (const value of [...last.values, ...last.knownLabels]) if (!last.field.isBlank(value)) keys.lasts.add(value);
  if (keys.size > MOST_KEYS) keys.exhaust();
  if (repeated.length === 0 || keys.isExhausted) return;
  if (leading.length === 1) for (const label of leading[0].knownLabels) keys.seriesOf([label]);
  const values = [...keys.lasts].filter(last.allows);
  const numbers = Float64Array.from(values.filter((value) => typeof value === 'number')).sort();
  const labels = values.filter((value) => typeof value !== 'number').sort(compareValues);

  const similarRows = (row: number) =>
    Array.from({ length: DONORS }, () => editor.random.integer(size))
      .map((other) => ({ other, distance: editor.distance(row, other) }))
      .sort((a, b) => a.distance - b.distance)
      .map(({ other }) => other);

  function* seriesFor(row: number): Generator<Series> {
    yield keys.seriesOf(keyIn(row).slice(0, -1));
    for (const other of similarRows(row)) yield keys.seriesOf(keyIn(other).slice(0, -1));
    yield* keys.series.values();
  }

  function* valuesFor(row: number): Generator<CellValue> {
    const own = last.values[row];
    yield own;
    if (last.fixed[row]) return;
    if (typeof own === 'number') yield* nearestFirst(numbers, own, editor.random.bits() < 0);
    else yield* [...similarRows(row).map((other) => last.values[other]), ...labels];
  }

  // A series whose remaining keys break other rules, such as the 30th of February, is not tried for other series' rows.
  const closed = new Set<Series>();
  const move = (row: number): 'moved' | 'refused' | 'exhausted' => {
    let refusals = 0;
    let isOwn = true;
    for (const series of seriesFor(row)) {
      const { prefix, used } = series;
      const isOpen = (isOwn || !closed.has(series)) && (used.size < values.length || last.isRestricted);
      isOwn = false;
      if (
        !isOpen ||
        !leading.every((cells, i) =>
          cells.fixed[row] ? cells.values[row] === prefix[i] : prefix[i] !== null && cells.allows(prefix[i]),
        )
      )
        continue;
      for (const value of valuesFor(row)) {
        if (used.has(value) || value === null) continue;
        if (editor.trySetting(row, columns, [...prefix, value], true))
          return keys.add(keyIn(row)) ? 'moved' : 'refused';
        if (++refusals % MOST_REFUSALS === 0) break;
      }
      if (!last.fixed[row]) closed.add(series);
      if (refusals >= MOST_REFUSALS * DONORS) return 'refused';
    }
    return 'exhausted';
  };
  if (repeated.some((row) => move(row) === 'exhausted' && columns.every(({ fixed }) => !fixed[row]))) keys.exhaust();
}

function* nearestFirst(sorted: Float64Array, value: number, isUpFirst: boolean): Generator<number> {
  let above = countAtMost(sorted, value);
  let below = above - (sorted[above - 1] === value ? 2 : 1);
  for (let isUp = isUpFirst; below >= 0 || above < sorted.length; isUp = !isUp) {
    if (isUp && above < sorted.length) yield sorted[above++];
    if (!isUp && below >= 0) yield sorted[below--];
  }
}
