import type { Domain, Positions } from '../encode/domain.js';
import type { Field } from '../rules/fields.js';
import type { CellValue } from '../rules/values.js';
import { EMPTY_KEY } from '../schema/related/joins.js';
import { ownerOf, type Structure, type TableStructure, tableIn } from '../schema/related/structure.js';
import { isMissingSpelling } from '../table/missing.js';
import type { Cell, Column } from '../table/table.js';
import { type FarColumn, OWNER, type Path, type TablePlan } from './contents.js';

export type Rows = Uint32Array | Int32Array;

/** Some rows of a table, as the generator sees them. */
export interface Reached {
  readonly frame: Frame;
  /** Negative where the way ends in an empty or orphaned key. */
  readonly rows: Rows;
}

/**
 * One table's rows, real or drawn, tied to those of the others. One owner's rows stand together, in their order.
 * Context is read from frames alone, so that it is the same in training and in sampling.
 */
export class Frame {
  readonly structure: TableStructure;
  /** For each link, each row's parent. */
  readonly links: Int32Array[];
  /** How many rows of its history come before each row, and after it. */
  readonly places: Int32Array;
  readonly left: Int32Array;
  /** The columns that are learned, as values and as they are spelled. */
  readonly values = new Map<string, CellValue[]>();
  readonly columns = new Map<string, Column>();
  /** For each of the plan's echoes, the row of the other table that each row repeats, or −1. */
  readonly echoed: Int32Array[];
  /** While it is being drawn: 1 for each row that is finished. */
  readonly isDrawn: Uint8Array;
  /** One for each of the plan's domains. */
  positions: Positions[] = [];

  constructor(
    readonly plan: TablePlan,
    public fields: readonly Field[],
    public domains: readonly Domain[],
    /** Each row's owner. */
    readonly owners: Int32Array,
    readonly world: { readonly structure: Structure; readonly frames: ReadonlyMap<string, Frame> },
  ) {
    this.structure = tableIn(world.structure, plan.name);
    this.links = this.structure.links.map((_, link) =>
      link === this.ownerLink ? owners : new Int32Array(owners.length).fill(EMPTY_KEY),
    );
    this.echoed = plan.echoes.map(() => new Int32Array(owners.length).fill(-1));
    this.isDrawn = new Uint8Array(owners.length);
    this.places = new Int32Array(owners.length);
    this.left = new Int32Array(owners.length);
    const continues = (row: number) => owners[row] >= 0 && owners[row] === owners[row - 1];
    for (let row = 1; row < owners.length; row++) if (continues(row)) this.places[row] = this.places[row - 1] + 1;
    for (let row = owners.length - 1; row > 0; row--) if (continues(row)) this.left[row - 1] = this.left[row] + 1;
  }

  get name(): string {
    return this.plan.name;
  }

  get rowCount(): number {
    return this.owners.length;
  }

  /** The link to its owner, unless the owner holds that link. */
  get ownerLink(): number | undefined {
    const { owner } = this.structure;
    return owner?.table === this.name ? owner.link : undefined;
  }

  field(name: string): Field {
    const field = this.fields.find((one) => one.name === name);
    if (!field) throw new RangeError(`"${this.name}" has no column "${name}"`);
    return field;
  }

  /** The index of a feature, or −1. */
  feature(name: string): number {
    return this.plan.domains.findIndex((domain) => domain.name === name);
  }

  /** The frame one step away. Nothing if there is none, or if it is not drawn yet. */
  beyond(step: number): Frame | undefined {
    const name = step === OWNER ? ownerOf(this.world.structure, this.name)?.table : this.structure.links[step].parent;
    return name === undefined ? undefined : this.world.frames.get(name);
  }

  reach(path: Path, start: Rows): Reached {
    let reached: Reached = { frame: this, rows: start };
    for (const step of path) {
      const next = step === OWNER ? reached.frame.owners : reached.frame.links[step];
      const frame = reached.frame.beyond(step);
      if (!frame) throw new RangeError(`a path from "${this.name}" leads nowhere`);
      reached = { frame, rows: new Int32Array(reached.rows).map((row) => (row < 0 ? row : next[row])) };
    }
    return reached;
  }

  /** The rows so many before the given ones in their histories, or −1. */
  before(rows: Rows, back = 1): Int32Array {
    return new Int32Array(rows).map((row) => (this.places[row] >= back ? row - back : -1));
  }

  /** The values of an own, inherited or given column. */
  valuesAt(name: string, rows: Rows): CellValue[] {
    const own = this.values.get(name);
    if (own) {
      const values = new Array<CellValue>(rows.length);
      for (let i = 0; i < rows.length; i++) values[i] = rows[i] < 0 ? null : own[rows[i]];
      return values;
    }
    const { given, inherited } = this.plan;
    const far = given.find((one) => one.name === name) ?? inherited.find((one) => one.name === name)?.from;
    if (!far) throw new RangeError(`"${this.name}" has no column "${name}"`);
    if (!far.path) return this.valuesAt(far.column, this.before(rows));
    const reached = this.reach(far.path, rows);
    return reached.frame.valuesAt(far.column, reached.rows);
  }

  /** What tells whether two cells of an own column are the same: its values, or the spelling of what is replaced. */
  comparable(name: string): readonly CellValue[] {
    const { codec, isBlank } = this.field(name);
    const column = codec.replaced ? this.columns.get(name) : undefined;
    if (!column) return (this.values.get(name) ?? []).map((value) => (isBlank(value) ? null : value));
    const entries = column.entries.map((entry) => (isMissingSpelling(entry) ? null : entry));
    return Array.from(column.codes, (code) => entries[code]);
  }

  /** Sets some rows of an own column. An undefined value leaves its cell as it is. */
  write(name: string, rows: Rows, values: readonly (CellValue | undefined)[]): void {
    const column = this.values.get(name) ?? [];
    for (let i = 0; i < rows.length; i++) if (values[i] !== undefined) column[rows[i]] = values[i] ?? null;
  }

  numbersAt(name: string, rows: Rows): Float64Array {
    const values = this.valuesAt(name, rows);
    return new Float64Array(rows.length).map((_, i) => (typeof values[i] === 'number' ? values[i] : Number.NaN));
  }

  /** The cells of any column as they are spelled. A key is its parent's. Nothing where no row is reached. */
  cellsAt({ path, column }: FarColumn, start: Rows): (Cell | undefined)[] {
    const { frame, rows } = this.reach(path, start);
    const own = frame.columns.get(column);
    if (own) return Array.from(rows, (row) => (row < 0 ? undefined : own.entries[own.codes[row]]));
    return frame
      .sourcesOf(column)
      .map((source) => frame.cellsAt(source, rows))
      .reduce((cells, others) => others.map((other, row) => cells[row] ?? other), []);
  }

  /** Where a column that is not learned gets its cells: from the first of these that has one. */
  sourcesOf(column: string): FarColumn[] {
    const inherited = this.plan.inherited.find(({ name }) => name === column);
    if (inherited) return [inherited.from];
    const sources = this.structure.links.flatMap(({ columns, references }, link) =>
      columns.includes(column) ? [{ path: [link], column: references[columns.indexOf(column)] }] : [],
    );
    // A tenant's id may be part of a link to its own table, which would lead round in a circle.
    const isLate = ({ path }: FarColumn) => this.plan.references.some(({ link, isLate }) => isLate && link === path[0]);
    const early = sources.filter((source) => !isLate(source));
    return early.length > 0 ? early : sources;
  }
}

export function positionsAt(positions: Positions, rows: Rows): Positions {
  const taken = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) taken[i] = rows[i] < 0 ? Number.NaN : positions[rows[i]];
  return taken;
}
