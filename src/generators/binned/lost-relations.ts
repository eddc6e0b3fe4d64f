import type { TaskOptions } from '../../base/task.js';
import type { TrainingData } from '../../encode/training.js';
import { dot } from '../../math/lbfgs.js';
import { dots } from '../../math/long-vectors.js';
import type { Random } from '../../math/random.js';
import type { Network } from './network.js';
import { samplerOf } from './sampler.js';
import { type Basis, basesOf, type Design, designOf, groupsOf, groupVariance } from './teacher/basis.js';

/** A class with under this share of the rows moves the held-out loss too little for training to wait for it. */
const RARE_SHARE = 0.01;
/** A correlation is lost if the network misses this share of it, and by this many standard errors. */
const LOST = { share: 1 / 8, z: 2.5 };
/** It must also rest on enough people to pass this |z| with a sandwich variance. Two rare labels can meet by chance. */
const LEAST_Z = 4;

/** Whether rows drawn from a network clearly weaken a rare class's correlation with another column's number or flag. */
export async function losesRelations(network: Network, data: TrainingData, random: Random, task: TaskOptions) {
  const { columns } = network.layout;
  const context = data.context?.positions;
  const real = designOf(columns, [...data.positions, ...(context ?? [])]);
  const bases = columns
    .flatMap((column, index) => basesOf(column, index, real.codes[index], data.people))
    .filter(({ role }) => role === 'main');
  const rare = bases.filter(
    ({ column, token }) => token !== undefined && columns[column].frequencies[token] < RARE_SHARE,
  );
  if (rare.length === 0) return false;

  const sampler = await samplerOf(network, { sweeps: 0 }, task);
  const request = { rows: data.rows, random, context, independent: false, guidance: 0, bestGuess: false };
  const drawn = await sampler.draw(request).finally(sampler.release);
  const synthetic = designOf(columns, [...drawn, ...(context ?? [])]);
  const groups = groupsOf(data);
  const squares = (basis: Basis) => dot(real.valuesOf([basis]), real.valuesOf([basis]));

  return rare.some((basis) => {
    const partners = bases.filter(({ column }) => column !== basis.column);
    const productsIn = (design: Design) =>
      dots(
        design.valuesOf([basis]),
        partners.map((partner) => design.valuesOf([partner])),
      );
    const [wanted, found] = [real, synthetic].map(productsIn);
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
