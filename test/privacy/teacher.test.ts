import { describe, expect, it } from 'vitest';
import { Model } from '../../src/api/model.js';
import { Domain } from '../../src/encode/domain.js';
import { cutColumn } from '../../src/generators/binned/columns.js';
import { Conditional } from '../../src/generators/binned/private/conditional.js';
import { curvesOf } from '../../src/generators/binned/private/curves.js';
import { pairLinks } from '../../src/generators/binned/private/links.js';
import { screen } from '../../src/generators/binned/private/screening.js';
import { indices, mean, variance } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { fitContents } from '../../src/model/fit.js';
import type { Releases } from '../../src/privacy/accountant.js';
import { toTable } from '../../src/table/rows.js';
import { patients, SeededAccountant, shareOf } from './support.js';

const threads = 1;

/** Notes what it releases, or else releases what another one did. It also keeps each person's vectors. */
class Replaying extends SeededAccountant {
  readonly released: unknown[] = [];
  readonly vectors: number[][][] = [];

  constructor(private readonly script?: unknown[]) {
    super(10, 1e-6);
  }

  override counts(...terms: Parameters<SeededAccountant['counts']>) {
    return this.replayed(super.counts(...terms));
  }

  override keyCounts(...terms: Parameters<SeededAccountant['keyCounts']>) {
    return this.replayed(super.keyCounts(...terms));
  }

  override sums(...terms: Parameters<SeededAccountant['sums']>) {
    const { deviation, release } = this.replayed(super.sums(...terms));
    return {
      deviation,
      release: (input: Parameters<typeof release>[0]) => {
        this.vectors.push(Array.from(input.vectorsOf(indices(input.people)), (vector) => [...vector]));
        return release(input);
      },
    };
  }

  private replayed<Input, Output>({ deviation, release }: Releases<Input, Output>): Releases<Input, Output> {
    return {
      deviation,
      release: (input) => {
        const output = this.script ? (this.script[this.released.length] as Output) : release(input);
        this.released.push(structuredClone(output));
        return output;
      },
    };
  }
}

describe('a private fit', () => {
  const rows = patients(600).map(({ age, smoker, state }) => ({ age, smoker, state }));
  const fitted = (table: object[], accountant: Replaying, entity?: string) =>
    fitContents(
      toTable(table),
      { epsilon: 10, effort: 'quick', threads, entity, settings: { steps: 2, batch: 50 } },
      accountant,
    );

  it('depends on the rows through the releases alone, and each person’s vector on no other row', async () => {
    const original = new Replaying();
    const contents = await fitted(rows, original);
    const stranger = { age: '777', smoker: 'pipe', state: '' };
    const replay = new Replaying(original.released);
    expect(await fitted([stranger, ...rows.slice(0, 40)], replay)).toEqual(contents);
    expect(replay.vectors).toHaveLength(5);
    expect(replay.vectors.map((round) => round.slice(1))).toEqual(original.vectors.map((round) => round.slice(0, 40)));
  });

  it('sums one vector for a person with many rows', async () => {
    const accountant = new Replaying();
    await fitted(
      rows.map((row, i) => ({ who: `p${Math.min(i, 299)}`, ...row })),
      accountant,
      'who',
    );
    expect(accountant.vectors.map(({ length }) => length)).toEqual(Array(5).fill(300));
  });

  it('keeps a tight correlation, a bend and an interaction, and invents none', async () => {
    const random = new Random('relations');
    const table = Array.from({ length: 4000 }, () => {
      const [x, y, sign] = [random.normal(), random.normal(), random.uniform() < 0.5 ? -1 : 1];
      const close = 0.95 * x + 0.312 * random.normal();
      const bent = x * x + 0.5 * random.normal();
      return { sign, x, y, close, bent, crossed: (0.6 + sign) * y + sign + 0.5 * random.normal() };
    });
    const names = Object.keys(table[0]);
    const columns = names.map((name) => ({ name, kind: 'decimal' as const, decimals: 3, range: [-16, 16] }));
    const options = {
      epsilon: 3,
      effort: 'quick' as const,
      threads,
      publicSchema: { columns },
      settings: { steps: 250, batch: 64, width: 32, blocks: 1 },
    };
    const model = new Model(await fitContents(toTable(table), options, new SeededAccountant(3, 1e-6)));
    const sample = await model.sample({ threads, seed: 1 });
    const [sign, x, y, close, bent, crossed] = names.map((name) => sample.cells(name).map(Number));
    const correlation = (a: number[], b: number[]) =>
      (mean(a.map((value, i) => value * b[i])) - mean(a) * mean(b)) / Math.sqrt(variance(a) * variance(b));
    const times = (a: number[], b: number[]) => a.map((value, i) => value * b[i]);
    expect(correlation(x, close)).toBeCloseTo(0.95, 1);
    expect(correlation(times(x, x), bent)).toBeGreaterThan(0.75);
    expect(correlation(times(sign, y), crossed)).toBeGreaterThan(0.45);
    expect(Math.abs(correlation(x, y))).toBeLessThan(0.06);
  });
});

describe('the screening of a wide table', () => {
  it('keeps a far pair that is related, and otherwise near ones', () => {
    const [count, people, random] = [30, 1500, new Random('flags')];
    const accountant = new SeededAccountant(3, 1e-6);
    const empty = new Float64Array(0);
    const flag = { name: '', kind: 'category' as const, precision: {}, lows: empty, highs: empty, withheld: 0 };
    const domain = new Domain({ ...flag, labels: ['a', 'b'], weights: Float64Array.of(1, 1) });
    const conditionals = Array.from(indices(count), (index) => {
      const column = cutColumn(domain, 2, 2);
      return new Conditional(column, curvesOf(column, index));
    });
    const positions = conditionals.map(() => Float64Array.from({ length: people }, () => random.integer(2)));
    positions[27] = positions[2].map((cell) => (random.uniform() < 0.25 ? 1 - cell : cell));
    const kept = screen(
      { domains: [], positions, madeUp: positions.map(() => indices(0)) },
      conditionals,
      pairLinks(conditionals, indices(count), count),
      { most: 30, read: people },
      { accountant, people, contributors: { count: people, rowOf: (row) => row }, effort: 'quick', task: {} },
    );
    const distances = kept.map(({ conditional, predictors }) => {
      return conditional.curves[0].column - predictors[0].factors[0].column;
    });
    expect(distances).toHaveLength(30);
    expect(distances).toContain(25);
    expect(shareOf(distances, (distance) => distance <= 3)).toBeGreaterThan(0.5);
    expect(accountant.ledger([]).entries).toMatchObject([{ mechanism: 'sums', rate: 1 }]);
  });
});
