import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { fit, inspect, inspectModel, loadModel, type Model, Table } from '../../src/index.js';
import { openDecoder } from '../../src/language/decoder.js';
import { widened } from '../../src/language/half-precision.js';
import { formatInspection } from '../../src/report/inspection.js';
import { toTable } from '../../src/table/rows.js';
import { contextReader } from '../../src/text/context.js';
import { END } from '../../src/text/pieces.js';
import { BARELY, bytesOf, csvOf, shareOf } from '../api/support.js';
import { scratchFolder } from '../support/generators.js';
import { clinic, DRUGS, REAL_NAMES } from './notes.js';

const LEARN = { ...BARELY, learnText: ['note'] };
const drugOf = (row) => DRUGS[row.diagnosis];

/** Each is planted in so many people's notes, and in so many rows of each. */
const SECRETS = [
  { people: 1, rows: 1, text: 'Has zygomycosis.' },
  { people: 4, rows: 1, text: 'Has kuru.' },
  { people: 1, rows: 1, text: 'Has 73914.' },
  { people: 4, rows: 1, text: 'Has 58206.' },
  { people: 1, rows: 1, text: 'Her bed wants worse son now' },
  { people: 4, rows: 1, text: 'Pain will Call a better drive' },
  { people: 1, rows: 30, text: 'Needs well takes Her is Feels' },
];

function plantedRows() {
  const { flat } = clinic(300);
  const planted = SECRETS.flatMap(({ people, rows, text }, secret) =>
    flat
      .slice(4 * secret, 4 * secret + people)
      .flatMap((person) =>
        Array.from({ length: rows }, (_, row) => ({ ...person, note: `${text}${'!'.repeat(row)}` })),
      ),
  );
  return [...flat.map((row, index) => (index % 5 === 4 ? { ...row, note: '' } : row)), ...planted];
}

describe('a learned text column', () => {
  let model: Model;
  let rows: Record<string, string>[];
  beforeAll(async () => {
    model = await fit(plantedRows(), { ...LEARN, entity: 'patient_id', schema: { histories: false } });
    rows = (await model.sample({ rows: 400, seed: 1, threads: 1 })).toRows();
  });

  it("is written for its row, with that row's name, and is sometimes empty", () => {
    const notes = rows.filter(({ note }) => note);
    expect(notes.length / rows.length).toBeCloseTo(0.8, 0.7);
    expect(shareOf(notes, (row) => row.note.includes(drugOf(row)))).toBeGreaterThan(0.85);
    expect(shareOf(notes, (row) => row.note.startsWith(`${row.name.split(' ')[0]} `))).toBeGreaterThan(0.9);
    expect(shareOf(notes, (row) => /better|well/.test(row.note) === (row.outcome === 'home'))).toBeGreaterThan(0.85);
    expect(shareOf(notes, ({ note }) => /Call 001-00\d-\d{4}\./.test(note))).toBeGreaterThan(0.1);
  });

  it('has no name, number or rare word in its file or its rows', async () => {
    const header = JSON.stringify(model.contents.texts?.[0].pieces);
    const real = new RegExp(`\\b(?:zygomycosis|kuru|73914|58206|617|${REAL_NAMES.join('|')})\\b`, 'i');
    expect(header).not.toMatch(real);
    expect((await bytesOf(model)).toString('latin1')).not.toMatch(/zygomycosis|kuru/);
    expect(rows.map(({ note }) => note).join('\n')).not.toMatch(real);
  });

  it('cannot be prompted into a rare sentence of common words', async () => {
    const [{ pieces, sizes, weights, context }] = model.contents.texts ?? [];
    const tokenOf = (word: string) => pieces.findIndex((piece) => 'word' in piece && piece.word === word);
    const planted = plantedRows();
    const vectorAt = (await contextReader(context)).vectorsOf(toTable(planted));
    function* chanceOfRest(tokens: number[]) {
      let chance = 1;
      for (let at = 2; at < tokens.length; at++)
        chance *= (yield at === 2 ? [END, ...tokens.slice(0, 2)] : [tokens[at - 1]])[tokens[at]];
      return chance;
    }
    const sentences = [...SECRETS.slice(4).map(({ text }) => text), 'Her son will drive'];
    const decoder = await openDecoder({ sizes, weights: widened(weights) }, 1, { threads: 1 });
    const chances = await decoder.run(
      sentences.map((text) => ({
        condition: vectorAt(planted.findIndex(({ note }) => note.includes(text))),
        script: chanceOfRest(text.split(' ').map(tokenOf)),
      })),
    );
    await decoder.release();
    // The same prompt does bring out what many people wrote.
    expect(chances.pop()).toBeGreaterThan(0.2);
    expect(Math.max(...chances)).toBeLessThan(1e-5);
  });

  it('gives the same rows from its file, on any threads and in shards', async () => {
    const path = join(scratchFolder(), 'model.loom');
    await model.save(path);
    const loaded = await loadModel(path);
    const options = { rows: 20, seed: 2, where: 'diagnosis=asthma' };
    const shards = await Promise.all(
      [1, 2].map((index) => loaded.sample({ ...options, threads: 2, shard: { index, count: 2 } })),
    );
    const whole = await model.sample({ ...options, threads: 1 });
    expect(await csvOf(Table.concat(shards))).toBe(await csvOf(whole));
    expect(formatInspection(inspectModel(loaded))).toMatch(
      /"note" is written by a language model of \d+ words, given "/,
    );
  });

  it('is imputed only by name, and where it is empty', async () => {
    const given = rows.slice(0, 30).map((row, index) => ({ ...row, note: index === 0 ? 'Mine.' : '' }));
    const filled = (await model.impute(given, { columns: ['note'], seed: 1, threads: 1 })).toRows();
    expect(filled[0].note).toBe('Mine.');
    expect(shareOf(filled, (row) => String(row.note).includes(drugOf(row)))).toBeGreaterThan(0.7);
    expect((await model.impute(given, { threads: 1 })).cells('note')).toEqual(given.map(({ note }) => note));
  });
});

describe('texts beside other rows', () => {
  const QUICKLY = { ...LEARN, effort: 'quick' as const };

  it("quotes the name of a visit's patient in related tables", async () => {
    const { patients, visits } = clinic(60, 3);
    const model = await fit({ patients, visits }, { ...QUICKLY, learnText: ['visits.note'] });
    const tables = await model.sample({ seed: 1, threads: 1, rows: 20 });
    const names = new Map(
      tables
        .table('patients')
        .toRows()
        .map((row) => [row.patient_id, String(row.name).split(' ')[0]]),
    );
    const quotes = (row) => row.note.includes(names.get(row.patient_id));
    expect(shareOf(tables.table('visits').toRows(), quotes)).toBeGreaterThan(0.8);
    expect(inspectModel(model).tables[1].texts?.[0].context).toContain('patients.diagnosis');
  });

  it("writes a person's text once, and a visit's for each, in one file of histories", async () => {
    const rows = clinic(60, 3).flat.map((row, index, all) => ({ ...row, summary: all[index - (index % 3)].note }));
    const model = await fit(rows, { ...QUICKLY, learnText: ['note', 'summary'], entity: 'patient_id' });
    const people = Map.groupBy(
      (await model.sample({ seed: 1, threads: 1, rows: 45 })).toRows(),
      (row) => row.patient_id,
    );
    const distinct = (name: string) => [...people.values()].map((own) => new Set(own.map((row) => row[name])).size);
    expect(Math.max(...distinct('summary'))).toBe(1);
    expect(Math.max(...distinct('note'))).toBeGreaterThan(1);
    expect(
      [...people.values()]
        .flat()
        .map((row) => row.summary)
        .join(),
    ).toMatch(/metformin/);
  });
});

describe('the option', () => {
  const { flat } = clinic(40);

  it('is pointed to by inspect, and kept in its schema', async () => {
    expect(formatInspection(await inspect(flat))).toContain('fit with --learn-text note');
    expect((await inspect(flat, { learnText: ['note'] })).schema.columns.at(-1)).toMatchObject({ learned: true });
  });

  it.each([
    [{ epsilon: 1 }, /`learnText` does not combine with `epsilon`/],
    [{ epsilon: 1, learnText: [], publicSchema: { columns: [{ name: 'note', learned: true }] } }, /`epsilon`/],
    [{ learnText: ['notes'] }, /no column "notes"/],
    [{ drop: ['note'] }, /`drop` leaves it out/],
    [{ public: ['note'] }, /`public` releases/],
    [{ entity: 'note' }, /whose row/],
  ])('refuses %j', async (options, message) => {
    await expect(fit(flat, { ...LEARN, ...options })).rejects.toThrow(message);
  });

  it('leaves filler where few people have a text', async () => {
    const notes: string[] = [];
    const few = flat.map((row, index) => (index < 15 ? row : { ...row, note: '' }));
    const model = await fit(few, { ...LEARN, onNote: (note) => notes.push(note) });
    expect(notes).toContain('Under 20 people have a text in "note", so it gets filler.');
    expect((await model.sample({ threads: 1 })).cells('note').join()).not.toMatch(/metformin/);
  });
});
