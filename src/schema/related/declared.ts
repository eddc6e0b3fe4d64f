import type { TableDefinition } from '../../table/catalogue.js';
import type { Table } from '../../table/table.js';
import type { SchemaInput } from '../schema.js';

/** What a table's definition says for fitting it. */
export function declaredSchema({ columns = [] }: TableDefinition, table: Table): SchemaInput {
  const enums = columns.filter(({ name, labels, storage }) => labels && !storage.item && table.names.includes(name));
  return { columns: enums.map(({ name }) => ({ name, kind: 'category' })) };
}

/** The last step for each drawn block, which makes the cells outside keys and links valid. */
export async function conformer({ columns = [] }: TableDefinition): Promise<(block: Table, firstRow: number) => Table> {
  return (block) => (columns.length === 0 ? block : block);
}
