import { sum, take } from '../math/arrays.js';
import { Random } from '../math/random.js';
import type { RuleOptions } from '../rules/discover.js';
import type { Schema } from '../schema/schema.js';
import { againstChance, criticalZ, designEffect, proportionZ } from './chance.js';
import { shareByPerson } from './intervals.js';
import { beside, type Measured, type MeasureOptions, unmeasured } from './metric.js';
import type { Reading } from './reader.js';
import type { RuleResult } from './result.js';

type Rows = Pick<Reading, 'table' | 'people'>;

/** 1 for each row that breaks a rule, and whose each row is. */
export interface Breaches {
  readonly rows: Uint8Array;
  readonly people: ArrayLike<number>;
}

/** Enough to show one impossible row in a thousand. */
const MOST_ROWS = 10_000;

/** Finds the real table's rules as `fit` does, and counts the synthetic rows that break them. */
export async function measureImpossibleRows(
  tables: { real: Rows; synthetic: Rows; holdout?: Rows },
  declared: Schema,
  { seed, signal, isApart }: MeasureOptions & Pick<RuleOptions, 'isApart'>,
): Promise<Measured<'impossibleRows'> & { rules: RuleResult[] }> {
  const [{ withRules }, { findBreaches }, { describeRule }] = await Promise.all([
    import('../rules/discover.js'),
    import('../rules/breaches.js'),
    import('../rules/describe.js'),
  ]);
  const schema = await withRules(tables.real.table, declared, { signal, isApart });
  if (schema.rules.length === 0) {
    return {
      metrics: { impossibleRows: unmeasured('No rule between columns was found in the real table.') },
      rules: [],
      notes: [],
    };
  }
  const random = new Random(seed, 'rules');
  const check = async ({ table, people }: Rows) => {
    const rows = random.choose(table.rowCount, MOST_ROWS);
    const breaches = await findBreaches(table.take(rows), schema);
    const anyRule = shareByPerson(take(people.ids, rows), (row) => breaches.some((breach) => breach.rows[row] === 1));
    return { breaches, anyRule, people: take(people.ids, rows) };
  };
  const [real, synthetic] = [await check(tables.real), await check(tables.synthetic)];
  const honest = tables.holdout ? await check(tables.holdout) : real;

  const m = synthetic.people.length;
  const rules = synthetic.breaches.map(({ rule, columns, rows }, index): RuleResult => {
    const inReal = { rows: real.breaches[index].rows, people: real.people };
    const shares = compareBreaches(inReal, { rows, people: synthetic.people }, schema.rules.length);
    return { rule: describeRule(rule), columns, ...shares };
  });
  const isSampled = m < tables.synthetic.table.rowCount;
  return {
    metrics: { impossibleRows: beside(synthetic.anyRule, honest.anyRule) },
    rules: rules.sort((a, b) => b.difference.size - a.difference.size),
    notes: isSampled ? [`Rules were checked on ${m.toLocaleString('en')} random rows of each table.`] : [],
  };
}

/** Real tables have typing errors too, so only an excess over their own breaches counts, as one of `tests` tests. */
export function compareBreaches(
  real: Breaches,
  synthetic: Breaches,
  tests: number,
): Omit<RuleResult, 'rule' | 'columns'> {
  const [n, m] = [real.rows.length, synthetic.rows.length];
  const [inReal, inSynthetic] = [sum(real.rows), sum(synthetic.rows)];
  const effects = [real, synthetic].map(({ rows, people }) => designEffect((row) => rows[row], rows.length, people));
  const limit = criticalZ(tests) * Math.sqrt(Math.max(...effects));
  let byChance = Math.ceil((m * inReal) / n);
  while (byChance < m && proportionZ([byChance + 1, m], [inReal, n]) <= limit) byChance++;
  const excess = (count: number) => 100 * Math.max(0, count / m - inReal / n);
  return {
    real: inReal / n,
    synthetic: inSynthetic / m,
    difference: againstChance(excess(inSynthetic), excess(byChance)),
  };
}
