import { z } from 'zod';

const cellStyleShape = z.object({
  /** Quotes even where none are needed; `values` leaves missing cells bare, as R does. */
  quote: z.enum(['always', 'values']).optional(),
  /** A space comes before the cell. */
  spaced: z.boolean().optional(),
  /** Spaces come after it: one, or as many as fill this width. */
  padded: z.union([z.literal(true), z.int().positive().max(10_000)]).optional(),
});

/** How a table's file was laid out, so that output looks the same. It goes into model files, so it holds no cell. */
export const layoutShape = z.object({
  /** Set only for tables that were read from delimited text. */
  delimiter: z.string().optional(),
  /** The file was named `.tsv`, so its tabs do not carry over to a `.csv`. */
  tsv: z.boolean().optional(),
  lineEnd: z.enum(['\n', '\r\n', '\r']).optional(),
  encoding: z.string().optional(),
  bom: z.boolean().optional(),
  /** The file starts with Excel's `sep=` line. */
  sepLine: z.boolean().optional(),
  /** Every line ends with a delimiter. */
  trailingDelimiter: z.boolean().optional(),
  /** The file had no header, and the columns' names are made up. */
  headerless: z.boolean().optional(),
  /** The columns that pandas kept as its index. */
  index: z.array(z.string()).optional(),
  /** The objects of a JSON file that were read as flat columns: `address` for `address.city`. */
  objects: z.array(z.string()).optional(),
  /** One style per column, for its name and for its cells. */
  nameStyles: z.array(cellStyleShape).optional(),
  cellStyles: z.array(cellStyleShape).optional(),
});

export type Layout = z.infer<typeof layoutShape>;
export type CellStyle = z.infer<typeof cellStyleShape>;
