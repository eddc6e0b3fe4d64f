import { indices } from '../../math/arrays.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE, type Feature, type NumberFeature } from '../../schema/feature.js';
import { type People, peoplePerCode } from '../../schema/people/people.js';
import type { ColumnPlot } from '../result.js';
import { MISSING, NUMBER, statesOf } from '../sides.js';
import { shares } from './shapes.js';

const MOST_LABELS = 12;
const MOST_BINS = 20;
const TAIL = 0.005;

/** A plot that may be passed on: every bar that names a value or a range is held by five people, or by none. */
export function plotColumn(
  real: Feature,
  synthetic: Feature,
  people: People,
  spell: (values: readonly number[]) => string[],
): ColumnPlot | null {
  const bins = real.kind === 'number' ? binsOf(real, people, spell) : undefined;
  if (real.kind === 'number' && !bins && real.values.some(Number.isFinite)) return null;
  const names = real.kind === 'category' ? real.labels : ['', ...(real.words?.labels ?? [])];
  const states = statesOf(real);
  const holders = peoplePerCode(states.codes, states.count, people);
  const named = Array.from(indices(states.count))
    .filter((state) => state > (real.kind === 'number' ? NUMBER : MISSING) && holders[state] >= COMMON_PEOPLE)
    .sort((a, b) => holders[b] - holders[a])
    .slice(0, MOST_LABELS);
  const labels = [...(bins?.labels ?? []), ...named.map((state) => names[state - 1]), '(other)', '(missing)'];
  const [other, missing] = [labels.length - 2, labels.length - 1];
  const bars = new Int32Array(states.count).fill(other);
  bars[MISSING] = missing;
  for (const [place, state] of named.entries()) bars[state] = other - named.length + place;

  const [realShares, syntheticShares] = [real, synthetic].map((feature) => {
    const codes = statesOf(feature).codes.map((state, row) =>
      bins && feature.kind === 'number' && state === NUMBER ? (bins.of(feature.values[row]) ?? other) : bars[state],
    );
    return shares(codes, labels.length);
  });
  const shown = (_: unknown, bar: number) => bar < other || realShares[bar] + syntheticShares[bar] > 0;
  return {
    kind: real.kind === 'number' ? 'histogram' : 'categories',
    labels: labels.filter(shown),
    real: [...realShares].filter(shown),
    synthetic: [...syntheticShares].filter(shown),
  };
}

interface Bins {
  readonly labels: readonly string[];
  of(value: number): number | undefined;
}

function binsOf(
  { values, precision }: NumberFeature,
  people: People,
  spell: (values: readonly number[]) => string[],
): Bins | undefined {
  const range = safeRange(values, people);
  if (!range) return undefined;
  const [low, high] = range;
  if (low === high) return { labels: spell([low]), of: (value) => (value === low ? 0 : undefined) };
  const finest = 10 ** -(precision.decimals ?? Infinity);
  const step = Math.max(roundUp((high - low) / MOST_BINS), finest);
  const multiples = Array.from({ length: MOST_BINS + 1 }, (_, i) =>
    Number(((Math.floor(low / step) + 1 + i) * step).toPrecision(15)),
  );
  const candidates = [...new Set(multiples)].filter((edge) => edge > low && edge <= high);

  // A bin that only a few people hold would show roughly what their values are, so it joins the one above.
  const codes = new Int32Array(values.length).map((_, row) =>
    Number.isNaN(values[row]) ? -1 : countAtMost(candidates, values[row]),
  );
  const holders = peoplePerCode(codes, candidates.length + 1, people);
  let open = 0;
  const edges = candidates.filter((_, bin) => {
    open = Math.max(open, holders[bin]);
    const closes = open === 0 || open >= COMMON_PEOPLE;
    if (closes) open = 0;
    return closes;
  });
  const spelled = spell(edges);
  const labels = [...spelled, ''].map((upper, bin) => {
    if (bin === 0) return edges.length === 0 ? '(any number)' : `< ${upper}`;
    if (bin === edges.length) return `≥ ${spelled[bin - 1]}`;
    return edges[bin] - edges[bin - 1] < 1.5 * finest ? spelled[bin - 1] : `${spelled[bin - 1]} to < ${upper}`;
  });
  return { labels, of: (value) => countAtMost(edges, value) };
}

/** A range with at least five people, and a thin tail, at or beyond each end. */
function safeRange(values: Float64Array, { ids, count }: People): [low: number, high: number] | undefined {
  const [lows, highs] = [new Float64Array(count).fill(Number.NaN), new Float64Array(count).fill(Number.NaN)];
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(values[row])) continue;
    if (!(lows[ids[row]] <= values[row])) lows[ids[row]] = values[row];
    if (!(highs[ids[row]] >= values[row])) highs[ids[row]] = values[row];
  }
  const sortedLows = sortedNumbers(lows);
  const sortedHighs = sortedNumbers(highs);
  if (sortedLows.length < 4 * COMMON_PEOPLE) return undefined;
  return [
    Math.max(sortedLows[COMMON_PEOPLE - 1], quantile(sortedLows, TAIL)),
    Math.min(sortedHighs[sortedHighs.length - COMMON_PEOPLE], quantile(sortedHighs, 1 - TAIL)),
  ];
}

/** The next of 1, 2 or 5 times a power of ten. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}
