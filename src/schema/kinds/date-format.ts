import { once } from '../../base/once.js';
import { nameSays } from '../name-hints.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import { calendarNames, LANGUAGES, type Language } from './calendar.js';
import { type DateSpelling, type Moment, momentReader, monthNumbers, OFFSET } from './date-text.js';

/** The ways in which a column's cells could be dates or times. Several fit where day and month could be swapped. */
export interface Readings {
  readonly spellings: readonly DateSpelling[];
  /** The share of the rows with a value that are dates in some format. */
  readonly share: number;
}

const LONGEST_DATE = 60;
const DIGITS = /^\d+$/;
const TIME = new RegExp(
  `(?<![\\d:+-])\\d\\d?:\\d\\d(?<seconds>:\\d\\d(?:[.,]\\d+)?)?(?<half>\\s?[AaPp][Mm])?(?:(?<gap>\\s?)(?:${OFFSET}))?(?= \\d{4}$|$)`,
);
const PERIOD = /^[12]\d{3}[- ]?(?:Q[1-4]|M\d\d)$|^Q[1-4][-/ ][12]\d{3}$/;
const PACKED = /^(?:1[89]|2[01]|99)\d{6}(T?)\d{6}(Z?)$/;
/** Dates that are digits alone, each with its formats. A number type drops the zero in front. */
const DIGIT_DATES: readonly (readonly [RegExp, ...string[]])[] = [
  [/^(?:1[89]|2[01]|99)\d{6}$|^[0-3]?\d[0-3]\d(?:1[89]|2[01]|99)\d\d$/, 'YYYYMMDD', 'DDMMYYYY', 'MMDDYYYY'],
  [/^\d\d[0-3]\d{3}$/, 'YYYYMM', 'YYMMDD', 'DDMMYY', 'MMDDYY'],
];
/** Codes of six digits often fit these, so they need a column that is named as a date. */
const SHORT_DIGIT_DATE = /^(?:YYMMDD|DDMMYY|MMDDYY)$/;
/** Fewer numbers than this fit one of the rarer formats of digits alone by chance. */
const LEAST_DIGIT_DATES = 12;

/** Outlines of dates (`N` is one or two digits, `B` a month's name), and what their `N`s may be, likeliest first. */
const OUTLINES: readonly (readonly [RegExp, ...string[]])[] = [
  [/^YYYY([-/.]|\. )N\1N\.?$|^YYYY[年년] ?N[月월] ?N[日일]$/, 'MM DD'],
  [/^YYYY[-/]N$|^N[-/]YYYY$|^YYYY[年년] ?N[月월]$/, 'MM'],
  [/^N([-/.]|\. )N\1YYYY$/, 'DD MM', 'MM DD'],
  [/^N([-/.])N\1N$/, 'DD MM YY', 'MM DD YY', 'YY MM DD'],
  [/^(?:N(?:o|\.)?(?:[-/ ]| \[de\] )?B|B\.? No?)[.,]?(?:[-/ ]| \[de\] )?YYYY$|^YYYY[-/ ]B[-/ ]N$/, 'DD'],
  [/^B([-/])N\1YYYY$/, 'DD'],
  [/^N([-/ ]?)B\1N$|^B N, N$/, 'DD YY'],
  [/^B\.?[-/ ]YYYY$|^YYYY[-/ ]B$/, ''],
  [/^B-N$/, 'YY'],
];

export const readDates = once(findReadings);

function findReadings(profile: Profile): Readings | undefined {
  const { values } = profile;
  // Most columns are plainly not dates, which a few cells show.
  const step = Math.ceil(values.length / 40);
  const probed = values.filter((_, index) => index % step === 0);
  const possible = probed.filter(({ text }) => formatsOf(text).length > 0);
  const [numbers, datedNumbers] = [probed, possible].map((some) => some.filter(({ text }) => DIGITS.test(text)).length);
  if (possible.length === (datedNumbers < 0.7 * numbers ? datedNumbers : 0)) return undefined;
  const dated = values.map((value) => ({ ...value, formats: formatsOf(value.text) }));
  const [main] = profile.groups(dated, ({ formats }) => formats.join('\n') || undefined);
  if (!main) return undefined;
  const language = languageOf(profile, main.items);
  const isNamed = nameSays(profile.column.name, 'date');
  const isCredible = (format: string) =>
    isNamed ||
    !/^(?:YYYYMM|[DM]{4}YY+|YYMMDD)$/.test(format) ||
    (!SHORT_DIGIT_DATE.test(format) && main.items.length >= LEAST_DIGIT_DATES);
  const scored = main.items[0].formats.filter(isCredible).map((format) => {
    const read = momentReader({ format, language });
    return { format, fitting: main.items.filter((value) => read(value.text)) };
  });
  const most = Math.max(...scored.map(({ fitting }) => rowsOf(fitting)));
  const best = scored.filter(({ fitting }) => rowsOf(fitting) === most);
  if (!profile.isCommon(best[0]?.fitting ?? [])) return undefined;
  const spellings = best.map(({ format, fitting }) => refine(profile, { format, language }, fitting));
  const read = lenientReader(spellings[0]);
  return { spellings, share: profile.share((text) => read(text) !== undefined) };
}

/** Reads the column's own format, and failing that any other, with day and month in the column's order. */
export function lenientReader(spelling: DateSpelling): (text: string) => Moment | undefined {
  const own = momentReader(spelling);
  const order = dayFirstIn(spelling.format);
  const hasDate = /[YMD]/.test(spelling.format.replace(/\[.*?\]/g, ''));
  const readers = new Map<string, typeof own>();
  const readAs = (format: string, text: string) =>
    (readers.get(format) ?? readers.set(format, momentReader({ ...spelling, format })).get(format))?.(text);
  return (text) => {
    const moment = own(text);
    if (moment) return moment;
    const formats = formatsOf(text).filter((format) => format.includes('Y') === hasDate);
    const fitting =
      formats.length > 1 && order !== undefined ? formats.filter((f) => dayFirstIn(f) === order) : formats;
    const moments = fitting.flatMap((format) => readAs(format, text) ?? []);
    return moments.every(({ seconds }) => seconds === moments[0].seconds) ? moments[0] : undefined;
  };
}

/** Nothing for formats that leave no doubt, such as those with the year first or the month's name. */
export function dayFirstIn(format: string): boolean | undefined {
  if (/^(?:d+,? )?D+\W+MM?\W|^D+MMY/.test(format)) return true;
  return /^(?:d+,? )?MM?\W+D|^MM?DDY/.test(format) ? false : undefined;
}

/** The formats that a cell's outline allows, all fully padded. */
function formatsOf(cell: string): string[] {
  if (cell.length < 4 || cell.length > LONGEST_DATE) return [];
  const text = cell.trim();
  const packed = PACKED.exec(text);
  if (packed) return [`YYYYMMDD${packed[1]}HHmmss${packed[2]}`];
  if (DIGITS.test(text)) return (DIGIT_DATES.find(([pattern]) => pattern.test(text))?.slice(1) as string[]) ?? [];
  if (PERIOD.test(text)) return [text.replace(/\d{4}/, 'YYYY').replace(/Q\d/, '[Q]Q').replace(/M\d\d/, '[M]MM')];
  const time = TIME.exec(text);
  if (!time?.groups) return dateFormats(text);
  const { seconds, half, gap } = time.groups;
  const marker = half?.replace(/[AP]M/, 'A').replace(/[AaPp][Mm]/, 'a') ?? '';
  const clock = `${half ? 'hh' : 'HH'}:mm${seconds ? ':ss' : ''}${marker}${gap === undefined ? '' : `${gap}Z`}`;
  if (time[0] === text) return [clock];
  const [, date, joint] = /^(.+?)(T|,? +)$/.exec(text.slice(0, time.index)) ?? [];
  const year = text.slice(time.index + time[0].length);
  if (date === undefined) return [];
  // The year comes last in `Tue Mar 5 13:05:00 2024`.
  return dateFormats(date + year).map((format) =>
    year ? `${format.replace(' YYYY', '')}${joint}${clock} YYYY` : format + joint + clock,
  );
}

function dateFormats(text: string): string[] {
  if (!/\d\d/.test(text) || /^-?\d*\.?\d*$/.test(text) || /^\d\.\d+\.\d\d?$|^\d+\.\d\.\d\d?$/.test(text)) return [];
  const [, weekday = '', date] = /^(\p{L}{2,}\.?,? (?=.*\p{L}{3}|\d+[-/.]\d))?(.*)$/su.exec(text) ?? [];
  if (weekday && !languageWith(weekday.replace(/[., ]/g, ''), 'weekday')) return [];
  const outline = date.replace(/\d+(?:st|nd|rd|th)?|[\p{Lu}\p{Ll}]+/gu, (run) => {
    if (/^\d/.test(run))
      return /^\d{4}$/.test(run) ? 'YYYY' : /^\d\d?$/.test(run) ? 'N' : /^\d\d?\D/.test(run) ? 'No' : '?';
    return run === 'de' ? '[de]' : run.length >= 3 ? 'B' : '?';
  });
  const [, ...orders] = OUTLINES.find(([pattern]) => pattern.test(outline)) ?? [];
  if (orders.length > 0 && outline.includes('B') && !languageWith(monthNameIn(date), 'month')) return [];
  return orders.map((order) => {
    const tokens = order.split(' ');
    const format = outline.replace(/N/g, () => tokens.shift() ?? '');
    return weekday.replace(/\p{L}+/u, 'ddd') + format.replace('DDo', 'Do').replace('B', 'MMM');
  });
}

function monthNameIn(text: string): string {
  return (
    text.match(/[\p{Lu}\p{Ll}]{3,}(?=.*\d)|[\p{Lu}\p{Ll}]{3,}$/gu)?.findLast((word) => !/^(?:UTC|GMT)$/.test(word)) ??
    ''
  );
}

const vocabularies = new Map<string, ReadonlySet<string>>();

function knows(language: Language, word: string, part: 'month' | 'weekday'): boolean {
  let words = vocabularies.get(language + part);
  if (!words) {
    const weekdays = () => (['ddd', 'dddd'] as const).flatMap((token) => calendarNames(language, token));
    words = new Set(part === 'month' ? monthNumbers(language).keys() : weekdays().map((name) => name.toLowerCase()));
    vocabularies.set(language + part, words);
  }
  return words.has(word.toLowerCase());
}

function languageWith(word: string, part: 'month' | 'weekday'): Language | undefined {
  return LANGUAGES.find((language) => knows(language, word, part));
}

function languageOf(profile: Profile, values: readonly DistinctValue[]): Language | undefined {
  const named = values.filter(({ text }) => monthNameIn(text) !== '');
  if (!profile.isCommon(named)) return undefined;
  const isKnown = (language: Language, word: string) =>
    knows(language, word, 'month') || knows(language, word, 'weekday');
  const counts = LANGUAGES.map((language) => named.filter(({ text }) => isKnown(language, monthNameIn(text))).length);
  const best = LANGUAGES[counts.indexOf(Math.max(...counts))];
  return best === 'en' ? undefined : best;
}

/** Settles what reading leaves open: padding, long or short names, their case, and the fraction of a second. */
function refine(profile: Profile, { format, language }: DateSpelling, values: readonly DistinctValue[]): DateSpelling {
  const isCommon = (test: (text: string) => boolean) => profile.isCommon(values.filter(({ text }) => test(text)));
  if (/^[DM]{4}YYYY$/.test(format)) return { format: format.slice(Number(isCommon((text) => text.length === 7))) };
  const numeric = format.match(/YYYY|YY|M+|Do|DD|HH|hh|mm|ss/g)?.filter((token) => token !== 'MMM') ?? [];
  const runs = (text: string) => text.replace(/(:\d\d)[.,]\d+/, '$1').match(/\d+/g) ?? [];
  let refined = format;
  const hasSingleDigit = (token: string) => isCommon((text) => runs(text)[numeric.indexOf(token)]?.length === 1);
  const hasZero = (token: string) => isCommon((text) => runs(text)[numeric.indexOf(token)]?.[0] === '0');
  for (const token of numeric.filter((one) => /MM|DD|HH|hh/.test(one))) {
    // Dates from October to December do not show whether months are padded, but their days do.
    const witness = token === 'MM' && !hasSingleDigit(token) && !hasZero(token) ? 'DD' : token;
    if (hasSingleDigit(witness)) refined = refined.replace(token, token[0]);
  }
  const isLong = (word: string, token: 'MMM' | 'ddd') =>
    word.length > 4 && !calendarNames(language ?? 'en', token).includes(word);
  if (isCommon((text) => isLong(monthNameIn(text), 'MMM'))) refined = refined.replace('MMM', 'MMMM');
  if (isCommon((text) => isLong(/^\p{L}*/u.exec(text)?.[0] ?? '', 'ddd'))) refined = refined.replace('ddd', 'dddd');
  const upperCase = format.includes('MMM') && isCommon((text) => /^\p{Lu}+$/u.test(monthNameIn(text)));

  const fractions = profile.groups(values, ({ text }) => /:\d\d([.,]\d+)/.exec(text)?.[1].replace(/\d/g, 'S') ?? '');
  const longest = fractions.map(({ key }) => key).sort((a, b) => b.length - a.length)[0] ?? '';
  const isTrimmed = fractions.length > 1 && !isCommon((text) => /:\d\d[.,]\d*0(?!\d)/.test(text));
  refined = refined.replace('ss', `ss${isTrimmed ? longest.replaceAll('S', 'F') : longest}`);
  return { format: refined, language, upperCase: upperCase || undefined };
}
