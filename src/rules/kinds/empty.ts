import type { Allowed } from '../../schema/feature.js';
import { intersect } from '../../schema/kinds/labels.js';
import type { CellSet, RuleOf } from '../../schema/rule.js';
import type { Field } from '../fields.js';
import { KNOWN, type RepairColumn } from '../repair-column.js';
import type { Resolver, RuleSolver } from '../solver.js';
import { type CellValue, isNothing, tester } from '../values.js';
import { allowedIn, outside } from './never.js';

type Empty = RuleOf<'empty'>;

/** The cells of a column for which a rule is on, and those for which it is off. */
interface ComparedTables {
  readonly on: Allowed;
  readonly off: Allowed;
}

export function emptySolver(rule: Empty, { field, refuse }: Resolver): RuleSolver {
  const [column, when] = [field(rule.column), field(rule.when)];
  const tests = [rule.is, rule.isNot, rule.below, rule.atLeast].filter((test) => test !== undefined);
  if (tests.length !== 1) throw refuse('it needs exactly one of "is", "isNot", "below" and "atLeast"');
  if (typeof tests[0] === 'number' && (!when.isNumber || when.clock)) throw refuse(`"${when.name}" is not a number`);
  const sides = [sidesOf(column, { is: [rule.value ?? null] }), sidesOf(when, rule)];
  const [isEmpty, isTriggered] = sides.map(({ on }) => tester(on));
  const [emptyValue] = column.read([rule.value ?? null]);
  const listed = when.read(rule.is ?? rule.isNot ?? []);
  const ends = typeof tests[0] === 'number' ? [sides[1].on, sides[1].off].flatMap(({ ranges }) => ranges.flat()) : [];
  const spare = [...listed, ...ends.filter(Number.isFinite)];
  // Where the rule is about a value such as 0, a row with an empty cell on either side is exempt.
  const skipsBlanks = [rule.value !== undefined, !listed.includes(null)];

  return {
    rule,
    members: [column, when],
    narrow: (allowed) =>
      [1, 0].map((other) => {
        if (skipsBlanks[other] && allowed[other].missing) return undefined;
        const [canBeOn, canBeOff] = [sides[other].on, sides[other].off].map(
          (side) => !isNothing(intersect(side, allowed[other])),
        );
        const own = sides[1 - other];
        return canBeOn === canBeOff ? undefined : canBeOn ? own.on : own.off;
      }),

    bind([cells, triggers], { random, evenOut }) {
      // With nothing known or asked for, the drawn side stands, so that other repairs cannot change its share.
      if (evenOut && rule.value !== undefined) {
        triggers.guards.push((value, row) => isTriggered(value) === isTriggered(triggers.values[row]));
        cells.guards.push((value, row) => isEmpty(value) === isTriggered(triggers.values[row]));
      }
      const switchTo = (
        target: RepairColumn,
        row: number,
        test: (value: CellValue) => boolean,
        fallbacks: readonly CellValue[],
      ) =>
        target.borrow(row, (value) => !target.field.isBlank(value) && test(value), random) ||
        fallbacks.some((value) => test(value) && target.move(row, value));
      const moveColumn = (row: number) =>
        isEmpty(cells.values[row]) ? switchTo(cells, row, (value) => !isEmpty(value), []) : cells.move(row, emptyValue);
      const moveTrigger = (row: number) =>
        switchTo(triggers, row, (value) => isTriggered(value) === isEmpty(cells.values[row]), spare);
      return {
        deduce: (row) =>
          triggers.fixed[row] === KNOWN && isTriggered(triggers.values[row]) && cells.settle(row, emptyValue),
        holds(row) {
          const [value, trigger] = [cells.values[row], triggers.values[row]];
          if ((skipsBlanks[0] && column.isBlank(value)) || (skipsBlanks[1] && when.isBlank(trigger))) return true;
          return isEmpty(value) === isTriggered(trigger);
        },
        repair(row) {
          if (cells.moves > triggers.moves && moveTrigger(row)) return;
          if (!moveColumn(row)) moveTrigger(row);
        },
      };
    },
  };
}

function sidesOf(field: Field, set: CellSet): ComparedTables {
  const on = allowedIn(field, set);
  return { on, off: outside(field, on) };
}
