import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RecordParser, type Syntax } from '../../src/io/files/csv/records.js';
import { Dictionary } from '../../src/table/dictionary.js';
import { cellsAt, type SpanRows } from '../../src/table/spans.js';
import { read } from './support.js';

const settings = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 400) };

/** Without a width, every line goes through Papa Parse. */
function parsed(text: string, syntax: Syntax, width?: number) {
  const found: unknown[] = [];
  let plain = 0;
  const parser = new RecordParser(syntax, 'in.csv', {
    width,
    add: ({ line, cells }) => found.push([line, cells]),
    addLines(rows: SpanRows, line: number) {
      for (let row = 0; row < rows.count; row++, plain++) found.push([line + row, cellsAt(rows, row)]);
    },
  });
  try {
    parser.write(text);
    parser.end();
  } catch (error) {
    found.push(String(error));
  }
  return { found, plain };
}

test('plain lines are split as the parser splits them', async () => {
  const content = fc.string({ unit: fc.constantFrom(...'aaa111北😀  ,;"\\\r\n'), maxLength: 3 });
  const cell = fc.oneof(
    content,
    content.map((text) => `"${text}"`),
  );
  const syntax = fc.record<Syntax>({
    delimiter: fc.constantFrom(',', ';', ' '),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
    escape: fc.constantFrom('"', '\\'),
  });
  const rows = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 4 });
  let plainRows = 0;
  const property = fc.property(syntax, rows, fc.constantFrom(1, 2), (syntax, rows, width) => {
    const text = rows.map((cells) => cells.slice(0, width).join(syntax.delimiter) + syntax.lineEnd).join('');
    const { found, plain } = parsed(text, syntax, width);
    plainRows += plain;
    expect(found).toEqual(parsed(text, syntax).found);
  });
  await fc.assert(property, settings);
  expect(plainRows).toBeGreaterThan(settings.numRuns / 4);
});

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

test('the dictionary tells cells apart as a Map does', async () => {
  const [dictionary, truth] = [new Dictionary(), new Map()];
  const cells = fc.string({ unit: fc.constantFrom('a', '\0', '\ud800', '\udc00'), maxLength: 7 });
  const short = await fc.sample(cells, { seed: 1, numRuns: 3000 });
  for (const cell of [null, ...short, ...short.map((text) => text.padStart(60 + text.length, 'x')), null]) {
    if (dictionary.find(cell) !== truth.get(cell)) expect.fail(JSON.stringify(cell));
    if (truth.has(cell)) continue;
    dictionary.add(cell, truth.size);
    truth.set(cell, truth.size);
  }
  expect(truth.size).toBeGreaterThan(1000);
});
