import { z } from 'zod';
import { mean } from '../../math/arrays.js';
import { rowsOf } from '../profile.js';
import { compoundFields, FITTING_SHARE, type Form, personalLabels } from './form.js';
import { cellOf, quoted, quoteField, quoteOf, splitBracketed, writtenAs } from './nested-text.js';

export const objectShape = z.strictObject({
  form: z.literal('object'),
  ...compoundFields,
  keys: z
    .array(
      z.strictObject({
        key: z.string(),
        text: z.boolean().optional().describe('Its values are text, even where they look like numbers.'),
        optional: z.boolean().optional().describe('Some objects lack it.'),
      }),
    )
    .describe('The keys that are learned, in the order in which they are written.'),
  quote: quoteField,
  separator: z.enum([',', ', ']).default(','),
  colon: z.enum([':', ': ']).default(':'),
});

type Settings = Omit<z.infer<typeof objectShape>, keyof typeof compoundFields>;

/** What stays in the column of a cell that is an object. */
const OBJECT = '{}';
/** More keys than this are a map from data to data, of which the commonest are learned. */
const MOST_KEYS = 100;

/** A JSON object or Python dictionary has one part for each key. */
export const object: Form<Settings> = {
  probe: /^\s*\{\s*["']/,

  async find(profile) {
    const objects = profile.values.flatMap((value) => {
      const found = splitObject(value.text);
      return found ? [{ ...value, ...found }] : [];
    });
    if (rowsOf(objects) < FITTING_SHARE * rowsOf(profile.values) || !profile.isCommon(objects)) return undefined;
    const members = objects.flatMap(({ text, rows, holders, items }) =>
      items.map(({ key = '', value }, index) => ({
        text,
        rows,
        holders,
        key,
        value,
        place: (index + 1) / (items.length + 1),
      })),
    );
    const common = profile.groups(members, ({ key }) => cellOf(key)).slice(0, MOST_KEYS);
    const personal = await personalLabels(
      '',
      common.map(({ key }) => key),
    );
    const keys = common
      .filter(({ key }) => !personal.includes(key))
      .map((group) => ({ ...group, place: mean(group.items.map(({ place }) => place)) }))
      .sort((a, b) => a.place - b.place)
      .map(({ key, items }) => {
        const having = new Set(items.map(({ text }) => text));
        const isText = profile.usual(items, ({ value }) =>
          /^(?:null|None)$/.test(value) ? undefined : !!quoteOf(value),
        );
        const isOptional = profile.isCommon(objects.filter(({ text }) => !having.has(text)));
        return { key, ...(isText && { text: true }), ...(isOptional && { optional: true }) };
      });
    const spacedColon = profile.usual(objects, (one) => one.spacedColon);
    return {
      form: 'object',
      keys,
      quote: profile.usual(members, ({ key }) => quoteOf(key)) ?? '"',
      separator: (profile.usual(objects, (one) => one.spacedComma) ?? spacedColon) ? ', ' : ',',
      colon: spacedColon ? ': ' : ':',
    };
  },

  suffixes: ({ keys }) => keys.map(({ key }) => `.${key}`),

  splitter:
    ({ keys }) =>
    (cell) => {
      const items = splitObject(cell)?.items;
      const values = new Map(items?.map(({ key = '', value }) => [cellOf(key), value]));
      return items && [OBJECT, ...keys.map(({ key }) => cellOf(values.get(key) ?? ''))];
    },

  joiner({ keys, quote, separator, colon }) {
    const starts = keys.map(({ key }) => quoted(key, quote) + colon);
    return (own, parts) => {
      if (own !== OBJECT) return undefined;
      const members = keys.flatMap(({ text = false, optional }, part) => {
        const cell = optional ? parts.at(part) : parts.filled(part);
        return cell === '' ? [] : starts[part] + writtenAs(cell, text, quote);
      });
      return `{${members.join(separator)}}`;
    };
  },
};

function splitObject(cell: string) {
  const found = splitBracketed(cell);
  return found?.brackets === OBJECT && found.items.every(({ key = '' }) => quoteOf(key)) ? found : undefined;
}
