import type { Random } from '../../math/random.js';
import type { JointLookup } from '../../schema/rule.js';
import type { RepairColumn } from '../repair-column.js';
import type { RepairStep, Resolver, RuleSolver } from '../solver.js';
import type { CellValue } from '../values.js';

/** A listed row: the determined value, and then each key. */
type Entry = readonly CellValue[];

/** Costs, in ranks from 0 to 1, of changing a key, and of changing a determined label. */
const KEY_COST = 0.3;
const LABEL_COST = 0.2;
/** The cost of a surplus of one standard deviation, for a key value that repairs have already made too frequent. */
const SURPLUS_COST = 0.15;
/** Entries whose costs differ by this much are chosen in a ratio of e to 1. */
const TEMPERATURE = 0.04;
/** How many of the entries that share a cell with the row are compared. */
const MOST_COMPARED = 64;

/** A column that several others determine together, as origin and destination give the distance. */
export function jointLookupSolver(rule: JointLookup, { field, refuse }: Resolver): RuleSolver {
  const members = [rule.column, ...rule.from].map(field);
  const replaced = members.find(({ codec }) => codec.replaced);
  if (replaced) throw refuse(`"${replaced.name}" is replaced by stand-ins`);
  const { pairs = [] } = rule;
  if (pairs.length === 0) throw refuse('it lists no "pairs", and the table has none that five people hold');
  if (pairs.some(({ length }) => length !== members.length))
    throw refuse(`each of its "pairs" needs ${members.length} values`);
  const cells = members.map((member, i) => member.read(pairs.map((pair) => pair.at(i - 1) ?? null)));
  const table = new JointTable(pairs.map((_, k) => cells.map((values) => values[k])));
  return { rule, members, bind: (columns, { random }) => jointStep(rule, table, columns, random) };
}

class JointTable {
  /** For each member, the entries that have each value. */
  readonly byCell: Map<CellValue, Entry[]>[];
  private readonly codes: Map<CellValue, number>[];
  private readonly byKey = new Map<number, Entry>();

  constructor(readonly entries: readonly Entry[]) {
    this.byCell = entries[0].map(() => new Map());
    for (const entry of entries) {
      for (const [i, value] of entry.entries())
        this.byCell[i].get(value)?.push(entry) ?? this.byCell[i].set(value, [entry]);
    }
    this.codes = this.byCell.map((values) => new Map([...values.keys()].map((value, code) => [value, code])));
    for (const entry of entries)
      this.byKey.set(
        this.keyOf((i) => entry[i]),
        entry,
      );
  }

  /** NaN if some key cell is in no entry. */
  keyOf(cell: (member: number) => CellValue): number {
    let key = 0;
    for (let i = 1; i < this.codes.length; i++)
      key = key * this.codes[i].size + (this.codes[i].get(cell(i)) ?? Number.NaN);
    return key;
  }

  find(key: number): Entry | undefined {
    return this.byKey.get(key);
  }
}

function jointStep(
  { listedOnly }: JointLookup,
  table: JointTable,
  columns: readonly RepairColumn[],
  random: Random,
): RepairStep {
  const [column, ...keys] = columns;
  column.isDependent = true;
  const keyIn = (row: number) => table.keyOf((i) => columns[i].values[row]);
  let usage: Usage | undefined;
  /** A key cell that is empty, or that no entry has although it is known or was asked for. */
  const isExempt = (i: number, row: number) => {
    const cells = columns[i];
    return cells.isBlank(row) || (!table.byCell[i].has(cells.values[row]) && (cells.fixed[row] || cells.isRestricted));
  };

  const costOf = (entry: Entry, row: number, { entries, surplus }: Usage) => {
    let cost = -TEMPERATURE * Math.log(entries.get(entry) ?? 0.5);
    for (const [i, cells] of columns.entries()) {
      const [from, to] = [cells.values[row], entry[i]];
      if (from === to || (i === 0 && cells.isBlank(row))) continue;
      if (!cells.accepts(row, to)) return Infinity;
      const isNumber = typeof from === 'number' && typeof to === 'number';
      cost += cells.moves + (isNumber ? cells.cost(from, to) : i === 0 ? LABEL_COST : 0);
      if (i > 0) cost += KEY_COST + SURPLUS_COST * (surplus[i].of(to) - surplus[i].of(from));
    }
    // Gumbel noise makes the cheapest entry a draw from the softmax of the costs.
    return cost + TEMPERATURE * Math.log(-Math.log(1 - random.uniform()));
  };
  const cheapest = (entries: readonly Entry[], row: number, tally: Usage) => {
    let best: { entry?: Entry; cost: number } = { cost: Infinity };
    for (const entry of entries) {
      const cost = costOf(entry, row, tally);
      if (cost < best.cost) best = { entry, cost };
    }
    return best.entry;
  };

  return {
    deduce: (row) => keys.every(({ fixed }) => fixed[row]) && column.settle(row, table.find(keyIn(row))?.[0]),
    holds(row) {
      const entry = table.find(keyIn(row));
      if (entry) return entry[0] === column.values[row] || column.isBlank(row);
      // Real rows have combinations too rare to list, so only drawn keys are held to the list.
      return !listedOnly || keys.every(({ fixed }) => fixed[row]) || keys.some((_, i) => isExempt(i + 1, row));
    },
    repair(row) {
      usage ??= usageIn(table, columns);
      const own = table.find(keyIn(row));
      const near = columns.flatMap(({ values }, i) => {
        const sharing = table.byCell[i].get(values[row]) ?? [];
        const start = random.integer(Math.max(1, sharing.length - MOST_COMPARED + 1));
        return sharing.slice(start, start + MOST_COMPARED);
      });
      const entry =
        cheapest([...new Set(own ? [own, ...near] : near)], row, usage) ?? cheapest(table.entries, row, usage);
      for (const [i, cells] of entry ? columns.entries() : []) {
        const [from, to] = [cells.values[row], entry?.[i] ?? null];
        if (from !== to && !(i === 0 && cells.isBlank(row)) && cells.move(row, to)) usage.surplus[i].move(from, to);
      }
    },
  };
}

/** How often the generator drew each entry's key, and how far repairs have moved each column's counts. */
interface Usage {
  readonly entries: Map<Entry | undefined, number>;
  readonly surplus: Surplus[];
}

function usageIn(table: JointTable, columns: readonly RepairColumn[]): Usage {
  const drawn = columns[0].drawn.map((_, row) => table.find(table.keyOf((i) => columns[i].drawn[row])));
  return { entries: countsOf(drawn), surplus: columns.map((column) => new Surplus(countsOf(column.drawn))) };
}

class Surplus {
  private readonly changes = new Map<CellValue, number>();

  constructor(private readonly drawn: ReadonlyMap<CellValue, number>) {}

  /** In standard deviations of the value's count. */
  of(value: CellValue): number {
    return (this.changes.get(value) ?? 0) / Math.sqrt(1 + (this.drawn.get(value) ?? 0));
  }

  move(from: CellValue, to: CellValue): void {
    this.changes.set(from, (this.changes.get(from) ?? 0) - 1).set(to, (this.changes.get(to) ?? 0) + 1);
  }
}

function countsOf<Item>(items: readonly Item[]): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
