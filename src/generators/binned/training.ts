import type { TaskOptions } from '../../base/task.js';
import type { TrainingData } from '../../encode/training.js';
import { indices, mean } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { batchesOf, takeRows } from '../../nn/batches.js';
import { type BatchKey, learner, type Moment } from '../../nn/objective.js';
import { compile } from '../../nn/program.js';
import { type LossCurve, recentAverage, type TrainingPlan, train, trapezoid } from '../../nn/train.js';
import type { FitContext } from '../generator.js';
import { holdOut } from '../shared/hold-out.js';
import { coarsestFirst, codesOf, cutColumns, drawingOrder, leadingFirst, type NetworkColumns } from './columns.js';
import { IN_ORDER_BINS, inOrderPlan } from './in-order-plan.js';
import { MaskedLoss, type Masking } from './loss.js';
import { losesRelations } from './lost-relations.js';
import type { Network } from './network.js';
import { optimiserFor, untrainedNetwork } from './optimiser.js';
import {
  fineBinsFor,
  labelBinsFor,
  lastStep,
  numberBinsFor,
  planFor,
  type Settings,
  type Sizes,
  studentPlanFor,
} from './plan.js';
import { queriedPlan } from './queried-plan.js';
import { evidenceWriter, type WriteEvidence } from './recall.js';
import { regressionsOf } from './regressors.js';
import { shareTokensByBehaviour } from './shared-tokens.js';
import { type TaughtRows, teach } from './teacher/index.js';

interface Trained {
  readonly network: Network;
  readonly curve: LossCurve;
  readonly isTaught?: boolean;
}

/**
 * Up to so many `rows`, a network that learns them directly overfits some columns before it has learned the others.
 * A teacher's work grows with the cells and with the square of the columns, which `cells` and `columns` bound.
 * It holds several numbers for each row and token of one column, which `chances` bounds.
 */
const TAUGHT = { rows: { quick: 4000, standard: 12_000, best: 12_000 }, cells: 400_000, columns: 200, chances: 5e6 };
/** A taught bin hides at most the variance of this many average rows, so that a small class in a tail has bins to be in. */
const HIDDEN_ROWS = 8;
/** Each turn is a few nodes of the training graph, which would cost a wider table more than its turns gain. */
const MOST_QUERIED_COLUMNS = 200;
const REAL_MASKING: Masking = { inOrder: 0.5, nextWeight: 4, randomWeight: 1 };
/** Rows masked at random have no probabilities to learn from. At full weight, their noise would drown the weak effects. */
const TAUGHT_MASKING: Masking = { inOrder: 0.6, nextWeight: 8, randomWeight: 0.15, isTaught: true };
/** Any good fit has a training loss about this many nats below the held-out one. A penalty on that would weaken true relations. */
const ALLOWED_GAP = 0.5;
/** Twice the steps are worth this many nats of held-out loss. That loss is noisy, and hardly shows a rare class being learned. */
const LATER_WEIGHTS = 0.02;
/** With fewer products than this in the first layer, a step is all short nodes, and a second thread would only spin. */
const LEAST_SHARED_WORK = 6e6;
const VALIDATION = { batch: 250, repeats: 16, mostRows: 4000 };

/** A small table goes through a teacher. A larger one is learned directly, and again through one if that loses a rare class. */
export async function learn(data: TrainingData, settings: Settings, context: FitContext): Promise<Trained> {
  const { effort, maxSeconds, random, task } = context;
  const canTeach = isAffordable(data);
  if (settings.teacher ?? (canTeach && data.rows <= TAUGHT.rows[effort]))
    return learnFromTeacher(data, settings, context);

  const direct = await learnFromRows(data, settings, context);
  const isFixed =
    effort === 'quick' || [settings.teacher, settings.steps, maxSeconds].some((given) => given !== undefined);
  if (!canTeach || isFixed || data.inOrder || !(await losesRelations(direct.network, data, random.fork(), task)))
    return direct;
  // The checkpoint stays that of the first run, from which a resumed fit comes to this same point.
  return learnFromTeacher(data, settings, { ...context, checkpoints: undefined });
}

/** Trains the network on the real rows, until the loss on held-out people stalls. */
async function learnFromRows(data: TrainingData, settings: Settings, context: FitContext): Promise<Trained> {
  const { random, effort, task } = context;
  const usualBins = data.inOrder
    ? fineBinsFor(data.rows, data.domains, IN_ORDER_BINS)
    : numberBinsFor(data.rows, domainsOf(data).length);
  const columns = columnsFor(data, settings.bins ?? usualBins);
  const isQueried = !data.inOrder && columns.columns.length <= MOST_QUERIED_COLUMNS;
  const usual = planFor(data.rows, columns, settings, effort);
  const plan = (isQueried ? queriedPlan : inOrderPlan)(usual, data.rows, columns, settings, effort);
  const { kept, heldOut } = holdOut(data, random);

  const order = leadingFirst((isQueried ? coarsestFirst : drawingOrder)(columns.columns), data);
  const codes = codesOf([...columns.columns, ...columns.context], data);
  const regressions = isQueried ? regressionsOf({ ...columns, order }, codes, kept) : undefined;
  const network = await untrainedNetwork({ ...columns, order }, plan, random.fork(), task, regressions);
  const real = { codes, ...historyFacts(network, data) };
  const loss = new MaskedLoss(network, plan.batch, REAL_MASKING);
  const batch = maskedBatches(loss, real, kept, random);
  const { lossOn, release } = await scorerFor(network, real, task);
  const score = () => lossOn(heldOut.length > 0 ? heldOut : kept);
  const forGap = plan.overfitPenalty > 0 ? await gapPenalty(plan.overfitPenalty, score, () => lossOn(kept)) : undefined;
  const penalty = async (loss: number, { step }: Moment) =>
    ((await forGap?.(loss)) ?? 0) - (isQueried ? LATER_WEIGHTS * Math.log2(step) : 0);
  const validation = { score, penalty, lastStep: (losses: LossCurve) => lastStep(losses, plan) };
  return trainNetwork(loss, batch, { ...plan, validation }, context).finally(release);
}

/** Trains the network on rows that a statistical model draws. It sees no real row, and so needs no early stop. */
async function learnFromTeacher(data: TrainingData, settings: Settings, context: FitContext): Promise<Trained> {
  const { random, task, maxSeconds } = context;
  const started = performance.now();
  const elapsed = () => (performance.now() - started) / 1000;
  const columns = columnsFor(data, settings.bins ?? fineBinsFor(data.rows, domainsOf(data)), HIDDEN_ROWS / data.rows);
  const sizes = studentPlanFor(data.rows, columns, settings, context.effort);
  const plan = inOrderPlan(sizes, undefined, columns, settings, context.effort);
  const isLate = () => maxSeconds !== undefined && elapsed() > maxSeconds / 3;
  const taught = await teach(data, columns, plan.teacherRows, { random: random.fork(), task, isLate });
  const left = maxSeconds && Math.max(maxSeconds - elapsed(), maxSeconds / 4);
  return copyTeacher(taught, columns, plan, { ...context, maxSeconds: left }, (network) => historyFacts(network, data));
}

/** Trains a network on a teacher's rows. It is given nothing else of the table, which a private fit relies on. */
export async function copyTeacher(
  taught: TaughtRows,
  columns: NetworkColumns,
  plan: Sizes,
  context: FitContext,
  factsFor?: (network: Network) => Partial<Rows>,
): Promise<Trained> {
  const { random, task } = context;
  const network = await untrainedNetwork({ ...columns, order: taught.order }, plan, random.fork(), task);
  const loss = new MaskedLoss(network, plan.batch, TAUGHT_MASKING);
  const batch = maskedBatches(loss, { ...taught, ...factsFor?.(network) }, indices(taught.chances.length), random);
  return trainNetwork(loss, batch, plan, context);
}

function isAffordable(data: TrainingData): boolean {
  const { rows } = data;
  const domains = domainsOf(data);
  const labels = Math.min(Math.max(...domains.map(({ data }) => data.labels.length)), labelBinsFor(rows, domains));
  const tokens = Math.max(labels, fineBinsFor(rows, domains));
  return domains.length <= TAUGHT.columns && rows * domains.length <= TAUGHT.cells && rows * tokens <= TAUGHT.chances;
}

function domainsOf({ domains, context }: TrainingData) {
  return [...domains, ...(context?.domains ?? [])];
}

function columnsFor(data: TrainingData, numberBins: number, hiddenVariance?: number) {
  const columns = cutColumns(data, numberBins, labelBinsFor(data.rows, domainsOf(data)), hiddenVariance);
  return { ...shareTokensByBehaviour(data, columns), recalls: data.previous !== undefined, inOrder: data.inOrder };
}

/** The rows that a network learns from. */
interface Rows {
  readonly codes: Int32Array;
  readonly chances?: readonly Float32Array[];
  /** Both are of the real rows, which a teacher's rows follow in turn. */
  readonly isFollowing?: Int32Array;
  readonly writeEvidence?: WriteEvidence;
}

function historyFacts({ columns, layout }: Network, data: TrainingData): Pick<Rows, 'isFollowing' | 'writeEvidence'> {
  const { rows, previous, following } = data;
  const writeEvidence = previous && evidenceWriter(columns, codesOf(layout.columns, data), previous);
  if (!following) return { writeEvidence };
  const isFollowing = new Int32Array(rows * columns.length);
  for (const [index, cells] of following.entries()) {
    for (const row of cells) isFollowing[row * columns.length + index] = 1;
  }
  return { isFollowing, writeEvidence };
}

async function trainNetwork(
  loss: MaskedLoss,
  batch: ReturnType<typeof maskedBatches>,
  plan: Sizes & Pick<TrainingPlan, 'validation'>,
  { maxSeconds, checkpoints, task }: FitContext,
): Promise<Trained> {
  const { network, inputs, perRow } = loss;
  const { steps, interval, validation } = plan;
  const optimiser = optimiserFor(network, plan, loss.masking.isTaught);
  const objective = { inputs, loss: perRow.mean(), parameters: network.parameters, optimiser, batch };
  const isSmall = !network.takesTurns && plan.batch * network.layout.width * plan.width < LEAST_SHARED_WORK;
  const curve = await train(
    {
      weights: network.weights,
      learners: [await learner(objective, isSmall ? { ...task, threads: 1 } : task)],
      steps,
      maxSeconds,
      schedule: trapezoid(30, 0.3),
      averaging: recentAverage(4, 10, 0.02),
      interval,
      validation,
      ...checkpoints,
    },
    task,
  );
  return { network, curve, isTaught: loss.masking.isTaught };
}

function maskedBatches(
  loss: MaskedLoss,
  { codes, chances, isFollowing, writeEvidence }: Rows,
  from: Uint32Array,
  random: Random,
) {
  const batchAt = batchesOf(from, loss.rows, random);
  return (key: BatchKey) => {
    const { rows, random: masks } = batchAt(key);
    const cells = takeRows(codes, loss.network.layout.columns.length, rows);
    const { length } = loss.network.columns;
    return loss.batch(cells, masks, {
      chances: chances && Array.from(rows, (row) => chances[row]),
      isFollowing:
        isFollowing &&
        takeRows(
          isFollowing,
          length,
          rows.map((row) => row % (isFollowing.length / length)),
        ),
      writeEvidence: writeEvidence && ((into) => writeEvidence(rows, into)),
    });
  };
}

/** Penalises a training loss far below the held-out one. Call it before training: the two sets also differ by chance. */
async function gapPenalty(cost: number, heldOutLoss: () => Promise<number>, trainingLoss: () => Promise<number>) {
  const allowedGap = (await heldOutLoss()) - (await trainingLoss()) + ALLOWED_GAP;
  return async (score: number) => cost * Math.max(score - (await trainingLoss()) - allowedGap, 0);
}

/** The loss on the same rows under the same masks each time, so that scores can be compared. */
async function scorerFor(network: Network, real: Rows, task: TaskOptions) {
  const loss = new MaskedLoss(network, VALIDATION.batch, REAL_MASKING);
  const program = await compile({ inputs: loss.inputs, outputs: { loss: loss.perRow.mean() } }, task);
  const lossOn = async (rows: Uint32Array) => {
    const batchAt = maskedBatches(loss, real, rows, new Random('validation'));
    const losses: number[] = [];
    const repeats = network.takesTurns ? 1 : VALIDATION.repeats;
    while (losses.length * VALIDATION.batch < Math.min(repeats * rows.length, VALIDATION.mostRows)) {
      losses.push((await program.run(batchAt({ update: losses.length }))).loss[0]);
    }
    return mean(losses);
  };
  return { lossOn, release: program.release };
}
