import type { TaskOptions } from '../../base/task.js';
import type { Positions } from '../../encode/domain.js';
import { clamp, indices } from '../../math/arrays.js';
import type { DrawRequest, Sampler } from '../generator.js';
import { guide } from '../shared/guidance.js';
import { MASKED } from '../shared/masking.js';
import { classesOf, drawEvenly } from './balanced-sampling.js';
import { drawingOrder, type TokenColumn } from './columns.js';
import { drawConstrained } from './conditioning.js';
import type { Contexts } from './contexts.js';
import type { Network } from './network.js';
import { bestGuesses, positionsOf } from './positions.js';
import { drawCode, LEAST_PROBABILITY, type Prediction, predictorOf, restrict } from './predictor.js';

/** Evening out a handful of rows would make them unlike a sample. */
const LEAST_EVEN_ROWS = 50;

export async function samplerOf(network: Network, sweeps: number, task: TaskOptions): Promise<Sampler> {
  const { columns } = network;
  const predictor = await predictorOf(network, task);
  const classes = columns.map(classesOf);
  const order = drawingOrder(columns);

  /** Reveals one column at a time. Each sweep then masks and redraws every column given all the others. */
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
      const allowed = shares.get(index);
      if (!unguided || (conditioned && allowed)) return predictor.predict(block, index, asked, allowed);
      const [given, without] = [
        await predictor.predict(block, index, asked),
        await predictor.predict(unguided, index, asked),
      ];
      const prediction = guided(given, without, guidance);
      if (allowed) restrict(prediction.probabilities, allowed);
      return prediction;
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
      const tokens = even ? drawEvenly(prediction, index, block, classes, random) : undefined;
      for (let i = 0; i < asked.length; i++) {
        const code = drawCode(column, prediction, i, random, tokens?.[i]);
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
    const wish = { rows, random, withPlainColumns: !unguided };
    const drawnFirst = conditioned ? await drawConstrained(predictor, columns, shares, wish) : undefined;
    for (const [index, codes] of drawnFirst ?? [])
      for (let row = 0; row < rows; row++) block.set(row, index, codes[row]);
    for (const index of order) if (!drawnFirst?.has(index)) await redraw(index, open[index]);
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
      logits.map((logit) => Math.max(Math.exp(logit - largest), LEAST_PROBABILITY)),
      group * size,
    );
  }
  return { ...conditional, probabilities };
}
