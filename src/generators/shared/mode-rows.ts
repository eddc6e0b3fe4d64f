import { z } from 'zod';
import type { MixedRows } from '../../encode/mixed.js';
import { ModeView } from '../../encode/modes.js';
import type { TrainingData } from '../../encode/training.js';
import type { FitContext } from '../generator.js';
import { codesPerColumn, OneHotRows } from './one-hot-rows.js';

/** The most modes of a numeric column. */
export const modesSetting = z.int().min(1).max(50).optional();

/** A table as CTGAN and TVAE learn it. */
export async function modeRows(
  { domains, positions }: TrainingData,
  modes: number | undefined,
  { random, task }: FitContext,
): Promise<{ view: ModeView; layout: OneHotRows; encoded: MixedRows }> {
  const labels = codesPerColumn(domains);
  const view = await ModeView.of(domains, { modes: modes ?? Math.min(10, labels), labels }, task);
  return { view, layout: new OneHotRows(view), encoded: view.encode(positions, random) };
}
