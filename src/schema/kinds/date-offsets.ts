import { z } from 'zod';
import { cumulative } from '../../math/arrays.js';

import { countAtMost } from '../../math/sorting.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import { offsetSeconds, zoneOffsets } from './calendar.js';
import { type Moment, OFFSET } from './date-text.js';

export const offsetField = z.string().regex(new RegExp(`^(?:${OFFSET})$`, 'i'));
export const zoneField = z.string().refine(isZone, 'expected a time zone such as "Europe/Berlin"');

export const offsetFields = {
  offsets: z
    .array(z.strictObject({ text: offsetField, share: z.number().positive() }))
    .min(1)
    .optional()
    .describe('The offsets from UTC that cells carry, with their rough shares.'),
  zone: zoneField.optional().describe('The time zone whose summer time decides between the offsets.'),
};

type Offsets = z.infer<z.ZodObject<typeof offsetFields>>;

/** Its multiples spread evenly over the unit interval. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** One zone for each pair of offsets and rule for summer time that is in wide use. */
export const ZONES = [
  ...['London', 'Berlin', 'Athens'].map((city) => `Europe/${city}`),
  ...['Halifax', 'New_York', 'Chicago', 'Denver', 'Los_Angeles', 'Anchorage'].map((city) => `America/${city}`),
  ...['America/Santiago', 'America/Sao_Paulo', 'Asia/Jerusalem', 'Pacific/Auckland'],
  ...['Australia/Sydney', 'Australia/Adelaide'],
];

export function learnOffsets(profile: Profile, moments: readonly (DistinctValue & Moment)[]): Offsets {
  const groups = profile.groups(moments, (moment) => moment.offset);
  if (groups.length === 0) return {};
  const share = (rows: number) => Math.max(0.01, Math.round((20 * rows) / rowsOf(moments)) / 20);
  const offsets = groups.map(({ key, rows }) => ({ text: key, share: groups.length > 1 ? share(rows) : 1 }));
  if (groups.length !== 2) return { offsets };
  const shifts = groups.map(({ key }) => offsetSeconds(key));
  const zone = ZONES.find((candidate) => {
    const offsetAt = zoneOffsets(candidate);
    return groups.every(({ items }, group) => {
      const some = items.filter((_, index) => index % Math.ceil(items.length / 100) === 0);
      const fitting = some.filter(({ seconds }) => offsetAt(seconds - shifts[group]) === shifts[group]);
      return fitting.length >= 0.95 * some.length;
    });
  });
  return { offsets, zone };
}

/** A column's numbers are local times, so that patterns over the day survive. This relates them to offsets. */
export interface Clock {
  /** A moment on the column's clock. Where cells have unrelated offsets, each keeps its own. */
  localTime(moment: Moment): number;
  offsetAt(localTime: number, row: number): string;
  readonly byRow: boolean;
}

export function clockOf({ offsets = [{ text: 'Z', share: 1 }], zone }: Offsets): Clock {
  if (zone === undefined && offsets.length > 1) {
    const bounds = cumulative(offsets.map(({ share }) => share));
    // The draw depends on the row alone, so that columns with the same offsets agree within a row.
    const draw = (row: number) => ((row * GOLDEN_RATIO) % 1) * bounds[offsets.length];
    return {
      localTime: ({ seconds }) => seconds,
      offsetAt: (_, row) => offsets[countAtMost(bounds, draw(row)) - 1].text,
      byRow: true,
    };
  }
  const fixed = offsetSeconds(offsets[0].text);
  const shiftAt = zone === undefined ? () => fixed : zoneOffsets(zone);
  const texts = new Map(offsets.map(({ text }) => [offsetSeconds(text), text]));
  return {
    localTime({ seconds, offset }) {
      if (offset === undefined || (zone === undefined && offset === offsets[0].text)) return seconds;
      const shift = offsetSeconds(offset);
      return seconds + (shiftAt(seconds - shift) - shift);
    },
    offsetAt(localTime) {
      const shift = shiftAt(localTime - shiftAt(localTime - fixed));
      return texts.get(shift) ?? (shift < 0 ? '-' : '+') + new Date(1000 * Math.abs(shift)).toISOString().slice(11, 16);
    },
    byRow: false,
  };
}

function isZone(zone: string): boolean {
  try {
    return Boolean(zoneOffsets(zone));
  } catch {
    return false;
  }
}
