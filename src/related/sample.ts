import { InputError } from '../base/errors.js';
import { reportProgress, type TaskOptions } from '../base/task.js';
import { pooled, workersFor } from '../base/worker-pool.js';
import { freshSeed } from '../math/random.js';
import type { Settings } from '../model/settings.js';
import { conditionsOf, type RowOptions } from '../sampling/blocks.js';
import { conformer, uniqueKeysOf } from '../schema/related/declared-conformer.js';
import { tableIn } from '../schema/related/structure.js';
import { Database } from '../table/database.js';
import { Table } from '../table/table.js';
import type { RelatedContents } from './contents.js';
import { type Part, type PartOptions, partSource } from './draw/part-source.js';
import { partsFor, subjectOf } from './parts.js';

export interface RelatedSampleOptions extends TaskOptions, Pick<RowOptions, 'where' | 'independent'> {
  /** How many times as large as the real tables. Code lists and kept tables stay as they are. */
  readonly scale?: number;
  /** The same as a number of subjects. */
  readonly subjects?: number;
  /** Gives only one share, counted from 1, of the parts that the same seed gives without it. */
  readonly shard?: { readonly index: number; readonly count: number };
  /** Asked after the last part. While it gives a number of subjects, they follow, with the same shared tables. */
  readonly more?: () => number;
  readonly seed?: number;
  readonly settings?: Settings;
}

/** Draws related tables in parts that each hold whole subjects. */
export async function* sampleRelated(
  contents: RelatedContents,
  options: RelatedSampleOptions = {},
): AsyncGenerator<Database> {
  const { drawn: structure, catalogue, tables } = contents;
  const { seed = freshSeed(), shard = { index: 1, count: 1 } } = options;
  if (options.shard && options.seed === undefined)
    throw new InputError('option', '`shard` needs `seed`, the same for every part.');
  if (options.scale !== undefined && options.subjects !== undefined)
    throw new InputError('option', 'Give `scale` or `rows`, not both.');
  const subject = subjectOf(contents);
  const subjects = options.subjects ?? Math.max(Math.round((options.scale ?? 1) * subject.rows), 1);
  const parts = partsFor(contents, subjects);
  const [start, end] = [shard.index - 1, shard.index].map((index) => Math.ceil((parts.count * index) / shard.count));
  const where = conditionsOf(
    options.where,
    subject.header.map(({ name }) => name),
  );
  const conformers = new Map(
    await Promise.all(catalogue.tables.map(async (table) => [table.name, await conformer(table)] as const)),
  );
  // A UNIQUE constraint must meet every earlier row. A share without a part still has every header.
  const hasKeys = catalogue.tables.some((table) => uniqueKeysOf(table).length > 0);
  const range = start === end ? { first: 0, end: 1 } : { first: hasKeys ? 0 : start, end };

  let index = range.first;
  for await (const part of partsIn(contents, { ...options, subjects, parts, seed, where }, range, options.more)) {
    const named = catalogue.tables.flatMap(({ name }) => {
      const made = part.find((one) => one.name === name);
      if (!made) return [];
      const drawn = new Table(made.columns, tables.find((plan) => plan.name === name)?.layout);
      const conform = tableIn(structure, name).role === 'kept' ? undefined : conformers.get(name);
      const table = conform?.(drawn, made.firstRow) ?? drawn;
      return [[name, start === end ? table.take([]) : table] as const];
    });
    if (index++ >= start || start === end) yield new Database(named, catalogue);
  }
}

async function* partsIn(
  contents: RelatedContents,
  options: PartOptions,
  { first, end }: { first: number; end: number },
  more?: () => number,
): AsyncGenerator<Part> {
  const { subjects, parts, seed, where, independent, settings } = options;
  const step = (index: number) =>
    reportProgress(options, {
      id: 'sampling',
      stage: 'Sampling',
      done: Math.min(index, end) - first,
      total: end - first,
    });
  const source = await partSource(contents, options);
  try {
    // Each worker passes over the others' parts, which saves nothing unless some tables need only be counted.
    const { count, threads } = workersFor(parts.counted.length > 0 ? end - first : 0, options);
    const workerData = { contents, options: { subjects, parts, seed, where, independent, settings, threads } };
    let index = first;
    await step(index);
    if (count > 1) {
      const replies = pooled<{ part: Part; notes: string[] }>('related/part-worker', workerData, { count, first, end });
      for await (const { part, notes } of replies) {
        for (const note of notes) options.onNote?.(note);
        yield part;
        await step(++index);
      }
    }
    for (; index < end; await step(++index)) yield await source.part(index);
    const most = Math.ceil(subjects / parts.count);
    for (let rows = more?.() ?? 0; rows > 0; rows = more?.() ?? 0)
      yield await source.part(index++, Math.min(rows, most));
  } finally {
    await source.release();
  }
}
