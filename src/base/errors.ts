/** What is at fault. A `limit` is a stated size limit, and a `device` is the runtime or the GPU. */
export type InputErrorCode = 'option' | 'file' | 'table' | 'schema' | 'model' | 'limit' | 'device';

/**
 * Messages and notes name an option as the library spells it, in backticks: `keepRare`, `effort: 'quick'` or
 * `settings.batch: 8`. A front end may put its own spelling in their place.
 */
const OPTION_MENTION = /`([a-z][A-Za-z]*)(?:\.(\w+))?(?:: '?([^`']*)'?)?`/g;

export interface OptionMention {
  readonly option: string;
  /** The key within an option that is a record, such as `settings`. */
  readonly key?: string;
  readonly value?: string;
}

/** The user's input or options are at fault. The message names the cause and the remedy; the command exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  /** The option that is wrong, or that mends the fault: the first that the message names. */
  readonly option?: string;

  constructor(
    readonly code: InputErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.option = message.matchAll(OPTION_MENTION).next().value?.[1];
  }
}

export function respellOptions(text: string, spell: (mention: OptionMention) => string): string {
  return text.replace(OPTION_MENTION, (_, option, key, value) => spell({ option, key, value }));
}
