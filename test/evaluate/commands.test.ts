import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeTable } from '../../src/io/write.js';
import { synthloom } from '../support/cli.js';
import { patients } from './tables.js';

const folder = mkdtempSync(join(tmpdir(), 'synthloom-'));
const lines = (name: string) => readFileSync(join(folder, name), 'utf8').trimEnd().split(/\r?\n/);

beforeAll(async () => {
  await writeTable(join(folder, 'real.csv'), patients(100, 1));
  await writeTable(join(folder, 'mixed.csv'), [...patients(20, 1), ...patients(80, 2)]);
});
afterAll(() => rmSync(folder, { recursive: true }));

test('evaluate gives its results, and then exits with 1 for a failed requirement', async () => {
  const gates = ['--require', 'exactCopies<=0.1', '--require', 'shapeError<50'];
  const { status, stdout, stderr } = await synthloom(
    folder,
    'evaluate',
    'real.csv',
    'mixed.csv',
    '--json',
    '--measures',
    'shape,rows',
    '--report',
    'report.html',
    '-q',
    ...gates,
  );
  expect(JSON.parse(stdout).metrics.exactCopies.value).toBe(0.2);
  expect(JSON.parse(stdout).leftOut).toEqual(['trend', 'rules', 'detection', 'findings', 'prediction', 'attacks']);
  expect(existsSync(join(folder, 'report.html'))).toBe(true);
  expect(stderr.trim()).toBe('failed: exactCopies<=0.1 is not met: it is 0.2.');
  expect(status).toBe(1);
});

test('audit writes the rows that pass, and a reason for each of the others', async () => {
  const { status, stderr } = await synthloom(
    folder,
    'audit',
    'real.csv',
    'mixed.csv',
    '-o',
    'kept.csv',
    '--scores',
    'scores.csv',
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('copy 20')]);
  const scores = lines('scores.csv');
  expect(scores[0]).toBe('row,kept,reason,column,alpha,authentic,distance,distanceRatio');
  expect(scores[1]).toMatch(/^1,false,copy,,/);
  expect(lines('kept.csv')).toEqual(lines('mixed.csv').filter((_, line) => scores[line].split(',')[1] !== 'false'));
});
