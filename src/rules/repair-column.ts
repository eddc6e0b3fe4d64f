import type { Random } from '../math/random.js';
import { argsort, countAtMost, sortedNumbers } from '../math/sorting.js';
import type { Allowed, Feature } from '../schema/feature.js';
import type { Field } from './fields.js';
import { Ranks } from './ranks.js';
import { type CellValue, countBelow, tester, valueAt } from './values.js';

/** How many other rows are tried for a value to borrow. Each vain search for a cell halves it, as such cells keep asking. */
const DONORS = { most: 2048, halvings: 6 };
/** What it costs, in ranks from 0 to 1, to give up a value that many rows share for one that none has. */
const FREQUENT_VALUE_COST = 0.5;
/** A column is fine if it has a different number for this share of its rows. */
const FINE_SHARE = 0.2;

/** Whether a cell may change. A cell is locked while formulas that share it are solved in turn. */
export const FREE = 0;
export const KNOWN = 1;
export const LOCKED = 2;

/** One column of one block, while rules are being enforced on it. */
export class RepairColumn {
  /** The cells before any rule changed them. They stand for the column's distribution. */
  readonly drawn: readonly CellValue[];
  /** Whether a value meets the conditions on the column. */
  readonly allows: (value: CellValue) => boolean;
  /** Tests that a new value must pass for the sake of the columns that this one determines. */
  readonly guards: ((value: CellValue, row: number) => boolean)[] = [];
  readonly isRestricted: boolean;
  readonly hasKnownCells: boolean;
  /** Rules would rather change another column than one that a look-up or a formula ties down. */
  isDependent = false;
  isInFormula = false;
  /** Set where a learned gap ties the column to another, row by row. */
  hasGap = false;
  /** How often the current row's cell was changed. */
  moves = 0;
  private vainSearches?: Uint8Array;
  private ascending?: Float64Array;
  private byDrawn?: Uint32Array;
  private ranked?: Ranks;
  private labels?: Map<number, CellValue>;

  constructor(
    readonly field: Field,
    readonly values: CellValue[],
    /** `FREE`, `KNOWN` or `LOCKED` for each cell. */
    readonly fixed: Uint8Array = new Uint8Array(values.length),
    allowed?: Allowed,
    /** What the generator drew, which has no real cell in it even when imputing. */
    readonly generated?: Feature,
  ) {
    this.drawn = values.slice();
    this.hasKnownCells = fixed.includes(KNOWN);
    this.isRestricted = allowed !== undefined;
    this.allows = allowed ? tester(allowed) : () => true;
  }

  /** The extra cost of changing the current row's cell: rules prefer cells that no other rule depends on. */
  get changePenalty(): number {
    return this.moves + Number(this.isInFormula) + 2 * Number(this.isDependent);
  }

  get sorted(): Float64Array {
    this.ascending ??= sortedNumbers(this.numbers(this.drawn));
    return this.ascending;
  }

  /** The rows in the order of their drawn numbers, and then those that were drawn without one. */
  get drawnOrder(): Uint32Array {
    this.byDrawn ??= argsort(this.numbers(this.drawn).map((number) => (Number.isNaN(number) ? Infinity : number)));
    return this.byDrawn;
  }

  get ranks(): Ranks {
    this.ranked ??= new Ranks(this.sorted);
    return this.ranked;
  }

  /** Whether the drawn numbers are mostly unlike each other, as measurements are and list prices are not. */
  get isFine(): boolean {
    return this.field.isNumber && this.ranks.distinct > FINE_SHARE * this.sorted.length;
  }

  /** Every label that the generator can draw. */
  get knownLabels(): readonly string[] {
    return (this.generated?.kind === 'number' ? this.generated.words : this.generated)?.labels ?? [];
  }

  isBlank(row: number): boolean {
    return this.field.isBlank(this.values[row]);
  }

  number(row: number): number {
    return this.field.toNumber(this.values[row]);
  }

  /** `number` for every row. */
  numbers(cells: readonly CellValue[] = this.values): Float64Array {
    const numbers = new Float64Array(cells.length);
    for (let row = 0; row < cells.length; row++) numbers[row] = this.field.toNumber(cells[row]);
    return numbers;
  }

  /** The column's value for a number: rounded, or the label that spells it. */
  nearest(number: number): CellValue | undefined {
    if (!Number.isFinite(number)) return undefined;
    if (this.field.isNumber) return this.field.round(number);
    this.labels ??= new Map([...new Set(this.drawn)].map((label) => [this.field.toNumber(label), label]));
    return this.labels.get(Math.round(number));
  }

  accepts(row: number, value: CellValue): boolean {
    if (this.fixed[row] || (this.isRestricted && !this.allows(value))) return false;
    for (const guard of this.guards) if (!guard(value, row)) return false;
    return true;
  }

  /** Changes a cell if it may take the value, and tells whether it did. */
  move(row: number, value: CellValue | undefined): boolean {
    if (value === undefined || !this.accepts(row, value)) return false;
    this.values[row] = value;
    this.moves++;
    return true;
  }

  /** Makes a cell known before anything is drawn, and tells whether it was unknown. */
  settle(row: number, value: CellValue | undefined): boolean {
    if (this.fixed[row] || !this.move(row, value)) return false;
    this.fixed[row] = KNOWN;
    return true;
  }

  /** What a row may lend to another. A known cell is somebody's own, so the generator's value stands in for it. */
  lent(row: number): CellValue {
    return this.fixed[row] === KNOWN && this.generated ? valueAt(this.generated, row) : this.drawn[row];
  }

  /** Gives a cell the value of some other row that passes a test, which keeps the column's distribution. */
  borrow(row: number, test: (value: CellValue) => boolean, random: Random): boolean {
    if (this.fixed[row]) return false;
    const { drawn } = this;
    const start = random.integer(drawn.length);
    const halvings = this.vainSearches?.[row] ?? 0;
    for (let i = 0; i < Math.min(drawn.length, DONORS.most >> halvings); i++) {
      const value = this.lent((start + i) % drawn.length);
      if (test(value) && this.move(row, value)) return true;
    }
    this.vainSearches ??= new Uint8Array(drawn.length);
    this.vainSearches[row] = Math.min(halvings + 1, DONORS.halvings);
    return false;
  }

  /** The most frequent drawn number within `tolerance` of one, if any is. */
  commonestNear(number: number, tolerance: number): number | undefined {
    const { sorted } = this;
    let [best, most] = [undefined as number | undefined, 0];
    for (let rank = countBelow(sorted, number - tolerance); sorted[rank] <= number + tolerance;) {
      const end = countAtMost(sorted, sorted[rank]);
      if (end - rank > most) [best, most] = [sorted[rank], end - rank];
      rank = end;
    }
    return best;
  }

  spans(number: number): boolean {
    return this.sorted[0] <= number && number <= this.sorted[this.sorted.length - 1];
  }

  /** How much a change disturbs the column's distribution. */
  cost(from: number, to: number): number {
    const { ranks } = this;
    const start = ranks.placeOf(from);
    const end = ranks.placeOf(to);
    const distance = Math.abs(ranks.rankOf(from, start) - ranks.rankOf(to, end));
    return ranks.countAt(start) > 8 * ranks.countAt(end) + 3 ? distance + FREQUENT_VALUE_COST : distance;
  }
}
