import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type CompareOptions, compare } from '../../src/api/compare.js';
import { loadModel } from '../../src/api/load-model.js';
import { register } from '../../src/cli/commands/compare.js';
import { writeTable } from '../../src/io/write.js';
import { Random } from '../../src/math/random.js';
import { toTable } from '../../src/table/rows.js';

vi.mock('../../src/generators/tvae/index.js', async (original) => {
  const { tvae } = await original<typeof import('../../src/generators/tvae/index.js')>();
  return { tvae: { ...tvae, fit: () => Promise.reject(new Error('The loss diverged.')) } };
});

function rows(seed: number, count: number, link = 1) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const [z, other] = [random.normal(), random.normal()];
    const cause = link * z + (1 - link) * other;
    return {
      height: Number((170 + 10 * z).toFixed(2)),
      weight: Number((70 + 9 * cause + 3 * random.normal()).toFixed(2)),
      pulse: Number((70 + 8 * random.normal()).toFixed(1)),
      tall: cause + 0.3 * random.normal() > 0 ? 'yes' : 'no',
    };
  });
}

const real = rows(1, 400);
const common = { seed: 1, threads: 1, target: 'tall' };

test('fresh rows beat unlinked columns and a copy, and a broken table loses nothing else', async () => {
  const tables = { copy: real, broken: [{ height: 1 }], unlinked: rows(2, 400, 0), fresh: rows(3, 400) };
  const { comparison } = await compare(real, { ...common, tables, holdout: rows(4, 400) });
  expect(comparison.candidates.map(({ name, leaks }) => [name, leaks])).toEqual([
    ['fresh', false],
    ['unlinked', false],
    ['copy', true],
  ]);
  expect(comparison.failures).toEqual([{ name: 'broken', error: expect.stringContaining('"weight"') }]);
}, 60_000);

test('the command ranks settings of a model, outlives a failing one, and saves the winner', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'synthloom-'));
  const log = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => {
    log.mockRestore();
    return rm(folder, { recursive: true });
  });
  const [input, saved, report] = ['real.csv', 'best.loom', 'report.html'].map((name) => join(folder, name));
  await writeTable(input, toTable(real));
  const program = new Command();
  register(program);
  const flags =
    '--models tvae,cart:minLeaf=300,cart:minLeaf=10:bins=8 --target tall --rank-by mleGap --repeats 2 --seed 1 --threads 1 --json -q';
  await program.parseAsync(['compare', input, '--save', saved, '--report', report, ...flags.split(' ')], {
    from: 'user',
  });

  const { winner, candidates, failures } = JSON.parse(String(log.mock.calls[0][0]));
  expect(winner).toBe('cart:minLeaf=10:bins=8');
  expect(failures).toEqual([{ name: 'tvae', error: 'The loss diverged.' }]);
  expect(candidates[0].evaluation.rows).toEqual({ real: 320, synthetic: 320, holdout: 80 });
  expect(candidates[0].metrics.shapeError.deviation).toBeGreaterThan(0);
  expect(await readFile(report, 'utf8')).toContain(`${winner} ranks first`);
  const sample = await (await loadModel(saved)).sample({ seed: 1, threads: 1 });
  const tall = sample.cells('tall');
  const agreeing = sample.cells('height').filter((height, row) => Number(height) > 170 === (tall[row] === 'yes'));
  expect(agreeing.length / 320).toBeGreaterThan(0.75);
}, 60_000);

test('holds out whole people', async () => {
  const visits = real.map((row, i) => ({ patient: `P-${1000 + Math.floor(i / 25)}`, ...row }));
  const { comparison } = await compare(visits, { ...common, models: ['cart'], entity: 'patient' });
  expect(comparison.candidates[0].evaluation.rows).toMatchObject({ real: 325, holdout: 75 });
}, 60_000);

test.each<[CompareOptions, string]>([
  [{}, 'nothing to compare'],
  [{ models: ['cart', 'cart'] }, 'listed twice'],
  [{ models: ['cart', { model: 'cart', settings: { minLeef: 9 } }] }, 'minLeaf'],
  [{ models: ['cart'], target: 'short' }, '"short"'],
  [{ models: ['cart'], rankBy: 'mleGap' }, '`target`'],
  [{ models: ['cart'], tables: { real } }, '`holdout`'],
  [{ tables: { real }, rankBy: 'time' }, 'no time'],
])('refuses a mistake before any training (%#)', async (options, message) => {
  const stages: string[] = [];
  await expect(compare(real, { ...options, onProgress: ({ stage }) => stages.push(stage) })).rejects.toThrow(message);
  expect(stages.filter((stage) => stage.startsWith('cart'))).toEqual([]);
});

test('an abort stops the comparison instead of counting as a failure', async () => {
  const controller = new AbortController();
  const onProgress = ({ stage }: { stage: string }) => stage.startsWith('cart') && controller.abort();
  await expect(compare(real, { ...common, models: ['cart'], signal: controller.signal, onProgress })).rejects.toThrow(
    'abort',
  );
});
