import { expect, test } from 'vitest';
import { audit } from '../../src/api/audit.js';
import { evaluate } from '../../src/api/evaluate.js';
import { asPeople } from '../../src/evaluate/compared-tables.js';
import { copiedIdentifiers } from '../../src/evaluate/privacy/identifiers.js';
import { ownersBy } from '../../src/schema/people/people.js';
import { toTable } from '../../src/table/rows.js';
import { Table } from '../../src/table/table.js';
import { laterBy, type Row, shuffled, visits } from './related-tables.js';

const QUICK = { threads: 1, sampleLimit: 300 };
const [real, fresh] = [visits(3), visits(4)];
const byPatient = (rows: readonly Row[]) => Map.groupBy(rows, ({ patient_id }) => patient_id);

/** The rows of twelve real patients under new ids, a year later. */
const copies = byPatient(real)
  .values()
  .take(12)
  .flatMap((rows) => rows.map((row) => ({ ...row, patient_id: `${row.patient_id}0`, day: laterBy(365, row.day) })))
  .toArray();

test('fresh histories pass', async () => {
  const { verdict, related } = await evaluate(real, fresh, { ...QUICK, holdout: visits(2, 100) });
  expect(verdict.problems).toEqual([]);
  expect(verdict.sharing.answer).toBe('no-leak-found');
  expect(related).toMatchObject({ kind: 'histories', subject: 'patient_id', subjects: { real: 150, synthetic: 150 } });
});

test('a table that gives every row a person of its own is told so, unless the schema wants that', async () => {
  const single = fresh.map((row, index) => ({ ...row, patient_id: `Q${index}` }));
  const { verdict } = await evaluate(real, single, QUICK);
  expect(verdict.grade).toBe('poor');
  expect(verdict.problems[0].summary).toContain(`${fresh.length} people with 1.0 rows each`);
  expect(verdict.problems[0].remedy).toContain('"histories": false');
  const independent = await evaluate(real, single, { ...QUICK, schema: { histories: false } });
  expect(independent.related).toBeUndefined();
  expect(independent.verdict.grade).not.toBe('poor');
});

test('rows dealt to the wrong people break steady columns, counters and gaps', async () => {
  const { related } = await evaluate(real, shuffled(fresh, 'patient_id'), QUICK);
  const broken = related?.rules.filter(({ difference }) => difference.beyondChance > 0);
  expect(broken?.flatMap(({ columns }) => columns).sort()).toEqual(['height', 'sex', 'visit']);
  expect(related?.relations.map(({ relation }) => relation)).toContain('the gap in "day" between rows');
});

test('a placeholder among the ids of other people is no real identifier', () => {
  const column = (cells: string[]) => toTable(cells.map((payee) => ({ payee }))).columns[0];
  const payees = (first: number) =>
    Array.from({ length: 60 }, (_, row) => (row % 2 ? '0' : String(first + 7919 * row)));
  const people = { ...asPeople(60), others: [ownersBy(new Table([column(payees(1e7))]), ['payee'])] };
  const copied = (first: number) =>
    copiedIdentifiers({ replaced: [column(payees(1e7))], people }, { replaced: [column(payees(first))], people }).worst
      .value;
  expect(copied(2e7)).toBe(0);
  expect(copied(1e7)).toBeCloseTo(0.5, 2);
});

test('the audit keeps or drops a history whole', async () => {
  const { kept } = await audit(real, [...fresh, ...copies], { threads: 1 });
  const [before, after] = [fresh, kept.toRows<Row>()].map(byPatient);
  for (const [patient, rows] of after) expect(rows).toHaveLength(before.get(patient)?.length ?? 0);
  expect(after.size).toBeGreaterThan(0.85 * before.size);
});
