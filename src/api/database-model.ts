import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { type OptionRules, TASK_RULES } from '../base/options.js';
import type { TaskOptions } from '../base/task.js';
import { writeAtomically } from '../io/atomic.js';
import { packContainer } from '../io/model-container.js';
import type { RelatedContents } from '../related/contents.js';
import { isCopied } from '../related/links.js';
import { sampleRelated } from '../related/sample.js';
import { conditionsOf } from '../sampling/blocks.js';
import { SAMPLE_RULES, type SampleOptions } from '../sampling/sample.js';
import type { Condition } from '../schema/codec.js';
import { withoutImplied } from '../schema/related/implied.js';
import { type Structure, tableIn } from '../schema/related/structure.js';
import { Database } from '../table/database.js';
import { optionsForSeveral } from './related.js';

export interface DatabaseSampleOptions
  extends TaskOptions,
    Pick<SampleOptions, 'shard' | 'seed' | 'independent' | 'settings'> {
  /** How many times as many subjects as were fitted. Defaults to 1. */
  readonly scale?: number;
  /** The number of subjects, in place of `scale`. The other tables follow. */
  readonly rows?: number;
  /** Conditions that every row of the subjects' table meets, such as `'age>=65'`. */
  readonly where?: SampleOptions['where'];
}

const { rows, where, shard, seed, independent, settings } = SAMPLE_RULES;
export const DATABASE_SAMPLE_RULES: OptionRules<DatabaseSampleOptions> = {
  ...{ ...TASK_RULES, rows, where, shard, seed, independent, settings },
  scale: z.number().positive(),
};

/** A fitted model of related tables. It holds no real row but those of code lists and kept tables. */
export class DatabaseModel {
  constructor(readonly contents: RelatedContents) {}

  /** The tables that a sample has. */
  get names(): string[] {
    const { tables, subject, isImplied } = this.structure;
    return tables.flatMap(({ name }) => (isImplied && name === subject ? [] : name));
  }

  /** The tables' keys, links and roles. */
  get structure(): Structure {
    return this.contents.structure;
  }

  async save(path: string, options: { signal?: AbortSignal } = {}): Promise<void> {
    await writeAtomically(path, await this.toBytes(), options.signal);
  }

  /** What `save` writes. */
  async toBytes(): Promise<Buffer> {
    return packContainer({ related: this.contents });
  }

  async sample(options: DatabaseSampleOptions = {}): Promise<Database> {
    return Database.concat(await Array.fromAsync(this.sampleBlocks(options)));
  }

  /** The same rows as `sample`, in parts that each hold some rows of some tables. `writeTables` takes them as they come. */
  async *sampleBlocks(given: DatabaseSampleOptions = {}): AsyncIterable<Database> {
    const { rows: subjects, ...options } = checkSampling(
      optionsForSeveral<DatabaseSampleOptions>(given, DATABASE_SAMPLE_RULES, SAMPLE_RULES),
    );
    const { structure, tables } = this.contents;
    const header = tables.flatMap(({ name, header }) => (name === structure.subject ? header : []));
    const where = subjectConditions(
      options.where,
      structure.subject,
      header.map(({ name }) => name),
    );
    for (const { column } of where) checkCondition(this.contents, column);
    for await (const part of sampleRelated(this.contents, { ...options, subjects, where }))
      yield withoutImplied(part, structure);
  }
}

/** Refuses a condition on a column that is filled in from other tables, after the subjects are drawn. */
function checkCondition({ structure, tables }: RelatedContents, column: string): void {
  const { links } = tableIn(structure, structure.subject);
  const plan = tables.find(({ name }) => name === structure.subject);
  const total = plan?.totals.find((one) => one.column === column && !['count', 'label'].includes(one.how));
  const link = links.find(
    ({ columns, parent }) => columns.includes(column) && (columns.length > 1 || !isCopied(tableIn(structure, parent))),
  );
  const inherited = plan?.inherited.find(({ name }) => name === column);
  const source = total?.table ?? link?.parent ?? (inherited && links[inherited.from.path[0]]?.parent);
  if (source === undefined) return;
  throw new InputError(
    'option',
    `\`where\` cannot take "${column}", which follows from the rows of "${source}". Filter the output instead.`,
  );
}

/** Conditions on the subjects' own columns, which may be written `TABLE.COLUMN`. */
export function subjectConditions(
  where: SampleOptions['where'],
  subject: string,
  names: readonly string[],
): Condition[] {
  const prefix = `${subject}.`;
  try {
    return conditionsOf(where, [...names, ...names.map((name) => prefix + name)]).map((condition) => {
      const column = names.includes(condition.column)
        ? condition.column
        : names.find((name) => prefix + name === condition.column);
      if (column === undefined) throw new InputError('option', `There is no column "${condition.column}".`);
      return { ...condition, column };
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const cause = error.message.replace(/ The columns are: .*/s, '');
    throw new InputError(
      'option',
      `${cause} \`where\` chooses subjects, by a column of "${subject}": ${names.join(', ')}.`,
    );
  }
}

export function checkSampling<Options extends DatabaseSampleOptions>(options: Options): Options {
  if (options.rows !== undefined && options.scale !== undefined)
    throw new InputError('option', '`rows` and `scale` both set the size. Give one of them.');
  if (options.shard && options.seed === undefined)
    throw new InputError('option', '`shard` needs `seed`, the same for every part.');
  return options;
}
