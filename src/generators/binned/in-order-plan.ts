import { clamp, sum } from '../../math/arrays.js';
import type { Effort } from '../generator.js';
import { stepsFor } from '../shared/budget.js';
import type { NetworkColumns } from './columns.js';
import type { Settings, Sizes } from './plan.js';

/** `work` caps training in floating-point operations, and `passes` over the real rows cap it too. It sees at least `seen` rows. */
const EFFORTS = {
  quick: { work: 3e11, passes: 3, seen: 15_000, widest: 64 },
  standard: { work: 3e12, passes: 6, seen: 50_000, widest: 128 },
  best: { work: 2e13, passes: 10, seen: 100_000, widest: 192 },
};
/** The share that decay takes off the weights in each pass. A history's rows are much alike, and soon learned by heart. */
const DECAY = 0.1;
/** For each row and token, filling inputs and taking softmaxes take as long as this many operations in a product. */
const TOKEN_WORK = 1500;

/** The context has coarse bins of its own, so the few columns that are drawn can have fine ones. */
export const IN_ORDER_BINS = { rowsEach: 300, shared: 560, least: 32, most: 96 };

/** Resizes a plan for a network that learns every column of each row in a batch. `rows` is absent under a teacher. */
export function inOrderPlan<Plan extends Sizes>(
  plan: Plan,
  rows: number | undefined,
  columns: NetworkColumns,
  settings: Settings,
  effort: Effort,
): Plan {
  if (!columns.inOrder) return plan;
  const { work, passes, seen, widest } = EFFORTS[effort];
  const { width = Math.min(plan.width, widest), batch = rows ? clamp(Math.round(rows / 128), 64, 256) : 96 } = settings;
  const rowWork = turnsWorkOf(columns, width, plan.blocks);
  const most = Math.max(passes * (rows ?? 0), seen) / batch;
  const steps = stepsFor({ asked: settings.steps, work, stepWork: batch * rowWork, least: 100, most });
  const decay = settings.decay ?? (rows ? Math.min((DECAY * batch) / (plan.rate * rows), 1) : 0);
  return { ...plan, width, batch, steps, decay, interval: clamp(Math.round(steps / 25), 10, 200) };
}

/** The floating-point operations in training on all the turns of one row. */
export function turnsWorkOf({ columns, context }: NetworkColumns, width: number, blocks: number): number {
  const [own, read] = [columns, context].map((list) => sum(list.map(({ size }) => size)));
  return 4 * width * read + own * (10 * width + TOKEN_WORK) + 14 * blocks * width ** 2 * columns.length;
}
