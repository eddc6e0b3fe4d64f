import type { RuleOf } from '../../schema/rule.js';
import type { Resolver, RuleSolver } from '../solver.js';

/** Numbers that are multiples of a step. Their field rounds to it, so drawn and computed values mostly fit already. */
export function stepSolver(rule: RuleOf<'step'>, { field, refuse }: Resolver): RuleSolver {
  const column = field(rule.column);
  if (!column.isNumber || column.clock) throw refuse(`"${column.name}" is not a number`);
  if (rule.endings?.some((ending) => ending >= rule.step)) throw refuse('its "endings" must be below its "step"');
  const isOnStep = stepTest(rule, (value) => column.step(value));
  return {
    rule,
    members: [column],
    bind: ([cells]) => ({
      holds: (row) => isOnStep(cells.number(row)),
      repair(row) {
        const value = cells.number(row);
        [column.round(value), column.beside(value, 1), column.beside(value, -1)].some((one) => cells.move(row, one));
      },
    }),
  };
}

/** Whether a number is on the step, up to half of the `unit` that it is written in. True for NaN. */
export function stepTest({ step, endings = [0], except = [] }: RuleOf<'step'>, unit: (value: number) => number) {
  return (value: number): boolean =>
    except.includes(value) ||
    endings.some((ending) => {
      const error = Math.abs(value - ending - Math.round((value - ending) / step) * step);
      return error === 0 || !(error > 0.501 * unit(value) + 1e-9 * step);
    });
}
