import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import { contextOf } from '../infer/conventions.js';
import { type Decision, decideKind } from '../infer/infer-kind.js';
import type { Hint } from '../name-hints.js';
import { peopleOf } from '../people/people.js';
import { Profile } from '../profile.js';
import { keyTexts } from './joins.js';
import { says } from './names.js';
import type { Link } from './structure.js';

/** Distinct values enough to tell a column's kind. */
const SAMPLED_VALUES = 300;

/** A table as the search for keys sees it. */
export interface SurveyedTable {
  readonly name: string;
  readonly table: Table;
  readonly columns: readonly SurveyedColumn[];
}

/** A table with its key and its links. */
export interface LinkedTable extends SurveyedTable {
  key?: string[];
  links: Link[];
}

/** Reads every column once, for its kind and its distinct values. */
export async function surveyTables(database: Database, task: TaskOptions): Promise<SurveyedTable[]> {
  const surveyed: SurveyedTable[] = [];
  for (const [name, table] of database.tables) {
    const people = peopleOf(table);
    // No cell leaves this search, so even a table of three rows is read for what it is.
    const profiles = [...new Set(table.names)].map((one) => new Profile(table.column(one), people, SAMPLED_VALUES, 1));
    const context = contextOf(
      table,
      profiles,
      profiles.map(() => ({})),
    );
    const columns: SurveyedColumn[] = [];
    for (const profile of profiles) {
      columns.push(new SurveyedColumn(name, profile, await decideKind(profile, context), table));
      const progress = { stage: 'Finding keys', done: surveyed.length, total: database.tables.size };
      await reportProgress(task, { id: 'understanding', ...progress });
    }
    surveyed.push({ name, table, columns });
  }
  return surveyed;
}

/** Files have stray rows: a key may be empty or repeated in this share of them. */
export const STRAY_KEYS = 0.02;

export class SurveyedColumn {
  readonly name: string;
  /** The distinct values as keys, and how many rows have each. */
  readonly values: string[];
  readonly counts: number[] = [];
  /** For each row its place in `values`, or −1. */
  readonly codes: Int32Array;
  readonly present: number = 0;
  /** The values in ascending order, if all are whole numbers. */
  readonly integers: Float64Array | undefined;

  constructor(
    readonly tableName: string,
    readonly profile: Profile,
    readonly decision: Decision,
    table: Table,
  ) {
    this.name = profile.column.name;
    const places = new Map<string, number>();
    this.codes = new Int32Array(table.rowCount).fill(-1);
    for (const [row, key] of keyTexts(table, [this.name]).entries()) {
      if (key === undefined) continue;
      const code = places.getOrInsert(key, places.size);
      this.codes[row] = code;
      this.counts[code] = (this.counts[code] ?? 0) + 1;
      this.present++;
    }
    this.values = [...places.keys()];
    const areIntegers = this.values.every((value) => /^-?\d+$/.test(value));
    this.integers = areIntegers ? Float64Array.from(this.values, Number).sort() : undefined;
  }

  get rows(): number {
    return this.codes.length;
  }

  get isDate(): boolean {
    return this.decision.kind === 'date' || this.decision.kind === 'timestamp';
  }

  /** Whether no value comes twice. Some rows may have none. */
  get isDistinct(): boolean {
    return this.values.length === this.present;
  }

  /** Whether each row has a value of its own, but for a few stray ones. */
  get namesRows(): boolean {
    return this.rows > 0 && this.values.length >= Math.min((1 - STRAY_KEYS) * this.rows, Math.max(this.rows - 1, 10));
  }

  /** Whether the cells are of a sort that keys are: no dates, fractions or prose. */
  get couldBeKey(): boolean {
    const { kind } = this.decision;
    if (this.isDate || this.values.length === 0) return false;
    return this.integers !== undefined || !['decimal', 'time', 'duration', 'text'].includes(kind);
  }

  /** Whether its name says that it counts or measures something. */
  get isAmount(): boolean {
    return this.says('measure', 'count', 'trait', 'ofThing', 'coordinate') && !this.says('plainId');
  }

  /** The chance that two rows agree. */
  get collision(): number {
    return this.counts.reduce((total, count) => total + (count / this.present) ** 2, 0);
  }

  says(...hints: Hint[]): boolean {
    return says(this.name, ...hints);
  }
}

export function columnsNamed({ columns }: SurveyedTable, names: readonly string[]): SurveyedColumn[] {
  return names.flatMap((name) => columns.filter((column) => column.name === name));
}
