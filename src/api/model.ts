import { writeAtomically } from '../io/atomic.js';
import { packContainer } from '../io/model-container.js';
import { collapseNote } from '../model/collapse.js';
import type { TableContents } from '../related/flat/contents.js';
import { type ImputeOptions, imputations } from '../sampling/impute.js';
import { type SampleOptions, sampleBlocks } from '../sampling/sample.js';
import type { Schema } from '../schema/schema.js';
import type { TableInput } from '../table/rows.js';
import { Table } from '../table/table.js';

/** A fitted model. It holds no native memory, and what it saves holds no real row. */
export class Model<Row = unknown> {
  #contents: TableContents;
  #complete?: () => Promise<TableContents>;
  #completing?: Promise<TableContents>;

  /** `complete` trains the generator of single rows, where a model of histories has yet to get one. */
  constructor(contents: TableContents, complete?: () => Promise<TableContents>) {
    this.#contents = contents;
    this.#complete = complete;
  }

  get contents(): TableContents {
    return this.#contents;
  }

  get schema(): Schema {
    return this.contents.schema;
  }

  async save(path: string, options: { signal?: AbortSignal } = {}): Promise<void> {
    await writeAtomically(path, await this.toBytes(), options.signal);
  }

  /** What `save` writes. */
  async toBytes(): Promise<Buffer> {
    return packContainer(await this.#whole());
  }

  async sample(options: SampleOptions = {}): Promise<Table<Row>> {
    return Table.concat(await collect(this.sampleBlocks(options)));
  }

  /** The same rows as `sample`, a block at a time. `writeTable` takes them as they come. */
  async *sampleBlocks(options: SampleOptions = {}): AsyncIterable<Table<Row>> {
    const openAuditor = async (real: TableInput) => {
      const { signal, threads, device, seed } = options;
      const { createAuditor } = await import('./audit.js');
      return createAuditor(real, { signal, threads, device, seed, schema: this.schema });
    };
    const { histories } = this.contents;
    if (histories) {
      const { sampleHistories } = await import('../related/flat/sample.js');
      const blocks = await sampleHistories(this.contents, histories, options, async (real) => {
        const auditor = await openAuditor(real);
        return async (block) => (await auditor.judge(block)).findings.map((finding) => finding === null);
      });
      if (blocks) return yield* blocks;
    }
    const blocks = sampleBlocks(await this.#whole(), options, async (real) => {
      const auditor = await openAuditor(real);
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
  async *imputations(table: TableInput, draws: number, options: ImputeOptions = {}): AsyncIterable<Table<Row>> {
    const contents = await this.#whole();
    if (!contents.histories) return yield* imputations(contents, table, draws, options);
    const { historyImputations } = await import('../related/flat/impute.js');
    yield* historyImputations(contents, contents.histories.found, table, draws, options);
  }

  async #whole(): Promise<TableContents> {
    this.#completing ??= this.#complete?.();
    // It holds the real table.
    this.#complete = undefined;
    this.#contents = (await this.#completing) ?? this.#contents;
    return this.#contents;
  }
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
