import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PATIENTS, SAVED_MODEL, start, synthloom } from '../support/cli.js';
import { scratchFolder } from '../support/generators.js';

const real = readFileSync(PATIENTS, 'utf8').split('\n').slice(0, 201);
const BARELY = ['--set', 'steps=10', '--set', 'width=16'];

function folderWith(files: Record<string, string | Buffer> = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

const linesOf = (text: string) => text.trimEnd().split('\n');
const read = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');

test('synth reads standard input, keeps standard output for rows, and saves a model and a report', async () => {
  const folder = folderWith();
  const flags = ['-n', '1,000', '--save', 'm.loom', '--report', 'r.html', '--threads', '1'];
  const { child, ended } = start(folder, 'synth', '-', ...flags, ...BARELY);
  child.stdin.end(real.join('\n'));
  const { status, stdout, stderr } = await ended;
  expect(status).toBe(0);
  expect(linesOf(stdout)).toHaveLength(1001);
  expect(linesOf(stdout)[0]).toBe(real[0]);
  expect(stderr).toMatch(/Fidelity/);
  expect(read(folder, 'r.html')).toMatch(/^<!doctype html>/i);
  const inspection = JSON.parse((await synthloom(folder, 'inspect', 'm.loom', '--json')).stdout);
  expect(inspection.schema.columns.map(({ name }) => name)).toEqual(real[0].split(','));
});

test('shards from separate processes join into the unsharded output', async () => {
  const sample = async (...flags: string[]) =>
    linesOf((await synthloom(folderWith(), 'sample', SAVED_MODEL, '-n', '1001', '--seed', '5', ...flags)).stdout);
  const [whole, first, second] = await Promise.all([sample(), sample('--shard', '1/2'), sample('--shard', '2/2')]);
  expect(whole).toHaveLength(1002);
  expect([...first, ...second.slice(1)]).toEqual(whole);
});

test('a large sample is the same whether or not workers draw it', async () => {
  const folder = folderWith({ 'real.csv': real.map((line) => line.split(',').slice(0, 3)).join('\n') });
  await synthloom(folder, 'fit', 'real.csv', '-o', 'm.loom', ...BARELY);
  const sample = (threads: string) =>
    start(folder, 'sample', 'm.loom', '-n', '160000', '--seed', '1', '--threads', threads).ended;
  const [alone, pooled] = [await sample('1'), await sample('2')];
  expect(linesOf(alone.stdout)).toHaveLength(160_001);
  expect(pooled.stdout === alone.stdout).toBe(true);
});

test('--where, --balance and --shares reach the sampler', async () => {
  const flags = ['-n', '200', '--where', 'age>=65', '--balance', 'readmitted', '--shares', 'yes=30%, no=70%'];
  const { stdout } = await synthloom(folderWith(), 'sample', SAVED_MODEL, ...flags);
  const rows = linesOf(stdout)
    .slice(1)
    .map((line) => line.split(','));
  expect(rows.filter((row) => Number(row[1]) >= 65)).toHaveLength(200);
  expect(rows.filter((row) => row.at(-1) === 'yes')).toHaveLength(60);
});

test('impute --draws writes numbered files that differ only in the holes', async () => {
  const folder = folderWith({ 'holes.csv': real.join('\n') });
  await synthloom(folder, 'impute', SAVED_MODEL, 'holes.csv', '-o', 'filled.csv', '--draws', '2');
  const draws = ['filled-1.csv', 'filled-2.csv'].map((name) => linesOf(read(folder, name)));
  expect(draws[0]).not.toEqual(draws[1]);
  const reopened = (line: string, row: number) => (real[row].includes(',,') ? line.replace(/,\d\d\.\d,/, ',,') : line);
  for (const lines of draws) {
    expect(lines.join()).not.toContain(',,');
    expect(lines.map(reopened)).toEqual(real);
  }
});

test.each([
  ['a missing file', ['fit', 'absent.csv'], /absent\.csv/],
  ['an empty file', ['fit', 'empty.csv'], /empty\.csv/],
  ['a header alone', ['fit', 'header.csv'], /rows/],
  ['a ragged row', ['fit', 'ragged.csv'], /ragged\.csv.*\b51\b|\b51\b.*ragged\.csv/],
  ['an unknown option', ['fit', 'real.csv', '--efort', 'quick'], /--efort/],
  ['a wrong value', ['sample', SAVED_MODEL, '-n', 'many'], /whole number/],
  ['a wrong shard', ['sample', SAVED_MODEL, '--shard', '0/2'], /counted from 1/],
  ['a table for a model', ['sample', 'real.csv'], /real\.csv is not a Synthloom model/],
  ['an impossible condition', ['sample', SAVED_MODEL, '--where', 'age>300'], /"age"/],
  ['an input for an output', ['fit', 'out.csv'], /would replace the input/],
])('%s gives one message and status 2, and keeps the output', async (_, args, message) => {
  const files = {
    'real.csv': real.join('\n'),
    'empty.csv': '',
    'header.csv': `${real[0]}\n`,
    'ragged.csv': real.with(50, `${real[50]},extra`).join('\n'),
    'out.csv': 'before',
  };
  const folder = folderWith(files);
  const { status, stdout, stderr } = await synthloom(folder, ...args, '-o', 'out.csv');
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(/^error: .*\n(\(Did you mean .*\n)?$/);
  expect(stderr).toMatch(message);
  expect(readdirSync(folder).sort()).toEqual(Object.keys(files).sort());
  expect(read(folder, 'out.csv')).toBe('before');
});

// Two threads draw so many rows in workers.
test.skipIf(process.platform === 'win32').each(['1', '2'])(
  'Ctrl-C on %s threads keeps the existing file and leaves no partial one',
  async (threads) => {
    const folder = folderWith({ 'out.csv': 'before' });
    const { child, ended } = start(folder, 'sample', SAVED_MODEL, '-n', '1e7', '-o', 'out.csv', '--threads', threads);
    onTestFinished(() => void child.kill());
    const isWriting = () => readdirSync(folder).some((name) => statSync(join(folder, name)).size > 1000);
    await vi.waitUntil(isWriting, { timeout: 100_000 });
    child.kill('SIGINT');
    expect((await ended).status).toBe(130);
    expect(readdirSync(folder)).toEqual(['out.csv']);
    expect(read(folder, 'out.csv')).toBe('before');
  },
);

test('a full disk keeps the existing file and leaves no partial one', async ({ skip }) => {
  const folder = folderWith();
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=64k', 'tmpfs', folder]).status === 0;
  skip(!mounted && !existsSync('/dev/full'), 'There is no way to make a full disk here.');
  if (mounted) onTestFinished(() => void spawnSync('umount', [folder]));
  writeFileSync(join(folder, 'out.csv'), 'before');
  const output = mounted ? 'out.csv' : '/dev/full';
  const { status, stderr } = await synthloom(folder, 'sample', SAVED_MODEL, '-n', '3000', '-o', output, '-q');
  expect(status).toBe(2);
  expect(stderr).toMatch(/^error: .*(full|space).*\n$/);
  expect(readdirSync(folder)).toEqual(['out.csv']);
  expect(read(folder, 'out.csv')).toBe('before');
});
