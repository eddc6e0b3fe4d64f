import { combine } from '../src/api/combine.js';
import { fit } from '../src/api/fit.js';
import { readTable } from '../src/io/read.js';
import { writeTable } from '../src/io/write.js';
import { indices, mean, variance } from '../src/math/arrays.js';
import { auc } from '../src/math/auc.js';
import { Random } from '../src/math/random.js';
import { Table } from '../src/table/table.js';
import { type BenchOptions, dataSet, printTable, resultPath, rival, timed } from './support.js';

const HOLE_SHARE = 0.2;
/** IterativeImputer is too slow for more. */
const COMPARED_ROWS = 5000;
const LABEL_DRAWS = 200;
const REPEATS = 100;

/** Imputation and conditional sampling with the default model. */
export async function run(options: BenchOptions) {
  await onAdult(options);
  await bestGuesses(options);
  await coverage(options);
}

/** Empties a share of the cells, of all columns or the named one. */
export function withHoles(table: Table, share: number, random: Random, only?: string): Table {
  const columns = table.columns.map(({ name, storage, entries, codes }) => {
    const emptied = codes.map((code) => ((only ?? name) === name && random.uniform() < share ? entries.length : code));
    return { name, storage, entries: [...entries, ''], codes: emptied };
  });
  return new Table(columns, table.layout);
}

async function onAdult({ data, threads }: BenchOptions) {
  const { train, test, info } = dataSet(data, 'adult');
  const [real, unseen] = [await readTable(train), await readTable(test)];
  const task = { seed: 1, threads };
  const model = await fit(real, task);

  const isHigh = (table: Table) => table.cells(info.target).map((cell) => Number(cell === '>50K'));
  const draws = (await model.imputeMany(withHoles(unseen, 1, new Random(1), info.target), LABEL_DRAWS, task)).map(
    isHigh,
  );
  const votes = draws[0].map((_, row) => mean(draws.map((draw) => draw[row])));
  const truth = isHigh(unseen);
  const [high, low] = [1, 0].map((label) => votes.filter((_, row) => truth[row] === label));
  printTable([{ 'AUC of imputed test labels': auc(high, low).value.toFixed(4) }]);

  type Row = Record<string, string | number>;
  const conditions: [string[], (row: Row) => boolean][] = [
    [['age>=65', 'sex=Female'], (row) => Number(row.age) >= 65 && row.sex === 'Female'],
    [
      ['hours.per.week>=60', 'education in Masters,Doctorate'],
      (row) => Number(row['hours.per.week']) >= 60 && /Masters|Doctorate/.test(`${row.education}`),
    ],
    [['native.country=Japan'], (row) => row['native.country'] === 'Japan'],
  ];
  const summary = (rows: Row[]) => ({
    rows: rows.length,
    age: mean(rows.map((row) => Number(row.age))),
    hours: mean(rows.map((row) => Number(row['hours.per.week']))),
    '% high income': 100 * mean(rows.map((row) => Number(row.income === '>50K'))),
    '% married': 100 * mean(rows.map((row) => Number(row['marital.status'] === 'Married-civ-spouse'))),
  });
  const rows = [];
  for (const [where, meets] of conditions) {
    const synthetic = (await model.sample({ ...task, where, rows: 10_000 })).toRows() as Row[];
    rows.push({ where: where.join(' and '), side: 'real', ...summary((real.toRows() as Row[]).filter(meets)) });
    rows.push({ side: 'synthetic', ...summary(synthetic.filter(meets)) });
  }
  printTable(rows);
}

/** Fitted on the table with its holes. Errors are over the emptied cells. */
async function bestGuesses({ data, threads, python, tables = ['adult', 'magic', 'shoppers'] }: BenchOptions) {
  const rows = [];
  for (const name of tables) {
    const { folder, train, info } = dataSet(data, name);
    const whole = await readTable(train);
    const truth = whole.take(new Random(1).choose(whole.rowCount, COMPARED_ROWS));
    const holes = withHoles(truth, HOLE_SHARE, new Random(2));
    const errors = (filled: Table) => {
      const perColumn = (column: string, error: (real: string[], guessed: string[], open: Uint32Array) => number) => {
        const given = holes.cells(column);
        return error(
          truth.cells(column) as string[],
          filled.cells(column) as string[],
          indices(given.length).filter((row) => given[row] === ''),
        );
      };
      const rmse = (real: string[], guessed: string[], open: Uint32Array) =>
        Math.sqrt(
          mean(Array.from(open, (row) => (Number(real[row]) - Number(guessed[row])) ** 2)) / variance(real.map(Number)),
        );
      const wrong = (real: string[], guessed: string[], open: Uint32Array) =>
        100 * mean(open.map((row) => Number(real[row] !== guessed[row])));
      return {
        'RMSE / deviation': mean(info.numerical.map((column) => perColumn(column, rmse))),
        '% wrong categories': mean(info.categorical.map((column) => perColumn(column, wrong))),
      };
    };
    const task = { seed: 1, threads };
    // The rivals are told which columns are categories too. Codes such as 1 to 8 would otherwise be averaged.
    const schema = { columns: info.categorical.map((column) => ({ name: column, kind: 'category' as const })) };
    const ours = await timed(async () =>
      (await fit(holes, { ...task, schema })).impute(holes, { ...task, bestGuess: true }),
    );
    rows.push({ table: name, method: 'Synthloom', ...errors(ours.result), seconds: ours.seconds });
    const [holesPath, filledPath] = ['holes.csv', 'filled.csv'].map(resultPath);
    await writeTable(holesPath, holes);
    for (const method of ['iterative', 'simple']) {
      const { seconds } = rival(python, 'impute.py', method, folder, holesPath, filledPath);
      rows.push({ table: name, method, ...errors(await readTable(filledPath)), seconds });
    }
  }
  printTable(rows);
}

/** How often 95% intervals from ten imputations hold the truth, with a new table and model each time. */
async function coverage({ threads }: BenchOptions) {
  type Row = { x: number; y: number; group: string };
  const estimands: Record<string, [truth: number, term: (row: Row) => number]> = {
    'mean of x': [0, ({ x }) => x],
    'mean of y': [0.4, ({ y }) => y],
    'share of b': [0.4, ({ group }) => Number(group === 'b')],
    'mean of x·y': [0.8, ({ x, y }) => x * y],
  };
  const covered = Object.fromEntries(Object.keys(estimands).map((name) => [name, 0]));
  for (let seed = 1; seed <= REPEATS; seed++) {
    const random = new Random(seed, 'coverage');
    const orHole = <Cell>(cell: Cell) => (random.uniform() < HOLE_SHARE ? null : cell);
    const rows = Array.from({ length: 500 }, () => {
      const [x, b] = [random.normal(), random.uniform() < 0.4];
      const y = 0.8 * x + Number(b) + 0.6 * random.normal();
      return { x: orHole(Number(x.toFixed(3))), y: orHole(Number(y.toFixed(3))), group: orHole(b ? 'b' : 'a') };
    });
    const tables = await (await fit(rows, { seed, threads })).imputeMany(rows, 10, { seed, threads });
    for (const [name, [truth, term]] of Object.entries(estimands)) {
      const terms = tables.map((table) => (table.toRows() as Row[]).map(term));
      const estimates = terms.map((values) => ({ estimate: mean(values), variance: variance(values) / values.length }));
      const [low, high] = combine(estimates, { rule: 'imputed' }).interval;
      covered[name] += (100 * Number(low <= truth && truth <= high)) / REPEATS;
    }
  }
  printTable([{ ...covered, all: mean(Object.values(covered)) }]);
}
