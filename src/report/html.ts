import type { Evaluation } from '../evaluate/result.js';
import type { ReportOptions } from './wording.js';

/** An evaluation as one HTML page that works offline. The charting libraries load on the first call. */
export async function renderReport(evaluation: Evaluation, options: ReportOptions = {}): Promise<string> {
  const { evaluationPage } = await import('./html/evaluation.js');
  return evaluationPage(evaluation, options);
}
