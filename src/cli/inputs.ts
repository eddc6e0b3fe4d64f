import { resolve } from 'node:path';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import { checkOutput } from '../io/atomic.js';
import { readBytes } from '../io/paths.js';
import type { SchemaInput } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import type { CommonFlags, ReadFlags, SchemaFlags } from './options.js';

/** Reads a table. With `maySample`, one that is too large for memory is sampled, and otherwise refused. */
export async function readInput(
  path: string,
  flags: ReadFlags & CommonFlags,
  task: TaskOptions,
  maySample = false,
): Promise<Table> {
  const { readTable } = await import('../io/read.js');
  const { encoding, delimiter, sheet, header } = flags;
  return readTable(path, {
    ...task,
    encoding,
    delimiter,
    sheet,
    header,
    sampleSeed: maySample ? (flags.seed ?? 0) : undefined,
  });
}

/** What `withSchemaOptions` gives. */
export async function schemaOptions(flags: SchemaFlags) {
  return { schema: await readSchema(flags.schema), entity: flags.entity, public: flags.public, drop: flags.drop };
}

export async function readSchema(path: string | undefined): Promise<SchemaInput | undefined> {
  if (path === undefined) return undefined;
  const { parseSchema } = await import('../schema/schema.js');
  return parseSchema((await readBytes(path)).toString(), path);
}

/** Refuses, before any work is done, outputs that cannot be written or would replace an input or each other. */
export async function checkOutputs(
  outputs: readonly (string | undefined)[],
  inputs: readonly (string | undefined)[],
): Promise<void> {
  const paths = outputs.filter((path) => path !== undefined);
  for (const [index, path] of paths.entries()) {
    if (paths.slice(0, index).some((other) => resolve(other) === resolve(path))) {
      throw new InputError('file', `Two outputs would go to ${path}. Give each its own path.`);
    }
    await checkOutput(
      path,
      inputs.filter((input) => input !== undefined),
    );
  }
}
