import type { DetailSpan } from './find-details.js';
import { inventedSurname, isInventedSurname, NAME_PARTS, type Sex, scriptOfText } from './invented-names.js';

const CONTACT = /^(?:user\d{3,}(?:@example\.org)?|https:\/\/example\.org\/\d+|\+999 000 \d+|0000-0000-\d+)$/i;
/** Far from the numbers that are issued in order, and small enough for 32 bits. */
const NUMBER = /^0*999\d{3,5}$/;
/** The most digits that such a number has. */
export const NUMBER_DIGITS = 8;

/**
 * The stand-in with a given number, for a detail of this type and script. Different numbers give different stand-ins.
 * A name is a surname, unless the sex of a given name is passed.
 */
export function standInFor(type: DetailSpan['type'], detail: string, index: number, sex?: Sex): string | undefined {
  const digits = (count: number) => String(index + 1).padStart(count, '0');
  if (type === 'name') {
    const parts = NAME_PARTS[scriptOfText(detail)];
    if (!sex) return inventedSurname(parts, index);
    // A stride with no factor in common with any list's length spreads the first few names over the alphabet.
    return index < parts[sex].length ? parts[sex][(37 * index + 11) % parts[sex].length] : undefined;
  }
  if (type === 'number') return `999${digits(3)}`;
  if (type === 'login') return `user${digits(3)}`;
  if (type === 'email') return `user${digits(3)}@example.org`;
  if (type === 'url') return `https://example.org/${digits(1)}`;
  // No country has the code 999, and no bank or card network has numbers that start with eight zeros.
  return type === 'phone' ? `+999 000 ${digits(4)}` : `0000-0000-${digits(4)}`;
}

export function isStandIn(text: string, type?: DetailSpan['type']): boolean {
  return type === 'number' ? NUMBER.test(text) : isInventedSurname(text) || CONTACT.test(text);
}

/** A stand-in name in capitals, in small letters or capitalised, as the real one is. */
export function inCaseOf(real: string, name: string): string {
  if (!/\p{Lu}/u.test(real)) return name.toLowerCase();
  return /^\P{Ll}*\p{Lu}{2}\P{Ll}*$/u.test(real) ? name.toUpperCase() : name;
}
