import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Domain } from '../../src/encode/domain.js';
import { denoiser } from '../../src/encode/private/denoise.js';
import { type NumberFacts, privatePieces, roundsFor } from '../../src/encode/private/numbers.js';
import { cellsLike, outliner } from '../../src/encode/private/outline.js';
import { reweigh } from '../../src/encode/private/reweigh.js';
import { privateSchema, withPublicRules } from '../../src/encode/private/schema.js';
import type { Piece } from '../../src/encode/tails.js';
import { countCodes, indices, mean, sum } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { schemaShape } from '../../src/schema/schema.js';
import { toTable } from '../../src/table/rows.js';
import { Noiseless, SeededAccountant, shareOf } from './support.js';

const ROWS = 3000;
const random = new Random('cells');
const digits = (count: number) => Array.from({ length: count }, () => random.integer(10)).join('');
const moment = () => new Date(1.6e12 + 1000 * random.integer(1e8)).toISOString();
const word = () => Array.from({ length: 6 }, () => 'abcdefghijklmnop'[random.integer(16)]).join('');

describe('private inference', () => {
  it.each<[string, () => string, object]>([
    ['amount', () => `${1 + random.integer(900)},${digits(2)}`, { kind: 'decimal', decimalMark: ',', decimals: 2 }],
    ['salary', () => `$${10 + random.integer(80)},${digits(3)}`, { kind: 'integer', groupMark: ',', positive: '$#' }],
    ['share', () => `${random.integer(100)}.${digits(1)}%`, { kind: 'decimal', positive: '#%', decimals: 1 }],
    ['change', () => String(random.integer(20_000) - 10_000), { kind: 'integer' }],
    ['ratio', () => String(random.uniform()), { kind: 'decimal' }],
    ['day', () => moment().slice(0, 10), { kind: 'date', format: 'YYYY-MM-DD' }],
    ['packed', () => moment().slice(0, 10).replaceAll('-', ''), { kind: 'date', format: 'YYYYMMDD' }],
    ['us', () => new Date(moment()).toLocaleDateString('en-US'), { kind: 'date', format: 'M/D/YYYY' }],
    ['at', () => moment().replace('.000', ''), { kind: 'timestamp', format: 'YYYY-MM-DDTHH:mm:ssZ' }],
    ['clock', () => moment().slice(11, 16), { kind: 'time', format: 'HH:mm' }],
    ['account', () => `0${digits(9)}`, { kind: 'identifier' }],
    ['surname', word, { kind: 'personal', detail: 'lastName' }],
    ['remark', () => Array.from({ length: 9 }, word).join(' '), { kind: 'text' }],
    ['town', word, { kind: 'category', categories: [] }],
  ])('understands %s', async (name, cell, expected) => {
    const table = toTable(Array.from({ length: ROWS }, () => ({ [name]: cell() })));
    const privacy = { accountant: new SeededAccountant(1, 1e-6), people: ROWS, task: {} };
    const [column] = (await privateSchema(table, {}, privacy)).columns;
    expect(column).toMatchObject(expected);
    expect(column).not.toHaveProperty('firstMonth');
  });

  it('finds the format that a public schema leaves out', async () => {
    const table = toTable(
      Array.from({ length: ROWS }, () => ({ day: new Date(moment()).toLocaleDateString('en-GB') })),
    );
    const privacy = { accountant: new SeededAccountant(1, 1e-6), people: ROWS, task: {} };
    const { columns } = await privateSchema(
      table,
      { columns: [{ name: 'day', kind: 'date', range: [0, 3e4] }] },
      privacy,
    );
    expect(columns[0]).toMatchObject({ format: 'DD/MM/YYYY', range: [0, 3e4] });
  });

  it('can make up cells for the outline of any text', () => {
    const unit = fc.constantFrom(...'0123456789012.,-:/ eETaZ$%#[]{}\\é'.split(''));
    const outlineOf = outliner();
    const property = fc.property(fc.string({ unit, minLength: 1, maxLength: 14 }), (text) => {
      expect(cellsLike(outlineOf(text), random)(3)).not.toBe('');
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });
});

describe('private histograms', () => {
  const whole = { precision: { decimals: 0 }, points: [] };
  const piecesOf = (facts: NumberFacts, values: number[], noise = 20) => {
    let releases = 0;
    const pieces = privatePieces(facts, noise, (cellOf, size) => {
      releases++;
      return countCodes(values.map(cellOf), size).map((count) => count + noise * random.normal());
    });
    expect(releases).toBe(roundsFor(facts));
    expect(pieces.every(({ low, high }, i) => low <= high && (i === 0 || pieces[i - 1].high <= low))).toBe(true);
    return pieces;
  };

  it('find a heap that nobody listed, and leave no holes around it', () => {
    const values = Array.from({ length: 10_000 }, (_, row) => (row < 250 ? 7298 : 2048 + random.integer(14_336)));
    const pieces = piecesOf({ ...whole, range: [0, 1e5] }, values);
    expect(pieces.find(({ low, high }) => low === 7298 && high === 7298)?.weight).toBeCloseTo(250, -2.2);
    const held = (value: number) => pieces.some(({ low, high }) => value >= low && value <= high);
    expect(shareOf(values, held)).toBeGreaterThan(0.99);
  });

  it('put next to nobody far from all values, however wide the range', () => {
    for (const range of [[0, 1e7] as const, undefined]) {
      for (let trial = 0; trial < 3; trial++) {
        const values = Array.from({ length: 2000 }, (_, row) => (row % 4 ? 100 + random.integer(400) : 999_999));
        const far = piecesOf({ ...whole, range }, values).filter(({ low, high }) => high > 4000 && low < 250_000);
        expect(sum(far.map(({ weight }) => weight))).toBeLessThan(10);
      }
    }
  });

  it('stop at a sharp edge, and leave the gaps between round numbers empty', () => {
    const strays = (draw: () => number, isStray: (piece: { low: number; high: number }) => boolean) => {
      const pieces = piecesOf({ ...whole, range: [0, 120] }, Array.from({ length: 3000 }, draw));
      return sum(pieces.filter(isStray).map(({ weight }) => weight));
    };
    expect(
      strays(
        () => 18 + random.integer(60),
        ({ low }) => low < 16 || low > 80,
      ),
    ).toBeLessThan(130);
    expect(
      strays(
        () => 10 * random.integer(10),
        ({ low }) => low % 10 !== 0,
      ),
    ).toBeLessThan(130);
  });

  it('keep the share of round numbers, though each is too light to be seen', () => {
    const roundShare = (share: number) => {
      const draw = () => (random.uniform() < share ? 100 * (11 + random.integer(70)) : 1024 + random.integer(7168));
      const pieces = piecesOf({ ...whole, range: [0, 8191] }, Array.from({ length: 3000 }, draw));
      const round = pieces.filter(({ low, high }) => low === high && low % 100 === 0);
      return sum(round.map(({ weight }) => weight)) / 3000;
    };
    expect(Math.abs(roundShare(0.7) - 0.7)).toBeLessThan(0.15);
    expect(roundShare(0)).toBeLessThan(0.05);
  });

  it('leave no holes among few people, and put next to none of them far out', () => {
    const ages = Array.from({ length: 700 }, () => 20 + random.integer(43));
    const trials = Array.from({ length: 10 }, () => piecesOf({ ...whole, range: [0, 1e4], points: [30, 40] }, ages));
    const isHeld = (age: number) => (pieces: Piece[]) => pieces.some(({ low, high }) => age >= low && age <= high);
    expect(mean(ages.map((age) => shareOf(trials, isHeld(age))))).toBeGreaterThan(0.98);
    expect(sum(trials.flat().map(({ low, weight }) => (low > 200 ? weight : 0))) / 7000).toBeLessThan(0.01);
  });

  it('make no heap of one person’s number, however slight the noise', () => {
    const values = Array.from({ length: 300 }, (_, row) => 1025 + 7 * row);
    const exact = piecesOf({ ...whole, range: [0, 4095] }, values, 0.01).filter(({ low, high }) => low === high);
    expect(sum(exact.map(({ weight }) => weight))).toBeLessThan(10);
  });

  it('give numbers even where noise drowns every cell', () => {
    const faint = (_: unknown, size: number) => new Float64Array(size).fill(1);
    expect(privatePieces({ ...whole, range: [1, 99] }, 20, faint)).not.toEqual([]);
  });

  it('are corrected by ranks, with vectors that no clipping cuts', () => {
    const lows = Float64Array.from(indices(40));
    const weights = lows.map((low) => 25 + (low < 20 ? 8 : -8));
    const data = { name: 'x', kind: 'number' as const, precision: {}, labels: [], withheld: 0 };
    const domain = new Domain({ ...data, lows, highs: lows.map((low) => low + 0.99), weights });
    const feature = { domain, values: Float64Array.from(indices(1000), (row) => (row % 40) + 0.5) };
    const { deviation, release } = new Noiseless(10, 1e-6).sums('ranks', 1, 1);
    const [corrected] = reweigh([feature, feature], 20, {
      deviation,
      release(input) {
        for (const vector of input.vectorsOf(indices(40))) expect(Math.hypot(...vector)).toBeCloseTo(1, 9);
        return release(input);
      },
    });
    // The lower half had 160 people too many.
    for (const piece of indices(41)) expect(Math.abs(corrected.masses[piece] - 25 * piece)).toBeLessThan(12);
  });

  it('tell labels that nobody holds from rare ones by how the others look', () => {
    const around = (count: number) => Array.from({ length: 200 }, () => count + 20 * random.normal());
    expect(denoiser(around(0), 20)(25)).toBeLessThan(8);
    expect(denoiser(around(40), 20)(5)).toBeGreaterThan(28);
    expect(denoiser(around(0), 20)(500)).toBe(500);
  });

  it.each<[string, NumberFacts, () => number]>([
    ['years', whole, () => 2010 + random.integer(5)],
    ['latitudes', { precision: {}, points: [] }, () => -40.7 + 0.1 * random.normal()],
    ['tiny numbers', { precision: { significantDigits: 3 }, points: [] }, () => 1e-5 * (1 + random.uniform())],
    ['a long tail', { ...whole, range: [1, 1e6] }, () => Math.ceil(Math.exp(7 + random.normal()))],
    ['unlisted zeros', { precision: {}, points: [], range: [0, 9] }, () => Math.max(90 * random.uniform() - 81, 0)],
    ['a point mass', { precision: {}, points: [2.5] }, () => (random.uniform() < 0.6 ? 2.5 : 5 * random.uniform())],
    ['ages', { ...whole, range: [0, 120] }, () => 18 + random.integer(60)],
  ])('follow %s', (_, facts, draw) => {
    const values = Array.from({ length: 10_000 }, draw);
    const pieces = piecesOf(facts, values);
    const total = sum(pieces.map(({ weight }) => weight));
    const sorted = values.toSorted((a, b) => a - b);
    for (const rank of [0.1, 0.3, 0.5, 0.7, 0.9]) {
      const cut = sorted[rank * sorted.length];
      const part = ({ low, high }: (typeof pieces)[number]) =>
        high <= cut ? 1 : Math.max((cut - low) / (high - low), 0);
      const below = sum(pieces.map((piece) => piece.weight * part(piece))) / total;
      expect(Math.abs(below - shareOf(values, (value) => value <= cut))).toBeLessThan(0.03);
    }
  });
});

describe('public rules', () => {
  const schemaWith = (steps: string[]) =>
    schemaShape.parse({
      version: 1,
      columns: [
        { name: 'level', kind: 'category' },
        { name: 'step', kind: 'integer' },
      ],
      rules: [
        {
          kind: 'lookup',
          column: 'step',
          from: 'level',
          oneToOne: true,
          derived: true,
          pairs: steps.map((step) => [`L${step}`, step]),
        },
      ],
    });

  it('have a scale learned in place of its labels, unless it has gaps', () => {
    const scale = withPublicRules(schemaWith(['2', '1', '3']));
    expect(scale.rules[0]).toMatchObject({
      column: 'level',
      from: 'step',
      pairs: expect.arrayContaining([['2', 'L2']]),
    });
    expect(scale.columns[1].range).toEqual([1, 3]);
    expect(withPublicRules(schemaWith(['10', '20'])).rules[0]).toMatchObject({ column: 'step' });
  });
});
