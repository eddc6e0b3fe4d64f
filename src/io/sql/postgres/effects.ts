// CHECKs, formulas, indexes and materialized views run while a database is written, with the writer's rights. One from
// a model file that someone has altered could call a function that reads files or runs programs.
import type { SchemaObject } from '../../../table/catalogue.js';
import { checkedTokens } from '../statements.js';
import { bareName } from '../syntax/quote.js';
import { flatten, is, type Token } from '../syntax/tokens.js';

/** PostgreSQL calls these stable, but they run a query that is named in a string. */
const RUNS_QUERIES = /_to_xml/;
/** Their statements name functions without calling them, or inside strings. */
const OPAQUE_KINDS: readonly string[] = ['function', 'aggregate', 'type'];

/**
 * The name of something that evaluating these tokens could call and that could have an effect, if there is one.
 * `volatile` are the functions that the server does not know to have none, and `objects` all that was created.
 */
export function effectIn(
  tokens: readonly Token[],
  volatile: ReadonlySet<string>,
  objects: readonly SchemaObject[],
): string | undefined {
  const unseen = new Set(objects.filter(({ kind }) => !/^(?:sequence|index|trigger|extension|procedure)$/.test(kind)));
  const hasEffect = (name: string) => volatile.has(name) || RUNS_QUERIES.test(name);
  const viaObjects = (mentions: (name: string) => boolean) => {
    for (const object of unseen) {
      if (!mentions(bareName(object).toLowerCase())) continue;
      unseen.delete(object);
      const inner = checkedTokens(object.statement, 'postgres');
      const effect = OPAQUE_KINDS.includes(object.kind) ? inText(object, inner) : inTokens(withoutDefault(inner));
      if (effect !== undefined) return effect;
    }
    return undefined;
  };

  function inTokens(list: readonly Token[]): string | undefined {
    const all = flatten(list);
    // `U&"\0061"` spells a name in escapes, and `row.name` may call a function too.
    if (all.some((token, index) => is(token, 'u') && is(all[index + 1], '&'))) return 'U&';
    const nameOf = ({ kind, value }: Token) => (kind === 'word' || kind === 'name' ? value.toLowerCase() : '');
    const calls = all.filter((_, index) => all[index + 1]?.value === '(' || is(all[index - 1], '.'));
    const names = new Set(all.map(nameOf));
    return calls.map(nameOf).find(hasEffect) ?? viaObjects((name) => names.has(name));
  }

  function inText(object: SchemaObject, list: readonly Token[]): string | undefined {
    const text = object.statement.toLowerCase();
    const isRoutine = object.kind !== 'type' || list.some((token) => is(token, 'range'));
    // Only between dollar signs is a function's body what it seems to be.
    const hidesText = flatten(list).some(
      (token, index, all) =>
        token.kind === 'string' &&
        token.text[0] !== '$' &&
        (is(all[index - 1], 'as') || all[index - 1].kind === 'string' || /^e/i.test(token.text)),
    );
    if (isRoutine && (hidesText || /u&|\bexecute\b/.test(text) || hasEffect(bareName(object).toLowerCase())))
      return bareName(object);
    return (
      (isRoutine ? text.match(/\w+/g)?.find(hasEffect) : undefined) ??
      viaObjects((name) => /["']/.test(name) || text.includes(name))
    );
  }

  return inTokens(tokens);
}

/** A column's or a domain's default is never evaluated, since every cell is given. */
export function withoutDefault(tokens: readonly Token[]): Token[] {
  return tokens.filter((token, index) => !(token.kind === 'group' && is(tokens[index - 1], 'default')));
}
