import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkIn } from '../base/task.js';
import { freshSeed } from '../math/random.js';
import type { Condition } from '../table/codec.js';
import type { TableInput } from '../table/rows.js';
import { sliceTable } from '../table/slice.js';
import type { Table } from '../table/table.js';
import type { Balance } from './balance.js';
import { type BlockSource, blockSource } from './blocks.js';
import type { DrawOptions } from './drawing.js';
import type { ModelContents } from './model-contents.js';
import { refuseAuditIfPrivate } from './private-options.js';
import { checkOptions } from './settings.js';

export interface SampleOptions extends DrawOptions {
  /** Defaults to the number of rows that were fitted. */
  readonly rows?: number;
  /** Conditions that every row meets, such as `'age>=65'`. */
  readonly where?: string | readonly (string | Condition)[];
  /** A column whose classes get equal shares, or stated ones. */
  readonly balance?: string | Balance;
  /** Draws each row on its own. By default a block's counts are evened out, which makes rows slightly dependent. */
  readonly independent?: boolean;
  /** Gives only one part, counted from 1, of the rows that the same seed gives without it. */
  readonly shard?: { readonly index: number; readonly count: number };
  /** The real table. Rows that fail an audit against it are replaced. */
  readonly audit?: TableInput;
}

/** An audit gives up once it has seen this many times the rows asked for. */
const AUDIT_CAP = 20;
const AUDIT_LEAST_CAP = 200;

const conditionShape = z.discriminatedUnion('test', [
  z.object({ column: z.string(), test: z.enum(['in', 'notIn']), values: z.array(z.string()) }),
  z.object({ column: z.string(), test: z.enum(['<', '<=', '>', '>=']), value: z.string() }),
  z.object({ column: z.string(), test: z.enum(['missing', 'present']) }),
]) satisfies z.ZodType<Condition>;
const whereShape = z.union(
  [z.string(), z.array(z.union([z.string(), conditionShape]))],
  "Give a text such as 'age>=65', or a list of texts and conditions",
);
const balanceShape = z.union(
  [z.string(), z.object({ column: z.string(), shares: z.record(z.string(), z.number()).optional() })],
  "Give a column's name, or { column, shares }",
);

export async function* sampleBlocks(contents: ModelContents, options: SampleOptions): AsyncGenerator<Table> {
  const part = z.object({ index: z.int().min(1), count: z.int().min(1) });
  checkOptions(options, {
    rows: z.int().min(1),
    where: whereShape,
    balance: balanceShape,
    independent: z.boolean(),
    shard: part.refine(({ index, count }) => index <= count, 'The index may not exceed the count'),
  });
  const { rows = contents.rows, shard = { index: 1, count: 1 }, audit } = options;
  refuseAuditIfPrivate(contents.ledger !== undefined, audit);
  if (options.shard && options.seed === undefined)
    throw new InputError('--shard needs --seed, the same for every part.');
  if (options.shard && audit)
    throw new InputError('--shard and --audit do not combine. Audit the joined parts instead.');
  if (shard.count > rows) throw new InputError(`${rows} rows cannot be split into ${shard.count} shards.`);

  const edge = (index: number) => Number((BigInt(rows) * BigInt(index)) / BigInt(shard.count));
  const [start, end] = [edge(shard.index - 1), edge(shard.index)];
  const source = await blockSource(contents, {
    ...options,
    real: options.real ?? audit,
    rows,
    seed: options.seed ?? freshSeed(),
  });
  try {
    let done = 0;
    await checkIn(options, { stage: 'Sampling', done, total: end - start });
    for await (const table of audit ? audited(source, contents, rows, audit, options) : source.between(start, end)) {
      done += table.rowCount;
      await checkIn(options, { stage: 'Sampling', done, total: end - start });
      yield table;
    }
  } finally {
    await source.release();
  }
}

async function* audited(
  source: BlockSource,
  contents: ModelContents,
  rows: number,
  real: TableInput,
  options: SampleOptions,
) {
  const { signal, threads, device, seed } = options;
  const { createAuditor } = await import('./audit.js');
  const auditor = await createAuditor(real, { signal, threads, device, seed, schema: contents.schema });
  let [seen, passed] = [0, 0];
  for (let index = 0; passed < rows; index++) {
    if (seen >= Math.max(AUDIT_CAP * rows, AUDIT_LEAST_CAP)) {
      throw new InputError(
        `Only ${passed} of ${seen} rows passed the audit, and ${rows} were asked for. Try another model.`,
      );
    }
    const block = await source.block(index);
    const { kept } = await auditor.judge(block);
    if (kept.rowCount > 0) yield sliceTable(kept, 0, rows - passed);
    seen += block.rowCount;
    passed += kept.rowCount;
  }
  options.onNote?.(`The audit dropped ${seen - passed} of the ${seen} rows that were drawn.`);
}
