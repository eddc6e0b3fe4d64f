import { describe, expect, it } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { fit } from '../../src/api/fit.js';
import { inspect } from '../../src/api/inspect.js';
import { synth } from '../../src/api/synth.js';
import { Random } from '../../src/math/random.js';
import { putTogether } from '../../src/schema/compound/compound.js';
import { inferWithParts } from '../../src/schema/compound/infer-compounds.js';
import { BRIEF, SEEDED, shareOf } from '../inputs/support.js';
import { tableOf, times } from './support.js';

const ROWS = 400;
const random = new Random(1);
const TAGS = 'blue eco gift green kids new red sale silk slim tall wool'.split(' ');
const pick = <Item>(...items: Item[]) => items[random.integer(items.length)];
const someTags = (fewest = 1) =>
  Array.from(random.choose(TAGS.length, fewest + random.integer(4)), (place) => TAGS[place]).sort();
const amount = () => (50 + 50 * random.uniform()).toFixed(1);
const noise = () => times(ROWS, () => random.normal().toFixed(3));

async function takenApart(cells: readonly string[]) {
  const { table, schema } = await inferWithParts(tableOf({ x: cells, noise: noise() }), {});
  const again = putTogether(table, schema.compounds, { seed: 1, firstRow: 0, rows: cells.length });
  return { parts: table.names.slice(2), schema, again };
}

function inZone(timeZone: string): string {
  const instant = new Date(Date.UTC(2021, 0, 1 + random.integer(1000), 12, random.integer(60)));
  const [day, time, offset] = instant.toLocaleString('sv', { timeZone, timeZoneName: 'longOffset' }).split(' ');
  return `${day}T${time}${offset.slice(3).replace('−', '-') || '+00:00'}`;
}

describe('cells that hold several values', () => {
  const flags = TAGS.map((tag) => `x[${tag}]`);
  const keyed = (...keys: string[]) => keys.map((key) => `x.${key}`);

  it.each<[string, () => string, string[]]>([
    ['tags', () => someTags().join(';'), flags],
    ['tags with commas', () => someTags().join(', '), flags],
    ['a JSON list', () => JSON.stringify(someTags(0)), flags],
    ['a Python list', () => `['${someTags().join("', '")}']`, flags],
    ['a PostgreSQL array', () => `{${someTags()}}`, flags],
    ['a point', () => `(${amount()}, ${amount()})`, ['x[1]', 'x[2]']],
    [
      'an object',
      () => JSON.stringify({ a: pick('007', 'say "hi"', ''), b: pick(1.5, null), c: pick(true, undefined) }),
      keyed('a', 'b', 'c'),
    ],
    ['a Python dictionary', () => `{'a': ${amount()}, 'b': ${pick('None', `"it's"`, "'no'")}}`, keyed('a', 'b')],
    [
      'objects in a list in an object',
      () => JSON.stringify({ rows: times(random.integer(3), () => ({ n: random.integer(900) })) }),
      keyed('rows', 'rows[1]', 'rows[2]', 'rows[1].n', 'rows[2].n'),
    ],
    ['two units', () => `${amount()} ${pick('kg', 'kg', 'lb')}`, ['x (lb)']],
    ['two currencies', () => pick(`$${amount()}`, `$${amount()}`, `${amount().replace('.', ',')} €`), ['x (€)']],
    ['three zones', () => inZone(pick('Europe/London', 'Europe/Berlin', 'Asia/Kolkata')), ['x (zone)']],
    ['places', () => `${pick(...TAGS)}${random.integer(30)}${pick('', ', UK', ', France')}`, []],
    ['thousands', () => Math.round(10 ** (2 + 5 * random.uniform())).toLocaleString('en'), []],
    ['a few labels', () => pick('yes', 'no', 'yes, no', 'no, yes'), []],
    ['one zone', () => inZone('Europe/Berlin'), []],
  ])('come apart and together again: %s', async (_, make, expected) => {
    const cells = times(ROWS, make);
    const { parts, again } = await takenApart(cells);
    expect(parts).toEqual(expected);
    expect([again.names, again.cells('x')]).toEqual([['x', 'noise'], cells]);
  });

  it('name no part after a person, or after what under five people have', async () => {
    const doctors = ['Okonjo', 'Lindqvist', 'Mahlangu', 'Zielinski', 'Achterberg', 'Brzezinski', 'Vantongeren'];
    const visits = times(ROWS, (row) => {
      const seenBy = Array.from(random.choose(doctors.length, 1 + (row % 3)), (place) => `Dr. ${doctors[place]}`);
      const patient = Math.floor(row / 10);
      const own = patient === 0 ? { transplant: 1 } : {};
      return JSON.stringify({ patient_id: `P${1000 + patient}`, seenBy, ...own, 'a.okonjo@clinic.example': 1 });
    });
    const model = await fit(tableOf({ visit: visits, noise: noise() }), BRIEF);
    const sampled = (await model.sample(SEEDED)).cells('visit');
    expect(model.schema.entity).toBe('visit.patient_id');
    expect(JSON.stringify([model.contents, sampled])).not.toMatch(/okonjo|Lindqvist|transplant|P10[0-3]\d\b/i);
    expect(new Set(sampled.flatMap((cell) => JSON.parse(cell ?? '').seenBy)).size).toBe(doctors.length);
  });
});

describe('a model of such cells', async () => {
  const sizes = times(ROWS, () => pick('S', 'M', 'L'));
  const offices = times(ROWS, () => pick('London', 'Berlin'));
  const columns = {
    details: sizes.map((size) => JSON.stringify({ size, box: { w: 5 + random.integer(35) } })),
    tags: times(ROWS, () => someTags().join(';')),
    mass: times(ROWS, () => pick(`${amount()} kg`, `${amount()} kg`, `1${amount()} lb`)),
    office: offices,
    seen: offices.map((office) => inZone(`Europe/${office}`)),
  };
  const real = tableOf(columns);
  const model = await fit(real, BRIEF);
  const sampled = await model.sample(SEEDED);
  const cells = (name: string) => sampled.cells(name) as string[];

  it('writes valid ones, in the columns of the real table', () => {
    expect(sampled.names).toEqual(real.names);
    expect(cells('details').filter((cell) => !/^\{"size":"[SML]","box":\{"w":\d\d?\}\}$/.test(cell))).toEqual([]);
    expect(cells('tags').filter((cell) => !new RegExp(`^(?:(?:${TAGS.join('|')})(?:;|$)){1,4}$`).test(cell))).toEqual(
      [],
    );
    expect(cells('mass').filter((cell) => !/^(?:\d\d\.\d kg|1\d\d\.\d lb)$/.test(cell))).toEqual([]);
    expect(shareOf(cells('mass'), (cell) => cell.endsWith('lb'))).toBeCloseTo(1 / 3, 1);
  });

  it('gives each office its own offset for the season', () => {
    const wrong = cells('seen').filter((cell, row) => {
      const local = new Date(cell).toLocaleString('sv', { timeZone: `Europe/${cells('office')[row]}` });
      return local.replace(' ', 'T') !== cell.slice(0, 19);
    });
    expect(wrong).toEqual([]);
  });

  it('meets conditions on parts', async () => {
    const rows = await model.sample({ ...SEEDED, rows: 50, where: ['details.size=M', 'tags[red]=1'] });
    expect(rows.cells('details').every((cell) => cell?.includes('"M"'))).toBe(true);
    expect(rows.cells('tags').every((cell) => cell?.includes('red'))).toBe(true);
  });

  it('balances, conditions on and predicts parts in one call', async () => {
    const asked = { where: 'tags[red]=1', balance: 'details.size', target: 'details.box.w' };
    const { synthetic, evaluation } = await synth(real, { ...BRIEF, ...asked, rows: 60 });
    expect(synthetic.cells('tags').every((cell) => cell?.includes('red'))).toBe(true);
    expect(synthetic.cells('details').filter((cell) => cell?.includes('"M"'))).toHaveLength(20);
    expect(evaluation.predictions.map(({ target }) => target)).toEqual(['details.box.w']);
    await expect(synth(real, { target: 'details.sise' })).rejects.toThrow('There is no column "details.sise"');
  });

  it('fills whole cells, and leaves the others as they are', async () => {
    const details = columns.details.map((cell, row) => ['', '{"size": "XL", "rare": 1}'][row] ?? cell);
    const filled = await model.impute(tableOf({ ...columns, details }), SEEDED);
    expect(filled.names).toEqual(real.names);
    expect(Object.keys(JSON.parse(filled.cells('details')[0] ?? ''))).toEqual(['size', 'box']);
    expect([filled.cells('details').slice(1), filled.cells('mass')]).toEqual([details.slice(1), columns.mass]);
  });

  it('can be fitted from its schema file, without a part or a whole column', async () => {
    const { schema } = await inspect(real);
    const other = await fit(real, { ...BRIEF, schema, drop: ['details.box', 'tags'] });
    const rows = await other.sample({ ...SEEDED, rows: 5 });
    expect(rows.names).toEqual(['details', 'mass', 'office', 'seen']);
    expect(rows.cells('details')[0]).toMatch(/^\{"size":"[SML]"\}$/);
    await expect(fit(real, { epsilon: 1, publicSchema: schema })).rejects.toThrow('this very table');
  });

  it('is judged by its parts', async () => {
    const evaluation = await evaluate(real, sampled, { seed: 1, threads: 1 });
    expect(JSON.stringify(evaluation)).toContain('details.box.w');
  });
});

describe('birth numbers', () => {
  const pad = (value: number) => String(value).padStart(2, '0');
  const numbers = (raise: () => number) =>
    times(
      ROWS,
      () => pad(30 + random.integer(60)) + pad(1 + random.integer(12) + raise()) + pad(1 + random.integer(28)),
    );

  it('are a date and a sex, and come back as they were', async () => {
    const cells = numbers(() => pick(0, 50));
    const { parts, schema, again } = await takenApart(cells);
    expect([schema.columns[0].kind, ...parts]).toEqual(['date', 'x (sex)']);
    expect(again.cells('x')).toEqual(cells);
  });

  it('are not any six digits, nor plain dates', async () => {
    expect((await takenApart(times(ROWS, () => String(100_000 + random.integer(900_000))))).parts).toEqual([]);
    expect((await takenApart(numbers(() => 0))).parts).toEqual([]);
  });
});
