import { allLocales } from '@faker-js/faker';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { describeTable } from '../../src/model/understand.js';
import { isInventedSurname, isStandInGivenName, NAME_PARTS } from '../../src/schema/details/invented-names.js';
import { isStandIn, standInFor } from '../../src/schema/details/stand-ins.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { learnPseudonyms } from '../../src/schema/pseudonyms.js';
import { type Cell, Table } from '../../src/table/table.js';
import { tableOf, times } from './support.js';

const ROWS = 360;

/** Each list of labels is repeated down its column, beside a number that makes every row a different person's. */
function repeated(columns: Record<string, readonly string[]>): Table {
  const cells = Object.entries(columns).map(([name, labels]) => [
    name,
    times(ROWS, (row) => labels[row % labels.length]),
  ]);
  return tableOf({ ...Object.fromEntries(cells), weight: times(ROWS, (row) => `${row}.5`) });
}

async function replace(table: Table, released?: string[]) {
  const schema = { ...(await inferSchema(table, { schema: { entity: null } })), public: released };
  const pseudonyms = await learnPseudonyms(table, schema);
  return { schema, pseudonyms, replaced: pseudonyms.apply(table) };
}

const distinct = (cells: readonly Cell[]) => [...new Set(cells)];

describe('details inside labels', () => {
  // Brackets mark what must go. Everything else must stay.
  it.each<[string, string]>([
    ['doctor', 'Dr. [Okonjo]|Dr. [Lindqvist]'],
    [
      'x',
      'Dr [Okonjo]|Prof. Dr. med. [Anke] [Zielinski]|Dr. [J]. [van der Merwe]|DR. [MBEKI]|dr. [okafor]|Mrs [Green]',
    ],
    ['x', '[Priya] [Raghunathan], MD|[Tom] [Achterberg], RN|none'],
    ['Behandler', '[Wojciech] [Brzezinski]|[Thandiwe] [Mahlangu]'],
    ['x', '[Wojciech] [Brzezinski]|[Thandiwe] [Mahlangu]'],
    ['x', '[SMITH], [JOHN]|[GARCIA], [MARIA]|[OKONJO], [ADA]|Unassigned'],
    ['x', '[Anna]|[Clara]|[David]|[Felix]'],
    ['surgeon', '[Okonjo]|[Lindqvist]|[Brown]|[Achterberg]|unknown'],
    [
      'doctor_name',
      times(9, (i) => `[${'Anna Ben Clara David Emma Felix Grace Henry Iris'.split(' ')[i]}] [Smith]`).join('|'),
    ],
    ['created_by', '[akowalski]|[jsmith]|[mgarcia]|system'],
    ['x', '[anna].[smith]|[peter].[jones]'],
    ['x', '[Иванов] [Сергей]|[Петрова] [Анна]'],
    ['x', '[王]医生|[李明]医生'],
    ['memo', 'ok|PAID BY [JOHN] [SMITH]|[peter] [jones] called|PAID IN FULL'],
    ['x', '\\\\fs\\[mwisniewska]\\a.doc|\\\\fs\\users$\\[bob]|\\\\fs\\scans\\b.pdf|/data/[akowalski]/c.csv'],
    ['担当', '[佐藤]|[鈴木]|[高橋]'],
    ['x', '[王伟]|[李娜]|[张秀英]|[刘洋]'],
    ['x', 'د. [أحمد] [الخطيب]|د. [سارة] [حداد]'],
    ['note', 'ok|no show|call [07911 123456]|cc [q.vantongeren@clinic.example]|ring [(212) 555-7788] first'],
    ['note', 'ok|paid|seen by [Maria] [Kowalski]|ask [Olivia]|see Dr. [Okonjo] today|Call [Peter] [Jones]'],
    ['x', 'ok|paid|请打电话[13812345678]|[+49 171 2345678]|Rückruf [0171/2345678]'],
    ['x', 'cash|acct [12345678]|to [DE89 3704 0044 0532 0130 00]|card [4111 1111 1111 1111]|refund to [73920184]'],
    ['x', 'none|[linkedin.com/in/akowalski]|see [https://akowalski.example/cv]|[https://uni.example/~akowalski]'],
    [
      'x',
      '/home/[akowalski]/a.csv|/srv/b.csv|/Users/[bob]/c|C:\\Users\\[Ann Lee]\\d|\\\\srv\\home\\[mwis]\\e|CORP\\[jdoe]',
    ],
    ['dose', `${times(30, (i) => `${i}.5`).join('|')}|ask Dr. [Okonjo]|<5|call [07911 123456]`],
    ['seen', `${times(28, (i) => `2024-03-${String(i + 1).padStart(2, '0')}`).join('|')}|ask Dr. [Okonjo]`],
  ])('are replaced in %s: %s', async (name, marked) => {
    const labels = marked.split('|');
    const table = repeated({ [name]: labels.map((label) => label.replace(/[[\]]/g, '')) });
    const { schema, pseudonyms, replaced } = await replace(table);
    const cells = replaced.cells(name).slice(0, labels.length);
    const outlines = labels.map((label, index) => {
      const pieces = label.split(/\[.*?\]/).map((piece) => piece.replace(/[\\.()+$]/g, '\\$&'));
      const standIns = new RegExp(`^${pieces.join('(.+?)')}$`).exec(cells[index] ?? '')?.slice(1);
      return standIns?.every((text) => isStandIn(text) || isStandInGivenName(text)) ? label : cells[index];
    });
    expect(outlines).toEqual(labels);
    expect([distinct(cells).length, pseudonyms.columns]).toEqual([labels.length, [name]]);
    expect(pseudonyms.apply(replaced)).toBe(replaced);
    expect((await learnPseudonyms(replaced, schema)).columns).toEqual([]);
  });

  it.each<[string, string]>([
    ['x', times(25, (i) => `Ward ${String.fromCharCode(65 + i)}`).join('|')],
    ['x', 'San Diego|Santa Clara|Virginia Beach|Los Angeles|Ann Arbor|Boston|El Paso'],
    ['x', 'Sierra Leone|Costa Rica|Sri Lanka|Burkina Faso|Hong Kong'],
    ['x', 'Austin|Dallas|Houston|Charlotte|Orlando'],
    ['x', 'White|Black|Asian|Other'],
    ['x', 'Brown|Green|Gray|Rose'],
    ['x', 'April|May|June|August'],
    ['x', 'George Mason University|Sarah Lawrence College|Johns Hopkins Hospital'],
    ['x', 'Aston Villa|Real Madrid|Manchester United|West Ham|Crystal Palace'],
    ['x', 'Alfa Romeo|Aston Martin|Land Rover|Mercedes Benz'],
    ['x', 'Coca Cola|Dr Pepper|Sprite|Mountain Dew'],
    ['x', 'Heart Failure|Hodgkin Lymphoma|Parkinson Disease|Multiple Sclerosis|MS relapse|MR angiography'],
    ['x', 'Very Good|Good|Fair|Poor|Strongly Agree'],
    ['x', 'Mr|Mrs|Miss|Dr|Prof-specialty|near miss reported|Nurse Practitioner'],
    ['x', 'Sales Executive|Research Scientist|Human Resources|Life Sciences'],
    ['x', 'Credit Card|Bank Transfer|Cash On Delivery|Apple Pay'],
    ['x', 'Upper West Side|East Harlem|Murray Hill|Crown Heights|Clinton Hill'],
    ['x', '北京市|上海市|黄山市|高血压|金融业'],
    ['x', 'from 10000-19999|over 1000000|up to 1 500 000|season 2019-2020|since 2024-03-05|SKU-12345678|0.25-0.50 mg'],
    ['x', 'https://www.google.com/|https://shop.example/cart|/usr/bin/env|and/or'],
    ['satisfaction_with_manager', 'Satisfied|Dissatisfied|Neutral'],
    ['sees_doctor', 'Never|Sometimes|Often|Weekly'],
    ['member', 'Gold|Silver|Bronze|Basic'],
    ['x', 'alta demanda|sehr gut|ROSE GARDEN SET|long term care'],
    ['brand', 'Calvin Klein|Ralph Lauren|Hugo Boss'],
    ['doctor', 'Cardiology|General Practitioner|Surgeon|None'],
    ['manager', 'Yes|No|Unknown'],
    ['teacher', 'Good|Excellent|Average|Poor'],
    ['provider', 'Aetna|Cigna|Medicare|Blue Cross'],
    ['paid_by', 'cash|card|cheque|transfer'],
    ['customer', 'New|Returning|Corporate'],
  ])('are not seen in %s: %s', async (name, labels) => {
    const table = repeated({ [name]: labels.split('|') });
    expect(distinct((await replace(table)).replaced.cells(name))).toEqual(labels.split('|'));
  });
});

describe('pseudonyms', () => {
  const SURNAMES = ['Achterberg', 'Brzezinski', 'Lindqvist', 'Mahlangu', 'Okonjo', 'Zielinski'];
  const doctors = SURNAMES.map((name) => `Dr. ${name}`);

  it('are the same in every column', async () => {
    const notes = SURNAMES.map((name) => `ask ${name} first`);
    const { replaced } = await replace(repeated({ doctor: doctors, x: SURNAMES, y: notes }));
    const names = replaced.cells('x');
    expect(distinct(names).filter((name) => isStandIn(name ?? ''))).toHaveLength(6);
    expect(replaced.cells('doctor')).toEqual(names.map((name) => `Dr. ${name}`));
    expect(replaced.cells('y')).toEqual(names.map((name) => `ask ${name} first`));
  });

  it('do not depend on the order of rows, and do not follow from the names alone', async () => {
    const table = repeated({ doctor: doctors });
    const { replaced } = await replace(table);
    const order = new Random(1).choose(ROWS);
    expect((await replace(table.take(order))).replaced.cells('doctor')).toEqual(replaced.take(order).cells('doctor'));
    const others = await Promise.all(times(8, (i) => replace(repeated({ doctor: doctors, site: [`s${i}`] }))));
    expect(distinct(others.map((other) => other.replaced.cells('doctor')[0])).length).toBeGreaterThan(2);
  });

  it('cover details that only another table has', async () => {
    const { pseudonyms, replaced } = await replace(repeated({ doctor: doctors, note: ['ok', 'paid'] }));
    const other = pseudonyms.apply(repeated({ doctor: [...doctors, 'Dr. Vantongeren'], note: ['mail a@b.example'] }));
    const names = distinct(other.cells('doctor'));
    expect(names.slice(0, 6)).toEqual(distinct(replaced.cells('doctor')));
    expect([isStandIn(names[6]?.slice(4) ?? ''), other.cells('note')[0]]).toEqual([true, 'mail user001@example.org']);
  });

  it('read as a given name of the same sex and a surname', async () => {
    const { replaced } = await replace(repeated({ doctor: ['Dr. Olivia Okonjo', 'Lindqvist, Peter'] }));
    const [[, olivia, okonjo], [lindqvist, peter]] = replaced.cells('doctor').map((cell) => cell?.split(/,? /) ?? []);
    expect([NAME_PARTS.latin.female.includes(olivia), NAME_PARTS.latin.male.includes(peter)]).toEqual([true, true]);
    expect([okonjo, lindqvist].every(isInventedSurname)).toBe(true);
  });

  it('replace real names that look like stand-ins, and give those to nobody else', async () => {
    const lookalike = standInFor('name', 'Ann', 0);
    const real = [...doctors, `Dr. ${lookalike}`, `Dr. ${NAME_PARTS.latin.female[11]} Smith`, 'Dr. Olivia Jones'];
    const { replaced, pseudonyms } = await replace(repeated({ doctor: real }));
    expect(distinct(replaced.cells('doctor'))).toHaveLength(real.length);
    expect(replaced.cells('doctor').join()).not.toMatch(new RegExp(`${lookalike}|${NAME_PARTS.latin.female[11]}`));
    expect(pseudonyms.apply(replaced)).toBe(replaced);
  });

  it('have surnames that no list of names or places has', () => {
    const wordsIn = (list: unknown): string[] =>
      typeof list === 'string' ? [list] : Object.values(list ?? {}).flatMap(wordsIn);
    const listed = Object.values(allLocales).flatMap(({ person, location }) => wordsIn([person, location]));
    expect(listed.filter(isInventedSurname)).toEqual([]);
  });

  it('leave public columns alone', async () => {
    const table = repeated({ doctor: doctors });
    expect((await replace(table, ['doctor'])).replaced).toBe(table);
  });

  it.each(['Ann', 'Анна', '王', '김', 'さくら', 'سارة'])('never run out or collide, in the script of %s', (name) => {
    const names = times(5000, (index) => standInFor('name', name, index));
    expect(distinct(names.filter((one) => isStandIn(one ?? '')))).toHaveLength(5000);
  });
});

it('gives the ids of staff stand-ins, and leaves those of things', async () => {
  const table = repeated({ doctor_id: ['D4100', 'D4107', 'none'], store_id: ['S1', 'S2'] });
  const { pseudonyms, replaced } = await replace(table);
  expect(distinct(replaced.cells('doctor_id')).sort()).toEqual(['none', 'user001', 'user002']);
  expect(replaced.cells('store_id')).toEqual(table.cells('store_id'));
  expect(pseudonyms.apply(replaced).cells('doctor_id')).toEqual(replaced.cells('doctor_id'));
});

describe('numbers of staff', () => {
  const twelve = times(12, (nurse) => String(nurse + 1));

  it.each<[string, string[]]>([
    ['doctor_id', ['1', '2', '3']],
    ['nurse_no', ['48213', '51007', '60392']],
    ['nurse_no', twelve],
    ['ProviderCode', ['0042', '0107', '0213']],
    ['surgeon', ['4101.0', '4102.0', '4117.0']],
    ['approved_by', ['731', '904', '118']],
    ['SalesRepNo', ['1165', '1178', '1191']],
    ['operator', ['1041', '1058', '2210']],
    ['provider_npi', ['1234567893', '1598765431']],
    ['num_medecin', ['77012', '77388', '77941']],
    ['agent_number', ['999001', '412377', '805163']],
  ])('are replaced one for one in %s', async (name, ids) => {
    const table = repeated({ [name]: ids });
    const { replaced } = await replace(table);
    const standIns = distinct(replaced.cells(name));
    expect(standIns).toHaveLength(ids.length);
    for (const standIn of standIns) expect(standIn).toMatch(/^999\d{3}(?:\.0)?$/);
    expect(standIns.filter((standIn) => ids.includes(standIn))).toEqual([]);
    // A fit on part of the rows meets the stand-ins again, and must not renumber them.
    expect((await replace(replaced)).pseudonyms.columns).toEqual([]);
  });

  it.each<[string, string[]]>([
    ['nurse_number', twelve],
    ['number_of_nurses', ['112', '348', '207']],
    ['surgeon', ['150', '400', '875']],
    ['rep_no', ['1', '2', '3']],
    ['staff_number', ['7', '43', '218', '1204']],
    ['GP', ['151', '158', '162']],
    ['employees', ['112', '348', '207']],
    ['medicaid', ['1', '2', '3']],
    ['ward_no', ['4101', '4102', '4117']],
  ])('are not seen in %s', async (name, numbers) => {
    const { schema, pseudonyms } = await replace(repeated({ [name]: numbers }));
    expect([schema.columns[0].kind, pseudonyms.columns]).toEqual(['integer', []]);
  });

  it('keep a decimal type, with room for the stand-ins', async () => {
    const [ids, weights] = repeated({ doctor_id: ['41.0', '41.0', '57.0'] }).columns;
    const real = new Table([{ ...ids, storage: { type: 'decimal', precision: 3, scale: 1 } }, weights]);
    const { table, schema } = await describeTable(real, {});
    expect(table.cells('doctor_id').slice(0, 3)).toEqual(['999001.0', '999001.0', '999002.0']);
    expect(schema.columns[0].storage).toEqual({ type: 'decimal', precision: 9, scale: 1 });
  });

  it('widen a small integer type, and leave the zero that stands for nobody', async () => {
    const [ids, weights] = repeated({ doctor_id: ['0', '7', '7', '12'] }).columns;
    const real = new Table([{ ...ids, storage: { type: 'integer', bits: 8 } }, weights]);
    const { table, schema } = await describeTable(real, {});
    expect(table.cells('doctor_id').slice(0, 4)).toEqual(['0', '999001', '999001', '999002']);
    expect(schema.columns[0].storage).toEqual({ type: 'integer', bits: 32 });
  });
});
