import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from 'vitest';
import { checkSqlDestination, readSql, readSqlTable, writeSql } from '../../src/io/sql/index.js';
import { relate } from '../../src/schema/related/relate.js';
import { Database, toDatabase } from '../../src/table/database.js';
import { Table } from '../../src/table/table.js';
import { column, grid, scratch } from '../io/support.js';
import { cellsIn, clinicSql, saved, sqliteFile, sqliteRows, write } from './support.js';

const clinic = sqliteFile(clinicSql('sqlite'));
const DEFINITIONS = "SELECT name, sql FROM sqlite_schema WHERE name NOT IN ('not_quill', 'patient list') ORDER BY name";

describe('reading', () => {
  test('finds the keys however they are declared', async () => {
    const [staff, patients, visit] = (await readSql(clinic)).catalogue?.tables ?? [];
    expect(staff).toMatchObject({
      primaryKey: ['id'],
      unique: [['email']],
      foreignKeys: [{ columns: ['boss'], parent: 'staff', references: ['id'] }],
    });
    expect(patients).toMatchObject({
      primaryKey: ['code'],
      unique: [],
      foreignKeys: [{ columns: ['doctor'], parent: 'staff', references: ['id'] }],
    });
    expect(visit).toMatchObject({
      unique: [['patient', 'came']],
      foreignKeys: [{ parent: 'patient list', references: ['code'] }],
    });
  });

  test.each([
    ['BOOLEAN', '1), (0', { type: 'boolean' }, ['true', 'false']],
    ['BOOLEAN', '1), (2', { type: 'integer' }, ['1', '2']],
    ['BIGINT', '9223372036854775807), (NULL', { type: 'integer' }, ['9223372036854775807', null]],
    ['INTEGER', "1), ('n/a'", { type: 'text', mixed: 'integer' }, ['1', 'n/a']],
    ['NUMERIC(4,2)', '1), (2.5', { type: 'decimal', precision: 4, scale: 2, most: 99 }, ['1.00', '2.50']],
    ['NUMERIC(4,2)', '1), (2.125', { type: 'float' }, ['1', '2.125']],
    ['VARCHAR(3)', "'abc'), (''", { type: 'string', length: 3 }, ['abc', '']],
    ['VARCHAR(3)', "'abcd'), ('007'", { type: 'string' }, ['abcd', '007']],
    ['DATETIME', "'2024-03-05 13:05:00'", { type: 'timestamp' }, ['2024-03-05T13:05:00']],
    ['DATETIME', "'2024-03-05T13:05:00.250Z'", { type: 'timestamp', zone: 'UTC' }, ['2024-03-05T13:05:00.250Z']],
    ['DATETIME', '1709643900', { type: 'integer' }, ['1709643900']],
    ['DATE', "'05/03/2024'", { type: 'string' }, ['05/03/2024']],
    ['BLOB', "x'00ff'), (x''", { type: 'string' }, ['00ff', '']],
    ['BLOB', "'cafe'), ('text'", { type: 'string' }, ['cafe', 'text']],
    ['', "1.5), ('a'), (2", { type: 'text', mixed: 'float' }, ['1.5', 'a', '2']],
  ])('%s holding (%s) is read as it is, and written back so', async (type, values, storage, cells) => {
    const [source, copy] = [sqliteFile(`CREATE TABLE t (a ${type}); INSERT INTO t VALUES (${values})`), sqliteFile()];
    const database = await saved(source);
    expect(database.table('t').column('a').storage).toEqual(storage);
    expect(database.table('t').cells('a')).toEqual(cells);
    await write(copy, database);
    expect(sqliteRows(copy, 'SELECT quote(a) FROM t')).toEqual(sqliteRows(source, 'SELECT quote(a) FROM t'));
  });

  test('sees all of a WAL database, and leaves nothing beside it', async () => {
    const [live, copied] = ['live', 'copied'].map((name) => join(scratch(name), 'w.db'));
    for (const path of [live, copied]) mkdirSync(dirname(path));
    const writer = new DatabaseSync(live);
    writer.exec(
      'PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1), (2); BEGIN; INSERT INTO t VALUES (3)',
    );
    for (const suffix of ['', '-wal']) copyFileSync(live + suffix, copied + suffix);
    const contents = (path: string) =>
      readdirSync(dirname(path)).map((name) => [name, readFileSync(join(dirname(path), name))]);
    expect((await readSqlTable(live)).cells('a')).toEqual(['1', '2']);
    writer.close();
    for (const path of [live, copied]) {
      const before = contents(path);
      expect((await readSqlTable(path)).cells('a')).toEqual(['1', '2']);
      expect(contents(path)).toEqual(before);
    }
  });

  test('a query, a table or a view stands for a file', async () => {
    const query = 'SELECT state, count(*) AS visits FROM visit GROUP BY 1; -- by state';
    expect(grid(await readSqlTable(clinic, { query }))).toEqual([
      ['state', 'visits'],
      ['closed', '192'],
      ['open', '48'],
    ]);
    expect((await readSqlTable(clinic, { table: 'VISIT' })).rowCount).toBe(240);
    expect((await readSqlTable(clinic, { table: 'billed' })).names).toEqual(['patient', 'total']);
  });

  test.each([
    [{}, /several tables: staff, patient list/],
    [{ table: 'visits' }, /no table "visits"/],
    [{ table: 'log' }, /no rows in table "log"/],
    [{ query: 'DELETE FROM visit' }, /starts with DELETE/],
    [{ query: 'SELECT 1; SELECT 2' }, /several statements/],
    [{ query: 'WITH a AS (SELECT 1) DELETE FROM visit RETURNING id' }, /readonly/],
    [{ query: "SELECT 'open" }, /stray '/],
    [{ query: 'SELECT nothing_such FROM visit' }, /no such column/],
  ])('refuses %j', (options, message) => expect(readSqlTable(clinic, options)).rejects.toThrow(message));

  test('names a file that is missing or is no database', async () => {
    await expect(readSql(scratch('none.db'))).rejects.toThrow(/no such file/);
    await expect(readSql(scratch('text.db', 'a,b\n1,2\n'.repeat(99)))).rejects.toThrow(/not a database. Check/);
    expect(existsSync(scratch('none.db'))).toBe(false);
  });

  test('leaves out a definition that spells out a personal value, but not one that names a label', async () => {
    const notes: string[] = [];
    const { catalogue } = await readSql(clinic, { onNote: (note) => notes.push(note) });
    expect(notes).toEqual([expect.stringMatching(/view "not_quill" is left out/)]);
    expect(JSON.stringify(catalogue)).not.toMatch(/quill@|A comment/);
    expect(JSON.stringify(catalogue)).toMatch(/'r6'/);
  });

  test('some tables come without what needs the others', async () => {
    const copy = sqliteFile();
    await write(copy, await readSql(clinic, { tables: ['visit'] }));
    expect(
      sqliteRows(copy, "SELECT name FROM sqlite_schema WHERE sql NOT LIKE '%REFERENCES%' ORDER BY 1").flat(),
    ).toEqual(['billed', 'visit', 'visit_open']);
  });

  test('gives stand-ins to the keys of people whose table is not chosen', async () => {
    const { database } = await relate(await readSql(clinic, { tables: ['patient list', 'visit'] }), {});
    expect(new Set(database.table('patient list').cells('doctor'))).toEqual(new Set(['11', '12', '13']));
  });
});

describe('writing', () => {
  test('gives the same definitions and cells, and fires no trigger', async () => {
    const copy = sqliteFile();
    expect(await write(copy, await saved(clinic))).toBe('');
    expect(sqliteRows(copy, DEFINITIONS)).toEqual(sqliteRows(clinic, DEFINITIONS));
    expect(cellsIn(await readSql(copy))).toEqual(cellsIn(await readSql(clinic)));
    expect(sqliteRows(copy, 'PRAGMA integrity_check')).toEqual([['ok']]);
    expect(sqliteRows(copy, 'SELECT * FROM sqlite_sequence')).toEqual([['staff', 3]]);
  });

  test('a dropped column takes its constraints and views along', async () => {
    const { tables, catalogue } = await saved(clinic);
    const without = (table: Table) => new Table(table.columns.filter(({ name }) => !['price', 'born'].includes(name)));
    const copy = sqliteFile();
    await write(
      copy,
      new Database(
        [...tables].map(([name, table]) => [name, without(table)]),
        catalogue,
      ),
    );
    expect(sqliteRows(copy, DEFINITIONS).join()).not.toMatch(/price|born/);
    expect(sqliteRows(copy, 'SELECT sum(total) FROM billed')).toEqual(
      sqliteRows(clinic, 'SELECT sum(total) FROM billed'),
    );
    expect(sqliteRows(copy, 'PRAGMA integrity_check')).toEqual([['ok']]);
  });

  test('takes all that SQLite takes, and leaves out only a key to a table that is not there', async () => {
    const source =
      sqliteFile(`CREATE TABLE IF NOT EXISTS main.'odd one' ('id' integer primary key autoincrement, key text default -1,
        "check" unsigned big int not null on conflict ignore default (1+2), größe varchar(9) default 'it''s' collate nocase unique,
        b blob default x'00', n numeric(10,-2), r references missing(id), e text constraint a not null constraint b check(e<>'') default "x",
        constraint u unique (key collate nocase asc, n) on conflict abort check (n >= 0), constraint lonely);
      INSERT INTO 'odd one' (n) VALUES (100); CREATE TABLE queried AS SELECT key || 'x', count(*) FROM 'odd one'`);
    const copy = sqliteFile();
    expect(await write(copy, await saved(source))).toBe('');
    for (const sql of [
      "SELECT * FROM pragma_table_xinfo('odd one')",
      'SELECT * FROM "odd one", queried',
      'SELECT * FROM sqlite_sequence',
    ]) {
      expect(sqliteRows(copy, sql)).toEqual(sqliteRows(source, sql));
    }
  });

  test('a search index is rebuilt from the new rows', async () => {
    const source = sqliteFile(`CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('real');
      CREATE VIRTUAL TABLE search USING fts5(a, content=t); INSERT INTO search (search) VALUES ('rebuild')`);
    const copy = sqliteFile();
    const { catalogue, names } = await saved(source);
    await write(copy, new Database(toDatabase({ t: [{ a: 'new' }] }).tables, catalogue));
    expect(names).toEqual(['t']);
    expect(sqliteRows(copy, "SELECT a FROM search('new OR real')")).toEqual([['new']]);
  });

  test('keys that were inferred for files are declared only where they hold', async () => {
    const { tables } = toDatabase({
      a: [{ id: 1 }, { id: 2 }],
      b: [
        { good: 1, bad: 2 },
        { good: null, bad: 7 },
      ],
    });
    const foreignKeys = ['good', 'bad'].map((name) => ({ columns: [name], parent: 'a', references: ['id'] }));
    const copy = sqliteFile();
    const notes = await write(
      copy,
      new Database(tables, {
        tables: [
          { name: 'a', primaryKey: ['id'] },
          { name: 'b', foreignKeys },
        ],
      }),
    );
    expect(notes).toBe('The foreign key on "bad" of "b" is left out: 1 of the rows breaks it.');
    expect(sqliteRows(copy, `SELECT "from" FROM pragma_foreign_key_list('b')`)).toEqual([['good']]);
    expect(sqliteRows(copy, 'SELECT * FROM b')).toEqual([
      [1, 2],
      [null, 7],
    ]);
  });

  test('names and cells stay data', async () => {
    const text = `x"); DROP TABLE a; --'`;
    const copy = sqliteFile();
    await write(
      copy,
      new Database([[text, new Table([column(text, [text]), column(text.toUpperCase(), ['a']), column('', ['b'])])]]),
    );
    const table = (await readSql(copy)).table(text);
    expect(grid(table)).toEqual([
      [text, `${text.toUpperCase()}_2`, 'column_3'],
      [text, 'a', 'b'],
    ]);
  });

  test('refuses a database that is not empty, and takes one that is', async () => {
    await expect(checkSqlDestination(clinic)).rejects.toThrow(/not empty, but holds "staff"/);
    await expect(checkSqlDestination(scratch('notes.db', 'some text\n'.repeat(99)))).rejects.toThrow(/not a database/);
    const empty = sqliteFile('CREATE TABLE t (a); DROP TABLE t');
    await write(empty, toDatabase({ t: [{ a: 1 }] }));
    expect(sqliteRows(empty, 'SELECT * FROM t')).toEqual([[1]]);
  });

  test('a broken key, an error or an abort leaves nothing', async () => {
    const path = join(scratch('nothing'), 'out.sqlite');
    mkdirSync(dirname(path));
    const database = await saved(clinic);
    const orphaned = new Database(
      [...database.tables].filter(([name]) => name !== 'staff'),
      database.catalogue,
    );
    await expect(write(path, orphaned)).rejects.toThrow(
      /foreign key on "doctor" of "patient list" does not hold.*60 of the rows/,
    );
    const controller = new AbortController();
    async function* interrupted() {
      yield database;
      controller.abort();
    }
    await expect(writeSql(path, interrupted(), { signal: controller.signal })).rejects.toThrow(/abort/);
    expect(readdirSync(dirname(path))).toEqual([]);
  });

  test.each([
    ['another kind of statement', (other: string) => `VACUUM INTO '${other}'`],
    ['a second statement', (other: string) => `CREATE VIEW billed AS SELECT 1; ATTACH '${other}' AS other`],
  ])('runs no altered definition: %s', async (_, statement) => {
    const other = sqliteFile();
    const altered = await saved(clinic, ({ objects = [] }) => {
      objects[0].statement = statement(other);
    });
    await write(sqliteFile(), altered).catch((error) => expect(error.message).toMatch(/not what it claims/));
    expect(existsSync(other)).toBe(false);
  });
});
