import { writeAtomically } from '../io/atomic.js';
import { packContainer } from '../io/model-container.js';
import { collapseNote } from '../model/collapse.js';
import type { ModelContents } from '../model/contents.js';
import { type ImputeOptions, imputations } from '../sampling/impute.js';
import { type SampleOptions, sampleBlocks } from '../sampling/sample.js';
import type { Schema } from '../schema/schema.js';
import type { TableInput } from '../table/rows.js';
import { Table } from '../table/table.js';

/** A fitted model. It holds no real row and no native memory. */
export class Model<Row = unknown> {
  constructor(readonly contents: ModelContents) {}

  get schema(): Schema {
    return this.contents.schema;
  }

  save(path: string, options: { signal?: AbortSignal } = {}): Promise<void> {
    return writeAtomically(path, packContainer(this.contents), options.signal);
  }

  async sample(options: SampleOptions = {}): Promise<Table<Row>> {
    return Table.concat(await collect(this.sampleBlocks(options)));
  }

  /** The same rows as `sample`, a block at a time. `writeTable` takes them as they come. */
  async *sampleBlocks(options: SampleOptions = {}): AsyncIterable<Table<Row>> {
    const blocks = sampleBlocks(this.contents, options, async (real) => {
      const { signal, threads, device, seed } = options;
      const { createAuditor } = await import('./audit.js');
      const auditor = await createAuditor(real, { signal, threads, device, seed, schema: this.schema });
      return async (block) => (await auditor.judge(block)).kept;
    });
    // Rows under conditions are meant to be alike.
    let isChecked = Boolean(!options.onNote || options.where?.length || options.balance);
    for await (const block of blocks) {
      const note = isChecked ? undefined : await collapseNote(this.contents, block);
      if (note) options.onNote?.(note);
      isChecked = true;
      yield block;
    }
  }

  /** Fills the missing cells of a table. Every other cell comes back as it was. */
  async impute(table: TableInput, options: ImputeOptions = {}): Promise<Table<Row>> {
    return (await this.imputeMany(table, 1, options))[0];
  }

  /** Several independent completions, for multiple imputation. */
  imputeMany(table: TableInput, draws: number, options: ImputeOptions = {}): Promise<Table<Row>[]> {
    return collect(this.imputations(table, draws, options));
  }

  /** The same tables as `imputeMany`, one at a time, so that only one need be in memory. */
  imputations(table: TableInput, draws: number, options: ImputeOptions = {}): AsyncIterable<Table<Row>> {
    return imputations(this.contents, table, draws, options);
  }
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
