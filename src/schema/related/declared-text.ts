import type { Random } from '../../math/random.js';

const PIECE = /\(\?:|[()|^$]|[*+?]\??|\{\d*,?\d*\}|\[\^?\]?(?:\\.|[^\]])*\]|\\.|./gs;
/** Where a set allows any of the first, only those are used. */
const CHARACTERS = [
  'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789',
  ' !"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~',
];
/** How many more repeats than the fewest `*` and `+` may get. */
const EXTRA_REPEATS = 6;

/** A text that the pattern is likely to match. Look-arounds and back-references are not understood, so test it. */
export function textMatching({ source }: RegExp, random: Random): string {
  const pieces = source.match(PIECE) ?? [];
  const pick = <Item>(items: readonly Item[]) => items[random.integer(items.length)];
  let at = 0;

  function alternatives(): () => string {
    const branches: (() => string)[][] = [[]];
    for (let piece = pieces[at++]; piece !== undefined && piece !== ')'; piece = pieces[at++]) {
      if (piece === '|') branches.push([]);
      else if (piece !== '^' && piece !== '$')
        branches[branches.length - 1].push(repeated(piece[0] === '(' ? alternatives() : oneOf(piece)));
    }
    return () => pick(branches).reduce((text, make) => text + make(), '');
  }

  function oneOf(piece: string): () => string {
    if (!/^(?:\[.|\\[a-z]|\.$)/i.test(piece)) return () => piece.slice(-1);
    const set = new RegExp(piece);
    const allowed = CHARACTERS.map((all) => [...all].filter((character) => set.test(character))).find(
      ({ length }) => length > 0,
    );
    return () => pick(allowed ?? ['']);
  }

  function repeated(make: () => string): () => string {
    const [mark, low, comma, high] = /^(?:[*+?]|\{(\d*)(,?)(\d*)\})/.exec(pieces[at] ?? '') ?? [];
    if (!mark) return make;
    at++;
    const fewest = mark === '+' ? 1 : Number(low ?? 0);
    const most = mark === '?' ? 1 : comma === '' ? fewest : Math.min(Number(high || Infinity), fewest + EXTRA_REPEATS);
    return () => Array.from({ length: fewest + random.integer(most - fewest + 1) }, make).join('');
  }

  return alternatives()();
}
