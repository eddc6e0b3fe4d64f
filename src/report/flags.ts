import { respellOptions } from '../base/errors.js';

/** Spells the library options that a message names as the command's flags: `keepRare` becomes --keep-rare. */
export function withFlags(text: string): string {
  return respellOptions(text, ({ option, key, value }) => {
    if (option === 'settings') return key === undefined ? '--set' : `--set ${key}${value ? `=${value}` : ''}`;
    const name = option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    if (value === 'false') return `--no-${name}`;
    return value === undefined || value === 'true' ? `--${name}` : `--${name} ${value}`;
  });
}
