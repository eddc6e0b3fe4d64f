import { indices } from '../../math/arrays.js';
import { mapCells } from '../../table/cell-types.js';
import { columnsIn, type Expression } from '../../table/expression.js';
import { type Cell, type Column, Table } from '../../table/table.js';
import { type DeclaredColumn, randomFor } from './declared-column.js';
import { evaluate } from './declared-evaluate.js';

/** A block's cells while they are mended. */
export class Rows {
  readonly columns: ReadonlyMap<string, DeclaredColumn>;
  readonly drawn = new Map<string, readonly Cell[]>();
  readonly cells = new Map<string, Cell[]>();
  private readonly labelsSeen = new Map<DeclaredColumn, Set<Cell>>();
  private readonly formulas: (readonly [DeclaredColumn, Expression])[];

  constructor(
    private readonly block: Table,
    columns: readonly DeclaredColumn[],
    private readonly linked: ReadonlySet<string>,
    readonly firstRow: number,
    readonly checks: readonly Expression[],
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

  /** The columns to change, last first, as a later column tends to follow from an earlier one. */
  freeAmong(names: readonly string[]): DeclaredColumn[] {
    const inputs = this.formulas.flatMap(([{ name }, formula]) => (names.includes(name) ? columnsIn(formula) : []));
    const wanted = new Set([...names, ...inputs]);
    return [...this.columns.values()]
      .filter(({ name, definition }) => wanted.has(name) && !this.linked.has(name) && !definition.generated)
      .reverse();
  }

  /** Sets a cell, and puts the old one back unless the row is then better. */
  keepIf(column: DeclaredColumn, row: number, cell: Cell, isBetter: () => boolean): boolean {
    const cells = this.cells.get(column.name) ?? [];
    const before = cells[row];
    cells[row] = cell;
    this.compute(row);
    if (isBetter()) return true;
    cells[row] = before;
    this.compute(row);
    return false;
  }

  /** Works out the generated columns. */
  compute(row: number): void {
    for (const [column, formula] of this.formulas) {
      const value = this.value(formula, row);
      (this.cells.get(column.name) ?? [])[row] = value === null ? null : (column.spell(value) ?? null);
    }
  }

  seen(column: DeclaredColumn): Set<Cell> {
    return this.labelsSeen.getOrInsertComputed(column, () => new Set(this.drawn.get(column.name)));
  }

  /** A CHECK whose result is unknown is met. */
  broken(row: number): Expression[] {
    return this.checks.filter((check) => this.value(check, row) === 0);
  }

  value(expression: Expression, row: number) {
    return evaluate(expression, (name) => this.columns.get(name)?.valueOf(this.cellAt(name, row)) ?? null);
  }

  cellAt(name: string, row: number): Cell {
    return this.cells.get(name)?.[row] ?? null;
  }
}
