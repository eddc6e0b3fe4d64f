import type { TableStructure } from '../../schema/related/structure.js';
import type { Metric } from '../metric.js';
import type { Copies } from '../privacy/copies.js';
import type { ColumnResult, Detection, Difference, RuleResult } from '../result-parts.js';

/** What was found between rows: in related tables, or in one table with several rows for each person. */
export interface Related {
  readonly kind: 'tables' | 'histories';
  /** The table whose rows are the people. For histories, the column that names them. */
  readonly subject: string;
  readonly subjects: Sizes;
  readonly tables: readonly TableResult[];
  readonly links: readonly LinkResult[];
  /** The relations between rows that differ beyond chance, worst first, and how many were tested. */
  readonly relations: readonly RelationResult[];
  readonly relationsTested: number;
  /** Every key, and every rule between rows that the real tables keep. Most broken first. */
  readonly rules: readonly RelatedRule[];
  /** Every search for copied subjects. Those that established a leak come first. */
  readonly copies: readonly CopySearch[];
  /** How subjects were told apart by a summary of all that they own. */
  readonly detection: Detection | null;
}

export interface Sizes {
  readonly real: number;
  readonly synthetic: number;
  readonly holdout: number | null;
}

export interface TableResult {
  readonly name: string;
  readonly role: TableStructure['role'];
  readonly rows: Sizes;
  /** Positions in the evaluation's `columns`. */
  readonly columns: readonly number[];
  /** For a table that belongs to no subject, the share of its synthetic rows that are real ones, keys and all. */
  readonly realRows: number | null;
  /** Telling its rows apart beside their parent and the row before. `null` without an owner, or with too few rows. */
  readonly detection: (Detection & { readonly auc: Metric }) | null;
}

export interface LinkResult {
  readonly table: string;
  readonly columns: readonly string[];
  readonly parent: string;
  /** Whether the link says whose the rows of one of the two tables are. */
  readonly isOwner: boolean;
  /** The mean number of rows that refer to a row of the parent. If that belongs to nobody, for tables of one size. */
  readonly mean: { readonly real: number; readonly synthetic: number };
  /** That number as a column of the parent. `null` for a code list or kept table, whose key is compared as a column. */
  readonly children: ColumnResult | null;
}

export interface RelationResult {
  /**
   * `parent`: a column with one of the parent's. `count`: the number of children with a column of the parent.
   * `previous`: a cell with the one before it, or with a sibling's where rows have no order. `change`: how far, or how
   * often, it moves from that one.
   */
  readonly kind: 'parent' | 'count' | 'previous' | 'change';
  /** In words, such as `"orders.total" and "customers.segment"`. */
  readonly relation: string;
  readonly columns: readonly string[];
  /** For a `change`, in % of rows. Otherwise on the scale of a correlation. */
  readonly difference: Difference;
}

export interface RelatedRule extends RuleResult {
  /** `key`: no key is repeated, orphaned or in a loop. `empty`: keys are empty as often as real ones. `time` runs forward. */
  readonly kind: 'key' | 'empty' | 'time' | 'rule';
  readonly table: string;
}

export interface CopySearch extends Copies {
  readonly table: string;
  /** Linking summaries of whole `subjects`, linking single `rows`, or matching `runs` of rows whatever their dates. */
  readonly by: 'subjects' | 'rows' | 'runs';
}
