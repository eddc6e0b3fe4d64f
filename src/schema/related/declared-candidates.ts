// Other values for a cell that breaks a CHECK or repeats a key.
import type { Random } from '../../math/random.js';
import { columnsIn, type Expression, operandsOf, partsOf } from '../../table/expression.js';
import type { Cell } from '../../table/table.js';
import { cutTo } from '../kinds/replaced.js';
import type { DeclaredColumn } from './declared-column.js';
import { numberIn, patternOf } from './declared-evaluate.js';
import type { Rows } from './declared-rows.js';
import { textMatching } from './declared-text.js';

/** How many other rows' cells are tried. */
const DONORS = 8;
/** A CHECK with more parts than this is a list, whose sums and quotients mean nothing. */
const MOST_COMBINED = 8;

/** Values that might meet a CHECK: those at its bounds, nearest first, then those of other rows, then any. */
export function candidates(rows: Rows, column: DeclaredColumn, check: Expression, row: number, random: Random): Cell[] {
  const cell = rows.cellAt(column.name, row);
  const parts = partsOf(check);
  const bounds = parts.flatMap((part) => (columnsIn(part).includes(column.name) ? [] : [rows.value(part, row)]));
  const cells = rows.cells.get(column.name) ?? [];
  const donors = Array.from({ length: DONORS }, () => cells[random.integer(cells.length)]);
  const last = [column.makeUp(random, rows.firstRow + row), column.definition.notNull ? undefined : null];
  if (column.isNumber) {
    const own = Number(column.valueOf(cell) ?? column.valueOf(donors.find(Boolean) ?? last[0] ?? null));
    const near = bounds.flatMap((bound) => {
      const value = bound === null ? null : column.valueOf(column.spell(bound) ?? null);
      return value === null ? [] : [0, 1, -1].map((steps) => Number(value) + steps * column.step);
    });
    // Where the column is inside a sum or a product, its bound is none of the parts' values.
    const further = bounds.flatMap((a) =>
      bounds.flatMap((b) => [Number(a) - Number(b), Number(a) + Number(b), Math.floor(Number(a) / Number(b))]),
    );
    const sorted = (values: number[]) =>
      values
        .filter(Number.isFinite)
        .sort((a, b) => Math.abs(a - own) - Math.abs(b - own))
        .map((value) => column.spell(value));
    // A made-up number has no place of its own to stay near.
    const between = rows.drawn.get(column.name)?.[row] === null ? within(rows, column, row, random) : undefined;
    const isFew = bounds.length <= MOST_COMBINED;
    return distinct([
      ...(cell === null ? donors : []),
      between,
      ...sorted(near),
      ...donors,
      ...(isFew ? sorted(further) : []),
      ...last,
    ]);
  }
  const texts = random.shuffle(bounds.filter((bound) => typeof bound === 'string'));
  const matches = parts.flatMap((part) => {
    const text = operandsOf(part, 'like', 'ilike', 'matches', 'imatches')?.[1];
    const pattern = text && 'text' in text && 'apply' in part ? patternOf(part.apply, text.text) : undefined;
    return pattern ? [textMatching(pattern, random)] : [];
  });
  const text = cell ?? last[0] ?? '';
  const sized = bounds.flatMap((size) =>
    typeof size === 'number' && size > 0 && size < 1000 ? [size, size + 1, size - 1] : [],
  );
  const respelled = [
    text.toUpperCase(),
    text.toLowerCase(),
    text.trim(),
    ...sized.map((size) => text.slice(-size).padEnd(size, 'x')),
  ];
  const unseen = matches.length > 0 ? [] : texts.filter((one) => !rows.seen(column).has(one));
  const all = [
    ...(cell === null ? donors : [...respelled, ...unseen]),
    ...matches,
    ...donors,
    ...(matches.length > 0 ? [] : texts),
  ];
  return distinct([...all.map((one) => (one === null ? undefined : column.nearest(one))), ...last]);
}

/** A value between the lowest and the highest that the column is compared with. */
function within(rows: Rows, column: DeclaredColumn, row: number, random: Random): string | undefined {
  const ends = rows.checks.flatMap(partsOf).flatMap((part) => {
    const sides = operandsOf(part, '<', '<=', '>', '>=') ?? [];
    const other = sides.find((side) => !columnsIn(side).includes(column.name));
    const end = other && columnsIn(part).includes(column.name) ? rows.value(other, row) : null;
    return end === null ? [] : [numberIn(end)];
  });
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  return low < high ? column.spell(low + random.uniform() * (high - low)) : undefined;
}

/** A value near the row's own, and further from it with each try. */
export function variant(
  rows: Rows,
  column: DeclaredColumn,
  row: number,
  tries: number,
  random: Random,
): string | undefined {
  const cell = rows.cellAt(column.name, row) ?? '';
  const { storage, form, labels } = column.definition;
  if (column.isNumber) {
    const steps = (1 + random.integer(Math.ceil(1.4 ** tries))) * (random.integer(2) ? 1 : -1);
    const value = Number(column.valueOf(cell));
    return column.spell(value + (value > 0 && value + steps * column.step <= 0 ? -steps : steps) * column.step);
  }
  if (form || labels || storage.type === 'json') return column.makeUp(random, rows.firstRow + row + tries);
  const [, start, domain = ''] = /^(.*?)(@[^@]*)?$/s.exec(cell) ?? [];
  const number = (rows.firstRow + row + 1 + (tries > 1 ? random.integer(10 ** Math.ceil(tries / 4)) : 0)).toString(
    tries > 0 ? 36 : 10,
  );
  const { length = Infinity } = storage;
  return cutTo(start, length - number.length - domain.length) + (number + domain).slice(-length);
}

function distinct(cells: readonly (Cell | undefined)[]): Cell[] {
  return [...new Set(cells)].filter((cell) => cell !== undefined);
}
