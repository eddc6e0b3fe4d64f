import { fit } from '../src/api/fit.js';
import { inspect } from '../src/api/inspect.js';
import { Domain } from '../src/encode/domain.js';
import { codesOf } from '../src/generators/binned/columns.js';
import { MaskedLoss } from '../src/generators/binned/loss.js';
import { networkOf, type State } from '../src/generators/binned/network.js';
import { readTable } from '../src/io/read.js';
import { sum } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';
import type { ModelContents } from '../src/model/contents.js';
import { fitContents } from '../src/model/fit.js';
import { compile } from '../src/nn/program.js';
import { Accountant } from '../src/privacy/accountant.js';
import type { SchemaInput } from '../src/schema/schema.js';
import { toTable } from '../src/table/rows.js';
import { type BenchOptions, dataSet, type Figures, judge, meanFigures, printTable, timed } from './support.js';

const DELTA = 1e-6;
const AUDIT = { epsilon: 1, rows: 500, fitsPerSeed: 80, settings: { steps: 10, batch: 250 } };
const COLUMNS = ['a', 'b', 'c', 'd'];
const PLANTED = 'planted';

/** Quality at several values of epsilon, then an audit of the guarantee. */
export async function run(options: BenchOptions): Promise<void> {
  for (const name of options.tables ?? ['adult', 'magic', 'shoppers']) {
    const rows = [];
    for (const epsilon of [0.5, 1, 3, 10])
      rows.push({ table: name, epsilon, ...(await quality(options, name, epsilon)) });
    printTable(rows);
  }
  printTable(await audit(options));
}

/** A schema made from the test rows stands in for public knowledge. */
export async function quality(options: BenchOptions, name: string, epsilon: number): Promise<Figures> {
  const { threads, effort } = options;
  const { folder, train, test } = dataSet(options.data, name);
  const { schema: publicSchema } = await inspect(await readTable(test), { threads });
  const table = await readTable(train);
  const runs: Figures[] = [];
  for (let seed = 0; seed < options.seeds; seed++) {
    const { result, seconds } = await timed(() => fit(table, { epsilon, delta: DELTA, publicSchema, threads, effort }));
    const synthetic = await result.sample({ rows: table.rowCount, seed, threads });
    const { shape, trend, mleGap, detection, membership } = await judge(options, folder, synthetic);
    runs.push({ shape, trend, mleGap, detection, membership, seconds });
  }
  return meanFigures(runs);
}

class Noiseless extends Accountant {
  protected override countNoise(): number {
    return 0;
  }

  protected override gradientNoise(size: number): Float32Array {
    return new Float32Array(size);
  }
}

/**
 * Fits many models with and without one planted row, and tries to tell which is which from the model alone. It is the
 * worst case: every other cell is a word that the schema does not list, so no other row adds to a count or a gradient.
 */
export async function audit({ seeds, threads }: BenchOptions): Promise<Record<string, unknown>[]> {
  const rowOf = (cell: string) => Object.fromEntries(COLUMNS.map((name) => [name, cell]));
  const others = Array.from({ length: AUDIT.rows }, () => rowOf('unlisted'));
  const tables = [toTable(others), toTable([...others, rowOf(PLANTED)])];
  const publicSchema: SchemaInput = {
    columns: COLUMNS.map((name) => ({ name, kind: 'integer', range: [0, 0], categories: [PLANTED, 'x', 'y', 'z'] })),
  };
  const results = [];
  for (const [noise, Source] of Object.entries({ on: Accountant, off: Noiseless })) {
    const scores = { counts: tables.map((): number[] => []), network: tables.map((): number[] => []) };
    for (let i = 0; i < AUDIT.fitsPerSeed * seeds; i++) {
      for (const [side, table] of tables.entries()) {
        const options = { publicSchema, settings: AUDIT.settings, threads };
        const contents = await fitContents(
          table,
          { ...options, epsilon: AUDIT.epsilon },
          new Source(AUDIT.epsilon, DELTA),
        );
        const domains = contents.domains.map((data) => new Domain(data));
        scores.counts[side].push(sum(domains.map((domain) => domain.data.weights[plantedPiece(domain)])));
        scores.network[side].push(await learnedOfPlanted(contents, domains));
      }
    }
    for (const [attack, [without, withRow]] of Object.entries(scores)) {
      results.push({ noise, attack, fits: 2 * without.length, allowed: AUDIT.epsilon, ...leakage(without, withRow) });
    }
  }
  return results;
}

function plantedPiece({ data, numberPieces }: Domain): number {
  return numberPieces + data.labels.indexOf(PLANTED);
}

/** How much lower the planted row's loss is than the stored counts alone would make it. */
async function learnedOfPlanted({ generator }: ModelContents, domains: readonly Domain[]): Promise<number> {
  const network = networkOf(generator.state as State, domains);
  const loss = new MaskedLoss(network, 64);
  const positions = domains.map((domain) => new Float64Array(loss.rows).fill(plantedPiece(domain)));
  const madeUp = domains.map(() => new Uint32Array(0));
  const feeds = loss.batch(codesOf(network.columns, { positions, madeUp }), new Random('masks'));
  const program = await compile({ inputs: loss.inputs, outputs: { loss: loss.perRow.mean() } }, { threads: 1 });
  const [trained] = (await program.run(feeds)).loss;
  for (const variable of Object.values(network.tokenHead)) variable.value = new Float32Array(variable.value.length);
  const [untrained] = (await program.run(feeds)).loss;
  await program.release();
  return untrained - trained;
}

/** The epsilon that an attack proves with 95% confidence. A quarter of the fits choose its threshold, and the rest test it. */
function leakage(without: readonly number[], withRow: readonly number[]) {
  const split = Math.floor(without.length / 4);
  const above = (scores: readonly number[], threshold: number) => scores.filter((score) => score > threshold).length;
  const [trialWithout, trialWith] = [without.slice(0, split), withRow.slice(0, split)];
  const lead = (threshold: number) => above(trialWith, threshold) - above(trialWithout, threshold);
  const threshold = [...trialWithout, ...trialWith].reduce((best, score) => (lead(score) > lead(best) ? score : best));
  const fits = without.length - split;
  const [hits, falseAlarms] = [withRow, without].map((scores) => above(scores.slice(split), threshold));
  const [missRate, alarmRate] = [highestRate(fits - hits, fits), highestRate(falseAlarms, fits)];
  const ratios = [(1 - missRate - DELTA) / alarmRate, (1 - alarmRate - DELTA) / missRate];
  return { hits: hits / fits, falseAlarms: falseAlarms / fits, proven: Math.log(Math.max(1, ...ratios)) };
}

/** The Clopper-Pearson bound: the rate at which so few events have a chance of 2.5%. */
function highestRate(events: number, trials: number): number {
  let [low, high] = [events / trials, 1];
  while (high - low > 1e-9) {
    const rate = (low + high) / 2;
    let chance = 0;
    for (let k = 0, logTerm = trials * Math.log1p(-rate); k <= events; k++) {
      chance += Math.exp(logTerm);
      logTerm += Math.log(((trials - k) * rate) / ((k + 1) * (1 - rate)));
    }
    [low, high] = chance > 0.025 ? [rate, high] : [low, rate];
  }
  return high;
}
