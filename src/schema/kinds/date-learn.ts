import { InputError } from '../../base/errors.js';
import { nameSays } from '../name-hints.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import { calendarDate, DAY_SECONDS, daysInMonth } from './calendar.js';
import type { DateColumn } from './date.js';
import { dayFirstIn, lenientReader, readDates } from './date-format.js';
import { learnOffsets } from './date-offsets.js';
import { type DateSpelling, type Moment, momentReader, momentWriter } from './date-text.js';
import type { Context } from './kind.js';

type Dated = DistinctValue & Moment;

const DEFAULT_FORMATS = { date: 'YYYY-MM-DD', time: 'HH:mm:ss', timestamp: 'YYYY-MM-DDTHH:mm:ss' };
const STEPS = [DAY_SECONDS, 3600, 1800, 900, 600, 300, 60];
/** A column with no more values than this, nearly all common, is learned value by value. */
const FEW_VALUES = 60;

export function learnDates(
  kind: DateColumn['kind'],
  profile: Profile,
  given: Partial<DateColumn>,
  context: Context,
): Partial<DateColumn> {
  const found = given.format === undefined ? chooseSpelling(profile, given.dayFirst, context) : undefined;
  const format = given.format ?? found?.format ?? DEFAULT_FORMATS[kind] + (profile.column.storage.zone ? 'Z' : '');
  const isBirth = /(?<!Y)YY(?!Y)/.test(format) && nameSays(profile.column.name, 'birth');
  const spelling = { ...found, ...given, format, firstYear: given.firstYear ?? (isBirth ? 1930 : undefined) };
  const read = lenientReader(spelling);
  const moments = profile.values.flatMap((value): Dated[] => {
    const moment = read(value.text);
    return moment ? [{ ...value, ...moment }] : [];
  });
  if (!profile.isCommon(moments)) return spelling;
  const isOnAll = (test: (moment: Dated) => boolean) => !profile.isCommon(moments.filter((moment) => !test(moment)));
  const step = kind === 'date' ? undefined : STEPS.find((size) => isOnAll(({ seconds }) => seconds % size === 0));
  const clock = { ...spelling, ...learnOffsets(profile, moments), step };
  if (kind === 'time') return clock;

  const dateOf = ({ seconds }: Dated) => calendarDate(Math.floor(seconds / DAY_SECONDS));
  const isOnDay = (wanted: number) =>
    isOnAll((moment) => {
      const { year, month, day } = dateOf(moment);
      return day === Math.min(wanted, daysInMonth(year, month));
    });
  const usualDay = profile.usual(moments, (moment) => dateOf(moment).day) ?? 31;
  const dayOfMonth = kind === 'date' || step === DAY_SECONDS ? [31, usualDay].find(isOnDay) : undefined;
  if (dayOfMonth !== undefined) {
    const usualMonth = profile.usual(moments, (moment) => dateOf(moment).month) ?? 1;
    const every = [12, 6, 3].find((gap) => isOnAll((moment) => (dateOf(moment).month - usualMonth) % gap === 0));
    const months = every && Array.from({ length: 12 / every }, (_, i) => ((usualMonth - 1) % every) + 1 + i * every);
    return { ...clock, dayOfMonth, months: months || undefined };
  }
  const common = moments.filter((moment) => profile.isCommon([moment]));
  if (common.length <= FEW_VALUES && rowsOf(common) >= 0.9 * rowsOf(moments)) return { ...clock, whole: true };

  const least = Math.max(0.01, 10 / profile.distinct) * rowsOf(moments);
  const heaps = common.filter(({ rows }) => rows >= least);
  const others = moments.filter((moment) => !heaps.includes(moment));
  return {
    ...clock,
    heaps: heaps.length > 0 ? heaps.map(({ text }) => text).sort() : undefined,
    ...period(profile, others),
  };
}

/** The first and last month that many people hold, where hardly anyone lies beyond them. */
function period(profile: Profile, moments: readonly Dated[]): Partial<DateColumn> {
  const write = momentWriter({ format: 'YYYY-MM' });
  const dated = moments.map((moment) => ({ ...moment, month: write(moment.seconds, '') }));
  const months = profile.groups(dated, ({ month }) => month).map(({ key }) => key);
  if (months.length === 0) return {};
  const [first, last] = [months.sort()[0], months[months.length - 1]];
  return {
    firstMonth: profile.isCommon(dated.filter(({ month }) => month < first)) ? undefined : first,
    lastMonth: profile.isCommon(dated.filter(({ month }) => month > last)) ? undefined : last,
  };
}

function chooseSpelling(profile: Profile, dayFirst: boolean | undefined, context: Context): DateSpelling | undefined {
  const spellings = fitWholeColumn(profile, readDates(profile)?.spellings ?? []);
  const { name } = profile.column;
  const withOrder = (order?: boolean) => spellings.find(({ format }) => dayFirstIn(format) === order);
  const [dayFirstSpelling, monthFirstSpelling] = [withOrder(true), withOrder(false)];
  if (dayFirst !== undefined && (dayFirstSpelling || monthFirstSpelling)) {
    if (withOrder(dayFirst)) return withOrder(dayFirst);
    throw new InputError(
      'table',
      `The dates in column "${name}" do not fit "dayFirst": ${dayFirst}. Change or remove it.`,
    );
  }
  if (!dayFirstSpelling || !monthFirstSpelling) return spellings[0];
  // Dates with points have the day first wherever they are in use.
  const order = context.dayFirst ?? (/D\./.test(dayFirstSpelling.format) || undefined);
  if (order !== undefined) return withOrder(order);
  throw new InputError(
    'table',
    `The dates in column "${name}" could have the day or the month first, as no number in either place is above 12. ` +
      `Say which in a schema file (\`schema\`): {"columns": [{"name": ${JSON.stringify(name)}, "dayFirst": true}]}, ` +
      'or false for the month first.',
  );
}

/** The spellings that read the most entries. The sample may lack the few dates that decide between them. */
function fitWholeColumn({ entries, codes }: Profile, spellings: readonly DateSpelling[]): readonly DateSpelling[] {
  if (spellings.length < 2) return spellings;
  const used = [...new Set(codes)].map((code) => entries.at(code) ?? '');
  const counts = spellings.map(momentReader).map((read) => used.filter((text) => read(text)).length);
  return spellings.filter((_, index) => counts[index] === Math.max(...counts));
}
