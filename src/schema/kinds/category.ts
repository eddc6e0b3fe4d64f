import { z } from 'zod';
import { columnFields, type Kind } from './kind.js';
import { labelCodec } from './labels.js';

export const categoryShape = z.strictObject({
  kind: z.literal('category'),
  ...columnFields,
  wholeNumbers: z
    .string()
    .regex(/^0+(?:\.0+)?$/)
    .optional()
    .describe('How labels that are whole numbers are written, shown on zero: "0", "0.0" or "00000".'),
  verbatim: z.boolean().optional().describe('Labels keep their padding, their kind of space and their Unicode form.'),
});

const WHOLE_NUMBER = /^(-?)(\d+)(\.0+)?$/;

/** Labels without an order. The labels themselves are not in the schema, as some may be rare. */
export const category: Kind<z.infer<typeof categoryShape>> = {
  version: 1,
  ordered: false,
  replaced: false,

  learn(profile) {
    // A column that is padded, or has decomposed accents, all in one way comes out as it went in.
    const spaces = profile.absent.filter(({ text }) => /^ +$/.test(text));
    const untidy = [...spaces, ...profile.values.filter(({ text }) => tidy(text) !== text)];
    const isConsistent = () => new Set(profile.values.map(({ text }) => tidy(text))).size === profile.values.length;
    const verbatim = (untidy.some((value) => profile.isCommon([value])) && isConsistent()) || undefined;
    const wholes = profile.values.flatMap((value) => {
      const [, , digits, fraction = ''] = WHOLE_NUMBER.exec(value.text) ?? [];
      return digits === undefined ? [] : [{ ...value, digits, fraction }];
    });
    const fractions = profile.groups(wholes, (whole) => whole.fraction);
    const widths = profile.groups(wholes, (whole) => whole.digits.length);
    const isPadded = profile.isCommon(wholes.filter((whole) => /^0\d/.test(whole.digits)));
    // Where one column has both `7` and `007`, or `250` and `250.0`, they are different codes.
    if (fractions.length !== 1 || (isPadded && widths.length !== 1)) return { verbatim };
    return { verbatim, wholeNumbers: '0'.repeat(isPadded ? widths[0].key : 1) + fractions[0].key };
  },

  codec(column) {
    const [, , zeros, fraction = ''] = WHOLE_NUMBER.exec(column.wholeNumbers ?? '') ?? [];
    return labelCodec(column, (cell) => {
      const text = column.verbatim ? cell : tidy(cell);
      const match = zeros && WHOLE_NUMBER.exec(text);
      return match ? match[1] + match[2].padStart(zeros.length, '0') + fraction : text || undefined;
    });
  },
};

/** One spelling for labels that look the same. The space that keeps ` =1+1` from being a formula stays. */
function tidy(label: string): string {
  return label
    .normalize('NFC')
    .replace(/(?<!^)[\u200b\ufeff]|^[\u200b\ufeff](?![-=+@])/g, '')
    .replace(/[\p{Zs}\t]+/gu, ' ')
    .replace(/^ (?![-=+@])/, '')
    .trimEnd();
}
