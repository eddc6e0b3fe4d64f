import type { RepairColumn } from './repair-column.js';
import type { BoundRule, RowEditor } from './row-editor.js';
import type { TradeScreen } from './solver.js';

/** Finds rows whose cells in some columns would take another row out of a region. */
export class Donors {
  /** The rules about the columns that can judge a trade quickly. */
  private screens?: Map<BoundRule, TradeScreen>;

  constructor(
    readonly columns: readonly RepairColumn[],
    private readonly editor: RowEditor,
  ) {}

  /**
   * Gives a function that finds the next donor for a `row` that breaks the `rule`, or −1 once `most` rows were asked.
   * In a trade the donor must keep the rule too, and neither row may enter another region.
   */
  search(rule: BoundRule, row: number, isTrade: boolean, most: number): () => number {
    const { columns } = this;
    const { random } = this.editor;
    const size = columns[0].values.length;
    const moved = columns.filter((column) => rule.members.includes(column));
    const screens = isTrade ? this.screensFor(rule, row) : [];
    let left = Math.min(most, isTrade ? size : 2 * size);
    // Rows that trade were drawn in no order, so neighbours are as good as any, and quicker to read.
    let donor = isTrade ? random.integer(size) : 0;
    return () => {
      while (left-- > 0) {
        donor = isTrade ? (donor + 1 < size ? donor + 1 : 0) : random.integer(size);
        let passed = 0;
        while (passed < screens.length && screens[passed].passes(donor)) passed++;
        if (passed < screens.length || (isTrade && isFixed(columns, donor))) continue;
        if (isFixed(moved, donor) || helps(rule, moved, row, donor, isTrade)) return donor;
      }
      return -1;
    };
  }

  /** The broken rule goes first, since it turns most rows down. */
  private screensFor(broken: BoundRule, row: number): TradeScreen[] {
    const { columns, editor } = this;
    this.screens ??= new Map(
      editor.rulesAbout(columns).flatMap((rule) => (rule.step.screen ? [[rule, rule.step.screen(columns)]] : [])),
    );
    const screens: TradeScreen[] = [];
    for (const [rule, screen] of this.screens) {
      screen.ask(row, rule === broken);
      if (rule === broken) screens.unshift(screen);
      else screens.push(screen);
    }
    return screens;
  }
}

function isFixed(columns: readonly RepairColumn[], row: number): boolean {
  for (const { fixed } of columns) if (fixed[row]) return true;
  return false;
}

function helps({ step }: BoundRule, moved: readonly RepairColumn[], row: number, donor: number, isTrade: boolean) {
  swap(moved, row, donor);
  const holds = step.holds?.(row) === true && (!isTrade || step.holds?.(donor) === true);
  swap(moved, row, donor);
  return holds;
}

function swap(columns: readonly RepairColumn[], a: number, b: number): void {
  for (const { values } of columns) {
    const own = values[a];
    values[a] = values[b];
    values[b] = own;
  }
}
