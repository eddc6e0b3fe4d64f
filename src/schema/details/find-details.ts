import { passesCheck } from './check-digits.js';

/** A personal detail inside a label, from `start` up to `end`. A name is one span for each of its words. */
export interface DetailSpan {
  readonly type: 'name' | 'login' | 'email' | 'phone' | 'account' | 'url' | 'number';
  readonly start: number;
  readonly end: number;
}

interface Finder {
  readonly type: DetailSpan['type'];
  /** Its first group is the detail. */
  readonly pattern: RegExp;
  readonly accepts?: (detail: string, label: string) => boolean;
}

/** Layouts that only phone numbers have: international, North American, and national with a trunk prefix. */
export const PHONE_LAYOUT =
  /^\+\d(?!\d*[.,]\d+$)(?:[-. ()]{0,2}\d){8}|^(?:1[-. ])?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}|^0\d{1,4}[ -]\d{3,4}[ -]?\d{3,4}$/;

const NOT_AFTER_WORD = '(?<![\\p{Lu}\\p{Ll}\\d])';
const PHONE_CUE =
  'call|ring|tel\\p{L}*|phone|ph|mob\\p{L}*|cell|fax|sms|whatsapp|handy|anruf\\p{L}*|тел\\p{L}*|电话|電話|手机|전화';
const ACCOUNT_CUE =
  'acct?|account|a/c|card|ending(?: in)?|iban|konto|kto|compte|cuenta|conto|conta|rekening|mrn|ssn|nhs|policy|passport|сч[её]т|карта|账号|口座|계좌';
const AFTER_CUE = '(?:[ .:#*-]|no|nr|number){0,6}';
const DIGIT_GROUPS = '[+(]{0,2}\\d(?:[-. ()/]{0,3}\\d){6,33}';
const HOME_FOLDER = '(?:users|home|homes|documents and settings|benutzer|utilisateurs|usuarios|profiles|userdata)\\$?';
const SHARED_FOLDER =
  /^(?:users|homes?|profiles|public|shared|default|all users|guest|admin|administrator|root|index\.\w+)$/i;
const PROFILE_SITES =
  '(?:linkedin|xing|facebook|instagram|twitter|x|tiktok|github|gitlab|vk|weibo|calendly|orcid|youtube|medium)\\.(?:com|org)|(?:t|wa|paypal)\\.me';
const DATE_OR_TIME = /^(?:(?:19|20)\d\d([-./]?)[01]\d\1[0-3]\d|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)?\d\d)(?!\d)/;
/** A range, a decimal, or an amount in groups of thousands. */
const AMOUNT =
  /^\(?(?:\d+(?:\.\d+)? ?- ?[\d.]*[09]|\d+\.\d+ ?- ?[\d.]+|\d+\.\d+|[1-9]\d{0,2}(?:[. ]\d{3})*[. ]?(?:000|999)(?: ?-.*)?|\d+000)$/;
const YEARS = /^\(?(?:19|20)\d\d(?:\D+(?:19|20)?\d\d)+$/;

const finder = (type: Finder['type'], source: string, accepts?: Finder['accepts'], flags = 'i'): Finder => ({
  type,
  pattern: new RegExp(source, `dgu${flags}`),
  accepts,
});

/** Where two finders overlap, the earlier one wins. */
const FINDERS: readonly Finder[] = [
  finder('url', `(?<![\\w.@-])((?:https?://)?(?:\\w+\\.)?(?:${PROFILE_SITES})/[^\\s,;)]+)`),
  finder('url', '((?:https?://|www\\.)[^\\s,;)]+)', isPersonalUrl),
  finder(
    'email',
    "((?:[\\p{Lu}\\p{Ll}\\d][\\p{Lu}\\p{Ll}\\d._%+'-]{0,63}|\\p{Lo}{1,8})@[\\p{L}\\d-]+(?:\\.[\\p{Lu}\\p{Ll}\\d-]+)*\\.[a-zа-я]{2,})",
  ),
  finder(
    'login',
    `[\\\\/]${HOME_FOLDER}[\\\\/]+([^\\\\/]{1,64}(?=[\\\\/])|[^\\\\/\\s]+)`,
    (user) => !SHARED_FOLDER.test(user),
  ),
  // A hidden share, a Unix home folder, a handle, and a Windows account.
  finder('login', '\\\\\\\\[\\w.-]+\\\\([\\p{L}][\\p{L}\\d._-]{2,})\\$', (share) => !SHARED_FOLDER.test(share)),
  finder('login', '(?:^|[\\s/])~(\\p{L}[\\p{L}\\d._-]+)/'),
  finder('login', '(?:^|\\s)@(\\p{L}[\\p{L}\\d._]{2,}[\\p{L}\\d])', (handle) => !/^(?:home|work|risk)$/i.test(handle)),
  finder('login', '(?:^|\\s)[A-Z][A-Z\\d-]+\\\\([a-z][\\w.-]+)(?=$|\\s)', undefined, ''),
  finder(
    'account',
    `${NOT_AFTER_WORD}([A-Z]{2}\\d\\d(?: ?[A-Z\\d]{4}){2,7}(?: ?[A-Z\\d]{1,3}(?!\\p{L}))?)`,
    (iban, label) => passesCheck('iban', iban) || (isNote(label) && /(?:\d ?){10}/.test(iban)),
    '',
  ),
  finder('phone', `${NOT_AFTER_WORD}(?:${PHONE_CUE})${AFTER_CUE}(${DIGIT_GROUPS})`, isLongNumber),
  finder(
    'account',
    `${NOT_AFTER_WORD}(?:${ACCOUNT_CUE})${AFTER_CUE}([A-Z]{0,3}\\d(?:[-. /]?\\d){4,33}|(?<=(?:ending|ending in|\\*) ?)\\d{4})`,
    (number) => !DATE_OR_TIME.test(number) && !YEARS.test(number),
  ),
  finder('account', `${NOT_AFTER_WORD}([3-6]\\d{3}(?:[- ]?\\d){11,12})(?!\\d)`, (card) => passesCheck('luhn', card)),
  finder('phone', `${NOT_AFTER_WORD}(${DIGIT_GROUPS})`, (number, label) =>
    isNote(label)
      ? /^[+(0]|\d\D+\d+\D+\d/.test(number) && isLongNumber(number)
      : /^[+(]/.test(number) && PHONE_LAYOUT.test(number),
  ),
  finder(
    'account',
    `(?<![\\p{Lu}\\p{Ll}\\d][-_/.]?)(${DIGIT_GROUPS})`,
    (number, label) => isNote(label) && isLongNumber(number),
  ),
];

/** Every finder needs one of these, which most labels lack. */
const MAY_HOLD_DETAIL = /[@\\/]|www\.|\d(?:\D{0,3}\d){3}/i;

/** The contact details, account numbers and user names in a label, in order. These are known by their form alone. */
export function findContacts(label: string): DetailSpan[] {
  if (!MAY_HOLD_DETAIL.test(label)) return [];
  const spans = FINDERS.flatMap(({ type, pattern, accepts }) =>
    [...label.matchAll(pattern)].flatMap((match) => {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      return (accepts?.(match[1], label) ?? true) ? [{ type, start, end }] : [];
    }),
  );
  return withoutOverlaps(spans);
}

/** The spans in order of position. Of two that overlap, the one listed first stays. */
export function withoutOverlaps<Span extends Omit<DetailSpan, 'type'>>(spans: readonly Span[]): Span[] {
  const kept: Span[] = [];
  for (const span of spans) if (kept.every(({ start, end }) => span.end <= start || span.start >= end)) kept.push(span);
  return kept.sort((a, b) => a.start - b.start);
}

/** Puts other text in place of spans that are in order. */
export function replaceSpans(
  label: string,
  spans: readonly DetailSpan[],
  textFor: (span: DetailSpan) => string,
): string {
  return spans.reduceRight((text, span) => text.slice(0, span.start) + textFor(span) + text.slice(span.end), label);
}

/** A label with words in it, unlike a bare code. */
function isNote(label: string): boolean {
  return /\p{Ll}{2}|\p{Lo}|\p{Lu}{4}\s/u.test(label);
}

function isLongNumber(number: string): boolean {
  return !DATE_OR_TIME.test(number) && !YEARS.test(number) && !AMOUNT.test(number);
}

/** A site's address alone, such as a referrer, names nobody. Someone's page does, and so may any link in a note. */
function isPersonalUrl(url: string, label: string): boolean {
  return (
    url !== label.trim() ||
    /\/(?:[~@]|(?:u|users?|people|profiles?|staff|members?)\/)\w|[?&](?:user|email|token)\w*=/i.test(url)
  );
}
