import type { Random } from '../math/random.js';
import type { Allowed, Feature } from '../schema/feature.js';
import type { Rule } from '../schema/rule.js';
import type { Field } from './fields.js';
import type { RepairColumn } from './repair-column.js';
import type { CellValue } from './values.js';

/** A rule tied to the columns of a schema. Wherever a list of cells or sets is passed, it follows `members`. */
export interface RuleSolver {
  readonly rule: Rule;
  /** The column that the rule computes by preference comes first. */
  readonly members: readonly Field[];
  /** Set where the first member is not learned, but follows from the second. */
  readonly derive?: (keys: readonly CellValue[]) => Feature;
  /** A further feature for generators to learn. */
  readonly extra?: (members: readonly (readonly CellValue[])[]) => Feature;
  /** Set where no member is learned, and all follow from `extra`. */
  readonly expand?: (extra: Feature) => Feature[];
  /** What conditions on the members imply for `extra`. */
  narrowExtra?(allowed: readonly Allowed[]): Allowed;
  /** For a rule that only forbids: values of each member to try when no other row has one that fits. */
  readonly fallbacks?: readonly (readonly CellValue[])[];
  /** What conditions on some members imply for the others. */
  narrow?(allowed: readonly Allowed[]): readonly (Allowed | undefined)[];
  bind(members: readonly RepairColumn[], context: RepairContext): RepairStep;
}

export interface RepairContext {
  readonly random: Random;
  /** What was drawn for the solver's `extra`. */
  readonly extra?: Feature;
  /** Whether values may be exchanged between rows to keep a column's distribution. */
  readonly evenOut?: boolean;
}

/** A solver bound to the columns of one block. */
export interface RepairStep {
  /** Before drawing: settles a cell that the known ones decide, and tells whether it did. */
  deduce?(row: number): boolean;
  /** Runs once for the block, before anything else. */
  prepare?(): void;
  /** Uses the extra feature on a row, before any repair. */
  applyGap?(row: number): void;
  /** Mends what it can by trading values between rows. Runs before each round of repairs, if columns are evened out. Gives the columns that changed. */
  exchange?(): Iterable<RepairColumn>;
  /** True also where the rule says nothing about the row. */
  holds?(row: number): boolean;
  /** A quick test of the rows that might trade their `moved` cells with another. */
  screen?(moved: readonly RepairColumn[]): TradeScreen;
  /** Changes cells so that the rule holds, if it can. Other rules may break by it. */
  repair?(row: number): void;
}

/** Judges donors by their cells when it first saw them, so one that has changed since may be misjudged. */
export interface TradeScreen {
  /** Names the row that wants to trade. With `mustMend` both rows must end up right, and otherwise no worse. */
  ask(row: number, mustMend: boolean): void;
  passes(donor: number): boolean;
}

/** A step with the columns that it reads. */
export interface BoundStep {
  readonly members: readonly RepairColumn[];
  readonly step: RepairStep;
}

/** Gives the field with a name, or refuses the rule. */
export interface Resolver {
  field(name: string): Field;
  refuse(cause: string): Error;
}
