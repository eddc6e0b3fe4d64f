import { CopyTest, type HonestLinks, isExact, type RealTables } from '../privacy/copies.js';
import type { Link } from '../privacy/linkage.js';
import { COARSE } from './calibrated-rule.js';

/** The share of honest rows that may be dropped for a link that is merely unusually close. */
const LINK_LOSS = 0.005;

/**
 * Finds, among the rows that are still kept, those that record linkage ties to a real person. Distances miss them when
 * a column has been replaced. What it leaves would pass the evaluation's test for copies.
 */
export function linkedCopies(
  sides: RealTables,
  { honest, links: all }: { readonly honest: HonestLinks; readonly links: readonly Link[] },
  isKept: readonly boolean[],
  /** Where a link drops all of a person's rows, how many that is on average. Identical rows are then judged here too. */
  rowsEach?: number,
): Link[] {
  const test = new CopyTest(sides, honest);
  const honestScores = Float64Array.from(honest.links, ({ score }) => score)
    .sort()
    .reverse();
  const highestHonest = honestScores[Math.floor((LINK_LOSS * honest.rows) / (rowsEach ?? 1))] ?? 0;
  const dropsIdentical =
    rowsEach !== undefined && rowsEach * honest.links.filter(isExact).length < COARSE * honest.rows;

  const links = all.filter(({ row }) => isKept[row]);
  const keptRows = isKept.filter(Boolean).length;
  // Otherwise identical rows are left to the rule for coarse tables, unless there are too many of them.
  const dropped = new Set(links.filter((link) => (isExact(link) ? dropsIdentical : link.score > highestHonest)));
  // Each round leaves fewer rows, among which fainter copies can stand out.
  for (let before = -1; dropped.size > before && dropped.size < keptRows;) {
    before = dropped.size;
    const left = links.filter((link) => !dropped.has(link));
    for (const excess of test.run(left, keptRows - dropped.size).flat())
      if (excess.established) for (const link of excess.links) dropped.add(link);
  }
  return [...dropped];
}

export function findingOf(link: Link) {
  return { reason: isExact(link) ? 'copy' : 'near-copy' } as const;
}
