// Makes patients.csv, a table of made-up hospital stays: npx tsx examples/make-patients.ts
import { writeFileSync } from 'node:fs';
import { clamp } from '../src/math/arrays.js';
import { Random } from '../src/math/random.js';

const DAY = 86_400_000;
const random = new Random('patients');
const chance = (logOdds: number) => random.uniform() < 1 / (1 + Math.exp(-logOdds));
const date = (time: number) => new Date(time).toISOString().slice(0, 10);

const lines = ['patient_id,age,sex,region,smoker,bmi,systolic_bp,diagnosis,admitted,discharged,cost,readmitted'];
for (let row = 0; row < 1500; row++) {
  const age = Math.round(clamp(58 + 16 * random.normal(), 18, 97));
  const sex = chance(0) ? 'F' : 'M';
  const region = ['North', 'South', 'East', 'West'][random.weighted([4, 3, 2, 1])];
  const smoker = chance(sex === 'M' ? -0.8 : -1.4);
  const bmi = 26 * Math.exp(0.16 * random.normal());
  const pressure = Math.round(85 + 0.45 * age + 0.7 * bmi + 11 * random.normal());
  const risks = [(age / 55) ** 3, smoker ? 2.5 : 0.4, (bmi / 28) ** 6, 40 / age];
  const diagnosis = random.weighted(risks);
  let admitted = Date.UTC(2024, 0, 1) + random.integer(720) * DAY;
  while ([0, 6].includes(new Date(admitted).getUTCDay()) && chance(0.5)) admitted += DAY;
  const nights = Math.ceil([4, 3, 2, 1.5][diagnosis] * (age / 60) * Math.exp(0.55 * random.normal()));
  const cost = (900 + 620 * nights) * Math.exp(0.2 * random.normal());
  const readmitted = chance(-2.2 + 0.04 * (age - 58) + 0.16 * nights + (smoker ? 0.9 : 0));
  const cells = [
    `P-${String(10_000 + 37 * row + random.integer(37)).padStart(6, '0')}`,
    age,
    sex,
    region,
    smoker ? 'yes' : 'no',
    chance(age < 40 ? -1.5 : -3) ? '' : bmi.toFixed(1),
    pressure,
    ['cardiac', 'respiratory', 'diabetes', 'injury'][diagnosis],
    date(admitted),
    date(admitted + nights * DAY),
    cost.toFixed(2),
    readmitted ? 'yes' : 'no',
  ];
  lines.push(cells.join(','));
}
writeFileSync(new URL('patients.csv', import.meta.url), `${lines.join('\n')}\n`);
