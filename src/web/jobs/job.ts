import type { TaskOptions } from '../../base/task.js';
import type { Failure, JobProgress, Result, Slot, Source } from '../protocol.js';
import type { JobKind, Requests } from '../requests.js';
import type { Forecast } from './forecast.js';

/** What the command that started the server says about every job. */
export interface JobSettings {
  readonly threads?: number;
  /** The folder of pretrained weights that learned text starts from. */
  readonly languageModel?: string;
}

export type InputFile = Source & { readonly path: string };

/** What the server sends to a job's process. */
export interface JobInput<Kind extends JobKind = JobKind, Earlier extends JobKind = JobKind> {
  readonly kind: Kind;
  readonly request: Requests[Kind];
  /** Only those that the job reads. */
  readonly files: Readonly<Record<Slot, InputFile>>;
  /** The result of the job that first read the table or the model. */
  readonly earlier: Result<Earlier>;
  readonly settings: JobSettings;
}

/** A job writes its files into the current folder. */
export interface Job<Kind extends JobKind = JobKind, Earlier extends JobKind = JobKind>
  extends JobInput<Kind, Earlier> {
  readonly task: TaskOptions;
  readonly forecast: Forecast;
}

export type JobMessage =
  { readonly progress: JobProgress } | { readonly failure: Failure } | Pick<Result, 'output' | 'notes'>;
