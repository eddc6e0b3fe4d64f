import { indices, mean } from '../../math/arrays.js';
import { asNumbers } from '../compared-tables.js';
import type { Check } from './breaches.js';
import { byOwner, type Linked, type LinkedTable, previousIn, rowsWith } from './linked-tables.js';
import { TOLERATED } from './rules.js';

/** Rows that stand apart from their owner's others this often, and go against time this often, were merely shuffled. */
const SHUFFLED = { apart: 0.5, backwards: 0.25 };

/** That each history's rows stand in order of time, oldest or newest first, wherever the real ones do. */
export function timeChecks(linked: Linked): Check[] {
  return [...linked.orders].flatMap(([name, order]): Check[] => {
    const [real, synthetic] = [linked.real, linked.synthetic].map((side) => stepsOf(side[name], order));
    if (![1, -1].some((direction) => real.against(direction) <= TOLERATED)) return [];
    // Another generator may well list a history oldest first where the real file has it newest first.
    const directionOn = (steps: typeof real) =>
      real.against(1) > TOLERATED && steps.against(-1) < steps.against(1) ? -1 : 1;
    if (synthetic.apart > SHUFFLED.apart && synthetic.against(directionOn(synthetic)) > SHUFFLED.backwards) return [];
    const on: Check['on'] = (side) => {
      const steps = stepsOf(side[name], order);
      const direction = directionOn(steps);
      return (row) => (Number.isNaN(steps.gaps[row]) ? undefined : direction * steps.gaps[row] >= 0);
    };
    return [{ kind: 'time', table: name, rule: `"${order}" runs one way within each history`, columns: [order], on }];
  });
}

/** The gap from each row to the one above it in the file that has the same owner. */
function stepsOf({ owners, features }: LinkedTable, order: string) {
  const above = previousIn(byOwner(indices(owners.length), owners), owners);
  const { values } = asNumbers(features[features.findIndex(({ name }) => name === order)]);
  const gaps = values.map((value, row) => value - (values[above[row]] ?? Number.NaN));
  const rows = rowsWith(above);
  return {
    gaps,
    apart: mean(rows.map((row) => Number(above[row] !== row - 1))),
    against: (direction: number) => mean(rows.map((row) => Number(direction * gaps[row] < 0))),
  };
}
