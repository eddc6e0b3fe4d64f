// The words that stand in and around people's names, in the languages that tables are most often written in.

const anyOf = (list: string) => list.trim().split(/\s+/).join('|');
const wordIn = (list: string) => new RegExp(`^(?:${anyOf(list)})$`, 'iu');

/** Titles that come before a name. */
export const TITLES =
  anyOf(`Dr Dra Dre Drs Doctor Doctora Docteur Doktor Dott Dott\\.ssa Prof Professor Professeur Mr Mrs
  Ms Mx Miss Sir Dame Nurse Sister Rev Herrn? Frau Mme Mlle Madame Monsieur Sr Sra Srta Señora? Sig Sig\\.ra Signora? Dhr
  Mevr Pani? Lek Д-р Доктор Врач Проф Г-н Г-жа Δρ الدكتورة? دكتورة? السيدة? د ד["״]ר डॉ श्री श्रीमती นพ พญ ดร`);
/** The subject in `Dr. med.` */
export const FACULTIES = anyOf('med dent phil rer nat hab');
/** Titles that follow a name in East Asian scripts. */
export const HONORIFICS =
  anyOf(`医生 醫生 医师 醫師 医師 大夫 先生 女士 小姐 老师 教授 主任 护士 さん 様 선생님? 교수님? 의사
  원장님? 씨 님`);

const PARTICLES = `(?:(?:${anyOf('van von der den de del della di da dos du la le ten ter bin ibn al el')})[ -]){0,3}`;
/** A word with any particles before it, such as `van der Berg` or `O'Neil-Smith`. A possessive ending is left out. */
export const WORD = `${PARTICLES}\\p{L}[\\p{L}\\p{M}]*(?:(?:-|['’](?!s\\b))[\\p{L}\\p{M}]+)*`;
export const CAPITALISED_WORD = `(?=${PARTICLES}\\p{Lu})${WORD}`;

/** Words that stand beside names, or in their place, and are none. */
export const NOT_A_NAME =
  wordIn(`${TITLES} ${FACULTIES} ${HONORIFICS} md rn phd np dds esq jr ii iii and und or of the by
  to unknown unassigned assigned none not no yes other others na tbd tbc null nan missing locum staff self system admin
  auto pending vacant on duty call various true false male female junior senior resident attending gp unbekannt inconnu
  desconocido \\p{L}*(?:olog(?:y|ist|ie|e)|iatr(?:y|ist|ics?|ician)|arzt|ärztin|surgery|medicine|practitioner)`);

/** Words that make a few capitalised words a place, an institution or a disease. */
export const THING_WORD =
  wordIn(`san santa santo são sao saint sainte st new north south east west upper lower port fort mount
  lake beach city county park hill hills heights springs falls valley bay island islands creek river harbou?r village square
  street road avenue airport station palace university college school academy institute hospital clinic cent(?:er|re) ward
  memorial church museum library hall house inc ltd llc plc gmbh co corp company group bank insurance united real fc club
  team syndrome disease lymphoma sarcoma test scale score`);

export interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const WORDS = new RegExp(WORD, 'gu');
const FINAL_HONORIFIC = new RegExp(`(?:${HONORIFICS})$`, 'u');

/** `offset` is where the text starts in its label. */
export function wordsOf(text: string, offset = 0): Word[] {
  return [...text.matchAll(WORDS)].map(({ 0: word, index }) => ({
    text: word,
    start: offset + index,
    end: offset + index + word.length,
  }));
}

/** A label's words without titles, degrees and the like. */
export function nameWords(label: string): Word[] {
  return wordsOf(label.replace(FINAL_HONORIFIC, '')).filter(({ text }) => !NOT_A_NAME.test(text));
}

/** Scripts without capitals pass too. */
export function isCapitalised(word: string): boolean {
  return /[\p{Lu}\p{Lo}]/u.test(word);
}

const LETTERED = /^(.{2,}?)[ _-](?:\p{L}|\d{1,3}\p{L}?|\p{L}\d{1,3})$/u;
/** People who go by a given name and an initial have more different given names than this. */
const MOST_SERIES = 5;

/** Whether the labels are a few words, each with a run of letters or numbers: `Ward A`, `Ward B`, `Lane 3`. */
export function isSeries(labels: readonly string[]): boolean {
  const stems = labels.flatMap((label) => LETTERED.exec(label)?.[1] ?? []);
  const distinct = new Set(stems);
  const named = [...distinct].filter((stem) => !THING_WORD.test(stem));
  return stems.length >= Math.max(0.8 * labels.length, 2 * distinct.size, 1) && named.length <= MOST_SERIES;
}

/** A word in small letters and without accents. */
export function fold(word: string): string {
  const small = word.toLowerCase();
  return /^[ -~]*$/.test(small)
    ? small
    : small
        .normalize('NFD')
        .replace(/[\u0300-\u036f]/g, '')
        .normalize('NFC');
}
