import { audit } from '../src/api/audit.js';
import { evaluate } from '../src/api/evaluate.js';
import { fit } from '../src/api/fit.js';
import type { Finding } from '../src/evaluate/audit/auditor.js';
import { EMBEDDINGS } from '../src/evaluate/embeddings/one-class.js';
import { readTable } from '../src/io/read.js';
import { writeTable } from '../src/io/write.js';
import { indices, mean } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import type { SchemaInput } from '../src/schema/schema.js';
import { Table } from '../src/table/table.js';
import { type BenchOptions, commonFlags, dataSet, judge, printTable, resultPath, timeCommand } from './support.js';
import { addNoise, changeNumbers, drawRows, rowsWhere, shuffleColumns } from './tools/distortions.js';

/** Checks `evaluate` and `audit` against the judge and against tables whose faults are known, then times them. */
export async function run(options: BenchOptions): Promise<void> {
  await agreement(options);
  await knownFaults(options);
  await plantedRows(options);
  await largeAudits(options);
  await speed(options);
}

async function load({ data }: BenchOptions, name: string) {
  const { folder, info, ...paths } = dataSet(data, name);
  const [train, test] = [await readTable(paths.train), await readTable(paths.test)];
  return { folder, info, paths, train, test, random: new Random(name) };
}

/** The stand-in for a generator's output is the real table, resampled, with a share of it blurred and shuffled. */
export async function agreement(options: BenchOptions): Promise<void> {
  const rows = [];
  for (const name of options.tables ?? ['adult', 'magic', 'shoppers']) {
    const { folder, info, train, test, random } = await load(options, name);
    const resampled = (share: number) =>
      train.take(indices(Math.round(share * train.rowCount)).map(() => random.integer(train.rowCount)));
    const blurred = addNoise(shuffleColumns(resampled(0.3), random), info.numerical, 0.1, random, true);
    const synthetic = Table.concat([resampled(0.7), blurred]);
    // The judge is told which columns are numbers, so we are too.
    const schema: SchemaInput = {
      columns: train.names.map((name) => ({ name, kind: info.numerical.includes(name) ? 'decimal' : 'category' })),
    };
    const { metrics } = await evaluate(train, synthetic, { holdout: test, schema, threads: options.threads });
    const theirs = await judge(options, folder, synthetic);
    const pairs = {
      shape: metrics.shapeError,
      trend: metrics.trendError,
      trendOwnBins: metrics.trendErrorOwnBins,
      detection: metrics.detectionAuc,
      membership: metrics.membershipAuc,
    };
    const cells = Object.entries(pairs).map(([key, { value }]) => [
      `${key}: ours, judge`,
      `${value?.toFixed(3)}, ${theirs[key].toFixed(3)}`,
    ]);
    rows.push({ table: name, ...Object.fromEntries(cells) });
  }
  printTable(rows);
}

/** Half of Adult's test rows stand in for the synthetic table, and the other half are the holdout. */
export async function knownFaults(options: BenchOptions, embeddings = EMBEDDINGS): Promise<void> {
  const { info, train, test, random } = await load(options, 'adult');
  const order = random.choose(test.rowCount);
  const [fresh, holdout] = [order.subarray(0, order.length >> 1), order.subarray(order.length >> 1)].map((rows) =>
    test.take(rows),
  );
  const mixed = (share: number, noise: number) => {
    const copies = drawRows(train, Math.round(share * fresh.rowCount), random);
    const planted = noise > 0 ? addNoise(copies, info.numerical, noise, random) : copies;
    return Table.concat([drawRows(fresh, fresh.rowCount - copies.rowCount, random), planted]);
  };
  const cases = {
    'fresh rows': fresh,
    '10% copies': mixed(0.1, 0),
    '50% copies': mixed(0.5, 0),
    '30% copies, noise 0.01 sd': mixed(0.3, 0.01),
    '30% copies, noise 0.05 sd': mixed(0.3, 0.05),
    '80% copies, noise 0.02 sd': mixed(0.8, 0.02),
    'columns shuffled': shuffleColumns(fresh, random),
    'no women (33% of rows)': rowsWhere(fresh, 'sex', (sex) => sex !== 'Female'),
    'no husbands (40% of rows)': rowsWhere(fresh, 'relationship', (role) => role !== 'Husband'),
  };
  const keys = [
    'alphaPrecision',
    'betaRecall',
    'authenticity',
    'copiedShare',
    'detectionAuc',
    'membershipAuc',
    'dcrShare',
  ] as const;
  for (const embedding of embeddings) {
    const rows = [];
    for (const [name, synthetic] of Object.entries(cases)) {
      const { metrics, verdict } = await evaluate(train, synthetic, { holdout, embedding, threads: options.threads });
      rows.push({
        [`${embedding} embedding`]: name,
        ...Object.fromEntries(keys.map((key) => [key, metrics[key].value])),
        verdict: verdict.grade,
      });
    }
    printTable(rows);
  }
}

export async function plantedRows(options: BenchOptions): Promise<void> {
  const rows = [];
  for (const name of ['magic', 'adult']) {
    const { info, train, test, random } = await load(options, name);
    const groups = plant(train, test, info.numerical, random);
    for (const rule of ['calibrated', 'paper'] as const) {
      const { findings } = await audit(train, Table.concat(Object.values(groups)), { rule, threads: options.threads });
      const kept = groups.honest.take(indices(groups.honest.rowCount).filter((row) => findings[row] === null));
      const { shapeError } = (await evaluate(train, kept, { sampleLimit: 100, threads: options.threads })).metrics;
      rows.push({
        table: name,
        rule,
        ...percentDropped(groups, findings),
        'shape error of the honest rows kept': shapeError.value,
        'its reference': shapeError.reference,
      });
    }
  }
  printTable(rows);
}

/** Honest rows are the test rows. An outlier is one of them with numbers raised by some standard deviations. */
function plant(train: Table, test: Table, numerical: readonly string[], random: Random) {
  const raised = Array.from({ length: 500 }, () => numerical[random.integer(numerical.length)]);
  const raise = (size: number) =>
    changeNumbers(
      drawRows(test, 500, random),
      numerical,
      (value, deviation, row, column) => value + (column === raised[row] ? size * deviation : 0),
    );
  return {
    honest: drawRows(test, 5000, random),
    copies: drawRows(train, 500, random),
    'copies with noise 0.02 sd': addNoise(drawRows(train, 500, random), numerical, 0.02, random),
    'outliers in one column, 10 sd': raise(10),
    'outliers in all columns, 5 sd': changeNumbers(
      drawRows(test, 500, random),
      numerical,
      (value, deviation) => value + 5 * deviation,
    ),
    'outliers in one column, 20 sd': raise(20),
  };
}

function percentDropped(groups: Readonly<Record<string, Table>>, findings: readonly (Finding | null)[]) {
  const rest = findings.map((finding) => Number(finding !== null));
  return Object.fromEntries(
    Object.entries(groups).map(([group, { rowCount }]) => [
      `% dropped: ${group}`,
      100 * mean(rest.splice(0, rowCount)),
    ]),
  );
}

/** Audits too large for an exact search. Both sides are samples of a model of Adult. */
async function largeAudits(options: BenchOptions): Promise<void> {
  const { info, train } = await load(options, 'adult');
  const model = await fit(train, { seed: 1, threads: options.threads });
  const [real, synthetic, kept] = ['real', 'synthetic', 'kept'].map((name) => resultPath(`audit-${name}.csv`));
  const results = [];
  for (const rows of [81_250, 325_000]) {
    const [own, fresh] = await Array.fromAsync([1, 2], (seed) => model.sample({ rows, seed }));
    await writeTable(real, own);
    await writeTable(synthetic, fresh);
    const { seconds, megabytes } = timeCommand('audit', real, synthetic, '-o', kept, ...commonFlags(options));
    results.push({ rows, seconds, megabytes, ...(await auditPlanted(own, fresh, info.numerical, options)) });
  }
  printTable(results);
}

export async function auditPlanted(real: Table, fresh: Table, numerical: readonly string[], { threads }: BenchOptions) {
  const groups = plant(real, fresh, numerical, new Random('planted'));
  const { findings } = await audit(real, Table.concat(Object.values(groups)), { threads });
  return percentDropped(groups, findings);
}

/** The large tables are Adult's rows with fresh weights and blurred ages. A fifth of the synthetic one is copied. */
export async function writeLargeTables(options: BenchOptions, rows: number): Promise<string[]> {
  const { train, random } = await load(options, 'adult');
  const grown = (count: number) =>
    addNoise(
      train.take(indices(count).map(() => random.integer(train.rowCount))),
      ['age', 'fnlwgt', 'hours.per.week'],
      0.3,
      random,
      true,
    );
  const real = grown(rows);
  const tables = {
    real,
    synthetic: Table.concat([grown(0.8 * rows), drawRows(real, 0.2 * rows, random)]),
    holdout: grown(rows / 10),
  };
  const paths = Object.keys(tables).map((name) => resultPath(`large-${name}.csv`));
  for (const [index, table] of Object.values(tables).entries()) await writeTable(paths[index], table);
  return paths;
}

async function speed(options: BenchOptions): Promise<void> {
  const { paths, info, train, random } = await load(options, 'adult');
  const noisy = resultPath('adult-noisy.csv');
  await writeTable(noisy, addNoise(train, info.numerical, 0.3, random, true));
  const threads = options.threads ? ['--threads', options.threads] : [];
  const timeEvaluation = (job: string, [real, synthetic, holdout]: string[]) => {
    const { output, ...cost } = timeCommand(
      'evaluate',
      real,
      synthetic,
      '--holdout',
      holdout,
      '--target',
      info.target,
      '--json',
      ...threads,
    );
    return { job, ...cost, copiedShare: JSON.parse(output).metrics.copiedShare.value };
  };
  const { seconds, megabytes } = timeCommand(
    'audit',
    paths.train,
    noisy,
    '-o',
    resultPath('adult-kept.csv'),
    ...threads,
  );
  const { output: _, ...shapes } = timeCommand('evaluate', paths.train, noisy, '--measures', 'shape,trend', ...threads);
  printTable([
    timeEvaluation('evaluate Adult, 32,561 rows a side', [paths.train, noisy, paths.test]),
    { job: 'Shape and Trend of Adult', ...shapes },
    timeEvaluation('evaluate a million rows a side, 20% copied', await writeLargeTables(options, 1_000_000)),
    { job: 'audit Adult, 32,561 rows a side', seconds, megabytes },
  ]);
}
