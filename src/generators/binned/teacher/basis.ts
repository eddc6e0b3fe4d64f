import type { Positions } from '../../../encode/domain.js';
import type { TrainingData } from '../../../encode/training.js';
import { clamp, countCodes, indices, sum, take } from '../../../math/arrays.js';
import { dot } from '../../../math/lbfgs.js';
import { multiply } from '../../../math/long-vectors.js';
import { argsort } from '../../../math/sorting.js';
import { COMMON_PEOPLE } from '../../../schema/feature.js';
import { linkedGroups, type Owners, type People, peoplePerCode } from '../../../schema/people/people.js';
import { STEPS, type TokenColumn, tokenOf } from '../columns.js';

/** A `main` function is what an analyst would put in a regression: a number, or a flag. The others bend a relation. */
export type Role = 'main' | 'square' | 'shape';

/** A function of one column's cell, with mean zero. */
export interface Basis {
  readonly column: number;
  readonly role: Role;
  /** Its value at each code. */
  readonly perCode: Float64Array;
  /** For a flag, the token that it marks. */
  readonly token?: number;
}

/** Numbers in the outer `share` are clipped so that a few rows cannot set a slope, but never within so many `deviations`. */
const CLIPPED = { share: 0.01, deviations: 4 };
/** The normal scores at which a relation may bend. */
const KNOTS = [-0.7, 0.7];
/** So many rows also show a bend in the outer few per cent, where the end of the records cuts late joiners short. */
const TAILS = { rows: 4000, knots: [-1.9, 1.9] };
/** Where a number and its normal score correlate less than this, the column is skewed and both are offered. */
const SKEWED = 0.985;
/** Numbers with no more values than this are often labels, so each value gets a flag. */
const FEW_VALUES = 5;
/** Up to this many values they may still be codes, so a flag is tried for each. */
const CODED_VALUES = 20;
/** An exact value with this share of the rows, such as a zero, may be unlike its neighbours. */
const HEAP_SHARE = 0.1;
/** The commonest tokens get flags, if twice the people that make a value common hold them. The forest covers the rest. */
const FLAGS = { most: 24, leastPeople: 2 * COMMON_PEOPLE };

/** The functions through which a column predicts and is predicted. `codes` are its real cells. */
export function basesOf(column: TokenColumn, index: number, codes: Int32Array, people: People): Basis[] {
  const counts = countCodes(codes, column.size * STEPS);
  const functions = column.ordered ? curvesOf(column) : [];
  const flags = flaggedTokens(column, codes, people).map((token) => {
    const isHeap = column.ordered && token < column.bins.numberCount && column.bins.numberCount > FEW_VALUES;
    const share = sum(counts.subarray(token * STEPS, (token + 1) * STEPS)) / codes.length;
    const perCode = counts.map((_, code) => Number(tokenOf(code) === token) - share);
    return { role: isHeap ? ('shape' as const) : ('main' as const), perCode, token };
  });
  return [...functions, ...flags].map((basis) => ({ ...basis, column: index }));
}

/** Some rows' codes, column by column, and the values that functions take on them. */
export class Design {
  readonly ones: Float64Array;
  private readonly values = new Map<Basis, Float64Array>();
  private readonly squares = new Map<Basis, Float64Array>();

  constructor(
    readonly rows: number,
    readonly codes: Int32Array[],
  ) {
    this.ones = new Float64Array(rows).fill(1);
  }

  /** The product of up to two functions in each row. Do not change it. */
  valuesOf([first, second]: readonly Basis[]): Float64Array {
    if (!first) return this.ones;
    if (second) return multiply(this.valuesOf([first]), this.valuesOf([second]));
    const values = this.values.get(first) ?? take(first.perCode, this.codes[first.column]);
    this.values.set(first, values);
    return values;
  }

  squaresOf(basis: Basis): Float64Array {
    const squares = this.squares.get(basis) ?? this.valuesOf([basis, basis]);
    this.squares.set(basis, squares);
    return squares;
  }
}

export function designOf(columns: readonly TokenColumn[], positions: readonly Positions[]): Design {
  const rows = positions[0].length;
  const codesAt = (column: TokenColumn, cells: Positions) =>
    new Int32Array(rows).map((_, row) => column.codeAt(cells[row]));
  return new Design(
    rows,
    columns.map((column, index) => codesAt(column, positions[index])),
  );
}

/** The units of evidence: people, joined with those whom they share rows with while that leaves ten groups or more. */
export function groupsOf({ people, rows }: Pick<TrainingData, 'people' | 'rows'>): Owners {
  return linkedGroups(people, rows / 10);
}

/** The sandwich variance of the dot product of `a` and `b`. With it, n groups give a |z| of at most √n. */
export function groupVariance(a: Float64Array, b: Float64Array, { ids, count }: Owners): number {
  const totals = new Float64Array(count);
  for (let row = 0; row < a.length; row++) totals[ids[row]] += a[row] * b[row];
  return dot(totals, totals);
}

/** These follow from the domain alone, so a model may hold them. */
function curvesOf({ values, scores, bins, frequencies }: TokenColumn): Omit<Basis, 'column'>[] {
  const { domain } = bins;
  const counts = values.map((_, code) => frequencies[tokenOf(code)]);
  const numbers = counts.subarray(0, bins.numberCount * STEPS);
  const meanOf = (term: (code: number) => number) =>
    sum(numbers.map((count, code) => count * term(code))) / sum(numbers);
  /** Labels and missing cells get 0, as their own flags stand for them. */
  const standardised = (term: (code: number) => number) => {
    const centre = meanOf(term);
    const deviation = Math.sqrt(meanOf((code) => (term(code) - centre) ** 2));
    return counts.map((_, code) => (code < numbers.length && deviation > 0 ? (term(code) - centre) / deviation : 0));
  };
  const [low, high] = [CLIPPED.share, 1 - CLIPPED.share].map((share) =>
    domain.valueAt(domain.positionAt(share * domain.numberMass, 0, domain.numberPieces)),
  );
  const inner = (code: number) => (low < high ? clamp(values[code], low, high) : values[code]);
  const middle = meanOf(inner);
  const reach = CLIPPED.deviations * Math.sqrt(meanOf((code) => (inner(code) - middle) ** 2));
  const value = standardised((code) =>
    clamp(values[code], Math.min(low, middle - reach), Math.max(high, middle + reach)),
  );
  const curves: Omit<Basis, 'column'>[] = [{ role: 'main', perCode: value }];
  if (bins.numberCount <= FEW_VALUES) return curves;

  const score = standardised((code) => scores[code]);
  const isSkewed = meanOf((code) => value[code] * score[code]) < SKEWED;
  curves.push({ role: isSkewed ? 'shape' : 'square', perCode: standardised((code) => value[code] ** 2) });
  if (isSkewed) {
    curves.push(
      { role: 'shape', perCode: score },
      { role: 'square', perCode: standardised((code) => score[code] ** 2) },
    );
  }
  for (const knot of [...KNOTS, ...(domain.numberMass >= TAILS.rows ? TAILS.knots : [])]) {
    curves.push({ role: 'shape', perCode: standardised((code) => Math.tanh(2 * (score[code] - knot))) });
  }
  return curves;
}

function flaggedTokens(column: TokenColumn, codes: Int32Array, people: People): number[] {
  const { size, frequencies, bins, ordered } = column;
  const holders = peoplePerCode(codes.map(tokenOf), size, people);
  const standsApart = (token: number) =>
    !ordered ||
    token >= bins.numberCount ||
    bins.domain.numberPieces <= CODED_VALUES ||
    (!column.hasSteps(token) && frequencies[token] >= HEAP_SHARE);
  // Of two tokens, one flag says all.
  const tokens = size === 2 ? argsort(holders).subarray(0, 1) : indices(size);
  return [...tokens]
    .filter((token) => holders[token] >= FLAGS.leastPeople && standsApart(token))
    .sort((a, b) => holders[b] - holders[a])
    .slice(0, FLAGS.most);
}
