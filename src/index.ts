export { type AuditOptions, type Auditor, audit, createAuditor } from './api/audit.js';
export type { Balance } from './api/balance.js';
export {
  type CombinedEstimate,
  type CombineOptions,
  type CombiningRule,
  combine,
  type Estimate,
} from './api/combine.js';
export { type CompareOptions, type CompareResult, compare, type ModelChoice } from './api/compare.js';
export type { DrawOptions } from './api/drawing.js';
export { type EvaluateOptions, evaluate } from './api/evaluate.js';
export { type FitOptions, fit, type SchemaOptions } from './api/fit.js';
export type { ImputeOptions } from './api/impute.js';
export { inspect, inspectModel } from './api/inspect.js';
export { loadModel, Model } from './api/model.js';
export type { PrivacyOptions } from './api/private-options.js';
export type { SampleOptions } from './api/sample.js';
export type { Settings } from './api/settings.js';
export { type Synthesis, type SynthOptions, synth, synthInto } from './api/synth.js';
export { InputError } from './base/errors.js';
export type { Device, Progress, TaskOptions } from './base/task.js';
export type { Audit, Finding, Reason } from './evaluate/audit/auditor.js';
export { type Aspect, METRICS, type MetricInfo, type MetricKey } from './evaluate/catalogue.js';
export type { Interval, Metric } from './evaluate/metric.js';
export type { Candidate, Comparison, Failure, RankKey, Summary } from './evaluate/ranking.js';
export { parseRequirement, type Requirement, unmetRequirements } from './evaluate/requirements.js';
export type * from './evaluate/result.js';
export type { Effort } from './generators/generator.js';
export { DEFAULT_MODEL, MODEL_NAMES, type ModelName } from './generators/registry.js';
export { type ReadOptions, readTable } from './io/read.js';
export { writeTable } from './io/write.js';
export type { LossCurve } from './nn/train.js';
export type { Ledger, LedgerEntry } from './privacy/ledger.js';
export { formatComparison } from './report/comparison.js';
export { renderComparison, renderReport } from './report/html.js';
export { formatInspection, type Inspection, type ModelInspection, type Withheld } from './report/inspection.js';
export { formatEvaluation } from './report/terminal.js';
export type { ReportOptions } from './report/wording.js';
export type { Condition } from './table/codec.js';
export type { Value } from './table/row-values.js';
export { type TableInput, toTable } from './table/rows.js';
export type { Rule } from './table/rule.js';
export { type ColumnInput, type ColumnSchema, parseSchema, type Schema, type SchemaInput } from './table/schema.js';
export { type Cell, type Column, Table } from './table/table.js';
