import { startInBackground } from '../base/background.js';
import { usableCores } from '../base/cores.js';
import { DEFAULT_MODEL } from '../generators/registry.js';
import type { FitOptions } from '../model/options.js';
// Only the main thread can turn the runtime's telemetry off, and it must before a worker starts.
import '../nn/runtime-loader.js';
import type { TableContents } from '../related/flat/contents.js';
import { isLearnedText } from '../schema/kinds/text.js';
import type { Table } from '../table/table.js';
import { fitTable } from './fit-table.js';
import { Model } from './model.js';

export interface FitJob {
  readonly table: Table;
  readonly options: FitOptions;
}

/** The networks of wider tables gain from threads of their own, and take much memory. */
const MOST_COLUMNS = 100;

export interface FurtherFits extends AsyncDisposable {
  /** What is left for the caller's own fit. */
  readonly threads: number;
  /** It gives plain samples, and may lack what saving, imputing or conditions need. */
  model(index: number): Promise<Model>;
}

/**
 * Fits that are needed after the caller's own. A small network gains next to nothing from a second thread, so they start
 * at once in workers where they can. The others are made when they are asked for. The models are the same either way.
 */
export function startFurtherFits(jobs: readonly FitJob[], { threads = usableCores() }: FitOptions): FurtherFits {
  // Where all cores may be used, a thread too many takes nothing that it should not, and no core waits for the last fit.
  const workers = threads > 1 && threads >= usableCores() ? jobs.length : threads - 1;
  const started = jobs
    .slice(0, jobs.every(suitsWorker) ? workers : 0)
    .map(({ table, options: { signal, onProgress, onNote, ...options } }) =>
      startInBackground<TableContents>('api/fit-worker', { table, options: { ...options, threads: 1 } }),
    );
  return {
    threads: Math.max(threads - started.length, 1),
    async model(index) {
      const { table, options } = jobs[index];
      return index < started.length ? new Model(await started[index].result(options)) : fitTable(table, options, true);
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(started.map((job) => job.stop()));
    },
  };
}

/** Other networks may be too large to hold several times. Fits under a time limit must not compete. */
function suitsWorker({ table, options }: FitJob): boolean {
  const { model = DEFAULT_MODEL, settings = {}, schema, maxSeconds, device = 'cpu' } = options;
  const isUsual =
    model === DEFAULT_MODEL && Object.keys(settings).length === 0 && !schema?.columns?.some(isLearnedText);
  return isUsual && table.columns.length <= MOST_COLUMNS && maxSeconds === undefined && device === 'cpu';
}
