import type { TrainingData } from '../../encode/training.js';
import { cumulative, indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { PrivateFitContext } from '../generator.js';
import { cutColumns } from './columns.js';
import type { Network } from './network.js';
import { fineBinsFor, type Settings, studentPlanFor } from './plan.js';
import { Rows } from './private/rows.js';
import { fitTeacher, type PrivateTeacher } from './private/teacher.js';
import { drawCodes } from './teacher/conditional.js';
import type { TaughtRows } from './teacher/index.js';
import { copyTeacher } from './training.js';

/** Bins cost time and no budget, since a relation is measured by a few curves over them. */
const NUMBER_BINS = { rowsEach: 30, shared: 280, least: 16, most: 32 };
const LABEL_BINS = 48;

/**
 * Fits a teacher with all that is left of the budget, and trains the network on the teacher's rows, which costs nothing.
 * Every size follows from the noisy number of people.
 */
export async function fitPrivately(
  data: TrainingData,
  settings: Settings,
  context: PrivateFitContext,
): Promise<Network> {
  const { people, effort, task } = context;
  const { domains } = data;
  // This stream touches no real row, so it need not be secret.
  const random = new Random('private teacher');
  const columns = cutColumns(data, settings.bins ?? fineBinsFor(people, domains, NUMBER_BINS), LABEL_BINS);
  const teacher = await fitTeacher(data, columns.columns, context, random);
  const plan = studentPlanFor(people, columns, settings, effort);
  const taught = drawRows(teacher, plan.teacherRows, random);
  return (await copyTeacher(taught, columns, plan, { random, effort, task })).network;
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
