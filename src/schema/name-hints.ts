/** `_` is an optional space. Words are matched whole, but those in scripts that are written without spaces match anywhere. */
function words(list: string): string {
  const all = list.trim().split(/\s+/);
  const isUnspaced = (word: string) => /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u.test(word);
  const spaced = all.filter((word) => !isUnspaced(word)).join('|');
  return `(?:${[`(?<= )(?:${spaced})(?= )`, ...all.filter(isUnspaced)].join('|')})`;
}

/** The people that a table is about. */
const SUBJECTS = `patient pat pt customer cust client user member person individual subject subj participant respondent
  employee emp student pupil player applicant borrower beneficiary claimant policy_holder card_holder holder insured
  donor guest visitor passenger resident citizen candidate subscriber buyer account acct household child mother kunde
  kunden mitarbeiter personal cliente paciente usuario utente paziente utilisateur klant`;
const SUBJECTS_ELSEWHERE = `пациент\\S* клиент\\S* сотрудник\\S* 患者 病人 客户 顧客 用户 会员 会員 员工 社員 学生 환자 고객 회원`;
/** Jobs that only a person has. */
const ROLES = `doctor physician surgeon nurse clinician therapist dentist midwife gp consultant radiologist an(?:ae|e)sthetist
  pharmacist prescriber manager supervisor salesperson rep teacher instructor tutor coach advis[eo]r reviewer approver assignee
  interviewer technician clerk cashier case_worker \\S*arzt \\S*arztin behandler pfleger betreuer (?:sach)?bearbeiter berater lehrer medecin
  infirmiere? medic[oa] enfermer[oa] dottore arts lekarz lakare hekim врач доктор γιατρος الطبيب طبيب רופא 医生 醫生 医师 医師 担当 의사 담당`;
const STAFF = `employee emp staff worker agent seller provider operator mitarbeiter personal empleado employe dipendente
  funcionario medewerker сотрудник\\S* 员工 社員 직원`;
/** Other people that a table names. Some of these can be firms or things too. */
const OTHERS = `${ROLES} provider agent author owner driver captain lead worker guardian spouse father parent kin recipient
  sender payee by`;
const GOODS =
  'product item article sku brand make model drink beverage artikel produkt produit producto 产品 商品 товар\\S*';
const THINGS = `${GOODS} company firm employer organi[sz]ation org business vendor supplier
  merchant store shop branch team franch\\S* club league park school college university hospital clinic ward site
  department dept city town county district state province region country nationality place location station airport
  neighbou?rhood borough suburb category type class group drug medication diagnosis disease procedure test course file host event
  campaign project plan title job occupation role position special\\S*ty industry sector condition diag dx reason cause route colou?r
  species breed month day zip order invoice 公司 会社 城市 部门 город`;
const CODE_WORDS = `id no ref code key case claim visit sample batch lot ticket record report scan image img photo doc document data
  export upload home room bed unit line zone area level grade stage step part page session trans transaction payment contract
  policy study trial other https? www example return refund receipt shipment parcel device sensor machine serial
  asset specimen encounter admission episode result request booking reservation release version build output input temp archive backup`;
const ID_ENDINGS = 'id|ids|uuid|guid|no|nr|nbr|num|number|nummer|numero|key|ref|identifier|hash';
const OF_SUBJECT = `(?:${SUBJECTS.trim().split(/\s+/).join('|')})`;

const SOMEONE = words(`${SUBJECTS} ${SUBJECTS_ELSEWHERE} ${OTHERS} contact`);
const NAME = words('name names nm nom nombre nome naam navn namn имя όνομα ονομα اسم الاسم שם नाम 名 이름 ชื่อ');

const HINTS = {
  /** Names each row, or something that rows refer to. */
  id: `${words('id uuid guid identifier ид 编号 編號 番号 번호')}|(?<=\\S) (?:${ID_ENDINGS}) $|^ (?:no|nr|key|номер) |\\Snummer $`,
  bareId: '^ (?:id|pid|uid|eid|seqn|usubjid) $',
  rowNumber: '^ (?:|no|nr|row|rownames?|row (?:no|num|number|id)|idx|unnamed 0|s no|serial|序号) $',
  /** Says `id` or the like in so many words, unlike `number`, `key` or `credit_card`. */
  plainId: words(
    `id ids uuid guid identifier ${OF_SUBJECT}id mrn ssn nhs passport zip\\S* post\\S* plz fips ид 编号 編號 番号 번호`,
  ),
  /** A row's position, as programs write it. */
  rowPosition: '^ (?:|x|no|nr|row|rownames?|row (?:no|num|number|id|index)|idx|index|unnamed 0|s no|序号) $',
  subjectId:
    ` ${OF_SUBJECT}s? ?(?:${ID_ENDINGS}|code) | (?:id|no|num|numero|cod|codigo)(?: d[eiou]l?)? ${OF_SUBJECT} |` +
    `${words(SUBJECTS_ELSEWHERE)}.*(?:id|号|號|번호)|(?:id|номер|код) ${words(SUBJECTS_ELSEWHERE)}|` +
    words('mrn usubjid subjid medical_record 病历号 住院号'),
  subject: `^ ${words(`${SUBJECTS} ${SUBJECTS_ELSEWHERE}`)} $`,
  /** Numbers that identify a person even when they repeat. */
  document: words(`ssn sin nino nhs social_security passport national_id tax_id iban card_(?:no|number|num) credit_card
    licen[cs]e_(?:no|number|plate) cpf dni bsn aadhaar imei mac_address снилс паспорт\\S* инн 身份证 주민등록번호`),
  /** The end of the name says that its numbers are labels. */
  code: `${words('code cd type kind class category cat group status region channel cluster zone typ тип код id key 类型 代码 コード')} ?$`,
  codeList: words(
    'zip_code zip post_code postal plz fips icd\\S* cpt drg diag diagnosis dx naics sku индекс 邮编 郵便番号',
  ),
  /** It counts or measures what the rest of the name says, as in `number_of_codes` or `age_at_diagnosis`. */
  count: `${words('count of per age days years? months time at since total score')}|^ (?:n|num|number|nb) \\S`,
  measure: words(`count total sum amount amt price cost balance salary income revenue sales value weight population size
    bytes time timestamp ts epoch at date duration score rate days age year of per`),
  /** What it names is not a person. */
  thing: words(THINGS),
  goods: words(GOODS),
  /** A word that is common in codes, paths and labels, and is nobody's name. */
  ordinary: `^ ${words(`(?:${[SUBJECTS, OTHERS, THINGS, CODE_WORDS].join(' ').trim().split(/\s+/).join('|')})s?`)} $`,
  /** The column names people by their job. */
  role: `${words(ROLES)}(?: d+)? $`,
  /** That and no more, unlike `trust_in_doctor`. */
  bareRole: `^ (?:\\S+(?:ing|ed|ary|nder) |line |lead |head |account |case )?${words(ROLES)}(?: \\d+)? $`,
  /** Numbers such people, unlike `nurse_number`, which may count them. */
  roleNumber: `${words(ROLES)} (?:no|nr|code) $`,
  /** Numbers that only staff are given. */
  staffNumber: words('npi badge'),
  /** It is about the people whose rows these are. */
  ofSubject: words(`${SUBJECTS} ${SUBJECTS_ELSEWHERE}`),
  other: words(OTHERS),
  someone: `${SOMEONE} $`,
  name: NAME,
  bareName: `^ ${NAME} $`,
  someonesName: `${SOMEONE}(?: s)? ?${NAME}|${NAME}(?: of| d[eiou]l?)? ${SOMEONE}`,
  fullName: words(`full_name ${OF_SUBJECT}name nombre_completo nom_complet фио 姓名 氏名 名前 성명`),
  firstName: `${words(`first_name f_name given_name name_first name_given middle_name forename nick_name vorname prenom
    voornaam imie отчество`)}|^ 名 $`,
  lastName: `${words(`last_name l_name name_last surname family_name maiden_name nachname familienname apellidos? cognome
    sobrenome achternaam nazwisko фамилия επωνυμο`)}|^ 姓 $`,
  userName: words('user_name login screen_name handle benutzername логин 用户名'),
  phone:
    words(`phone telephone phone_(?:no|number) mobile cell_phone cell tel fax msisdn telefon\\S* handy portable celular
    movil телефон\\S* τηλεφωνο هاتف الهاتف טלפון 电话 電話 手机 携帯 전화 휴대폰 โทร`),
  address:
    words(`address addr street adresse anschrift strasse straße direccion domicilio endereco indirizzo adres адрес
    улица διευθυνση عنوان العنوان כתובת 地址 住址 住所 주소 ที่อยู่`),
  notes: words(`notes? comments? remarks? description text message feedback review narrative summary memo bemerkung\\S*
    kommentar commentaires? comentarios? комментарии 备注 備考 메모`),
  date: words('date dt day datum fecha data dob dos born \\S*date \\S*datum yymmdd ddmmyy mmddyy дата 日期 日付 날짜'),
  /** Says when a row happened, or which of a person's rows it is. */
  sequence:
    words(`time t timestamp ts date year yr season quarter month week day hour minute period wave round cycle step
    visit session trial occasion seq sequence term jahr monat woche annee mois ano anno mes jaar год месяц 年 月 년`),
  birth: words('birth\\S* dob born geburt\\S* naissance nacimiento рождения 出生 生年月日 생년월일'),
  /** Describes a person. */
  trait:
    words(`salary wage income age height bmi blood ethnicity race religion marital pension gehalt lohn einkommen alter
    salaire revenu salario sueldo edad stipendio reddito зарплата возраст 工资 年龄 収入 年収 年齢 연봉 나이`),
  /** Describes a product or a place. */
  ofThing:
    words(`price cost fee rate tariff fare distance altitude elevation population area capacity \\S*preis prix precio
    prezzo preco цена 价格 单价 価格 単価 가격`),
  coordinate: words('lat latitude lon lng long longitude'),
  /** A thing that belongs to one person, and so tells of them. */
  personalThing: words('order invoice file event case visit claim policy contract'),
  reference: words('ref reference who'),
  /** Says with yes or no which sex someone has. */
  sexFlag: words('female male woman man weiblich mannlich'),
  /** People who work for whoever holds the data. */
  staff: words(`${ROLES} ${STAFF}`),
  bareStaff: `^ ${words(`${STAFF} user`)} $`,
  /** People in any role. */
  anyone: words('user person people member benutzer usuario utente utilisateur пользовател\\S* 用户'),
  /** What someone is to a record. */
  actor: words('requester requestor reporter creator editor submitter follower followee friend watcher commenter'),
  doneBy: '(?:ed|en) (?:by|to)(?: id)? $',
  /** One of a list of choices. */
  choice: words(`concept disposition source method mode level unit currency language gender sex race ethnicity priority
    severity stage format term period genre`),
  /** Stands for people without being one. */
  holding: words('account acct household'),
  /** Another row of the same table, above this one. */
  superior: words(`parent manager mgr supervisor boss reports_to referr?(?:er|ed_by) invited_by mentor reply_to previous
    predecessor vorgesetzter? chef jefe padre responsable руководитель родитель 上司 上级 親`),
  /** A number that places a row in time. */
  period: words(`year yr season quarter month week day period wave round step seq sequence cycle time timestamp ts epoch
    jahr monat woche annee mois semaine ano anno mes semana год месяц 年度 年份 연도`),
  /** When a program last touched the row. */
  bookkeeping: words('update updated modified changed edited deleted loaded geandert'),
  sex: words('sex gender geschlecht sexe sexo пол 性别 性別 성별'),
};

export type Hint = keyof typeof HINTS;

const patterns = new Map<string, RegExp>();

/** Whether a column's name, in any of the usual styles and many languages, hints at something. */
export function nameSays(name: string, hint: Hint): boolean {
  const pattern = patterns.get(hint) ?? new RegExp(HINTS[hint].replaceAll('_', ' ?'), 'u');
  patterns.set(hint, pattern);
  return pattern.test(spacedOut(name));
}

const DETAIL_WORDS = new RegExp(
  words(`first last full given family sur f l names? fname lname firstname lastname fullname surname forename e mail email
    address user username login sex gender title salutation is female male vorname nachname geschlecht anrede prenom nom
    sexe courriel nombre apellidos? sexo correo имя фамилия фио пол почта s of ${SUBJECTS}`).replaceAll('_', ' ?'),
  'gu',
);

/** Whose detail a column holds, by its name: `spouse` for `spouse_email`, and nothing for the table's own people. */
export function ownerIn(name: string): string {
  return spacedOut(name).replace(DETAIL_WORDS, '').replaceAll(' ', '');
}

/** `patientID2` becomes ` patient id 2 `. */
export function spacedOut(name: string): string {
  const spaced = name
    .slice(0, 200)
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\d)|(?<=\p{Lo})(?=[a-zA-Z])/gu, ' ')
    .replace(/#|№/g, ' no ')
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  return ` ${spaced.replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ').trim()} `;
}
