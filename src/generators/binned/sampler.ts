import type { TaskOptions } from '../../base/task.js';
import type { AllowedRegion } from '../../encode/allowed-region.js';
import type { Positions } from '../../encode/domain.js';
import { clamp, indices, rowsWhere } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { Constraint, DrawRequest, Sampler } from '../generator.js';
import { bestGuesser } from '../shared/best-guess.js';
import { guide } from '../shared/masking.js';
import { classesOf, drawBalanced, stratifiedPositions } from './balanced-sampling.js';
import { STEPS, type TokenColumn, tokenOf } from './columns.js';
import { drawConstrained } from './conditions.js';
import type { Network, State } from './network.js';
import { drawCode, LEAST_PROBABILITY, type Prediction, predictorOf, restrict, ungrouped } from './predictor.js';
import { recall } from './recall.js';
import type { RowBlock } from './row-block.js';

type Bounds = NonNullable<Constraint['bounds']>;

/** Balancing a handful of rows would make them unlike a sample. */
const LEAST_BALANCED_ROWS = 50;
/** Bounds that meet in one number still leave its token possible. */
const LEAST_SHARE = 1e-7;
/** Wide tables get blocks of fewer rows, which bounds their memory and keeps it in the processor's cache. */
const BLOCK_CELLS = 2 ** 20;

export async function samplerOf(
  network: Network,
  { sweeps, ruledOut, tilts }: Pick<State, 'sweeps' | 'ruledOut' | 'tilts'>,
  task: TaskOptions,
): Promise<Sampler> {
  const { columns, order } = network;
  const { inOrder } = network.architecture;
  const predictor = await predictorOf(network, task, tilts);
  const classes = columns.map(classesOf);

  /** The last finished block, kept where more of its size are likely to follow. */
  let spare: RowBlock | undefined;

  /** A block in which only the context is revealed. */
  function startBlock({ rows, context = [] }: DrawRequest): RowBlock {
    if (context.length !== network.context.length || context.some(({ length }) => length !== rows)) {
      throw new RangeError(`A request needs ${network.context.length} context features, with a cell for each row`);
    }
    const block = spare?.rows === rows ? spare.clear() : predictor.emptyBlock(rows);
    spare = undefined;
    for (const [index, cells] of context.entries())
      revealKnown(block, network.context[index], columns.length + index, cells);
    return block;
  }

  /** Reveals one column at a time. Each sweep then masks and redraws every column given all the others. */
  async function draw(request: DrawRequest): Promise<Positions[]> {
    const { rows, random, context = [], past, next, guidance } = request;
    const constraints = columns.map((_, index) => request.constraints?.[index] ?? {});
    // Balancing pulls towards the stored frequencies, which do not hold under constraints or a given context.
    const isPlain = !request.constraints && context.length === 0 && !next;
    const balanced = isPlain && !request.independent && rows >= LEAST_BALANCED_ROWS;
    const block = startBlock(request);
    const reveal = (index: number) => revealKnown(block, columns[index], index, constraints[index].known);
    // A network that knows one order alone must not see a known cell before its turn.
    const open = columns.map((_, index) => (inOrder ? new Uint32Array() : reveal(index)));
    const openAtTurn = (index: number) => (inOrder ? reveal(index) : open[index]);
    const shares = new Map(
      constraints.flatMap(({ allowedRegion: region }, index) =>
        region ? [[index, columns[index].bins.allowedShares(region)]] : [],
      ),
    );
    const conditioned = shares.size > 0 && !next && constraints.every(({ known }) => !known);
    // The same rows without the cells that were given, to guide away from.
    const unguided = guidance > 0 && request.constraints ? startBlock(request) : undefined;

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
      block.mask(asked, index);
      guides?.mask(asked, index);
      let prediction = await predict(index, asked);
      const { bounds } = constraints[index];
      if (bounds || past) prediction = ungrouped(prediction);
      const { probabilities, gates } = prediction;
      if (gates && past) recall(column, past.cells[index], past, asked, probabilities, gates);
      if (bounds) confine(probabilities, column, bounds, asked);
      if (balanced && ruledOut) ruleOut(prediction, column, ruledOut);
      const tokens = balanced ? drawBalanced(prediction, index, block, classes, random) : undefined;
      const codes = drawCodes(column, prediction, random, tokens);
      block.setAll(asked, index, codes);
      guides?.setAll(asked, index, codes);
    };

    if (request.bestGuess) {
      const guesses: Positions[] = [];
      for (const [index, column] of columns.entries()) {
        guesses.push(
          bestGuesses(column, await predict(index, open[index]), open[index], rows, constraints[index]?.allowedRegion),
        );
      }
      return guesses;
    }
    const drawnFirst = conditioned
      ? await drawConstrained(predictor, network, shares, { block, random, withPlainColumns: !unguided })
      : undefined;
    for (const [index, codes] of drawnFirst ?? []) block.setAll(indices(rows), index, codes);
    const positionsOf = (index: number) => {
      const codes = block.column(index);
      if (balanced) return stratifiedPositions(columns[index], codes, random);
      return independentPositions(columns[index], codes, random, constraints[index]);
    };
    const leading: Positions[] = [];
    for (let index = 0; index < (next?.leading ?? 0); index++) {
      await redraw(index, openAtTurn(index));
      leading.push(positionsOf(index));
      open[index] = new Uint32Array();
    }
    for (const [index, { known }] of next?.follow(leading).entries() ?? []) {
      if (!known) continue;
      constraints[index] = { ...constraints[index], known };
      if (index < leading.length) reveal(index);
      else if (!inOrder) open[index] = reveal(index);
    }
    for (const index of conditioned || next ? new Set([...shares.keys(), ...order]) : order) {
      if (index >= leading.length && !drawnFirst?.has(index)) await redraw(index, openAtTurn(index));
    }
    const openCells = new Uint16Array(rows);
    for (const asked of sweeps > 0 ? open : []) for (const row of asked) openCells[row]++;
    for (let sweep = 0; sweep < sweeps; sweep++) {
      for (const index of order.toReversed().subarray(sweep === 0 ? 1 : 0))
        await redraw(
          index,
          open[index].filter((row) => openCells[row] > 1),
        );
    }
    if (context.length === 0) spare = block;
    return columns.map((_, index) => leading[index] ?? positionsOf(index));
  }

  return {
    blockRows: clamp(Math.floor(BLOCK_CELLS / network.layout.columns.length), 1024, 32_768),
    draw,
    release: predictor.release,
  };
}

function drawCodes(column: TokenColumn, prediction: Prediction, random: Random, tokens?: Int32Array): Int32Array {
  const codes = new Int32Array(prediction.groupOf.length);
  for (let i = 0; i < codes.length; i++) codes[i] = drawCode(column, prediction, i, random, tokens?.[i]);
  return codes;
}

function ruleOut({ probabilities }: Prediction, { frequencies, size }: TokenColumn, share: number): void {
  for (let start = 0; start < probabilities.length; start += size) {
    for (let token = 0; token < size; token++) {
      if (probabilities[start + token] < share * frequencies[token]) probabilities[start + token] = LEAST_PROBABILITY;
    }
  }
}

/** Scales each row's odds of each number token by how much of it lies within the row's bounds. */
function confine(odds: Float32Array, { bins, size }: TokenColumn, { low, high }: Bounds, asked: Uint32Array): void {
  for (const [i, row] of asked.entries()) {
    if (Number.isNaN(low[row])) continue;
    const [from, to] = [bins.domain.massAt(low[row]), bins.domain.massAt(high[row])];
    for (let token = 0; token < bins.numberCount; token++) {
      const inside = Math.min(to, bins.massBefore(token + 1)) - Math.max(from, bins.massBefore(token));
      odds[i * size + token] *= inside < 0 ? 0 : Math.max(inside / bins.weight(token), LEAST_SHARE);
    }
  }
}

/** Gives the rows whose cell is left to draw. */
function revealKnown(block: RowBlock, column: TokenColumn, index: number, known?: Positions): Uint32Array {
  if (!known) return indices(block.rows);
  for (let row = 0; row < block.rows; row++) block.set(row, index, column.codeAt(known[row]));
  return rowsWhere(block.rows, (row) => Number.isNaN(known[row]));
}

/** Rows that are identical are also identical without their given cells, so the groups of `conditional` serve both. */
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

/** Places each cell at random inside its step, or inside its token if that has no steps. */
function independentPositions(
  column: TokenColumn,
  codes: Int32Array,
  random: Random,
  { known, allowedRegion, bounds }: Constraint,
): Positions {
  const { bins } = column;
  const positions = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    const token = tokenOf(codes[row]);
    const fraction = column.hasSteps(token) ? ((codes[row] % STEPS) + random.uniform()) / STEPS : random.uniform();
    const isKnown = known !== undefined && !Number.isNaN(known[row]);
    positions[row] = bins.positionIn(token, fraction, isKnown ? undefined : allowedRegion);
    if (!bounds || token >= bins.numberCount) continue;
    if (!(positions[row] < bounds.low[row] || positions[row] > bounds.high[row])) continue;
    const from = Math.max(bins.domain.massAt(bounds.low[row]), bins.massBefore(token));
    const to = Math.min(bins.domain.massAt(bounds.high[row]), bins.massBefore(token + 1));
    positions[row] = bins.positionAt(from + random.uniform() * (to - from), token, token + 1);
  }
  return positions;
}

function bestGuesses(
  column: TokenColumn,
  { probabilities, groupOf }: Prediction,
  asked: Uint32Array,
  rows: number,
  region?: AllowedRegion,
): Positions {
  const { bins, size } = column;
  const values = Array.from({ length: bins.numberCount }, (_, token) => column.meanOf(column.values, token));
  const guess = bestGuesser(bins, values, region);
  const positions = new Float64Array(rows);
  for (const [i, row] of asked.entries()) {
    positions[row] = guess(probabilities.subarray(groupOf[i] * size, (groupOf[i] + 1) * size));
  }
  return positions;
}
