import { InputError } from '../../base/errors.js';
import { indices } from '../../math/arrays.js';
import { mix32, Random } from '../../math/random.js';
import { affine } from '../../nn/layers.js';
import { learner } from '../../nn/objective.js';
import { adamW } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { concat, input, type Tensor } from '../../nn/tensor.js';
import { train, trapezoid } from '../../nn/train.js';
import { Weights } from '../../nn/weights.js';
import { distinctCodes } from '../../table/distinct.js';
import type { Column } from '../../table/table.js';
import type { Points } from '../geometry/points.js';
import { mapPoints } from '../geometry/points.js';
import type { MeasureOptions } from '../metric.js';

/** Each series as its rows, in order of time. */
export type Series = readonly Uint32Array[];

export const MOST_STEPS = 100;

const UNITS = 70;
const LAYERS = 2;
const BATCH = 64;
const UPDATES = 150;
// Standardised numbers reach the network with a deviation of 1.
const GAIN = 3;

/** Series come in order of their first row. */
export function groupSeries(ids: Column, times: Float64Array, role: string): Series {
  const rowsOfCode = new Map<number, number[]>();
  for (const [row, code] of distinctCodes(ids).entries()) {
    if (Number.isNaN(times[row])) {
      throw new InputError(
        'table',
        `In the ${role} table, row ${row + 1} has no time. Every row of a series needs a number or a date.`,
      );
    }
    (rowsOfCode.get(code) ?? rowsOfCode.set(code, []).get(code))?.push(row);
  }
  return Array.from(rowsOfCode.values(), (rows) => Uint32Array.from(rows.sort((a, b) => times[a] - times[b])));
}

export function hashSeries(series: Series, rowHashes: Float64Array): Float64Array {
  return Float64Array.from(series, (rows) => {
    const fold = (lane: (hash: number) => number) =>
      rows.reduce((total, row) => mix32(total + lane(rowHashes[row]) + 1), 0);
    return (fold((hash) => hash / 2 ** 32) >>> 11) * 2 ** 32 + fold((hash) => hash >>> 0);
  });
}

/**
 * The sequence autoencoder of Srivastava et al. (2015), as Alaa et al. use it: the decoder starts from the encoder's
 * last state and predicts the reversed series. That state, of all layers, is the series' embedding.
 */
export async function trainSeriesEmbedding(
  steps: Points,
  series: Series,
  options: MeasureOptions,
): Promise<(steps: Points, series: Series) => Promise<Points>> {
  const random = new Random(options.seed, 'series');
  const weights = new Weights(random.fork());
  const channels = steps.width + 1;
  const length = longest(series);
  const padded = pad(steps, series, length);
  const size = Math.min(BATCH, series.length);

  const x = input([size, length * channels]);
  const forwards = stepsOf(x, channels);
  const backwards = forwards.toReversed();
  const nothing = forwards[0].mul(0);
  let states = encode(weights, forwards);
  // One step past its end, a series is all zeros: that is the end marker.
  const errors = [...backwards, nothing].map((target, step) => {
    const previous = backwards[step - 1] ?? nothing;
    states = advance(weights.scope('decoder'), previous, states);
    const error = affine(weights.scope('head'), states[LAYERS - 1].hidden, channels)
      .sub(target)
      .square();
    return step === 0 ? error : error.mul(presence(previous));
  });
  const objective = {
    inputs: { x },
    loss: concat(errors).mean(),
    parameters: weights.parameters,
    optimiser: adamW({ rate: 0.01 }),
    clipNorm: 1,
    batch: () => ({ x: padded.read(random.choose(series.length, size)) }),
  };
  const learners = [await learner(objective, options)];
  await train(
    { weights, learners, steps: UPDATES, schedule: trapezoid(5, 0.7), stage: 'Training on the series' },
    options,
  );

  return async (otherSteps, others) => {
    const sequences = pad(otherSteps, others, longest(others));
    const rows = input([ANY, sequences.width]);
    const y = concat(encode(weights, stepsOf(rows, channels)).flatMap(({ hidden, cell }) => [hidden, cell]));
    const program = await compile({ inputs: { rows }, outputs: { y }, frozen: true }, options);
    return mapPoints(sequences, 512, async (block) => (await program.run({ rows: block })).y, options).finally(
      program.release,
    );
  };
}

interface State {
  readonly hidden: Tensor;
  readonly cell: Tensor;
}

/** The state stays at zero through the padding, so a series' embedding does not depend on the longest beside it. */
function encode(weights: Weights, steps: readonly Tensor[]): State[] {
  const blank = concat(Array.from({ length: UNITS }, () => presence(steps[0]))).mul(0);
  return steps.reduce(
    (states, step) => advance(weights.scope('encoder'), step, states, presence(step)),
    Array.from({ length: LAYERS }, (): State => ({ hidden: blank, cell: blank })),
  );
}

/** One step of a stack of LSTM layers. */
function advance(weights: Weights, x: Tensor, states: readonly State[], present?: Tensor): State[] {
  let below = x;
  return states.map((state, layer) => {
    const gates = affine(weights.scope(layer), concat([below, state.hidden]), 4 * UNITS);
    const [enter, forget, leave, candidate] = gates.split([UNITS, UNITS, UNITS, UNITS]);
    const kept = forget.add(1).sigmoid().mul(state.cell).add(enter.sigmoid().mul(candidate.tanh()));
    const cell = present ? kept.mul(present) : kept;
    below = leave.sigmoid().mul(cell.tanh());
    return { hidden: below, cell };
  });
}

function stepsOf(x: Tensor, channels: number): Tensor[] {
  return x.split(Array.from({ length: x.width / channels }, () => channels));
}

function presence(step: Tensor): Tensor {
  return step.slice(step.width - 1, step.width);
}

function longest(series: Series): number {
  return Math.min(
    MOST_STEPS,
    series.reduce((most, rows) => Math.max(most, rows.length), 1),
  );
}

/** Each series as one point: zeros, then its steps, each followed by a 1. Longer series are thinned evenly. */
function pad(steps: Points, series: Series, length: number): Points {
  const channels = steps.width + 1;
  return {
    count: series.length,
    width: length * channels,
    read(chosen) {
      const out = new Float32Array(chosen.length * length * channels);
      for (const [i, index] of chosen.entries()) {
        const rows = series[index];
        const kept = Math.min(rows.length, length);
        const block = steps.read(indices(kept).map((step) => rows[Math.floor((step * rows.length) / kept)]));
        for (let step = 0; step < kept; step++) {
          const at = ((i + 1) * length - kept + step) * channels;
          for (let axis = 0; axis < steps.width; axis++) out[at + axis] = GAIN * block[step * steps.width + axis];
          out[at + steps.width] = 1;
        }
      }
      return out;
    },
  };
}
