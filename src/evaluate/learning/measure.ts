import type { ComparedTables } from '../compared-tables.js';
import { measureFindings } from '../findings/measure.js';
import { wants } from '../metric.js';
import { findCopies } from '../privacy/copies.js';
import { measureDetection } from './detection.js';
import { measureInference } from './inference.js';
import { measureUtility } from './utility.js';

type Settings = Parameters<typeof measureUtility>[1];

/** The measures of a table of records that train a predictor or link records. They are half of an evaluation. */
export async function measureLearning(sides: ComparedTables, settings: Settings) {
  const findings = wants(settings, 'findings') ? await measureFindings(sides, settings) : undefined;
  return {
    findings,
    utility: wants(settings, 'prediction')
      ? await measureUtility(sides, settings, findings?.predictability)
      : undefined,
    detection: wants(settings, 'detection') ? await measureDetection(sides, settings) : undefined,
    copies: wants(settings, 'copies') ? await findCopies(sides, settings) : undefined,
    inference: wants(settings, 'attacks') ? await measureInference(sides, settings) : undefined,
  };
}
