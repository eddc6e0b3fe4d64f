import type { TaskOptions } from '../base/task.js';
import { indices, sum } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { batchesOf, Noise } from '../nn/batches.js';
import { crossEntropy, rowsAt } from '../nn/indexing.js';
import { type BatchKey, learner } from '../nn/objective.js';
import { adamW, muon, type Optimiser } from '../nn/optimisers.js';
import { compile } from '../nn/program.js';
import { constant, type Tensor } from '../nn/tensor.js';
import { type LossCurve, type TrainingPlan, train, trapezoid } from '../nn/train.js';
import { type SavedWeights, type Variable, Weights } from '../nn/weights.js';
import { mergeLowRank } from './low-rank.js';
import { PackedBatch, pack, type Sequence } from './packing.js';
import { HIDDEN, nextTokenLogits, type Pass, type Sizes } from './transformer.js';

export interface LanguagePlan extends Omit<TrainingPlan, 'weights' | 'learners' | 'validation'> {
  readonly sizes: Sizes;
  readonly sequences: readonly Sequence[];
  /** Gives a sequence afresh each time that it is used. It must not get longer. */
  readonly vary?: (index: number, random: Random) => Sequence;
  /** The weights that predict these best are kept. They are all read at each point of the curve. */
  readonly heldOut?: readonly Sequence[];
  /** May end training early, in the light of the held-out losses. */
  readonly lastStep?: (curve: LossCurve) => number;
  /** A group for each token, where sampling will say which group comes next. A token then competes only within its own. */
  readonly groups?: readonly number[];
  /** About how many tokens are read in each step. */
  readonly batchTokens: number;
  /** AdamW's learning rate. */
  readonly rate: number;
  /** If given, the blocks' matrices learn by Muon at this rate. */
  readonly muonRate?: number;
  /** The tokens' embeddings may need another rate, if they are new and the blocks are not. */
  readonly embeddingRate?: number;
  readonly decay?: number;
  readonly dropout?: number;
  /** Pretrained weights. */
  readonly start?: SavedWeights;
  /** With `start`: see `Pass`. The result has the corrections merged in. */
  readonly rank?: number;
  readonly random: Random;
}

/** Trains the transformer to predict each next token. Losses are in nats per token. */
export async function trainTransformer(
  plan: LanguagePlan,
  task: TaskOptions,
): Promise<{ weights: SavedWeights; curve: LossCurve }> {
  const { sizes, sequences, heldOut = [], start = {}, rank, random, dropout, groups } = plan;
  const weights = Weights.startingFrom(start, random.fork());
  const batch = new PackedBatch(sizes, Math.max(1, Math.round(plan.batchTokens / sizes.positions)), sizes.positions);
  const losses = (drop?: Pass['dropout']) => {
    const logits = nextTokenLogits(weights, sizes, batch.inputs, { attend: batch.attend, dropout: drop, rank });
    return crossEntropy(groups ? withinGroups(logits, batch.inputs.targets, groups) : logits, batch.inputs.targets);
  };

  const noise = new Noise(random.fork());
  const { floors } = batch.inputs;
  // Merely ending the gradient at the floor would let momentum carry a token far past it.
  const floored = losses(dropout ? (x) => noise.dropout(x, dropout) : undefined)
    .sub(floors)
    .abs()
    .add(floors);
  const lanes = pack(sequences, batch.length);
  const batchAt = batchesOf(indices(lanes.length), batch.lanes, random);
  const objective = {
    inputs: { ...batch.inputs, ...noise.inputs },
    loss: floored.mul(batch.inputs.weights).sum().div(batch.inputs.weights.sum().maximum(1)),
    parameters: weights.parameters,
    optimiser: optimiserFor(plan),
    clipNorm: 1,
    batch(key: BatchKey) {
      const { rows, random } = batchAt(key);
      const sequenceAt = (index: number) => plan.vary?.(index, random) ?? sequences[index];
      return { ...batch.fill(Array.from(rows, (lane) => lanes[lane].map(sequenceAt))), ...noise.draw(random) };
    },
  };
  const learners = [await learner(objective, task)];
  const check = heldOut.length > 0 ? await heldOutLoss(heldOut, batch, losses(), task) : undefined;
  const validation = check && { score: check.score, lastStep: plan.lastStep };
  const schedule = plan.schedule ?? trapezoid(Math.min(50, plan.steps / 10), 0.4);
  const curve = await train({ ...plan, weights, learners, schedule, validation }, task).finally(check?.release);
  return { weights: rank ? await mergeLowRank(start, weights.save(), rank, task) : weights.save(), curve };
}

function withinGroups(logits: Tensor, targets: Tensor<'int32'>, groups: readonly number[]): Tensor {
  const isRival = rowsAt(constant(groups, [groups.length, 1]), targets).equal(constant(groups));
  return logits.add(isRival.complement().mul(HIDDEN));
}

function optimiserFor({ rate, muonRate, embeddingRate = rate, decay = 0 }: LanguagePlan): Optimiser {
  const betas = [0.9, 0.99] as const;
  const choose = ({ name, shape }: Variable) => {
    if (shape.length === 1) return adamW({ rate, betas });
    const isInBlock = /^\d/.test(name);
    if (isInBlock && muonRate) return muon({ rate: muonRate, decay });
    return adamW({ rate: name === 'tokens' ? embeddingRate : rate, betas, decay });
  };
  return (parameter, ...rest) => choose(parameter)(parameter, ...rest);
}

async function heldOutLoss(sequences: readonly Sequence[], batch: PackedBatch, losses: Tensor, task: TaskOptions) {
  const total = losses.mul(batch.inputs.weights).sum();
  const program = await compile({ inputs: batch.inputs, outputs: { total } }, task);
  const lanes = pack(sequences, batch.length).map((lane) => lane.map((index) => sequences[index]));
  return {
    async score() {
      let [loss, weight] = [0, 0];
      for (let first = 0; first < lanes.length; first += batch.lanes) {
        const data = batch.fill(lanes.slice(first, first + batch.lanes));
        loss += (await program.run(data)).total[0];
        weight += sum(data.weights);
      }
      return loss / weight;
    },
    release: program.release,
  };
}
