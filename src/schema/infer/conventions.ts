import type { Table } from '../../table/table.js';
import { dayFirstIn, readDates } from '../kinds/date-format.js';
import type { Context } from '../kinds/kind.js';
import { readNumbers } from '../kinds/number-format.js';
import type { Profile } from '../profile.js';
import type { ColumnInput } from '../schema.js';

/** One program wrote the whole table, so columns that leave no doubt settle those that do. */
export function contextOf(table: Table, profiles: readonly Profile[], given: readonly Partial<ColumnInput>[]): Context {
  const blank = { decimalComma: false, pointZero: false };
  const numbers = profiles.map((profile) => ({ profile, ...readNumbers(profile, blank) }));
  const marks = numbers.flatMap(({ profile, items, mark, isMarkCertain }) => {
    const marked = items.filter(({ fraction }) => fraction !== '');
    return (isMarkCertain || mark === '.') && profile.isCommon(marked.filter(({ fraction }) => fraction.length !== 3))
      ? [mark]
      : [];
  });
  const wholesAmongDecimals = numbers.flatMap(({ profile, items }) =>
    profile.isCommon(items.filter(({ places }) => places > 1))
      ? (profile.usual(items, ({ places, fraction, value }) => (places <= 0 && value !== 0 ? fraction : undefined)) ??
        [])
      : [],
  );
  const orders = profiles.flatMap((profile, index) => {
    const { dayFirst, format } = given[index];
    const formats =
      format === undefined ? (readDates(profile)?.spellings.map((spelling) => spelling.format) ?? []) : [format];
    return dayFirst ?? (formats.length === 1 ? dayFirstIn(formats[0]) : undefined) ?? [];
  });
  return {
    decimalComma: marks.length > 0 ? !marks.includes('.') : table.layout.delimiter === ';',
    pointZero: wholesAmongDecimals.includes('0') && !wholesAmongDecimals.includes(''),
    dayFirst: new Set(orders).size === 1 ? orders[0] : undefined,
  };
}
