import type { Measurements, Problem, Related, RelatedRule } from '../result.js';
import { graded, LIMITS, worstFew } from './differences.js';
import { gradeShortfall, type Limits, shortfall } from './figures.js';
import { percent, quoted, REMEDIES } from './wording.js';

/** A database refuses a table with one broken key, so any excess matters. In % of rows. */
const KEY_LIMITS: Limits = [0, 1];
/** In AUC above that of honest rows, as for `detectionAuc`. */
const DETECTION_LIMITS: Limits = [0.08, 0.2];
/** A table that should have this many rows is not empty by chance. */
const EXPECTED_ROWS = 10;

/** The keys, rules, numbers of children and relations between rows that differ beyond chance, and enough to matter. */
export function relatedProblems({ related, metrics }: Measurements): Problem[] {
  if (!related) return [];
  const kinds = [keyProblems, childrenProblems, ruleProblems, relationProblems, rowDetectionProblems];
  return [
    ...kinds.flatMap((find) => worstFew(find(related))),
    ...(related.kind === 'histories' ? detected(metrics.historyDetectionAuc, related.detection, 'histories') : []),
  ];
}

function keyProblems({ rules }: Related): Problem[] {
  const ofKind = (kind: RelatedRule['kind']) => rules.filter((rule) => rule.kind === kind);
  const common = { aspect: 'fidelity', remedy: REMEDIES.keys } as const;
  const broken = graded(ofKind('key'), KEY_LIMITS).map(({ grade, columns, rule, real, synthetic }) => ({
    ...{ ...common, grade, columns },
    summary: `${percent(synthetic)} of the rows break the rule that ${rule}; ${real > 0 ? percent(real) : 'none'} of the real ones do.`,
  }));
  const empty = graded(ofKind('empty'), LIMITS.rule).map(({ grade, columns, real, synthetic }) => ({
    ...{ ...common, grade, columns },
    summary: `The key ${quoted(columns)} is empty in ${percent(synthetic)} of the rows, against ${percent(real)} of the real ones.`,
  }));
  return [...broken, ...empty];
}

function childrenProblems({ kind, links, subjects, tables }: Related): Problem[] {
  const sized = links.map((link) => ({ ...link, difference: link.children?.difference ?? null }));
  const uneven = graded(sized, LIMITS.column).map(({ grade, table, columns, parent, mean, size }): Problem => {
    const [real, synthetic] = [mean.real, mean.synthetic].map((rows) => rows.toFixed(rows < 100 ? 1 : 0));
    const common = { aspect: 'fidelity', grade, remedy: REMEDIES.related } as const;
    if (kind === 'tables') {
      const summary =
        `The number of "${table}" rows is off for ${percent(size / 100)} of the rows of "${parent}": ` +
        `they have ${synthetic} on average, and real ones ${real}.`;
      return { ...common, columns: columns.map((column) => `${table}.${column}`), summary };
    }
    const describe = (side: 'real' | 'synthetic', each: string) =>
      `${subjects[side].toLocaleString('en')} people with ${each} rows each`;
    const summary =
      `The length of ${percent(size / 100)} of the histories is off: this table has ${describe('synthetic', synthetic)} ` +
      `on average, and the real one ${describe('real', real)}.`;
    return { ...common, columns: [], summary };
  });
  const empty = tables
    .filter(
      ({ rows }) =>
        rows.synthetic === 0 && rows.real * Math.min(1, subjects.synthetic / subjects.real) >= EXPECTED_ROWS,
    )
    .map(({ name }): Problem => {
      const summary = `The synthetic table "${name}" has no rows.`;
      return { aspect: 'diversity', grade: 'poor', columns: [], summary, remedy: REMEDIES.related };
    });
  return [...empty, ...uneven];
}

function ruleProblems({ rules }: Related): Problem[] {
  const between = rules.filter(({ kind }) => kind === 'rule' || kind === 'time');
  return graded(between, LIMITS.rule).map(({ grade, kind, columns, rule, synthetic }) => ({
    ...{ aspect: 'fidelity', grade, columns, remedy: REMEDIES.related },
    summary:
      kind === 'time'
        ? `Time runs backwards: ${percent(synthetic)} of the steps of ${quoted(columns)} within a history go the wrong way.`
        : `${percent(synthetic)} of the rows are impossible: they break the real rule that ${rule}.`,
  }));
}

function relationProblems({ relations }: Related): Problem[] {
  const ofChanges = (wanted: boolean) => relations.filter(({ kind }) => (kind === 'change') === wanted);
  const links = graded(ofChanges(false), LIMITS.link).map((one) => ({
    ...one,
    summary: `The link between ${one.relation} is off by ${one.size.toFixed(2)}, on the scale of a correlation.`,
  }));
  const changes = graded(ofChanges(true), LIMITS.column).map((one) => ({
    ...one,
    summary: `The distribution of ${one.relation} is off by ${percent(one.size / 100)} of the rows.`,
  }));
  return [...links.slice(0, 2), ...changes, ...links.slice(2)].map(({ grade, columns, summary }) => ({
    ...{ aspect: 'fidelity', grade, columns, summary, remedy: REMEDIES.related },
  }));
}

function rowDetectionProblems({ kind, tables }: Related): Problem[] {
  return tables.flatMap(({ name, detection }) =>
    detection
      ? detected(detection.auc, detection, `rows${kind === 'tables' ? ` of "${name}"` : ''}, seen in context,`)
      : [],
  );
}

function detected(
  auc: Measurements['metrics']['detectionAuc'],
  detection: Related['detection'],
  what: string,
): Problem[] {
  // Told from the training rows themselves, honest rows score 0.5 however the holdout differs.
  const grade = gradeShortfall(
    shortfall(auc, false, detection?.against === 'real' ? 0.5 : undefined),
    DETECTION_LIMITS,
  );
  if (!grade || auc.value === null) return [];
  const columns = (detection?.giveaways ?? []).slice(0, 3).map(({ name }) => name);
  const summary = `A classifier tells synthetic ${what} from real ones (AUC ${auc.value.toFixed(2)})${columns.length > 0 ? `, mostly by ${quoted(columns)}` : ''}.`;
  return [{ aspect: 'fidelity', grade, columns, summary, remedy: REMEDIES.related }];
}
