import { DAY_MILLISECONDS, durationTicks, timestampTicks, timeTicks } from '../../../table/cell-times.js';
import { significantDigits, splitTimestamp } from '../../../table/cell-types.js';
import { checkLimit, LIMITS } from '../../../table/limits.js';
import type { Storage } from '../../../table/storage.js';
import { serialOfDay } from './serial-days.js';

const DIGITS = 15;

/** What XML forbids or would change gets Excel's own escape, as does text that looks like such an escape. */
const UNSAFE = /_(?=x[\dA-Fa-f]{4}_)|(?![\t\n\x7f-\x9f])[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

/**
 * A cell's XML from after its address to before `</c>`.
 * Nothing for text, or where Excel would change the value: more than 15 digits, an offset, or a date before 1900.
 */
export function excelCell(cell: string, { type, scale = 0 }: Storage, formats: string[]): string | undefined {
  const number = (value: number, format?: string) => {
    if (format && !formats.includes(format)) formats.push(format);
    return `${format ? ` s="${formats.indexOf(format) + 1}"` : ''}><v>${value}</v>`;
  };
  const day = (milliseconds: number, format: string) => {
    const serial = serialOfDay(milliseconds / DAY_MILLISECONDS);
    return serial === undefined ? undefined : number(serial, format);
  };
  switch (type) {
    case 'boolean':
      return ` t="b"${number(Number(cell.toLowerCase() === 'true'))}`;
    case 'float':
      return Number.isFinite(Number(cell)) ? number(Number(cell)) : undefined;
    case 'integer':
      // The general format shows 12 digits or more with an exponent.
      return cell.replace('-', '').length > DIGITS
        ? undefined
        : number(Number(cell), cell.length < 12 ? undefined : '0');
    case 'decimal':
      return significantDigits(cell) > DIGITS
        ? undefined
        : number(Number(cell), scale > 0 ? `0.${'0'.repeat(Math.min(scale, 30))}` : '0');
    case 'date':
      return day(Date.parse(cell), 'yyyy-mm-dd');
    case 'time':
      return number(Number(timeTicks(cell, 'us')) / 1000 / DAY_MILLISECONDS, 'hh:mm:ss');
    case 'duration':
      return number(
        Number(durationTicks(cell, 'us')) / 1000 / DAY_MILLISECONDS,
        cell.includes('.') ? '[h]:mm:ss.000' : '[h]:mm:ss',
      );
    case 'timestamp':
      return splitTimestamp(cell).offset
        ? undefined
        : day(Number(timestampTicks(cell, 'us')) / 1000, 'yyyy-mm-dd hh:mm:ss');
    default:
      return undefined;
  }
}

/** Always a string, never a formula. */
export function textCell(cell: string, column: string): string {
  checkLimit(
    cell.length,
    LIMITS.excelCellLength,
    `An Excel cell in column "${column}"`,
    'characters',
    'Write CSV or Parquet instead',
  );
  const text = cell
    .replace(UNSAFE, (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
  return ` t="inlineStr"><is><t${text === text.trim() ? '' : ' xml:space="preserve"'}>${text}</t></is>`;
}
