import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Database, readTables } from '../src/index.js';
import { sum } from '../src/math/arrays.js';
import {
  type BenchOptions,
  commonFlags,
  type Figures,
  judge,
  meanFigures,
  printTable,
  resultPath,
  timeCommand,
} from './support.js';

/** What is known of a table whose rows have an owner. It is used for scoring, and the command is never told of it. */
interface Child {
  readonly table: string;
  /** Columns on which real rows seldom or never agree. */
  readonly key: readonly string[];
  /** Among rows that agree on `series`, `order` never falls. */
  readonly series: readonly string[];
  readonly order?: string;
}

interface RelatedInfo {
  readonly tables: Record<string, { parents?: Record<string, string>; owner?: string; order?: string }>;
}

/** Sets with no test rows and no `info.json`, which the judge cannot score. */
const UNSPLIT: Record<string, Child[]> = {
  walmart: [
    { table: 'depts', key: ['Store', 'Dept', 'Date'], series: ['Store', 'Dept'], order: 'Date' },
    { table: 'features', key: ['Store', 'Date'], series: ['Store'], order: 'Date' },
  ],
};

/** Columns that complete a table's key, beyond its links and its order. */
const KEY_LABELS: Record<string, string[]> = { fielding: ['teamID', 'POS'] };

/** The default generator on related tables, through the command, with inferred keys and order. */
export async function run(options: BenchOptions) {
  const sets = join(options.data, 'related');
  const { tables = readdirSync(sets), effort = 'standard' } = options;
  const scoring = { ...options, judge: join(dirname(options.judge), 'related.py') };
  const [costs, scores, faults]: Record<string, unknown>[][] = [[], [], []];
  for (const set of tables) {
    const folder = join(sets, set);
    const isSplit = !(set in UNSPLIT);
    const train = isSplit ? join(folder, 'train') : folder;
    const children = isSplit ? childrenOf(folder) : UNSPLIT[set];
    const [model, output] = ['.loom', ''].map((end) => resultPath(`related-${set}-${effort}${end}`));
    const runs: { cost: Figures; score: Figures; faults: Figures[] }[] = [];
    for (let seed = 1; seed <= options.seeds; seed++) {
      const flags = ['--seed', seed, ...commonFlags(options)];
      rmSync(output, { recursive: true, force: true });
      const fit = timeCommand('fit', train, '-o', model, '--effort', effort, ...flags);
      const sample = timeCommand('sample', model, '-o', output, '--format', 'csv', ...flags);
      const synthetic = await readTables(output);
      const childRows = sum(children.map(({ table }) => synthetic.table(table).rowCount));
      runs.push({
        cost: {
          'fit s': fit.seconds,
          'fit CPU s': fit.cpuSeconds,
          'fit MB': fit.megabytes,
          'sample s': sample.seconds,
          'sample CPU s': sample.cpuSeconds,
          'sample MB': sample.megabytes,
          'child rows': childRows,
          'child rows/s': childRows / sample.seconds,
          'child rows/CPU s': childRows / sample.cpuSeconds,
        },
        score: isSplit ? applicable(await judge(scoring, folder, output)) : {},
        faults: children.map((child) => countFaults(synthetic, child)),
      });
      console.error(set, `seed ${seed}`, JSON.stringify(runs.at(-1)));
    }

    costs.push({ set, ...meanFigures(runs.map(({ cost }) => cost)) });
    if (isSplit) scores.push({ set, ...meanFigures(runs.map(({ score }) => score)) });
    const real = await readTables(train);
    for (const [index, child] of children.entries()) {
      if (child.key.length < 2) continue;
      const [made, found] = [meanFigures(runs.map((one) => one.faults[index])), countFaults(real, child)];
      faults.push({
        set,
        table: child.table,
        key: child.key.join(', '),
        repeated: made.repeated,
        'repeated, real': found.repeated,
        backwards: made.backwards,
        'backwards, real': found.backwards,
      });
    }
  }
  for (const rows of [costs, scores, faults]) if (rows.length > 0) printTable(rows);
}

function childrenOf(folder: string): Child[] {
  const info: RelatedInfo = JSON.parse(readFileSync(join(folder, 'info.json'), 'utf8'));
  return Object.entries(info.tables).flatMap(([table, { parents = {}, owner, order }]) => {
    const key = [...Object.keys(parents), ...(order ? [order] : []), ...(KEY_LABELS[table] ?? [])];
    return owner ? [{ table, key, series: [owner], order }] : [];
  });
}

/** The judge gives `null` for a figure that a set has no columns for, which a mean would turn into a perfect 0. */
function applicable(figures: Figures): Figures {
  return Object.fromEntries(Object.entries(figures).filter(([, value]) => value !== null));
}

/** Rows that repeat an earlier row's key, and rows dated before the previous one of their series, in the file's order. */
function countFaults(database: Database, { table, key, series, order }: Child): Figures {
  // A row with an empty link is nobody's, so it neither repeats nor follows another.
  const rows = database
    .table(table)
    .toRows()
    .filter((row) => series.every((column) => row[column] !== null));
  const groups = (columns: readonly string[]) =>
    Map.groupBy(rows, (row) => JSON.stringify(columns.map((column) => row[column])));
  const repeated = rows.length - groups(key).size;
  if (!order) return { repeated };
  let backwards = 0;
  for (const history of groups(series).values()) {
    const times = history.map((row) => row[order]).filter((time) => time !== null);
    backwards += times.filter((time, index) => index > 0 && time < times[index - 1]).length;
  }
  return { repeated, backwards };
}
