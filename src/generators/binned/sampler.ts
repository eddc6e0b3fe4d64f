import type { TaskOptions } from '../../base/task.js';
import type { Positions } from '../../encode/domain.js';
import { clamp, indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { DrawRequest, Sampler } from '../generator.js';
import { guide } from '../shared/guidance.js';
import { MASKED } from '../shared/masking.js';
import { drawingOrder, STEPS, type TokenColumn } from './columns.js';
import { drawConstrained } from './conditioning.js';
import type { Contexts } from './contexts.js';
import { classesOf, drawEvenly } from './evening.js';
import { type Network, stepOdds } from './network.js';
import { bestGuesses, positionsOf } from './positions.js';
import { type Prediction, predictorOf } from './predictor.js';

/** Evening out a handful of rows would make them unlike a sample. */
const LEAST_EVEN_ROWS = 50;

export async function samplerOf(network: Network, sweeps: number, task: TaskOptions): Promise<Sampler> {
  const { columns } = network;
  const predictor = await predictorOf(network, task);
  const classes = columns.map(classesOf);
  const order = drawingOrder(columns);

  /** Reveals one column at a time, then masks and redraws each given all the others, which mends early mistakes. */
  async function draw(request: DrawRequest): Promise<Positions[]> {
    const { rows, random, constraints = [], guidance } = request;
    const even = !request.independent && !request.constraints && rows >= LEAST_EVEN_ROWS;
    const block = predictor.emptyBlock(rows);
    const open = columns.map((column, index) => revealKnown(block, column, index, constraints[index]?.known));
    const shares = new Map(
      constraints.flatMap(({ allowance }, index) =>
        allowance ? [[index, columns[index].bins.allowedShares(allowance)]] : [],
      ),
    );
    const conditioned = shares.size > 0 && constraints.every(({ known }) => !known);
    // The same rows without the cells that were given, to guide away from.
    const unguided = guidance > 0 && request.constraints ? predictor.emptyBlock(rows) : undefined;

    const predict = async (index: number, asked: Uint32Array) => {
      let prediction = await predictor.predict(block, index, asked);
      if (unguided && !(conditioned && shares.has(index))) {
        prediction = guided(prediction, await predictor.predict(unguided, index, asked), guidance);
      }
      return restricted(prediction, shares.get(index));
    };
    const redraw = async (index: number, asked: Uint32Array) => {
      if (asked.length === 0) return;
      const column = columns[index];
      const guides = conditioned && shares.has(index) ? undefined : unguided;
      for (const row of asked) {
        block.set(row, index, MASKED);
        guides?.set(row, index, MASKED);
      }
      const prediction = await predict(index, asked);
      const tokens = even
        ? drawEvenly(prediction, index, block, classes, random)
        : drawEach(prediction, column.size, random);
      for (let i = 0; i < asked.length; i++) {
        const code = tokens[i] * STEPS + drawStep(column, tokens[i], prediction.bells, prediction.groupOf[i], random);
        block.set(asked[i], index, code);
        guides?.set(asked[i], index, code);
      }
    };

    if (request.bestGuess) {
      const guesses: Positions[] = [];
      for (const [index, column] of columns.entries()) {
        guesses.push(
          bestGuesses(column, await predict(index, open[index]), open[index], rows, constraints[index]?.allowance),
        );
      }
      return guesses;
    }
    if (conditioned) {
      for (const [index, codes] of await drawConstrained(predictor, columns, shares, rows, random)) {
        for (let row = 0; row < rows; row++) block.set(row, index, codes[row]);
      }
    }
    for (const index of order) if (!(conditioned && shares.has(index))) await redraw(index, open[index]);
    const openCells = new Uint16Array(rows);
    for (const asked of open) for (const row of asked) openCells[row]++;
    for (let sweep = 0; sweep < sweeps; sweep++) {
      for (const index of order.toReversed().subarray(sweep === 0 ? 1 : 0))
        await redraw(
          index,
          open[index].filter((row) => openCells[row] > 1),
        );
    }
    return columns.map((column, index) =>
      positionsOf(column, block, index, even, random, constraints[index]?.allowance),
    );
  }

  return { blockRows: clamp(Math.floor(2 ** 21 / columns.length), 1024, 32_768), draw, release: predictor.release };
}

/** Gives the rows whose cell is left to draw. */
function revealKnown(block: Contexts, column: TokenColumn, index: number, known?: Positions): Uint32Array {
  if (!known) return indices(block.rows);
  for (let row = 0; row < block.rows; row++) block.set(row, index, column.codeAt(known[row]));
  return indices(block.rows).filter((row) => Number.isNaN(known[row]));
}

function restricted(prediction: Prediction, shares?: Float64Array): Prediction {
  if (!shares) return prediction;
  const { probabilities } = prediction;
  for (let start = 0; start < probabilities.length; start += shares.length) {
    for (let token = 0; token < shares.length; token++) probabilities[start + token] *= shares[token];
  }
  return prediction;
}

/** Rows with equal contexts have equal unguided ones too, so the groups of `conditional` serve both. */
function guided(conditional: Prediction, unconditional: Prediction, weight: number): Prediction {
  const size = conditional.probabilities.length / conditional.groups;
  const probabilities = conditional.probabilities.slice();
  const logitsOf = ({ probabilities, groupOf }: Prediction, i: number) =>
    probabilities.subarray(groupOf[i] * size, (groupOf[i] + 1) * size).map(Math.log);
  for (const [i, group] of conditional.groupOf.entries()) {
    const logits = logitsOf(conditional, i);
    guide(logits, logitsOf(unconditional, i), weight);
    const largest = Math.max(...logits);
    probabilities.set(
      logits.map((logit) => Math.exp(logit - largest)),
      group * size,
    );
  }
  return { ...conditional, probabilities };
}

function drawEach({ probabilities, groupOf }: Prediction, size: number, random: Random): Int32Array {
  const tokens = new Int32Array(groupOf.length);
  for (let i = 0; i < tokens.length; i++) tokens[i] = random.weighted(probabilities, groupOf[i] * size, size);
  return tokens;
}

const oddsOfSteps = new Float64Array(STEPS);

function drawStep(column: TokenColumn, token: number, bells: Float32Array, group: number, random: Random): number {
  if (!column.hasSteps(token)) return 0;
  for (let step = 0; step < STEPS; step++) {
    oddsOfSteps[step] = stepOdds(bells[2 * group], bells[2 * group + 1], column.scores[token * STEPS + step]);
  }
  return random.weighted(oddsOfSteps);
}
