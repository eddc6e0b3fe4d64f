import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { peopleOf, peoplePerCode, peoplePerValue, splitByPerson } from '../../src/schema/people/people.js';
import { tableOf, times } from './support.js';

const random = new Random(4);
const draws = (rows: number, values: number) => times(rows, () => String(random.integer(values)));

describe('people', () => {
  it('are numbered by first appearance, and rows without an entity are apart', () => {
    const table = tableOf({ id: ['b', 'a', 'b', '', ''], x: ['1', '2', '3', '4', '5'] });
    expect(peopleOf(table, { entity: 'id' })).toEqual({ ids: Int32Array.of(0, 1, 0, 2, 3), count: 4 });
  });

  it('are one for identical rows of a detailed table', () => {
    const columns = times(6, (i) => [
      `c${i}`,
      draws(500, 50).flatMap((cell, row) => times(row === 0 ? 10 : 1, () => cell)),
    ]);
    expect(peopleOf(tableOf(Object.fromEntries(columns))).count).toBe(500);
  });

  it('are many for identical rows of a coarse table', () => {
    expect(peopleOf(tableOf({ a: draws(1000, 40) })).count).toBe(1000);
    expect(peopleOf(tableOf({ a: draws(1000, 2), b: draws(1000, 5), c: draws(1000, 9) })).count).toBe(1000);
  });

  it('are counted once for each label or number that they hold', () => {
    const people = { ids: Int32Array.of(0, 1, 0, 0, 2), count: 3 };
    expect([...peoplePerCode([0, 0, 0, 1, -1], 2, people)]).toEqual([2, 1]);
    expect(peoplePerValue(Float64Array.of(7, 7, 7, 3, Number.NaN), people)).toEqual({
      values: Float64Array.of(3, 7),
      rows: Float64Array.of(1, 3),
      people: Float64Array.of(1, 2),
    });
  });

  it('are held out whole', () => {
    const people = peopleOf(tableOf({ id: draws(1000, 300) }), { entity: 'id' });
    const { kept, heldOut } = splitByPerson(people, 100, new Random(1));
    expect([kept.length, heldOut.length]).toEqual([900, 100]);
    const apart = new Set(Array.from(heldOut, (row) => people.ids[row]));
    expect(kept.filter((row) => apart.has(people.ids[row]))).toHaveLength(0);
  });
});

describe('the entity', () => {
  const who = draws(600, 100).map(Number);
  const amount = draws(600, 5000);

  it.each([
    'patient_id',
    'CustomerNo',
    'patient_nbr',
    'MRN',
    'id',
    'Kundennummer',
    'id_cliente',
    '患者编号',
    'ID пациента',
  ])('is found in %s, and replaced', async (name) => {
    const notes: string[] = [];
    const schema = await inferSchema(tableOf({ [name]: who.map((i) => `${7000 + i}`), amount }), {
      onNote: (note) => notes.push(note),
    });
    expect([schema.entity, schema.columns[0].kind]).toEqual([name, 'identifier']);
    expect(notes.join()).toContain('counted, and rows held out, by person');
  });

  it.each(['product_id', 'zip', 'teamID', 'diagnosis_code', 'doctor_id', 'customer_type', 'number_of_patients'])(
    'is not found in %s',
    async (name) => {
      expect((await inferSchema(tableOf({ [name]: who.map((i) => `A${7000 + i}`), amount }))).entity).toBeUndefined();
    },
  );

  it.each([
    ['their patients', draws(600, 2), undefined],
    ['themselves', times(600, (row) => (row % 14) % 2), 'nurse_no'],
  ])('is a nurse only if the rows are about nurses: %s', async (_, sexes, entity) => {
    const table = tableOf({
      nurse_no: times(600, (row) => String(4101 + 7 * (row % 14))),
      ward: times(600, (row) => ['East', 'West', 'North'][(row % 14) % 3]),
      sex: sexes.map((sex) => 'FM'[Number(sex)]),
      amount,
    });
    expect((await inferSchema(table)).entity).toBe(entity);
  });

  it('is not a position in the family', async () => {
    expect((await inferSchema(tableOf({ child_number: draws(600, 6), amount }))).entity).toBeUndefined();
  });

  it('is found under any name where it settles a trait of the person', async () => {
    const table = tableOf({ ref: who.map((i) => `K${7000 + i}`), sex: who.map((i) => 'FM'[i % 2]), amount });
    expect((await inferSchema(table)).entity).toBe('ref');
  });

  it('is an e-mail address where nothing else names the person', async () => {
    expect((await inferSchema(tableOf({ contact: who.map((i) => `p${i}@mail.test`), amount }))).entity).toBe('contact');
  });

  it('is a surname only where more rows share a whole name than strangers would', async () => {
    const given = 'Anna Maria Julia Sofia Emma Laura Clara Nora Peter John David Omar Luis Mark Tom Paul'.split(' ');
    const family = `Smith Jones Brown Garcia Miller Davis Wilson Moore Taylor Clark Lewis Walker Hall Young King Wright
      Scott Green Baker Adams Nelson Hill`.split(/\s+/);
    const keyWith = async (ownRows: number) => {
      const names = (list: string[], own: string) =>
        draws(600, list.length).map((i, row) => (row < ownRows ? own : list[+i]));
      return (
        await inferSchema(tableOf({ first_name: names(given, 'Irene'), last_name: names(family, 'Murphy'), amount }))
      ).entity;
    };
    expect([await keyWith(0), await keyWith(5)]).toEqual([undefined, 'last_name']);
  });

  it('is no id that counts within a tenant', async () => {
    const table = tableOf({ user_id: who.map(String), amount });
    expect((await inferSchema(table, { scoped: ['user_id'] })).entity).toBeUndefined();
  });

  it('follows the user', async () => {
    const table = tableOf({ patient_id: who.map(String), amount });
    expect((await inferSchema(table, { entity: 'amount' })).entity).toBe('amount');
    expect((await inferSchema(table, { schema: { entity: null } })).entity).toBeUndefined();
    await expect(inferSchema(table, { entity: 'nobody' })).rejects.toThrow('There is no column "nobody"');
  });
});
