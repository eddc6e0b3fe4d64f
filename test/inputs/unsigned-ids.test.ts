import { expect, it } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { readTable } from '../../src/io/read.js';
import { writeTable } from '../../src/io/write.js';
import { Random } from '../../src/math/random.js';
import { Table } from '../../src/table/table.js';
import { column, scratch } from '../io/support.js';
import { BRIEF, SEEDED } from './support.js';

it('keeps the type of unsigned 64-bit ids, hashes and codes', async () => {
  const random = new Random(1);
  const bits = () => (BigInt(random.bits() >>> 0) << 32n) | BigInt(random.bits() >>> 0);
  const upper = () => 10n ** 19n + (bits() % (2n ** 64n - 10n ** 19n));
  const codes = Array.from({ length: 60 }, upper);
  const makers = { user_id: upper, x: upper, hash: bits, shop: () => codes[Math.floor(60 * random.uniform() ** 3)] };
  const storage = { type: 'integer', unsigned: true } as const;
  const cellsOf = (make: () => unknown) => Array.from({ length: 400 }, () => String(make()));
  const real = new Table([
    ...Object.entries(makers).map(([name, make]) => column(name, cellsOf(make), storage)),
    column(
      'size',
      cellsOf(() => random.normal().toFixed(2)),
    ),
  ]);
  const path = scratch('ids.parquet');
  await writeTable(path, await (await fit(real, BRIEF)).sample(SEEDED));
  const output = await readTable(path);
  for (const name of Object.keys(makers)) expect([name, output.column(name).storage]).toEqual([name, storage]);
  expect(new Set(output.cells('user_id')).difference(new Set(real.cells('user_id'))).size).toBe(400);
});
