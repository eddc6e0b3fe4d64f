import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { planHoldouts } from '../../src/api/holdouts.js';
import { synth, synthInto } from '../../src/api/synth.js';
import type { Progress } from '../../src/base/task.js';
import { register as registerCompare } from '../../src/cli/commands/compare.js';
import { register as registerSynth } from '../../src/cli/commands/synth.js';
import { writeTable } from '../../src/io/write.js';
import { Random } from '../../src/math/random.js';
import type { FitOptions } from '../../src/model/options.js';
import { describeTable } from '../../src/model/understand.js';
import { toTable } from '../../src/table/rows.js';
import type { Table } from '../../src/table/table.js';
import { patients } from '../evaluate/tables.js';
import { scratchFolder } from '../support/generators.js';

/** Records every fit. With `replay`, a model's rows are made from its training rows, as by one that memorises. */
const spy = vi.hoisted(() => ({
  fits: [] as { rows: number; options: FitOptions }[],
  replay: undefined as ((training: Table) => Table) | undefined,
}));

vi.mock('../../src/api/fit-table.js', async (original) => {
  const actual = await original<typeof import('../../src/api/fit-table.js')>();
  async function fitTable(training: Table, options: FitOptions) {
    spy.fits.push({ rows: training.rowCount, options });
    const model = await actual.fitTable(training, options);
    const rows = spy.replay?.(training);
    if (rows) {
      model.sampleBlocks = async function* () {
        yield rows;
      };
    }
    return model;
  }
  return { ...actual, fitTable };
});

beforeEach(() => {
  spy.fits = [];
  spy.replay = undefined;
});

const real = patients(400, 1);
const QUICK = { model: 'cart', seed: 1, threads: 1 } as const;

test('a small table is learned whole, and attacked through two folds that share the time limit', async () => {
  const checkpoint = join(scratchFolder(), 'run.checkpoint');
  const stages = new Set<string>();
  const onProgress = ({ stage }: Progress) => stages.add(stage.split(':')[0]);
  const { model, evaluation, leaks } = await synth(real, { ...QUICK, maxSeconds: 40, checkpoint, onProgress });
  expect(spy.fits.map(({ rows, options }) => [rows, options.maxSeconds, options.checkpoint])).toEqual([
    [400, 20, checkpoint],
    [200, 10, undefined],
    [200, 10, undefined],
  ]);
  expect([model.contents.rows, evaluation.inference?.rows, leaks]).toEqual([400, 400, false]);
  expect(evaluation.verdict.sharing.answer).toBe('no-leak-found');
  expect([...stages]).toEqual(expect.arrayContaining(['Privacy check 1 of 2', 'Privacy check 2 of 2']));
});

test('every person is held out once, with all of their rows', async () => {
  const plan = async (rows: number) => {
    const visits = patients(rows, 2).map((row, i) => ({ patient: `P-${1000 + Math.floor(i / 5)}`, ...row }));
    return planHoldouts(await describeTable(toTable(visits), { entity: 'patient' }), new Random(1));
  };
  const { folds } = await plan(400);
  const heldOut = folds.map(({ holdout }) => new Set(holdout.cells('patient')));
  expect(heldOut.map(({ size }) => size)).toEqual([40, 40]);
  for (const [fold, { training }] of folds.entries())
    expect(new Set(training.cells('patient'))).toEqual(heldOut[1 - fold]);
  expect(new Set(heldOut.flatMap((people) => [...people])).size).toBe(80);

  const [tiny, large] = [await plan(90), await plan(6000)];
  expect([tiny.training.rowCount, tiny.holdout, tiny.folds]).toEqual([90, undefined, []]);
  expect([large.training.rowCount, large.holdout?.rowCount, large.folds]).toEqual([5100, 900, []]);
});

test('the folds’ attacks catch a model that memorises, and the consumer is told before it gets a row', async () => {
  const random = new Random('blur');
  spy.replay = (training) =>
    toTable(
      training.toRows().map((row) => ({ ...row, weight: Number((Number(row.weight) + random.normal()).toFixed(2)) })),
    );
  const told: boolean[] = [];
  const { evaluation, leaks } = await synthInto(real, QUICK, async (_, finding) => void told.push(finding.leaks));
  expect([leaks, told]).toEqual([true, [true]]);
  expect(evaluation.metrics.membershipAuc.interval?.[0]).toBeGreaterThan(0.8);
});

test('a cancel during a fold releases nothing', async () => {
  const controller = new AbortController();
  const onProgress = ({ stage }: Progress) => stage.startsWith('Privacy check 2') && controller.abort();
  const consume = vi.fn();
  await expect(synthInto(real, { ...QUICK, onProgress, signal: controller.signal }, consume)).rejects.toThrow('abort');
  expect(consume).not.toHaveBeenCalled();
});

test('under a guarantee the real rows do not decide what is released', async () => {
  spy.replay = (training) => training;
  const { evaluation, leaks } = await synth(real, { epsilon: 20, settings: { steps: 2 }, threads: 1 });
  expect(spy.fits).toHaveLength(1);
  expect([leaks, evaluation.verdict.sharing.answer]).toEqual([false, 'leaks']);
  expect(evaluation.guarantee).toMatchObject({ epsilon: 20, delta: 1e-6 });
});

async function run(folder: string, command: string, flags: string) {
  const stdout = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => {
    vi.restoreAllMocks();
    process.exitCode = undefined;
  });
  await writeTable(join(folder, 'real.csv'), real);
  const program = new Command();
  registerSynth(program);
  registerCompare(program);
  const args = `${command} real.csv ${flags} --seed 1 --threads 1 -q`.split(' ');
  await program.parseAsync(
    args.map((arg) => (arg.includes('.') ? join(folder, arg) : arg)),
    { from: 'user' },
  );
  return { status: process.exitCode, stdout: stdout.mock.calls.join(), stderr: stderr.mock.calls.join() };
}

test('on a leak the command writes the report alone, and exits with 1', async () => {
  spy.replay = (training) => training;
  const folder = scratchFolder();
  writeFileSync(join(folder, 'out.csv'), 'earlier');
  const { status, stderr } = await run(folder, 'synth', '--model cart -o out.csv --save m.loom --report r.html');
  expect([status, stderr]).toEqual([1, 'The table leaks, so neither it nor the model was written.']);
  expect(readFileSync(join(folder, 'out.csv'), 'utf8')).toBe('earlier');
  expect(existsSync(join(folder, 'm.loom'))).toBe(false);
  expect(readFileSync(join(folder, 'r.html'), 'utf8')).toMatch(/real\.csv.*Do not share|Do not share.*real\.csv/s);
});

test('no leaking row goes to standard output', async () => {
  spy.replay = (training) => training;
  expect(await run(scratchFolder(), 'synth', '--model cart')).toMatchObject({ status: 1, stdout: '' });
});

test('a comparison saves no model that leaks', async () => {
  spy.replay = (training) => training;
  const folder = scratchFolder();
  const { status, stdout } = await run(folder, 'compare', '--models cart --save m.loom');
  expect([status, existsSync(join(folder, 'm.loom'))]).toEqual([1, false]);
  expect(stdout).toContain('There is no winner');
});

test('an audit against another file is refused before any training', async () => {
  await expect(run(scratchFolder(), 'synth', '--audit other.csv')).rejects.toThrow('the table that it learns from');
  expect(spy.fits).toEqual([]);
});
