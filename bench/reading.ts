import { execFileSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { readTable } from '../src/io/read.js';
import { writeTable } from '../src/io/write.js';
import { indices } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import { Table } from '../src/table/table.js';
import { type BenchOptions, dataSet, printTable, resultPath } from './support.js';

const SIZES = [100_000, 1_000_000];
const BLOCK_ROWS = 50_000;
const COLUMNS = 15;
/** So many of Adult's rows make a workbook of about 30 MB. */
const TYPED_ROWS = { parquet: 1_000_000, xlsx: 400_000 };

const built = (module: string) => JSON.stringify(new URL(`../dist/${module}.js`, import.meta.url).href);

// Each runs in a process of its own, so that its peak memory is its own.
const SYNTHLOOM = `
import { readTable } from ${built('io/read')};
import { writeTable } from ${built('io/write')};
import { inferSchema } from ${built('schema/infer/infer-schema')};
import { codecFor } from ${built('schema/kinds/index')};
const times = [performance.now()];
const table = await readTable(process.argv[1]);
times.push(performance.now());
const { columns } = await inferSchema(table);
const features = [];
for (const [index, column] of columns.entries()) features.push((await codecFor(column)).parse(table.columns[index]));
times.push(performance.now());
const megabytes = process.resourceUsage().maxRSS / 1024;
await writeTable(process.argv[2], table);
times.push(performance.now());
const [read, type, write] = times.slice(1).map((time, step) => (time - times[step]) / 1000);
console.log(JSON.stringify({ 'read s': read, 'read and type s': read + type, MB: megabytes, 'write s': write }));`;

const PANDAS = `
import json, sys, time, pandas
start = time.perf_counter()
table = pandas.read_csv(sys.argv[1])
read = time.perf_counter()
table.to_csv(sys.argv[2], index=False)
print(json.dumps({"pandas read s": read - start, "pandas write s": time.perf_counter() - read}))`;

/**
 * Reads, types and writes CSV files of 15 columns, beside pandas, then Parquet and a workbook. The targets are 8 s and
 * 1 GB for a million rows, and 600 MB for a workbook of 30 MB.
 */
export async function run({ data, python }: BenchOptions): Promise<void> {
  const adult = await readTable(dataSet(data, 'adult').train);
  const random = new Random(1);
  const blocks: Record<string, () => Table> = {
    Adult: () => adult.take(indices(BLOCK_ROWS).map(() => random.integer(adult.rowCount))),
    'distinct, 9 digits': () => decimals(() => (500 + 100 * random.normal()).toFixed(6)),
    'distinct, 17 digits': () => decimals(() => String(500 + 100 * random.normal())),
  };
  const files = [resultPath('reading-in.csv'), resultPath('reading-out.csv')];
  const measure = (program: string, ...args: string[]) =>
    JSON.parse(execFileSync(program, [...args, ...files], { encoding: 'utf8' }));
  const results = [];
  for (const [cells, block] of Object.entries(blocks)) {
    for (const rows of SIZES) {
      await writeTable(files[0], repeat(block, rows / BLOCK_ROWS));
      results.push({
        cells,
        rows,
        ...measure(process.execPath, '--input-type=module', '-e', SYNTHLOOM),
        ...measure(python, '-c', PANDAS),
      });
    }
  }
  printTable(results);
  const typed = [];
  for (const [format, rows] of Object.entries(TYPED_ROWS)) {
    rmSync(files[0]);
    files[0] = resultPath(`reading-in.${format}`);
    await writeTable(files[0], repeat(blocks.Adult, rows / BLOCK_ROWS));
    const file = { format, rows, 'file MB': statSync(files[0]).size / 1e6 };
    typed.push({ ...file, ...measure(process.execPath, '--input-type=module', '-e', SYNTHLOOM) });
  }
  printTable(typed);
  for (const file of files) rmSync(file);
}

function decimals(draw: () => string): Table {
  const codes = indices(BLOCK_ROWS);
  const column = (index: number) => ({
    name: `x${index}`,
    storage: { type: 'text' as const },
    entries: Array.from(codes, draw),
    codes,
  });
  return new Table(Array.from(indices(COLUMNS), column));
}

async function* repeat(block: () => Table, count: number): AsyncGenerator<Table> {
  for (let made = 0; made < count; made++) yield block();
}
