import { strFromU8, unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { numberCell, numberFormat } from '../../src/io/files/excel/number-formats.js';
import { readTable } from '../../src/io/read.js';
import { fixture, grid, read, refusal, summary, throughFile, workbook, written, zipWorkbook } from './support.js';

describe('times in a workbook', () => {
  const expected = [
    ['worked', { type: 'duration' }, '38:15:00.000', '0:05:00.000', '-1:30:00.000', '9600:00:00.250'],
    ['lap', { type: 'duration' }, '8:20:00', '36:00:00', '0:00:00', null],
    ['since', { type: 'date' }, '1900-01-01', '1900-02-28', '1900-03-01', '2024-02-29'],
    ['note', { type: 'string' }, '😀 & <b>', 'x', 'y', 'z'],
  ];

  test('durations and the first days of 1900 are exact, in and out, past a chart tab', async () => {
    const table = await readTable(fixture('durations.xlsx'));
    expect(summary(table)).toEqual(expected);
    expect(summary(await throughFile(table, '.xlsx'))).toEqual(expected);
    const parts = unzipSync(await written(table, 'out.xlsx'));
    expect(strFromU8(parts['xl/styles.xml'])).toContain('[h]:mm:ss');
    const serials = strFromU8(parts['xl/worksheets/sheet1.xml']).match(/(?<=r="C\d" s="\d"><v>)\d+/g);
    expect(serials).toEqual(['1', '59', '61', '45351']);
    expect(await refusal(readTable(fixture('durations.xlsx'), { sheet: 'Chart' }))).toContain('without cells');
  });

  test.each<[string, number, boolean, string]>([
    ['yyyy-mm-dd', 60, false, '1900-02-28'],
    ['d/m/yy h:mm AM/PM', 1.5, false, '1900-01-01T12:00:00.000'],
    ['[$-409]mmm\\-yy;@', 0, true, '1904-01-01'],
    ['yyyy"年"m"月"d"日"', 60, true, '1904-03-01'],
    ['h:mm', 0.5, true, '1899-12-30T12:00:00.000'],
    ['h:mm', 45_351.5, false, '2024-02-29T12:00:00.000'],
    ['[mm]:ss.0', 0.5, true, '12:00:00.000'],
    ['d "days" h:mm', 2.25, false, '54:00:00.000'],
    ['0.0 "hours"', 2.5, false, '2.5'],
    ['[Red]#,##0\\ \\m;General', 3, false, '3'],
  ])('the format %s shows %d', (code, value, date1904, cell) => {
    expect(numberCell(value, numberFormat(164, code), date1904).cell).toBe(cell);
  });
});

describe('merged cells', () => {
  test('fill names and rows, but leave titles, totals and margins what they are', async () => {
    const notes: string[] = [];
    const table = await readTable(fixture('merged.xlsx'), { onNote: (note) => notes.push(note) });
    expect(grid(table)).toEqual([
      ['ward', 'patient', 'pressure high', 'pressure low', 'remark'],
      ...['A', 'B'].flatMap((ward) => [0, 1, 2].map((bed) => [ward, ward + bed, `12${bed}`, `8${bed}`, 'none'])),
    ]);
    expect(notes.join()).toMatch(/rows 2 to 3 were joined.*title row.*total row.*footnote row/);
  });

  test('keep a row whose other cells are missing, and a tall row is one row', async () => {
    const rows = [['site', 'n'], ['a', 1], [], ['b', 2], [], ['c', 3]];
    const { cells } = await read(workbook(rows, ['A2:A3', 'A4:A5', 'B4:B5']), 'in.xlsx');
    expect(cells.slice(1).join(' ')).toBe('a,1 a, b,2 c,3');
  });
});

describe('a header of several rows', () => {
  const body = Array.from({ length: 30 }, (_, row) => [['red', 'blue'][row % 2], 100 + row, 3 * row, 7 * row, row % 9]);
  const csv = (header: string) => `${header}\n${body.map((row) => `${row.join()}\n`).join('')}`;
  const sheet = (header: string) => header.split('\n').map((line) => line.split(',').map((cell) => cell || null));

  test.each([
    ['team,Q1,,Q2,\n,min,max,min,max', 'team,Q1 min,Q1 max,Q2 min,Q2 max'],
    [',Q1,,Q2,\nteam,min,max,min,max', 'team,Q1 min,Q1 max,Q2 min,Q2 max'],
    ['team,Q1,Q1,Q2,Q2\n,min,max,min,max', 'team,Q1 min,Q1 max,Q2 min,Q2 max'],
    ['team,id,sales,,age\n,,2023,2024,', 'team,id,sales 2023,sales 2024,age'],
    ['team,score,,,\n,a,b,c,d', 'team,score a,score b,score c,score d'],
    [',Q1,Q1,Q2,Q2\n,min,max,min,max\nteam,,,,', 'team,Q1 min,Q1 max,Q2 min,Q2 max'],
    ['q1,q2,q3,q4,q5\nYour team?,Your number?,How many?,How far?,How old?', 'q1,q2,q3,q4,q5'],
    [',Early,,Late,\nteam,a,b,c,d', 'team,a,b,c,d'],
    ['team,a,b,c,d\n,kg,cm,%,years', 'team,a,b,c,d'],
  ])('%j leaves none in the data', async (header, names) => {
    const expected = [names.split(','), ...body.map((row) => row.map(String))];
    expect((await read(csv(header))).cells).toEqual(expected);
    expect((await read(workbook([...sheet(header), ...body]), 'in.xlsx')).cells).toEqual(expected);
  });

  test.each([
    'team,a,a,b,b\nred,1,2,3,4',
    'team,a,,b,\ngreen,refused,refused,refused,4',
    'team,a,b,c,d\nred,refused,refused,refused,refused',
    'team,a,b,c,d\ngreen,,,,',
  ])('%j has a first row of data', async (header) => {
    expect((await read(csv(header))).cells.slice(0, 2).join('\n')).toBe(header);
  });
});

test('prefixes, missing addresses, runs of text and ISO dates are read', async () => {
  const text = (runs: string) => `<x:c t="inlineStr"><x:is>${runs}</x:is></x:c>`;
  const name = text('<x:r><x:t>na</x:t></x:r> <x:r><x:t>me</x:t></x:r><x:rPh><x:t>ネ</x:t></x:rPh>');
  const rows = [
    name + text('<x:t>day</x:t>') + text('<x:t>n</x:t>'),
    `${text('<x:t>&#128512;_x000A_<![CDATA[<&amp;]]></x:t>')}<x:c t="d"><x:v>2024-03-05T13:05:00</x:v></x:c>` +
      '<x:c><x:f>1+1</x:f><x:v>2</x:v></x:c>',
  ];
  const xml = `<x:worksheet xmlns:x="a"><x:sheetData><x:row>${rows.join('</x:row><x:row>')}</x:row></x:sheetData>`;
  expect((await read(zipWorkbook(`${xml}</x:worksheet>`), 'in.xlsx')).cells).toEqual([
    ['name', 'day', 'n'],
    ['😀\n<&amp;', '2024-03-05T13:05:00', '2'],
  ]);
  expect(await refusal(read(zipWorkbook(xml), 'in.xlsx'))).toContain('cut short');
});
