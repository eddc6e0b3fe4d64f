import { Bins } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp, indices, mean } from '../../math/arrays.js';
import { normalQuantile } from '../../math/normal.js';
import { argsort } from '../../math/sorting.js';
import { MASKED } from '../shared/masking.js';

/** Each token is cut into this many steps of equal weight. A cell's code is `token * STEPS + step`. */
export const STEPS = 8;

/** A bin is halved while it hides more than this share of its feature's variance, as those in long tails do. */
const HIDDEN_VARIANCE = 0.01;
const LEAST_TAIL_ROWS = 24;
/** Fine bins of a person's features would let a network know her by them. A context's score keeps the detail. */
const CONTEXT_BINS = { exact: 32, coarse: 20 };

/** One feature as the network sees it. */
export class TokenColumn {
  /** Whether there are enough numbers for their order to matter. */
  readonly ordered: boolean;
  readonly frequencies: Float64Array;
  /** For each code, Φ⁻¹ of its rank among the numbers; 0 for labels. Equal numbers get equal scores. */
  readonly scores: Float32Array;
  /** For each code, its typical number; 0 for labels. */
  readonly values: Float64Array;

  constructor(readonly bins: Bins) {
    const { domain, count, numberCount } = bins;
    const { lows, highs } = domain.data;
    this.ordered = numberCount >= 3;
    this.frequencies = bins.frequencies();
    this.scores = new Float32Array(count * STEPS);
    this.values = new Float64Array(count * STEPS);
    for (let code = 0; code < numberCount * STEPS; code++) {
      const position = bins.positionIn(tokenOf(code), ((code % STEPS) + 0.5) / STEPS);
      const piece = Math.floor(position);
      const mass = domain.massAt(lows[piece] === highs[piece] ? piece + 0.5 : position);
      this.scores[code] = normalQuantile(mass / domain.numberMass);
      this.values[code] = domain.valueAt(position);
    }
  }

  get size(): number {
    return this.bins.count;
  }

  get entropy(): number {
    return entropyOf(this.frequencies);
  }

  /** The mean over a token's steps of `scores` or `values`. */
  meanOf(perCode: Float32Array | Float64Array, token: number): number {
    return mean(perCode.subarray(token * STEPS, (token + 1) * STEPS));
  }

  codeAt(position: number): number {
    const { bins } = this;
    const token = bins.tokenAt(position);
    if (token < 0) return MASKED;
    if (!this.hasSteps(token)) return token * STEPS;
    const fraction = (bins.domain.massAt(position) - bins.massBefore(token)) / bins.weight(token);
    return token * STEPS + clamp(Math.floor(fraction * STEPS), 0, STEPS - 1);
  }

  /** False for a token whose steps are all alike, and which therefore always has step 0. */
  hasSteps(token: number): boolean {
    return this.ordered && this.scores[token * STEPS] !== this.scores[(token + 1) * STEPS - 1];
  }
}

export interface NetworkColumns {
  /** Those that the network predicts. */
  readonly columns: readonly TokenColumn[];
  /** Those that it only reads. In a row of codes they come after the others. */
  readonly context: readonly TokenColumn[];
  /** The order in which to draw them, if not `drawingOrder`. */
  readonly order?: Uint32Array;
  /** Whether rows come in histories. */
  readonly recalls?: boolean;
  readonly inOrder?: boolean;
}

export function tokenOf(code: number): number {
  return code >> 3;
}

/** The order of the first sweep. With low entropy first, many rows stay identical and share one run of the network. */
export function drawingOrder(columns: readonly TokenColumn[]): Uint32Array {
  return argsort(columns.map(({ entropy }) => entropy));
}

/**
 * The same by the entropy of the values, since all fine numbers have about one entropy in their bins. A calendar or a count
 * then comes before the measurements and ratios that depend on it, which is the simpler direction to learn.
 */
export function coarsestFirst(columns: readonly TokenColumn[]): Uint32Array {
  return argsort(
    columns.map(({ bins: { domain } }) => entropyOf(domain.data.weights.map((weight) => weight / domain.totalMass))),
  );
}

/** The order with the leading columns moved to its front, then those that follow from them, and the trailing ones last. */
export function leadingFirst(order: Uint32Array, { leading = 0, trailing = 0, following }: TrainingData): Uint32Array {
  const followers = order.filter((index) => Boolean(following?.[index].length));
  return Uint32Array.from(
    new Set([...indices(leading), ...followers, ...order.filter((index) => index < order.length - trailing), ...order]),
  );
}

/** Codes row by row, [rows, columns], with the context's last. A cell whose real value is withheld is masked. */
export function codesOf(
  columns: readonly TokenColumn[],
  data: Pick<TrainingData, 'positions' | 'madeUp' | 'context'>,
): Int32Array {
  const positions = [...data.positions, ...(data.context?.positions ?? [])];
  const madeUp = [...data.madeUp, ...(data.context?.madeUp ?? [])];
  const codes = new Int32Array(positions[0].length * columns.length);
  for (const [index, column] of columns.entries()) {
    const cells = positions[index];
    for (let row = 0; row < cells.length; row++) codes[row * columns.length + index] = column.codeAt(cells[row]);
    for (const row of madeUp[index]) codes[row * columns.length + index] = MASKED;
  }
  return codes;
}

export function cutColumns(
  { domains, context, inOrder }: TrainingData,
  numberBins: number,
  labelBins: number,
  hidden?: number,
): NetworkColumns {
  const cut = (domain: Domain) => cutColumn(domain, numberBins, labelBins, hidden);
  const cutContext = (domain: Domain) =>
    new TokenColumn(
      Bins.cut(domain, domain.numberPieces <= CONTEXT_BINS.exact ? CONTEXT_BINS.exact : CONTEXT_BINS.coarse, labelBins),
    );
  return { columns: domains.map(cut), context: context?.domains.map(inOrder ? cutContext : cut) ?? [] };
}

/** Bins of about equal weight, with finer ones wherever the numbers spread far. `hidden` can make them finer still. */
export function cutColumn(
  domain: Domain,
  numberBins: number,
  labelBins: number,
  hidden = HIDDEN_VARIANCE,
): TokenColumn {
  const { edges } = Bins.cut(
    domain,
    domain.numberPieces <= 2 * numberBins && isDiscrete(domain) ? domain.numberPieces : numberBins,
    labelBins,
  );
  const limit = Math.min(hidden, HIDDEN_VARIANCE) * squaredDeviations(domain, 0, domain.numberPieces);
  const startsWithin = (first: number, end: number): number[] => {
    if (first >= domain.numberPieces || squaredDeviations(domain, first, end) <= limit) return [first];
    const [before, after] = [domain.masses[first], domain.masses[end]];
    const middle = Math.round(domain.positionAt((before + after) / 2));
    const lighter = Math.min(domain.masses[middle] - before, after - domain.masses[middle]);
    return lighter < LEAST_TAIL_ROWS ? [first] : [...startsWithin(first, middle), ...startsWithin(middle, end)];
  };
  const starts = [...edges.subarray(1)].flatMap((end, token) => startsWithin(edges[token], end));
  return new TokenColumn(new Bins(domain, Int32Array.from([...starts, domain.pieces])));
}

function entropyOf(shares: Float64Array): number {
  return -shares.reduce((total, p) => total + p * Math.log(p), 0);
}

function isDiscrete({ data: { lows, highs } }: Domain): boolean {
  return lows.every((low, piece) => low === highs[piece]);
}

function squaredDeviations(domain: Domain, first: number, end: number): number {
  const weights = domain.data.weights.subarray(first, end);
  const total = (term: (value: number) => number) =>
    weights.reduce((sum, weight, i) => sum + weight * term(domain.valueAt(first + i + 0.5)), 0);
  const centre = total((value) => value) / total(() => 1);
  return total((value) => (value - centre) ** 2);
}
