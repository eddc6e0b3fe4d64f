import { indices, take } from '../../math/arrays.js';
import { againstChance } from '../chance.js';
import { type Breaches, compareBreaches } from '../impossible-rows.js';
import { shareByPerson } from '../intervals.js';
import { beside, type Metric } from '../metric.js';
import type { Linked, Side } from './linked-tables.js';
import { worstOf } from './pooled.js';
import type { RelatedRule } from './result.js';

/** Whether a row keeps to a rule. Nothing where the rule does not apply. */
export type Verdicts = (row: number) => boolean | undefined;

/** Something that each row of one table should keep to. */
export interface Check extends Pick<RelatedRule, 'kind' | 'table' | 'rule' | 'columns'> {
  /** If no real row breaks it, no synthetic row may: a database would refuse it. */
  readonly isStrict?: boolean;
  on(side: Side): Verdicts;
}

/** Counts the rows of every side that break each check. */
export function countBreaches(linked: Linked, checks: readonly Check[]) {
  const results = checks.flatMap(({ on, isStrict, ...check }) => {
    const [real, synthetic, holdout] = [linked.real, linked.synthetic, linked.holdout].map(
      (side) => side && breachesOf(on(side), side[check.table].subjects.ids),
    );
    if (!real?.rows.length || !synthetic?.rows.length) return [];
    const found = compareBreaches(real, synthetic, checks.length);
    // Too few empty keys are as wrong as too many.
    const isShort = check.kind === 'empty' && found.synthetic < found.real;
    const { difference } = isShort ? compareBreaches(synthetic, real, checks.length) : found;
    const rule = {
      ...check,
      ...found,
      difference: isStrict && found.real === 0 ? againstChance(difference.size, 0) : difference,
    };
    return [{ rule, metric: beside(shareOf(synthetic), shareOf(holdout?.rows.length ? holdout : real)) }];
  });
  const worst = (kind: RelatedRule['kind'], reason: string): Metric =>
    worstOf(
      results.flatMap(({ rule, metric }) => (rule.kind === kind ? metric : [])),
      reason,
    );
  return {
    metrics: {
      brokenKeys: worst('key', 'It applies to related tables.'),
      brokenRules: worst('rule', 'No rule between rows applies.'),
      backwardsTime: worst('time', 'It needs rows that stand in order of time, in the real and the synthetic table.'),
    },
    rules: results.map(({ rule }) => rule).sort((a, b) => b.difference.size - a.difference.size),
  };
}

function breachesOf(keeps: Verdicts, subjects: Int32Array): Breaches {
  const isBroken = new Uint8Array(subjects.length);
  const applicable = indices(subjects.length).filter((row) => {
    const verdict = keeps(row);
    isBroken[row] = Number(verdict === false);
    return verdict !== undefined;
  });
  return { rows: take(isBroken, applicable), people: take(subjects, applicable) };
}

function shareOf({ rows, people }: Breaches) {
  return shareByPerson(people, (row) => rows[row] === 1);
}
