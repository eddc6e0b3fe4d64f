import { execFileSync } from 'node:child_process';
import { fit } from '../src/api/fit.js';
import type { Evaluation } from '../src/evaluate/result.js';
import { readTable } from '../src/io/read.js';
import { writeTable } from '../src/io/write.js';
import { Random } from '../src/math/random.js';
import { quantile, sortedNumbers } from '../src/math/sorting.js';
import { Table } from '../src/table/table.js';
import { type BenchOptions, commonFlags, dataSet, printTable, resultPath, rival, timeCommand } from './support.js';
import { drawRows } from './tools/distortions.js';

type Paths = Readonly<Record<'real' | 'holdout' | 'honest' | 'copying', string>>;

const COPIED_SHARE = 0.1;
const REPEATS = 3;
const LIBRARY = new URL('../dist/index.js', import.meta.url);
/** For a new process, since a second call in one is quicker. */
const TIME_LIBRARY = `
  const { evaluate, readTable } = await import('${LIBRARY}');
  const started = performance.now();
  await evaluate(await readTable(process.argv[1]), await readTable(process.argv[2]), { measures: ['shape', 'trend'] });
  console.log((performance.now() - started) / 1000);`;

/** Evaluates a sample of the default model of Adult beside SDMetrics, from `--torch-python`, and Anonymeter, from `--python`. */
export async function run(options: BenchOptions): Promise<void> {
  const { train, test } = dataSet(options.data, 'adult');
  const [real, holdout] = [await readTable(train), await readTable(test)];
  const task = { seed: 1, threads: options.threads };
  const honest = await (await fit(real, task)).sample(task);
  const random = new Random('copies');
  const copies = drawRows(real, Math.round(COPIED_SHARE * honest.rowCount), random);
  const copying = Table.concat([drawRows(honest, honest.rowCount - copies.rowCount, random), copies]);
  const write = async (name: string, table: Table) => {
    const path = resultPath(`rivals-${name}.csv`);
    await writeTable(path, table);
    return path;
  };
  const paths = {
    real: await write('real', real),
    holdout: await write('holdout', holdout),
    honest: await write('honest', honest),
    copying: await write('copying', copying),
  };
  besideSdmetrics(options, paths);
  besideAnonymeter(options, paths);
}

/** The two take turns, so that a busy spell falls on both. Each figure is a median. */
export function besideSdmetrics(options: BenchOptions, { real, honest }: Paths): void {
  const { folder } = dataSet(options.data, 'adult');
  const runs = Array.from({ length: REPEATS }, () => {
    const flags = ['--measures', 'shape,trend', '--json', ...commonFlags(options)];
    const { seconds, output } = timeCommand('evaluate', real, honest, ...flags);
    const script = ['--input-type=module', '--eval', TIME_LIBRARY, real, honest];
    const secondsWithoutImports = Number(execFileSync(process.execPath, script, { encoding: 'utf8' }));
    return [
      { seconds, secondsWithoutImports, shapeError: JSON.parse(output).metrics.shapeError.value },
      rival(options.torchPython, 'evaluate.py', folder, real, honest),
    ];
  });
  const keys = ['seconds', 'secondsWithoutImports', 'shapeError'] as const;
  const median = (values: number[]) => quantile(sortedNumbers(values), 0.5);
  printTable(
    ['Synthloom', 'SDMetrics'].map((tool, i) => ({
      tool,
      ...Object.fromEntries(keys.map((key) => [key, median(runs.map((pair) => pair[i][key]))])),
    })),
  );
}

export function besideAnonymeter(options: BenchOptions, paths: Paths): void {
  const { folder } = dataSet(options.data, 'adult');
  const { real, holdout } = paths;
  for (const table of ['honest', 'copying'] as const) {
    const flags = ['--holdout', holdout, '--measures', 'privacy', '--json', ...commonFlags(options)];
    const { seconds, output } = timeCommand('evaluate', real, paths[table], ...flags);
    const { verdict }: Evaluation = JSON.parse(output);
    const theirs = rival(
      options.python,
      'anonymity.py',
      folder,
      real,
      paths[table],
      holdout,
      'linkability',
      'inference',
    );
    console.log(`- ${table}, Synthloom: ${JSON.stringify({ seconds, ...verdict.sharing })}`);
    console.log(`- ${table}, Anonymeter: ${JSON.stringify(theirs)}`);
  }
}
