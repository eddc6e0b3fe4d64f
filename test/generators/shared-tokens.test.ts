import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { loadModel } from '../../src/api/load-model.js';
import { cutColumns } from '../../src/generators/binned/columns.js';
import { shareTokensByBehaviour } from '../../src/generators/binned/shared-tokens.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { encodedRows, scratchFolder } from '../support/generators.js';

const task = { seed: 1, threads: 1 };

/** 300 estates of eight houses each. An estate's level has nothing to do with its name. */
function houses(spread: number) {
  const random = new Random(1);
  const nameOf = () => Array.from({ length: 7 }, () => 'bcdfghklmnprst'[random.integer(14)]).join('');
  const levels = new Map(Array.from({ length: 300 }, () => [nameOf(), spread * random.normal()]));
  const rows = [...levels].flatMap(([estate, level]) =>
    Array.from({ length: 8 }, () => ({ estate, price: Number((level + 0.1 * random.normal()).toFixed(3)) })),
  );
  return { levels, rows: random.shuffle(rows) };
}

test('labels that share a token keep their own level, also in a saved model and under a condition', async () => {
  const { levels, rows } = houses(1);
  const path = join(scratchFolder(), 'model.loom');
  await (await fit(rows, { ...task, settings: { steps: 250, bins: 24 } })).save(path);
  const model = await loadModel(path);
  const errorOf = (drawn) => mean(drawn.map(({ estate, price }) => Math.abs(price - levels.get(estate))));
  // Sharing with alphabetical neighbours gives about 0.8, and the real rows 0.08.
  for (const independent of [false, true])
    expect(errorOf((await model.sample({ ...task, independent })).toRows())).toBeLessThan(0.2);

  const [estate] = [...levels].find(([, level]) => level > 0.5 && level < 1);
  const chosen = (await model.sample({ ...task, rows: 100, where: [`estate=${estate}`] })).toRows();
  expect(chosen.every((row) => row.estate === estate)).toBe(true);
  expect(errorOf(chosen)).toBeLessThan(0.2);
});

test('labels that do not differ are not grouped by their noise', async () => {
  const data = await encodedRows(houses(0).rows);
  const { columns } = shareTokensByBehaviour(data, cutColumns(data, 16, 128));
  expect(columns[0].size).toBeLessThan(200);
  expect(columns[0].bins.labelOrder).toBeUndefined();
});
