// What the server tells the page. The page is bundled from this file too, so it imports nothing but types.
import type { ColumnPlot } from '../evaluate/result.js';
import type { RelatedSchemaInput } from '../schema/related/schema.js';
import type { TableStructure } from '../schema/related/structure.js';
import type { KindName, SchemaInput } from '../schema/schema.js';
import type { JobKind, LinkPlace, Requests } from './requests.js';

/** Of one drop. It bounds what the page puts into the temporary folder; the command reads larger files in place. */
export const UPLOAD_LIMITS = { bytes: 2_000_000_000, files: 200 };

/** The places where files can be dropped. */
export const SLOTS = ['real', 'original', 'synthetic', 'holdout', 'model', 'holes'] as const;
export type Slot = (typeof SLOTS)[number];

export interface Source {
  readonly id: number;
  /** Of the one file, or of the folder that stands for several. */
  readonly name: string;
  readonly files: readonly string[];
  readonly bytes: number;
}

export interface State {
  readonly sources: Partial<Record<Slot, Source>>;
  readonly attempts: { readonly [Kind in JobKind]?: Attempt<Kind> };
  /** The id of each job's last attempt that succeeded. A cancel or a failure leaves it. */
  readonly results: Partial<Record<JobKind, number>>;
}

export interface Attempt<Kind extends JobKind = JobKind> {
  readonly request: Requests[Kind];
  readonly status: 'running' | 'done' | 'failed' | 'cancelled';
  readonly progress?: JobProgress;
  readonly failure?: Failure;
}

export type Step = 'read' | 'learn' | 'attack' | 'measure' | 'write';

export interface JobProgress {
  /** The steps that the job has, if it has several, and where it is among them. */
  readonly steps: readonly Step[];
  readonly step: Step;
  /** From 0 to 1, of the whole job. These two are absent until they can be estimated. */
  readonly share?: number;
  readonly secondsLeft?: number;
}

export interface Failure {
  readonly message: string;
  /** The library's option that mends it. */
  readonly option?: string;
  /** Where the file that could not be read was dropped. */
  readonly slot?: Slot;
  /** A column of dates that could have the day or the month first. */
  readonly dates?: { readonly table?: string; readonly name: string };
}

export interface Outputs {
  readonly inspect: Understanding;
  readonly synth: Outcome;
  readonly inspectOriginal: Understanding;
  readonly evaluate: Outcome;
  readonly open: ModelSummary;
  readonly sample: Outcome;
  readonly impute: Outcome;
}

export interface Result<Kind extends JobKind = JobKind> {
  readonly id: number;
  readonly request: Requests[Kind];
  readonly output: Outputs[Kind];
  readonly notes: readonly string[];
}

export interface Understanding {
  readonly tables: readonly TableView[];
  /** Present for related tables: the table of people, or the column that names them. */
  readonly subject?: string;
  /** Those between related tables, also the ones that are switched off. */
  readonly links?: readonly LinkView[];
  /** The one column that names the people of a single table. */
  readonly entity?: string;
  /** How many there are of what `rows` counts. */
  readonly size: number;
  readonly people: string;
  /** As `inspect -o` writes it. */
  readonly schema: SchemaInput | RelatedSchemaInput;
}

export interface LinkView extends LinkPlace {
  /** A database's own foreign key, which cannot be switched off. */
  readonly isDeclared?: boolean;
}

export function isSameLink(a: LinkPlace, b: LinkPlace): boolean {
  return a.table === b.table && a.parent === b.parent && JSON.stringify(a.columns) === JSON.stringify(b.columns);
}

export interface TableView {
  /** Absent for a table on its own. */
  readonly name?: string;
  readonly role?: TableStructure['role'];
  readonly rows: number;
  readonly columns: readonly ColumnView[];
  readonly rules: readonly string[];
  /** What is kept across tables and over time. */
  readonly facts: readonly string[];
}

/** What a condition needs to know of a column. */
export interface ColumnOutline {
  readonly name: string;
  /** Absent for a column that is left out, or that only refers to another table. */
  readonly kind?: KindName;
  /** `made-up` cells are never learned. */
  readonly scale?: 'ordered' | 'labels' | 'made-up';
  readonly labels?: readonly string[];
}

export interface ColumnView extends ColumnOutline {
  readonly reason?: string;
  /** Set for a column that joins tables. `parent` is the table that it refers to. */
  readonly key?: { readonly parent?: string };
  /** Its first `ranges` bars are a histogram. */
  readonly plot?: Pick<ColumnPlot, 'labels' | 'real'> & { readonly ranges: number };
  /** Real cells. They go to the user's own screen and into no file. */
  readonly examples: readonly string[];
  /** The share of rows whose exact value is not released. */
  readonly withheld: number;
}

export interface ModelSummary {
  readonly size: number;
  /** Present for related tables. */
  readonly subject?: string;
  readonly tables: number;
  readonly epsilon?: number;
  /** Those that a condition may name. */
  readonly columns: readonly ColumnOutline[];
}

export interface Outcome {
  readonly downloads: readonly Download[];
  readonly command: string;
  /** The folder in which the command expects files that were dropped together, for each such drop. */
  readonly folders: readonly string[];
  readonly verdict?: VerdictView;
  readonly previews: readonly Preview[];
}

export interface Download {
  readonly role: 'table' | 'report' | 'model' | 'schema';
  readonly name: string;
  readonly bytes: number;
}

/** The report's own markup, in which the user's text is escaped. */
export type Fragment = { readonly markup: string };

export interface VerdictView {
  readonly leaks: boolean;
  readonly notes: readonly string[];
  readonly answers: Fragment;
  readonly aspects: Fragment;
  readonly plots: Fragment;
}

export interface Preview {
  readonly name?: string;
  readonly columns: readonly string[];
  /** The first rows, of `total`. */
  readonly rows: readonly (readonly string[])[];
  readonly total: number;
  /** After imputing: for each of `rows`, the columns that were filled, and the count in the whole table. */
  readonly filled?: { readonly places: readonly (readonly number[])[]; readonly cells: number };
}
