import { countCodes, sum } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { COMMON_PEOPLE, type Feature, featureLength, type Labelled, NO_LABEL } from '../schema/feature.js';
import { labelPattern } from '../schema/kinds/pattern.js';
import { type People, peoplePerCode } from '../schema/people/people.js';
import { Domain } from './domain.js';
import { numberPieces } from './number-pieces.js';

/** Rare categories below this share of rows are never drawn. Above it, leaving them out would inflate the rest. */
const POOL_SHARE = 0.01;
/** The deviation of the noise on each stored count, so that a model does not publish exact ones. */
const COUNT_NOISE = 2;

/** Decides what may be released about a feature. This is the one place where rare values are withheld. */
export function fitDomain(feature: Feature, people: People, keepRare: boolean, random: Random): Domain {
  const rows = featureLength(feature);
  const isNumber = feature.kind === 'number';
  const { pieces, levels, rareRows } = isNumber
    ? numberPieces(feature.values, people, keepRare, random)
    : { pieces: [], levels: undefined, rareRows: 0 };
  const { common, rare } = tally(isNumber ? feature.words : feature, people, keepRare ? 1 : COMMON_PEOPLE);
  const rareLabelRows = sum(rare.map(({ count }) => count));
  const pooled = !isNumber && rareLabelRows >= POOL_SHARE * rows;

  const labels: { label: string | null; count: number }[] = common;
  const missing = countMissing(feature);
  if (missing > 0 || (pieces.length + labels.length === 0 && !pooled))
    labels.push({ label: null, count: missing || rows });
  const counts = [...labels.map(({ count }) => count), ...(pooled ? [rareLabelRows] : [])];

  // Noise goes on the running totals: each count is as blurred, but the errors do not add up along the column.
  let previous = 0;
  const blur = (count: number) => {
    const before = previous;
    previous = (random.normal() * COUNT_NOISE) / Math.SQRT2;
    return Math.max(count + previous - before, 1);
  };
  blur(0);
  return new Domain({
    name: feature.name,
    kind: feature.kind,
    precision: isNumber ? feature.precision : {},
    lows: Float64Array.from(pieces, ({ low }) => low),
    highs: Float64Array.from(pieces, ({ high }) => high),
    ...(levels && { levels }),
    labels: labels.map(({ label }) => label),
    pool: pooled ? { pattern: labelPattern(rare.map(({ label }) => label)), count: rare.length } : undefined,
    weights: Float64Array.from([
      ...pieces.map(({ low, high, weight }) => (low === high ? blur(weight) : weight)),
      ...counts.map(blur),
    ]),
    withheld: Number(((rareRows + rareLabelRows) / rows).toPrecision(2)),
  });
}

/** Labels in use, with the common ones in an order that the rare ones do not affect. */
function tally(cells: Labelled | undefined, people: People, leastPeople: number) {
  if (!cells) return { common: [], rare: [] };
  const counts = countCodes(cells.codes, cells.labels.length);
  const holders = peoplePerCode(cells.codes, cells.labels.length, people);
  const used = cells.labels
    .map((label, code) => ({ label, count: counts[code], isCommon: holders[code] >= leastPeople }))
    .filter(({ count }) => count > 0);
  return {
    common: used.filter(({ isCommon }) => isCommon).sort((a, b) => (a.label < b.label ? -1 : 1)),
    rare: used.filter(({ isCommon }) => !isCommon),
  };
}

function countMissing(feature: Feature): number {
  const codes = (feature.kind === 'category' ? feature : feature.words)?.codes;
  const values = feature.kind === 'number' ? feature.values : undefined;
  let missing = 0;
  for (let row = 0, rows = featureLength(feature); row < rows; row++)
    if ((!codes || codes[row] === NO_LABEL) && (!values || Number.isNaN(values[row]))) missing++;
  return missing;
}
