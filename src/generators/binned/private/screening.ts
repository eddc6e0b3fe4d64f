import type { EncodedFeatures } from '../../../encode/training.js';
import { argsort } from '../../../math/sorting.js';
import type { PrivateFitContext } from '../../generator.js';
import type { Conditional } from './conditional.js';
import type { Link } from './links.js';
import { residualVectors } from './residuals.js';

/** Of the budget that is left. */
const SHARE = 0.15;

/**
 * The `most` links that are likeliest to matter, by one noisy sum of their first terms over about `read` people.
 * Where noise hides the rest, columns that stand close together win: their odds fall with the distance.
 */
export function screen(
  data: EncodedFeatures,
  conditionals: readonly Conditional[],
  links: readonly Link[],
  { most, read }: { most: number; read: number },
  { accountant, contributors, people }: PrivateFitContext,
): Link[] {
  const allotted = links.map(({ conditional, predictors: [predictor] }) => {
    const term = { response: conditional.curves[0], predictor };
    return { term, weight: 1 / Math.sqrt(links.length * conditional.informationOf(term)) };
  });
  const summer = accountant.sums('pairs of columns to link', SHARE * accountant.left, read / people);
  const sums = summer.release({
    people: contributors.count,
    size: allotted.length + 1,
    vectorsOf: (chosen) => residualVectors(data, chosen.map(contributors.rowOf), conditionals, allotted),
  });
  const variance = summer.deviation ** 2 + read / links.length;
  const logOdds = allotted.map(({ term: { response, predictor } }, i) => {
    const distance = Math.abs(response.column - predictor.factors[0].column);
    return sums[i] ** 2 / variance / 2 - Math.log(distance);
  });
  return Array.from(argsort(logOdds).slice(-most).sort(), (place) => links[place]);
}
