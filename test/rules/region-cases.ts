import type { Case } from './cases.js';
import { dayOf, isoDay, type Row } from './support.js';

const TRACKS = [
  [0, 1, 5],
  [1, 2, 7],
  [2, 3, 4],
  [0, 4, 6],
  [3, 5, 7],
  [1, 4, 6],
];
const distanceOf = (from: number, to: number) => 100 + 37 * Math.abs(from - to) + ((from * to) % 3) * 11;
const yearsBetween = (first: string, last: string) =>
  +last.slice(0, 4) - +first.slice(0, 4) - Number(last.slice(5) < first.slice(5));
const flagsIn = (row: Row, prefix: string) =>
  Object.keys(row).filter((name) => name.startsWith(prefix) && row[name] === '1').length;
const flags = (prefix: string, first: number, count: number, level: number) =>
  Object.fromEntries(
    Array.from({ length: count - first }, (_, i) => [`${prefix}${first + i}`, Number(level === first + i)]),
  );

/** Tables whose rules forbid regions, or tie columns by more than a sum, a product or one key. */
export const REGION_CASES: readonly Case[] = [
  {
    name: 'pairs that never occur',
    make(random) {
      const school = random.integer(6);
      return {
        school: `type ${school}`,
        track: `track ${TRACKS[school][random.integer(3)]}`,
        mark: random.normal().toFixed(3),
      };
    },
    rules: [/^never school = type \d with track /],
    holds: (row) => TRACKS[+row.school.slice(5)].includes(+row.track.slice(6)),
    breached: 'track',
    wheres: [[['track=track 7'], (row) => row.track === 'track 7']],
    impossible: ['school=type 0', 'track=track 7'],
  },
  {
    name: 'a category and a range',
    make(random) {
      const age = 5 + random.integer(60);
      const reduced = (age < 18 || age >= 50) && random.uniform() < 0.7;
      return { age, fare: reduced ? 'reduced' : 'full', spent: random.normal().toFixed(3) };
    },
    rules: ['never 17 < age < 50 with fare = reduced'],
    holds: (row) => row.fare === 'full' || +row.age < 18 || +row.age >= 50,
    breached: 'spent',
    wheres: [[['fare=reduced', 'age>=30'], (row) => +row.age >= 50]],
    impossible: ['fare=reduced', 'age=20..40'],
  },
  {
    name: 'cells that are empty in one direction',
    make(random) {
      const [age, sex] = [5 + random.integer(50), random.uniform() < 0.5 ? 'F' : 'M'];
      const credit = age < 18 || random.uniform() < 0.3 ? '' : 500 + random.integer(20_000);
      return { age, sex, credit, births: sex === 'F' && age >= 18 ? random.integer(4) : '' };
    },
    rules: [
      'never age < 18 with credit filled',
      'never age < 18 with births filled',
      'never sex = M with births filled',
    ],
    holds: (row) => (+row.age >= 18 || row.credit === '') && ((+row.age >= 18 && row.sex === 'F') || row.births === ''),
    breached: 'credit',
    wheres: [[['births is not missing'], (row) => row.births !== '']],
    impossible: ['sex=M', 'births>=1'],
    hasBlanks: true,
  },
  {
    name: 'teams that never play themselves',
    make(random) {
      const home = random.integer(12);
      return {
        home: `team ${home}`,
        away: `team ${(home + 1 + random.integer(11)) % 12}`,
        crowd: random.integer(90_000),
      };
    },
    rules: ['home never equals away'],
    holds: (row) => row.home !== row.away,
    breached: 'away',
    wheres: [[['away=team 3'], (row) => row.away === 'team 3']],
    impossible: ['home=team 1', 'away=team 1'],
  },
  {
    name: 'a look-up from two columns',
    make(random) {
      const [from, to] = [random.integer(7), random.integer(7)];
      return {
        origin: `port ${from}`,
        goal: `site ${to}`,
        miles: distanceOf(from, to),
        delay: random.normal().toFixed(3),
      };
    },
    rules: ['origin and goal determine miles'],
    holds: (row) => +row.miles === distanceOf(+row.origin.slice(5), +row.goal.slice(5)),
    breached: 'miles',
    wheres: [[['miles>=250'], (row) => +row.miles >= 250]],
  },
  {
    name: 'one-hot groups',
    make: (random) => ({
      size: random.normal().toFixed(3),
      ...flags('area', 0, 7, random.integer(7)),
      ...flags('edu', 1, 4, random.integer(4)),
    }),
    rules: ['exactly one of area0, area1, area2 and 4 more is 1', 'at most one of edu1, edu2, edu3 is 1'],
    holds: (row) => flagsIn(row, 'area') === 1 && flagsIn(row, 'edu') <= 1,
    breached: 'area2',
    wheres: [[['area3=1', 'edu1=0'], (row) => row.area3 === '1' && row.edu1 === '0']],
    impossible: ['area1=1', 'area2=1'],
  },
  {
    name: 'an age from two dates',
    make(random) {
      const seen = 13_000 + random.integer(6000);
      const born = isoDay(seen - 7000 - random.integer(22_000));
      return { born, seen: isoDay(seen), age: yearsBetween(born, isoDay(seen)) };
    },
    rules: ['age = whole years from born to seen'],
    holds: (row) => +row.age === yearsBetween(row.born, row.seen),
    breached: 'age',
    wheres: [[['age=40', 'seen>=2015-01-01'], (row) => row.age === '40' && row.seen >= '2015']],
  },
  {
    name: 'functions of one column',
    make(random) {
      const [wage, hours] = [200 + random.integer(2000), 20 + random.integer(400) / 10];
      return { wage, logWage: Math.log(wage).toFixed(5), hours, overtime: Math.max(hours - 40, 0).toFixed(1) };
    },
    rules: ['logWage = log(wage)', 'overtime = max(hours - 40, 0)'],
    holds: (row) =>
      Math.abs(Math.log(+row.wage) - +row.logWage) < 1e-5 &&
      Math.abs(Math.max(+row.hours - 40, 0) - +row.overtime) < 1e-9,
    breached: 'logWage',
    wheres: [[['logWage>7', 'overtime>=5'], (row) => +row.logWage > 7 && +row.overtime >= 5]],
  },
  {
    name: 'steps',
    make: (random) => ({ pay: 500 * (40 + random.integer(400)), price: (5 + random.integer(500) + 0.99).toFixed(2) }),
    rules: ['pay is a multiple of 500', 'price is a multiple of 1 plus 0.99'],
    holds: (row) => +row.pay % 500 === 0 && row.price.endsWith('.99'),
    breached: 'pay',
    wheres: [
      [['pay=50100..90400', 'price<300'], (row) => +row.pay >= 50_100 && +row.pay <= 90_400 && +row.price < 300],
    ],
  },
  {
    name: 'a sum of terms that are nearly always zero',
    make(random) {
      const [other, repair] = [0.03, 0.05].map((share) => (random.uniform() < share ? 1 + random.integer(90_000) : 0));
      return { speed: random.normal().toFixed(3), other, repair, total: other + repair };
    },
    rules: ['total = other + repair'],
    holds: (row) => +row.total === +row.other + +row.repair,
    breached: 'speed',
    wheres: [[['total>0'], (row) => +row.total > 0]],
  },
  {
    name: 'a zero that means never',
    make(random) {
      const built = 1900 + random.integer(110);
      return {
        built,
        renovated: random.uniform() < 0.3 ? built + random.integer(2011 - built) : 0,
        area: random.normal().toFixed(3),
      };
    },
    rules: ['built <= renovated, unless renovated is 0'],
    holds: (row) => row.renovated === '0' || +row.renovated >= +row.built,
    breached: 'area',
    wheres: [[['built>=1990'], (row) => +row.built >= 1990]],
  },
  {
    name: 'years worked since the age of 18',
    make(random) {
      const age = 18 + random.integer(45);
      return { age, worked: Math.floor((age - 17) * random.uniform() ** 0.5), pay: random.normal().toFixed(3) };
    },
    rules: ['worked + 18 <= age'],
    holds: (row) => +row.worked + 18 <= +row.age,
    breached: 'worked',
    wheres: [[['worked>=20', 'age<=45'], (row) => +row.worked >= 20 && +row.age <= 45]],
    impossible: ['worked>=20', 'age<=35'],
  },
  {
    name: 'a short gap from a timestamp to a date',
    make(random) {
      const shipped = 1.67e9 + random.integer(600 * 86_400);
      const stamp = new Date(1000 * shipped).toISOString().slice(0, 19).replace('T', ' ');
      return { shipped: stamp, due: isoDay(Math.floor(shipped / 86_400) + random.integer(4)) };
    },
    rules: ['shipped <= due <= shipped + 3'],
    holds: (row) => [0, 1, 2, 3].includes(dayOf(row.due) - dayOf(row.shipped.slice(0, 10))),
    breached: 'due',
    wheres: [[['due>=2024-01-01'], (row) => row.due >= '2024']],
  },
];
