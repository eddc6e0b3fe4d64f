import { expect, test } from 'vitest';
import { read } from './support.js';

const LINES = Array.from({ length: 12_000 }, (_, row) => `,shop ${row % 7},"${row}",${row % 2}`);
const long = (changes: Record<number, string>) =>
  [',shop,sale,paid', ...Object.assign([...LINES], changes), ''].join('\r\n');

test('headers, subtotals and gaps are found deep in a long file', async () => {
  const odd = { 6000: ',shop,sale,paid', 7000: '', 8000: ',Total 1,1,1', 8002: ',Subtotal,8001,', 9000: ',,,' };
  const { cells, notes } = await read(`${long(odd)}Source: the till\r\n`);
  const kept = LINES.flatMap((line, row) => (row === 8000 ? ',Total 1,1,1' : row in odd ? [] : line));
  expect(cells.slice(1)).toEqual(kept.map((line) => line.replaceAll('"', '').split(',').slice(1)));
  expect(notes).toMatch(/header row \(line 6002\), 2 blank rows \(from line 7002\), a total row \(line 8004\), a foot/);
});

test('a late cell keeps a column without a name, and a late empty cell makes a long row ambiguous', async () => {
  expect((await read(long({ 9000: 'x,shop 1,1,1' }))).table.cells('').indexOf('x')).toBe(9000);
  await expect(read(long({ 10: ',a,1,1,', 9000: ',a,1,' }))).rejects.toThrow('line 12 has 5 cells');
});
