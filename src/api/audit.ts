import { z } from 'zod';
import { checkedLater, checkOptions, type OptionRules, pickOptions, TASK_RULES } from '../base/options.js';
import { type Audit, type AuditSettings, prepareAudit } from '../evaluate/audit/auditor.js';
import { AUDIT_RULES } from '../evaluate/audit/distance-check.js';
import type { RelatedAudit } from '../evaluate/related/audit.js';
import { TABLE_RULES } from '../evaluate/table-options.js';
import { withoutImplied } from '../schema/related/implied.js';
import { type DatabaseInput, isDatabaseInput, toDatabase } from '../table/database.js';
import { type TableInput, toTable } from '../table/rows.js';
import {
  checkAlike,
  type EitherOptions,
  optionsForOne,
  optionsForSeveral,
  RELATED_RULES,
  type RelatedOptions,
  relateInput,
} from './related.js';

export interface AuditOptions extends Omit<AuditSettings, 'seed' | 'sampleLimit' | 'leftOut'> {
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

export interface DatabaseAuditOptions extends RelatedOptions, Pick<AuditOptions, 'seed'> {
  /** Real subjects that the generator never saw, to calibrate on. */
  readonly holdout?: DatabaseInput;
}

const DATABASE_RULES: OptionRules<DatabaseAuditOptions> = { ...RELATED_RULES, holdout: checkedLater, seed: z.int() };

export interface Auditor {
  /** Blocks are judged one at a time, as parts of one table. */
  judge(block: TableInput): Promise<Audit>;
}

/** Drops the copies, near-copies and outliers from a synthetic table, and says why for each row. */
export async function audit(real: TableInput, synthetic: TableInput, options?: AuditOptions): Promise<Audit>;
/** Drops the subjects that give real ones away, with all that they own, and says why for each. */
export async function audit(
  real: DatabaseInput,
  synthetic: DatabaseInput,
  options?: DatabaseAuditOptions,
): Promise<RelatedAudit>;
export async function audit(
  real: TableInput | DatabaseInput,
  synthetic: TableInput | DatabaseInput,
  options?: EitherOptions<AuditOptions, DatabaseAuditOptions>,
): Promise<Audit | RelatedAudit>;
export async function audit(
  real: TableInput | DatabaseInput,
  synthetic: TableInput | DatabaseInput,
  given: object = {},
): Promise<Audit | RelatedAudit> {
  checkAlike(real, { synthetic, holdout: Object(given).holdout });
  if (!isDatabaseInput(real)) {
    const auditor = await createAuditor(real, optionsForOne<AuditOptions>(given, AUDIT_OPTION_RULES, DATABASE_RULES));
    return auditor.judge(synthetic as TableInput);
  }
  const {
    holdout,
    seed = 0,
    ...options
  } = optionsForSeveral<DatabaseAuditOptions>(given, DATABASE_RULES, AUDIT_OPTION_RULES);
  const { database, structure, schemas, complete } = await relateInput(real, options);
  const { auditRelated } = await import('../evaluate/related/audit.js');
  const settings = { ...pickOptions(options, TASK_RULES), seed, schemas };
  const result = await auditRelated(
    database,
    complete(toDatabase(synthetic as DatabaseInput)),
    holdout && complete(toDatabase(holdout)),
    structure,
    settings,
  );
  return { ...result, kept: withoutImplied(result.kept, structure) };
}

/** Learns the real table once, to judge a generator's output as it is drawn. */
export async function createAuditor(real: TableInput, options: AuditOptions = {}): Promise<Auditor> {
  checkOptions(options, AUDIT_OPTION_RULES);
  const { holdout, seed = 0, ...settings } = options;
  const judge = await prepareAudit(toTable(real), holdout && toTable(holdout), { ...settings, seed });
  return { judge: (block) => judge(toTable(block)) };
}
