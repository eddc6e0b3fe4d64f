export { type AuditOptions, type Auditor, audit, createAuditor, type DatabaseAuditOptions } from './api/audit.js';
export {
  type CombinedEstimate,
  type CombineOptions,
  type CombiningRule,
  combine,
  type Estimate,
} from './api/combine.js';
export { type CompareOptions, type CompareResult, compare, type ModelChoice } from './api/compare.js';
export { DatabaseModel, type DatabaseSampleOptions } from './api/database-model.js';
export { type DatabaseEvaluateOptions, type EvaluateOptions, evaluate } from './api/evaluate.js';
export { type DatabaseFitOptions, fit } from './api/fit.js';
export { inspect, inspectModel } from './api/inspect.js';
export type { DatabaseInspectOptions } from './api/inspect-related.js';
export { loadModel } from './api/load-model.js';
export { Model } from './api/model.js';
export type { RelatedOptions } from './api/related.js';
export { type Synthesis, type SynthOptions, synth, synthInto } from './api/synth.js';
export type { DatabaseSynthesis, DatabaseSynthOptions } from './api/synth-related.js';
export { InputError, type InputErrorCode } from './base/errors.js';
export type { Device, Progress, StageId, TaskOptions } from './base/task.js';
export type { Aspect, Measure } from './evaluate/aspects.js';
export type { Audit, Finding, Reason } from './evaluate/audit/auditor.js';
export { METRICS, type MetricInfo, type MetricKey } from './evaluate/catalogue.js';
export type { MeasureName } from './evaluate/measures.js';
export type { Interval, Metric } from './evaluate/metric.js';
export type { Candidate, Comparison, Failure, RankKey, Summary } from './evaluate/ranking.js';
export type { RelatedAudit, SubjectFinding } from './evaluate/related/audit.js';
export { parseRequirement, type Requirement, unmetRequirements } from './evaluate/requirements.js';
export type * from './evaluate/result.js';
export type { Effort } from './generators/generator.js';
export { DEFAULT_MODEL, MODEL_NAMES, type ModelName } from './generators/registry.js';
export { type ReadOptions, readTable } from './io/read.js';
export { readTables, type TablesOptions } from './io/read-tables.js';
export { type WriteOptions, writeTable } from './io/write.js';
export { type WriteTablesOptions, writeTables } from './io/write-tables.js';
export type { FitOptions, PrivacyOptions, SchemaOptions } from './model/options.js';
export type { Settings } from './model/settings.js';
export type { Withheld } from './model/withheld.js';
export type { LossCurve } from './nn/train.js';
export type { Ledger, LedgerEntry } from './privacy/ledger.js';
export { formatComparison } from './report/comparison.js';
export type { DatabaseInspection, LinkInspection, TableInspection } from './report/database-inspection.js';
export { renderComparison, renderReport } from './report/html.js';
export { formatInspection, type Inspection, type ModelInspection } from './report/inspection.js';
export type { ReportOptions } from './report/options.js';
export { formatEvaluation } from './report/terminal.js';
export type { Balance } from './sampling/balance.js';
export type { DrawOptions } from './sampling/feature-sampler.js';
export type { ImputeOptions } from './sampling/impute.js';
export type { SampleOptions } from './sampling/sample.js';
export type { Condition } from './schema/codec.js';
export { parseRelatedSchema, type RelatedSchemaInput, type TableSchemaInput } from './schema/related/schema.js';
export type { Link, Structure, TableStructure } from './schema/related/structure.js';
export type { Rule } from './schema/rule.js';
export { type ColumnInput, type ColumnSchema, parseSchema, type Schema, type SchemaInput } from './schema/schema.js';
export { Database, type DatabaseInput, toDatabase } from './table/database.js';
export type { Value } from './table/row-values.js';
export { type TableInput, toTable } from './table/rows.js';
export { type Cell, type Column, Table } from './table/table.js';
export type { TextSummary } from './text/contents.js';
