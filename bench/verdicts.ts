import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type EvaluateOptions, evaluate } from '../src/api/evaluate.js';
import type { Evaluation } from '../src/evaluate/result.js';
import { readTable } from '../src/io/read.js';
import { mean } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import { Table } from '../src/table/table.js';
import { type Admission, admissions } from '../test/evaluate/tables.js';
import { type BenchOptions, dataSet, printTable, SEVEN_TABLES } from './support.js';

const SIZES = [300, 500, 1000, 3000, 10_000];
const SPLITS = 200;
const TRIALS = 10;

/** How often the verdict condemns honest rows, and how small a fault it catches. `seeds` chooses another set of splits. */
export async function run(options: BenchOptions): Promise<void> {
  await falseAlarms(options);
  await smallestFaults(options);
}

/** Disjoint random parts of one real table. About half name a target, and a quarter have no holdout. */
export async function* honestSplits({ data, tables, seeds, threads }: BenchOptions, count = SPLITS) {
  const names = tables ?? [...readdirSync(join(data, 'small')).map((name) => join('small', name)), ...SEVEN_TABLES];
  const choices = [];
  for (const name of names) {
    const { train, test, info } = dataSet(data, name);
    const table = Table.concat([await readTable(train), await readTable(test)]);
    choices.push(...SIZES.filter((rows) => 2.2 * rows <= table.rowCount).map((rows) => ({ name, table, rows, info })));
  }
  for (let split = 0; split < count; split++) {
    const { name, table, rows, info } = choices[split % choices.length];
    const random = new Random('honest', seeds, split);
    const order = random.choose(table.rowCount);
    const [real, synthetic, holdout] = [
      [0, rows],
      [rows, 2 * rows],
      [2 * rows, 2.2 * rows],
    ].map(([start, end]) => table.take(order.subarray(start, Math.round(end))));
    const settings: EvaluateOptions = {
      threads,
      seed: split,
      holdout: random.integer(4) === 0 ? undefined : holdout,
      target: random.integer(2) === 0 ? undefined : info.target,
    };
    yield { name, rows, evaluation: await evaluate(real, synthetic, settings) };
  }
}

export async function falseAlarms(options: BenchOptions): Promise<void> {
  const results: { rows: number; verdict: Evaluation['verdict'] }[] = [];
  for await (const { name, rows, evaluation } of honestSplits(options)) {
    const { verdict } = evaluation;
    results.push({ rows, verdict });
    if (verdict.grade !== 'good')
      console.log(`- ${name}, ${rows} rows: ${verdict.grade}. ${verdict.problems[0]?.summary}`);
  }
  printTable(
    [...SIZES, 'all'].map((size) => {
      const verdicts = results.filter(({ rows }) => size === 'all' || rows === size).map(({ verdict }) => verdict);
      const percent = (test: (verdict: Evaluation['verdict']) => boolean) => 100 * mean(verdicts.map(test).map(Number));
      return {
        rows: size,
        splits: verdicts.length,
        ...Object.fromEntries(
          ['good', 'fair', 'poor'].map((name) => [`% ${name}`, percent(({ grade }) => grade === name)]),
        ),
        '% said to leak': percent(({ sharing }) => sharing.answer === 'leaks'),
      };
    }),
  );
}

interface Fault {
  readonly name: string;
  /** Ascending. */
  readonly sizes: readonly number[];
  /** Some problem must name these. With none, the table must be said to leak. */
  readonly columns: readonly string[];
  damage(size: number, tables: Record<'real' | 'honest', Admission[]>, seed: number): Admission[];
}

const SHARES = [0.01, 0.015, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5];
const PEOPLE = [3, 5, 10, 20, 50, 100, 200];

/** Changes the first `share` of the honest rows. */
const inShare =
  (change: (row: Admission, next: Admission) => Partial<Admission>): Fault['damage'] =>
  (share, { honest }) =>
    honest.map((row, i) => (i < share * honest.length ? { ...row, ...change(row, honest[i + 1]) } : row));

const copying =
  (change: (row: Admission, random: Random) => Partial<Admission>): Fault['damage'] =>
  (people, { real, honest }, seed) => {
    const random = new Random('copies', seed);
    return [...real.slice(0, people).map((row) => ({ ...row, ...change(row, random) })), ...honest.slice(people)];
  };

const FAULTS: readonly Fault[] = [
  {
    name: 'share of rows with a misspelt label',
    sizes: SHARES,
    columns: ['region'],
    damage: inShare(() => ({ region: 'Nroth' })),
  },
  {
    name: 'shift of a number, in standard deviations',
    sizes: [0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5],
    columns: ['bmi'],
    damage: (shift, { honest }) => honest.map((row) => ({ ...row, bmi: Number((row.bmi + 4 * shift).toFixed(1)) })),
  },
  {
    name: 'share of rows in a group that is gone',
    sizes: SHARES,
    columns: ['ward'],
    damage(share, { real, honest }) {
      for (const row of real.slice(0, share * real.length)) row.ward = 'burns';
      return honest;
    },
  },
  {
    name: 'share of wrong totals',
    sizes: SHARES,
    columns: ['total'],
    damage: inShare(({ total }) => ({ total: Number((total + 7).toFixed(2)) })),
  },
  {
    name: 'share of rows in which a link of r = 0.55 is lost',
    sizes: [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75],
    columns: ['age', 'pressure'],
    damage: inShare((_, { pressure }) => ({ pressure })),
  },
  {
    name: 'change in a drug’s log odds ratio of −0.9',
    sizes: [0.3, 0.45, 0.6, 0.75, 0.9, 1.2, 1.5, 1.8],
    columns: ['drug', 'died'],
    damage: (change, { honest }, seed) => admissions(honest.length, seed, -0.9 + change),
  },
  { name: 'people copied exactly', sizes: PEOPLE, columns: [], damage: copying(() => ({})) },
  {
    name: 'people copied with 1% noise',
    sizes: PEOPLE,
    columns: [],
    damage: copying(({ fee, extras, bmi }, random) => {
      const noisy = Number((fee * (1 + 0.01 * random.normal())).toFixed(2));
      return {
        fee: noisy,
        total: Number((noisy + extras).toFixed(2)),
        bmi: Number((bmi * (1 + 0.01 * random.normal())).toFixed(1)),
      };
    }),
  },
];

/** A fault is caught if the verdict is not good and names it. Sizes are tried in turn, until one is missed at most once. */
export async function smallestFaults({ seeds, threads }: BenchOptions, tableSizes = [1000, 3000]): Promise<void> {
  const isCaught = async ({ columns, damage }: Fault, size: number, rows: number, seed: number) => {
    const [real, honest, holdout] = [rows, rows, rows / 5].map((count, part) => admissions(count, seed + part));
    const synthetic = damage(size, { real, honest }, seed + 1);
    const { verdict } = await evaluate(real, synthetic, { holdout, threads });
    if (columns.length === 0) return verdict.sharing.answer === 'leaks';
    return verdict.problems.some((problem) => columns.every((name) => problem.columns.includes(name)));
  };
  const smallest = async (fault: Fault, rows: number) => {
    for (const size of fault.sizes) {
      let misses = 0;
      for (let trial = 0; trial < TRIALS && misses < 2; trial++) {
        if (!(await isCaught(fault, size, rows, 1000 * seeds + 10 * trial))) misses++;
      }
      if (misses < 2) return size;
    }
    return `over ${fault.sizes.at(-1)}`;
  };
  const lines = [];
  for (const fault of FAULTS) {
    const line: Record<string, unknown> = { 'smallest fault caught nine times in ten': fault.name };
    for (const rows of tableSizes) line[`${rows} rows`] = await smallest(fault, rows);
    lines.push(line);
  }
  printTable(lines);
}
