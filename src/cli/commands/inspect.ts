import { open } from 'node:fs/promises';
import type { Command } from 'commander';
import { statIfAny, writeAtomically } from '../../io/atomic.js';
import { STANDARD_STREAM } from '../../io/paths.js';
import { checkOutputs, readInput, schemaOptions } from '../inputs.js';
import {
  type CommonFlags,
  type ReadFlags,
  type SchemaFlags,
  withCommonOptions,
  withReadOptions,
  withSchemaOptions,
} from '../options.js';
import { printable, runTask } from '../run.js';

interface Flags extends SchemaFlags, ReadFlags, CommonFlags {
  readonly output?: string;
  readonly json?: boolean;
  readonly keepRare?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('inspect')
    .description('show how a table is understood, or what a model holds')
    .argument('<file>', 'a table or a model')
    .option('-o, --output <file>', 'write the schema as JSON, to edit and pass to --schema')
    .option('--json', 'print everything as JSON')
    .option('--keep-rare', 'as fit would understand the table with this option');
  withCommonOptions(withReadOptions(withSchemaOptions(command))).action((path: string, flags: Flags) =>
    runTask(flags, async (task, print) => {
      await checkOutputs([flags.output], [path, flags.schema]);
      const { inspect, inspectModel } = await import('../../api/inspect.js');
      const options = { ...task, ...(await schemaOptions(flags)), keepRare: flags.keepRare };
      const inspection = (await isModel(path))
        ? inspectModel(await (await import('../../api/load-model.js')).loadModel(path))
        : await inspect(await readInput(path, flags, task, true), options);
      if (flags.output !== undefined)
        await writeAtomically(flags.output, `${JSON.stringify(inspection.schema, null, 2)}\n`);
      if (flags.output === STANDARD_STREAM) return;
      const { formatInspection } = await import('../../report/inspection.js');
      print(flags.json ? JSON.stringify(inspection, null, 2) : printable(formatInspection(inspection)));
    }),
  );
}

/** A model may have any name. A file that cannot be opened is left for the table reader to explain. */
async function isModel(path: string): Promise<boolean> {
  if (path.toLowerCase().endsWith('.loom')) return true;
  if (!(await statIfAny(path).catch(() => undefined))?.isFile()) return false;
  const { startsLikeContainer } = await import('../../io/model-container.js');
  const file = await open(path).catch(() => undefined);
  const start = await file?.read(Buffer.alloc(8)).finally(() => file.close());
  return start !== undefined && startsLikeContainer(start.buffer);
}
