import { readFile } from 'node:fs/promises';
import { fakerEN, fakerTR } from '@faker-js/faker';
import { expect, it } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { inspect } from '../../src/api/inspect.js';
import { synth } from '../../src/api/synth.js';
import { Random } from '../../src/math/random.js';
import { renderReport } from '../../src/report/html.js';
import { formatEvaluation } from '../../src/report/terminal.js';
import { scratch, written } from '../io/support.js';
import { times } from '../schema/support.js';
import { BRIEF, csvOf, SEEDED, tableFrom } from './support.js';

const PEOPLE = 300;
const RARE = 'Fibrodysplasia';
const EXTREME = 9_876_543.21;
const EXTREME_SPELLINGS = ['9876543', '9,876,543', '9.88M', '9.9M'];

fakerEN.seed(1);
fakerTR.seed(1);
const random = new Random(1);
const people = times(PEOPLE, (index) => ({
  patient_id: `P-${101 + index}`,
  name: `${fakerEN.person.firstName()} ${fakerEN.person.lastName()}`,
  email: fakerEN.internet.email(),
  phone: `(${200 + random.integer(700)}) ${200 + random.integer(300)}-${1000 + random.integer(9000)}`,
  first_name: index === 0 ? 'Quillonette' : fakerEN.person.firstName(),
  last_name: index === 0 ? 'Zabrowskaya' : fakerEN.person.lastName(),
  // Neither the column's name nor its cells are in any of the lists.
  Hasta: `${fakerTR.person.firstName()} ${fakerTR.person.lastName()}`,
}));
type Detail = keyof (typeof people)[number];

const once = times(PEOPLE, (person) => person);
const oneHasTen = [...once, ...times(9, () => 0)];
const allHaveSix = once.slice(0, 80).flatMap((person) => times(6, () => person));

it.each<[string, Detail[], number[]]>([
  ['each person has one row', ['patient_id', 'name', 'email', 'phone'], once],
  ['one person has ten rows', ['patient_id', 'name', 'email', 'phone'], oneHasTen],
  ['only an e-mail address links them', ['email'], oneHasTen],
  ['only a given name and a surname link them', ['first_name', 'last_name'], oneHasTen],
  ['everyone has six rows under an unfamiliar name', ['Hasta'], allHaveSix],
])('nothing of a person is in any output when %s', async (_, details, owners) => {
  const real = await tableFrom(
    csvOf({
      ...Object.fromEntries(details.map((detail) => [detail, owners.map((person) => people[person][detail])])),
      diagnosis: owners.map((person) => (person === 0 ? RARE : ['Asthma', 'Diabetes', 'Gout'][random.integer(3)])),
      stay: owners.map(() => 1 + random.integer(14)),
      amount: owners.map((person) => (person === 0 ? EXTREME : 100 + 900 * random.uniform()).toFixed(2)),
    }),
  );
  const notes: string[] = [];
  const { synthetic, model, evaluation } = await synth(real, { ...BRIEF, onNote: (note) => notes.push(note) });
  // A model of all rows, as `synth` may have held the planted person out.
  const whole = await fit(real, BRIEF);
  await whole.save(scratch('model.loom'));
  const outputs = {
    synthetic: String(await written(synthetic)),
    sampled: String(await written(await whole.sample(SEEDED))),
    schema: JSON.stringify(await inspect(real)),
    file: await readFile(scratch('model.loom'), 'utf8'),
    report: await renderReport(evaluation),
    json: JSON.stringify(evaluation),
    terminal: [formatEvaluation(evaluation), ...notes].join('\n'),
  };

  // Half of a common name is no secret: `Lee` is in every dictionary, and in `Leeds`.
  const holders = details.includes('first_name') ? [0] : owners;
  const personal = holders.flatMap((person) => details.map((detail) => people[person][detail]));
  const secrets = [...new Set(personal), RARE, ...EXTREME_SPELLINGS];
  for (const [name, text] of Object.entries(outputs)) {
    expect([name, ...secrets.filter((secret) => text.includes(secret))]).toEqual([name]);
  }
  // The file holds its bounds as binary numbers, which a search of its text would miss.
  for (const { contents } of [model, whole]) {
    expect(Math.max(...contents.domains.flatMap(({ highs }) => [...highs]))).toBeLessThan(1100);
  }
});
