import { indices } from '../../math/arrays.js';
import { rowsAt } from '../../nn/indexing.js';
import { indexConstant, type Tensor } from '../../nn/tensor.js';
import { corrupt, type Estimate, type Rates, type Rows } from '../diffusion/discrete.js';
import type { Batch } from '../diffusion/training.js';

const MARGIN = 1;

/** For each row, another row of the batch, under as much noise as the row itself. Batches come shuffled. */
export function negativeConditions(batch: Batch, rates: Rates): Rows {
  const next = indexConstant(indices(batch.rows).map((row) => (row + 1) % batch.rows));
  return corrupt({ ...batch, numbers: rowsAt(batch.numbers, next), categories: rowsAt(batch.categories, next) }, rates);
}

/**
 * The triplet loss of Lee et al. (2023), summed over the two networks: the clean row should lie nearer to the estimate
 * under its own condition than to that under another row's, by a margin.
 */
export function contrastiveLoss(
  { numbers, categories, softmaxes }: Pick<Batch, 'numbers' | 'categories' | 'softmaxes'>,
  noisy: Rows,
  { kept }: Rates,
  positive: Estimate,
  negative: Estimate,
): Tensor {
  const triplet = (distance: (estimate: Estimate) => Tensor) =>
    distance(positive).sub(distance(negative)).add(MARGIN).relu().mean();
  const euclidean = ({ epsilon }: Estimate) => {
    const clean = noisy.numbers.sub(epsilon.mul(kept.complement().sqrt())).div(kept.sqrt());
    return clean.sub(numbers).square().sum(-1).add(1e-12).sqrt();
  };
  return triplet(euclidean).add(triplet(({ logits }) => softmaxes.crossEntropies(logits, categories).mean(-1)));
}
