import type { TaskOptions } from '../../base/task.js';
import type { TrainingData } from '../../encode/training.js';
import { dot } from '../../math/lbfgs.js';
import { dots } from '../../math/long-vectors.js';
import type { Random } from '../../math/random.js';
import type { Network } from './network.js';
import { samplerOf } from './sampler.js';
import { basesOf, type Design, designOf, groupsOf, groupVariance } from './teacher/basis.js';

/** A correlation is lost if the network misses this share of it, and by this many standard errors. */
const LOST = { share: 1 / 6, z: 4.5 };
/** It must also rest on enough people to pass this |z| with a sandwich variance. Two rare labels can meet by chance. */
const LEAST_Z = 4;

/** Whether rows drawn from a network clearly weaken a correlation between two of the real columns' numbers or flags. */
export async function losesRelations(network: Network, data: TrainingData, random: Random, task: TaskOptions) {
  const { columns } = network.layout;
  const context = data.context?.positions;
  const sampler = await samplerOf(network, { sweeps: 0 }, task);
  const request = { rows: data.rows, random, context, independent: false, guidance: 0, bestGuess: false };
  const drawn = await sampler.draw(request).finally(sampler.release);
  const [real, synthetic] = [data.positions, drawn].map((cells) => designOf(columns, [...cells, ...(context ?? [])]));
  const groups = groupsOf(data);
  const bases = columns
    .flatMap((column, index) => basesOf(column, index, real.codes[index], data.people))
    .filter(({ role }) => role === 'main');

  return bases.some((basis) => {
    const partners = bases.filter(({ column }) => column > basis.column && basis.column < network.columns.length);
    const productsIn = (design: Design) =>
      dots(
        design.valuesOf([basis]),
        partners.map((partner) => design.valuesOf([partner])),
      );
    const [wanted, found] = [real, synthetic].map(productsIn);
    const squares = (of: typeof basis) => dot(real.valuesOf([of]), real.valuesOf([of]));
    return partners.some((partner, index) => {
      const lost = (wanted[index] - found[index]) * Math.sign(wanted[index]);
      return (
        lost > LOST.share * Math.abs(wanted[index]) &&
        lost ** 2 > (LOST.z ** 2 * squares(basis) * squares(partner)) / groups.count &&
        wanted[index] ** 2 > LEAST_Z ** 2 * groupVariance(real.valuesOf([basis]), real.valuesOf([partner]), groups)
      );
    });
  });
}
