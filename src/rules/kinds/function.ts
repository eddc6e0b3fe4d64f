import type { RuleOf } from '../../schema/rule.js';
import type { Field } from '../fields.js';
import type { Resolver, RuleSolver } from '../solver.js';

export type FunctionRule = RuleOf<'function'>;

type Pair = readonly [
  forward: (x: number, parameter: number) => number,
  inverse: (y: number, parameter: number) => number,
];

/** Each function with its inverse, on the positive side where there are two. */
export const FUNCTIONS: Readonly<Record<FunctionRule['apply'], Pair>> = {
  log: [Math.log, Math.exp],
  log10: [Math.log10, (y) => 10 ** y],
  log2: [Math.log2, (y) => 2 ** y],
  exp: [(x, rate) => Math.exp(rate * x), (y, rate) => Math.log(y) / rate],
  power: [(x, power) => x ** power, (y, power) => Math.abs(y) ** (1 / power)],
  abs: [Math.abs, (y) => y],
  positivePart: [(x) => Math.max(x, 0), (y) => y],
  negativePart: [(x) => Math.min(x, 0), (y) => y],
  // The margin keeps 0.3 / 0.1 from being rounded down to 2.
  floor: [(x, step) => Math.floor(x / step + 1e-9), (y, step) => y * step],
};

/** Many such columns were computed in 32-bit floats. */
const FLOAT_ERROR = 2.5e-7;

/** A column that is a function of one other. It is computed, unless it is known or under a condition. */
export function functionSolver(rule: FunctionRule, { field, refuse }: Resolver): RuleSolver {
  const members = [rule.column, rule.from].map(field);
  const unfit = members.find(({ isNumber, clock }) => !isNumber || clock);
  if (unfit) throw refuse(`"${unfit.name}" is not a number`);
  const { parameter = 1, shift = 0, scale = 1, constant = 0 } = rule;
  if (parameter === 0 || scale === 0) throw refuse('its "parameter" and "scale" may not be 0');
  const [result, input] = members;
  const { evaluate, matches, floatError } = curveOf(rule, result, input);
  const inputsFor = (y: number, near: number) => {
    const root = FUNCTIONS[rule.apply][1]((y - constant) / scale, parameter);
    return [root - shift, -root - shift]
      .sort((a, b) => Math.abs(a - near) - Math.abs(b - near))
      .map((x) => input.round(x));
  };
  return {
    rule,
    members,
    bind([column, from], { random }) {
      column.isDependent = true;
      const gives = (y: number) => (x: unknown) =>
        typeof x === 'number' && Number.isFinite(evaluate(x)) && matches(x, y);
      // Real results were rounded in their own way, so a frequent one keeps the last digit that it was drawn with.
      const resultFor = (x: number) => {
        const exact = evaluate(x);
        const drawn = column.commonestNear(exact, floatError(exact));
        return drawn !== undefined && matches(x, drawn) ? drawn : column.nearest(exact);
      };
      const compute = (row: number) => column.move(row, resultFor(from.number(row)));
      return {
        deduce: (row) => from.fixed[row] > 0 && column.settle(row, column.nearest(evaluate(from.number(row)))),
        holds: (row) => matches(from.number(row), column.number(row)),
        repair(row) {
          const y = column.number(row);
          const invert = () =>
            inputsFor(y, from.number(row)).some((x) => gives(y)(x) && from.move(row, x)) ||
            from.borrow(row, gives(y), random);
          // If another rule keeps changing the column back, the input must change instead.
          if ((column.moves > from.moves + 1 && invert()) || compute(row) || invert() || column.fixed[row]) return;
          const isAllowed = (x: unknown) => typeof x === 'number' && column.allows(result.round(evaluate(x)));
          if (!inputsFor(y, from.number(row)).some((x) => isAllowed(x) && from.move(row, x)))
            from.borrow(row, isAllowed, random);
          compute(row);
        },
      };
    },
  };
}

/** `matches` is also true where the function is undefined, or a number is missing. */
export function curveOf(rule: FunctionRule, result: Field, input: Field) {
  const { parameter = 1, shift = 0, scale = 1, constant = 0, rounded } = rule;
  const [forward] = FUNCTIONS[rule.apply];
  const evaluate = (x: number) => scale * forward(x + shift, parameter) + constant;
  // Rounding down leaves nothing further to round.
  const rounding = (y: number) => (rule.apply === 'floor' ? 0 : result.step(y) / 2);
  const floatError = (y: number) => FLOAT_ERROR * (Math.abs(y) + Math.abs(constant) + Math.abs(scale * shift));
  const matches = (x: number, y: number) => {
    const exact = evaluate(x);
    const error = Math.abs(exact - y);
    if (error === 0 || !Number.isFinite(error)) return true;
    const half = input.step(x) / 2;
    const slack = rounded ? Math.max(...[x - half, x + half].map((near) => Math.abs(evaluate(near) - exact) || 0)) : 0;
    return error <= rounding(y) + floatError(exact) + slack;
  };
  return { evaluate, matches, floatError };
}
