import { z } from 'zod';

const columnsShape = z.array(z.string()).min(1);

/** The cells of `columns` name the row of `parent` that has them in `references`. */
export const foreignKeyShape = z.object({ columns: columnsShape, parent: z.string(), references: columnsShape });

const tableDefinitionShape = z.object({
  name: z.string(),
  /** For a table from a file, the end of its name, such as `.csv.gz`. */
  extension: z.string().optional(),
  primaryKey: columnsShape.optional(),
  unique: z.array(columnsShape).optional(),
  foreignKeys: z.array(foreignKeyShape).optional(),
});

/** What a source declares about its tables. It goes into model files, so it holds no cell. */
export const catalogueShape = z.object({
  /** Absent for files. */
  dialect: z.enum(['sqlite', 'postgres', 'mysql']).optional(),
  tables: z.array(tableDefinitionShape),
});

export type Catalogue = z.infer<typeof catalogueShape>;
export type TableDefinition = z.infer<typeof tableDefinitionShape>;
