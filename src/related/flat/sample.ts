import { InputError } from '../../base/errors.js';
import { checkOptions } from '../../base/options.js';
import { reportProgress } from '../../base/task.js';
import { sum } from '../../math/arrays.js';
import { freshSeed, Random } from '../../math/random.js';
import type { ModelContents } from '../../model/contents.js';
import { fieldsOf } from '../../rules/fields.js';
import { type BlockSource, equalBlockRows, type Sampled } from '../../sampling/blocks.js';
import { SAMPLE_RULES, type SampleOptions, sampleBlocks } from '../../sampling/sample.js';
import { putTogether } from '../../schema/compound/compound.js';
import { firstEqualRows } from '../../schema/people/people.js';
import { levelName } from '../../schema/related/histories-split.js';
import type { TableInput } from '../../table/rows.js';
import { Table } from '../../table/table.js';
import { writeTexts } from '../../text/write.js';
import { arrange, isSortedByTime } from './arrange.js';
import { distinctColumns, type HistoryContents, homesOf, renamed } from './contents.js';
import { planDemands } from './demands.js';
import { PeopleSource } from './draw.js';
import { Population } from './population.js';
import { withStandIns } from './stand-ins.js';

/** Says for each row of a table whether it passes an audit. */
export type Judge = (table: Table) => Promise<boolean[]>;

/** A block is held in memory. It is as large as it may be where it must be sorted as a whole, or shares its clerks. */
const MOST_BLOCK_CELLS = { alone: 1_000_000, whole: 10_000_000 };
/** A block is never so small that single long histories make it up. */
const LEAST_BLOCK_PEOPLE = 100;
/** An audit starts with this many rows for each that is wanted, and gives up at the last, but never on a few rows. */
const AUDITED = { first: 1.1, most: 20, leastRows: 200 };
/** Where ending histories at their first fault would lose more rows than this, only the faulty rows go. */
const MOST_CUT_SHARE = 0.25;

/** The rows of whole histories, a block at a time. Nothing comes back where the conditions are too rare for that. */
export async function sampleHistories(
  contents: ModelContents,
  histories: HistoryContents,
  options: SampleOptions,
  openJudge: (real: TableInput) => Promise<Judge>,
): Promise<AsyncIterable<Table> | undefined> {
  checkOptions(options, SAMPLE_RULES);
  const { audit, shard } = options;
  const source = await historySource(contents, histories, options, audit && (() => openJudge(audit)));
  if (!source) {
    options.onNote?.("So few rows meet the conditions that each is drawn on its own, as a different person's.");
    return undefined;
  }
  const sampled: Sampled = { ...contents, source };
  // The source makes the audit, which is passed on only to be refused beside a shard.
  return sampleBlocks(sampled, { ...options, audit: shard && audit }, async () => async (block) => block);
}

/** Each block is a population of its own, and depends only on the seed and its place. */
async function historySource(
  contents: ModelContents,
  histories: HistoryContents,
  options: SampleOptions,
  openJudge?: () => Promise<Judge>,
): Promise<BlockSource | undefined> {
  const { rows: total = contents.rows, seed = freshSeed() } = options;
  const { schema, layout } = contents;
  const { found } = histories;
  const fields = await fieldsOf({ ...schema, columns: distinctColumns(schema) });
  const demandsOf = await planDemands(contents, histories, fields, { ...options, rows: total, seed });
  if (!demandsOf) return undefined;

  const isWhole = isSortedByTime(found) || found.others.length > 0;
  const mostRows = MOST_BLOCK_CELLS[isWhole ? 'whole' : 'alone'] / fields.length;
  const blockRows = equalBlockRows(
    total,
    Math.ceil(Math.max(mostRows, (LEAST_BLOCK_PEOPLE * contents.rows) / histories.people)),
  );
  if (blockRows < total && isSortedByTime(found)) {
    const run = blockRows.toLocaleString('en');
    options.onNote?.(
      `Each run of ${run} rows is sorted by "${found.sorted.column}" on its own, and has its own people.`,
    );
  }

  const drawRows = async (index: number, rows: number, firstRow: number) => {
    const random = new Random(seed, 'histories', firstRow);
    const source = new PeopleSource(contents, histories, options, random);
    const parts: Population[] = [];
    const onRows = (held: number) => {
      const done = Math.min(index * blockRows + sum(parts.map(({ rowCount }) => rowCount)) + held, total - 1);
      return reportProgress(options, options.shard ? undefined : { id: 'sampling', stage: 'Sampling', done, total });
    };
    for (const demand of demandsOf(index * blockRows, rows)) parts.push(await source.meet(demand, onRows));

    // Made-up ids follow the rows' order, unless the rows are to follow theirs.
    const sortedBy = fields.find(({ name, codec }) => name === found.sorted.column && codec.replaced);
    const isEarly = (table: string) => sortedBy !== undefined && table === homesOf(found)(sortedBy.name);
    const place = { seed, firstRow };
    const named = withStandIns(Population.concat(parts), fields, found, place, isEarly);
    const sorted = await arrange(named, schema, found, random);
    const { table, units } = withStandIns(sorted, fields, found, place, (name) => !isEarly(name));
    const surroundings = renamed(table, schema.columns);
    // A text that is a person's or an order's is the same in all its rows.
    const sources = (column: string) => firstEqualRows([sorted.numbersIn(homesOf(found)(column))]);
    const written = await writeTexts(surroundings, contents.texts ?? [], { ...place, surroundings, sources }, options);
    return new Population(new Table(putTogether(written, schema.compounds, { ...place, rows }).columns, layout), units);
  };

  let judge: Judge | undefined;
  const audit = { seen: 0, dropped: 0 };
  const drawAudited = async (index: number, rows: number, passes: Judge) => {
    for (let ratio = AUDITED.first; ;) {
      const drawn = await drawRows(index, Math.ceil(ratio * rows), audit.seen);
      const kept = passingRows(drawn, await passes(drawn.table), levelName(found, 1));
      audit.seen += drawn.rowCount;
      audit.dropped += drawn.rowCount - kept.length;
      const random = new Random(seed, 'audited', index);
      if (kept.length >= rows)
        return drawn.take(drawn.choose(kept, rows, levelName(found, 1), random).sort((a, b) => a - b));
      if (drawn.rowCount >= Math.max(AUDITED.most * rows, AUDITED.leastRows)) {
        const passed = `Only ${kept.length} of ${drawn.rowCount} rows passed the audit, and ${rows} were asked for.`;
        throw new InputError('option', `${passed} Try another model.`);
      }
      ratio *= AUDITED.first * Math.min(rows / kept.length, Math.sqrt(AUDITED.most));
    }
  };

  return {
    blockRows,
    // Workers draw single rows only.
    isSequential: () => true,
    async block(index) {
      const rows = Math.min(blockRows, total - index * blockRows);
      judge ??= await openJudge?.();
      if (!judge) return (await drawRows(index, rows, index * blockRows)).table;
      const { table } = await drawAudited(index, rows, judge);
      if (index * blockRows + rows === total) {
        options.onNote?.(`The audit dropped ${audit.dropped} of the ${audit.seen} rows that were drawn.`);
      }
      return table;
    },
    giveBack() {},
    async release() {},
  };
}

/** A history ends before its first row that fails, so that its counters and balances hold. */
function passingRows(drawn: Population, passes: readonly boolean[], groups: string): Uint32Array {
  const beginnings = drawn.histories().flatMap((history) => {
    const fault = history.findIndex((row) => !passes[row]);
    return [...(fault < 0 ? history : history.subarray(0, drawn.wholeGroups(history, fault, groups)))];
  });
  const passing = [...passes.keys()].filter((row) => passes[row]);
  return Uint32Array.from(beginnings.length >= (1 - MOST_CUT_SHARE) * passing.length ? beginnings : passing);
}
