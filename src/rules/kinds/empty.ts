import type { Allowed } from '../../schema/feature.js';
import { intersect } from '../../schema/kinds/labels.js';
import type { RuleOf } from '../../schema/rule.js';
import type { Field } from '../fields.js';
import { KNOWN, type RepairColumn } from '../repair-column.js';
import type { Resolver, RuleSolver } from '../solver.js';
import { allowOnly, type CellValue, complement, isNothing, tester } from '../values.js';

type Empty = RuleOf<'empty'>;

/** The cells of a column for which a rule is on, and those for which it is off. */
interface Sides {
  readonly on: Allowed;
  readonly off: Allowed;
}

export function emptySolver(rule: Empty, { field, refuse }: Resolver): RuleSolver {
  const [column, when] = [field(rule.column), field(rule.when)];
  const tests = [rule.is, rule.isNot, rule.below, rule.atLeast].filter((test) => test !== undefined);
  if (tests.length !== 1) throw refuse('it needs exactly one of "is", "isNot", "below" and "atLeast"');
  if (typeof tests[0] === 'number' && (!when.isNumber || when.clock)) throw refuse(`"${when.name}" is not a number`);
  const sides = [listedSides(column, [rule.value ?? null]), triggerSides(rule, when)];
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

function triggerSides({ is, isNot, below, atLeast = 0 }: Empty, when: Field): Sides {
  if (is) return listedSides(when, is);
  if (isNot) return swap(listedSides(when, isNot));
  const bound = below ?? atLeast;
  const start = when.round(bound) < bound ? when.beside(when.round(bound), 1) : when.round(bound);
  const range = below === undefined ? ([start, Infinity] as const) : ([-Infinity, when.beside(start, -1)] as const);
  return sidesOf(when, { ranges: [range], labels: { only: [] }, missing: false });
}

/** `null` stands for every spelling of a missing cell. */
function listedSides(field: Field, cells: readonly (string | null)[]): Sides {
  const { labels } = field.present;
  const spellings = cells.includes(null) && 'except' in labels ? labels.except : [];
  return sidesOf(field, allowOnly([...field.read(cells), ...spellings]));
}

function sidesOf(field: Field, on: Allowed): Sides {
  const off = complement(on, (value, side) => field.beside(value, side));
  return { on, off: field.isNumber ? off : { ...off, ranges: [] } };
}

function swap({ on, off }: Sides): Sides {
  return { on: off, off: on };
}
