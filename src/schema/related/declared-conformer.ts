import { indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { Constraint, TableDefinition } from '../../table/catalogue.js';
import { mapCells } from '../../table/cell-types.js';
import { columnsIn, type Expression, operandsOf, partsOf } from '../../table/expression.js';
import { type Cell, type Column, Table } from '../../table/table.js';
import { cutTo } from '../kinds/replaced.js';
import { DeclaredColumn, randomFor } from './declared-column.js';
import { evaluate, numberIn, patternOf } from './declared-evaluate.js';
import { KeyHashes } from './declared-key-hashes.js';
import { termsOf } from './declared-rules.js';
import { textMatching } from './declared-text.js';

/** How often a row is given other values before it is left for the database to refuse. */
const MOST_TRIES = 60;
const DONORS = 8;

/**
 * Makes the last step for each drawn block, which makes its cells valid under the table's definition, and changes
 * no cell that is. Cells that link tables are never changed. Blocks must come in order, for the sake of unique keys.
 */
export async function conformer(definition: TableDefinition): Promise<(block: Table, firstRow: number) => Table> {
  const { columns = [], constraints = [], foreignKeys = [] } = definition;
  if (columns.length === 0) return (block) => block;
  const declared = columns.map((column) => new DeclaredColumn(column));
  const linked = new Set([
    ...foreignKeys.flatMap((key) => key.columns),
    ...columns.filter(({ referenced }) => referenced).map(({ name }) => name),
  ]);
  const binding = constraints.filter(({ unchecked }) => !unchecked);
  const checks = binding.flatMap(({ kind, condition }) =>
    /check|bound/.test(kind) && condition ? termsOf(condition, 'and') : [],
  );
  const checked = checks.flatMap(columnsIn);
  // The primary key is drawn unique, and stays so unless a CHECK changes it.
  const keys = binding
    .filter(
      ({ kind, terms, columns }) =>
        terms && (kind === 'unique' || (kind === 'primary' && columns.some((name) => checked.includes(name)))),
    )
    .filter(({ columns }) => columns.some((name) => !linked.has(name)))
    .map((constraint) => ({ constraint, used: new KeyHashes() }));

  return (block, firstRow) => {
    const present = declared.filter(({ name }) => block.names.includes(name));
    const has = (names: readonly string[]) => names.every((name) => block.names.includes(name));
    const rows = new Rows(
      block,
      present,
      linked,
      firstRow,
      checks.filter((check) => has(columnsIn(check))),
    );
    for (let row = 0; row < block.rowCount; row++) {
      rows.meetChecks(row);
      for (const { constraint, used } of keys) if (has(constraint.columns)) rows.makeUnique(row, constraint, used);
    }
    return rows.table();
  };
}

/** A block's cells while they are mended. */
class Rows {
  private readonly columns: ReadonlyMap<string, DeclaredColumn>;
  private readonly drawn = new Map<string, readonly Cell[]>();
  private readonly cells = new Map<string, Cell[]>();
  private readonly formulas: (readonly [DeclaredColumn, Expression])[];

  constructor(
    private readonly block: Table,
    columns: readonly DeclaredColumn[],
    private readonly linked: ReadonlySet<string>,
    private readonly firstRow: number,
    private readonly checks: readonly Expression[],
  ) {
    this.columns = new Map(columns.map((column) => [column.name, column]));
    for (const column of columns) {
      const drawn = block.cells(column.name);
      this.drawn.set(column.name, drawn);
      this.cells.set(
        column.name,
        linked.has(column.name) ? drawn : this.typed(column, block.column(column.name), drawn),
      );
    }
    this.formulas = columns.flatMap((column) => {
      const formula = column.definition.generated?.value;
      const isKnown = formula && !linked.has(column.name) && columnsIn(formula).every((name) => this.columns.has(name));
      return isKnown ? [[column, formula] as const] : [];
    });
  }

  /** Changes one cell at a time, to the first value that breaks fewer CHECKs. If none does, changes them at random. */
  meetChecks(row: number): void {
    this.compute(row);
    let broken = this.broken(row);
    if (broken.length === 0) return;
    const original = this.cells
      .values()
      .map((cells) => cells[row])
      .toArray();
    const random = randomFor(this.columns.values().next().value as DeclaredColumn, `row ${this.firstRow + row}`);
    for (let tries = 0; tries < MOST_TRIES && broken.length > 0; tries++) {
      const [check] = broken;
      const choices = this.freeAmong(columnsIn(check)).map(
        (column) => [column, this.candidates(column, check, row, random)] as const,
      );
      if (choices.length === 0) broken = broken.slice(1);
      else {
        const before = this.broken(row).length;
        const helps = () => this.broken(row).length < before;
        const isMended = choices.some(([column, cells]) => cells.some((cell) => this.keepIf(column, row, cell, helps)));
        for (const [column, cells] of isMended ? [] : choices)
          this.keepIf(column, row, cells[random.integer(cells.length)] ?? this.cellAt(column.name, row), () => true);
        broken = this.broken(row).filter((one) => this.freeAmong(columnsIn(one)).length > 0);
      }
    }
    if (broken.length > 0)
      for (const [index, cells] of [...this.cells.values()].entries()) cells[row] = original[index];
  }

  makeUnique(row: number, { terms = [], condition, columns }: Constraint, used: KeyHashes): void {
    const isNew = () => {
      if (condition && !this.value(condition, row)) return true;
      // A double would merge long integers.
      const key = terms.map(({ value }) =>
        'column' in value && !/^time/.test(this.columns.get(value.column)?.definition.storage.type ?? '')
          ? this.cellAt(value.column, row)
          : this.value(value, row),
      );
      return key.includes(null) || used.add(key.join('\0'));
    };
    if (isNew()) return;
    const allowed = this.broken(row).length;
    const passes = () => this.broken(row).length <= allowed && isNew();
    const free = this.freeAmong(columns);
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      for (const column of free) {
        const random = randomFor(column, `${this.firstRow + row} ${tries}`);
        const own = this.checks.filter((check) => columnsIn(check).includes(column.name));
        const others = [
          this.variant(column, row, tries, random),
          ...own.flatMap((check) => this.candidates(column, check, row, random)),
        ];
        if (others.some((cell) => cell != null && this.keepIf(column, row, cell, passes))) return;
      }
    }
    // An empty cell equals no other.
    free.some((column) => !column.definition.notNull && this.keepIf(column, row, null, passes));
  }

  table(): Table {
    const columns = this.block.columns.map((column): Column => {
      const [cells, drawn] = [this.cells.get(column.name), this.drawn.get(column.name)];
      const declared = this.columns.get(column.name)?.definition.storage;
      if (!cells || !declared || this.linked.has(column.name)) return column;
      // Every block has the declared type, as a typed file takes its types from the first.
      const { unit: _, ...storage } = declared.type === 'text' ? column.storage : declared;
      const isSame = cells.every((cell, row) => cell === drawn?.[row]);
      return {
        name: column.name,
        storage,
        entries: isSame ? column.entries : cells,
        codes: isSame ? column.codes : indices(cells.length),
      };
    });
    return new Table(columns, this.block.layout);
  }

  /** Cells that the type does not hold become another row's, or are made up. */
  private typed(column: DeclaredColumn, source: Column, drawn: readonly Cell[]): Cell[] {
    const { notNull, filled, labels, form } = column.definition;
    const nearest = mapCells(source, (cell) => (cell === null ? null : (column.nearest(cell) ?? null)));
    if (!nearest.includes(null)) return nearest;
    const valid = nearest.filter((cell) => cell !== null);
    // A stand-in takes the place of a rare label, so it becomes one that is not drawn.
    const rare =
      labels && !form && !column.definition.storage.item ? [...new Set(labels).difference(new Set(valid))] : [];
    return nearest.map((cell, row) => {
      const was = drawn[row];
      if (cell !== null || (was === null && !notNull && !filled)) return cell;
      const random = randomFor(column, was !== null && labels ? was : this.firstRow + row);
      const others = was !== null && rare.length > 0 ? rare : form ? [] : valid;
      return (
        others[random.integer(others.length)] ?? column.makeUp(random, this.firstRow + row) ?? (notNull ? was : null)
      );
    });
  }

  /** Values that might meet a CHECK: those at its bounds, nearest first, then those of other rows, then any. */
  private candidates(column: DeclaredColumn, check: Expression, row: number, random: Random): Cell[] {
    const cell = this.cellAt(column.name, row);
    const parts = partsOf(check);
    const bounds = parts.flatMap((part) => (columnsIn(part).includes(column.name) ? [] : [this.value(part, row)]));
    const cells = this.cells.get(column.name) ?? [];
    const donors = Array.from({ length: DONORS }, () => cells[random.integer(cells.length)]);
    const last = [column.makeUp(random, this.firstRow + row), column.definition.notNull ? undefined : null];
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
      const between = this.drawn.get(column.name)?.[row] === null ? this.within(column, row, random) : undefined;
      const isFew = bounds.length <= DONORS;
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
    const unseen = matches.length > 0 ? [] : texts.filter((one) => !this.seen(column).has(one));
    const all = [
      ...(cell === null ? donors : [...respelled, ...unseen]),
      ...matches,
      ...donors,
      ...(matches.length > 0 ? [] : texts),
    ];
    return distinct([...all.map((one) => (one === null ? undefined : column.nearest(one))), ...last]);
  }

  /** A value between the lowest and the highest that the column is compared with. */
  private within(column: DeclaredColumn, row: number, random: Random): string | undefined {
    const ends = this.checks.flatMap(partsOf).flatMap((part) => {
      const sides = operandsOf(part, '<', '<=', '>', '>=') ?? [];
      const other = sides.find((side) => !columnsIn(side).includes(column.name));
      const end = other && columnsIn(part).includes(column.name) ? this.value(other, row) : null;
      return end === null ? [] : [numberIn(end)];
    });
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    return low < high ? column.spell(low + random.uniform() * (high - low)) : undefined;
  }

  /** A value near the row's own, and further from it with each try. */
  private variant(column: DeclaredColumn, row: number, tries: number, random: Random): string | undefined {
    const cell = this.cellAt(column.name, row) ?? '';
    const { storage, form, labels } = column.definition;
    if (column.isNumber) {
      const steps = (1 + random.integer(Math.ceil(1.4 ** tries))) * (random.integer(2) ? 1 : -1);
      const value = Number(column.valueOf(cell));
      return column.spell(value + (value > 0 && value + steps * column.step <= 0 ? -steps : steps) * column.step);
    }
    if (form || labels || storage.type === 'json') return column.makeUp(random, this.firstRow + row + tries);
    const [, start, domain = ''] = /^(.*?)(@[^@]*)?$/s.exec(cell) ?? [];
    const number = (this.firstRow + row + 1 + (tries > 1 ? random.integer(10 ** Math.ceil(tries / 4)) : 0)).toString(
      tries > 0 ? 36 : 10,
    );
    const { length = Infinity } = storage;
    return cutTo(start, length - number.length - domain.length) + (number + domain).slice(-length);
  }

  /** The columns to change, last first, as a later column tends to follow from an earlier one. */
  private freeAmong(names: readonly string[]): DeclaredColumn[] {
    const inputs = this.formulas.flatMap(([{ name }, formula]) => (names.includes(name) ? columnsIn(formula) : []));
    const wanted = new Set([...names, ...inputs]);
    return [...this.columns.values()]
      .filter(({ name, definition }) => wanted.has(name) && !this.linked.has(name) && !definition.generated)
      .reverse();
  }

  private keepIf(column: DeclaredColumn, row: number, cell: Cell, isBetter: () => boolean): boolean {
    const cells = this.cells.get(column.name) ?? [];
    const before = cells[row];
    cells[row] = cell;
    this.compute(row);
    if (isBetter()) return true;
    cells[row] = before;
    this.compute(row);
    return false;
  }

  private compute(row: number): void {
    for (const [column, formula] of this.formulas) {
      const value = this.value(formula, row);
      (this.cells.get(column.name) ?? [])[row] = value === null ? null : (column.spell(value) ?? null);
    }
  }

  private readonly labelsSeen = new Map<DeclaredColumn, Set<Cell>>();

  private seen(column: DeclaredColumn): Set<Cell> {
    return this.labelsSeen.getOrInsertComputed(column, () => new Set(this.drawn.get(column.name)));
  }

  /** A CHECK whose result is unknown is met. */
  private broken(row: number): Expression[] {
    return this.checks.filter((check) => this.value(check, row) === 0);
  }

  private value(expression: Expression, row: number) {
    return evaluate(expression, (name) => this.columns.get(name)?.valueOf(this.cellAt(name, row)) ?? null);
  }

  private cellAt(name: string, row: number): Cell {
    return this.cells.get(name)?.[row] ?? null;
  }
}

function distinct(cells: readonly (Cell | undefined)[]): Cell[] {
  return [...new Set(cells)].filter((cell) => cell !== undefined);
}
