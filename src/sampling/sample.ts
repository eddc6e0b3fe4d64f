import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkedLater, checkOptions, type OptionRules } from '../base/options.js';
import { reportProgress } from '../base/task.js';
import { freshSeed } from '../math/random.js';
import type { ModelContents } from '../model/contents.js';
import { refuseAuditIfPrivate } from '../model/private/options.js';
import type { Condition } from '../schema/codec.js';
import type { TableInput } from '../table/rows.js';
import { sliceTable } from '../table/slice.js';
import type { Table } from '../table/table.js';
import { blocksBetween } from './block-pool.js';
import { type BlockSource, blockSource, type RowOptions } from './blocks.js';
import { DRAW_RULES } from './feature-sampler.js';

export interface SampleOptions extends RowOptions {
  /** Defaults to the number of rows that were fitted. */
  readonly rows?: number;
  /** Gives only one part, counted from 1, of the rows that the same seed gives without it. */
  readonly shard?: { readonly index: number; readonly count: number };
  /** The real table. Rows that fail an audit against it are replaced. */
  readonly audit?: TableInput;
}

/** An audit gives up once it has seen this many times the rows asked for, but never on a few unlucky rows. */
const AUDIT_MAX_RATIO = 20;
const AUDIT_MIN_ROWS = 200;

const conditionShape = z.discriminatedUnion('test', [
  z.strictObject({ column: z.string(), test: z.enum(['in', 'notIn']), values: z.array(z.string()) }),
  z.strictObject({ column: z.string(), test: z.enum(['<', '<=', '>', '>=']), value: z.string() }),
  z.strictObject({ column: z.string(), test: z.enum(['missing', 'present']) }),
]) satisfies z.ZodType<Condition>;
const whereShape = z.union(
  [z.string(), z.array(z.union([z.string(), conditionShape]))],
  "Give a text such as 'age>=65', or a list of texts and conditions",
);
const balanceShape = z.union(
  [z.string(), z.strictObject({ column: z.string(), shares: z.record(z.string(), z.number()).optional() })],
  "Give a column's name, or { column, shares }",
);

export const SAMPLE_RULES: OptionRules<SampleOptions> = {
  ...DRAW_RULES,
  rows: z.int().min(1),
  where: whereShape,
  balance: balanceShape,
  independent: z.boolean(),
  shard: z
    .strictObject({ index: z.int().min(1), count: z.int().min(1) })
    .refine(({ index, count }) => index <= count, 'The index may not exceed the count'),
  audit: checkedLater,
};

/** Opens an audit against the real table, which gives the rows of a block that pass. */
export type OpenAudit = (real: TableInput) => Promise<(block: Table) => Promise<Table>>;

export async function* sampleBlocks(
  contents: ModelContents,
  options: SampleOptions,
  openAudit: OpenAudit,
): AsyncGenerator<Table> {
  checkOptions(options, SAMPLE_RULES);
  const { rows = contents.rows, shard = { index: 1, count: 1 }, audit } = options;
  refuseAuditIfPrivate(contents.ledger !== undefined, audit);
  if (options.shard && options.seed === undefined)
    throw new InputError('option', '`shard` needs `seed`, the same for every part.');
  if (options.shard && audit)
    throw new InputError('option', '`shard` and `audit` do not combine. Audit the joined parts instead.');
  if (shard.count > rows) throw new InputError('option', `${rows} rows cannot be split into ${shard.count} shards.`);

  const edge = (index: number) => Number((BigInt(rows) * BigInt(index)) / BigInt(shard.count));
  const [start, end] = [edge(shard.index - 1), edge(shard.index)];
  const blockOptions = { ...options, real: options.real ?? audit, rows, seed: options.seed ?? freshSeed() };
  const source = await blockSource(contents, blockOptions);
  try {
    let done = 0;
    await reportProgress(options, { id: 'sampling', stage: 'Sampling', done, total: end - start });
    const blocks = audit
      ? audited(source, rows, await openAudit(audit), options)
      : blocksBetween(source, contents, blockOptions, start, end);
    for await (const table of blocks) {
      done += table.rowCount;
      await reportProgress(options, { id: 'sampling', stage: 'Sampling', done, total: end - start });
      yield table;
    }
  } finally {
    await source.release();
  }
}

async function* audited(
  source: BlockSource,
  rows: number,
  passing: (block: Table) => Promise<Table>,
  options: SampleOptions,
) {
  let [seen, passed] = [0, 0];
  for (let index = 0; passed < rows; index++) {
    if (seen >= Math.max(AUDIT_MAX_RATIO * rows, AUDIT_MIN_ROWS)) {
      throw new InputError(
        'option',
        `Only ${passed} of ${seen} rows passed the audit, and ${rows} were asked for. Try another model.`,
      );
    }
    const block = await source.block(index, source.isSequential() ? rows - passed : undefined);
    const kept = await passing(block);
    source.giveBack(block, kept);
    if (kept.rowCount > 0) yield sliceTable(kept, 0, rows - passed);
    seen += block.rowCount;
    passed += kept.rowCount;
  }
  options.onNote?.(`The audit dropped ${seen - passed} of the ${seen} rows that were drawn.`);
}
