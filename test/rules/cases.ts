import type { Random } from '../../src/math/random.js';
import { dayOf, isoDay, type Maker, type Row } from './support.js';

/** A simulated table, the rules that it was made by, and a check of them that owes nothing to the product. */
export interface Case {
  readonly name: string;
  readonly make: Maker;
  readonly rules: readonly (string | RegExp)[];
  readonly holds: (row: Row) => boolean;
  /** The column that gets typing errors. */
  readonly breached: string;
  /** Conditions, each list with a check. */
  readonly wheres: readonly (readonly [readonly string[], (row: Row) => boolean])[];
  readonly impossible?: readonly string[];
  /** Set where empty cells carry meaning, so that holes cannot be punched at random. */
  readonly hasBlanks?: boolean;
}

const amount = (random: Random, typical: number) => Math.round(100 * typical * Math.exp(0.7 * random.normal())) / 100;
const isNear = (a: number | string, b: number, step: number) => Math.abs(Number(a) - b) <= step / 2 + 1e-9;
const pick = <Item>(random: Random, items: readonly Item[]) => items[random.integer(items.length)];
const CITIES = {
  Lyon: 'FR',
  Paris: 'FR',
  Nice: 'FR',
  Bonn: 'DE',
  Kiel: 'DE',
  Ulm: 'DE',
  Lima: 'PE',
  Cusco: 'PE',
  Quito: 'EC',
};
const CONTINENTS: Row = { FR: 'Europe', DE: 'Europe', PE: 'America', EC: 'America' };
const DEGREES = ['none', 'school', 'college', 'master', 'doctor'];
const stamp = (seconds: number) => new Date(seconds * 1000).toISOString().slice(0, 16).replace('T', ' ');
const hoursOf = (text: string) => Date.parse(`${text}Z`) / 3_600_000;
const bandOf = (bmi: number) => (bmi < 18.5 ? 'under' : bmi < 25 ? 'normal' : bmi < 30 ? 'over' : 'obese');
const sumOf = (row: Row, names: readonly string[]) => names.reduce((total, name) => total + Number(row[name]), 0);
const ITEMS = Array.from({ length: 9 }, (_, i) => `q${i + 1}`);

export const CASES: readonly Case[] = [
  {
    name: 'a total',
    make(random) {
      const [a, b, c] = [amount(random, 50), amount(random, 200), random.uniform() < 0.7 ? 0 : amount(random, 20)];
      return {
        a: a.toFixed(2),
        total: (a + b + c).toFixed(2),
        b: b.toFixed(2),
        c: c.toFixed(2),
        other: amount(random, 9),
      };
    },
    rules: ['total = a + b + c'],
    holds: (row) => isNear(row.total, sumOf(row, ['a', 'b', 'c']), 0.01),
    breached: 'total',
    wheres: [
      [['total<=120'], (row) => +row.total <= 120 && +row.a >= 0 && +row.b >= 0 && +row.c >= 0],
      [['total=300..301', 'a>100'], (row) => +row.total >= 300 && +row.total <= 301 && +row.a > 100 && +row.b >= 0],
    ],
    impossible: ['total<=100', 'a>=101'],
  },
  {
    name: 'an invoice',
    make(random) {
      const [quantity, price] = [1 + random.integer(12), amount(random, 300)];
      const net = quantity * price;
      const tax = Math.round(net * 19) / 100;
      return {
        quantity,
        price: price.toFixed(2),
        net: net.toFixed(2),
        tax: tax.toFixed(2),
        gross: (net + tax).toFixed(2),
      };
    },
    rules: ['gross = net + tax', 'tax = 0.19 * net', 'net = quantity * price'],
    holds: (row) =>
      isNear(row.net, +row.quantity * +row.price, 0.01) &&
      isNear(row.tax, 0.19 * +row.net, 0.01) &&
      isNear(row.gross, +row.net + +row.tax, 0.01),
    breached: 'gross',
    wheres: [
      [['gross=2000..2200', 'quantity>=3'], (row) => +row.gross >= 2000 && +row.gross <= 2200 && +row.quantity >= 3],
    ],
  },
  {
    name: 'a sum and a difference of the same two columns',
    make(random) {
      const [exports, imports] = [amount(random, 500), amount(random, 400)];
      return { exports, imports, trade: (exports + imports).toFixed(2), balance: (exports - imports).toFixed(2) };
    },
    rules: ['trade = exports + imports', 'exports = imports + balance'],
    holds: (row) =>
      isNear(row.trade, +row.exports + +row.imports, 0.01) && isNear(row.balance, +row.exports - +row.imports, 0.01),
    breached: 'trade',
    wheres: [[['balance<0', 'trade>1500'], (row) => +row.balance < 0 && +row.trade > 1500 && +row.exports >= 0]],
  },
  {
    name: 'a rounded ratio',
    make(random) {
      const area = 30 + random.integer(150);
      const price = Math.round(area * amount(random, 3000));
      return { area, price, perMetre: (price / area).toFixed(1) };
    },
    rules: ['perMetre = price / area'],
    holds: (row) => isNear(row.perMetre, +row.price / +row.area, 0.1),
    breached: 'perMetre',
    wheres: [[['perMetre>9000'], (row) => +row.perMetre > 9000 && +row.area >= 30]],
  },
  {
    name: 'body mass and its bands',
    make(random) {
      const height = Math.round(170 + 9 * random.normal());
      const weight = ((25 + 4.5 * random.normal()) * (height / 100) ** 2).toFixed(1);
      const bmi = (+weight / (height / 100) ** 2).toFixed(1);
      return { height, weight, bmi, band: bandOf(+bmi) };
    },
    rules: ['bmi = 10000 * weight / height / height', 'band is bmi cut at 18.5, 25, 30'],
    holds: (row) => isNear(row.bmi, +row.weight / (+row.height / 100) ** 2, 0.1) && row.band === bandOf(+row.bmi),
    breached: 'band',
    wheres: [[['band=obese', 'weight<90'], (row) => row.band === 'obese' && +row.weight < 90]],
    impossible: ['band=obese', 'bmi<28'],
  },
  {
    name: 'a questionnaire and a mean',
    make(random) {
      const level = 3 * random.uniform();
      const items = ITEMS.map(() => Math.max(0, Math.min(3, Math.round(level + random.normal()))));
      const [x, y, z] = [0, 0, 0].map(() => random.integer(101));
      const score = items.reduce((a, b) => a + b);
      return {
        ...Object.fromEntries(ITEMS.map((name, i) => [name, items[i]])),
        score,
        x,
        y,
        z,
        mean: ((x + y + z) / 3).toFixed(2),
      };
    },
    rules: [`score = ${ITEMS.join(' + ')}`, 'mean = (x + y + z) / 3'],
    holds: (row) => +row.score === sumOf(row, ITEMS) && isNear(row.mean, sumOf(row, ['x', 'y', 'z']) / 3, 0.01),
    breached: 'score',
    wheres: [[['score>=25'], (row) => +row.score >= 25 && ITEMS.every((name) => +row[name] <= 3)]],
  },
  {
    name: 'a chain of look-ups and twins',
    make(random) {
      const [city, country] = pick(random, Object.entries(CITIES));
      const degree = random.integer(5);
      return {
        continent: CONTINENTS[country],
        city,
        country,
        years: 4 * degree + 3,
        degree: DEGREES[degree],
        x: amount(random, 5),
      };
    },
    rules: ['degree and years determine each other', 'country determines continent', 'city determines country'],
    holds: (row) =>
      (CITIES as Row)[row.city] === row.country &&
      CONTINENTS[row.country] === row.continent &&
      DEGREES[(+row.years - 3) / 4] === row.degree,
    breached: 'country',
    wheres: [[['continent=America', 'years>=15'], (row) => row.continent === 'America' && +row.years >= 15]],
    impossible: ['continent=America', 'city=Lyon'],
  },
  {
    name: 'three ordered dates',
    make(random) {
      const ordered = 18_000 + random.integer(1500);
      const shipped = ordered + random.integer(5);
      return { ordered: isoDay(ordered), shipped: isoDay(shipped), paid: isoDay(shipped + 1 + random.integer(40)) };
    },
    rules: ['ordered <= shipped <= ordered + 4', 'shipped < paid'],
    holds: (row) => row.ordered <= row.shipped && row.shipped < row.paid,
    breached: 'shipped',
    wheres: [
      [['paid<2020-01-01', 'ordered>=2019-10-01'], (row) => row.paid < '2020-01-01' && row.ordered >= '2019-10-01'],
    ],
    impossible: ['paid<2020-01-01', 'ordered>=2020-02-01'],
  },
  {
    name: 'a stay in days and a shift in hours',
    make(random) {
      const [admitted, days] = [18_000 + random.integer(1500), 1 + random.integer(30)];
      const [start, minutes] = [1.6e9 + 20 + 60 * random.integer(500_000), 60 + random.integer(600)];
      const hours = (minutes / 60).toFixed(2);
      return {
        admitted: isoDay(admitted),
        left: isoDay(admitted + days),
        days,
        start: stamp(start),
        end: stamp(start + 60 * minutes),
        hours,
      };
    },
    rules: ['left = admitted + days', 'hours = 24 * (end - start)', 'start < end'],
    holds: (row) =>
      dayOf(row.left) - dayOf(row.admitted) === +row.days &&
      isNear(row.hours, hoursOf(row.end) - hoursOf(row.start), 0.01),
    breached: 'days',
    wheres: [[['days>25', 'left<2020-01-01'], (row) => +row.days > 25 && row.left < '2020-01-01']],
  },
  {
    name: 'the parts of a date',
    make(random) {
      const date = isoDay(18_000 + random.integer(1500));
      return { date, year: date.slice(0, 4), quarter: `Q${Math.ceil(+date.slice(5, 7) / 3)}`, x: amount(random, 5) };
    },
    rules: ['the year of date determines year', 'the month of date determines quarter'],
    holds: (row) => row.date.startsWith(row.year) && row.quarter === `Q${Math.ceil(+row.date.slice(5, 7) / 3)}`,
    breached: 'quarter',
    wheres: [[['quarter=Q2', 'year=2021'], (row) => row.quarter === 'Q2' && row.year === '2021']],
  },
  {
    name: 'cells that are empty for a reason',
    make(random) {
      const [loans, age] = [random.integer(4), 5 + random.integer(70)];
      const status = pick(random, ['open', 'open', 'won', 'lost', 'void']);
      const closed = status === 'open' ? '' : isoDay(18_000 + random.integer(900));
      return {
        loans,
        debt: loans === 0 ? '' : amount(random, 900),
        status,
        closed,
        age,
        wage: age < 16 ? '' : amount(random, 20),
      };
    },
    rules: [
      'debt is empty exactly when loans is 0',
      'closed is empty exactly when status is open',
      'wage is empty exactly when age is below 16',
    ],
    holds: (row) =>
      (row.debt === '') === (row.loans === '0') &&
      (row.closed === '') === (row.status === 'open') &&
      (row.wage === '') === +row.age < 16,
    breached: 'debt',
    wheres: [
      [['debt is missing', 'wage>20'], (row) => row.loans === '0' && +row.wage > 20],
      [['status!=open'], (row) => row.closed !== ''],
    ],
    impossible: ['loans=0', 'debt>100'],
    hasBlanks: true,
  },
  {
    name: 'formulas with empty cells',
    make(random) {
      const [pay, bonus] = [amount(random, 3000), random.uniform() < 0.4 ? 0 : amount(random, 300)];
      const [cost, visits] = [amount(random, 100), random.integer(9)];
      const each = visits === 0 ? '' : (cost / visits).toFixed(2);
      return {
        pay: pay.toFixed(2),
        bonus: bonus === 0 ? '' : bonus.toFixed(2),
        total: (pay + bonus).toFixed(2),
        cost: cost.toFixed(2),
        visits,
        each,
      };
    },
    rules: [
      'total = pay + bonus, counting empty cells as 0',
      'each = cost / visits, and empty where that is undefined',
    ],
    holds: (row) =>
      isNear(row.total, +row.pay + +row.bonus, 0.01) &&
      (row.visits === '0' ? row.each === '' : row.each !== '' && isNear(row.each, +row.cost / +row.visits, 0.01)),
    breached: 'total',
    wheres: [
      [['each is missing'], (row) => row.visits === '0'],
      [['each>50', 'bonus is missing'], (row) => +row.each > 50 && row.bonus === ''],
    ],
    hasBlanks: true,
  },
];
