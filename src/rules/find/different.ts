import type { CellValue } from '../values.js';
import type { AdoptedRules } from './adopted.js';
import { hasTooManyBreaches, isSignificant } from './evidence.js';
import { BLANK, type RuleSearchSample, type SampleColumn } from './search-sample.js';

/** Each column must lie above the other in this share of the rows, or the two are merely ordered. */
const EACH_SIDE = 0.1;
/** Numbers must be equal by chance this often, as codes are and amounts are not. */
const LEAST_CHANCE = 0.002;

/** Adopts columns that draw on the same values but are never equal, such as a home and an away team. */
export function findDifferent(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const columns = sample.columns.filter(
    ({ field, name, values }) => !field.codec.replaced && !adopted.derived.has(name) && values.length > 2,
  );
  const declared = adopted.rules.flatMap((rule) => (rule.kind === 'different' ? [rule.columns] : []));
  for (const [i, a] of columns.entries()) {
    for (const b of columns.slice(i + 1)) {
      if (a.field.isNumber !== b.field.isNumber || a.field.clock !== b.field.clock) continue;
      const counts = compare(a, b);
      if (!counts || adopted.areTied(a.name, b.name)) continue;
      const chance = chanceOfEqual(a, b);
      if (chance < LEAST_CHANCE || !isSignificant(sample, [a, b], { ...counts, chance })) continue;
      if (declared.some((names) => names.includes(a.name) && names.includes(b.name))) continue;
      adopted.add({ kind: 'different', columns: [a.name, b.name] });
    }
  }
}

/** Counts equal cells. Nothing if there are many, or if neither equal cells nor both orders turn up by chance. */
function compare(a: SampleColumn, b: SampleColumn): { rows: number; breaches: number } | undefined {
  let [rows, breaches, byChance, above] = [0, 0, 0, 0];
  let previous: CellValue = null;
  for (let row = 0; row < a.codes.length; row++) {
    if (a.codes[row] === BLANK || b.codes[row] === BLANK) continue;
    const [first, second] = [a.values[a.codes[row]], b.values[b.codes[row]]];
    if (first === second && (hasTooManyBreaches(rows, ++breaches) || breaches > 3 + byChance / 4)) return undefined;
    if (first === previous) byChance++;
    if (a.numbers[row] > b.numbers[row]) above++;
    previous = second;
    rows++;
    const isOneSided = a.field.isNumber && Math.min(above, rows - above) < EACH_SIDE * rows;
    if ((rows === 200 && isOneSided) || (rows === 3 / LEAST_CHANCE && byChance === 0)) return undefined;
  }
  return a.field.isNumber && Math.min(above, rows - above) < EACH_SIDE * rows ? undefined : { rows, breaches };
}

/** Zero unless the columns share several values: one value that both cannot have at once is an empty region. */
function chanceOfEqual(a: SampleColumn, b: SampleColumn): number {
  const shares = new Map(b.values.map((value, code) => [value, b.counts[code] / b.present]));
  const terms = a.values.map((value, code) => (a.counts[code] / a.present) * (shares.get(value) ?? 0));
  const total = terms.reduce((sum, term) => sum + term, 0);
  return terms.every((term) => term <= 0.8 * total) ? total : 0;
}
