import { z } from 'zod';
import { offsetSeconds, zoneOffsets } from '../kinds/calendar.js';
import { clockOf, offsetField, ZONES, zoneField } from '../kinds/date-offsets.js';
import { OFFSET } from '../kinds/date-text.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import { compoundFields, FITTING_SHARE, type Form } from './form.js';

export const zonesShape = z.strictObject({
  form: z.literal('zones'),
  ...compoundFields,
  offsets: z.array(offsetField).min(1).describe('How offsets from UTC are written, the commonest first.'),
  zones: z.array(zoneField).default([]).describe('The time zones whose summer time some cells follow.'),
  spaced: z.boolean().optional().describe('A space comes before the offset.'),
});

type Settings = Omit<z.infer<typeof zonesShape>, keyof typeof compoundFields>;

interface Stamp {
  readonly local: string;
  readonly gap: string;
  readonly offset: string;
  /** Local seconds since 1970, or NaN for a date that does not start with its year. */
  readonly seconds: number;
}

const STAMP = new RegExp(`^(.*\\d[T ]\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?(?: ?[AP]M)?)( ?)(${OFFSET})$`);
const FIXED = 'offset ';
/** An offset is a zone's summer or winter time if this share of its cells lies in that season. */
const SEASONAL_SHARE = 0.97;
/** Asking for a zone's offset on a day is slow, so zones are judged by about this many cells. */
const JUDGED_STAMPS = 400;

/** Times from several places keep their local time, and their zone is a part that is learned with the rest of the row. */
export const zones: Form<Settings> = {
  probe: STAMP,

  find(profile) {
    const stamps = profile.values.flatMap((value) => {
      const stamp = splitStamp(value.text);
      return stamp ? [{ ...value, ...stamp }] : [];
    });
    const offsets = profile.groups(stamps, ({ offset }) => offset).map(({ key }) => key);
    if (offsets.length < 2 || rowsOf(stamps) < FITTING_SHARE * rowsOf(profile.values)) return undefined;
    const step = Math.ceil(stamps.length / JUDGED_STAMPS);
    const found = coveringZones(
      profile,
      stamps.filter((stamp, i) => i % step === 0 && !Number.isNaN(stamp.seconds)),
    );
    // A date's own codec knows the summer time of one zone.
    if (found.length === 1 && offsets.length === 2) return undefined;
    return { form: 'zones', offsets, zones: found, ...(profile.usual(stamps, ({ gap }) => gap) && { spaced: true }) };
  },

  suffixes: () => [' (zone)'],

  splitter(settings) {
    const tests = settings.zones.map(zoneTest);
    return (cell) => {
      const stamp = splitStamp(cell);
      if (!stamp) return undefined;
      const zone = Number.isNaN(stamp.seconds) ? undefined : settings.zones.find((_, i) => tests[i](stamp));
      return [stamp.local, zone ?? FIXED + stamp.offset];
    };
  },

  joiner({ offsets, zones: names, spaced }) {
    const texts = offsets.map((text) => ({ text, share: 1 }));
    const clocks = new Map(names.map((zone) => [zone, clockOf({ offsets: texts, zone })]));
    return (own, parts) => {
      const stamp = splitStamp(`${own}Z`);
      if (!stamp) return undefined;
      const zone = parts.filled(0);
      const zoned = Number.isNaN(stamp.seconds) ? undefined : clocks.get(zone)?.offsetAt(stamp.seconds, 0);
      return own + (spaced ? ' ' : '') + (zoned ?? offsets.find((offset) => FIXED + offset === zone) ?? offsets[0]);
    };
  },
};

function splitStamp(cell: string): Stamp | undefined {
  const [, local, gap, offset] = STAMP.exec(cell) ?? [];
  if (local === undefined) return undefined;
  const seconds = /^\d{4}-/.test(local) ? Date.parse(`${local.slice(0, 16).replace(' ', 'T')}Z`) / 1000 : Number.NaN;
  return { local, gap, offset, seconds };
}

function zoneTest(zone: string): (stamp: Stamp) => boolean {
  const offsetAt = zoneOffsets(zone);
  return ({ seconds, offset }) => offsetAt(seconds - offsetSeconds(offset)) === offsetSeconds(offset);
}

/**
 * A zone shows by an offset that occurs in only one of its seasons. Taking out its cells can show the next: once
 * London's summer is gone, +01:00 is left only in Berlin's winter.
 */
function coveringZones(profile: Profile, stamps: readonly (DistinctValue & Stamp)[]): string[] {
  const shifts = new Set(stamps.map(({ offset }) => offsetSeconds(offset)));
  const candidates = ZONES.flatMap((zone) => {
    const offsetAt = zoneOffsets(zone);
    const isPossible = [0, 182].every((day) => shifts.has(offsetAt((stamps[0]?.seconds ?? 0) + 86_400 * day)));
    return isPossible ? [{ zone, fits: zoneTest(zone) }] : [];
  });
  const found: string[] = [];
  for (let rest = stamps; ;) {
    const next = candidates.find(({ fits }) => {
      const seasons = profile.groups(rest.filter(fits), ({ offset }) => offset);
      const isSeasonal = ({ key, rows }: (typeof seasons)[number]) =>
        rows >= SEASONAL_SHARE * rowsOf(rest.filter(({ offset }) => offset === key));
      return seasons.length === 2 && seasons.some(isSeasonal);
    });
    if (!next) return found;
    found.push(next.zone);
    rest = rest.filter((stamp) => !next.fits(stamp));
  }
}
