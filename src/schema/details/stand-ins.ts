import type { DetailSpan } from './find-details.js';

/**
 * A stand-in name is a start, one or more middles and an end. Nobody is called so, and so a stand-in can be told from a
 * real name without any record. The East Asian ones start with the word for "so-and-so" or "assumed name".
 */
const NAME_PARTS: readonly (readonly [script: RegExp, starts: string, middles: string, ends: string])[] = [
  [/[\p{sc=Hiragana}\p{sc=Katakana}]/u, 'カメイ', 'ラ リ ル レ ロ', 'ス ト ン ム ク'],
  [/\p{sc=Han}/u, '某', '甲 乙 丙 丁 戊 己 庚 辛 壬 癸', '子 丑 寅 卯 辰 巳 午 未 申 酉 戌 亥'],
  [/\p{sc=Hangul}/u, '가명', '갑 을 병 정 무', '자 축 인 묘 진'],
  [/\p{sc=Cyrillic}/u, 'брел вулм дорз жарв золт кемр нулв', 'а е о', 'вунт дрек мирт лаш зорн'],
  [/\p{sc=Greek}/u, 'βρελ δορζ ζολτ κεμρ νυλβ', 'α ε ο', 'βουντ δρεκ μιρτ ζορν'],
  [/\p{sc=Arabic}/u, 'فلان', 'ب ت ر ز ك', 'ون ار يل وم'],
  [/\p{sc=Hebrew}/u, 'פלונ', 'ב ג ד ר ז', 'ון אל יק וש'],
  [/\p{sc=Thai}/u, 'สมมุติ', 'กา ดี มา รี นา', 'กร พล ชน วง'],
  [
    /^/,
    'brel calv dorv felm garv halz jemb kelv lorz mirv nolv pelz quarn rulv selb tarv velm',
    'a e i o u',
    'dane fick lorn mund nesk pell rith sorn thel vane wyn',
  ],
];

const NAMES = NAME_PARTS.map(([script, ...lists]) => {
  const [starts, middles, ends] = lists.map((list) => list.split(' '));
  return {
    script,
    starts,
    middles,
    ends,
    form: `(?:${starts.join('|')})(?:${middles.join('|')})+(?:${ends.join('|')})`,
  };
});

const STAND_IN = new RegExp(
  `^(?:${NAMES.map(({ form }) => form).join('|')}|user\\d{3,}(?:@example\\.org)?|https://example\\.org/\\d+|\\+999 000 \\d+|0000-0000-\\d+)$`,
  'iu',
);

/** The stand-in with a given number, for a detail of this type and script. Different numbers give different stand-ins. */
export function standInFor(type: DetailSpan['type'], detail: string, index: number): string {
  const digits = (count: number) => String(index + 1).padStart(count, '0');
  if (type === 'name') return inventedName(detail, index);
  if (type === 'login') return `user${digits(3)}`;
  if (type === 'email') return `user${digits(3)}@example.org`;
  if (type === 'url') return `https://example.org/${digits(1)}`;
  // No country has the code 999, and no bank or card network has numbers that start with eight zeros.
  return type === 'phone' ? `+999 000 ${digits(4)}` : `0000-0000-${digits(4)}`;
}

export function isStandIn(text: string): boolean {
  return STAND_IN.test(text);
}

/** A stand-in name in capitals, in small letters or capitalised, as the real one is. */
export function inCaseOf(real: string, name: string): string {
  if (!/\p{Lu}/u.test(real)) return name;
  return /^\P{Ll}*\p{Lu}{2}\P{Ll}*$/u.test(real) ? name.toUpperCase() : name[0].toUpperCase() + name.slice(1);
}

function inventedName(real: string, index: number): string {
  const { starts, middles, ends } = NAMES.find(({ script }) => script.test(real)) ?? NAMES[NAMES.length - 1];
  // Each part is shifted by the one before it, so that neighbouring numbers give names that differ throughout.
  const start = index % starts.length;
  let rest = Math.floor(index / starts.length);
  const end = (rest + start) % ends.length;
  let middle = '';
  for (rest = Math.floor(rest / ends.length); rest >= 0; rest = Math.floor(rest / middles.length) - 1) {
    middle += middles[(rest + end) % middles.length];
  }
  return starts[start] + middle + ends[end];
}
