import { reportProgress } from '../../../base/task.js';
import type { EncodedFeatures } from '../../../encode/training.js';
import { clamp } from '../../../math/arrays.js';
import type { Random } from '../../../math/random.js';
import type { PrivateFitContext } from '../../generator.js';
import { drawingOrder, type TokenColumn } from '../columns.js';
import { drawCodes } from '../teacher/conditional.js';
import { allot } from './allotment.js';
import { Conditional } from './conditional.js';
import { curvesOf } from './curves.js';
import { type Link, pairLinks, productLinks } from './links.js';
import { residualVectors, TALLY } from './residuals.js';
import { Rows } from './rows.js';
import { screen } from './screening.js';

/** Each column's distribution given those before it in `order`. */
export interface PrivateTeacher {
  readonly order: Uint32Array;
  readonly conditionals: readonly Conditional[];
}

/** The share of what is left that each round takes. The last only fits again, with penalties that the one before has set right. */
const SHARES = [0.1, 0.17, 0.33, 1, 0];
/** At most: the `people` and `terms` in a round, the `products` of the two, and the drawn `rows` in a fit. */
const EFFORTS = {
  quick: { people: 30_000, terms: 4000, products: 1e8, rows: 1024 },
  standard: { people: 100_000, terms: 20_000, products: 1e9, rows: 4096 },
  best: { people: 1_000_000, terms: 50_000, products: 1e10, rows: 16_384 },
};
const LEAST_ROWS = 1024;
/** A screening reads fewer people as the pairs grow, down to `leastPeople`. More links than `perColumn` add mostly noise. */
const SCREENING = { leastPeople: 1000, mostPairs: 500_000, perColumn: 6 };
/** Clipping falls hardest on the people who show a shortfall, and so may hide this share of it. */
const CLIPPING_BIAS = 0.5;
/** Noise could make clipping seem to have left less than this. */
const LEAST_KEPT = 0.5;

/**
 * Spends all that is left of the budget on a log-linear model of each column. Each round measures what the models still
 * miss, and they are then fitted again on rows that they draw themselves. Which terms a round measures follows from the
 * earlier rounds' noisy sums, so choosing costs nothing.
 */
export async function fitTeacher(
  data: EncodedFeatures,
  columns: readonly TokenColumn[],
  context: PrivateFitContext,
  random: Random,
): Promise<PrivateTeacher> {
  const { accountant, task } = context;
  const order = drawingOrder(columns);
  const conditionals = columns.map((column, index) => new Conditional(column, curvesOf(column, index)));
  let links = firstLinks(data, conditionals, order, context);
  if (links.length === 0) return { order, conditionals };

  for (const [stage, share] of SHARES.entries()) {
    if (share > 0)
      measure(
        data,
        conditionals,
        links,
        `relations between columns, round ${stage + 1}`,
        share * accountant.left,
        context,
      );
    for (const link of links) link.weighEvidence();
    const rows = new Rows(sizesOf(context).rows);
    for (const [turn, index] of order.entries()) {
      rows.codes[index] = drawCodes(columns[index], conditionals[index].fit(rows), random);
      const [done, total] = [stage * order.length + turn + 1, SHARES.length * order.length];
      await reportProgress(task, { id: 'training', stage: 'Finding relations', done, total });
    }
    if (stage === 0) links = [...links, ...productLinks(links, rows)];
  }
  return { order, conditionals };
}

/** A link for every pair of columns, or in a wide table for those that pass a screening. */
function firstLinks(
  data: EncodedFeatures,
  conditionals: readonly Conditional[],
  order: Uint32Array,
  context: PrivateFitContext,
): Link[] {
  const { read, terms } = sizesOf(context);
  const { products } = EFFORTS[context.effort];
  const pairs = Math.min(products / SCREENING.leastPeople, SCREENING.mostPairs);
  const links = pairLinks(conditionals, order, Math.max(pairs / order.length, 1));
  // Every link must get a term in the first round, with as many again to spare.
  if (links.length <= terms / 2) return links;
  const most = Math.floor(Math.min(terms / 2, SCREENING.perColumn * order.length));
  return screen(data, conditionals, links, { most, read: Math.min(read, products / links.length) }, context);
}

function sizesOf({ people, effort }: PrivateFitContext) {
  const most = EFFORTS[effort];
  const read = Math.min(people, most.people);
  return { read, terms: Math.min(most.terms, most.products / read), rows: clamp(people, LEAST_ROWS, most.rows) };
}

/** The only use of real rows: one noisy sum, which is pooled with the earlier ones of the same terms. */
function measure(
  data: EncodedFeatures,
  conditionals: readonly Conditional[],
  links: readonly Link[],
  purpose: string,
  share: number,
  context: PrivateFitContext,
): void {
  const { accountant, contributors, people } = context;
  const { read, terms } = sizesOf(context);
  const summer = accountant.sums(purpose, share, read / people);
  const allotted = allot(links, conditionals.length, summer.deviation / read, terms);
  const sums = summer.release({
    people: contributors.count,
    size: allotted.length + 1,
    vectorsOf: (chosen) => residualVectors(data, chosen.map(contributors.rowOf), conditionals, allotted),
  });
  const kept = clamp(sums[allotted.length] / TALLY, LEAST_KEPT * read, read);
  for (const [i, { term, weight }] of allotted.entries()) {
    const scale = weight * kept;
    // The people are themselves a sample, whose accidents are not worth following.
    const sampling = conditionals[term.response.column].informationOf(term) / read;
    const precision = 1 / ((summer.deviation / scale) ** 2 + sampling);
    term.precision = 1 / (1 / term.precision + term.doubt) + precision;
    term.doubt = Math.max((sums[i] / scale) ** 2 - 1 / precision, 0) * CLIPPING_BIAS ** 2;
    term.shortfall += (precision / term.precision) * (sums[i] / scale - term.shortfall);
  }
}
