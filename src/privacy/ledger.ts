import { z } from 'zod';

const entryShape = z.object({
  /** What was learned. */
  purpose: z.string(),
  /**
   * `counts` of a known list; `thresholds` on counts, which reveal the list itself; `sums` of one clipped vector for each
   * person. Older models have `gradients`, which are such sums in each step of training.
   */
  mechanism: z.enum(['counts', 'thresholds', 'sums', 'gradients']),
  /** Of the noise, where one person adds at most 1. */
  deviation: z.number().positive(),
  /** Each person's chance of taking part in one release. */
  rate: z.number().positive().max(1),
  times: z.int().positive(),
  /** The part of the whole budget that all of these releases took. */
  share: z.number().min(0),
});

export const ledgerShape = z.object({
  epsilon: z.number().positive(),
  delta: z.number().positive().lt(1),
  /** The order of Rényi divergence in which the budget was kept. */
  order: z.int().min(2),
  /** The part of delta that is set aside for thresholds. */
  thresholdDelta: z.number().min(0),
  entries: z.array(entryShape),
  /** What was used without noise, in words. */
  takenAsPublic: z.array(z.string()),
});

/** A model's guarantee, and every noisy release behind it, in enough detail to work the guarantee out again. */
export type Ledger = z.infer<typeof ledgerShape>;
export type LedgerEntry = z.infer<typeof entryShape>;

export function guaranteeOf({ epsilon, delta }: Ledger, entity: string | undefined): string {
  const unit = entity === undefined ? 'row' : `"${entity}"`;
  return `The model and its samples are differentially private for each ${unit}, with epsilon ${epsilon} and delta ${delta.toExponential()}.`;
}
