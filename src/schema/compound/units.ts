import { z } from 'zod';
import { holdsDurations } from '../kinds/duration.js';
import { isUnit } from '../kinds/number-format.js';
import { splitNumeral } from '../kinds/number-text.js';
import { rowsOf } from '../profile.js';
import { compoundFields, type Form } from './form.js';

export const unitsShape = z.strictObject({
  form: z.literal('units'),
  ...compoundFields,
  units: z.array(z.string().min(1)).min(1).describe("The units or currencies besides the column's usual one."),
});

type Settings = Omit<z.infer<typeof unitsShape>, keyof typeof compoundFields>;

const MOST_UNITS = 24;
/** Fewer different amounts in a unit are learned well as words. */
const LEAST_AMOUNTS = 5;
/** The share of the rows that must be amounts. */
const AMOUNT_SHARE = 0.7;

/** Amounts in a second unit or currency are a part of their own, with their own range and spelling. */
export const units: Form<Settings> = {
  probe: /^[^\d.,]{0,6}\d[\d.,\s']*(?:[^\d.,\s][^\d]{0,15})$|^[-(]?[^\d.,\s+-][^\d]{0,5}\d[\d.,\s']*$/,

  find(profile) {
    const hasUnit = (text: string) => {
      const numeral = numeralOf(text);
      return numeral !== undefined && numeral.unit !== '' && isUnit(numeral, profile);
    };
    if (profile.roughShare(hasUnit) === 0) return undefined;
    const amounts = profile.values.flatMap((value) => {
      const numeral = numeralOf(value.text);
      return numeral && isUnit(numeral, profile) ? [{ ...value, unit: numeral.unit }] : [];
    });
    if (rowsOf(amounts) < AMOUNT_SHARE * rowsOf(profile.values) || holdsDurations(profile)) return undefined;
    const [, ...others] = profile.groups(amounts, ({ unit }) => unit);
    const varied = others.filter(({ key, items }) => key !== '' && items.length >= LEAST_AMOUNTS);
    return varied.length > 0 ? { form: 'units', units: varied.slice(0, MOST_UNITS).map(({ key }) => key) } : undefined;
  },

  suffixes: (settings) => settings.units.map((unit) => ` (${unit})`),

  splitter: (settings) => (cell) => {
    const own = numeralOf(cell)?.unit ?? '';
    if (!settings.units.includes(own)) return undefined;
    return [wordFor(own), ...settings.units.map((unit) => (unit === own ? cell : ''))];
  },

  joiner(settings) {
    const words = settings.units.map(wordFor);
    return (own, parts) => (words.includes(own) ? parts.filled(words.indexOf(own)) : undefined);
  },
};

/** Each currency may have its own decimal mark. */
function numeralOf(text: string) {
  return splitNumeral(text, '.') ?? splitNumeral(text, ',');
}

/** What stays in the column of an amount in another unit. */
function wordFor(unit: string): string {
  return `in ${unit}`;
}
