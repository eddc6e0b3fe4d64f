import { countAtMost, sortedNumbers } from '../../math/sorting.js';
import type { RuleOf } from '../../table/rule.js';
import type { Cells } from '../cells.js';
import type { Link, Resolver, Step } from '../link.js';
import { type Value, valuesOf } from '../values.js';

/** Generators learn a value that this share of the rows holds by itself, so copying leaves it alone. */
export const HEAP_SHARE = 0.02;
/** With fewer rows, handing values round would move them too far. */
const EVEN_OUT_ROWS = 500;

export function copyLink(rule: RuleOf<'copy'>, { field, refuse }: Resolver): Link {
  const members = [rule.column, ...rule.of].map(field);
  if (members.some(({ isNumber, clock }) => !isNumber || clock !== members[0].clock)) {
    throw refuse('its columns are not all numbers, or all dates or times of one kind');
  }
  const labels = ['none', ...rule.of.map((name) => `= ${name}`)];
  return {
    rule,
    members,
    extra([column, ...sources]) {
      const codes = new Int32Array(column.length);
      for (let row = 0; row < codes.length; row++) {
        const value = column[row];
        codes[row] =
          typeof value === 'number' && value !== 0 ? sources.findIndex((source) => source[row] === value) + 1 : 0;
      }
      return { kind: 'category', name: `${rule.column} equals`, labels, codes };
    },
    bind([column, ...sources], { extra, evenOut = false }) {
      const chosen = extra ? valuesOf(extra).map((label) => sources[labels.indexOf(String(label)) - 1]) : [];
      return copyStep(column, chosen, evenOut);
    },
  };
}

function copyStep(column: Cells, sources: (Cells | undefined)[], evenOut: boolean): Step {
  const isLoose = looseTest(column);
  const copy = (row: number) => {
    const offered = sources[row]?.values[row] ?? null;
    return isLoose(offered) && column.field.round(offered) === offered && column.move(row, offered);
  };
  return {
    prepare() {
      const copied: number[] = [];
      const own: number[] = [];
      sources.forEach((source, row) => {
        const value = column.values[row];
        if (isLoose(value) && copy(row)) {
          copied.push(row);
          return;
        }
        if (isLoose(value)) own.push(row);
        if (source && column.fixed[row] && isLoose(value) && isLoose(source.values[row])) source.move(row, value);
        sources[row] = undefined;
      });
      if (evenOut && sources.length >= EVEN_OUT_ROWS) restoreDistribution(column, copied, own);
    },
    holds: (row) => sources[row] === undefined || sources[row].values[row] === column.values[row],
    // A copy follows its source once if another rule moves that, and then gives way.
    repair(row) {
      if (column.moves === 0) copy(row);
      sources[row] = undefined;
    },
  };
}

function looseTest(column: Cells): (value: Value) => value is number {
  const heap = Math.max(10, HEAP_SHARE * column.values.length);
  return (value): value is number => typeof value === 'number' && value !== 0 && column.count(value) < heap;
}

/** Each copy takes the place of the drawn value nearest to it. The other rows share out the rest, keeping their order. */
function restoreDistribution(column: Cells, copied: readonly number[], own: readonly number[]): void {
  const drawn = sortedNumbers([...copied, ...own].map((row) => column.drawn[row] as number));
  const copies = sortedNumbers(copied.map((row) => column.number(row)));
  const places = Array.from(copies, (value) => countAtMost(drawn, value) - 1);
  // Copies that want the same place spread upwards, and back down from the top where they run out.
  for (let i = 0; i < places.length; i++) places[i] = Math.max(places[i], i === 0 ? 0 : places[i - 1] + 1);
  const taken = new Set(places.map((place, i) => Math.min(place, drawn.length - places.length + i)));
  const rest = drawn.filter((_, place) => !taken.has(place));
  own
    .toSorted((a, b) => column.number(a) - column.number(b) || a - b)
    .forEach((row, rank) => {
      column.move(row, rest[rank]);
    });
}
