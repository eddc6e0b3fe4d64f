import { join } from 'node:path';
import { fit } from '../src/api/fit.js';
import { inspect } from '../src/api/inspect.js';
import { Domain } from '../src/encode/domain.js';
import { readTable } from '../src/io/read.js';
import { indices, mean, sum, variance } from '../src/math/arrays.js';
import { dot } from '../src/math/lbfgs.js';
import { Random } from '../src/math/random.js';
import { fitContents } from '../src/model/fit.js';
import { Accountant, type Summer } from '../src/privacy/accountant.js';
import type { SchemaInput } from '../src/schema/schema.js';
import { toTable } from '../src/table/rows.js';
import type { Table } from '../src/table/table.js';
import {
  type BenchOptions,
  dataSet,
  type Figures,
  judge,
  meanFigures,
  printTable,
  resultPath,
  rival,
  timed,
} from './support.js';

const DELTA = 1e-6;
const SMALL = ['births', 'cards', 'credit', 'houses', 'mortgages', 'rotterdam'];
const TABLES = ['adult', 'magic', 'shoppers', ...SMALL.map((name) => `small/${name}`)];
const WIDE = { epsilon: 5, rows: 5000, columns: 200, correlation: 0.9 };
const AUDIT = { epsilon: 1, rows: 500, fitsPerSeed: 80, settings: { steps: 1, batch: 8, width: 8, blocks: 0 } };
const COLUMNS = ['a', 'b', 'c', 'd'];
const PLANTED = 'planted';

/**
 * Quality at an epsilon of 1, or of 3 for the small tables, then on a wide table, then an audit of the guarantee.
 * `--models` may name `aim`, `aim-even` and `mst`, which `--torch-python` must then have from smartnoise-synth.
 */
export async function run(options: BenchOptions): Promise<void> {
  const rows = [];
  for (const table of options.tables ?? TABLES) {
    const epsilon = table.startsWith('small/') ? 3 : 1;
    for (const model of options.models ?? ['tabdiff-binned']) {
      const figures = await (model === 'tabdiff-binned'
        ? quality(options, table, epsilon)
        : rivalQuality(options, table, epsilon, model));
      rows.push({ table, epsilon, model, ...figures });
    }
  }
  printTable(rows);
  printTable(await wide(options));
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
    runs.push({ ...shown(await judge(options, folder, synthetic)), seconds });
  }
  return meanFigures(runs);
}

async function rivalQuality(options: BenchOptions, name: string, epsilon: number, method: string): Promise<Figures> {
  const [folder, synthetic] = [join(options.data, name), resultPath(`private-${method}.csv`)];
  const { seconds } = rival(options.torchPython, 'private.py', method, folder, epsilon, DELTA, synthetic);
  return { ...shown(await judge(options, folder, synthetic)), seconds };
}

function shown({ shape, trend, mleGap, detection, membership }: Figures): Figures {
  return { shape, trend, mleGap, detection, membership };
}

/** A made-up table in which each column is tied to one other, half the table away. A fifth of the columns are flags. */
export async function wide({ threads, effort }: BenchOptions): Promise<Record<string, unknown>[]> {
  const random = new Random('wide');
  const half = WIDE.columns / 2;
  const names = Array.from(indices(WIDE.columns), (place) => `c${place}`);
  const isFlag = (place: number) => place % 5 === 0;
  const real = toTable(
    Array.from({ length: WIDE.rows }, () => {
      const first = [...random.normals(half)];
      const second = first.map((x) => WIDE.correlation * x + Math.sqrt(1 - WIDE.correlation ** 2) * random.normal());
      const cells = [...first, ...second].map((x, place) => (isFlag(place) ? String(Number(x > 0)) : x.toFixed(2)));
      return Object.fromEntries(names.map((name, place) => [name, cells[place]]));
    }),
  );
  const publicSchema: SchemaInput = {
    columns: names.map((name, place) =>
      isFlag(place)
        ? { name, kind: 'category', categories: ['0', '1'] }
        : { name, kind: 'decimal', decimals: 2, range: [-5, 5] },
    ),
  };
  const { result, seconds } = await timed(() => fit(real, { epsilon: WIDE.epsilon, publicSchema, threads, effort }));
  const synthetic = await result.sample({ rows: 2000, seed: 0, threads });
  const correlationAt = (table: Table, place: number) => {
    const [a, b] = [place, place + half].map((at) => Float64Array.from(table.cells(names[at]), Number));
    return (dot(a, b) / a.length - mean(a) * mean(b)) / Math.sqrt(variance(a) * variance(b));
  };
  return [false, true].map((flags) => {
    const places = [...indices(half)].filter((place) => isFlag(place) === flags);
    const [truth, found] = [real, synthetic].map((table) => places.map((place) => correlationAt(table, place)));
    return { flags, real: mean(truth), synthetic: mean(found), weakest: Math.min(...found), seconds };
  });
}

/** Adds only a `share` of the noise that it records, and shows each noisy sum to an attacker. */
class Watched extends Accountant {
  /** The log-likelihood ratio of the sums, for two planted rows against one. No test is stronger. */
  evidence = 0;

  constructor(private readonly share: number) {
    super(AUDIT.epsilon, DELTA);
  }

  override sums(...terms: Parameters<Accountant['sums']>): Summer {
    const { deviation, release } = super.sums(...terms);
    return {
      deviation,
      release: (input) => {
        const sums = release(input);
        // Where the last number is the tally of clipping, every row adds to it.
        const [planted] = Array.from(input.vectorsOf(Uint32Array.of(0)), (vector) => vector.slice(0, -1));
        this.evidence += (dot(planted, sums) - 1.5 * dot(planted, planted)) / deviation ** 2;
        return sums;
      },
    };
  }

  protected override noise(deviation: number): number {
    return this.share > 0 ? super.noise(this.share * deviation) : 0;
  }
}

/**
 * Fits many models with one planted row and with two, and tries to tell which is which. It is the worst case: every
 * other cell is a word that the schema does not list, so no other row adds to a count or a sum that the attacks read.
 */
export async function audit({ seeds, threads }: BenchOptions): Promise<Record<string, unknown>[]> {
  const rowsOf = (cell: string, number: string, length: number) =>
    Array.from({ length }, () => ({ ...Object.fromEntries(COLUMNS.map((name) => [name, cell])), number }));
  const tables = [1, 2].map((planted) =>
    toTable([...rowsOf(PLANTED, '1', planted), ...rowsOf('unlisted', 'unlisted', AUDIT.rows)]),
  );
  const publicSchema: SchemaInput = {
    columns: [
      ...COLUMNS.map((name) => ({
        name,
        kind: 'integer' as const,
        range: [0, 0],
        categories: [PLANTED, 'x', 'y', 'z'],
      })),
      // Listed points are always kept, so that their ranks are released too.
      { name: 'number', kind: 'integer', range: [0, 1], pointMasses: [0, 1] },
    ],
  };
  const options = { epsilon: AUDIT.epsilon, publicSchema, settings: AUDIT.settings, threads };
  const results = [];
  for (const noise of [1, 0.05, 0]) {
    const scores = { counts: tables.map((): number[] => []), sums: tables.map((): number[] => []) };
    for (let i = 0; i < AUDIT.fitsPerSeed * seeds; i++) {
      for (const [side, table] of tables.entries()) {
        const accountant = new Watched(noise);
        const domains = (await fitContents(table, options, accountant)).domains.map((data) => new Domain(data));
        scores.counts[side].push(
          sum(domains.slice(0, COLUMNS.length).map((domain) => domain.data.weights[plantedPiece(domain)])),
        );
        scores.sums[side].push(accountant.evidence);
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
