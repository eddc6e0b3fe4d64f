import type { RuleOf } from '../../schema/rule.js';
import type { Field } from '../fields.js';
import type { Resolver, RuleSolver } from '../solver.js';

/** Numbers that are multiples of a step. Their field rounds to it, so drawn and computed values mostly fit already. */
export function stepSolver(rule: RuleOf<'step'>, { field, refuse }: Resolver): RuleSolver {
  const column = field(rule.column);
  if (!column.isNumber || column.clock) throw refuse(`"${column.name}" is not a number`);
  if (rule.endings?.some((ending) => ending >= rule.step)) throw refuse('its "endings" must be below its "step"');
  const isOnStep = stepTest(rule, column);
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

/** Whether a number is on the step, as far as the column can spell that. True for NaN. */
export function stepTest({ step, endings = [0], except = [] }: RuleOf<'step'>, field: Field) {
  return (value: number): boolean =>
    except.includes(value) ||
    endings.some((ending) => {
      const exact = Math.round((value - ending) / step) * step + ending;
      // The margin allows for numbers that were stored as 32-bit floats.
      const margin = Math.min(2e-7 * Math.abs(value), step / 1000);
      return !(Math.abs(value - exact) > margin) || value === field.spellable(exact);
    });
}
