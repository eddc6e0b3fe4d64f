import { gunzipSync, gzipSync } from 'node:zlib';
import { encode } from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { writeTable } from '../../src/io/write.js';
import { Table } from '../../src/table/table.js';
import { column, read, refusal, scratch, written } from './support.js';

const CLEAN = 'city,age,fee\nZürich,41,10\nOslo,35,20\nRome,,30\nOslo,58,5\n';
const CELLS = CLEAN.trim()
  .split('\n')
  .map((line) => line.split(','));
const [HEADER, ...ROWS] = CLEAN.split(/(?<=\n)/);
const BODY = ROWS.join('');
const semicolons = CLEAN.replaceAll(',', ';');

describe('dialects are read as the clean file and written back byte for byte', () => {
  test.each<[string, string | Buffer, string?]>([
    ['clean', CLEAN],
    ['semicolons', semicolons],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['pipes', CLEAN.replaceAll(',', '|')],
    ['sep= line', `sep=;\n${semicolons}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['byte-order mark', `\ufeff${CLEAN}`],
    ['UTF-16 with tabs', encode(CLEAN.replaceAll(',', '\t'), 'utf-16le', { addBOM: true })],
    ['big-endian UTF-16', encode(CLEAN, 'utf-16be', { addBOM: true })],
    ['Windows-1252', encode(CLEAN, 'windows-1252'), 'windows-1252'],
    ['all quoted', CELLS.map((row) => `"${row.join('","')}"\r\n`).join('')],
    ['text quoted', CLEAN.replace(/\p{L}+/gu, '"$&"')],
    ['spaces after separators', CLEAN.replace(/,(?!,)/g, ', ')],
    ['spaces before quotes', CELLS.map((row) => `"${row.join('", "')}"\n`).join('')],
    ['trailing separators', CLEAN.replaceAll('\n', ',\n')],
  ])('%s', async (_, content, encoding) => {
    const { table, cells, notes } = await read(content, 'in.csv', { encoding });
    expect(cells).toEqual(CELLS);
    expect(notes).toBe('');
    expect(await written(table)).toEqual(Buffer.from(content));
    expect(JSON.stringify(table.layout)).not.toMatch(/city|Oslo/);
  });
});

describe('what surrounds the table is left out', () => {
  test.each([
    ['title', `Fees by city\n\n${CLEAN}`, 'a title row (line 1)'],
    ['title with a comma', `Fees, March 2024\n${CLEAN}`, 'a title row (line 1)'],
    ['padded titles', `Fees,,\nExported,2024-03-05,\n,,\n${CLEAN}`, '2 title rows (from line 1)'],
    ['comments', `# made by export, v2, final\n# 4 rows\n${CLEAN}`, '2 title rows'],
    ['group names', `Person,,Money\n${CLEAN}`, 'a title row'],
    ['blank rows', `${HEADER}\n${ROWS[0]},,\n  \n${ROWS.slice(1).join('')}`, '3 blank rows (from line 2)'],
    ['units', `${HEADER},years,EUR\n${BODY}`, 'a units row (line 2)'],
    ['a rule of dashes', `${HEADER}----,---,---\n${BODY}\n(4 rows affected)\n`, 'a footnote row (line 8)'],
    ['total', `${CLEAN}Total,134,65\n`, 'a total row (line 6)'],
    ['total and source', `${CLEAN}\nSumme,,65\n\nSource: the register\n`, 'a total row (line 7)'],
    ['total without a label', `${CLEAN},134,65\n`, 'a total row'],
    ['repeated header', `${HEADER}${ROWS[0]}${HEADER}${ROWS.slice(1).join('')}`, 'a repeated header row (line 3)'],
    ['margin', CLEAN.replace(/^(?=.)/gm, ','), 'an empty column'],
    ['mixed line ends', CLEAN.replace('10\n', '10\r\n').trim(), ''],
    ['separators after the rows only', HEADER + BODY.replaceAll('\n', ',\n'), ''],
    ['separator after the header only', HEADER.replace('\n', ',\n') + BODY, ''],
    ['aligned columns', CLEAN.replaceAll(',', '  ,  '), ''],
  ])('%s', async (_, content, note) => {
    const { cells, notes } = await read(content);
    expect(cells).toEqual(CELLS);
    expect(notes).toContain(note);
  });
});

describe('what only looks like such a row is kept', () => {
  test.each([
    ['a company called Total', 'name,sales\nShell,5\nEni,7\nBP,2\nTotal,9'],
    ['a first row of missing values', 'name,age,fee\nAnn,NA,refused\nBob,3,4\nCy,5,6'],
    ['an unnamed index', ',a\n0,5\n1,7\n2,9'],
    ['mostly unnamed columns', 'a,,\n1,5,2\n2,7,2\n3,9,1'],
    ['years as names', 'country,2019,2020\nChad,NA,NA\nPeru,3,4\nFiji,5,6'],
    ['numbered names', '0,1,2\n5,7,1\n3,4,1'],
    ['repeated, empty and odd names', 'a,a,,年龄,__proto__\n1,2,3,4,5'],
    ['only words', 'name,colour\nAnn,red\nBob,blue\nCy,red'],
    ['a quote inside a cell', 'part,size\npipe,5" wide\nnut,x"'],
  ])('%s', async (_, content) => {
    const { cells, notes } = await read(content);
    expect(cells).toEqual(content.split('\n').map((line) => line.split(',')));
    expect(notes).toBe('');
  });
});

test('a first row of data never becomes the names', async () => {
  const { table, cells, notes } = await read(BODY);
  expect(cells).toEqual([['column1', 'column2', 'column3'], ...CELLS.slice(1)]);
  expect(notes).toContain('no header');
  expect(String(await written(table))).toBe(BODY);
});

describe('a first row above many others', () => {
  const word = (row: number) => `${'BDFGK'[row % 5]}${'aeiouy'[row % 6]}${'lmnprst'[row % 7]}`;
  const rows = (make: (row: number) => string) => Array.from({ length: 40 }, (_, row) => `${make(row)}\n`).join('');
  const names = rows((row) => `${word(row)} ${word(row + 50)},${word(row + 100)}`);

  test.each([
    ['e-mail addresses', rows((row) => `${word(row)},${word(row)}@example.org`)],
    ['codes', rows((row) => `C-${1000 + 7 * row},${word(row)}`)],
    ['a count from 0 and codes', rows((row) => `${row},C-${1000 + 7 * row}`)],
  ])('is data if it has %s like theirs', async (_, content) => {
    expect((await read(content)).table.rowCount).toBe(40);
  });

  test.each([
    ['unique words', names],
    ['a word and a year', rows((row) => `${word(row)},${1950 + row}`)],
    ['a word and dates', rows((row) => `${word(row)},1/2/${1950 + row},3/4/${1960 + row},5/6/${1970 + row}`)],
    ['a word among numbers', rows((row) => `${word(row)},${row ? 50 + row : 'refused'},${30 + row},1.${row}5`)],
  ])('gets a question if it has %s', async (_, content) => {
    expect(await refusal(read(content))).toContain('`header` or `header: false`');
    const [without, withNames] = [
      await read(content, 'in.csv', { header: false }),
      await read(content, 'in.csv', { header: true }),
    ];
    expect([without.table.rowCount, without.notes, withNames.table.rowCount]).toEqual([40, '', 39]);
  });

  test.each([
    ['who,where', names],
    ['Full Name,Town', names],
    ['Colour,Size', rows((row) => `${word(row % 3)},${word(row % 4)}`)],
    ['Country,2019,2020', rows((row) => `${word(row)},${3000 + row},${4000 + row}`)],
    ['Q1,Q2', rows((row) => `A${row % 3},A${row % 4}`)],
    ['0,1', rows((row) => `${row % 3},${5 + (row % 4)}`)],
  ])('is a header if it is %s', async (header, body) => {
    expect((await read(`${header}\n${body}`)).table.names).toEqual(header.split(','));
  });
});

describe('subtotals', () => {
  const north = 'North,Ann,2,10.50\nNorth,Bob,3,4.25\nNorth,Cy,1,5.00\n';
  const south = 'South,Di,4,1.00\n';
  const header = 'region,rep,items,sales\n';

  test.each([
    ['North Total,,6,19.75\n', 'South Total,,4,1.00\nGrand Total,,10,20.75\n'],
    ['Subtotal,,,19.75\n\n', ',Zwischensumme,,1.00\n'],
    ['North,Total,6,19.75\n', ''],
  ])('such as %j are left out', async (first, second) => {
    const { cells, notes } = await read(header + (north + first + south + second).repeat(second ? 5 : 1));
    expect(cells).toEqual((await read(header + (north + south).repeat(second ? 5 : 1))).cells);
    expect(notes).toContain('total row');
  });

  test.each(['North,Total hip replacement,6,19.75\n', 'Total,Ed,6,7.00\n', 'Total,,5,7.00\n'])(
    'are not seen in %j',
    async (row) => {
      expect((await read(header + north + row + south)).table.rowCount).toBe(5);
    },
  );
});

test.each([
  [
    'decimal commas',
    'a;b\n1,5;2,25\n3,5;4,5\n',
    [
      ['1,5', '2,25'],
      ['3,5', '4,5'],
    ],
  ],
  ['one column of decimal commas', 'a\n1,5\n2,25\n3\n', [['1,5'], ['2,25'], ['3']]],
  ['blank cells in one column', 'a\n1\n\n2\n""\n\n', [['1'], [''], ['2'], ['']]],
  ['quoted cells', 'a,b\r\n"x, ""y""\r\nz"," 1 "\r\n', [['x, "y"\r\nz', ' 1 ']]],
  [
    'backslash escapes',
    'a,b\n"say \\"x\\", y",1\n"z",2\n',
    [
      ['say "x", y', '1'],
      ['z', '2'],
    ],
  ],
  [
    'a path that ends in a backslash',
    'a,b\n"C:\\",1\n"D:\\",2\n',
    [
      ['C:\\', '1'],
      ['D:\\', '2'],
    ],
  ],
])('%s', async (_, content, rows) => {
  expect((await read(content)).cells.slice(1)).toEqual(rows);
});

test('rows and characters may straddle chunks, and lines are still counted', async () => {
  const content = `id,text\n${Array.from({ length: 9000 }, (_, row) => `${row}, "é,\n""${row}"""\n`).join('')}`;
  const { table } = await read(content);
  expect(table.cells('text')).toEqual(Array.from({ length: 9000 }, (_, row) => `é,\n"${row}"`));
  expect(await refusal(read(`${content}1,2,3\n`))).toContain('line 18002 has 3 cells');
});

test.each<[string, string | Buffer, RegExp]>([
  ['too many cells', `${HEADER}${ROWS[0]}a,1,2,3\n${BODY}`, /in\.csv, line 3 has 4 cells, but the header has 3/],
  ['too few cells', `${HEADER}a,1\n${BODY}`, /line 2 has 2 cells/],
  ['a last line cut short', `${CLEAN}Osl`, /line 6 has 1 cell,/],
  ['a bare delimiter before an empty cell', `${CLEAN}Rome,1,\nParis, TX,1,\n`, /line 7 has 4 cells/],
  ['a header that is one short', `a,b\n${BODY}`, /line 2 has 3 cells/],
  ['an unclosed quote', `${HEADER}${ROWS[0]}"Oslo,1,2\n${BODY}`, /opens on line 3 is never closed/],
  ['a quote closed by the next', `${HEADER}"Oslo,1,2\n"Rome",1,2\n`, /opens on line 2/],
  ['Windows-1252', encode(CLEAN, 'windows-1252'), /Line 2 .* not utf-8 .*`encoding/],
  ['GBK', encode('城市,年龄\n北京,3\n', 'gbk'), /`encoding/],
  ['UTF-16 without a mark', encode('a,b\n1,2\n', 'utf-16le'), /`encoding/],
  ['nothing', '', /is empty\. At least 20 rows/],
  ['a line end', '\n', /is empty/],
  ['only a header', HEADER, /no rows\. At least 20 rows/],
  ['gzip cut short', gzipSync(CLEAN).subarray(0, 40), /gzip.*cut short/],
])('%s is refused', async (_, content, message) => {
  expect(await refusal(read(content))).toMatch(message);
});

test('options name what cannot be detected', async () => {
  expect((await read(encode('城市\n北京\n', 'gbk'), 'in.csv', { encoding: 'gbk' })).cells).toEqual([
    ['城市'],
    ['北京'],
  ]);
  expect((await read(Buffer.from('a\n\x80\n', 'latin1'), 'in.csv', { encoding: 'cp1252' })).cells[1]).toEqual(['€']);
  expect((await read(CLEAN.replaceAll(',', '^'), 'in.csv', { delimiter: '^' })).cells).toEqual(CELLS);
  expect(await refusal(read(CLEAN, 'in.csv', { encoding: 'latin-99' }))).toContain('Unknown encoding');
  expect(await refusal(read(CLEAN, 'in.csv', { delimiter: ';;' }))).toContain('one character');
  expect(await refusal(read(CLEAN, 'in.xls'))).toContain('Save it as');
});

test('a character that the encoding lacks is refused, not garbled', async () => {
  const table = new Table([column('a', ['北'])], { encoding: 'windows-1252' });
  expect(await refusal(written(table))).toContain('windows-1252');
});

test('the extension wins when converting, and .gz is transparent', async () => {
  const tabs = CLEAN.replaceAll(',', '\t');
  expect(String(await written((await read(semicolons)).table, 'out.tsv'))).toBe(tabs);
  const { table } = await read(gzipSync(tabs), 'in.TSV.gz');
  expect(String(gunzipSync(await written(table, 'out.csv.gz')))).toBe(CLEAN);
});

test("R's bare NA stays bare", async () => {
  const content = '"a","b"\n"x",1\nNA,2\n"y",NA\n';
  expect(String(await written((await read(content)).table))).toBe(content);
});

test('CSV output holds no formula that the input lacked', async () => {
  const notes: string[] = [];
  const rows = ['=SUM(A1)', '@SUM(A1)', "-2+3+cmd|' /C x'!A0", '-5', '+44 20', 'a;=1'].map((cell) => ({
    '=name': cell,
  }));
  await writeTable(scratch('noted.csv'), rows, { onNote: (note) => notes.push(note) });
  expect(String(await written(rows))).toBe(`'=name\n'=SUM(A1)\n'@SUM(A1)\n'-2+3+cmd|' /C x'!A0\n-5\n+44 20\n"a;=1"\n`);
  expect(notes).toHaveLength(1);
  expect(String(await written((await read('a,b\n=1+1,x\n =2+2,y\n')).table))).toBe('a,b\n=1+1,x\n" =2+2",y\n');
});

test('a cell of one space is a value of its own, unless the file is padded', async () => {
  const { table } = await read('id,kind,fee\n1, ,10\n2,,20\n3,rent, \n4, ,5\n');
  expect(table.cells('kind')).toEqual([' ', '', 'rent', ' ']);
  expect((await read(await written(table, 'out.csv'))).table.cells('kind')).toEqual(table.cells('kind'));
  expect((await read('id, kind, fee\n1, , 10\n2, rent, 20\n')).table.cells('kind')).toEqual(['', 'rent']);
});
