import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadFailure, missingBuild } from '../../src/nn/runtime-loader.js';
import { SAVED_MODEL, start } from '../support/cli.js';
import { scratchFolder } from '../support/generators.js';

const ROOT = join(import.meta.dirname, '../..');
const FEW_ROWS = join(ROOT, 'test/api/fixtures/v1/private.csv');

describe.skipIf(!existsSync('/dev/full'))('printing', () => {
  const inShell = (script: string, ...args: string[]) =>
    spawnSync('sh', ['-c', script, 'sh', process.execPath, join(ROOT, 'dist/cli/main.js'), ...args], {
      cwd: scratchFolder(),
      encoding: 'utf8',
    });

  test.each([
    ['inspect', SAVED_MODEL, '--json'],
    ['evaluate', FEW_ROWS, FEW_ROWS, '--json', '--quiet', '--threads', '1'],
    ['sample', '--help'],
  ])('%s to a full disk is an error', (...args) => {
    const { status, stderr } = inShell('"$@" > /dev/full', ...args);
    expect(stderr).toMatch(/^error: Cannot write standard output: the disk is full[^\n]*\n$/);
    expect(status).toBe(2);
  });

  test('a write that stops part of the way is an error', () => {
    expect(inShell('ulimit -f 1; "$@" > out.json', 'inspect', SAVED_MODEL, '--json').status).toBe(2);
  });

  test('a closed pipe is quiet', async () => {
    const { child, ended } = start(ROOT, 'inspect', SAVED_MODEL, '--json');
    child.stdout.destroy();
    expect(await ended).toMatchObject({ status: 0, stderr: '' });
  });
});

describe('a runtime that cannot load', () => {
  const BINARIES = join('bin', 'napi-v6', process.platform, process.arch);

  /** A copy of the package with the runtime's scripts, and these files in place of its binaries. */
  function packageWith(files: Record<string, string>) {
    const folder = scratchFolder();
    for (const path of ['dist', 'package.json', 'runtime/dist', 'runtime/package.json']) {
      cpSync(join(ROOT, path), join(folder, path), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    return (...args: string[]) => spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  }
  const BROKEN = { [join('runtime', BINARIES, 'onnxruntime_binding.node')]: 'not a library' };
  const SAMPLE = ['dist/cli/main.js', 'sample', SAVED_MODEL, '--quiet'];

  test.each([
    [BROKEN, /^error: ONNX Runtime cannot be loaded [^\n]*install Synthloom again\.\n$/],
    [{}, /^error: This copy of Synthloom has no ONNX Runtime [^\n]*\n$/],
  ])('gives one line and exit status 2', (files, message) => {
    expect(packageWith(files)(...SAMPLE)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });

  test('reaches the caller from a sampling worker as the same error', () => {
    const script = `
      import { loadModel } from './dist/index.js';
      import { blocksBetween } from './dist/sampling/block-pool.js';
      const { contents } = await loadModel(process.argv[1]);
      await blocksBetween({ blockRows: 1000, isSequential: () => false }, contents, { rows: 1e6, seed: 1, threads: 2 }, 0, 1e6)
        .next()
        .catch((error) => console.log(error.name, error.code, error.message));`;
    const { stdout } = packageWith(BROKEN)('--input-type=module', '-e', script, SAVED_MODEL);
    expect(stdout).toMatch(/^InputError device ONNX Runtime cannot be loaded/);
  });

  test('is refused if an older library of the same name is in the process', () => {
    const run = packageWith({
      [join('runtime', BINARIES, 'onnxruntime.dll')]: '',
      [join('other', BINARIES, 'onnxruntime.dll')]: '',
      'other/package.json': '{ "version": "1.9.0" }',
      'preload.cjs': `require.cache[require('node:path').resolve('other', ${JSON.stringify(BINARIES)}, 'onnxruntime_binding.node')] = {};`,
    });
    expect(run('-r', './preload.cjs', ...SAMPLE).stderr).toMatch(/^error: .*onnxruntime-node 1\.9\.0.*"overrides"/);
  });

  test.each([
    ['linux', /glibc 2\.28.*Alpine/],
    ['win32', /Visual C\+\+ Redistributable/],
    ['darwin', /macOS 14/],
  ] as const)('names the remedy on %s', (platform, remedy) => {
    const cause = Object.assign(new Error('A library is missing.\r\npath'), { code: 'ERR_DLOPEN_FAILED' });
    expect(loadFailure(cause, { platform, arch: 'arm64' }).message).toMatch(remedy);
  });

  test('names the remedy on an Intel Mac', () => {
    expect(missingBuild({ platform: 'darwin', arch: 'x64' }).message).toMatch(/Intel Mac, use a Linux container/);
  });
});
