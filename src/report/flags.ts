import { type OptionMention, respellOptions } from '../base/errors.js';

/** The keys of a result under which the library writes sentences. Any other text in it is the user's own. */
const SENTENCE_KEYS = new Set(['summary', 'remedy', 'reason', 'notes', 'error']);
/** These hold only numbers, and up to millions of them. */
const BULK_KEYS = new Set(['pairs', 'rowScores']);

/** Spells the library options that a message names as the command's flags: `keepRare` becomes --keep-rare. */
export function withFlags(text: string): string {
  return respellOptions(text, flagFor);
}

/**
 * A copy of an evaluation or comparison whose sentences name flags, each passed through `mark`. The user's own names
 * and labels are left as they are, even where they look like options.
 */
export function withFlagsIn<Result>(result: Result, mark = (flag: string) => flag): Result {
  return respellOptionsIn(result, (mention) => mark(flagFor(mention)));
}

/** The same for any spelling of the options. */
export function respellOptionsIn<Result>(result: Result, spell: (mention: OptionMention) => string): Result {
  const found = new Set<string>();
  mapTexts(result, '', (text, key) => {
    if (!SENTENCE_KEYS.has(key) && withFlags(text) !== text) found.add(text);
    return text;
  });
  const names = [...found].sort((a, b) => b.length - a.length);
  const respell = (text: string): string => {
    const name = names.find((each) => text.includes(each));
    if (name === undefined) return respellOptions(text, spell);
    return text.split(name).map(respell).join(name);
  };
  return mapTexts(result, '', (text, key) => (SENTENCE_KEYS.has(key) ? respell(text) : text)) as Result;
}

/** A run's options as they would be typed. */
export function asFlags(options: Readonly<Record<string, unknown>>): string[] {
  const spell = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));
  return Object.entries(options).flatMap(([option, value]) => {
    if (value === undefined || value === null) return [];
    if (typeof value === 'boolean') return flag(option, spell(value));
    // A column may be called "true".
    if (typeof value !== 'object' || Array.isArray(value))
      return [value].flat().map((item) => `${flag(option, undefined)} ${shellWord(spell(item))}`);
    const name = option === 'settings' ? 'set' : option;
    return Object.entries(value).map(([key, item]) => flag(name, `${key}=${spell(item)}`));
  });
}

export function flagFor({ option, key, value }: OptionMention): string {
  if (option === 'subjects') return flag('rows', value);
  if (option !== 'settings') return flag(option, value);
  return flag('set', key && value ? `${key}=${value}` : key);
}

function flag(option: string, value: string | undefined): string {
  const name = option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  if (value === 'false') return `--no-${name}`;
  if (value === undefined || value === 'true') return `--${name}`;
  return `--${name} ${shellWord(value)}`;
}

/** A name may hold anything, and must be safe to paste into a shell. */
export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_.,:=/@%+-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function mapTexts(value: unknown, key: string, change: (text: string, key: string) => string): unknown {
  if (typeof value === 'string') return change(value, key);
  if (typeof value !== 'object' || value === null || BULK_KEYS.has(key)) return value;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, key, change));
  return Object.fromEntries(Object.entries(value).map(([inner, item]) => [inner, mapTexts(item, inner, change)]));
}
