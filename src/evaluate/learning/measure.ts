import { once } from 'node:events';
import { usableCores } from '../../base/cores.js';
import { InputError } from '../../base/errors.js';
import { startWorker } from '../../base/workers.js';
import { featureLength } from '../../schema/feature.js';
import type { ComparedTables } from '../compared-tables.js';
import { measureFindings } from '../findings/measure.js';
import { findCopies } from '../privacy/copies.js';
import { measureDetection } from './detection.js';
import { measureInference } from './inference.js';
import { checkUtilityColumns, measureUtility } from './utility.js';

type Settings = Parameters<typeof measureUtility>[1];

/** What a worker is given. Detection and the attribute attack apply only to tables of records. */
export interface LearningJob {
  readonly sides: ComparedTables;
  readonly isTabular: boolean;
  readonly settings: Settings;
}

export type Learning = Awaited<ReturnType<typeof learnHere>>;

/** With fewer real cells, the work is done before a worker would have started. */
const WORKER_CELLS = 100_000;

/**
 * The measures that train a predictor or link records, and `others` beside them. They are half of an evaluation, so a second core takes
 * them. A mistyped column name is refused without waiting for the rest.
 */
export async function measureLearningBeside<Others>(
  job: LearningJob,
  others: (signal?: AbortSignal) => Promise<Others>,
): Promise<[Learning, Others]> {
  const { sides, isTabular } = job;
  const { threads = usableCores(), signal, seed, target, groupBy, protocol, sampleLimit } = job.settings;
  if (threads === 1 || !isTabular || sides.real.length * featureLength(sides.real[0]) < WORKER_CELLS) {
    return [await learnHere(job), await others(signal)];
  }
  const settings = { seed, target, groupBy, protocol, sampleLimit };
  const worker = startWorker('evaluate/learning/worker', { sides, isTabular, settings } satisfies LearningJob);
  const finished = new AbortController();
  // `others` stops when the caller cancels, and also when the worker fails.
  const stop = signal ? AbortSignal.any([signal, finished.signal]) : finished.signal;
  const learning = once(worker, 'message', { signal }).then(([reply]: (Learning | string)[]) => {
    if (typeof reply === 'string') throw new InputError('option', reply);
    return reply;
  });
  try {
    return await Promise.all([learning, others(stop)]);
  } finally {
    finished.abort();
    await worker.terminate();
  }
}

export async function learnHere({ sides, isTabular, settings }: LearningJob) {
  if (!isTabular) return { utility: await measureUtility(sides, settings) };
  checkUtilityColumns(sides.real, settings);
  const findings = await measureFindings(sides, settings);
  return {
    findings,
    utility: await measureUtility(sides, settings, findings.predictability),
    detection: await measureDetection(sides, settings),
    copies: await findCopies(sides, settings),
    inference: await measureInference(sides, settings),
  };
}
