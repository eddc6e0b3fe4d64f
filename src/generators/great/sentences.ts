import { z } from 'zod';
import { type Bins, edgesShape } from '../../encode/bins.js';
import { cellReader } from '../../encode/positions.js';
import type { Sequence } from '../../language/packing.js';
import type { Pretrained } from '../../language/pretrained.js';
import { sum } from '../../math/arrays.js';

const tokensShape = z.array(z.int().min(0));

/** The tokens of one column's clauses: those that they all open with, and the rest for each bin. */
export const clausesShape = z.object({ edges: edgesShape, name: tokensShape, values: z.array(tokensShape.min(1)) });
export type Clauses = z.infer<typeof clausesShape>;

/** `pieces` are the tokenizer's own. With `clauses`, each whole "name is value" is one new token. */
export type Spelling = 'clauses' | 'pieces';

/** Opens every sentence, because GPT-2 uses its first position as a dump for attention and loses what stands there. */
export const START = 0;

/** One long name or label would lengthen every row. Values that begin alike up to here are drawn by their frequency. */
const MOST_PIECES = 24;

/**
 * Spells every clause that a row can have. It reads the domains alone, so a withheld value is never put into words.
 * The vocabulary has only the tokens that are used, each as a list of pretrained ones.
 */
export function spellClauses(
  columns: readonly Bins[],
  spelling: Spelling,
  { encode, end }: Pick<Pretrained, 'encode' | 'end'>,
): { clauses: Clauses[]; vocabulary: number[][] } {
  const vocabulary = [[end]];
  const newToken = (pieces: number[]) => vocabulary.push(pieces) - 1;
  const piecesOf = (text: string) => encode(` ${text}`).slice(0, MOST_PIECES);
  const spelled = columns.map((bins) => ({
    edges: bins.edges,
    name: piecesOf(`${bins.domain.data.name} is`),
    values: textsOf(bins).map(piecesOf),
  }));
  if (spelling === 'clauses') {
    const clauses = spelled.map(({ edges, name, values }) => ({
      edges,
      name: [],
      values: values.map((value) => [newToken([...name, ...value])]),
    }));
    return { clauses, vocabulary };
  }

  const kept = new Map<number, number>();
  const keep = (pieces: number[]) => pieces.map((piece) => kept.getOrInsertComputed(piece, () => newToken([piece])));
  // Apart from any comma within a value, so that no value's tokens are the start of another's.
  const comma = newToken(encode(','));
  const clauses = spelled.map(({ edges, name, values }) => ({
    edges,
    name: keep(name),
    values: values.map((value) => [...keep(value), comma]),
  }));
  return { clauses, vocabulary };
}

/** A row with its clauses in the given order. The order is random, so the names are read but not learned. */
export function sentenceOf(clauses: readonly Clauses[], row: ArrayLike<number>, order: ArrayLike<number>): Sequence {
  const tokens = [START];
  const weights = [0];
  for (const column of Array.from(order)) {
    const { name, values } = clauses[column];
    tokens.push(...name, ...values[row[column]]);
    weights.push(...name.map(() => 0), ...values[row[column]].map(() => 1));
  }
  return { tokens, weights };
}

/** The most tokens that are read for one row, from the start up to its last but one. */
export function longestSentence(clauses: readonly Clauses[]): number {
  return sum(clauses.map(({ name, values }) => name.length + Math.max(...values.map(({ length }) => length))));
}

/** Each bin's middle value, in words. */
function textsOf(bins: Bins): string[] {
  const middles = Float64Array.from({ length: bins.count }, (_, bin) => bins.positionIn(bin, 0.5));
  const feature = cellReader(bins.domain)(middles);
  const words = feature.kind === 'number' ? feature.words : feature;
  return Array.from(middles, (_, bin) =>
    feature.kind === 'number' && bin < bins.numberCount
      ? String(feature.values[bin])
      : (words?.labels[words.codes[bin]] ?? 'None'),
  );
}
