import { z } from 'zod';
import { daysInMonth } from '../kinds/calendar.js';
import { rowsOf } from '../profile.js';
import { compoundFields, type Form } from './form.js';

export const birthNumbersShape = z.strictObject({ form: z.literal('birthNumbers'), ...compoundFields });

/** What a woman's month is raised by. */
const RAISE = 50;
const SIX_DIGITS = /^(\d\d)(\d\d)(\d\d)$/;
/** Under a tenth of other six-digit numbers pass for dates, but the few of a short column might all. */
const EVIDENCE = { share: 0.98, distinct: 20, raised: 0.05 };
const SEX = { raised: 'F', plain: 'M' };

/** Czech and Slovak birth numbers without their serial part: YYMMDD, with a woman's month raised by 50. */
export const birthNumbers: Form<{ form: 'birthNumbers' }> = {
  probe: /^\d\d[56]\d[0-3]\d$/,

  find({ values }) {
    const dates = values.filter(({ text }) => split(text));
    const raised = dates.filter(({ text }) => split(text)?.[1] === SEX.raised);
    const holds = dates.length >= EVIDENCE.distinct && rowsOf(dates) >= EVIDENCE.share * rowsOf(values);
    return holds && raised.length >= EVIDENCE.raised * dates.length ? { form: 'birthNumbers' } : undefined;
  },
  suffixes: () => [' (sex)'],
  splitter: () => split,
  joiner: () => (own, parts) => {
    const [, year, month, day] = /^\d\d(\d\d)-(\d\d)-(\d\d)$/.exec(own) ?? [];
    if (year === undefined) return undefined;
    return year + (parts.filled(0) === SEX.raised ? Number(month) + RAISE : month) + day;
  },
};

/** The number has no century. The twentieth stands for both, as it is dropped again on the way out. */
function split(cell: string): string[] | undefined {
  const [, year, raised, day] = SIX_DIGITS.exec(cell) ?? [];
  const month = Number(raised) % RAISE;
  if (!(month >= 1 && month <= 12 && Number(day) >= 1 && Number(day) <= daysInMonth(1900 + Number(year), month)))
    return undefined;
  return [`19${year}-${String(month).padStart(2, '0')}-${day}`, Number(raised) > RAISE ? SEX.raised : SEX.plain];
}
