import { createScanner, type JSONScanner } from 'jsonc-parser';
import { InputError } from '../../../base/errors.js';
import type { CellType } from '../../../table/builder.js';
import type { Cell } from '../../../table/table.js';
import { countLines } from '../text.js';

/** `JSON.parse` would round big integers, drop a number's trailing zeros and move keys such as "2020" to the front. */
export type Json = Scalar | Json[] | Map<string, Json>;

export interface Scalar {
  readonly cell: Cell;
  readonly type?: CellType;
}

/** The scanner's `SyntaxKind`, a const enum that cannot be imported. */
const TOKEN = {
  openBrace: 1,
  closeBrace: 2,
  openBracket: 3,
  closeBracket: 4,
  comma: 5,
  colon: 6,
  string: 10,
  number: 11,
  end: 17,
};

/** Python writes the last three, although JSON has no such words. */
const WORDS = new Map<string, Scalar>([
  ['null', { cell: null }],
  ['true', { cell: 'true', type: 'boolean' }],
  ['false', { cell: 'false', type: 'boolean' }],
  ['NaN', { cell: null }],
  ['Infinity', { cell: 'Infinity', type: 'float' }],
  ['-Infinity', { cell: '-Infinity', type: 'float' }],
]);
const MAX_DEPTH = 100;

/** Reads values one after another, allowing comments and trailing commas. */
export class JsonCursor {
  private readonly scanner: JSONScanner;
  private token = 0;

  constructor(
    private readonly text: string,
    private readonly source: string,
    private readonly firstLine = 1,
  ) {
    this.scanner = createScanner(text, true);
    this.advance();
  }

  get done(): boolean {
    return this.token === TOKEN.end;
  }

  get atList(): boolean {
    return this.token === TOKEN.openBracket;
  }

  /** The items of the list that starts here, one at a time. */
  *items(depth = 1): Generator<Json> {
    this.advance();
    while (!this.accept(TOKEN.closeBracket)) {
      yield this.value(depth);
      if (this.token !== TOKEN.closeBracket) this.expect(TOKEN.comma, 'a comma or ]');
    }
  }

  value(depth = 0): Json {
    if (depth > MAX_DEPTH) throw this.error(`values are nested more than ${MAX_DEPTH} deep. Flatten them`);
    if (this.atList) return [...this.items(depth + 1)];
    if (!this.accept(TOKEN.openBrace)) return this.scalar();
    const members = new Map<string, Json>();
    while (!this.accept(TOKEN.closeBrace)) {
      const key = this.scanner.getTokenValue();
      this.expect(TOKEN.string, 'a name in double quotes');
      if (members.has(key)) throw this.error(`the key "${key}" occurs twice in one object. Rename one`);
      this.expect(TOKEN.colon, 'a colon');
      members.set(key, this.value(depth + 1));
      if (this.token !== TOKEN.closeBrace) this.expect(TOKEN.comma, 'a comma or }');
    }
    return members;
  }

  error(problem: string): InputError {
    const line =
      this.firstLine + countLines(this.text, 0, Math.min(this.scanner.getTokenOffset(), this.text.trimEnd().length));
    return new InputError('file', `In ${this.source}, line ${line}: ${problem}.`);
  }

  private scalar(): Scalar {
    let cell = this.scanner.getTokenValue();
    if (this.accept(TOKEN.string)) return { cell, type: 'string' };
    if (this.accept(TOKEN.number)) return { cell, type: /[.eE]/.test(cell) ? 'float' : 'integer' };
    if (cell === '-') {
      this.advance();
      cell += this.scanner.getTokenValue();
    }
    const word = WORDS.get(cell);
    if (!word) throw this.invalid('a value');
    this.advance();
    return word;
  }

  private accept(token: number): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  private expect(token: number, expected: string): void {
    if (!this.accept(token)) throw this.invalid(expected);
  }

  private advance(): void {
    this.token = this.scanner.scan();
    if (this.scanner.getTokenError()) throw this.invalid('a complete string or number');
  }

  private invalid(expected: string): InputError {
    return this.error(`this is not valid JSON, as ${expected} was expected. Fix the line, or export the file again`);
  }
}

export function spellJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(spellJson).join(',')}]`;
  if (value instanceof Map)
    return `{${[...value].map(([key, item]) => `${JSON.stringify(key)}:${spellJson(item)}`).join(',')}}`;
  const isText = value.type === 'string' || value.cell?.endsWith('Infinity');
  return isText ? JSON.stringify(value.cell) : String(value.cell);
}
