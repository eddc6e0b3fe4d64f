import type { TaskOptions } from '../../base/task.js';
import { indices, mean } from '../../math/arrays.js';
import type { Reading } from '../reader.js';
import { type TextColumn, type TextTable, textColumns } from '../text/columns.js';
import { hitsOf, RUN, RUN_LENGTHS, RunTest } from '../text/copied-runs.js';
import { Lexicon } from '../text/corpus.js';
import { COARSE } from './calibrated-rule.js';
import type { CellFinding } from './cell-checks.js';

/** Gives what finds the rows of a table whose free text repeats words that under five real people wrote. */
export async function textCheck({ reader, prefix }: TextTable, task: TaskOptions) {
  const columns = await textColumns({ reader, prefix });
  const learned = new Map<TextColumn, Awaited<ReturnType<typeof learn>>>();
  return async ({ replaced, people }: Reading): Promise<(row: number) => CellFinding<'text'> | undefined> => {
    const findings = new Map<number, CellFinding<'text'>>();
    for (const column of columns) {
      const cells = replaced[column.position];
      if (column.unwritten(cells)) continue;
      const { lexicon, tests } = learned.get(column) ?? (await learn(reader.real, column, columns.length, task));
      learned.set(column, { lexicon, tests });
      const corpus = await lexicon.read(cells, people, task);
      let kept = indices(corpus.count);
      for (const { test, isCoarse } of tests) {
        const matches = test.match(corpus);
        if (isCoarse && !test.excess(matches, kept)) continue;
        const { hits } = hitsOf(matches);
        for (const text of kept)
          if (hits[text]) findings.getOrInsert(corpus.rows[text], { reason: 'text', column: column.name });
        kept = kept.filter((text) => !hits[text]);
      }
    }
    return (row) => findings.get(row);
  };
}

/** The longest runs come first: once their copies are gone, the shorter ones may be no more than chance gives. */
async function learn(
  { replaced, people }: Reading,
  { name, position }: TextColumn,
  columns: number,
  task: TaskOptions,
) {
  const { lexicon, real } = await Lexicon.learn(replaced[position], people, task);
  lexicon.isClosed = true;
  const tests = RUN_LENGTHS.toReversed().map((words) => {
    const test = new RunTest(real, words, columns);
    const chance = mean(hitsOf(test.honest).hits);
    if (words === RUN && chance >= COARSE) {
      task.onNote?.(
        `About ${Math.round(100 * chance)}% of the real texts of "${name}" share a rare run of ${RUN} words with a stranger's, ` +
          'so such runs are dropped only if the table has more than that. Longer ones that strangers seldom share are always dropped.',
      );
    }
    return { test, isCoarse: chance >= COARSE };
  });
  return { lexicon, tests };
}
