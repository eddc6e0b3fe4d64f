import { describe, expect, test } from 'vitest';
import { fit, writeTables } from '../../src/index.js';
import { readSql } from '../../src/io/sql/index.js';
import { declaredSchema } from '../../src/schema/related/declared.js';
import { conformer } from '../../src/schema/related/declared-conformer.js';
import type { TableDefinition } from '../../src/table/catalogue.js';
import { Database } from '../../src/table/database.js';
import { type Cell, Table } from '../../src/table/table.js';
import { cellsOf, tableOf, times, understand } from '../schema/support.js';
import { clinicSql, sqliteFile, sqliteRows, write } from './support.js';

/** Conforms drawn cells in two blocks, and has SQLite check them. */
async function conformed(columns: string, drawn: Record<string, Cell[]>, more = ''): Promise<Table> {
  const { catalogue } = await readSql(sqliteFile(`CREATE TABLE t (${columns}); ${more}`));
  const conform = await conformer(catalogue?.tables[0] as TableDefinition);
  const block = tableOf(drawn);
  const [rows, half] = [times(block.rowCount, (row) => row), Math.ceil(block.rowCount / 2)];
  const table = Table.concat([
    conform(block.take(rows.slice(0, half)), 0),
    conform(block.take(rows.slice(half)), half),
  ]);
  const path = sqliteFile();
  expect(await write(path, new Database([['t', table]], catalogue))).toBe('');
  expect(sqliteRows(path, 'PRAGMA integrity_check')).toEqual([['ok']]);
  return table;
}

describe('conformer', () => {
  test.each([
    ['INT CHECK (a BETWEEN 1 AND 5)', ['3', '0', '9', null], ['3', '1', '5', null]],
    ['NUMERIC(4,2) CHECK (a > 0)', ['1.5', '0', '123.456', '1.005'], ['1.5', '0.01', '99.99', '1.01']],
    ["DATE CHECK (a < '2024-01-01')", ['2023-05-06', '2024-02-03'], ['2023-05-06', '2023-12-31']],
    [
      "TEXT CHECK (a IN ('usual', 'rare'))",
      ['usual', 'other-12', 'usual', 'usual'],
      ['usual', 'rare', 'usual', 'usual'],
    ],
    ['VARCHAR(4) CHECK (a = upper(a))', ['AB', 'abcdef'], ['AB', 'ABCD']],
    ['TEXT CHECK (json_valid("a"))', ['Filler words', 'More filler'], ['{}', '{}']],
    ['INT NOT NULL DEFAULT 7', [null, null], ['7', '7']],
    ['INT NOT NULL', ['4', null, '4', '4'], ['4', '4', '4', '4']],
  ])('%s', async (column, drawn, cells) => {
    expect((await conformed(`a ${column}`, { a: drawn })).cells('a')).toEqual(cells);
  });

  test('fills a table of which nothing could be learned', async () => {
    const none = times(30, () => null);
    const table = await conformed(
      `born DATE NOT NULL, hired DATETIME NOT NULL, pay INT NOT NULL CHECK (pay BETWEEN 20000 AND 90000), photo BLOB NOT NULL,
        code TEXT NOT NULL UNIQUE CHECK (code GLOB '[A-Z][A-Z]-[0-9][0-9]'), rank INT NOT NULL UNIQUE CHECK (rank BETWEEN 1 AND 30),
        note TEXT, CHECK (hired > born)`,
      { born: none, hired: none, pay: none, photo: none, code: none, rank: none, note: none },
    );
    expect(table.cells('born').every((day) => String(day) > '1959' && String(day) < '2001')).toBe(true);
    expect(new Set(table.cells('pay')).size).toBeGreaterThan(20);
    expect(table.cells('note')).toEqual(none);
  });

  test('meets CHECKs across columns and on formulas', async () => {
    const table = await conformed(
      `state TEXT, came DATE, went DATE, part INT, rest INT, whole INT AS (part + rest) CHECK (whole <= 10),
        CHECK (went > came), CHECK ((state = 'closed') = (went IS NOT NULL))`,
      {
        state: ['closed', 'closed', 'open', 'closed'],
        came: times(4, () => '2024-03-05'),
        went: ['2024-03-09', '2024-03-01', '2024-03-09', null],
        part: ['1', '8', '3', '4'],
        rest: ['2', '8', '3', '4'],
        whole: times(4, () => '99'),
      },
    );
    expect(table.cells('went').slice(0, 3)).toEqual(['2024-03-09', '2024-03-06', null]);
    expect(table.cells('whole')).toEqual(['3', expect.stringMatching(/^(?:9|10)$/), '6', '8']);
  });

  test('keeps keys unique across blocks, within their width, and leaves links alone', async () => {
    const same = (cell: string) => times(1000, () => cell);
    const table = await conformed(
      'id INT PRIMARY KEY, up INT REFERENCES t, at DATETIME, mail VARCHAR(18) UNIQUE, tag VARCHAR(3), UNIQUE (up, at)',
      {
        id: times(1000, String),
        up: same('0'),
        at: same('2024-03-05T10:00:00'),
        mail: same('annie@example.org'),
        tag: same('abc'),
      },
      'CREATE UNIQUE INDEX tags ON t (lower(tag))',
    );
    expect(table.cells('up')).toEqual(same('0'));
    expect(table.cells('at').filter((cell) => !cell?.startsWith('2024-03-05'))).toEqual([]);
    expect(table.cells('mail').filter((cell) => !/^\w{1,6}@example.org$/.test(String(cell)))).toEqual([]);
    expect(table.cells('tag').filter((cell) => cell === null || cell.length > 3)).toEqual([]);
  });
});

test('CHECKs and formulas become rules, and lists categories', async () => {
  const database = await readSql(sqliteFile(clinicSql('sqlite')));
  const { rules, columns } = declaredSchema(database.catalogue?.tables[2] as TableDefinition, database.table('visit'));
  expect(rules).toEqual([
    { kind: 'order', low: 'came', high: 'went', strict: true },
    { kind: 'product', column: 'total', multiply: ['units', 'price'] },
  ]);
  expect(columns).toContainEqual({ name: 'units', kind: 'integer' });
  const patients = declaredSchema(database.catalogue?.tables[1] as TableDefinition, database.table('patient list'));
  expect(patients.columns).toEqual([{ name: 'blood', kind: 'category' }]);
});

describe('stand-ins', () => {
  const letters = (row: number) =>
    times(5, (place) => String.fromCharCode(65 + ((((row + 1) * 7919 ** (1 + (place % 2))) >>> place) % 26))).join('');

  test.each([
    ['letters', times(300, letters), { length: 5 }, 5000],
    ['a full range of codes', times(1000, (row) => `C${String(row).padStart(3, '0')}`), { length: 4 }, 20_000],
    ['counted digits', times(900, (row) => String(row + 1)), { length: 3 }, 9000],
    ['a smallint', times(1000, (row) => String(15_001 + row)), { type: 'integer', bits: 16, most: 32_767 }, 30_000],
    [
      'nine random digits',
      times(500, (row) => String(1e8 + ((row * 7_654_321) % 9e8))),
      { type: 'integer', bits: 32, most: 2 ** 31 - 1 },
      5000,
    ],
  ] as const)('for %s fit, differ and are not real', async (_, real, limits, rows) => {
    const storage = { type: 'string' as const, length: Infinity, most: Infinity, ...limits };
    const { format } = await understand('customer_id', real, {
      storage: { type: 'string', ...limits },
      given: { kind: 'identifier' },
    });
    const made = cellsOf(format(undefined, rows)).map((cell) => String(cell).toUpperCase());
    expect(made.filter((cell) => cell.length > storage.length || Math.abs(Number(cell)) > storage.most)).toEqual([]);
    expect(new Set(made).difference(new Set(real)).size).toBe(rows);
  });

  test('say so when the column is full', async () => {
    const storage = { type: 'integer', bits: 8, unsigned: true, most: 255 } as const;
    const { format } = await understand(
      'id',
      times(200, (row) => String(row + 1)),
      { storage },
    );
    expect(new Set(cellsOf(format(undefined, 255))).size).toBe(255);
    expect(() => format(undefined, 256)).toThrow(/"id" is too narrow/);
  });

  test.each([
    [{ kind: 'personal', detail: 'email' }, 20, 500],
    [{ kind: 'personal', detail: 'userName' }, 6, 500],
    [{ kind: 'personal', detail: 'fullName' }, 12, 20],
    [{ kind: 'personal', detail: 'address' }, 12, 20],
    [{ kind: 'personal', detail: 'phone' }, 10, 20],
    [{ kind: 'text', words: 8 }, 15, 20],
  ] as const)('of %j fit %d characters', async (given, length, distinct) => {
    const { format } = await understand('a', times(50, letters), { storage: { type: 'string', length }, given });
    const made = cellsOf(format(undefined, 500));
    expect(made.filter((cell) => !cell || cell.length > length)).toEqual([]);
    expect(new Set(made).size).toBeGreaterThanOrEqual(distinct);
  });

  test('for rare labels fit and stay apart', async () => {
    const { format } = await understand('a', ['ot1'], {
      storage: { type: 'string', length: 3 },
      given: { kind: 'category' },
    });
    const labels = ['ot1', ...times(99, (row) => `other-${row}`)];
    const made = cellsOf(format({ kind: 'category', name: 'a', labels, codes: Int32Array.from(labels.keys()) }, 100));
    expect(made[0]).toBe('ot1');
    expect(new Set(made.filter((cell) => String(cell).length <= 3)).size).toBe(100);
  });
});

test('a synthetic clinic meets every definition, and has no real key or name', async () => {
  const real = await readSql(sqliteFile(clinicSql('sqlite')));
  const model = await fit(real, { seed: 1, threads: 1, settings: { steps: 5, width: 16, blocks: 1 } });
  const path = sqliteFile();
  const notes: string[] = [];
  await writeTables(path, model.sampleBlocks({ seed: 1, scale: 3 }), { onNote: (note) => notes.push(note) });
  expect(notes).toEqual([]);
  expect(sqliteRows(path, 'PRAGMA integrity_check')).toEqual([['ok']]);
  expect(sqliteRows(path, 'PRAGMA foreign_key_check')).toEqual([]);
  const patients = (await readSql(path)).table('patient list');
  expect(patients.rowCount).toBe(180);
  for (const name of ['code', 'full "name"']) {
    expect(patients.column(name).storage.length).toBe(real.table('patient list').column(name).storage.length);
    expect(new Set(patients.cells(name)).isDisjointFrom(new Set(real.table('patient list').cells(name)))).toBe(true);
  }
});
