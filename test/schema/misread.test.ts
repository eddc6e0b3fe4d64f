import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { learnPseudonyms } from '../../src/schema/pseudonyms.js';
import { labelsOf, tableOf, times, understand } from './support.js';

const random = new Random(1);
const letter = (row: number, count: number) => String.fromCharCode(65 + (row % count));

describe('labels in a series', () => {
  it.each<[string, (row: number) => string]>([
    ['ward', (i) => `Ward ${letter(i, 25)}`],
    ['x', (i) => `Lane ${letter(i, 25)}`],
    ['x', (i) => `${['Ward', 'Hall', 'Bay', 'Grant', 'Dean'][i % 5]} ${letter(i, 12)}`],
  ])("are nobody's names (%s, %#)", async (name, make) => {
    const cells = times(600, make);
    const { column, schema } = await understand(name, cells);
    expect(column.kind).toBe('category');
    expect((await learnPseudonyms(tableOf({ [name]: cells }), schema)).columns).toEqual([]);
  });

  it('do not hide people who go by a given name and an initial', async () => {
    const given = 'Anna Ben Clara David Emma Felix Grace Henry Iris Jack Karen'.split(' ');
    const cells = times(280, (i) => `${given[i % 11]} ${letter(i, 26)}`);
    expect((await understand('x', cells)).column.kind).toBe('personal');
  });
});

describe('dates of digits alone', () => {
  const days = times(500, () => 18_000 + random.integer(1500));
  const spell = (format: string, day: number) => {
    const [year, month, date] = new Date(86_400_000 * day).toISOString().split(/[-T]/);
    const fields = { YYYY: year, YY: year.slice(2), MM: month, M: `${+month}`, DD: date, D: `${+date}` };
    return format.replace(/Y+|M+|D+/g, (token) => fields[token as keyof typeof fields]);
  };

  it.each(['MMDDYYYY', 'DDMMYYYY', 'MDDYYYY', 'DMMYYYY', 'YYYYMMDD', 'YYMMDD', 'MMDDYY'])(
    'are read in %s',
    async (format) => {
      const cells = days.map((day) => spell(format, day));
      const { column, numbers, again } = await understand(format.includes('YYYY') ? 'x' : 'visit_date', cells);
      expect(column).toMatchObject({ kind: 'date', format });
      expect([numbers(), again]).toEqual([days, cells]);
    },
  );

  it('are read in YYYYMM', async () => {
    const cells = days.map((day) => spell('YYYYMM', day));
    expect((await understand('x', cells)).column).toMatchObject({ kind: 'date', format: 'YYYYMM' });
  });

  it.each<[string, (row: number) => number]>([
    ['district', (i) => 110_101 + (i % 18)],
    ['x', () => 1_000_000 + random.integer(30_000_000)],
    ['x', (i) => 1_012_000 + 1_000_000 * (i % 5)],
  ])('are not seen in other numbers (%s, %#)', async (name, make) => {
    expect((await understand(name, times(500, make).map(String))).column.kind).not.toBe('date');
  });
});

describe('numbers of nineteen digits', () => {
  const huge = (size: number) => String(BigInt(size) + BigInt(random.integer(1000)));

  it.each<[string, () => number, string]>([
    ['amount', () => 1e18 * (1 + 8 * random.uniform()), 'integer'],
    ['x', () => 1e18 * Math.exp(0.5 * random.normal()), 'integer'],
    ['x', () => 1e18 * (1 + 8 * random.uniform()), 'identifier'],
    ['tweet_id', () => 1e18 * Math.exp(0.2 * random.normal()), 'identifier'],
  ])('in %s are amounts by their name or their shape (%#)', async (name, size, kind) => {
    const cells = times(500, () => huge(size()));
    expect((await understand(name, cells)).column.kind).toBe(kind);
  });
});

describe('None among numbers', () => {
  it.each<[string, string[], boolean]>([
    ['counts that lack 0', ['None', '1', '2', '3'], true],
    ['counts that lack 0, with gaps', ['None', '1', '2', '3', '', 'NA'], true],
    ['counts that have 0', ['None', '0', '1', '2'], false],
    ['ages', ['None', '31', '45', '62'], false],
  ])('is an answer only where it stands for 0: %s', async (_, values, isAnswer) => {
    const cells = times(240, (i) => values[i % values.length]);
    const { column, feature, again, allow } = await understand('x', cells);
    expect([column.kind, again]).toEqual(['integer', cells]);
    expect(labelsOf(feature)[0]).toBe(isAnswer ? 'None' : undefined);
    expect(allow({ test: 'present' }).labels).toEqual({ except: values.includes('NA') ? ['NA'] : [] });
  });
});
