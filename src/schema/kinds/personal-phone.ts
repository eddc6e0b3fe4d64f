import type { Profile } from '../profile.js';

/** Used where a column's own layout has no range set aside for fiction. */
export const DEFAULT_PHONE = '+1 N## 555 01##';

/**
 * The column's usual layout, filled with a range that is never given to anyone. `#` is any digit and `N` is 2 to 9.
 * North America keeps 555-0100 to 555-0199 and the United Kingdom 07700 900000 to 900999; no country has the code 999.
 */
export function learnPhoneLayout(profile: Profile): string {
  const layoutOf = (text: string) => {
    const number = text.replace(/\s*(?:x|ext).*$/i, '');
    const digits = reservedDigits(number.replace(/[^\d+]/g, ''));
    let place = 0;
    return digits && /^[-+.()/ \d]+$/.test(number) ? number.replace(/\d/g, () => digits[place++]) : undefined;
  };
  const isBare = profile.roughShare((text) => /^\d+$/.test(text)) > 0.5;
  return profile.usual(profile.values, ({ text }) => layoutOf(text)) ?? (isBare ? 'N##55501##' : DEFAULT_PHONE);
}

function reservedDigits(number: string): string | undefined {
  if (/^[1-9]\d{9}$/.test(number)) return 'N##55501##';
  if (/^\+?1\d{10}$/.test(number)) return '1N##55501##';
  if (/^0[127]\d{9}$/.test(number)) return '07700900###';
  if (/^\+44\d{10}$/.test(number)) return '447700900###';
  return /^\+\d{8,15}$/.test(number) ? '999'.padEnd(number.length - 1, '#') : undefined;
}
