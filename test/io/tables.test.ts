import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readTable } from '../../src/io/read.js';
import { readTableOrTables, readTables } from '../../src/io/read-tables.js';
import { writeTable } from '../../src/io/write.js';
import { writeTables } from '../../src/io/write-tables.js';
import { Database, toDatabase } from '../../src/table/database.js';
import { Table } from '../../src/table/table.js';
import { grid, scratch } from './support.js';

let count = 0;
const fresh = (end = '') => scratch(`tables-${count++}${end}`);

function folderOf(files: Record<string, string>): string {
  const folder = fresh();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const rows = <Row>(length: number, make: (row: number) => Row) => Array.from({ length }, (_, row) => make(row + 1));
const users = rows(30, (id) => ({ user_id: id, score: id + 0.5 }));
const posts = rows(90, (id) => ({ post_id: id, user_id: 1 + (id % 30), topic_id: 1 + (id % 3) }));
const topics = ['News', 'Sport', 'Food'].map((label, row) => ({ topic_id: row + 1, label }));
const grids = ({ tables }: Database) => Object.fromEntries([...tables].map(([name, table]) => [name, grid(table)]));

test('a folder comes back with the same names, formats and dialects', async () => {
  const files = {
    'a b.CSV': '\ufeffid;x\r\n1;2,5\r\n2;NA\r\n',
    'b.tsv': 'id\tname\n007\t"A"\n008\t"B"\n',
    'c.jsonl': '{"id":1,"on":true}\n{"id":2,"on":false}\n',
    'empty.csv': 'id,x\n',
  };
  const strays = ['README.md', 'LICENSE.txt', 'info.json', '.DS_Store', '~$d.xlsx', '.~lock.b.tsv#', 'old/a.csv'];
  const notes: string[] = [];
  const folder = folderOf({ ...files, ...Object.fromEntries(strays.map((name) => [name, '{"tables":1}'])) });
  const out = fresh();
  await writeTables(out, await readTables(folder, { onNote: (note) => notes.push(note) }));
  expect(Object.fromEntries(readdirSync(out).map((name) => [name, readFileSync(join(out, name), 'utf8')]))).toEqual(
    files,
  );
  expect(notes).toEqual([expect.stringMatching(/passed over: .*info\.json.*old/)]);
});

test('a partitioned folder is one table, alone or among others', async () => {
  const folder = folderOf({
    'sales/year=1/p.csv': 'x,y\n1,2\n',
    'sales/year=2/p.csv': 'x,y\n3,4\n',
    'a.csv': 'x,z\n1,2\n',
  });
  const sales = [
    ['x', 'y', 'year'],
    ['1', '2', '1'],
    ['3', '4', '2'],
  ];
  expect(grids(await readTables(folder)).sales).toEqual(sales);
  expect(grid(await readTable(folder, { table: 'sales' }))).toEqual(sales);
  expect(await readTableOrTables(join(folder, 'sales'), {})).toBeInstanceOf(Table);
  expect((await readTables(folder, { tables: ['a'] })).names).toEqual(['a']);
  await expect(readTables(folder, { tables: ['b'] })).rejects.toThrow('Its tables are: a, sales');
});

test('two files for one table are refused', async () => {
  await expect(readTables(folderOf({ 'a.csv': 'x\n1\n', 'a.json': '[{"x":1}]' }))).rejects.toThrow('a.csv and a.json');
});

test.each([['', 'parquet'], ['', 'csv.gz'], ['.xlsx'], ['.sqlite']])('parts stream into %s %s', async (end, format) => {
  async function* parts() {
    yield toDatabase({ topics, users: users.slice(0, 10), posts: posts.slice(0, 1) });
    for (let start = 1; start < 90; start += 10) yield toDatabase({ posts: posts.slice(start, start + 10) });
    yield toDatabase({ users: users.slice(10) });
  }
  const out = fresh(end);
  await writeTables(out, parts(), { format });
  expect(grids(await readTables(out))).toEqual(grids(toDatabase({ topics, users, posts })));
  await expect(writeTables(out, { users })).rejects.toThrow('not empty');
});

test('a failure leaves the destination as it was', async () => {
  async function* failing() {
    yield toDatabase({ users, posts });
    throw new Error('failed');
  }
  async function* misshapen() {
    for (let part = 0; part < 9; part++) yield toDatabase({ users, posts: part === 2 ? topics : posts });
  }
  const [missing, empty] = [fresh(), folderOf({ '.gitkeep': '' })];
  for (const folder of [missing, empty]) {
    await expect(writeTables(folder, failing())).rejects.toThrow('failed');
    await expect(writeTables(folder, misshapen())).rejects.toThrow('the same columns');
  }
  expect([existsSync(missing), readdirSync(empty)]).toEqual([false, ['.gitkeep']]);
});

test("a table's name cannot lead out of the folder", async () => {
  const out = fresh();
  await writeTables(out, { '../x': users, _y: posts });
  expect(readdirSync(out)).toEqual(['%2E.%2Fx.csv', '%5Fy.csv']);
  expect((await readTables(out)).names).toEqual(['../x', '_y']);
  await expect(writeTables(fresh('.xlsx'), { '../x': users })).rejects.toThrow('cannot name a sheet');
  await expect(writeTables(fresh('.csv'), { users, posts })).rejects.toThrow('cannot hold several tables');
});

test.each([
  [{ 'R&D <notes>': [{ a: 'Made up' }, { a: 'for a test' }], users, posts, topics }, ['users', 'posts', 'topics']],
  [{ posts, topics }, undefined],
  [{ 2023: users, 2024: users }, undefined],
  [{ users, topics }, undefined],
])('workbook %# is related tables only if more than code lists are linked', async (sheets, names) => {
  const path = fresh('.xlsx');
  await writeTables(path, sheets);
  const read = await readTableOrTables(path, {});
  expect(read instanceof Database ? read.names : undefined).toEqual(names);
  expect((await readTables(path)).names).toEqual(Object.keys(sheets));
  expect(await readTableOrTables(path, { sheet: '2' })).toBeInstanceOf(Table);
});

test('one table goes to a database, and comes from a query', async () => {
  const path = fresh('.sqlite');
  await writeTable(path, users, { table: 'people' });
  expect((await readTable(path, { query: 'SELECT * FROM people WHERE user_id < 3' })).toRows()).toEqual(
    users.slice(0, 2),
  );
  await expect(readTable(join(folderOf({ 'a.csv': 'x\n1\n' }), 'a.csv'), { query: 'SELECT 1' })).rejects.toThrow(
    'needs a database',
  );
});

test('a URL of another sort is refused without its password', async () => {
  const url = 'mssql://ann:secret@localhost/shop';
  const calls = [readTable(url), readTables(url), writeTable(url, users), writeTables(url, { users })];
  await Promise.all(calls.map((call) => expect(call).rejects.toThrow(/^(?!.*secret).*mssql:\/\/ann@localhost/)));
});

test.each(['parquet', 'arrow'])(
  'a table without rows keeps its columns and types in a folder of %s',
  async (format) => {
    const out = fresh();
    await writeTables(out, { users, posts: toDatabase({ posts }).table('posts').take([]) }, { format });
    const empty = (await readTables(out)).table('posts');
    expect([empty.rowCount, empty.names]).toEqual([0, Object.keys(posts[0])]);
    expect(empty.columns[0].storage.type).toBe('integer');
  },
);
