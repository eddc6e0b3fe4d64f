// Lists and objects as JSON, Python and PostgreSQL write them. `JSON.parse` would lose how numbers are spelled.
import { z } from 'zod';

export const quoteField = z
  .enum(['"', "'"])
  .optional()
  .describe('The quote around text: " as in JSON, or \' as in Python.');

export type Quote = z.infer<typeof quoteField>;

const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '(': ')' };
const QUOTED = /^(["'])(?:(?!\1)[^\\]|\\.)*\1$/s;
const TOKEN = /"(?:[^"\\]|\\.)*"|(?<![\p{L}\d])'(?:[^'\\]|\\.)*'|[[\]{}(),:]/gsu;
const NUMBER_OR_WORD = /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null|True|False|None|NaN|nan)$/;
/** A regular expression would run out of stack on far longer cells. */
const LONGEST_CELL = 100_000;

export interface Bracketed {
  readonly brackets: string;
  /** Each item as it is written, with its key if it has one. */
  readonly items: readonly { readonly key?: string; readonly value: string }[];
  /** Whether a space follows the first comma, and the first colon. */
  readonly spacedComma?: boolean;
  readonly spacedColon?: boolean;
}

/** The items between a cell's outer brackets. */
export function splitBracketed(cell: string): Bracketed | undefined {
  const text = cell.trim();
  if (text.length > LONGEST_CELL || CLOSERS[text[0]] !== text.at(-1) || text === '') return undefined;
  const items: { key?: string; value: string }[] = [];
  const open: string[] = [];
  let [start, key]: [number, string | undefined] = [1, undefined];
  let spacedComma: boolean | undefined;
  let spacedColon: boolean | undefined;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token in CLOSERS) open.push(CLOSERS[token]);
    else if (/^[\]})]$/.test(token) && open.pop() !== token) return undefined;
    if (open.length === 0 && index < text.length - 1) return undefined;
    const isEnd = open.length === 0 || (open.length === 1 && token === ',');
    if (!isEnd && !(open.length === 1 && token === ':' && key === undefined && text[0] === '{')) continue;
    const value = text.slice(start, index).trim();
    start = index + 1;
    if (token === ',') spacedComma ??= /\s/.test(text[start]);
    if (token === ':') spacedColon ??= text[start] === ' ';
    if (isEnd && value !== '') items.push({ key, value });
    key = isEnd ? undefined : value;
  }
  return open.length > 0 ? undefined : { brackets: text[0] + text.at(-1), items, spacedComma, spacedColon };
}

export function quoteOf(written: string): Quote {
  return QUOTED.exec(written)?.[1] as Quote;
}

/** A written value as a cell. Empty text keeps its quotes, as the empty cell means that there is no value. */
export function cellOf(written: string): string {
  if (!quoteOf(written)) return written;
  if (written.length === 2) return '""';
  const inner = written.slice(1, -1);
  if (!inner.includes('\\')) return inner;
  try {
    return JSON.parse(`"${inner.replace(/\\.|"/gs, (mark) => ({ "\\'": "'", '"': '\\"' })[mark] ?? mark)}"`);
  } catch {
    return inner;
  }
}

/** A cell as a written value. Whatever is no number, word, list or object gets quotes, so that the result is valid. */
export function writtenAs(cell: string, isText: boolean, quote: Quote = '"'): string {
  const isNull = cell === (quote === '"' ? 'null' : 'None');
  if (isNull || (!isText && (NUMBER_OR_WORD.test(cell) || splitBracketed(cell)))) return cell;
  return quoted(cell === '""' ? '' : cell, quote);
}

export function quoted(text: string, quote: Quote = '"'): string {
  const json = JSON.stringify(text);
  return quote === '"' || text.includes("'") ? json : `'${json.slice(1, -1).replaceAll('\\"', '"')}'`;
}
