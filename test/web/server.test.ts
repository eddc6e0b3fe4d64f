import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { unzipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { start } from '../support/cli.js';
import { scratchFolder } from '../support/generators.js';
import { cleanUp, eventually, paste, type Server, startServer } from './support.js';

let server: Server;
const launcher = scratchFolder();

beforeAll(async () => {
  // It stands in for the program that starts a browser.
  for (const name of ['xdg-open', 'open']) {
    writeFileSync(join(launcher, name), `#!/bin/sh\nprintf %s "$1" > '${launcher}/opened'\n`);
    chmodSync(join(launcher, name), 0o755);
  }
  server = await startServer({ env: { PATH: launcher }, flags: [] });
});

afterAll(cleanUp);

/** `fetch` would not send a Host of our choosing. */
async function statusOf(url: string, headers = {}, method = 'GET') {
  const [response] = await once(request(url, { headers, method }).end(), 'response');
  response.resume();
  return response.statusCode;
}

describe('who may ask', () => {
  test('only the token opens anything, on the loopback address', async () => {
    const { origin, hostname, pathname } = new URL(server.url);
    expect([hostname, pathname]).toEqual(['127.0.0.1', expect.stringMatching(/^\/[0-9a-f]{32}\/$/)]);
    expect(await statusOf(server.url)).toBe(200);
    for (const path of ['/', '/state', '/main.js', `/${'0'.repeat(32)}/state`, `${pathname.slice(0, -2)}/state`])
      expect(await statusOf(origin + path), path).toBe(403);
  });

  test('another Host or Origin is refused even with the token', async () => {
    const { port, origin } = new URL(server.url);
    expect(await statusOf(server.url, { host: `localhost:${port}` })).toBe(200);
    expect(await statusOf(server.url, { origin })).toBe(200);
    for (const host of [`site.invalid:${port}`, `localhost.site.invalid:${port}`, 'localhost:1'])
      expect(await statusOf(server.url, { host }), host).toBe(403);
    for (const other of ['https://site.invalid', 'null', 'http://127.0.0.1:1'])
      expect(await statusOf(`${server.url}quit`, { origin: other }, 'POST'), other).toBe(403);
  });

  test('the browser is started with an address that works once, and not with the token', async () => {
    const opened = await eventually(() => new URL(readFileSync(join(launcher, 'opened'), 'utf8')).href);
    expect(opened).not.toContain(new URL(server.url).pathname.slice(1, -1));
    expect((await fetch(opened)).url).toBe(server.url);
    expect(await statusOf(opened)).toBe(403);
  });

  test('the policy allows nothing inline and nothing from elsewhere', async () => {
    const { headers } = await fetch(server.url);
    const directives = headers.get('content-security-policy')?.split('; ') ?? [];
    expect(directives).toEqual(expect.arrayContaining(["default-src 'none'", "frame-ancestors 'none'"]));
    for (const directive of directives) expect(directive).toMatch(/^[a-z-]+ '(self|none)'$/);
    expect(headers.get('cache-control')).toBe('no-store');
  });

  test('a port that is in use gives a message', async () => {
    const { status, stderr } = await start(launcher, 'ui', '--no-open', '--port', new URL(server.url).port).ended;
    expect([status, stderr]).toEqual([2, expect.stringMatching(/is in use\. Give another --port/)]);
  });
});

describe('files', () => {
  test('a request cannot name a path', async () => {
    for (const name of ['../a.csv', '/a.csv', 'a\\b.csv', '..', '', 'a\0.csv'])
      expect((await server.call('POST', 'files/real', [{ name, bytes: 1 }])).status, name).toBe(400);
    for (const path of ['..%2F..%2Fpackage.json', 'results/synth/..%2Flock', 'index.js'])
      expect((await server.call('GET', path)).status, path).toBe(404);
    expect((await server.call('POST', 'examples/..%2Fassets')).status).toBe(400);
    const refusal = await server.call('POST', 'jobs/synth', { checkpoint: 'a' });
    expect((await refusal.json()).message).toContain('checkpoint');
    expect(server.kept().filter((path) => !path.includes('lock'))).toHaveLength(1);
  });

  test('a drop past the limit is refused by its declared size, and a body must have that size', async () => {
    const halves = ['a.csv', 'b.csv'].map((name) => ({ name, bytes: 1e9 + 1 }));
    const refusal = await server.call('POST', 'files/real', halves);
    expect([refusal.status, (await refusal.json()).message]).toEqual([413, expect.stringContaining('2 GB')]);
    const { id } = await (await server.call('POST', 'files/real', [{ name: 'a.csv', bytes: 1 }])).json();
    expect((await fetch(`${server.url}files/real/${id}`, { method: 'PUT', body: 'ab' })).status).toBe(400);
    expect((await server.get('state')).sources).toEqual({});
  });

  test('they are private, and erased at exit, or after a crash at the next start', async () => {
    const crashing = await startServer({ temporary: server.temporary });
    await crashing.drop('holdout', { 'secret.csv': 'a\n1\n' });
    const [own] = readdirSync(server.temporary).filter((name) =>
      server.kept().some((path) => path.startsWith(name) && path.endsWith('secret.csv')),
    );
    expect(statSync(join(server.temporary, own)).mode & 0o777).toBe(0o700);
    crashing.child.kill('SIGKILL');
    await crashing.ended;
    expect(readdirSync(server.temporary)).toContain(own);

    const next = await startServer({ temporary: server.temporary });
    expect(readdirSync(server.temporary)).not.toContain(own);
    // The folder of the server that is still running stays.
    expect(readdirSync(server.temporary)).toHaveLength(2);
    await next.drop('real', { 'secret.csv': 'a\n1\n' });
    next.child.kill('SIGINT');
    await next.ended;
    expect(readdirSync(server.temporary)).toHaveLength(1);
  });
});

describe('related tables', () => {
  // With under twenty rows in a table, no network is trained.
  const owners = Array.from({ length: 14 }, (_, row) => [row + 1, row % 2 ? 'north' : 'south']);
  const pets = Array.from({ length: 19 }, (_, row) => [row + 1, 1 + (row % 14), row % 3 ? 'cat' : 'dog', 'x']);

  test('files come back as a zip, which the command repeats', async () => {
    const csv = (header: string, rows: unknown[]) => `${[header, ...rows].join('\n')}\n`;
    const files = { 'owners.csv': csv('owner_id,region', owners), 'pets.csv': csv('pet_id,owner_id,sort,flag', pets) };
    await server.drop('real', files);
    const { tables, subject } = await server.run('inspect', {
      columns: [{ table: 'pets', name: 'flag', use: 'drop' }],
    });
    expect([subject, tables[1].columns[1].key]).toEqual(['owners', { parent: 'owners' }]);
    const { command, folders } = await server.run('synth', { rows: 30 });

    const folder = scratchFolder();
    mkdirSync(join(folder, folders[0]));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, folders[0], name), text);
    await paste(command, folder);
    const zipped = Object.entries(unzipSync(await server.download('synth/table')));
    expect(zipped.map(([name]) => name)).toEqual(['owners.csv', 'pets.csv']);
    for (const [name, bytes] of zipped)
      expect(Buffer.from(bytes)).toEqual(readFileSync(join(folder, 'tables-synthetic', name)));
    expect(Buffer.from(zipped[1][1]).toString()).toMatch(/^pet_id,owner_id,sort\n/);
  });

  test('a SQLite database comes back as one, with valid keys', async () => {
    const [real, synthetic] = ['zoo.sqlite', 'out.sqlite'].map((name) => join(launcher, name));
    using source = new DatabaseSync(real);
    source.exec(`CREATE TABLE owners (id INTEGER PRIMARY KEY, region TEXT);
      CREATE TABLE pets (id INTEGER PRIMARY KEY, keeper INTEGER REFERENCES owners, sort TEXT, flag TEXT)`);
    for (const row of owners) source.prepare('INSERT INTO owners VALUES (?, ?)').run(...row);
    for (const row of pets) source.prepare('INSERT INTO pets VALUES (?, ?, ?, ?)').run(...row);
    await server.drop('real', { 'zoo.sqlite': readFileSync(real) });
    await server.outputOf('inspect');
    const { downloads } = await server.run('synth', { conditions: [{ column: 'region', test: '=', value: 'north' }] });
    expect(downloads[0].name).toBe('zoo-synthetic.sqlite');

    writeFileSync(synthetic, await server.download('synth/table'));
    using made = new DatabaseSync(synthetic);
    expect(made.prepare('PRAGMA foreign_key_check').all()).toEqual([]);
    expect(made.prepare('SELECT region, count(*) AS n FROM owners GROUP BY 1').all()).toEqual([
      { region: 'north', n: 14 },
    ]);
  });
});
