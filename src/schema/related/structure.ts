import { z } from 'zod';
import { foreignKeyShape } from '../../table/catalogue.js';

const columnsShape = z.array(z.string()).min(1);

const linkShape = foreignKeyShape.extend({ reason: z.string().optional() });

const tableStructureShape = z.object({
  name: z.string(),
  /**
   * `subject` is the one table whose rows are the people, and `owned` tables hold what belongs to one of them, at any
   * depth. `shared` tables belong to nobody, and are synthesised. Of `codes`, the rows that five subjects refer to are
   * copied, and `kept` tables are copied whole.
   */
  role: z.enum(['subject', 'owned', 'shared', 'codes', 'kept']),
  key: columnsShape.optional(),
  /** Other groups of columns on which no two rows agree, such as an order and a product. */
  unique: z.array(columnsShape),
  links: z.array(linkShape),
  /**
   * Whose row each row is: `links[link]` of `table`. That is one of this table's own links, unless its rows are each
   * referred to by one row at most, as a customer's address is. Owners form a forest. `owned` tables always have one,
   * and `shared` ones may.
   */
  owner: z.object({ table: z.string(), link: z.int().min(0) }).optional(),
  /** The date or number by which one owner's rows follow each other. Without one they keep the table's order. */
  order: z.string().optional(),
});

/** How related tables hang together. */
export const structureShape = z.object({
  subject: z.string(),
  /** The subjects have no table. Theirs is made from the column of that name, and is not written. */
  isImplied: z.boolean().optional(),
  tables: z.array(tableStructureShape),
});

export type Link = z.infer<typeof linkShape>;
export type TableStructure = z.infer<typeof tableStructureShape>;
export type Structure = z.infer<typeof structureShape>;

export function tableIn({ tables }: Structure, name: string): TableStructure {
  const table = tables.find((one) => one.name === name);
  if (!table) throw new RangeError(`The structure has no table "${name}"`);
  return table;
}

/** The table that holds the owners of a table's rows, and the link between the two. */
export function ownerOf(structure: Structure, name: string) {
  const { owner } = tableIn(structure, name);
  if (!owner) return undefined;
  const link = tableIn(structure, owner.table).links[owner.link];
  const isReversed = owner.table !== name;
  return { table: isReversed ? owner.table : link.parent, link, isReversed };
}
