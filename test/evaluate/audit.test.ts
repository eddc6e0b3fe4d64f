import { expect, test } from 'vitest';
import { audit, createAuditor } from '../../src/api/audit.js';
import { nudged, patients, QUICK, survey } from './tables.js';

const real = patients(1500, 1);
const fresh = patients(1000, 2);

test('drops copies, near-copies and outliers with their reasons, and keeps most honest rows', async () => {
  const auditor = await createAuditor(real, QUICK);
  expect((await auditor.judge(real.slice(0, 100))).dropped.copy).toBe(100);
  expect((await auditor.judge(nudged(real.slice(0, 100)))).dropped['near-copy']).toBeGreaterThan(95);
  const { findings } = await auditor.judge([
    { ...fresh[0], age: 400 },
    { ...fresh[1], ward: 'general', weight: 95, age: 20, pressure: 160 },
  ]);
  expect(findings).toEqual([{ reason: 'outlier', column: 'age' }, { reason: 'outlier' }]);

  const honest = await auditor.judge(fresh);
  expect(honest.kept.rowCount).toBeGreaterThan(880);
  expect(honest.kept.cells('weight').map(Number)).toEqual(
    fresh.filter((_, row) => !honest.findings[row]).map(({ weight }) => weight),
  );
});

test('the paper’s rule keeps just the authentic rows within the α-support', async () => {
  const { findings, scores, kept } = await audit(real, fresh, { ...QUICK, rule: 'paper', alpha: 0.8 });
  expect(findings.map((finding) => finding === null)).toEqual(
    scores.alpha.map((alpha, row) => alpha <= 0.8 && scores.authentic[row]),
  );
  expect(scores.alpha.filter((alpha) => alpha <= 0.8).length / 1000).toBeCloseTo(0.8, 1);
  expect(kept.rowCount).toBeLessThan(500);
  await expect(audit(real, fresh, { alpha: 0.8 })).rejects.toThrow('only with `rule: paper`');
});

test('leaves no holes at the real rows of a coarse table, but still drops the rare rows of a copy', async () => {
  const notes: string[] = [];
  const table = survey(500, 1);
  expect((await audit(table, survey(500, 2), { ...QUICK, onNote: (note) => notes.push(note) })).dropped.copy).toBe(0);
  expect(notes.join()).toContain('by chance');
  const holders = (row: object) => table.filter((other) => JSON.stringify(other) === JSON.stringify(row)).length;
  expect((await audit(table, table, QUICK)).findings.map(Boolean)).toEqual(table.map((row) => holders(row) < 5));
});

test('drops copies of duplicated real rows, and rows with a real e-mail address', async () => {
  const doubled = [...real.slice(0, 300), ...real.slice(0, 300)];
  expect((await audit(doubled, real.slice(0, 50), QUICK)).dropped.copy).toBe(50);
  const mailed = (rows: object[], first: number) =>
    rows.slice(0, 200).map((row, i) => ({ ...row, email: `p${first + i}@clinic.org` }));
  const { findings } = await audit(mailed(real, 0), mailed(fresh, 180), QUICK);
  expect(findings.slice(0, 20).every(Boolean)).toBe(true);
  expect(findings).toContainEqual({ reason: 'identifier', column: 'email' });
  expect(findings.slice(20)).not.toContainEqual({ reason: 'identifier', column: 'email' });
});

test('keeps honest rows of a table with more columns than rows', async () => {
  const wide = (first: number) =>
    Array.from({ length: 60 }, (_, row) => {
      const cells = patients(120, first + row).map(({ pressure }, column) => [`c${column}`, pressure]);
      return Object.fromEntries(cells);
    });
  expect((await audit(wide(0), wide(100), QUICK)).kept.rowCount).toBeGreaterThan(48);
});
