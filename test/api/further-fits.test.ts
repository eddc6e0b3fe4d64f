import { expect, test } from 'vitest';
import { startFurtherFits } from '../../src/api/further-fits.js';
import { InputError } from '../../src/base/errors.js';
import { toTable } from '../../src/table/rows.js';

const table = toTable(Array.from({ length: 40 }, (_, row) => ({ ward: 'AB'[row % 2], floor: 1 + (row % 4) })));

test('a worker gives the same model, progress and refusal as the main thread', async () => {
  const outcomeOn = async (threads: number) => {
    const stages = new Set<string>();
    const options = { effort: 'quick', seed: 1, onProgress: ({ stage }) => stages.add(stage) } as const;
    await using fits = startFurtherFits(
      [table, table.take([0, 1])].map((rows) => ({ table: rows, options })),
      { threads },
    );
    const bytes = await (await fits.model(0)).toBytes();
    return { bytes, stages, refusal: await fits.model(1).catch((error) => error) };
  };
  const [inWorkers, inTurn] = await Promise.all([outcomeOn(3), outcomeOn(1)]);
  expect(inWorkers).toEqual(inTurn);
  expect(inWorkers.stages).toContain('Training');
  expect(inWorkers.refusal).toBeInstanceOf(InputError);
});

test('a cancel reaches a fit that a worker has begun', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await using fits = startFurtherFits([{ table, options }], { threads: 2 });
  expect(fits.threads).toBe(1);
  await expect(fits.model(0)).rejects.toThrow('abort');
});
