import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { describeTable } from '../../src/model/understand.js';
import { peopleOf } from '../../src/schema/people/people.js';
import { splitWords } from '../../src/schema/prose/words.js';
import { toTable } from '../../src/table/rows.js';
import { corpusOf } from '../../src/text/corpus.js';
import { findDetails, knownNames } from '../../src/text/details.js';
import { usualGap, WITHHELD } from '../../src/text/pieces.js';
import { guardRareRuns } from '../../src/text/rare-runs.js';
import { standInLister } from '../../src/text/stand-ins.js';
import { tokenise } from '../../src/text/vocabulary.js';

/** Each note as it is learned, with `_` for a withheld word and a stand-in between brackets. */
async function learned(notes: string[], more: (row: number) => object = () => ({}), options = {}) {
  const rows = notes.map((note, row) => ({ row: `R${row}`, ...more(row), note }));
  const { table, schema } = await describeTable(toTable(rows), { learnText: ['note'], ...options });
  const corpus = corpusOf({ table, columns: schema.columns, people: peopleOf(table, schema) }, 'note', new Random(1));
  const known = await knownNames([{ table, schema }]);
  const tokenised = await tokenise(corpus, await findDetails(corpus, known, {}), standInLister(corpus, known));
  const spell = (tokens: readonly number[]) =>
    tokens.reduce((text, token, at) => {
      const [piece, before] = [token, tokens[at - 1]].map((one) => tokenised.pieces[one]) as Record<string, string>[];
      const part = token === WITHHELD ? '_' : (piece.word ?? piece.gap ?? `[${piece.standIns?.[0] ?? 'own'}]`);
      return text + (before && !piece.gap && !before.gap ? usualGap(text, part) : '') + part;
    }, '');
  const order = corpus.table.cells('row').map((cell) => Number(cell?.slice(1)));
  const inOrder = <Item>(items: readonly Item[]) => notes.map((_, row) => items[order.indexOf(row)]);
  return { texts: inOrder(tokenised.sequences).map(spell), guarded: inOrder(guardRareRuns(tokenised, corpus.people)) };
}

const times = <Item>(count: number, make: (index: number) => Item) => Array.from({ length: count }, (_, i) => make(i));

describe('pieces', () => {
  it.each([
    "Don’t stop (please)... it’s 5 o'clock!",
    '患者今天头痛，服用阿司匹林100mg。',
    'コーヒーを飲みました。OK です',
    'ผู้ป่วยมีอาการปวดหัว 3 วัน',
    'المريض يعاني من صداع، می‌خواهم',
    'रोगी को बुखार है। 환자가 아파요',
    '👩‍⚕️ ok 🙏🏽\n\nnext',
  ])('give back %s', async (note) => {
    expect((await learned(times(20, () => note))).texts[0]).toBe(note);
  });

  it('split scripts without spaces into words', () => {
    expect(splitWords('患者今天头痛').map(({ text }) => text)).toEqual(['患者', '今天', '头痛']);
  });

  it('count people, of every spelling', async () => {
    const notes = [
      ...times(9, (i) => `saw quokka ${'!'.repeat(i)}`),
      'saw Emu',
      'saw EMU',
      ...times(3, () => 'saw emu'),
    ];
    const person = (row: number) => ({ id: `P${row < 9 ? row % 4 : row}` });
    const { texts } = await learned([...notes, ...times(10, () => 'saw')], person, { entity: 'id' });
    expect([texts[0], texts[9], texts[10]]).toEqual(['saw _', 'saw emu', 'saw emu']);
  });
});

describe('details', () => {
  it.each([
    ['Seen by Dr. Xanthopoulos today', /^Seen by Dr\. \[\p{Lu}\p{Ll}+\] today$/u],
    ['We thanked Jennifer for it', /^We thanked \[\p{Lu}\p{Ll}+\] for it$/u],
    ['Write to kim@clinic.org now', /^Write to \[.+@example\.\w+\] now$/],
    ['Lives at 12 Main Street now', /^Lives at \[\d+ \w+ Street\] now$/],
    ['Born 23/04/1961 here', /^Born \[\d\d\/\d\d\/\d{4}\] here$/],
    ['Due March 3rd, 2021 here', /^Due March \[\d+\w\w, 2021\] here$/],
    ['于2021年3月4日入院', /^于\[2021年\d+月\d+日\]入院$/],
    ['See AB-448201 here', /^See \[AB-\d{6}\] here$/],
    ['Ring 020 7946 0958 now', /^Ring \[001 00\d\d \d{4}\] now$/],
    ['BP 140/100 on 1000 mg since 2019 in San Diego', /^BP 140\/100 on 1000 mg since 2019 in San Diego$/],
  ])('in "%s" are replaced, however many people write them', async (note, expected) => {
    const [text] = (await learned(times(20, () => note))).texts;
    expect(text).toMatch(expected);
    expect(text).not.toMatch(/Xanthopoulos|Jennifer|kim@|Main|23\/04\/1961|448201|0958/);
  });

  it("include the names of the table's other columns, dropped or not, in any script", async () => {
    const names = ['Zorbek Quillfeather', 'Anna Smith', 'John Miller', 'Mary Jones'];
    const more = (row: number) => ({
      name: names[row % 4],
      姓名: ['王小明', '李建国', '张秀英'][row % 3],
      surgeon: `Dr Vlk${'ao'[row % 2]}va`,
    });
    const notes = times(24, () => 'Quillfeather and Vlkava met 李建国');
    const { texts } = await learned(notes, more, { drop: ['name'] });
    expect(texts.join()).not.toMatch(/quillfeather|Vlkava|建国/i);
  });
});

describe('rare runs', () => {
  it('count once however many copies they have, and have holes in the same places', async () => {
    const words = 'one two three four five six seven eight nine ten red blue green black white grey'.split(' ');
    const secret = words.toReversed().join(' ');
    const { guarded } = await learned([...times(4, () => secret), ...times(20, () => words.join(' '))]);
    expect(new Set(Array.from(guarded[0].weights).slice(1))).toEqual(new Set([0, 1 / 4]));
    expect(guarded[3]).toEqual(guarded[0]);
    // One text in 21 goes on in this way from each word.
    for (const floor of Array.from(guarded[0].floors).slice(1, -1)) expect(Math.exp(-floor)).toBeCloseTo(1 / 21, 2);
    expect(new Set(Array.from(guarded[4].weights).slice(1))).toEqual(new Set([1]));
    expect(new Set(Array.from(guarded[4].floors))).toEqual(new Set([0]));
  });
});
