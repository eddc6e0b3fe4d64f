import { z } from 'zod';
import { once } from '../../base/once.js';
import { roundTo } from '../feature.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import { DAY_SECONDS } from './calendar.js';
import { stepField } from './date.js';
import {
  type DurationFormat,
  durationDecimals,
  durationFields,
  durationWriter,
  splitDuration,
  UNIT_SECONDS,
  UNITS,
  type Unit,
  type WrittenDuration,
} from './duration-text.js';
import { columnFields, type Kind, otherMissingField } from './kind.js';
import { orderedCodec } from './ordered.js';

export const durationShape = z.strictObject({
  kind: z.literal('duration'),
  ...columnFields,
  otherMissing: otherMissingField,
  ...durationFields,
  step: stepField,
});

type Timed = DistinctValue & WrittenDuration;
type Term = DurationFormat['terms'][number];

const STEPS = [DAY_SECONDS, 3600, 1800, 900, 600, 300, 60, 30, 15, 10, 5];

/** Lengths of time, learned as seconds. */
export const duration: Kind<z.infer<typeof durationShape>> = {
  version: 1,
  ordered: true,
  replaced: false,

  learn(profile) {
    const all = readDurations(profile);
    const [usual] = profile.groups(all, ({ iso }) => iso);
    if (!usual) return {};
    const terms = UNITS.flatMap((unit) => learnTerm(profile, usual.items, unit) ?? []);
    if (terms.length === 0) return {};
    const finest = UNIT_SECONDS[terms[terms.length - 1].unit];
    const step = STEPS.find((size) => !profile.isCommon(all.filter(({ seconds }) => seconds % size !== 0)));
    const fraction = learnFraction(profile, usual.items);
    return { terms, iso: usual.key || undefined, fraction, step: step && step > finest ? step : undefined };
  },

  codec(column) {
    const { terms } = column;
    const decimals = durationDecimals(column);
    const lastUnit = terms[terms.length - 1].unit;
    const step = Math.max(column.step ?? 0, UNIT_SECONDS[lastUnit] / 10 ** decimals);
    const write = durationWriter(column);
    const at = (index: number) => roundTo(index * step, { decimals });
    const codec = orderedCodec(column, {
      noun: 'a duration such as 1:30:00 or 90m',
      precision: { decimals },
      read(text) {
        const found = splitDuration(text, lastUnit === 'seconds' ? 'minutes' : 'hours');
        return found ? roundTo(found.seconds, { decimals: 6 }) : Number.NaN;
      },
      write: (seconds) => write(at(Math.round(seconds / step))),
      inside(bound, direction, strict) {
        const index = Math.round(bound / step);
        const beyond = (at(index) - bound) * direction;
        return at(beyond > 0 || (beyond === 0 && !strict) ? index : index + direction);
      },
    });
    return { ...codec, grain: step > 10 ** -decimals ? step : undefined };
  },
};

/** Whether nearly all cells with digits are durations, and some could be neither times of day nor amounts with a unit. */
export function holdsDurations(profile: Profile): boolean {
  const all = readDurations(profile);
  const withDigits = all.length === 0 ? [] : profile.values.filter(({ text }) => /\d/.test(text));
  if (rowsOf(all) < Math.max(0.9 * rowsOf(withDigits), 0.3 * rowsOf(profile.values))) return false;
  const isTyped = [profile.column.storage.type, profile.column.storage.mixed].includes('duration');
  const isTelling = ({ iso, terms, seconds }: Timed) => {
    if (iso) return terms.length > 1 || UNIT_SECONDS[terms[0].unit] < DAY_SECONDS;
    if (terms[0].after !== '') return terms.length > 1;
    return terms[0].unit !== 'hours' || seconds < 0 || seconds > DAY_SECONDS;
  };
  return profile.isCommon(isTyped ? all : all.filter(isTelling));
}

const readDurations = once((profile: Profile): Timed[] => {
  const { values } = profile;
  // Most columns are plainly no durations, which a few cells show.
  const step = Math.ceil(values.length / 20);
  if (!values.some(({ text }, index) => index % step === 0 && splitDuration(text))) return [];
  const readAs = (pairUnit: 'hours' | 'minutes') =>
    values.flatMap((value) => {
      const found = splitDuration(value.text, pairUnit);
      return found ? [{ ...value, ...found }] : [];
    });
  // Beside `1:02:03`, `59:10` lacks the hours. Times of day lack the seconds, and stay under 24.
  const all = readAs('hours');
  const clocks = all.filter(({ terms }) => terms[0].after === '');
  const hasLongPairs = clocks.some(({ terms }) => terms.length === 2 && Number(terms[0].digits) > 24);
  return hasLongPairs && profile.isCommon(clocks.filter(({ terms }) => terms.length > 2)) ? readAs('minutes') : all;
});

function learnTerm(profile: Profile, all: readonly Timed[], unit: Unit): Term | undefined {
  const written = all.flatMap((value) => {
    const place = value.terms.findIndex((term) => term.unit === unit);
    return place < 0 ? [] : [{ ...value, ...value.terms[place], isFirst: place === 0 }];
  });
  if (!profile.isCommon(written)) return undefined;
  const isOne = ({ digits, fraction }: (typeof written)[number]) => Number(digits) === 1 && fraction === '';
  const afterOne = profile.usual(written, (term) => (isOne(term) ? term.after : undefined));
  const after = profile.usual(written, (term) => (isOne(term) ? undefined : term.after)) ?? afterOne;
  const before = profile.usual(written, (term) => (term.isFirst ? undefined : term.before));
  const [padsFirst, padsLater] = [true, false].map((isFirst) =>
    profile.usual(written, (term) =>
      term.isFirst === isFirst && Number(term.digits) < 10 ? term.digits.length > 1 : undefined,
    ),
  );
  const isClock = before === ':';
  const lacking = all.filter(({ terms }) => terms.every((term) => term.unit !== unit));
  const zeros = written.filter(({ digits, fraction, terms }) => Number(digits) === 0 && !fraction && terms.length > 1);
  // Where zeros are too few to show how they are written, words are left out and a clock keeps its places.
  const keepsZeros = profile.isCommon(zeros) || after === '' || !profile.isCommon(lacking);
  const isOmittedFirst = profile.isCommon(
    lacking.filter(({ terms }) => UNIT_SECONDS[terms[0].unit] < UNIT_SECONDS[unit]),
  );
  return {
    unit,
    ...(before && { before }),
    ...(after && { after }),
    ...(afterOne !== undefined && afterOne !== after && { afterOne }),
    ...((padsFirst || padsLater || isClock) && { padded: padsFirst ? 'always' : 'unlessFirst' }),
    ...((!keepsZeros || isOmittedFirst) && { omitsZero: keepsZeros ? 'ifFirst' : 'always' }),
  };
}

function learnFraction(profile: Profile, all: readonly Timed[]): string | undefined {
  const fractionOf = ({ terms }: Timed) => terms[terms.length - 1].fraction;
  const styles = profile.groups(all, (value) => fractionOf(value).slice(0, 10).replace(/\d/g, 'S'));
  const [longest] = styles.map(({ key }) => key).sort((a, b) => b.length - a.length);
  if (!longest || styles.length === 1) return longest || undefined;
  const isPadded = profile.isCommon(all.filter((value) => fractionOf(value).endsWith('0')));
  return isPadded ? `${longest}?` : longest.replaceAll('S', 'F');
}
