import type { RepairColumn } from './repair-column.js';
import { type BoundRule, countBreaches, type RowEditor } from './row-editor.js';
import type { CellValue } from './values.js';

/** Other rows are tried until so many fit, and the best of those is taken. */
const DONORS = { tried: 150, fitting: 8 };
/** The cost of changing a label, where moving a number across its whole range costs 1. */
const LABEL_COST = 0.3;
/** How much the distance between the two rows counts beside that. */
const DISTANCE_WEIGHT = 2;
/** How many values are tried for each cell when no other row has one that fits. */
const FALLBACKS = 24;

/** Cells that move together, and the rules that moving them can break. */
interface Move {
  readonly columns: readonly RepairColumn[];
  readonly rules: readonly BoundRule[];
}

/**
 * Moves rows out of the regions that the rules forbid, and returns those that could not be moved.
 * A row trades a cell with a similar row, which keeps every column's distribution exactly. Failing that, or without
 * `mayTrade`, it copies the cell. Cells that other rules tie together can move as one.
 */
export function leaveRegions(rules: readonly BoundRule[], editor: RowEditor, mayTrade: boolean): number[] {
  const offending = new Set<number>();
  for (const { step, members } of rules) {
    for (let row = 0; row < members[0].values.length; row++) if (!step.holds?.(row)) offending.add(row);
  }
  const moves = new Map(rules.map((rule) => [rule, movesFor(rule, editor)]));
  const leave = (rule: BoundRule, row: number) => {
    const open = moves.get(rule)?.filter(({ columns }) => columns.every(({ fixed }) => !fixed[row])) ?? [];
    if (mayTrade && takeFromDonor(rule, open, row, editor, true)) return true;
    return takeFromDonor(rule, open, row, editor, false) || setAndRepair(rule, row, editor);
  };
  // Each change lowers the number of rules that the row breaks, so this ends.
  for (const row of offending) while (rules.some((rule) => !rule.step.holds?.(row) && leave(rule, row)));
  return [...offending].filter((row) => countBreaches(rules, row) > 0);
}

function movesFor({ members }: BoundRule, editor: RowEditor): Move[] {
  const alone = members.filter(({ hasGap }) => !hasGap).map((column) => [column]);
  const groups = [...new Set(members.map((column) => editor.tiedTo(column)))].filter(({ length }) => length > 1);
  return [
    ...alone.map((columns) => ({ columns, rules: editor.rulesAbout(columns) })),
    // The rules within a group hold in every row, so they also hold when it moves whole.
    ...groups.map((columns) => ({
      columns,
      rules: editor.rulesAbout(columns).filter((rule) => editor.exclusions.includes(rule)),
    })),
  ];
}

function takeFromDonor(rule: BoundRule, moves: readonly Move[], row: number, editor: RowEditor, isTrade: boolean) {
  const size = rule.members[0].values.length;
  const cellsIn = ({ columns }: Move, at: number) => columns.map(({ values }) => values[at]);
  const own = moves.map((move) => ({ cells: cellsIn(move, row), breaches: countBreaches(move.rules, row) }));
  let best: { cost: number; apply(): void } | undefined;
  for (let [tried, fitting] = [0, 0]; tried < Math.min(DONORS.tried, 2 * size) && fitting < DONORS.fitting; tried++) {
    const donor = editor.random.integer(size);
    for (const [i, move] of moves.entries()) {
      const { columns, rules } = move;
      if (!mayHelp(rule, columns, row, donor)) continue;
      const offered = offeredBy(donor, columns);
      if (!offered) continue;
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
      let cost = DISTANCE_WEIGHT * editor.distance(row, donor);
      for (const [k, column] of columns.entries()) cost += changeCost(column, own[i].cells[k], offered[k]);
      if (best && best.cost <= cost) continue;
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

/** A quick test of a donor, on the one rule and its own columns. */
function mayHelp({ members, step }: BoundRule, columns: readonly RepairColumn[], row: number, donor: number): boolean {
  const moved = members.filter((column) => columns.includes(column));
  const offered = offeredBy(donor, moved);
  if (!offered) return false;
  const own = moved.map(({ values }) => values[row]);
  put(moved, row, offered);
  const holds = step.holds?.(row) === true;
  put(moved, row, own);
  return holds;
}

/** Known cells are never passed on, and what stands in for them only fits together one at a time. */
function offeredBy(donor: number, columns: readonly RepairColumn[]): CellValue[] | undefined {
  if (columns.every(({ fixed }) => !fixed[donor])) return columns.map(({ values }) => values[donor]);
  return columns.length === 1 ? [columns[0].lent(donor)] : undefined;
}

function put(columns: readonly RepairColumn[], row: number, cells: readonly CellValue[]): void {
  for (let i = 0; i < columns.length; i++) columns[i].values[row] = cells[i];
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
