// What the names of tables and columns say about which refers to which.
import { type Hint, nameSays, spacedOut } from '../name-hints.js';

const ROW_ID = 'id|uuid|guid|key|fk|pk|sk|ref|ид';
const PLAIN_ID = `${ROW_ID}|code|cod|codigo|kod|код|コード|代码|코드`;
const NUMBER = 'no|nr|nbr|num|number|nummer|numero|номер|编号|編號|番号|번호';
const ROW_ID_WORD = new RegExp(`^(?:${ROW_ID})$`);
const PLAIN_ID_WORD = new RegExp(`^(?:${PLAIN_ID})$`);
const ID_WORD = new RegExp(`^(?:${PLAIN_ID}|${NUMBER})$`);
/** As in `customerid`, `Kundennummer` and `顧客番号`. A `medica` is a doctor. */
const FUSED_ID = /^(?!medicaid)(.{3,}?|\p{Lo}{2,}?)(id|key|code|nr|nummer|コード|代码|코드|编号|編號|番号|번호)$/u;
/** Words that say what sort of table it is, or join other words. */
const FILLER = /^(?:tbl?|table|dim|fact|data|dataset|list|master|export|raw|stg|d[eiou]l?|of|\d+)$/;
const PLURALS: readonly (readonly [RegExp, string])[] = [
  [/ies$/, 'y'],
  [/people$/, 'person'],
  [/children$/, 'child'],
  [/s$/, ''],
  [/n$/, ''],
  [/(?:es|en|er|ar|l[ae]r|[aeioyаыия])$/u, ''],
];

/** A name without the words that make it a key's: `billing`, `address` for `BillingAddressID`. */
interface Stem {
  readonly words: readonly string[];
  /** The word that was left out, and whether it came first, as in `id_cliente`. */
  readonly id?: string;
  readonly isIdFirst: boolean;
  /** The whole name, without its case and its separators. */
  readonly plain: string;
}

/** Every column is compared with every key, so what is worked out from one name is kept. */
function remembering<Result>(compute: (name: string) => Result): (name: string) => Result {
  const known = new Map<string, Result>();
  return (name) => known.getOrInsertComputed(name, compute);
}

const stemOf = remembering((name): Stem => {
  const all = spacedOut(name).trim().split(' ');
  const fused = all.some((word) => ID_WORD.test(word)) ? null : FUSED_ID.exec(all.at(-1) ?? '');
  if (fused) all.splice(-1, 1, fused[1], fused[2]);
  return {
    words: all.filter((word) => word !== '' && !ID_WORD.test(word) && !FILLER.test(word)),
    id: all.findLast((word) => ID_WORD.test(word)),
    isIdFirst: ID_WORD.test(all[0]),
    plain: all.join(''),
  };
});

const hintsOf = remembering((name) => remembering((hint) => nameSays(name, hint as Hint)));

export function says(name: string, ...hints: Hint[]): boolean {
  return hints.some((hint) => hintsOf(name)(hint));
}

/** A word, and what its singular might be. */
const formsOf = remembering((word) => {
  const singulars = PLURALS.map(([ending, singular]) => word.replace(ending, singular));
  return [word, ...singulars.filter((form) => form.length >= 3)];
});

function isSameWord(a: string, b: string): boolean {
  return a !== '' && formsOf(a).some((form) => formsOf(b).includes(form));
}

/** `cust` or `dept`: some of a word's letters in their order, from its first two. */
function abbreviates(short: string, word: string): boolean {
  if (short.length < 3 || !word.startsWith(short.slice(0, 2))) return false;
  let matched = 0;
  for (const letter of word) if (short.startsWith(letter, matched)) matched += letter.length;
  return matched === short.length;
}

/** The name whole, and without each of its first words, as schemas and prefixes add them. */
function tailsOf(words: readonly string[]): string[] {
  return words.map((_, start) => words.slice(start).join(''));
}

/** Whether a column is named as the key of this table would be: `id`, or `customer_id` in `customers`. */
export function namesOwnTable(column: string, table: string): boolean {
  const { words, id } = stemOf(column);
  if (words.length === 0) return id !== undefined;
  const stem = words.join('');
  return tailsOf(stemOf(table).words).some(
    (tail) => isSameWord(stem, tail) || (id !== undefined && abbreviates(stem, tail) && words.length === 1),
  );
}

/** Says `id`, `code` or the like, unlike `number`, which may count. */
export function saysKey(column: string): boolean {
  const { id } = stemOf(column);
  return id !== undefined && PLAIN_ID_WORD.test(id);
}

/** Says so, and not `code`, which names a kind of thing. */
export function saysId(column: string): boolean {
  return ROW_ID_WORD.test(stemOf(column).id ?? '');
}

/** Says `id`, `code`, `number` or the like. */
export function saysNumbered(column: string): boolean {
  return stemOf(column).id !== undefined;
}

/** Both say what they name, and `matchName` saw no tie: a store is no customer, however many there are of each. */
export function areUnlike(column: string, table: string): boolean {
  return headSays(column, 'thing', 'someone') && headSays(table, 'thing', 'someone');
}

export function isSameName(a: string, b: string): boolean {
  return stemOf(a).plain === stemOf(b).plain;
}

/** Whether the last word of a name, in the singular, has this meaning: `dim_customers` names subjects. */
export function headSays(name: string, ...hints: Hint[]): boolean {
  const head = stemOf(name).words.at(-1) ?? '';
  return formsOf(head).some((form) => says(form, ...hints));
}

/**
 * How plainly a column's name points to a table's key.
 * - `same`: it is the key's own name, or the table's with `id`.
 * - `close`: the same with more words or fewer letters, as `billing_address_id` and `cust_id`, or without `id`.
 * - `akin`: both name the same sort of thing, as `buyer` and `customers`.
 */
export type NameMatch = 'same' | 'close' | 'akin' | 'none';

export function matchName(column: string, table: string, key: string): NameMatch {
  const { words, id, isIdFirst } = stemOf(column);
  const keyWords = stemOf(key).words;
  const isTelling = keyWords.length > 0 && !says(key, 'rowPosition', 'bareName');
  if (isTelling && isSameName(column, key)) return 'same';
  // `orders` and `num_orders` count them.
  if (says(column, 'count') && !saysKey(column)) return 'none';
  if (id === undefined && /[^su]s$/.test(words.at(-1) ?? '')) return 'none';

  const tableWords = stemOf(table).words;
  const wholeNames = [tableWords.join(''), ...(isTelling ? [keyWords.join('')] : [])];
  const stem = words.join('');
  if (wholeNames.some((name) => isSameWord(stem, name))) return saysKey(column) ? 'same' : 'close';
  const names = [...tailsOf(tableWords), ...(isTelling ? tailsOf(keyWords) : [])];
  const heads = isIdFirst ? words.map((_, end) => words.slice(0, end + 1).join('')) : tailsOf(words);
  const fits = (head: string, name: string) => isSameWord(head, name) || (id !== undefined && abbreviates(head, name));
  if (heads.some((head) => wholeNames.some((name) => fits(head, name))) || names.some((name) => fits(stem, name)))
    return 'close';
  // `o_custkey` and `c_custkey`.
  if (
    words[0]?.length <= 2 &&
    keyWords[0]?.length <= 2 &&
    isSameWord(words.slice(1).join(''), keyWords.slice(1).join(''))
  )
    return 'close';

  const isKin = (hints: Hint[], ofTable = hints) => headSays(column, ...hints) && headSays(table, ...ofTable);
  if (isKin(['staff', 'superior'], ['staff']) || isKin(['goods'])) return 'akin';
  if (
    isKin(['someone', 'staff', 'actor'], ['anyone']) ||
    (says(column, 'doneBy') && headSays(table, 'anyone', 'staff'))
  )
    return 'akin';
  return isKin(['someone'], ['subject']) && !headSays(column, 'staff') ? 'akin' : 'none';
}

/** As `doctor_id` and `manager` do. */
export function saysPeople(name: string): boolean {
  return headSays(name, 'someone', 'staff', 'superior');
}
