import { z } from 'zod';

/** Rows that agree on `key` describe one person, order or clerk, and agree on `steady` too. */
const unitShape = z.object({ key: z.array(z.string()).min(1), steady: z.array(z.string()) });

/** How the rows, or the groups, of one owner follow each other. */
const sequenceShape = z.object({
  order: z.string().optional(),
  /** Settles ties in `order`, as a time of day does beside a date. */
  thenBy: z.string().optional(),
  /** How the file lists them. */
  direction: z.enum(['oldestFirst', 'newestFirst', 'shuffled']),
});

/** How one table holds many rows for each person. `key` and `steady` are the person's, and `order` is the rows'. */
export const historiesShape = z.object({
  ...unitShape.shape,
  ...sequenceShape.shape,
  /** The id that stands for nobody, such as 0 for all who bought as guests. */
  nobody: z.string().optional(),
  /**
   * What lies between a person and the rows, outermost first, such as orders. A key counts within its owner,
   * and `isId` where no other owner has it. `isTogether` says that a group's rows follow each other in the file.
   */
  groups: z.array(z.object({ ...unitShape.shape, ...sequenceShape.shape, isId: z.boolean(), isTogether: z.boolean() })),
  /** Those who recur in different people's rows, such as clerks. `level` refers to them: see `Level`. */
  others: z.array(z.object({ ...unitShape.shape, level: z.int().min(0) })),
  /** Ids that recur within one person's rows, such as payees. They have no table: `steady` tells them apart. */
  contacts: z.array(unitShape),
  /** Ids of rows or groups that were handed out in turn, so that each person's rise with time. */
  rising: z.array(z.string()),
  sorted: z.object({
    /** The outermost level whose rows stand together in the file. */
    together: z.int().min(0),
    /** The column by which the whole file is sorted. */
    column: z.string().optional(),
    descending: z.boolean().optional(),
  }),
});

export type Histories = z.infer<typeof historiesShape>;
export type Unit = z.infer<typeof unitShape>;
export type Sequence = z.infer<typeof sequenceShape>;
/** 0 is the people, then come the groups, and last the rows. */
export type Level = number;

/** What a schema file may say of histories. */
export const historiesField = z
  .union([
    z.boolean(),
    z.strictObject({
      order: z.string().optional().describe("The date or number by which a person's rows follow each other."),
      steady: z.array(z.string()).optional().describe("Columns that are the same in all of a person's rows."),
      varying: z.array(z.string()).optional().describe("Columns that may change within a person's rows."),
    }),
  ])
  .optional()
  .describe(
    "False draws each row on its own. Otherwise a person's rows stay together, and this corrects what is found.",
  );

/** The sequence of each level below the people. */
export function sequencesOf(histories: Histories): Sequence[] {
  return [...histories.groups, histories];
}

export function columnsOf({ key, steady }: Unit): string[] {
  return [...key, ...steady];
}
