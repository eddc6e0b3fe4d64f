import { z } from 'zod';
import { reportProgress, type TaskOptions } from '../base/task.js';
import { clamp, cumulative, indices } from '../math/arrays.js';
import { exponentiate, fitMixture, type Gaussian } from '../math/mixture.js';
import type { Random } from '../math/random.js';
import { countAtMost } from '../math/sorting.js';
import type { Domain, Positions } from './domain.js';
import { type MixedRows, MixedView, mixedViewShape } from './mixed.js';

const modesShape = z
  .object({
    gaussians: z.array(z.object({ weight: z.number().positive(), mean: z.number(), deviation: z.number().positive() })),
    /** Pieces that are one much-repeated value. Each is a mode of its own, numbered after the Gaussians. */
    heaps: z.array(z.int().nonnegative()),
  })
  .refine(({ gaussians, heaps }) => gaussians.length + heaps.length > 0);
type Modes = z.infer<typeof modesShape>;

export const modeViewShape = z.object({ mixed: mixedViewShape, modes: z.array(modesShape) });

/** A scalar counts in units of this many deviations, so that it fits the range of tanh. */
const SPREAD = 4;
const LEAST_WEIGHT = 0.005;
const HEAP_SHARE = 0.05;
/** How many evenly spaced ranks stand for a column when its mixture is fitted. */
const POINTS = 500;

/**
 * Mode-specific normalisation (Xu et al. 2019): a number becomes one mode of a Gaussian mixture, and a scalar that
 * places it in that mode. The mixtures are fitted to the domains, not to the rows, so they hold nothing rare.
 */
export class ModeView {
  readonly numberCount: number;
  /** The modes of each number, then the categories. */
  readonly categorySizes: readonly number[];
  private readonly mixed: MixedView;

  constructor(
    domains: readonly Domain[],
    readonly saved: { readonly mixed: MixedView['saved']; readonly modes: readonly Modes[] },
  ) {
    this.mixed = new MixedView(domains, saved.mixed);
    this.numberCount = this.mixed.numberCount;
    const numbers = this.mixed.parts.filter(({ number }) => number !== undefined);
    const fits = ({ heaps }: Modes, number: number) =>
      heaps.every((piece) => piece < numbers[number].bins.domain.numberPieces);
    if (saved.modes.length !== this.numberCount || !saved.modes.every(fits)) {
      throw new RangeError('The mixtures do not match the numeric columns');
    }
    const modeCounts = saved.modes.map(({ gaussians, heaps }) => gaussians.length + heaps.length);
    this.categorySizes = [...modeCounts, ...this.mixed.categorySizes];
  }

  static async of(
    domains: readonly Domain[],
    limits: { modes: number; labels: number },
    task: TaskOptions,
  ): Promise<ModeView> {
    const mixed = MixedView.of(domains, 'unit', limits.labels);
    const modes: Modes[] = [];
    for (const { bins, number } of mixed.parts) {
      if (number !== undefined) modes.push(fitModes(mixed, bins.domain, limits.modes));
      await reportProgress(task);
    }
    return new ModeView(domains, { mixed: mixed.saved, modes });
  }

  /** The share of rows of each category, column after column. Modes are left out. */
  categoryFrequencies(): number[] {
    return this.mixed.parts.flatMap(({ bins, category }) => (category === undefined ? [] : [...bins.frequencies()]));
  }

  encode(positions: readonly Positions[], random: Random): MixedRows {
    const { numberCount } = this;
    const { rows, numbers, categories: labels } = this.mixed.encode(positions, random);
    const width = this.categorySizes.length;
    const categories = new Int32Array(rows * width);
    for (let row = 0, plain = width - numberCount; row < rows; row++) {
      categories.set(labels.subarray(row * plain, (row + 1) * plain), row * width + numberCount);
    }
    for (const [feature, { number }] of this.mixed.parts.entries()) {
      if (number === undefined) continue;
      const { gaussians, heaps } = this.saved.modes[number];
      const drawMode = modeDrawer(gaussians, random);
      for (let row = 0; row < rows; row++) {
        const at = row * numberCount + number;
        const heap = heaps.indexOf(Math.floor(positions[feature][row]));
        const mode = heap < 0 && gaussians.length > 0 ? drawMode(numbers[at]) : gaussians.length + Math.max(heap, 0);
        // A heap needs no scalar. It gets noise like that of the other modes, which is the easiest thing to imitate.
        const score = gaussians[mode]
          ? (numbers[at] - gaussians[mode].mean) / gaussians[mode].deviation
          : random.normal();
        numbers[at] = clamp(score / SPREAD, -0.99, 0.99);
        categories[row * width + number] = mode;
      }
    }
    return { rows, numbers, categories };
  }

  decode({ rows, numbers: scalars, categories }: MixedRows, random: Random): Positions[] {
    const { numberCount } = this;
    const width = this.categorySizes.length;
    const numbers = scalars.map((scalar, at) => {
      const number = at % numberCount;
      const gaussian = this.saved.modes[number].gaussians[categories[((at - number) / numberCount) * width + number]];
      return gaussian ? gaussian.mean + SPREAD * gaussian.deviation * clamp(scalar, -1, 1) : 0;
    });
    const labels = categories.filter((_, at) => at % width >= numberCount);
    const positions = this.mixed.decode({ rows, numbers, categories: labels }, random);
    for (const [feature, { bins, number }] of this.mixed.parts.entries()) {
      if (number === undefined) continue;
      const { gaussians, heaps } = this.saved.modes[number];
      for (let row = 0; row < rows; row++) {
        const heap = categories[row * width + number] - gaussians.length;
        if (heap >= 0 && positions[feature][row] < bins.domain.numberPieces) positions[feature][row] = heaps[heap];
      }
    }
    return positions;
  }
}

/** A Gaussian would smear a heap, such as the zeros in a column of amounts, over its neighbours. */
function fitModes(view: MixedView, domain: Domain, maxModes: number): Modes {
  const { lows, highs } = domain.data;
  const weights = domain.data.weights.slice(0, domain.numberPieces);
  const heaps = [...indices(weights.length)]
    .filter((piece) => lows[piece] === highs[piece] && weights[piece] >= HEAP_SHARE * domain.numberMass)
    .sort((a, b) => weights[b] - weights[a])
    .slice(0, maxModes / 2);
  for (const piece of heaps) weights[piece] = 0;
  const masses = cumulative(weights);
  const rest = masses[weights.length];
  if (rest === 0) return { gaussians: [], heaps };

  const positions = Float64Array.from({ length: POINTS }, (_, point) => {
    const mass = (rest * (point + 0.5)) / POINTS;
    const piece = countAtMost(masses, mass) - 1;
    return piece + (mass - masses[piece]) / weights[piece];
  });
  const points = positions.map((position) => view.scaled(domain, position));
  if (points[0] === points[POINTS - 1]) return { gaussians: [], heaps: [...heaps, Math.floor(positions[0])] };
  const gaussians = fitMixture(points, rest, maxModes - heaps.length).filter(({ weight }) => weight > LEAST_WEIGHT);
  return { gaussians, heaps };
}

/** Draws a mode by its responsibility for a value. */
function modeDrawer(gaussians: readonly Gaussian[], random: Random): (x: number) => number {
  const heights = gaussians.map(({ weight, deviation }) => Math.log(weight / deviation));
  const odds = new Float64Array(gaussians.length);
  return (x) => {
    for (let k = 0; k < odds.length; k++) {
      odds[k] = heights[k] - ((x - gaussians[k].mean) / gaussians[k].deviation) ** 2 / 2;
    }
    exponentiate(odds);
    return random.weighted(odds);
  };
}
