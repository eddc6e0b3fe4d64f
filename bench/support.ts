import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeTable } from '../src/io/write.js';
import { mean } from '../src/math/arrays.js';
import type { Table } from '../src/table/table.js';

export interface BenchOptions {
  /** The folder with one subfolder for each data set. */
  readonly data: string;
  /** The scoring script, which takes a data set's folder and a synthetic CSV. */
  readonly judge: string;
  /** A Python with pandas, SciPy, scikit-learn and XGBoost. */
  readonly python: string;
  /** A Python with PyTorch, SDMetrics and CTGAN. */
  readonly torchPython: string;
  /** A folder with DistilGPT-2, for `great`. */
  readonly languageModel?: string;
  readonly threads?: number;
  /** Narrows a benchmark to these data sets or models. */
  readonly tables?: readonly string[];
  readonly models?: readonly string[];
  readonly effort?: 'quick' | 'standard' | 'best';
  readonly seeds: number;
}

export interface DataSetInfo {
  readonly task: string;
  readonly target: string;
  readonly numerical: string[];
  readonly categorical: string[];
}

export type Figures = Record<string, number>;

export const SEVEN_TABLES = ['adult', 'default', 'shoppers', 'magic', 'beijing', 'news', 'diabetes'];

export const COMMAND = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error("\\n"+JSON.stringify(process.resourceUsage())))';

/** A path in the folder for benchmark output, which git ignores. */
export function resultPath(name: string): string {
  const folder = fileURLToPath(new URL('results', import.meta.url));
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

export function dataSet(
  data: string,
  name: string,
): { folder: string; train: string; test: string; info: DataSetInfo } {
  const folder = join(data, name);
  const info = JSON.parse(readFileSync(join(folder, 'info.json'), 'utf8'));
  return { folder, train: join(folder, 'train.csv.gz'), test: join(folder, 'test.csv.gz'), info };
}

/** The judge's figures for a synthetic table, or a CSV file, against the data set in `folder`. */
export async function judge(options: BenchOptions, folder: string, synthetic: Table | string): Promise<Figures> {
  const path = typeof synthetic === 'string' ? synthetic : resultPath(`judged-${process.pid}.csv`);
  if (typeof synthetic !== 'string') await writeTable(path, synthetic);
  const env = { ...process.env, ...(options.threads && { OMP_NUM_THREADS: String(options.threads) }) };
  return JSON.parse(execFileSync(options.python, ['-B', options.judge, folder, path], { encoding: 'utf8', env }));
}

/** Runs the built command, and measures it from start to exit. */
export function timeCommand(...args: (string | number)[]) {
  const started = performance.now();
  const words = [process.execPath, '--import', REPORT_USAGE, COMMAND, ...args.map(String)];
  // Through a shell, because a direct child would start with this process's peak memory as its own.
  const run = spawnSync('sh', ['-c', '"$@"; exit $?', 'sh', ...words], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const seconds = (performance.now() - started) / 1000;
  if (run.status !== 0) throw new Error(`synthloom ${args.join(' ')} failed:\n${run.stderr}`);
  const usage: NodeJS.ResourceUsage = JSON.parse(run.stderr.trim().split('\n').at(-1) ?? '');
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { seconds, cpuSeconds, megabytes: usage.maxRSS / 1024, output: run.stdout };
}

export async function timed<Result>(work: () => Promise<Result>): Promise<{ result: Result; seconds: number }> {
  const started = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - started) / 1000 };
}

export function meanFigures(runs: readonly Figures[]): Figures {
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [key, mean(runs.map((run) => run[key]))]));
}

/** Prints rows as a Markdown table, with numbers to three significant digits. */
export function printTable(rows: readonly Record<string, unknown>[]): void {
  const keys = [...new Set(rows.flatMap(Object.keys))];
  const show = (value: unknown) =>
    typeof value === 'number'
      ? Math.abs(value) >= 100
        ? Math.round(value)
        : Number(value.toPrecision(3))
      : (value ?? '');
  const lines = [keys, keys.map(() => '---'), ...rows.map((row) => keys.map((key) => show(row[key])))];
  console.log(`${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}

/** Runs a script of bench/rivals, which prints one JSON object. */
export function rival(python: string, script: string, ...args: (string | number)[]): Figures {
  const path = fileURLToPath(new URL(`rivals/${script}`, import.meta.url));
  return JSON.parse(execFileSync(python, ['-B', path, ...args.map(String)], { encoding: 'utf8' }));
}

/** The command's flags for the options that narrow a benchmark. */
export function commonFlags({ threads }: BenchOptions): (string | number)[] {
  return threads ? ['--quiet', '--threads', threads] : ['--quiet'];
}
