import type { Rule, RuleOf } from '../../schema/rule.js';
import type { Resolver, RuleSolver } from '../solver.js';
import type { CellValue } from '../values.js';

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
    return this.sets.getOrInsertComputed(rule, () => new KeySet(report, this.areExhausted));
  }

  /** Frees the keys of rows that were drawn and then dropped: those in `drawn` that are not in `kept`. */
  giveBack(drawn: UsedKeys, kept: UsedKeys): void {
    for (const [rule, { series }] of drawn.sets) {
      for (const { prefix, used } of series.values()) {
        for (const last of used.difference(kept.of(rule).seriesOf(prefix).used)) this.of(rule).delete(prefix, last);
      }
    }
  }
}

/** The keys that share all but their last cell, such as one store's months. */
export interface Series {
  readonly prefix: readonly CellValue[];
  readonly used: Set<CellValue>;
}

export class KeySet {
  readonly series = new Map<string, Series>();
  /** For each column, the values that it has had so far, and how many more rows moves have given each than was drawn. */
  readonly surpluses: Map<CellValue, number>[] = [];
  size = 0;

  constructor(
    private readonly onExhausted?: (count: number) => void,
    public isExhausted = false,
  ) {}

  seriesOf(prefix: readonly CellValue[]): Series {
    return this.series.getOrInsertComputed(prefix.join('\0'), () => ({ prefix, used: new Set() }));
  }

  /** Nothing for a series that no row has had. */
  find(prefix: readonly CellValue[]): Series | undefined {
    return this.series.get(prefix.join('\0'));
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

  delete(prefix: readonly CellValue[], last: CellValue): void {
    if (this.find(prefix)?.used.delete(last)) this.size--;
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
