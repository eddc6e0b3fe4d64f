import { unzipSync } from 'fflate';
import { InputError } from '../../base/errors.js';
import { checkColumnCount, checkLimit, LIMITS } from '../../table/limits.js';

export interface Workbook {
  /** One per sheet, in order. */
  readonly hidden: boolean[];
  /** The reader knows the 1904 date system only when it is spelled `1`, and LibreOffice spells it `true`. */
  readonly unnoticed1904: boolean;
}

const CONVERT = 'Save the sheet as CSV instead';

/** Checks a workbook before the reader spends memory on it, and finds what the reader does not tell. */
export function surveyWorkbook(bytes: Buffer, path: string): Workbook {
  if (bytes.toString('hex', 0, 4) === 'd0cf11e0') {
    throw new InputError(`${path} has a password or is an old .xls file. Save it as .xlsx without a password.`);
  }
  let size = 0;
  const filter = ({ name, originalSize }: { name: string; originalSize: number }) => {
    if (name.endsWith('.xml')) size += originalSize;
    checkLimit(size, LIMITS.documentBytes, path, 'bytes unpacked', CONVERT);
    return /^xl\/(?:workbook|worksheets\/[^/]+)\.xml$/.test(name);
  };
  const { 'xl/workbook.xml': workbook, ...sheets } = unzipSync(bytes, { filter });
  if (!workbook) throw new Error('no workbook inside');
  const text = (xml: Uint8Array) => new TextDecoder().decode(xml);
  let cells = 0;
  for (const sheet of Object.values(sheets)) cells += surveySheet(text(sheet), path);
  checkLimit(cells, LIMITS.excelCells, path, 'cells', CONVERT);
  const xml = text(workbook);
  return {
    hidden: (xml.match(/<(?:\w+:)?sheet\s[^>]*>/g) ?? []).map((tag) => /\sstate="(?:hidden|veryHidden)"/.test(tag)),
    unnoticed1904: xml.includes('date1904="true"'),
  };
}

/** The cells in the rectangle that the reader will fill, which one stray cell can make huge. */
function surveySheet(xml: string, path: string): number {
  const uncomputed = /<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>(?:[^<]*<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/.exec(xml);
  if (uncomputed) {
    throw new InputError(
      `In ${path}, the formula in cell ${uncomputed[1]} has no saved result. Open the file in Excel or LibreOffice and save it.`,
    );
  }
  let rows = 0;
  let last = '';
  for (const [, letters, row] of xml.matchAll(/ r="([A-Z]*)(\d+)"[^<>/]*>/g)) {
    if (letters) rows = Math.max(rows, Number(row));
    else if (Number(row) > LIMITS.excelRows) throw new Error(`row ${row} is past the end of the sheet`);
    if (letters.length > last.length || (letters.length === last.length && letters > last)) last = letters;
  }
  const columns = [...last].reduce((number, letter) => 26 * number + letter.charCodeAt(0) - 64, 0);
  checkColumnCount(columns, path);
  return rows * columns;
}
