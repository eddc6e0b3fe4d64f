import { reportProgress, type TaskOptions } from '../../../base/task.js';
import { clamp, sum } from '../../../math/arrays.js';
import { addScaled, dot } from '../../../math/lbfgs.js';
import type { Random } from '../../../math/random.js';
import { type BinnedColumn, learnBins, toBins } from '../../../trees/bins.js';
import { STEPS, type TokenColumn } from '../columns.js';
import type { Basis, Design } from './basis.js';
import { Forest } from './forest.js';
import { logLoss, type PerToken, Regression, type Response } from './regression.js';
import { type Evidence, Selection } from './selection.js';

/** A column's distribution in rows whose earlier columns are drawn. `splits` are those columns as trees see them. */
export type Conditional = (design: Design, splits: readonly BinnedColumn[], random: Random) => PerToken;

export interface Run {
  readonly random: Random;
  readonly task: TaskOptions;
  /** Whether the user's time limit is running out. A teacher's remaining columns then get one round and no forest. */
  isLate(): boolean;
}

/** Rounds of choosing terms, before and after the forest joins. */
const ROUNDS = { before: 3, after: 1 };
/** Only the fit after the last round needs to be exact. */
const CONVERGENCE = { rough: { iterations: 6, nats: 2 }, exact: { iterations: 40, nats: 0.2 } };
/** The forest stays if it gains this many nats over all rows, which a useless one does about once in a hundred. */
const FOREST_GAIN = 5;
const TREND_BINS = 48;
/** The steepest change in log-density across one bin. */
const STEEPEST = 6;

/** Fits one column given the earlier ones: a regression, which a forest joins if it predicts people that it never saw. */
export async function fitConditional(
  column: TokenColumn,
  bases: readonly Basis[],
  evidence: Evidence,
  splits: readonly BinnedColumn[],
  { random, task, isLate }: Run,
): Promise<Conditional> {
  const { design, tokens, groups } = evidence;
  const responses = bases.map((basis) => responseOf(column, basis));
  // The functions of a number overlap, so their terms are tested together. Those of different labels hardly do.
  const families = column.ordered ? [responses] : responses.map((response) => [response]);
  const selections = families.map((family) => new Selection(family, evidence, 1 / families.length));
  const regression = new Regression(column.frequencies.map(Math.log));
  const improve = async (offsets: readonly PerToken[], rounds: number) => {
    for (let round = 1; ; round++) {
      const probabilities = regression.probabilities(design, offsets);
      const extended = selections.map((selection) => selection.extend(probabilities));
      const added = extended.flatMap(({ added }) => added);
      const blocks = extended.map(({ block }) => block);
      regression.terms.push(...added);
      const isLast = round === rounds || added.length === 0 || isLate();
      regression.fit(design, tokens, offsets, blocks, isLast ? CONVERGENCE.exact : CONVERGENCE.rough);
      await reportProgress(task);
      if (isLast) return blocks;
    }
  };
  const blocks = await improve([], ROUNDS.before);
  const alone = regression.copy();
  const withoutForest: Conditional = (rows) => alone.probabilities(rows, []);
  if (splits.length === 0 || isLate()) return withoutForest;

  const trendOf = trendFor(column, alone, design);
  const forest = new Forest(column, tokens, [...splits, ...trendOf(design)], groups, random);
  const outOfBag = forest.outOfBag();
  regression.offsetWeights = outOfBag.map(() => 0);
  regression.fit(design, tokens, outOfBag, blocks, CONVERGENCE.rough);
  const gain =
    logLoss(alone.probabilities(design, []), tokens) - logLoss(regression.probabilities(design, outOfBag), tokens);
  const helps = sum(regression.offsetWeights) > 0;
  if (!helps || (gain * groups.count) / design.rows < FOREST_GAIN) return withoutForest;

  await improve(outOfBag, ROUNDS.after);
  return (rows, earlier, stream) => {
    const offsets = forest.predict([...earlier, ...trendOf(rows)], rows.rows, stream);
    return regression.probabilities(rows, offsets);
  };
}

function responseOf(column: TokenColumn, basis: Basis): Response {
  // A flag is not centred here, so that it touches only its own token.
  const valueAt = (token: number) =>
    basis.token === undefined ? column.meanOf(basis.perCode, token) : Number(token === basis.token);
  return { basis, perToken: column.frequencies.map((_, token) => valueAt(token)) };
}

/** How far a regression pushes each row up the column, as one more predictor. Trees can then reshape its residuals. */
function trendFor(column: TokenColumn, { terms }: Regression, real: Design): (design: Design) => BinnedColumn[] {
  if (terms.length === 0 || (!column.ordered && column.size > 2)) return () => [];
  const levels = column.frequencies.map((p, token) => p * (column.ordered ? column.meanOf(column.scores, token) : 1));
  const trendOf = (design: Design) => {
    const trend = new Float64Array(design.rows);
    for (const { response, factors, coefficient } of terms)
      addScaled(trend, design.valuesOf(factors), coefficient * dot(response.perToken, levels));
    return trend;
  };
  const bins = learnBins({ ordered: true, values: trendOf(real) }, TREND_BINS);
  return (design) => [toBins(bins, trendOf(design))];
}

/** Draws each row's token, and a step inside it that leans towards the likelier of its neighbours. */
export function drawCodes(column: TokenColumn, probabilities: PerToken, random: Random): Int32Array {
  const { frequencies, size } = column;
  const codes = new Int32Array(probabilities[0].length);
  for (let row = 0; row < codes.length; row++) {
    let token = 0;
    for (let rest = random.uniform() - probabilities[0][row]; rest > 0 && token < size - 1;)
      rest -= probabilities[++token][row];
    codes[row] = token * STEPS;
    if (!column.hasSteps(token)) continue;
    const below = token > 0 && column.hasSteps(token - 1) ? token - 1 : token;
    const above = column.hasSteps(token + 1) ? token + 1 : token;
    const rise = Math.log(
      (probabilities[above][row] * frequencies[below]) / (probabilities[below][row] * frequencies[above]),
    );
    const slope = clamp(rise / Math.max(above - below, 1), -STEEPEST, STEEPEST) || 1e-9;
    const fraction = Math.log1p(random.uniform() * Math.expm1(slope)) / slope;
    codes[row] += Math.min(Math.floor(fraction * STEPS), STEPS - 1);
  }
  return codes;
}
