import { z } from 'zod';

/** Seconds in each unit, largest first. Months and years have no fixed length, so these only keep them in order. */
export const UNIT_SECONDS = {
  years: 360 * 86_400,
  months: 30 * 86_400,
  weeks: 7 * 86_400,
  days: 86_400,
  hours: 3600,
  minutes: 60,
  seconds: 1,
};

export type Unit = keyof typeof UNIT_SECONDS;
export const UNITS = Object.keys(UNIT_SECONDS) as Unit[];

const termShape = z.strictObject({
  unit: z.enum(UNITS),
  before: z.string().optional().describe('What parts it from the term before, such as ":" or ", ".'),
  after: z.string().optional().describe('Such as "h" or " days".'),
  afterOne: z.string().optional().describe('The same after the number 1, where that differs.'),
  padded: z.enum(['always', 'unlessFirst']).optional().describe('When it has two digits at least.'),
  omitsZero: z.enum(['always', 'ifFirst']).optional().describe('When it is left out for being zero.'),
});

export const durationFields = {
  terms: z
    .array(termShape)
    .min(1)
    .default([
      { unit: 'hours' },
      { unit: 'minutes', before: ':', padded: 'always' },
      { unit: 'seconds', before: ':', padded: 'always' },
    ])
    .describe('The numbers that a duration is written as, largest unit first.'),
  iso: z.boolean().optional().describe('Durations are written as in ISO 8601: P2DT1H.'),
  fraction: z
    .string()
    .regex(/^[.,](?:S{1,9}|F{1,9})\??$/)
    .optional()
    .describe('The fraction of the last term: ".SSS" with zeros at its end, ".FFF" without, ".SSS?" unless it is 0.'),
};

export type DurationFormat = z.infer<z.ZodObject<typeof durationFields>>;

/** One number of a duration as it was written. */
export interface WrittenTerm {
  readonly unit: Unit;
  readonly before: string;
  readonly digits: string;
  /** With its decimal mark. */
  readonly fraction: string;
  readonly after: string;
}

export interface WrittenDuration {
  readonly seconds: number;
  readonly terms: readonly WrittenTerm[];
  readonly iso: boolean;
}

const UNIT_WORDS: Record<Unit, string> = {
  years: 'y|yrs?|years?|jahre?|ans?|años?|年',
  months: 'mos?|mons?|months?|monate?|mois|mes(?:es)?|个月|ヶ月',
  weeks: 'w|wks?|weeks?|wochen?|semaines?|semanas?|周',
  days: 'd|days?|tage?|j|jours?|d[ií]as?|giorn[oi]|д|дн|天|日|일',
  hours: 'h|hrs?|hours?|std|stunden?|heures?|horas?|or[ae]|uur|ч|小时|時間|시간',
  minutes: 'm|mins?|minut(?:es?|en|os?|i)|мин|分钟?|분',
  seconds: 's|secs?|seconds?|sek|sekunden?|secondes?|segundos?|с|сек|秒|초',
};

const LONGEST_DURATION = 80;
const NUMBER = '(\\d{1,15})([.,]\\d+)?';
const WORD = UNITS.map((unit) => `(${UNIT_WORDS[unit]})`).join('|');
const WORDED_TERM = new RegExp(`(,? (?:and |und |et |y )?|)${NUMBER}( ?(?:${WORD})(?!\\p{L})\\.?)`, 'iuy');
/** The days are those of .NET's `1.02:03:04`. */
const CLOCK = /(,? \+?|)(?:(\d+)\.(?=\d\d:\d\d:))?(\d{1,12}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?$/y;
const ISO = /^P(?=.*\d)(?:\d+Y)?(?:\d+M)?(?:\d+W)?(?:\d+D)?(?:T(?:[\d.,]+H)?(?:[\d.,]+M)?(?:[\d.,]+S)?)?$/;
const ISO_UNITS: Record<string, Unit> = { Y: 'years', W: 'weeks', D: 'days', H: 'hours', S: 'seconds' };

/** Reads a duration in any spelling. `pairUnit` is the first unit of a clock with two numbers, such as `38:15`. */
export function splitDuration(cell: string, pairUnit: 'hours' | 'minutes' = 'hours'): WrittenDuration | undefined {
  if (cell.length > LONGEST_DURATION) return undefined;
  const signed = cell.trim();
  const isNegative = /^[-−]/.test(signed);
  const text = signed.slice(Number(isNegative));
  const iso = ISO.test(text);
  const terms = iso ? isoTerms(text) : plainTerms(text, pairUnit);
  const isDescending = terms.every(({ unit }, i) => i === 0 || UNIT_SECONDS[unit] < UNIT_SECONDS[terms[i - 1].unit]);
  if (terms.length === 0 || !isDescending) return undefined;
  const sizes = terms.map(({ unit, digits, fraction }) => UNIT_SECONDS[unit] * +(digits + fraction.replace(',', '.')));
  const size = sizes.reduce((total, one) => total + one);
  const seconds = !isNegative ? size : countsFromDay(terms) ? size - 2 * sizes[0] : 0 - size;
  return { seconds, terms, iso };
}

/** Python and PostgreSQL write an hour less than nothing as `-1 day, 23:00:00`: the sign is the days' alone. */
function countsFromDay([first, , third]: readonly { unit: Unit; before?: string; after?: string }[]): boolean {
  return first.unit === 'days' && Boolean(first.after) && third?.before === ':';
}

function isoTerms(text: string): WrittenTerm[] {
  return [...text.matchAll(/(\d+)([.,]\d+)?([A-Z])/g)].map(({ 1: digits, 2: fraction = '', 3: after, index }) => {
    const unit = ISO_UNITS[after] ?? (text.lastIndexOf('T', index) < 0 ? 'months' : 'minutes');
    return { unit, before: '', digits, fraction, after };
  });
}

/** Numbers with the words for their units, and then perhaps a clock. */
function plainTerms(text: string, pairUnit: 'hours' | 'minutes'): WrittenTerm[] {
  const terms: WrittenTerm[] = [];
  for (let at = 0; at < text.length; at = WORDED_TERM.lastIndex) {
    WORDED_TERM.lastIndex = at;
    const match = WORDED_TERM.exec(text);
    if (!match) {
      CLOCK.lastIndex = at;
      const clock = CLOCK.exec(text);
      return clock ? [...terms, ...clockTerms(clock, at > 0 ? 'hours' : pairUnit)] : [];
    }
    const [, before, digits, fraction = '', after, ...words] = match;
    const unit = UNITS[words.findIndex(Boolean)];
    const isMonths = /^ ?m$/i.test(after) && terms.at(-1)?.unit === 'years';
    terms.push({ unit: isMonths ? 'months' : unit, before, digits, fraction, after });
  }
  return terms;
}

function clockTerms([, before, days, first, second, third, fraction = '']: RegExpExecArray, pairUnit: Unit) {
  const start = UNITS.indexOf(third ? 'hours' : fraction ? 'minutes' : pairUnit);
  const numbers = third ? [first, second, third] : [first, second];
  const terms = numbers.map((digits, i): WrittenTerm => {
    const gap = i > 0 ? ':' : days ? '.' : before.replace('+', '');
    return {
      unit: UNITS[start + i],
      before: gap,
      digits,
      fraction: i === numbers.length - 1 ? fraction : '',
      after: '',
    };
  });
  return days ? [{ unit: 'days', before: '', digits: days, fraction: '', after: '' } as const, ...terms] : terms;
}

/** The decimals of the last term that are kept. A float holds no more than six beside a long duration. */
export function durationDecimals({ fraction = '' }: DurationFormat): number {
  return Math.min(6, fraction.replace(/[^SF]/g, '').length);
}

export function durationWriter(format: DurationFormat): (seconds: number) => string {
  const { terms, iso, fraction: style = '' } = format;
  const ticksEach = 10 ** durationDecimals(format);
  const lastSeconds = UNIT_SECONDS[terms[terms.length - 1].unit];
  const sizes = terms.map(({ unit }) => (UNIT_SECONDS[unit] / lastSeconds) * ticksEach);

  function writeFraction(ticks: number): string {
    if (style === '' || (ticks === 0 && !style.endsWith('S'))) return '';
    const digits = String(ticksEach + ticks).slice(1);
    return (
      style[0] + (style[1] === 'F' ? digits.replace(/0+$/, '') : digits.padEnd(style.replace('?', '').length - 1, '0'))
    );
  }

  return (seconds) => {
    const ticks = Math.round((seconds / lastSeconds) * ticksEach);
    const isFromDay = ticks < 0 && countsFromDay(terms);
    let rest = isFromDay ? 2 * Math.ceil(-ticks / sizes[0]) * sizes[0] + ticks : Math.abs(ticks);
    let text = '';
    for (const [i, { unit, before = '', after = '', afterOne = after, padded, omitsZero }] of terms.entries()) {
      const count = Math.floor(rest / sizes[i]);
      rest = Math.round(rest - count * sizes[i]);
      const [isFirst, isLast] = [text === '', i === terms.length - 1];
      const fraction = isLast ? writeFraction(rest) : '';
      const isZero = count === 0 && !(isLast && (rest > 0 || isFirst));
      if (isZero && (omitsZero === 'always' || (omitsZero === 'ifFirst' && isFirst))) continue;
      if (iso && UNIT_SECONDS[unit] < UNIT_SECONDS.days && !text.includes('T')) text += 'T';
      if (!isFirst) text += isFromDay && i === 1 && before === ' ' ? ' +' : before;
      const width = padded === 'always' || (padded && !isFirst) ? 2 : 1;
      text += String(count).padStart(width, '0') + fraction + (count === 1 && !fraction ? afterOne : after);
    }
    return (ticks < 0 ? '-' : '') + (iso ? 'P' : '') + text;
  };
}
