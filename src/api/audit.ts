import { z } from 'zod';
import { checkedLater, checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import { AUDIT_RULES, type Audit, type AuditSettings, prepareAudit } from '../evaluate/audit/auditor.js';
import { TABLE_RULES } from '../evaluate/table-options.js';
import { type TableInput, toTable } from '../table/rows.js';

export interface AuditOptions extends Omit<AuditSettings, 'seed' | 'sampleLimit'> {
  /** Real rows that the generator never saw, to calibrate on. Without them, each real row is held out in turn. */
  readonly holdout?: TableInput;
  /** Defaults to a fixed one. */
  readonly seed?: number;
}

const AUDIT_OPTION_RULES: OptionRules<AuditOptions> = {
  ...TASK_RULES,
  ...TABLE_RULES,
  holdout: checkedLater,
  seed: z.int(),
  rule: z.enum(AUDIT_RULES),
  alpha: z.number().gt(0).max(1),
};

export interface Auditor {
  /** Blocks are judged one at a time, as parts of one table. */
  judge(block: TableInput): Promise<Audit>;
}

/** Drops the copies, near-copies and outliers from a synthetic table, and says why for each row. */
export async function audit(real: TableInput, synthetic: TableInput, options: AuditOptions = {}): Promise<Audit> {
  return (await createAuditor(real, options)).judge(synthetic);
}

/** Learns the real table once, to judge a generator's output as it is drawn. */
export async function createAuditor(real: TableInput, options: AuditOptions = {}): Promise<Auditor> {
  checkOptions(options, AUDIT_OPTION_RULES);
  const { holdout, seed = 0, ...settings } = options;
  const judge = await prepareAudit(toTable(real), holdout && toTable(holdout), { ...settings, seed });
  return { judge: (block) => judge(toTable(block)) };
}
