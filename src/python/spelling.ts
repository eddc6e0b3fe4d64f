// Options between Python's spelling and the library's.
import { type OptionMention, respellOptions } from '../base/errors.js';
import { FIT_RULES } from '../model/options.js';
import { respellOptionsIn } from '../report/flags.js';

/** Where `checkOptions` and `settingsFor` name options without backticks. */
const BARE_NAMES = /(?<=(?:no option|setting) ")\w+(?=")|(?<=(?:call takes|settings are|Sampling takes): )[\w, ]+/g;

/** Options and settings in camel case, and a shard from its pair. What lies deeper, such as a schema, is the user's own. */
export function libraryOptions(given: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const renamed = (record: object) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [camelCase(key), value]));
  const options = renamed(given);
  const { settings, shard } = options;
  if (settings?.constructor === Object) options.settings = renamed(settings);
  if (Array.isArray(shard) && shard.length === 2) options.shard = { index: shard[0], count: shard[1] };
  return options;
}

/** A message or a note. It may quote the user's cells, which must not steer the terminal. */
export function pythonMessage(text: string): string {
  const spell = (mention: OptionMention) =>
    (mention.key ?? mention.value) === undefined ? keyword(mention).split('=')[0] : keyword(mention);
  return respellOptions(text, (mention) => `\`${spell(mention)}\``)
    .replace(BARE_NAMES, (names) => snakeCase(names.replace('signal, ', '')))
    .replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

/** A copy of a result whose sentences name keyword arguments. */
export function withKeywordsIn<Result>(result: Result): Result {
  return respellOptionsIn(result, keyword);
}

export function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z\d])[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

function camelCase(name: string): string {
  return name.replace(/(?<=[a-z\d])_([a-z])/g, (_, letter) => letter.toUpperCase());
}

function keyword({ option, key, value }: OptionMention): string {
  const name = option === 'subjects' ? 'rows' : snakeCase(option);
  const shown = value === undefined ? '…' : literal(value);
  if (key !== undefined) return `${name}={"${snakeCase(key)}": ${shown}}`;
  return `${name}=${Object(FIT_RULES)[option]?.type === 'array' ? `[${shown}]` : shown}`;
}

function literal(value: string): string {
  if (value === 'true' || value === 'false') return value === 'true' ? 'True' : 'False';
  return /^-?\d+(?:\.\d+)?(?:e-?\d+)?$/.test(value) ? value : JSON.stringify(value);
}
