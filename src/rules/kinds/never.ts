import { sortedNumbers } from '../../math/sorting.js';
import type { Allowed } from '../../schema/feature.js';
import { intersect } from '../../schema/kinds/labels.js';
import type { CellSet, RuleOf } from '../../schema/rule.js';
import type { Field } from '../fields.js';
import { placeAmong } from '../ranks.js';
import type { RepairColumn } from '../repair-column.js';
import type { Resolver, RuleSolver, TradeScreen } from '../solver.js';
import { allowOnly, type CellValue, complement, isNothing, tester } from '../values.js';

/** The bit that tells a remembered cell in no region from one that is not remembered. */
const IS_REMEMBERED = 1 << 30;

/** Regions that no row may lie in. `leaveRegions` moves rows out of them. */
export function neverSolver(rule: RuleOf<'never'>, { field, refuse }: Resolver): RuleSolver {
  const members = rule.columns.map(field);
  const regions = rule.regions.map((sets) => {
    if (sets.length !== members.length) throw refuse('each region needs one set of cells for each column');
    return sets.map((set, i) => {
      const fault = faultOf(members[i], set);
      if (fault) throw refuse(fault);
      return allowedIn(members[i], set);
    });
  });
  const outsides = regions.map((sets) => sets.map((set, i) => outside(members[i], set)));
  const memberships = members.map((_, i) => new Membership(regions.map((sets) => sets[i])));
  const words = Math.ceil(regions.length / 32);
  return {
    rule,
    members,
    fallbacks: members.map((member, i) => [
      ...new Set(rule.regions.flatMap((sets) => member.read(sets[i].isNot ?? []))),
      ...outsides.flatMap((sets, k) => (rule.regions[k][i].isNot ? [] : sets[i].ranges.flat().filter(Number.isFinite))),
    ]),
    // Where the conditions put all the other members inside a region, this one must be outside it.
    narrow(allowed) {
      const implied: (Allowed | undefined)[] = members.map(() => undefined);
      for (const sets of outsides) {
        const open = [...sets.keys()].filter((i) => !isNothing(intersect(allowed[i], sets[i])));
        const [i = 0] = open;
        if (open.length <= 1) implied[i] = intersect(implied[i] ?? allowed[i], sets[i]);
      }
      return implied;
    },
    bind: (columns) => ({
      holds(row) {
        for (let word = 0; word < words; word++) {
          let shared = -1;
          for (let i = 0; shared !== 0 && i < columns.length; i++)
            shared &= memberships[i].of(columns[i].values[row])[word];
          if (shared !== 0) return false;
        }
        return true;
      },
      screen: (moved) => new RegionScreen(columns, memberships, moved),
    }),
  };
}

/** Most rows that are asked for a trade cannot help, so the first regions of their cells are remembered to turn them down. */
class RegionScreen implements TradeScreen {
  /** For each row, the regions that its moved cells are in, and then those that its other cells are in. */
  private readonly regions: Int32Array;
  private readonly isMoved: readonly boolean[];
  private given = 0;
  private kept = 0;
  private mustMend = false;

  constructor(
    private readonly columns: readonly RepairColumn[],
    private readonly memberships: readonly Membership[],
    moved: readonly RepairColumn[],
  ) {
    this.regions = new Int32Array(2 * columns[0].values.length);
    this.isMoved = columns.map((column) => moved.includes(column));
  }

  ask(row: number, mustMend: boolean): void {
    this.remember(row);
    this.given = this.regions[2 * row] & ~IS_REMEMBERED;
    this.kept = this.regions[2 * row + 1] & ~IS_REMEMBERED;
    this.mustMend = mustMend;
  }

  passes(donor: number): boolean {
    const { regions, given, kept, mustMend } = this;
    if (regions[2 * donor] === 0) this.remember(donor);
    const offered = regions[2 * donor];
    const beside = regions[2 * donor + 1];
    if (mustMend) return ((offered & kept) | (given & beside)) === 0;
    return (
      ((offered & kept) === 0 || (given & kept) !== 0) &&
      ((given & beside) === 0 || (offered & beside & ~IS_REMEMBERED) !== 0)
    );
  }

  private remember(row: number): void {
    const { columns, memberships, regions, isMoved } = this;
    regions[2 * row] = regions[2 * row + 1] = -1;
    for (let i = 0; i < columns.length; i++)
      regions[2 * row + Number(!isMoved[i])] &= memberships[i].of(columns[i].values[row])[0] | IS_REMEMBERED;
  }
}

export function differentSolver(rule: RuleOf<'different'>, { field, refuse }: Resolver): RuleSolver {
  const members = rule.columns.map(field);
  const replaced = members.find(({ codec }) => codec.replaced);
  if (replaced) throw refuse(`"${replaced.name}" is replaced by stand-ins`);
  const [first, second] = members;
  const isMixed = first.isNumber !== second.isNumber;
  return {
    rule,
    members,
    narrow: (allowed) =>
      [1, 0].map((other) => {
        const { ranges, labels, missing } = allowed[other];
        const values = [...new Set([...ranges.flat(), ...('only' in labels ? labels.only : [null, ''])])];
        return isMixed || missing || values.length !== 1 ? undefined : outside(members[1 - other], allowOnly(values));
      }),
    bind: ([a, b]) => ({
      holds: (row) => (isMixed ? a.number(row) !== b.number(row) : a.values[row] !== b.values[row] || a.isBlank(row)),
    }),
  };
}

/** The cells in a set. `null` in a list stands for every spelling of a missing cell. */
export function allowedIn(field: Field, { is, isNot, atLeast, above, atMost, below }: CellSet): Allowed {
  const cells = is ?? isNot;
  if (cells) {
    const { labels } = field.present;
    const spellings = cells.includes(null) && 'except' in labels ? labels.except : [];
    const listed = allowOnly([...field.read(cells), ...spellings]);
    return is ? listed : outside(field, listed);
  }
  const end = (bound: string | number | undefined, side: 1 | -1, isStrict: boolean) =>
    bound === undefined ? -side * Infinity : field.inward(numberOf(field, bound), side, isStrict);
  const [low, high] = [end(atLeast ?? above, 1, atLeast === undefined), end(atMost ?? below, -1, atMost === undefined)];
  return { ranges: low <= high ? [[low, high]] : [], labels: { only: [] }, missing: false };
}

/** The cells of a column that are not in a set. */
export function outside(field: Field, set: Allowed): Allowed {
  const rest = complement(set, (value, side) => field.beside(value, side));
  return field.isNumber ? rest : { ...rest, ranges: [] };
}

function numberOf(field: Field, bound: string | number): number {
  return typeof bound === 'number' ? bound : field.toNumber(field.read([bound])[0]);
}

function faultOf(field: Field, { is, isNot, atLeast, above, atMost, below }: CellSet): string | undefined {
  const count = (...tests: unknown[]) => tests.filter((test) => test !== undefined).length;
  const bounds = [atLeast, above, atMost, below].filter((bound) => bound !== undefined);
  if (count(is, isNot, bounds[0]) !== 1 || count(atLeast, above) > 1 || count(atMost, below) > 1) {
    return `each set of "${field.name}" needs "is", "isNot" or the ends of one range`;
  }
  if (bounds.length > 0 && !field.isNumber) return `"${field.name}" is not a number`;
  const unread = bounds.find(
    (bound) => (field.clock && typeof bound === 'number') || Number.isNaN(numberOf(field, bound)),
  );
  return unread === undefined ? undefined : `${JSON.stringify(unread)} is not written as "${field.name}" is`;
}

/** For a cell, one bit for each of the sets that it is in. Cells between the same two ends share their bits. */
class Membership {
  private readonly tests: ((value: CellValue) => boolean)[];
  private readonly ends: Float64Array;
  private readonly byPlace: (Int32Array | undefined)[];
  private readonly byLabel = new Map<CellValue, Int32Array>();
  /** The last number and its place. A row is checked many times while one cell of it changes. */
  private last = Number.NaN;
  private place = 0;

  constructor(sets: readonly Allowed[]) {
    this.tests = sets.map(tester);
    this.ends = sortedNumbers([...new Set(sets.flatMap(({ ranges }) => ranges.flat()))]);
    this.byPlace = Array.from({ length: 2 * this.ends.length + 1 });
  }

  of(value: CellValue): Int32Array {
    if (typeof value !== 'number')
      return this.byLabel.get(value) ?? this.byLabel.getOrInsert(value, this.bitsOf(value));
    if (value !== this.last) this.place = placeAmong(this.ends, value);
    this.last = value;
    this.byPlace[this.place] ??= this.bitsOf(value);
    return this.byPlace[this.place] as Int32Array;
  }

  private bitsOf(value: CellValue): Int32Array {
    const bits = new Int32Array(Math.ceil(this.tests.length / 32));
    for (const [i, test] of this.tests.entries()) if (test(value)) bits[i >> 5] |= 1 << (i & 31);
    return bits;
  }
}
