import type { Random } from '../math/random.js';
import type { Script } from './decoder.js';

export interface Continuation {
  /** At least one token. */
  readonly prompt: ArrayLike<number>;
  /** The token that ends a sequence. */
  readonly end: number;
  /** The most tokens to draw, the end included: at most `positions` + 1, less the prompt's. */
  readonly limit: number;
  /** This sequence's own stream. */
  readonly random: Random;
  /** Asked about each token as it is drawn. A refused one is struck out, and another is drawn. */
  readonly allowed?: (token: number, written: readonly number[]) => boolean;
}

/** Draws the tokens that follow a prompt, without the end. `ended` is false at the limit, or if no token was allowed. */
export function* continuation(request: Continuation): Script<{ tokens: number[]; ended: boolean }> {
  const { end, limit, random, allowed = () => true } = request;
  const tokens: number[] = [];
  for (let unread = request.prompt; tokens.length < limit; unread = tokens.slice(-1)) {
    const probabilities = yield unread;
    let token = random.weighted(probabilities);
    while (probabilities[token] > 0 && !allowed(token, tokens)) {
      probabilities[token] = 0;
      token = random.weighted(probabilities);
    }
    if (!(probabilities[token] > 0)) break;
    if (token === end) return { tokens, ended: true };
    tokens.push(token);
  }
  return { tokens, ended: false };
}
