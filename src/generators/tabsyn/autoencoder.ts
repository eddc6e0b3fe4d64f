import { ANY } from '../../nn/shape.js';
import { concat, scalar, type Tensor } from '../../nn/tensor.js';
import { uniform, type Weights } from '../../nn/weights.js';
import { type Cells, type Columns, columnHeads, columnTokens, type Predictions } from '../diffusion/tokens.js';
import type { Batch, Loss } from '../diffusion/training.js';
import { type TransformerSizes, transformer } from '../diffusion/transformer.js';

const FIRST_BETA = 1e-2;
const LAST_BETA = 1e-5;

/** TabSyn's first stage: a variational autoencoder with one latent token for each column. */
export class Autoencoder {
  readonly latentWidth: number;
  private readonly layout;

  constructor(
    private readonly weights: Weights,
    { numberCount, categorySizes }: Columns,
    private readonly sizes: TransformerSizes,
  ) {
    this.layout = { numberCount, categorySizes, tokenWidth: sizes.tokenWidth, masks: false };
    this.latentWidth = sizes.tokenWidth * (numberCount + categorySizes.length);
  }

  /** The mean or the log-variance of the latent values, each from its own transformer: [rows, latentWidth]. */
  encode(cells: Cells, moment: 'mean' | 'logVariance'): Tensor {
    const tokens = columnTokens(this.weights.scope('tokens'), this.layout, cells);
    const [width, columns] = tokens.shape;
    const constantToken = this.weights.parameter('constant', [width, 1, 1], uniform(0.5));
    const all = concat([tokens.slice(0, 1, 1).mul(0).add(constantToken), tokens], 1);
    const encoded = transformer(this.weights.scope(moment), all, this.sizes).slice(1, columns + 1, 1);
    return encoded.reshape(this.latentWidth, ANY).transpose();
  }

  decode(latents: Tensor): Predictions {
    const { tokenWidth } = this.sizes;
    const tokens = latents.transpose().reshape(tokenWidth, this.latentWidth / tokenWidth, ANY);
    const decoded = transformer(this.weights.scope('decoder'), tokens, this.sizes);
    return columnHeads(this.weights.scope('heads'), this.layout, decoded);
  }

  /** Reconstruction, plus β times the divergence from the prior. β falls geometrically over the run. */
  loss(batch: Batch): Loss {
    const [mean, logVariance] = [this.encode(batch, 'mean'), this.encode(batch, 'logVariance').guard(-30, 10)];
    const deviation = logVariance.div(2).exp();
    const { numbers, logits } = this.decode(mean.add(deviation.mul(batch.noise.normal(mean.shape))));
    const numberLoss = numbers.width === 0 ? scalar(0) : numbers.sub(batch.numbers).square().mean();
    const categoryLoss =
      logits.width === 0 ? scalar(0) : batch.softmaxes.crossEntropies(logits, batch.categories).mean();
    const divergence = mean.square().add(deviation.square()).sub(logVariance).sub(1).mean().div(2);
    const beta = scalar(LAST_BETA / FIRST_BETA)
      .pow(batch.fraction)
      .mul(FIRST_BETA);
    const loss = numberLoss.add(categoryLoss);
    return { loss, annealed: loss.add(divergence.mul(beta)) };
  }
}
