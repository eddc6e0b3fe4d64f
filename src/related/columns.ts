import { type FeatureMap, featureMap } from '../rules/feature-map.js';
import type { ColumnFeatures } from '../rules/rule-set.js';
import { featureOf } from '../rules/values.js';
import type { TablePlan } from './contents.js';
import type { Frame, Rows } from './frame.js';

/** The columns whose cells a row has without drawing them. */
export function settledColumns({ given, balances }: TablePlan): string[] {
  return [...given.map(({ name }) => name), ...balances.map(({ column }) => column)];
}

export function mapOf(plan: TablePlan): Promise<FeatureMap> {
  return featureMap(plan.schema, settledColumns(plan));
}

/** Some rows of a frame's columns, as its rules and codecs take them. */
export function columnFeaturesAt(frame: Frame, rows: Rows, fields = frame.fields): ColumnFeatures {
  return new Map(
    fields.map((field) => [field, field.model && featureOf(field.model, frame.valuesAt(field.name, rows))]),
  );
}

/** Whether rules, or any other part of a schema, hold a column's name. */
export function mentions(part: unknown, column: string): boolean {
  return JSON.stringify(part).includes(JSON.stringify(column));
}
