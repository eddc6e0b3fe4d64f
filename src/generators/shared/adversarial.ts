import type { Noise } from '../../nn/batches.js';
import { gradients } from '../../nn/gradients.js';
import { concat, type Tensor } from '../../nn/tensor.js';

/** Scores [rows, width] as [rows, 1], higher for rows that look real. */
export type Critic = (rows: Tensor) => Tensor;

/** What the two players of a generative adversarial network minimise. */
export interface Game {
  criticLoss(critic: Critic, real: Tensor, fake: Tensor, noise: Noise): Tensor;
  generatorLoss(critic: Critic, fake: Tensor): Tensor;
}

/** Goodfellow et al. (2014), with their non-saturating generator loss. Scores are logits. */
export const logisticGame: Game = {
  criticLoss(critic, real, fake) {
    const [ofReal, ofFake] = scoreBoth(critic, real, fake);
    return ofReal.neg().softplus().add(ofFake.softplus()).mean();
  },
  generatorLoss: (critic, fake) => critic(fake).neg().softplus().mean(),
};

const PENALTY_WEIGHT = 10;

/** The Wasserstein distance, with the gradient penalty of Gulrajani et al. (2017). */
export const wassersteinGame: Game = {
  criticLoss(critic, real, fake, noise) {
    const [ofReal, ofFake] = scoreBoth(critic, real, fake);
    const between = fake.add(real.sub(fake).mul(noise.uniform([real.shape[0], 1])));
    return ofFake.sub(ofReal).mean().add(gradientPenalty(critic, between).mul(PENALTY_WEIGHT));
  },
  generatorLoss: (critic, fake) => critic(fake).mean().neg(),
};

/** The mean of (‖∇f(x)‖ − 1)² over the rows x. */
export function gradientPenalty(critic: Critic, x: Tensor): Tensor {
  const [slope] = gradients(critic(x), [x]);
  return slope.square().sum(-1).add(1e-12).sqrt().sub(1).square().mean();
}

/** One pass over both halves takes fewer and larger products than two. */
function scoreBoth(critic: Critic, real: Tensor, fake: Tensor): Tensor[] {
  return critic(concat([real, fake], 0)).split([real.shape[0], fake.shape[0]], 0);
}
