/** A good generator is a little closer to its training rows than fresh rows are, without copying any. */
export const LEAST_RATIO = 3;

/** Counts of rows, or of runs of them. */
interface Crowd {
  readonly real: number;
  readonly synthetic: number;
  /** The synthetic ones that match a real one. */
  readonly matching: number;
  /** Those that match no real one, and those among them that match each other. */
  readonly fresh: number;
  readonly meeting: number;
}

/**
 * How many synthetic rows match a real one only because few rows are possible. Real people do not show this where they
 * differ by design, as in a dosing schedule or a price list. The synthetic rows that are nobody's do, by how often they meet.
 */
export function crowdedMatches({ real, synthetic, matching, fresh, meeting }: Crowd): number {
  // One pair proves nothing.
  if (meeting <= 2) return 0;
  // The fresh rows fall at random into cells that no real row has, and how often they meet tells how many those are.
  const emptyCells = fresh / -Math.log(1 - (meeting - 2) / fresh);
  const expected = (synthetic * real) / (real + emptyCells);
  // Rows that meet each other far more often than they meet real ones are a generator's repeats, and excuse nothing.
  return 2 * matching < expected ? 0 : expected;
}
