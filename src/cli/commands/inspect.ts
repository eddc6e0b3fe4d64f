import { open } from 'node:fs/promises';
import type { Command } from 'commander';
import { statIfAny, writeAtomically } from '../../io/atomic.js';
import { STANDARD_STREAM } from '../../io/paths.js';
import type { Histories } from '../../schema/related/histories.js';
import { readTableOrTables, relatedOptions } from '../inputs.js';
import {
  type CommonFlags,
  type ReadFlags,
  type RelatedFlags,
  type SchemaFlags,
  withCommonOptions,
  withReadOptions,
  withRelatedOptions,
  withSchemaOptions,
  withTextOption,
} from '../options.js';
import { checkOutputs } from '../outputs.js';
import { printable, runTask } from '../run.js';

interface Flags extends SchemaFlags, RelatedFlags, ReadFlags, CommonFlags {
  readonly output?: string;
  readonly json?: boolean;
  readonly keepRare?: boolean;
  readonly learnText?: string[];
}

export function register(program: Command): void {
  const command = program
    .command('inspect')
    .description('show how a table is understood, or what a model holds')
    .argument('<file>', 'a table, related tables or a model')
    .option('-o, --output <file>', 'write the schema as JSON, to edit and pass to --schema')
    .option('--json', 'print everything as JSON')
    .option('--keep-rare', 'as fit would understand the table with this option');
  withCommonOptions(withReadOptions(withRelatedOptions(withTextOption(withSchemaOptions(command))))).action(
    (path: string, flags: Flags) =>
      runTask(flags, async (task, print) => {
        await checkOutputs([flags.output], [path, flags.schema]);
        const { inspect, inspectModel } = await import('../../api/inspect.js');
        const options = {
          ...task,
          ...(await relatedOptions(flags)),
          keepRare: flags.keepRare,
          learnText: flags.learnText,
        };
        const inspection = (await isModel(path))
          ? inspectModel(await (await import('../../api/load-model.js')).loadEitherModel(path))
          : await inspect(
              await readTableOrTables(path, flags, task, { maySample: true, schema: options.schema }),
              options,
            );
        if (flags.output !== undefined)
          await writeAtomically(flags.output, `${JSON.stringify(inspection.schema, null, 2)}\n`);
        if (flags.output === STANDARD_STREAM) return;
        const { formatInspection } = await import('../../report/inspection.js');
        const { describeHistories } = await import('../../schema/related/histories-words.js');
        const { histories }: { schema: unknown; histories?: Histories } = inspection;
        const text = [formatInspection(inspection), ...(histories ? [describeHistories(histories)] : [])].join('\n\n');
        print(flags.json ? JSON.stringify(inspection, null, 2) : printable(text));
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
