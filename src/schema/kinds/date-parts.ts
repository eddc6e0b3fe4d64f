import { clamp } from '../../math/arrays.js';
import type { Parts } from '../codec.js';
import { type Allowed, type Feature, NO_LABEL, type NumberFeature, type Precision, roundTo } from '../feature.js';
import { mondayOf, weekdayOf, weekOf } from './calendar.js';
import { EVERY_NUMBER } from './labels.js';

/** A date column's numbers, all in the column's own unit. */
export interface Timeline {
  readonly name: string;
  readonly precision: Precision;
  readonly dayLength: number;
  /** Values are multiples of this. Where it is under a day, the time of day is a part. */
  readonly step: number;
  /** Single values that many rows hold, such as 9999-12-31, by their spelling. They are kept whole. */
  readonly heaps: ReadonlyMap<string, number>;
  /** The first and last day of the period that the table covers. Ends may be infinite. */
  readonly period: readonly [first: number, last: number];
}

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** Splits a date into its week (the trend), its weekday and its time of day. The week also carries words and heaps. */
export function dateParts(timeline: Timeline): Parts {
  return {
    split: (whole) => split(timeline, asNumbers(whole)),
    allow: (allowed) => allow(timeline, allowed),
    join: (parts, allowed) => join(timeline, parts, allowed),
  };
}

function split({ name, dayLength, step, heaps }: Timeline, { values, words }: NumberFeature): Feature[] {
  const labels = [...new Set([...(words?.labels ?? []), ...heaps.keys()])];
  const heapCodes = new Map([...heaps].map(([label, value]) => [value, labels.indexOf(label)]));
  const wordCodes = words?.codes.slice() ?? new Int32Array(values.length).fill(NO_LABEL);
  const weeks = new Float64Array(values.length).fill(Number.NaN);
  const weekdays = new Int32Array(values.length).fill(NO_LABEL);
  const times = weeks.slice();
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(values[row])) continue;
    wordCodes[row] = heapCodes.get(values[row]) ?? NO_LABEL;
    if (wordCodes[row] !== NO_LABEL) continue;
    const day = Math.floor(values[row] / dayLength);
    weeks[row] = weekOf(day);
    weekdays[row] = weekdayOf(day);
    times[row] = Math.round((values[row] - day * dayLength) / step);
  }
  const precision = { decimals: 0 };
  const weekWords = labels.length > 0 ? { labels, codes: wordCodes } : undefined;
  const parts: Feature[] = [
    { kind: 'number', name: `${name} (week)`, values: weeks, precision, words: weekWords },
    { kind: 'category', name: `${name} (weekday)`, labels: WEEKDAYS, codes: weekdays },
    { kind: 'number', name: `${name} (time of day)`, values: times, precision },
  ];
  return parts.slice(0, step < dayLength ? 3 : 2);
}

function allow({ dayLength, step, heaps }: Timeline, allowed: Allowed): (Allowed | undefined)[] {
  const days = allowed.ranges.map((range) => range.map((end) => Math.floor(end / dayLength)));
  const weeks: [number, number][] = [];
  for (const [first, last] of days.map((range) => range.map(weekOf))) {
    if (weeks.length > 0 && first <= weeks[weeks.length - 1][1]) weeks[weeks.length - 1][1] = last;
    else weeks.push([first, last]);
  }
  const heapsWhere = (inside: boolean) =>
    [...heaps].filter(([, value]) => isWithin(allowed.ranges, value) === inside).map(([label]) => label);
  const labels =
    'only' in allowed.labels
      ? { only: [...allowed.labels.only, ...heapsWhere(true)] }
      : { except: [...allowed.labels.except, ...heapsWhere(false)] };
  // The other parts are missing wherever the week is missing or a word.
  const missing = allowed.missing || !('only' in labels) || (labels.only?.length ?? 0) > 0;
  const only = WEEKDAYS.filter((_, weekday) =>
    days.some(([first, last]) => last - first >= 6 || (weekday - weekdayOf(first) + 7) % 7 <= last - first),
  );
  const isOneDay = days.length === 1 && days[0][0] === days[0][1];
  const [from, to] = isOneDay ? allowed.ranges[0].map((end) => (end - days[0][0] * dayLength) / step) : EVERY_NUMBER[0];
  const parts: Allowed[] = [
    { ranges: weeks, labels, missing: allowed.missing },
    { ranges: [], labels: { only }, missing },
    { ranges: days.length > 0 ? [[from, to]] : [], labels: { only: [] }, missing },
  ];
  return parts.slice(0, step < dayLength ? 3 : 2);
}

function join(timeline: Timeline, [first, second, third]: readonly Feature[], allowed?: Allowed): Feature {
  const { name, precision, dayLength, step, heaps, period } = timeline;
  const weeks = asNumbers(first);
  if (second.kind !== 'category') throw new Error(`The weekday of "${name}" must be a category.`);
  const weekdays = second.labels.map((label) => WEEKDAYS.indexOf(label));
  const times = third && asNumbers(third).values;
  const heapValues = weeks.words?.labels.map((label) => heaps.get(label)) ?? [];
  const wordCodes = weeks.words?.codes.slice();
  const values = new Float64Array(weeks.values.length).fill(Number.NaN);
  const lastTime = Math.round(dayLength / step) - 1;
  // A part that is missing beside a present week, or a stand-in for a rare weekday, takes the row before's value.
  let weekday = Math.max(0, weekdays.find((day) => day >= 0) ?? 0);
  let time = times?.find((value) => !Number.isNaN(value)) ?? 0;
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(weeks.values[row])) {
      const heap = wordCodes && heapValues[wordCodes[row]];
      if (wordCodes && heap !== undefined) [values[row], wordCodes[row]] = [heap, NO_LABEL];
      continue;
    }
    if (second.codes[row] !== NO_LABEL && weekdays[second.codes[row]] >= 0) weekday = weekdays[second.codes[row]];
    if (times && !Number.isNaN(times[row])) time = times[row];
    const week = Math.round(weeks.values[row]);
    let day = mondayOf(week) + weekday;
    // The weeks at the ends of the period stick out of it.
    if (day < period[0] && week === weekOf(period[0])) day += 7;
    else if (day > period[1] && week === weekOf(period[1])) day -= 7;
    const value = roundTo(day * dayLength + clamp(Math.round(time), 0, lastTime) * step, precision);
    values[row] = allowed ? moveWithin(allowed.ranges, value, dayLength) : value;
  }
  const words = weeks.words && wordCodes && { labels: weeks.words.labels, codes: wordCodes };
  return { kind: 'number', name, values, precision, ...(words && withoutHeaps(words, heaps)) };
}

function withoutHeaps(
  words: NonNullable<NumberFeature['words']>,
  heaps: Timeline['heaps'],
): Pick<NumberFeature, 'words'> {
  const labels = words.labels.filter((label) => !heaps.has(label));
  const places = words.labels.map((label) => labels.indexOf(label));
  return labels.length > 0 ? { words: { labels, codes: words.codes.map((code) => places[code] ?? NO_LABEL) } } : {};
}

/** Moves by whole weeks if that can reach the ranges, so that weekday and time are kept; else by days; else at all. */
export function moveWithin(ranges: Allowed['ranges'], value: number, dayLength: number): number {
  if (ranges.length === 0 || isWithin(ranges, value)) return value;
  const nearest = ranges
    .map(([low, high]) => clamp(value, low, high))
    .reduce((best, end) => (Math.abs(end - value) < Math.abs(best - value) ? end : best));
  const moves = [7 * dayLength, dayLength].map(
    (length) => value + Math.sign(nearest - value) * Math.ceil(Math.abs(nearest - value) / length) * length,
  );
  return moves.find((moved) => isWithin(ranges, moved)) ?? nearest;
}

export function isWithin(ranges: Allowed['ranges'], value: number): boolean {
  return ranges.some(([low, high]) => value >= low && value <= high);
}

export function asNumbers(feature: Feature): NumberFeature {
  if (feature.kind !== 'number') throw new Error(`"${feature.name}" must be a number feature.`);
  return feature;
}
