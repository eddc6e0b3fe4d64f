import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import type { TableOptions } from '../evaluate/table-options.js';
import { isSeveral, readAllTables, readBeside, readTableOrTables, relatedOptions } from './inputs.js';
import {
  type CommonFlags,
  commaList,
  type ReadFlags,
  type RelatedFlags,
  type SchemaFlags,
  withCommonOptions,
  withReadOptions,
  withRelatedOptions,
  withSchemaOptions,
} from './options.js';

/** What `evaluate` and `audit` both take. */
export interface ComparisonFlags
  extends Omit<TableOptions, keyof SchemaFlags>,
    SchemaFlags,
    RelatedFlags,
    ReadFlags,
    CommonFlags {
  readonly holdout?: string;
}

export function withTableArguments(command: Command): Command {
  return command
    .argument('<real>', 'the table, or related tables, that the generator learned from')
    .argument('<synthetic>', 'the table to judge, from any generator')
    .option('--holdout <table>', 'real rows that the generator never saw');
}

export function withComparisonOptions(command: Command): Command {
  command
    .addOption(
      new Option('--embedding <name>', 'where whole rows are compared (default: plain)').choices([
        'plain',
        'one-class',
      ]),
    )
    .option('--vectors', 'each row is a vector, such as an embedding or the pixels of an image')
    .option('--network <file>', 'ONNX model that turns each row of numbers into features')
    .option('--series <id,time>', 'the rows are time series in long form, with these two columns', seriesColumns);
  return withCommonOptions(withReadOptions(withRelatedOptions(withSchemaOptions(command))));
}

/** Reads the tables, and gives the options that both library calls take. */
export async function readComparison(
  realPath: string,
  syntheticPath: string,
  flags: ComparisonFlags,
  task: TaskOptions,
  writesOne = false,
) {
  if ([realPath, syntheticPath, flags.holdout].filter((path) => path === '-').length > 1) {
    throw new InputError('option', 'Only one table can come from standard input. Give the others as files.');
  }
  const { embedding, vectors, network, series, target } = flags;
  const understanding = await relatedOptions(flags);
  const { takesTables } = await import('../io/write-tables.js');
  const wantsOne = writesOne || !(await takesTables(syntheticPath));
  const real = await readTableOrTables(realPath, flags, task, { wantsOne, schema: understanding.schema });
  const read = (path: string) => (isSeveral(real) ? readAllTables : readBeside)(path, flags, task);
  const synthetic = await read(syntheticPath);
  const holdout = flags.holdout === undefined ? undefined : await read(flags.holdout);
  return {
    real,
    synthetic,
    options: { ...task, seed: flags.seed, holdout, ...understanding, embedding, vectors, network, series, target },
  };
}

function seriesColumns(text: string): TableOptions['series'] {
  const [id, time, ...rest] = commaList(text);
  if (id && time && rest.length === 0) return { id, time };
  throw new InvalidArgumentError('It must name two columns, like patient,date.');
}
