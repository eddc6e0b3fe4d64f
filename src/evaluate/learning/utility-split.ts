import { rowsWhere, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { ComparedTables, FeatureTable } from '../compared-tables.js';
import { foldsOf } from './folds.js';
import { inputsOf, type LabelledData, type LearningOptions, rowLimit, takeLabelled } from './labelled-data.js';
import type { Target } from './target.js';

/** Two tables to learn from, each in random order, and the real rows on which both are tested. */
export interface UtilitySplit {
  readonly real: LabelledData;
  readonly synthetic: LabelledData;
  readonly test: LabelledData;
  /** Where the test rows are in the holdout, or without one in the real table. */
  readonly testRows: Uint32Array;
  /** Their people, where rows share them. */
  readonly testPeople?: Uint32Array;
  readonly notes: readonly string[];
}

export const FEWEST_ROWS = 10;

const PARTS = 5;

const NO_HOLDOUT_NOTE =
  'With no holdout, utility was tested on a fifth of the real rows. The models saw neither those rows nor their ' +
  'near-copies, but the generator did, so the figure may be a little kind.';

/** Picks the rows that have a target, as many as time allows, or says why there are too few. */
export function splitForUtility(
  sides: ComparedTables,
  targetIndex: number,
  target: Target,
  options: LearningOptions,
): UtilitySplit | string {
  const random = new Random(options.seed, 'utility');
  const most = rowLimit(2_500_000, sides.real.length * target.outputs, 65_000, options);
  const limit = options.protocol === 'paper' ? Number.POSITIVE_INFINITY : most;
  let sampled = false;
  const draw = (table: FeatureTable) => {
    const values = target.valuesOf(table[targetIndex]);
    const usable = rowsWhere(values.length, (row) => !Number.isNaN(values[row]));
    sampled ||= usable.length > limit;
    const rows = take(usable, random.choose(usable.length, limit));
    return { rows, inputs: inputsOf(table.toSpliced(targetIndex, 1), rows), targets: take(values, rows) };
  };
  const [real, synthetic, holdout] = [draw(sides.real), draw(sides.synthetic), sides.holdout && draw(sides.holdout)];
  const notes = sampled ? [`Utility used at most ${limit.toLocaleString('en')} random rows of each table.`] : [];

  let split: UtilitySplit;
  if (holdout) split = { real, synthetic, test: holdout, testRows: holdout.rows, notes };
  else {
    const size = real.rows.length;
    const folds = foldsOf({ ...real, people: sides.people }, synthetic, PARTS, true, random);
    const tested = rowsWhere(size, (row) => folds[row] === 0);
    split = {
      real: takeLabelled(
        real,
        rowsWhere(size, (row) => folds[row] !== 0),
      ),
      synthetic: takeLabelled(
        synthetic,
        rowsWhere(synthetic.rows.length, (row) => folds[size + row] !== 0),
      ),
      test: takeLabelled(real, tested),
      testRows: take(real.rows, tested),
      notes: [...notes, NO_HOLDOUT_NOTE],
    };
  }
  const short = (['real', 'synthetic', 'test'] as const).find((part) => split[part].targets.length < FEWEST_ROWS);
  if (short) return `It needs at least ${FEWEST_ROWS} ${short} rows with a usable target.`;
  const people = holdout ? sides.holdoutPeople : sides.people;
  return { ...split, testPeople: people && take(people, split.testRows) };
}
