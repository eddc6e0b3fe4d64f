import { countAtMost } from '../../math/sorting.js';
import type { RuleOf } from '../../schema/rule.js';
import type { Resolver, RuleSolver } from '../solver.js';
import { type CellValue, tester } from '../values.js';
import { dependenceStep } from './dependence.js';

export function bandsSolver(rule: RuleOf<'bands'>, { field, refuse }: Resolver): RuleSolver {
  const [column, from] = [field(rule.column), field(rule.from)];
  const cuts = Float64Array.from(rule.cuts);
  if (!from.isNumber || from.clock) throw refuse(`"${from.name}" is not a number`);
  if (rule.values.length !== cuts.length + 1) throw refuse('it needs one more value than cuts');
  if (cuts.some((cut, i) => i > 0 && cut <= cuts[i - 1])) throw refuse('its cuts are not ascending');
  const values = column.read(rule.values);
  const starts = rule.cuts.map((cut) => (from.round(cut) < cut ? from.beside(from.round(cut), 1) : from.round(cut)));
  const ranges = values.map(
    (_, band) => [starts[band - 1] ?? -Infinity, from.beside(starts[band] ?? Infinity, -1)] as const,
  );

  const valueFor = (key: CellValue) => (typeof key === 'number' ? values[countAtMost(cuts, key)] : undefined);
  const keysFor = (value: CellValue) =>
    ranges
      .filter((_, band) => values[band] === value)
      .flat()
      .filter(Number.isFinite);

  return {
    rule,
    members: [column, from],
    narrow([allowed]) {
      if (allowed.missing) return [];
      const allows = tester(allowed);
      const kept = ranges.filter(([low, high], band) => low <= high && allows(values[band]));
      return [undefined, { ranges: kept, labels: { except: [] }, missing: true }];
    },
    bind: ([cells, keys], { random }) => dependenceStep(cells, keys, { valueFor, keysFor }, random),
  };
}
