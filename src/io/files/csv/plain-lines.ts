import type { SpanRows } from '../../../table/spans.js';

const LF = 0x0a;
const CR = 0x0d;
const SPACE = 0x20;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/**
 * Finds the cells of lines that need no parser: each has `width` cells, not all blank, and no quote or line end inside
 * quotes. Parsers make a string of every cell, which takes most of their time.
 */
export class PlainLines {
  private units = new Uint16Array();
  private bounds = new Int32Array();

  constructor(
    private readonly delimiter: string,
    private readonly newline: string,
  ) {}

  /** The plain rows at the start of some whole lines, and where they end. The next call overwrites them. */
  scan(text: string, width: number): { rows: SpanRows; end: number } {
    if (this.units.length <= text.length) {
      this.units = new Uint16Array(2 * text.length + 1);
      this.bounds = new Int32Array(2 * this.units.length);
    }
    const { units, bounds } = this;
    const bytes = Buffer.from(units.buffer);
    bytes.write(text, 'utf16le');
    const [delimiter, newline] = [this.delimiter.charCodeAt(0), this.newline.charCodeAt(0)];
    let [count, end] = [0, 0];
    for (; end < text.length; count++) {
      const next = scanLine(units, end, delimiter, newline, bounds, 2 * count * width, 2 * (count + 1) * width);
      if (next < 0) break;
      end = next;
    }
    return { rows: { text, units: new DataView(units.buffer), bounds, width, count }, end };
  }
}

/** Fills `bounds` from `first` to `last` and gives the start of the next line, or −1 if this one is not plain. */
function scanLine(
  units: Uint16Array,
  from: number,
  delimiter: number,
  newline: number,
  bounds: Int32Array,
  first: number,
  last: number,
): number {
  let at = from;
  let isFilled = false;
  for (let cell = first; cell < last; cell += 2) {
    let start = at;
    let end: number;
    let unit = units[at];
    if (unit === QUOTE) {
      start++;
      do unit = units[++at];
      while (unit !== QUOTE && unit !== newline);
      if (unit === newline || units[at - 1] === BACKSLASH) return -1;
      end = at++;
      if (newline === LF && units[at] === CR && units[at + 1] === LF) at++;
      unit = units[at];
      isFilled = true;
    } else {
      while (unit !== delimiter && unit !== newline) unit = units[++at];
      end = at;
      if (unit === LF && end > start && units[end - 1] === CR && --end > start && units[end - 1] === CR) return -1;
      isFilled ||= end > start + Number(units[start] === SPACE);
    }
    if (unit !== (cell + 2 === last ? newline : delimiter)) return -1;
    bounds[cell] = start;
    bounds[cell + 1] = end;
    at++;
  }
  return isFilled ? at : -1;
}
