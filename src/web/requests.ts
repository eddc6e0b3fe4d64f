// All that the page may ask for. No field is a path: a job reads only what was uploaded.
import { z } from 'zod';

const name = z.string().max(10_000);
const columnPlace = { table: name.optional(), name };

const readingShape = z
  .strictObject({ encoding: name, delimiter: name, header: z.boolean(), sheet: name, table: name })
  .partial();

const linkShape = z.strictObject({ table: name, columns: z.array(name), parent: name });

const correctionsShape = z.strictObject({
  reading: readingShape.default({}),
  columns: z
    .array(
      z.strictObject({
        ...columnPlace,
        kind: name.optional(),
        dayFirst: z.boolean().optional(),
        /** Each is the library's option of that name. */
        use: z.enum(['drop', 'public', 'learnText']).optional(),
      }),
    )
    .default([]),
  /** The column that names the people, or their table. `null` says that each row is a person. */
  people: name.nullable().optional(),
  keep: z.array(name).default([]),
  /** Links that were inferred, and are only a coincidence. */
  linksOff: z.array(linkShape).default([]),
});

export const TESTS = ['=', '!=', '>=', '<=', '>', '<', 'is missing', 'is not missing'] as const;

const sampling = {
  rows: z.int().min(1).optional(),
  conditions: z.array(z.strictObject({ column: name, test: z.enum(TESTS), value: name })).default([]),
};

const judging = {
  target: name.optional(),
  /** Rules by their words, which stay the same when the table is understood again. */
  rulesOff: z.array(z.strictObject(columnPlace)).default([]),
};

export const REQUESTS = {
  inspect: correctionsShape,
  synth: z.strictObject({
    ...sampling,
    ...judging,
    effort: z.enum(['quick', 'best']).optional(),
    epsilon: z.number().optional(),
  }),
  inspectOriginal: correctionsShape,
  evaluate: z.strictObject(judging),
  open: z.strictObject({}),
  sample: z.strictObject({ ...sampling, format: z.enum(['csv', 'xlsx', 'parquet', 'sqlite']).default('csv') }),
  impute: z.strictObject({ reading: readingShape.default({}), bestGuess: z.boolean().optional() }),
};

export const filesShape = z.array(z.strictObject({ name, bytes: z.int().min(0) })).min(1);

export type JobKind = keyof typeof REQUESTS;
export type Requests = { [Kind in JobKind]: z.infer<(typeof REQUESTS)[Kind]> };
export type Corrections = Requests['inspect'];
export type Reading = Corrections['reading'];
export type ColumnCorrection = Corrections['columns'][number];
export type LinkPlace = z.infer<typeof linkShape>;
export type ConditionInput = Requests['synth']['conditions'][number];
export type DeclaredFile = z.infer<typeof filesShape>[number];
