import { compress } from './pattern.js';
import { alphabetsOf } from './pattern-sequence.js';

const DIGITS = [...'0123456789'];
const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
/** For a column whose real values start with every letter and digit. */
const MARKS = [...'_~#'];
/** More places than this add no room that a table could use. */
const MOST_FREE_PLACES = 8;

/**
 * Patterns for a column in which stand-ins cannot get longer than the real values to stay apart from them. They have
 * a character at one place that no real value has there, in either case, as MySQL ignores case. `apart` is the pattern
 * that would be used with no limit, and `look` that of the real values.
 */
export function narrowPatterns(apart: string, look: string, length: number, real: readonly string[]) {
  const unusedAt = (place: number, characters: readonly string[]) => {
    const used = new Set(real.map((text) => text[place]?.toUpperCase()));
    return characters.filter((character) => !used.has(character.toUpperCase()));
  };
  const own = alphabetsOf(look).slice(0, length);
  const varying = [...own.keys()].filter((place) => own[place].length > 1);
  // A character of the place's own sort keeps the look, and meets any CHECK on it.
  const changes = [undefined, DIGITS, LETTERS, MARKS]
    .values()
    .flatMap((sort) =>
      (varying.length > 0 ? varying : [0]).map((place) => own.with(place, unusedAt(place, sort ?? own[place]))),
    );
  const fitting = alphabetsOf(apart).length <= length ? alphabetsOf(apart) : undefined;
  const alphabets = fitting ?? changes.find((changed) => changed.every((alphabet) => alphabet.length > 0)) ?? own;

  const isFree = (character: string) => !alphabets[0].some((first) => first.toUpperCase() === character);
  const starts = [[...DIGITS.slice(1), ...LETTERS], MARKS].map((sort) => unusedAt(0, sort).filter(isFree));
  const start = starts.find((characters) => characters.length > 0) ?? ['!'];
  const rest = Array.from({ length: Math.min(length - 1, MOST_FREE_PLACES) }, () => [...DIGITS, ...LETTERS]);
  return { pattern: patternOf(alphabets), overflow: patternOf([start, ...rest]) };
}

function patternOf(alphabets: readonly (readonly string[])[]): string {
  const ranges = [DIGITS.join(''), LETTERS.join(''), LETTERS.join('').toLowerCase()];
  return compress(
    alphabets.map((alphabet) => {
      const listed = alphabet.join('').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      return alphabet.length === 1
        ? listed
        : `[${ranges.reduce((set, all) => set.replace(all, `${all[0]}-${all.at(-1)}`), listed)}]`;
    }),
  );
}
