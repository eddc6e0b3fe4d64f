import { expect, it } from 'vitest';
import { audit } from '../../src/api/audit.js';
import { synth } from '../../src/api/synth.js';
import { readTable } from '../../src/io/read.js';
import { Random } from '../../src/math/random.js';
import type { Table } from '../../src/table/table.js';
import { grid, scratch, throughFile, written } from '../io/support.js';
import { times } from '../schema/support.js';
import { BRIEF, csvOf, SEEDED, tableFrom } from './support.js';

const ROWS = 120;
const random = new Random(1);
const withHoles = (make: () => string | number) => times(ROWS, () => (random.uniform() < 0.15 ? '' : make()));
const day = () => `2024-0${1 + random.integer(9)}-${10 + random.integer(19)}`;
const CSV = csvOf({
  ref: times(ROWS, (row) => `C-${1001 + row}`),
  count: withHoles(() => random.integer(50)),
  weight: withHoles(() => (60 + 30 * random.uniform()).toFixed(2)),
  smoker: withHoles(() => String(random.uniform() < 0.5)),
  day: withHoles(day),
  seen: withHoles(() => `${day()}T${10 + random.integer(9)}:${10 + random.integer(50)}:00`),
  zip: withHoles(() => ['02116', '00501'][random.integer(2)]),
});
const TYPES = ['string', 'integer', 'float', 'boolean', 'date', 'timestamp', 'string'];

it.each(['.parquet', '.arrow', '.xlsx', '.jsonl'])(
  '%s keeps its types through synth, impute and audit',
  async (extension) => {
    const real = await throughFile(await tableFrom(CSV), extension);
    const typesAfterWriting = async (table: Table) =>
      (await throughFile(table, extension)).columns.map(({ storage }) => storage.type);
    const types = extension === '.jsonl' ? TYPES.with(4, 'string').with(5, 'string') : TYPES;
    const { synthetic, model } = await synth(real, BRIEF);
    expect(await typesAfterWriting(synthetic)).toEqual(types);
    expect(new Set(synthetic.cells('zip'))).toEqual(new Set(['02116', '00501', null]));

    const filled = await throughFile(await model.impute(real, SEEDED), extension);
    expect(await typesAfterWriting(filled)).toEqual(types);
    const [before, after] = [real, filled].map((table) => grid(table).flat());
    expect(after).not.toContain(null);
    expect(after.map((cell, index) => before[index] && cell)).toEqual(before);

    const { kept } = await audit(real, synthetic, { threads: 1 });
    expect(kept.rowCount).toBeGreaterThan(ROWS / 2);
    expect(await typesAfterWriting(kept)).toEqual(types);
  },
);

it('a German export with a title and a total comes out in its own dialect', async () => {
  const amounts = times(ROWS, () => 1000 + random.integer(800_000) / 100);
  const euros = (amount: number) => `${amount.toLocaleString('de', { minimumFractionDigits: 2 })} €`;
  const rows = amounts.map(
    (amount, row) => `${['Köln', 'Bonn'][row % 2]};${day().split('-').reverse().join('.')};${euros(amount)}`,
  );
  const total = euros(amounts.reduce((a, b) => a + b));
  const lines = ['\ufeffUmsatz nach Filiale;;', ';;', 'Ort;Datum;Betrag', ...rows, `Summe;;${total}`];
  const { synthetic } = await synth(await readTable(scratch('export.csv', lines.join('\r\n'))), BRIEF);
  const [header, ...body] = String(await written(synthetic)).split('\r\n');
  expect(header).toBe('\ufeffOrt;Datum;Betrag');
  expect(body.filter((line) => !/^(?:Köln|Bonn);\d\d\.\d\d\.2024;\d\.\d{3},\d\d €$/.test(line))).toEqual(['']);
  expect(body).toHaveLength(ROWS + 1);
});
