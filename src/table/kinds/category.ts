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
});

const WHOLE_NUMBER = /^(-?)(\d+)(\.0+)?$/;

/** Labels without an order. The labels themselves are not in the schema, as some may be rare. */
export const category: Kind<z.infer<typeof categoryShape>> = {
  version: 1,
  ordered: false,
  replaced: false,

  learn(profile) {
    const wholes = profile.values.flatMap((value) => {
      const [, , digits, fraction = ''] = WHOLE_NUMBER.exec(value.text) ?? [];
      return digits === undefined ? [] : [{ ...value, digits, fraction }];
    });
    const fractions = profile.groups(wholes, (whole) => whole.fraction);
    const widths = profile.groups(wholes, (whole) => whole.digits.length);
    const isPadded = profile.isCommon(wholes.filter((whole) => /^0\d/.test(whole.digits)));
    // Where one column has both `7` and `007`, or `250` and `250.0`, they are different codes.
    if (fractions.length !== 1 || (isPadded && widths.length !== 1)) return {};
    return { wholeNumbers: '0'.repeat(isPadded ? widths[0].key : 1) + fractions[0].key };
  },

  codec(column) {
    if (column.wholeNumbers === undefined) return labelCodec(column, (text) => text);
    const [, , zeros, fraction = ''] = WHOLE_NUMBER.exec(column.wholeNumbers) ?? [];
    return labelCodec(column, (text) => {
      const match = WHOLE_NUMBER.exec(text);
      return match ? match[1] + match[2].padStart(zeros.length, '0') + fraction : text;
    });
  },
};
