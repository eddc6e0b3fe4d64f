import { unzipSync, zipSync } from 'fflate';
import { InputError } from '../../../base/errors.js';
import { checkColumnCount, checkLimit, LIMITS } from '../../../table/limits.js';
import { withWatchdog } from '../watchdog.js';

export interface Workbook {
  /** One per sheet, in order. */
  readonly hidden: boolean[];
  /** The checked parts in a fresh, uncompressed archive, as the reader can loop for ever on a damaged one. */
  readonly archive: Buffer;
}

const WORKBOOK = 'xl/workbook.xml';
const STYLES = 'xl/styles.xml';
/** Sizes the watchdog's budget for unpacking, which is generous enough for far higher ratios too. */
const USUAL_COMPRESSION = 20;
const CONVERT = 'Save the sheet as CSV instead';

/** Checks a workbook before the reader spends memory on it, and finds the hidden sheets, which it does not report. */
export function checkWorkbook(bytes: Buffer, path: string): Workbook {
  if (bytes.toString('hex', 0, 4) === 'd0cf11e0') {
    throw new InputError('file', `${path} has a password or is an old .xls file. Save it as .xlsx without a password.`);
  }
  let size = 0;
  const filter = ({ name, originalSize }: { name: string; originalSize: number }) => {
    const needed = /^xl\/.*\.(?:xml|rels)$/.test(name) && !/^xl\/(?:pivot|theme|drawings|charts|calcChain)/.test(name);
    if (needed) size += originalSize;
    checkLimit(size, LIMITS.documentBytes, path, 'bytes unpacked', CONVERT);
    return needed;
  };
  const parts = withWatchdog(USUAL_COMPRESSION * bytes.length, () => {
    size = 0;
    return unzipSync(bytes, { filter });
  });
  if (!parts[WORKBOOK]) throw new Error('no workbook inside');
  const text = (name: string) => new TextDecoder('utf-8', { fatal: true }).decode(parts[name]);
  const sheets = Object.keys(parts).filter((name) => /^xl\/worksheets\/[^/]+$/.test(name));
  const codeFormats = parts[STYLES] ? codeFormatsIn(text(STYLES)) : [];
  const cells = sheets.reduce((total, name) => total + checkSheet(text(name), path), 0);
  checkLimit(cells, LIMITS.excelCells, path, 'cells', CONVERT);
  if (codeFormats.some(Boolean))
    for (const name of sheets) parts[name] = Buffer.from(spellCodes(text(name), codeFormats));
  const xml = text(WORKBOOK);
  // The reader knows the 1904 date system only when it is spelled `1`, and LibreOffice spells it `true`.
  parts[WORKBOOK] = Buffer.from(xml.replace('date1904="true"', 'date1904="1"'));
  return {
    hidden: (xml.match(/<(?:\w+:)?sheet\s[^>]*>/g) ?? []).map((tag) => /\sstate="(?:hidden|veryHidden)"/.test(tag)),
    archive: Buffer.from(zipSync(parts, { level: 0 }).buffer),
  };
}

/** The cells in the rectangle that the reader will fill, which one stray cell can make huge. */
function checkSheet(xml: string, path: string): number {
  if (!/worksheet\s*>\s*$/.test(xml.slice(-200))) throw new Error('a sheet is incomplete');
  const uncomputed = /<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>(?:[^<]*<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/.exec(xml);
  if (uncomputed) {
    throw new InputError(
      'file',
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

/** For each cell style, its format if that pads with zeros, as those of zip codes do: `00000` or `000-00-0000`. */
function codeFormatsIn(styles: string): (string | undefined)[] {
  const idOf = (tag: string) => /\snumFmtId="(\d+)"/.exec(tag)?.[1];
  const formats = new Map(
    (styles.match(/<numFmt\s[^<>]*>/g) ?? []).map((tag) => [idOf(tag), /Code="(0[-0\\]*0)"/.exec(tag)?.[1]]),
  );
  const cellStyles = styles.split(/<\/?cellXfs\b/)[1]?.match(/<xf\b[^<>]*>/g) ?? [];
  return cellStyles.map((tag) => formats.get(idOf(tag))?.replaceAll('\\', ''));
}

/** The reader does not tell a cell's format, so numbers that are shown as codes are made text before it sees them. */
function spellCodes(xml: string, formats: readonly (string | undefined)[]): string {
  const wholeNumber = /<c (r="\w+") s="(\d+)"(?: t="n")?><v>(\d+)<\/v>/g;
  return xml.replace(wholeNumber, (cell, address: string, style: string, value: string) => {
    const format = formats[Number(style)];
    if (!format) return cell;
    const places = format.replaceAll('-', '').length;
    const digits = [...value.padStart(places, '0')];
    const overflow = digits.splice(0, digits.length - places).join('');
    return `<c ${address} t="str"><v>${overflow}${format.replace(/0/g, () => digits.shift() ?? '')}</v>`;
  });
}
