import { once } from '../base/once.js';
import { Donors } from './donors.js';
import type { RepairColumn } from './repair-column.js';
import { type BoundRule, countBreaches, put, type RowEditor } from './row-editor.js';
import type { CellValue } from './values.js';

/** Other rows are tried until so many fit, and the best of those is taken. */
const DONORS = { tried: 150, fitting: 8 };
/** The cost of changing a label, where moving a number across its whole range costs 1. */
const LABEL_COST = 0.3;
/** How much the distance between the two rows counts beside that. */
const DISTANCE_WEIGHT = 2;
/** Rows are asked for a number until so many fit, and the best few are tried. A trade spans so much of the ranks at most. */
const SHIFTS = { donors: 200, offers: 16, tried: 4, longestTrade: 0.4 };
/** How many values are tried for each cell when no other row has one that fits. */
const FALLBACKS = 24;

/** Cells that move together, and the rules that moving them can break. */
interface Move {
  readonly columns: readonly RepairColumn[];
  readonly rules: readonly BoundRule[];
  readonly donors: Donors;
  readonly isTradable: boolean;
}

/**
 * Moves rows out of the regions that the rules forbid, and returns those that could not be moved.
 * A row trades a cell with a similar row, which keeps every column's distribution exactly. Failing that, or without
 * `mayTrade`, it copies the cell. Cells that other rules tie together move as one, unless one of them is a fine number:
 * that one is traded or copied alone, and the others follow it.
 */
export function leaveRegions(rules: readonly BoundRule[], editor: RowEditor, mayTrade: boolean): number[] {
  const offending = new Set<number>();
  for (const { step, members } of rules) {
    for (let row = 0; row < members[0].values.length; row++) if (!step.holds?.(row)) offending.add(row);
  }
  // Rules share the donors of a column or a group, and so what those remember.
  const donors = new Map<object, Donors>();
  const donorsOf = (columns: readonly RepairColumn[]) =>
    donors.getOrInsertComputed(columns.length === 1 ? columns[0] : columns, () => new Donors(columns, editor));
  const moves = once((rule: BoundRule) => movesFor(rule, editor, donorsOf));
  const shifts = once(({ members }: BoundRule) =>
    members.filter((column) => isFinelyTied(column, editor)).map((column) => donorsOf([column])),
  );
  const leave = (rule: BoundRule, row: number) => {
    const open = moves(rule).filter(({ columns }) => columns.every(({ fixed }) => !fixed[row]));
    const trades = mayTrade ? open.filter(({ isTradable }) => isTradable) : [];
    const tied = shifts(rule);
    return (
      takeFromDonor(rule, trades, row, editor, true) ||
      (mayTrade && shiftAndRepair(rule, tied, row, editor, true)) ||
      shiftAndRepair(rule, tied, row, editor, false) ||
      takeFromDonor(rule, open, row, editor, false) ||
      setAndRepair(rule, row, editor)
    );
  };
  const failed: number[] = [];
  for (const row of offending) {
    let broken: BoundRule[];
    // Each change lowers the number of rules that the row breaks, so this ends.
    do broken = rules.filter(({ step }) => !step.holds?.(row));
    while (broken.some((rule) => leave(rule, row)));
    if (broken.length > 0) failed.push(row);
  }
  // A later trade may have mended one of them.
  return failed.filter((row) => countBreaches(rules, row) > 0);
}

function movesFor(
  { members }: BoundRule,
  editor: RowEditor,
  donorsOf: (columns: readonly RepairColumn[]) => Donors,
): Move[] {
  const alone = members.filter(({ hasGap, isInFormula }) => !hasGap && !isInFormula);
  const groups = [...new Set(members.map((column) => editor.tiedTo(column)))].filter(({ length }) => length > 1);
  return [
    ...alone.map((column) => {
      const columns = [column];
      return { columns, rules: editor.rulesAbout(columns), donors: donorsOf(columns), isTradable: true };
    }),
    ...groups.map((columns) => {
      const own = members.filter((column) => columns.includes(column));
      // The rules within a group hold in every row, so they also hold when it moves whole.
      const rules = editor.rulesAbout(columns).filter((rule) => editor.exclusions.includes(rule));
      // With all members, the breach would only pass to the donor. A fine number has a far smaller repair of its own.
      const isTradable = own.length < members.length && !own.some((column) => isFinelyTied(column, editor));
      return { columns, rules, donors: donorsOf(columns), isTradable };
    }),
  ];
}

/** Whether other rules tie a column down, and its numbers are so fine that the others can follow a change in it. */
function isFinelyTied(column: RepairColumn, editor: RowEditor): boolean {
  return editor.tiedTo(column).length > 1 && column.isFine;
}

function takeFromDonor(rule: BoundRule, moves: readonly Move[], row: number, editor: RowEditor, isTrade: boolean) {
  if (moves.length === 0) return false;
  const cellsIn = ({ columns }: Move, at: number) => columns.map(({ values }) => values[at]);
  const own = moves.map((move) => ({ cells: cellsIn(move, row), breaches: countBreaches(move.rules, row) }));
  let best: { cost: number; apply(): void } | undefined;
  // Each move gets its own offers, or the one that most rows fit would always drain a rare value.
  for (const [i, move] of moves.entries()) {
    const { columns, rules } = move;
    const nextDonor = move.donors.search(rule, row, isTrade, DONORS.tried);
    for (let fitting = 0; fitting < DONORS.fitting;) {
      const donor = nextDonor();
      if (donor < 0) break;
      const offered = offeredBy(donor, columns);
      if (!offered) continue;
      let cost = DISTANCE_WEIGHT * editor.distance(row, donor);
      for (let k = 0; k < columns.length; k++) cost += changeCost(columns[k], own[i].cells[k], offered[k]);
      // A dearer offer is not worth checking.
      if (best && best.cost <= cost) {
        fitting++;
        continue;
      }
      put(columns, row, offered);
      let fits = countBreaches(rules, row) < own[i].breaches;
      put(columns, row, own[i].cells);
      if (fits && isTrade) {
        const before = countBreaches(rules, donor);
        put(columns, donor, own[i].cells);
        fits = countBreaches(rules, donor) <= before;
        put(columns, donor, offered);
      }
      if (!fits) continue;
      fitting++;
      const apply = () => {
        put(columns, row, offered);
        if (isTrade) put(columns, donor, own[i].cells);
      };
      best = { cost, apply };
    }
  }
  best?.apply();
  return best !== undefined;
}

/**
 * Gives one of the `columns` a nearby number, with the tied columns repaired to match. A copy comes from a row that is
 * alike in the rule's other members, where it is typical, and not from the region's edge, where rows would pile up.
 */
function shiftAndRepair(rule: BoundRule, columns: readonly Donors[], row: number, editor: RowEditor, isTrade: boolean) {
  const offers: { column: RepairColumn; donor: number; cost: number }[] = [];
  for (const donors of columns) {
    const [column] = donors.columns;
    const { values, fixed } = column;
    if (fixed[row]) continue;
    const nextDonor = donors.search(rule, row, isTrade, SHIFTS.donors);
    for (const most = offers.length + SHIFTS.offers; offers.length < most;) {
      const donor = nextDonor();
      if (donor < 0) break;
      if (fixed[donor] || typeof values[donor] !== 'number') continue;
      let cost = 0;
      for (const member of isTrade ? [column] : rule.members)
        cost += changeCost(member, member.values[row], member.values[donor]);
      if (!isTrade || cost < SHIFTS.longestTrade) offers.push({ column, donor, cost });
    }
  }
  const cheapest = offers.sort((a, b) => a.cost - b.cost).slice(0, SHIFTS.tried);
  return cheapest.some(({ column, donor }) =>
    isTrade ? editor.tryTrading(row, donor, column) : editor.trySetting(row, [column], [column.values[donor]]),
  );
}

/** Known cells are never passed on, and what stands in for them only fits together one at a time. */
function offeredBy(donor: number, columns: readonly RepairColumn[]): CellValue[] | undefined {
  if (columns.every(({ fixed }) => !fixed[donor])) return columns.map(({ values }) => values[donor]);
  return columns.length === 1 ? [columns[0].lent(donor)] : undefined;
}

function changeCost(column: RepairColumn, from: CellValue, to: CellValue): number {
  if (from === to) return 0;
  return typeof from === 'number' && typeof to === 'number' ? column.cost(from, to) : LABEL_COST;
}

/** The last resort: values from anywhere, with the tied columns repaired to match. An empty cell is tried last. */
function setAndRepair({ members, solver, step }: BoundRule, row: number, editor: RowEditor): boolean {
  const { random } = editor;
  const attempt = (column: RepairColumn, candidates: readonly CellValue[]) => {
    const own = column.values[row];
    const leaves = (value: CellValue) => {
      column.values[row] = value;
      const holds = step.holds?.(row);
      column.values[row] = own;
      return holds && column.allows(value);
    };
    const fitting = [...new Set(candidates)].filter(leaves).slice(0, FALLBACKS);
    return fitting.some((value) => editor.trySetting(row, [column], [value]));
  };
  const candidatesFor = (column: RepairColumn) => {
    const { values, knownLabels, field } = column;
    const drawn = Array.from({ length: DONORS.tried }, () => column.lent(random.integer(values.length)));
    const listed = random.shuffle([...(solver.fallbacks?.[members.indexOf(column)] ?? [])]);
    return [...drawn, ...listed, ...knownLabels].filter((value) => !field.isBlank(value));
  };
  const free = random.shuffle(members.filter(({ fixed }) => !fixed[row]));
  const mayBeEmpty = (column: RepairColumn) => solver.fallbacks?.[members.indexOf(column)].includes(null);
  return (
    free.some((column) => attempt(column, candidatesFor(column))) ||
    free.some((column) => mayBeEmpty(column) && attempt(column, [null]))
  );
}
