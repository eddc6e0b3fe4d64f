import { countCodes, indices, mean, variance } from '../../math/arrays.js';
import { countAtMost, sortedNumbers } from '../../math/sorting.js';
import { countBelow } from '../../rules/values.js';
import { OWNER } from '../contents.js';
import type { ContextFeature } from '../context.js';
import type { Frame } from '../frame.js';
import { levelsOf } from './references.js';

/** A row sums up at most so many of its children's columns. */
const MOST_SUMMARIES = 6;
/** With so many rows to an owner, a network can know each owner by its features, and learn its history by heart. */
const LONG_HISTORY = 20;
/** An owner's feature bears on its rows if their means differ between its levels by so many deviations of chance. */
const LEAST_Z = 3.5;

/**
 * For a table with histories, the mean rank of each number in each row's children. An invoice draws these along its
 * customer's history, and its lines read them, so that a wholesaler's quantities are large in all of her invoices.
 */
export function summariesOf(frame: Frame): { name: string; values: Float64Array }[] {
  const children = [...frame.world.frames.values()].filter((child) => child.beyond(OWNER) === frame);
  return (frame.plan.hasHistories ? children : [])
    .filter((child) => child.places.some(Boolean))
    .flatMap((child) =>
      child.fields
        .filter(({ name, isNumber, clock }) => isNumber && !clock && child.values.has(name))
        .map(({ name }) => {
          const numbers = child.numbersAt(name, indices(child.rowCount));
          const sorted = sortedNumbers(numbers);
          const ranks = numbers.map((value) =>
            Number.isNaN(value) ? value : (countBelow(sorted, value) + countAtMost(sorted, value)) / 2 / sorted.length,
          );
          const values = meansByOwner(child, ranks, frame.rowCount).map((rank) => Math.round(1000 * rank));
          return { name: `mean rank of ${child.name}.${name}`, values };
        }),
    )
    .slice(0, MOST_SUMMARIES);
}

/** The places of those of its owners' features that a table with long histories need not read. */
export function idleContext(frame: Frame, far: readonly ContextFeature[]): number[] {
  const firsts = indices(frame.rowCount).filter((row) => frame.places[row] === 0 && frame.owners[row] >= 0);
  if (frame.rowCount < LONG_HISTORY * firsts.length) return [];
  const owners = frame.beyond(OWNER)?.rowCount ?? 0;
  const habits = frame.domains.flatMap((domain, index) => {
    const levels = levelsOf(domain, frame.positions[index]);
    const used = [...new Set(levels)];
    const traits = domain.numberPieces > 2 ? [levels] : used.map((one) => levels.map((level) => Number(level === one)));
    return traits.map((trait) => {
      const means = meansByOwner(frame, trait, owners);
      return Float64Array.from(firsts, (row) => means[frame.owners[row]]);
    });
  });
  return far.flatMap(({ domain, at }, place) => {
    const levels = levelsOf(domain, at(firsts));
    return habits.some((habit) => differs(habit, levels)) ? [] : [place];
  });
}

function meansByOwner({ owners }: Frame, values: ArrayLike<number>, count: number): Float64Array {
  const [totals, counts] = [new Float64Array(count), new Float64Array(count)];
  for (const [row, owner] of owners.entries()) {
    if (owner < 0 || Number.isNaN(values[row])) continue;
    totals[owner] += values[row];
    counts[owner]++;
  }
  return totals.map((total, owner) => total / counts[owner]);
}

/** A one-way analysis of variance, with Wilson and Hilferty's normal approximation. */
function differs(values: Float64Array, levels: Int32Array): boolean {
  const counts = countCodes(levels, 1 + levels.reduce((most, level) => Math.max(most, level), 0));
  const totals = new Float64Array(counts.length);
  const centre = mean(values);
  for (const [i, level] of levels.entries()) totals[level] += values[i] - centre;
  const between = totals.reduce((all, total, level) => all + (counts[level] && total ** 2 / counts[level]), 0);
  const free = counts.filter(Boolean).length - 1;
  const spread = 2 / (9 * free);
  return (Math.cbrt(between / variance(values) / free) - 1 + spread) / Math.sqrt(spread) > LEAST_Z;
}
