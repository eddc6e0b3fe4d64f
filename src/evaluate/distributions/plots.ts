import { distance } from 'fastest-levenshtein';
import { countCodes, indices, take } from '../../math/arrays.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE, type Feature, type NumberFeature } from '../../schema/feature.js';
import { type People, peoplePerCode } from '../../schema/people/people.js';
import { MISSING, NUMBER, statesOf, statesOnce } from '../compared-tables.js';
import type { ColumnPlot } from '../result.js';
import { shares } from './shapes.js';

/** The commonest labels are always drawn. Labels that differ between the tables may bring the total to `MOST_LABELS`. */
const COMMON_LABELS = 12;
const MOST_LABELS = 40;
/** A label differs where its two shares are this many standard errors apart, and by this part of the larger one. */
const DIFFERENCE = { errors: 3, part: 0.1 };
const MOST_BINS = 20;
const TAIL = 0.005;

/** Bars for what is not named. A surplus has a bar of its own, or it would cancel a shortfall in the same pool. */
const POOLS = {
  surplus: '(other, too frequent)',
  unnamed: '(surplus of rare or new values)',
  rare: '(rare or new values)',
  other: '(other)',
  missing: '(missing)',
};

/**
 * A plot that may be passed on: every bar that names a value or a range is held by five people, or by none. `real`
 * may be a sample, so a label that it lacks is looked up in `allReal`: the column in every real and held-out row.
 */
export function plotColumn(
  real: Feature,
  synthetic: Feature,
  people: People,
  spell: (values: readonly number[]) => string[],
  allReal: readonly Feature[],
): ColumnPlot | null {
  const bins = real.kind === 'number' ? binsOf(real, people, spell) : undefined;
  if (real.kind === 'number' && !bins && real.values.some(Number.isFinite)) return null;
  const names = real.kind === 'category' ? ['', ...real.labels] : ['', '', ...(real.words?.labels ?? [])];
  const states = [statesOnce(real).codes, statesOnce(synthetic).codes];
  const holders = peoplePerCode(states[0], names.length, people);
  const labelStates = Array.from(indices(names.length).subarray(1 + (real.kind === 'number' ? NUMBER : MISSING)));
  const { named, poolOf } = chooseLabels(labelStates, states, holders, (state) =>
    isInvented(state, names, holders, allReal),
  );

  const ranges = bins?.labels ?? [];
  const labels = [...ranges, ...named.map((state) => names[state]), ...Object.values(POOLS)];
  const firstPool = ranges.length + named.length;
  const poolBar = (pool: string) => labels.indexOf(pool, firstPool);
  const [realShares, syntheticShares] = [real, synthetic].map((feature, side) => {
    const bars = new Int32Array(names.length).fill(poolBar(POOLS.other));
    bars[MISSING] = poolBar(POOLS.missing);
    for (const state of labelStates) bars[state] = poolBar(poolOf(state, side === 1));
    for (const [place, state] of named.entries()) bars[state] = ranges.length + place;
    const codes = take(bars, states[side]);
    if (bins && feature.kind === 'number') bins.write(feature.values, codes);
    return shares(codes, labels.length);
  });
  const shown = (_: unknown, bar: number) => bar < firstPool || realShares[bar] + syntheticShares[bar] > 0;
  return {
    kind: real.kind === 'number' ? 'histogram' : 'categories',
    labels: labels.filter(shown),
    real: [...realShares].filter(shown),
    synthetic: [...syntheticShares].filter(shown),
  };
}

/** How many of a plot's first bars are ranges of numbers, from "< a" to "≥ b". */
export function rangeCount({ kind, labels }: ColumnPlot): number {
  return kind === 'histogram' && labels[0]?.startsWith('< ') ? 1 + labels.findIndex((each) => each[0] === '≥') : 0;
}

/** The states that get a bar of their own, largest first, and the pool of each other one. */
function chooseLabels(
  labelStates: readonly number[],
  states: readonly Int32Array[],
  holders: Float64Array,
  isInvented: (state: number) => boolean,
) {
  const [real, synthetic] = states.map((codes) => shares(codes, holders.length));
  const noise = 1 / states[0].length + 1 / states[1].length;
  const weight = states[0].length / (states[0].length + states[1].length);
  const differ = (p: number, q: number) => {
    const pooled = weight * p + (1 - weight) * q;
    const chance = DIFFERENCE.errors * Math.sqrt(pooled * (1 - pooled) * noise);
    return Math.abs(p - q) > Math.max(chance, DIFFERENCE.part * Math.max(p, q));
  };
  const isCommon = (state: number) => holders[state] >= COMMON_PEOPLE;
  const differs = (state: number) => differ(real[state], synthetic[state]);
  const isSurplus = (state: number) => synthetic[state] > real[state] && differs(state);
  const gap = (state: number) => Math.abs(real[state] - synthetic[state]);
  const size = (state: number) => Math.max(real[state], synthetic[state]);

  // Picked by one table alone, the labels would all seem too rare in the other.
  const commonest = labelStates.filter(isCommon).sort((a, b) => real[b] + synthetic[b] - real[a] - synthetic[a]);
  const differing = labelStates
    .filter((state) => differs(state) && (isCommon(state) || isSurplus(state)))
    .sort((a, b) => gap(b) - gap(a))
    .slice(0, MOST_LABELS)
    .filter((state) => isCommon(state) || isInvented(state));
  const named = new Set([...new Set([...commonest.slice(0, COMMON_LABELS), ...differing])].slice(0, MOST_LABELS));

  const rare = labelStates.filter((state) => !isCommon(state) && !named.has(state));
  const total = (side: Float64Array, list: number[]) => list.reduce((sum, state) => sum + side[state], 0);
  const unremarkable = rare.filter((state) => !isSurplus(state));
  const rarePool = differ(total(real, rare), total(synthetic, unremarkable)) ? POOLS.rare : POOLS.other;
  return {
    named: [...named].sort((a, b) => size(b) - size(a)),
    poolOf(state: number, isSynthetic: boolean): string {
      if (isCommon(state)) return isSurplus(state) ? POOLS.surplus : POOLS.other;
      // Its few real holders stay in the pool: a bar of their own would count them.
      return isSynthetic && isSurplus(state) ? POOLS.unnamed : rarePool;
    },
  };
}

/** Whether no real row holds the label, and it cannot be another spelling of a rare value that one does hold. */
function isInvented(state: number, names: string[], holders: Float64Array, allReal: readonly Feature[]): boolean {
  const counts = allReal.map((feature) => countCodes(statesOf(feature).codes, names.length));
  const isHeld = (other: number) => counts.some((rows) => rows[other] > 0);
  if (isHeld(state)) return false;
  const fold = (name: string) =>
    name
      .normalize('NFKD')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '');
  const contains = (whole: string, part: string) => part.length > 2 && whole.includes(part);
  const label = fold(names[state]);
  let [fromCommon, fromRare] = [Infinity, Infinity];
  for (const [other, name] of names.entries()) {
    if (name === '' || !isHeld(other)) continue;
    const folded = fold(name);
    const edits = distance(label, folded) / Math.max(label.length, folded.length, 1);
    if (holders[other] >= COMMON_PEOPLE) fromCommon = Math.min(fromCommon, edits);
    else fromRare = Math.min(fromRare, contains(label, folded) || contains(folded, label) ? 0 : edits);
  }
  // With over half of its letters changed, a value is no longer recognisable.
  return fromCommon < fromRare || fromRare > 0.5;
}

interface Bins {
  readonly labels: readonly string[];
  /** Writes each number's bin, and leaves the codes of other cells as they are. */
  write(values: Float64Array, codes: Int32Array): void;
}

function binsOf(
  { values, precision }: NumberFeature,
  people: People,
  spell: (values: readonly number[]) => string[],
): Bins | undefined {
  const range = safeRange(values, people);
  if (!range) return undefined;
  const [low, high] = range;
  if (low === high) {
    return {
      labels: spell([low]),
      write(cells, codes) {
        for (let row = 0; row < cells.length; row++) if (cells[row] === low) codes[row] = 0;
      },
    };
  }
  const finest = 10 ** -(precision.decimals ?? Infinity);
  const step = Math.max(roundUp((high - low) / MOST_BINS), finest);
  const multiples = Array.from({ length: MOST_BINS + 1 }, (_, i) =>
    Number(((Math.floor(low / step) + 1 + i) * step).toPrecision(15)),
  );
  const candidates = [...new Set(multiples)].filter((edge) => edge > low && edge <= high);

  // A bin that only a few people hold would show roughly what their values are, so it joins the one above.
  const codes = new Int32Array(values.length).fill(-1);
  writeBins(new Float64Array(candidates), values, codes);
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
  return { labels, write: (cells, into) => writeBins(new Float64Array(edges), cells, into) };
}

function writeBins(edges: Float64Array, values: Float64Array, codes: Int32Array): void {
  for (let row = 0; row < values.length; row++)
    if (!Number.isNaN(values[row])) codes[row] = countAtMost(edges, values[row]);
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
