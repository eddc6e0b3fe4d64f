import type { TrainingData } from '../../encode/training.js';
import { cumulative, indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { Effort, PrivateFitContext } from '../generator.js';
import { calibrate } from './calibration.js';
import { cutColumns, type NetworkColumns, STEPS, type TokenColumn, tokenOf } from './columns.js';
import type { Network } from './network.js';
import { fineBinsFor, type Settings, studentPlanFor } from './plan.js';
import { Rows } from './private/rows.js';
import { fitTeacher, type PrivateTeacher } from './private/teacher.js';
import { drawCodes } from './teacher/conditional.js';
import type { TaughtRows } from './teacher/index.js';
import type { Tilt } from './tilts.js';
import { copyTeacher } from './training.js';

/** Bins cost time and no budget, since a relation is measured by a few curves over them. */
const NUMBER_BINS = { rowsEach: 30, shared: 280, least: 16, most: 32 };
const LABEL_BINS = 48;
/**
 * Beyond so many `columns`, a network of the usual size loses relations that its teacher has, and first those of flags,
 * which few masks show. It then gets `unitsEach` and `stepsEach` for each column, pays for them with fewer `bins`, and is
 * calibrated on the teacher's rows.
 */
const WIDE = { columns: 48, bins: 8, unitsEach: 0.6, unitsStep: 32, stepsEach: 2, mostCounted: 400 };

/**
 * Fits a teacher with all that is left of the budget, and trains the network on the teacher's rows, which costs nothing.
 * Every size follows from the noisy number of people.
 */
export async function fitPrivately(
  data: TrainingData,
  settings: Settings,
  context: PrivateFitContext,
): Promise<{ network: Network; tilts?: Tilt[] }> {
  const { people, effort, task } = context;
  const { domains } = data;
  // This stream touches no real row, so it need not be secret.
  const random = new Random('private teacher');
  const isWide = domains.length > WIDE.columns;
  const limits = isWide ? { ...NUMBER_BINS, least: WIDE.bins } : NUMBER_BINS;
  const columns = cutColumns(data, settings.bins ?? fineBinsFor(people, domains, limits), LABEL_BINS);
  const teacher = await fitTeacher(data, columns.columns, context, random);
  const plan = studentPlanFor(people, columns, { ...leastSizes(people, columns, effort), ...settings }, effort);
  const taught = drawRows(teacher, plan.teacherRows, random);
  const { network } = await copyTeacher(taught, columns, plan, { random, effort, task });
  if (!(settings.calibrate ?? isWide)) return { network };
  const drawn = asTable(taught, columns.columns);
  return { network, tilts: await calibrate(network, drawn, { random, task, isLate: () => false }) };
}

/** Effort caps the network's width and steps, which must not leave it too small to carry what has been paid for. */
function leastSizes(people: number, columns: NetworkColumns, effort: Effort): Settings {
  const { length } = columns.columns;
  if (length <= WIDE.columns) return {};
  const { width, steps } = studentPlanFor(people, columns, {}, effort);
  const counted = Math.min(length, WIDE.mostCounted);
  return {
    width: Math.max(width, WIDE.unitsStep * Math.ceil((WIDE.unitsEach * counted) / WIDE.unitsStep)),
    steps: Math.max(steps, WIDE.stepsEach * counted),
  };
}

function asTable({ codes, chances: { length: rows } }: TaughtRows, columns: readonly TokenColumn[]): TrainingData {
  const positions = columns.map(({ bins }, index) =>
    Float64Array.from(indices(rows), (row) => {
      const code = codes[row * columns.length + index];
      return bins.positionIn(tokenOf(code), ((code % STEPS) + 0.5) / STEPS);
    }),
  );
  return {
    rows,
    domains: columns.map(({ bins }) => bins.domain),
    positions,
    madeUp: columns.map(() => indices(0)),
    people: { ids: Int32Array.from(indices(rows)), count: rows },
  };
}

function drawRows({ order, conditionals }: PrivateTeacher, count: number, random: Random): TaughtRows {
  const offsets = cumulative(conditionals.map(({ column }) => column.size));
  const chances = Array.from(indices(count), () => new Float32Array(offsets[order.length]));
  const codes = new Int32Array(count * order.length);
  const rows = new Rows(count);
  for (const index of order) {
    const probabilities = conditionals[index].probabilities(rows);
    rows.codes[index] = drawCodes(conditionals[index].column, probabilities, random);
    for (const [row, code] of rows.codes[index].entries()) {
      codes[row * order.length + index] = code;
      for (let token = 0; token < probabilities.length; token++)
        chances[row][offsets[index] + token] = probabilities[token][row];
    }
  }
  return { codes, chances, order };
}
