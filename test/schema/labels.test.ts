import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { Random } from '../../src/math/random.js';
import { cellsOf, labelsOf, times, understand } from './support.js';

const cycle = (labels: string[], rows = 200) => times(rows, (i) => labels[i % labels.length]);
const random = new Random(3);

describe('categories', () => {
  it.each<[string, string[]]>([
    ['area', cycle(['02116', '10001', '00501'])],
    ['agent', cycle(['007', '7', '12'])],
    ['ledger', cycle(['9007199254740993', '9007199254740995', '12'])],
    ['country', cycle(['NA', 'DE', 'US', ''])],
    ['damage', cycle(['None', 'Minor', '?'])],
    [
      'first_finding',
      times(2000, (i) => (i % 40 === 0 ? `V${50 + (i % 7)}` : i % 9 === 0 ? '250.83' : String(400 + (i % 90)))),
    ],
    ['admission_type_id', cycle(['1', '2', '3', '6'])],
    ['zip', cycle(['94103', '10001', '60614'])],
    ['term', cycle(['36 months', '60 months'])],
    ['empty', cycle([''])],
    ['constant', cycle(['same'])],
    ['__proto__', cycle(['__proto__', 'constructor', '=SUM(A1)', '<script>'])],
  ])('keeps the cells of %s as labels', async (name, cells) => {
    const found = await understand(name, cells);
    expect(found.column.kind).toBe('category');
    expect(labelsOf(found.feature)).toEqual(cells.map((cell) => cell || undefined));
    expect(found.again).toEqual(cells);
  });

  it.each(['education.num', 'number_of_codes', 'age_at_diagnosis', 'yearID'])('keeps %s a number', async (name) => {
    expect((await understand(name, cycle(['1', '2', '3', '6']))).column.kind).toBe('integer');
  });

  it('round-trips any labels', async () => {
    const property = fc.asyncProperty(fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 }), async (labels) => {
      expect((await understand('x', cycle(labels), { given: { kind: 'category' } })).again).toEqual(cycle(labels));
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('reads codes that another program has respelled', async () => {
    expect(labelsOf((await understand('type', cycle(['1', '2', '3']))).parse(['3.0', '3', '', null]))).toEqual([
      '3',
      '3',
      undefined,
      undefined,
    ]);
    expect(labelsOf((await understand('type', cycle(['1.0', '2.0', '3.0']))).parse(['3']))).toEqual(['3.0']);
    expect(labelsOf((await understand('zip', cycle(['02116', '10001']))).parse(['2116']))).toEqual(['02116']);
  });

  it('spells labels that it has never seen', async () => {
    const found = await understand('x', cycle(['a', 'b']));
    const feature = { kind: 'category', name: 'x', labels: ['other-12'], codes: Int32Array.of(0, -1) } as const;
    expect(cellsOf(found.format(feature))).toEqual(['other-12', '']);
  });

  it('takes 50,000 labels that repeat as a category', async () => {
    const found = await understand(
      'product',
      times(120_000, () => `P${random.integer(55_000)}`),
    );
    expect(found.column.kind).toBe('category');
    expect(found.schema.entity).toBeUndefined();
  });
});

describe('booleans', () => {
  it.each([
    ['FALSE', 'TRUE'],
    ['0', '1'],
    ['No', 'Yes'],
    ['N', 'Y'],
    ['nein', 'ja'],
  ])('reads %s and %s in any spelling', async (no, yes) => {
    const cells = cycle([yes, no, no, 'NA']);
    const found = await understand('x', cells);
    expect(found.column).toMatchObject({ kind: 'boolean', labels: [no, yes], missing: 'NA' });
    expect(found.again).toEqual(cells);
    expect(labelsOf(found.parse(['True', 'false', '1.0', '', 'maybe']))).toEqual([yes, no, yes, undefined, 'maybe']);
  });

  it('does not take a count that is mostly 0 or 1 for one', async () => {
    expect((await understand('x', [...cycle(['0', '1']), '2', '3', '4', '5', '6'])).column.kind).toBe('integer');
  });
});

describe('the type of written cells', () => {
  it.each<[string[], object | undefined]>([
    [times(50, (i) => (i % 5 ? String(3 * i) : 'NA')), { type: 'integer', missing: ['NA'] }],
    [times(50, (i) => `${i},25`), { type: 'float', decimalComma: true }],
    [cycle(['TRUE', 'FALSE']), { type: 'boolean' }],
    [times(50, (i) => `${1970 + i}-03-05T10:00:00+01:00`), { type: 'timestamp', zone: 'UTC' }],
    [times(50, (i) => String(i + 1)), { type: 'integer' }],
    [times(50, (i) => `$${i}.25`), undefined],
    [times(50, (i) => (i % 5 ? String(3 * i) : 'refused')), undefined],
    [cycle(['02116', '10001']), undefined],
  ])('is given for untyped column %#', async (cells, meaning) => {
    const found = await understand('x', cells);
    expect(found.format(found.feature).storage.meaning).toEqual(meaning);
  });

  it('is kept for typed columns, and widened for made-up numbers', async () => {
    const storage = { type: 'integer', bits: 8 } as const;
    const ages = await understand(
      'age',
      times(90, (i) => (i % 9 ? String(i % 40) : null)),
      { storage },
    );
    expect([ages.format(ages.feature).storage, ages.again[0]]).toEqual([storage, null]);
    const ids = await understand('id', times(90, String), { storage });
    expect(ids.format(undefined).storage).toEqual({ type: 'integer' });
  });
});

describe('labels that look the same', () => {
  it('are one label, and no formula is uncovered', async () => {
    const cells = times(60, (i) => ['café', 'cafe\u0301', ' café\u00a0', 'a b', 'a\u202f b', ' =1+1'][i % 6]);
    expect(new Set((await understand('x', cells)).again)).toEqual(new Set(['café', 'a b', ' =1+1']));
  });

  it('keep their padding where the whole column has it', async () => {
    const cells = times(60, (i) => ['ab  ', 'cafe\u0301'][i % 2]);
    expect((await understand('x', cells)).again).toEqual(cells);
  });
});

describe('a cell of spaces among labels', () => {
  it.each([[[' ']], [['', ' ']]])('comes out as it went in, with the blanks %j', async (blanks) => {
    const labels = ['rent', 'loan', ...blanks];
    const rows = Array.from({ length: 120 }, (_, row) => ({ purpose: labels[row % labels.length] }));
    const made = await (await fit(rows, { seed: 1, settings: { steps: 5 }, threads: 1 })).sample({ seed: 1 });
    expect(new Set(made.cells('purpose'))).toEqual(new Set(labels));
  });
});
