import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkOutput, writeAtomically } from '../../src/io/atomic.js';
import { readBytes } from '../../src/io/paths.js';
import { readTable } from '../../src/io/read.js';
import { writeTable } from '../../src/io/write.js';
import { column, refusal, scratch, stream } from './support.js';

const leftovers = () => fs.readdirSync(dirname(scratch('x'))).filter((name) => name.endsWith('.tmp'));

test('a missing file or a folder gets a message', async () => {
  for (const name of ['none.csv', 'none.parquet', 'none.xlsx']) {
    expect(await refusal(readTable(scratch(name)))).toMatch(/none\.\w+: there is no such file/);
  }
  expect(await refusal(readBytes(scratch('none.loom')))).toContain('no such file');
  expect(await refusal(readTable(scratch('')))).toContain('it is a folder');
});

test.each(['.csv', '.csv.gz', '.parquet', '.arrow', '.xlsx', '.json'])(
  'an error or abort keeps the old %s',
  async (extension) => {
    const path = scratch(`kept${extension}`, 'old');
    const stop = new AbortController();
    async function* blocks(interrupt: () => void) {
      yield* stream([column('a', ['1'])]);
      interrupt();
      yield* stream([column('a', ['2'])]);
    }
    const fail = () => {
      throw new Error('broken');
    };
    await expect(writeTable(path, blocks(fail))).rejects.toThrow('broken');
    await expect(
      writeTable(
        path,
        blocks(() => stop.abort(new Error('stopped'))),
        { signal: stop.signal },
      ),
    ).rejects.toThrow('stopped');
    expect(fs.readFileSync(path, 'utf8')).toBe('old');
    expect(leftovers()).toEqual([]);
  },
);

test.each(['.csv', '.jsonl', '.xlsx', '.parquet'])('%s reaches the disk before the stream ends', async (extension) => {
  const cells = Array.from({ length: 1000 }, (_, row) => String(row));
  const block = [
    {
      ...column('a', cells),
      codes: Uint32Array.from({ length: extension === '.parquet' ? 1_000_000 : 30_000 }, (_, row) => row % 1000),
    },
  ];
  let size = 0;
  async function* blocks() {
    yield* stream(block);
    size = fs.statSync(scratch(leftovers()[0])).size;
  }
  await writeTable(scratch(`streamed${extension}`), blocks());
  expect(size).toBeGreaterThan(10_000);
});

test('reading can be aborted', async () => {
  const stop = new AbortController();
  const reading = readTable(scratch('in.csv', 'a\n1\n'), { signal: stop.signal });
  stop.abort(new Error('stopped'));
  await expect(reading).rejects.toThrow('stopped');
});

describe.skipIf(process.platform === 'win32')('on Unix', () => {
  const module = (name: string) => JSON.stringify(new URL(`../../src/io/${name}.ts`, import.meta.url).href);
  const shell = (line: string, body: string) => {
    const script = scratch(
      'script.mts',
      `import { readTable } from ${module('read')};\nimport { writeTable } from ${module('write')};\n${body}`,
    );
    return spawnSync(
      'bash',
      ['-o', 'pipefail', '-c', line.replace('RUN', `"${process.execPath}" --import tsx "${script}"`)],
      { encoding: 'utf8' },
    );
  };

  test('an output never replaces an input, whatever it is called', async () => {
    const input = scratch('real.csv', 'a\n1\n');
    fs.symlinkSync(input, scratch('soft.csv'));
    fs.linkSync(input, scratch('hard.csv'));
    for (const name of ['real.csv', 'soft.csv', 'hard.csv']) {
      expect(await refusal(checkOutput(scratch(name), [scratch('none.csv'), input]))).toContain(
        'would replace the input',
      );
    }
    expect(await refusal(checkOutput(scratch('no/out.csv'), []))).toContain('no folder');
    expect(await refusal(checkOutput(scratch(''), []))).toContain('it is a folder');
    for (const path of [scratch('new.csv'), '/dev/null', '-']) await checkOutput(path, [input]);
  });

  test('links and permissions survive a write', async () => {
    fs.symlinkSync('target.csv', scratch('link.csv'));
    await writeAtomically(scratch('link.csv'), 'first');
    fs.chmodSync(scratch('target.csv'), 0o600);
    await writeAtomically(scratch('link.csv'), 'second');
    expect(fs.lstatSync(scratch('link.csv')).isSymbolicLink()).toBe(true);
    expect(fs.readFileSync(scratch('target.csv'), 'utf8')).toBe('second');
    expect(fs.statSync(scratch('target.csv')).mode & 0o777).toBe(0o600);
  });

  test('a named pipe is written, not replaced', async () => {
    const pipe = scratch('pipe.csv');
    execFileSync('mkfifo', [pipe]);
    const [text] = await Promise.all([readFile(pipe, 'utf8'), writeTable(pipe, [{ a: 1 }])]);
    expect(text).toBe('a\n1\n');
    expect(fs.statSync(pipe).isFIFO()).toBe(true);
  });

  test('a full disk gets a message and keeps the old file', async () => {
    const path = scratch('full.csv', 'old');
    async function* content() {
      yield 'new';
      throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC', syscall: 'write' });
    }
    expect(await refusal(writeAtomically(path, content()))).toContain('the disk is full');
    expect([fs.readFileSync(path, 'utf8'), ...leftovers()]).toEqual(['old']);
  });

  test('a last chunk that only partly fits on standard output is an error', () => {
    const body = "await writeTable('-', [{ a: 'x'.repeat(3000) }]).catch((error) => console.error(error.message));";
    const result = shell(`trap '' XFSZ; ulimit -f 1; TSX_DISABLE_CACHE=1 RUN > '${scratch('limited.csv')}'`, body);
    expect(result.stderr).toContain('Cannot write -: file too large');
  });

  test('- is standard input and output, and a closed pipe ends quietly', () => {
    const body =
      "const table = await readTable('-');\nawait writeTable('-', (async function* () { for (;;) yield table; })());";
    const result = shell("printf 'a;b\\nx;1\\n' | gzip | RUN | head -3", body);
    expect(result).toMatchObject({ status: 0, stdout: 'a;b\nx;1\nx;1\n', stderr: '' });
  });
});

test('a misspelt option is refused before a file is touched', async () => {
  const path = scratch('options.csv');
  expect(await refusal(readTable(path, { delimeter: ';' } as never))).toContain('Did you mean `delimiter`?');
  expect(await refusal(readTable(path, { header: 'false' } as never))).toContain('`header` is wrong');
  expect(await refusal(writeTable(path, [{ a: 1 }], { encoding: 'gbk' } as never))).toContain('no option "encoding"');
  expect(fs.existsSync(path)).toBe(false);
});
