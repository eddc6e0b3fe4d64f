import { expect, test } from 'vitest';
import { Forecast } from '../../src/web/jobs/forecast.js';
import type { JobProgress } from '../../src/web/protocol.js';

test('the time left is that of the whole run, although each stage starts again from nothing', () => {
  let now = 0;
  const reports: (JobProgress & { now: number })[] = [];
  const forecast = new Forecast(
    (progress) => reports.push({ ...progress, now }),
    () => now,
  );
  forecast.plan(['read', 'learn', 'attack', 'measure', 'write'], { learn: 1, attack: 2 });
  const stage = (id: 'training' | 'evaluating', name: string, total: number) => {
    for (let done = 1; done <= total; done++) {
      forecast.update({ id, stage: name, done, total });
      now++;
    }
  };
  // Seconds, in the proportions that the example table has.
  for (const [prefix, scale] of [
    ['', 5],
    ['Privacy check 1 of 2: ', 3],
    ['Privacy check 2 of 2: ', 3],
  ] as const) {
    stage('training', `${prefix}Finding relations`, 4 * scale);
    stage('training', `${prefix}Training`, 14 * scale);
    stage('training', `${prefix}Calibrating effects`, 2 * scale);
  }
  for (const name of ['Comparing columns', 'Looking for copies']) stage('evaluating', name, 7);

  expect([...new Set(reports.map(({ step }) => step))]).toEqual(['read', 'learn', 'attack', 'measure']);
  const estimates = reports.filter((report) => report.now >= 10);
  for (const report of estimates)
    expect(Math.abs(report.now + (report.secondsLeft ?? 0) - now) / now).toBeLessThan(0.15);
  const shares = estimates.map(({ share = 0 }) => share);
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares.at(-1)).toBeGreaterThan(0.9);
});
