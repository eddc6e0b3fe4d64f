import { join } from 'node:path';
import { audit } from '../src/api/audit.js';
import { evaluate } from '../src/api/evaluate.js';
import { fit } from '../src/api/fit.js';
import { METRICS, type MetricKey } from '../src/evaluate/catalogue.js';
import type { EmbeddingName } from '../src/evaluate/embeddings/one-class.js';
import type { Evaluation } from '../src/evaluate/result.js';
import { readTable } from '../src/io/read.js';
import { indices, variance } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import { Table } from '../src/table/table.js';
import { type BenchOptions, type Figures, meanFigures, printTable } from './support.js';
import { writeLineChart } from './tools/chart.js';
import { addNoise, drawRows, rowsWhere } from './tools/distortions.js';

const GENERATORS = ['adsgan', 'wgan-gp', 'tvae', 'gan'] as const;
const RANKED = [
  'alphaPrecision',
  'betaRecall',
  'frechetDistance',
  'parzenLogLikelihood',
  'wassersteinDistance',
  'precision',
  'recall',
  'density',
  'coverage',
] as const;
const THREE = ['alphaPrecision', 'betaRecall', 'authenticity'] as const;

/** The five experiments of Alaa et al. (2022). */
export async function run(options: BenchOptions): Promise<void> {
  await ranking(options);
  await privacyWeight(options);
  await auditing(options);
  await modeDropping(options);
  await noisyCopies(options);
}

/** Which metric orders four generators as a downstream model does? */
export async function ranking(options: BenchOptions): Promise<void> {
  const { real, synthesise, score } = await covid(options);
  const runs: { model: string; figures: Figures }[] = [];
  for (const model of GENERATORS) {
    for (let seed = 0; seed < Math.max(2, options.seeds); seed++) {
      const synthetic = await synthesise(model, seed);
      const embedded = await evaluate(real, synthetic, {
        embedding: 'one-class',
        sampleLimit: 2000,
        threads: options.threads,
      });
      runs.push({ model, figures: { ...(await score(synthetic, RANKED)), ...oneClassFigures(embedded) } });
    }
  }
  const means = GENERATORS.map((model) =>
    meanFigures(runs.filter((run) => run.model === model).map(({ figures }) => figures)),
  );
  const column = (key: string) => runs.map(({ figures }) => figures[key]);
  printTable(
    Object.keys(means[0]).map((key) => ({
      figure: key,
      ...Object.fromEntries(GENERATORS.map((model, index) => [model, means[index][key]])),
      // Distances change sign, so that a positive correlation always means a useful metric.
      'correlation with AUC':
        (METRICS[key as MetricKey]?.better === 'lower' ? -1 : 1) * correlation(column(key), column('auc')),
    })),
  );
}

/** ADS-GAN's λ pushes each row away from the real row that it starts from. */
export async function privacyWeight(options: BenchOptions): Promise<void> {
  const { synthesise, score } = await covid(options);
  const rows = [];
  for (const lambda of [0, 0.06, 0.25, 1, 4, 16])
    rows.push({ λ: lambda, ...(await score(await synthesise('adsgan', 0, { lambda }), [...THREE, 'copiedShare'])) });
  printTable(rows);
  writeLineChart('privacy-weight.svg', rows, 'λ', [...THREE, 'auc']);
}

export async function auditing(options: BenchOptions): Promise<void> {
  const { real, synthesise, score } = await covid(options);
  const drawn = await synthesise('adsgan', 0, undefined, 4 * real.rowCount);
  const row = async (name: string, kept: Table) => ({
    audit: name,
    '% kept': (100 * kept.rowCount) / drawn.rowCount,
    ...(await score(drawRows(kept, real.rowCount, new Random(name)), [
      ...THREE,
      'precision',
      'copiedShare',
      'shapeError',
    ])),
  });
  const rows = [await row('none', drawn)];
  for (const rule of ['calibrated', 'paper'] as const)
    rows.push(await row(rule, (await audit(real, drawn, { rule, threads: options.threads })).kept));
  printTable(rows);
}

/** Each digit from 1 to 9 is replaced by a 0 with some probability. No image is used twice. */
export async function modeDropping({ data, threads }: BenchOptions): Promise<void> {
  const random = new Random('digits');
  const images = drawRows(await readTable(join(data, 'mnist', 'mnist10k.csv.gz')), 10_000, random);
  const [real, rest] = split(images, 1500);
  const [zeros, others] = [true, false].map((wanted) =>
    rowsWhere(rest, 'label', (label) => (label === '0') === wanted),
  );
  const withoutLabel = (table: Table) => new Table(table.columns.filter(({ name }) => name !== 'label'));
  const rows = [];
  for (const dropped of [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1]) {
    const kept = Math.round(0.9 * (1 - dropped) * zeros.rowCount);
    const synthetic = withoutLabel(Table.concat([split(zeros, zeros.rowCount - kept)[0], split(others, kept)[0]]));
    const measure = (embedding: EmbeddingName) =>
      evaluate(withoutLabel(real), synthetic, { vectors: true, embedding, threads });
    rows.push({
      'share of digits 1–9 dropped': dropped,
      ...figuresOf(await measure('plain'), ['alphaPrecision', 'betaRecall', 'precision', 'recall', 'coverage']),
      ...oneClassFigures(await measure('one-class')),
    });
  }
  printTable(rows);
  writeLineChart('mode-dropping.svg', rows, 'share of digits 1–9 dropped', [
    'alphaPrecision',
    'betaRecall',
    'precision',
    'recall',
  ]);
}

/** The winner of the Hide-and-Seek challenge released the real series with noise added. */
export async function noisyCopies({ data, threads }: BenchOptions): Promise<void> {
  const [real, fresh] = await Promise.all(
    ['train', 'test'].map((part) => readTable(join(data, 'series', `${part}.csv.gz`))),
  );
  const channels = real.names.filter((name) => /^c\d+$/.test(name));
  const noisy = [0.1, 0.3, 1].map(
    (size) => [`training series, noise ${size} sd`, addNoise(real, channels, size, new Random(size))] as const,
  );
  const rows = [];
  for (const [name, synthetic] of [['test series', fresh] as const, ...noisy]) {
    const evaluation = await evaluate(real, synthetic, { series: { id: 'id', time: 'time' }, threads });
    rows.push({ table: name, ...figuresOf(evaluation, [...THREE, 'precision', 'recall', 'copiedShare']) });
  }
  printTable(rows);
}

/** Four fifths of the patients train the generators. `auc` is that of logistic regression for death, on the rest. */
async function covid({ data, threads, effort }: BenchOptions) {
  const all = await readTable(join(data, 'covid', 'covid.csv.gz'));
  const [real, holdout] = split(drawRows(all, all.rowCount, new Random('covid')), Math.round(0.8 * all.rowCount));
  return {
    real,
    async synthesise(model: (typeof GENERATORS)[number], seed: number, settings?: { lambda: number }, rows?: number) {
      return (await fit(real, { model, seed, settings, effort, threads })).sample({ rows, seed, threads, real });
    },
    async score(synthetic: Table, keys: readonly MetricKey[]): Promise<Figures> {
      const evaluation = await evaluate(real, synthetic, { holdout, target: 'is_dead', threads });
      const linear = evaluation.utility?.scores.find(({ model, measure }) => model === 'linear' && measure === 'auc');
      return { auc: linear?.score.value ?? Number.NaN, ...figuresOf(evaluation, keys) };
    },
  };
}

function figuresOf({ metrics }: Evaluation, keys: readonly MetricKey[]): Figures {
  return Object.fromEntries(keys.map((key) => [key, metrics[key].value ?? Number.NaN]));
}

function oneClassFigures(evaluation: Evaluation): Figures {
  const { alphaPrecision, betaRecall } = figuresOf(evaluation, THREE);
  return { 'alphaPrecision, one-class': alphaPrecision, 'betaRecall, one-class': betaRecall };
}

function split(table: Table, first: number): Table[] {
  const rows = indices(table.rowCount);
  return [table.take(rows.subarray(0, first)), table.take(rows.subarray(first))];
}

function correlation(a: readonly number[], b: readonly number[]): number {
  const covariance = (variance(a.map((value, i) => value + b[i])) - variance(a) - variance(b)) / 2;
  return covariance / Math.sqrt(variance(a) * variance(b));
}
