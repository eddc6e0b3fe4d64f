import { Random } from '../../math/random.js';
import type { Rule } from '../../schema/rule.js';
import { solverFor } from '../kinds/index.js';
import { KNOWN, RepairColumn } from '../repair-column.js';
import type { Regions } from './proposals.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

/** Whether one row's cell in a column may go with another row's cell in a second. */
type Test = (row: number, other: number) => boolean;

/** How many made-up rows inside a region are tried, and how many cells of a third column for each. */
const PROBES = 100;
const BRIDGES = 20;

/** The rules between two columns so far, which tell how much a further region would add. */
export class PairRules {
  private readonly tests = new Map<SampleColumn, Map<SampleColumn, Test[]>>();
  /** Columns that are empty together, or hold their placeholders together, share one set. */
  private readonly companions = new Map<SampleColumn, Set<SampleColumn>>();
  private readonly random = new Random('pair rules');

  constructor(
    private readonly sample: RuleSearchSample,
    rules: readonly Rule[],
  ) {
    for (const rule of rules) {
      const { members, bind } = solverFor(rule, sample.fields);
      if (members.length !== 2 || rule.kind === 'copy' || rule.kind === 'unique') continue;
      const [x, y] = members.map((field) => sample.columns.find((column) => column.field === field));
      if (!x || !y) continue;
      if (rule.kind === 'empty') {
        const all = this.companionsOf(x).union(this.companionsOf(y));
        for (const column of all) this.companions.set(column, all);
      }
      const [first, second] = members.map((field) => new RepairColumn(field, [null], Uint8Array.of(KNOWN)));
      const step = bind([first, second], { random: this.random });
      this.link(x, y, (row, other) => {
        [first.values[0], second.values[0]] = [x.cell(row), y.cell(other)];
        return step.holds?.(0) !== false;
      });
    }
  }

  add({ regions: [[a, b]], contains }: Regions): void {
    this.link(a.column, b.column, (row, other) => !contains(row, other));
  }

  /**
   * The share of a proposal that no rule forbids: neither one on its two columns or their companions, nor two that
   * meet in a third.
   */
  shareAllowed({ regions, contains }: Regions): number {
    const { random, sample } = this;
    const [[{ column: x }, { column: y }]] = regions;
    const [fromX, fromY] = [this.tests.get(x), this.tests.get(y)];
    const thirds = [...(fromX?.keys() ?? [])].filter((third) => fromY?.has(third));
    const direct = [...this.companionsOf(x)].flatMap((from) =>
      [...this.companionsOf(y)].flatMap((to) => this.tests.get(from)?.get(to) ?? []),
    );
    if (thirds.length + direct.length === 0) return 1;

    const allows = (from: typeof fromX, to: SampleColumn, row: number, other: number) =>
      from?.get(to)?.every((test) => test(row, other)) ?? true;
    const isAllowed = (row: number, other: number) =>
      direct.every((test) => test(row, other)) &&
      thirds.every((third) => {
        let [fitsX, fitsY, fitsEmpty] = [false, false, false];
        for (let i = 0; i < BRIDGES; i++) {
          const bridge = i === 0 ? row : i === 1 ? other : random.integer(sample.rows);
          const [withX, withY] = [allows(fromX, third, row, bridge), allows(fromY, third, other, bridge)];
          if (third.cell(bridge) === null) fitsEmpty ||= withX && withY;
          else if (withX && withY) return true;
          else [fitsX, fitsY] = [fitsX || withX, fitsY || withY];
        }
        // An empty cell passes most rules, so it only counts where one side needs it.
        return fitsEmpty && !(fitsX && fitsY);
      });
    const next = (from: number, test: (row: number) => boolean) => {
      for (let i = 0; i < sample.rows; i++) if (test((from + i) % sample.rows)) return (from + i) % sample.rows;
      return from;
    };
    let allowed = 0;
    for (let probe = 0; probe < PROBES; probe++) {
      const row = next(random.integer(sample.rows), regions[probe % regions.length][0].has);
      if (
        isAllowed(
          row,
          next(random.integer(sample.rows), (other) => contains(row, other)),
        )
      )
        allowed++;
    }
    return allowed / PROBES;
  }

  private companionsOf(column: SampleColumn): Set<SampleColumn> {
    return this.companions.get(column) ?? new Set([column]);
  }

  private link(x: SampleColumn, y: SampleColumn, test: Test): void {
    const flipped: Test = (row, other) => test(other, row);
    for (const [from, to, one] of [
      [x, y, test],
      [y, x, flipped],
    ] as const) {
      const partners = this.tests.get(from) ?? new Map<SampleColumn, Test[]>();
      this.tests.set(from, partners.set(to, [...(partners.get(to) ?? []), one]));
    }
  }
}
