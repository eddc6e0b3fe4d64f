import type { TrainingData } from '../../encode/training.js';
import type { Random } from '../../math/random.js';
import { splitByPerson } from '../../schema/people/people.js';

/** Holds out a tenth of the rows, up to `most`, by person. */
export function holdOut(
  { rows, people }: TrainingData,
  random: Random,
  most = 2000,
): { kept: Uint32Array; heldOut: Uint32Array } {
  return splitByPerson(people, Math.min(most, Math.ceil(rows / 10)), random);
}
