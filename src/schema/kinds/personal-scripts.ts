import type { Faker } from '@faker-js/faker';
import type { Profile } from '../profile.js';

/** Each script with its letters and the locale that stand-ins come from. Faker is large, so only that one is loaded. */
const SCRIPTS = {
  japanese: { letters: /[\p{sc=Hiragana}\p{sc=Katakana}]/u, load: () => import('@faker-js/faker/locale/ja') },
  chinese: { letters: /\p{sc=Han}/u, load: () => import('@faker-js/faker/locale/zh_CN') },
  korean: { letters: /\p{sc=Hangul}/u, load: () => import('@faker-js/faker/locale/ko') },
  cyrillic: { letters: /\p{sc=Cyrillic}/u, load: () => import('@faker-js/faker/locale/ru') },
  greek: { letters: /\p{sc=Greek}/u, load: () => import('@faker-js/faker/locale/el') },
  arabic: { letters: /\p{sc=Arabic}/u, load: () => import('@faker-js/faker/locale/ar') },
  hebrew: { letters: /\p{sc=Hebrew}/u, load: () => import('@faker-js/faker/locale/he') },
  thai: { letters: /\p{sc=Thai}/u, load: () => import('@faker-js/faker/locale/th') },
  latin: { letters: /./, load: () => import('@faker-js/faker/locale/en') },
};

export type Script = keyof typeof SCRIPTS;
export const SCRIPT_NAMES = Object.keys(SCRIPTS) as Script[];

export function scriptOf(profile: Profile): Script {
  const scriptOfText = (text: string) => SCRIPT_NAMES.find((script) => SCRIPTS[script].letters.test(text));
  const script = profile.usual(profile.values.slice(0, 200), ({ text }) => scriptOfText(text)) ?? 'latin';
  if (script !== 'chinese') return script;
  // Japanese names are mostly in Chinese characters too, but are longer or have a space.
  const isLong = profile.roughShare((text) => /^\p{L}{4,5}$|^\p{L}+\s\p{L}+$/u.test(text)) > 0.5;
  return isLong || /氏名|名前|住所/.test(profile.column.name) ? 'japanese' : script;
}

export async function fakerFor(script: Script): Promise<Faker> {
  return (await SCRIPTS[script].load()).faker;
}

export function namesIn(faker: Faker, part: 'first_name' | 'last_name'): string[] {
  return Object.values(faker.definitions.person[part]).flat();
}

export function isEastAsian(script: Script): boolean {
  return script === 'chinese' || script === 'japanese' || script === 'korean';
}
