import { expect, test } from 'vitest';
import { type Entrant, parseRankKey, rank } from '../../src/evaluate/ranking.js';
import { type Invention, inventEvaluation, metric } from '../support/evaluation.js';

function entrant(
  name: string,
  [shape, recall, copied, gap, attack]: number[],
  seconds = 1,
  grades: Invention['grades'] = {},
): Entrant {
  const metrics = {
    shapeError: metric(shape, 1, 0.2),
    betaRecall: metric(recall, 0.95),
    copiedShare: metric(copied, 0),
    mleGap: metric(gap, 0, 0.5),
    membershipAuc: metric(attack, 0.5, 0.02),
  };
  const evaluation = inventEvaluation({ metrics, grades });
  const sharing = { answer: grades.privacy === 'poor' ? 'leaks' : 'no-leak-found', summary: '' } as const;
  return { name, runs: [{ evaluation: { ...evaluation, verdict: { ...evaluation.verdict, sharing } }, seconds }] };
}

const copy = entrant('copy', [0, 1, 1, 0, 1], 0.1, { privacy: 'poor' });
const noise = entrant('noise', [30, 0.1, 0, 40, 0.49], 2);
const decent = entrant('decent', [2, 0.9, 0.005, 2, 0.51], 3);
const names = ({ candidates }: ReturnType<typeof rank>) => candidates.map(({ name }) => name);

test('neither a copy nor noise wins overall', () => {
  const ranking = rank([copy, noise, decent], 'overall');
  expect(names(ranking)).toEqual(['decent', 'noise', 'copy']);
  expect(ranking).toMatchObject({ winner: 'decent', decisive: true });
  expect(ranking.candidates[0].ranks).toEqual({
    fidelity: 2,
    diversity: 2,
    authenticity: 1,
    utility: 2,
    privacy: 1,
    time: 3,
  });
});

test.each([
  ['shapeError', ['decent', 'noise', 'copy']],
  ['betaRecall', ['decent', 'noise', 'copy']],
  ['privacy', ['noise', 'decent', 'copy']],
  ['time', ['noise', 'decent', 'copy']],
])('ranks by %s, with the table that leaks last', (key, order) => {
  expect(names(rank([decent, noise, copy], parseRankKey(key)))).toEqual(order);
});

test('a difference within noise shares the rank, and only breaks the tie', () => {
  const ranking = rank([decent, entrant('twin', [1.9, 0.9, 0.005, 2, 0.51])], 'overall');
  expect(ranking).toMatchObject({ winner: 'twin', decisive: false, tied: ['decent'] });
  expect(ranking.reason).toBe('It is a tie overall between twin and decent: they are within noise of each other.');
  expect(ranking.candidates.map(({ ranks }) => ranks.fidelity)).toEqual([1, 1]);
});

test('repeats give a mean and a deviation', () => {
  const runs = [1, 2, 6].flatMap((shape) => entrant('', [shape, 1, 0, 0, 0.5], shape).runs);
  const [{ metrics, seconds }] = rank([{ name: 'a', runs }], 'overall').candidates;
  expect([metrics.shapeError.value, seconds]).toEqual([3, 3]);
  expect(metrics.shapeError.deviation).toBeCloseTo(Math.sqrt(7), 12);
  // Student's t with 2 degrees of freedom, from a printed table.
  expect(metrics.shapeError.margin).toBeCloseTo(Math.hypot(0.2, 4.303 * Math.sqrt(7 / 3)), 2);
});

test('there is no winner on a figure that nobody has, or with nobody', () => {
  expect(rank([copy, decent], 'density').winner).toBeNull();
  expect(rank([], 'overall')).toMatchObject({ winner: null, decisive: false, tied: [], candidates: [] });
  expect(() => parseRankKey('shape')).toThrow('shapeError');
});

test('a leak that the figures hardly show still loses, and ranks last in privacy', () => {
  const subtle = entrant('subtle', [1, 0.95, 0, 0, 0.5], 1, { privacy: 'poor' });
  const ranking = rank([subtle, noise], 'overall');
  expect(ranking.winner).toBe('noise');
  expect(ranking.reason).toContain('subtle cannot win');
  expect(ranking.candidates.map(({ ranks }) => ranks.privacy)).toEqual([1, 2]);
  expect(rank([subtle, copy], 'shapeError')).toMatchObject({ winner: null, decisive: false, tied: [] });
});

test.each([
  ['overall', 'decent ranks first overall: it is ahead of noise in fidelity, diversity and utility.'],
  ['fidelity', 'decent ranks first on fidelity: it is ahead of noise in shapeError.'],
  ['time', 'noise ranks first on time, with 2 s against 3 s for decent.'],
])('says why the winner won on %s', (key, reason) => {
  expect(rank([noise, decent], parseRankKey(key)).reason).toBe(reason);
});

test('a model that loses the histories is behind one that keeps them', () => {
  const entrants = Object.entries({ apart: 0.97, together: 0.52 }).map(([name, auc]) => {
    const { runs } = entrant(name, [2, 0.9, 0.005, 2, 0.51]);
    Object.assign(runs[0].evaluation.metrics, { historyDetectionAuc: metric(auc, 0.5, 0.03) });
    return { name, runs };
  });
  expect(rank(entrants, 'overall')).toMatchObject({ winner: 'together', decisive: true });
});
