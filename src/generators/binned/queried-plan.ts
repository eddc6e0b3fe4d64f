import { clamp } from '../../math/arrays.js';
import type { Effort } from '../generator.js';
import { stepsFor } from '../shared/budget.js';
import type { NetworkColumns } from './columns.js';
import { turnsWorkOf } from './in-order-plan.js';
import type { Plan, Settings } from './plan.js';

/**
 * As for `planFor`, but a queried network learns every cell of a row in each pass, so it needs far fewer `passes`.
 * Beyond `LARGE` columns or cells the `work` grows with their number, up to `mostWork`.
 */
const EFFORTS = {
  quick: { work: 5.5e11, mostWork: 6e11, passes: 3, patience: 0, widest: 96, blocks: 1, batch: 64, rate: 0.02 },
  standard: {
    work: 2.8e12,
    mostWork: 7.5e12,
    passes: 10,
    patience: 1.5,
    widest: 128,
    blocks: 2,
    batch: 96,
    rate: 0.012,
  },
  best: { work: 1.5e13, mostWork: 4e13, passes: 30, patience: 4, widest: 192, blocks: 3, batch: 128, rate: 0.008 },
};
const LARGE = { columns: 64, cells: 1.6e6 };
/** A small or wide table gets smaller batches, so that it still has enough steps. */
const BATCH = { least: 32, leastInPass: 64, mostCells: 6000 };
/** The width is `perColumn` for each column, in steps that suit the runtime, but at least a share of the widest. */
const WIDTH = { perColumn: 3, step: 32, leastShare: 0.75 };
/** With so little noise in its steps, a network that gains under this many times `planFor`'s gain only has to wind down. */
const GAIN_FACTOR = 2.5;
/** A small table needs this many steps, however few rows each pass has. */
const EXTRA_STEPS = 300;
/** The share that decay takes off the weights in each pass. */
const DECAY = 0.08;
/** On large tables, a pass counts as at most this many steps towards `patience`. */
const LONGEST_PASS = 250;
/** For each row and column, times the width: the sums, norms and gates of a turn take as long as this many operations. */
const TURN_WORK = 1500;
/** For each column and step, whatever the batch: its own small products, and the optimiser's passes over its weights. */
const COLUMN_WORK = 8e6;

/** Resizes a plan for a queried network on `rows` real rows. */
export function queriedPlan(plan: Plan, rows: number, read: NetworkColumns, settings: Settings, effort: Effort): Plan {
  const { work: usualWork, mostWork, passes, patience, widest, ...usual } = EFFORTS[effort];
  const { length } = read.columns;
  const wanted = WIDTH.step * Math.round(Math.max(WIDTH.perColumn * length, WIDTH.leastShare * widest) / WIDTH.step);
  const {
    width = Math.min(wanted, plan.width, widest),
    blocks = usual.blocks,
    rate = usual.rate,
    batch = clamp(Math.round(Math.min(rows / BATCH.leastInPass, BATCH.mostCells / length)), BATCH.least, usual.batch),
  } = settings;
  const pass = rows / batch;
  const work = clamp(usualWork * Math.max(length / LARGE.columns, (rows * length) / LARGE.cells), usualWork, mostWork);
  const stepWork = batch * (turnsWorkOf(read, width, blocks) + TURN_WORK * width * length) + COLUMN_WORK * length;
  const steps = stepsFor({ asked: settings.steps, work, stepWork, least: 100, most: passes * pass + EXTRA_STEPS });
  return {
    ...plan,
    width,
    blocks,
    rate,
    batch,
    steps,
    decay: settings.decay ?? Math.min(DECAY / (rate * pass), 1),
    interval: clamp(Math.round(pass / 2), 10, 100),
    gain: GAIN_FACTOR * plan.gain,
    earliestStall: patience * Math.min(pass, LONGEST_PASS),
  };
}
