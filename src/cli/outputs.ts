import { resolve } from 'node:path';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import { checkOutput } from '../io/atomic.js';
import { isWorkbook } from '../io/paths.js';
import { checkSqlDestination, isSqlLocation } from '../io/sql/index.js';
import type { Database } from '../table/database.js';
import type { Table } from '../table/table.js';

type Paths = readonly (string | undefined)[];

/** Refuses, before any work is done, files that cannot be written or would replace an input or each other. */
export async function checkOutputs(outputs: Paths, inputs: Paths): Promise<void> {
  refuseRepeats(outputs);
  for (const path of outputs.filter((one) => one !== undefined)) {
    await checkOutput(
      path,
      inputs.filter((input) => input !== undefined),
    );
  }
}

function refuseRepeats(outputs: Paths): void {
  const paths = outputs.filter((path) => path !== undefined);
  const repeated = paths.find((path, index) => paths.slice(0, index).some((other) => resolve(other) === resolve(path)));
  if (repeated !== undefined)
    throw new InputError('file', `Two outputs would go to ${repeated}. Give each its own path.`);
}

export interface OutputFlags {
  readonly output: string;
  readonly table?: string;
  readonly format?: string;
}

/** Where a command's rows go. Whether they are one table or several is known only once the input has been read. */
export class TableOutput {
  private constructor(
    private readonly flags: OutputFlags,
    private readonly inputs: Paths,
    private readonly task: TaskOptions,
    readonly takesSeveral: boolean,
  ) {}

  /** Checks what can be checked yet of this output, and of the command's other ones. */
  static async open(flags: OutputFlags, others: Paths, inputs: Paths, task: TaskOptions): Promise<TableOutput> {
    const { output } = flags;
    const takesSeveral = await (await import('../io/write-tables.js')).takesTables(output);
    refuseRepeats([output, ...others]);
    await checkOutputs(takesSeveral && !isWorkbook(output) ? others : [output, ...others], inputs);
    if (isSqlLocation(output)) await checkSqlDestination(output, task);
    return new TableOutput(flags, inputs, task, takesSeveral);
  }

  async expectTable(rows: number): Promise<void> {
    const { output, format } = this.flags;
    if (format !== undefined)
      throw new InputError(
        'option',
        "`format` applies to a folder of related tables. For one, the file's extension sets it.",
      );
    if (!isSqlLocation(output)) await checkOutputs([output], this.inputs);
    (await import('../io/write.js')).checkTableFormat(output, rows);
  }

  async expectTables(names: readonly string[]): Promise<void> {
    if (names.length === 1 && !this.takesSeveral) return this.expectTable(0);
    const { checkTablesDestination } = await import('../io/write-tables.js');
    await checkTablesDestination(this.flags.output, { ...this.task, format: this.flags.format }, names);
  }

  async writeTable(rows: Table | AsyncIterable<Table>): Promise<void> {
    const { writeTable } = await import('../io/write.js');
    await writeTable(this.flags.output, rows, { onNote: this.task.onNote, table: this.flags.table });
  }

  async writeTables(parts: AsyncIterable<Database> | Database): Promise<void> {
    if (!this.takesSeveral) return this.writeTable(blocksOf(Symbol.asyncIterator in parts ? parts : [parts]));
    const { writeTables } = await import('../io/write-tables.js');
    await writeTables(this.flags.output, parts, { onNote: this.task.onNote, format: this.flags.format });
  }
}

/** A database of one table fits into a file. */
async function* blocksOf(parts: AsyncIterable<Database> | Iterable<Database>): AsyncGenerator<Table> {
  for await (const { tables } of parts) yield* tables.values();
}
