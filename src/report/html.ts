import type { Comparison } from '../evaluate/ranking.js';
import type { Evaluation } from '../evaluate/result.js';
import { withFlagsIn } from './flags.js';
import { markFlag } from './html/markup.js';
import { checkReportOptions, type ReportOptions } from './options.js';

/** An evaluation as one HTML page that works offline. */
export async function renderReport(evaluation: Evaluation, options: ReportOptions = {}): Promise<string> {
  checkReportOptions(options);
  const { evaluationPage } = await import('./html/evaluation.js');
  return evaluationPage(withFlagsIn(evaluation, markFlag), options);
}

/** A comparison as one HTML page that works offline. */
export async function renderComparison(comparison: Comparison, options: ReportOptions = {}): Promise<string> {
  checkReportOptions(options);
  const { comparisonPage } = await import('./html/comparison.js');
  return comparisonPage(withFlagsIn(comparison, markFlag), options);
}
