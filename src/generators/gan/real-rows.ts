import { InputError } from '../../base/errors.js';
import type { Domain, Positions } from '../../encode/domain.js';
import { indices, take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { Sampler } from '../generator.js';

/** An output that is nearer to its source than to so many other real rows counts as a copy of it. By chance 1% do. */
const COMPARISONS = 100;
/** Enough unless about half of all outputs are copies. */
const ROUNDS = 10;

/**
 * Starts each row of a sampler from a random real row. The simplest way to fool a critic is to hand that row back,
 * and a small λ does not rule it out, so an output that is a near copy of its source is drawn again.
 */
export function fromRealRows(sampler: Sampler, domains: readonly Domain[]): Sampler {
  return {
    ...sampler,
    async draw(request) {
      const { rows, random, real = [] } = request;
      const released = domains.map(() => new Float64Array(rows));
      for (let round = 0, done = 0; done < rows; round++) {
        if (round === ROUNDS) {
          throw new InputError(
            'model',
            'This adsgan model hands back the rows it is given. Fit it with a larger `settings.lambda`.',
          );
        }
        const sources = indices(rows - done).map(() => random.integer(real[0].length));
        const starts = real.map((positions) => take(positions, sources));
        const drawn = await sampler.draw({ ...request, rows: sources.length, real: starts });
        const distance = distanceBetween(domains, drawn, real);
        const kept = indices(sources.length).filter((row) =>
          isNoCopy(distance, row, sources[row], real[0].length, random),
        );
        for (const [feature, positions] of drawn.entries()) released[feature].set(take(positions, kept), done);
        done += kept.length;
      }
      return released;
    },
  };
}

type Distance = (row: number, realRow: number) => number;

function isNoCopy(distance: Distance, row: number, source: number, realRows: number, random: Random): boolean {
  const toSource = distance(row, source);
  for (let tried = 0; tried < COMPARISONS; tried++) {
    const other = (source + 1 + random.integer(realRows - 1)) % realRows;
    if (distance(row, other) <= toSource) return true;
  }
  return false;
}

/** Sums the differences in rank between numbers, and 1 for any other pair of unequal cells. */
function distanceBetween(
  domains: readonly Domain[],
  drawn: readonly Positions[],
  real: readonly Positions[],
): Distance {
  return (row, realRow) => {
    let total = 0;
    for (let feature = 0; feature < domains.length; feature++) {
      const domain = domains[feature];
      const a = Math.floor(drawn[feature][row]);
      const b = Math.floor(real[feature][realRow]);
      if (Math.max(a, b) >= domain.numberPieces) total += Number(a !== b);
      else total += Math.abs(domain.massAt(a + 0.5) - domain.massAt(b + 0.5)) / domain.numberMass;
    }
    return total;
  };
}
