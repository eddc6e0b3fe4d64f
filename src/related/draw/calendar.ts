import { Bins } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import { locate } from '../../encode/positions.js';
import { countCodes, indices } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { Field } from '../../rules/fields.js';
import type { Feature } from '../../schema/feature.js';
import type { Move } from '../contents.js';
import type { Frame } from '../frame.js';

/** A part of a date, such as its time of day, is weighed in so many stretches. */
const STRETCHES = 96;
/** So many evenly drawn times show how much of the window each stretch covers. */
const EVEN_TIMES = 16_384;

/** Which times a column has, and how often: its weekdays, hours, month ends and busy weeks. */
export interface Calendar {
  /** The nearest times that the column can hold. */
  snap(times: Float64Array): Float64Array;
  /** How much likelier each time is than it would be if all were alike. 0 for one that never occurs. */
  weigh(times: Float64Array): Float64Array;
}

/** It is made of the domains of the column's parts, so it holds nothing that those withhold. */
export function calendarOf(frame: Frame, { column, window: [first, last] }: Move): Calendar {
  const field = frame.field(column);
  const random = new Random('calendar');
  const split = (values: Float64Array) =>
    field.split({ kind: 'number', name: column, values, precision: field.precision });
  const domains = split(new Float64Array()).map(({ name }) => frame.domains[frame.feature(name)]);
  const snap = snapper(field, domains);
  if (!field.isDate || domains.length < 2) return { snap, weigh: (times) => times.map(() => 1) };

  const bins = domains.map((domain) => Bins.cut(domain, STRETCHES, domain.pieces));
  const tokensOf = (times: Float64Array) =>
    split(times).map((part, index) =>
      bins[index]
        .tokensAt(locate(domains[index], part, random))
        .map((token, row) => (index > 0 && isOutside(domains[index], part, row) ? -1 : token)),
    );
  const even = tokensOf(snap(Float64Array.from(indices(EVEN_TIMES), () => first + random.uniform() * (last - first))));
  const ratios = bins.map((part, index) => {
    const counts = countCodes(even[index], part.count);
    return part.frequencies().map((share, token) => (share * EVEN_TIMES) / (counts[token] + 1));
  });
  return {
    snap,
    weigh: (times) =>
      tokensOf(times).reduce(
        (weights, tokens, index) => weights.map((weight, row) => weight * (ratios[index][tokens[row]] ?? 0)),
        times.map(() => 1),
      ),
  };
}

function isOutside({ data: { lows, highs } }: Domain, part: Feature, row: number): boolean {
  return part.kind === 'number' && (part.values[row] < lows[0] || part.values[row] > highs[highs.length - 1]);
}

function snapper(field: Field, [whole, ...parts]: readonly Domain[]): Calendar['snap'] {
  const { schema } = field;
  const { lows, highs } = whole.data;
  // A calendar that all subjects share has a piece for each of its dates.
  if (field.isDate && parts.length === 0 && lows.length > 0 && lows.every((low, piece) => low === highs[piece]))
    return (times) => times.map((time) => (Number.isNaN(time) ? time : whole.valueAt(whole.positionOf(time, 0))));
  const isMonthly =
    field.isDate && 'format' in schema && (schema.dayOfMonth !== undefined || !schema.format.includes('D'));
  if (!isMonthly) return (times) => times.map((time) => (Number.isNaN(time) ? time : field.round(time)));
  return (times) => Float64Array.from(field.read(field.spell([...times])), (time) => field.toNumber(time));
}
