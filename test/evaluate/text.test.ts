import { describe, expect, test } from 'vitest';
import { asPeople } from '../../src/evaluate/compared-tables.js';
import { RUN_LENGTHS, RunTest } from '../../src/evaluate/text/copied-runs.js';
import { Lexicon } from '../../src/evaluate/text/corpus.js';
import {
  audit,
  createAuditor,
  evaluate,
  fit,
  formatEvaluation,
  parseRequirement,
  renderReport,
  toTable,
  unmetRequirements,
} from '../../src/index.js';
import { Random } from '../../src/math/random.js';
import { nonFinite, QUICK } from './tables.js';
import { notes, type Style, withCopies, wordPairChain } from './text-tables.js';

const FAST = { ...QUICK, sampleLimit: 100 };
const [real, honest, holdout] = [notes(500, 1), notes(500, 2), notes(200, 3)];
const leaksOf = ({ verdict }) => verdict.problems.filter(({ aspect }) => aspect === 'privacy');

/** The search of each length, for bare texts. */
async function search(texts: string[][], people?: number[]) {
  const [first, ...others] = texts.map((cells) => toTable(cells.map((note) => ({ note }))).column('note'));
  const { lexicon, real } = await Lexicon.learn(
    first,
    asPeople(texts[0].length, people && Uint32Array.from(people)),
    {},
  );
  const [synthetic, heldOut] = await Promise.all(
    others.map((cells) => lexicon.read(cells, asPeople(cells.codes.length), {})),
  );
  return RUN_LENGTHS.map((words) => new RunTest(real, words, 1).search(synthetic, heldOut));
}
const textsOf = (...tables: { note: string }[][]) => tables.map((rows) => rows.map(({ note }) => note));
const findsLeak = async (texts: string[][]) =>
  (await search(texts)).some(({ excess, memorised }) => excess || memorised);

describe('the search for rare runs', () => {
  test('counts what a search through every run of every person counts', async () => {
    const random = new Random('runs');
    const draw = (count: number) =>
      Array.from({ length: count }, () =>
        Array.from({ length: 1 + random.integer(18) }, () => 'ab'[random.integer(2)]).join(' '),
      );
    const [mine, theirs] = [draw(150), draw(100)];
    const people = mine.map(() => random.integer(40));
    for (const { words, matched } of await search([mine, theirs], people)) {
      const runsOf = (text: string) =>
        words === 'all'
          ? [text]
          : Array.from(text.matchAll(new RegExp(`(?=(\\w(?: \\w){${words - 1}}))`, 'g')), (found) => found[1]);
      const runs = mine.map(runsOf);
      const isRare = (run: string, self?: number) => {
        const { size } = new Set(people.filter((person, row) => person !== self && runs[row].includes(run)));
        return size > 0 && size < 5;
      };
      expect(matched.value).toBe(theirs.filter((text) => runsOf(text).some((run) => isRare(run))).length / 100);
      expect(matched.reference).toBe(
        runs.filter((own, row) => own.some((run) => isRare(run, people[row]))).length / 150,
      );
    }
  });

  test.each<[Style, boolean]>([
    ['prose', false],
    ['chinese', false],
    ['form', false],
    ['form', true],
  ])('passes honest %s (bland: %s), and finds its copies', async (style, bland) => {
    const [mine, made, heldOut] = [notes(600, 4, style), notes(600, 5, style, bland), notes(200, 6, style)];
    expect(await findsLeak(textsOf(mine, made, heldOut))).toBe(false);
    expect(await findsLeak(textsOf(mine, withCopies(made, mine, style === 'form' ? 300 : 40)))).toBe(true);
  });

  test('takes neither one repeated phrase nor made-up order numbers for copying', async () => {
    const repeated = honest.map((row, i) => (i < 100 ? real[0] : row));
    expect(await findsLeak(textsOf(real, repeated))).toBe(false);
    const order = (number: number) => `Your order ${number} was sent this morning and is due soon`;
    const numbers = (seed: number) =>
      Array.from(new Random(seed).choose(2000, 500), (number) => order(40_000 + number));
    expect(await findsLeak([numbers(1), numbers(2)])).toBe(false);
  });

  test('finds copies that stay below the rate at which real people quote each other, by the holdout', async () => {
    const quoting = (rows: typeof real) =>
      rows.map((row, i) => (i % 4 === 0 ? { ...row, note: rows[i + 1].note } : row));
    const [mine, heldOut] = [quoting(notes(600, 7)), quoting(notes(600, 8))];
    const searches = await search(textsOf(mine, withCopies(notes(600, 9), mine, 120), heldOut));
    expect(searches.find(({ words }) => words === 12)).toMatchObject({ excess: null, memorised: true });
  });
});

describe('evaluate', () => {
  test('finds no fault in honest text, and quotes none of it', async () => {
    const result = await evaluate(real, honest, { ...QUICK, holdout });
    expect(result.verdict.problems).toEqual([]);
    expect(result.verdict.sharing.answer).toBe('no-leak-found');
    expect(nonFinite(result)).toEqual([]);
    const [{ quality }] = result.texts;
    expect(quality.meanWords.real).toBeCloseTo(15.5, 0);
    expect(quality.predictions.map(({ target }) => target)).toEqual(['ward']);
    const keys = [
      'textLengthError',
      'vocabularyError',
      'textDetectionAuc',
      'textMleGap',
      'rareRuns',
      'rareWords',
      'textMembership',
    ];
    for (const key of keys)
      expect(result.metrics[key]).toMatchObject({
        value: expect.any(Number),
        reference: expect.any(Number),
        interval: expect.any(Array),
      });
    expect(unmetRequirements(result, ['textDetectionAuc<=0.6', 'rareWords<0.1'].map(parseRequirement))).toEqual([
      expect.stringContaining('rareWords<0.1 is not met'),
    ]);
    const shown = JSON.stringify(result) + formatEvaluation(result) + (await renderReport(result));
    expect(shown).toContain('</bdi>: vocabulary');
    expect(real.flatMap(({ note }) => note.match(/\w{6,}/g) ?? []).filter((word) => shown.includes(word))).toEqual([]);
  });

  test('names the faults of short, bland text that ignores its row', async () => {
    const others = notes(500, 10, 'prose', true);
    const made = honest.map((row, i) => ({ ...row, note: others[i].note.split(' ').slice(0, 7).join(' ') }));
    const { verdict } = await evaluate(real, made, QUICK);
    const summaries = verdict.problems.map(({ summary }) => summary).join(' ');
    for (const fault of ['The length of', 'by their words', 'to predict "ward"']) expect(summaries).toContain(fault);
    expect(leaksOf({ verdict })).toEqual([]);
  });

  test('says that copied text leaks, and that what the audit keeps does not', async () => {
    const made = withCopies(honest, real, 40);
    const result = await evaluate(real, made, FAST);
    expect(result.verdict.sharing).toMatchObject({
      answer: 'leaks',
      summary: expect.stringContaining('a run of 8 words'),
    });
    expect(formatEvaluation(result)).toContain('8 words in a row');
    const { kept, findings } = await audit(real, made, QUICK);
    const long = findings.slice(0, 40).filter((_, row) => real[row].note.split(' ').length >= 8);
    expect(long).not.toContain(null);
    expect(long).toContainEqual({ reason: 'text', column: 'note' });
    expect(findings.slice(40).filter((finding) => finding?.reason === 'text')).toEqual([]);
    expect(leaksOf(await evaluate(real, kept, FAST))).toEqual([]);
  });

  test('finds rare words in new sentences', async () => {
    const write = wordPairChain(textsOf(real)[0], new Random('chain'));
    const made = honest.map((row) => ({ ...row, note: write() }));
    expect(leaksOf(await evaluate(real, made, FAST))).toMatchObject([
      { grade: 'poor', summary: expect.stringContaining('a word that') },
    ]);
    expect(leaksOf(await evaluate(real, (await audit(real, made, QUICK)).kept, FAST))).toEqual([]);
  });

  test.each<Style>(['prose', 'chinese'])('says that filler for %s is filler, and does not grade it', async (style) => {
    const mine = notes(200, 11, style);
    const made = await (await fit(mine, { ...QUICK, model: 'cart', seed: 1 })).sample({ seed: 1 });
    const result = await evaluate(mine, made, FAST);
    expect(result.texts).toEqual([{ name: 'note', content: 'filler', quality: null, searches: [] }]);
    expect(result.notes.join()).toContain('"note" is filler');
    expect(result.verdict.problems.filter(({ columns }) => columns.includes('note'))).toEqual([]);
  });

  test("finds copies among another tool's filler", async () => {
    const filler = honest.map((row) => ({ ...row, note: 'Lorem ipsum, dolor sit amet.' }));
    const result = await evaluate(real, withCopies(filler, real, 30), FAST);
    expect(result.texts[0].content).toBe('filler');
    expect(result.verdict.sharing.answer).toBe('leaks');
  });

  test('takes a table of nothing but text', async () => {
    const [mine, made, heldOut] = [real, honest, holdout].map((rows) => rows.map(({ note }) => ({ note })));
    const result = await evaluate(mine, made, { ...FAST, holdout: heldOut });
    expect(nonFinite(result)).toEqual([]);
    expect(result.verdict).toMatchObject({ problems: [], sharing: { answer: 'no-leak-found' } });
    const { dropped, kept } = await audit(mine, withCopies(made, mine, 40), QUICK);
    expect(dropped.text).toBeGreaterThan(30);
    expect(kept.rowCount).toBe(500 - dropped.text);
  });

  test('finds and drops copied text in related tables', async () => {
    const database = (rows: typeof real, first: number) => ({
      patients: rows.slice(0, 100).map(({ age }, i) => ({ patient_id: first + i, age })),
      visits: rows.slice(0, 300).map(({ ward, note }, i) => ({ patient_id: first + (i % 100), ward, note })),
    });
    const [mine, made] = [database(real, 1), database(withCopies(honest, real, 40), 1001)];
    expect(leaksOf(await evaluate(mine, made, FAST))).toMatchObject([{ grade: 'poor', columns: ['visits.note'] }]);
    const { findings, dropped } = await audit(mine, made, QUICK);
    expect(findings).toContainEqual({ reason: 'text', table: 'visits', column: 'visits.note' });
    expect(dropped.text).toBeGreaterThan(30);
  });
});

test('an audit keeps the honest texts of a form, most of which share a run with a stranger', async () => {
  const said: string[] = [];
  const mine = notes(500, 12, 'form');
  const auditor = await createAuditor(mine, { ...QUICK, onNote: (note) => said.push(note) });
  expect((await auditor.judge(notes(500, 13, 'form'))).dropped.text).toBeLessThan(40);
  expect(said.join()).toContain('share a rare run of 8 words');
  expect((await auditor.judge(withCopies(notes(200, 14, 'form'), mine, 200))).kept.rowCount).toBeLessThan(20);
});
