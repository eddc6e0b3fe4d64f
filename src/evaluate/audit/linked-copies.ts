import type { People } from '../../schema/people/people.js';
import type { MeasureOptions } from '../metric.js';
import { CopyTest } from '../privacy/copies.js';
import type { Link } from '../privacy/linkage.js';
import type { Reading } from '../reader.js';

/** The share of honest rows that may be dropped for a link that is merely unusually close. */
const LINK_LOSS = 0.005;

/**
 * Gives the function that finds, among the rows that are still kept, those that record linkage ties to a real person.
 * Distances miss them when a column has been replaced. What it leaves would pass the evaluation's test for copies.
 */
export async function linkedCopies(
  real: Reading,
  holdout: Reading | undefined,
  options: MeasureOptions,
): Promise<(table: Reading, isKept: readonly boolean[]) => Promise<Link[]>> {
  const idsOf = ({ ids }: People) => new Uint32Array(ids);
  const test = await CopyTest.calibrate(
    {
      real: real.side,
      people: idsOf(real.people),
      holdout: holdout?.side,
      holdoutPeople: holdout && idsOf(holdout.people),
    },
    options,
  );
  const honestScores = test.honestLinks.map(({ score }) => score).sort((a, b) => b - a);
  const highestHonest = honestScores[Math.floor(LINK_LOSS * test.honestRows)] ?? 0;

  return async ({ side }, isKept) => {
    const links = (await test.linker.link(side)).filter(({ row }) => isKept[row]);
    const keptRows = isKept.filter(Boolean).length;
    // Identical rows are left to the rule for coarse tables, unless there are too many of them.
    const dropped = new Set(links.filter(({ score, differing }) => score > highestHonest && differing.length > 0));
    // Each round leaves fewer rows, among which fainter copies can stand out.
    for (let before = -1; dropped.size > before && dropped.size < keptRows;) {
      before = dropped.size;
      const left = links.filter((link) => !dropped.has(link));
      for (const excess of test.run(left, keptRows - dropped.size).flat())
        if (excess.established) for (const link of excess.links) dropped.add(link);
    }
    return [...dropped];
  };
}
