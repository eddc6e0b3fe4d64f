import type { Dialect } from '../../../table/catalogue.js';

/** A `name` is quoted and a `word` is not. A `group` is all that lies between two brackets. */
export interface Token {
  readonly kind: 'word' | 'name' | 'string' | 'number' | 'symbol' | 'group';
  /** The white space before it. A comment counts as a space. */
  readonly space: string;
  readonly text: string;
  /** Without quotes and escapes. */
  readonly value: string;
  readonly inner: readonly Token[];
}

const QUOTED = "'(?:[^']|'')*'";
const ESCAPED = String.raw`'(?:[^'\\]|''|\\[^])*'`;
const DOUBLE = '"(?:[^"]|"")*"';
const BACKTICKED = '`(?:[^`]|``)*`';
const BLOCK_COMMENT = String.raw`/\*[^]*?\*/`;

const LEXICONS: Record<Dialect, RegExp> = {
  sqlite: lexicon(`--.*|${BLOCK_COMMENT}`, QUOTED, String.raw`${DOUBLE}|${BACKTICKED}|\[[^\]]*\]`),
  postgres: lexicon(
    `--.*|${BLOCK_COMMENT}`,
    String.raw`[eE]${ESCAPED}|${QUOTED}|(?<tag>\$(?:[a-zA-Z_\x80-\uffff][\w\x80-\uffff]*)?\$)[^]*?\k<tag>`,
    DOUBLE,
  ),
  // The server runs what lies in `/*!50100 … */`, so only the marks round it are dropped.
  mysql: lexicon(
    String.raw`--(?=\s).*|#.*|/\*M?!\d*|${BLOCK_COMMENT}|\*/`,
    `${ESCAPED}|${ESCAPED.replaceAll("'", '"')}`,
    BACKTICKED,
  ),
};

const ESCAPES: Record<string, string> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};
const CLOSERS: Record<string, string> = { '(': ')', '[': ']' };

/** Throws a `SyntaxError` if a quote or a bracket is left open. */
export function tokenise(sql: string, dialect: Dialect): Token[] {
  const open: { tokens: Token[]; space: string; bracket: string }[] = [];
  let tokens: Token[] = [];
  let space = '';
  for (const { 0: text, groups = {} } of sql.matchAll(LEXICONS[dialect])) {
    if (groups.space ?? groups.comment) {
      space += groups.space ?? ' ';
      continue;
    }
    const kind = (['string', 'name', 'number', 'word'] as const).find((one) => groups[one]) ?? 'symbol';
    if (kind === 'symbol' && text in CLOSERS) {
      open.push({ tokens, space, bracket: text });
      tokens = [];
    } else if (kind === 'symbol' && /^[)\]'"`]$/.test(text)) {
      const outer = open.pop();
      if (!outer || CLOSERS[outer.bracket] !== text) throw new SyntaxError(`it has a stray ${text}`);
      const whole = outer.bracket + (tokens[0]?.space ?? '') + textOf(tokens) + space + text;
      outer.tokens.push({ kind: 'group', space: outer.space, text: whole, value: outer.bracket, inner: tokens });
      tokens = outer.tokens;
    } else {
      const value = kind === 'string' || kind === 'name' ? unquoted(text, kind, groups.tag, dialect) : text;
      tokens.push({ kind, space, text, value, inner: [] });
    }
    space = '';
  }
  if (open.length > 0) throw new SyntaxError('a bracket is not closed');
  return tokens;
}

export function textOf(tokens: readonly Token[]): string {
  return tokens.map(({ space, text }, index) => (index > 0 ? space : '') + text).join('');
}

/** Whether the token is one of these keywords, which are given in lower case, or symbols. */
export function is(token: Token | undefined, ...words: readonly string[]): boolean {
  return (token?.kind === 'word' || token?.kind === 'symbol') && words.includes(token.text.toLowerCase());
}

export function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const items: Token[][] = tokens.length > 0 ? [[]] : [];
  for (const token of tokens) {
    if (is(token, ',')) items.push([]);
    else items[items.length - 1].push(token);
  }
  return items;
}

/** Each group is followed by what it holds. */
export function flatten(tokens: readonly Token[]): Token[] {
  return tokens.flatMap((token) => [token, ...flatten(token.inner)]);
}

/** Those of `names` that the tokens mention, in any case. */
export function mentioned(tokens: readonly Token[], names: readonly string[]): string[] {
  const identifiers = flatten(tokens).filter(({ kind }) => kind === 'word' || kind === 'name');
  const used = new Set(identifiers.map(({ value }) => value.toLowerCase()));
  return names.filter((name) => used.has(name.toLowerCase()));
}

/** The one of `items` that has this name, if need be in another case. */
export function named<Item extends { readonly name: string }>(items: readonly Item[], name: string): Item | undefined {
  return (
    items.find((item) => item.name === name) ?? items.find((item) => item.name.toLowerCase() === name.toLowerCase())
  );
}

function lexicon(comment: string, string: string, name: string): RegExp {
  const number = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?(?![\w$])`;
  const symbol = String.raw`::|<=>|<=|>=|<>|!=|==|\|\||!?~~?\*?|->>?|[^]`;
  const kinds = {
    space: '[ \\t-\\r]+',
    comment,
    string,
    name,
    number,
    word: String.raw`[\w\x80-\uffff][\w$\x80-\uffff]*`,
  };
  return new RegExp(
    [...Object.entries(kinds).map(([kind, pattern]) => `(?<${kind}>${pattern})`), symbol].join('|'),
    'g',
  );
}

function unquoted(text: string, kind: 'string' | 'name', tag: string | undefined, dialect: Dialect): string {
  if (tag) return text.slice(tag.length, -tag.length);
  const quote = text[text.length - 1];
  const hasPrefix = /^e/i.test(text);
  const body = text.slice(hasPrefix ? 2 : 1, -1);
  if (!hasPrefix && (kind === 'name' || dialect !== 'mysql')) return body.replaceAll(quote + quote, quote);
  return body.replace(
    new RegExp(String.raw`\\([^])|${quote}${quote}`, 'g'),
    (_, escaped = quote) => ESCAPES[escaped] ?? escaped,
  );
}
