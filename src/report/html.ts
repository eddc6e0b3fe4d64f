import type { Comparison } from '../evaluate/ranking.js';
import type { Evaluation } from '../evaluate/result.js';
import { checkReportOptions, type ReportOptions } from './options.js';

/** An evaluation as one HTML page that works offline. The charting libraries load on the first call. */
export async function renderReport(evaluation: Evaluation, options: ReportOptions = {}): Promise<string> {
  checkReportOptions(options);
  const { evaluationPage } = await import('./html/evaluation.js');
  return evaluationPage(evaluation, options);
}

/** A comparison as one HTML page that works offline. */
export async function renderComparison(comparison: Comparison, options: ReportOptions = {}): Promise<string> {
  checkReportOptions(options);
  const { comparisonPage } = await import('./html/comparison.js');
  return comparisonPage(comparison, options);
}
