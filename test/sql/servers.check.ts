// Needs a PostgreSQL and a MariaDB server, which `.ci/run databases` starts.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { type DatabaseModel, fit, loadModel, writeTables } from '../../src/index.js';
import { checkSqlDestination, readSql, readSqlTable, writeSql } from '../../src/io/sql/index.js';
import { Database } from '../../src/table/database.js';
import { Table } from '../../src/table/table.js';
import { column, grid, scratch } from '../io/support.js';
import { start, synthloom } from '../support/cli.js';
import { cellsIn, clinicSql, saved, sqliteFile, sqliteRows, write } from './support.js';

const { TEST_POSTGRES = '', TEST_MYSQL = '', PGPASSWORD: PASSWORD = '' } = process.env;
const SHARED = join(import.meta.dirname, '../../../shared/data/sql');
const SERVERS = ['postgres', 'mysql'] as const;
const DIALECTS = ['sqlite', ...SERVERS] as const;
type Dialect = (typeof DIALECTS)[number];

const run = (program: string, args: string[], input = '') =>
  execFileSync(program, args, { input, encoding: 'utf8', stdio: 'pipe' }).trim();

function mysqlArguments(location: string): string[] {
  const { hostname, port, username, pathname } = new URL(location);
  return [
    '--no-defaults',
    '--default-character-set=utf8mb4',
    '-h',
    hostname,
    '-P',
    port,
    '-u',
    username,
    pathname.slice(1),
  ];
}

/** Runs SQL with the database's own client. */
function sql(location: string, text: string): string {
  if (location.startsWith('postgres'))
    return run('psql', ['-qAtX', '-F', '\t', '-v', 'ON_ERROR_STOP=1', location], text);
  if (location.startsWith('mysql')) return run('mariadb', [...mysqlArguments(location), '-N'], text);
  return sqliteRows(location, text)
    .map((row) => row.join('\t'))
    .join('\n');
}

/** The definitions as the database's own tool prints them, less what tells of the rows or of one run. */
function dump(location: string): string {
  if (location.startsWith('postgres')) return run('pg_dump', ['-sOx', location]).replace(/^\\(?:un)?restrict.*/gm, '');
  if (!location.startsWith('mysql')) return sql(location, 'SELECT sql FROM sqlite_schema ORDER BY name');
  return run('mariadb-dump', [...mysqlArguments(location), '-dR', '--compact']).replace(
    / AUTO_INCREMENT=\d+|.*SET sql_mode .*/g,
    '',
  );
}

let databases = 0;

function create(dialect: Dialect, script?: string): string {
  if (dialect === 'sqlite') return sqliteFile(script);
  const [server, first] = dialect === 'postgres' ? [TEST_POSTGRES, 'postgres'] : [TEST_MYSQL, 'mysql'];
  const name = `test_${process.pid}_${++databases}`;
  sql(`${server}/${first}`, `CREATE DATABASE ${name}`);
  if (script) sql(`${server}/${name}`, script);
  return `${server}/${name}`;
}

async function learn(location: string): Promise<DatabaseModel> {
  const model = await fit(await readSql(location), {
    seed: 1,
    threads: 1,
    settings: { steps: 5, width: 16, blocks: 1 },
  });
  await model.save(scratch('model.loom'));
  return (await loadModel(scratch('model.loom'))) as DatabaseModel;
}

/** Returns where the tables went, and the notes on what was left out after it had been translated. */
async function sampled(model: DatabaseModel, dialect: Dialect, scale = 1) {
  const location = create(dialect);
  const notes: string[] = [];
  await writeTables(location, model.sampleBlocks({ seed: 1, scale, threads: 1 }), {
    onNote: (note) => notes.push(note),
  });
  return { location, refusals: notes.filter((note) => !/could not be translated|"one_name".*syntax/.test(note)) };
}

const clinics = Object.fromEntries(
  DIALECTS.map((dialect) => [dialect, create(dialect, `${clinicSql(dialect)}\nDROP VIEW not_quill;`)]),
);
afterEach(() => void vi.unstubAllEnvs());

describe.each(SERVERS)('%s', (dialect) => {
  const clinic = clinics[dialect];

  test('a copy has the same definitions and cells, and no trigger has fired', async () => {
    const copy = create(dialect);
    expect(await write(copy, await saved(clinic))).toBe('');
    expect(dump(copy)).toBe(dump(clinic));
    expect(cellsIn(await readSql(copy))).toEqual(cellsIn(await readSql(clinic)));
  });

  test('synthetic rows meet every definition, here and in the other dialects, and new rows can follow', async () => {
    const model = await learn(clinic);
    const { location, refusals } = await sampled(model, dialect, 3);
    expect(refusals).toEqual([]);
    expect(dump(location)).toBe(dump(clinic));
    const visit = dialect === 'postgres' ? 'billing.visit' : 'visit';
    sql(
      location,
      `INSERT INTO ${visit} (patient, came, units, price) SELECT min(patient), '2023-01-01 00:00:01', 1, 1 FROM ${visit}`,
    );
    expect(sql(location, `SELECT extract(second FROM came) = 1 FROM ${visit} ORDER BY id DESC LIMIT 1`)).toMatch(
      /^[t1]$/,
    );
    expect(sql(location, 'SELECT count(*) FROM log')).toBe('1');
    for (const other of DIALECTS.filter((one) => one !== dialect))
      expect((await sampled(model, other)).refusals).toEqual([]);
  });

  test.each(DIALECTS.filter((one) => one !== dialect))(
    'what comes from %s keeps its keys, CHECKs, formulas and views',
    async (source) => {
      const copy = create(dialect);
      const real = await saved(clinics[source]);
      await write(copy, real);
      const back = await readSql(copy);
      const keys = ({ catalogue }: Database) =>
        Object.fromEntries(
          catalogue?.tables.map(({ name, primaryKey, foreignKeys = [] }) => [
            name,
            [primaryKey, new Set(foreignKeys)],
          ]) ?? [],
        );
      expect(keys(back)).toEqual(keys(real));
      expect(Number(sql(copy, 'SELECT sum(total) FROM billed'))).toBe(
        Number(sql(clinics[source], 'SELECT sum(total) FROM billed')),
      );
      expect(() => sql(copy, 'UPDATE staff SET salary = 5')).toThrow(/constraint/i);
      expect(
        back.catalogue?.tables.flatMap(({ columns = [] }) => columns.filter(({ generated }) => generated)),
      ).toHaveLength(1);
    },
  );

  test('plain rows become typed tables, whatever their names', async () => {
    const name = 'x"`\\; DROP TABLE a; --\'?';
    const cells = {
      [name]: name,
      id: '0',
      day: '2024-03-05',
      at: '2024-03-05T13:05:00+02:00',
      amount: '1.5',
      yes: 'True',
    };
    const columns = Object.entries(cells).map(([header, cell]) => column(header, [cell]));
    const list = column('list', ['[1,2]'], { type: 'json', item: { type: 'integer' } });
    const copy = create(dialect);
    await writeTables(
      copy,
      new Database([[name, new Table([...columns, list])]], { tables: [{ name, primaryKey: [name] }] }),
    );
    const table = (await readSql(copy)).table(name);
    expect(table.columns.map(({ storage }) => storage.type)).toEqual([
      'string',
      'integer',
      'date',
      'timestamp',
      'float',
      'boolean',
      'json',
    ]);
    expect(grid(table)[1]).toEqual([
      name,
      '0',
      '2024-03-05',
      expect.stringMatching(/^2024-03-05T11:05:00Z?$/),
      '1.5',
      'true',
      '[1,2]',
    ]);
  });

  test('a query stands for a table, and cannot write', async () => {
    const table = await readSqlTable(clinic, { query: 'SELECT born, salary, photo, boss FROM staff WHERE id = 1;' });
    expect(grid(table)[1]).toEqual(['1961-02-03', '81000.50', '89504e47', null]);
    expect(table.columns.map(({ storage }) => storage.type)).toEqual(['date', 'decimal', 'string', 'integer']);
    const source = create(dialect, 'CREATE SEQUENCE counter');
    const query = dialect === 'postgres' ? "SELECT nextval('counter')" : 'SELECT nextval(counter)';
    await expect(readSqlTable(source, { query })).rejects.toThrow(/read.only/i);
  });

  test('all tables come from one moment', async () => {
    const source = create(
      dialect,
      'CREATE TABLE a (n int); CREATE TABLE b (n int); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)',
    );
    const database = await readSql(source, {
      onProgress: () => sql(source, 'INSERT INTO a VALUES (2); INSERT INTO b VALUES (2)'),
    });
    expect(cellsIn(database)).toEqual({ a: [['1']], b: [['1']] });
  });

  test('a destination that is not empty is refused, and a failure leaves one empty', async () => {
    await expect(checkSqlDestination(clinic)).rejects.toThrow(/is not empty/);
    const copy = create(dialect);
    const before = dump(copy);
    const { tables, catalogue } = await saved(clinic);
    const orphaned = new Database(
      [...tables].filter(([name]) => name !== 'staff'),
      catalogue,
    );
    await expect(write(copy, orphaned)).rejects.toThrow(/foreign key .* of "patient list" does not hold/);
    expect(dump(copy)).toBe(before);

    const controller = new AbortController();
    async function* interrupted() {
      yield new Database(tables, catalogue);
      controller.abort();
    }
    await expect(writeSql(copy, interrupted(), { signal: controller.signal })).rejects.toThrow(/abort/);
    expect(dump(copy)).toBe(before);
  });

  test('Ctrl-C leaves the destination empty', async () => {
    const numbers = (count: number, row: (index: number) => string) =>
      Array.from({ length: count }, (_, index) => `(${row(index)})`).join();
    await learn(
      sqliteFile(`CREATE TABLE person (id INTEGER PRIMARY KEY); CREATE TABLE thing (person INT REFERENCES person, size INT);
      INSERT INTO person VALUES ${numbers(50, String)}; INSERT INTO thing VALUES ${numbers(200, (row) => `${row % 50}, ${row % 7}`)}`),
    );
    const copy = create(dialect);
    const before = dump(copy);
    const { child, ended } = start(
      scratch(''),
      'sample',
      'model.loom',
      '-o',
      copy,
      '--scale',
      '100000',
      '--threads',
      '1',
    );
    const writing =
      dialect === 'postgres'
        ? "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'COPY%'"
        : 'SHOW TABLES';
    while (child.exitCode === null && !sql(copy, writing)) await setTimeout(100);
    child.kill('SIGINT');
    expect((await ended).status).toBe(130);
    expect(dump(copy)).toBe(before);
  });

  test('the password may be in the URL or in the usual file, and is never shown', async () => {
    const home = mkdtempSync(scratch('home'));
    for (const name of ['PGPASSWORD', 'MYSQL_PWD']) vi.stubEnv(name, undefined);
    vi.stubEnv('HOME', home);
    await expect(readSql(clinic)).rejects.toThrow(/give the password in/);
    const withPassword = (password: string) => clinic.replace('@', `:${password}@`);
    expect((await readSql(withPassword(PASSWORD))).names).toContain('staff');
    const { status, stdout, stderr } = await synthloom(home, 'inspect', withPassword('wr@ng-secret'));
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringMatching(/^error: Cannot read (?!.*secret)/s)]);

    const [file, line] =
      dialect === 'postgres'
        ? ['.pgpass', `*:*:*:*:${PASSWORD}\n`]
        : ['.my.cnf', `[client]\npassword = "${PASSWORD}"\n`];
    writeFileSync(join(home, file), line, { mode: 0o600 });
    expect((await readSql(clinic)).names).toContain('staff');
  });
});

test('a formula that PostgreSQL refuses becomes an ordinary column', async () => {
  const source = sqliteFile('CREATE TABLE t (flag BOOLEAN, more INT AS (flag + 1)); INSERT INTO t VALUES (1)');
  const copy = create('postgres');
  expect(await write(copy, await saved(source))).toMatch(/formulas of "t" are left out/);
  expect(sql(copy, 'SELECT * FROM t')).toBe('t\t2');
});

describe('altered definitions', () => {
  test('PostgreSQL runs no function that has an effect', async () => {
    const copy = create('postgres');
    const altered = await saved(clinics.postgres, ({ objects = [] }) => {
      const check = objects.find(({ name }) => name === 'is_sane') ?? objects[0];
      check.statement = check.statement.replace('height > 0', 'lo_create(0) > 0');
    });
    expect(await write(copy, altered)).toMatch(/CHECK "patient list_height_check" .* would run lo_create/);
    expect(sql(copy, 'SELECT count(*) FROM pg_largeobject_metadata')).toBe('0');
    expect(sql(copy, "SELECT has_function_privilege('public', 'chiefs()', 'EXECUTE')")).toBe('f');
  });

  test('no MySQL view or trigger reaches the source', async () => {
    const source = create('mysql', 'CREATE TABLE a (n int); CREATE TABLE b (n int)');
    const [own, other] = [source, clinics.mysql].map((location) => new URL(location).pathname.slice(1));
    sql(
      source,
      `CREATE VIEW v AS SELECT id FROM ${other}.staff; CREATE TRIGGER t AFTER INSERT ON a FOR EACH ROW INSERT INTO ${own}.b VALUES (1)`,
    );
    const copy = create('mysql');
    expect(await write(copy, await saved(source))).toBe(`The view "v" is left out: it uses the database "${other}".`);
    sql(copy, 'INSERT INTO a VALUES (1)');
    expect([copy, source].map((location) => sql(location, 'SELECT count(*) FROM b'))).toEqual(['1', '0']);
  });
});

describe.runIf(existsSync(SHARED))('public databases', () => {
  const script = (name: string) =>
    gunzipSync(readFileSync(join(SHARED, `${name}.sql.gz`)))
      .toString()
      .replace(/^(?:(?:DROP|CREATE) DATABASE|USE |\\c |GRANT |REVOKE |ALTER .* OWNER TO).*/gm, '');

  test.each([
    ['chinook-mysql', 'mysql'],
    ['chinook-postgres', 'postgres'],
    ['pagila-postgres', 'postgres'],
  ] as const)('a copy of %s is the same', async (name, dialect) => {
    const [source, copy] = [create(dialect, script(name)), create(dialect)];
    const real = await saved(source);
    expect(await write(copy, real)).toBe('');
    expect(dump(copy)).toBe(dump(source));
    expect(cellsIn(await readSql(copy))).toEqual(cellsIn(real));
  });

  test('a synthetic Chinook goes into each database', async () => {
    const model = await learn(join(SHARED, 'chinook.sqlite'));
    for (const dialect of DIALECTS) {
      const { location, refusals } = await sampled(model, dialect);
      expect(refusals).toEqual([]);
      const { catalogue, tables } = await readSql(location);
      expect(catalogue?.tables.flatMap(({ foreignKeys }) => foreignKeys)).toHaveLength(11);
      expect(tables.get('Customer')?.rowCount).toBe(59);
    }
  });
});
