import { Random } from '../math/random.js';
import { type Feature, featureLength, NO_LABEL, roundTo } from '../schema/feature.js';
import { standInLabels } from '../schema/kinds/pattern.js';
import type { AllowedRegion } from './allowed-region.js';
import type { Domain, Positions } from './domain.js';

/** Where a feature's cells lie in a domain. A cell that the domain has no place for is NaN. */
export function locate(domain: Domain, feature: Feature, random: Random): Positions {
  const pieceOfLabel = new Map(domain.data.labels.map((label, index) => [label, domain.numberPieces + index]));
  const pool = domain.data.pool ? domain.pieces - 1 : Number.NaN;
  const missing = pieceOfLabel.get(null) ?? Number.NaN;
  const values = feature.kind === 'number' ? feature.values : undefined;
  const labelled = feature.kind === 'number' ? feature.words : feature;
  const pieceOfCode = labelled?.labels.map((label) => pieceOfLabel.get(label) ?? pool) ?? [];

  const positions = new Float64Array(featureLength(feature));
  for (let row = 0; row < positions.length; row++) {
    const tie = random.uniform();
    if (values && !Number.isNaN(values[row])) {
      positions[row] = domain.numberPieces > 0 ? domain.positionOf(values[row], tie) : Number.NaN;
    } else {
      const code = labelled?.codes[row] ?? NO_LABEL;
      positions[row] = (code === NO_LABEL ? missing : pieceOfCode[code]) + tie;
    }
  }
  return positions;
}

/** Makes the function that turns positions back into a feature. */
export function cellReader(domain: Domain): (positions: Positions, region?: AllowedRegion) => Feature {
  const { name, kind, precision, pool, lows, highs, levels } = domain.data;
  const named = domain.data.labels.filter((label) => label !== null);
  const standIns = pool ? standInLabels(pool.pattern, pool.count, new Random('stand-ins', name), new Set(named)) : [];
  const labels = [...named, ...standIns];
  const codeOfLabel = domain.data.labels.map((label, index) => (label === null ? NO_LABEL : index));

  return (positions, region) => {
    const codes = new Int32Array(positions.length).fill(NO_LABEL);
    const values = new Float64Array(kind === 'number' ? positions.length : 0).fill(Number.NaN);
    for (let row = 0; row < positions.length; row++) {
      const piece = Math.floor(positions[row]);
      if (piece < domain.numberPieces) {
        const position = levels
          ? piece + (Math.floor((positions[row] - piece) * levels) + 0.5) / levels
          : positions[row];
        const value = lows[piece] === highs[piece] ? lows[piece] : roundTo(domain.valueAt(position), precision);
        values[row] = region ? region.confine(value) : value;
      } else {
        const standIn = named.length + Math.floor((positions[row] - piece) * standIns.length);
        codes[row] = codeOfLabel[piece - domain.numberPieces] ?? standIn;
      }
    }
    if (kind === 'category') return { kind, name, labels, codes };
    return { kind, name, values, precision, words: labels.length > 0 ? { labels, codes } : undefined };
  };
}
