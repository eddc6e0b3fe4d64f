export type Sex = 'female' | 'male';

/**
 * The stand-in names of one script. The given names are real but uncommon. A surname is a stem and an ending that read
 * as a name together and are in no list of names, so a stand-in can be told from a real name without any record.
 */
export interface NameParts extends Readonly<Record<Sex, readonly string[]>> {
  readonly stems: readonly string[];
  /** These come after the stem once the shorter names are used up. */
  readonly middles: readonly string[];
  readonly endings: readonly string[];
  /** The endings of women's surnames, in the same order. */
  readonly femaleEndings: readonly string[];
}

function parts(lists: Partial<Record<keyof NameParts, string>>): NameParts {
  const list = (text = '') => text.split(/\s+/).filter(Boolean);
  const { female, male, stems, middles, endings, femaleEndings = endings } = lists;
  return {
    female: list(female),
    male: list(male),
    stems: list(stems),
    middles: list(middles),
    endings: list(endings),
    femaleEndings: list(femaleEndings),
  };
}

/** The East Asian ones are for labels only, and start with the word for "so-and-so" or "assumed name". */
export const NAME_PARTS = {
  latin: parts({
    female: `Adelina Albertine Allegra Amabel Anthea Araminta Arabella Aveline Bettina Briony Calista Cecily Celestine
      Clarinda Clemence Corinna Cosima Cressida Davina Delphine Dorinda Drusilla Edwina Elspeth Emmeline Eudora Evadne
      Fenella Flavia Georgiana Griselda Henrietta Hermione Honora Imelda Isolde Jacinta Jessamy Lavinia Leonora Letitia
      Lisette Marcelline Marisol Melisande Mirabel Nerissa Odette Oriana Ottilie Perdita Petronella Philippa Romilly
      Rosalind Rosamund Rowena Sidonie Tamsin Theodora Thomasina Verity Winifred Zenobia`,
    male: `Alaric Aldous Algernon Aloysius Ambrose Anselm Auberon Barnaby Benedict Bertram Caspar Cedric Conrad Cormac
      Cornelius Cosmo Crispin Cuthbert Dashiell Digby Dorian Dunstan Eamon Emeric Erasmus Evander Fabian Ferdinand
      Fergus Florian Gervase Gideon Godfrey Hamish Horatio Humphrey Ignatius Inigo Isidore Jolyon Lambert Leander Leopold
      Lorcan Lucian Ludovic Lysander Magnus Mortimer Octavian Osbert Osric Percival Phineas Quentin Roderick Rupert
      Septimus Silvester Thaddeus Theobald Torquil Ulric Wilfred`,
    stems: `Arlen Askel Averil Bramble Brinder Bridle Burnet Callen Carden Cardle Cinder Claver Corran Corvin Damson Darrow
      Elver Ember Faller Farrow Fennel Ferren Gander Garnet Hallam Harven Heron Hollin Ivel Juniper Kestrel Larken
      Lanner Linnet Lorrin Mallow Marrin Maddern Medlar Merrin Nettle Orrin Osier Otter Pember Pewter Plover Quarren
      Rowan Russet Sallow Sorrel Starling Tamar Tarrow Teasel Thistle Tindle Tolver Varren Vesper Wicken Wendle Yarrow`,
    middles: 'en er ing',
    endings: `beck bourne brook bury combe cote croft dale field ford gate holme hurst leigh marsh mere moor ridge shaw
      stead stone thorpe wick worth`,
  }),
  cyrillic: parts({
    female: `Аглая Агния Аделаида Аполлинария Ариадна Глафира Изольда Ираида Калерия Капитолина Леонида Лукерья Марфа
      Олимпиада Павлина Пелагея Прасковья Рената Серафима Стефания Устинья Фаина Феодора Эмилия`,
    male: `Аверьян Аристарх Викентий Гордей Дементий Демьян Евграф Елисей Ермолай Зиновий Игнатий Иннокентий Ипполит
      Корней Лаврентий Мефодий Модест Никанор Панкрат Пахом Порфирий Севастьян Тарас Фаддей`,
    stems: 'Бело Велико Верхне Ветро Дально Добро Звонко Лугово Мирно Ново Ранне Светло Средне Старо Тихо Ясно',
    middles: 'лесо горо поле',
    endings: 'бережин дубравин зорянов кленов ручьёв рощин тропин ясенев пажитев заводин',
    femaleEndings: 'бережина дубравина зорянова кленова ручьёва рощина тропина ясенева пажитева заводина',
  }),
  greek: parts({
    female: 'Αγλαΐα Αλκμήνη Αμαλθεία Δανάη Ερατώ Ευδοξία Θεανώ Ιοκάστη Ισμήνη Κλειώ Μελπομένη Ναυσικά Φαίδρα Χαρίκλεια',
    male: 'Αγησίλαος Αλκιβιάδης Αριστείδης Επαμεινώνδας Ευριπίδης Θρασύβουλος Κίμων Λέανδρος Νέστορας Ξενοφών Τιμολέων Φαίδων',
    stems: 'Ανεμο Δαφνο Θαλασσο Κεδρο Κρινο Λιμνο Μυρτο Πευκο Ροδο Φτερο',
    middles: 'νερο πετρο βουνο',
    endings: 'βρυσάκης καμπίδης λοφιάδης ρεματάκης στρατέλης χωρίδης',
    femaleEndings: 'βρυσάκη καμπίδου λοφιάδου ρεματάκη στρατέλη χωρίδου',
  }),
  arabic: parts({
    female: 'بثينة بلقيس تماضر جمانة رباب رفيدة زبيدة سلافة شهرزاد عاتكة لبابة ميسون نسيبة هيفاء',
    male: 'أدهم بشار تميم جرير حسان دريد زهير سهيل شهاب عتبة قتيبة لبيد معن نعمان',
    stems: 'الزنبق النرجس السوسن الصندل الكافور القرنفل الياقوت السنديان الزمرد البنفسج',
    middles: 'ور ين ار',
    endings: 'اوي اني ولي وني',
  }),
  hebrew: parts({
    female: 'אביטל ברוריה גאולה דרורה חמוטל יוכבד כרמלה מרגלית נחמה עדינה פנינה צביה שלומית תרצה',
    male: 'אבינועם אלימלך בועז גדעון זבולון חנניה יחיעם מתתיהו נחשון עמינדב פנחס צדוק שמשון תנחום',
    stems: 'ארז דקל לוטם ערבות שקד תומר אשל ברוש הדס רותם',
    middles: 'אל הר גל',
    endings: 'זהבי נחלי שחרי כרמי אפיקי',
  }),
  thai: parts({
    female: 'กรรณิการ์ จันทิมา ชงโค ดาหลา ทับทิม นวลจันทร์ บุษบา พวงแก้ว มณฑา ราตรี ลำดวน สารภี อัญชัน เอื้องฟ้า',
    male: 'กัมปนาท ขจรเดช คมกริช จักรกฤษณ์ ชาญณรงค์ ดำรง ทรงกลด นเรศ บรรจง ปราโมทย์ พิเชษฐ ไพฑูรย์ ยุทธนา เรืองเดช',
    stems: 'เมฆา นภา ธารา วารี พนา ศิลา อรุณ ดารา สาคร บุปผา',
    middles: 'มณี รัตน กาญจน',
    endings: 'พิทักษ์ไพร ประกายวงศ์ ไพศาลธร รุ่งพนากุล วิไลสถิต',
  }),
  japanese: parts({ stems: 'カメイ', middles: 'ラ リ ル レ ロ', endings: 'ラス リト ルン レム ロク' }),
  chinese: parts({ stems: '某', middles: '甲 乙 丙 丁 戊 己 庚 辛 壬 癸', endings: '甲 乙 丙 丁 戊 己 庚 辛 壬 癸' }),
  korean: parts({ stems: '가명', middles: '갑 을 병 정 무', endings: '자 축 인 묘 진' }),
};

export type Script = keyof typeof NAME_PARTS;

/** Kana come before Chinese characters, which Japanese has too. */
const LETTERS: Record<Script, RegExp> = {
  japanese: /[\p{sc=Hiragana}\p{sc=Katakana}]/u,
  chinese: /\p{sc=Han}/u,
  korean: /\p{sc=Hangul}/u,
  cyrillic: /\p{sc=Cyrillic}/u,
  greek: /\p{sc=Greek}/u,
  arabic: /\p{sc=Arabic}/u,
  hebrew: /\p{sc=Hebrew}/u,
  thai: /\p{sc=Thai}/u,
  latin: /^/,
};

export const SCRIPT_NAMES = Object.keys(LETTERS) as Script[];

export function scriptOfText(text: string): Script {
  return SCRIPT_NAMES.find((script) => LETTERS[script].test(text)) ?? 'latin';
}

export function isEastAsian(script: Script): boolean {
  return script === 'chinese' || script === 'japanese' || script === 'korean';
}

/** The surname with a given number. Different numbers give different surnames. */
export function inventedSurname(
  { stems, middles, endings, femaleEndings }: NameParts,
  index: number,
  sex?: Sex,
): string {
  // Each part is shifted by the one before it, so that neighbouring numbers give names that differ throughout.
  const stem = index % stems.length;
  let rest = Math.floor(index / stems.length);
  const ending = (rest + 7 * stem) % endings.length;
  let middle = '';
  for (rest = Math.floor(rest / endings.length) - 1; rest >= 0; rest = Math.floor(rest / middles.length) - 1) {
    middle += middles[(rest + ending) % middles.length];
  }
  return stems[stem] + middle + (sex === 'female' ? femaleEndings : endings)[ending];
}

const anyOf = (words: readonly string[]) => `(?:${words.join('|')})`;
const ALL = Object.values(NAME_PARTS);
const SURNAME = new RegExp(
  `^${anyOf(ALL.map((one) => `${anyOf(one.stems)}${anyOf(one.middles)}*${anyOf([...one.endings, ...one.femaleEndings])}`))}$`,
  'iu',
);
const GIVEN_NAMES = new Set(ALL.flatMap(({ female, male }) => [...female, ...male]).map((name) => name.toLowerCase()));

export function isInventedSurname(word: string): boolean {
  return SURNAME.test(word);
}

/** Real people have these too, so one is a stand-in only beside an invented surname. */
export function isStandInGivenName(word: string): boolean {
  return GIVEN_NAMES.has(word.toLowerCase());
}

/** Pairs of a letter and its Latin spelling. */
const LATIN_LETTERS = new Map(
  `аa бb вv гg дd еe жzh зz иi кk лl мm нn оo пp рr сs тt уu фf хkh цts чch шsh щshch ъ ыy ь эe юyu яya
  αa βv γg δd εe ζz ηi θth ιi κk λl μm νn ξx οo πp ρr σs ςs τt υy φf χch ψps ωo`
    .split(/\s+/)
    .map((pair) => [pair[0], pair.slice(1)]),
);

/** A word in small letters and without accents, with Cyrillic and Greek in Latin letters. */
export function romanised(word: string): string {
  const plain = word
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
  return plain.replaceAll('ου', 'ou').replace(/[а-яα-ω]/g, (letter) => LATIN_LETTERS.get(letter) ?? letter);
}
