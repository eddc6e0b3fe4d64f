import { normalCdf } from '../../math/normal.js';
import { quantile, sortedNumbers } from '../../math/sorting.js';
import type { RuleOf } from '../../schema/rule.js';

import { areComparable, unitsAgainst } from '../kinds/order.js';
import type { Adopted } from './adopted.js';
import { type Evidence, isConvincing, isHopeless, surprise } from './evidence.js';
import { gapSettings } from './gaps.js';
import { Reachability } from './reachability.js';
import type { Observed, RuleSearchSample } from './search-sample.js';

type Order = RuleOf<'order'>;

const SCREENED_ROWS = 250;
/** An ordering that unrelated columns would break less often than this only says that their ranges hardly overlap. */
const LEAST_CHANCE = 0.05;
/** Below this many rows, correlated numbers can keep their order by luck. */
const FEW_ROWS = 300;

/** Adopts `low <= high`, between the closest pairs first and leaving out what follows from them or from a sum. */
export function findOrders(study: RuleSearchSample, adopted: Adopted): void {
  const columns = study.columns.filter(
    ({ field, values, name }) => field.isNumber && values.length > 2 && !adopted.derived.has(name),
  );
  const candidates: { low: Observed; high: Observed; chance: number; distance: number }[] = [];
  for (const low of columns) {
    for (const high of columns) {
      const screen = low !== high && areComparable(low.field, high.field) && compare(low, high, SCREENED_ROWS);
      if (!screen || screen.chance < LEAST_CHANCE / 2) continue;
      candidates.push({ low, high, chance: screen.chance, distance: middle(high) - middle(low) });
    }
  }

  const below = new Reachability();
  for (const rule of adopted.rules) if (rule.kind === 'order') below.add(rule.low, rule.high);
  const gapped = new Set(adopted.rules.flatMap((rule) => (rule.kind === 'order' && rule.gap ? [rule.high] : [])));
  for (const { low, high } of candidates.sort((a, b) => a.distance - b.distance || b.chance - a.chance)) {
    if (below.joins(low.name, high.name)) continue;
    const evidence = compare(low, high, study.rows);
    if (!evidence || evidence.chance < LEAST_CHANCE || !isConvincing(study, [low, high], evidence)) continue;
    if (evidence.rows < FEW_ROWS && !low.field.clock && mayBeTail(low, high, evidence)) continue;
    below.add(low.name, high.name);
    // A part stays below its total by the formula's own limits.
    if (adopted.computes(low.name, high.name) || adopted.determines.joins(low.name, high.name)) continue;
    const rule: Order = { kind: 'order', low: low.name, high: high.name, ...(evidence.ties === 0 && { strict: true }) };
    const complete =
      gapped.has(high.name) || adopted.shareFormula(low.name, high.name) ? rule : completeOrder(rule, study);
    if (complete.gap) gapped.add(high.name);
    adopted.add(complete);
  }
}

export function completeOrder(rule: Order, study: RuleSearchSample): Order {
  const gap = rule.gap ?? gapSettings(study.column(rule.low), study.column(rule.high));
  return gap ? { ...rule, gap } : rule;
}

/** Chance is measured against the row before. Rows where both are 0 are left out, as they would hide how far apart the rest is. */
function compare(low: Observed, high: Observed, most: number): (Evidence & { ties: number }) | undefined {
  const [lows, highs] = [levels(low, high), levels(high, low)];
  let [rows, breaches, ties, strangers, others, previous] = [0, 0, 0, 0, 0, Number.NaN];
  for (let row = 0; row < lows.length && rows < most; row++) {
    const [bottom, top] = [lows[row], highs[row]];
    if (Number.isNaN(bottom + top)) continue;
    if (bottom > top && isHopeless(rows, ++breaches)) return undefined;
    rows++;
    if (bottom === top) ties++;
    if (bottom === 0 && top === 0) continue;
    if (bottom > previous) strangers++;
    others++;
    previous = top;
  }
  return others < 2 ? undefined : { rows, breaches, ties, chance: ((strangers / (others - 1)) * others) / rows };
}

const days = new WeakMap<Observed, Float64Array>();

function levels(column: Observed, other: Observed): Float64Array {
  const units = unitsAgainst(column.field, other.field);
  if (units === 1) return column.numbers;
  const values = days.get(column) ?? column.numbers.map((value) => Math.floor(value / units));
  days.set(column, values);
  return values;
}

function middle({ sorted, field }: Observed): number {
  return field.unit * (quantile(sorted, 0.25) + quantile(sorted, 0.5) + quantile(sorted, 0.75) + quantile(sorted, 0.9));
}

/** Whether a bell curve fitted to the lower half of the gaps would explain so few breaches, yet break the rule in a larger table. */
function mayBeTail(low: Observed, high: Observed, evidence: Evidence): boolean {
  const gaps = sortedNumbers(high.numbers.map((top, row) => top - low.numbers[row]));
  const centre = quantile(gaps, 0.5);
  const chance = normalCdf(-centre / (centre - quantile(gaps, 0.16)));
  return chance > 0.001 && surprise({ ...evidence, chance }) < 3;
}
